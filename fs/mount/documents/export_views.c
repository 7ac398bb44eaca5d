#include "mount/documents/export_views.h"

#include "base/memory.h"
#include "tree/branch.h"

#include <malloc.h>

struct export_view {
	struct view view;
	atomic_uint users; /* being current counts as one */
};

static struct export_view *create_export_view(const struct view *model)
{
	struct export_view *export_view = memory_new(struct export_view, 1);

	if (export_view && view_init(&export_view->view, model->game, model->stable)) {
		export_view->users = 1;
		return export_view;
	}
	free(export_view);
	return NULL;
}

static void release(struct export_view *export_view)
{
	if (!export_view || --export_view->users)
		return;
	view_deinit(&export_view->view);
	free(export_view);
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

const struct view *export_views_take(struct export_views *export_views, const struct view *model,
                                     struct tree_node file)
{
	const struct view *taken = model;

	if (!file.branch->read_once)
		return taken;
	pthread_mutex_lock(&export_views->lock);
	if (!export_views->current)
		export_views->current = create_export_view(model);
	if (export_views->current) {
		export_views->current->users++;
		taken = &export_views->current->view;
	}
	pthread_mutex_unlock(&export_views->lock);
	return taken;
}

void export_views_give_back(const struct view *model, const struct view *taken)
{
	if (taken != model)
		release((struct export_view *)taken);
}

void export_views_end(struct export_views *export_views)
{
	pthread_mutex_lock(&export_views->lock);
	struct export_view *export_view = export_views->current;
	export_views->current = NULL;
	pthread_mutex_unlock(&export_views->lock);
	release(export_view);
}
