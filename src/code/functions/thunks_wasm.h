/*
 * The body behind a thunk in WebAssembly. Emscripten orders functions by their first use, so a
 * body's place says little. It is the thunk's only callee, and has the thunk's signature.
 */
#pragma once

#include "code/functions/thunk_code.h"
#include "game/functions/function_index.h"

/* `code` is the thunk's. NONE if there is no such body. */
uint32_t thunks_wasm_body(const struct game *game, struct function_entry thunk,
                          const struct thunk_code *code);
