/* Native instructions from the libraries: Capstone for ARM, Zydis for x86. */
#pragma once

#include "base/buffer.h"
#include "binary/binary.h"

/* Zeroed is closed. For one thread, and one instruction set. */
struct disassembler {
	const struct binary *binary;
	unsigned alignment;
	size_t handle;
	struct cs_insn *instruction; /* ARM: the one last decoded */
};

/* NULL if this build can decode the binary's code; otherwise why not, as part of a sentence. */
const char *disassembler_unsupported_reason(const struct binary *binary);

/* False when memory runs out, and with an obstacle. */
bool disassembler_init(struct disassembler *disassembler, const struct binary *binary, bool thumb);
void disassembler_deinit(struct disassembler *disassembler);

/* Gives the length of the instruction that `code` starts with, or 0 if it is none. */
unsigned disassembler_write(struct disassembler *disassembler, struct buffer *out, uint64_t address,
                            struct span code);
