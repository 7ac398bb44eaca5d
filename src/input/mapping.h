/* Files mapped read-only, which survive being cut short or rewritten. */
#pragma once

#include "base/error.h"
#include "base/span.h"

#include <sys/stat.h>

struct mapping;

/* Opens a regular file without waiting on a FIFO or a device. The caller closes `*ret_fd`. */
bool mapping_open_file(const char *path, int *ret_fd, struct stat *ret_status, struct error *err);

/*
 * The first call installs a SIGBUS handler: bytes that the file no longer has read as zeros.
 * Faults elsewhere go to the handler that was there before.
 */
bool mapping_create(const char *path, struct mapping **ret, struct error *err);
/* Adds an owner. Both accept NULL; neither is for two threads at once. */
struct mapping *mapping_retain(struct mapping *mapping);
void mapping_release(struct mapping *mapping);

struct span mapping_bytes(const struct mapping *mapping);
/* True for good once the file was written to. Renaming or deleting it changes nothing. */
bool mapping_changed(struct mapping *mapping);
