/*
 * Orders the structures so that each follows its base and what it holds by value.
 *
 * Compilers and disassemblers disagree on whether a derived class may use the padding that ends its
 * base. Where that would move a field, the base is made `exact`: it is packed so that it
 * has no such padding, and every reader agrees.
 */
#include "export/dumper/structs/fields.h"
#include "game/types/definition.h"

enum {
	DEPTH_LIMIT = LIMIT_BASE_DEPTH + LIMIT_TYPE_DEPTH
};

struct orderer {
	const struct c_type_resolver *resolver;
	struct struct_table *table;
	struct struct_fields levels[DEPTH_LIMIT + 1];
};

static void keep_placement(struct struct_node *node, const struct struct_fields *fields)
{
	node->end = fields->end;
	node->size = fields->size;
	node->alignment = fields->alignment;
	node->runtime_alignment = fields->runtime_alignment;
}

static void make_base_exact(struct struct_node *nodes, uint32_t base,
                            const struct struct_fields *fields)
{
	if (base == NONE || !fields->members.count)
		return;
	const struct struct_member *first = &fields->members.items[0];
	if (!fields->overlap &&
	    struct_fields_natural(fields, first, nodes[base].end) == first->offset &&
	    struct_fields_natural(fields, first, nodes[base].size) == first->offset)
		return;
	for (; base != NONE && !nodes[base].exact; base = nodes[base].parent)
		nodes[base].exact = true;
}

static uint32_t find_base(const struct c_type_resolver *resolver, const struct struct_node *node)
{
	const struct game *game = resolver->view->game;
	struct type parent;

	if (definition_is_value(game, node->definition) ||
	    !definition_parent(game, node->definition, &parent) ||
	    (parent.code != TYPE_CLASS && parent.code != TYPE_GENERIC))
		return NONE;
	uint32_t definition = type_definition(game, parent);
	if (definition == NONE || definition_is_value(game, definition))
		return NONE;
	return struct_nodes_instance(resolver, definition, type_arguments(game, parent),
	                             node->context);
}

static bool spend_on_fields(const struct orderer *orderer, uint32_t node)
{
	const struct struct_node *self = &orderer->table->nodes.items[node];
	uint64_t steps_each = 1;

	for (const struct type_context *context = self->context; context; context = context->outer)
		steps_each++;
	return struct_builder_spend(orderer->resolver->builder,
	                            steps_each *
	                                    (1 + member_count(orderer->resolver->view->metadata,
	                                                      MEMBER_FIELD, self->definition)));
}

static void visit(struct orderer *orderer, uint32_t node, unsigned depth);

static void collect_and_visit(struct orderer *orderer, uint32_t node, bool statics, unsigned depth)
{
	struct struct_fields *fields = &orderer->levels[depth];

	struct_fields_collect(fields, orderer->resolver, node, statics);
	for (size_t i = 0; i < fields->members.count; i++) {
		struct c_type type = fields->members.items[i].type;
		if (type.code == TYPE_VALUE && !type.stars)
			visit(orderer, type.node, depth + 1);
	}
}

/* Places a node after all that it needs. A base or a member that leads into a cycle, or too deep,
 * is left out. */
static void visit(struct orderer *orderer, uint32_t node, unsigned depth)
{
	struct struct_table *table = orderer->table;

	if (node == NONE || depth > DEPTH_LIMIT || table->nodes.items[node].visited ||
	    !spend_on_fields(orderer, node))
		return;
	table->nodes.items[node].visited = true;
	uint32_t base = find_base(orderer->resolver, &table->nodes.items[node]);
	visit(orderer, base, depth + 1);
	collect_and_visit(orderer, node, false, depth);

	struct struct_node *nodes = table->nodes.items;
	struct struct_fields *fields = &orderer->levels[depth];
	nodes[node].parent = base != NONE && nodes[base].position != NONE ? base : NONE;
	nodes[node].position = (uint32_t)table->order.count;
	struct_fields_place(fields, orderer->resolver, node, false);
	keep_placement(&nodes[node], fields);
	make_base_exact(nodes, nodes[node].parent, fields);
	(void)vector_push(&table->order, node << 1);
}

/* Static fields are placed after the type itself, because one may be a struct that holds its
 * owner. */
static void visit_statics(struct orderer *orderer, uint32_t node)
{
	struct struct_table *table = orderer->table;

	if (table->too_large)
		return;
	collect_and_visit(orderer, node, true, 0);
	table->nodes.items[node].has_statics = orderer->levels[0].members.count;
	if (table->nodes.items[node].has_statics)
		(void)vector_push(&table->order, node << 1 | 1);
}

/* Places the exact bases again, and what derives from them, because packing can reduce their size
 * and alignment. */
static void settle_exact_bases(struct orderer *orderer)
{
	struct struct_table *table = orderer->table;
	struct struct_node *nodes = table->nodes.items;
	bool *changed = memory_new(bool, table->nodes.count);

	for (size_t i = 0; changed && i < table->order.count; i++) {
		uint32_t node = table->order.items[i] >> 1;
		struct struct_node *self = &nodes[node];
		if ((table->order.items[i] & 1) ||
		    !(self->exact || (self->parent != NONE && changed[self->parent])))
			continue;
		struct struct_fields *fields = &orderer->levels[0];
		struct_fields_collect(fields, orderer->resolver, node, false);
		struct_fields_place(fields, orderer->resolver, node, false);
		changed[node] = fields->size != self->size || fields->alignment != self->alignment;
		keep_placement(self, fields);
	}
	free(changed);
}

void struct_order_build(const struct c_type_resolver *resolver)
{
	struct struct_table *table = resolver->builder->table;
	struct orderer orderer = { .resolver = resolver, .table = table };

	for (uint32_t node = 0; node < table->nodes.count && !table->too_large; node++) {
		if (table->nodes.items[node].definition == NONE)
			continue;
		visit(&orderer, node, 0);
		visit_statics(&orderer, node);
	}
	if (!table->too_large)
		settle_exact_bases(&orderer);
	for (size_t i = 0; i < ARRAY_SIZE(orderer.levels); i++)
		vector_deinit(&orderer.levels[i].members);
}
