/* `using` and `lock`, from a `try` and what stands before it. */
#include "code/decompile/handlers/private.h"

struct syntax *finally_of(const struct syntax *node)
{
	return syntax_is(node, SYNTAX_TRY) && syntax_is(node->first->next, SYNTAX_FINALLY)
	               ? node->first->next->first
	               : NULL;
}

const struct syntax *syntax_uncast(const struct syntax *node)
{
	while (node->kind == SYNTAX_CAST && !(node->flags & FLAG_CHECKED) &&
	       (node->flags & FLAG_IMPLICIT || node->type->form == HELD_OBJECT))
		node = node->first;
	return node;
}

/* The only statement of `if (test) statement;`, or else the statement itself. */
static const struct syntax *guarded_by(const struct syntax *statement,
                                       const struct syntax **ret_test)
{
	*ret_test = NULL;
	if (!syntax_is(statement, SYNTAX_IF) || syntax_child(statement, 2))
		return statement;
	*ret_test = statement->first;
	return syntax_only(statement->first->next);
}

static bool is_dispose(const struct workshop *shop, const struct syntax *call)
{
	return (syntax_calls(shop, call, NULL, "Dispose") ||
	        syntax_calls(shop, call, NULL, "System.IDisposable.Dispose")) &&
	       !call->method->is_static && !call->method->parameter_count;
}

/* A class may have a Dispose besides the one that `using` calls. */
static bool is_what_using_calls(const struct workshop *shop, const struct syntax *call)
{
	return syntax_calls(shop, call, "IDisposable", "Dispose") ||
	       call->method->owner->form == HELD_STRUCT;
}

const struct syntax *disposed_by(struct workshop *shop, const struct syntax *statement)
{
	const struct syntax *test;
	const struct syntax *call = guarded_by(statement, &test);

	if (!is_dispose(shop, call) || !is_what_using_calls(shop, call))
		return NULL;
	const struct syntax *resource = syntax_uncast(call->first);

	if (test && (!syntax_is_operator(test, OPERATOR_NOT_EQUAL) ||
	             !syntax_is_number(test->first->next, 0) ||
	             !syntax_equal(shop, syntax_uncast(test->first), resource)))
		return NULL;
	return resource;
}

bool is_confined_to(struct workshop *shop, const struct variable *variable,
                    const struct syntax *node, unsigned writes_before)
{
	struct variable *counted = (struct variable *)variable;

	syntax_count(shop, node, -1);
	bool is_confined = !counted->reads && counted->writes == writes_before;

	syntax_count(shop, node, 1);
	return is_confined && variable->role == VARIABLE_LOCAL;
}

bool is_assigned_in(struct workshop *shop, const struct syntax *node,
                    const struct variable *variable)
{
	bool is_so = (node->kind == SYNTAX_ASSIGN || node->kind == SYNTAX_REFERENCE) &&
	             syntax_root(node->first) == variable;

	workshop_enter(shop);
	for (node = node->first; node && !is_so; node = node->next)
		is_so = is_assigned_in(shop, node, variable);
	workshop_leave(shop);
	return is_so;
}

/* What stands between is put first, unless that changes anything. */
struct syntax **bring_assignment(struct workshop *shop, struct syntax *block,
                                 const struct syntax *before, const struct variable *variable)
{
	struct syntax **found = NULL;
	struct syntax **link = &block->first;

	for (; *link != before; link = &(*link)->next) {
		workshop_spend(shop, 1);
		if (syntax_assigned(*link) == variable)
			found = link;
	}
	if (!found || (*found)->next == before)
		return found;
	struct syntax *assignment = *found;
	struct effects effects = effects_of(shop, assignment);

	for (const struct syntax *later = assignment->next; later != before; later = later->next)
		if (later->kind >= SYNTAX_BLOCK ||
		    !effects_commute(effects, effects_of(shop, later)))
			return NULL;
	*found = assignment->next;
	assignment->next = *link;
	*link = assignment;
	return link;
}

static bool make_using(struct workshop *shop, struct syntax *block, struct syntax *node)
{
	const struct syntax *resource = disposed_by(shop, syntax_only(finally_of(node)));

	if (!syntax_is(resource, SYNTAX_VARIABLE) ||
	    is_assigned_in(shop, node->first, resource->variable))
		return false;
	struct variable *variable = resource->variable;
	struct syntax **link = is_confined_to(shop, variable, node, 1)
	                               ? bring_assignment(shop, block, node, variable)
	                               : NULL;
	struct syntax *body = syntax_take(shop, node->first);

	/* Without a declaration, `using` disposes of a copy. */
	if (!link && variable->type->form != HELD_OBJECT)
		return false;
	syntax_count(shop, finally_of(node), -1);
	syntax_replace(node,
	               syntax_new(shop, SYNTAX_USING, NULL,
	                          link ? (*link)->first->next : syntax_variable(shop, variable),
	                          body));
	if (!link) {
		variable->reads++;
		return true;
	}
	node->variable = variable->reads ? variable : NULL;
	*link = node;
	return true;
}

static bool calls_monitor(const struct workshop *shop, const struct syntax *call, const char *name)
{
	return syntax_calls(shop, call, "Monitor", name) && call->first;
}

/* The link to `Monitor.Enter(object, ref taken)`, if only assignments of variables come before. */
static struct syntax **find_enter(struct workshop *shop, struct syntax *body,
                                  const struct variable *taken)
{
	struct syntax **link = &body->first;

	while (*link && is_quiet(shop, *link) && !effects_of(shop, *link).reads)
		link = &(*link)->next;
	const struct syntax *flag =
		calls_monitor(shop, *link, "Enter") ? (*link)->first->next : NULL;

	return syntax_is(flag, SYNTAX_REFERENCE) && syntax_is_variable(flag->first, taken) ? link
	                                                                                   : NULL;
}

static void remove_statement(struct workshop *shop, struct syntax **link)
{
	syntax_count(shop, *link, -1);
	*link = (*link)->next;
}

/* Once nothing reads the flag, the rule for temporaries takes its assignments out. */
static bool make_lock(struct workshop *shop, struct syntax *block, struct syntax *node)
{
	const struct syntax *test;
	const struct syntax *exit = guarded_by(syntax_only(finally_of(node)), &test);
	struct syntax **enter = &block->first;

	if (!calls_monitor(shop, exit, "Exit") || (test && test->kind != SYNTAX_VARIABLE))
		return false;
	const struct syntax *object = syntax_bare(exit->first);

	if (test) {
		enter = find_enter(shop, node->first, test->variable);
	} else {
		while (*enter != node && (*enter)->next != node)
			enter = &(*enter)->next;
		if (!calls_monitor(shop, *enter, "Enter") || (*enter)->first->next)
			return false;
	}
	if (!enter || object->kind != SYNTAX_VARIABLE ||
	    !syntax_equal(shop, object, syntax_bare((*enter)->first)) ||
	    is_assigned_in(shop, node->first, object->variable) ||
	    (test && test->variable->reads != 2))
		return false;
	remove_statement(shop, enter);
	syntax_count(shop, finally_of(node), -1);
	object->variable->reads++;
	syntax_replace(node, syntax_new(shop, SYNTAX_LOCK, NULL, syntax_take(shop, object),
	                                syntax_take(shop, node->first)));
	return true;
}

bool rule_make_using(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;

	SYNTAX_EACH (node, block)
		if (finally_of(node))
			has_changed |=
				make_using(shop, block, node) || make_lock(shop, block, node);
	return has_changed;
}
