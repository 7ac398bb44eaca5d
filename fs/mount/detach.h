/*
 * Going into the background. The process forks before it has a thread or an input, and the parent
 * waits to learn how the child fared.
 */
#pragma once

#include "base/error.h"

/* Zeroed, it stays in the foreground. */
struct detach {
	bool forked;
	int parent; /* a pipe */
};

/* Returns only in the child. The parent exits: with 0 after detach_finish, else as the
 * child did. */
bool detach_begin(struct detach *detach, struct error *err);
/*
 * Lets go of every inherited descriptor but stderr and `kept`. Else the caller's pipes and locks
 * would be held for as long as the mount lasts. Call it once the inputs are open.
 */
void detach_descriptors(const struct detach *detach, int kept);
/*
 * Lets go of the terminal, the working directory and stderr, and lets the parent exit. False if the
 * parent was killed while it waited: nobody expects the mount then.
 */
bool detach_finish(const struct detach *detach);
