/* Operations on numbers. The IR's have no sign, and C#'s take it from their operands' types. */
#include "code/decompile/translate/translator.h"

#include "base/reader.h"

static const uint8_t operators[] = {
	[IR_ADD] = OPERATOR_ADD,
	[IR_SUBTRACT] = OPERATOR_SUBTRACT,
	[IR_MULTIPLY] = OPERATOR_MULTIPLY,
	[IR_AND] = OPERATOR_AND,
	[IR_OR] = OPERATOR_OR,
	[IR_XOR] = OPERATOR_XOR,
	[IR_SHIFT_LEFT] = OPERATOR_SHIFT_LEFT,
	[IR_DIVIDE] = OPERATOR_DIVIDE,
	[IR_REMAINDER] = OPERATOR_REMAINDER,
	[IR_SHIFT_RIGHT] = OPERATOR_SHIFT_RIGHT,
	[IR_REAL_ADD] = OPERATOR_ADD,
	[IR_REAL_SUBTRACT] = OPERATOR_SUBTRACT,
	[IR_REAL_MULTIPLY] = OPERATOR_MULTIPLY,
	[IR_REAL_DIVIDE] = OPERATOR_DIVIDE,
};

static const struct managed_type *real_of_size(const struct translator *t, uint32_t size)
{
	return primitive(t, size == 4 ? TYPE_FLOAT : TYPE_DOUBLE);
}

static struct syntax *function_of(struct translator *t, const char *name,
                                  const struct managed_type *type, struct syntax *a,
                                  struct syntax *b)
{
	return syntax_named(t->shop, SYNTAX_FUNCTION, name, type, a, b);
}

static struct syntax *raw_operation(struct translator *t, const char *name, const struct node *node,
                                    const struct managed_type *type)
{
	struct syntax *a = value_as(t, node->a, NULL);
	struct syntax *raw =
		raw_value(t, name, type, a, node->b == IR_NONE ? NULL : value_as(t, node->b, NULL));

	raw->flags = FLAG_PURE;
	return raw;
}

/* The node's value with its bytes read as signed or not, in a type of at least that size. */
static struct syntax *widened(struct translator *t, ir_ref node, bool is_signed,
                              const struct managed_type *type)
{
	const struct managed_type *own = value_type(t, node);

	if (!managed_has_form(own, HELD_INTEGER) || managed_is_parameter(own) ||
	    type_is_unsigned(own) == is_signed)
		own = integer_type(t, node_of(t, node)->size, is_signed);
	if (!own) { /* three bytes, say: the lower half and the rest */
		uint32_t low = node_of(t, node)->size > 4 ? 4 : 2;
		const struct managed_type *wide = integer_type(t, 2 * low, false);
		struct syntax *rest = widened(
			t, slice_of(t, node, low, node_of(t, node)->size - low), is_signed, wide);

		return syntax_convert(
			t->shop,
			syntax_operation(t->shop, OPERATOR_OR,
		                         widened(t, slice_of(t, node, 0, low), false, wide),
		                         syntax_operation(t->shop, OPERATOR_SHIFT_LEFT, rest,
		                                          raw_number(t, 8 * low))),
			type);
	}
	return syntax_convert(t->shop, value_as(t, node, own), type);
}

/* Compilers negate a real, and take its size, by its sign bit. */
static struct syntax *sign_operation(struct translator *t, const struct node *node,
                                     const struct managed_type *type)
{
	uint64_t sign = ir_mask(node->size) / 2 + 1;

	if (node->code == IR_XOR && node_is_number(node_of(t, node->b), sign))
		return syntax_operation(t->shop, OPERATOR_NEGATE, value_as(t, node->a, type), NULL);
	if (node->code == IR_AND && node_is_number(node_of(t, node->b), sign - 1))
		return function_of(t, "Math.Abs", type, value_as(t, node->a, type), NULL);
	return NULL;
}

