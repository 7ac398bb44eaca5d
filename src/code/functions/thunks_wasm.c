#include "code/functions/thunks_wasm.h"

#include "binary/wasm/wasm.h"
#include "code/wasm/instruction.h"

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
static bool has_arguments_of_body(const struct game *game, struct function_entry thunk,
                                  const struct scan *scan, size_t call, size_t count)
{
	struct range known = scan_arguments(scan, call);
	struct wasm_body code;

	if ((known.count && scan->events.items[known.first].value) ||
	    !wasm_function_body(game->binary, thunk.key, &code))
		return false;
	/* Such an instruction takes two bytes. */
	uint64_t last = scan->events.items[call].site - code.offset - 2;
	uint64_t opcode = span_uint(code.bytes, last, 1);
	uint64_t operand = span_uint(code.bytes, last + 1, 1);

	return opcode == WASM_I32_CONST
	               ? !operand
	               : opcode == WASM_LOCAL_GET && (!known.count || operand + 1 == count);
}

uint32_t thunks_wasm_body(const struct game *game, struct function_entry thunk,
                          const struct scan *scan)
{
	const struct scan_event *found = NULL;
	struct wasm_signature own;
	uint64_t wrapped;

	if (!wasm_function_signature(game->binary, thunk.key, &own))
		return NONE;
	for (size_t i = 0; i < scan->events.count; i++) {
		const struct scan_event *call = &scan->events.items[i];

		if (!scan_is_call(call))
			continue;
		bool fits = is_unlisted_with(game, call->value, own) &&
		            has_arguments_of_body(game, thunk, scan, i, own.params.size);

		if (fits ? found != NULL : !is_chore(game, call->value))
			return NONE;
		found = fits ? call : found;
	}
	if (!found)
		return NONE;
	bool is_wrapper = thunk.role == ROLE_INSTANCE &&
	                  stubs_follow_wrapper(game->binary, found->value, &wrapped) &&
	                  is_unlisted_with(game, wrapped, own);

	return (uint32_t)(is_wrapper ? wrapped : found->value);
}
