#include "code/analysis/builder.h"

#include "base/threads/answers.h"
#include "binary/wasm/wasm.h"
#include "code/analysis/calls/summary.h"
#include "code/functions/helpers.h"
#include "code/functions/thunks.h"
#include "code/runtime/icalls.h"
#include "code/runtime/throwers.h"

enum {
	METHOD_GAP_LIMIT = 2048, /* bytes */
	/* Copies bring in further copies, so their operations are bounded by the method's own size.
	 */
	COPIED_PER_BYTE = 24,
	SPARE_COPIED = 4096,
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
	struct math_function math = { .form = MATH_NONE };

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

/* Linkers keep generated code together, so this is such code too. WebAssembly has no such order. */
static bool is_among_methods(const struct game *game, uint32_t key)
{
	uint32_t before = function_index_floor(game, key);
	uint32_t after = function_index_next(game, key);

	return !game_is_wasm(game) && before != NONE && after != NONE &&
	       after - before <= METHOD_GAP_LIMIT;
}

/* A check is a short function with a way round its failure: `if (!ok) Raise(GetException())`. */
static void know_thrower(const struct game *game, struct callee *callee, struct summary summary)
{
	struct thrower thrower = thrower_of(game, callee->function);

	if (thrower.never_returns) {
		callee->treatment = LIFT_CALL_FOR_GOOD;
		callee->helper = HELPER_NONE;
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
	if (wants_body(an) && voted == MAP_ABSENT && icall == NONE && !callee->is_empty &&
	    !callee->math.form && summary.treatment == LIFT_CALL && summary.can_be_copied &&
	    is_among_methods(game, callee->function.key))
		callee->treatment = LIFT_COPY;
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

	if (treatment == LIFT_COPY &&
	    (an->subject.is_plain ||
	     an->lifted.ops.count > COPIED_PER_BYTE * an->body_size + SPARE_COPIED))
		return LIFT_CALL;
	if (treatment == LIFT_COPY) {
		/* A WebAssembly stub may drop the result, so it is copied with what it calls. */
		*ret = callee_body(an->game, game_is_wasm(an->game) ? body_of_call(an->game, target)
		                                                    : callee->function);
		ret->bytes = span_first(ret->bytes, SUMMARY_BODY_LIMIT);
	}
	return treatment;
}
