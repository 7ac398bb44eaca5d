#include "export/dumper/labels.h"
#include "export/dumper/structs/structs.h"
#include "game/types/definition.h"

enum {
	/* A struct can hold a static field of an ever deeper instance of itself. */
	SHAPE_DEPTH_LIMIT = 16,
	SHAPE_PART_LIMIT = 256,
	LONGEST_NAME = 1024,
	STEPS_PER_NODE = 16,
};

bool struct_builder_spend(struct struct_builder *builder, uint64_t steps)
{
	builder->table->too_large |= steps > builder->steps_left || builder->table->names.failed;
	if (builder->table->too_large)
		return false;
	builder->steps_left -= steps;
	return true;
}

static void write_copy(struct buffer *out, uint32_t copy)
{
	if (!copy)
		return;
	buffer_char(out, '_');
	buffer_uint(out, copy);
}

/* Makes the name that starts at `node.name_start` unique. NONE if memory runs out. */
static uint32_t add_node(struct struct_builder *builder, struct struct_node node)
{
	struct struct_table *table = builder->table;
	struct buffer *names = &table->names;
	struct map *taken = &builder->names.taken;
	size_t end = names->size = MINIMUM(names->size, node.name_start + LONGEST_NAME);
	uint64_t stem = hash_bytes(buffer_since(names, node.name_start));
	uint32_t *slot = map_slot(taken, stem);

	if (slot && *slot != MAP_ABSENT)
		node.copy = *slot;
	while (slot && *slot != MAP_ABSENT && !names->failed) {
		names->size = end;
		write_copy(names, ++node.copy);
		slot = map_slot(taken, hash_bytes(buffer_since(names, node.name_start)));
	}
	if (slot)
		*slot = 0;
	if (slot && node.copy && (slot = map_slot(taken, stem)))
		*slot = node.copy;
	node.name_size = (uint16_t)(names->size - node.name_start);
	node.parent = node.position = NONE;
	if (slot && vector_push(&table->nodes, node))
		return (uint32_t)table->nodes.count - 1;
	table->too_large = true;
	return NONE;
}

void struct_nodes_add_definitions(const struct c_type_resolver *resolver)
{
	struct struct_builder *builder = resolver->builder;
	struct struct_table *table = builder->table;
	uint32_t count = metadata_count(resolver->view->metadata, SECTION_TYPES);
	BUFFER_LOCAL(label, 256);

	table->object = NONE;
	map_reserve(&builder->names.taken, count);
	for (uint32_t row = 0; row < count && struct_builder_spend(builder, 1); row++) {
		struct struct_node node = { row, .name_start = (uint32_t)table->names.size };
		label.size = 0;
		labels_write_definition(&label, resolver->view, row);
		if (table->object == NONE && span_is(buffer_since(&label, 0), "System.Object"))
			table->object = row;
		c_names_write_legal(&table->names, &builder->names, buffer_since(&label, 0));
		add_node(builder, node);
	}
}

/* Two instances have one shape if they are spelled alike with their namespaces. */
struct shape {
	const struct game *game;
	unsigned parts_left;
	bool has_types; /* and not only generic parameters */
};

static uint64_t hash_arguments(struct shape *shape, uint64_t hash, struct arguments arguments,
                               const struct type_context *context, unsigned depth);

static uint64_t hash_type(struct shape *shape, struct type type, const struct type_context *context,
                          unsigned depth)
{
	const struct game *game = shape->game;

	shape->parts_left =
		depth < SHAPE_DEPTH_LIMIT && shape->parts_left ? shape->parts_left - 1 : 0;
	if (!shape->parts_left)
		return 0;
	type = type_substitute(game, type, &context);
	if (type_is_parameter(type))
		return hash_bytes(metadata_text(game->metadata, COL_GENERIC_PARAMETER_NAME,
		                                (uint32_t)type.data));
	shape->has_types = true;
	if (type_has_element(type))
		return hash_combine(hash_type(shape, type_element(game, type), context, depth + 1),
		                    type_rank(game, type));
	return hash_arguments(shape, (uint64_t)type.code << 32 | type_definition(game, type),
	                      type_arguments(game, type), context, depth + 1);
}

