/* Nintendo Switch executables: three segments, often compressed, with an ELF dynamic table. */
#include "base/reader.h"
#include "base/threads/parallel.h"
#include "binary/eh_frame.h"
#include "binary/elf/relocations.h"
#include "binary/segments.h"
#include "config.h"

#ifdef HAVE_LZ4
#include <lz4.h>
#endif

enum {
	PART_CODE,
	PART_CONSTANTS,
	PART_DATA,
	PART_COUNT,
};

/* Offsets in the header. */
enum {
	HEADER_FLAGS = 0x0c,
	HEADER_PARTS = 0x10,
	HEADER_ZERO_FILL = 0x3c,
	HEADER_BUILD_ID = 0x40,
	HEADER_STORED_SIZES = 0x60,
	HEADER_SIZE = 0x100,
};

/* Offsets in MOD0, of distances from it. */
enum {
	MODULE_DYNAMIC = 4,
	MODULE_UNWIND_HEADER = 16,
};

enum {
	BUILD_ID_FIELD_SIZE = 32,
	FLAG_ZBIC = 0x80,
	LZ4_BEST_RATIO = 255,
	DYNAMIC_TABLE_LIMIT = 65536,
};

static const struct unsupported_reason zbic = {
	ERROR_NO_GAME,
	"an NSO file compressed with ZBIC (Zstandard), and only LZ4 is read; decompress it first",
};

static const struct unsupported_reason unknown_flags = {
	ERROR_NO_GAME,
	"an NSO file with flags that are not known; decompress it or convert it to ELF first",
};

struct nso_part {
	struct span stored;
	uint8_t *unpacked; /* NULL if it is not compressed */
	size_t size;
	bool is_damaged;
};

#ifdef HAVE_LZ4
static void unpack_part(void *context, size_t i)
{
	struct nso_part *part = (struct nso_part *)context + i;

	part->is_damaged =
		part->unpacked &&
		LZ4_decompress_safe((const char *)part->stored.data, (char *)part->unpacked,
	                            (int)part->stored.size, (int)part->size) != (int)part->size;
}

static bool unpack_parts(struct nso_part parts[PART_COUNT], struct error *err)
{
	parallel_for(PART_COUNT, unpack_part, parts);
	for (size_t i = 0; i < PART_COUNT; i++)
		if (parts[i].is_damaged)
			return error_set(err, ERROR_DAMAGED, "a compressed segment is damaged");
	return true;
}
#else
static bool unpack_parts(struct nso_part parts[PART_COUNT], struct error *err)
{
	for (size_t i = 0; i < PART_COUNT; i++)
		if (parts[i].unpacked)
			return error_set(
				err, ERROR_UNREADABLE,
				"it is compressed with LZ4, and this il2cppfs was built without liblz4");
	return true;
}
#endif

static bool make_room(struct binary *binary, struct nso_part *part, struct error *err)
{
	if (part->size > INT32_MAX || part->stored.size > INT32_MAX)
		return error_set(err, ERROR_LIMIT,
		                 "a compressed segment is larger than the limit of 2 GiB");
	if (part->size / LZ4_BEST_RATIO > part->stored.size)
		return error_set(err, ERROR_DAMAGED,
		                 "a segment is larger than its compressed bytes can be");
	part->unpacked = binary_allocate(binary, part->size);
	return part->unpacked || error_no_memory(err);
}

