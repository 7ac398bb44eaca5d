#include "code/analysis/calls/summary.h"

#include "base/threads/answers.h"
#include "code/analysis/builder.h"

enum {
	/* Lifted operations in a function that is copied, by what speaks for copying it. */
	GENERATED_LIMIT = 1500,
	DISPATCHER_LIMIT = 600,
	SMALL_LIMIT = 200,
	/* The runtime's own small functions mostly make more calls; a dispatcher asks it once. */
	SMALL_CALL_LIMIT = 1,
	DISPATCHER_CALL_LIMIT = 2, /* the call may be repeated after the search and its slow path */

	/* Instructions and calls of a check, such as that of a cast, with its way of failing. */
	CHECK_LIMIT = 80,
	CHECK_CALL_LIMIT = 4,
	CHECK_BRANCH_LIMIT = 5,
	LOWEST_CLASS_FLAGS = 0x60,

	TINY_EFFECT_LIMIT = 10,
};

struct traits {
	unsigned direct_calls; /* that return, and do something */
	unsigned indirect_calls;
	unsigned branches;
	bool calls_method;
	bool has_loop;
	bool has_globals;
	bool counts_interfaces; /* of an object that it is passed */
	bool sets_element;      /* it stores at an index */
	bool reads_flags;       /* of its first argument, as one that initialises a class does */
	bool returns;

	bool has_result; /* other than a constant */
	bool is_lost;
};

/* A build with assertions reports one with its text, file and line. */
static bool is_assertion(const struct routine *routine, const struct call *call)
{
	for (uint32_t i = 0; i < 3; i++)
		if (call_argument(routine, call, i)->code != IR_CONSTANT)
			return false;
	return true;
}

static void note_access(const struct routine *routine, const struct node *access,
                        struct traits *traits)
{
	if (access->code == IR_STORE)
		traits->sets_element |= routine_node(routine, access->b)->code == NODE_ENTRY &&
		                        routine_node(routine, access->a)->code == IR_ADD;
	if (access->code != IR_LOAD)
		return;
	const struct memory_place *place = &routine->places.items[access->c];
	const struct node *base = routine_node(routine, place->base);

	if (place->offset <= LOWEST_CLASS_FLAGS)
		return;
	traits->reads_flags |= base->code == NODE_ENTRY && !base->number;
	traits->counts_interfaces |= access->size == 2 && base->code == IR_LOAD && !base->number &&
	                             routine_node(routine, base->a)->code == NODE_ENTRY;
}

static struct traits traits_of(const struct routine *routine)
{
	struct traits traits = { 0 };

	for (size_t i = 0; i < routine->calls.count; i++) {
		const struct call *call = &routine->calls.items[i];

		traits.indirect_calls += call->key == NONE;
		const struct block *block =
			&routine->blocks.items[routine_node(routine, call->node)->block];

		traits.direct_calls +=
			call->key != NONE && !call->is_empty && !is_assertion(routine, call) &&
			!(block->exit >= EXIT_STOP && block_last_call(routine, block) == call);
		traits.calls_method |= call->kind == CALL_DIRECT;
	}
	for (size_t i = 0; i < routine->places.count; i++)
		traits.has_globals |= routine->places.items[i].kind == PLACE_GLOBAL ||
		                      place_is_in_table(routine->game, &routine->places.items[i]);
	for (size_t i = 0; i < routine->effects.count; i++)
		note_access(routine, routine_node(routine, routine->effects.items[i]), &traits);
	for (size_t i = 0; i < routine->blocks.count; i++) {
		const struct block *block = &routine->blocks.items[i];

		traits.has_loop |= block->closes_loop && block->exit != EXIT_NONE;
		traits.returns |= block->exit == EXIT_RETURN;
		traits.branches += block->exit == EXIT_BRANCH;
		traits.has_result |= block->exit == EXIT_RETURN && block->value != IR_NONE &&
		                     routine_node(routine, block->value)->code != IR_CONSTANT;
		/* Code that ends right after a call has not lost its way. */
		traits.is_lost |= block->exit == EXIT_LOST &&
		                  (game_is_wasm(routine->game) || !block_last_call(routine, block));
	}
	return traits;
}

