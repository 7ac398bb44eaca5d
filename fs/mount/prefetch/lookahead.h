/*
 * Renders the files that a walking reader is about to list, on the cores that its round trips leave
 * idle. A walk is taken to go depth first, in the order of the listings, as `grep -r` and `du` do.
 *
 * The guess is trusted as far as it has held: each file that was foreseen lets one more be planned,
 * and each that was not, one fewer. A reader that goes another way therefore wastes little.
 *
 * A listing may wait for a file that a renderer has begun. That cannot hang, because a renderer
 * never pushes (see push.h).
 */
#pragma once

#include "base/threads/parallel.h"
#include "tree/node.h"

enum {
	LOOKAHEAD_FILE_LIMIT = 2048,
};

struct lookahead {
	struct parallel_tasks renderers;
	const struct view *view;
	unsigned spare_cores;
	pthread_mutex_t lock;
	pthread_cond_t rendered;
	unsigned running; /* renderers that will look for more work */
	uint32_t trust;   /* how many files may be planned */
	size_t held;      /* bytes of finished texts */

	/* Files are numbered as they are planned. Those from `first` to `begun` have a renderer. */
	uint64_t first;
	uint64_t begun;
	uint64_t end;
	struct planned_file {
		struct tree_node node;
		bool is_finished;
		char *text; /* NULL for a file that is left to the listing */
		size_t size;
	} files[LOOKAHEAD_FILE_LIMIT];

	/* Where planning goes on: the directories that it is in, from the outermost. */
	struct plan_level {
		struct tree_node directory;
		uint32_t position;
	} levels[NODE_LEVEL_LIMIT];
	unsigned depth;
};

void lookahead_init(struct lookahead *lookahead, const struct view *view);
/* Waits for the renderers. */
void lookahead_deinit(struct lookahead *lookahead);

/*
 * For each text file that a listing needs, with the position that follows it in its directory.
 * True if its text was rendered ahead, and has been appended to `out`.
 */
bool lookahead_take(struct lookahead *lookahead, struct tree_node file, uint32_t next,
                    struct buffer *out);
