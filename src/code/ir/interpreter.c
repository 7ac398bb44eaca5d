#include "code/ir/interpreter.h"

#include "base/reader.h"
#include "code/ir/evaluate.h"

#include <math.h>

/* Flags from reals have their ir_order in this byte, and flags from integers have 0. */
enum {
	ORDER_BYTE = 2
};

struct cell cell_of(uint64_t number)
{
	struct cell cell = { 0 };

	for (unsigned i = 0; i < 8; i++)
		cell.bytes[i] = (uint8_t)(number >> 8 * i);
	return cell;
}

static struct ir_number number_at(const uint8_t *bytes, unsigned size)
{
	struct reader reader = reader_at((struct span){ bytes, size }, 0);

	return (struct ir_number){ size ? reader_uint(&reader, MINIMUM(size, 8)) : 0, size };
}

uint64_t cell_number(const struct cell *cell, unsigned size)
{
	return number_at(cell->bytes, size).bits;
}

static bool all_are(const uint8_t *marks, size_t size, enum byte_mark mark)
{
	for (size_t i = 0; i < size; i++)
		if (marks[i] != mark)
			return false;
	return true;
}

bool cell_is_known(const struct cell *cell, unsigned size)
{
	return all_are(cell->marks, size, BYTE_KNOWN);
}

bool cell_test(const struct cell *flags, enum ir_condition condition, unsigned orders)
{
	if (flags->bytes[ORDER_BYTE])
		return flags->bytes[ORDER_BYTE] & orders;
	return cell_number(flags, ORDER_BYTE) >> condition & 1;
}

static enum byte_mark nan_mark(unsigned size)
{
	return size == 4 ? BYTE_FLOAT_NAN : BYTE_DOUBLE_NAN;
}

bool bytes_allow(const uint8_t *bytes, const uint8_t *marks, const uint8_t *actual, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		unsigned width = marks[i] == BYTE_FLOAT_NAN ? 4 : 8;

		if (marks[i] == BYTE_KNOWN && bytes[i] != actual[i])
			return false;
		if (width > size - i || !all_are(marks + i, width, nan_mark(width)) ||
		    !isnan(ir_real_of(number_at(bytes + i, width))))
			continue;
		if (!isnan(ir_real_of(number_at(actual + i, width))))
			return false;
		i += width - 1;
	}
	return true;
}

static struct cell unspecified(void)
{
	struct cell cell = { 0 };

	memset(cell.marks, BYTE_UNSPECIFIED, sizeof(cell.marks));
	return cell;
}

static void cell_copy(struct cell *to, unsigned at, const struct cell *from, size_t offset,
                      unsigned size)
{
	memcpy(to->bytes + at, from->bytes + offset, size);
	memcpy(to->marks + at, from->marks + offset, size);
}

struct operand {
	struct cell cell;
	unsigned size;
};

static struct operand operand_at(const struct interpreter *in, const struct lifted *lifted,
                                 uint64_t ref)
{
	if (ref == IR_NONE)
		return (struct operand){ 0 };
	return (struct operand){ in->values.items[ref], lifted->ops.items[ref].size };
}

static struct ir_number number_of(const struct operand *operand)
{
	return number_at(operand->cell.bytes, operand->size);
}

static bool is_usable(const struct operand *operand, bool as_real)
{
	return cell_is_known(&operand->cell, operand->size) ||
	       (as_real && all_are(operand->cell.marks, operand->size, nan_mark(operand->size)));
}

static bool is_nonzero(const struct operand *operand)
{
	static const uint8_t zeros[IR_REGISTER_SIZE];

	return memcmp(operand->cell.bytes, zeros, operand->size) != 0;
}

static struct cell compute(const struct ir_op *op, const struct operand *a, const struct operand *b)
{
	bool is_real = (op->code >= IR_REAL_ADD && op->code <= IR_REAL_DIVIDE) ||
	               (op->code == IR_MATH && op->detail < IR_COPY_SIGN) ||
	               (op->code == IR_CONVERT && op->detail == IR_REAL_TO_REAL);
	bool reads_reals = is_real || op->code == IR_REAL_COMPARE;
	uint64_t result;

