/*
 * Files that get their names only once they are whole. Until then each has a hidden name, which a
 * signal that ends the program removes. One thread writes one at a time.
 */
#pragma once

#include <stdbool.h>

/* Call it once, before the first file. */
void partial_catch_signals(void);

/* The descriptor of a new file in `directory`, or -1 with errno set. */
int partial_create(int directory);
/* Both end this thread's file. Naming replaces a file, and gives 0 or an errno. */
int partial_name(const char *name);
void partial_discard(void);
