/* `foreach`, from an enumerator, its loop and the `finally` that disposes of it. */
#include "code/decompile/handlers/private.h"

#include "code/analysis/analysis.h"
#include "code/functions/body.h"
#include "game/types/definition.h"

enum {
	USE_LIMIT = 64
};

struct enumeration {
	struct workshop *shop;
	struct variable *enumerator;
	struct syntax *uses[USE_LIMIT]; /* of its Current */
	unsigned use_count;
};

static bool calls_on(const struct workshop *shop, const struct syntax *call, const char *name,
                     const struct variable *receiver)
{
	return call && syntax_calls(shop, call, NULL, name) && !call->method->is_static &&
	       !call->method->parameter_count &&
	       (!receiver || syntax_is_variable(syntax_uncast(call->first), receiver));
}

static bool is_current(const struct enumeration *e, const struct syntax *node)
{
	if (node->kind != SYNTAX_FIELD)
		return calls_on(e->shop, node, "get_Current", e->enumerator);
	struct span name = member_name(e->shop->game->metadata, MEMBER_FIELD, node->field->row);

	return syntax_is_variable(node->first, e->enumerator) &&
	       type_is_collection_enumerator(e->shop->game, e->enumerator->type) &&
	       (span_is(name, "current") || span_is(name, "_current") ||
	        span_is(name, "currentKey") || span_is(name, "_currentKey") ||
	        span_is(name, "currentValue") || span_is(name, "_currentValue"));
}

/* False if the enumerator is used in any other way. */
static bool find_uses(struct enumeration *e, struct syntax *node)
{
	if (is_current(e, node) && e->use_count < USE_LIMIT) {
		e->uses[e->use_count++] = node;
		return true;
	}
	bool is_so = !syntax_is_variable(node, e->enumerator);

	workshop_enter(e->shop);
	for (node = node->first; node && is_so; node = node->next)
		is_so = find_uses(e, node);
	workshop_leave(e->shop);
	return is_so;
}

enum order {
	ORDER_OPEN,
	ORDER_FIRST,
	ORDER_LATE,
};

/* Whether `use` is sure to be evaluated, and before anything that it does not commute with. */
static enum order order_of(struct workshop *shop, const struct syntax *node,
                           const struct syntax *use)
{
	enum order order = node == use ? ORDER_FIRST : ORDER_OPEN;
	bool is_choice = node->kind == SYNTAX_IF || node->kind == SYNTAX_SWITCH ||
	                 node->kind == SYNTAX_CONDITIONAL || node->kind == SYNTAX_FOREACH ||
	                 node->kind == SYNTAX_USING || node->kind == SYNTAX_LOCK ||
	                 (node->kind == SYNTAX_BINARY && node->op >= OPERATOR_AND_ALSO);

	if (node->kind > SYNTAX_BLOCK && !is_choice && node->kind != SYNTAX_RETURN)
		return ORDER_LATE;
	workshop_enter(shop);
	for (const struct syntax *child = node->first; child && !order; child = child->next)
		order = is_choice && child != node->first ? ORDER_LATE : order_of(shop, child, use);
	workshop_leave(shop);
	struct effects effects = effects_of_node(node);

	/* C# makes the object for the variables that lambdas capture before it asks for Current. */
	if (node->kind == SYNTAX_NEW && !node->first && managed_definition(node->type) != NONE &&
	    span_starts_with(member_name(shop->game->metadata, MEMBER_TYPE, node->type->row), "<"))
		return order;
	return !order && (effects.acts || effects.writes) ? ORDER_LATE : order;
}

/* `foreach` asks for Current once, at the start of each round. */
static bool may_ask_first(const struct enumeration *e, const struct syntax *body)
{
	if (type_is_collection_enumerator(e->shop->game, e->enumerator->type) ||
	    (e->use_count && !effects_of_node(e->uses[0]).acts))
		return true;
	return e->use_count == 1 && order_of(e->shop, body, e->uses[0]) == ORDER_FIRST;
}

