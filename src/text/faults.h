/* The damage that a renderer met, reported beside its text. Searching the text for "error:" would
 * not work, because a game's names and strings can contain anything. */
#pragma once

#include "base/buffer.h"

/* Zeroed is none. To collect them, point a buffer's `faults` here before rendering into it. */
struct faults {
	struct buffer lines; /* each as the file words it, from its "error: " to its newline */
	bool is_past_limit;  /* the file lacks a type, because the type is past a limit */
};

void faults_deinit(struct faults *faults);

/* Reports the line that `out` holds from `start` on, which ends with its newline. */
void faults_add(struct buffer *out, size_t start);
/* Reports those that were met while a part of `out` was rendered elsewhere. */
void faults_add_all(struct buffer *out, const struct faults *faults);
