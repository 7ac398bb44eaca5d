#include "mount/detach.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int wait_for_child(pid_t child, int pipe)
{
	char ready;
	int status;

	if (TEMP_FAILURE_RETRY(read(pipe, &ready, 1)) == 1)
		return 0;
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child)
		return ERROR_MOUNT;
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	fprintf(stderr, "il2cppfs: ended before mounting: %s\n", strsignal(WTERMSIG(status)));
	return 128 + WTERMSIG(status);
}

bool detach_begin(struct detach *detach, struct error *err)
{
	int ends[2];

	signal(SIGCHLD, SIG_DFL); /* if it is ignored, the child's status is lost */
	pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
	if (child < 0)
		return error_set(err, ERROR_MOUNT, "cannot go into the background: %s; try -f",
		                 strerror(errno));
	close(ends[child == 0 ? 0 : 1]);
	if (child > 0)
		_exit(wait_for_child(child, ends[0]));
	*detach = (struct detach){ .forked = true, .parent = ends[1] };
	return true;
}

static void silence(int fd)
{
	int null = open("/dev/null", O_RDWR);

	if (null >= 0 && null != fd) {
		dup2(null, fd);
		close(null);
	}
}

/* Closes the inherited descriptors. They are those without close-on-exec, which this program sets
 * on all that it opens. */
static void close_inherited(int kept)
{
	DIR *descriptors = opendir("/proc/self/fd");

	if (!descriptors)
		return;
	for (struct dirent *entry; (entry = readdir(descriptors));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);
		if (fd > STDERR_FILENO && fd != kept && !(fcntl(fd, F_GETFD) & FD_CLOEXEC))
			close(fd);
	}
	closedir(descriptors);
}

void detach_descriptors(const struct detach *detach, int kept)
{
	if (!detach->forked)
		return;
	silence(STDIN_FILENO);
	silence(STDOUT_FILENO);
	close_inherited(kept);
}

bool detach_finish(const struct detach *detach)
{
	if (!detach->forked)
		return true;
	setsid();
	silence(STDERR_FILENO);
	bool told = chdir("/") == 0 && write(detach->parent, "", 1) == 1;
	close(detach->parent);
	return told;
}
