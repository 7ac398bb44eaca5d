/* The WebAssembly signature of a method's code, which old builds need to follow its pointer. */
#pragma once

#include "game/types/type.h"

enum {
	WASM_SIGNATURE_SIZE = 96
};

/* Letters as in binary/wasm/wasm.h. `context` may be NULL. False if a type is unknown. */
bool wasm_signature_of(const struct game *game, uint32_t method, const struct type_context *context,
                       char ret[WASM_SIGNATURE_SIZE]);

/* Of the wrapper through which native code calls a static method. */
bool wasm_signature_of_callback(const struct game *game, uint32_t method,
                                char ret[WASM_SIGNATURE_SIZE]);

static inline void wasm_signature_drop_method_info(char *signature)
{
	signature[strlen(signature) - 1] = '\0';
}
