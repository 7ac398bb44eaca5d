/*
 * Compilers swap operands and turn conditions round, so the comparison tries each way and goes back
 * where that fails. It does not tell which of several solutions is best; it tries the likely first.
 */
#include "code/decompile/inlined/match.h"

#include "code/decompile/inlined/access.h"
#include "code/ir/evaluate.h"

#include <math.h>

enum {
	STEPS_PER_FORM = 12,
	SPARE_STEPS = 64,
	CHILD_LIMIT = 16,
	ROUND_DIGITS = 7,
};

/* What is still to be compared. Without a node, `form` is an effect to be searched for. */
struct goal {
	const struct form *form;
	const struct syntax *node;
	const struct goal *rest;
};

static bool solve(struct match *m, const struct goal *goal);

static bool solve_pair(struct match *m, const struct form *form, const struct syntax *a,
                       const struct syntax *b, const struct goal *rest)
{
	return solve(m, &(struct goal){ form, a, &(struct goal){ form->next, b, rest } });
}

static bool is_generic(const struct match *m)
{
	return m->pattern->method->owner->arguments;
}

static bool types_agree(const struct match *m, const struct managed_type *own,
                        const struct managed_type *other)
{
	if (own == other || !is_generic(m) || !own || !other)
		return own == other;
	if (managed_is_parameter(own))
		return true;
	return own->code == other->code && own->row == other->row;
}

/* A field's position among those of its struct; LANE_LIMIT for a later one. */
static unsigned position_of(const struct match *m, const struct managed_field *field)
{
	struct fields fields;

	fields_list(m->values->shop, field->owner, &fields);
	return MINIMUM(fields_find(&fields, field), LANE_LIMIT);
}

static const struct syntax *without_upcast(const struct syntax *node)
{
	while (node->kind == SYNTAX_CAST && node->flags & FLAG_IMPLICIT &&
	       node->first->type->form == HELD_OBJECT)
		node = node->first;
	return node;
}

static bool solve_slot(struct match *m, const struct goal *goal)
{
	const struct form *form = goal->form;
	const struct syntax *node = without_upcast(goal->node);
	struct binding *binding = &m->slots[form->slot];
	const struct syntax **bound = &binding->whole;

	if (form->field) {
		if (position_of(m, form->field) == LANE_LIMIT)
			return false;
		bound = &binding->lanes[position_of(m, form->field)];
	}
	if (*bound)
		return values_same(m->values, *bound, node) && solve(m, goal->rest);
	if (form->type->form != HELD_OBJECT && !types_agree(m, form->type, node->type))
		return false;
	*bound = node;
	if (solve(m, goal->rest))
		return true;
	*bound = NULL;
	return false;
}

static bool commutes(enum syntax_operator op)
{
	return op <= OPERATOR_NOT_EQUAL || op == OPERATOR_ADD || op == OPERATOR_MULTIPLY ||
	       (op >= OPERATOR_AND && op <= OPERATOR_XOR);
}

/* `a < b` is `b > a`. */
static enum syntax_operator mirrored(enum syntax_operator op)
{
	static const uint8_t mirrors[] = {
		[OPERATOR_LESS] = OPERATOR_GREATER,
		[OPERATOR_GREATER] = OPERATOR_LESS,
		[OPERATOR_GREATER_EQUAL] = OPERATOR_LESS_EQUAL,
		[OPERATOR_LESS_EQUAL] = OPERATOR_GREATER_EQUAL,
	};

	return op >= OPERATOR_LESS && op <= OPERATOR_LESS_EQUAL ? mirrors[op] : OPERATOR_NONE;
}

static bool solve_operands(struct match *m, const struct form *form, enum syntax_operator op,
                           const struct syntax *a, const struct goal *rest)
{
	const struct syntax *b = a->next;

	if (op != form->op)
		return mirrored(op) == form->op && solve_pair(m, form->first, b, a, rest);
	if (!commutes(op) || values_same(m->values, a, b))
		return solve_pair(m, form->first, a, b, rest);
	if (match_prefers_swapped(m, form->first, a)) {
		b = a;
		a = a->next;
	}
	return solve_pair(m, form->first, a, b, rest) || solve_pair(m, form->first, b, a, rest);
}

static bool is_float(const struct syntax *node)
{
	return node->kind == SYNTAX_CONSTANT && node->type->code == TYPE_FLOAT;
}

struct syntax *match_quotient(struct workshop *shop, const struct syntax *product, uint64_t factor)
{
	double by = ir_real_of((struct ir_number){ factor, 4 });
	double quotient = ir_real_of((struct ir_number){ product->number, 4 }) / by;

