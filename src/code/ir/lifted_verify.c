#include "code/ir/lifted.h"

static const char wrong_size[] = "a size does not fit the operation";
static const char wrong_detail[] = "the detail does not fit the operation";
static const char wrong_label[] = "a label is not placed";

/* What the operands' fields of an operation hold. */
enum {
	NEEDS_A = 1,
	MAY_HAVE_A = 2,
	NEEDS_B = 4,
	B_IS_LIST = 8,
	NEEDS_NUMBER = 16,
};

static unsigned operands_of(const struct ir_op *op)
{
	switch (op->code) {
	case IR_ADD ... IR_REAL_COMPARE:
	case IR_JOIN:
	case IR_STORE:
		return NEEDS_A | NEEDS_B;
	case IR_MATH:
		if (op->detail >= IR_MINIMUM && op->detail <= IR_COPY_SIGN)
			return NEEDS_A | NEEDS_B;
		return NEEDS_A;
	case IR_SELECT:
	case IR_COPY:
	case IR_FILL:
		return NEEDS_A | NEEDS_B | NEEDS_NUMBER;
	case IR_FLAGS:
		if (op->detail == IR_FLAGS_FIXED)
			return 0;
		return NEEDS_A | NEEDS_B | (op->detail == IR_FLAGS_BORROWED ? NEEDS_NUMBER : 0);
	case IR_CONVERT:
	case IR_EXTEND:
	case IR_SLICE:
	case IR_TEST:
	case IR_SET:
	case IR_LOAD:
	case IR_BRANCH:
	case IR_JUMP_TO:
		return NEEDS_A;
	case IR_CALL:
	case IR_SWITCH:
		return NEEDS_A | B_IS_LIST;
	case IR_EFFECT:
	case IR_RETURN:
		return MAY_HAVE_A;
	default:
		return 0;
	}
}

void lifted_operands(const struct ir_op *op, ir_ref ret[IR_OPERAND_LIMIT])
{
	unsigned operands = operands_of(op);

	ret[0] = operands & (NEEDS_A | MAY_HAVE_A) ? op->a : IR_NONE;
	ret[1] = operands & NEEDS_B ? op->b : IR_NONE;
	ret[2] = operands & NEEDS_NUMBER ? (ir_ref)op->number : IR_NONE;
}

/* 0 for what is no value before `user`. */
static unsigned value_size(const struct lifted *lifted, uint64_t ref, ir_ref user)
{
	if (ref >= user)
		return 0;
	const struct ir_op *op = &lifted->ops.items[ref];

	return op->code == IR_SET || op->code == IR_STORE ? 0 : op->size;
}

static bool is_placed(const struct lifted *lifted, uint64_t label)
{
	return label < lifted->labels.count && lifted->labels.items[label] < lifted->ops.count;
}

static const char *verify_list(const struct lifted *lifted, ir_ref at)
{
	const struct ir_op *op = &lifted->ops.items[at];

	if (op->code == IR_CALL && op->b == IR_NONE)
		return NULL;
	if (op->b >= lifted->lists.count ||
	    lifted->lists.items[op->b] >= lifted->lists.count - op->b)
		return "a list is out of range";
	const uint32_t *list = &lifted->lists.items[op->b];

	if (op->code == IR_SWITCH && !list[0])
		return "a switch has no label";
	for (uint32_t i = 1; i <= list[0]; i++) {
		if (op->code == IR_SWITCH && !is_placed(lifted, list[i]))
			return wrong_label;
		if (op->code == IR_CALL && !value_size(lifted, list[i], at))
			return "an argument is no earlier value";
	}
	return NULL;
}

static const char *verify_operands(const struct lifted *lifted, ir_ref at)
{
	const struct ir_op *op = &lifted->ops.items[at];
	unsigned operands = operands_of(op);
	bool has_a = operands & NEEDS_A || (operands & MAY_HAVE_A && op->a != IR_NONE);

	if ((has_a && !value_size(lifted, op->a, at)) ||
	    (operands & NEEDS_B && !value_size(lifted, op->b, at)) ||
	    (operands & NEEDS_NUMBER && !value_size(lifted, op->number, at)))
		return "an operand is no earlier value";
	if ((!has_a && op->a != IR_NONE) ||
	    (!(operands & (NEEDS_B | B_IS_LIST)) && op->b != IR_NONE))
		return "there is an operand too many";
	return operands & B_IS_LIST ? verify_list(lifted, at) : NULL;
}