	if (!is_usable(a, reads_reals) || !is_usable(b, reads_reals) ||
	    !ir_evaluate(op->code, op->detail, op->size, number_of(a), number_of(b), &result))
		return unspecified();
	struct cell cell = cell_of(result);

	if (is_real && isnan(ir_real_of((struct ir_number){ result, op->size })))
		memset(cell.marks, nan_mark(op->size), op->size);
	return cell;
}

static struct cell extend(const struct ir_op *op, const struct operand *a)
{
	struct cell cell = { 0 };

	if (op->detail && a->cell.marks[a->size - 1] != BYTE_KNOWN)
		cell = unspecified();
	else if (op->detail && a->cell.bytes[a->size - 1] >> 7)
		memset(cell.bytes, 0xff, sizeof(cell.bytes));
	cell_copy(&cell, 0, &a->cell, 0, a->size);
	return cell;
}

static struct cell integer_flags(enum ir_flags kind, struct ir_number a, uint64_t b, bool borrow)
{
	bool is_sum = kind == IR_FLAGS_SUM || kind == IR_FLAGS_ARM_SUM;
	uint64_t sign = ir_mask(a.size) / 2 + 1;
	uint64_t result = (is_sum ? a.bits + b : a.bits - b - borrow) & ir_mask(a.size);
	bool overflow = (a.bits ^ result) & (is_sum ? b ^ result : a.bits ^ b) & sign;
	bool negative = result & sign;
	bool below = a.bits < b || (borrow && a.bits == b);
	unsigned answers = 0;

	if (is_sum)
		below = (result < a.bits) == (kind == IR_FLAGS_SUM);
	const bool holds[] = {
		[IR_EQUAL] = !result,
		[IR_LESS] = negative != overflow,
		[IR_GREATER] = result && negative == overflow,
		[IR_ABOVE] = result && !below,
		[IR_BELOW] = below,
		[IR_NEGATIVE] = negative,
		[IR_OVERFLOW] = overflow,
		[IR_PARITY] = !__builtin_parity(result & 0xff),
	};

	for (unsigned condition = IR_EQUAL; condition <= IR_PARITY; condition += 2)
		answers |= 1U << (condition + !holds[condition]);
	return cell_of(answers);
}

static struct cell flags_of(const struct ir_op *op, const struct operand *a,
                            const struct operand *b, const struct operand *borrow)
{
	bool is_real = op->detail == IR_FLAGS_REAL;
	struct cell flags = { 0 };

	if (op->detail == IR_FLAGS_FIXED)
		return cell_of(op->number & UINT16_MAX);
	if (!is_usable(a, is_real) || !is_usable(b, is_real) || !is_usable(borrow, false))
		return unspecified();
	if (!is_real)
		return integer_flags(op->detail, number_of(a), number_of(b).bits,
		                     is_nonzero(borrow));
	for (unsigned order = IR_ORDER_LESS; order <= IR_ORDER_NAN; order *= 2) {
		uint64_t holds;

		ir_evaluate(IR_REAL_COMPARE, order, IR_TRUTH_SIZE, number_of(a), number_of(b),
		            &holds);
		flags.bytes[ORDER_BYTE] |= holds ? order : 0;
	}
	return flags;
}

/* For the operations before IR_SET. */
static struct cell value_of(const struct interpreter *in, const struct lifted *lifted,
                            const struct ir_op *op)
{
	bool has_third =
		op->code == IR_SELECT || (op->code == IR_FLAGS && op->detail == IR_FLAGS_BORROWED);
	struct operand a = operand_at(in, lifted, op->a);
	struct operand b = operand_at(in, lifted, op->b);
	struct operand third = operand_at(in, lifted, has_third ? op->number : IR_NONE);
	struct cell cell = { 0 };

	switch (op->code) {
	case IR_CONSTANT:
		return cell_of(op->number);
	case IR_UNKNOWN:
		return unspecified();
	case IR_SELECT:
		if (!is_usable(&third, false))
			return unspecified();
		return is_nonzero(&third) ? a.cell : b.cell;
	case IR_EXTEND:
		return extend(op, &a);
	case IR_SLICE:
		cell_copy(&cell, 0, &a.cell, op->number, op->size);
		return cell;
	case IR_JOIN:
		cell_copy(&a.cell, a.size, &b.cell, 0, b.size);
		return a.cell;
	case IR_FLAGS:
		return flags_of(op, &a, &b, &third);
	case IR_TEST:
		if (!is_usable(&a, false))
			return unspecified();
		return cell_of(cell_test(&a.cell, op->detail, op->number));
	case IR_GET:
		cell_copy(&cell, 0, &in->registers[op->number], op->detail, op->size);
		return cell;
	default:
		return compute(op, &a, &b);
	}
}

