/*
 * What follows a copy of a `finally`. The code there often asks where the `try` was going, which
 * each way out knows by the constants that it has set. Compilers answer that for some paths and not
 * for others, so two sequels are compared by where they lead.
 */
#include "code/decompile/handlers/private.h"
#include "code/decompile/syntax/numbers.h"

enum {
	DISTANCE_LIMIT = 32
};

struct outlook {
	const struct try_plan *attempt;
	const struct graph_block *from; /* the last atom of the `try`, or NULL */
	const struct carried *carried;
};

bool finally_touches(const struct try_plan *attempt, const struct syntax *node, bool is_read_too)
{
	bool is_so = false;

	if (node->kind == SYNTAX_VARIABLE && node->variable->number < attempt->variable_count)
		return attempt->uses[node->variable->number] &
		       (is_read_too ? USE_READ | USE_WRITTEN : USE_WRITTEN);
	workshop_enter(attempt->shop);
	for (node = node->first; node && !is_so; node = node->next)
		is_so = finally_touches(attempt, node, is_read_too);
	workshop_leave(attempt->shop);
	return is_so;
}

bool may_precede_finally(const struct try_plan *attempt, const struct syntax *statement)
{
	const struct variable *variable = syntax_assigned(statement);

	return variable && !variable->is_watched &&
	       !effects_of(attempt->shop, statement->first->next).reads &&
	       syntax_is_harmless(attempt->shop, statement->first->next) &&
	       !finally_touches(attempt, statement->first, true) &&
	       !finally_touches(attempt, statement->first->next, false);
}

const struct carried *carried_add(struct workshop *shop, const struct carried *earlier,
                                  const struct syntax *assignment)
{
	struct carried *carried = workshop_new(shop, struct carried, 1);

	*carried = (struct carried){ assignment, earlier };
	return carried;
}

/* The value that a variable was last given on the way; else the node itself. */
static const struct syntax *resolve(const struct outlook *outlook, const struct syntax *node)
{
	const struct graph_block *atom = outlook->from;

	if (node->kind != SYNTAX_VARIABLE || finally_touches(outlook->attempt, node, false))
		return node;
	for (const struct carried *each = outlook->carried; each; each = each->earlier) {
		workshop_spend(outlook->attempt->shop, 1);
		if (syntax_assigned(each->assignment) == node->variable)
			return each->assignment->first->next;
	}
	for (unsigned i = 0; atom && i < DISTANCE_LIMIT; i++) {
		const struct syntax *statement = statement_of(atom);

		if (syntax_assigned(statement) == node->variable)
			return statement->first->next->kind == SYNTAX_CONSTANT
			               ? statement->first->next
			               : node;
		if (statement && is_assigned_in(outlook->attempt->shop, statement, node->variable))
			break;
		atom = atom->entry_count == 1 ? atom->sources[0] : NULL;
	}
	return node;
}

static bool knows_constant(const struct probe *probe, const struct syntax *node, uint64_t *ret)
{
	const struct syntax *value = resolve(probe->context, node);

	if (value == node || value->kind != SYNTAX_CONSTANT || value->type->form != HELD_INTEGER)
		return false;
	*ret = (uint64_t)syntax_integer(probe->shop, value);
	return true;
}

static bool evaluate(const struct outlook *outlook, const struct syntax *node, uint64_t *ret)
{
	struct probe probe = { outlook->attempt->shop, .knows = knows_constant,
		               .context = outlook };
	struct course course;

	if (node->type->form != HELD_INTEGER || !syntax_evaluate(&probe, node, &course))
		return false;
	*ret = course.value;
	return true;
}

/* NULL unless the atom has a test that the way decides. */
static struct graph_block *decided(const struct outlook *outlook, const struct graph_block *atom)
{
	uint32_t position = 0;
	uint64_t value;

	if ((atom->exit != GRAPH_BRANCH && atom->exit != GRAPH_SWITCH) ||
	    !evaluate(outlook, atom->value, &value))
		return NULL;
	if (atom->exit == GRAPH_BRANCH)
		return atom->successors[!value];
	while (position + 1 < atom->successor_count &&
	       (uint64_t)syntax_integer(outlook->attempt->shop, atom->cases[position]) != value)
		position++;
	return atom->successors[position];
}

/* What is left of a condition with `&&` and `||` whose parts the way knows some of. */
static const struct syntax *residue(const struct outlook *outlook, const struct syntax *test)
{
	bool is_and = syntax_is_operator(test, OPERATOR_AND_ALSO);
	uint64_t value;

	if (!is_and && !syntax_is_operator(test, OPERATOR_OR_ELSE))
		return test;
	if (evaluate(outlook, test->first, &value) && !value != is_and)
		return test->first->next;
	workshop_enter(outlook->attempt->shop);
	const struct syntax *first = residue(outlook, test->first);

	workshop_leave(outlook->attempt->shop);
	if (first == test->first)
		return test;
	return syntax_operation(outlook->attempt->shop, test->op,
	                        syntax_copy(outlook->attempt->shop, first),
	                        syntax_copy(outlook->attempt->shop, test->first->next));
}

