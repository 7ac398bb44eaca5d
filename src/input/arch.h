/* Processor architectures and the names that people and platforms give them. */
#pragma once

#include "base/span.h"

/* In the order of preference. */
enum input_arch {
	INPUT_ARCH_ARM64,
	INPUT_ARCH_X86_64,
	INPUT_ARCH_ARM,
	INPUT_ARCH_X86,
	INPUT_ARCH_WASM,
	INPUT_ARCH_UNKNOWN,
};

/* A set of architectures has the bit 1 << arch for each. */
static inline unsigned arch_bit(enum input_arch arch)
{
	return 1U << arch;
}

enum input_arch arch_preferred(unsigned set);
const char *arch_label(enum input_arch arch);
/* Also takes Android's ABI names and Apple's, in any case. */
enum input_arch arch_parse(struct span name);
