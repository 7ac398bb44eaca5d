/* PE32 and PE32+ files and their memory dumps. Stored pointers already include the image base. */
#include "binary/pe/pe.h"

#include "base/reader.h"
#include "binary/segments.h"

enum {
	MAGIC_PE32 = 0x10b,
	MAGIC_PE32_PLUS = 0x20b,
	SECTION_ROW_SIZE = 40,
	LOAD_GRANULE = 65536,
};

#define SECTION_EXECUTABLE 0x20000000u
#define SECTION_WRITABLE 0x80000000u

struct pe_section {
	struct span name; /* padded to 8 bytes */
	uint32_t size;
	uint32_t rva;
	uint32_t stored_size;
	uint32_t offset;
	uint32_t flags;
};

static const struct {
	const char *section;
	const char *sign;
} packers[] = {
	{ "UPX", "it is packed with UPX" },
	{ ".aspack", "it is packed with ASPack" },
	{ ".MPRESS", "it is packed with MPRESS" },
	{ ".enigma", "it is protected with Enigma" },
	{ ".themida", "it is protected with Themida" },
	{ ".winlice", "it is protected with WinLicense" },
	{ ".vmp", "it is protected with VMProtect" },
};

static size_t section_count(const struct pe *pe)
{
	return pe->sections.size / SECTION_ROW_SIZE;
}

static struct pe_section read_section(const struct pe *pe, size_t i)
{
	struct reader reader = reader_at(pe->sections, i * SECTION_ROW_SIZE);
	struct pe_section section = { .name = reader_bytes(&reader, 8) };

	section.size = reader_u32(&reader);
	section.rva = reader_u32(&reader);
	section.stored_size = reader_u32(&reader);
	section.offset = reader_u32(&reader);
	reader_skip(&reader, 12);
	section.flags = reader_u32(&reader);
	if (!section.size)
		section.size = section.stored_size;
	return section;
}

enum {
	MACHINE_ARM64 = 0xaa64,
	MACHINE_X86_64 = 0x8664,
	MACHINE_ARM = 0x1c4,
	MACHINE_X86 = 0x14c,
};

static enum binary_cpu cpu_of(unsigned machine, unsigned pointer_size)
{
	if (machine == MACHINE_ARM64 && pointer_size == 8)
		return CPU_ARM64;
	if (machine == MACHINE_X86_64 && pointer_size == 8)
		return CPU_X86_64;
	if (machine == MACHINE_ARM && pointer_size == 4)
		return CPU_ARM;
	if (machine == MACHINE_X86 && pointer_size == 4)
		return CPU_X86;
	return CPU_OTHER;
}

static bool read_headers(struct binary *binary, struct pe *pe, struct error *err)
{
	struct span file = binary->details->file;
	struct reader stub = reader_at(file, 0x3c);
	struct reader reader = reader_at(file, reader_u32(&stub));
	uint32_t signature = reader_u32(&reader);

	if (!stub.failed && !reader.failed && signature != 0x4550)
		return error_set(err, ERROR_DAMAGED,
		                 "it starts as a Windows program, but the PE header is missing");
	unsigned machine = reader_u16(&reader);
	size_t count = reader_u16(&reader);
	reader_skip(&reader, 12);
	size_t optional_size = reader_u16(&reader);
	reader_skip(&reader, 2);
	struct span optional = reader_bytes(&reader, optional_size);
	pe->sections = reader_bytes(&reader, count * SECTION_ROW_SIZE);
	if (stub.failed || reader.failed)
		return binary_cut_short(err, "the PE headers");

	uint64_t magic = span_uint(optional, 0, 2);
	if (magic != MAGIC_PE32 && magic != MAGIC_PE32_PLUS)
		return error_set(err, ERROR_DAMAGED, "the PE header is damaged");
	unsigned width = magic == MAGIC_PE32 ? 4 : 8;
	size_t directory_count_at = width == 4 ? 92 : 108;

	binary->pointer_size = width;
	binary->cpu = cpu_of(machine, width);
	binary->base = span_uint(optional, 32 - width, width);
	pe->image_size = span_uint(optional, 56, 4);
	pe->directories = span_first(span_from(optional, directory_count_at + 4),
	                             8 * span_uint(optional, directory_count_at, 4));
	return true;
}

static void note_packer(struct binary *binary, struct span section_name)
{
	for (size_t i = 0; i < ARRAY_SIZE(packers); i++)
		if (span_starts_with(section_name, packers[i].section))
			binary->details->packing_sign = packers[i].sign;
}

static bool map_sections(struct binary *binary, const struct pe *pe, struct error *err)
{
	binary->segment_count = 0;
	for (size_t i = 0; i < section_count(pe); i++) {
		struct pe_section section = read_section(pe, i);
		struct segment segment = {
			.va = binary->base + section.rva,
			.size = section.size,
			.file_offset = section.offset,
			.executable = section.flags & SECTION_EXECUTABLE,
			.writable = section.flags & SECTION_WRITABLE,
		};
		note_packer(binary, section.name);
		if (!segments_locate(binary, &segment, section.stored_size, binary->base, err) ||
		    !segments_add(binary, segment, err))
			return false;
	}
	return binary->segment_count || error_set(err, ERROR_DAMAGED, "no section is loaded");
}

/* Whether the file is a memory image. In one, zeros fill the gap from the first section's file
 * offset to its RVA, where a file on disk has that section's content. */
static bool is_laid_out_as_loaded(const struct binary *binary, const struct pe *pe)
{
	struct pe_section first = read_section(pe, 0);
	struct pe_section last = read_section(pe, section_count(pe) - 1);

	return first.stored_size && first.offset < first.rva &&
	       binary->details->file.size >=
	               (uint64_t)last.rva + MINIMUM(last.size, last.stored_size) &&
	       span_is_zero(binary_file_range(binary, first.offset, first.rva - first.offset));
}

/* Windows writes the load address into the header, but a dumping tool may put the old one back. */
static bool correct_base(struct binary *binary, const struct pe *pe, struct error *err)
{
	struct pointer_samples samples = { 0 };
	size_t inside = 0;

	pe_tables_sample_pointers(binary, &samples);
	for (size_t i = 0; i < samples.count; i++)
		inside += samples.words[i] - binary->base <= pe->image_size;
	if (2 * inside >= samples.count)
		return true;
	if (!load_address_find(binary, &samples, pe->image_size, LOAD_GRANULE, &binary->base))
		return load_address_unknown(err);
	binary->is_dump = true;
	return map_sections(binary, pe, err);
}

static bool pe_open(struct binary *binary, const struct binary_options *options, struct error *err)
{
	struct pe *pe = binary->details->state;

	if (!read_headers(binary, pe, err))
		return false;
	binary->is_dump = options->has_base || is_laid_out_as_loaded(binary, pe);
	if (options->has_base)
		binary->base = options->base;
	if (!map_sections(binary, pe, err))
		return false;
	pe_tables_read_guid(binary);
	if (!pe_tables_list_functions(binary))
		return error_no_memory(err);

	/* Tools that mend a dump set each section's offset to its RVA. */
	struct pe_section last = read_section(pe, section_count(pe) - 1);
	bool may_be_dump = binary->is_dump || last.offset == last.rva;
	return options->has_base || !may_be_dump || correct_base(binary, pe, err);
}

static bool pe_matches(struct span file)
{
	return span_starts_with(file, "MZ");
}

const struct binary_driver pe_driver = {
	.name = "pe",
	.matches = pe_matches,
	.state_size = sizeof(struct pe),
	.open = pe_open,
	.each_symbol = pe_tables_each_export,
	.each_import = pe_tables_each_import,
};
