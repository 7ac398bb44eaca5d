/* A game and the choices about how it is shown. Every renderer takes one. */
#pragma once

#include "game/game.h"

struct view {
	const struct game *game;
	const struct metadata *metadata;
	bool stable; /* leave out all that shifts between builds */
	struct lazy_set *lazy;
};

/* False when memory runs out. */
bool view_init(struct view *view, const struct game *game, bool stable);
void view_deinit(struct view *view);

/* The index of this kind, built at first use from the view. NULL when memory ran out. */
static inline void *view_index(const struct view *view, struct lazy_kind *kind)
{
	return lazy_get(view->lazy, kind, view);
}
