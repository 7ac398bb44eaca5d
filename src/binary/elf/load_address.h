/*
 * Finds where a memory dump was loaded from its relocated pointers alone: the address under which
 * they fall inside the image, and the most of them on function starts.
 */
#pragma once

#include "binary/binary.h"

enum {
	POINTER_SAMPLE_LIMIT = 256
};

/* Evenly thinned out. Zeroed is empty. */
struct pointer_samples {
	uint64_t words[POINTER_SAMPLE_LIMIT];
	size_t count;
	unsigned halvings;
	size_t offered;
};

void load_address_sample(struct pointer_samples *samples, uint64_t word);

/* The answer is a multiple of `granule`. `extent` is the RVA at which the image ends. */
bool load_address_find(const struct binary *binary, struct pointer_samples *samples,
                       uint64_t extent, uint64_t granule, uint64_t *ret);

#define load_address_unknown(err)   \
	error_set(err, ERROR_USAGE, \
	          "a memory dump that does not show its load address; give it with -o base=")
