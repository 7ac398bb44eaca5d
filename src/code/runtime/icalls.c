#include "code/runtime/icalls.h"

#include "base/hash.h"
#include "code/analysis/analysis.h"
#include "code/functions/body.h"
#include "game/types/definition.h"

enum {
	WRAPPER_SIZE_LIMIT = 128,
};

static bool is_parameter(const struct routine *routine, const struct node *node, uint64_t position)
{
	while (node->code == IR_EXTEND || node->code == IR_SLICE || node->code == IR_JOIN)
		node = routine_node(routine, node->a);
	return node->code == NODE_PARAMETER && node->number == position;
}

/* For a function without parameters. Any other with that constant may be folded with it. */
static bool only_gives_constant(struct analysis *analysis, struct function function)
{
	struct analysis_subject subject = { function, .size_limit = WRAPPER_SIZE_LIMIT };
	const struct routine *routine = analysis_run(analysis, subject, ANALYSE_ALONE);

	return routine->blocks.count && !routine->effects.count;
}

/* The key of the one function that the method calls, with nothing else done; or NONE. */
static uint32_t implementation_of(struct analysis *analysis, const struct game *game,
                                  uint32_t method)
{
	struct analysis_subject subject = analysis_subject_of_method(game, method);

	subject.size_limit = WRAPPER_SIZE_LIMIT;
	if (!subject.method || subject.has_boxed_this)
		return NONE;
	const struct routine *routine = analysis_run(analysis, subject, ANALYSE_ALONE);

	if (routine->calls.count != 1 || routine->effects.count != 1 ||
	    routine->calls.items[0].sharers)
		return NONE;
	const struct node *first = call_argument(routine, &routine->calls.items[0], 0);

	/* It may have been given a constant, and then is some other function too. */
	if (first->code == IR_CONSTANT &&
	    (!subject.method->is_static || subject.method->parameter_count))
		return NONE;
	if (!subject.method->is_static && first->code != NODE_FRAME &&
	    !is_parameter(routine, first, NODE_THIS))
		return NONE;
	struct call call = routine->calls.items[0];
	uint64_t pointer = routine_node(routine, routine_node(routine, call.node)->a)->number;

	if (call.key != NONE && subject.method->is_static && !subject.method->parameter_count &&
	    only_gives_constant(analysis, body_of_call(game, pointer)))
		return NONE;
	return call.key;
}

static bool is_copy(struct span method)
{
	return span_is(method, "InternalMemcpy") || span_is(method, "Memmove") ||
	       span_is(method, "MemCpy");
}

static void *icalls_create(const void *owner)
{
	const struct game *game = owner;
	const struct metadata *metadata = game->metadata;
	const struct managed_type *object = managed_primitive(game, TYPE_OBJECT);
	uint32_t core = member_image(metadata, MEMBER_TYPE, managed_definition(object));
	struct analysis *analysis = analysis_acquire(game);
	struct map *methods = analysis ? memory_new(struct map, 1) : NULL;

	for (uint32_t i = 0; methods && i < member_count(metadata, MEMBER_TYPE, core); i++) {
		uint32_t type = member_at(metadata, MEMBER_TYPE, core, i);

		for (uint32_t n = 0; n < member_count(metadata, MEMBER_METHOD, type); n++) {
			uint32_t method = member_at(metadata, MEMBER_METHOD, type, n);

			if (!(metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method) &
			      METHOD_IMPL_INTERNAL_CALL))
				continue;
			uint32_t key = implementation_of(analysis, game, method);
			uint32_t *known = key == NONE ? NULL : map_slot(methods, key);

			if (known && is_copy(member_name(metadata, MEMBER_METHOD, method)))
				*known = ICALL_COPY;
			else if (known && *known != ICALL_COPY)
				*known = *known == MAP_ABSENT ? method : ICALL_SHARED;
		}
	}
	analysis_release(analysis);
	return methods;
}

uint32_t icalls_method_of(const struct game *game, uint32_t key)
{
	static struct lazy_kind kind = { .create = icalls_create, .destroy = map_destroy };
	const struct map *methods = game_index(game, &kind);

	return methods ? map_get(methods, key) : NONE;
}