static struct syntax *integer_operation(struct translator *t, ir_ref ref,
                                        const struct managed_type *wanted)
{
	struct workshop *shop = t->shop;
	const struct node *node = node_of(t, ref);
	const struct managed_type *type = value_type(t, ref);
	const struct node *right = node_of(t, node->b);
	bool is_bitwise = node->code >= IR_AND && node->code <= IR_XOR;
	bool is_shift = node->code == IR_SHIFT_LEFT || node->code == IR_SHIFT_RIGHT;
	enum syntax_operator op = operators[node->code];

	if (is_bitwise && type_is_enum(wanted) && managed_size(t->game, wanted) == node->size)
		type = wanted;
	if (is_bitwise && type_is_enum(type))
		return syntax_operation(shop, op, value_as(t, node->a, type),
		                        value_as(t, node->b, type));
	bool is_signed = node->code >= IR_DIVIDE ? node->detail
	                                         : !(managed_has_form(type, HELD_INTEGER) &&
	                                             type_is_unsigned(type));

	/* C# computes with ints at the least. */
	type = integer_type(t, MAXIMUM(node->size, 4), is_signed || node->size < 4);
	struct syntax *a = widened(t, node->a, is_signed, type);
	struct syntax *b = widened(t, node->b, is_signed || is_shift,
	                           is_shift ? primitive(t, TYPE_INT) : type);
	int64_t number =
		right->code == IR_CONSTANT ? sign_extend(right->number, 8 * right->size) : 0;
	struct syntax *result;

	if (node->code == IR_OR && (syntax_is_number(a, 0) || syntax_is_number(b, 0)))
		result = syntax_is_number(a, 0) ? b : a;
	else if (node->code == IR_XOR && number == -1)
		result = syntax_operation(shop, OPERATOR_COMPLEMENT, a, NULL);
	else if (node->code == IR_SUBTRACT && syntax_is_number(a, 0) && is_signed)
		result = syntax_operation(shop, OPERATOR_NEGATE, b, NULL);
	else if (node->code == IR_ADD && number < 0 && number > -INT32_MAX)
		result = syntax_operation(shop, OPERATOR_SUBTRACT, a,
		                          syntax_constant(shop, type, (uint64_t)-number));
	else
		result = syntax_operation(shop, op, a, b);
	return syntax_convert(shop, result, integer_type(t, node->size, is_signed));
}

static struct syntax *real_operation(struct translator *t, const struct node *node)
{
	const struct managed_type *type = real_of_size(t, node->size);
	uint64_t sign = ir_mask(node->size) / 2 + 1;
	struct syntax *a = value_as(t, node->a, type);
	struct syntax *b = value_as(t, node->b, type);

	if (node->code == IR_REAL_ADD && b->kind == SYNTAX_CONSTANT && b->number & sign)
		return syntax_operation(t->shop, OPERATOR_SUBTRACT, a,
		                        syntax_constant(t->shop, type, b->number ^ sign));
	return syntax_operation(t->shop, operators[node->code], a, b);
}

static struct syntax *conversion(struct translator *t, ir_ref ref)
{
	const struct node *node = node_of(t, ref);
	uint32_t size = node_of(t, node->a)->size;
	bool is_signed = node->detail == IR_SIGNED_TO_REAL;
	const struct managed_type *type = value_type(t, ref);

	if (!type || (node->detail <= IR_UNSIGNED_TO_REAL && !integer_type(t, size, true)))
		return NULL;
	if (node->detail <= IR_UNSIGNED_TO_REAL)
		return syntax_convert(
			t->shop, widened(t, node->a, is_signed, integer_type(t, size, is_signed)),
			type);
	return syntax_convert(t->shop, value_as(t, node->a, real_of_size(t, size)), type);
}

/* Compilers make `x > 0 ? x : 0` this. Math.Max would give a NaN for a NaN. */
static struct syntax *number_limit(struct translator *t, const struct node *node, struct syntax *a,
                                   struct syntax *b)
{
	bool is_turned = a->kind == SYNTAX_CONSTANT;
	struct syntax *value = is_turned ? b : a;
	struct syntax *bound = is_turned ? a : b;
	struct syntax *test = syntax_operation(
		t->shop, node->detail == IR_MINIMUM_NUMBER ? OPERATOR_LESS : OPERATOR_GREATER,
		syntax_copy(t->shop, value), syntax_copy(t->shop, bound));

	return syntax_conditional(t->shop, test, value, bound);
}

