/*
 * Which method a direct call means. A linker folds functions with the same code into one, and the
 * instances of a generic method share theirs. The MethodInfo that is passed names a generic one;
 * of the others, those are ruled out that the arguments or the assembly's references do not fit.
 */
#include "code/analysis/calls/rank.h"

#include "game/managed/image_reach.h"
#include "game/runtime/rgctx.h"
#include "game/types/definition.h"

enum {
	PEEKED_WORDS = 8,
	CANDIDATE_LIMIT = 8,
	OWNER_LIMIT = 8192,
};

struct choice {
	unsigned rank;
	uint32_t count;
	uint32_t rows[CANDIDATE_LIMIT];
	const struct managed_method *compiled; /* the likeliest */
	bool results_differ;
	bool signatures_differ;
	bool has_reachable; /* the caller can name at least one of the owners */
};

static const struct managed_method *method_of_entry(const struct game *game,
                                                    struct function_entry entry)
{
	if (entry.role == ROLE_METHOD)
		return managed_method_of(game, entry.row, MANAGED_NO_SCOPE);
	return managed_method_named(
		game, (struct reference){ REFERENCE_SPEC, instance_at(game, entry.row).spec },
		MANAGED_NO_SCOPE);
}

/* The method's own code among those of a body. */
static const struct managed_method *compiled_form(struct analysis *an, const struct callee *callee,
                                                  uint32_t row)
{
	const struct game *game = an->game;

	if (!method_is_generic(game, row))
		return managed_method_of(game, row, MANAGED_NO_SCOPE);
	for (size_t i = callee->entries.count; i-- && an->steps_left >= 0;) {
		struct function_entry entry = function_entry_at(callee->entries, i);

		if (function_entry_method(game, entry) == row)
			return method_of_entry(game, entry);
		an->steps_left -= i % 16 == 0;
	}
	return NULL;
}

static const struct managed_method *method_passed(struct analysis *an, const struct call_site *site,
                                                  const struct managed_method *compiled)
{
	ir_ref words[LIMIT_MANAGED_PARAMETERS + 2];

	signature_peek(an, site, compiled, words);
	struct fact last = node_at(an, words[1 + compiled->parameter_count])->fact;

	return last.kind == FACT_METHOD && last.method->row == compiled->row ? last.method : NULL;
}

/* The compiler drops the MethodInfo where the callee ignores it, but still fills its slot. */
static const struct managed_method *method_in_slots(struct analysis *an, uint32_t row,
                                                    bool *ret_any)
{
	const struct managed_method *only = NULL;

	*ret_any = false;
	for (size_t i = 0; i < an->routine.uses.count; i++) {
		struct reference target = an->routine.uses.items[i].target;

		if (target.kind != REFERENCE_SPEC || !spend(an, 1) ||
		    spec_method(an->game, target.index) != row)
			continue;
		const struct managed_method *method =
			managed_method_named(an->game, target, MANAGED_NO_SCOPE);

		only = !*ret_any || only == method ? method : NULL;
		*ret_any = true;
	}
	return only;
}

/* The same for generic code, whose contexts list the instances that it calls. */
static const struct managed_method *method_in_context(struct analysis *an, uint32_t row)
{
	const struct game *game = an->game;
	const struct managed_method *caller = an->subject.method;
	bool is_in_slots;
	const struct managed_method *only = method_in_slots(an, row, &is_in_slots);

	for (int is_class = 0; is_class <= 1; is_class++) {
		enum member_kind kind = is_class ? MEMBER_TYPE : MEMBER_METHOD;
		uint32_t owner = is_class ? caller->owner->row : caller->row;
		struct range entries;

		rgctx_rows(game, kind, owner, &entries);
		for (uint32_t i = 0; i < entries.count && spend(an, 1); i++) {
			struct rgctx entry = rgctx_at(
				game, member_image(game->metadata, kind, owner), entries.first + i);

			if (entry.kind != RGCTX_METHOD || entry.method.kind != REFERENCE_SPEC ||
			    spec_method(game, entry.method.index) != row)
				continue;
			const struct managed_method *method = managed_method_named(
				game, entry.method, managed_method_scope(caller));

			if (is_in_slots && method != only)
				return NULL;
			only = method;
			is_in_slots = true;
		}
	}
	return only;
}

