/*
 * What is known of a function before it is called. One that no table lists is either the runtime's,
 * or a piece of generated code that the compiler left out of line: a dispatcher, a setter, the
 * `_inline` copy of a method. The latter is copied into its callers, so that they read the same
 * whatever the compiler chose.
 */
#pragma once

#include "code/cpu/lift.h"
#include "code/functions/owners.h"
#include "code/runtime/helper.h"
#include "code/runtime/maths.h"
#include "game/functions/function_index.h"

struct callee {
	uint64_t pointer; /* as called */
	uint64_t pic_base;
	uint8_t level; /* 1 + how much knowledge went into this; 0 for an empty row of the cache */
	bool is_empty;
	bool gives_nothing; /* or only a constant; known in WebAssembly */
	uint16_t popped;    /* bytes of arguments that it takes off the stack */
	enum helper_kind helper;
	struct math_function math; /* without a name, known only where the body is wanted */
	enum lift_treatment treatment;
	struct function function; /* after any stubs */
	struct owners owners;
	struct function_entries entries;
	const struct managed_method *only; /* its one method, if that is not generic; or the
	                                      internal call that it implements */
};

struct callee_cache {
	struct callee rows[1024];
};

struct analysis;

/* `pointer` is a code pointer, or a WebAssembly function index. Valid until the next. */
const struct callee *callee_find(struct analysis *an, uint64_t pointer, uint64_t pic_base);
/* The same for the word that the loader fills with the address of an import. */
struct callee callee_of_import(const struct game *game, uint64_t word);
bool callee_import_at(const struct game *game, uint64_t word);

/* Has the function lifted again with this callee's code in the place of its calls, if that is
 * short. */
void callee_copy_if_tiny(struct analysis *an, const struct callee *callee);

/* For struct lift_advice, with an analysis as its context. */
enum lift_treatment callee_treat(void *context, uint64_t target, struct lift_body *ret);
struct lift_body callee_body(const struct game *game, struct function function);
