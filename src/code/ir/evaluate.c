#include "code/ir/evaluate.h"

#include "base/reader.h"

#include <math.h>

double ir_real_of(struct ir_number number)
{
	uint32_t word = (uint32_t)number.bits;
	float single;
	double real;

	memcpy(&single, &word, sizeof(single));
	memcpy(&real, &number.bits, sizeof(real));
	return number.size == sizeof(single) ? single : real;
}

uint64_t ir_bits_of(double real, unsigned size)
{
	float single = (float)real;
	uint32_t word;
	uint64_t bits;

	memcpy(&word, &single, sizeof(word));
	memcpy(&bits, &real, sizeof(bits));
	return size == sizeof(single) ? word : bits;
}

static int64_t as_signed(struct ir_number number)
{
	return sign_extend(number.bits, 8 * number.size);
}

static bool compare(enum ir_condition condition, struct ir_number a, struct ir_number b)
{
	bool is_negated = condition & 1;

	switch (condition & ~1U) {
	case IR_EQUAL:
		return (a.bits == b.bits) != is_negated;
	case IR_LESS:
		return (as_signed(a) < as_signed(b)) != is_negated;
	case IR_GREATER:
		return (as_signed(a) > as_signed(b)) != is_negated;
	case IR_ABOVE:
		return (a.bits > b.bits) != is_negated;
	default:
		return (a.bits < b.bits) != is_negated;
	}
}

static bool divide(enum ir_code code, bool is_signed, struct ir_number a, struct ir_number b,
                   uint64_t *ret)
{
	uint64_t lowest = ir_mask(a.size) / 2 + 1;

	if (!b.bits || (is_signed && a.bits == lowest && as_signed(b) == -1))
		return false;
	if (code == IR_DIVIDE)
		*ret = is_signed ? (uint64_t)(as_signed(a) / as_signed(b)) : a.bits / b.bits;
	else
		*ret = is_signed ? (uint64_t)(as_signed(a) % as_signed(b)) : a.bits % b.bits;
	return true;
}

static uint64_t multiply_high(bool is_signed, struct ir_number a, struct ir_number b)
{
	uint64_t low = (a.bits & UINT32_MAX) * (b.bits & UINT32_MAX);
	uint64_t middle = (a.bits >> 32) * (b.bits & UINT32_MAX) + (low >> 32);
	uint64_t other = (a.bits & UINT32_MAX) * (b.bits >> 32) + (middle & UINT32_MAX);
	uint64_t high = (a.bits >> 32) * (b.bits >> 32) + (middle >> 32) + (other >> 32);

	if (a.size < 8)
		high = low >> 8 * a.size;
	if (is_signed && as_signed(a) < 0)
		high -= b.bits;
	if (is_signed && as_signed(b) < 0)
		high -= a.bits;
	return high;
}

static enum ir_order order_of(double a, double b)
{
	if (a < b)
		return IR_ORDER_LESS;
	if (a > b)
		return IR_ORDER_GREATER;
	return a == b ? IR_ORDER_EQUAL : IR_ORDER_NAN;
}

static bool convert(enum ir_conversion conversion, unsigned size, struct ir_number a, uint64_t *ret)
{
	double limit = ldexp(1, 8 * (int)size);
	double whole = trunc(ir_real_of(a));

	switch (conversion) {
	case IR_SIGNED_TO_REAL: /* going through a double would round twice */
		*ret = ir_bits_of(size == 4 ? (float)as_signed(a) : (double)as_signed(a), size);
		return true;
	case IR_UNSIGNED_TO_REAL:
		*ret = ir_bits_of(size == 4 ? (float)a.bits : (double)a.bits, size);
		return true;
	case IR_REAL_TO_SIGNED:
		if (!(whole >= -limit / 2 && whole < limit / 2))
			return false;
		*ret = (uint64_t)(int64_t)whole;
		return true;
	case IR_REAL_TO_UNSIGNED:
		if (!(whole >= 0 && whole < limit))
			return false;
		*ret = (uint64_t)whole;
		return true;
	default:
		*ret = ir_bits_of(ir_real_of(a), size);
		return true;
	}
}

static uint64_t reverse_bits(struct ir_number a)
{
	uint64_t reversed = 0;

	for (unsigned i = 0; i < 8 * a.size; i++)
		reversed = reversed << 1 | (a.bits >> i & 1);
	return reversed;
}

