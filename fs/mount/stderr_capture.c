#include "mount/complaint.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void complaint_begin(struct complaint *complaint)
{
	*complaint = (struct complaint){ .file = memfd_create("stderr", MFD_CLOEXEC),
		                         .saved_stderr = -1 };
	if (complaint->file >= 0)
		complaint->saved_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
	if (complaint->saved_stderr >= 0)
		dup2(complaint->file, STDERR_FILENO);
}

void complaint_end(struct complaint *complaint)
{
	if (complaint->saved_stderr >= 0) {
		dup2(complaint->saved_stderr, STDERR_FILENO);
		close(complaint->saved_stderr);
	}
	if (complaint->file < 0)
		return;
	if (pread(complaint->file, complaint->text, sizeof(complaint->text) - 1, 0) > 0)
		complaint->text[strcspn(complaint->text, "\n")] = '\0';
	close(complaint->file);
}
