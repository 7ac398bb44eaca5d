#include "code/xref/referrers.h"

#include "base/sort.h"
#include "base/threads/parallel.h"
#include "code/xref/references.h"
#include "game/members/field.h"
#include "game/types/definition.h"
#include "game/types/vtable.h"

enum {
	ROWS_PER_BATCH = 256,
	/* Types that are looked at within one type or instantiation. */
	ARGUMENT_STEPS = 32,
};

_Static_assert((int)RELATION_USES == (int)REFERS_BY_SLOT, "a way of referring is its relation");

/* The targets of all kinds are numbered in one run, which keys the groups. */
struct target_numbers {
	uint64_t firsts[TARGET_KIND_COUNT + 1];
};

/* The work of one thread: some methods, types and images as referrers. */
struct edge_batch {
	const struct game *game;
	const struct target_numbers *numbers;
	VECTOR(uint64_t) edges; /* the target's number << 32 | the packed referrer */
};

struct referrer_index {
	struct target_numbers numbers;
	struct groups *groups;
};

static struct target_numbers number_targets(const struct metadata *metadata)
{
	const uint32_t counts[TARGET_KIND_COUNT] = {
		[TARGET_METHOD] = metadata_count(metadata, SECTION_METHODS),
		[TARGET_FIELD] = metadata_count(metadata, SECTION_FIELDS),
		[TARGET_TYPE] = metadata_count(metadata, SECTION_TYPES),
		[TARGET_LITERAL] = metadata_literal_count(metadata),
		[TARGET_ASSEMBLY] = metadata_count(metadata, SECTION_ASSEMBLIES),
	};
	struct target_numbers numbers = { 0 };

	for (enum target_kind kind = 0; kind < TARGET_KIND_COUNT; kind++)
		numbers.firsts[kind + 1] = numbers.firsts[kind] + counts[kind];
	return numbers;
}

/* NONE for a row outside its table. */
static uint32_t target_number(const struct target_numbers *numbers, enum target_kind kind,
                              uint32_t row)
{
	uint64_t number = numbers->firsts[kind] + row;

	return number < numbers->firsts[kind + 1] ? (uint32_t)number : NONE;
}

static void add_edge(struct edge_batch *batch, enum target_kind kind, uint32_t row,
                     struct referrer from)
{
	uint64_t number = target_number(batch->numbers, kind, row);
	uint32_t packed = (uint32_t)from.relation << REFERRER_RELATION_SHIFT | from.row << 1 |
	                  from.is_uncertain;

	if (number != NONE && from.row < REFERRER_ROW_LIMIT)
		(void)vector_push(&batch->edges, number << 32 | packed); /* a failure is counted */
}

/* Sorts the edges from `first` on and drops repeats. A certain edge hides its uncertain twin. */
static void drop_repeats(struct edge_batch *batch, size_t first)
{
	uint64_t *edges = batch->edges.items;
	size_t kept = first;

	if (batch->edges.count == first ||
	    !sort_numbers(edges + first, batch->edges.count - first, 0))
		return;
	for (size_t i = first; i < batch->edges.count; i++)
		if (kept == first || edges[kept - 1] >> 1 != edges[i] >> 1)
			edges[kept++] = edges[i];
	batch->edges.count = kept;
}

struct argument_walk {
	struct edge_batch *batch;
	uint32_t method;
	unsigned steps_left;
};

static void add_parts(struct argument_walk *walk, struct type type);

static void add_argument(struct argument_walk *walk, struct type type)
{
	if (!walk->steps_left)
		return;
	walk->steps_left--;
	add_edge(walk->batch, TARGET_TYPE, type_definition(walk->batch->game, type),
	         (struct referrer){ RELATION_USES_AS_ARGUMENT, walk->method, false });
	add_parts(walk, type);
}

static void add_arguments(struct argument_walk *walk, struct arguments arguments)
{
	for (uint32_t i = 0; i < arguments.count && walk->steps_left; i++)
		add_argument(walk, arguments_type(walk->batch->game, arguments, i));
}

static void add_parts(struct argument_walk *walk, struct type type)
{
	if (type_has_element(type))
		add_argument(walk, type_element(walk->batch->game, type));
	else if (type.code == TYPE_GENERIC)
		add_arguments(walk, type_arguments(walk->batch->game, type));
}

