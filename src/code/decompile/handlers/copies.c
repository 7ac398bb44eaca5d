/*
 * A `finally` runs in the handler, and again on each way out of its `try`. Those copies are
 * compiled from the same text, but with what the compiler knew of each path: a variable may be a
 * constant there, or known not to be null.
 */
#include "code/decompile/handlers/private.h"

enum {
	PAIR_LIMIT = 32,
	EXPANSION_LIMIT = 64,
	END_LIMIT = 64,
};

/* A variable of the handler's copy, and what the other has in its place. */
struct pair {
	struct variable *variable;
	const struct syntax *value;
	bool is_own; /* the `finally` sets it before it reads it */
};

/* What an atom of the handler was last matched with. */
struct partner {
	const struct graph_block *atom;
	const struct carried *carried;
};

struct matcher {
	struct try_plan *attempt;
	struct workshop *shop;
	const struct graph_block *from; /* the one atom that leads to the copy, or NULL */
	struct sequel sequel;
	const struct carried *loads; /* that the normal path makes for the copy */
	struct pair pairs[PAIR_LIMIT];
	unsigned pair_count;
	unsigned expansions;
	unsigned ends;
};

static const struct syntax *definition(const struct try_plan *attempt, const struct syntax *node)
{
	return node->kind == SYNTAX_VARIABLE && node->variable->number < attempt->variable_count
	               ? attempt->definitions[node->variable->number]
	               : NULL;
}

static const struct pair *pair_of(const struct matcher *m, const struct syntax *node)
{
	for (unsigned i = 0; i < m->pair_count; i++)
		if (syntax_is_variable(node, m->pairs[i].variable))
			return &m->pairs[i];
	return NULL;
}

static bool add_pair(struct matcher *m, struct pair pair)
{
	if (m->pair_count == PAIR_LIMIT)
		return false;
	m->pairs[m->pair_count++] = pair;
	return true;
}

static bool is_same(struct matcher *m, const struct syntax *own, const struct syntax *other);

static bool are_same_children(struct matcher *m, const struct syntax *own,
                              const struct syntax *other)
{
	workshop_enter(m->shop);
	for (own = own->first, other = other->first; own && other && is_same(m, own, other);
	     own = own->next)
		other = other->next;
	workshop_leave(m->shop);
	return !own && !other;
}

static bool is_same(struct matcher *m, const struct syntax *own, const struct syntax *other)
{
	own = syntax_uncast(own);
	other = syntax_uncast(other);
	const struct pair *pair = pair_of(m, own);

	if (pair)
		return syntax_equal(m->shop, pair->value, other);
	if (own->kind == SYNTAX_VARIABLE && syntax_is_variable(other, own->variable))
		return add_pair(m, (struct pair){ own->variable, other, false });
	/* The guards set this one for the handler alone. The way out can do the same. */
	if (own->kind == SYNTAX_VARIABLE && own->variable->role == VARIABLE_LOCAL &&
	    own->variable->is_reassigned && own->type->form != HELD_STRUCT &&
	    (other->kind == SYNTAX_CONSTANT || other->kind == SYNTAX_VARIABLE))
		return add_pair(m, (struct pair){ own->variable, other, false });
	if (definition(m->attempt, own) && m->expansions++ < EXPANSION_LIMIT)
		return is_same(m, definition(m->attempt, own), other);
	if (definition(m->attempt, other) && m->expansions++ < EXPANSION_LIMIT)
		return is_same(m, own, definition(m->attempt, other));
	if (own->kind != other->kind || own->op != other->op)
		return false;
	if (own->kind == SYNTAX_RAW || own->kind == SYNTAX_FUNCTION
	            ? strcmp(own->text, other->text) != 0
	            : own->number != other->number)
		return false;
	return are_same_children(m, own, other);
}

static bool is_same_statement(struct matcher *m, const struct syntax *own,
                              const struct syntax *other)
{
	struct variable *variable = syntax_assigned(own);

	m->expansions = 0;
	if (!variable)
		return is_same(m, own, other);
	if (!syntax_assigned(other) || !is_same(m, own->first->next, other->first->next))
		return false;
	const struct pair *pair = pair_of(m, own->first);

	if (pair)
		return syntax_equal(m->shop, pair->value, other->first) &&
		       (pair->is_own || variable == syntax_assigned(other));
	return add_pair(m, (struct pair){ variable, other->first, true });
}

/* A check's guard, a boundary or the like. */
static bool is_blank(const struct graph_block *atom)
{
	return (atom->exit == GRAPH_JUMP || atom->exit == GRAPH_GUARD) &&
	       (!statement_of(atom) || is_boundary(statement_of(atom)));
}

static bool defines(const struct try_plan *attempt, const struct graph_block *atom)
{
	return syntax_assigned(statement_of(atom)) &&
	       definition(attempt, statement_of(atom)->first);
}

