/* Conversions and roundings of reals, truths as numbers, and products that became sums and shifts.
 */
#include "code/decompile/lowered/lowered.h"

#include "code/decompile/inlined/lanes.h"
#include "code/ir/evaluate.h"

#include <math.h>

enum {
	TEST_DEPTH_LIMIT = 3,
	SUM_DEPTH_LIMIT = 3,
	STEP_DEPTH_LIMIT = 3,
	ROUNDING_STEP_LIMIT = 160,
	/* A longer shift was most likely written as one. */
	SHIFT_LIMIT = 4,
};

enum verdict {
	VERDICT_FALSE,
	VERDICT_TRUE,
	VERDICT_NONE, /* it is no test of the range */
};

static const struct syntax *without_widening(struct values *values, const struct syntax *node)
{
	node = value_behind(values, node);
	if (node->kind == SYNTAX_CAST && node->first->type->code == TYPE_FLOAT &&
	    node->type->code == TYPE_DOUBLE)
		return value_behind(values, node->first);
	return node;
}

/* What a test of whether `real` fits the cast says where it does, as for 1. */
static enum verdict range_test(struct values *values, const struct syntax *test,
                               const struct syntax *cast, unsigned depth)
{
	test = value_behind(values, test);
	if (!depth || (test->kind != SYNTAX_BINARY && test->kind != SYNTAX_UNARY))
		return VERDICT_NONE;
	if (!syntax_is_comparison(test)) {
		enum verdict first = range_test(values, test->first, cast, depth - 1);

		if (test->op == OPERATOR_NOT)
			return first == VERDICT_NONE ? first : (enum verdict) !first;
		return range_test(values, test->first->next ? test->first->next : test, cast,
		                  depth - 1) == first &&
		                       test->op >= OPERATOR_AND_ALSO
		               ? first
		               : VERDICT_NONE;
	}
	const struct syntax *real = without_widening(values, test->first);
	const struct syntax *bound = test->first->next;
	uint32_t bits = 8 * managed_size(values->shop->game, cast->type);
	bool is_unsigned = type_is_unsigned(cast->type);
	double limit = (double)((uint64_t)1 << (bits - 1)) * (is_unsigned ? 2 : 1);

	if (real->kind == SYNTAX_FUNCTION && !strcmp(real->text, "Math.Abs"))
		real = without_widening(values, real->first);
	if (bound->kind != SYNTAX_CONSTANT || bound->type->form != HELD_REAL ||
	    !values_same(values, real, without_widening(values, cast->first)))
		return VERDICT_NONE;
	double number = ir_real_of(
		(struct ir_number){ bound->number, managed_size(values->shop->game, bound->type) });
	bool is_less = test->op == OPERATOR_LESS || test->op == OPERATOR_LESS_EQUAL;

	if (number >= limit)
		return is_less || test->op == OPERATOR_NOT_EQUAL;
	if (number == 0 && is_unsigned &&
	    (test->op == OPERATOR_LESS || test->op == OPERATOR_GREATER_EQUAL))
		return !is_less;
	return VERDICT_NONE;
}

static bool converts_real(const struct syntax *node)
{
	return node->kind == SYNTAX_CAST && node->type->form == HELD_INTEGER &&
	       node->first->type->form == HELD_REAL;
}

static bool is_lowest(const struct workshop *shop, const struct syntax *constant)
{
	struct ir_number number = { constant->number, managed_size(shop->game, constant->type) };

	if (constant->type->form == HELD_REAL)
		return ir_real_of(number) == INT32_MIN;
	return !number.bits || number.bits == (uint64_t)1 << 31 ||
	       number.bits == (uint64_t)1 << 63 || number.bits == (uint64_t)INT32_MIN;
}

/* C# leaves open what a real that does not fit becomes. Some CPUs trap, so the code tests first. */
struct syntax *conversion_of(struct values *values, const struct syntax *node)
{
	if ((node->type->form != HELD_INTEGER && node->type->form != HELD_REAL) ||
	    node->type->code == TYPE_BOOL)
		return NULL;
	node = value_gated(values, node);
	for (unsigned arm = 1; node->kind == SYNTAX_CONDITIONAL && arm <= 2; arm++) {
		const struct syntax *whole = value_behind(values, syntax_child(node, arm));
		const struct syntax *other = value_behind(values, syntax_child(node, 3 - arm));
		const struct syntax *cast = whole->kind == SYNTAX_CAST && !converts_real(whole)
		                                    ? value_behind(values, whole->first)
		                                    : whole;

		/* To an unsigned type, a negative real goes by way of the signed one. */
		bool is_signed_way = converts_real(cast) && converts_real(other) &&
		                     values_same(values, cast->first, other->first);

		if (converts_real(cast) &&
		    (is_signed_way ||
		     (other->kind == SYNTAX_CONSTANT && is_lowest(values->shop, other))) &&
		    range_test(values, node->first, cast, TEST_DEPTH_LIMIT) == (arm == 1))
			return syntax_copy(values->shop, whole);
	}
	return NULL;
}

