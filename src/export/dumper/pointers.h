/* Code addresses as Il2CppDumper gives them: RVAs, and 0 for no code. */
#pragma once

#include "game/functions/function.h"

static inline uint32_t rva_of_pointer(const struct game *game, uint64_t pointer)
{
	uint32_t rva = pointer && binary_is_code_pointer(game->binary, pointer)
	                       ? function_key_at(game, pointer)
	                       : NONE;

	if (rva == NONE)
		return 0;
	/* The Thumb bit stays in ELF, but the scripts do not expect it in Mach-O. */
	return game->binary->cpu == CPU_ARM && game->binary->format == BINARY_MACHO ? rva & ~1U
	                                                                            : rva;
}

static inline uint32_t rva_of_method(const struct game *game, uint32_t method)
{
	return rva_of_pointer(game, method_pointer(game, method));
}

static inline uint32_t rva_of_function(const struct game *game, struct function function)
{
	return rva_of_pointer(game, function.va + function.thumb);
}
