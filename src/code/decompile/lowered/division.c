/*
 * Compilers divide by a constant with a product and shifts, in many ways. Here such code is run,
 * not read. Its error grows with the dividend, so it is right throughout if it is right on both
 * sides of the first and last multiples of the divisor.
 */
#include "code/decompile/lowered/lowered.h"

#include "base/reader.h"
#include "code/ir/evaluate.h"

enum {
	DEPTH_LIMIT = 10,
	STEP_LIMIT = 64, /* of one run */
	SMALLEST_MAGIC = 1 << 7,
};

struct trial {
	struct values *values;
	const struct syntax *root;
	const struct syntax *dividend;
	uint64_t input;
	unsigned steps_left;
	bool has_failed;
};

static uint32_t size_of(const struct trial *t, const struct syntax *node)
{
	return managed_size(t->values->shop->game, node->type);
}

static bool is_integer(const struct syntax *node)
{
	return node->type->code >= TYPE_BOOL && node->type->code <= TYPE_ULONG;
}

/* Extended to 64 bits, as its type says. */
static uint64_t fitted(const struct trial *t, const struct syntax *node, uint64_t bits)
{
	uint32_t size = size_of(t, node);

	return type_is_unsigned(node->type) ? bits & ir_mask(size)
	                                    : (uint64_t)sign_extend(bits, 8 * size);
}

static bool is_high_product(const struct syntax *node)
{
	return node->kind == SYNTAX_RAW && !strcmp(node->text, "multiply_high");
}

static uint64_t run_binary(struct trial *t, const struct syntax *node, uint64_t a, uint64_t b)
{
	static const uint8_t codes[] = {
		[OPERATOR_ADD] = IR_ADD,
		[OPERATOR_SUBTRACT] = IR_SUBTRACT,
		[OPERATOR_MULTIPLY] = IR_MULTIPLY,
		[OPERATOR_DIVIDE] = IR_DIVIDE,
		[OPERATOR_REMAINDER] = IR_REMAINDER,
		[OPERATOR_AND] = IR_AND,
		[OPERATOR_OR] = IR_OR,
		[OPERATOR_XOR] = IR_XOR,
		[OPERATOR_SHIFT_LEFT] = IR_SHIFT_LEFT,
		[OPERATOR_SHIFT_RIGHT] = IR_SHIFT_RIGHT,
	};
	bool is_signed = !type_is_unsigned(node->first->type);
	uint64_t result = 0;

	if (syntax_is_comparison(node)) { /* only of the sign */
		t->has_failed |=
			!is_signed || node->op <= OPERATOR_NOT_EQUAL || (b && b != UINT64_MAX);
		return (node->op <= OPERATOR_GREATER_EQUAL ? (int64_t)a < (int64_t)b
		                                           : (int64_t)a > (int64_t)b) ^
		       (node->op & 1);
	}
	t->has_failed |= (!is_high_product(node) && node->op > OPERATOR_SHIFT_RIGHT) ||
	                 !ir_evaluate(is_high_product(node) ? IR_MULTIPLY_HIGH : codes[node->op],
	                              is_signed ? IR_SIGNED : 0, 8, (struct ir_number){ a, 8 },
	                              (struct ir_number){ b, 8 }, &result);
	return result;
}

static uint64_t run(struct trial *t, const struct syntax *node)
{
	if (t->has_failed || !t->steps_left-- || !is_integer(node)) {
		t->has_failed = true;
		return 0;
	}
	if (values_same(t->values, node, t->dividend))
		return t->input;
	node = value_gated(t->values, node);
	if (node->kind == SYNTAX_CONSTANT)
		return fitted(t, node, node->number);
	if (node->kind == SYNTAX_CAST)
		return fitted(t, node, run(t, node->first));
	if (node->kind == SYNTAX_CONDITIONAL)
		return run(t, syntax_child(node, run(t, node->first) ? 1 : 2));
	if (syntax_is_operator(node, OPERATOR_NEGATE))
		return fitted(t, node, -run(t, node->first));
	if (node->kind != SYNTAX_BINARY && !is_high_product(node)) {
		t->has_failed = true;
		return 0;
	}
	uint64_t a = run(t, node->first);

	return fitted(t, node, run_binary(t, node, a, run(t, node->first->next)));
}

static uint64_t result_for(struct trial *t, uint64_t input)
{
	t->input = input;
	t->steps_left = STEP_LIMIT;
	return run(t, t->root);
}

static bool is_right_at(struct trial *t, enum syntax_operator op, uint64_t divisor, uint64_t input)
{
	uint64_t expected = op == OPERATOR_DIVIDE ? input / divisor : input % divisor;

	return result_for(t, input) == fitted(t, t->root, expected) &&
	       (type_is_unsigned(t->dividend->type) ||
	        result_for(t, -input) == fitted(t, t->root, -expected));
}

