/* How well a method fits a call of the body that it shares with others. */
#pragma once

#include "code/analysis/builder.h"

/* What speaks for a candidate. Only those of the highest rank stay. */
enum rank {
	RANK_RULED_OUT,
	RANK_HIDDEN, /* it is not visible to the caller, so only inlining could have brought it */
	RANK_POSSIBLE,
	RANK_HELD,       /* the variable that it is called on holds its struct */
	RANK_CONSTRUCTS, /* less the number of classes between it and the object */
	RANK_HIGHEST = RANK_CONSTRUCTS + LIMIT_BASE_DEPTH + 1,
};

/* An enum rank. */
unsigned rank_method(struct analysis *an, const struct call_site *site,
                     const struct managed_method *method);
