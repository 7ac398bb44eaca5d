#include "code/decompile/lowered/lowered.h"

enum {
	ROUND_LIMIT = 4
};

static struct syntax *plainer_choice(struct values *values, const struct syntax *node)
{
	struct syntax *plainer = rounding_of(values, node);

	if (!plainer)
		plainer = conversion_of(values, node);
	return plainer || node->type->form != HELD_REAL ? plainer : with_bound_inside(values, node);
}

static void restore_below(struct values *values, struct syntax *node, const struct syntax *parent,
                          struct spot spot)
{
	struct syntax *plainer = NULL;

	if (!node->first)
		return;
	if (node->kind == SYNTAX_CONDITIONAL)
		plainer = plainer_choice(values, node);
	else if (syntax_is_comparison(node))
		plainer = truth_of(values, node);
	else if (node->kind == SYNTAX_BINARY || node->kind == SYNTAX_CAST)
		plainer = division_of(values, node);
	if (!plainer)
		plainer = unmasked(values, node);
	if (!plainer)
		plainer = byte_field_of(values, node);
	if (!plainer && node->kind == SYNTAX_BINARY)
		plainer = product_of(values, node, parent);
	if (plainer && values_reach(values, plainer, spot))
		values_replace(values, node, plainer);
	workshop_enter(values->shop);
	SYNTAX_EACH (child, node)
		restore_below(values, child, node, spot);
	workshop_leave(values->shop);
}

static void restore_choice(struct values *values, struct definition *choice)
{
	if (!choice->variable->reads) {
		values_settle_choice(values, choice, NULL);
		return;
	}
	struct syntax *value =
		plainer_choice(values, syntax_variable(values->shop, choice->variable));

	if (!value || !values_reach(values, value, spot_after(choice->home)))
		return;
	values_settle_choice(values, choice, value);
	restore_below(values, value, NULL, choice->home);
}

static void restore_block(struct values *values, struct graph_block *block)
{
	uint32_t count;

	SYNTAX_EACH (statement, block->statements)
		stores_gather(values, statement);
	struct syntax **statements = syntax_children(values->shop, block->statements, &count);

	if (block->value)
		restore_below(values, block->value, NULL, (struct spot){ block, NULL });
	while (count--)
		if (!values_erase_unread(values, statements[count]))
			restore_below(values, statements[count], NULL,
			              (struct spot){ block, statements[count] });
	for (struct definition *choice = values->choices[block->order]; choice;
	     choice = choice->next_choice)
		restore_choice(values, choice);
}

static bool restore_calls(struct values *values)
{
	bool has_changed = false;

	for (uint32_t i = 0; i < values->graph->count; i++)
		SYNTAX_EACH (statement, values->graph->blocks[i]->statements) {
			struct spot spot = { values->graph->blocks[i], statement };

			if (syntax_assigned(statement) && spot_value(spot)->kind == SYNTAX_CALL)
				has_changed |= delegates_type_sum(values, spot) ||
				               strings_restore(values, spot);
		}
	return has_changed;
}

static bool restore_outcomes(struct values *values)
{
	bool has_changed = false;
	struct outcome outcome;

	for (uint32_t i = 0; i < values->graph->count; i++) {
		struct graph_block *block = values->graph->blocks[i];
		struct syntax *value = outcome_find(values, block, &outcome)
		                               ? plainer_choice(values, outcome.value)
		                               : NULL;

		if (value && values_reach(values, value, (struct spot){ block, NULL })) {
			outcome_replace(values, &outcome, value);
			has_changed = true;
		}
	}
	return has_changed;
}

static void survey_again(struct values *values)
{
	values_sweep(values);
	graph_order(values->graph);
	graph_tidy(values->graph);
	values_survey(values, values->graph);
}

void lowered_restore_values(struct values *ret, struct graph *graph)
{
	graph_tidy(graph);
	values_survey(ret, graph);
	bool has_changed = restore_outcomes(ret);

	if (lists_restore(ret) || has_changed)
		survey_again(ret);
	/* A branch that is no longer needed goes, and with it the last use of other values. */
	for (unsigned round = 0; round < ROUND_LIMIT; round++) {
		uint32_t count = graph->count;

		for (uint32_t i = count; i--;)
			restore_block(ret, graph->blocks[i]);
		if (ret->has_erased)
			survey_again(ret);
		if (graph->count == count)
			break;
	}
	if (restore_calls(ret))
		survey_again(ret);
}
