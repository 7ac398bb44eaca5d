/*
 * src/binary/ presents an executable of any format as it would be in memory: a function from an
 * address to bytes, with relocations applied. Each format is a driver (details.h) in elf/, pe/,
 * macho/ or wasm/, which builds the list of segments (segments.h) and of functions (functions.h).
 * symbols.h and strings.h look things up by address, and unwind/ reads exception tables.
 */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum binary_format {
	BINARY_ELF,
	BINARY_PE,
	BINARY_MACHO,
	BINARY_NSO,
	BINARY_WASM,
};

enum binary_cpu {
	CPU_OTHER,
	CPU_X86,
	CPU_X86_64,
	CPU_ARM,
	CPU_ARM64,
	CPU_WASM,
};

#define BINARY_NO_OFFSET UINT64_MAX

struct segment {
	uint64_t va;
	uint64_t size;        /* in memory: what lies past `bytes` reads as zero */
	struct span bytes;    /* relocated */
	uint64_t file_offset; /* or BINARY_NO_OFFSET */
	bool executable;
	bool writable;
};

struct binary {
	enum binary_format format;
	enum binary_cpu cpu;
	unsigned pointer_size;
	uint64_t base; /* an RVA is an address minus this */
	/* Where a Mach-O slice starts in its fat file. The offsets of binary_offset_of and
	 * binary_va_of count from the start of the fat file. */
	uint64_t slice_offset;
	bool is_dump;
	struct span build_id; /* GNU build id, Mach-O UUID or the like; may be empty */
	/* Sorted by address, without overlap. In WebAssembly, one: the linear memory. */
	struct segment *segments;
	size_t segment_count;
	struct binary_details *details;
};

struct binary_options {
	bool has_base; /* the file is a memory dump that was loaded at `base` */
	uint64_t base;
};

/* Borrows `file` and never writes to it. The error does not name the file. */
bool binary_open(struct span file, const struct binary_options *options, struct binary **ret,
                 struct error *err);
void binary_close(struct binary *binary);

/* Everything below is safe under threads. */

const char *binary_format_name(const struct binary *binary); /* elf, pe, mach-o, nso, wasm */
const char *binary_cpu_name(const struct binary *binary);    /* arm64, arm, x86_64, x86, wasm */

static inline const struct segment *binary_segment(const struct binary *binary, uint64_t va)
{
	size_t low = 0;

	for (size_t count = binary->segment_count; count > 1; count -= count / 2)
		if (binary->segments[low + count / 2].va <= va)
			low += count / 2;
	if (!binary->segment_count || va - binary->segments[low].va >= binary->segments[low].size)
		return NULL;
	return &binary->segments[low];
}

/* The stored bytes from `va` to the end of its segment. Empty in zero-fill or unmapped memory. */
static inline struct span binary_bytes(const struct binary *binary, uint64_t va)
{
	const struct segment *segment = binary_segment(binary, va);

	return segment ? span_from(segment->bytes, va - segment->va) : SPAN_EMPTY;
}

/* Whether all of the range lies in one segment, zero-fill included. */
static inline bool binary_is_mapped(const struct binary *binary, uint64_t va, uint64_t size)
{
	const struct segment *segment = binary_segment(binary, va);

	return segment && size <= segment->size - (va - segment->va);
}

/* The number of 1 to 8 bytes at `va`; 0 in zero-fill or unmapped memory. */
static inline uint64_t binary_uint(const struct binary *binary, uint64_t va, unsigned width)
{
	struct span bytes = binary_bytes(binary, va);

	return span_uint(bytes, 0, bytes.size < width ? (unsigned)bytes.size : width);
}

static inline uint64_t binary_word(const struct binary *binary, uint64_t va)
{
	return binary_uint(binary, va, binary->pointer_size);
}

/* A C string of fewer than `limit` bytes. Zero-fill ends one too. */
bool binary_cstring(const struct binary *binary, uint64_t va, size_t limit, struct span *ret);

/* False for an address that has no bytes in the file, and for an offset that is not loaded. */
bool binary_offset_of(const struct binary *binary, uint64_t va, uint64_t *ret);
bool binary_va_of(const struct binary *binary, uint64_t offset, uint64_t *ret);

/* Whether a stored function pointer can be one: it leads to code, or into wasm's table. */
bool binary_is_code_pointer(const struct binary *binary, uint64_t pointer);

/*
 * Visits defined symbols, some perhaps twice, until `visit` returns false. Addresses come without
 * the Thumb bit, and Mach-O names without their `_`.
 */
void binary_each_symbol(const struct binary *binary,
                        bool (*visit)(void *context, struct span name, uint64_t va), void *context);

/* The same for imports by name: `va` is the word that the loader fills with the address. */
void binary_each_import(const struct binary *binary,
                        bool (*visit)(void *context, struct span name, uint64_t va), void *context);

/*
 * The first function start (without the Thumb bit) or end above `va` that the unwind tables or the
 * format itself list. False if the binary has no such table or there is none.
 */
bool binary_function_bound(const struct binary *binary, uint64_t va, uint64_t *ret);

/* Whether a function that starts at `va` surely runs up to that bound. */
bool binary_function_is_bounded(const struct binary *binary, uint64_t va);

/* After the game's tables were not found: sets the error if the kind of file is the cause. */
bool binary_explain_unsupported(const struct binary *binary, struct error *err);
/* After the same failure: why the file looks packed or encrypted, or NULL. */
const char *binary_packing_sign(const struct binary *binary);
/* After the same failure: how many zeros end the file if they reach into its code or data, else
 * 0. */
size_t binary_zero_tail(const struct binary *binary);