/* Below the divisor a quotient is 0, and a remainder is the dividend. 0 if there is none. */
static uint64_t find_divisor(struct trial *t, enum syntax_operator op)
{
	uint64_t highest = ir_mask(size_of(t, t->dividend)) >> !type_is_unsigned(t->dividend->type);
	uint64_t low = 1, high = 2;

	while (!t->has_failed && result_for(t, high) == (op == OPERATOR_DIVIDE ? 0 : high)) {
		if (high > highest / 4)
			return 0;
		low = high;
		high *= 2;
	}
	while (!t->has_failed && high - low > 1) {
		uint64_t middle = low + (high - low) / 2;

		*(result_for(t, middle) == (op == OPERATOR_DIVIDE ? 0 : middle) ? &low : &high) =
			middle;
	}
	uint64_t last = highest / high * high;
	const uint64_t inputs[] = { 0,        high - 1, high, 2 * high - 1, last / 3 + 1,
		                    last / 2, last - 1, last, highest };

	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++)
		if (t->has_failed || !is_right_at(t, op, high, inputs[i]))
			return 0;
	return t->has_failed ? 0 : high;
}

/* What is multiplied by a large constant or divided, or has its sign looked at. */
static const struct syntax *find_dividend(struct trial *t, const struct syntax *node,
                                          unsigned depth)
{
	if (!depth || !t->steps_left || !is_integer(node))
		return NULL;
	t->steps_left--;
	node = value_gated(t->values, node);
	if (node->kind != SYNTAX_BINARY && node->kind != SYNTAX_CAST &&
	    node->kind != SYNTAX_CONDITIONAL && !is_high_product(node))
		return NULL;
	bool is_turned = node->op == OPERATOR_MULTIPLY && node->first->kind == SYNTAX_CONSTANT;
	const struct syntax *left = is_turned ? node->first->next : node->first;
	const struct syntax *right = is_turned ? node->first : node->first->next;
	uint64_t number = syntax_is(right, SYNTAX_CONSTANT) ? right->number : 0;
	bool multiplies = node->op == OPERATOR_MULTIPLY || is_high_product(node);
	bool is_telling =
		(multiplies && number >= SMALLEST_MAGIC && depth < DEPTH_LIMIT) ||
		(node->op == OPERATOR_DIVIDE && number && depth < DEPTH_LIMIT) ||
		(node->op == OPERATOR_SHIFT_RIGHT && number == 8 * size_of(t, node) - 1) ||
		(syntax_is_comparison(node) && right->kind == SYNTAX_CONSTANT);
	const struct syntax *found = NULL;

	for (const struct syntax *child = node->first; child && !found; child = child->next)
		found = find_dividend(t, child, depth - 1);
	return found || !is_telling || !is_integer(left) ? found : left;
}

/* `a - a / b * b` */
static struct syntax *plain_remainder(struct values *values, const struct syntax *node)
{
	const struct syntax *product = value_behind(values, node->first->next);

	if (!syntax_is_operator(product, OPERATOR_MULTIPLY))
		return NULL;
	SYNTAX_EACH (factor, product) {
		const struct syntax *quotient = value_behind(values, factor);

		if (syntax_is_operator(quotient, OPERATOR_DIVIDE) &&
		    values_same(values, quotient->first, node->first) &&
		    values_same(values, quotient->first->next,
		                factor->next ? factor->next : product->first)) {
			struct syntax *remainder = syntax_copy(values->shop, quotient);

			remainder->op = OPERATOR_REMAINDER;
			return remainder;
		}
	}
	return NULL;
}

static struct syntax *try_dividend(struct trial *t)
{
	struct workshop *shop = t->values->shop;

	t->has_failed = false;
	if (result_for(t, 0) || t->has_failed || t->dividend->type->code == TYPE_BOOL)
		return NULL;
	enum syntax_operator op = result_for(t, 1) ? OPERATOR_REMAINDER : OPERATOR_DIVIDE;
	uint64_t divisor = find_divisor(t, op);
	const struct managed_type *type =
		size_of(t, t->dividend) < 4 ? shop->primitives[TYPE_INT] : t->dividend->type;

	if (!divisor)
		return NULL;
	struct syntax *dividend = syntax_convert(shop, syntax_copy(shop, t->dividend), type);

	return syntax_convert(
		shop, syntax_operation(shop, op, dividend, syntax_constant(shop, type, divisor)),
		t->root->type);
}

struct syntax *division_of(struct values *values, const struct syntax *node)
{
	struct trial t = { values, node, .steps_left = STEP_LIMIT };
	struct syntax *found = NULL;

	if (!is_integer(node) ||
	    (node->kind == SYNTAX_CAST
	             ? !syntax_is_operator(value_behind(values, node->first),
	                                   OPERATOR_SHIFT_RIGHT) &&
	                       !syntax_is_operator(value_behind(values, node->first), OPERATOR_ADD)
	             : node->op != OPERATOR_ADD && node->op != OPERATOR_SUBTRACT &&
	                       node->op != OPERATOR_SHIFT_RIGHT))
		return NULL;
	if (node->op == OPERATOR_SUBTRACT && (found = plain_remainder(values, node)))
		return found;
	const struct syntax *dividends[3] = { find_dividend(&t, node, DEPTH_LIMIT) };
	unsigned count = dividends[0] != NULL;

	/* The code may have widened it, or read it as unsigned. */
	for (; count && count < ARRAY_SIZE(dividends); count++) {
		const struct syntax *cast = value_behind(values, dividends[count - 1]);

		if (cast->kind != SYNTAX_CAST || !is_integer(cast->first))
			break;
		dividends[count] = cast->first;
	}
	while (count-- && !found) {
		t.dividend = dividends[count];
		found = try_dividend(&t);
	}
	return found;
}
