/* Code addresses as Il2CppDumper gives them. */
#pragma once

#include "game/function.h"

/* A stored function pointer as it is written; 0 if it does not lead to code. */
static inline uint64_t pointer_shown(const struct game *game, uint64_t pointer)
{
	if (!pointer || !binary_is_code_pointer(game->binary, pointer) ||
	    function_key_at(game, pointer) == NONE)
		return 0;
	/* The Thumb bit stays in ELF, but the scripts do not expect it in Mach-O. */
	if (game->binary->cpu == CPU_ARM && game->binary->format == BINARY_MACHO)
		return pointer & ~(uint64_t)1;
	return pointer;
}

static inline uint64_t pointer_of_method(const struct game *game, uint32_t method)
{
	return pointer_shown(game, method_pointer(game, method));
}

static inline uint64_t pointer_of_instance(const struct game *game, uint32_t instance)
{
	return pointer_shown(game, instance_pointer(game, instance));
}

/* 0 stays 0. */
static inline uint32_t pointer_rva(const struct game *game, uint64_t shown)
{
	return shown ? (uint32_t)(shown - game->binary->base) : 0;
}