/* The compiler leaves out a Dispose that does nothing, and the `finally` with it. */
static bool needs_no_dispose(const struct workshop *shop, const struct managed_type *type)
{
	if (type_is_collection_enumerator(shop->game, type))
		return true;
	if (type->form != HELD_STRUCT || managed_definition(type) == NONE ||
	    definition_find_method(shop->game, type->row, "System.IDisposable.Dispose") != NONE)
		return false;
	uint32_t dispose = definition_find_method(shop->game, type->row, "Dispose");

	return dispose == NONE ||
	       body_is_empty(shop->game, analysis_subject_of_method(shop->game, dispose).function);
}

/* `IDisposable d = enumerator as IDisposable; if (d != null) d.Dispose();` is one way. */
static bool disposes(struct workshop *shop, const struct syntax *finally,
                     const struct variable *enumerator)
{
	const struct syntax *first = finally->first;
	const struct variable *other = syntax_assigned(first);
	const struct syntax *cast = other ? first->first->next : NULL;

	if (!other) {
		const struct syntax *resource = disposed_by(shop, syntax_only(finally));

		if (syntax_is(resource, SYNTAX_AS))
			resource = syntax_uncast(resource->first);
		return syntax_is_variable(resource, enumerator);
	}
	return cast->kind == SYNTAX_AS &&
	       syntax_is_variable(syntax_uncast(cast->first), enumerator) && first->next &&
	       !first->next->next && syntax_is_variable(disposed_by(shop, first->next), other) &&
	       is_confined_to(shop, other, finally, 0);
}

/* The statement that starts the body may declare the loop's variable, and cast its value. */
static struct variable *take_declaration(const struct enumeration *e, struct syntax *body)
{
	struct variable *variable = syntax_assigned(body->first);
	const struct syntax *value = variable ? body->first->first->next : NULL;

	if (syntax_is(value, SYNTAX_CAST) && value->first->type->form == HELD_OBJECT)
		value = value->first;
	if (e->use_count != 1 || value != e->uses[0] || variable->type->code == TYPE_BYREF ||
	    !is_confined_to(e->shop, variable, body, 0) ||
	    is_assigned_in(e->shop,
	                   &(struct syntax){ .kind = SYNTAX_BLOCK, .first = body->first->next },
	                   variable))
		return NULL;
	body->first = body->first->next;
	return variable;
}

static struct syntax *cast_of(struct workshop *shop, struct syntax *node, const struct syntax *use)
{
	struct syntax *found = node->kind == SYNTAX_CAST && node->first == use ? node : NULL;

	workshop_enter(shop);
	for (node = node->first; node && !found; node = node->next)
		found = cast_of(shop, node, use);
	workshop_leave(shop);
	return found;
}

static const struct managed_type *element_type(const struct enumeration *e)
{
	const struct game *game = e->shop->game;
	const struct managed_type *type = e->enumerator->type;
	const struct managed_method *getter =
		e->use_count
			? NULL
			: managed_method_of(game,
	                                    definition_find_method(game, type->row, "get_Current"),
	                                    managed_scope_of(type));

	if (e->use_count)
		return e->uses[0]->type;
	return getter ? getter->result : NULL;
}

static struct variable *declare_element(struct enumeration *e, struct syntax *body)
{
	struct variable *variable = take_declaration(e, body);
	const struct managed_type *type = element_type(e);

	if (variable)
		return variable;
	struct syntax *cast = e->use_count == 1 && type->code == TYPE_OBJECT
	                              ? cast_of(e->shop, body, e->uses[0])
	                              : NULL;

	if (cast && !(cast->flags & FLAG_IMPLICIT))
		type = (e->uses[0] = cast)->type;
	variable = variable_new(e->shop, type);
	variable->writes = 1;
	variable->reads = e->use_count;
	for (unsigned i = 0; i < e->use_count; i++)
		syntax_replace(e->uses[i], syntax_variable(e->shop, variable));
	return variable;
}

