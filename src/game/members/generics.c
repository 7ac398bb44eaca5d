#include "game/members/generics.h"

#include "base/memory.h"
#include "game/types/definition.h"

/* From version 108 the specs are in the metadata, in three tables that share one index space. */
static const struct {
	enum section section;
	enum column method;
	enum column class_inst; /* COLUMN_COUNT if the table has none */
	enum column method_inst;
} spec_tables[] = {
	{ SECTION_TYPE_SPECS, COL_TYPE_SPEC_METHOD, COL_TYPE_SPEC_CLASS_INST, COLUMN_COUNT },
	{ SECTION_METHOD_SPECS, COL_METHOD_SPEC_METHOD, COLUMN_COUNT, COL_METHOD_SPEC_METHOD_INST },
	{ SECTION_FULL_SPECS, COL_FULL_SPEC_METHOD, COL_FULL_SPEC_CLASS_INST,
	  COL_FULL_SPEC_METHOD_INST },
};

static bool is_in_metadata(const struct game *game)
{
	return game->metadata->tables[SECTION_INSTANCES].present;
}

uint32_t spec_count(const struct game *game)
{
	uint32_t count = game_array(game, ARRAY_SPECS)->count;

	for (size_t i = 0; i < ARRAY_SIZE(spec_tables); i++)
		count += metadata_count(game->metadata, spec_tables[i].section);
	return count;
}

static uint32_t optional_cell(const struct game *game, enum column column, uint32_t row)
{
	return column == COLUMN_COUNT ? NONE : metadata_cell(game->metadata, column, row);
}

static uint32_t word_of_row(const struct array *array, uint32_t row, unsigned word)
{
	return (uint32_t)array_uint(array, row, 4 * word, 4);
}

struct spec_row spec_row_at(const struct game *game, uint32_t index)
{
	const struct array *specs = game_array(game, ARRAY_SPECS);

	if (index < specs->count)
		return (struct spec_row){ word_of_row(specs, index, 0),
			                  word_of_row(specs, index, 1),
			                  word_of_row(specs, index, 2) };
	for (size_t i = 0; i < ARRAY_SIZE(spec_tables); i++) {
		if (index < metadata_count(game->metadata, spec_tables[i].section))
			return (struct spec_row){
				metadata_cell(game->metadata, spec_tables[i].method, index),
				optional_cell(game, spec_tables[i].class_inst, index),
				optional_cell(game, spec_tables[i].method_inst, index),
			};
		index -= metadata_count(game->metadata, spec_tables[i].section);
	}
	return (struct spec_row){ NONE, NONE, NONE };
}

static uint32_t checked_method(const struct game *game, uint32_t method)
{
	return method < metadata_count(game->metadata, SECTION_METHODS) ? method : NONE;
}

uint32_t spec_method(const struct game *game, uint32_t index)
{
	return checked_method(game, spec_row_at(game, index).method);
}

struct arguments arguments_at_index(const struct game *game, uint32_t inst)
{
	if (inst == NONE || !game->binary)
		return (struct arguments){ 0 };
	return arguments_at_va(game, array_at(game_array(game, ARRAY_GENERIC_INSTS), inst));
}

struct spec spec_at(const struct game *game, uint32_t index)
{
	struct spec_row row = spec_row_at(game, index);

	return (struct spec){
		.method = checked_method(game, row.method),
		.context.class_arguments = arguments_at_index(game, row.class_inst),
		.context.method_arguments = arguments_at_index(game, row.method_inst),
	};
}

uint32_t method_of_reference(const struct game *game, struct reference reference)
{
	if (reference.kind == REFERENCE_SPEC)
		return spec_method(game, reference.index);
	return reference.kind == REFERENCE_METHOD ? checked_method(game, reference.index) : NONE;
}

struct spec spec_of_reference(const struct game *game, struct reference reference)
{
	if (reference.kind == REFERENCE_SPEC)
		return spec_at(game, reference.index);
	return (struct spec){ .method = method_of_reference(game, reference) };
}

uint32_t instance_count(const struct game *game)
{
	return game_array(game, ARRAY_INSTANCES)->count +
	       metadata_count(game->metadata, SECTION_INSTANCES) +
	       metadata_count(game->metadata, SECTION_ADJUSTED_INSTANCES);
}