static uint64_t hash_arguments(struct shape *shape, uint64_t hash, struct arguments arguments,
                               const struct type_context *context, unsigned depth)
{
	for (uint32_t i = 0; i < arguments.count && shape->parts_left; i++)
		hash = hash_combine(hash,
		                    hash_type(shape, arguments_type(shape->game, arguments, i),
		                              context, depth));
	return hash;
}

/* Copies the context into the table. `outer` may be on a stack and is copied too, but the contexts
 * that it leads to are already in the table. */
static const struct type_context *keep_context(struct struct_builder *builder,
                                               struct arguments arguments,
                                               const struct type_context *outer)
{
	struct type_context *kept =
		arena_alloc(&builder->table->contexts, (outer ? 2 : 1) * sizeof(*kept));

	if (!kept)
		return NULL;
	kept[0] = (struct type_context){ arguments, .outer = outer ? &kept[1] : NULL };
	if (outer)
		kept[1] = *outer;
	return kept;
}

static uint32_t add_instance(const struct c_type_resolver *resolver, uint32_t definition,
                             struct arguments arguments, const struct type_context *outer,
                             bool has_types)
{
	struct struct_builder *builder = resolver->builder;
	struct struct_table *table = builder->table;
	struct struct_node node = { definition, .name_start = (uint32_t)table->names.size };
	BUFFER_LOCAL(label, 256);

	spell_definition_name(&label, resolver->view, definition, SPELL_FULL);
	labels_write_arguments(&label, resolver->view, arguments, outer);
	c_names_write_legal(&table->names, &builder->names, buffer_since(&label, 0));
	write_copy(&table->names, table->nodes.items[definition].copy);
	if (!has_types && span_equal(buffer_since(&table->names, node.name_start),
	                             struct_name(table, definition))) {
		table->names.size = node.name_start;
		return definition;
	}
	node.context = has_types ? keep_context(builder, arguments, outer) : NULL;
	return add_node(builder, node);
}

static uint32_t remember(struct struct_builder *builder, uint64_t shape, uint32_t node)
{
	uint32_t *slot = map_slot(&builder->table->by_shape, shape);

	if (slot)
		*slot = node;
	return node;
}

uint32_t struct_nodes_instance(const struct c_type_resolver *resolver, uint32_t definition,
                               struct arguments arguments, const struct type_context *outer)
{
	struct shape shape = { resolver->view->game, SHAPE_PART_LIMIT, false };
	uint64_t key = hash_arguments(&shape, definition, arguments, outer, 0);
	struct struct_builder *builder = resolver->builder;

	if (builder && !struct_builder_spend(builder, (SHAPE_PART_LIMIT - shape.parts_left) / 4))
		return definition;
	if (!shape.parts_left || !arguments.count)
		return definition;
	uint32_t node = map_get(&resolver->table->by_shape, key);
	if (node == MAP_ABSENT && builder && struct_builder_spend(builder, STEPS_PER_NODE))
		node = remember(
			builder, key,
			add_instance(resolver, definition, arguments, outer, shape.has_types));
	return node == NONE ? definition : node;
}

uint32_t struct_nodes_array(const struct c_type_resolver *resolver, struct c_type element)
{
	struct struct_builder *builder = resolver->builder;
	uint64_t key = hash_combine((uint64_t)1 << 63 | element.node, element.stars);
	uint32_t node = map_get(&resolver->table->by_shape, key);

	if (node != MAP_ABSENT || !builder || !struct_builder_spend(builder, STEPS_PER_NODE))
		return node;
	struct buffer *names = &builder->table->names;
	struct struct_node array = { NONE, .name_start = (uint32_t)names->size,
		                     .element = element };
	if (!buffer_grow(names, struct_name(builder->table, element.node).size))
		return NONE;
	buffer_span(names, struct_name(builder->table, element.node));
	for (unsigned i = 0; i < element.stars; i++)
		buffer_text(names, "_ptr");
	buffer_text(names, "_array");
	return remember(builder, key, add_node(builder, array));
}
