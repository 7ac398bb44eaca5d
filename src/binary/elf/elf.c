/*
 * The driver for ELF files and their memory dumps. headers.h reads the header tables, dynamic.h the
 * dynamic table and symbols, and relocations.h applies relocations. dump.h and load_address.h find
 * where a dump was loaded, and nso.c reuses these parts for Switch executables. Section headers are
 * used if present, but never needed.
 */
#include "base/reader.h"
#include "binary/eh_frame.h"
#include "binary/elf/dump.h"
#include "binary/elf/headers.h"
#include "binary/elf/load_address.h"
#include "binary/elf/relocations.h"
#include "binary/segments.h"

#include <elf.h>

enum {
	PAGE = 4096,
	NOTES_READ = 4096, /* bytes of one note segment */
	FIRST_SONY_TYPE = 0xfe00,
	LAST_SONY_TYPE = 0xfe18,
};

struct elf {
	struct elf_headers headers;
	struct elf_dynamic dynamic;
	struct elf_symbols symbols; /* .symtab */
	uint64_t origin;            /* the linked address of the file's first byte */
};

static const struct unsupported_reason unread_relocations = {
	ERROR_NO_GAME,
	"it has CREL or signed RELR relocations, which are not read; use a dump of the running game",
};

static bool map_programs(struct binary *binary, const struct section_range *sections,
                         size_t section_count, struct error *err)
{
	const struct elf *elf = binary->details->state;

	binary->segment_count = 0;
	for (size_t i = 0; i < elf->headers.program_count; i++) {
		struct elf_program program = elf_headers_program(&elf->headers, i);
		struct segment segment = {
			.va = binary->base + program.va,
			.size = program.size,
			.file_offset = program.offset,
			.executable = program.flags & PF_X,
			.writable = program.flags & PF_W,
		};
		if (program.type == PT_LOAD && program.size &&
		    !(segments_locate(binary, &segment, program.stored_size,
		                      binary->base + elf->origin, err) &&
		      segments_add_split(binary, segment, sections, section_count, err)))
			return false;
	}
	return binary->segment_count || error_set(err, ERROR_DAMAGED, "no segment is loaded");
}

static bool map_segments(struct binary *binary, struct error *err)
{
	struct elf *elf = binary->details->state;
	size_t count = 0;

	/* Section headers are not loaded: in a dump, their offset leads to something else. */
	if (binary->is_dump)
		elf->headers.section_count = 0;
	struct section_range *ranges = memory_new(struct section_range, elf->headers.section_count);
	if (!ranges)
		return error_no_memory(err);
	for (size_t i = 0; i < elf->headers.section_count; i++) {
		struct elf_section section = elf_headers_section(&elf->headers, i);
		if ((section.flags & SHF_ALLOC) && section.type != SHT_NOBITS)
			ranges[count++] = (struct section_range){ section.va, section.size,
				                                  section.flags & SHF_EXECINSTR };
	}
	bool mapped = map_programs(binary, ranges, count, err);
	free(ranges);
	return mapped;
}

static struct span program_bytes(const struct binary *binary, struct elf_program program)
{
	return span_first(binary_bytes(binary, binary->base + program.va), program.stored_size);
}

static void find_unwind_table(struct binary *binary, const struct elf_headers *headers)
{
	struct elf_program exidx = elf_headers_find_program(headers, PT_ARM_EXIDX);
	struct elf_program frames = elf_headers_find_program(headers, PT_GNU_EH_FRAME);

	if (binary->cpu == CPU_ARM && exidx.size)
		functions_use_exidx(binary, binary->base + exidx.va, exidx.size);
	else if (frames.size)
		eh_frame_use_header(binary, binary->base + frames.va);
}