	for (int digits = 0; digits < ROUND_DIGITS; digits++) {
		uint64_t bits = ir_bits_of(round(quotient * pow(10, digits)) / pow(10, digits), 4);

		if (ir_bits_of(ir_real_of((struct ir_number){ bits, 4 }) * by, 4) ==
		    product->number)
			return syntax_constant(shop, product->type, bits);
	}
	return NULL;
}

static bool solve_product(struct match *m, const struct form *form, const struct syntax *product,
                          const struct goal *rest)
{
	const struct form *factor = form->first->next;
	const struct syntax *quotient =
		factor->kind == SYNTAX_CONSTANT
			? match_quotient(m->values->shop, product, factor->number)
			: NULL;

	return quotient && solve(m, &(struct goal){ form->first, quotient, rest });
}

static bool solve_binary(struct match *m, const struct form *form, const struct syntax *node,
                         const struct goal *rest)
{
	if (form->op == OPERATOR_MULTIPLY && is_float(node) && m->pattern->effects)
		return solve_product(m, form, node, rest);
	if (node->kind != SYNTAX_BINARY)
		return false;
	const struct syntax *right = node->first->next;

	if (form->op == OPERATOR_ADD && node->op == OPERATOR_SUBTRACT && is_float(right) &&
	    form->first->next->kind == SYNTAX_VARIABLE && form->first->next->field)
		return solve_pair(m, form->first, node->first,
		                  syntax_constant(m->values->shop, right->type,
		                                  right->number ^ ((uint64_t)1 << 31)),
		                  rest);
	return solve_operands(m, form, node->op, node->first, rest);
}

/* Where it chooses one of the integers that it compares, `<` is as good as `<=`. */
static bool picks_operand(struct match *m, const struct syntax *test, const struct syntax *then,
                          const struct syntax *otherwise)
{
	const struct syntax *a = test->first;

	return a->type->form == HELD_INTEGER && test->op > OPERATOR_NOT_EQUAL &&
	       ((values_same(m->values, a, then) && values_same(m->values, a->next, otherwise)) ||
	        (values_same(m->values, a, otherwise) && values_same(m->values, a->next, then)));
}

/* `x < 8 ? 7 : x` has `x <= 7`. Any other test is itself. */
static const struct syntax *with_arm_as_bound(struct match *m, const struct syntax *test,
                                              const struct syntax *then,
                                              const struct syntax *otherwise)
{
	struct workshop *shop = m->values->shop;
	const struct syntax *arm = then->kind == SYNTAX_CONSTANT ? then : otherwise;

	if (!syntax_is_comparison(test) || test->op <= OPERATOR_NOT_EQUAL ||
	    test->first->type->code != TYPE_INT || test->first->next->kind != SYNTAX_CONSTANT ||
	    arm->kind != SYNTAX_CONSTANT || arm->type != test->first->type)
		return test;
	int64_t step = test->op <= OPERATOR_GREATER_EQUAL ? -1 : 1;

	if ((int32_t)test->first->next->number + step != (int32_t)arm->number)
		return test;
	return syntax_operation(shop, mirrored(test->op) ^ 1, syntax_take(shop, test->first),
	                        syntax_take(shop, arm));
}

static bool solve_choice(struct match *m, const struct form *form, const struct syntax *test,
                         const struct syntax *then, const struct syntax *otherwise,
                         const struct goal *rest)
{
	const struct form *condition = form->first;
	const struct form *arm = condition->next;
	bool is_turned = condition->kind == SYNTAX_UNARY;

	condition = is_turned ? condition->first : condition;
	test = value_behind(m->values, test);
	if (syntax_is_operator(test, OPERATOR_NOT)) {
		test = value_behind(m->values, test->first);
		is_turned = !is_turned;
	}
	test = with_arm_as_bound(m, test, then, otherwise);
	struct goal last = { arm->next, is_turned ? then : otherwise, rest };
	struct goal arms = { arm, is_turned ? otherwise : then, &last };
	struct goal turned = { arm, last.node, &(struct goal){ arm->next, arms.node, rest } };

	if (!syntax_is_comparison(test) || condition->kind != SYNTAX_BINARY)
		return solve(m, &(struct goal){ condition, test, &arms });
	if (solve_operands(m, condition, test->op, test->first, &arms))
		return true;
	if (test->op > OPERATOR_NOT_EQUAL && test->first->type->form == HELD_REAL)
		return false;
	return solve_operands(m, condition, test->op ^ 1, test->first, &turned) ||
	       (picks_operand(m, test, then, otherwise) &&
	        (solve_operands(m, condition, mirrored(test->op), test->first, &turned) ||
	         solve_operands(m, condition, mirrored(test->op) ^ 1, test->first, &arms)));
}

static bool is_limit(const struct syntax *node)
{
	return node->kind == SYNTAX_FUNCTION &&
	       (!strcmp(node->text, "Math.Min") || !strcmp(node->text, "Math.Max"));
}

