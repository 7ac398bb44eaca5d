/*
 * Arithmetic in one form, whatever instructions it came from: a constant is the second operand, and
 * the constant of a sum is added last, so that an address reads as base + index + offset.
 */
#include "code/analysis/builder.h"

#include "base/reader.h"
#include "code/ir/evaluate.h"

static bool is_constant(const struct analysis *an, ir_ref value)
{
	return value != IR_NONE && node_at(an, value)->code == IR_CONSTANT;
}

static bool is_with_constant(const struct analysis *an, const struct node *node, enum ir_code code)
{
	return node->code == code && is_constant(an, node->b);
}

static struct ir_number number_of(const struct analysis *an, ir_ref value)
{
	if (value == IR_NONE)
		return (struct ir_number){ 0 };
	return (struct ir_number){ node_at(an, value)->number, node_at(an, value)->size };
}

static ir_ref make_with_number(struct analysis *an, enum ir_code code, ir_ref a, uint64_t number)
{
	uint32_t size = node_at(an, a)->size;

	return make_operation(an, code, 0, size, a, make_constant(an, size, number));
}

ir_ref make_offset(struct analysis *an, ir_ref address, int64_t offset)
{
	return offset ? make_with_number(an, IR_ADD, address, (uint64_t)offset) : address;
}

ir_ref analysis_sum(struct analysis *an, ir_ref one, ir_ref other)
{
	return make_operation(an, IR_ADD, 0, node_at(an, one)->size, one, other);
}

static ir_ref simplify_sum(struct analysis *an, ir_ref a, ir_ref b)
{
	const struct node *left = node_at(an, a);
	const struct node *right = node_at(an, b);

	if (right->code == IR_CONSTANT) {
		if (left->code == NODE_FRAME)
			return make_frame(an, (int64_t)left->number +
			                              sign_extend(right->number, 8 * right->size));
		if (is_with_constant(an, left, IR_ADD))
			return make_with_number(an, IR_ADD, left->a,
			                        node_at(an, left->b)->number + right->number);
		return right->number ? IR_NONE : a;
	}
	/* In a sum of numbers the programmer's own order reads best. */
	if (left->size != an->word)
		return IR_NONE;
	if (is_with_constant(an, left, IR_ADD))
		return make_operation(an, IR_ADD, 0, left->size,
		                      make_operation(an, IR_ADD, 0, left->size, left->a, b),
		                      left->b);
	if (is_with_constant(an, right, IR_ADD))
		return make_operation(an, IR_ADD, 0, left->size,
		                      make_operation(an, IR_ADD, 0, left->size, a, right->a),
		                      right->b);
	return IR_NONE;
}

/* The bits that a value may have set. */
static uint64_t possible_bits(const struct analysis *an, ir_ref value)
{
	const struct node *node = node_at(an, value);

	if (analysis_is_truth(an, value))
		return 1;
	if (node->code == IR_EXTEND && !node->detail)
		return ir_mask(node_at(an, node->a)->size);
	if (is_with_constant(an, node, IR_AND))
		return node_at(an, node->b)->number;
	if (is_with_constant(an, node, IR_SHIFT_LEFT))
		return ir_mask(node->size) << node_at(an, node->b)->number % 64;
	return ir_mask(node->size);
}

static ir_ref simplify_mask(struct analysis *an, ir_ref a, uint64_t mask)
{
	const struct node *left = node_at(an, a);
	uint64_t cleared = ~mask & ir_mask(left->size);

	if (!(mask & possible_bits(an, a)))
		return make_constant(an, left->size, 0);
	if (!(possible_bits(an, a) & cleared) || left->fact.kind == FACT_CLASS_STATE)
		return a;
	/* The frame is aligned. Its real address does not matter, so entry counts as aligned. */
	if (left->code == NODE_FRAME && (!(cleared & (cleared + 1)) || cleared < 16))
		return make_frame(an, (int64_t)(left->number & ~cleared));
	if (is_with_constant(an, left, IR_AND))
		return make_with_number(an, IR_AND, left->a, mask & node_at(an, left->b)->number);
	if (left->size == 8 && mask == UINT32_MAX)
		return make_extend(an, make_slice(an, a, 0, 4), 8, false);
	return IR_NONE;
}

static ir_ref simplify_with_number(struct analysis *an, enum ir_code code, ir_ref a,
                                   uint64_t number)
{
	const struct node *left = node_at(an, a);

	switch (code) {
	case IR_SUBTRACT:
		return make_with_number(an, IR_ADD, a, -number);
	case IR_MULTIPLY:
		return number == 1 ? a : IR_NONE;
	case IR_AND:
		return simplify_mask(an, a, number);
	case IR_OR:
		/* Compilers add a small offset to an aligned address this way. */
		if (left->code == NODE_FRAME)
			return make_frame(an, (int64_t)(left->number + number));
		return number ? IR_NONE : a;
	case IR_XOR:
		if (number == 1 && analysis_is_truth(an, a))
			return make_extend(an, make_not(an, a), left->size, false);
		return number ? IR_NONE : a;
	case IR_SHIFT_LEFT:
	case IR_SHIFT_RIGHT:
		/* Only zero has 32 leading zeros, and ARM code tests for it that way. */
		if (code == IR_SHIFT_RIGHT && number == 5 && left->size == 4 &&
		    left->code == IR_MATH && left->detail == IR_LEADING_ZEROS)
			return make_not(an, left->a);
		return number && left->fact.kind != FACT_CLASS_STATE ? IR_NONE : a;
	default:
		return IR_NONE;
	}
}

