/*
 * The file has one section for all that is managed, and one for the relocation that a loader needs.
 * The first holds, in this order: the import address table, the CLI header, the method body, the
 * import of mscoree.dll and the entry point; then the fields' data, the resources and the metadata.
 */
#include "export/dll/ecma/module.h"

enum {
	FILE_ALIGNMENT = 0x200,
	SECTION_ALIGNMENT = 0x2000,
	IMAGE_BASE = 0x10000000,
	PE_HEADER_OFFSET = 0x80,
	DIRECTORY_COUNT = 16,
	DATA_ALIGNMENT = 8,
	GUID_SIZE = 16,

	/* Where the parts of constant size lie. */
	TEXT_RVA = SECTION_ALIGNMENT,
	ADDRESS_TABLE_RVA = TEXT_RVA,
	CLI_HEADER_RVA = 0x2008,
	IMPORT_TABLE_RVA = 0x2054,
	LOOKUP_TABLE_RVA = 0x207c,
	FUNCTION_NAME_RVA = 0x2084,
	LIBRARY_NAME_RVA = 0x2092,
	ENTRY_POINT_RVA = 0x209e,
	DATA_RVA = 0x20a8,

	CLI_HEADER_SIZE = MODULE_THROWING_BODY - CLI_HEADER_RVA,
	RELOCATIONS_SIZE = 12,
};

/* A number in a header, and its size in bytes. */
struct number {
	uint32_t value;
	unsigned width;
};

struct stream {
	const char *name;
	size_t size; /* without padding */
};

enum {
	STREAM_TABLES,
	STREAM_NAMES,
	STREAM_GUIDS,
	STREAM_BLOBS,
	STREAM_COUNT
};

struct plan {
	struct stream streams[STREAM_COUNT];
	uint32_t resources_rva;
	uint32_t metadata_rva;
	uint32_t root_size; /* of the metadata's header */
	uint32_t metadata_size;
	uint32_t text_size;
	uint32_t relocations_rva;
};

static uint32_t round_up(size_t size, uint32_t alignment)
{
	return (uint32_t)((size + alignment - 1) / alignment * alignment);
}

uint32_t module_add_data(struct ecma_module *module, struct span bytes)
{
	uint32_t rva = DATA_RVA + (uint32_t)module->data.size;

	buffer_span(&module->data, bytes);
	ecma_align(&module->data, 0, DATA_ALIGNMENT);
	return rva;
}

uint32_t module_add_resource(struct ecma_module *module, struct span bytes)
{
	uint32_t offset = (uint32_t)module->resources.size;

	ecma_uint(&module->resources, bytes.size, 4);
	buffer_span(&module->resources, bytes);
	ecma_align(&module->resources, 0, DATA_ALIGNMENT);
	return offset;
}

static uint32_t padded_name_size(const char *name)
{
	return round_up(strlen(name) + 1, 4);
}

static struct plan plan_file(const struct ecma_module *module, const char *runtime)
{
	/* Readers take the padded size of a heap for its size. */
	size_t names = round_up(module->names.bytes.size, 4);
	size_t blobs = round_up(module->blobs.bytes.size, 4);
	struct plan plan = {
		.streams = { { "#~", tables_size(&module->tables, names, blobs) },
		             { "#Strings", names },
		             { "#GUID", GUID_SIZE },
		             { "#Blob", blobs } },
		.resources_rva = DATA_RVA + (uint32_t)module->data.size,
		.root_size = 20 + padded_name_size(runtime),
	};

	for (unsigned i = 0; i < STREAM_COUNT; i++) {
		plan.root_size += 8 + padded_name_size(plan.streams[i].name);
		plan.metadata_size += round_up(plan.streams[i].size, 4);
	}
	plan.metadata_size += plan.root_size;
	plan.metadata_rva = plan.resources_rva + (uint32_t)module->resources.size;
	plan.text_size = plan.metadata_rva + plan.metadata_size - TEXT_RVA;
	plan.relocations_rva = round_up(TEXT_RVA + plan.text_size, SECTION_ALIGNMENT);
	return plan;
}

static void write_numbers(struct buffer *out, const struct number *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		ecma_uint(out, numbers[i].value, numbers[i].width);
}

static void write_zeros(struct buffer *out, size_t count)
{
	while (count--)
		buffer_char(out, 0);
}

static void write_padded(struct buffer *out, const char *text, size_t size)
{
	buffer_text(out, text);
	write_zeros(out, size - strlen(text));
}

/* The standard prescribes every byte of it (II.25.2.1). */
static void write_dos_header(struct buffer *out)
{
	static const char header[PE_HEADER_OFFSET] =
		"MZ\x90\0\3\0\0\0\4\0\0\0\xff\xff\0\0\xb8\0\0\0\0\0\0\0\x40\0\0\0\0\0\0\0"
		"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x80\0\0\0"
		"\x0e\x1f\xba\x0e\0\xb4\x09\xcd\x21\xb8\x01\x4c\xcd\x21"
		"This program cannot be run in DOS mode.\r\r\n$";

	buffer_bytes(out, header, sizeof(header));
}

