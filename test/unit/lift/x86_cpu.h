/* x86 and x86-64 in the harness. */
#pragma once

#include "harness.h"

struct harness *x86_harness_open(unsigned word_size, uint64_t seed);

/*
 * Runs the instruction that `code` starts with. The lifter gives some instructions only the flags
 * that later code reads, so one that writes flags is followed by a setcc of a random condition.
 * HARNESS_SKIPPED also stands for what Unicorn itself gets wrong.
 */
enum harness_outcome x86_run_one(struct harness *h, struct span code);
