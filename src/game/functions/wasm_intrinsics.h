/*
 * The converter replaces calls of some library methods by C functions. Unity 2019 also defines
 * those methods without the trailing MethodInfo, which changes their WebAssembly signature.
 */
#pragma once

#include "game/game.h"

bool wasm_intrinsics_lack_method_info(const struct game *game, uint32_t method);
