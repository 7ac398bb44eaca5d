/* Finds the structures that script.json names. */
#include "export/dumper/pointers.h"
#include "export/dumper/structs.h"
#include "game/definition.h"
#include "game/slots.h"
#include "metadata/parameters.h"

/* Games take two or three steps for each row of their tables. */
enum {
	STEPS_PER_ROW = 32,
	STEPS_FOR_ANY_GAME = 1 << 22,
};

/* Most methods of a generic type have the same instances. */
struct recent_owner {
	uint32_t definition; /* plus one */
	uint32_t node;
};

struct search {
	struct resolver resolver;
	const struct walk *walk;
	struct recent_owner *recent; /* by row of ARRAY_GENERIC_INSTS */
	VECTOR(struct type) dependent;
};

static uint32_t find_owner(struct search *search, uint32_t definition, uint32_t inst)
{
	const struct game *game = search->resolver.view->game;

	if (inst >= game_array(game, ARRAY_GENERIC_INSTS)->count)
		return definition;
	struct recent_owner *recent = &search->recent[inst];
	if (recent->definition != definition + 1)
		*recent = (struct recent_owner){
			definition + 1, struct_nodes_instance(&search->resolver, definition,
			                                      arguments_at_index(game, inst), NULL)
		};
	return recent->node;
}

static void note_code(struct struct_table *table, uint32_t method, uint32_t instance)
{
	if (table->first_with_code.method == NONE)
		table->first_with_code = (struct code_row){ method, instance };
}

static void search_instances(struct search *search, const struct step *step)
{
	const struct game *game = search->resolver.view->game;
	struct struct_builder *builder = search->resolver.builder;
	bool is_static =
		metadata_cell(game->metadata, COL_METHOD_FLAGS, step->method) & METHOD_STATIC;

	for (uint32_t i = 0; i < step->instances.count; i++) {
		uint32_t at = step->instances.first + i;
		uint32_t row = search->walk->instances[at];
		if (!pointer_of_instance(game, row) ||
		    !struct_builder_spend(builder, search->dependent.count))
			continue;
		note_code(builder->table, step->method, at);
		uint32_t index = instance_at(game, row).spec;
		if (!is_static)
			builder->table->owners[at] = find_owner(
				search, step->definition, spec_row_at(game, index).class_inst);
		if (!search->dependent.count)
			continue;
		struct spec spec = spec_at(game, index);
		for (size_t j = 0; j < search->dependent.count; j++)
			c_type_of(&search->resolver, search->dependent.items[j], &spec.context);
	}
}

static void search_method(struct search *search, const struct step *step)
{
	const struct game *game = search->resolver.view->game;
	struct struct_builder *builder = search->resolver.builder;
	bool has_code = pointer_of_method(game, step->method);

	if (!has_code && !step->instances.count)
		return;
	struct parameters parameters = parameters_of(game->metadata, step->method);
	if (!struct_builder_spend(builder, parameters.count))
		return;
	if (has_code)
		note_code(builder->table, step->method, NONE);
	search->dependent.count = 0;
	for (uint32_t i = 0; i <= parameters.count; i++) {
		struct type type =
			type_required(game, i ? parameters_type(game->metadata, &parameters, i - 1)
		                              : parameters.return_type);
		if (step->instances.count && c_type_depends(game, type))
			(void)vector_push(&search->dependent, type);
		if (type.code == TYPE_GENERIC || type_has_element(type))
			c_type_of(&search->resolver, type, NULL);
	}
	search_instances(search, step);
}

static void search_slots(const struct resolver *resolver)
{
	const struct game *game = resolver->view->game;
	size_t count = slots_count(game);

	for (size_t i = 0; i < count && !resolver->table->too_large; i++) {
		struct reference reference = slots_at(game, i).reference;
		if (reference.kind == REFERENCE_CLASS)
			c_type_of(resolver, type_required(game, reference.index), NULL);
	}
}

static void fill_table(const struct view *view, struct struct_table *table)
{
	const struct game *game = view->game;
	uint64_t rows = (uint64_t)instance_count(game) + game_array(game, ARRAY_TYPES)->count +
	                metadata_count(view->metadata, SECTION_METHODS) +
	                metadata_count(view->metadata, SECTION_FIELDS);
	struct struct_builder builder = { table,
		                          .steps_left = STEPS_FOR_ANY_GAME + STEPS_PER_ROW * rows };
	struct search search = {
		.resolver = { view, table, &builder },
		.walk = walk_of(view),
		.recent = memory_new(struct recent_owner,
		                     game_array(game, ARRAY_GENERIC_INSTS)->count),
	};
	struct walker walker = walker_of_all(view);

	table->owners = memory_new(uint32_t, instance_count(game));
	table->too_large = !search.recent || !table->owners;
	c_names_init(&builder.names, view);
	struct_nodes_add_definitions(&search.resolver);
	for (struct step step; !table->too_large && walker_next(&walker, &step);)
		if (step.kind == STEP_METHOD)
			search_method(&search, &step);
	search_slots(&search.resolver);
	struct_order_build(&search.resolver);
	c_names_deinit(&builder.names);
	vector_deinit(&search.dependent);
	free(search.recent);
}

static void *create_table(const void *owner)
{
	const struct view *view = owner;
	struct struct_table *table = memory_new(struct struct_table, 1);

	if (table)
		table->first_with_code.method = NONE;
	/* Only the binary tells which fields are static, and what size a pointer has. */
	if (table && view->game->binary)
		fill_table(view, table);
	return table;
}

static void destroy_table(void *index)
{
	struct struct_table *table = index;

	vector_deinit(&table->nodes);
	vector_deinit(&table->order);
	free(table->owners);
	buffer_deinit(&table->names);
	map_deinit(&table->by_shape);
	map_deinit(&table->by_address);
	arena_deinit(&table->contexts);
	free(table);
}

static struct lazy_kind table_kind = { .create = create_table, .destroy = destroy_table };

const struct struct_table *struct_table_of(const struct view *view)
{
	const struct struct_table *table = view_index(view, &table_kind);

	return table && !table->too_large ? table : NULL;
}

bool resolver_init(struct resolver *resolver, const struct view *view, struct buffer *out)
{
	*resolver = (struct resolver){ view, struct_table_of(view), NULL };
	out->failed |= !resolver->table;
	return resolver->table != NULL;
}
