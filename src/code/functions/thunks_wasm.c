#include "code/functions/thunks_wasm.h"

#include "binary/wasm/wasm.h"
#include "code/cpu/registers.h"
#include "code/cpu/stubs.h"

static bool is_unlisted_with(const struct game *game, uint64_t function,
                             struct wasm_signature wanted)
{
	struct wasm_signature found;

	return !wasm_function_is_import(game->binary, (uint32_t)function) &&
	       wasm_function_signature(game->binary, (uint32_t)function, &found) &&
	       span_equal(found.params, wanted.params) &&
	       span_equal(found.results, wanted.results) &&
	       !function_index_lists(game, (uint32_t)function);
}

/* A thunk may copy a large struct, and in a development build it checks the stack by an import. */
static bool is_chore(const struct game *game, uint64_t function)
{
	struct wasm_signature of_memcpy = { .params = span_of("\x7f\x7f\x7f"),
		                            .results = span_of("\x7f") };

	return wasm_function_is_import(game->binary, (uint32_t)function) ||
	       is_unlisted_with(game, function, of_memcpy);
}

/*
 * A body gets `this` first and the thunk's own last argument, or for one that it ignores a null or
 * any local. Helpers do not: memcpy's last is a size, and the first of a virtual call is its slot.
 */
static bool has_arguments_of_body(const struct lifted *lifted, struct thunk_call call)
{
	uint32_t list = lifted->ops.items[call.op].b;
	uint32_t count = list == IR_NONE ? 0 : lifted->lists.items[list];

	if (!count)
		return false;
	const struct ir_op *first = &lifted->ops.items[lifted->lists.items[list + 1]];
	const struct ir_op *last = &lifted->ops.items[lifted->lists.items[list + count]];

	if (first->code == IR_CONSTANT && first->number)
		return false;
	if (last->code == IR_CONSTANT)
		return !last->number;
	return last->code == IR_GET &&
	       (first->code != IR_CONSTANT || last->number == WASM_LOCALS + count - 1);
}

uint32_t thunks_wasm_body(const struct game *game, struct function_entry thunk,
                          const struct thunk_code *code)
{
	const struct thunk_call *found = NULL;
	struct wasm_signature own;
	uint64_t wrapped;

	if (!wasm_function_signature(game->binary, thunk.key, &own))
		return NONE;
	for (size_t i = 0; i < code->calls.count; i++) {
		const struct thunk_call *call = &code->calls.items[i];
		bool fits = is_unlisted_with(game, call->target, own) &&
		            has_arguments_of_body(&code->lifted, *call);

		if (fits ? found != NULL : !is_chore(game, call->target))
			return NONE;
		found = fits ? call : found;
	}
	if (!found)
		return NONE;
	bool is_wrapper = thunk.role == ROLE_INSTANCE &&
	                  stubs_follow_wrapper(game->binary, found->target, &wrapped) &&
	                  is_unlisted_with(game, wrapped, own);

	return (uint32_t)(is_wrapper ? wrapped : found->target);
}
