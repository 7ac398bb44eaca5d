#include "base/limits.h"
#include "base/reader.h"
#include "binary/pe/pe.h"

enum {
	IMPORT_ROW_SIZE = 20,
	IMPORT_LIMIT = 1 << 16, /* bounds the work when the libraries' lists overlap */
	DEBUG_ROW_SIZE = 28,
	DEBUG_CODEVIEW = 2,
	UNWIND_IS_CHAINED = 4 << 3,
	RELOCATE_32_BITS = 3,
	RELOCATE_64_BITS = 10,
};

static struct span bytes_at(const struct binary *binary, uint64_t rva)
{
	return rva ? binary_bytes(binary, binary->base + rva) : SPAN_EMPTY;
}

static uint64_t directory_rva(const struct binary *binary, enum pe_directory directory)
{
	const struct pe *pe = binary->details->state;

	return span_uint(pe->directories, 8 * directory, 4);
}

static struct span directory_bytes(const struct binary *binary, enum pe_directory directory)
{
	const struct pe *pe = binary->details->state;

	return span_first(bytes_at(binary, directory_rva(binary, directory)),
	                  span_uint(pe->directories, 8 * directory + 4, 4));
}

void pe_tables_each_export(const struct binary *binary, symbol_visitor *visit, void *context)
{
	struct span directory = directory_bytes(binary, PE_EXPORTS);
	struct reader reader = reader_at(directory, 20);
	uint64_t address_count = reader_u32(&reader);
	uint64_t name_count = reader_u32(&reader);
	struct span addresses =
		span_first(bytes_at(binary, reader_u32(&reader)), 4 * address_count);
	struct span names = span_first(bytes_at(binary, reader_u32(&reader)), 4 * name_count);
	struct span ordinals = bytes_at(binary, reader_u32(&reader));

	for (size_t i = 0; i < MINIMUM(names.size / 4, ordinals.size / 2); i++) {
		uint64_t rva = span_uint(addresses, 4 * span_uint(ordinals, 2 * i, 2), 4);
		bool is_forwarded = rva - directory_rva(binary, PE_EXPORTS) < directory.size;
		struct span name;

		if (!rva || is_forwarded ||
		    !span_cstring(bytes_at(binary, span_uint(names, 4 * i, 4)), LIMIT_NAME_SIZE,
		                  &name) ||
		    !name.size)
			continue;
		if (binary->cpu == CPU_ARM && binary_is_code_pointer(binary, binary->base + rva))
			rva &= ~(uint64_t)1;
		if (!visit(context, name, binary->base + rva))
			return;
	}
}

/* Each library has a list of names, with a hint before each, and a list of words to fill. */
void pe_tables_each_import(const struct binary *binary, symbol_visitor *visit, void *context)
{
	struct reader rows = reader_at(directory_bytes(binary, PE_IMPORTS), 0);
	unsigned width = binary->pointer_size;
	unsigned left = IMPORT_LIMIT;

	while (reader_left(&rows)) {
		struct span row = reader_bytes(&rows, IMPORT_ROW_SIZE);
		struct reader names = reader_at(bytes_at(binary, span_uint(row, 0, 4)), 0);
		uint64_t word = binary->base + span_uint(row, 16, 4);

		for (uint64_t entry; left && (entry = reader_uint(&names, width));
		     left--, word += width) {
			bool is_ordinal = entry >> (8 * width - 1);
			struct span name;

			if (!is_ordinal &&
			    span_cstring(bytes_at(binary, entry + 2), LIMIT_NAME_SIZE, &name) &&
			    !visit(context, name, word))
				return;
		}
	}
}

void pe_tables_read_guid(struct binary *binary)
{
	/* Its first three numbers are stored little-endian. */
	static const uint8_t order[PE_GUID_SIZE] = { 3, 2, 1,  0,  5,  4,  7,  6,
		                                     8, 9, 10, 11, 12, 13, 14, 15 };
	struct pe *pe = binary->details->state;
	struct reader rows = reader_at(directory_bytes(binary, PE_DEBUG), 0);

	while (reader_left(&rows)) {
		struct span row = reader_bytes(&rows, DEBUG_ROW_SIZE);
		struct span record = bytes_at(binary, span_uint(row, 20, 4));
		struct span guid;

		if (span_uint(row, 12, 4) != DEBUG_CODEVIEW || !span_starts_with(record, "RSDS") ||
		    !span_sub(record, 4, PE_GUID_SIZE, &guid))
			continue;
		for (size_t i = 0; i < PE_GUID_SIZE; i++)
			pe->guid[i] = span_uint(guid, order[i], 1);
		binary->build_id = (struct span){ pe->guid, PE_GUID_SIZE };
		return;
	}
}

/* A function has a further, chained row for each part of it that saves other registers. */
static bool list_x86_64_functions(struct binary *binary, struct reader rows)
{
	struct function_table *table = &binary->details->functions;
	uint64_t start = 0, end = 0;

	while (reader_left(&rows) >= 12) {
		uint64_t row_start = reader_u32(&rows);
		uint64_t row_end = reader_u32(&rows);
		uint64_t unwind = reader_u32(&rows);
		bool continues = row_start == end &&
		                 ((unwind & 1) ||
		                  (span_uint(bytes_at(binary, unwind), 0, 1) & UNWIND_IS_CHAINED));

		if (!continues) {
			if (start && !functions_list(table, start, end - start))
				return false;
			start = row_start;
		}
		end = row_end;
	}
	return !start || functions_list(table, start, end - start);
}

/* The length, in instructions, is packed into the row or starts the data that it leads to. */
static bool list_arm_functions(struct binary *binary, struct reader rows)
{
	uint64_t unit = binary->cpu == CPU_ARM64 ? 4 : 2;

	while (reader_left(&rows) >= 8) {
		uint64_t start = reader_u32(&rows) & ~1u;
		uint64_t unwind = reader_u32(&rows);
		uint64_t length = unwind & 3 ? unwind >> 2 & 0x7ff
		                             : span_uint(bytes_at(binary, unwind), 0, 4) & 0x3ffff;
		if (start && !functions_list(&binary->details->functions, start, length * unit))
			return false;
	}
	return true;
}

bool pe_tables_list_functions(struct binary *binary)
{
	struct reader rows = reader_at(directory_bytes(binary, PE_EXCEPTIONS), 0);

	binary->details->functions.rows = rows.span;
	if (binary->cpu == CPU_X86_64 && !list_x86_64_functions(binary, rows))
		return false;
	if ((binary->cpu == CPU_ARM64 || binary->cpu == CPU_ARM) &&
	    !list_arm_functions(binary, rows))
		return false;
	return functions_finish_list(&binary->details->functions);
}

void pe_tables_sample_pointers(const struct binary *binary, struct pointer_samples *samples)
{
	struct reader blocks = reader_at(directory_bytes(binary, PE_RELOCATIONS), 0);

	while (reader_left(&blocks)) {
		uint64_t page = binary->base + reader_u32(&blocks);
		struct span entries = reader_bytes(&blocks, (uint64_t)reader_u32(&blocks) - 8);

		for (size_t at = 0; at < entries.size; at += 2) {
			uint64_t entry = span_uint(entries, at, 2);
			if (entry >> 12 == RELOCATE_32_BITS || entry >> 12 == RELOCATE_64_BITS)
				load_address_sample(samples,
				                    binary_word(binary, page + (entry & 0xfff)));
		}
	}
}
