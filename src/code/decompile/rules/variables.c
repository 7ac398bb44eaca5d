/* Declares each local in the innermost block that holds all its uses, before the first. */
#include "code/decompile/rules/rules.h"

/* A statement, and where that lies. */
struct scope {
	struct syntax *statement;
	const struct syntax *block;
	const struct scope *outer;
	unsigned depth;
};

struct declarer {
	struct workshop *shop;
	const struct scope **firsts; /* by variable: the statement that it is to be declared at */
	bool *is_declared;           /* by a `foreach`, a `catch` or a `using` */
};

static void note_use(struct declarer *d, const struct variable *variable, const struct scope *use)
{
	const struct scope *first = d->firsts[variable->number] ? d->firsts[variable->number] : use;

	while (first && use && first->block != use->block) {
		workshop_spend(d->shop, 1);
		if (first->depth > use->depth)
			first = first->outer;
		else
			use = use->outer;
	}
	d->firsts[variable->number] = first;
}

static void survey(struct declarer *d, struct syntax *node, const struct scope *scope)
{
	if (node->kind == SYNTAX_VARIABLE)
		note_use(d, node->variable, scope);
	else if ((node->kind == SYNTAX_FOREACH || node->kind == SYNTAX_CATCH ||
	          node->kind == SYNTAX_USING) &&
	         node->variable)
		d->is_declared[node->variable->number] = true;
	workshop_enter(d->shop);
	SYNTAX_EACH (child, node) {
		struct scope *inner =
			node->kind == SYNTAX_BLOCK ? workshop_new(d->shop, struct scope, 1) : NULL;

		if (inner)
			*inner = (struct scope){ child, node, scope, scope ? scope->depth + 1 : 0 };
		survey(d, child, inner ? inner : scope);
	}
	workshop_leave(d->shop);
}

static bool sets(struct workshop *shop, const struct syntax *statement,
                 const struct variable *variable)
{
	return syntax_assigned(statement) == variable &&
	       !syntax_mentions(shop, statement->first->next, variable);
}

static bool passes_out(const struct syntax *node, const struct variable *variable)
{
	if (node->kind == SYNTAX_REFERENCE)
		return node->flags & FLAG_OUT && syntax_is_variable(node->first, variable);
	SYNTAX_EACH (child, node)
		if (child->kind < SYNTAX_BLOCK &&
		    (child == node->first || node->kind == SYNTAX_CALL ||
		     node->kind == SYNTAX_ASSIGN) &&
		    passes_out(child, variable))
			return true;
	return false;
}

/* Whether every way through the statement sets the variable before it is read, or leaves. */
static bool surely_sets(struct workshop *shop, const struct syntax *statement,
                        const struct variable *variable)
{
	bool is_set = false;

	if (!statement)
		return false;
	if (sets(shop, statement, variable) ||
	    (statement->kind != SYNTAX_BLOCK && passes_out(statement, variable)))
		return true;
	workshop_enter(shop);
	if (statement->kind == SYNTAX_BLOCK) {
		const struct syntax *first = statement->first;

		while (first && !syntax_mentions(shop, first, variable))
			first = first->next;
		is_set = first ? surely_sets(shop, first, variable)
		               : syntax_is(syntax_last(statement), SYNTAX_RETURN) ||
		                         syntax_is(syntax_last(statement), SYNTAX_THROW);
	} else if (statement->kind == SYNTAX_IF) {
		is_set = !syntax_mentions(shop, statement->first, variable) &&
		         surely_sets(shop, syntax_child(statement, 1), variable) &&
		         surely_sets(shop, syntax_child(statement, 2), variable);
	} else if (statement->kind == SYNTAX_FOR) {
		is_set = surely_sets(shop, statement->first, variable);
	}
	workshop_leave(shop);
	return is_set;
}

/* The statement of the outermost loop around a scope, or of the body if there are labels; else
 * itself. */
static const struct scope *outside_loops(const struct scope *scope, bool has_labels)
{
	const struct scope *found = scope;

	for (; scope->outer; scope = scope->outer)
		if (has_labels || syntax_is_loop(scope->outer->statement))
			found = scope->outer;
	return found;
}

static void declare(struct declarer *d, struct variable *variable, struct syntax *body,
                    bool has_labels)
{
	struct workshop *shop = d->shop;
	const struct scope *scope = d->firsts[variable->number];
	struct syntax *statement = scope->statement;
	struct syntax *declaration = syntax_new(shop, SYNTAX_DECLARE, NULL, NULL, NULL);

	declaration->variable = variable;
	while (statement->kind == SYNTAX_DECLARE &&
	       statement->mark) /* one that was put before it */
		statement = statement->next;
	if (statement->kind == SYNTAX_FOR &&
	    !(statement->next &&
	      syntax_mentions(shop,
	                      &(struct syntax){ .kind = SYNTAX_BLOCK, .first = statement->next },
	                      variable)) &&
	    sets(shop, statement->first->first, variable))
		statement = statement->first->first;
	if (sets(shop, statement, variable) && (!has_labels || variable->writes == 1)) {
		declaration->first = statement->first->next;
		if (variable->reads) /* else it is `_ = value` */
			syntax_replace(statement, declaration);
		return;
	}
	/* Otherwise it may keep its value from one round of a loop to the next. */
	if (has_labels || !surely_sets(shop, statement, variable)) {
		declaration->first = syntax_constant(shop, variable->type, 0);
		statement = has_labels ? body->first : outside_loops(scope, has_labels)->statement;
	}
	declaration->mark = true;
	syntax_insert_before(shop, statement, declaration);
}

void variables_declare(struct workshop *shop, struct syntax *body)
{
	size_t count = shop->variables.count;
	struct declarer d = { shop, workshop_new(shop, const struct scope *, count),
		              workshop_new(shop, bool, count) };
	bool has_labels = syntax_contains(shop, body, SYNTAX_LABEL);

	syntax_forget_counts(shop);
	syntax_count(shop, body, 1);
	survey(&d, body, NULL);
	for (size_t i = count; i--;)
		if (d.firsts[i] && !d.is_declared[i] &&
		    shop->variables.items[i]->role == VARIABLE_LOCAL)
			declare(&d, shop->variables.items[i], body, has_labels);
}
