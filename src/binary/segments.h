/* Building a binary's list of segments, and patching pointers in them. */
#pragma once

#include "base/limits.h"
#include "binary/details.h"

#include <endian.h>

struct section_range {
	uint64_t va;
	uint64_t size;
	bool is_code;
};

/* Keeps the list sorted. Refuses a segment that overlaps another or is too large. */
bool segments_add(struct binary *binary, struct segment segment, struct error *err);

/* The same, but an executable segment is cut wherever its sections change between code and data. */
bool segments_add_split(struct binary *binary, struct segment segment,
                        const struct section_range *sections, size_t count, struct error *err);

/*
 * Sets `bytes` from `file_offset` and the size stored in the file. In a memory dump the offset
 * follows from `dump_origin`, the address of the file's first byte, and zero-fill is stored too.
 */
bool segments_locate(const struct binary *binary, struct segment *segment, uint64_t stored_size,
                     uint64_t dump_origin, struct error *err);

/* Changes words in private copies of the segments, made at the first change. */
struct patcher {
	struct binary *binary;
	bool out_of_memory;
	/* The segment patched last. */
	uint64_t va;
	uint64_t word_starts; /* at how many of its addresses a whole word starts */
	uint8_t *bytes;
	uint8_t *copies[LIMIT_SEGMENT_COUNT];
};

/* False if `va` has no stored word, if it already holds `value`, and when memory runs out. */
bool patcher_enter(struct patcher *patcher, uint64_t va, uint64_t value);

static inline void patcher_write(struct patcher *patcher, uint64_t va, uint64_t value)
{
	if (va - patcher->va >= patcher->word_starts && !patcher_enter(patcher, va, value))
		return;
	uint8_t *at = patcher->bytes + (va - patcher->va);
	uint64_t stored = htole64(value);

	if (patcher->binary->pointer_size == 8)
		memcpy(at, &stored, 8);
	else
		memcpy(at, &stored, 4);
}
