/*
 * A short WebAssembly function without branches, read for what it hands to its first callee.
 * Emscripten leaves many such functions out of line: wrappers, field setters, adapters of imports.
 */
#pragma once

#include "binary/binary.h"

enum {
	WASM_FORWARDED_LIMIT = 48
};

/* Where a value comes from. */
struct wasm_source {
	enum {
		WASM_FROM_UNKNOWN,
		WASM_FROM_CONSTANT,  /* `value` itself */
		WASM_FROM_PARAMETER, /* parameter number `value`, unchanged */
		WASM_FROM_LOW_BITS,  /* that parameter, cut to 32 bits or fewer */
		WASM_FROM_HIGH_HALF, /* the upper 32 bits of that parameter */
		WASM_FROM_PAIR,   /* 64 bits: that parameter is the low half, the next the high */
		WASM_FROM_FRAME,  /* an address in the function's own stack frame */
		WASM_FROM_STATIC, /* what lies at the address `value` */
	} kind;
	uint64_t value;
};

struct wasm_forwarder {
	uint32_t callee; /* of the first call */
	unsigned call_count;
	bool calls_only_imports;
	bool stores_before_call; /* anywhere but in its own frame */
	unsigned argument_count;
	struct wasm_source arguments[WASM_FORWARDED_LIMIT]; /* of the first call */
};

/* False for an import, and for a function that is long, branches, or makes no direct call. */
bool wasm_forwarder_read(const struct binary *binary, uint32_t function,
                         struct wasm_forwarder *ret);
