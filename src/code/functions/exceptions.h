/* The exceptions that functions of the runtime create. */
#pragma once

#include "game/functions/function.h"

/*
 * Such as "NullReferenceException", of the namespace System, if the function has the runtime make
 * one before any branch; else empty. `function` comes after any stubs. The answer is kept.
 */
struct span exception_created_by(const struct game *game, struct function function);
