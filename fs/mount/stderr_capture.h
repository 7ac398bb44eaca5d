/* libfuse and fusermount3 print their reasons. This catches them, to make one line of an error. */
#pragma once

struct stderr_capture {
	int file;
	int saved_stderr;
	char text[256];
};

/* From here on stderr is caught. If that cannot be done, it stays as it is. */
void stderr_capture_begin(struct stderr_capture *capture);
/* Restores stderr. `text` is then the first line that was caught, or "". */
void stderr_capture_end(struct stderr_capture *capture);
