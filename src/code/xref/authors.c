#include "code/xref/authors.h"

#include "base/hash.h"
#include "base/memory.h"
#include "code/xref/referrers.h"
#include "game/types/definition.h"

enum {
	/* In the map of names, for a name that several methods of the type have. */
	OVERLOADED = NONE - 1,
	/* Referrers that are looked at to choose among overloads. */
	SEARCH_STEPS = 64,
};

/* "Start" of `<Start>d__4`, `<Start>b__0` and `<<Start>b__0>d`. Empty for `<>c` and plain names. */
static struct span name_in_brackets(struct span name)
{
	unsigned depth = 0;

	if (!span_starts_with(name, "<"))
		return SPAN_EMPTY;
	while (span_starts_with(name, "<"))
		name = span_from(name, 1);
	/* The name of an interface's method can have generic arguments. */
	for (size_t i = 0; i < name.size; i++) {
		if (name.data[i] == '>' && !depth)
			return span_first(name, i);
		depth += (name.data[i] == '<') - (name.data[i] == '>');
	}
	return SPAN_EMPTY;
}

/* A type's name has no dots, so the compiler writes those of a method's name as `-` or `_`. */
static uint64_t name_key(uint32_t type, struct span name)
{
	uint64_t key = hash_combine(0, type);

	for (size_t start = 0, i = 0; i <= name.size; i++) {
		if (i < name.size && name.data[i] != '.' && name.data[i] != '-' &&
		    name.data[i] != '_')
			continue;
		key = hash_combine(key, hash_bytes(span_first(span_from(name, start), i - start)));
		start = i + 1;
	}
	return key;
}

static uint64_t own_key(const struct metadata *metadata, uint32_t method)
{
	return name_key(member_owner(metadata, MEMBER_METHOD, method),
	                member_name(metadata, MEMBER_METHOD, method));
}

/* The key of the author's type and name; 0 for a method that the programmer wrote. */
static uint64_t author_key(const struct game *game, uint32_t method)
{
	struct span name = name_in_brackets(member_name(game->metadata, MEMBER_METHOD, method));
	uint32_t type = member_owner(game->metadata, MEMBER_METHOD, method);

	for (unsigned depth = 0; depth < LIMIT_TYPE_DEPTH && type != NONE; depth++) {
		struct span type_name = member_name(game->metadata, MEMBER_TYPE, type);

		if (!span_starts_with(type_name, "<"))
			return name.size ? name_key(type, name) : 0;
		if (!name.size)
			name = name_in_brackets(type_name);
		type = definition_outer(game, type);
	}
	return 0;
}

/* Adds what may lead to the part: the methods that make a delegate of it, call it or create its
 * object. */
static void push_referrers(const struct game *game, uint32_t part, uint32_t *queue, size_t *count)
{
	uint32_t type = member_owner(game->metadata, MEMBER_METHOD, part);
	struct span name = member_name(game->metadata, MEMBER_METHOD, part);
	struct row_list lists[] = {
		referrers_find(game, TARGET_METHOD, part, RELATION_USES),
		referrers_find(game, TARGET_METHOD, part, RELATION_CALLS),
		referrers_find(game, TARGET_METHOD, part, RELATION_RUNS),
		{ 0 },
	};

	/* Lambdas of several methods share a class, but a state machine has its own. */
	if (!name_in_brackets(name).size)
		lists[3] = referrers_find(game, TARGET_TYPE, type, RELATION_USES);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (uint32_t at = 0; at < lists[i].count && *count < SEARCH_STEPS; at++)
			if (!referrers_at(lists[i], at).is_uncertain)
				queue[(*count)++] = referrers_at(lists[i], at).row;
}

/* Follows the referrers through the other parts of that name, and takes the only overload met. */
static uint32_t choose_overload(const struct game *game, uint32_t method, uint64_t key)
{
	uint32_t queue[SEARCH_STEPS] = { method };
	size_t count = 1;
	uint32_t found = NONE;

	for (size_t next = 0; next < count; next++) {
		uint32_t row = queue[next];
		size_t first = 0;

		while (queue[first] != row)
			first++;
		if (first < next)
			continue;
		if (author_key(game, row) == key) {
			push_referrers(game, row, queue, &count);
		} else if (own_key(game->metadata, row) == key) {
			if (found != NONE)
				return NONE;
			found = row;
		}
	}
	return found;
}

static void *create_authors(const void *owner)
{
	const struct game *game = owner;
	uint32_t count = metadata_count(game->metadata, SECTION_METHODS);
	uint32_t *authors = memory_new(uint32_t, count);
	struct map by_name = { 0 };

	for (uint32_t method = 0; authors && method < count; method++) {
		uint32_t *slot = map_slot(&by_name, own_key(game->metadata, method));

		if (slot)
			*slot = *slot == MAP_ABSENT ? method : OVERLOADED;
	}
	for (uint32_t method = 0; authors && method < count; method++) {
		uint64_t key = author_key(game, method);

		authors[method] = key ? map_get(&by_name, key) : NONE;
		if (authors[method] == OVERLOADED)
			authors[method] = choose_overload(game, method, key);
	}
	map_deinit(&by_name);
	return authors;
}

uint32_t authors_find(const struct game *game, uint32_t method)
{
	static struct lazy_kind kind = { .create = create_authors, .destroy = free };
	const uint32_t *authors = game_index(game, &kind);

	if (!authors || member_image(game->metadata, MEMBER_METHOD, method) == NONE ||
	    member_image(game->metadata, MEMBER_METHOD, authors[method]) == NONE)
		return NONE;
	return authors[method];
}
