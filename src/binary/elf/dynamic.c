#include "binary/elf/dynamic.h"

#include "base/limits.h"
#include "base/reader.h"

#include <elf.h>

/* Tags that older C libraries do not name. */
enum {
	TAG_RELR_SIZE = 35,
	TAG_RELR = 36,
	TAG_CREL = 0x40000026,
	TAG_PACKED_REL = 0x6000000f,
	TAG_PACKED_REL_SIZE = 0x60000010,
	TAG_PACKED_RELA = 0x60000011,
	TAG_PACKED_RELA_SIZE = 0x60000012,
	TAG_ANDROID_RELR = 0x6fffe000,
	TAG_ANDROID_RELR_SIZE = 0x6fffe001,
	TAG_SIGNED_RELR = 0x70000012,
};

static const struct {
	enum elf_table table;
	uint32_t address_tag;
	uint32_t size_tag;
} table_tags[] = {
	{ ELF_TABLE_REL, DT_REL, DT_RELSZ },
	{ ELF_TABLE_RELA, DT_RELA, DT_RELASZ },
	{ ELF_TABLE_PACKED_REL, TAG_PACKED_REL, TAG_PACKED_REL_SIZE },
	{ ELF_TABLE_PACKED_RELA, TAG_PACKED_RELA, TAG_PACKED_RELA_SIZE },
	{ ELF_TABLE_RELR, TAG_RELR, TAG_RELR_SIZE },
	{ ELF_TABLE_RELR, TAG_ANDROID_RELR, TAG_ANDROID_RELR_SIZE },
	{ ELF_TABLE_PLT, DT_JMPREL, DT_PLTRELSZ },
};

/* 0 if the tag is absent. */
static uint64_t tag_value(struct span table, unsigned pointer_size, uint32_t wanted)
{
	struct reader reader = reader_at(table, 0);

	for (uint64_t tag; (tag = reader_uint(&reader, pointer_size)) != DT_NULL;) {
		uint64_t value = reader_uint(&reader, pointer_size);
		if (tag == wanted)
			return value;
	}
	return 0;
}

static size_t symbol_size(unsigned pointer_size)
{
	return pointer_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

bool elf_dynamic_is_plausible(struct span table, unsigned pointer_size)
{
	return tag_value(table, pointer_size, DT_SYMTAB) &&
	       tag_value(table, pointer_size, DT_STRTAB) &&
	       tag_value(table, pointer_size, DT_SYMENT) == symbol_size(pointer_size);
}

bool elf_dynamic_has_unread_table(struct span table, unsigned pointer_size)
{
	return tag_value(table, pointer_size, TAG_CREL) ||
	       tag_value(table, pointer_size, TAG_SIGNED_RELR);
}

uint64_t elf_dynamic_lowest_address(struct span table, unsigned pointer_size)
{
	static const uint32_t tags[] = { DT_SYMTAB, DT_STRTAB, DT_HASH, DT_GNU_HASH };
	uint64_t lowest = 0;

	for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
		uint64_t address = tag_value(table, pointer_size, tags[i]);
		if (address && (!lowest || address < lowest))
			lowest = address;
	}
	return lowest;
}

static struct span tag_bytes(const struct binary *binary, struct span table, uint64_t load_bias,
                             uint32_t tag)
{
	uint64_t rva = tag_value(table, binary->pointer_size, tag);

	if (!rva)
		return SPAN_EMPTY;
	/* glibc relocates some of a loaded table's addresses; Android's loader leaves them all. */
	if (rva >= load_bias && binary_segment(binary, binary->base + rva - load_bias))
		rva -= load_bias;
	return binary_bytes(binary, binary->base + rva);
}

/* The last symbol ends the chain of the highest bucket. */
static size_t count_gnu_hashed(struct span hash, unsigned pointer_size)
{
	struct reader reader = reader_at(hash, 0);
	uint64_t bucket_count = reader_u32(&reader);
	uint64_t first_hashed = reader_u32(&reader);
	uint64_t last = 0;

	reader_skip(&reader, 4 + (uint64_t)reader_u32(&reader) * pointer_size);
	for (uint64_t i = 0; i < bucket_count && !reader.failed; i++) {
		uint32_t first_in_bucket = reader_u32(&reader);
		last = MAXIMUM(last, first_in_bucket);
	}
	if (last < first_hashed)
		return first_hashed;
	reader_skip(&reader, (last - first_hashed) * 4);
	while (!(reader_u32(&reader) & 1) && !reader.failed)
		last++;
	return reader.failed ? 0 : last + 1;
}