/* Math has these for doubles only. Each gives a float's own result when that is cast back. */
static struct syntax *math(struct translator *t, const struct node *node,
                           const struct managed_type *wanted)
{
	static const char *const names[] = {
		[IR_ABSOLUTE] = "Math.Abs",
		[IR_SQUARE_ROOT] = "Math.Sqrt",
		[IR_FLOOR] = "Math.Floor",
		[IR_CEILING] = "Math.Ceiling",
		[IR_TRUNCATE] = "Math.Truncate",
		[IR_ROUND_TO_EVEN] = "Math.Round",
		[IR_ROUND_AWAY] = "round_away",
		[IR_MINIMUM] = "Math.Min",
		[IR_MAXIMUM] = "Math.Max",
		[IR_COPY_SIGN] = "copy_sign",
		[IR_LEADING_ZEROS] = "leading_zeros",
		[IR_TRAILING_ZEROS] = "trailing_zeros",
		[IR_COUNT_ONES] = "count_ones",
		[IR_REVERSE_BYTES] = "reverse_bytes",
		[IR_REVERSE_BITS] = "reverse_bits",
		[IR_SINE] = "Math.Sin",
		[IR_COSINE] = "Math.Cos",
		[IR_TANGENT] = "Math.Tan",
		[IR_ARC_SINE] = "Math.Asin",
		[IR_ARC_COSINE] = "Math.Acos",
		[IR_ARC_TANGENT] = "Math.Atan",
		[IR_HYPERBOLIC_SINE] = "Math.Sinh",
		[IR_HYPERBOLIC_COSINE] = "Math.Cosh",
		[IR_HYPERBOLIC_TANGENT] = "Math.Tanh",
		[IR_EXPONENTIAL] = "Math.Exp",
		[IR_LOGARITHM] = "Math.Log",
		[IR_DECIMAL_LOGARITHM] = "Math.Log10",
		[IR_POWER] = "Math.Pow",
		[IR_ANGLE] = "Math.Atan2",
	};
	const struct managed_type *type = real_of_size(t, node->size);
	const struct managed_type *wide = primitive(t, TYPE_DOUBLE);

	if (node->detail == IR_REAL_REMAINDER)
		return syntax_operation(t->shop, OPERATOR_REMAINDER, value_as(t, node->a, type),
		                        value_as(t, node->b, type));
	if ((node->detail >= IR_COPY_SIGN && node->detail < IR_SINE) ||
	    node->detail == IR_ROUND_AWAY)
		return raw_operation(t, names[node->detail], node, wanted);
	struct syntax *a = value_as(t, node->a, type);

	if (node->detail == IR_NEGATE)
		return syntax_operation(t->shop, OPERATOR_NEGATE, a, NULL);
	struct syntax *b = node->b == IR_NONE ? NULL : value_as(t, node->b, type);

	if (node->detail == IR_MINIMUM_NUMBER || node->detail == IR_MAXIMUM_NUMBER)
		return number_limit(t, node, a, b);
	if (node->detail == IR_ABSOLUTE || node->detail == IR_MINIMUM || node->detail == IR_MAXIMUM)
		return function_of(t, names[node->detail], type, a, b);
	a = syntax_convert(t->shop, a, wide);
	b = b ? syntax_convert(t->shop, b, wide) : NULL;
	return syntax_convert(t->shop, function_of(t, names[node->detail], wide, a, b), type);
}

static struct syntax *joined(struct translator *t, const struct node *node)
{
	const struct managed_type *type = integer_type(t, MAXIMUM(node->size, 4), false);
	struct syntax *low = widened(t, node->a, false, type);

	if (node_of(t, node->b)->code != NODE_UNDEFINED)
		low = syntax_operation(
			t->shop, OPERATOR_OR, low,
			syntax_operation(t->shop, OPERATOR_SHIFT_LEFT,
		                         widened(t, node->b, false, type),
		                         raw_number(t, 8 * (uint64_t)node_of(t, node->a)->size)));
	return syntax_convert(t->shop, low, integer_type(t, node->size, false));
}

/* The upper half of a product of ints is a shift of the product of longs. */
static struct syntax *high_product(struct translator *t, const struct node *node)
{
	const struct managed_type *wide = integer_type(t, 8, node->detail);
	struct syntax *a = widened(t, node->a, node->detail, wide);
	struct syntax *b = widened(t, node->b, node->detail, wide);
	struct syntax *product = node->size < 8 ? syntax_operation(t->shop, OPERATOR_MULTIPLY, a, b)
	                                        : raw_value(t, "multiply_high", wide, a, b);

	if (product->kind == SYNTAX_RAW) {
		product->flags = FLAG_PURE | FLAG_ARITHMETIC;
		return product;
	}
	return syntax_convert(t->shop,
	                      syntax_operation(t->shop, OPERATOR_SHIFT_RIGHT, product,
	                                       raw_number(t, 8 * (uint64_t)node->size)),
	                      integer_type(t, node->size, node->detail));
}

struct syntax *arithmetic_of(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct node *node = node_of(t, ref);
	struct syntax *value = NULL;

	if (!integer_type(t, node->size, true))
		return raw_operation(t, "join", node, type);
	switch (node->code) {
	case IR_REAL_ADD ... IR_REAL_DIVIDE:
		return real_operation(t, node);
	case IR_CONVERT:
		value = conversion(t, ref);
		return value ? value : raw_operation(t, "convert", node, type);
	case IR_MATH:
		return math(t, node, type);
	case IR_EXTEND:
		return widened(t, node->a, node->detail,
		               type->form == HELD_INTEGER && type->code != TYPE_BOOL
		                       ? type
		                       : integer_type(t, node->size, true));
	case IR_JOIN:
		return joined(t, node);
	case IR_MULTIPLY_HIGH:
		return high_product(t, node);
	default:
		value = type->form == HELD_REAL ? sign_operation(t, node, type) : NULL;
		return value ? value : integer_operation(t, ref, type);
	}
}