static bool map_part(struct binary *binary, size_t i, struct nso_part *part, struct error *err)
{
	struct span file = binary->details->file;
	struct reader row = reader_at(file, HEADER_PARTS + 16 * i);
	bool is_compressed = span_uint(file, HEADER_FLAGS, 4) >> i & 1;
	struct segment segment = { .executable = i == PART_CODE, .writable = i == PART_DATA };

	segment.file_offset = reader_u32(&row);
	segment.va = reader_u32(&row);
	part->size = reader_u32(&row);
	segment.size = part->size + (i == PART_DATA ? span_uint(file, HEADER_ZERO_FILL, 4) : 0);
	uint64_t stored_size =
		is_compressed ? span_uint(file, HEADER_STORED_SIZES + 4 * i, 4) : part->size;
	if (!span_sub(file, segment.file_offset, stored_size, &part->stored))
		return binary_cut_short(err, "a segment");
	segment.bytes = part->stored;
	if (is_compressed && part->size) {
		if (!make_room(binary, part, err))
			return false;
		segment.bytes = (struct span){ part->unpacked, part->size };
		segment.file_offset = BINARY_NO_OFFSET;
	}
	return segments_add(binary, segment, err);
}

/* The field is padded with zeros. */
static struct span read_build_id(const struct binary *binary)
{
	struct span id = binary_file_range(binary, HEADER_BUILD_ID, BUILD_ID_FIELD_SIZE);

	while (id.size && !span_uint(id, id.size - 4, 4))
		id.size -= 4;
	return id;
}

static uint64_t module_address(const struct binary *binary, uint64_t module, unsigned field)
{
	return module + sign_extend(binary_uint(binary, module + field, 4), 32);
}

static bool relocate(struct binary *binary, struct error *err)
{
	struct elf_dynamic *dynamic = binary->details->state;
	uint64_t module = binary_uint(binary, 4, 4);

	if (!span_starts_with(binary_bytes(binary, module), "MOD0"))
		return error_set(err, ERROR_DAMAGED, "its MOD0 header is missing");
	struct span table =
		span_first(binary_bytes(binary, module_address(binary, module, MODULE_DYNAMIC)),
	                   DYNAMIC_TABLE_LIMIT);
	/* No header says which of its two instruction sets a module has. */
	if (!elf_dynamic_is_plausible(table, 8) && elf_dynamic_is_plausible(table, 4)) {
		binary->cpu = CPU_ARM;
		binary->pointer_size = 4;
	} else {
		eh_frame_use_header(binary, module_address(binary, module, MODULE_UNWIND_HEADER));
	}
	return elf_dynamic_read(binary, table, 0, dynamic, err) &&
	       elf_relocations_apply(binary, dynamic, err);
}

static bool nso_open(struct binary *binary, const struct binary_options *options, struct error *err)
{
	struct nso_part parts[PART_COUNT] = { 0 };

	if (options->has_base)
		return binary_is_no_dump(err, "an NSO file");
	if (binary->details->file.size < HEADER_SIZE)
		return binary_cut_short(err, "the NSO header");
	uint64_t flags = span_uint(binary->details->file, HEADER_FLAGS, 4);

	if (flags & FLAG_ZBIC)
		binary->details->unsupported = &zbic;
	else if (flags > FLAG_ZBIC)
		binary->details->unsupported = &unknown_flags;
	binary->cpu = CPU_ARM64;
	binary->pointer_size = 8;
	binary->build_id = read_build_id(binary);
	for (size_t i = 0; i < PART_COUNT; i++)
		if (!map_part(binary, i, &parts[i], err))
			return false;
	return unpack_parts(parts, err) && relocate(binary, err);
}

static void nso_each_symbol(const struct binary *binary, symbol_visitor *visit, void *context)
{
	const struct elf_dynamic *dynamic = binary->details->state;

	elf_symbols_each(binary, &dynamic->symbols, dynamic->symbol_count, visit, context);
}

static void nso_each_import(const struct binary *binary, symbol_visitor *visit, void *context)
{
	elf_relocations_each_import(binary, binary->details->state, visit, context);
}

static bool nso_matches(struct span file)
{
	return span_starts_with(file, "NSO0");
}

const struct binary_driver nso_driver = {
	.name = "nso",
	.matches = nso_matches,
	.state_size = sizeof(struct elf_dynamic),
	.open = nso_open,
	.each_symbol = nso_each_symbol,
	.each_import = nso_each_import,
};
