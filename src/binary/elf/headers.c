#include "binary/elf/headers.h"

#include "base/reader.h"
#include "binary/details.h"

#include <elf.h>

static size_t program_size(const struct elf_headers *headers)
{
	return headers->pointer_size == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
}

static size_t section_size(const struct elf_headers *headers)
{
	return headers->pointer_size == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}

static enum binary_cpu cpu_of(unsigned machine, unsigned pointer_size)
{
	if (machine == EM_AARCH64 && pointer_size == 8)
		return CPU_ARM64;
	if (machine == EM_X86_64 && pointer_size == 8)
		return CPU_X86_64;
	if (machine == EM_ARM && pointer_size == 4)
		return CPU_ARM;
	if (machine == EM_386 && pointer_size == 4)
		return CPU_X86;
	return CPU_OTHER;
}

bool elf_headers_read(struct span file, struct elf_headers *ret, struct error *err)
{
	struct reader reader = reader_at(file, EI_NIDENT);
	uint64_t class = span_uint(file, EI_CLASS, 1);
	unsigned width = class == ELFCLASS64 ? 8 : 4;

	*ret = (struct elf_headers){ .pointer_size = width, .type = reader_u16(&reader) };
	ret->cpu = cpu_of(reader_u16(&reader), width);
	reader_skip(&reader, 4 + width); /* version, entry point */
	uint64_t programs = reader_uint(&reader, width);
	uint64_t sections = reader_uint(&reader, width);
	reader_skip(&reader, 6); /* flags, header size */
	size_t stated_program_size = reader_u16(&reader);
	ret->program_count = reader_u16(&reader);
	size_t stated_section_size = reader_u16(&reader);
	size_t section_count = reader_u16(&reader);
	ret->names_section = reader_u16(&reader);

	if (reader.failed)
		return binary_cut_short(err, "the ELF header");
	if (span_uint(file, EI_DATA, 1) == ELFDATA2MSB)
		return error_set(err, ERROR_NO_GAME, "big-endian ELF files are not supported");
	if (ret->type == ET_REL)
		return error_set(err, ERROR_NO_GAME, "an ELF object file, not a game's binary");
	if (ret->type == ET_CORE)
		return error_set(err, ERROR_NO_GAME,
		                 "an ELF core file, not a game's binary; dump the library's own "
		                 "address range");
	if ((class != ELFCLASS32 && class != ELFCLASS64) ||
	    stated_program_size != program_size(ret))
		return error_set(err, ERROR_DAMAGED, "the ELF header is damaged");
	if (!span_sub(file, programs, ret->program_count * stated_program_size, &ret->programs))
		return binary_cut_short(err, "the program headers");
	if (sections && stated_section_size == section_size(ret) &&
	    span_sub(file, sections, section_count * stated_section_size, &ret->sections))
		ret->section_count = section_count;
	return true;
}

struct elf_program elf_headers_program(const struct elf_headers *headers, size_t i)
{
	struct reader reader = reader_at(headers->programs, i * program_size(headers));
	unsigned width = headers->pointer_size;
	struct elf_program program = { .type = reader_u32(&reader) };

	if (width == 8)
		program.flags = reader_u32(&reader);
	program.offset = reader_uint(&reader, width);
	program.va = reader_uint(&reader, width);
	reader_skip(&reader, width); /* physical address */
	program.stored_size = reader_uint(&reader, width);
	program.size = reader_uint(&reader, width);
	if (width == 4)
		program.flags = reader_u32(&reader);
	return program;
}

struct elf_program elf_headers_find_program(const struct elf_headers *headers, uint32_t type)
{
	for (size_t i = 0; i < headers->program_count; i++) {
		struct elf_program program = elf_headers_program(headers, i);
		if (program.type == type)
			return program;
	}
	return (struct elf_program){ 0 };
}

struct elf_section elf_headers_section(const struct elf_headers *headers, size_t i)
{
	struct reader reader = reader_at(headers->sections, (uint64_t)i * section_size(headers));
	unsigned width = headers->pointer_size;
	struct elf_section section;

	section.name = reader_u32(&reader);
	section.type = reader_u32(&reader);
	section.flags = reader_uint(&reader, width);
	section.va = reader_uint(&reader, width);
	section.offset = reader_uint(&reader, width);
	section.size = reader_uint(&reader, width);
	section.link = reader_u32(&reader);
	return section;
}