/* Thumb tests a bit by shifting it into the sign. */
static struct syntax *bit_test_of(struct values *values, const struct syntax *test,
                                  const struct syntax *shift)
{
	struct workshop *shop = values->shop;

	if (test->op > OPERATOR_GREATER_EQUAL || !syntax_is_operator(shift, OPERATOR_SHIFT_LEFT) ||
	    shift->type->code != TYPE_INT || shift->first->next->kind != SYNTAX_CONSTANT)
		return NULL;
	struct syntax *bit = syntax_constant(
		shop, shift->type, (uint32_t)INT32_MIN >> shift->first->next->number % 32);

	return syntax_operation(
		shop, test->op == OPERATOR_LESS ? OPERATOR_NOT_EQUAL : OPERATOR_EQUAL,
		syntax_operation(shop, OPERATOR_AND, syntax_copy(shop, shift->first), bit),
		syntax_constant(shop, shift->type, 0));
}

/* `(byte)(c ? 1 : 0) != 0` is `c`. */
struct syntax *truth_of(struct values *values, const struct syntax *node)
{
	const struct syntax *number = value_behind(values, node->first);

	if (!syntax_is_number(node->first->next, 0))
		return NULL;
	if (node->op > OPERATOR_NOT_EQUAL)
		return bit_test_of(values, node, number);
	if (number->kind == SYNTAX_CAST)
		number = value_behind(values, number->first);
	if (number->kind != SYNTAX_CONDITIONAL || number->type->form != HELD_INTEGER)
		return NULL;
	bool is_one = syntax_is_number(syntax_child(number, 1), 1);

	if (!syntax_is_number(syntax_child(number, 1), is_one) ||
	    !syntax_is_number(syntax_child(number, 2), !is_one))
		return NULL;
	struct syntax *truth = syntax_copy(values->shop, number->first);

	return is_one == (node->op == OPERATOR_NOT_EQUAL) ? truth : syntax_not(values->shop, truth);
}

/* `(float)(uint)(x & 255)` is `(float)(byte)x`. */
static struct syntax *real_of_byte(struct values *values, const struct syntax *node)
{
	struct workshop *shop = values->shop;
	const struct syntax *inner = value_behind(values, node->first);

	if (inner->kind == SYNTAX_CAST &&
	    (inner->type->code == TYPE_UINT || inner->type->code == TYPE_INT))
		inner = value_behind(values, inner->first);
	if (syntax_is_operator(inner, OPERATOR_AND) &&
	    syntax_is_number(inner->first->next, UINT8_MAX) && !type_is_enum(inner->type))
		inner = inner->first;
	else if (inner->type->code != TYPE_BYTE || node->first->type->code == TYPE_BYTE)
		return NULL;
	return syntax_convert(
		shop, syntax_convert(shop, syntax_copy(shop, inner), shop->primitives[TYPE_BYTE]),
		node->type);
}

/* `(sbyte)x & 255` of a byte, and `(byte)(x & 255)`, have a mask that does nothing. */
struct syntax *unmasked(struct values *values, const struct syntax *node)
{
	struct workshop *shop = values->shop;
	const struct syntax *masked =
		node->kind == SYNTAX_CAST ? value_behind(values, node->first) : node;

	if (node->kind == SYNTAX_CAST && node->type->form == HELD_REAL)
		return real_of_byte(values, node);
	if (!syntax_is_operator(masked, OPERATOR_AND) ||
	    masked->first->next->kind != SYNTAX_CONSTANT || masked->type->code != TYPE_INT ||
	    node->type->form != HELD_INTEGER)
		return NULL;
	const struct syntax *inner = masked->first;

	while (masked == node && inner->kind == SYNTAX_CAST &&
	       inner->first->type->form == HELD_INTEGER &&
	       managed_size(shop->game, inner->first->type) <=
	               managed_size(shop->game, inner->type))
		inner = inner->first;
	const struct managed_type *narrow = masked == node ? inner->type : node->type;

	if (masked->first->next->number != ir_mask(managed_size(shop->game, narrow)) ||
	    (masked == node && !type_is_unsigned(narrow)) || narrow->code == TYPE_BOOL)
		return NULL;
	return syntax_convert(shop, syntax_copy(shop, inner), node->type);
}

