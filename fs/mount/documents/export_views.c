#include "mount/leases.h"

#include "base/memory.h"
#include "tree/branch.h"

#include <malloc.h>

struct lease {
	struct view view;
	atomic_uint users; /* being current counts as one */
};

static struct lease *create_lease(const struct view *model)
{
	struct lease *lease = memory_new(struct lease, 1);

	if (lease && view_init(&lease->view, model->game, model->stable)) {
		lease->users = 1;
		return lease;
	}
	free(lease);
	return NULL;
}

static void release(struct lease *lease)
{
	if (!lease || --lease->users)
		return;
	view_deinit(&lease->view);
	free(lease);
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

const struct view *leases_take(struct leases *leases, const struct view *model, struct node file)
{
	const struct view *taken = model;

	if (!file.branch->read_once)
		return taken;
	pthread_mutex_lock(&leases->lock);
	if (!leases->current)
		leases->current = create_lease(model);
	if (leases->current) {
		leases->current->users++;
		taken = &leases->current->view;
	}
	pthread_mutex_unlock(&leases->lock);
	return taken;
}

void leases_give_back(const struct view *model, const struct view *taken)
{
	if (taken != model)
		release((struct lease *)taken);
}

void leases_end(struct leases *leases)
{
	pthread_mutex_lock(&leases->lock);
	struct lease *lease = leases->current;
	leases->current = NULL;
	pthread_mutex_unlock(&leases->lock);
	release(lease);
}
