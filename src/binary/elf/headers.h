/* The header tables of an ELF file, the same for 32 and 64 bits. */
#pragma once

#include "binary/binary.h"

struct elf_headers {
	unsigned pointer_size;
	unsigned type;
	enum binary_cpu cpu;
	struct span programs;
	size_t program_count;
	struct span sections; /* none if they are missing or make no sense */
	size_t section_count;
	size_t names_section;
};

struct elf_program {
	uint32_t type;
	uint32_t flags;
	uint64_t offset;
	uint64_t va;
	uint64_t stored_size;
	uint64_t size;
};

struct elf_section {
	uint32_t name;
	uint32_t type;
	uint64_t flags;
	uint64_t va;
	uint64_t offset;
	uint64_t size;
	uint32_t link;
};

bool elf_headers_read(struct span file, struct elf_headers *ret, struct error *err);

/* A row that is not there is all zeros. */
struct elf_program elf_headers_program(const struct elf_headers *headers, size_t i);
struct elf_program elf_headers_find_program(const struct elf_headers *headers, uint32_t type);
struct elf_section elf_headers_section(const struct elf_headers *headers, size_t i);
