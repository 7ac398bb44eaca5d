/* libfuse and fusermount3 print their reasons. This catches them, to make one line of an error. */
#pragma once

struct complaint {
	int file;
	int saved_stderr;
	char text[256];
};

/* From here on stderr is caught. If that cannot be done, it stays as it is. */
void complaint_begin(struct complaint *complaint);
/* Restores stderr. `text` is then the first line that was caught, or "". */
void complaint_end(struct complaint *complaint);
