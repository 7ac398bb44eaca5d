/* Metadata versions as integers in their decimal order: 24.1 < 24.15 < 24.2. */
#pragma once

#include "base/buffer.h"

/* The fractions are a convention among decoders; the file stores only the whole number. */
#define V(number) ((unsigned)(((number) + 0.005) / 0.01))
/* Before Unity 5.2.1p2, version 16 has no declaring type in a method's row. */
#define V_16_EARLY (V(16) - 1)
#define V_OLDEST V_16_EARLY
#define V_NEWEST V(112)

struct version_range {
	unsigned first;
	unsigned last;
};

static inline bool version_within(unsigned version, unsigned first, unsigned last)
{
	return version >= first && version <= last;
}

/* The versions that a file with this number can be. False for a number that is not supported. */
bool version_range_of(uint32_t stored_number, struct version_range *ret);
/* The next supported version, or a number above V_NEWEST. */
unsigned version_next(unsigned version);
/* "24.5" gives one version, "24" all of them. False for one that is not supported. */
bool version_parse(const char *text, struct version_range *ret);
void version_write(struct buffer *out, unsigned version);

/* Without the fraction that tells layouts of one number apart. */
unsigned version_whole_number(unsigned version);
