/* Hashes, and a map from 64-bit keys to 32-bit values. */
#pragma once

#include "base/span.h"

/* 32-bit FNV-1a: the hash that file names carry. */
uint32_t hash_fnv1a(struct span bytes);

/* For tables. Seeded anew in each process, so that an input cannot be made to collide. */
uint64_t hash_bytes(struct span bytes);
uint64_t hash_bytes_ignoring_case(struct span bytes);
uint64_t hash_combine(uint64_t hash, uint64_t value);

#define MAP_ABSENT UINT32_MAX

/* Zeroed is empty. A 64-bit hash of a string serves as its key. */
struct map {
	struct map_entry *entries;
	size_t capacity;
	size_t count;
};

uint32_t map_get(const struct map *map, uint64_t key);
/*
 * The place of the key's value, valid until the next call. A new key has MAP_ABSENT there, and
 * the caller stores its value. NULL when memory runs out.
 */
uint32_t *map_slot(struct map *map, uint64_t key);
bool map_reserve(struct map *map, size_t count);
/* Empties it, in time bounded by what it held, and keeps its memory where that allows. */
void map_clear(struct map *map);
void map_deinit(struct map *map);
/* For an allocated map that is a lazy index. */
void map_destroy(void *map);

/* A cheap hash for a cache, where a collision costs only a miss. Only its high bits are well
 * mixed. */
static inline uint64_t hash_spread(uint64_t key)
{
	return key * 0x9e3779b97f4a7c15;
}
