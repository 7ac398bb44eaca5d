/* The patterns of a game, each made at first use. */
#include "code/decompile/inlined/patterns.h"

#include "base/memory.h"
#include "game/types/definition.h"

enum {
	METHOD_LIMIT = 400 /* of one type */
};

static void *methods_create(const void *game)
{
	return lazy_array_create(
		metadata_count(((const struct game *)game)->metadata, SECTION_METHODS));
}

/* C# calls a virtual method through the vtable, and a private one is only its own class's. */
static bool is_callable(const struct game *game, uint32_t method)
{
	uint32_t flags = metadata_cell(game->metadata, COL_METHOD_FLAGS, method);

	return (flags & ACCESS_MASK) > ACCESS_PRIVATE &&
	       (!(flags & METHOD_VIRTUAL) || flags & METHOD_FINAL ||
	        metadata_cell(game->metadata, COL_TYPE_FLAGS,
	                      member_owner(game->metadata, MEMBER_METHOD, method)) &
	                TYPE_FLAG_SEALED) &&
	       metadata_cell(game->metadata, COL_METHOD_CONTAINER, method) == NONE;
}

const struct pattern *pattern_of(const struct game *game, uint32_t method)
{
	static struct lazy_kind kind = { .create = methods_create, .destroy = lazy_array_destroy };
	struct lazy_array *all = game_index(game, &kind);
	struct pattern *pattern = lazy_array_peek(all, method);

	if (!pattern && all && method < all->count && is_callable(game, method)) {
		pattern = pattern_make(game, method);
		pattern = pattern ? pattern : memory_new(struct pattern, 1);
		if (memory_failures()) {
			free(pattern);
			return NULL;
		}
		pattern = lazy_array_store(all, method, pattern);
	}
	return pattern && pattern->method ? pattern : NULL;
}

static const struct managed_field *own_field(const struct pattern *pattern, const struct form *form,
                                             unsigned other_arguments)
{
	if (pattern->argument_count == other_arguments)
		return form->kind == SYNTAX_FIELD && !form->first ? form->field : NULL;
	if (pattern->argument_count != other_arguments + 1 || form->slot)
		return NULL;
	if (form->kind == SYNTAX_FIELD && form->first->kind == SYNTAX_VARIABLE &&
	    !form->first->field)
		return form->field;
	return form->kind == SYNTAX_VARIABLE ? form->field : NULL;
}

const struct managed_field *pattern_accessed_field(const struct pattern *pattern)
{
	const struct form *store = pattern->effects;

	if (pattern->is_constructor)
		return NULL;
	if (!store)
		return own_field(pattern, pattern->result, 0);
	if (store->next || pattern->result || store->kind != SYNTAX_ASSIGN)
		return NULL;
	const struct form *value = store->first->next;
	const struct managed_field *field = own_field(pattern, store->first, 1);

	/* A store to a struct's only field is one to the struct. */
	if (store->first->kind == SYNTAX_VARIABLE && value->kind == SYNTAX_COMPOSE &&
	    value->first && !value->first->next && pattern->argument_count == 2) {
		field = value->first->field;
		value = value->first->first;
	}
	return value->kind == SYNTAX_VARIABLE && !value->field &&
	                       value->slot == pattern->argument_count - 1
	               ? field
	               : NULL;
}

static bool has_special_name(const struct game *game, const struct pattern *pattern)
{
	return metadata_cell(game->metadata, COL_METHOD_FLAGS, pattern->method->row) &
	       METHOD_SPECIAL_NAME;
}

/* Of equal ones a property or an operator reads best, and one struct better than its fields. */
static bool comes_before(const struct game *game, const struct pattern *one,
                         const struct pattern *other)
{
	if (one->is_constructor && !one->effects && one->argument_count != other->argument_count)
		return one->argument_count > other->argument_count;
	if (pattern_rank(one) != pattern_rank(other))
		return pattern_rank(one) > pattern_rank(other);
	if (has_special_name(game, one) != has_special_name(game, other))
		return has_special_name(game, one);
	return one->argument_count < other->argument_count;
}

static bool is_listed(const struct pattern *pattern)
{
	if (!pattern || pattern->is_constructor)
		return pattern;
	if (pattern_accessed_field(pattern))
		return false;
	if (pattern->effects)
		return pattern->method->is_static || pattern->method->owner->form == HELD_OBJECT;
	return pattern->result->first;
}

static struct pattern_list *list_patterns(const struct game *game, uint32_t definition,
                                          enum pattern_choice choice)
{
	const struct metadata *metadata = game->metadata;
	uint32_t count = MINIMUM(member_count(metadata, MEMBER_METHOD, definition), METHOD_LIMIT);
	const struct pattern *found[METHOD_LIMIT];
	uint32_t kept = 0;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t method = member_at(metadata, MEMBER_METHOD, definition, i);
		bool constructs = span_is(member_name(metadata, MEMBER_METHOD, method), ".ctor");
		const struct pattern *pattern = constructs == (choice == PATTERNS_CONSTRUCTORS)
		                                        ? pattern_of(game, method)
		                                        : NULL;
		uint32_t at = kept;

		if (!is_listed(pattern))
			continue;
		for (kept++; at && comes_before(game, pattern, found[at - 1]); at--)
			found[at] = found[at - 1];
		found[at] = pattern;
	}
	struct pattern_list *list =
		memory_failures() ? NULL : memory_zeroed(1, sizeof(*list) + kept * sizeof(*found));

	for (; list && list->count < kept; list->count++)
		list->items[list->count] = found[list->count];
	return list;
}

const struct pattern_list *patterns_of_type(const struct game *game, uint32_t definition,
                                            enum pattern_choice choice)
{
	static struct lazy_kind kinds[PATTERN_CHOICE_COUNT] = {
		{ .create = definitions_create_lazy_array, .destroy = lazy_array_destroy },
		{ .create = definitions_create_lazy_array, .destroy = lazy_array_destroy },
	};
	static const struct pattern_list none;
	struct lazy_array *all = game_index(game, &kinds[choice]);
	struct pattern_list *list = lazy_array_peek(all, definition);

	if (!list && all && definition < all->count &&
	    (list = list_patterns(game, definition, choice)))
		list = lazy_array_store(all, definition, list);
	return list ? list : &none;
}

static void *engine_types_create(const void *owner)
{
	static const char *const names[ENGINE_TYPE_COUNT] = { "Mathf", "Vector2", "Vector3",
		                                              "Quaternion" };
	const struct game *game = owner;
	uint32_t *rows = memory_new(uint32_t, ENGINE_TYPE_COUNT);

	for (unsigned i = 0; rows && i < ENGINE_TYPE_COUNT; i++)
		rows[i] = NONE;
	for (uint32_t row = metadata_count(game->metadata, SECTION_TYPES); rows && row--;) {
		if (!span_is(metadata_text(game->metadata, COL_TYPE_NAMESPACE, row), "UnityEngine"))
			continue;
		for (unsigned i = 0; i < ENGINE_TYPE_COUNT; i++)
			if (span_is(member_name(game->metadata, MEMBER_TYPE, row), names[i]))
				rows[i] = row;
	}
	return rows;
}

uint32_t engine_type(const struct game *game, enum engine_type type)
{
	static struct lazy_kind kind = { .create = engine_types_create, .destroy = free };
	const uint32_t *rows = game_index(game, &kind);

	return rows ? rows[type] : NONE;
}
