/* The parts of a stored name that compilers add. */
#pragma once

#include "text/view.h"

/* "List`1" gives "List", and "1" in `ret_arity` if that is not NULL. */
struct span identifier_without_arity(struct span name, struct span *ret_arity);

/* Writes a name unescaped. A stable view drops ordinals: `<Start>d__81` gives `<Start>d__`. */
void identifier_write_raw(struct buffer *out, const struct view *view, struct span name);
/* The same, safe for a line of text. */
void identifier_write(struct buffer *out, const struct view *view, struct span name);
