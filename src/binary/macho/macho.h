/* This folder is the driver for Mach-O files. macho.c reads the load commands and maps the
 * segments, fixups.c turns chained fixups into plain pointers, and symbols.c lists symbols and
 * imports. This header holds the tables of the __LINKEDIT segment that they share. */
#pragma once

#include "base/threads/lazy.h"
#include "binary/details.h"

enum {
	MACHO_POINTER_SECTION_LIMIT = 8
};

/* Words that the loader fills. `first` is the row of the first in the indirect symbols. */
struct macho_pointers {
	uint64_t va;
	uint64_t size;
	uint32_t first;
};

struct macho {
	uint64_t slide; /* in a memory dump, the loaded address minus the linked one */
	struct span symbols;
	struct span symbol_names;
	struct span indirect_symbols;
	struct macho_pointers pointers[MACHO_POINTER_SECTION_LIMIT];
	unsigned pointer_section_count;
	struct span export_trie;
	struct span function_starts;
	struct span chained_fixups;
	struct lazy_set *lazy;
};

/* Turns the chains into plain pointers. Pointers to imports become NULL. */
bool macho_fixups_apply(struct binary *binary, struct span fixups, struct error *err);

void macho_symbols_each(const struct binary *binary, symbol_visitor *visit, void *context);
void macho_symbols_each_import(const struct binary *binary, symbol_visitor *visit, void *context);
