/*
 * For LD_PRELOAD. While the file $STALL_WHILE exists, the first thread to allocate a page makes
 * the file $STALL_NOTE and waits. That stands for work that takes long, with no timing in the test.
 */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

void *__libc_calloc(size_t count, size_t size);

void *calloc(size_t nmemb, size_t size)
{
	static atomic_bool has_stalled;
	const char *condition = getenv("STALL_WHILE");
	const char *note = getenv("STALL_NOTE");

	if (condition && note && nmemb * size >= 4096 && access(condition, F_OK) == 0 &&
	    !atomic_exchange(&has_stalled, true)) {
		close(creat(note, 0600));
		while (access(condition, F_OK) == 0)
			usleep(1000);
	}
	return __libc_calloc(nmemb, size);
}
