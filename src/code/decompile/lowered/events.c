/* `+` and `-` of delegates, and the loop with which an event's accessors apply them. */
#include "code/decompile/lowered/lowered.h"

#include "game/types/definition.h"

enum {
	LOOP_SIZE_LIMIT = 160
};

static enum syntax_operator operator_of(const struct workshop *shop, const struct syntax *node)
{
	if (!syntax_is(node, SYNTAX_CALL) || !node->method->is_static ||
	    node->method->parameter_count != 2 ||
	    !definition_is(shop->game, node->method->owner->row, "System", "Delegate"))
		return OPERATOR_NONE;
	if (managed_method_is(shop->game, node->method, "Combine"))
		return OPERATOR_ADD;
	return managed_method_is(shop->game, node->method, "Remove") ? OPERATOR_SUBTRACT
	                                                             : OPERATOR_NONE;
}

static bool is_delegate(const struct workshop *shop, const struct managed_type *type)
{
	return type->form == HELD_OBJECT &&
	       definition_kind(shop->game, managed_definition(type)) == DEFINITION_DELEGATE;
}

bool delegates_type_sum(struct values *values, struct spot spot)
{
	struct workshop *shop = values->shop;
	struct syntax *call = spot_value(spot);

	if (operator_of(shop, call) == OPERATOR_NONE || call->type != call->method->result)
		return false;
	const struct managed_type *type =
		syntax_bare(value_behind(values, call->first->next))->type;
	const struct managed_type *first = syntax_bare(value_behind(values, call->first))->type;

	type = is_delegate(shop, first) ? first : type;
	if (!is_delegate(shop, type) ||
	    (is_delegate(shop, first) && syntax_bare(call->first->next)->type != type))
		return false;
	struct variable *untyped = syntax_assigned(spot.statement);
	struct syntax *sum = syntax_variable(shop, variable_new(shop, type));

	call->type = spot.statement->type = type;
	syntax_replace(spot.statement->first, sum);
	values_set_after(values, spot, untyped, syntax_convert(shop, sum, untyped->type));
	definition_of(values, untyped)->origin = ORIGIN_PURE;
	return true;
}

/* The sum has the type of its parts, so the cast that IL needs tests nothing. */
bool rule_drop_delegate_cast(struct workshop *shop, struct syntax *node)
{
	struct syntax *value = syntax_bare(node->first);
	const struct managed_type *type = node->kind == SYNTAX_IS ? node->named : node->type;

	if (value->type != type || !is_delegate(shop, type))
		return false;
	syntax_replace(node, node->kind == SYNTAX_IS
	                             ? syntax_operation(shop, OPERATOR_NOT_EQUAL, value,
	                                                syntax_constant(shop, type, 0))
	                             : value);
	return true;
}

/* `if (x == null) place = null; else place = x;` is what that cast leaves. */
bool rule_merge_null_arm(struct workshop *shop, struct syntax *node)
{
	const struct syntax *test = node->first;
	const struct syntax *empty =
		syntax_only(syntax_child(node, test->op == OPERATOR_EQUAL ? 1 : 2));
	const struct syntax *full =
		syntax_only(syntax_child(node, test->op == OPERATOR_EQUAL ? 2 : 1));

	if (!syntax_is_comparison(test) || test->op > OPERATOR_NOT_EQUAL ||
	    !syntax_is_number(test->first->next, 0) || !syntax_is(empty, SYNTAX_ASSIGN) ||
	    !syntax_is(full, SYNTAX_ASSIGN))
		return false;
	const struct syntax *tested = syntax_bare(test->first);

	if (tested->kind != SYNTAX_VARIABLE || tested->type->form != HELD_OBJECT ||
	    !syntax_is_variable(syntax_bare(full->first->next), tested->variable) ||
	    !syntax_equal(shop, empty->first, full->first) ||
	    !(syntax_is_number(empty->first->next, 0) || syntax_equal(shop, empty, full)))
		return false;
	syntax_count(shop, test, -1);
	syntax_count(shop, empty, -1);
	syntax_replace(node, full);
	return true;
}

