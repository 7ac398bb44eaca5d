/*
 * For LD_PRELOAD. Allocation number $FAIL_AT fails, and then every $FAIL_EVERY-th if that is set.
 * With $FAIL_WHILE, only those count that are made while that file exists. The first failure makes
 * the file $FAIL_NOTE.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static long number_in(const char *variable)
{
	const char *text = getenv(variable);

	return text ? strtol(text, NULL, 10) : 0;
}

static bool fails(void)
{
	static _Atomic long count;
	const char *condition = getenv("FAIL_WHILE");
	const char *note = getenv("FAIL_NOTE");
	long every = number_in("FAIL_EVERY");

	if (condition && access(condition, F_OK) != 0)
		return false;
	long past = ++count - number_in("FAIL_AT");
	if (past < 0 || (every ? past % every : past) != 0)
		return false;
	if (note && past == 0)
		close(creat(note, 0600));
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return fails() ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return fails() ? NULL : __libc_realloc(ptr, size);
}
