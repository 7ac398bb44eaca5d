/* Every form of ELF relocation table, as one stream. */
#pragma once

#include "binary/elf/dynamic.h"

enum relocation_kind {
	RELOCATION_OTHER,
	RELOCATION_RELATIVE, /* base + addend */
	RELOCATION_ABSOLUTE, /* symbol + addend */
	RELOCATION_SLOT,     /* symbol, + addend if the table has them */
	RELOCATION_CALL,     /* symbol + addend - place, in x86 code built without PIC */
};

struct relocation {
	uint64_t place;
	uint64_t addend;
	uint32_t symbol;
	enum relocation_kind kind;
	bool has_addend; /* otherwise it is the word in place */
};

/* Returns false to end the walk. */
typedef bool relocation_visitor(void *context, const struct relocation *relocation);

/* False if the table is damaged. */
bool elf_relocations_each(const struct binary *binary, const struct elf_dynamic *dynamic,
                          enum elf_table table, relocation_visitor *visit, void *context);

/* Relocates for a load at address 0. Pointers to imports become NULL. */
bool elf_relocations_apply(struct binary *binary, const struct elf_dynamic *dynamic,
                           struct error *err);

/* Visits the imports that code calls through the PLT. */
void elf_relocations_each_import(const struct binary *binary, const struct elf_dynamic *dynamic,
                                 symbol_visitor *visit, void *context);