static void add_reference(struct edge_batch *batch, const struct code_reference *reference,
                          uint32_t method)
{
	const struct game *game = batch->game;
	struct reference target = reference->target;
	struct referrer from = { (enum relation)reference->how, method, reference->shared != 0 };
	struct argument_walk walk = { batch, method, ARGUMENT_STEPS };
	struct type type;

	if (target.kind == REFERENCE_METHOD) {
		add_edge(batch, TARGET_METHOD, target.index, from);
	} else if (target.kind == REFERENCE_SPEC) {
		struct spec spec = spec_at(game, target.index);

		add_edge(batch, TARGET_METHOD, spec.method, from);
		add_arguments(&walk, spec.context.class_arguments);
		add_arguments(&walk, spec.context.method_arguments);
	} else if (target.kind == REFERENCE_FIELD_ROW) {
		add_edge(batch, TARGET_FIELD, target.index, from);
	} else if (target.kind == REFERENCE_FIELD || target.kind == REFERENCE_FIELD_DATA) {
		add_edge(batch, TARGET_FIELD, field_of_reference(game, target.index, &type), from);
	} else if (target.kind == REFERENCE_LITERAL) {
		add_edge(batch, TARGET_LITERAL, target.index, from);
	} else if (target.kind == REFERENCE_CLASS || target.kind == REFERENCE_TYPE) {
		type = type_at_index(game, target.index);
		add_edge(batch, TARGET_TYPE, type_definition(game, type), from);
		add_parts(&walk, type);
	}
}

static void add_method(struct edge_batch *batch, struct references *references, uint32_t method)
{
	struct row_list overridden = vtable_overridden(batch->game, method);
	size_t first = batch->edges.count;

	if (member_image(batch->game->metadata, MEMBER_METHOD, method) == NONE)
		return;
	references_of_method(references, batch->game, method);
	references_drop_repeats(references);
	for (size_t i = 0; i < references->found.count; i++)
		add_reference(batch, &references->found.items[i], method);
	for (uint32_t i = 0; i < overridden.count; i++)
		add_edge(batch, TARGET_METHOD, overridden.rows[i],
		         (struct referrer){ RELATION_OVERRIDES, method, false });
	drop_repeats(batch, first);
}

/* A class can implement an interface with a method of its base, which knows nothing of that. */
static void add_borrowed_methods(struct edge_batch *batch, uint32_t definition)
{
	const struct game *game = batch->game;
	struct range vtable, interfaces;
	struct spec filler;

	vtable_rows(game, definition, &vtable);
	vtable_interfaces(game, definition, &interfaces);
	/* In a sound type the interfaces' methods fit in the vtable. */
	uint64_t steps = 2 * (uint64_t)vtable.count;

	for (uint32_t row = interfaces.first; row - interfaces.first < interfaces.count; row++) {
		struct type type = type_in_cell(game, COL_INTERFACE_OFFSET_TYPE, row);
		uint32_t interface = type.inferred ? NONE : type_definition(game, type);
		uint64_t first = metadata_cell(game->metadata, COL_INTERFACE_OFFSET_SLOT, row);
		uint32_t count = member_count(game->metadata, MEMBER_METHOD, interface);

		for (uint32_t i = 0; i < count && first + i < vtable.count && steps; i++, steps--)
			if (vtable_method(game, vtable.first + (uint32_t)first + i, &filler) &&
			    member_owner(game->metadata, MEMBER_METHOD, filler.method) !=
			            definition)
				add_edge(batch, TARGET_METHOD, filler.method,
				         (struct referrer){ RELATION_BORROWS,
				                            vtable_declared(game, interface, i),
				                            false });
	}
}

static void add_base(struct edge_batch *batch, const struct ancestor *base, uint32_t definition)
{
	add_edge(batch, TARGET_TYPE, base->definition,
	         (struct referrer){ RELATION_DERIVES, definition, base->type.inferred });
}

static void add_type(struct edge_batch *batch, uint32_t definition)
{
	const struct game *game = batch->game;
	size_t first = batch->edges.count;
	struct ancestry ancestry;
	struct interface_list list;

	if (member_image(game->metadata, MEMBER_TYPE, definition) == NONE)
		return;
	ancestry_init(&ancestry, game, type_of_definition(game, definition), NULL);
	for (unsigned i = 1; i < ancestry.count; i++)
		add_base(batch, &ancestry.items[i], definition);
	interface_list_init(&list, game, &ancestry);
	for (size_t i = 0; i < list.interfaces.count; i++)
		add_base(batch, list.interfaces.items[i], definition);
	interface_list_deinit(&list);
	add_borrowed_methods(batch, definition);
	drop_repeats(batch, first);
}

