/*
 * Compiled code repeats some thousands of forms, and Zydis takes several times as long as lifting,
 * so each form is decoded once and kept. No form starts with another, and what is kept depends on
 * nothing but its bytes, so one table serves the process.
 */
#include "code/cpu/x86/form.h"

#include "base/hash.h"
#include "code/cpu/registers.h"

#include <stdatomic.h>

enum {
	KEY_SIZE_LIMIT = 7,
	PLACE_BITS = 16,
	PLACE_COUNT = 1 << PLACE_BITS,
	FORM_LIMIT = PLACE_COUNT / 2,
	PROBE_LIMIT = 8,
	NUMBER_MASK = 0xffff,
};

/* 0, or 16 bits of a key's hash above 1 + the position of its form. */
static _Atomic uint32_t places[PLACE_COUNT];
static struct x86_form forms[FORM_LIMIT];
static _Atomic unsigned form_count;

static uint64_t key_of(uint64_t bytes, unsigned size, unsigned word_size)
{
	return bytes << (64 - 8 * size) | size << 4 | word_size;
}

/* The low bits are the key's first place. */
static uint32_t hash_of(uint64_t key)
{
	return (uint32_t)(hash_spread(key ^ key >> 32) >> 32);
}

static const struct x86_form *recall(uint64_t key)
{
	uint32_t hash = hash_of(key);

	for (unsigned i = 0; i < PROBE_LIMIT; i++) {
		uint32_t place = atomic_load_explicit(&places[(hash + i) % PLACE_COUNT],
		                                      memory_order_acquire);

		if (!place)
			break;
		if ((place ^ hash) <= NUMBER_MASK && forms[(place & NUMBER_MASK) - 1].key == key)
			return &forms[(place & NUMBER_MASK) - 1];
	}
	return NULL;
}

static void remember(const struct x86_form *form)
{
	uint32_t hash = hash_of(form->key);

	for (unsigned i = 0; i < PROBE_LIMIT && atomic_load(&form_count) < FORM_LIMIT; i++) {
		_Atomic uint32_t *place = &places[(hash + i) % PLACE_COUNT];

		if (atomic_load(place))
			continue;
		unsigned number = atomic_fetch_add(&form_count, 1);

		if (number >= FORM_LIMIT)
			return;
		forms[number] = *form;
		/* A form that another thread has just put here is lost, and decoded again. */
		atomic_store(place, (hash & ~(uint32_t)NUMBER_MASK) | (number + 1));
		return;
	}
}

bool x86_decode_fully(struct span code, unsigned word_size, struct x86_decoding *ret)
{
	ZydisDecoder decoder;

	if (word_size == 8)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data, code.size,
	                                           &ret->instruction, ret->operands));
}

struct x86_operand x86_operand_of_register(ZydisRegister reg)
{
	unsigned number = (uint8_t)ZydisRegisterGetId(reg);

	switch (ZydisRegisterGetClass(reg)) {
	case ZYDIS_REGCLASS_GPR8: /* al to bl, ah to bh, then spl and the rest */
		return (struct x86_operand){ X86_GENERAL, 1, number < 4 ? number : number - 4,
			                     number >= 4 && number < 8 };
	case ZYDIS_REGCLASS_GPR16:
		return (struct x86_operand){ X86_GENERAL, 2, number, 0 };
	case ZYDIS_REGCLASS_GPR32:
		return (struct x86_operand){ X86_GENERAL, 4, number, 0 };
	case ZYDIS_REGCLASS_GPR64:
		return (struct x86_operand){ X86_GENERAL, 8, number, 0 };
	case ZYDIS_REGCLASS_X87:
		return (struct x86_operand){ X86_STACKED, 8, X86_REALS + number, 0 };
	case ZYDIS_REGCLASS_XMM:
		if (X86_VECTORS + number < X86_REALS)
			return (struct x86_operand){ X86_VECTOR, 16, X86_VECTORS + number, 0 };
		break;
	default:
		break;
	}
	return (struct x86_operand){ .kind = X86_FOREIGN };
}

static uint8_t address_register(ZydisRegister reg)
{
	struct x86_operand operand = x86_operand_of_register(reg);

	if (reg == ZYDIS_REGISTER_RIP || reg == ZYDIS_REGISTER_EIP)
		return X86_NEXT_ADDRESS;
	return operand.kind == X86_GENERAL ? operand.reg : X86_NO_REGISTER;
}

void x86_form_set_address(struct x86_form *form, const ZydisDecodedOperand *memory)
{
	form->base = address_register(memory->mem.base);
	form->index = address_register(memory->mem.index);
	form->scale = memory->mem.scale;
	form->is_thread_relative = memory->mem.segment == ZYDIS_REGISTER_FS ||
	                           memory->mem.segment == ZYDIS_REGISTER_GS;
}

static struct x86_operand take_operand(struct x86_form *form, const ZydisDecodedOperand *operand)
{
	switch (operand->type) {
	case ZYDIS_OPERAND_TYPE_REGISTER:
		return x86_operand_of_register(operand->reg.value);
	case ZYDIS_OPERAND_TYPE_MEMORY:
		x86_form_set_address(form, operand);
		return (struct x86_operand){ .kind = X86_MEMORY,
			                     .size = (uint8_t)(operand->size / 8) };
	case ZYDIS_OPERAND_TYPE_IMMEDIATE:
		return (struct x86_operand){ .kind = X86_IMMEDIATE, .size = form->operand_size };
	default:
		return (struct x86_operand){ .kind = X86_FOREIGN };
	}
}