/* To the next atom of the handler that the other copy must have too. */
static struct graph_block *skip(const struct try_plan *attempt, struct graph_block *atom)
{
	for (uint32_t i = 0;
	     i < attempt->graph->count && (is_blank(atom) || defines(attempt, atom)); i++) {
		workshop_spend(attempt->shop, 1);
		atom = next_of(atom);
	}
	return atom;
}

static bool match(struct matcher *m, struct graph_block *own, struct sequel other);

static struct sequel going_on(struct sequel sequel, uint32_t position)
{
	return (struct sequel){ sequel.atom->successors[position], sequel.carried };
}

/* Whether the other test is the same, or with `is_turned` the opposite. */
static bool is_same_test(struct matcher *m, const struct graph_block *own,
                         const struct graph_block *other, bool is_turned)
{
	unsigned pair_count = m->pair_count;

	m->expansions = 0;
	if (other->exit == GRAPH_BRANCH &&
	    is_same(m, own->value,
	            is_turned ? syntax_not(m->shop, syntax_copy(m->shop, other->value))
	                      : other->value))
		return true;
	m->pair_count = pair_count;
	return false;
}

static bool match_branch(struct matcher *m, struct graph_block *own, struct sequel other)
{
	const struct syntax *test = own->value;

	for (unsigned turn = 0; turn <= 1; turn++)
		if (is_same_test(m, own, other.atom, turn))
			return match(m, own->successors[0], going_on(other, turn)) &&
			       match(m, own->successors[1], going_on(other, !turn));
	/* The normal path has used the object, so it is not null. */
	if (!syntax_is_comparison(test) || test->op > OPERATOR_NOT_EQUAL ||
	    test->first->type->form != HELD_OBJECT || !syntax_is_number(test->first->next, 0))
		return false;
	own = skip(m->attempt, own->successors[test->op == OPERATOR_EQUAL]);
	return !throws_variable(statement_of(own), m->attempt->caught) && match(m, own, other);
}

static bool match_statement(struct matcher *m, const struct graph_block *own,
                            const struct graph_block *other)
{
	unsigned pair_count = m->pair_count;

	if (statement_of(own) && statement_of(other) &&
	    is_same_statement(m, statement_of(own), statement_of(other)))
		return true;
	m->pair_count = pair_count;
	return false;
}

/* Passes what only the normal path has. False if its next atom must have a match. */
static bool pass(struct matcher *m, struct sequel *other)
{
	const struct graph_block *atom = other->atom;

	if (may_precede_finally(m->attempt, statement_of(atom)))
		other->carried = carried_add(m->shop, other->carried, statement_of(atom));
	else if (defines(m->attempt, atom))
		m->loads = carried_add(m->shop, m->loads, statement_of(atom));
	else if (!is_blank(atom))
		return false;
	other->atom = next_of(atom);
	return true;
}

static bool match_atom(struct matcher *m, struct graph_block *own, struct sequel other)
{
	for (unsigned i = 0; i < END_LIMIT && !m->attempt->is_site[other.atom->order]; i++) {
		struct partner *partner = &m->attempt->partners[own->order];

		workshop_spend(m->shop, 1);
		if (partner->atom == other.atom && partner->carried == other.carried)
			return true;
		bool is_same = match_statement(m, own, other.atom);

		if (!is_same && pass(m, &other))
			continue;
		*partner = (struct partner){ other.atom, other.carried };
		if (!is_same)
			return own->exit == GRAPH_BRANCH && match_branch(m, own, other);
		if (own->exit == GRAPH_END || other.atom->exit == GRAPH_END)
			return own->exit == other.atom->exit;
		return match(m, next_of(own),
		             (struct sequel){ next_of(other.atom), other.carried });
	}
	return false;
}

static bool match(struct matcher *m, struct graph_block *own, struct sequel other)
{
	own = skip(m->attempt, own);
	if (++m->ends > END_LIMIT * END_LIMIT || m->shop->depth > 4 * END_LIMIT)
		return false;
	if (throws_variable(statement_of(own), m->attempt->caught)) {
		if (m->sequel.atom)
			return sequels_agree(m->attempt, m->from, m->sequel, other);
		m->sequel = other;
		return true;
	}
	workshop_enter(m->shop);
	bool is_matched = match_atom(m, own, other);

	workshop_leave(m->shop);
	return is_matched;
}

static bool is_needed_after(const struct matcher *m, const struct variable *variable)
{
	for (const struct carried *each = m->sequel.carried; each; each = each->earlier)
		if (syntax_mentions(m->shop, each->assignment->first->next, variable))
			return true;
	return is_live_at(m->attempt->graph, m->sequel.atom, variable);
}