/* `(color.rgba >> 8) & 255` is `color.g`. */
struct syntax *byte_field_of(struct values *values, const struct syntax *node)
{
	struct workshop *shop = values->shop;
	bool is_masked = (node->kind == SYNTAX_CAST && node->type->code == TYPE_BYTE) ||
	                 (syntax_is_operator(node, OPERATOR_AND) &&
	                  syntax_is_number(node->first->next, UINT8_MAX));
	const struct syntax *word = is_masked ? value_behind(values, node->first) : node;
	uint64_t shift = 0;

	if (syntax_is_operator(word, OPERATOR_SHIFT_RIGHT) &&
	    word->first->next->kind == SYNTAX_CONSTANT) {
		shift = word->first->next->number;
		is_masked |= shift == 24 && word->type->code == TYPE_UINT;
		word = value_behind(values, word->first);
	}
	if (word->kind == SYNTAX_CAST && word->type->code == TYPE_UINT)
		word = value_behind(values, word->first);
	struct definition *load = definition_with(values, word, ORIGIN_LOAD);

	word = load ? spot_value(load->home) : word;
	if (!is_masked || shift % 8 || shift > 24 || word->kind != SYNTAX_FIELD || !word->first ||
	    word->first->type->form != HELD_STRUCT || word->type->code != TYPE_INT ||
	    (!load && !value_is_pure(values, word)))
		return NULL;
	const struct managed_field *field =
		managed_field_at(shop->game, word->first->type, STORAGE_INSTANCE,
	                         word->field->offset + shift / 8, 1);

	if (!field || field->type->code != TYPE_BYTE)
		return NULL;
	struct whole whole = { word->first,
		               { load },
		               .first = load ? load->home : (struct spot){ 0 } };

	return syntax_convert(shop, syntax_field(shop, whole_take(values, &whole), field),
	                      node->type);
}

/* What is found in a tree of choices that all depend on one real. */
struct rounding {
	struct values *values;
	const struct syntax *real;
	unsigned steps_left;
	bool has_floor;
	bool has_ceiling;
	bool has_truncation;
};

static bool depends_only_on_real(struct rounding *r, const struct syntax *node)
{
	if (values_same(r->values, node, r->real))
		return true;
	node = value_gated(r->values, node);
	if (!r->steps_left || node->kind == SYNTAX_VARIABLE || node->kind == SYNTAX_FIELD)
		return false;
	r->steps_left--;
	if (node->kind == SYNTAX_CONSTANT && node->type->form == HELD_REAL) {
		double number = fabs(ir_real_of((struct ir_number){
			node->number, managed_size(r->values->shop->game, node->type) }));

		return number == 0 || number == 0.5 || number == 1 || number == 2 ||
		       number >= INT32_MAX;
	}
	if (node->kind == SYNTAX_FUNCTION) {
		r->has_floor |= !strcmp(node->text, "Math.Floor");
		r->has_ceiling |= !strcmp(node->text, "Math.Ceiling");
		r->has_truncation |= !strcmp(node->text, "Math.Truncate");
	}
	SYNTAX_EACH (child, node)
		if (!depends_only_on_real(r, child))
			return false;
	return true;
}

/* IL2CPP has its own Math.Round: by the sign, floor(x + 0.5) or ceil(x - 0.5), except at a half. */
struct syntax *rounding_of(struct values *values, const struct syntax *node)
{
	struct workshop *shop = values->shop;
	const struct managed_type *wide = shop->primitives[TYPE_DOUBLE];

	if (node->type->code < TYPE_SBYTE || node->type->code > TYPE_DOUBLE)
		return NULL;
	node = value_gated(values, node);
	const struct syntax *test =
		node->kind == SYNTAX_CONDITIONAL ? value_behind(values, node->first) : node;

	test = syntax_is_operator(test, OPERATOR_NOT) ? value_behind(values, test->first) : test;
	if (!syntax_is_operator(test, OPERATOR_GREATER_EQUAL) ||
	    test->first->type->form != HELD_REAL || !syntax_is_number(test->first->next, 0))
		return NULL;
	struct rounding r = { values, without_widening(values, test->first),
		              .steps_left = ROUNDING_STEP_LIMIT };

	if (!depends_only_on_real(&r, node) || !r.has_floor || !r.has_ceiling || !r.has_truncation)
		return NULL;
	struct syntax *real = syntax_convert(shop, syntax_copy(shop, r.real), wide);

	return syntax_convert(shop,
	                      syntax_named(shop, SYNTAX_FUNCTION, "Math.Round", wide, real, NULL),
	                      node->type);
}

static bool is_real_step(const struct syntax *node)
{
	return node->kind == SYNTAX_BINARY && node->op >= OPERATOR_ADD &&
	       node->op <= OPERATOR_DIVIDE && node->first->next->kind == SYNTAX_CONSTANT;
}

