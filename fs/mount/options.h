/* How to mount, as the command line gives it. */
#pragma once

#include "base/buffer.h"

struct mount_options {
	const char *point;
	bool foreground;
	bool debug;
	bool quiet;
	uint64_t uid;
	uint64_t gid;
	uint64_t umask;
	uint64_t max_threads; /* 0 when not given */
	uint64_t max_read;    /* likewise */
	bool auto_unmount;
	/* The -o keys that are not ours, for libfuse: as written, each followed by a comma. */
	struct buffer others;
};