static void write_pe_header(struct buffer *out, const struct plan *plan)
{
	const struct number numbers[] = {
		{ 0x4550, 4 }, /* "PE" */
		{ 0x14c, 2 },  /* the machine: any */
		{ 2, 2 },      /* sections */
		{ 0, 4 },      /* no time, so that the same game gives the same bytes */
		{ 0, 8 },      /* no symbols */
		{ 0xe0, 2 },   /* the size of the optional header */
		{ 0x2022, 2 }, /* an executable image, a DLL, fit for large addresses */
		{ 0x10b, 2 },  /* PE32 */
		{ 6, 2 },      /* the linker's version */
		{ round_up(plan->text_size, FILE_ALIGNMENT), 4 }, /* the size of code */
		{ FILE_ALIGNMENT, 4 },                            /* of data */
		{ 0, 4 },                                         /* of zeroed data */
		{ ENTRY_POINT_RVA, 4 },
		{ TEXT_RVA, 4 },
		{ plan->relocations_rva, 4 }, /* the base of data */
		{ IMAGE_BASE, 4 },
		{ SECTION_ALIGNMENT, 4 },
		{ FILE_ALIGNMENT, 4 },
		{ 4, 4 },                                         /* the version of the system */
		{ 0, 4 },                                         /* of the image */
		{ 4, 4 },                                         /* of the subsystem */
		{ 0, 4 },                                         /* reserved */
		{ plan->relocations_rva + SECTION_ALIGNMENT, 4 }, /* the size of the image */
		{ FILE_ALIGNMENT, 4 },                            /* of the headers */
		{ 0, 4 },                                         /* no checksum */
		{ 3, 2 },                                         /* the console subsystem */
		{ 0x8540, 2 },   /* relocatable, no executable data, no SEH */
		{ 0x100000, 4 }, /* the stack: reserved */
		{ 0x1000, 4 },   /* committed */
		{ 0x100000, 4 }, /* the heap: reserved */
		{ 0x1000, 4 },   /* committed */
		{ 0, 4 },        /* no loader flags */
		{ DIRECTORY_COUNT, 4 },
	};
	const uint32_t directories[DIRECTORY_COUNT][2] = {
		[1] = { IMPORT_TABLE_RVA, ENTRY_POINT_RVA - IMPORT_TABLE_RVA },
		[5] = { plan->relocations_rva, RELOCATIONS_SIZE },
		[12] = { ADDRESS_TABLE_RVA, CLI_HEADER_RVA - ADDRESS_TABLE_RVA },
		[14] = { CLI_HEADER_RVA, CLI_HEADER_SIZE },
	};

	write_numbers(out, numbers, ARRAY_SIZE(numbers));
	for (unsigned i = 0; i < DIRECTORY_COUNT; i++) {
		ecma_uint(out, directories[i][0], 4);
		ecma_uint(out, directories[i][1], 4);
	}
}

static void write_section_headers(struct buffer *out, const struct plan *plan)
{
	const struct {
		const char *name;
		uint32_t size;
		uint32_t rva;
		uint32_t flags;
	} sections[] = {
		{ ".text", plan->text_size, TEXT_RVA, 0x60000020 },                /* code */
		{ ".reloc", RELOCATIONS_SIZE, plan->relocations_rva, 0x42000040 }, /* discardable */
	};
	uint32_t offset = FILE_ALIGNMENT;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		uint32_t stored_size = round_up(sections[i].size, FILE_ALIGNMENT);

		write_padded(out, sections[i].name, 8);
		ecma_uint(out, sections[i].size, 4);
		ecma_uint(out, sections[i].rva, 4);
		ecma_uint(out, stored_size, 4);
		ecma_uint(out, offset, 4);
		write_zeros(out, 12); /* no relocations or line numbers of its own */
		ecma_uint(out, sections[i].flags, 4);
		offset += stored_size;
	}
}

