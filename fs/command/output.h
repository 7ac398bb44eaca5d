/* A file descriptor that the command writes to. */
#pragma once

#include "command/output_budget.h"
#include "command/progress.h"
#include "tree/content.h"

struct output {
	int fd;
	int code;                  /* the errno of the first write that failed */
	struct progress *progress; /* may be NULL; advanced by one for each chunk */
};

/* Writes all of it, or sets `code`. Does nothing after a failure. */
void output_write(struct output *output, struct span bytes);

/* Writes a whole file. False when it could not be rendered; a failed write sets `code`. */
bool output_content(struct output *output, const struct content *content,
                    struct output_budget *budget, struct error *err);

/* For standard output: false if a write failed, unless the reader had closed the pipe. */
bool output_finish(const struct output *output, struct error *err);
