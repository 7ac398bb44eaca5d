/* Names that need no quoting in a shell, a debugger or a compiler. */
#pragma once

#include "base/buffer.h"

enum plain_style {
	PLAIN_SYMBOL, /* letters of any script, digits, `_` and `.` */
	PLAIN_FLAG,   /* the same in ASCII: `ö` is `u00f6` */
	PLAIN_C,      /* ASCII, with `_` for `.` */
};

/*
 * "Game.Pool<int[]>..ctor" gives "Game.Pool_intArray.ctor". The result is never empty, is cut at
 * LIMIT_PLAIN_NAME_SIZE, and has no digit at its start or after a dot: `.2` is free for a suffix.
 */
void plain_name_write(struct buffer *out, struct span spelled, enum plain_style style);
