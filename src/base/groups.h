/*
 * Items grouped by a small key, in one allocation: a counting sort. Count the key of each item,
 * arrange, then add or place the same items. Those of one key keep their order.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct row_list {
	const uint32_t *rows;
	uint32_t count;
};

struct groups {
	uint32_t key_count;
	uint32_t cells[]; /* where each key starts, the end, one spare, and then the rows */
};

/* With room for `row_count` rows. Release with free(). NULL when memory runs out. */
struct groups *groups_create(uint32_t key_count, size_t row_count);
void groups_arrange(struct groups *groups);

static inline void groups_count(struct groups *groups, uint32_t key)
{
	groups->cells[(size_t)key + 2]++;
}

/* The position of the key's next item, for a caller that keeps the items itself. */
static inline uint32_t groups_place(struct groups *groups, uint32_t key)
{
	return groups->cells[(size_t)key + 1]++;
}

static inline void groups_add(struct groups *groups, uint32_t key, uint32_t row)
{
	groups->cells[(size_t)groups->key_count + 2 + groups_place(groups, key)] = row;
}

/* The position of a key's first item. For `key_count` it is the number of items. */
static inline uint32_t groups_start(const struct groups *groups, uint32_t key)
{
	return groups->cells[key];
}

/* Empty for NULL, and for a key past the last. */
static inline struct row_list groups_rows(const struct groups *groups, uint32_t key)
{
	if (!groups || key >= groups->key_count)
		return (struct row_list){ 0 };
	return (struct row_list){ groups->cells + groups->key_count + 2 + groups->cells[key],
		                  groups->cells[key + 1] - groups->cells[key] };
}
