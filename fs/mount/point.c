#include "mount/point.h"

#include "base/span.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

int point_open_device(const char *path)
{
	static const char prefix[] = "/dev/fd/";
	uint64_t fd;

	if (span_starts_with(span_of(path), prefix) &&
	    span_to_uint(span_of(path + strlen(prefix)), 10, &fd) && fd <= INT_MAX)
		return (int)fd;
	return -1;
}

bool point_refuse(const char *path, int code, struct error *err)
{
	if (code == ENOTCONN)
		return error_set(err, ERROR_MOUNT,
		                 "%s: an earlier mount has died there; try fusermount3 -u", path);
	if (code == ENOTDIR)
		return error_set(err, ERROR_MOUNT,
		                 "%s: not a directory; the last argument is the mount point", path);
	return error_set(err, ERROR_MOUNT, "%s: cannot mount there: %s", path, strerror(code));
}

bool point_check(const char *path, struct error *err)
{
	struct statvfs totals;
	struct stat status;

	if (point_open_device(path) >= 0)
		return true;
	/* statvfs() detects a dead mount, for which stat() may still be answered from the cache. */
	if (statvfs(path, &totals) != 0 || stat(path, &status) != 0)
		return errno == ENOENT || point_refuse(path, errno, err);
	return S_ISDIR(status.st_mode) || point_refuse(path, ENOTDIR, err);
}

bool point_make(const char *path, struct mount_point *ret, struct error *err)
{
	ret->created = false;
	if (point_open_device(path) >= 0) {
		snprintf(ret->path, sizeof(ret->path), "%s", path);
		return true;
	}
	ret->created = mkdir(path, 0777) == 0;
	if ((ret->created || errno == EEXIST) && realpath(path, ret->path))
		return true;
	int code = errno;
	if (ret->created)
		rmdir(path);
	return point_refuse(path, code, err);
}

void point_release(const struct mount_point *point)
{
	if (point->created)
		rmdir(point->path);
}

dev_t point_device(const char *path)
{
	struct statx status;

	if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, 0, &status) != 0)
		return 0;
	return makedev(status.stx_dev_major, status.stx_dev_minor);
}

static bool has_entries(const char *path)
{
	DIR *directory = opendir(path);
	bool found = false;

	if (!directory)
		return false;
	for (struct dirent *entry; !found && (entry = readdir(directory));)
		found = strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
	closedir(directory);
	return found;
}

void point_warn_of_hidden(const struct mount_point *point)
{
	char parent[PATH_MAX + sizeof("/..")];
	struct error warning;

	if (!has_entries(point->path))
		return;
	snprintf(parent, sizeof(parent), "%s/..", point->path);
	if (point_device(point->path) != point_device(parent))
		error_format(&warning, ERROR_MOUNT,
		             "%s: already mounted; the earlier mount is hidden until this one ends",
		             point->path);
	else
		error_format(&warning, ERROR_MOUNT,
		             "%s: not empty; its files are hidden until this mount ends",
		             point->path);
	fprintf(stderr, "il2cppfs: warning: %s\n", warning.text);
}
