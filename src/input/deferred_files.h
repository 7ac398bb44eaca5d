/* Files of one kind that few runs need, so they are unpacked at first use. */
#pragma once

#include "base/vector.h"
#include "input/arch.h"
#include "input/inputs.h"
#include "input/source.h"

#include <pthread.h>
#include <stdatomic.h>

struct deferred_file {
	struct source source;
	struct blob blob;
	bool loaded;
};

struct deferred_files {
	VECTOR(struct input_file) files;
	VECTOR(struct deferred_file) items; /* one for each file */
	enum input_arch arch;               /* the slice to take from a fat file */
	pthread_mutex_t lock;
	_Atomic bool used;
};

void deferred_files_init(struct deferred_files *deferred);
void deferred_files_deinit(struct deferred_files *deferred);

/* Copies the name. A source that is not in a mapped file will be freed with the catalog, so it is
 * loaded at once. */
bool deferred_files_add(struct deferred_files *deferred, const char *name,
                        const struct source *source, struct error *err);
/* Copies the name, and borrows the bytes. */
bool deferred_files_add_bytes(struct deferred_files *deferred, const char *name, struct span bytes,
                              struct error *err);

/* A file that cannot be unpacked is listed with no bytes. */
struct input_list deferred_files_list(struct deferred_files *deferred);
/* Whether one of the files has changed on disk. It is false until they are first listed, because
 * nothing was read from them before. */
bool deferred_files_changed(const struct deferred_files *deferred);
