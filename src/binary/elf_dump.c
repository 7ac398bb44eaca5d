/*
 * A relocated word minus what the linker meant it to hold is the load bias. REL and RELR tables
 * do not keep that second number, so there the bias is the one under which the most stored
 * pointers are function starts.
 */
#include "binary/elf_dump.h"

#include "binary/elf_relocations.h"

enum {
	PAGE = 4096,
	GLANCE_COUNT = 64,
	SAMPLE_COUNT = 256,
	CANDIDATE_LIMIT = 16384,
	FEWEST_HITS = 4,
};

struct survey {
	const struct binary *binary;
	const struct elf_dynamic *dynamic;
	uint64_t extent;
	size_t allowance; /* relocations left to look at in this table */
	size_t as_linked;
	size_t moved;
	/* A majority vote among the words whose linked value is known. */
	uint64_t bias;
	size_t lead;
	/* The other words, evenly thinned out. */
	uint64_t samples[SAMPLE_COUNT];
	size_t sample_count;
	size_t sample_stride;
	size_t unknown_count;
};

static void vote(struct survey *survey, uint64_t bias)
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

static void sample(struct survey *survey, uint64_t word)
{
	if (survey->unknown_count++ % survey->sample_stride)
		return;
	if (survey->sample_count == SAMPLE_COUNT) {
		survey->sample_count /= 2;
		survey->sample_stride *= 2;
		for (size_t i = 0; i < survey->sample_count; i++)
			survey->samples[i] = survey->samples[2 * i];
	}
	survey->samples[survey->sample_count++] = word;
}

static bool note_relocation(void *context, const struct relocation *relocation)
{
	struct survey *survey = context;
	const struct binary *binary = survey->binary;
	uint64_t word = binary_word(binary, relocation->place);
	uint64_t value;

	if (relocation->kind == RELOCATION_RELATIVE && relocation->has_addend) {
		bool has_moved = word && word != relocation->addend;
		++*(has_moved ? &survey->moved : &survey->as_linked);
		if (has_moved)
			vote(survey, word - relocation->addend);
	} else if (relocation->kind == RELOCATION_RELATIVE) {
		++*(word > survey->extent ? &survey->moved : &survey->as_linked);
		if (word)
			sample(survey, word);
	} else if (relocation->kind == RELOCATION_SLOT && word > survey->extent &&
	           elf_symbols_value(&survey->dynamic->symbols, binary->pointer_size,
	                             relocation->symbol, &value)) {
		vote(survey, word - value - relocation->addend);
	}
	return --survey->allowance > 0;
}

static void take_survey(struct survey *survey, const struct binary *binary,
                        const struct elf_dynamic *dynamic, size_t allowance)
{
	const struct segment *last = &binary->segments[binary->segment_count - 1];

	*survey = (struct survey){ .binary = binary,
		                   .dynamic = dynamic,
		                   .extent = last->va + last->size,
		                   .sample_stride = 1 };
	for (enum elf_table table = 0; table < ELF_TABLE_COUNT; table++) {
		survey->allowance = allowance;
		elf_relocations_each(binary, dynamic, table, note_relocation, survey);
	}
}

static size_t count_function_hits(const struct survey *survey, uint64_t bias)
{
	const struct binary *binary = survey->binary;
	uint64_t thumb_bit = binary->cpu == CPU_ARM;
	size_t hits = 0;

	for (size_t i = 0; i < survey->sample_count; i++)
		hits += functions_start_at(&binary->details->functions,
		                           (survey->samples[i] - bias) & ~thumb_bit);
	return hits;
}

static int compare_words(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static bool search_bias(struct survey *survey, uint64_t *ret)
{
	size_t best = 0, second = 0;

	/* The program may have pointed a few words at the heap, so the extremes are not trusted. */
	qsort(survey->samples, survey->sample_count, sizeof(uint64_t), compare_words);
	size_t margin = survey->sample_count / 16;
	uint64_t low = survey->samples[margin];
	uint64_t high = survey->samples[survey->sample_count - 1 - margin];
	uint64_t bias = low / PAGE * PAGE;

	for (size_t i = 0; i < CANDIDATE_LIMIT && bias && high - bias <= survey->extent; i++) {
		size_t hits = count_function_hits(survey, bias);
		second = MAXIMUM(second, MINIMUM(hits, best));
		if (hits > best) {
			best = hits;
			*ret = bias;
		}
		bias -= PAGE;
	}
	return best >= FEWEST_HITS && best >= 2 * second;
}

enum elf_load_state elf_dump_examine(const struct binary *binary, const struct elf_dynamic *dynamic,
                                     uint64_t *ret_bias)
{
	struct survey survey;

	take_survey(&survey, binary, dynamic, GLANCE_COUNT);
	if (survey.moved <= survey.as_linked)
		return ELF_NOT_LOADED;
	if (!survey.lead)
		take_survey(&survey, binary, dynamic, SIZE_MAX);
	if (survey.lead) {
		*ret_bias = survey.bias;
		return ELF_LOADED;
	}
	return survey.sample_count && search_bias(&survey, ret_bias) ? ELF_LOADED
	                                                             : ELF_LOADED_SOMEWHERE;
}