/* A clamped value times a constant: `x < 0f ? 0f : Math.Min(x, 1f) * 255f` has one product worked
 * out. */
struct syntax *with_bound_inside(struct values *values, const struct syntax *node)
{
	struct workshop *shop = values->shop;
	const struct syntax *steps[STEP_DEPTH_LIMIT];
	unsigned count = 0;

	node = value_gated(values, node);
	if (node->kind != SYNTAX_CONDITIONAL)
		return NULL;
	const struct syntax *test = value_behind(values, node->first);
	bool is_turned = syntax_is_operator(test, OPERATOR_NOT);
	const struct syntax *fixed = syntax_child(node, 1 + is_turned);
	const struct syntax *inner = value_behind(values, syntax_child(node, 2 - is_turned));

	test = is_turned ? value_behind(values, test->first) : test;
	if (!syntax_is_operator(test, OPERATOR_LESS) || fixed->kind != SYNTAX_CONSTANT ||
	    test->first->next->kind != SYNTAX_CONSTANT || test->first->type != node->type)
		return NULL;
	for (; count < STEP_DEPTH_LIMIT && is_real_step(inner);
	     inner = value_behind(values, inner->first))
		steps[count++] = inner;
	const struct syntax *limit = value_gated(values, inner);
	uint32_t size = managed_size(shop->game, node->type);
	uint64_t bound = test->first->next->number;

	if (!count || !(limit->kind == SYNTAX_CONDITIONAL ||
	                (limit->kind == SYNTAX_FUNCTION && !strcmp(limit->text, "Math.Min"))))
		return NULL;
	struct syntax *result =
		syntax_conditional(shop, syntax_copy(shop, test),
	                           syntax_copy(shop, test->first->next), syntax_copy(shop, limit));

	while (count--) {
		const struct syntax *operand = steps[count]->first->next;

		if (!ir_evaluate(IR_REAL_ADD + (steps[count]->op - OPERATOR_ADD), 0, size,
		                 (struct ir_number){ bound, size },
		                 (struct ir_number){ operand->number, size }, &bound))
			return NULL;
		result = syntax_operation(shop, steps[count]->op, result,
		                          syntax_copy(shop, operand));
	}
	return bound == fixed->number ? result : NULL;
}

/* The node is the result times `*ret`. */
static const struct syntax *factored(struct values *values, const struct syntax *node,
                                     unsigned depth, uint64_t *ret)
{
	const struct syntax *value = value_behind(values, node);
	const struct syntax *right = value->kind == SYNTAX_BINARY ? value->first->next : NULL;
	uint64_t second;

	*ret = 1;
	if (!right || !depth)
		return node;
	const struct syntax *rest = factored(values, value->first, depth - 1, ret);

	if (value->op == OPERATOR_SHIFT_LEFT && right->kind == SYNTAX_CONSTANT &&
	    right->number < 16) {
		*ret <<= right->number;
	} else if ((value->op == OPERATOR_ADD || value->op == OPERATOR_SUBTRACT) &&
	           values_same(values, rest, factored(values, right, depth - 1, &second))) {
		*ret += value->op == OPERATOR_ADD ? second : -second;
	} else {
		*ret = 1;
		return node;
	}
	return rest;
}

static bool is_bitwise(const struct syntax *node)
{
	return syntax_is(node, SYNTAX_BINARY) && node->op >= OPERATOR_AND &&
	       node->op <= OPERATOR_SHIFT_RIGHT;
}

struct syntax *product_of(struct values *values, const struct syntax *node,
                          const struct syntax *parent)
{
	struct workshop *shop = values->shop;
	const struct managed_type *type = node->type;
	uint64_t factor;

	if (type->form == HELD_REAL && node->op == OPERATOR_ADD &&
	    values_same(values, node->first, node->first->next))
		return syntax_operation(
			shop, OPERATOR_MULTIPLY, syntax_copy(shop, node->first),
			syntax_constant(shop, type, ir_bits_of(2, managed_size(shop->game, type))));
	if ((type->code != TYPE_INT && type->code != TYPE_LONG) ||
	    (node->op != OPERATOR_ADD && node->op != OPERATOR_SUBTRACT &&
	     node->op != OPERATOR_SHIFT_LEFT))
		return NULL;
	const struct syntax *rest = factored(values, node, SUM_DEPTH_LIMIT, &factor);

	if (rest == node || rest->type != type || rest->kind == SYNTAX_CONSTANT ||
	    (!(factor & (factor - 1)) && (factor > 1U << SHIFT_LIMIT || is_bitwise(parent) ||
	                                  is_bitwise(value_behind(values, rest)))))
		return NULL;
	return syntax_operation(shop, OPERATOR_MULTIPLY, syntax_copy(shop, rest),
	                        syntax_constant(shop, type, factor));
}
