#include "code/decompile/rules/rules.h"

#include "code/decompile/handlers/handlers.h"
#include "code/decompile/inlined/inlined.h"
#include "code/decompile/lowered/lowered.h"

enum {
	ROUND_LIMIT = 24,
	/* Nodes in an ending that is copied to the jumps to it: at once, and if nothing else helps.
	 */
	SHORT_ENDING = 12,
	LONG_ENDING = 36,
};

/* Each rule is tried on the nodes of one kind, in this order. */
static const struct {
	enum syntax_kind kind;
	rule *apply;
} rules[] = {
	{ SYNTAX_BINARY, rule_simplify_comparison },
	{ SYNTAX_BINARY, rule_compare_numbers },
	{ SYNTAX_BINARY, rule_simplify_logic },
	{ SYNTAX_CONDITIONAL, rule_drop_cast_guard },
	{ SYNTAX_CONDITIONAL, rule_simplify_logic },
	{ SYNTAX_UNARY, rule_simplify_logic },
	{ SYNTAX_BINARY, rule_test_flags },
	{ SYNTAX_CAST, rule_drop_delegate_cast },
	{ SYNTAX_AS, rule_drop_delegate_cast },
	{ SYNTAX_IS, rule_drop_delegate_cast },
	{ SYNTAX_ELEMENT, rule_index_span },
	{ SYNTAX_REFERENT, rule_index_span },
	{ SYNTAX_COMPOSE, rule_make_span },

	{ SYNTAX_IF, rule_shape_if },
	{ SYNTAX_IF, rule_drop_cast_guard },
	{ SYNTAX_IF, rule_merge_null_arm },
	{ SYNTAX_IF, rule_choose_value },
	{ SYNTAX_WHILE, rule_shape_loop },
	{ SYNTAX_FOR, rule_make_walk },
	{ SYNTAX_BLOCK, rule_flatten_if },
	{ SYNTAX_BLOCK, rule_coalesce_null },
	{ SYNTAX_BLOCK, rule_drop_repeated_cast },
	{ SYNTAX_BLOCK, rule_fold_temporaries },
	{ SYNTAX_BLOCK, rule_make_initialisers },
	{ SYNTAX_BLOCK, rule_restore_event },
	{ SYNTAX_BLOCK, rule_make_foreach },
	{ SYNTAX_BLOCK, rule_make_using },
	{ SYNTAX_BLOCK, rule_make_for },
	{ SYNTAX_TRY, rule_join_tries },
},
  /* These hide from the others what they look for, so they come when those are done. */
  last_rules[] = {
	{ SYNTAX_CALL, rule_join_strings },
	{ SYNTAX_CALL, rule_add_delegates },
	{ SYNTAX_CALL, rule_spread_params },
	{ SYNTAX_NEW, rule_spread_params },
	{ SYNTAX_BINARY, rule_subtract_product },
	{ SYNTAX_UNARY, rule_negate_operator },
	{ SYNTAX_ASSIGN, rule_compound_assignment },
	{ SYNTAX_CALL, rule_compound_assignment },
	{ SYNTAX_BLOCK, rule_fold_target },
	{ SYNTAX_BINARY, rule_round_bound },
	{ SYNTAX_BINARY, rule_include_bounds },
	{ SYNTAX_BLOCK, rule_skip_null },
	{ SYNTAX_BLOCK, rule_assign_in_test },
};

enum stage {
	STAGE_EXPRESSIONS,
	STAGE_ALL,
	STAGE_LAST,
};

static bool apply_below(struct workshop *shop, struct syntax *node, enum stage stage)
{
	size_t count = stage == STAGE_LAST ? ARRAY_SIZE(last_rules) : ARRAY_SIZE(rules);
	bool has_changed = false;

	if (!node->first)
		return false;
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		has_changed |= apply_below(shop, child, stage);
	workshop_leave(shop);
	if (stage == STAGE_EXPRESSIONS && node->kind >= SYNTAX_BLOCK)
		return has_changed;
	for (size_t i = 0; i < count; i++)
		if (node->kind == (stage == STAGE_LAST ? last_rules : rules)[i].kind)
			has_changed |=
				(stage == STAGE_LAST ? last_rules : rules)[i].apply(shop, node);
	return has_changed;
}

bool rules_apply_to_expressions(struct workshop *shop, struct syntax *node)
{
	return apply_below(shop, node, STAGE_EXPRESSIONS);
}

void rules_apply(struct workshop *shop, struct syntax *body)
{
	bool has_changed = true;

	for (unsigned round = 0; has_changed && round < ROUND_LIMIT; round++) {
		bool has_labels = syntax_contains(shop, body, SYNTAX_LABEL);

		has_changed = jumps_remove(shop, body, 0);
		has_changed |= has_labels && jumps_remove(shop, body, SHORT_ENDING);
		syntax_forget_counts(shop);
		syntax_count(shop, body, 1);
		has_changed |= apply_below(shop, body, STAGE_ALL);
		if (has_labels && !has_changed)
			has_changed = gotos_lower(shop, body, false) ||
			              jumps_remove(shop, body, LONG_ENDING) ||
			              gotos_lower(shop, body, true);
	}
	syntax_forget_counts(shop);
	syntax_count(shop, body, 1);
	apply_below(shop, body, STAGE_LAST);
	inlined_restore_accessors(shop, body);
	conversions_hide(shop, body);
}