static bool could_be_check(const struct analysis *an, struct traits traits)
{
	return !traits.is_lost && !traits.has_loop && !traits.reads_flags &&
	       traits.branches <= CHECK_BRANCH_LIMIT && !traits.indirect_calls &&
	       !an->lifted.cases.count && !an->lifted.unknown_count &&
	       an->lifted.instruction_count <= CHECK_LIMIT &&
	       traits.direct_calls <= CHECK_CALL_LIMIT;
}

static bool is_worth_copying(const struct analysis *an, struct traits traits)
{
	size_t size = an->lifted.ops.count;

	if (traits.is_lost || an->lifted.cases.count)
		return false;
	if (an->routine.uses.count || traits.calls_method)
		return size <= GENERATED_LIMIT;

	/* A dispatcher that searches the interfaces asks once more if the method is generic. */
	unsigned call_limit = SMALL_CALL_LIMIT + (traits.has_loop && (traits.indirect_calls ||
	                                                              traits.counts_interfaces));

	if (traits.has_globals || an->lifted.unknown_count || traits.direct_calls > call_limit)
		return false;
	if (traits.indirect_calls)
		return traits.indirect_calls <= DISPATCHER_CALL_LIMIT && size <= DISPATCHER_LIMIT;
	if (traits.has_loop)
		return traits.counts_interfaces && traits.direct_calls && size <= DISPATCHER_LIMIT;
	return size <= SMALL_LIMIT;
}

static bool computes_reals(const struct lifted *lifted)
{
	for (size_t i = 0; i < lifted->ops.count; i++) {
		const struct ir_op *op = &lifted->ops.items[i];

		if ((op->code >= IR_REAL_ADD && op->code <= IR_CONVERT) ||
		    (op->code == IR_MATH && op->detail < IR_LEADING_ZEROS))
			return true;
	}
	return false;
}

static struct summary summarise(const struct game *game, struct function function)
{
	struct analysis *an = analysis_acquire(game);
	struct summary summary = { .treatment = LIFT_CALL };

	if (!an)
		return summary;
	const struct routine *routine = analysis_run(
		an, (struct analysis_subject){ function, .size_limit = SUMMARY_BODY_LIMIT },
		ANALYSE_ALONE);
	struct traits traits = traits_of(routine);

	if (routine->blocks.count && !routine->is_past_budget) {
		if (!traits.is_lost && (!traits.returns || an->runs_into_next_function))
			summary.treatment = LIFT_CALL_FOR_GOOD;
		else if (is_worth_copying(an, traits))
			summary.treatment = LIFT_COPY;
		summary.is_tiny = summary.treatment == LIFT_COPY && !routine->uses.count &&
		                  routine->calls.count <= 1 &&
		                  routine->effects.count <= TINY_EFFECT_LIMIT;
		summary.can_be_copied = !traits.is_lost && !an->lifted.cases.count &&
		                        an->lifted.ops.count <= GENERATED_LIMIT;
		summary.could_be_check = could_be_check(an, traits);
		summary.sets_element = traits.sets_element && !traits.has_globals;
		summary.gives_nothing = game_is_wasm(game) && !traits.is_lost && !traits.has_result;
		summary.may_be_math = !routine->uses.count && !traits.calls_method &&
		                      (game_is_wasm(game) || computes_reals(&an->lifted));
		summary.popped = (uint16_t)an->popped;
	}
	analysis_release(an);
	return summary;
}

struct summary summary_of(const struct game *game, struct function function)
{
	static struct lazy_kind kind = ANSWERS_KIND;
	struct answers *answers = game_index(game, &kind);
	struct summary summary = { .treatment = LIFT_CALL };

	if (function.key != NONE &&
	    !answers_get(answers, function.key, &summary, sizeof(summary))) {
		summary = summarise(game, function);
		answers_put(answers, function.key, &summary, sizeof(summary));
	}
	return summary;
}
