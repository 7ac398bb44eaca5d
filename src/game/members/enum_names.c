#include "game/members/enum_names.h"

#include "base/memory.h"
#include "game/attributes/attribute.h"
#include "game/members/field.h"
#include "game/types/definition.h"

/* How many multi-bit constants are tried for each set bit. It bounds the time for a huge enum. */
enum {
	COMBINATIONS_TRIED = 64
};

struct enum_index {
	uint64_t mask; /* of the underlying type */
	bool is_flags;
	size_t count;
	struct enum_constant {
		uint64_t bits;
		uint32_t field;
	} constants[]; /* sorted, with each value once */
};

static int compare_constants(const void *left, const void *right)
{
	const struct enum_constant *a = left;
	const struct enum_constant *b = right;

	if (a->bits != b->bits)
		return a->bits < b->bits ? -1 : 1;
	return a->field < b->field ? -1 : a->field > b->field;
}

static bool holds_flags(const struct game *game, uint32_t definition,
                        const struct enum_index *index)
{
	struct attributes attributes = attributes_of_member(game, MEMBER_TYPE, definition);

	if (game->version >= V(21))
		return attributes_find(game, &attributes, "System", "FlagsAttribute") != NONE;
	/* These versions store only that the enum has some attribute. That is taken for [Flags]
	 * unless its values are consecutive. */
	return attributes.row != NONE && index->count &&
	       index->constants[index->count - 1].bits - index->constants[0].bits >= index->count;
}

static struct enum_index *create_index(const struct game *game, uint32_t definition)
{
	uint32_t fields = member_count(game->metadata, MEMBER_FIELD, definition);
	unsigned size = blob_primitive_size(definition_underlying(game, definition).code);
	struct enum_index *index =
		memory_zeroed(1, sizeof(*index) + fields * sizeof(index->constants[0]));
	size_t found = 0;

	if (!index)
		return NULL;
	index->mask = size && size < 8 ? ((uint64_t)1 << 8 * size) - 1 : UINT64_MAX;
	for (uint32_t i = 0; i < fields; i++) {
		uint32_t field = member_at(game->metadata, MEMBER_FIELD, definition, i);
		struct value value;
		if (field_constant(game, field, &value) == CONSTANT_FOUND &&
		    value_is_integer(&value))
			index->constants[found++] =
				(struct enum_constant){ value.bits & index->mask, field };
	}
	qsort(index->constants, found, sizeof(index->constants[0]), compare_constants);
	for (size_t i = 0; i < found; i++)
		if (!i || index->constants[i].bits != index->constants[index->count - 1].bits)
			index->constants[index->count++] = index->constants[i];
	index->is_flags = holds_flags(game, definition, index);
	return index;
}

static struct lazy_kind indexes_kind = { .create = definitions_create_lazy_array,
	                                 .destroy = lazy_array_destroy };

static const struct enum_index *index_of(const struct game *game, uint32_t definition)
{
	struct lazy_array *indexes = game_index(game, &indexes_kind);
	struct enum_index *index = lazy_array_peek(indexes, definition);

	if (index || !indexes || definition >= indexes->count)
		return index;
	index = create_index(game, definition);
	return index ? lazy_array_store(indexes, definition, index) : NULL;
}

static size_t count_up_to(const struct enum_index *index, uint64_t bits)
{
	size_t low = 0;

	for (size_t high = index->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (index->constants[middle].bits <= bits)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct enum_constant *find_equal(const struct enum_index *index, uint64_t bits)
{
	size_t end = count_up_to(index, bits);

	return end && index->constants[end - 1].bits == bits ? &index->constants[end - 1] : NULL;
}

/* The largest constant that has `top`, the highest of `bits`, and no bit outside them. */
static const struct enum_constant *find_part(const struct enum_index *index, uint64_t bits,
                                             uint64_t top)
{
	size_t end = count_up_to(index, bits);

	for (size_t tried = 0; tried < MINIMUM(end, COMBINATIONS_TRIED); tried++) {
		const struct enum_constant *constant = &index->constants[end - 1 - tried];
		if (constant->bits < top)
			return NULL;
		if (!(constant->bits & ~bits))
			return constant;
	}
	return find_equal(index, top);
}

void enum_names_find(const struct game *game, uint32_t definition, uint64_t bits,
                     struct enum_parts *ret)
{
	const struct enum_index *index = index_of(game, definition);

	ret->count = 0;
	ret->rest = bits;
	if (!index)
		return;
	const struct enum_constant *equal = find_equal(index, bits & index->mask);
	if (equal) {
		ret->fields[ret->count++] = equal->field;
		ret->rest = 0;
		return;
	}
	for (uint64_t left = bits & index->mask; index->is_flags && left;) {
		uint64_t top = (uint64_t)1 << (63 - __builtin_clzll(left));
		const struct enum_constant *part = find_part(index, left, top);
		left &= ~(part ? part->bits : top);
		if (part) {
			ret->fields[ret->count++] = part->field;
			/* If the constant has the sign bit, the sign-extended bits above it are
			 * covered too. */
			ret->rest &= ~(part->bits > index->mask >> 1 ? part->bits | ~index->mask
			                                             : part->bits);
		}
	}
}