/* A shift takes its count modulo the width anyway, and so does C#. */
static ir_ref bare_count(struct analysis *an, ir_ref count, uint32_t size)
{
	uint64_t bits = size == 8 ? 63 : 31;

	for (unsigned i = 0; i < 4; i++) {
		const struct node *node = node_at(an, count);

		if (node->code == IR_CONSTANT)
			return node->size == 4 && node->number <= bits
			               ? count
			               : make_constant(an, 4, node->number & bits);
		if (node->code == IR_EXTEND ||
		    (node->code == IR_SLICE && !node->number && !node->fact.kind) ||
		    (is_with_constant(an, node, IR_AND) &&
		     (node_at(an, node->b)->number & bits) == bits))
			count = node->a;
	}
	return count;
}

/* The x87 widens each float that it holds. */
static bool is_round_trip(const struct analysis *an, unsigned detail, uint32_t size, ir_ref value)
{
	const struct node *wide = node_at(an, value);

	return detail == IR_REAL_TO_REAL && wide->code == IR_CONVERT && wide->detail == detail &&
	       wide->size > size && node_at(an, wide->a)->size == size;
}

static bool is_mask(struct analysis *an, ir_ref value)
{
	const struct node *node = node_at(an, value);

	return node->code == IR_SELECT && is_constant(an, node->a) && is_constant(an, node->b) &&
	       (node_at(an, node->a)->number ^ node_at(an, node->b)->number) ==
	               ir_mask(node->size) &&
	       (!node_at(an, node->a)->number || !node_at(an, node->b)->number);
}

/* SSE chooses between two reals with a mask: `(mask & a) | (~mask & b)`. */
static ir_ref simplify_blend(struct analysis *an, enum ir_code code, ir_ref a, ir_ref b)
{
	const struct node first = *node_at(an, a), second = *node_at(an, b);

	if (code == IR_AND && is_mask(an, b) && !is_mask(an, a))
		return simplify_blend(an, code, b, a);
	if (is_mask(an, a) && (code == IR_AND || (code == IR_XOR && is_constant(an, b)))) {
		ir_ref then = make_operation(an, code, 0, first.size, b, first.a);

		return make_select(an, first.c, then,
		                   make_operation(an, code, 0, first.size, b, first.b));
	}
	if (code != IR_OR || first.code != IR_SELECT || second.code != IR_SELECT ||
	    first.c != second.c)
		return IR_NONE;
	if (node_is_number(node_at(an, first.b), 0) && node_is_number(node_at(an, second.a), 0))
		return make_select(an, first.c, first.a, second.b);
	if (node_is_number(node_at(an, first.a), 0) && node_is_number(node_at(an, second.b), 0))
		return make_select(an, first.c, second.a, first.b);
	return IR_NONE;
}

ir_ref make_operation(struct analysis *an, enum ir_code code, unsigned detail, uint32_t size,
                      ir_ref a, ir_ref b)
{
	bool commutes = code == IR_ADD || (code >= IR_MULTIPLY && code <= IR_XOR);
	ir_ref simpler = IR_NONE;
	uint64_t result;

	if (an->steps_left < 0)
		return UNDEFINED;
	if (is_constant(an, a) && (b == IR_NONE || is_constant(an, b)) &&
	    ir_evaluate(code, detail, size, number_of(an, a), number_of(an, b), &result))
		return make_constant(an, size, result);
	if (commutes && is_constant(an, a) && !is_constant(an, b))
		return make_operation(an, code, detail, size, b, a);
	if (code == IR_SHIFT_LEFT || code == IR_SHIFT_RIGHT)
		b = bare_count(an, b, size);
	if (code == IR_CONVERT && is_round_trip(an, detail, size, a))
		return node_at(an, a)->a;
	if (code == IR_ADD)
		simpler = simplify_sum(an, a, b);
	else if (code <= IR_SHIFT_RIGHT && is_constant(an, b))
		simpler = simplify_with_number(an, code, a, node_at(an, b)->number);
	else if (a == b && (code == IR_AND || code == IR_OR))
		simpler = a;
	else if (a == b && (code == IR_XOR || code == IR_SUBTRACT))
		simpler = make_constant(an, size, 0);
	if (simpler == IR_NONE && code >= IR_AND && code <= IR_XOR && size <= 8 && wants_body(an))
		simpler = simplify_blend(an, code, a, b);
	if (simpler != IR_NONE)
		return simpler;
	ir_ref node = node_new(an, code, size, a, b, 0);

	if (node != UNDEFINED)
		node_at(an, node)->detail = (uint8_t)detail;
	if (code == IR_EXTEND && node_at(an, a)->fact.kind >= FACT_CLASS)
		node_with_fact(an, node, node_at(an, a)->fact);
	return node;
}
