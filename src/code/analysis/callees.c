#include "code/analysis/builder.h"

#include "base/threads/answers.h"
#include "binary/wasm/wasm.h"
#include "code/functions/helpers.h"
#include "code/functions/thunks.h"
#include "code/runtime/icalls.h"
#include "code/runtime/throwers.h"

enum {
	/* Bytes of a function that are looked at to judge it. */
	SUMMARY_BODY_LIMIT = 4096,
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

	TINY_EFFECT_LIMIT = 3,
};

struct summary {
	uint8_t treatment; /* an enum lift_treatment */
	bool is_tiny;
	bool could_be_check;
	bool sets_element;
	bool gives_nothing;
	bool may_be_math;
	uint16_t popped;
};

struct traits {
	unsigned direct_calls; /* that return, and do something */
	unsigned indirect_calls;
	unsigned branches;
	bool calls_method;
	bool has_loop;
	bool has_globals;
	bool sets_element; /* it stores at an index */
	bool reads_flags;  /* of its first argument, as one that initialises a class does */
	bool returns;

	bool has_result; /* other than a constant */
	bool is_lost;
};

static const struct {
	const char *name;
	enum helper_kind helper;
	enum lift_treatment treatment;
} imports[] = {
	{ "memcpy", HELPER_COPY, LIFT_CALL },
	{ "memmove", HELPER_COPY, LIFT_CALL },
	{ "__aeabi_memcpy", HELPER_COPY, LIFT_CALL },
	{ "__aeabi_memcpy4", HELPER_COPY, LIFT_CALL },
	{ "__aeabi_memcpy8", HELPER_COPY, LIFT_CALL },
	{ "__aeabi_memmove", HELPER_COPY, LIFT_CALL },
	{ "__aeabi_memmove4", HELPER_COPY, LIFT_CALL },
	{ "__aeabi_memmove8", HELPER_COPY, LIFT_CALL },
	{ "memset", HELPER_FILL, LIFT_CALL },
	{ "bzero", HELPER_CLEAR, LIFT_CALL },
	{ "__aeabi_memclr", HELPER_CLEAR, LIFT_CALL },
	{ "__aeabi_memclr4", HELPER_CLEAR, LIFT_CALL },
	{ "__aeabi_memclr8", HELPER_CLEAR, LIFT_CALL },
	{ "abort", HELPER_NONE, LIFT_CALL_FOR_GOOD },
	{ "__stack_chk_fail", HELPER_STACK_SMASHED, LIFT_CALL_FOR_GOOD },
	{ "__cxa_throw", HELPER_NONE, LIFT_CALL_FOR_GOOD },
	{ "__cxa_rethrow", HELPER_NONE, LIFT_CALL_FOR_GOOD },
	{ "__cxa_end_cleanup", HELPER_NONE, LIFT_CALL_FOR_GOOD },
	{ "_Unwind_Resume", HELPER_NONE, LIFT_CALL_FOR_GOOD },
	{ "_ZSt9terminatev", HELPER_NONE, LIFT_CALL_FOR_GOOD },
	{ "_CxxThrowException", HELPER_NONE, LIFT_CALL_FOR_GOOD },
};

static bool know_by_name(struct callee *callee, struct span name)
{
	callee->math = math_function_named(name);
	for (size_t i = 0; name.size && i < ARRAY_SIZE(imports); i++)
		/* Old releases of Emscripten put _ before each C name. */
		if (span_is(name, imports[i].name) ||
		    (name.data[0] == '_' && span_is(span_from(name, 1), imports[i].name))) {
			callee->helper = imports[i].helper;
			callee->treatment = imports[i].treatment;
			return true;
		}
	return false;
}

bool callee_import_at(const struct game *game, uint64_t word)
{
	return helpers_import_at(game, word).size;
}

struct callee callee_of_import(const struct game *game, uint64_t word)
{
	struct callee callee = { .function = NO_FUNCTION };

	know_by_name(&callee, helpers_import_at(game, word));
	return callee;
}

struct lift_body callee_body(const struct game *game, struct function function)
{
	return body_locate(game, function, thunks_next(game, function.key));
}

