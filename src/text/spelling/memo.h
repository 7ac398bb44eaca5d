/* Keeps short texts that are written again and again, in a bounded amount of memory. */
#pragma once

#include "base/buffer.h"
#include "text/view.h"

typedef void memo_writer(struct buffer *out, const struct view *view, uint64_t key);

/* Appends what `write` does. The text must depend on the view and the key alone. */
void memo_write(struct buffer *out, const struct view *view, memo_writer *write, uint64_t key);
/* For a text that is needed soon: the cache misses of several can then overlap. */
void memo_prefetch(const struct view *view, memo_writer *write, uint64_t key);
