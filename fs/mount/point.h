/* The directory that is mounted on. */
#pragma once

#include "base/error.h"

#include <limits.h>
#include <sys/types.h>

struct mount_point {
	char path[PATH_MAX]; /* absolute, as the working directory will be left behind */
	bool created;
};

/* The descriptor in a path /dev/fd/N, or -1. A mount helper that drops privileges mounts first and
 * passes the open device that way. */
int point_open_device(const char *path);

/* Refuses a path that cannot be mounted on. It may be missing. */
bool point_check(const char *path, struct error *err);
/* Creates the directory if it is missing. */
bool point_make(const char *path, struct mount_point *ret, struct error *err);
/* Removes it again if it was created. */
void point_release(const struct mount_point *point);
/* Always false. */
bool point_refuse(const char *path, int code, struct error *err);

/* Warns on stderr if a mount would hide another mount, or files. */
void point_warn_of_hidden(const struct mount_point *point);
/* The device of the topmost mount there, or 0. No daemon is asked. */
dev_t point_device(const char *path);
