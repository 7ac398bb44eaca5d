/*
 * This folder names the frames of a crash log. crash_log.c cuts the log into lines and passes each
 * to the readers of frames.h, one for each family of forms. The frames that they find wait until
 * enough is known of the game's module, and frame_names.c then writes their names.
 */
#pragma once

#include "base/buffer.h"
#include "text/view.h"

/* Where the log's bytes go with the names added, and the warnings, a line each. The caller may
 * empty both between calls. */
struct crash_output {
	struct buffer text;
	struct buffer warnings;
};

/* With `force`, frames are named even where the log is of another build. NULL without memory. */
struct crash_log *crash_log_create(const struct view *view, bool force,
                                   struct crash_output *output);
void crash_log_destroy(struct crash_log *log);

/* Takes the next bytes, cut anywhere. */
void crash_log_feed(struct crash_log *log, struct span bytes);
/* Whether whole lines are held back in the hope of more about them, but could do without. */
bool crash_log_is_waiting(const struct crash_log *log);
/* Gives those lines up. */
void crash_log_flush(struct crash_log *log);
/* At the end of the log: gives up everything. */
void crash_log_finish(struct crash_log *log);
