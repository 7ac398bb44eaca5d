#include "code/thunks_wasm.h"

#include "binary/wasm.h"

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

/* A method's last argument is the thunk's own or null, whereas memcpy's is a size. */
static bool passes_other_last_argument(const struct scan *scan, size_t call, size_t count)
{
	const struct scan_event *last = call ? &scan->events.items[call - 1] : NULL;

	return last && last->kind == SCAN_ARGUMENT && last->position + 1U == count && last->value;
}

uint32_t thunks_wasm_body(const struct game *game, struct function_entry thunk,
                          const struct scan *scan, uint64_t *ret_site)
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
		            !passes_other_last_argument(scan, i, own.params.size);

		if (fits ? found != NULL : !is_chore(game, call->value))
			return NONE;
		found = fits ? call : found;
	}
	if (!found)
		return NONE;
	*ret_site = found->site;
	bool is_wrapper = thunk.role == ROLE_INSTANCE &&
	                  scan_follow_wrapper(game->binary, found->value, &wrapped) &&
	                  is_unlisted_with(game, wrapped, own);

	return (uint32_t)(is_wrapper ? wrapped : found->value);
}
