/* This folder tells which code belongs to which method. This header follows a method's stored
 * pointer to its function, and function_index.h goes the other way. Old WebAssembly builds need a
 * function's signature to follow a pointer, which wasm_signature.h and wasm_intrinsics.h work
 * out. */
#pragma once

#include "game/members/generics.h"

/* As stored, with any Thumb bit; 0 where there is none. */
uint64_t method_pointer(const struct game *game, uint32_t method);
/* Into ARRAY_INVOKERS, or NONE. */
uint32_t method_invoker_index(const struct game *game, uint32_t method);
/* Whether the method's row asks for a pointer that its table lacks or that is not code. */
bool method_pointer_is_damaged(const struct game *game, uint32_t method);

/* Up to 24.4 and in 27.0, the pointer of a struct's instance method is its adjustor thunk. */
static inline bool game_stores_thunks(const struct game *game)
{
	/* Before version 21 the method unboxes `this` itself. */
	return version_within(game->version, V(21), V(24.4)) || game->version == V(27.0);
}

bool method_pointer_is_thunk(const struct game *game, uint32_t method);

struct function {
	/* The first instruction; in WebAssembly the pointer as stored. 0 for no function. */
	uint64_t va;
	/* What identifies a body: its RVA, or its WebAssembly function index. NONE if unknown. */
	uint32_t key;
	bool thumb;
};

/* `signature` (see binary/wasm/wasm.h) is needed only by old WebAssembly builds, and may
 * be NULL. */
struct function function_of_pointer(const struct game *game, uint64_t pointer,
                                    const char *signature);
bool function_needs_signature(const struct game *game, uint64_t pointer);
/* Of a pointer to a function that has the method's signature. */
struct function function_like_method(const struct game *game, uint64_t pointer, uint32_t method);
struct function function_of_method(const struct game *game, uint32_t method);
struct function function_of_method_thunk(const struct game *game, uint32_t method);
struct function function_of_instance(const struct game *game, uint32_t instance);
struct function function_of_instance_thunk(const struct game *game, uint32_t instance);
struct function function_of_invoker(const struct game *game, uint32_t index);

/* The key of native code at this address, or NONE. */
static inline uint32_t function_key_at(const struct game *game, uint64_t va)
{
	return va - game->binary->base < NONE ? (uint32_t)(va - game->binary->base) : NONE;
}

static inline bool game_is_wasm(const struct game *game)
{
	return game->binary && game->binary->format == BINARY_WASM;
}

struct body {
	/* Up to the next known function. In WebAssembly they start with the local declarations. */
	struct span bytes;
	uint64_t offset; /* in the file, or BINARY_NO_OFFSET */
	bool has_size;   /* false if no function is known after it */
};

/* Why the method's code, or that of one of its instances, is not in the binary; else NULL. */
const char *method_absence(const struct game *game, uint32_t method);

bool function_body(const struct game *game, uint32_t key, struct body *ret);
