/* Sorting and searching of 64-bit numbers, in linear time. Pack a key above its value. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Orders by the bits from `low_bit` up; items that are equal there keep their order. False when
 * memory runs out.
 */
bool sort_numbers(uint64_t *items, size_t count, unsigned low_bit);

/* The position of the first sorted item that is not below `value`, or `count`. */
size_t sort_lower_bound(const uint64_t *items, size_t count, uint64_t value);

/* Drops repeats from sorted items and returns how many are left. */
size_t sort_unique(uint64_t *items, size_t count);