/* Maps the file by `is_dump` and `base`. It may be called again when those are known better. */
static bool load(struct binary *binary, struct error *err)
{
	struct elf *elf = binary->details->state;

	if (!map_segments(binary, err))
		return false;
	find_unwind_table(binary, &elf->headers);

	struct elf_program program = elf_headers_find_program(&elf->headers, PT_DYNAMIC);
	struct span table = program_bytes(binary, program);
	uint64_t bias = binary->base;
	uint64_t lowest = elf_dynamic_lowest_address(table, binary->pointer_size);
	/* The loader has relocated this table. The lowest address that it names lies in the image's
	 * first page, which gives the bias. */
	if (binary->is_dump && !bias && lowest && !binary_segment(binary, lowest))
		bias = lowest / PAGE * PAGE - elf->origin;
	if (program.size && !elf_dynamic_is_plausible(table, binary->pointer_size))
		binary->details->packing_sign = "its dynamic table is wiped or scrambled";
	if (!binary->details->unsupported &&
	    elf_dynamic_has_unread_table(table, binary->pointer_size))
		binary->details->unsupported = &unread_relocations;
	return elf_dynamic_read(binary, table, bias, &elf->dynamic, err);
}

/* Whether the dynamic table lies at its address rather than at its file offset. */
static bool is_laid_out_as_loaded(const struct binary *binary, const struct elf *elf)
{
	struct elf_program program = elf_headers_find_program(&elf->headers, PT_DYNAMIC);
	struct span as_stored = binary_file_range(binary, program.offset, program.stored_size);
	struct span as_loaded =
		binary_file_range(binary, program.va - elf->origin, program.stored_size);

	return !elf_dynamic_is_plausible(as_stored, binary->pointer_size) &&
	       elf_dynamic_is_plausible(as_loaded, binary->pointer_size);
}

static bool load_file_or_dump(struct binary *binary, struct error *err)
{
	struct elf *elf = binary->details->state;
	uint64_t bias = 0;

	binary->is_dump = is_laid_out_as_loaded(binary, elf);
	if (!load(binary, err))
		return false;
	/* Where every offset equals its address, only the pointers tell a dump from a file. */
	struct elf_program dynamic = elf_headers_find_program(&elf->headers, PT_DYNAMIC);
	bool may_be_dump = binary->is_dump || dynamic.offset == dynamic.va - elf->origin;

	switch (may_be_dump ? elf_dump_examine(binary, &elf->dynamic, &bias) : ELF_NOT_LOADED) {
	case ELF_LOADED:
		binary->is_dump = true;
		binary->base = bias;
		return load(binary, err);
	case ELF_LOADED_SOMEWHERE:
		return load_address_unknown(err);
	default:
		return (binary->is_dump && elf->headers.type == ET_EXEC) ||
		       elf_relocations_apply(binary, &elf->dynamic, err);
	}
}

static struct span find_build_id(const struct binary *binary, const struct elf_headers *headers)
{
	for (size_t i = 0; i < headers->program_count; i++) {
		struct elf_program program = elf_headers_program(headers, i);
		if (program.type != PT_NOTE)
			continue;
		struct reader reader =
			reader_at(span_first(program_bytes(binary, program), NOTES_READ), 0);
		while (reader_left(&reader)) {
			uint64_t name_size = reader_u32(&reader);
			uint64_t size = reader_u32(&reader);
			uint32_t type = reader_u32(&reader);
			struct span name = reader_bytes(&reader, (name_size + 3) / 4 * 4);
			struct span content = reader_bytes(&reader, size);
			if (type == NT_GNU_BUILD_ID && span_starts_with(name, "GNU"))
				return content;
			reader_skip(&reader, -size & 3);
		}
	}
	return SPAN_EMPTY;
}

static struct span section_bytes(const struct binary *binary, const struct elf *elf, size_t i)
{
	struct elf_section section = elf_headers_section(&elf->headers, i);

	return binary_file_range(binary, section.offset, section.size);
}

