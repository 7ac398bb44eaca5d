/* WebAssembly instructions in the text format. */
#pragma once

#include "base/buffer.h"
#include "code/wasm/instruction.h"

/* NULL for a number that has no instruction. */
const char *wasm_mnemonic(uint32_t opcode);

/* False, with nothing written, if it has no mnemonic. */
bool wasm_text_write(struct buffer *out, const struct wasm_instruction *in);
/* "i32" and so on, for the byte of a value type. */
void wasm_text_write_type(struct buffer *out, uint8_t type);
