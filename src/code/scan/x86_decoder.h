/* An x86 instruction with its operands. Only for builds with Zydis. */
#pragma once

#include "binary/binary.h"

#include <Zydis/Zydis.h>

struct x86_decoded {
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static inline bool x86_decode(const struct binary *binary, struct span code,
                              struct x86_decoded *ret)
{
	bool is_32 = binary->cpu == CPU_X86;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
	                 is_32 ? ZYDIS_MACHINE_MODE_LEGACY_32 : ZYDIS_MACHINE_MODE_LONG_64,
	                 is_32 ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data, code.size,
	                                           &ret->instruction, ret->operands));
}