/* False if one of them is beyond the IR. */
static bool take_operands(struct x86_form *form, const struct x86_decoding *decoding)
{
	unsigned count = MINIMUM(decoding->instruction.operand_count_visible, X86_OPERAND_LIMIT);
	unsigned places_named = 0;

	for (unsigned i = 0; i < count; i++) {
		form->operands[i] = take_operand(form, &decoding->operands[i]);
		if (form->operands[i].kind == X86_FOREIGN || decoding->operands[i].size > 128)
			return false;
		places_named += form->operands[i].kind != X86_IMMEDIATE;
	}
	form->first = form->is_vex && places_named > 2;
	form->second = places_named > 1 ? form->first + 1 : 0;
	return true;
}

static void take_x87_operand(struct x86_form *form, const struct x86_decoding *decoding)
{
	form->operands[0] =
		x86_operand_of_register(ZYDIS_REGISTER_ST0 + decoding->instruction.raw.modrm.rm);
	for (unsigned i = 0; i < decoding->instruction.operand_count; i++)
		if (decoding->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
			form->operands[0] = take_operand(form, &decoding->operands[i]);
}

static const struct x86_rule *rule_among(const struct x86_rule *rules, ZydisMnemonic mnemonic)
{
	for (const struct x86_rule *rule = rules; rule->lift; rule++)
		if (rule->mnemonic == mnemonic || rule->vex_mnemonic == mnemonic)
			return rule;
	return NULL;
}

static const struct x86_rule *take_rule(struct x86_form *form, const struct x86_decoding *decoding)
{
	static const struct x86_rule *const groups[] = {
		x86_move_rules, x86_arithmetic_rules, x86_control_rules, x86_flag_rules,
		x86_bit_rules,  x86_real_rules,       x86_shuffle_rules, x86_packed_rules,
	};
	const ZydisDecodedInstruction *in = &decoding->instruction;
	const struct x86_rule *rule = rule_among(x86_x87_rules, in->mnemonic);

	if (rule) {
		take_x87_operand(form, decoding);
		return rule;
	}
	/* movsd is the name of a vector instruction too. */
	if (in->meta.category == ZYDIS_CATEGORY_STRINGOP) {
		bool is_plain =
			!(in->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT |
		                            ZYDIS_ATTRIB_HAS_ADDRESSSIZE | ZYDIS_ATTRIB_HAS_REPNE));

		return is_plain ? rule_among(x86_string_rules, in->mnemonic) : NULL;
	}
	if ((in->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY && !form->is_vex) ||
	    in->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || !take_operands(form, decoding))
		return NULL;
	for (size_t i = 0; !rule && i < sizeof(groups) / sizeof(groups[0]); i++)
		rule = rule_among(groups[i], in->mnemonic);
	return rule;
}

static void describe(const struct x86_decoding *decoding, struct x86_form *ret)
{
	const ZydisDecodedInstruction *in = &decoding->instruction;
	const ZydisAccessedFlags *flags = in->cpu_flags;
	ZydisInstructionCategory category = in->meta.category;

	*ret = (struct x86_form){
		.length = in->length,
		.opcode = in->opcode,
		.operand_size = in->operand_width / 8,
		.address_size = in->address_width / 8,
		.displacement = { in->raw.disp.offset, in->raw.disp.size / 8 },
		.immediate = { in->raw.imm[0].offset, in->raw.imm[0].size / 8 },
		.is_immediate_signed = in->raw.imm[0].is_signed,
		.is_vex = in->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX,
		.is_repeated = in->attributes & ZYDIS_ATTRIB_HAS_REP,
		.ends_flags = category == ZYDIS_CATEGORY_UNCOND_BR ||
		              category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET ||
		              category == ZYDIS_CATEGORY_INTERRUPT,
	};
	if (flags) {
		ret->flags_read = (uint16_t)flags->tested;
		ret->flags_written = (uint16_t)(flags->modified | flags->set_0 | flags->set_1 |
		                                flags->undefined);
	}
	ret->rule = take_rule(ret, decoding);
}

/* How many bytes decide the form, or 0 if it cannot be kept. */
static unsigned key_size_of(const struct x86_form *form, const ZydisDecodedInstruction *in)
{
	unsigned size = form->length;

	if (form->displacement.size)
		size = form->displacement.offset;
	else if (form->immediate.size)
		size = form->immediate.offset;
	/* 3DNow! has its opcode in the last byte, and VEX a fourth register. */
	if ((in->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY && !form->is_vex) ||
	    form->operands[X86_OPERAND_LIMIT - 1].kind == X86_VECTOR)
		return 0;
	return size <= KEY_SIZE_LIMIT ? size : 0;
}

static const struct x86_form *decode_and_keep(struct span code, unsigned word_size, uint64_t bytes,
                                              struct x86_form *storage)
{
	struct x86_decoding decoding;

	if (!x86_decode_fully(code, word_size, &decoding))
		return NULL;
	describe(&decoding, storage);
	unsigned size = key_size_of(storage, &decoding.instruction);

	if (size) {
		storage->key = key_of(bytes, size, word_size);
		remember(storage);
	}
	return storage;
}

const struct x86_form *x86_form_of(struct span code, unsigned word_size, struct x86_form *storage)
{
	uint64_t bytes =
		code.size >= 8 ? span_uint(code, 0, 8) : span_uint(code, 0, (unsigned)code.size);

	for (unsigned size = 1; size <= KEY_SIZE_LIMIT; size++) {
		const struct x86_form *form = recall(key_of(bytes, size, word_size));

		if (form)
			return form->length <= code.size ? form : NULL;
	}
	return decode_and_keep(code, word_size, bytes, storage);
}