static bool solve_conditional(struct match *m, const struct form *form, const struct syntax *node,
                              const struct goal *rest)
{
	struct workshop *shop = m->values->shop;
	const struct syntax *a = node->first;

	if (node->kind == SYNTAX_CONDITIONAL)
		return solve_choice(m, form, a, a->next, a->next->next, rest);
	/* With a constant bound, `x > 1 ? 1 : x` is one instruction. */
	if (!is_limit(node) || a->next->kind != SYNTAX_CONSTANT)
		return false;
	struct syntax *test = syntax_operation(
		shop, strcmp(node->text, "Math.Min") ? OPERATOR_LESS : OPERATOR_GREATER,
		syntax_take(shop, a), syntax_take(shop, a->next));

	return solve_choice(m, form, test, a->next, a, rest);
}

static bool heads_agree(const struct match *m, const struct form *form, const struct syntax *node)
{
	if (form->kind != node->kind || form->op != node->op)
		return false;
	switch (node->kind) {
	case SYNTAX_FIELD:
	case SYNTAX_MEMBER:
		return form->field->row == node->field->row &&
		       types_agree(m, form->field->owner, node->field->owner);
	case SYNTAX_CALL:
	case SYNTAX_NEW:
	case SYNTAX_METHOD_GROUP:
		if (form->method != node->method &&
		    !(is_generic(m) && form->method && node->method &&
		      form->method->row == node->method->row))
			return false;
		return types_agree(m, form->type, node->type);
	case SYNTAX_FUNCTION:
		return !strcmp(form->text, node->text) && form->type == node->type;
	case SYNTAX_ASSIGN:
	case SYNTAX_ELEMENT:
		return true;
	default:
		return form->number == node->number && types_agree(m, form->type, node->type);
	}
}

static void note_member(struct match *m, const struct syntax *node)
{
	const struct managed_type *owner = NULL;

	if (node->kind == SYNTAX_FIELD || node->kind == SYNTAX_MEMBER)
		owner = node->field->owner;
	else if (node->kind == SYNTAX_CALL)
		owner = node->method->owner;
	if (owner && owner->row == m->pattern->method->owner->row && !m->owner)
		m->owner = owner;
	if (!m->hides_member && owner)
		m->hides_member = access_denied_by(m->values->shop, node);
}

static bool solve_children(struct match *m, const struct form *form, const struct syntax *node,
                           const struct goal *rest)
{
	if (!form || !node)
		return !form && !node && solve(m, rest);
	if (!form->next || !node->next)
		return !form->next && !node->next && solve(m, &(struct goal){ form, node, rest });
	struct goal *goals = workshop_new(m->values->shop, struct goal, CHILD_LIMIT);
	unsigned count = 0;

	for (; form && node && count < CHILD_LIMIT; form = form->next, node = node->next, count++)
		goals[count] = (struct goal){ form, node, &goals[count + 1] };
	goals[count - 1].rest = rest;
	return !form && !node && solve(m, goals);
}

/* `default(Vector3)` is a zero in each field. */
static bool solve_blank(struct match *m, const struct form *member, const struct goal *rest)
{
	if (!member)
		return solve(m, rest);
	struct workshop *shop = m->values->shop;
	struct goal *goals = workshop_new(shop, struct goal, CHILD_LIMIT);
	unsigned count = 0;

	for (; member && count < CHILD_LIMIT; member = member->next, count++)
		goals[count] = (struct goal){ member->first, syntax_constant(shop, member->type, 0),
			                      &goals[count + 1] };
	goals[count - 1].rest = rest;
	return !member && solve(m, goals);
}

static bool solve_node(struct match *m, const struct form *form, const struct syntax *node,
                       const struct goal *rest)
{
	if (form->kind == SYNTAX_BINARY || form->kind == SYNTAX_CONDITIONAL) {
		if (!types_agree(m, form->type, node->type))
			return false;
		return (form->kind == SYNTAX_BINARY ? solve_binary : solve_conditional)(m, form,
		                                                                        node, rest);
	}
	if (form->kind == SYNTAX_COMPOSE && syntax_is_number(node, 0))
		return form->type == node->type && solve_blank(m, form->first, rest);
	if (!heads_agree(m, form, node))
		return false;
	const struct managed_type *owner = m->owner;
	bool hides_member = m->hides_member;

	note_member(m, node);
	if (solve_children(m, form->first, node->first, rest))
		return true;
	m->owner = owner;
	m->hides_member = hides_member;
	return false;
}

static bool solve_taking(struct match *m, struct taken taken, const struct form *form,
                         const struct syntax *node, const struct goal *rest)
{
	if (m->taken_count == MATCH_TAKEN_LIMIT)
		return false;
	m->taken[m->taken_count++] = taken;
	if (solve_node(m, form, node, rest))
		return true;
	m->taken_count--;
	return false;
}

