/*
 * A `finally` runs in the handler, and again on each way out of its `try`. Those copies are
 * compiled from the same text, but with what the compiler knew of each path: a variable may be a
 * constant there, or known not to be null.
 */
#include "code/decompile/handlers/private.h"

enum {
	PAIR_LIMIT = 32,
	EXPANSION_LIMIT = 64,
};

/* A variable of the handler's copy, and what the other has in its place. */
struct pair {
	struct variable *variable;
	const struct syntax *value;
	bool is_own; /* the `finally` sets it before it reads it */
};

struct matcher {
	struct attempt *attempt;
	struct workshop *shop;
	struct graph_block **partners; /* by the order of the handler's atoms */
	bool *is_skipped;              /* by order: an assignment that only the normal path has */
	struct graph_block *sequel;
	struct pair pairs[PAIR_LIMIT];
	unsigned pair_count;
	unsigned expansions;
};

static const struct syntax *definition(const struct attempt *attempt, const struct syntax *node)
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

static bool does_nothing(const struct attempt *attempt, const struct graph_block *atom)
{
	const struct syntax *statement = statement_of(atom);

	if (atom->exit != GRAPH_JUMP && atom->exit != GRAPH_GUARD)
		return false;
	return !statement || is_boundary(statement) ||
	       (syntax_assigned(statement) && definition(attempt, statement->first));
}

static struct graph_block *skip(const struct matcher *m, struct graph_block *atom, bool *is_skipped)
{
	for (; does_nothing(m->attempt, atom) && next_of(atom)->order > atom->order;
	     atom = next_of(atom)) {
		workshop_spend(m->shop, 1);
		if (is_skipped)
			is_skipped[atom->order] = true;
	}
	return atom;
}

static bool match(struct matcher *m, struct graph_block *own, struct graph_block *other);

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

static bool match_branch(struct matcher *m, struct graph_block *own, struct graph_block *other)
{
	const struct syntax *test = own->value;

	for (unsigned turn = 0; turn <= 1; turn++)
		if (is_same_test(m, own, other, turn))
			return match(m, own->successors[0], other->successors[turn]) &&
			       match(m, own->successors[1], other->successors[!turn]);
	/* The normal path has used the object, so it is not null. */
	if (!syntax_is_comparison(test) || test->op > OPERATOR_NOT_EQUAL ||
	    test->first->type->form != HELD_OBJECT || !syntax_is_number(test->first->next, 0))
		return false;
	own = skip(m, own->successors[test->op == OPERATOR_EQUAL], NULL);
	return !throws_variable(statement_of(own), m->attempt->caught) && match(m, own, other);
}

static bool match_atom(struct matcher *m, struct graph_block *own, struct graph_block *other)
{
	if (own->exit == GRAPH_BRANCH)
		return match_branch(m, own, other);
	if (own->exit == GRAPH_SWITCH || !statement_of(own) || !statement_of(other))
		return false;
	if (!is_same_statement(m, statement_of(own), statement_of(other)))
		return false;
	if (own->exit == GRAPH_END || other->exit == GRAPH_END)
		return own->exit == other->exit;
	return match(m, next_of(own), next_of(other));
}

static bool match(struct matcher *m, struct graph_block *own, struct graph_block *other)
{
	own = skip(m, own, NULL);
	if (throws_variable(statement_of(own), m->attempt->caught)) {
		if (!m->sequel)
			m->sequel = other;
		return atoms_are_alike(m->shop, m->sequel, other);
	}
	other = skip(m, other, m->is_skipped);
	if (m->partners[own->order] == other)
		return true;
	if (m->attempt->is_site[other->order])
		return false;
	m->partners[own->order] = other;
	workshop_enter(m->shop);
	bool is_matched = match_atom(m, own, other);

	workshop_leave(m->shop);
	return is_matched;
}

static bool connect_variables(struct matcher *m, struct finally_copy *copy)
{
	struct workshop *shop = m->shop;
	struct graph *graph = m->attempt->graph;

	for (uint32_t i = 0; i < graph->count; i++) {
		const struct variable *variable = syntax_assigned(statement_of(graph->blocks[i]));

		if (m->is_skipped[i] && variable && is_live_at(graph, m->sequel, variable))
			return false;
	}
	for (unsigned i = 0; i < m->pair_count; i++) {
		const struct pair *pair = &m->pairs[i];
		struct syntax *own = syntax_variable(shop, pair->variable);
		struct syntax *other = syntax_copy(shop, pair->value);

		if (syntax_is_variable(other, pair->variable))
			continue;
		if (is_live_at(graph, m->sequel, pair->variable))
			return false;
		if (!pair->is_own) {
			/* It must be there before the copy starts. */
			if (other->kind == SYNTAX_VARIABLE &&
			    !is_live_at(graph, copy->start, other->variable))
				return false;
			syntax_append(
				copy->before,
				syntax_assign(shop, own, syntax_convert(shop, other, own->type)));
		} else if (is_live_at(graph, m->sequel, other->variable)) {
			syntax_append(
				copy->after,
				syntax_assign(shop, other, syntax_convert(shop, own, other->type)));
		}
	}
	return true;
}

struct finally_copy *copy_find(struct attempt *attempt, struct graph_block *start)
{
	struct workshop *shop = attempt->shop;
	uint32_t count = attempt->graph->count;
	struct matcher m = { attempt, shop, attempt->partners, attempt->is_skipped,
		             .sequel = NULL };

	workshop_spend(shop, count / 16);
	memset((void *)m.partners, 0, count * sizeof(*m.partners));
	memset(m.is_skipped, 0, count * sizeof(*m.is_skipped));
	if (!match(&m, next_of(attempt->handler), start) || !m.sequel)
		return NULL;
	struct finally_copy *copy = workshop_new(shop, struct finally_copy, 1);

	*copy = (struct finally_copy){ start, m.sequel, syntax_block(shop, NULL),
		                       syntax_block(shop, NULL), NULL };
	return connect_variables(&m, copy) ? copy : NULL;
}

static void find_definitions(struct attempt *attempt)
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

bool attempt_may_be_finally(struct attempt *attempt)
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
	attempt->partners = workshop_new(attempt->shop, struct graph_block *, graph->count);
	attempt->is_skipped = workshop_new(attempt->shop, bool, graph->count);
	return true;
}
