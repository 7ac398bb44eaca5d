/*
 * A method's code as C#.
 *
 *   routine ─▶ translate/ ─▶ graph of statements ─▶ flow/ ─▶ tree ─▶ rules/ ─▶ text/body/
 *
 * syntax/ has the tree that all of them work on. What was not recovered stays in it as SYNTAX_RAW
 * or SYNTAX_GOTO; nothing is guessed.
 */
#pragma once

#include "code/decompile/syntax/builder.h"

enum body_status {
	BODY_MADE,
	BODY_ABSENT,      /* the method has no code, or this build cannot read it */
	BODY_PAST_BUDGET, /* or memory ran out, which base/memory.h counts */
};

struct decompiled {
	enum body_status status;
	struct syntax *block;
	struct workshop shop; /* owns the tree */
};

/* `ret` is to be released in any case. */
void decompile_method(const struct game *game, uint32_t method, struct decompiled *ret);
void decompiled_deinit(struct decompiled *decompiled);
