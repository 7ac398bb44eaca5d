/* Declares each local in the innermost block that holds all its uses, before the first. */
#include "code/decompile/locals/locals.h"

enum {
	/* With labels a scope is searched to its end, which stops when no more steps are left. */
	SPARE_STEPS = 1 << 18,
	OUT_LIMIT = 16, /* of the declarations before one call */
};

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

/* The start and the step of a `for` are blocks, but no scopes. */
static void survey(struct declarer *d, struct syntax *node, const struct scope *scope,
                   bool is_clause)
{
	if (node->kind == SYNTAX_VARIABLE)
		note_use(d, node->variable, scope);
	else if ((node->kind == SYNTAX_FOREACH || node->kind == SYNTAX_CATCH ||
	          node->kind == SYNTAX_USING) &&
	         node->variable)
		d->is_declared[node->variable->number] = true;
	workshop_enter(d->shop);
	SYNTAX_EACH (child, node) {
		struct scope *inner = node->kind == SYNTAX_BLOCK && !is_clause
		                              ? workshop_new(d->shop, struct scope, 1)
		                              : NULL;

		if (inner)
			*inner = (struct scope){ child, node, scope, scope ? scope->depth + 1 : 0 };
		survey(d, child, inner ? inner : scope,
		       node->kind == SYNTAX_FOR && child != syntax_child(node, 2));
	}
	workshop_leave(d->shop);
}

static bool sets(struct workshop *shop, const struct syntax *statement,
                 const struct variable *variable)
{
	return syntax_assigned(statement) == variable &&
	       !syntax_mentions(shop, statement->first->next, variable);
}

/* The statement of the outermost loop around a scope; else itself. */
static const struct scope *outside_loops(const struct scope *scope)
{
	const struct scope *found = scope;

	for (; scope->outer; scope = scope->outer)
		if (syntax_is_loop(scope->outer->statement))
			found = scope->outer;
	return found;
}

static bool is_used_after(struct workshop *shop, const struct syntax *statement,
                          const struct variable *variable)
{
	return syntax_mentions(shop, statement, variable) < variable->reads + variable->writes &&
	       syntax_mentions(shop,
	                       &(struct syntax){ .kind = SYNTAX_BLOCK, .first = statement->next },
	                       variable);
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
	if (statement->kind == SYNTAX_FOR && sets(shop, statement->first->first, variable) &&
	    !is_used_after(shop, statement, variable))
		statement = statement->first->first;
	bool starts_by_setting = sets(shop, statement, variable);
	bool is_set = !variable->reads || (starts_by_setting && !has_labels) ||
	              ((!has_labels || shop->steps_left > SPARE_STEPS) &&
	               variable_is_always_set(shop, scope->block, variable, has_labels));

	if (is_set && starts_by_setting) {
		declaration->first = statement->first->next;
		if (variable->reads || variable->writes > 1) /* else it is `_ = value` */
			syntax_replace(statement, declaration);
		return;
	}
	/* Otherwise it may keep its value from one round of a loop to the next. */
	if (!is_set) {
		declaration->first = syntax_constant(shop, variable->type, 0);
		statement = has_labels ? body->first : outside_loops(scope)->statement;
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
	survey(&d, body, NULL, false);
	for (size_t i = count; i--;)
		if (d.firsts[i] && !d.is_declared[i] &&
		    shop->variables.items[i]->role == VARIABLE_LOCAL)
			declare(&d, shop->variables.items[i], body, has_labels);
}

/* The node that holds the first mention of a variable, in what a statement evaluates itself. */
static struct syntax *holder_of_first(struct workshop *shop, struct syntax *node,
                                      const struct variable *variable)
{
	struct syntax *holder = NULL;

	workshop_enter(shop);
	for (struct syntax *child = node->first; child && !holder && child->kind < SYNTAX_BLOCK;
	     child = child->next) {
		if (syntax_is_variable(child, variable))
			holder = node;
		else if (child->kind == SYNTAX_LAMBDA)
			holder = syntax_mentions(shop, child, variable) ? child : NULL;
		else
			holder = holder_of_first(shop, child, variable);
	}
	workshop_leave(shop);
	return holder;
}

static bool declare_in_call(struct workshop *shop, const struct syntax *declaration)
{
	struct syntax *user = declaration->next;
	struct syntax rest = { .kind = SYNTAX_BLOCK, .first = user };

	for (unsigned i = 0; i < OUT_LIMIT && syntax_is(user, SYNTAX_DECLARE) && !user->first; i++)
		user = user->next;
	if (!user || (user->kind >= SYNTAX_BLOCK && user->kind != SYNTAX_IF &&
	              user->kind != SYNTAX_RETURN && user->kind != SYNTAX_DECLARE))
		return false;
	struct syntax *holder = holder_of_first(shop, user, declaration->variable);

	if (!syntax_is(holder, SYNTAX_REFERENCE) || !(holder->flags & FLAG_OUT) ||
	    holder->type->code != TYPE_BYREF)
		return false;
	holder->first->kind = SYNTAX_DECLARE;
	/* With this flag it gets no name, and so is a discard. */
	if (declaration->variable->reads <= 1 &&
	    syntax_mentions(shop, &rest, declaration->variable) == 1)
		holder->first->flags = FLAG_OUT;
	return true;
}

void variables_declare_in_calls(struct workshop *shop, struct syntax *node)
{
	workshop_enter(shop);
	for (struct syntax **link = &node->first; *link;) {
		if (node->kind == SYNTAX_BLOCK && (*link)->kind == SYNTAX_DECLARE &&
		    !(*link)->first && declare_in_call(shop, *link)) {
			*link = (*link)->next;
			continue;
		}
		if ((*link)->first)
			variables_declare_in_calls(shop, *link);
		link = &(*link)->next;
	}
	workshop_leave(shop);
}
