/* Reading and writing operands: registers, memory, the stack and the lanes of vectors. */
#include "code/cpu/x86/x86.h"

enum {
	DX_IS_SIGN = X86_DX_IS_SIGN_OF_4 | X86_DX_IS_SIGN_OF_8,
};

/* Base plus scaled index, or IR_NONE if the address is a constant. */
static ir_ref sum_of_registers(struct x86 *x, unsigned size)
{
	const struct x86_form *form = x->form;
	bool has_base = form->base < X86_NEXT_ADDRESS;

	if (form->index == X86_NO_REGISTER)
		return has_base ? emit_get(x->e, form->base, 0, size) : IR_NONE;
	ir_ref index = emit_get(x->e, form->index, 0, size);

	if (form->base == form->index)
		return emit_with_number(x->e, IR_MULTIPLY, index, form->scale + 1);
	if (form->scale > 1)
		index = emit_with_number(x->e, IR_MULTIPLY, index, form->scale);
	if (!has_base)
		return index;
	return emit_binary(x->e, IR_ADD, emit_get(x->e, form->base, 0, size), index);
}

ir_ref x86_address(struct x86 *x, unsigned size)
{
	ir_ref sum = sum_of_registers(x, size);

	if (sum == IR_NONE && x->form->base == X86_NEXT_ADDRESS)
		return emit_from_pc(x->e, size, x->next + x->displacement);
	if (sum == IR_NONE)
		return emit_constant(x->e, size, x->displacement);
	return x->displacement ? emit_with_number(x->e, IR_ADD, sum, x->displacement) : sum;
}

void x86_locate(struct x86 *x)
{
	unsigned size = x->form->address_size;

	if (x->base == IR_NONE && size == x->word_size)
		x->base = sum_of_registers(x, size);
	if (x->base != IR_NONE)
		return;
	x->base = emit_resize(x->e, x86_address(x, size), x->word_size, false);
	x->displacement = 0;
}

ir_ref x86_read_part(struct x86 *x, struct x86_operand operand, unsigned offset, unsigned size)
{
	if (operand.kind == X86_IMMEDIATE)
		return emit_constant(x->e, size, x->immediate);
	if (operand.kind != X86_MEMORY)
		return emit_get(x->e, operand.reg, operand.offset + offset, size);
	if (x->form->is_thread_relative)
		return emit_unknown(x->e, size);
	x86_locate(x);
	return emit_load(x->e, x->base, x->displacement + offset, size);
}

/* fs:[0] heads the list of exception handlers on 32-bit Windows, which is no data of the game. */
static bool is_handler_list(const struct x86 *x)
{
	return x->word_size == 4 && x->e->binary->format == BINARY_PE && !x->displacement &&
	       x->form->base == X86_NO_REGISTER && x->form->index == X86_NO_REGISTER;
}

static void write_memory(struct x86 *x, unsigned offset, ir_ref value)
{
	if (!x->form->is_thread_relative) {
		x86_locate(x);
		emit_store(x->e, x->base, x->displacement + offset, value);
	} else if (!is_handler_list(x)) {
		emit(x->e, IR_EFFECT, 0, 0, IR_NONE, IR_NONE, 0);
	}
}

void x86_write_part(struct x86 *x, struct x86_operand operand, unsigned offset, ir_ref value)
{
	static const uint32_t outdated[X86_REGISTER_COUNT] = {
		[X86_AX] = X86_AX_IS_ZERO | DX_IS_SIGN | X86_AH_IS_FLAGS | X86_AH_IS_STATUS,
		[X86_CX] = X86_COUNT_LIMIT << X86_COUNT_SHIFT,
		[X86_DX] = X86_DX_IS_ZERO | DX_IS_SIGN,
	};

	if (operand.kind == X86_MEMORY) {
		write_memory(x, offset, value);
		return;
	}
	if (operand.kind == X86_GENERAL && operand.size == 4 && x->word_size == 8)
		value = emit(x->e, IR_EXTEND, 8, 0, value, IR_NONE, 0);
	x->n->carried &= ~outdated[operand.reg];
	emit_set(x->e, operand.reg, operand.offset + offset, value);
}

ir_ref x86_write_constant(struct x86 *x, struct x86_operand operand, uint64_t number)
{
	ir_ref constant = emit_constant(x->e, operand.size, number);

	x86_write(x, operand, constant);
	if (operand.kind != X86_GENERAL || operand.size < 4)
		return constant;
	if (operand.reg == X86_AX && !number)
		x->n->carried |= X86_AX_IS_ZERO;
	else if (operand.reg == X86_DX && !number)
		x->n->carried |= X86_DX_IS_ZERO;
	else if (operand.reg == X86_CX && number <= X86_COUNT_LIMIT)
		x->n->carried |= (uint32_t)number << X86_COUNT_SHIFT;
	return constant;
}

void x86_push(struct x86 *x, ir_ref value)
{
	ir_ref top = emit_with_number(x->e, IR_SUBTRACT, x86_get_word(x, X86_SP),
	                              emit_size_of(x->e, value));

	emit_set(x->e, X86_SP, 0, top);
	emit_store(x->e, top, 0, value);
}

ir_ref x86_pop(struct x86 *x, unsigned size, unsigned extra)
{
	ir_ref top = x86_get_word(x, X86_SP);
	ir_ref value = emit_load(x->e, top, 0, size);

	emit_set(x->e, X86_SP, 0, emit_with_number(x->e, IR_ADD, top, size + extra));
	return value;
}

void x86_write_lanes(struct x86 *x, unsigned count, unsigned size, x86_lane *lane)
{
	struct x86_operand output = x->operands[0];
	struct x86_operand first = x->operands[x->form->first];
	bool keeps_some = x->rule->is_scalar;
	ir_ref lanes[IR_REGISTER_SIZE];

	for (unsigned i = 0; i < count; i++) {
		lanes[i] = lane(x, i);
		keeps_some |= lanes[i] == IR_NONE;
	}
	if (keeps_some && !x86_is_same_register(output, first))
		emit_set(x->e, output.reg, 0, x86_first(x, 0, IR_REGISTER_SIZE));
	for (unsigned i = 0; i < count; i++)
		if (lanes[i] != IR_NONE)
			emit_set(x->e, output.reg, i * size, lanes[i]);
	if (!x->rule->is_scalar && count * size < IR_REGISTER_SIZE)
		emit_set(x->e, output.reg, 8, emit_constant(x->e, 8, 0));
}

void x86_each_lane(struct x86 *x, x86_lane *lane)
{
	unsigned size = x->rule->lane;

	x86_write_lanes(x, x->rule->is_scalar ? 1 : IR_REGISTER_SIZE / size, size, lane);
}

void x86_fill_vector(struct x86 *x, uint64_t bits)
{
	ir_ref half = emit_constant(x->e, 8, bits);

	emit_set(x->e, x->operands[0].reg, 0, half);
	emit_set(x->e, x->operands[0].reg, 8, half);
}

ir_ref x86_mask(struct x86 *x, ir_ref truth, unsigned size)
{
	ir_ref ones = emit_constant(x->e, size, UINT64_MAX);

	return emit_select(x->e, truth, ones, emit_constant(x->e, size, 0));
}