static bool is_integer(unsigned size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool is_real(unsigned size)
{
	return size == 4 || size == 8;
}

static bool conversion_fits(enum ir_conversion conversion, unsigned from, unsigned to)
{
	if (conversion == IR_SIGNED_TO_REAL || conversion == IR_UNSIGNED_TO_REAL)
		return is_integer(from) && is_real(to);
	return is_real(from) && (conversion == IR_REAL_TO_REAL ? is_real(to) : is_integer(to));
}

static bool flags_fit(enum ir_flags kind, unsigned a, unsigned b)
{
	return kind == IR_FLAGS_FIXED ||
	       (a == b && (kind == IR_FLAGS_REAL ? is_real(a) : is_integer(a)));
}

/* `a` and `b` are the sizes of the operands. */
static bool sizes_fit(const struct ir_op *op, unsigned a, unsigned b)
{
	unsigned size = op->size;

	switch (op->code) {
	case IR_CONSTANT:
		return size && size <= 8 && op->number <= ir_mask(size);
	case IR_ADD ... IR_XOR:
	case IR_DIVIDE ... IR_MULTIPLY_HIGH:
		return is_integer(size) && a == size && b == size;
	case IR_SHIFT_LEFT:
	case IR_SHIFT_RIGHT:
		return is_integer(size) && a == size && b <= 8;
	case IR_COMPARE:
		return size == IR_TRUTH_SIZE && is_integer(a) && a == b;
	case IR_REAL_ADD ... IR_REAL_DIVIDE:
		return is_real(size) && a == size && b == size;
	case IR_REAL_COMPARE:
		return size == IR_TRUTH_SIZE && is_real(a) && a == b;
	case IR_CONVERT:
		return conversion_fits(op->detail, a, size);
	case IR_MATH:
		return a == size && (!b || b == size) &&
		       (op->detail < IR_LEADING_ZEROS ? is_real(size) : is_integer(size));
	case IR_SELECT:
		return a == size && b == size;
	case IR_EXTEND:
		return size > a;
	case IR_SLICE:
		return size && op->number < a && size <= a - op->number;
	case IR_JOIN:
		return size == a + b;
	case IR_FLAGS:
		return size == IR_FLAGS_SIZE && flags_fit(op->detail, a, b);
	case IR_TEST:
		return size == IR_TRUTH_SIZE && a == IR_FLAGS_SIZE;
	case IR_THREW:
		return size == IR_TRUTH_SIZE;
	case IR_UNKNOWN:
	case IR_GET:
		return size;
	case IR_SET:
		return size == a;
	case IR_LOAD:
		return size && (a == 4 || a == 8);
	case IR_STORE:
		return size == b && (a == 4 || a == 8);
	case IR_CALL:
		return a == 4 || a == 8;
	default:
		return !size;
	}
}

static unsigned highest_detail(const struct ir_op *op)
{
	static const uint8_t highest[IR_MACHINE_CODE_COUNT] = {
		[IR_DIVIDE] = IR_SIGNED,           [IR_REMAINDER] = IR_SIGNED,
		[IR_MULTIPLY_HIGH] = IR_SIGNED,    [IR_SHIFT_RIGHT] = IR_SIGNED,
		[IR_COMPARE] = IR_ABOVE_EQUAL,     [IR_REAL_COMPARE] = IR_ORDER_ANY,
		[IR_CONVERT] = IR_REAL_TO_REAL,    [IR_MATH] = IR_REVERSE_BITS,
		[IR_EXTEND] = IR_SIGNED,           [IR_FLAGS] = IR_FLAGS_FIXED,
		[IR_TEST] = IR_NO_PARITY,          [IR_CALL] = IR_CALL_INDEX | IR_CALL_TAIL,
		[IR_TRAP] = IR_TRAP_LOST,          [IR_CONSTANT] = IR_PAGE,
		[IR_UNKNOWN] = IR_UNKNOWN_HANDLED,
	};

	if (op->code == IR_GET || op->code == IR_SET)
		return IR_REGISTER_SIZE - op->size;
	return highest[op->code];
}

static const char *verify_op(const struct lifted *lifted, ir_ref at)
{
	const struct ir_op *op = &lifted->ops.items[at];

	if (op->code >= IR_MACHINE_CODE_COUNT)
		return "there is no such operation";
	const char *broken = verify_operands(lifted, at);

	if (broken)
		return broken;
	if (op->size > IR_REGISTER_SIZE ||
	    !sizes_fit(op, value_size(lifted, op->a, at), value_size(lifted, op->b, at)))
		return wrong_size;
	if (op->detail > highest_detail(op) || (op->code == IR_TEST && op->number > IR_ORDER_ANY))
		return wrong_detail;
	if ((op->code == IR_GET || op->code == IR_SET) && op->number >= lifted->register_count)
		return "there is no such register";
	if ((op->code == IR_JUMP || op->code == IR_BRANCH) && !is_placed(lifted, op->number))
		return wrong_label;
	return NULL;
}

const char *lifted_verify(const struct lifted *lifted, ir_ref *at)
{
	*at = 0;
	if (lifted->is_cut || !lifted->ops.count)
		return "the operations are cut short";
	for (ir_ref i = 0; i < lifted->ops.count; i++) {
		const char *broken = verify_op(lifted, i);

		*at = i;
		if (broken)
			return broken;
	}
	enum ir_code last = lifted->ops.items[*at].code;

	return last < IR_JUMP || last == IR_BRANCH ? "the last operation goes on" : NULL;
}