/* A new atom, if the way knows a part of this one's test. */
static struct graph_block *simpler_test(const struct outlook *outlook,
                                        const struct graph_block *atom)
{
	const struct syntax *test =
		atom->exit == GRAPH_BRANCH ? residue(outlook, atom->value) : atom->value;

	if (test == atom->value)
		return NULL;
	struct graph_block *simpler = atom_new(outlook->attempt->graph, NULL, NULL);

	graph_set_exit(outlook->attempt->graph, simpler, GRAPH_BRANCH, 2);
	simpler->value = syntax_copy(outlook->attempt->shop, test);
	simpler->successors[0] = atom->successors[0];
	simpler->successors[1] = atom->successors[1];
	return simpler;
}

/* A new atom, if this one returns a value that the way knows. */
static struct graph_block *known_return(const struct outlook *outlook,
                                        const struct graph_block *atom)
{
	struct workshop *shop = outlook->attempt->shop;
	const struct syntax *ending = statement_of(atom);
	uint64_t number;

	if (!syntax_is(ending, SYNTAX_RETURN) || !ending->first ||
	    ending->first->kind == SYNTAX_CONSTANT)
		return NULL;
	const struct syntax *value = resolve(outlook, syntax_bare(ending->first));

	if (syntax_is_number(value, 0) && value->type->form == ending->first->type->form)
		number = 0;
	else if (!evaluate(outlook, ending->first, &number))
		return NULL;
	return atom_new(outlook->attempt->graph,
	                syntax_new(shop, SYNTAX_RETURN, NULL,
	                           syntax_constant(shop, ending->first->type, number), NULL),
	                NULL);
}

/* Gives the sequel after the last test that is decided, and in `ret_end` after all assignments. */
static struct sequel advance(const struct try_plan *attempt, const struct graph_block *from,
                             struct sequel sequel, struct sequel *ret_end)
{
	*ret_end = sequel;
	for (unsigned i = 0; i < DISTANCE_LIMIT; i++) {
		struct outlook outlook = { attempt, from, ret_end->carried };
		struct graph_block *atom = ret_end->atom = atom_past_empty(ret_end->atom);
		struct graph_block *next = decided(&outlook, atom);

		if (next || (next = simpler_test(&outlook, atom)) ||
		    (next = known_return(&outlook, atom))) {
			ret_end->atom = next;
			sequel = *ret_end;
		} else if (atom->exit == GRAPH_JUMP && !atom->is_loop_head &&
		           may_precede_finally(attempt, statement_of(atom))) {
			*ret_end = (struct sequel){ next_of(atom),
				                    carried_add(attempt->shop, ret_end->carried,
				                                statement_of(atom)) };
		} else {
			break;
		}
	}
	return sequel;
}

struct sequel sequel_advance(const struct try_plan *attempt, const struct graph_block *from,
                             struct sequel sequel)
{
	struct sequel end;

	return advance(attempt, from, sequel, &end);
}

static bool sets_the_same(const struct outlook *one, const struct outlook *other,
                          struct graph_block *atom)
{
	const struct try_plan *attempt = one->attempt;

	for (const struct carried *each = one->carried; each; each = each->earlier) {
		const struct syntax *variable = each->assignment->first;

		if (!syntax_equal(attempt->shop, resolve(one, variable),
		                  resolve(other, variable)) &&
		    is_live_at(attempt->graph, atom, variable->variable))
			return false;
	}
	return true;
}

bool sequels_agree(const struct try_plan *attempt, const struct graph_block *from,
                   struct sequel one, struct sequel other)
{
	advance(attempt, from, one, &one);
	advance(attempt, from, other, &other);
	struct outlook first = { attempt, from, one.carried };
	struct outlook second = { attempt, from, other.carried };

	return atoms_are_alike(attempt->shop, one.atom, other.atom) &&
	       sets_the_same(&first, &second, one.atom) && sets_the_same(&second, &first, one.atom);
}

void carried_write(struct workshop *shop, const struct carried *carried, struct syntax *block)
{
	struct syntax **end = &block->first;

	while (*end)
		end = &(*end)->next;
	for (; carried; carried = carried->earlier) {
		struct syntax *copy = syntax_copy(shop, carried->assignment);

		copy->next = *end;
		*end = copy;
	}
}