/* Only stores to different fields may have changed places. */
static bool may_come_next(const struct match *m, const struct syntax *statement)
{
	for (uint32_t i = 0; i < m->taken_count; i++) {
		const struct syntax *taken = m->taken[i].spot.statement;

		if (m->taken[i].is_effect && taken->mark >= statement->mark &&
		    !stores_other_fields(taken, statement))
			return false;
	}
	return true;
}

static bool solve_effect(struct match *m, const struct form *form)
{
	const struct goal *rest = form->next ? &(struct goal){ form->next, NULL, NULL } : NULL;
	struct spot spot = m->start;

	for (unsigned i = 0; spot.statement && i < MATCH_WINDOW;
	     i++, spot.statement = spot.statement->next) {
		workshop_spend(m->values->shop, 1);
		if (spot.statement->kind == form->kind && may_come_next(m, spot.statement) &&
		    solve_taking(m, (struct taken){ spot, form->epoch, true }, form, spot.statement,
		                 rest))
			return true;
		/* The first effect is where the match starts, unless stores were sorted. */
		if (!m->taken_count && !m->pattern->is_constructor &&
		    (form->kind != SYNTAX_ASSIGN || form->first->kind != SYNTAX_FIELD))
			break;
	}
	return false;
}

static bool solve(struct match *m, const struct goal *goal)
{
	if (!goal)
		return true;
	workshop_spend(m->values->shop, 1);
	if (m->steps_left-- <= 0)
		return false;
	const struct form *form = goal->form;

	if (!goal->node)
		return solve_effect(m, form);
	if (form->kind == SYNTAX_VARIABLE)
		return solve_slot(m, goal);
	const struct syntax *node = value_behind(m->values, without_upcast(goal->node));

	node = value_behind(m->values, without_upcast(node));
	if (form->kind == SYNTAX_CONDITIONAL)
		node = value_gated(m->values, node);
	const struct definition *load = definition_with(m->values, node, ORIGIN_LOAD);

	if (!load)
		return solve_node(m, form, node, goal->rest);
	return form->epoch && !statement_is_erased(load->home.statement) &&
	       solve_taking(m, (struct taken){ load->home, form->epoch, false }, form,
	                    spot_value(load->home), goal->rest);
}

static void begin(struct match *m, struct values *values, const struct pattern *pattern,
                  struct spot start)
{
	m->values = values;
	m->pattern = pattern;
	memset(m->slots, 0, pattern->slot_count * sizeof(*m->slots));
	m->taken_count = m->waiting_count = 0;
	m->last = (struct spot){ 0 };
	m->owner = NULL;
	m->hides_member = false;
	m->start = start;
	m->steps_left = SPARE_STEPS + STEPS_PER_FORM * (int)pattern->size;
}

bool match_may_start(const struct form *form, const struct syntax *node)
{
	if (form->kind == SYNTAX_CONDITIONAL)
		return form->type == node->type &&
		       (node->kind == SYNTAX_CONDITIONAL || node->kind == SYNTAX_VARIABLE ||
		        node->kind == SYNTAX_FUNCTION);
	return form->kind == node->kind && (form->op == node->op || form->op == mirrored(node->op));
}

bool match_value(struct match *m, struct values *values, const struct pattern *pattern,
                 const struct syntax *node, struct spot spot)
{
	const struct form *result = pattern->result;

	begin(m, values, pattern, spot);
	if (result->epoch)
		m->taken[m->taken_count++] = (struct taken){ spot, result->epoch, false };
	return (!result->epoch || (syntax_assigned(spot.statement) && spot_value(spot) == node)) &&
	       solve(m, &(struct goal){ result, node, NULL }) &&
	       (!m->taken_count || match_can_gather(m));
}

bool match_effects(struct match *m, struct values *values, const struct pattern *pattern,
                   struct spot start, const struct syntax *object)
{
	begin(m, values, pattern, start);
	if (pattern->is_constructor) {
		m->slots[0].whole = object;
		m->owner = syntax_is_this(object) ? managed_base(values->shop->game, object->type)
		                                  : object->type;
	}
	return solve(m, &(struct goal){ pattern->effects, NULL, NULL }) && match_can_gather(m) &&
	       match_hides_its_locals(m);
}

const struct managed_method *match_method(const struct match *m)
{
	const struct workshop *shop = m->values->shop;
	const struct managed_method *method = m->pattern->method;

	if (is_generic(m))
		method = m->owner ? managed_method_of(shop->game, method->row,
		                                      managed_scope_of(m->owner))
		                  : NULL;
	return method && access_to_method(shop, method) ? method : NULL;
}
