/* Finds the structures that script.json names. */
#include "export/dumper/pointers.h"
#include "export/dumper/structs/structs.h"
#include "game/runtime/usage_slots.h"
#include "game/types/definition.h"
#include "metadata/parameters.h"

/* The budget for building the table. Real games need two or three steps for each row of their
 * tables. */
enum {
	STEPS_PER_ROW = 32,
	STEPS_FOR_ANY_GAME = 1 << 22,
};

/* What was last found for a row of ARRAY_GENERIC_INSTS. The methods of a type share theirs. */
struct recent {
	uint32_t definition; /* plus one */
	uint32_t owner;
	uint32_t resolved; /* a bit for each argument that was resolved as it stands */
};

/* A type in a signature that depends on the instance. */
struct dependent {
	struct type type;
	uint32_t bit; /* if it is a bare generic parameter, that of its argument; else 0 */
};

struct struct_search {
	struct c_type_resolver resolver;
	struct struct_table *table;
	struct recent *recent;
	uint32_t inst_count;
	VECTOR(struct dependent) dependents;
};

/* The result comes first. */
static uint32_t signature_type(const struct metadata *metadata, const struct parameters *parameters,
                               uint32_t position)
{
	return position ? parameters_type(metadata, parameters, position - 1)
	                : parameters->return_type;
}

static void want_type(struct struct_table *table, uint32_t index)
{
	if (index < table->known_count)
		table->known[index].is_wanted = true;
}

static void want_signature(struct struct_search *search, const struct dumper_walk *walk,
                           const struct step *step)
{
	const struct game *game = search->resolver.view->game;
	struct struct_table *table = search->table;
	bool has_code = rva_of_method(game, step->method);

	if (!has_code && !step->instances.count)
		return;
	if (has_code && table->first_with_code.method == NONE)
		table->first_with_code = (struct code_row){ step->method, NONE };
	for (uint32_t i = 0; i < step->instances.count && table->first_with_code.method == NONE;
	     i++)
		if (walk->instances[step->instances.first + i].rva)
			table->first_with_code =
				(struct code_row){ step->method, step->instances.first + i };
	struct parameters parameters = parameters_of(game->metadata, step->method);
	struct_builder_spend(search->resolver.builder, parameters.count);
	for (uint32_t i = 0; i <= parameters.count; i++)
		want_type(table, signature_type(game->metadata, &parameters, i));
}

/* Resolves each wanted type once, in table order, which is far faster than in the order of use. */
static void resolve_wanted(struct struct_search *search)
{
	const struct game *game = search->resolver.view->game;
	size_t slots = usage_slots_count(game);

	for (size_t i = 0; i < slots; i++) {
		struct reference reference = usage_slots_at(game, i).reference;
		if (reference.kind == REFERENCE_CLASS)
			want_type(search->table, reference.index);
	}
	for (uint32_t i = 0; i < search->table->known_count && !search->table->too_large; i++) {
		struct known_type *known = &search->table->known[i];
		if (!known->is_wanted)
			continue;
		struct type type = type_required(game, i);
		known->type = c_type_of(&search->resolver, type, NULL);
		known->depends = c_type_depends(game, type);
	}
}

static uint32_t find_owner(struct struct_search *search, uint32_t definition, uint32_t inst)
{
	if (inst >= search->inst_count)
		return definition;
	struct recent *recent = &search->recent[inst];
	if (recent->definition != definition + 1) {
		recent->definition = definition + 1;
		recent->owner = struct_nodes_instance(
			&search->resolver, definition,
			arguments_at_index(search->resolver.view->game, inst), NULL);
	}
	return recent->owner;
}

