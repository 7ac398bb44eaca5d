#include "code/decompile/lowered/lowered.h"

static struct syntax *plainer_choice(struct values *values, const struct syntax *node)
{
	return (node->type->form == HELD_REAL ? rounding_of : conversion_of)(values, node);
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

static bool type_delegate_sums(struct values *values)
{
	bool has_changed = false;

	for (uint32_t i = 0; i < values->graph->count; i++)
		SYNTAX_EACH (statement, values->graph->blocks[i]->statements)
			if (syntax_assigned(statement))
				has_changed |= delegates_type_sum(
					values,
					(struct spot){ values->graph->blocks[i], statement });
	return has_changed;
}

void lowered_restore_values(struct values *ret, struct graph *graph)
{
	graph_tidy(graph);
	values_survey(ret, graph);
	bool has_sums = type_delegate_sums(ret);

	if (lists_restore(ret) || has_sums) {
		values_sweep(ret);
		graph_order(graph);
		graph_tidy(graph);
		values_survey(ret, graph);
	}
	for (uint32_t i = graph->count; i--;)
		restore_block(ret, graph->blocks[i]);
	if (!ret->has_erased)
		return;
	values_sweep(ret);
	graph_tidy(graph);
	values_survey(ret, graph);
}
