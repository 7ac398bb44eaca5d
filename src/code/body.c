#include "code/body.h"

#include "game/function_index.h"

struct scan_body body_locate(const struct game *game, struct function function, uint32_t end)
{
	struct body body;

	if (!function_body(game, function.key, &body))
		return (struct scan_body){ 0 };
	if (game_is_wasm(game))
		return (struct scan_body){ body.offset, body.bytes, false };
	return (struct scan_body){ game->binary->base + function.key,
		                   span_first(body.bytes, end - function.key), function.thumb };
}

struct function body_of_call(const struct game *game, uint64_t value)
{
	if (game_is_wasm(game))
		return (struct function){ .key = (uint32_t)value };
	bool thumb = game->binary->cpu == CPU_ARM && value & 1;

	return (struct function){ value - thumb, function_key_at(game, value - thumb), thumb };
}

static bool lies_between(uint32_t previous, uint32_t key, uint32_t next)
{
	return key < next && (previous == NONE || key > previous);
}

/*
 * A thunk with the method copied into it may also end in one call, to anything. The method itself
 * is told by its place: IL2CPP writes it right before its thunk, and no table points to it.
 */
struct function body_behind_thunk(struct scan *scan, const struct game *game, struct function thunk)
{
	if (!thunk.key || thunk.key == NONE)
		return NO_FUNCTION;
	uint32_t previous = function_index_floor(game, thunk.key - 1);
	struct function nearest = NO_FUNCTION;

	scan_run(scan, game->binary, body_locate(game, thunk, NONE));
	for (size_t i = 0; i < scan->events.count; i++) {
		if (!scan_is_call(&scan->events.items[i]))
			continue;
		uint64_t pointer = scan->events.items[i].value;
		struct function callee = body_of_call(game, pointer);

		/* A build that exports its functions calls them through the PLT. */
		for (unsigned hops = 0;
		     hops < BODY_STUB_LIMIT && !lies_between(previous, callee.key, thunk.key) &&
		     scan_follow_stub(game->binary, pointer, scan->pic_base, &pointer);
		     hops++)
			callee = body_of_call(game, pointer);
		if (lies_between(previous, callee.key, thunk.key) &&
		    (nearest.key == NONE || callee.key > nearest.key))
			nearest = callee;
	}
	if (nearest.key == NONE || game_is_wasm(game))
		return nearest.key + 1 == thunk.key ? nearest : NO_FUNCTION;
	uint64_t bound;

	/* An unwind table may show another function between the two. */
	if (binary_function_bound(game->binary, nearest.va, &bound) &&
	    binary_function_bound(game->binary, bound, &bound) && bound < thunk.va)
		return NO_FUNCTION;
	return nearest;
}
