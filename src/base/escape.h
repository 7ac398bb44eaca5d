/* Text from a game, made safe for one line of valid UTF-8. */
#pragma once

#include "base/buffer.h"

/* Controls become \u001b, and bytes that are not UTF-8 become \ufffd. */
void escape_name(struct buffer *out, struct span name);
/* A JSON string with its quotes. Non-ASCII stays UTF-8. */
void escape_json(struct buffer *out, struct span text);
