/* The branches that lead to a choice, a store or a `return`, as one expression with `?:`. */
#include "code/decompile/inlined/values.h"

enum {
	STEP_LIMIT = 32
};

struct gating {
	struct values *values;
	const struct definition *choice; /* NULL for what is returned */
	/* If the expression is to replace all that follows this block; else NULL. */
	const struct graph_block *start;
	unsigned steps_left;
	struct outcome *outcome; /* if a store may end each path */
};

/* Stands for the value on a path that goes past a choice's home, where any will do. */
static struct syntax any_value;

/* The store that each path ends with, to one place and on the way to one block. */
static bool is_common_store(struct gating *g, const struct graph_block *block,
                            const struct syntax *statement)
{
	const struct syntax *rest = statement->next;
	struct graph_block *join = block->exit == GRAPH_JUMP ? block->successors[0] : NULL;
	struct outcome *outcome = g->outcome;

	if (!outcome || outcome->choice || statement->kind != SYNTAX_ASSIGN ||
	    statement->first->kind == SYNTAX_VARIABLE ||
	    (join ? rest || g->values->choices[join->order]
	          : !syntax_is(rest, SYNTAX_RETURN) || rest->first))
		return false;
	if (!outcome->place) {
		outcome->place = statement->first;
		outcome->join = join;
	}
	return outcome->join == join && values_same(g->values, outcome->place, statement->first);
}

static const struct syntax *first_effect(struct gating *g, const struct graph_block *block)
{
	SYNTAX_EACH (statement, block->statements) {
		workshop_spend(g->values->shop, 1);
		if (statement->kind == SYNTAX_RETURN || statement_is_erased(statement))
			continue;
		if (!syntax_assigned(statement) ||
		    effects_are_visible(effects_of(g->values->shop, statement->first->next)))
			return statement;
	}
	return NULL;
}

static const struct setting *setting_in(struct gating *g, const struct graph_block *block)
{
	const struct setting *each = g->choice ? g->choice->settings : NULL;

	for (; each && each->spot.block != block; each = each->next)
		workshop_spend(g->values->shop, 1);
	return each;
}

static struct syntax *gate_from(struct gating *g, const struct graph_block *block)
{
	struct workshop *shop = g->values->shop;
	const struct graph_block *home = g->choice ? g->choice->home.block : NULL;

	if (!g->steps_left || block == home)
		return NULL;
	g->steps_left--;
	const struct syntax *effect = g->start && block != g->start ? first_effect(g, block) : NULL;

	if (effect)
		return is_common_store(g, block, effect) ? effect->first->next : NULL;
	if (home && (block->order > home->order || block->exit == GRAPH_END))
		return g->start ? NULL : &any_value;
	const struct setting *setting = setting_in(g, block);
	const struct syntax *last =
		block->exit == GRAPH_END ? syntax_last(block->statements) : NULL;

	if (setting)
		return !statement_is_erased(setting->spot.statement) &&
		                       value_is_pure(g->values, spot_value(setting->spot))
		               ? spot_value(setting->spot)
		               : NULL;
	if (block->exit != GRAPH_JUMP && block->exit != GRAPH_BRANCH)
		return last && last->kind == SYNTAX_RETURN ? last->first : NULL;
	if (block->successors[0]->is_loop_head ||
	    block->successors[block->successor_count - 1]->is_loop_head)
		return NULL;
	struct syntax *then = gate_from(g, block->successors[0]);

	if (!then || block->exit == GRAPH_JUMP)
		return then;
	struct syntax *otherwise = gate_from(g, block->successors[1]);

	if (!otherwise || otherwise == then || then == &any_value)
		return otherwise;
	if (otherwise == &any_value)
		return then;
	if (!value_is_pure(g->values, block->value))
		return NULL;
	return syntax_conditional(shop, syntax_take(shop, block->value), syntax_take(shop, then),
	                          syntax_take(shop, otherwise));
}

struct syntax *value_gated(struct values *values, const struct syntax *node)
{
	struct syntax *value = value_behind(values, node);
	struct definition *choice = definition_with(values, value, ORIGIN_CHOICE);

	if (!choice || choice->home.block->is_loop_head)
		return value;
	if (!choice->is_gated)
		choice->gate =
			gate_from(&(struct gating){ values, choice, .steps_left = STEP_LIMIT },
		                  choice->home.block->dominator);
	choice->is_gated = true;
	return choice->gate && choice->gate != &any_value ? choice->gate : value;
}

struct syntax *values_returned(struct values *values)
{
	const struct graph_block *entry = values->graph->entry;

	return gate_from(&(struct gating){ values, NULL, entry, STEP_LIMIT, NULL }, entry);
}

bool outcome_find(struct values *values, struct graph_block *block, struct outcome *ret)
{
	const struct graph_block *end = block;

	*ret = (struct outcome){ .block = block };
	if (block->exit != GRAPH_BRANCH)
		return false;
	for (unsigned i = 0;
	     i < STEP_LIMIT / 4 && end->successor_count && graph_dominates(block, end); i++)
		end = end->successors[0];
	if (!graph_dominates(block, end) && (ret->choice = values->choices[end->order])) {
		ret->join = ret->choice->home.block;
		if (ret->choice->next_choice || end->is_loop_head)
			return false;
	}
	ret->value =
		gate_from(&(struct gating){ values, ret->choice, block, STEP_LIMIT, ret }, block);
	return syntax_is(ret->value, SYNTAX_CONDITIONAL) && ret->value->type->code != TYPE_BOOL &&
	       ret->value->type->form != HELD_OBJECT &&
	       (!ret->place || (ret->place->type == ret->value->type &&
	                        values_reach(values, ret->place, (struct spot){ block, NULL })));
}

void outcome_replace(struct values *values, const struct outcome *outcome, struct syntax *value)
{
	struct workshop *shop = values->shop;
	struct graph_block *block = outcome->block;
	struct spot last = spot_before(shop, (struct spot){ block, NULL });

	if (outcome->choice || outcome->place) {
		struct syntax *place = outcome->place
		                               ? syntax_copy(shop, outcome->place)
		                               : syntax_variable(shop, outcome->choice->variable);

		last = values_add_after(values, last, syntax_assign(shop, place, value));
		value = NULL;
	}
	if (outcome->join) {
		graph_set_jump(values->graph, block, outcome->join);
		return;
	}
	values_add_after(values, last, syntax_new(shop, SYNTAX_RETURN, NULL, value, NULL));
	block->exit = GRAPH_END;
	block->value = NULL;
	block->successor_count = 0;
}