bool elf_dynamic_read(const struct binary *binary, struct span table, uint64_t load_bias,
                      struct elf_dynamic *ret, struct error *err)
{
	unsigned width = binary->pointer_size;
	struct span hash = tag_bytes(binary, table, load_bias, DT_HASH);
	struct span gnu_hash = tag_bytes(binary, table, load_bias, DT_GNU_HASH);

	*ret = (struct elf_dynamic){
		.symbols.rows = tag_bytes(binary, table, load_bias, DT_SYMTAB),
		.symbols.names = tag_bytes(binary, table, load_bias, DT_STRTAB),
		.symbol_count =
			hash.size ? span_uint(hash, 4, 4) : count_gnu_hashed(gnu_hash, width),
		.plt_has_addends = tag_value(table, width, DT_PLTREL) == DT_RELA,
	};
	for (size_t i = 0; i < ARRAY_SIZE(table_tags); i++) {
		uint64_t size = tag_value(table, width, table_tags[i].size_tag);
		struct span bytes = tag_bytes(binary, table, load_bias, table_tags[i].address_tag);
		if (size > bytes.size && !binary->is_dump)
			return error_set(err, ERROR_DAMAGED,
			                 "a relocation table lies outside the file");
		if (size)
			ret->tables[table_tags[i].table] = span_first(bytes, size);
	}
	return true;
}

struct dynamic_symbol {
	uint32_t name;
	uint64_t value;
	unsigned type;
	unsigned section;
};

/* A row that is not there reads as undefined. */
static struct dynamic_symbol read_symbol(struct span rows, unsigned pointer_size, uint64_t index)
{
	struct span row = span_from(rows, index * symbol_size(pointer_size));
	bool is_wide = pointer_size == 8;

	return (struct dynamic_symbol){
		.name = span_uint(row, 0, 4),
		.value = span_uint(row, is_wide ? 8 : 4, pointer_size),
		.type = ELF32_ST_TYPE(span_uint(row, is_wide ? 4 : 12, 1)),
		.section = span_uint(row, is_wide ? 6 : 14, 2),
	};
}

bool elf_symbols_value(const struct elf_symbols *symbols, unsigned pointer_size, uint64_t index,
                       uint64_t *ret)
{
	struct dynamic_symbol symbol = read_symbol(symbols->rows, pointer_size, index);

	*ret = symbol.value;
	return symbol.section != SHN_UNDEF;
}

struct span elf_symbols_import(const struct elf_symbols *symbols, unsigned pointer_size,
                               uint64_t index)
{
	struct dynamic_symbol symbol = read_symbol(symbols->rows, pointer_size, index);
	struct span name;

	if (symbol.section != SHN_UNDEF ||
	    !span_cstring(span_from(symbols->names, symbol.name), LIMIT_NAME_SIZE, &name))
		return SPAN_EMPTY;
	return name;
}

bool elf_symbols_each(const struct binary *binary, const struct elf_symbols *symbols, size_t count,
                      symbol_visitor *visit, void *context)
{
	count = MINIMUM(count, symbols->rows.size / symbol_size(binary->pointer_size));
	for (size_t i = 0; i < count; i++) {
		struct dynamic_symbol symbol = read_symbol(symbols->rows, binary->pointer_size, i);
		struct span name;

		if (symbol.section == SHN_UNDEF || symbol.section == SHN_ABS ||
		    symbol.type > STT_FUNC ||
		    !span_cstring(span_from(symbols->names, symbol.name), LIMIT_NAME_SIZE, &name))
			continue;
		/* $a, $t, $x and $d mark where ARM code and data change. */
		if (!name.size || (symbol.type == STT_NOTYPE && name.data[0] == '$'))
			continue;
		if (binary->cpu == CPU_ARM && symbol.type == STT_FUNC)
			symbol.value &= ~(uint64_t)1;
		if (!visit(context, name, binary->base + symbol.value))
			return false;
	}
	return true;
}
