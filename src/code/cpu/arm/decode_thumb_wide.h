#pragma once

#include "code/cpu/arm/instruction.h"

/* A Thumb instruction of 4 bytes. Its first half is the upper half of `word`. */
void arm32_thumb_wide(struct arm32 *a, uint32_t word);