uint32_t instance_thunk_index(const struct game *game, uint32_t row)
{
	const struct array *table = game_array(game, ARRAY_INSTANCES);

	if (is_in_metadata(game))
		return metadata_cell(game->metadata, COL_ADJUSTED_THUNK,
		                     row - metadata_count(game->metadata, SECTION_INSTANCES));
	return row < table->count && table->stride > 12 ? word_of_row(table, row, 3) : NONE;
}

struct instance instance_at(const struct game *game, uint32_t row)
{
	const struct metadata *metadata = game->metadata;
	const struct array *table = game_array(game, ARRAY_INSTANCES);
	uint32_t plain = metadata_count(metadata, SECTION_INSTANCES);

	if (row < table->count)
		return (struct instance){ word_of_row(table, row, 0), word_of_row(table, row, 1),
			                  word_of_row(table, row, 2),
			                  instance_thunk_index(game, row) };
	if (row < plain)
		return (struct instance){ metadata_cell(metadata, COL_INSTANCE_SPEC, row),
			                  metadata_cell(metadata, COL_INSTANCE_POINTER, row),
			                  metadata_cell(metadata, COL_INSTANCE_INVOKER, row),
			                  NONE };
	return (struct instance){ metadata_cell(metadata, COL_ADJUSTED_SPEC, row - plain),
		                  metadata_cell(metadata, COL_ADJUSTED_POINTER, row - plain),
		                  metadata_cell(metadata, COL_ADJUSTED_INVOKER, row - plain),
		                  instance_thunk_index(game, row) };
}

uint64_t instance_pointer(const struct game *game, uint32_t row)
{
	return array_at(game_array(game, ARRAY_GENERIC_POINTERS), instance_at(game, row).pointer);
}

static uint32_t method_with_code(const struct game *game, uint32_t row)
{
	struct instance instance = instance_at(game, row);

	if (!array_at(game_array(game, ARRAY_GENERIC_POINTERS), instance.pointer))
		return NONE;
	return spec_method(game, instance.spec);
}

static void *group_by_method(const void *owner)
{
	const struct game *game = owner;
	uint32_t count = instance_count(game);
	uint32_t *methods = memory_resize(NULL, count, sizeof(uint32_t));
	struct groups *groups =
		methods ? groups_create(metadata_count(game->metadata, SECTION_METHODS), count)
			: NULL;

	if (groups) {
		for (uint32_t row = 0; row < count; row++)
			if ((methods[row] = method_with_code(game, row)) != NONE)
				groups_count(groups, methods[row]);
		groups_arrange(groups);
		for (uint32_t row = 0; row < count; row++)
			if (methods[row] != NONE)
				groups_add(groups, methods[row], row);
	}
	free(methods);
	return groups;
}

static struct lazy_kind by_method_kind = { .create = group_by_method, .destroy = free };

bool method_is_generic(const struct game *game, uint32_t method)
{
	return metadata_cell(game->metadata, COL_METHOD_CONTAINER, method) != NONE ||
	       definition_is_generic(game, member_owner(game->metadata, MEMBER_METHOD, method));
}

struct row_list instances_of_method(const struct game *game, uint32_t method)
{
	if (!game->binary || !method_is_generic(game, method))
		return (struct row_list){ 0 };
	return groups_rows(game_index(game, &by_method_kind), method);
}

/* By spec: the instance's row plus one. */
static void *index_by_spec(const void *owner)
{
	const struct game *game = owner;
	uint32_t specs = spec_count(game);
	uint32_t *rows = memory_new(uint32_t, specs);

	for (uint32_t row = instance_count(game); rows && row--;) {
		uint32_t spec = instance_at(game, row).spec;
		if (spec < specs && instance_pointer(game, row))
			rows[spec] = row + 1;
	}
	return rows;
}

static struct lazy_kind by_spec_kind = { .create = index_by_spec, .destroy = free };

uint32_t instance_of_spec(const struct game *game, uint32_t spec)
{
	const uint32_t *rows = spec < spec_count(game) ? game_index(game, &by_spec_kind) : NULL;

	return rows ? rows[spec] - 1 : NONE;
}
