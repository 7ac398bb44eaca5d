/* Branches, traps and system instructions. Pointer authentication is taken to change nothing. */
#include "code/cpu/arm64/instruction.h"

static uint64_t target_of(const struct native *n, uint32_t word, unsigned low, unsigned count)
{
	return n->address + signed_bits(word, low, count) * ARM64_INSTRUCTION_SIZE;
}

static uint64_t set_link(struct native *n)
{
	uint64_t next = n->address + ARM64_INSTRUCTION_SIZE;

	emit_set(&n->e, ARM64_LINK, 0, emit_constant(&n->e, 8, next));
	return next;
}

static ir_ref compared_with_zero(struct emitter *e, enum ir_condition condition, ir_ref value)
{
	return emit_compare(e, condition, value, emit_constant(e, emit_size_of(e, value), 0));
}

/* cbz, cbnz, tbz and tbnz */
static void branch_on_register(struct native *n, uint32_t word)
{
	struct emitter *e = &n->e;
	unsigned size = integer_size(word);
	unsigned position = native_bits(word, 19, 5) + (size == 8 ? 32 : 0);
	bool if_set = bit_at(word, 24);
	enum ir_condition condition = if_set ? IR_NOT_EQUAL : IR_EQUAL;
	ir_ref value = get_or_zero(e, field_d(word), size);

	if (!bit_at(word, 25)) {
		native_branch(n, compared_with_zero(e, condition, value),
		              target_of(n, word, 5, 19));
		return;
	}
	if (position == 8 * size - 1)
		condition = if_set ? IR_LESS : IR_GREATER_EQUAL;
	else
		value = emit_with_number(e, IR_AND, value, (uint64_t)1 << position);
	native_branch(n, compared_with_zero(e, condition, value), target_of(n, word, 5, 14));
}

/* br, blr and ret */
static bool branch_to_register(struct native *n, uint32_t word)
{
	enum {
		JUMP,
		CALL,
		RETURN
	};
	unsigned kind = native_bits(word, 21, 2);
	bool is_signed_return = (word & 0xfffffbff) == 0xd65f0bff;
	bool is_signed = (word & 0xffdff81f) == 0xd61f081f || (word & 0xffdff800) == 0xd71f0800;

	if (!is_signed && !is_signed_return && ((word & 0xff9ffc1f) != 0xd61f0000 || kind > RETURN))
		return false;
	ir_ref target = get_or_zero(&n->e, is_signed_return ? ARM64_LINK : field_n(word), 8);

	if (kind == JUMP)
		native_jump_to(n, target);
	else if (kind == CALL)
		native_call_to(n, target, set_link(n));
	else
		native_return(n, target, 0);
	return true;
}

static bool is_trap(uint32_t word)
{
	return word <= UINT16_MAX ||                /* udf */
	       (word & 0xffe0001f) == 0xd4200000 || /* brk */
	       (word & 0xffe0001f) == 0xd4400000;   /* hlt */
}

static bool is_hint_or_barrier(uint32_t word)
{
	return (word & 0xffffe01f) == 0xd503201f;
}

bool arm64_control(struct native *n, uint32_t word)
{
	if ((word & 0xfc000000) == 0x94000000) {
		native_call(n, target_of(n, word, 0, 26), set_link(n));
	} else if ((word & 0xfc000000) == 0x14000000) {
		native_jump(n, target_of(n, word, 0, 26));
	} else if ((word & 0x7c000000) == 0x34000000) {
		branch_on_register(n, word);
	} else if ((word & 0xff000000) == 0x54000000) {
		unsigned condition = native_bits(word, 0, 4);

		if (condition >= ARM64_ALWAYS)
			native_jump(n, target_of(n, word, 5, 19));
		else
			native_branch(n, arm64_test(&n->e, condition), target_of(n, word, 5, 19));
	} else if (is_trap(word)) {
		emit_trap(&n->e, IR_TRAP_INSTRUCTION);
	} else {
		return is_hint_or_barrier(word) || branch_to_register(n, word);
	}
	return true;
}
