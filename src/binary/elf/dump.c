/* Finds the load bias of a dump, which is a relocated word minus the value that the linker gave it.
 * REL and RELR tables do not keep the linked value, so with them the bias has to be searched
 * for. */
#include "binary/elf/dump.h"

#include "binary/elf/load_address.h"
#include "binary/elf/relocations.h"

enum {
	PAGE = 4096,
	GLANCE_COUNT = 64,
};

struct dump_survey {
	const struct binary *binary;
	const struct elf_dynamic *dynamic;
	uint64_t extent;
	size_t allowance; /* relocations left to look at in this table */
	size_t as_linked;
	size_t moved;
	/* A majority vote among the words whose linked value is known. */
	uint64_t bias;
	size_t lead;
	struct pointer_samples samples; /* of the other words */
};

static void vote(struct dump_survey *survey, uint64_t bias)
{
	if (bias % PAGE)
		return;
	if (!survey->lead)
		survey->bias = bias;
	if (survey->bias == bias)
		survey->lead++;
	else
		survey->lead--;
}

static bool note_relocation(void *context, const struct relocation *relocation)
{
	struct dump_survey *survey = context;
	const struct binary *binary = survey->binary;
	uint64_t word = binary_word(binary, relocation->place);
	uint64_t value;

	if (relocation->kind == RELOCATION_RELATIVE && relocation->has_addend) {
		/* With an addend the loader overwrites the word, so a file may hold anything there.
		 * Only a difference of whole pages suggests that it was relocated. */
		bool has_moved = word && word != relocation->addend &&
		                 (word - relocation->addend) % PAGE == 0;
		++*(has_moved ? &survey->moved : &survey->as_linked);
		if (has_moved)
			vote(survey, word - relocation->addend);
	} else if (relocation->kind == RELOCATION_RELATIVE) {
		++*(word > survey->extent ? &survey->moved : &survey->as_linked);
		load_address_sample(&survey->samples, word);
	} else if (relocation->kind == RELOCATION_SLOT && word > survey->extent &&
	           elf_symbols_value(&survey->dynamic->symbols, binary->pointer_size,
	                             relocation->symbol, &value)) {
		vote(survey, word - value - relocation->addend);
	}
	return --survey->allowance > 0;
}

static void take_survey(struct dump_survey *survey, const struct binary *binary,
                        const struct elf_dynamic *dynamic, size_t allowance)
{
	const struct segment *last = &binary->segments[binary->segment_count - 1];

	*survey = (struct dump_survey){ .binary = binary,
		                        .dynamic = dynamic,
		                        .extent = last->va + last->size };
	for (enum elf_table table = 0; table < ELF_TABLE_COUNT; table++) {
		survey->allowance = allowance;
		elf_relocations_each(binary, dynamic, table, note_relocation, survey);
	}
}

enum elf_load_state elf_dump_examine(const struct binary *binary, const struct elf_dynamic *dynamic,
                                     uint64_t *ret_bias)
{
	struct dump_survey survey;

	take_survey(&survey, binary, dynamic, GLANCE_COUNT);
	if (survey.moved <= survey.as_linked)
		return ELF_NOT_LOADED;
	if (!survey.lead)
		take_survey(&survey, binary, dynamic, SIZE_MAX);
	if (survey.lead) {
		*ret_bias = survey.bias;
		return ELF_LOADED;
	}
	return load_address_find(binary, &survey.samples, survey.extent, PAGE, ret_bias)
	               ? ELF_LOADED
	               : ELF_LOADED_SOMEWHERE;
}