/* False when memory runs out. */
static bool read_sections(struct binary *binary, struct elf *elf)
{
	struct span names = section_bytes(binary, elf, elf->headers.names_section);
	struct elf_section frames = { 0 };

	for (size_t i = 0; i < elf->headers.section_count; i++) {
		struct elf_section section = elf_headers_section(&elf->headers, i);
		struct span name;

		if (section.type == SHT_SYMTAB)
			elf->symbols =
				(struct elf_symbols){ section_bytes(binary, elf, i),
				                      section_bytes(binary, elf, section.link) };
		if (span_cstring(span_from(names, section.name), sizeof(".eh_frame"), &name) &&
		    span_is(name, ".eh_frame"))
			frames = section;
	}
	return binary->details->functions.count || eh_frame_list(binary, frames.va, frames.size);
}

/* Whether this is a separate file of debug symbols. Such a file keeps every section header, but the
 * loaded sections have no content. */
static bool is_symbols_file(const struct elf_headers *headers)
{
	bool has_symbols = false, lost_code = false;

	for (size_t i = 0; i < headers->section_count; i++) {
		struct elf_section section = elf_headers_section(headers, i);

		if (section.type == SHT_PROGBITS && (section.flags & SHF_ALLOC))
			return false;
		lost_code |= (section.flags & SHF_EXECINSTR) != 0;
		has_symbols |= section.type == SHT_SYMTAB || section.type == SHT_PROGBITS;
	}
	return has_symbols && lost_code;
}

static const struct unsupported_reason *find_unsupported_reason(const struct elf_headers *headers)
{
	static const struct unsupported_reason playstation = {
		ERROR_NO_GAME,
		"a PlayStation module, whose relocations are in a format of Sony's that is not read",
	};
	static const struct unsupported_reason other_cpu = {
		ERROR_NO_GAME,
		"built for a CPU other than ARM and x86, whose relocations are not read",
	};

	if (is_symbols_file(headers))
		return &unsupported_symbols_file;
	if (headers->type >= FIRST_SONY_TYPE && headers->type <= LAST_SONY_TYPE)
		return &playstation;
	return headers->cpu == CPU_OTHER ? &other_cpu : NULL;
}

static bool elf_open(struct binary *binary, const struct binary_options *options, struct error *err)
{
	struct elf *elf = binary->details->state;

	if (!elf_headers_read(binary->details->file, &elf->headers, err))
		return false;
	binary->details->unsupported = find_unsupported_reason(&elf->headers);
	struct elf_program first = elf_headers_find_program(&elf->headers, PT_LOAD);
	elf->origin = first.va - first.offset;
	binary->cpu = elf->headers.cpu;
	binary->pointer_size = elf->headers.pointer_size;
	binary->is_dump = options->has_base;
	if (options->has_base)
		binary->base = options->base - elf->origin;
	if (!(options->has_base ? load(binary, err) : load_file_or_dump(binary, err)))
		return false;
	binary->build_id = find_build_id(binary, &elf->headers);
	return read_sections(binary, elf) || error_no_memory(err);
}

static void elf_each_symbol(const struct binary *binary, symbol_visitor *visit, void *context)
{
	const struct elf *elf = binary->details->state;

	if (elf_symbols_each(binary, &elf->dynamic.symbols, elf->dynamic.symbol_count, visit,
	                     context))
		elf_symbols_each(binary, &elf->symbols, SIZE_MAX, visit, context);
}

static void elf_each_import(const struct binary *binary, symbol_visitor *visit, void *context)
{
	const struct elf *elf = binary->details->state;

	elf_relocations_each_import(binary, &elf->dynamic, visit, context);
}

static bool elf_matches(struct span file)
{
	return span_starts_with(file, ELFMAG);
}

const struct binary_driver elf_driver = {
	.name = "elf",
	.matches = elf_matches,
	.state_size = sizeof(struct elf),
	.open = elf_open,
	.each_symbol = elf_each_symbol,
	.each_import = elf_each_import,
};
