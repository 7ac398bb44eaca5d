/* The session with libfuse: its options, mounting, and the connection to the kernel. */
#pragma once

#include "mount/server.h"

struct adapter;

/*
 * Checks the options that were left for libfuse. `source` is what the mount table shows. The server
 * is not used before the first request.
 */
bool adapter_create(const struct mount_options *options, const char *source, struct server *server,
                    struct adapter **ret, struct error *err);
/* Unmounts first, unless that has been done or another mount covers this one. */
void adapter_destroy(struct adapter *adapter);

/* Mounts, and answers the kernel's greeting. It borrows `point`. */
bool adapter_mount(struct adapter *adapter, const char *point, struct kernel *ret,
                   struct error *err);

/* Waits for the requests that were handed to threads of their own. */
void adapter_finish_requests(struct adapter *adapter);

/* Both write to stdout. */
void adapter_print_help(void);
void adapter_print_version(void);
