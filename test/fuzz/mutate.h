/*
 * Mutations that keep a file's size and headers, so that it still opens. libFuzzer's own insert and
 * delete bytes, which moves every table.
 */
#pragma once

#include "fuzz.h"

#include <stdint.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* A number below `limit`, or 0. */
size_t mutate_choose(unsigned *seed, size_t limit);
/* Changes one cell, every column as often as any other; or some bytes of a heap or the header. */
void mutate_metadata(uint8_t *data, size_t size, unsigned *seed);
/* Changes a pointer, a number or a few bytes that are not padding. */
void mutate_binary(uint8_t *data, size_t size, unsigned *seed);
