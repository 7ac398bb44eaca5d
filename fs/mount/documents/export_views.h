/*
 * An export needs large indexes that nothing else uses, and is usually read once. So it is rendered
 * through a view of its own, which is dropped afterwards with all its indexes. Safe under threads.
 */
#pragma once

#include "tree/node.h"

struct export_views {
	pthread_mutex_t lock;
	struct export_view *current;
};

/* The view to render a file through until it is given back. For most files that is `model`. */
const struct view *export_views_take(struct export_views *export_views, const struct view *model,
                                     struct tree_node file);
void export_views_give_back(const struct view *model, const struct view *taken);
/* The next taker gets a new view. The old one goes when the last has given it back. */
void export_views_end(struct export_views *export_views);
