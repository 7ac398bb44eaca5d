/*
 * A field serves several of the programmer's locals, and is cleared when a scope ends. Each set of
 * assignments that reach the same reads gets a variable of its own, so that what nothing reads can
 * go and what is set once can be folded.
 */
#include "code/decompile/flow/liveness.h"
#include "code/decompile/machines/machine.h"

/* One for each assignment, and for each block that a value enters. */
struct web {
	struct web *leader; /* NULL for a leader */
	struct variable *variable;
	bool is_initial; /* it has the value that the variable has at the start */
	uint32_t assignments;
};

struct mention {
	struct syntax *node;
	struct web *web;
	struct mention *next;
};

struct splitter {
	struct liveness liveness;
	struct web ***at_start; /* by block and variable */
	struct web **current;
	struct mention *mentions;
};

static struct web *leader_of(struct web *web)
{
	for (; web->leader; web = web->leader)
		if (web->leader->leader)
			web->leader = web->leader->leader;
	return web;
}

static void unite(struct web *one, struct web *other)
{
	one = leader_of(one);
	other = leader_of(other);
	if (one == other)
		return;
	other->leader = one;
	one->is_initial |= other->is_initial;
	one->assignments += other->assignments;
}

static bool note_mention(struct workshop *shop, struct syntax *node, void *context)
{
	struct splitter *s = context;

	if (node->kind != SYNTAX_VARIABLE || !node->variable->mark)
		return true;
	struct mention *mention = workshop_new(shop, struct mention, 1);
	struct web **web = &s->current[node->variable->mark - 1];

	if (!*web) /* an `out` argument, which is not read */
		*web = workshop_new(shop, struct web, 1);
	*mention = (struct mention){ node, *web, s->mentions };
	s->mentions = mention;
	return true;
}

static void walk(struct splitter *s, const struct graph_block *block)
{
	struct workshop *shop = s->liveness.graph->shop;
	uint32_t count = s->liveness.count;

	memcpy((void *)s->current, (const void *)s->at_start[block->order],
	       count * sizeof(struct web *));
	SYNTAX_EACH (statement, block->statements) {
		const struct variable *variable = syntax_assigned(statement);

		visit_tree(shop, variable ? statement->first->next : statement, note_mention, s);
		if (!variable || !variable->mark)
			continue;
		s->current[variable->mark - 1] = workshop_new(shop, struct web, 1);
		s->current[variable->mark - 1]->assignments = 1;
		note_mention(shop, statement->first, s);
	}
	if (block->value)
		visit_tree(shop, block->value, note_mention, s);
	workshop_spend(shop, (int64_t)block->successor_count * count / 4);
	for (uint32_t n = 0; n < block->successor_count; n++)
		for (uint32_t i = 0; i < count; i++)
			if (s->at_start[block->successors[n]->order][i] && s->current[i])
				unite(s->at_start[block->successors[n]->order][i], s->current[i]);
}

static void rename_all(struct workshop *shop, const struct mention *mentions)
{
	for (; mentions; mentions = mentions->next) {
		struct web *web = leader_of(mentions->web);
		struct variable *old = mentions->node->variable;

		if (web->is_initial || old->role != VARIABLE_LOCAL)
			continue;
		if (!web->variable) {
			web->variable = variable_new(shop, old->type);
			web->variable->given_name = old->given_name;
			web->variable->is_reassigned = web->assignments != 1;
		}
		mentions->node->variable = web->variable;
	}
}

void variables_split(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	struct splitter s = { .liveness = liveness_new(graph) };

	graph_count(graph);
	for (size_t i = 0; i < shop->variables.count; i++) {
		struct variable *variable = shop->variables.items[i];

		variable->is_reassigned |= variable->is_phi;
		variable->is_phi = false;
		if (variable->role == VARIABLE_LOCAL && variable->is_reassigned && variable->writes)
			liveness_follow(&s.liveness, variable);
	}
	if (!liveness_solve(&s.liveness))
		return;
	s.at_start = workshop_new(shop, struct web **, graph->count);
	s.current = workshop_new(shop, struct web *, s.liveness.count);
	for (uint32_t i = 0; i < graph->count; i++) {
		s.at_start[i] = workshop_new(shop, struct web *, s.liveness.count);
		for (uint32_t n = 0; n < s.liveness.count; n++)
			if (liveness_enters(&s.liveness, graph->blocks[i],
			                    s.liveness.variables[n])) {
				s.at_start[i][n] = workshop_new(shop, struct web, 1);
				s.at_start[i][n]->is_initial = !i;
			}
	}
	for (uint32_t i = 0; i < graph->count; i++)
		walk(&s, graph->blocks[i]);
	rename_all(shop, s.mentions);
}
