#include "code/runtime/throwers.h"

#include "base/threads/answers.h"
#include "code/analysis/analysis.h"
#include "code/functions/exceptions.h"
#include "code/functions/owners.h"
#include "code/runtime/knowledge.h"

enum {
	/* A function that only throws is short, and is at most this far from the one that raises.
	 */
	SIZE_LIMIT = 768,
	CALL_LIMIT = 16,
	DEPTH_LIMIT = 2,
};

static struct thrower thrower_at_depth(const struct game *game, struct function function,
                                       unsigned depth);

static bool is_voted_thrower(const struct game *game, uint32_t key)
{
	const struct runtime_knowledge *knowledge = runtime_knowledge_of(game);
	uint32_t voted = knowledge ? map_get(&knowledge->helpers, key) : MAP_ABSENT;

	return voted != MAP_ABSENT && voted & HELPER_NEVER_RETURNS;
}

/* True if the block has a call that never returns. */
static bool follow_calls(const struct routine *routine, const struct block *block, unsigned depth,
                         struct thrower *ret)
{
	const struct game *game = routine->game;

	for (uint32_t i = 0; i < block->effects.count; i++) {
		const struct node *node =
			routine_node(routine, routine->effects.items[block->effects.first + i]);
		const struct call *call =
			node->code == IR_CALL ? &routine->calls.items[node->c] : NULL;

		if (!call || call->key == NONE || call->sharers)
			continue;
		if (is_voted_thrower(game, call->key))
			return true;
		if (depth == DEPTH_LIMIT)
			continue;
		struct owners owners;
		struct function function =
			owners_of_call(game, routine_node(routine, node->a)->number, 0, &owners);
		struct thrower callee = thrower_at_depth(game, function, depth + 1);

		if (!ret->exception)
			ret->exception = callee.exception;
		if (callee.never_returns)
			return true;
	}
	return false;
}

/* The paths on which a call has thrown only clean up, and are left out. */
static bool is_way_on(const struct routine *routine, const struct block *block, uint32_t position)
{
	const struct node *test = routine_node(routine, block->value);
	bool is_negated = test->code == IR_COMPARE && test->detail == IR_EQUAL;

	if (block->exit == EXIT_BRANCH &&
	    (is_negated ? routine_node(routine, test->a) : test)->code == IR_THREW)
		return position != is_negated;
	return routine->edges.items[block->edges.first + position].is_live;
}

static struct thrower follow_paths(const struct routine *routine, unsigned depth)
{
	bool is_reached[SIZE_LIMIT] = { true };
	bool returns = false;
	struct thrower found = { 0 };

	if (!routine->blocks.count || routine->blocks.count > SIZE_LIMIT ||
	    routine->calls.count > CALL_LIMIT)
		return found;
	for (size_t number = 0; number < routine->blocks.count; number++) {
		const struct block *block = &routine->blocks.items[number];

		if (!is_reached[number])
			continue;
		if (follow_calls(routine, block, depth, &found)) {
			found.may_fail = true;
			continue;
		}
		returns |= block->exit == EXIT_RETURN || block->closes_loop ||
		           (block->exit == EXIT_LOST && !block_last_call(routine, block));
		for (uint32_t i = 0; i < block->edges.count; i++)
			is_reached[routine->edges.items[block->edges.first + i].to] |=
				is_way_on(routine, block, i);
	}
	found.never_returns = !returns;
	if (returns)
		found.exception = NULL;
	return found;
}

static struct thrower examine(const struct game *game, struct function function, unsigned depth)
{
	struct analysis *analysis = analysis_acquire(game);
	struct analysis_subject subject = { function, .size_limit = SIZE_LIMIT };
	BUFFER_LOCAL(name, 64);
	struct thrower found = { 0 };

	if (analysis)
		found = follow_paths(analysis_run(analysis, subject, ANALYSE_ALONE), depth);
	analysis_release(analysis);
	buffer_span(&name, exception_created_by(game, function));
	if (name.size)
		found.exception = managed_system_type(game, buffer_cstring(&name));
	return found;
}

/* Each depth has its own answers, so that none depends on the order of the questions. */
static struct thrower thrower_at_depth(const struct game *game, struct function function,
                                       unsigned depth)
{
	static struct lazy_kind kind = ANSWERS_KIND;
	struct answers *answers = game_index(game, &kind);
	uint64_t key = (uint64_t)depth << 32 | function.key;
	struct thrower found = { 0 };

	if (function.key != NONE && !answers_get(answers, key, &found, sizeof(found))) {
		found = examine(game, function, depth);
		answers_put(answers, key, &found, sizeof(found));
	}
	return found;
}

struct thrower thrower_of(const struct game *game, struct function function)
{
	return thrower_at_depth(game, function, 0);
}