/* All from TEXT_RVA to DATA_RVA. */
static void write_constant_parts(struct buffer *out, const struct ecma_module *module,
                                 const struct plan *plan)
{
	const struct number cli_header[] = {
		{ CLI_HEADER_SIZE, 4 },
		{ 2, 2 }, /* the version, 2.5 */
		{ 5, 2 },
		{ plan->metadata_rva, 4 },
		{ plan->metadata_size, 4 },
		{ 1, 4 }, /* IL only */
		{ 0, 4 }, /* no entry point */
		{ module->resources.size ? plan->resources_rva : 0, 4 },
		{ (uint32_t)module->resources.size, 4 },
	};
	const struct number import[] = {
		{ LOOKUP_TABLE_RVA, 4 }, { 0, 8 }, { LIBRARY_NAME_RVA, 4 }, { ADDRESS_TABLE_RVA, 4 }
	};

	ecma_uint(out, FUNCTION_NAME_RVA, 8);
	write_numbers(out, cli_header, ARRAY_SIZE(cli_header));
	write_zeros(out, 40); /* no signature, and nothing native */
	/* A tiny header for two bytes of code, ldnull, throw. */
	write_padded(out, "\x0a\x14\x7a", IMPORT_TABLE_RVA - MODULE_THROWING_BODY);
	write_numbers(out, import, ARRAY_SIZE(import));
	write_zeros(out, 20); /* the end of the imports */
	ecma_uint(out, FUNCTION_NAME_RVA, 8);
	ecma_uint(out, 0, 2); /* the function's hint */
	write_padded(out, "_CorDllMain", LIBRARY_NAME_RVA - FUNCTION_NAME_RVA - 2);
	write_padded(out, "mscoree.dll", ENTRY_POINT_RVA - LIBRARY_NAME_RVA);
	buffer_text(out, "\xff\x25"); /* a jump through the address table */
	ecma_uint(out, IMAGE_BASE + ADDRESS_TABLE_RVA, DATA_RVA - ENTRY_POINT_RVA - 2);
}

static void write_metadata_root(struct buffer *out, const struct plan *plan, const char *runtime)
{
	uint32_t offset = plan->root_size;

	buffer_text(out, "BSJB");
	ecma_uint(out, 0x10001, 8); /* the version, 1.1 */
	ecma_uint(out, padded_name_size(runtime), 4);
	write_padded(out, runtime, padded_name_size(runtime));
	ecma_uint(out, 0, 2);
	ecma_uint(out, STREAM_COUNT, 2);
	for (unsigned i = 0; i < STREAM_COUNT; i++) {
		uint32_t size = round_up(plan->streams[i].size, 4);

		ecma_uint(out, offset, 4);
		ecma_uint(out, size, 4);
		write_padded(out, plan->streams[i].name, padded_name_size(plan->streams[i].name));
		offset += size;
	}
}

/* One block, which relocates the address in the entry point's jump. */
static void write_relocations(struct buffer *out)
{
	const uint32_t of_32_bits = 3 << 12;

	ecma_uint(out, TEXT_RVA, 4);
	ecma_uint(out, RELOCATIONS_SIZE, 4);
	ecma_uint(out, of_32_bits | (ENTRY_POINT_RVA + 2 - TEXT_RVA), 4);
}

/* Compilers cache a module by its GUID, so different files must have different ones. The hashes of
 * base/hash.h do not serve, because they change with each process. */
static void fill_guid(char *guid, struct span file)
{
	uint64_t halves[2] = { 1, 2 };

	for (size_t at = 0; at < file.size; at += sizeof(uint64_t)) {
		halves[0] = hash_spread(halves[0] ^ span_uint(file, at, sizeof(uint64_t)));
		halves[0] ^= halves[0] >> 32;
		halves[1] = hash_spread(halves[1] + halves[0]);
	}
	halves[0] = htole64(halves[0]);
	halves[1] = htole64(halves[1]);
	memcpy(guid, halves, GUID_SIZE);
}

void module_write(struct buffer *out, const struct ecma_module *module, const char *runtime)
{
	struct plan plan = plan_file(module, runtime);
	size_t start = out->size;

	out->failed |= module->tables.failed || module->names.bytes.failed ||
	               module->blobs.bytes.failed || module->data.failed ||
	               module->resources.failed;
	if (out->failed || !buffer_grow(out, 2 * (size_t)FILE_ALIGNMENT +
	                                             round_up(plan.text_size, FILE_ALIGNMENT)))
		return;
	write_dos_header(out);
	write_pe_header(out, &plan);
	write_section_headers(out, &plan);
	ecma_align(out, start, FILE_ALIGNMENT);

	write_constant_parts(out, module, &plan);
	buffer_span(out, buffer_since(&module->data, 0));
	buffer_span(out, buffer_since(&module->resources, 0));
	write_metadata_root(out, &plan, runtime);
	tables_write(out, &module->tables, plan.streams[STREAM_NAMES].size,
	             plan.streams[STREAM_BLOBS].size);
	ecma_align(out, start, 4);
	buffer_span(out, buffer_since(&module->names.bytes, 0));
	ecma_align(out, start, 4);
	size_t guid = out->size;
	write_zeros(out, GUID_SIZE);
	buffer_span(out, buffer_since(&module->blobs.bytes, 0));
	ecma_align(out, start, FILE_ALIGNMENT);

	write_relocations(out);
	ecma_align(out, start, FILE_ALIGNMENT);
	if (!out->failed)
		fill_guid(out->data + guid, buffer_since(out, start));
}

void module_deinit(struct ecma_module *module)
{
	tables_deinit(&module->tables);
	heap_deinit(&module->names);
	heap_deinit(&module->blobs);
	buffer_deinit(&module->data);
	buffer_deinit(&module->resources);
}
