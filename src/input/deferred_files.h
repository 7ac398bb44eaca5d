/* Files of one kind that few runs need, so they are unpacked at first use. */
#pragma once

#include "base/vector.h"
#include "input/arch.h"
#include "input/inputs.h"
#include "input/source.h"

#include <pthread.h>
#include <stdatomic.h>

struct shelf_item {
	struct source source;
	struct blob blob;
	bool loaded;
};

struct shelf {
	VECTOR(struct input_file) files;
	VECTOR(struct shelf_item) items; /* one for each file */
	enum input_arch arch;            /* the slice to take from a fat file */
	pthread_mutex_t lock;
	_Atomic bool used;
};

void shelf_init(struct shelf *shelf);
void shelf_deinit(struct shelf *shelf);

/* Copies the name. A source outside any mapping is about to go, and is loaded at once. */
bool shelf_add(struct shelf *shelf, const char *name, const struct source *source,
               struct error *err);
/* Copies the name, and borrows the bytes. */
bool shelf_add_bytes(struct shelf *shelf, const char *name, struct span bytes, struct error *err);

/* A file that cannot be unpacked is listed with no bytes. */
struct input_list shelf_list(struct shelf *shelf);
/* False until the shelf is used: only then can a change reach the tree. */
bool shelf_changed(const struct shelf *shelf);