/* What follows the loop in its `try` may follow the `try`, if Dispose cannot tell. */
static bool may_follow(struct workshop *shop, const struct syntax *statement)
{
	for (; statement; statement = statement->next) {
		if (statement->kind == SYNTAX_LABEL ||
		    (statement->kind != SYNTAX_RETURN && !syntax_assigned(statement)))
			return false;
		const struct syntax *value = syntax_last(statement);

		if (value && (effects_of(shop, value).reads || !syntax_is_harmless(shop, value)))
			return false;
	}
	return true;
}

/* The test that a condition starts with, if all others come after it with `&&`. */
static struct syntax *first_test(struct syntax *condition)
{
	while (syntax_is_operator(condition, OPERATOR_AND_ALSO))
		condition = condition->first;
	return condition;
}

/* `while (a && b) ...` becomes `while (a) { if (!b) break; ... }`. */
static void split_condition(struct workshop *shop, struct syntax *loop)
{
	struct syntax *body = loop->first->next;
	struct syntax *pair = loop->first;

	if (pair == first_test(pair))
		return;
	while (pair->first != first_test(pair))
		pair = pair->first;
	struct syntax *first = syntax_take(shop, pair->first);

	syntax_replace(pair, pair->first->next);
	struct syntax *leave =
		syntax_new(shop, SYNTAX_IF, NULL, syntax_not(shop, syntax_take(shop, loop->first)),
	                   syntax_block(shop, syntax_new(shop, SYNTAX_BREAK, NULL, NULL, NULL)));

	leave->next = body->first;
	body->first = leave;
	loop->first = first;
	first->next = body;
}

static struct syntax *loop_of(struct workshop *shop, struct syntax *node)
{
	struct syntax *loop = finally_of(node) ? node->first->first : node;

	while (loop != node && syntax_assigned(loop) && syntax_is_harmless(shop, loop->first->next))
		loop = loop->next;
	return syntax_is(loop, SYNTAX_WHILE) &&
	                       calls_on(shop, first_test(loop->first), "MoveNext", NULL)
	               ? loop
	               : NULL;
}

static bool make_foreach(struct workshop *shop, struct syntax *block, struct syntax *node)
{
	const struct syntax *finally = finally_of(node);
	struct syntax *loop = loop_of(shop, node);

	if (!loop)
		return false;
	const struct syntax *receiver = syntax_uncast(first_test(loop->first)->first);
	struct syntax *body = loop->first->next;
	struct enumeration e = { shop, receiver->variable, .use_count = 0 };

	if (receiver->kind != SYNTAX_VARIABLE ||
	    (finally ? !disposes(shop, finally, e.enumerator) || !may_follow(shop, loop->next)
	             : !needs_no_dispose(shop, e.enumerator->type)) ||
	    !is_confined_to(shop, e.enumerator, node, 1))
		return false;
	if (finally)
		try_start_at(block, node, loop);
	struct syntax **link = bring_assignment(shop, block, node, e.enumerator);
	const struct syntax *start = link ? syntax_bare((*link)->first->next) : NULL;

	if (!calls_on(shop, start, "GetEnumerator", NULL))
		return false;
	split_condition(shop, loop);
	if (!find_uses(&e, body) || is_assigned_in(shop, body, e.enumerator) ||
	    !may_ask_first(&e, body) || !element_type(&e) ||
	    (finally && loop->next &&
	     syntax_mentions(shop, &(struct syntax){ .kind = SYNTAX_BLOCK, .first = loop->next },
	                     e.enumerator)))
		return false;
	struct variable *element = declare_element(&e, body);
	struct syntax *made =
		syntax_new(shop, SYNTAX_FOREACH, NULL, syntax_take(shop, start->first), body);

	made->variable = element;
	syntax_replace(node, made);
	if (finally && loop->next) {
		struct syntax *rest = syntax_block(shop, NULL);

		rest->first = loop->next;
		rest->next = node->next;
		node->next = rest;
		syntax_splice(&node->next, rest);
	}
	*link = node;
	return true;
}

bool rule_make_foreach(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;

	SYNTAX_EACH (node, block)
		if (node->kind == SYNTAX_WHILE || node->kind == SYNTAX_TRY)
			has_changed |= make_foreach(shop, block, node);
	return has_changed;
}