static bool access_memory(struct interpreter *in, const struct ir_op *op,
                          const struct operand *base, struct cell *loaded)
{
	uint64_t address = (number_of(base).bits + op->number) & ir_mask(base->size);

	if (address >= in->memory_size && op->code == IR_LOAD && in->binary) {
		struct span bytes = span_first(binary_bytes(in->binary, address), op->size);

		*loaded = (struct cell){ 0 };
		if (bytes.size)
			memcpy(loaded->bytes, bytes.data, bytes.size);
		return binary_is_mapped(in->binary, address, op->size);
	}
	if (address > in->memory_size || op->size > in->memory_size - address)
		return false;
	if (op->code == IR_LOAD) {
		memcpy(loaded->bytes, in->memory + address, op->size);
		memcpy(loaded->marks, in->memory_marks + address, op->size);
		return true;
	}
	memcpy(in->memory + address, in->values.items[op->b].bytes, op->size);
	memcpy(in->memory_marks + address, in->values.items[op->b].marks, op->size);
	in->written_start = in->written_end ? MINIMUM(in->written_start, address) : address;
	in->written_end = MAXIMUM(in->written_end, address + op->size);
	return true;
}

static size_t label_taken(const struct lifted *lifted, const struct ir_op *op,
                          const struct operand *a)
{
	if (op->code != IR_SWITCH)
		return op->number;
	const uint32_t *list = &lifted->lists.items[op->b];

	return list[1 + MINIMUM(number_of(a).bits, list[0] - 1)];
}

enum interpreter_end interpreter_run(struct interpreter *in, const struct lifted *lifted)
{
	size_t next = 0;

	if (!vector_reserve(&in->values, lifted->ops.count))
		return INTERPRETER_ENDLESS;
	in->written_start = in->written_end = 0;
	for (size_t step = 0; step < in->step_limit; step++) {
		const struct ir_op *op = in->last = &lifted->ops.items[next];
		struct cell *value = &in->values.items[next++];

		if (op->code < IR_SET) {
			*value = value_of(in, lifted, op);
			continue;
		}
		struct operand a = operand_at(in, lifted, op->a);

		in->result = a.cell;
		if (op->code != IR_SET && op->code != IR_RETURN && !is_usable(&a, false))
			return INTERPRETER_UNSPECIFIED;
		switch (op->code) {
		case IR_SET:
			cell_copy(&in->registers[op->number], op->detail, &a.cell, 0, op->size);
			break;
		case IR_LOAD:
		case IR_STORE:
			if (!access_memory(in, op, &a, value))
				return INTERPRETER_FAULTED;
			break;
		case IR_CALL:
			if (!in->call || !in->call(in, lifted, op, value))
				return INTERPRETER_LEFT;
			break;
		case IR_THREW:
			*value = cell_of(in->threw);
			break;
		case IR_JUMP ... IR_SWITCH:
			if (op->code != IR_BRANCH || is_nonzero(&a))
				next = lifted->labels.items[label_taken(lifted, op, &a)];
			break;
		case IR_JUMP_TO:
			return INTERPRETER_LEFT;
		case IR_RETURN:
			return INTERPRETER_RETURNED;
		case IR_TRAP:
			return INTERPRETER_TRAPPED;
		default:
			return INTERPRETER_UNSPECIFIED;
		}
	}
	return INTERPRETER_ENDLESS;
}

void interpreter_deinit(struct interpreter *in)
{
	vector_deinit(&in->values);
}
