/* Chooses the path, and lists what happens along it. */
#include "code/machine/replay.h"

#include "code/cpu/lift.h"
#include "code/functions/body.h"
#include "game/functions/function_index.h"

enum {
	/* Nodes looked at and stores searched, for one function. */
	WORK_LIMIT = 1 << 22,
	WORK_PER_BYTE = 1024,
	/* Bytes of code, times the rows that share it: each of them has it read again. */
	SHARED_SIZE_LIMIT = 1 << 24,
	CALL_LIMIT = 4096,
	STORE_LIMIT = 1 << 16,
};

void replay_deinit(struct replay *replay)
{
	vector_deinit(&replay->calls);
	vector_deinit(&replay->stores);
	vector_deinit(&replay->nodes);
	vector_deinit(&replay->arrivals);
	vector_deinit(&replay->moments);
	map_deinit(&replay->loads);
	analysis_release(replay->analysis);
	replay->analysis = NULL;
}

static bool is_pieced_together(const struct replay *replay, ir_ref value)
{
	return routine_node(replay->routine, value)->code != IR_LOAD ||
	       routine_node(replay->routine, value)->size > replay->game->binary->pointer_size;
}

/* Compilers store several fields at once. */
static bool add_store(struct replay *replay, struct replay_value address, ir_ref value,
                      uint32_t offset, uint32_t size)
{
	struct replay_store store = { replay_offset(address, offset), REPLAY_NOT_KNOWN, size };
	unsigned word = replay->game->binary->pointer_size;

	if (size <= sizeof(uint64_t))
		store.value = replay_value_of(replay, value, offset, size);
	if (store.value.base == REPLAY_UNKNOWN && size > sizeof(uint32_t) &&
	    is_pieced_together(replay, value)) {
		uint32_t half = size > word ? (size / word + 1) / 2 * word : sizeof(uint32_t);

		return add_store(replay, address, value, offset, half) &&
		       add_store(replay, address, value, offset + half, size - half);
	}
	return replay->stores.count < STORE_LIMIT && vector_push(&replay->stores, store);
}

static bool add_call(struct replay *replay, ir_ref effect)
{
	const struct node *node = routine_node(replay->routine, effect);
	struct replay_call call = { REPLAY_NOT_KNOWN, (uint32_t)replay->stores.count,
		                    &replay->routine->calls.items[node->c] };

	if (!call.source->is_by_pointer)
		call.callee =
			replay_value_of(replay, node->a, 0, replay->game->binary->pointer_size);
	replay->moments.items[effect] = (uint32_t)replay->nodes.count;
	return replay->calls.count < CALL_LIMIT &&
	       vector_push(&replay->nodes,
	                   (struct replay_node){ .call = (uint32_t)replay->calls.count }) &&
	       vector_push(&replay->calls, call);
}

/* False if it does something that cannot be followed. */
static bool run_effect(struct replay *replay, ir_ref effect, enum replay_route route)
{
	const struct node *node = routine_node(replay->routine, effect);
	unsigned word = replay->game->binary->pointer_size;

	switch (node->code) {
	case IR_LOAD:
		replay->moments.items[effect] =
			route == REPLAY_ALL_BLOCKS ? 0 : (uint32_t)replay->stores.count;
		return true;
	case IR_STORE:
		return add_store(
			replay,
			replay_offset(replay_value_of(replay, node->a, 0, word), node->number),
			node->b, 0, node->size);
	case IR_CALL:
		return add_call(replay, effect);
	default:
		return false;
	}
}

static bool run_block(struct replay *replay, const struct block *block, enum replay_route route)
{
	for (uint32_t i = 0; i < block->effects.count; i++)
		if (!run_effect(replay, replay->routine->effects.items[block->effects.first + i],
		                route))
			return false;
	return true;
}

/* The last edge is the one that falls through. NONE if no edge leads on to a marked block. */
static uint32_t edge_onward(const struct routine *routine, uint32_t block, const bool *is_marked)
{
	struct range edges = routine->blocks.items[block].edges;

	for (uint32_t row = edges.first + edges.count; row-- > edges.first;) {
		const struct edge *edge = &routine->edges.items[row];

		if (edge->is_live && edge->to > block && is_marked[edge->to])
			return row;
	}
	return NONE;
}

static void arrive(struct replay *replay, uint32_t edge)
{
	const struct routine *routine = replay->routine;
	uint32_t to = routine->edges.items[edge].to;
	struct range entries = routine->blocks.items[to].entries;

	for (uint32_t i = 0; i < entries.count; i++)
		if (routine->entries.items[entries.first + i] == edge)
			replay->arrivals.items[to] = i;
}

/* The paths that do not return throw: an array's bounds are checked for each item. */
static void run_path(struct replay *replay, enum replay_route route)
{
	const struct routine *routine = replay->routine;
	bool *is_goal = memory_new(bool, routine->blocks.count);

	if (!is_goal)
		return;
	for (uint32_t i = (uint32_t)routine->blocks.count; i--;)
		is_goal[i] = route == REPLAY_TO_BRANCH ||
		             routine->blocks.items[i].exit == EXIT_RETURN ||
		             edge_onward(routine, i, is_goal) != NONE;
	for (uint32_t at = 0; run_block(replay, &routine->blocks.items[at], route);) {
		enum block_exit exit = routine->blocks.items[at].exit;
		uint32_t edge = edge_onward(routine, at, is_goal);

		replay->has_returned = exit == EXIT_RETURN;
		if (edge == NONE ||
		    (route == REPLAY_TO_BRANCH && exit != EXIT_JUMP &&
		     routine_node(routine, routine->blocks.items[at].value)->code != IR_THREW))
			break;
		arrive(replay, edge);
		at = routine->edges.items[edge].to;
	}
	free(is_goal);
}

bool replay_run(struct replay *replay, const struct game *game, struct function function,
                const struct managed_method *method, enum replay_route route)
{
	size_t sharing = function_index_find(game, function.key, ROLE_COUNT - 1).count;
	struct analysis_subject subject = { function, method, .size_limit = replay->size_limit,
		                            .is_plain = true };

	if (!subject.size_limit)
		subject.size_limit = SHARED_SIZE_LIMIT / (sharing + 1) + 1;
	replay->game = game;
	replay->calls.count = replay->stores.count = replay->nodes.count = 0;
	replay->has_returned = false;
	replay->size = MINIMUM(body_locate(game, function, NONE).bytes.size, subject.size_limit);
	if (!replay->size || lift_unsupported_reason(game->binary) ||
	    (!replay->analysis && !(replay->analysis = analysis_acquire(game))))
		return false;
	const struct routine *routine = analysis_run(replay->analysis, subject, ANALYSE_ALONE);

	if (!routine->blocks.count || !vector_reserve(&replay->arrivals, routine->blocks.count) ||
	    !vector_reserve(&replay->moments, routine->nodes.count))
		return true;
	replay->routine = routine;
	replay->pic_base = routine->pic_base;
	replay->work_left = MINIMUM((uint64_t)WORK_PER_BYTE * replay->size, WORK_LIMIT);
	map_clear(&replay->loads);
	/* No load or call is added to a routine afterwards, so these cover them all. */
	memset(replay->arrivals.items, 0xff, routine->blocks.count * sizeof(uint32_t));
	memset(replay->moments.items, 0xff, routine->nodes.count * sizeof(uint32_t));
	if (route != REPLAY_ALL_BLOCKS)
		run_path(replay, route);
	for (size_t i = 0; route == REPLAY_ALL_BLOCKS && i < routine->blocks.count; i++)
		run_block(replay, &routine->blocks.items[i], route);
	return true;
}