static void find_dependents(struct struct_search *search, uint32_t method)
{
	const struct game *game = search->resolver.view->game;
	struct parameters parameters = parameters_of(game->metadata, method);

	search->dependents.count = 0;
	for (uint32_t i = 0; i <= parameters.count; i++) {
		uint32_t index = signature_type(game->metadata, &parameters, i);
		if (!struct_known_type(search->table, index).depends)
			continue;
		struct dependent dependent = { type_required(game, index), 0 };
		if (type_is_parameter(dependent.type)) {
			uint32_t position =
				metadata_cell(game->metadata, COL_GENERIC_PARAMETER_POSITION,
			                      (uint32_t)dependent.type.data);
			dependent.bit = position < 32 ? 1U << position : 0;
		}
		(void)vector_push(&search->dependents, dependent);
	}
}

static void resolve_dependent(struct struct_search *search, const struct dependent *dependent,
                              const struct walk_instance *instance)
{
	uint32_t inst = dependent->type.code == TYPE_CLASS_PARAMETER ? instance->class_inst
	                                                             : instance->method_inst;

	if (dependent->bit && inst < search->inst_count) {
		if (search->recent[inst].resolved & dependent->bit)
			return;
		search->recent[inst].resolved |= dependent->bit;
	}
	struct type_context context = walk_context(search->resolver.view->game, instance);
	c_type_of(&search->resolver, dependent->type, &context);
}

static void search_instances(struct struct_search *search, const struct dumper_walk *walk,
                             const struct step *step)
{
	const struct metadata *metadata = search->resolver.view->metadata;
	bool is_static = metadata_cell(metadata, COL_METHOD_FLAGS, step->method) & METHOD_STATIC;

	find_dependents(search, step->method);
	for (uint32_t i = 0; i < step->instances.count; i++) {
		uint32_t at = step->instances.first + i;
		const struct walk_instance *instance = &walk->instances[at];
		if (!instance->rva ||
		    !struct_builder_spend(search->resolver.builder, search->dependents.count))
			continue;
		if (!is_static)
			search->table->owners[at] =
				find_owner(search, step->definition, instance->class_inst);
		for (size_t j = 0; j < search->dependents.count; j++)
			resolve_dependent(search, &search->dependents.items[j], instance);
	}
}

static void search_all(struct struct_search *search)
{
	struct walker walker = walker_of_all(search->resolver.view);
	struct step step;

	while (!search->table->too_large && walker_next(&walker, &step))
		if (step.kind == STEP_METHOD)
			want_signature(search, walker.walk, &step);
	resolve_wanted(search);
	walker = walker_of_all(search->resolver.view);
	while (!search->table->too_large && walker_next(&walker, &step))
		if (step.instances.count)
			search_instances(search, walker.walk, &step);
}

static void fill_table(const struct view *view, struct struct_table *table)
{
	const struct game *game = view->game;
	uint64_t rows = (uint64_t)instance_count(game) + game_array(game, ARRAY_TYPES)->count +
	                metadata_count(view->metadata, SECTION_METHODS) +
	                metadata_count(view->metadata, SECTION_FIELDS);
	struct struct_builder builder = { table,
		                          .steps_left = STEPS_FOR_ANY_GAME + STEPS_PER_ROW * rows };
	struct struct_search search = { { view, table, &builder },
		                        table,
		                        .inst_count =
		                                game_array(game, ARRAY_GENERIC_INSTS)->count };

	search.recent = memory_new(struct recent, search.inst_count);
	table->owners = memory_new(uint32_t, instance_count(game));
	table->known_count = game_array(game, ARRAY_TYPES)->count;
	table->known = memory_new(struct known_type, table->known_count);
	c_names_init(&builder.names, view);
	if (search.recent && table->owners && table->known) {
		struct_nodes_add_definitions(&search.resolver);
		search_all(&search);
		struct_order_build(&search.resolver);
	}
	c_names_deinit(&builder.names);
	vector_deinit(&search.dependents);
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
	free(table->known);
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

bool resolver_init(struct c_type_resolver *resolver, const struct view *view, struct buffer *out)
{
	*resolver = (struct c_type_resolver){ view, struct_table_of(view), NULL };
	out->failed |= !resolver->table;
	return resolver->table != NULL;
}
