/* Which order of two operands is likelier to match, by what the slots are bound to so far. */
#include "code/decompile/inlined/match.h"

enum {
	LIKENESS_DEPTH = 3
};

/* What a variable stands for, even if it is loaded. */
static const struct syntax *source_of(struct values *values, const struct syntax *node)
{
	const struct definition *load;

	node = value_behind(values, node);
	load = definition_with(values, node, ORIGIN_LOAD);
	return load && !statement_is_erased(load->home.statement) ? spot_value(load->home) : node;
}

/* How much two values look like the same work on two fields of one struct. */
static int likeness(struct values *values, const struct syntax *a, const struct syntax *b,
                    unsigned depth)
{
	a = source_of(values, a);
	b = source_of(values, b);
	if (a->kind != b->kind || a->op != b->op)
		return 0;
	if (a->kind == SYNTAX_VARIABLE)
		return 4 * (definition_of(values, a->variable)->home.block ==
		            definition_of(values, b->variable)->home.block);
	if (a->kind == SYNTAX_FIELD)
		return a->first && b->first && values_same(values, a->first, b->first) ? 8 : 0;
	if (a->kind != SYNTAX_BINARY || !depth)
		return 1;
	a = a->first;
	b = b->first;
	int straight =
		likeness(values, a, b, depth - 1) + likeness(values, a->next, b->next, depth - 1);
	int crossed =
		likeness(values, a, b->next, depth - 1) + likeness(values, a->next, b, depth - 1);

	return 1 + MAXIMUM(straight, crossed) / 2;
}

static int affinity(struct match *m, const struct form *form, const struct syntax *node)
{
	int score = form->lanes == value_summary(m->values, node).lanes;

	for (unsigned i = 0; form->kind == SYNTAX_VARIABLE && form->field && i < LANE_LIMIT; i++)
		if (m->slots[form->slot].lanes[i])
			return score + 2 * likeness(m->values, m->slots[form->slot].lanes[i], node,
			                            LIKENESS_DEPTH);
	return score;
}

/* All else being equal, the first argument is what was worked out first. */
bool match_prefers_swapped(struct match *m, const struct form *form, const struct syntax *node)
{
	int straight = affinity(m, form, node) + affinity(m, form->next, node->next);
	int crossed = affinity(m, form, node->next) + affinity(m, form->next, node);

	if (straight != crossed)
		return crossed > straight;
	uint64_t first = value_summary(m->values, node).age;
	uint64_t second = value_summary(m->values, node->next).age;

	if (first == second || form->slot == form->next->slot)
		return false;
	/* Parameters come after what is loaded or called, and constants last. */
	bool is_timed = first > UINT32_MAX && second > UINT32_MAX;
	bool are_given = first && first <= UINT32_MAX && second && second <= UINT32_MAX;

	return (is_timed || are_given ? first < second : first > second) !=
	       (form->slot < form->next->slot);
}