static bool have_one_signature(const struct managed_method *one, const struct managed_method *other)
{
	if (one->is_static != other->is_static || one->parameter_count != other->parameter_count ||
	    one->result != other->result)
		return false;
	for (uint32_t i = 0; i < one->parameter_count; i++)
		if (one->parameters[i] != other->parameters[i] &&
		    (one->parameters[i]->form != HELD_OBJECT ||
		     other->parameters[i]->form != HELD_OBJECT))
			return false;
	return one->is_static || one->owner == other->owner ||
	       (one->owner->form == HELD_OBJECT && other->owner->form == HELD_OBJECT);
}

/* Generic code is compiled with the types of any assembly. */
static bool is_reachable(const struct analysis *an, uint32_t row)
{
	const struct game *game = an->game;
	const struct managed_method *caller = an->subject.method;

	return !caller || caller->arguments || caller->owner->arguments ||
	       image_reaches(game, member_image(game->metadata, MEMBER_METHOD, caller->row),
	                     member_image(game->metadata, MEMBER_METHOD, row));
}

static void consider(struct analysis *an, const struct call_site *site, const struct callee *callee,
                     uint32_t row, struct choice *choice)
{
	const struct game *game = an->game;
	const struct managed_method *caller = an->subject.method;
	bool is_in_slots = true;

	if (!is_reachable(an, row))
		return;
	if (caller && !caller->arguments && !caller->owner->arguments &&
	    method_is_generic(game, row))
		method_in_slots(an, row, &is_in_slots);
	const struct managed_method *method = is_in_slots ? compiled_form(an, callee, row) : NULL;
	unsigned rank = method ? rank_method(an, site, method) : RANK_RULED_OUT;

	choice->has_reachable |= is_in_slots;
	if (rank == RANK_RULED_OUT || rank < choice->rank)
		return;
	if (rank > choice->rank)
		*choice = (struct choice){ .rank = rank, .compiled = method };
	choice->results_differ |= method->result != choice->compiled->result;
	choice->signatures_differ |= !have_one_signature(method, choice->compiled);
	if (span_starts_with(member_name(game->metadata, MEMBER_METHOD, row), "op_"))
		choice->compiled =
			method; /* an operator is written more often than its named twin */
	if (choice->count < CANDIDATE_LIMIT)
		choice->rows[choice->count] = row;
	choice->count++;
}

/* The generic method among the owners whose MethodInfo is passed. */
static const struct managed_method *settle_by_argument(struct analysis *an, struct call_site *site,
                                                       const struct callee *callee)
{
	for (unsigned i = 0; i < PEEKED_WORDS; i++) {
		struct fact word = node_at(an, signature_word(an, site, i))->fact;

		if (word.kind != FACT_METHOD || !owners_include(callee->owners, word.method->row))
			continue;
		const struct managed_method *compiled = compiled_form(an, callee, word.method->row);

		site->call.method = compiled ? method_passed(an, site, compiled) : NULL;
		if (site->call.method)
			return compiled;
	}
	return NULL;
}

