#include "code/functions/body.h"

#include "binary/wasm/wasm.h"

enum {
	EMPTY_BODY_SIZE = 3 /* in WebAssembly: no locals, nop, end */
};

struct lift_body body_locate(const struct game *game, struct function function, uint32_t end)
{
	struct body body;

	if (!function_body(game, function.key, &body))
		return (struct lift_body){ 0 };
	if (game_is_wasm(game))
		return (struct lift_body){ body.offset, body.bytes, function.key, false };
	return (struct lift_body){ game->binary->base + function.key,
		                   span_first(body.bytes, end - function.key), function.key,
		                   function.thumb };
}

struct function body_of_call(const struct game *game, uint64_t value)
{
	if (game_is_wasm(game))
		return (struct function){ .key = (uint32_t)value };
	bool thumb = game->binary->cpu == CPU_ARM && value & 1;

	return (struct function){ value - thumb, function_key_at(game, value - thumb), thumb };
}

bool body_is_empty(const struct game *game, struct function function)
{
	struct wasm_body body;

	if (game_is_wasm(game))
		return wasm_function_body(game->binary, function.key, &body) &&
		       body.bytes.size <= EMPTY_BODY_SIZE;
	uint64_t word = binary_uint(game->binary, function.va, 4);

	if (game->binary->cpu == CPU_ARM64)
		return word == 0xd65f03c0;
	if (game->binary->cpu == CPU_ARM)
		return function.thumb ? (uint16_t)word == 0x4770 : word == 0xe12fff1e;
	return (uint8_t)word == 0xc3 || (word & 0xffffff) == 0xc2;
}
