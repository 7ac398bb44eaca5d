/* Strings in the quotes of JSON or JavaScript, as other programs write them. */
#pragma once

#include "base/buffer.h"

/* Takes a string off the front of `text`, and gives what stands between its quotes. False, taking
 * nothing, if none starts there or it does not end. */
bool quoted_take(struct span *text, struct span *ret);
/* Writes that content without its escapes. */
void quoted_unescape(struct buffer *out, struct span content);