/* A build with assertions reports one with its text, file and line. */
static bool is_assertion(const struct routine *routine, const struct call *call)
{
	for (uint32_t i = 0; i < 3; i++)
		if (call_argument(routine, call, i)->code != IR_CONSTANT)
			return false;
	return true;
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
	for (size_t i = 0; i < routine->effects.count; i++) {
		const struct node *load = routine_node(routine, routine->effects.items[i]);
		traits.sets_element |= load->code == IR_STORE &&
		                       routine_node(routine, load->b)->code == NODE_ENTRY &&
		                       routine_node(routine, load->a)->code == IR_ADD;
		const struct node *base = routine_node(
			routine,
			load->code == IR_LOAD ? routine->places.items[load->c].base : IR_NONE);

		traits.reads_flags |= base->code == NODE_ENTRY && !base->number &&
		                      routine->places.items[load->c].offset > LOWEST_CLASS_FLAGS;
	}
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
	unsigned call_limit = SMALL_CALL_LIMIT + (traits.has_loop && traits.indirect_calls);

	if (traits.has_globals || an->lifted.unknown_count || traits.direct_calls > call_limit)
		return false;
	if (traits.indirect_calls)
		return traits.indirect_calls <= DISPATCHER_CALL_LIMIT && size <= DISPATCHER_LIMIT;
	return !traits.has_loop && size <= SMALL_LIMIT;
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
		                  routine->effects.count <= TINY_EFFECT_LIMIT;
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

static struct summary summary_of(const struct game *game, struct function function)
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

static bool gives_real(const struct game *game, struct function function)
{
	struct wasm_signature signature;

	return !game_is_wasm(game) ||
	       (wasm_function_signature(game->binary, function.key, &signature) &&
	        signature.params.size <= 2 &&
	        (span_is(signature.results, "\x7d") || span_is(signature.results, "\x7c")));
}

static struct math_function math_of(const struct game *game, struct function function)
{
	static struct lazy_kind kind = ANSWERS_KIND;
	struct answers *answers = game_index(game, &kind);
	struct math_function math = { MATH_NONE };

	if (gives_real(game, function) &&
	    !answers_get(answers, function.key, &math, sizeof(math))) {
		math = math_function_by_trial(game, function);
		answers_put(answers, function.key, &math, sizeof(math));
	}
	return math;
}

static bool is_copied(const struct analysis *an, uint32_t key)
{
	for (unsigned i = 0; i < an->copied_count; i++)
		if (an->copied[i] == key)
			return true;
	return false;
}

void callee_copy_if_tiny(struct analysis *an, const struct callee *callee)
{
	if (an->copied_count == ARRAY_SIZE(an->copied) || is_copied(an, callee->function.key) ||
	    !summary_of(an->game, callee->function).is_tiny)
		return;
	an->copied[an->copied_count++] = callee->function.key;
	an->must_lift_again = true;
}

static void know_listed(const struct analysis *an, struct callee *callee)
{
	const struct game *game = an->game;
	uint32_t first = owners_at(callee->owners, 0);

	callee->entries = owners_entries(game, callee->function.key);
	if (callee->owners.count == 1 && !method_is_generic(game, first))
		callee->only = managed_method_of(game, first, MANAGED_NO_SCOPE);
	/* A compiler that sees such a method's body puts nothing after its calls. */
	if (an->depth != ANALYSE_ALONE && !game_is_wasm(game) &&
	    span_starts_with(member_name(game->metadata, MEMBER_METHOD, first), "Throw") &&
	    summary_of(game, callee->function).treatment == LIFT_CALL_FOR_GOOD)
		callee->treatment = LIFT_CALL_FOR_GOOD;
}

/* A check is a short function with a way round its failure: `if (!ok) Raise(GetException())`. */
static void know_thrower(const struct game *game, struct callee *callee, struct summary summary)
{
	struct thrower thrower = thrower_of(game, callee->function);

	if (thrower.never_returns) {
		callee->treatment = LIFT_CALL_FOR_GOOD;
	} else if ((thrower.may_fail || summary.sets_element) && summary.could_be_check) {
		callee->treatment = LIFT_COPY;
		callee->helper = HELPER_NONE;
	}
}

static void know_unlisted(const struct analysis *an, struct callee *callee)
{
	const struct game *game = an->game;

	if (know_by_name(callee, helpers_linked_name(game, callee->pointer, callee->pic_base)) ||
	    an->depth == ANALYSE_ALONE)
		return;
	uint32_t voted = map_get(&an->runtime->helpers, callee->function.key);

	if (voted == MAP_ABSENT && helpers_is_import(game, callee->pointer, callee->pic_base))
		return;
	struct summary summary = summary_of(game, callee->function);
	bool may_be_icall = voted == MAP_ABSENT && an->depth != ANALYSE_SAMPLE &&
	                    !callee->is_empty && summary.treatment != LIFT_CALL_FOR_GOOD;
	uint32_t icall = may_be_icall ? icalls_method_of(game, callee->function.key) : NONE;

	callee->treatment = summary.treatment;
	callee->popped = summary.popped;
	callee->gives_nothing = summary.gives_nothing;
	if (wants_body(an) && summary.may_be_math && !callee->math.form)
		callee->math = math_of(game, callee->function);
	if (wants_body(an) && callee->math.form) {
		callee->treatment = LIFT_CALL;
	} else if (callee->is_empty) {
		callee->helper = HELPER_NOTHING;
		callee->treatment = LIFT_CALL;
	} else if (voted != MAP_ABSENT) {
		callee->helper = (uint8_t)voted;
		callee->treatment =
			voted & HELPER_NEVER_RETURNS ? LIFT_CALL_FOR_GOOD : callee->treatment;
	} else if (icall == ICALL_COPY) {
		callee->helper = HELPER_COPY;
		callee->treatment = LIFT_CALL;
	} else if (icall != NONE) {
		callee->only = managed_method_of(game, icall, MANAGED_NO_SCOPE);
		callee->treatment = LIFT_CALL;
	}
	/* A cast takes what `as` takes, so the survey cannot tell the two apart. */
	if (wants_body(an) && !callee->only && (!callee->helper || callee->helper == HELPER_AS))
		know_thrower(game, callee, summary);
}

static uint8_t level_of(const struct analysis *an)
{
	return (uint8_t)(1 + an->depth);
}

const struct callee *callee_find(struct analysis *an, uint64_t pointer, uint64_t pic_base)
{
	const struct game *game = an->game;
	struct callee_cache *cache = &an->callees;
	struct callee *row = &cache->rows[(hash_spread(pointer) >> 40) % ARRAY_SIZE(cache->rows)];

	if (row->level == level_of(an) && row->pointer == pointer && row->pic_base == pic_base)
		return row;
	struct callee callee = { .pointer = pointer, .pic_base = pic_base, .level = level_of(an) };

	for (unsigned hops = 0;; hops++) {
		callee.function = body_of_call(game, pointer);
		callee.owners = owners_find(game, callee.function.key);
		if (callee.owners.count || hops == BODY_STUB_LIMIT ||
		    !stubs_follow(game->binary, pointer, pic_base, &pointer))
			break;
	}
	callee.is_empty = body_is_empty(game, callee.function);
	if (callee.owners.count)
		know_listed(an, &callee);
	else
		know_unlisted(an, &callee);
	if (memory_failures())
		callee.level = 0;
	*row = callee;
	return row;
}

enum lift_treatment callee_treat(void *context, uint64_t target, struct lift_body *ret)
{
	struct analysis *an = context;
	const struct callee *callee = callee_find(an, target, 0);

	enum lift_treatment treatment =
		is_copied(an, callee->function.key) ? LIFT_COPY : callee->treatment;

	if (treatment == LIFT_COPY && an->subject.is_plain)
		return LIFT_CALL;
	if (treatment == LIFT_COPY) {
		/* A WebAssembly stub may drop the result, so it is copied with what it calls. */
		*ret = callee_body(an->game, game_is_wasm(an->game) ? body_of_call(an->game, target)
		                                                    : callee->function);
		ret->bytes = span_first(ret->bytes, SUMMARY_BODY_LIMIT);
	}
	return treatment;
}
