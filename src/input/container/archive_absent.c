/* Takes the place of archive.c in a build without libzip. */
#include "input/container/archive.h"

bool archive_open(struct span bytes, struct archive **ret, struct error *err)
{
	(void)bytes;
	*ret = NULL;
	return error_set(err, ERROR_UNREADABLE,
	                 "a ZIP archive, but il2cppfs was built without libzip; unzip it first");
}

void archive_close(struct archive *archive)
{
	(void)archive;
}

size_t archive_count(const struct archive *archive)
{
	(void)archive;
	return 0;
}

const char *archive_name(struct archive *archive, size_t index)
{
	(void)archive, (void)index;
	return NULL;
}

bool archive_locate(struct archive *archive, size_t index, struct source *ret, struct error *err)
{
	(void)index, (void)ret;
	return archive_open(SPAN_EMPTY, &archive, err);
}
