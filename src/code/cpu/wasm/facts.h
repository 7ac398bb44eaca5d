/* What Emscripten uses a module's globals and imports for. */
#pragma once

#include "binary/wasm/linkage.h"

enum wasm_role {
	WASM_ROLE_NONE,
	/* Of a global */
	WASM_ROLE_CONSTANT,
	WASM_ROLE_STACK,
	WASM_ROLE_STACK_LIMIT,
	WASM_ROLE_THREW,
	/* Of a global, or of the import that reads it: tempRet0, a call's second result */
	WASM_ROLE_HIGH_HALF,
	/* Of an import */
	WASM_ROLE_SET_HIGH_HALF,
	WASM_ROLE_INVOKE,
	WASM_ROLE_OPERATION, /* see wasm_operation_import */
};

/* An import of asm2wasm that stands for one instruction. */
struct wasm_operation_import {
	const char *name;
	uint8_t opcode; /* 0 for the remainder of two doubles, which has none */
};

#define WASM_NO_ADDRESS UINT64_MAX

struct wasm_facts {
	wasm_global_list globals;
	uint8_t *global_roles;
	uint8_t *import_roles;
	uint32_t import_count;
	uint64_t threw_address; /* of __THREW__, where it is in memory */
	bool has_named_invokes;
	bool is_fastcomp;
	bool guards_division; /* every division is wrapped, so that it gives 0 in place of a trap */
};

/* NULL when memory runs out. */
const struct wasm_facts *wasm_facts_get(const struct binary *binary);
const struct wasm_operation_import *wasm_operation_import(struct span name);

static inline enum wasm_role wasm_import_role(const struct wasm_facts *facts, uint64_t function)
{
	return function < facts->import_count ? facts->import_roles[function] : WASM_ROLE_NONE;
}

static inline enum wasm_role wasm_global_role(const struct wasm_facts *facts, uint64_t global)
{
	return global < facts->globals.count ? facts->global_roles[global] : WASM_ROLE_NONE;
}