static const struct managed_method *settle_by_types(struct analysis *an, struct call_site *site,
                                                    const struct callee *callee)
{
	struct choice choice = { 0 };

	for (uint32_t i = 0; i < callee->owners.count && callee->owners.count <= OWNER_LIMIT; i++)
		consider(an, site, callee, owners_at(callee->owners, i), &choice);
	if (choice.count == 1 || (!choice.count && callee->is_empty))
		return choice.compiled;
	/* A function that no table lists has been folded with these methods. */
	if (!choice.count && !choice.has_reachable && callee->owners.count <= OWNER_LIMIT) {
		site->call.kind = CALL_UNKNOWN;
		site->call.row = NONE;
		return NULL;
	}
	/* Where nothing fits, the types are in doubt, and every method stays. */
	for (uint32_t i = 0; !choice.compiled && i < MINIMUM(callee->owners.count, CANDIDATE_LIMIT);
	     i++)
		choice.rows[i] = owners_at(callee->owners, i);
	choice.count = choice.compiled ? choice.count : callee->owners.count;
	site->call.kind = CALL_SHARED;
	site->call.candidates =
		choice.count <= CANDIDATE_LIMIT ? list_new(an, choice.rows, choice.count) : 0;
	/* A body would show the arguments of whichever came first. */
	if (wants_body(an) && choice.signatures_differ)
		return NULL;
	site->call.method = choice.compiled;
	site->is_result_unsure = choice.results_differ;
	return choice.compiled;
}

/* Without its MethodInfo, an instance is known by the one slot that names it, or by its receiver.
 */
static const struct managed_method *instance_meant(struct analysis *an,
                                                   const struct call_site *site,
                                                   const struct managed_method *compiled)
{
	const struct managed_method *method = method_passed(an, site, compiled);
	ir_ref words[LIMIT_MANAGED_PARAMETERS + 2];
	bool is_in_slots;

	if (method)
		return method;
	signature_peek(an, site, compiled, words);
	struct fact receiver = fact_here(an, words[0]);
	const struct managed_type *type = receiver.kind == FACT_VALUE ? receiver.type : NULL;
	const struct managed_type *owner = managed_ancestor(
		an->game, managed_has_form(type, HELD_ADDRESS) ? type->element : type,
		compiled->owner->row);

	if (owner && !compiled->arguments)
		return managed_method_of(an->game, compiled->row, managed_scope_of(owner));
	if (an->subject.method && method_is_generic(an->game, an->subject.method->row))
		return method_in_context(an, compiled->row);
	return method_in_slots(an, compiled->row, &is_in_slots);
}

/*
 * A function that no table lists can be folded with a single method too: an `_inline` copy, or in
 * old versions a struct's method, which takes an address where a class's takes an object.
 */
static bool is_other_function(struct analysis *an, const struct call_site *site, uint32_t row,
                              const struct managed_method *only)
{
	ir_ref words[LIMIT_MANAGED_PARAMETERS + 2];

	if (!is_reachable(an, row))
		return true;
	if (!only || only->is_static || only->owner->form != HELD_OBJECT ||
	    !game_stores_thunks(an->game))
		return false;
	signature_peek(an, site, only, words);
	return node_at(an, words[0])->code == NODE_FRAME ||
	       (node_at(an, words[0])->code == IR_ADD &&
	        place_along(an, words[0], 0, an->knowledge).kind != PLACE_UNKNOWN);
}

const struct managed_method *settle_call(struct analysis *an, struct call_site *site,
                                         const struct callee *callee)
{
	const struct managed_method *compiled = callee->is_empty ? NULL : callee->only;

	if (callee->owners.count == 1 &&
	    is_other_function(an, site, owners_at(callee->owners, 0), compiled)) {
		site->call.kind = CALL_UNKNOWN;
		return NULL;
	}
	site->call.kind = CALL_DIRECT;
	site->call.method = compiled;
	site->call.row = owners_at(callee->owners, 0);
	if (!compiled && callee->owners.count == 1 && !callee->is_empty)
		compiled = compiled_form(an, callee, site->call.row);
	else if (!compiled && !(compiled = settle_by_argument(an, site, callee)))
		compiled = settle_by_types(an, site, callee);
	if (site->call.kind == CALL_SHARED)
		site->call.row = NONE;
	if (!compiled || site->call.kind == CALL_SHARED)
		return compiled;
	site->call.row = compiled->row;
	if (!site->call.method && method_is_generic(an->game, compiled->row)) {
		site->call.method = instance_meant(an, site, compiled);
		site->call.is_instance_unsure = !site->call.method;
	}
	if (!site->call.method)
		site->call.method = compiled;
	return compiled;
}
