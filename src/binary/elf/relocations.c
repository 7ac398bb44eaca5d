#include "binary/elf/relocations.h"

#include "base/reader.h"
#include "binary/segments.h"

#include <elf.h>

/* What the members of a packed group share. */
enum {
	GROUP_SHARES_INFO = 1,
	GROUP_SHARES_STEP = 2,
	GROUP_SHARES_ADDEND = 4,
	GROUP_HAS_ADDENDS = 8,
};

static const struct relocation_types {
	uint32_t relative, absolute, data_slot, jump_slot;
} types_by_cpu[CPU_WASM + 1] = {
	[CPU_X86] = { R_386_RELATIVE, R_386_32, R_386_GLOB_DAT, R_386_JMP_SLOT },
	[CPU_X86_64] = { R_X86_64_RELATIVE, R_X86_64_64, R_X86_64_GLOB_DAT, R_X86_64_JUMP_SLOT },
	[CPU_ARM] = { R_ARM_RELATIVE, R_ARM_ABS32, R_ARM_GLOB_DAT, R_ARM_JUMP_SLOT },
	[CPU_ARM64] = { R_AARCH64_RELATIVE, R_AARCH64_ABS64, R_AARCH64_GLOB_DAT,
	                R_AARCH64_JUMP_SLOT },
};

struct relocation_walk {
	const struct binary *binary;
	struct reader reader;
	struct relocation current;
	relocation_visitor *visit;
	void *context;
};

static inline void set_info(struct relocation *relocation, const struct binary *binary,
                            uint64_t info)
{
	const struct relocation_types *types = &types_by_cpu[binary->cpu];
	bool is_wide = binary->pointer_size == 8;
	uint32_t type = is_wide ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info);

	relocation->symbol = is_wide ? ELF64_R_SYM(info) : ELF32_R_SYM((uint32_t)info);
	if (!type)
		relocation->kind = RELOCATION_OTHER;
	else if (type == types->relative)
		relocation->kind = RELOCATION_RELATIVE;
	else if (type == types->absolute)
		relocation->kind = RELOCATION_ABSOLUTE;
	else if (type == types->data_slot || type == types->jump_slot)
		relocation->kind = RELOCATION_SLOT;
	else
		relocation->kind = binary->cpu == CPU_X86 && type == R_386_PC32 ? RELOCATION_CALL
		                                                                : RELOCATION_OTHER;
}

static void walk_rows(struct relocation_walk *walk)
{
	struct span rows = walk->reader.span;
	struct relocation relocation = walk->current;
	unsigned width = walk->binary->pointer_size;
	size_t row_size = (relocation.has_addend ? 3 : 2) * width;

	for (size_t at = 0; rows.size - at >= row_size; at += row_size) {
		relocation.place = span_uint(rows, at, width);
		set_info(&relocation, walk->binary, span_uint(rows, at + width, width));
		if (relocation.has_addend)
			relocation.addend = span_uint(rows, at + 2 * width, width);
		if (!walk->visit(walk->context, &relocation))
			return;
	}
}

/* An even word is an address; an odd one is a bitmap of the words that follow. */
static void walk_bitmaps(struct relocation_walk *walk)
{
	unsigned width = walk->binary->pointer_size;
	uint64_t next = 0;

	walk->current.kind = RELOCATION_RELATIVE;
	while (reader_left(&walk->reader) >= width) {
		uint64_t word = reader_uint(&walk->reader, width);
		uint64_t first = word & 1 ? next : word;

		for (uint64_t bits = word & 1 ? word >> 1 : 1; bits; bits &= bits - 1) {
			walk->current.place = first + (uint64_t)__builtin_ctzll(bits) * width;
			if (!walk->visit(walk->context, &walk->current))
				return;
		}
		next = first + (word & 1 ? 8 * width - 1 : 1) * width;
	}
}

/* False if the visitor ended the walk. */
static bool walk_group(struct relocation_walk *walk, uint64_t size)
{
	struct reader *reader = &walk->reader;
	struct relocation *relocation = &walk->current;
	uint64_t place_mask = walk->binary->pointer_size == 8 ? UINT64_MAX : UINT32_MAX;
	uint64_t flags = reader_sleb(reader);
	uint64_t step = flags & GROUP_SHARES_STEP ? reader_sleb(reader) : 0;

	if (flags & GROUP_SHARES_INFO)
		set_info(relocation, walk->binary, reader_sleb(reader));
	if (!(flags & GROUP_HAS_ADDENDS))
		relocation->addend = 0;
	else if (flags & GROUP_SHARES_ADDEND)
		relocation->addend += reader_sleb(reader);
	while (size--) {
		if (!(flags & GROUP_SHARES_STEP))
			step = reader_sleb(reader);
		relocation->place = (relocation->place + step) & place_mask;
		if (!(flags & GROUP_SHARES_INFO))
			set_info(relocation, walk->binary, reader_sleb(reader));
		if ((flags & (GROUP_HAS_ADDENDS | GROUP_SHARES_ADDEND)) == GROUP_HAS_ADDENDS)
			relocation->addend += reader_sleb(reader);
		if (reader->failed)
			return true;
		if (!walk->visit(walk->context, relocation))
			return false;
	}
	return true;
}

