#include "base/hash.h"

#include "base/memory.h"

#include <sys/auxv.h>

struct map_entry {
	uint64_t key;
	uint32_t value;
	bool used;
};

static uint64_t seed;

__attribute__((constructor)) static void choose_seed(void)
{
	/* The kernel gives each process sixteen random bytes; libc keeps the first eight. */
	const uint8_t *random = (const uint8_t *)getauxval(AT_RANDOM); // NOLINT(*-int-to-ptr)
	if (random)
		seed = span_uint((struct span){ random, 16 }, 8, 8);
}

uint32_t hash_fnv1a(struct span bytes)
{
	uint32_t hash = 0x811c9dc5;

	for (size_t i = 0; i < bytes.size; i++)
		hash = (hash ^ bytes.data[i]) * 0x01000193;
	return hash;
}

static uint64_t mix(uint64_t value)
{
	value = (value ^ value >> 32) * 0x9e3779b97f4a7c15;
	value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9;
	return value ^ value >> 32;
}

uint64_t hash_combine(uint64_t hash, uint64_t value)
{
	return mix(mix(hash ^ seed) + value);
}

static uint64_t lower_word(uint64_t word)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t low = word & 0x7f * ones;
	uint64_t capitals = (low + (0x80 - 'A') * ones) & ~(low + (0x7f - 'Z') * ones) & ~word;

	return word | (capitals & 0x80 * ones) >> 2;
}

static uint64_t hash_words(struct span bytes, bool ignore_case)
{
	uint64_t hash = mix(seed + bytes.size);

	for (size_t at = 0; at < bytes.size; at += 8) {
		/* The last word overlaps the one before, which is faster than a short read. */
		uint64_t word = bytes.size < 8 ? span_uint(bytes, 0, (unsigned)bytes.size)
		                               : span_uint(bytes, MINIMUM(at, bytes.size - 8), 8);
		hash = mix(hash ^ (ignore_case ? lower_word(word) : word));
	}
	return hash;
}

uint64_t hash_bytes(struct span bytes)
{
	return hash_words(bytes, false);
}

uint64_t hash_bytes_ignoring_case(struct span bytes)
{
	return hash_words(bytes, true);
}

static struct map_entry *find_entry(const struct map *map, uint64_t key)
{
	size_t at = mix(key ^ seed) & (map->capacity - 1);

	while (map->entries[at].used && map->entries[at].key != key)
		at = (at + 1) & (map->capacity - 1);
	return &map->entries[at];
}

uint32_t map_get(const struct map *map, uint64_t key)
{
	const struct map_entry *entry = map->capacity ? find_entry(map, key) : NULL;

	return entry && entry->used ? entry->value : MAP_ABSENT;
}

bool map_reserve(struct map *map, size_t count)
{
	if (map->capacity && count <= map->capacity / 4 * 3)
		return true;
	struct map grown = { .capacity = MAXIMUM(map->capacity, 16), .count = map->count };
	while (count > grown.capacity / 4 * 3 && grown.capacity < SIZE_MAX / 2)
		grown.capacity *= 2;
	grown.entries = memory_new(struct map_entry, grown.capacity);
	if (!grown.entries)
		return false;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->entries[i].used)
			*find_entry(&grown, map->entries[i].key) = map->entries[i];
	free(map->entries);
	*map = grown;
	return true;
}

uint32_t *map_slot(struct map *map, uint64_t key)
{
	if (!map_reserve(map, map->count + 1))
		return NULL;
	struct map_entry *entry = find_entry(map, key);
	if (!entry->used) {
		*entry = (struct map_entry){ key, MAP_ABSENT, true };
		map->count++;
	}
	return &entry->value;
}

void map_clear(struct map *map)
{
	if (map->capacity > 8 * map->count + 64)
		map_deinit(map);
	else if (map->count)
		memset(map->entries, 0, map->capacity * sizeof(*map->entries));
	map->count = 0;
}

void map_deinit(struct map *map)
{
	free(map->entries);
	*map = (struct map){ 0 };
}

void map_destroy(void *map)
{
	map_deinit(map);
	free(map);
}
