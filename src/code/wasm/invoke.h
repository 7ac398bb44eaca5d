/*
 * Inside a C++ try block, Emscripten turns a direct call into a call of an import, invoke_SIG,
 * whose first argument is the callee's pointer. JavaScript takes a 64-bit value as two halves, so
 * a call that has one goes through an adapter in the module, legalfunc$invoke_SIG. The optimiser
 * may copy the adapter into its caller, or move constant arguments, the pointer too, into it.
 */
#pragma once

#include "binary/wasm/wasm.h"

/* Whether the function is an import or the adapter of one, invoke or other; and which import. */
bool wasm_import_behind(const struct binary *binary, uint32_t function, uint32_t *ret);
