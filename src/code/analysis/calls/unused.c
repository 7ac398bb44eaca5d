/*
 * Whether a method ignores an argument. A compiler that sees both ends of such a call passes
 * whatever the register holds.
 */
#include "code/analysis/builder.h"

#include "base/threads/answers.h"

enum {
	/* Calls that are followed where the argument is only passed on. */
	DEPTH_LIMIT = 2,
	SIZE_LIMIT = 8192, /* bytes */
	PASS_LIMIT = 4,
};

static bool ignores_at_depth(const struct game *game, uint32_t method, uint32_t position,
                             unsigned depth);

static bool is_derived(const struct routine *routine, const uint32_t *derived,
                       const struct node *node)
{
	if (node->code == NODE_PHI) {
		struct ir_list values = routine_list(routine, node->b);

		for (uint32_t i = 0; i < values.count; i++)
			if (values.items[i] != IR_NONE && derived[values.items[i]])
				return true;
		return false;
	}
	if (node->code == IR_CALL || node->code >= NODE_RESULT)
		return false;
	return (node->a != IR_NONE && derived[node->a]) ||
	       (node->b != IR_NONE && derived[node->b]) ||
	       (node->code == IR_SELECT && derived[node->c]);
}

/* Marks each node that is made of the parameter. False if loops nest too deeply to tell. */
static bool mark_derived(const struct routine *routine, uint32_t *derived, uint64_t parameter)
{
	bool has_changed = true;

	memset(derived, 0, routine->nodes.count * sizeof(*derived));
	for (unsigned pass = 0; has_changed && pass < PASS_LIMIT; pass++) {
		has_changed = false;
		for (ir_ref ref = 1; ref < routine->nodes.count; ref++) {
			const struct node *node = routine_node(routine, ref);

			if (derived[ref])
				continue;
			derived[ref] = node->code == NODE_PARAMETER
			                       ? node->number == parameter
			                       : is_derived(routine, derived, node);
			has_changed |= derived[ref];
		}
	}
	return !has_changed;
}

static bool call_uses(const struct routine *routine, const uint32_t *derived,
                      const struct call *call, unsigned depth)
{
	struct ir_list arguments = routine_list(routine, call->arguments);
	ir_ref target = routine_node(routine, call->node)->a;

	const struct block *block =
		&routine->blocks.items[routine_node(routine, call->node)->block];

	/* The function behind a failed check takes nothing, whatever the registers hold. */
	if (call->kind == CALL_UNKNOWN && block->exit >= EXIT_STOP &&
	    block_last_call(routine, block) == call)
		return false;
	for (uint32_t i = 0; i < arguments.count; i++)
		if (derived[arguments.items[i]] &&
		    (call->kind != CALL_DIRECT || depth == DEPTH_LIMIT ||
		     !ignores_at_depth(routine->game, call->row, i, depth + 1)))
			return true;
	return target != IR_NONE && derived[target];
}

static bool routine_uses(const struct routine *routine, const uint32_t *derived, unsigned depth)
{
	for (size_t i = 0; i < routine->blocks.count; i++) {
		const struct block *block = &routine->blocks.items[i];

		if (block->exit == EXIT_LOST && !block_last_call(routine, block))
			return true;
		if (block->exit != EXIT_NONE && block->value != IR_NONE && derived[block->value])
			return true;
	}
	for (size_t i = 0; i < routine->effects.count; i++)
		if (derived[routine->effects.items[i]])
			return true;
	for (size_t i = 0; i < routine->calls.count; i++)
		if (call_uses(routine, derived, &routine->calls.items[i], depth))
			return true;
	return false;
}

static bool work_out(const struct game *game, uint32_t method, uint32_t position, unsigned depth)
{
	struct analysis_subject subject = analysis_subject_of_method(game, method);
	struct analysis *an = subject.method ? analysis_acquire(game) : NULL;
	bool is_ignored = false;

	if (!an)
		return false;
	uint64_t parameter = subject.method->is_static ? position : (uint64_t)position - 1;

	subject.size_limit = SIZE_LIMIT;
	const struct routine *routine = analysis_run(an, subject, ANALYSE_BODY);

	if (routine->blocks.count && !an->lifted.unknown_count &&
	    vector_reserve(&an->scratch, routine->nodes.count) &&
	    mark_derived(routine, an->scratch.items, parameter))
		is_ignored = !routine_uses(routine, an->scratch.items, depth);
	analysis_release(an);
	return is_ignored;
}

static bool ignores_at_depth(const struct game *game, uint32_t method, uint32_t position,
                             unsigned depth)
{
	static struct lazy_kind kind = ANSWERS_KIND;
	struct answers *answers = game_index(game, &kind);
	uint64_t key = (uint64_t)method << 32 | position << 8 | depth;
	bool is_ignored;

	if (!answers_get(answers, key, &is_ignored, sizeof(is_ignored))) {
		is_ignored = work_out(game, method, position, depth);
		answers_put(answers, key, &is_ignored, sizeof(is_ignored));
	}
	return is_ignored;
}

bool analysis_ignores_argument(const struct game *game, uint32_t method, uint32_t position)
{
	return ignores_at_depth(game, method, position, 0);
}