static bool walk_packed(struct relocation_walk *walk)
{
	struct reader *reader = &walk->reader;

	if (!span_is(reader_bytes(reader, 4), "APS2"))
		return false;
	uint64_t left = reader_sleb(reader);
	/* A group's members may take no bytes in the table, so the count is bounded by the number
	 * of words in the file. */
	if (left > walk->binary->details->file.size / walk->binary->pointer_size)
		return false;
	walk->current.place = reader_sleb(reader);
	while (left && !reader->failed) {
		uint64_t size = reader_sleb(reader);
		if (size > left)
			return false;
		if (!walk_group(walk, size))
			break;
		left -= size;
	}
	return !reader->failed;
}

bool elf_relocations_each(const struct binary *binary, const struct elf_dynamic *dynamic,
                          enum elf_table table, relocation_visitor *visit, void *context)
{
	struct relocation_walk walk = {
		.binary = binary,
		.reader = reader_at(dynamic->tables[table], 0),
		.current.has_addend = table == ELF_TABLE_RELA || table == ELF_TABLE_PACKED_RELA ||
		                      (table == ELF_TABLE_PLT && dynamic->plt_has_addends),
		.visit = visit,
		.context = context,
	};

	if (table == ELF_TABLE_PACKED_REL || table == ELF_TABLE_PACKED_RELA)
		return !dynamic->tables[table].size || walk_packed(&walk);
	if (table == ELF_TABLE_RELR)
		walk_bitmaps(&walk);
	else
		walk_rows(&walk);
	return true;
}

struct application {
	struct patcher patcher;
	const struct elf_symbols *symbols;
};

static void apply_symbol(struct application *application, const struct relocation *relocation)
{
	const struct binary *binary = application->patcher.binary;
	uint64_t addend = relocation->addend;
	uint64_t value = 0;

	if (!relocation->has_addend && relocation->kind != RELOCATION_SLOT)
		addend = binary_word(binary, relocation->place);
	if (relocation->kind == RELOCATION_CALL)
		addend -= relocation->place;
	if (!relocation->symbol || elf_symbols_value(application->symbols, binary->pointer_size,
	                                             relocation->symbol, &value))
		patcher_write(&application->patcher, relocation->place, value + addend);
	else if (relocation->kind != RELOCATION_CALL)
		patcher_write(&application->patcher, relocation->place, 0);
}

static bool apply_one(void *context, const struct relocation *relocation)
{
	struct application *application = context;

	if (relocation->kind == RELOCATION_RELATIVE) {
		if (relocation->has_addend)
			patcher_write(&application->patcher, relocation->place, relocation->addend);
	} else if (relocation->kind != RELOCATION_OTHER) {
		apply_symbol(application, relocation);
	}
	return true;
}

static bool refuse_packed(struct span table, struct error *err)
{
	if (span_starts_with(table, "AP") && !span_starts_with(table, "APS2"))
		return error_set(
			err, ERROR_NO_GAME,
			"its relocations are in an Android encoding other than APS2, which is "
			"not read");
	return error_set(err, ERROR_DAMAGED, "the packed relocations are damaged");
}

bool elf_relocations_apply(struct binary *binary, const struct elf_dynamic *dynamic,
                           struct error *err)
{
	struct application application = { .patcher.binary = binary, .symbols = &dynamic->symbols };

	for (enum elf_table table = 0; table < ELF_TABLE_COUNT; table++) {
		/* RELR only adds the base, which is 0. */
		if (table != ELF_TABLE_RELR &&
		    !elf_relocations_each(binary, dynamic, table, apply_one, &application))
			return refuse_packed(dynamic->tables[table], err);
	}
	return !application.patcher.out_of_memory || error_no_memory(err);
}

struct import_walk {
	const struct binary *binary;
	const struct elf_symbols *symbols;
	symbol_visitor *visit;
	void *context;
};

static bool visit_import(void *context, const struct relocation *relocation)
{
	const struct import_walk *walk = context;
	struct span name =
		elf_symbols_import(walk->symbols, walk->binary->pointer_size, relocation->symbol);

	return !name.size ||
	       walk->visit(walk->context, name, walk->binary->base + relocation->place);
}

void elf_relocations_each_import(const struct binary *binary, const struct elf_dynamic *dynamic,
                                 symbol_visitor *visit, void *context)
{
	struct import_walk walk = { binary, &dynamic->symbols, visit, context };

	elf_relocations_each(binary, dynamic, ELF_TABLE_PLT, visit_import, &walk);
}
