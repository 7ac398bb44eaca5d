/*
 * Whether what was just rendered or looked up can be trusted. Renderers report nothing themselves:
 * take a mark, do the work, and then ask.
 */
#pragma once

#include "base/memory.h"
#include "tree/node.h"

struct mark {
	uint64_t memory_failures;
};

static inline struct mark render_status_mark(void)
{
	return (struct mark){ memory_failures() };
}

/*
 * 0, ENOMEM, EIO when an input has changed, or EFBIG when `text` passed its limit. `text` may be
 * NULL, and so may `view` if no input was read. It may cost a system call: ask once for a batch of
 * small files.
 */
int render_status_errno(const struct view *view, struct mark mark, const struct buffer *text);

/* Turns one of those codes into the command's error about `node`. Always false. */
bool render_status_error(const struct view *view, struct node node, int code, struct error *err);

/* Both steps in one. */
bool render_status_check(const struct view *view, struct node node, struct mark mark,
                         const struct buffer *text, struct error *err);
