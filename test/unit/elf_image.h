/* An ELF library with tables in its first page, code in its second and data in its third. */
#pragma once

#include "image.h"

#include <elf.h>

enum {
	PROGRAMS = 0x40,
	SYMBOLS = 0x200,
	NAMES = 0x300,
	HASH = 0x380,
	RELOCATIONS = 0x400,
	TABLE = 0x800, /* for what a test adds */
	CODE = 0x1000,
	DATA_OFFSET = 0x2000,
	DATA = 0x3000,
	DATA_SIZE = 0x800,
	DYNAMIC_DISTANCE = 0x700,
	ZERO_FILL = 0x100,
	IMPORT = 1,
	DEFINED = 2,
	DEFINED_VALUE = DATA + 0x600,
};

static inline void put_program(struct image *image, size_t i, uint32_t type, uint32_t flags,
                               uint64_t offset, uint64_t va, uint64_t stored_size, uint64_t size)
{
	if (image->word == 8) {
		PUT_AT(image, PROGRAMS + i * sizeof(Elf64_Phdr), 4, type, flags);
		PUT(image, 8, offset, va, va, stored_size, size);
	} else {
		PUT_AT(image, PROGRAMS + i * sizeof(Elf32_Phdr), 4, type, offset, va, va,
		       stored_size, size, flags);
	}
}

static inline void put_symbol(struct image *image, uint32_t name, uint64_t value, uint8_t type,
                              uint16_t section)
{
	PUT(image, 4, name);
	if (image->word == 4)
		PUT(image, 4, value, 0);
	PUT(image, 2, type, section);
	if (image->word == 8)
		PUT(image, 8, value, 0);
}

static inline uint64_t relocation_info(const struct image *image, uint64_t symbol, uint32_t type)
{
	return symbol << (image->word == 8 ? 32 : 8) | type;
}

/* Names what was just written at RELOCATIONS in the dynamic table. */
static inline void link_relocations(struct image *image, uint32_t address_tag, uint32_t size_tag)
{
	size_t size = image->at - RELOCATIONS;

	PUT_AT(image, DATA_OFFSET + DYNAMIC_DISTANCE + 8 * image->word, image->word, address_tag,
	       RELOCATIONS, size_tag, size);
}

/* Program header 4 is free. */
static inline void elf_image_init(struct image *image, unsigned machine)
{
	unsigned word = machine == EM_ARM || machine == EM_386 ? 4 : 8;
	size_t symbol_size = word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);

	*image = (struct image){ .size = DATA_OFFSET + DATA_SIZE, .word = word };
	PUT(image, 1, 0x7f, 'E', 'L', 'F', word / 4, ELFDATA2LSB, EV_CURRENT);
	PUT_AT(image, EI_NIDENT, 2, ET_DYN, machine, EV_CURRENT, 0);
	PUT(image, word, 0, PROGRAMS, 0);
	PUT(image, 2, 0, 0, 0, word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr), 5);
	put_program(image, 0, PT_LOAD, PF_R, 0, 0, CODE, CODE);
	put_program(image, 1, PT_LOAD, PF_R | PF_X, CODE, CODE, 0x1000, 0x1000);
	put_program(image, 2, PT_LOAD, PF_R | PF_W, DATA_OFFSET, DATA, DATA_SIZE,
	            DATA_SIZE + ZERO_FILL);
	put_program(image, 3, PT_DYNAMIC, PF_R, DATA_OFFSET + DYNAMIC_DISTANCE,
	            DATA + DYNAMIC_DISTANCE, 0x100, 0x100);
	image->at = SYMBOLS + symbol_size;
	put_symbol(image, 1, 0, STT_FUNC, SHN_UNDEF);
	put_symbol(image, 8, DEFINED_VALUE, STT_OBJECT, 1);
	put_symbol(image, 14, CODE + 0x10 + (machine == EM_ARM), STT_FUNC, 1);
	PUT_TEXT_AT(image, NAMES, "\0import\0table\0function\0$d\0.eh_frame");
	PUT_AT(image, HASH, 4, 1, 4);
	PUT_AT(image, DATA_OFFSET + DYNAMIC_DISTANCE, word, DT_HASH, HASH, DT_SYMTAB, SYMBOLS,
	       DT_STRTAB, NAMES, DT_SYMENT, symbol_size);
	memset(image->bytes + CODE, 0x90, 0x1000);
}
