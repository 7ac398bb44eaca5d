/* Mach-O files of one architecture, 32 or 64 bits. */
#include "binary/macho/macho.h"

#include "base/reader.h"
#include "binary/eh_frame.h"
#include "binary/segments.h"

#define MAGIC_32 0xfeedfaceu
#define MAGIC_64 0xfeedfacfu
#define COMMAND_IS_REQUIRED 0x80000000u
#define SECTION_HAS_CODE 0x80000400u

enum {
	COMMAND_SEGMENT = 0x01,
	COMMAND_SYMBOLS = 0x02,
	COMMAND_DYNAMIC_SYMBOLS = 0x0b,
	COMMAND_SEGMENT_64 = 0x19,
	COMMAND_UUID = 0x1b,
	COMMAND_ENCRYPTION = 0x21,
	COMMAND_DYLD_INFO = 0x22,
	COMMAND_FUNCTION_STARTS = 0x26,
	COMMAND_ENCRYPTION_64 = 0x2c,
	COMMAND_EXPORT_TRIE = 0x33,
	COMMAND_CHAINED_FIXUPS = 0x34,
};

enum {
	FILE_OBJECT = 1,
	FILE_CORE = 4,
	FILE_SYMBOLS = 10,
	PROTECTION_WRITE = 2,
	PROTECTION_EXECUTE = 4,
	SECTION_POINTERS = 6,
	SECTION_LAZY_POINTERS = 7,
	NAME_SIZE = 16,
	UUID_SIZE = 16,
	SECTION_LIMIT = 255, /* a symbol names its section in one byte */
};

struct segment_command {
	struct span name;
	uint64_t va;
	uint64_t size;
	uint64_t offset;
	uint64_t stored_size;
	uint32_t protection;
	uint32_t section_count;
	struct span sections;
};

struct loader {
	struct binary *binary;
	struct macho *macho;
	struct span commands;
	uint32_t command_count;
	uint64_t linked_base;
	uint64_t table_shift; /* from a table's stated file offset to its place in a memory dump */
	struct section_range unwind_info;
	struct section_range eh_frame;
	struct error *err;
};

typedef bool command_handler(struct loader *loader, uint32_t kind, struct span body);

static bool each_command(struct loader *loader, command_handler *handle)
{
	struct reader reader = reader_at(loader->commands, 0);

	for (uint32_t i = 0; i < loader->command_count; i++) {
		uint32_t kind = reader_u32(&reader) & ~COMMAND_IS_REQUIRED;
		struct span body = reader_bytes(&reader, (uint64_t)reader_u32(&reader) - 8);
		if (reader.failed)
			return error_set(loader->err, ERROR_DAMAGED, "load command %u is damaged",
			                 i);
		if (!handle(loader, kind, body))
			return false;
	}
	return true;
}

/* False for another command. */
static bool read_segment(uint32_t kind, struct span body, struct segment_command *ret)
{
	struct reader reader = reader_at(body, 0);
	unsigned width = kind == COMMAND_SEGMENT_64 ? 8 : 4;

	if (kind != COMMAND_SEGMENT && kind != COMMAND_SEGMENT_64)
		return false;
	ret->name = reader_bytes(&reader, NAME_SIZE);
	span_cstring(ret->name, NAME_SIZE, &ret->name);
	ret->va = reader_uint(&reader, width);
	ret->size = reader_uint(&reader, width);
	ret->offset = reader_uint(&reader, width);
	ret->stored_size = reader_uint(&reader, width);
	reader_skip(&reader, 4); /* the most that the protection may become */
	ret->protection = reader_u32(&reader);
	ret->section_count = reader_u32(&reader);
	ret->sections = span_from(body, reader.pos + 4);
	return !reader.failed;
}

/* What has to be known before anything is mapped. */
static bool survey_command(struct loader *loader, uint32_t kind, struct span body)
{
	struct segment_command segment;

	if (read_segment(kind, body, &segment)) {
		if (!segment.offset && segment.stored_size)
			loader->linked_base = segment.va;
		if (span_is(segment.name, "__LINKEDIT") && loader->binary->is_dump)
			loader->table_shift = segment.va - loader->linked_base - segment.offset;
	}
	bool is_encrypted = (kind == COMMAND_ENCRYPTION || kind == COMMAND_ENCRYPTION_64) &&
	                    span_uint(body, 8, 4);
	if (is_encrypted && !loader->binary->is_dump)
		return error_set(
			loader->err, ERROR_PROTECTED,
			"the App Store has encrypted this binary (cryptid is set); use a decrypted copy");
	return true;
}

