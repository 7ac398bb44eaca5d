#include "mount/stderr_capture.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void stderr_capture_begin(struct stderr_capture *capture)
{
	*capture = (struct stderr_capture){ .file = memfd_create("stderr", MFD_CLOEXEC),
		                            .saved_stderr = -1 };
	if (capture->file >= 0)
		capture->saved_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
	if (capture->saved_stderr >= 0)
		dup2(capture->file, STDERR_FILENO);
}

void stderr_capture_end(struct stderr_capture *capture)
{
	if (capture->saved_stderr >= 0) {
		dup2(capture->saved_stderr, STDERR_FILENO);
		close(capture->saved_stderr);
	}
	if (capture->file < 0)
		return;
	if (pread(capture->file, capture->text, sizeof(capture->text) - 1, 0) > 0)
		capture->text[strcspn(capture->text, "\n")] = '\0';
	close(capture->file);
}
