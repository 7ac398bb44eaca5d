/* This folder is the driver for PE files. pe.c reads the headers and maps the sections, and
 * tables.c reads what the data directories lead to: exports, imports, function bounds and
 * relocations. */
#pragma once

#include "binary/details.h"
#include "binary/elf/load_address.h"

enum pe_directory {
	PE_EXPORTS = 0,
	PE_IMPORTS = 1,
	PE_EXCEPTIONS = 3,
	PE_RELOCATIONS = 5,
	PE_DEBUG = 6,
};

enum {
	PE_GUID_SIZE = 16
};

struct pe {
	struct span directories;
	struct span sections;
	uint64_t image_size;
	uint8_t guid[PE_GUID_SIZE]; /* in the order in which it is printed */
};

void pe_tables_each_export(const struct binary *binary, symbol_visitor *visit, void *context);
void pe_tables_each_import(const struct binary *binary, symbol_visitor *visit, void *context);
void pe_tables_read_guid(struct binary *binary);
/* False when memory runs out. */
bool pe_tables_list_functions(struct binary *binary);
/* Samples the words that the loader relocates. */
void pe_tables_sample_pointers(const struct binary *binary, struct pointer_samples *samples);
