/* One instruction of x86 or x86-64: its form's rule lifts it, or else its outputs become unknown.
 */
#include "code/cpu/x86/x86.h"

#include "base/reader.h"

static void forget_register(struct x86 *x, ZydisRegister reg)
{
	ZydisRegisterClass class = ZydisRegisterGetClass(reg);

	if (class == ZYDIS_REGCLASS_YMM || class == ZYDIS_REGCLASS_ZMM)
		reg = ZYDIS_REGISTER_XMM0 + ZydisRegisterGetId(reg);
	struct x86_operand operand = x86_operand_of_register(reg);

	if (operand.kind == X86_GENERAL || operand.kind == X86_VECTOR)
		x86_write(x, operand, emit_unknown(x->e, operand.size));
}

static void forget_registers(struct x86 *x, unsigned first, unsigned count, unsigned size)
{
	for (unsigned i = 0; i < count; i++)
		emit_set(x->e, first + i, 0, emit_unknown(x->e, size));
}

static void forget_memory(struct x86 *x, const ZydisDecodedOperand *operand)
{
	struct x86_form form = *x->form;
	struct x86 located = *x;
	ir_ref address = IR_NONE;

	x86_form_set_address(&form, operand);
	located.form = &form;
	located.displacement = (uint64_t)operand->mem.disp.value;
	if (!form.is_thread_relative && operand->mem.type == ZYDIS_MEMOP_TYPE_MEM)
		address = emit_resize(x->e, x86_address(&located, form.address_size), x->word_size,
		                      false);
	emit(x->e, IR_EFFECT, 0, 0, address, IR_NONE, 0);
}

static bool is_written(const ZydisDecodedOperand *operand, ZydisOperandType type)
{
	return operand->type == type && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

/* Zydis does not list the registers that these move or load as a whole. */
static void forget_register_files(struct x86 *x, const ZydisDecodedInstruction *in)
{
	bool is_restored = in->mnemonic == ZYDIS_MNEMONIC_FXRSTOR ||
	                   in->mnemonic == ZYDIS_MNEMONIC_FXRSTOR64 ||
	                   in->mnemonic == ZYDIS_MNEMONIC_XRSTOR ||
	                   in->mnemonic == ZYDIS_MNEMONIC_XRSTOR64;

	if (is_restored || in->mnemonic == ZYDIS_MNEMONIC_VZEROALL)
		forget_registers(x, X86_VECTORS, X86_REALS - X86_VECTORS, IR_REGISTER_SIZE);
	if (is_restored || in->meta.category == ZYDIS_CATEGORY_X87_ALU) {
		forget_registers(x, X86_REALS, X86_REAL_FLAGS - X86_REALS, sizeof(double));
		forget_registers(x, X86_REAL_FLAGS, 1, IR_FLAGS_SIZE);
	}
}

void x86_unknown(struct x86 *x)
{
	struct x86_decoding decoding;
	const ZydisDecodedInstruction *in = &decoding.instruction;

	if (!x86_decode_fully(x->n->code, x->word_size, &decoding))
		return;
	for (unsigned i = 0; i < in->operand_count; i++)
		if (is_written(&decoding.operands[i], ZYDIS_OPERAND_TYPE_MEMORY))
			forget_memory(x, &decoding.operands[i]);
	for (unsigned i = 0; i < in->operand_count; i++)
		if (is_written(&decoding.operands[i], ZYDIS_OPERAND_TYPE_REGISTER))
			forget_register(x, decoding.operands[i].reg.value);
	forget_register_files(x, in);
	if (x->form->flags_written & X86_ALL_FLAGS)
		x86_set_flags(x, emit_unknown(x->e, IR_FLAGS_SIZE));
	x->n->carried &= X86_ROUNDING_IS_CHANGED;
	if (in->meta.category == ZYDIS_CATEGORY_SYSCALL ||
	    in->meta.category == ZYDIS_CATEGORY_INTERRUPT) {
		forget_registers(x, X86_AX, 1, x->word_size);
		emit(x->e, IR_EFFECT, 0, 0, IR_NONE, IR_NONE, 0);
	} else if (x->form->ends_flags || in->meta.category == ZYDIS_CATEGORY_COND_BR) {
		emit_trap(x->e, IR_TRAP_LOST); /* where it goes is not known */
	}
}

const struct x86_form *x86_peek(const struct x86 *x, struct x86_form *storage)
{
	return x86_form_of(span_from(x->n->code, x->form->length), x->word_size, storage);
}

static inline uint64_t read_field(struct span code, struct x86_field field, bool is_signed)
{
	if (!field.size)
		return 0;
	/* A read of a fixed size is one load. */
	uint64_t bits = code.size >= field.offset + 8U ? span_uint(code, field.offset, 8)
	                                               : span_uint(code, field.offset, field.size);

	return is_signed ? (uint64_t)sign_extend(bits, 8 * field.size) : bits & ir_mask(field.size);
}

unsigned x86_step(struct native *n)
{
	unsigned word_size = n->e.binary->cpu == CPU_X86_64 ? 8 : 4;
	struct x86_form storage;
	const struct x86_form *form = x86_form_of(n->code, word_size, &storage);

	if (!form)
		return 0;
	struct x86 x = {
		.n = n,
		.e = &n->e,
		.form = form,
		.rule = form->rule,
		.operands = form->operands,
		.word_size = word_size,
		.next = (n->address + form->length) & ir_mask(word_size),
		.immediate = read_field(n->code, form->immediate, form->is_immediate_signed),
		.base = IR_NONE,
		.displacement = read_field(n->code, form->displacement, true),
	};

	if (form->rule)
		form->rule->lift(&x);
	else
		x86_unknown(&x);
	return form->length;
}