static void add_image(struct edge_batch *batch, uint32_t image)
{
	const struct metadata *metadata = batch->game->metadata;
	size_t first = batch->edges.count;
	struct range rows;

	metadata_range(metadata, COL_ASSEMBLY_REFERENCE_START, COL_ASSEMBLY_REFERENCE_COUNT,
	               metadata_cell(metadata, COL_IMAGE_ASSEMBLY, image),
	               SECTION_REFERENCED_ASSEMBLIES, &rows);
	for (uint32_t i = 0; i < rows.count; i++)
		add_edge(batch, TARGET_ASSEMBLY,
		         metadata_cell(metadata, COL_REFERENCED_ASSEMBLY, rows.first + i),
		         (struct referrer){ RELATION_IMPORTS, image, false });
	drop_repeats(batch, first);
}

/* Takes the same rows of each table. Those past a table's end add nothing. */
static void fill_batch(void *batches, size_t number)
{
	struct edge_batch *batch = (struct edge_batch *)batches + number;
	uint32_t first = (uint32_t)number * ROWS_PER_BATCH;
	struct references references = { 0 };

	for (uint32_t row = first; row < first + ROWS_PER_BATCH; row++) {
		add_method(batch, &references, row);
		add_type(batch, row);
		add_image(batch, row);
	}
	references_deinit(&references);
}

/* Adds one relation at a time, and the batches are in the order of their rows. So each group comes
 * out sorted by relation and then by row. */
static struct groups *gather(const struct edge_batch *batches, size_t batch_count)
{
	const struct edge_batch *end = batches + batch_count;
	size_t total = 0;

	for (const struct edge_batch *batch = batches; batch < end; batch++)
		total += batch->edges.count;
	struct groups *groups =
		groups_create((uint32_t)batches->numbers->firsts[TARGET_KIND_COUNT], total);

	if (!groups)
		return NULL;
	for (const struct edge_batch *batch = batches; batch < end; batch++)
		for (size_t i = 0; i < batch->edges.count; i++)
			groups_count(groups, (uint32_t)(batch->edges.items[i] >> 32));
	groups_arrange(groups);
	for (enum relation relation = 0; relation <= RELATION_IMPORTS; relation++)
		for (const struct edge_batch *batch = batches; batch < end; batch++)
			for (size_t i = 0; i < batch->edges.count; i++) {
				uint64_t edge = batch->edges.items[i];

				if ((uint32_t)edge >> REFERRER_RELATION_SHIFT == relation)
					groups_add(groups, (uint32_t)(edge >> 32), (uint32_t)edge);
			}
	return groups;
}

static void destroy_index(void *index)
{
	free(((struct referrer_index *)index)->groups);
	free(index);
}

static void *create_index(const void *owner)
{
	const struct game *game = owner;
	uint32_t rows = MAXIMUM(metadata_count(game->metadata, SECTION_METHODS),
	                        metadata_count(game->metadata, SECTION_TYPES));
	size_t batch_count =
		MAXIMUM(rows, metadata_count(game->metadata, SECTION_IMAGES)) / ROWS_PER_BATCH + 1;
	struct referrer_index *index = memory_new(struct referrer_index, 1);
	struct edge_batch *batches = index ? memory_new(struct edge_batch, batch_count) : NULL;

	if (batches) {
		index->numbers = number_targets(game->metadata);
		for (size_t i = 0; i < batch_count; i++)
			batches[i] =
				(struct edge_batch){ .game = game, .numbers = &index->numbers };
		parallel_for(batch_count, fill_batch, batches);
		index->groups = gather(batches, batch_count);
		for (size_t i = 0; i < batch_count; i++)
			vector_deinit(&batches[i].edges);
		free(batches);
	}
	if (index && index->groups)
		return index;
	free(index);
	return NULL;
}

/* The position of the first referrer whose relation is not below `relation`. */
static uint32_t first_of_relation(struct row_list all, unsigned relation)
{
	uint32_t low = 0;

	for (uint32_t high = all.count; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (all.rows[middle] >> REFERRER_RELATION_SHIFT < relation)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct row_list referrers_find(const struct game *game, enum target_kind kind, uint32_t row,
                               enum relation relation)
{
	static struct lazy_kind index_kind = { .create = create_index, .destroy = destroy_index };
	const struct referrer_index *index = game_index(game, &index_kind);
	struct row_list all = { 0 };

	if (index)
		all = groups_rows(index->groups, target_number(&index->numbers, kind, row));
	if (!all.count)
		return all;
	uint32_t first = first_of_relation(all, relation);

	return (struct row_list){ all.rows + first, first_of_relation(all, relation + 1) - first };
}
