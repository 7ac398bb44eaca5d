/* C#'s rules of definite assignment: whether every way to each read of a local has set it. */
#include "code/decompile/locals/locals.h"

/* "Set" below is also true where control cannot come. */
struct tracer {
	struct workshop *shop;
	const struct variable *variable;
	bool *is_unset_at; /* by label: a jump leads there without it */
	bool *is_passed;   /* and the label has been passed as if none did */
	bool is_set_at_break;
	bool is_set_at_continue;
	bool has_failed;
};

struct outcomes {
	bool if_true;
	bool if_false;
};

static bool trace(struct tracer *t, const struct syntax *node, bool is_set);

static struct outcomes trace_test(struct tracer *t, const struct syntax *node, bool is_set)
{
	struct outcomes result;

	if (node->kind == SYNTAX_CONSTANT)
		return (struct outcomes){ is_set || !node->number, is_set || node->number };
	workshop_enter(t->shop);
	if (syntax_is_operator(node, OPERATOR_NOT)) {
		result = trace_test(t, node->first, is_set);
		result = (struct outcomes){ result.if_false, result.if_true };
	} else if (syntax_is_operator(node, OPERATOR_AND_ALSO)) {
		struct outcomes left = trace_test(t, node->first, is_set);

		result = trace_test(t, node->first->next, left.if_true);
		result.if_false &= left.if_false;
	} else if (syntax_is_operator(node, OPERATOR_OR_ELSE)) {
		struct outcomes left = trace_test(t, node->first, is_set);

		result = trace_test(t, node->first->next, left.if_false);
		result.if_true &= left.if_true;
	} else {
		result.if_true = result.if_false = trace(t, node, is_set);
	}
	workshop_leave(t->shop);
	return result;
}

static bool trace_loop(struct tracer *t, const struct syntax *loop, bool is_set)
{
	const struct syntax *child = loop->first;
	struct outcomes test = { is_set, is_set };

	if (loop->kind == SYNTAX_FOR || loop->kind == SYNTAX_FOREACH) {
		test.if_true = test.if_false = trace(t, child, is_set);
		child = child->next;
	}
	if (loop->kind == SYNTAX_FOR || loop->kind == SYNTAX_WHILE) {
		test = trace_test(t, child, test.if_true);
		child = child->next;
	}
	struct tracer outer = *t;

	t->is_set_at_break = t->is_set_at_continue = true;
	is_set = trace(t, child, test.if_true) && t->is_set_at_continue;
	if (loop->kind == SYNTAX_DO)
		test = trace_test(t, child->next, is_set);
	else if (loop->kind == SYNTAX_FOR)
		trace(t, child->next, is_set);
	is_set = test.if_false && t->is_set_at_break;
	t->is_set_at_break = outer.is_set_at_break;
	t->is_set_at_continue = outer.is_set_at_continue;
	return is_set;
}

static bool trace_switch(struct tracer *t, const struct syntax *node, bool is_set)
{
	bool outer = t->is_set_at_break;
	bool has_default = false;

	is_set = trace(t, node->first, is_set);
	t->is_set_at_break = true;
	for (const struct syntax *section = node->first->next; section; section = section->next) {
		bool at_end = trace(t, syntax_last(section), is_set);

		t->is_set_at_break &= at_end;
		has_default |= section->flags & FLAG_DEFAULT;
	}
	is_set = t->is_set_at_break && (has_default || is_set);
	t->is_set_at_break = outer;
	return is_set;
}

static bool trace_try(struct tracer *t, const struct syntax *node, bool is_set)
{
	bool after = true;

	SYNTAX_EACH (part, node) {
		bool at_end = trace(t, part, is_set);

		after = part->kind == SYNTAX_FINALLY ? after || at_end : after && at_end;
	}
	return after;
}

static bool passes_out(const struct tracer *t, const struct syntax *node)
{
	return node->kind == SYNTAX_REFERENCE && node->flags & FLAG_OUT &&
	       syntax_is_variable(node->first, t->variable);
}

static bool trace_children(struct tracer *t, const struct syntax *node, bool is_set)
{
	bool sets = syntax_assigned(node) == t->variable;
	bool may_be_skipped = false;
	bool before = is_set;

	SYNTAX_EACH (child, node) {
		if (passes_out(t, child))
			sets = true;
		else if (child != node->first || syntax_assigned(node) != t->variable)
			is_set = trace(t, child, is_set);
		may_be_skipped |= child->kind == SYNTAX_UNLESS_NULL;
	}
	return may_be_skipped || node->kind == SYNTAX_LAMBDA ? before : is_set || sets;
}

/* A `goto` or its label. What follows a `goto` is reached from nowhere, so it counts as set. */
static bool trace_jump(struct tracer *t, const struct syntax *node, bool is_set)
{
	if (!t->is_passed || !t->is_unset_at)
		workshop_give_up(t->shop);
	if (node->kind == SYNTAX_LABEL)
		return t->is_passed[node->number] = is_set && !t->is_unset_at[node->number];
	t->has_failed |= !is_set && t->is_passed[node->number];
	t->is_unset_at[node->number] |= !is_set;
	return true;
}

static bool trace_by_kind(struct tracer *t, const struct syntax *node, bool is_set)
{
	struct outcomes test;

	switch (node->kind) {
	case SYNTAX_IF:
	case SYNTAX_CONDITIONAL:
		test = trace_test(t, node->first, is_set);
		if (syntax_child(node, 2))
			test.if_false = trace(t, syntax_child(node, 2), test.if_false);
		return trace(t, node->first->next, test.if_true) && test.if_false;
	case SYNTAX_BINARY:
		if (node->op < OPERATOR_AND_ALSO)
			break;
		if (node->op == OPERATOR_COALESCE) {
			is_set = trace(t, node->first, is_set);
			trace(t, node->first->next, is_set);
			return is_set;
		}
		test = trace_test(t, node, is_set);
		return test.if_true && test.if_false;
	case SYNTAX_WHILE ... SYNTAX_FOREACH:
		return trace_loop(t, node, is_set);
	case SYNTAX_SWITCH:
		return trace_switch(t, node, is_set);
	case SYNTAX_TRY:
		return trace_try(t, node, is_set);
	case SYNTAX_BREAK:
		t->is_set_at_break &= is_set;
		break;
	case SYNTAX_CONTINUE:
		t->is_set_at_continue &= is_set;
		break;
	case SYNTAX_GOTO:
	case SYNTAX_LABEL:
		return trace_jump(t, node, is_set);
	default:
		break;
	}
	is_set = trace_children(t, node, is_set);
	return is_set || (node->kind >= SYNTAX_RETURN && node->kind <= SYNTAX_GOTO) ||
	       (node->kind == SYNTAX_YIELD && !node->first);
}

static bool trace(struct tracer *t, const struct syntax *node, bool is_set)
{
	if (t->has_failed ||
	    (is_set && node->kind != SYNTAX_LABEL && (node->kind < SYNTAX_BLOCK || !t->is_passed)))
		return is_set;
	t->has_failed = syntax_is_variable(node, t->variable);
	workshop_enter(t->shop);
	is_set = trace_by_kind(t, node, is_set);
	workshop_leave(t->shop);
	return is_set;
}

bool variable_is_always_set(struct workshop *shop, const struct syntax *block,
                            const struct variable *variable, bool has_labels)
{
	struct tracer t = { shop, variable, .has_failed = false };

	if (has_labels) {
		t.is_unset_at = workshop_new(shop, bool, shop->label_count);
		t.is_passed = workshop_new(shop, bool, shop->label_count);
	}
	trace(&t, block, false);
	return !t.has_failed;
}