bool rule_add_delegates(struct workshop *shop, struct syntax *node)
{
	enum syntax_operator op = operator_of(shop, node);

	if (op == OPERATOR_NONE || node->type == node->method->result)
		return false;
	struct syntax *second =
		syntax_convert(shop, syntax_take(shop, syntax_bare(node->first->next)), node->type);
	struct syntax *first =
		syntax_convert(shop, syntax_take(shop, syntax_bare(node->first)), node->type);

	syntax_replace(node, syntax_operation(shop, op, first, second));
	return true;
}

/* A loop that does nothing but store the sum, if no other thread has changed the field. */
struct exchange {
	struct workshop *shop;
	const struct syntax *loop;
	const struct syntax *start; /* `seen = field`, before the loop */
	const struct syntax *sum;
	const struct syntax *exit; /* a `return` or a `goto` */
	unsigned stores;
	bool breaks;
};

static bool is_own_variable(const struct exchange *e, const struct variable *variable)
{
	return variable->role == VARIABLE_LOCAL &&
	       syntax_mentions(e->shop, e->loop, variable) +
	                       (variable == syntax_assigned(e->start)) ==
	               variable->reads + variable->writes;
}

static bool only_exchanges(struct exchange *e, const struct syntax *node)
{
	struct workshop *shop = e->shop;
	const struct syntax *field = syntax_bare(e->start->first->next);
	const struct syntax *changed = syntax_changed_place(node);

	if (changed && syntax_equal(shop, changed, field))
		e->stores++;
	else if (changed &&
	         (changed->kind != SYNTAX_VARIABLE || !is_own_variable(e, changed->variable)))
		return false;
	if (operator_of(shop, node) != OPERATOR_NONE) {
		if (e->sum)
			return false;
		e->sum = node;
	} else if (node->kind == SYNTAX_RETURN || node->kind == SYNTAX_GOTO) {
		if (e->exit || node->first)
			return false;
		e->exit = node;
	} else if (node->kind == SYNTAX_BREAK) {
		e->breaks = true;
	} else if (node != e->loop && node->kind != SYNTAX_CAST && effects_of_node(node).acts &&
	           !syntax_calls(shop, node, "Interlocked", "CompareExchange")) {
		return false;
	}
	SYNTAX_EACH (child, node)
		if (!only_exchanges(e, child))
			return false;
	return true;
}

static bool restore_exchange(struct workshop *shop, struct syntax *start)
{
	struct exchange e = { shop, start->next, start, .stores = 0 };
	struct syntax *field = syntax_bare(start->first->next);

	if (field->kind != SYNTAX_FIELD || !is_delegate(shop, field->type) ||
	    syntax_size(e.loop, LOOP_SIZE_LIMIT) == LOOP_SIZE_LIMIT ||
	    !only_exchanges(&e, e.loop) || !e.sum || e.stores != 1 ||
	    !is_own_variable(&e, syntax_assigned(start)) ||
	    (e.exit && (e.breaks || e.loop->kind == SYNTAX_DO)))
		return false;
	struct syntax *handler = syntax_bare(e.sum->first->next);

	if (effects_are_visible(effects_of(shop, field)) ||
	    !effects_commute(
		    effects_of(shop, handler),
		    (struct effects){ .variables_written =
	                                      effects_of(shop, e.loop).variables_written }) ||
	    effects_are_visible(effects_of(shop, handler)) || handler->type != field->type)
		return false;
	struct syntax *change =
		syntax_assign(shop, syntax_take(shop, field), syntax_take(shop, handler));

	change->op = (uint8_t)operator_of(shop, e.sum);
	syntax_replace(start, change);
	if (e.exit)
		syntax_replace(start->next, e.exit);
	else
		start->next = e.loop->next;
	return true;
}

bool rule_restore_event(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;

	SYNTAX_EACH (statement, block)
		if (syntax_assigned(statement) && syntax_is_loop(statement->next))
			has_changed |= restore_exchange(shop, statement);
	return has_changed;
}