static size_t read_sections(struct loader *loader, const struct segment_command *command,
                            struct section_range ret[SECTION_LIMIT])
{
	struct reader reader = reader_at(command->sections, 0);
	struct macho *macho = loader->macho;
	unsigned width = loader->binary->pointer_size;
	size_t count = 0;

	for (; count < MINIMUM(command->section_count, SECTION_LIMIT); count++) {
		struct span name = reader_bytes(&reader, NAME_SIZE);

		span_cstring(name, NAME_SIZE, &name);
		reader_skip(&reader, NAME_SIZE); /* of its segment */
		ret[count].va = reader_uint(&reader, width) + macho->slide;
		ret[count].size = reader_uint(&reader, width);
		reader_skip(&reader, 16); /* offset, alignment, relocations */
		uint32_t flags = reader_u32(&reader);
		struct macho_pointers pointers = { ret[count].va, ret[count].size,
			                           reader_u32(&reader) };

		ret[count].is_code = flags & SECTION_HAS_CODE;
		if (span_is(name, "__unwind_info"))
			loader->unwind_info = ret[count];
		if (span_is(name, "__eh_frame"))
			loader->eh_frame = ret[count];
		reader_skip(&reader, width);
		if (((uint8_t)flags == SECTION_POINTERS ||
		     (uint8_t)flags == SECTION_LAZY_POINTERS) &&
		    macho->pointer_section_count < MACHO_POINTER_SECTION_LIMIT)
			macho->pointers[macho->pointer_section_count++] = pointers;
	}
	return reader.failed ? 0 : count;
}

static bool map_segment(struct loader *loader, const struct segment_command *command)
{
	struct binary *binary = loader->binary;
	struct section_range sections[SECTION_LIMIT];
	struct segment segment = {
		.va = command->va + loader->macho->slide,
		.size = command->size,
		.file_offset = command->offset,
		.executable = command->protection & PROTECTION_EXECUTE,
		.writable = command->protection & PROTECTION_WRITE,
	};
	/* No pointer leads into these, and a dump may leave them out. */
	bool is_for_tools = !command->protection || span_is(command->name, "__LINKEDIT") ||
	                    span_is(command->name, "__LLVM") || span_is(command->name, "__DWARF");

	if (is_for_tools && binary->is_dump)
		return true;
	if (!segments_locate(binary, &segment, command->stored_size, binary->base, loader->err))
		return false;
	return is_for_tools ||
	       segments_add_split(binary, segment, sections,
	                          read_sections(loader, command, sections), loader->err);
}

/* The table whose offset and count lie at `at` in a command. */
static struct span table_of(const struct loader *loader, struct span body, size_t at,
                            size_t row_size)
{
	return binary_file_range(loader->binary, span_uint(body, at, 4) + loader->table_shift,
	                         span_uint(body, at + 4, 4) * row_size);
}

static bool load_command(struct loader *loader, uint32_t kind, struct span body)
{
	struct macho *macho = loader->macho;
	struct segment_command segment;

	switch (kind) {
	case COMMAND_SYMBOLS:
		macho->symbols = table_of(loader, body, 0, 8 + loader->binary->pointer_size);
		macho->symbol_names = table_of(loader, body, 8, 1);
		return true;
	case COMMAND_DYNAMIC_SYMBOLS:
		macho->indirect_symbols = table_of(loader, body, 48, 4);
		return true;
	case COMMAND_UUID:
		loader->binary->build_id = span_first(body, UUID_SIZE);
		return true;
	case COMMAND_DYLD_INFO:
	case COMMAND_EXPORT_TRIE:
		macho->export_trie = table_of(loader, body, kind == COMMAND_DYLD_INFO ? 32 : 0, 1);
		return true;
	case COMMAND_FUNCTION_STARTS:
		macho->function_starts = table_of(loader, body, 0, 1);
		return true;
	case COMMAND_CHAINED_FIXUPS:
		macho->chained_fixups = table_of(loader, body, 0, 1);
		return loader->binary->is_dump ||
		       macho->chained_fixups.size == span_uint(body, 4, 4) ||
		       binary_cut_short(loader->err, "the chained fixups");
	default:
		return !read_segment(kind, body, &segment) || map_segment(loader, &segment);
	}
}

