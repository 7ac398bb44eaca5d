#pragma once

#include "base/buffer.h"

#define UTF8_INVALID UINT32_MAX

/*
 * Takes one character off the front of non-empty `text`. A byte that starts no valid sequence is
 * taken alone and gives UTF8_INVALID. Encoded surrogates are returned: C# strings can hold them.
 */
uint32_t utf8_take(struct span *text);
void utf8_write(struct buffer *out, uint32_t character);

static inline bool utf8_is_surrogate(uint32_t character)
{
	return character >= 0xd800 && character <= 0xdfff;
}

/* C0, DEL and C1 controls, line and paragraph separators, and marks that reorder text. */
bool utf8_is_control(uint32_t character);
/* Spaces, and characters without width. */
bool utf8_is_blank(uint32_t character);
