/*
 * The ways out of a `try`. A plain `return` goes inside. For any other but the most usual one, the
 * `try` sets a variable, which is tested after it.
 */
#include "code/decompile/handlers/private.h"

static bool is_plain_return(const struct try_plan *attempt, const struct graph_block *atom)
{
	const struct syntax *ending = statement_of(atom);

	if (!syntax_is(ending, SYNTAX_RETURN) || !ending->first)
		return syntax_is(ending, SYNTAX_RETURN);
	return !effects_of(attempt->shop, ending->first).reads &&
	       syntax_is_harmless(attempt->shop, ending->first) &&
	       !(attempt->is_finally && finally_touches(attempt, ending->first, false));
}

static struct graph_block *with_statements(struct graph *graph, const struct syntax *block,
                                           struct graph_block *next)
{
	uint32_t count;
	struct syntax **statements = syntax_children(graph->shop, block, &count);

	while (count--)
		next = atom_new(graph, syntax_copy(graph->shop, statements[count]), next);
	return next;
}

static struct way_out *way_to(struct ways *ways, struct graph_block *target)
{
	struct workshop *shop = ways->attempt->shop;
	struct way_out **link = &ways->first;

	for (; *link && !atoms_are_alike(shop, (*link)->target, target); link = &(*link)->next)
		workshop_spend(shop, 1);
	if (!*link) {
		*link = workshop_new(shop, struct way_out, 1);
		(*link)->target = target;
		(*link)->is_return = is_plain_return(ways->attempt, target);
	}
	return *link;
}

void ways_add(struct ways *ways, struct part *part, const struct graph_block *from,
              struct graph_block **edge)
{
	struct try_plan *attempt = ways->attempt;
	struct graph *graph = attempt->graph;
	const struct finally_copy *copy = attempt_copy_at(attempt, *edge);
	struct graph_block *target = *edge;
	struct departure *departure = workshop_new(attempt->shop, struct departure, 1);
	struct syntax *before = syntax_block(attempt->shop, NULL);

	if (copy) {
		struct sequel sequel = copy->after->first
		                               ? copy->sequel
		                               : sequel_advance(attempt, from, copy->sequel);

		before = syntax_copy(attempt->shop, copy->before);
		carried_write(attempt->shop, sequel.carried, before);
		target = with_statements(graph, copy->after, sequel.atom);
	}
	struct way_out *way = way_to(ways, atom_past_empty(target));

	*departure = (struct departure){ part, atom_new(graph, NULL, NULL), way->departures };
	way->is_shared |= way->departures && way->departures->part != part;
	way->departures = departure;
	*edge = with_statements(graph, before, departure->atom);
}

/* The higher, the more it looks like what comes after the `try`. */
static unsigned rank_of(const struct way_out *way)
{
	const struct syntax *value = way->is_return ? statement_of(way->target)->first : NULL;

	if (!way->is_return)
		return 4 + way->is_shared;
	if (!value)
		return 3;
	return value->kind == SYNTAX_CONSTANT ? 2 : 0;
}

static struct way_out *usual_way(const struct ways *ways)
{
	struct way_out *best = NULL;

	for (struct way_out *way = ways->first; way; way = way->next)
		if (rank_of(way) > (best ? rank_of(best) : 0))
			best = way;
	/* `try { ...; return true; } catch { return false; }` */
	if (best && rank_of(best) == 2 && !ways->attempt->is_finally && !best->is_shared)
		return NULL;
	return best;
}

static void depart(struct graph *graph, const struct way_out *way, const struct syntax *statement)
{
	for (const struct departure *each = way->departures; each; each = each->next) {
		each->atom->statements->first =
			statement ? syntax_copy(graph->shop, statement) : NULL;
		if (!syntax_is(statement, SYNTAX_RETURN))
			graph_set_jump(graph, each->atom, each->part->end);
	}
}

void ways_connect(struct ways *ways, struct graph_block *start, struct graph_block *whole)
{
	struct graph *graph = ways->attempt->graph;
	struct workshop *shop = graph->shop;
	struct way_out *usual = usual_way(ways);
	struct graph_block *next = usual ? usual->target : NULL;
	uint32_t others = 0;

	for (const struct way_out *way = ways->first; way; way = way->next)
		others += way != usual && !way->is_return;
	const struct managed_type *type = shop->primitives[others == 1 ? TYPE_BOOL : TYPE_INT];
	struct variable *flag = others ? variable_new(shop, type) : NULL;

	if (flag) {
		flag->is_reassigned = true;
		start->statements->first = syntax_assign(shop, syntax_variable(shop, flag),
		                                         syntax_constant(shop, type, 0));
	}
	for (const struct way_out *way = ways->first; way; way = way->next) {
		if (way == usual || way->is_return) {
			depart(graph, way, way == usual ? NULL : statement_of(way->target));
			continue;
		}
		struct graph_block *test = atom_new(graph, NULL, NULL);

		depart(graph, way,
		       syntax_assign(shop, syntax_variable(shop, flag),
		                     syntax_constant(shop, type, others)));
		graph_set_exit(graph, test, GRAPH_BRANCH, 2);
		test->value = syntax_variable(shop, flag);
		if (type->code != TYPE_BOOL)
			test->value = syntax_operation(shop, OPERATOR_EQUAL, test->value,
			                               syntax_constant(shop, type, others));
		test->successors[0] = way->target;
		test->successors[1] = next;
		next = test;
		others--;
	}
	if (next)
		graph_set_jump(graph, whole, next);
}
