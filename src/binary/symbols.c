#include "binary/symbols.h"

#include "base/sort.h"
#include "base/vector.h"
#include "binary/details.h"

struct symbol_index {
	const struct binary *binary;
	VECTOR(uint64_t) order; /* rva << 32 | position in `names`, sorted */
	VECTOR(struct span) names;
};

static bool symbols_add(void *context, struct span name, uint64_t va)
{
	struct symbol_index *index = context;
	uint64_t rva = va - index->binary->base;

	return rva >= SYMBOLS_NONE ||
	       (vector_push(&index->names, name) &&
	        vector_push(&index->order, rva << 32 | (index->names.count - 1)));
}

static void symbols_destroy(void *pointer)
{
	struct symbol_index *index = pointer;

	vector_deinit(&index->order);
	vector_deinit(&index->names);
	free(index);
}

static void *symbols_create(const void *owner)
{
	struct symbol_index *index = memory_new(struct symbol_index, 1);

	if (!index)
		return NULL;
	index->binary = owner;
	binary_each_symbol(index->binary, symbols_add, index);
	if (sort_numbers(index->order.items, index->order.count, 32))
		return index;
	symbols_destroy(index);
	return NULL;
}

/* The RVA of the first symbol that is not below `rva`, or SYMBOLS_NONE. */
static uint32_t symbols_from(const struct binary *binary, uint32_t rva, struct span *ret_name)
{
	static struct lazy_kind kind = { .create = symbols_create, .destroy = symbols_destroy };
	const struct symbol_index *index = lazy_get(binary->details->indexes, &kind, binary);

	if (!index)
		return SYMBOLS_NONE;
	size_t at = sort_lower_bound(index->order.items, index->order.count, (uint64_t)rva << 32);

	if (at == index->order.count)
		return SYMBOLS_NONE;
	*ret_name = index->names.items[(uint32_t)index->order.items[at]];
	return (uint32_t)(index->order.items[at] >> 32);
}

struct span symbols_name(const struct binary *binary, uint32_t rva)
{
	struct span name = SPAN_EMPTY;

	return symbols_from(binary, rva, &name) == rva ? name : SPAN_EMPTY;
}

uint32_t symbols_next(const struct binary *binary, uint32_t rva)
{
	struct span name;

	return rva == SYMBOLS_NONE ? SYMBOLS_NONE : symbols_from(binary, rva + 1, &name);
}
