/* Chained fixups: each stored pointer holds its target and the distance to the next in its page. */
#include "base/reader.h"
#include "binary/macho/macho.h"
#include "binary/segments.h"

enum {
	NO_CHAIN = 0xffff
};

static const struct pointer_format {
	uint16_t number;
	bool is_arm64e;
	bool holds_offset; /* from the base, rather than an address */
} pointer_formats[] = {
	{ 1, true, false }, { 2, false, false }, { 6, false, true },
	{ 9, true, true },  { 12, true, true },
};

struct fixer {
	struct patcher patcher;
	const struct pointer_format *format;
	/* How many more pages and pointers may be visited. A damaged table can list one many
	 * times. */
	uint64_t allowance;
};

static uint64_t low_bits(uint64_t word, unsigned count)
{
	return word & (((uint64_t)1 << count) - 1);
}

/* The tag that a pointer may carry in its top byte is not part of the address, and is dropped. */
static uint64_t decode_target(const struct pointer_format *format, uint64_t word, uint64_t base)
{
	bool is_import = word >> (format->is_arm64e ? 62 : 63) & 1;

	if (is_import)
		return 0;
	if (format->is_arm64e && word >> 63) /* an authenticated pointer */
		return base + low_bits(word, 32);
	return low_bits(word, format->is_arm64e ? 43 : 36) + (format->holds_offset ? base : 0);
}

static bool fix_chain(struct fixer *fixer, uint64_t va)
{
	const struct binary *binary = fixer->patcher.binary;
	const struct pointer_format *format = fixer->format;
	struct span bytes = binary_bytes(binary, va);

	for (size_t at = 0; span_from(bytes, at).size >= 8 && fixer->allowance;) {
		uint64_t word = span_uint(bytes, at, 8);
		uint64_t step = format->is_arm64e ? 8 * low_bits(word >> 51, 11)
		                                  : 4 * low_bits(word >> 51, 12);

		patcher_write(&fixer->patcher, va + at, decode_target(format, word, binary->base));
		fixer->allowance--;
		if (!step)
			return true;
		at += step;
	}
	return false;
}

static const struct pointer_format *find_format(unsigned number)
{
	for (size_t i = 0; i < ARRAY_SIZE(pointer_formats); i++)
		if (pointer_formats[i].number == number)
			return &pointer_formats[i];
	return NULL;
}

static bool fixups_damaged(struct error *err)
{
	return error_set(err, ERROR_DAMAGED, "the chained fixups are damaged");
}

static bool fix_segment(struct fixer *fixer, struct span starts, struct error *err)
{
	const struct binary *binary = fixer->patcher.binary;
	struct reader reader = reader_at(starts, 4);
	uint64_t page_size = reader_u16(&reader);
	unsigned format = reader_u16(&reader);
	uint64_t va = binary->base + reader_uint(&reader, 8);
	reader_skip(&reader, 4); /* for 32-bit formats */
	size_t page_count = reader_u16(&reader);
	struct span pages = reader_bytes(&reader, 2 * page_count);

	if (reader.failed || page_count > fixer->allowance)
		return fixups_damaged(err);
	fixer->allowance -= page_count;
	fixer->format = find_format(format);
	if (!fixer->format || binary->pointer_size != 8)
		return error_set(err, ERROR_NO_GAME,
		                 "its chained fixups have pointer format %u, which is not read",
		                 format);
	for (size_t page = 0; page < page_count; page++) {
		uint64_t start = span_uint(pages, 2 * page, 2);
		if (start != NO_CHAIN && !fix_chain(fixer, va + page * page_size + start))
			return fixups_damaged(err);
	}
	return true;
}

bool macho_fixups_apply(struct binary *binary, struct span fixups, struct error *err)
{
	struct fixer fixer = { .patcher.binary = binary,
		               .allowance = binary->details->file.size / 2 };
	struct span table = span_from(fixups, span_uint(fixups, 4, 4));
	struct reader reader = reader_at(table, 0);

	if (span_uint(fixups, 0, 4))
		return error_set(err, ERROR_NO_GAME,
		                 "its chained fixups have version %u, which is not read",
		                 (unsigned)span_uint(fixups, 0, 4));
	for (uint32_t left = reader_u32(&reader); left && !reader.failed; left--) {
		uint32_t offset = reader_u32(&reader);
		if (offset && !fix_segment(&fixer, span_from(table, offset), err))
			return false;
	}
	if (reader.failed)
		return fixups_damaged(err);
	return !fixer.patcher.out_of_memory || error_no_memory(err);
}
