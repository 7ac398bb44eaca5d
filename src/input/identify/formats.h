/* Formats that users bring and that are not read, each with its name and the next step. */
#pragma once

#include "base/error.h"
#include "base/span.h"

struct format {
	const char *text;
	enum error_kind error;
	bool may_hold_game; /* so it is worth naming when a folder shows no game */
};

/* Both give NULL for any other file. */
const struct format *format_of_head(struct span head);
/* For formats whose head shows nothing. */
const struct format *format_of_name(struct span path);
