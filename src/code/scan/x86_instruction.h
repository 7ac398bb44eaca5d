/* Splits x86 code into instructions, with Zydis. */
#pragma once

#include "base/span.h"

#include <Zydis/Zydis.h>

struct x86_instruction {
	/* Of an instruction that differs at most in the two numbers below. No operands are decoded.
	 */
	const ZydisDecodedInstruction *form;
	int64_t displacement;
	uint64_t immediate; /* sign-extended where the instruction does so */
	ZydisDecodedInstruction storage;
};

void x86_decoder_init(ZydisDecoder *decoder, bool is_32);
/* False for bytes that are not an instruction. */
bool x86_instruction_read(const ZydisDecoder *decoder, struct span code,
                          struct x86_instruction *ret);