static bool connect_variables(struct matcher *m, struct finally_copy *copy)
{
	struct workshop *shop = m->shop;

	for (const struct carried *load = m->loads; load; load = load->earlier)
		if (is_needed_after(m, syntax_assigned(load->assignment)))
			return false;
	for (unsigned i = 0; i < m->pair_count; i++) {
		const struct pair *pair = &m->pairs[i];
		struct syntax *own = syntax_variable(shop, pair->variable);
		struct syntax *other = syntax_copy(shop, pair->value);

		if (syntax_is_variable(other, pair->variable))
			continue;
		if (is_needed_after(m, pair->variable))
			return false;
		if (!pair->is_own) {
			/* It must be there before the copy starts. */
			if (other->kind == SYNTAX_VARIABLE &&
			    !is_live_at(m->attempt->graph, copy->start, other->variable))
				return false;
			syntax_append(
				copy->before,
				syntax_assign(shop, own, syntax_convert(shop, other, own->type)));
			continue;
		}
		for (const struct carried *each = m->sequel.carried; each; each = each->earlier)
			if (syntax_mentions(shop, each->assignment, other->variable))
				return false;
		if (is_needed_after(m, other->variable))
			syntax_append(
				copy->after,
				syntax_assign(shop, other, syntax_convert(shop, own, other->type)));
	}
	return true;
}

struct finally_copy *copy_find(struct try_plan *attempt, struct graph_block *start)
{
	struct workshop *shop = attempt->shop;
	uint32_t count = attempt->graph->count;
	struct matcher m = { attempt, shop, start->entry_count == 1 ? start->sources[0] : NULL,
		             .pair_count = 0 };

	/* An assignment that comes first can stay where it is. */
	if (may_precede_finally(attempt, statement_of(start)))
		return NULL;
	workshop_spend(shop, count / 16);
	memset(attempt->partners, 0, count * sizeof(*attempt->partners));
	if (!match(&m, next_of(attempt->handler), (struct sequel){ start, NULL }) || !m.sequel.atom)
		return NULL;
	struct finally_copy *copy = workshop_new(shop, struct finally_copy, 1);

	*copy = (struct finally_copy){ start, m.sequel, syntax_block(shop, NULL),
		                       syntax_block(shop, NULL), NULL };
	return connect_variables(&m, copy) ? copy : NULL;
}

bool attempt_is_idle(const struct try_plan *attempt)
{
	return throws_variable(statement_of(skip(attempt, next_of(attempt->handler))),
	                       attempt->caught);
}

static void note_uses(struct try_plan *attempt, const struct syntax *node)
{
	const struct syntax *changed = syntax_changed_place(node);

	if (changed && syntax_root(changed))
		attempt->uses[syntax_root(changed)->number] |= USE_WRITTEN;
	if (node->kind == SYNTAX_VARIABLE)
		attempt->uses[node->variable->number] |= USE_READ;
	workshop_enter(attempt->shop);
	SYNTAX_EACH (child, node)
		note_uses(attempt, child);
	workshop_leave(attempt->shop);
}

static void find_definitions(struct try_plan *attempt)
{
	struct graph *graph = attempt->graph;
	struct workshop *shop = attempt->shop;

	attempt->variable_count = shop->variables.count;
	attempt->definitions = workshop_new(shop, const struct syntax *, shop->variables.count);
	graph_count(graph);
	for (uint32_t i = 0; i < graph->count; i++) {
		const struct syntax *statement = statement_of(graph->blocks[i]);
		const struct variable *variable = syntax_assigned(statement);

		if (variable && variable->role == VARIABLE_LOCAL && variable->writes == 1 &&
		    is_quiet(shop, statement))
			attempt->definitions[variable->number] = statement->first->next;
	}
}

bool attempt_may_be_finally(struct try_plan *attempt)
{
	struct graph *graph = attempt->graph;
	bool is_rethrown = false;

	if (!attempt->caught || attempt->handler->exit != GRAPH_JUMP)
		return false;
	for (uint32_t i = attempt->handler->order + 1; i < graph->count; i++) {
		const struct graph_block *atom = graph->blocks[i];
		const struct syntax *statement = statement_of(atom);

		if (!graph_dominates(attempt->handler, atom))
			continue;
		workshop_spend(attempt->shop, 1);
		if (throws_variable(statement, attempt->caught)) {
			is_rethrown = true;
			continue;
		}
		if (syntax_is(statement, SYNTAX_RETURN) ||
		    (statement && syntax_mentions(attempt->shop, statement, attempt->caught)) ||
		    (atom->value && syntax_mentions(attempt->shop, atom->value, attempt->caught)))
			return false;
		for (uint32_t n = 0; n < atom->successor_count; n++)
			if (!graph_dominates(attempt->handler, atom->successors[n]))
				return false;
	}
	if (!is_rethrown)
		return false;
	find_definitions(attempt);
	attempt->partners = workshop_new(attempt->shop, struct partner, graph->count);
	attempt->uses = workshop_new(attempt->shop, uint8_t, attempt->variable_count);
	for (uint32_t i = attempt->handler->order + 1; i < graph->count; i++) {
		const struct graph_block *atom = graph->blocks[i];

		if (!graph_dominates(attempt->handler, atom))
			continue;
		note_uses(attempt, atom->statements);
		if (atom->value)
			note_uses(attempt, atom->value);
	}
	return true;
}
