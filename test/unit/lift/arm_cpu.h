/* 32-bit ARM and Thumb in the harness. */
#pragma once

#include "harness.h"

struct harness *arm_harness_open(bool thumb, uint64_t seed);

/*
 * A Thumb instruction of 4 bytes has its first half in the upper half of its word. The conditions
 * that the lifter itself holds to be stale at the end are not compared.
 */
enum harness_outcome arm_run(struct harness *h, const uint32_t *words, size_t count);

/* For `prepare`: reals whose products are exact, so that a fused sum rounds as any other. */
void arm_prepare_short_reals(struct harness *h);
