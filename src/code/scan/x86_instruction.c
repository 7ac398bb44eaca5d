/*
 * Compiled code repeats a few thousand forms: the bytes before the displacement and the immediate.
 * Zydis takes most of a scan's time, so each form is decoded once and kept. No form starts with
 * another, and what is kept depends on nothing but those bytes, so one table serves the process.
 */
#include "code/scan/x86_instruction.h"

#include "base/hash.h"
#include "base/reader.h"

#include <stdatomic.h>

enum {
	FORM_SIZE_LIMIT = 6,
	PLACE_BITS = 14,
	FORM_LIMIT = 4096,
};

#define PLACE_RESERVED UINT64_MAX

/* The first form to reach a place keeps it. */
static struct place {
	_Atomic uint64_t key;
	const ZydisDecodedInstruction *form;
} places[1 << PLACE_BITS];
static ZydisDecodedInstruction forms[FORM_LIMIT];
static _Atomic unsigned form_count;

void x86_decoder_init(ZydisDecoder *decoder, bool is_32)
{
	ZydisDecoderInit(decoder, is_32 ? ZYDIS_MACHINE_MODE_LEGACY_32 : ZYDIS_MACHINE_MODE_LONG_64,
	                 is_32 ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	ZydisDecoderEnableMode(decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
}

static uint64_t key_of(const ZydisDecoder *decoder, uint64_t bytes, unsigned size)
{
	return bytes << (64 - 8 * size) | size << 8 | decoder->machine_mode;
}

static struct place *place_of(uint64_t key)
{
	return &places[hash_spread(key ^ key >> 32) >> (64 - PLACE_BITS)];
}

static void remember(const ZydisDecoder *decoder, uint64_t bytes, const ZydisDecodedInstruction *in)
{
	unsigned size = in->raw.disp.size     ? in->raw.disp.offset
	                : in->raw.imm[0].size ? in->raw.imm[0].offset
	                                      : in->length;

	/* 3DNow! has its opcode last. */
	if (size > FORM_SIZE_LIMIT || in->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
	    atomic_load(&form_count) >= FORM_LIMIT)
		return;
	uint64_t key = key_of(decoder, bytes, size);
	struct place *place = place_of(key);
	uint64_t empty = 0;

	if (!atomic_compare_exchange_strong(&place->key, &empty, PLACE_RESERVED))
		return;
	unsigned number = atomic_fetch_add(&form_count, 1);

	if (number >= FORM_LIMIT)
		return;
	forms[number] = *in;
	place->form = &forms[number];
	atomic_store(&place->key, key);
}

static const ZydisDecodedInstruction *recall(const ZydisDecoder *decoder, uint64_t bytes)
{
	for (unsigned size = 1; size <= FORM_SIZE_LIMIT; size++) {
		uint64_t key = key_of(decoder, bytes, size);
		const struct place *place = place_of(key);

		if (atomic_load_explicit(&place->key, memory_order_acquire) == key)
			return place->form;
	}
	return NULL;
}

static uint64_t read_number(struct span code, unsigned offset, unsigned bits, bool is_signed)
{
	uint64_t number = bits ? span_uint(code, offset, bits / 8) : 0;

	return bits && is_signed ? (uint64_t)sign_extend(number, bits) : number;
}

bool x86_instruction_read(const ZydisDecoder *decoder, struct span code,
                          struct x86_instruction *ret)
{
	uint64_t bytes = span_uint(code, 0, (unsigned)MINIMUM(code.size, 8));
	const ZydisDecodedInstruction *form = recall(decoder, bytes);

	if (!form) {
		if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, NULL, code.data, code.size,
		                                                &ret->storage)))
			return false;
		form = &ret->storage;
		remember(decoder, bytes, form);
	}
	ret->form = form;
	ret->displacement =
		(int64_t)read_number(code, form->raw.disp.offset, form->raw.disp.size, true);
	ret->immediate = read_number(code, form->raw.imm[0].offset, form->raw.imm[0].size,
	                             form->raw.imm[0].is_signed);
	return form->length <= code.size;
}
