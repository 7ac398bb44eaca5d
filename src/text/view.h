/*
 * src/text/ renders the model as text. Every renderer takes a view, which is a game and the choices
 * about how to show it. A file is either small and rendered whole (files.h, lines.h) or a document
 * in chunks (document.h), and reports damage through faults.h. spelling/ and paths/ name things,
 * and each of the other folders writes one kind of file.
 */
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
