/* What the formats share behind binary.h. To add one, write a driver and list it in binary.c. */
#pragma once

#include "base/threads/lazy.h"
#include "base/vector.h"
#include "binary/binary.h"
#include "binary/functions.h"
#include "binary/pages.h"

typedef bool symbol_visitor(void *context, struct span name, uint64_t va);

struct binary_driver {
	const char *name;
	bool (*matches)(struct span file);
	size_t state_size;
	/* Fills in the binary, whose `details` has the file and a zeroed `state`. */
	bool (*open)(struct binary *binary, const struct binary_options *options,
	             struct error *err);
	/* These may be NULL. */
	void (*close)(void *state);
	void (*each_symbol)(const struct binary *binary, symbol_visitor *visit, void *context);
	void (*each_import)(const struct binary *binary, symbol_visitor *visit, void *context);
};

extern const struct binary_driver elf_driver, pe_driver, macho_driver, nso_driver, wasm_driver;

/* Something about a sound file that keeps the game's tables out of reach. */
struct unsupported_reason {
	enum error_kind kind;
	const char *text;
};

extern const struct unsupported_reason unsupported_symbols_file;

struct binary_details {
	const struct binary_driver *driver;
	struct span file;
	void *state;
	VECTOR(struct pages) pages; /* relocated, unpacked or assembled segments */
	struct function_table functions;
	struct lazy_set *indexes;
	/* Signs of trouble in the headers. They are reported only if something else fails. */
	const char *packing_sign;
	const struct unsupported_reason *unsupported;
};

/* Zeroed memory that lives as long as the binary; NULL when memory runs out. */
uint8_t *binary_allocate(struct binary *binary, size_t size);

/* As much of the range as the file has. */
static inline struct span binary_file_range(const struct binary *binary, uint64_t offset,
                                            uint64_t size)
{
	return span_first(span_from(binary->details->file, offset), size);
}

#define binary_cut_short(err, part) \
	error_set(err, ERROR_DAMAGED, "the file is cut short: it ends inside %s", part)
#define binary_is_no_dump(err, what) \
	error_set(err, ERROR_USAGE, "%s is not a memory dump; leave out -o base=", what)
