#pragma once

#include "command/options.h"

/* The argument of one -o: keys split at commas. A backslash escapes the next character. */
bool keys_parse(struct options *options, const char *list, struct error *err);
