/* What every fuzz target shares. */
#pragma once

#include "base/span.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A broken promise is a find, like a crash. */
static inline void fuzz_require(bool condition)
{
	if (!condition)
		abort();
}

/* Reads a span's ends, so that AddressSanitizer sees one that reaches outside the input. */
static inline void fuzz_touch(struct span span)
{
	volatile uint8_t sink = span.size ? span.data[0] ^ span.data[span.size - 1] : 0;
	(void)sink;
}