static bool math(enum ir_math function, struct ir_number a, struct ir_number b, uint64_t *ret)
{
	static double (*const of_one[])(double) = {
		[IR_SQUARE_ROOT] = sqrt, [IR_FLOOR] = floor,        [IR_CEILING] = ceil,
		[IR_TRUNCATE] = trunc,   [IR_ROUND_TO_EVEN] = rint, [IR_ROUND_AWAY] = round,
	};
	uint64_t sign = ir_mask(a.size) / 2 + 1;
	unsigned spare_bits = 64 - 8 * a.size;
	enum ir_order order;

	switch (function) {
	case IR_NEGATE:
		*ret = a.bits ^ sign;
		return true;
	case IR_ABSOLUTE:
		*ret = a.bits & ~sign;
		return true;
	case IR_COPY_SIGN:
		*ret = (a.bits & ~sign) | (b.bits & sign);
		return true;
	case IR_REAL_REMAINDER:
		*ret = ir_bits_of(fmod(ir_real_of(a), ir_real_of(b)), a.size);
		return true;
	case IR_MINIMUM ... IR_MAXIMUM_NUMBER:
		order = order_of(ir_real_of(a), ir_real_of(b));
		*ret = (order == IR_ORDER_LESS) ==
		                       (function == IR_MINIMUM || function == IR_MINIMUM_NUMBER)
		               ? a.bits
		               : b.bits;
		return order != IR_ORDER_NAN && (order != IR_ORDER_EQUAL || a.bits == b.bits);
	case IR_LEADING_ZEROS:
		*ret = (a.bits ? (unsigned)__builtin_clzll(a.bits) : 64) - spare_bits;
		return true;
	case IR_TRAILING_ZEROS:
		*ret = a.bits ? (unsigned)__builtin_ctzll(a.bits) : 8 * a.size;
		return true;
	case IR_COUNT_ONES:
		*ret = (unsigned)__builtin_popcountll(a.bits);
		return true;
	case IR_REVERSE_BYTES:
		*ret = __builtin_bswap64(a.bits) >> spare_bits;
		return true;
	case IR_REVERSE_BITS:
		*ret = reverse_bits(a);
		return true;
	default:
		*ret = ir_bits_of(of_one[function](ir_real_of(a)), a.size);
		return true;
	}
}

/* A double has room enough that rounding its result to a float gives the float's own result. */
static double real_arithmetic(enum ir_code code, double a, double b)
{
	if (code == IR_REAL_ADD)
		return a + b;
	if (code == IR_REAL_SUBTRACT)
		return a - b;
	return code == IR_REAL_MULTIPLY ? a * b : a / b;
}

static uint64_t shift(enum ir_code code, bool is_signed, struct ir_number a, struct ir_number b)
{
	unsigned count = b.bits % (a.size == 8 ? 64 : 32);

	if (code == IR_SHIFT_LEFT)
		return a.bits << count;
	return is_signed ? (uint64_t)(as_signed(a) >> count) : a.bits >> count;
}

bool ir_evaluate(enum ir_code code, unsigned detail, unsigned size, struct ir_number a,
                 struct ir_number b, uint64_t *ret)
{
	bool is_specified = size <= 8 && a.size && a.size <= 8 && b.size <= 8;
	uint64_t result = 0;

	switch (is_specified ? code : IR_UNKNOWN) {
	case IR_ADD:
		result = a.bits + b.bits;
		break;
	case IR_SUBTRACT:
		result = a.bits - b.bits;
		break;
	case IR_MULTIPLY:
		result = a.bits * b.bits;
		break;
	case IR_AND:
		result = a.bits & b.bits;
		break;
	case IR_OR:
		result = a.bits | b.bits;
		break;
	case IR_XOR:
		result = a.bits ^ b.bits;
		break;
	case IR_SHIFT_LEFT:
	case IR_SHIFT_RIGHT:
		result = shift(code, detail, a, b);
		break;
	case IR_DIVIDE:
	case IR_REMAINDER:
		is_specified = divide(code, detail, a, b, &result);
		break;
	case IR_MULTIPLY_HIGH:
		result = multiply_high(detail, a, b);
		break;
	case IR_COMPARE:
		result = compare(detail, a, b);
		break;
	case IR_REAL_ADD ... IR_REAL_DIVIDE:
		result = ir_bits_of(real_arithmetic(code, ir_real_of(a), ir_real_of(b)), size);
		break;
	case IR_REAL_COMPARE:
		result = (order_of(ir_real_of(a), ir_real_of(b)) & detail) != 0;
		break;
	case IR_CONVERT:
		is_specified = convert(detail, size, a, &result);
		break;
	case IR_MATH:
		is_specified = detail < IR_SINE && math(detail, a, b, &result);
		break;
	case IR_EXTEND:
		result = detail ? (uint64_t)as_signed(a) : a.bits;
		break;
	default:
		is_specified = false;
	}
	*ret = result & ir_mask(size);
	return is_specified;
}
