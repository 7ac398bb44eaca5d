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

	/* Shared generic code disposes of a struct as the type that it was compiled for. */
	if (syntax_is_raw(resource, "cast") &&
	    managed_definition(resource->type) == managed_definition(resource->first->type))
		resource = resource->first;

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

void try_start_at(struct syntax *block, struct syntax *node, struct syntax *first)
{
	struct syntax **link = &block->first;

	while (*link != node)
		link = &(*link)->next;
	for (struct syntax *body = node->first; body->first != first; link = &(*link)->next) {
		*link = body->first;
		body->first = body->first->next;
		(*link)->next = node;
	}
}

bool enters_lock(const struct workshop *shop, const struct syntax *statement)
{
	const struct syntax *flag = syntax_last(statement);
	/* These are what Enter calls, after a test for null, with a time that never runs out. */
	bool is_inlined = (syntax_calls(shop, statement, "Monitor", "try_enter_with_atomic_var") ||
	                   syntax_calls(shop, statement, "Monitor", "ReliableEnterTimeout")) &&
	                  syntax_is(syntax_child(statement, 1), SYNTAX_CONSTANT) &&
	                  (int32_t)syntax_child(statement, 1)->number == -1;

	return (is_inlined || syntax_calls(shop, statement, "Monitor", "Enter")) &&
	       syntax_is(flag, SYNTAX_REFERENCE) && flag->first->kind == SYNTAX_VARIABLE;
}

/* Whether it is the test for null with which an Enter that was copied in starts. */
static bool checks_object(struct workshop *shop, const struct syntax *statement)
{
	const struct syntax *test;
	const struct syntax *failure = guarded_by(statement, &test);
	const struct syntax *enter = statement->next;

	while (enter && is_quiet(shop, enter) && !effects_of(shop, enter).reads &&
	       syntax_last(enter)->kind == SYNTAX_CONSTANT)
		enter = enter->next;
	return syntax_is_operator(test, OPERATOR_EQUAL) && syntax_is(failure, SYNTAX_THROW) &&
	       syntax_is(failure->first, SYNTAX_NEW) &&
	       failure->first->type == managed_system_type(shop->game, "ArgumentNullException") &&
	       syntax_is_number(test->first->next, 0) && enter && enters_lock(shop, enter) &&
	       syntax_equal(shop, syntax_bare(test->first), syntax_bare(enter->first));
}

/* Without threads the two do nothing, and the linker makes them one function. */
static bool calls_monitor(const struct workshop *shop, const struct syntax *call, const char *name)
{
	return syntax_is(call, SYNTAX_CALL) && call->method->parameter_count == 1 &&
	       syntax_calls(shop, call, "Monitor", call->flags & FLAG_SHARED ? "Enter" : name);
}

/* The object that a `finally` leaves, after the flag has been tested. */
static const struct syntax *left_by(const struct workshop *shop, const struct syntax *call,
                                    bool has_flag)
{
	if (calls_monitor(shop, call, "Exit") || syntax_calls(shop, call, "Monitor", "Exit"))
		return syntax_bare(call->first);
	/* The runtime's own function, where nothing names it. */
	return has_flag && syntax_is_raw(call, "call") && syntax_is_raw(call->first, "function") &&
	                       syntax_child(call, 1) && !syntax_child(call, 2)
	               ? syntax_bare(call->first->next)
	               : NULL;
}

/* The call that takes the lock: at the start of the `try`, or with old compilers before it. */
static struct syntax *find_enter(struct workshop *shop, struct syntax *block,
                                 const struct syntax *node)
{
	struct syntax *statement = node->first->first;

	while (statement && (is_quiet(shop, statement) || checks_object(shop, statement)))
		statement = statement->next;
	if (enters_lock(shop, statement))
		return statement;
	statement = NULL;
	for (struct syntax *each = block->first; each != node; each = each->next)
		if (!is_quiet(shop, each) || effects_of(shop, each).reads)
			statement = each;
	return calls_monitor(shop, statement, "Enter") ? statement : NULL;
}

static bool is_left_by(struct workshop *shop, const struct syntax *enter, const struct syntax *node)
{
	const struct syntax *flag = enter->first->next ? syntax_last(enter) : NULL;
	const struct syntax *test;
	const struct syntax *exit = guarded_by(syntax_only(finally_of(node)), &test);
	const struct syntax *object = syntax_bare(enter->first);

	if (flag && !finally_of(node)->first)
		return flag->first->variable->reads == 1;
	if (flag ? !syntax_equal(shop, test, flag->first) || test->variable->reads != 2
	         : test != NULL)
		return false;
	for (const struct syntax *each = flag ? node : enter; each != node; each = each->next)
		if (syntax_assigned(each) && syntax_mentions(shop, object, syntax_assigned(each)))
			return false;
	return object->kind == SYNTAX_VARIABLE &&
	       syntax_equal(shop, object, left_by(shop, exit, flag)) &&
	       !is_assigned_in(shop,
	                       &(struct syntax){ .kind = SYNTAX_BLOCK,
	                                         .first = flag ? enter->next : node->first->first },
	                       object->variable);
}

/* Once nothing reads the flag, the rule for temporaries takes its assignments out. */
static bool make_lock(struct workshop *shop, struct syntax *block, struct syntax *node)
{
	struct syntax *enter = find_enter(shop, block, node);
	struct syntax **link = &block->first;

	if (!enter || !is_left_by(shop, enter, node))
		return false;
	if (enter->first->next) {
		for (link = &node->first->first; *link != enter;)
			if (checks_object(shop, *link)) {
				syntax_count(shop, *link, -1);
				*link = (*link)->next;
			} else {
				link = &(*link)->next;
			}
		try_start_at(block, node, enter);
		link = &node->first->first;
		syntax_count(shop, syntax_last(enter), -1);
	}
	while (*link != enter)
		link = &(*link)->next;
	*link = enter->next;
	syntax_count(shop, finally_of(node), -1);
	syntax_replace(node, syntax_new(shop, SYNTAX_LOCK, NULL,
	                                syntax_take(shop, syntax_bare(enter->first)),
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
