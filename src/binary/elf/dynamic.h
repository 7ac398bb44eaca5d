/* The dynamic table of an ELF or NSO file, and the symbols and relocations that it leads to. */
#pragma once

#include "binary/details.h"

struct elf_symbols {
	struct span rows;
	struct span names;
};

enum elf_table {
	ELF_TABLE_REL,
	ELF_TABLE_RELA,
	ELF_TABLE_PACKED_REL,
	ELF_TABLE_PACKED_RELA,
	ELF_TABLE_RELR,
	ELF_TABLE_PLT,
	ELF_TABLE_COUNT,
};

struct elf_dynamic {
	struct elf_symbols symbols; /* `rows` runs to the end of its segment */
	size_t symbol_count;        /* as the hash tables have it */
	struct span tables[ELF_TABLE_COUNT];
	bool plt_has_addends;
};

/* Whether these bytes read as a dynamic table that names a symbol table and its strings. */
bool elf_dynamic_is_plausible(struct span table, unsigned pointer_size);

/* The lowest address that the table names, as stored; 0 if there is none. */
uint64_t elf_dynamic_lowest_address(struct span table, unsigned pointer_size);

/* `load_bias` is what a loader may have added to the addresses in a dump's table. */
bool elf_dynamic_read(const struct binary *binary, struct span table, uint64_t load_bias,
                      struct elf_dynamic *ret, struct error *err);

/* The symbol's stored value. False if it is an import or there is no such row. */
bool elf_symbols_value(const struct elf_symbols *symbols, unsigned pointer_size, uint64_t index,
                       uint64_t *ret);

/* Empty unless the symbol is an import. */
struct span elf_symbols_import(const struct elf_symbols *symbols, unsigned pointer_size,
                               uint64_t index);

/* Visits those among the first `count` that are defined. False if `visit` stopped the walk. */
bool elf_symbols_each(const struct binary *binary, const struct elf_symbols *symbols, size_t count,
                      symbol_visitor *visit, void *context);

/* Whether it lists relocations in an encoding that is not read. */
bool elf_dynamic_has_unread_table(struct span table, unsigned pointer_size);
