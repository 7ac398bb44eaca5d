/*
 * Names for the functions of the runtime that methods call. Each rests on evidence: a symbol, an
 * import, an exported function that only jumps there, or what helper_uses.h sees.
 */
#pragma once

#include "code/functions/owners.h"

struct helper {
	struct span name;  /* empty if unknown; it may come from the binary */
	bool is_exception; /* the name is that of the exception that it creates */
	bool fills_slot;   /* its argument is the address of a slot */
};

/* `pointer` is the value of a SITE_CALL, and `pic_base` that of its function. */
struct helper helpers_find(const struct game *game, uint64_t pointer, uint64_t pic_base);
/* Only the name that a symbol or an import gives it, through any stubs; else empty. */
struct span helpers_linked_name(const struct game *game, uint64_t pointer, uint64_t pic_base);
/* Whether it is an import's, which no linker can have folded with another function. */
bool helpers_is_import(const struct game *game, uint64_t pointer, uint64_t pic_base);
/* The import whose address the loader puts in the word at `va`; else empty. */
struct span helpers_import_at(const struct game *game, uint64_t va);
