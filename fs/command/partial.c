#include "command/partial.h"

#include "base/span.h"
#include "base/threads/parallel.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

struct partial_file {
	atomic_bool is_taken;
	atomic_bool is_being_created;
	_Atomic int directory; /* 0 when there is no file: that descriptor is stdin */
	char name[48];
};

/* A fixed table, because a signal handler can take no lock. */
static struct partial_file files[PARALLEL_CORE_LIMIT];
static _Thread_local struct partial_file *own;
static atomic_bool is_ending;

static void remove_all_and_end(int number)
{
	is_ending = true;
	if (own)
		own->is_being_created = false;
	for (struct partial_file *file = files; file < files + ARRAY_SIZE(files); file++) {
		while (file->is_being_created)
			continue;
		int directory = file->directory;
		if (directory)
			unlinkat(directory, file->name, 0);
	}
	signal(number, SIG_DFL);
	raise(number);
}

void partial_catch_signals(void)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction action = { .sa_handler = remove_all_and_end };
	struct sigaction earlier;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		snprintf(files[i].name, sizeof(files[i].name), ".il2cppfs-%d-%zu.partial",
		         (int)getpid(), i);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (sigaction(endings[i], NULL, &earlier) == 0 && earlier.sa_handler != SIG_IGN)
			sigaction(endings[i], &action, NULL);
}

static void release_own(void)
{
	struct partial_file *file = own;

	/* The handler is removing files and will end the process. Wait here, so that the failures
	 * it causes are not reported. */
	while (is_ending)
		pause();
	own = NULL;
	file->directory = 0;
	file->is_taken = false;
}

int partial_create(int directory)
{
	const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC; /* O_EXCL follows no symlink */
	struct partial_file *file = files;
	int fd = -1;

	assert(!own && directory > 0);
	while (atomic_exchange(&file->is_taken, true))
		file = files + (file + 1 - files) % ARRAY_SIZE(files);
	own = file;
	file->directory = directory;
	file->is_being_created = true;
	if (!is_ending)
		fd = openat(directory, file->name, flags, 0666);
	/* A run that was killed may have had the same process number. */
	if (!is_ending && fd < 0 && errno == EEXIST && unlinkat(directory, file->name, 0) == 0)
		fd = openat(directory, file->name, flags, 0666);
	file->is_being_created = false;
	if (fd < 0)
		release_own();
	return fd;
}

int partial_name(const char *name)
{
	if (renameat(own->directory, own->name, own->directory, name) != 0) {
		int code = errno;
		partial_discard();
		return code;
	}
	release_own();
	return 0;
}

void partial_discard(void)
{
	unlinkat(own->directory, own->name, 0);
	release_own();
}
