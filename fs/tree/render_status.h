/*
 * Whether what was rendered or looked up can be trusted. A status is 0, ENOMEM, EFBIG for a text
 * past its limit, or EIO when an input has changed. Only here does a failed allocation become one.
 */
#pragma once

#include "tree/node.h"

/* Of this attempt's work so far (base/threads/attempt.h), and of `text`, which may be NULL. */
int render_status_of(const struct buffer *text);

/*
 * EIO if an input has changed, else `status`. It may cost a system call, so ask once for a batch
 * of small files.
 */
int render_status_confirm(const struct view *view, int status);

/* Turns a status other than 0 into the command's error about `node`. Always false. */
bool render_status_error(const struct view *view, struct tree_node node, int status,
                         struct error *err);

/* Confirms the status, and gives the command's error unless it is 0. */
bool render_status_check(const struct view *view, struct tree_node node, int status,
                         struct error *err);
