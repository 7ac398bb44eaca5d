/*
 * Inside a C++ try block, Emscripten turns a direct call into a call of an import, invoke_SIG,
 * whose first argument is the callee's pointer. JavaScript takes a 64-bit value as two halves, so
 * a call that has one goes through an adapter in the module, legalfunc$invoke_SIG. The optimiser
 * may copy the adapter into its caller, or move constant arguments, the pointer too, into it.
 */
#pragma once

#include "binary/wasm/wasm.h"
#include "code/wasm/forwarder.h"

/* In the sources here, a "parameter" is an operand of the call of the import or of its adapter. */
struct wasm_invoke {
	/* Its callee is the import, and its first argument is the pointer. */
	struct wasm_forwarder call;
	/*
	 * False where import names are minified. Only the call site then tells an invoke from
	 * another import: it clears a word before the call, and reads that word right after.
	 */
	bool is_certain;
};

/* Whether the function is, or may be, an invoke import or an adapter of one. */
bool wasm_invoke_find(const struct binary *binary, uint32_t function, struct wasm_invoke *ret);

static inline struct wasm_source wasm_invoke_pointer(const struct wasm_invoke *invoke)
{
	return invoke->call.arguments[0];
}

/* The function that is called when the pointer has this value. */
bool wasm_invoke_callee(const struct binary *binary, const struct wasm_invoke *invoke,
                        uint32_t pointer, uint32_t *ret);

/*
 * Gives a source for each parameter of the callee, and returns how many. An adapter returns the
 * callee's result; the import itself returns the low half of a 64-bit one, and leaves the high
 * half to be fetched by another import.
 */
unsigned wasm_invoke_arguments(const struct binary *binary, const struct wasm_invoke *invoke,
                               uint32_t callee, struct wasm_source ret[WASM_FORWARDED_LIMIT]);

/* Whether the function is an import or the adapter of one, invoke or other; and which import. */
bool wasm_import_behind(const struct binary *binary, uint32_t function, uint32_t *ret);
