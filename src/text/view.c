#include "text/view.h"

bool view_init(struct view *view, const struct game *game, bool stable)
{
	*view = (struct view){ game, game->metadata, stable, lazy_set_create() };
	return view->lazy != NULL;
}

void view_deinit(struct view *view)
{
	lazy_set_destroy(view->lazy);
	view->lazy = NULL;
}
