/* The runtime's functions that only raise an exception, as those behind a failed check do. */
#pragma once

#include "game/functions/function.h"
#include "game/managed/type.h"

struct thrower {
	/* Also where its compiler did not know that, and so kept the code after its calls. */
	bool never_returns;
	bool may_fail;                        /* on some path it calls such a function */
	const struct managed_type *exception; /* the one that it makes, or NULL */
};

/* `function` comes after any stubs. The answer is kept. */
struct thrower thrower_of(const struct game *game, struct function function);