/* False when memory runs out. */
static bool list_functions(const struct loader *loader, struct span starts)
{
	struct binary *binary = loader->binary;
	struct span compact =
		span_first(binary_bytes(binary, loader->unwind_info.va), loader->unwind_info.size);
	struct function_table *table = &binary->details->functions;
	struct reader reader = reader_at(starts, 0);
	uint64_t thumb_bit = binary->cpu == CPU_ARM;
	uint64_t rva = 0;

	for (uint64_t step; (step = reader_uleb(&reader)) != 0;) {
		rva += step;
		if (!functions_list(table, rva & ~thumb_bit, 0))
			return false;
	}
	return functions_list_compact_areas(table, compact) &&
	       eh_frame_list_areas(binary, loader->eh_frame.va, loader->eh_frame.size) &&
	       functions_finish_list(table);
}

enum {
	MACHINE_ARM64 = 0x0100000c,
	MACHINE_X86_64 = 0x01000007,
	MACHINE_ARM = 12,
	MACHINE_X86 = 7,
};

static enum binary_cpu cpu_of(uint32_t type, unsigned pointer_size)
{
	if (type == MACHINE_ARM64 && pointer_size == 8)
		return CPU_ARM64;
	if (type == MACHINE_X86_64 && pointer_size == 8)
		return CPU_X86_64;
	if (type == MACHINE_ARM && pointer_size == 4)
		return CPU_ARM;
	if (type == MACHINE_X86 && pointer_size == 4)
		return CPU_X86;
	return CPU_OTHER;
}

static const struct unsupported_reason *find_unsupported_reason(uint32_t file_type)
{
	static const struct unsupported_reason unlinked = {
		ERROR_NO_GAME,
		"a Mach-O object or core file, not a game's binary",
	};

	if (file_type == FILE_SYMBOLS)
		return &unsupported_symbols_file;
	return file_type == FILE_OBJECT || file_type == FILE_CORE ? &unlinked : NULL;
}

static bool macho_open(struct binary *binary, const struct binary_options *options,
                       struct error *err)
{
	struct macho *macho = binary->details->state;
	struct loader loader = { .binary = binary, .macho = macho, .err = err };
	struct reader reader = reader_at(binary->details->file, 0);

	binary->pointer_size = reader_u32(&reader) == MAGIC_64 ? 8 : 4;
	binary->cpu = cpu_of(reader_u32(&reader), binary->pointer_size);
	binary->is_dump = options->has_base;
	reader_skip(&reader, 4); /* CPU subtype */
	binary->details->unsupported = find_unsupported_reason(reader_u32(&reader));
	loader.command_count = reader_u32(&reader);
	uint32_t commands_size = reader_u32(&reader);
	reader_skip(&reader, binary->pointer_size); /* flags, padding */
	loader.commands = reader_bytes(&reader, commands_size);
	if (reader.failed)
		return binary_cut_short(err, "the load commands");

	if (!each_command(&loader, survey_command))
		return false;
	binary->base = options->has_base ? options->base : loader.linked_base;
	macho->slide = binary->base - loader.linked_base;
	if (!each_command(&loader, load_command))
		return false;
	if (!binary->segment_count)
		return error_set(err, ERROR_DAMAGED, "no segment is loaded");
	macho->lazy = lazy_set_create();
	if (!macho->lazy || !list_functions(&loader, macho->function_starts))
		return error_no_memory(err);
	return binary->is_dump || !macho->chained_fixups.size ||
	       macho_fixups_apply(binary, macho->chained_fixups, err);
}

static void macho_close(void *state)
{
	struct macho *macho = state;

	if (macho->lazy)
		lazy_set_destroy(macho->lazy);
}

static bool macho_matches(struct span file)
{
	return span_uint(file, 0, 4) == MAGIC_32 || span_uint(file, 0, 4) == MAGIC_64;
}

const struct binary_driver macho_driver = {
	.name = "mach-o",
	.matches = macho_matches,
	.state_size = sizeof(struct macho),
	.open = macho_open,
	.close = macho_close,
	.each_symbol = macho_symbols_each,
	.each_import = macho_symbols_each_import,
};
