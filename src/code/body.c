#include "code/body.h"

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
