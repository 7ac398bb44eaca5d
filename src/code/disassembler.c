#include "code/disassembler.h"

#include "code/cpu/lift.h"
#include "config.h"

#ifdef HAVE_CAPSTONE
#include <capstone.h>
#endif
#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>
#endif

static bool is_arm(const struct binary *binary)
{
	return binary->cpu == CPU_ARM || binary->cpu == CPU_ARM64;
}

const char *disassembler_unsupported_reason(const struct binary *binary)
{
#ifndef HAVE_CAPSTONE
	if (is_arm(binary))
		return "disassembling ARM code needs Capstone, which this il2cppfs was built without";
#endif
	return lift_unsupported_reason(binary);
}

bool disassembler_init(struct disassembler *disassembler, const struct binary *binary, bool thumb)
{
	*disassembler = (struct disassembler){ .binary = binary, .alignment = 1 };
	if (!is_arm(binary) || disassembler_unsupported_reason(binary))
		return !disassembler_unsupported_reason(binary);
	disassembler->alignment = thumb ? 2 : 4;
#ifdef HAVE_CAPSTONE
	if (cs_open(binary->cpu == CPU_ARM ? CS_ARCH_ARM : CS_ARCH_ARM64,
	            thumb ? CS_MODE_THUMB : CS_MODE_ARM, &disassembler->handle) == CS_ERR_OK)
		disassembler->instruction = cs_malloc(disassembler->handle);
#endif
	if (!disassembler->instruction)
		memory_note_failure();
	return disassembler->instruction;
}

void disassembler_deinit(struct disassembler *disassembler)
{
#ifdef HAVE_CAPSTONE
	if (disassembler->instruction)
		cs_free(disassembler->instruction, 1);
	if (disassembler->handle)
		cs_close(&disassembler->handle);
#endif
	*disassembler = (struct disassembler){ 0 };
}

#ifdef HAVE_CAPSTONE
static unsigned decode_arm(struct disassembler *disassembler, uint64_t address, struct span code)
{
	if (!cs_disasm_iter(disassembler->handle, &code.data, &code.size, &address,
	                    disassembler->instruction))
		return 0;
	return disassembler->instruction->size;
}

static unsigned write_arm(struct disassembler *disassembler, struct buffer *out, uint64_t address,
                          struct span code)
{
	unsigned length = decode_arm(disassembler, address, code);

	if (length)
		buffer_text(out, disassembler->instruction->mnemonic);
	if (length && disassembler->instruction->op_str[0]) {
		buffer_char(out, ' ');
		buffer_text(out, disassembler->instruction->op_str);
	}
	return length;
}
#endif

#ifdef HAVE_ZYDIS
static unsigned write_x86(const struct binary *binary, struct buffer *out, uint64_t address,
                          struct span code)
{
	bool is_32 = binary->cpu == CPU_X86;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;
	ZydisFormatter formatter;
	char text[256];

	ZydisDecoderInit(&decoder,
	                 is_32 ? ZYDIS_MACHINE_MODE_LEGACY_32 : ZYDIS_MACHINE_MODE_LONG_64,
	                 is_32 ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(
		    ZydisDecoderDecodeFull(&decoder, code.data, code.size, &instruction, operands)))
		return 0;
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
	formatter.hex_uppercase = ZYAN_FALSE;
	formatter.addr_padding_absolute = ZYDIS_PADDING_DISABLED;
	formatter.disp_padding = ZYDIS_PADDING_DISABLED;
	formatter.imm_padding = ZYDIS_PADDING_DISABLED;
	if (!ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &instruction, operands,
	                                                  instruction.operand_count_visible, text,
	                                                  sizeof(text), address, NULL)))
		return 0;
	buffer_text(out, text);
	return instruction.length;
}
#endif

unsigned disassembler_write(struct disassembler *disassembler, struct buffer *out, uint64_t address,
                            struct span code)
{
#ifdef HAVE_CAPSTONE
	if (is_arm(disassembler->binary))
		return write_arm(disassembler, out, address, code);
#endif
#ifdef HAVE_ZYDIS
	return write_x86(disassembler->binary, out, address, code);
#else
	(void)disassembler, (void)out, (void)address, (void)code;
	return 0;
#endif
}
