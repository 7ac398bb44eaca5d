#include "mount/listing.h"

#include "tree/branch.h"

#include <errno.h>

/* Offsets 0 and 1 are "." and ".."; a child's is its position plus this. */
enum {
	FIRST_CHILD = 2
};

/* Past every position. */
static const uint64_t offset_after_failure = (uint64_t)1 << 33;

static bool add_dots(struct server *server, const struct listing *listing)
{
	for (uint64_t offset = listing->offset; offset < FIRST_CHILD; offset++) {
		struct tree_node node =
			offset ? node_parent(server->view, listing->directory) : listing->directory;
		struct listing_entry entry = { .name = offset ? ".." : ".",
			                       .stat = server_outline(server, node),
			                       .next = offset + 1 };
		if (!listing->add(listing->reply, &entry))
			return false;
	}
	return true;
}

static bool is_worth_measuring(struct tree_node child, enum appetite appetite)
{
	/* Anything but a text file is always measured: a walk enters every directory anyway, and a
	 * document's size is looked up, not rendered. */
	if (node_ops(child)->format != NODE_TEXT)
		return true;
	return appetite != APPETITE_NAMES || child.branch->flat;
}

/* Returns how many text files it added. */
static uint32_t add_children(struct server *server, const struct listing *listing,
                             struct reader_visit *visit)
{
	BUFFER_LOCAL(name, NODE_NAME_SIZE);
	BUFFER_LOCAL(text, 8192);
	uint32_t end = node_count(server->view, listing->directory);
	uint32_t position = MINIMUM(MAXIMUM(listing->offset, FIRST_CHILD) - FIRST_CHILD, end);
	bool holds_back =
		visit->appetite != APPETITE_NAMES && position == 0 && visit->credit <= end;
	uint32_t files = 0;
	struct tree_node child;

	while (node_next(server->view, listing->directory, &position, end, &child)) {
		name.size = 0;
		node_write_name(&name, server->view, child);
		struct listing_entry entry = { .name = buffer_cstring(&name),
			                       .stat = server_outline(server, child),
			                       .node = child,
			                       .next = (uint64_t)position + FIRST_CHILD };
		/* One file gets a level less, so that a reader who wants it asks, and earns credit.
		 */
		enum appetite appetite = visit->appetite - (holds_back && !files);
		bool is_walked = appetite != APPETITE_NAMES && node_ops(child)->format == NODE_TEXT;
		if (listing->takes_attributes && is_worth_measuring(child, appetite)) {
			int code = is_walked ? server_measure_in_walk(server, child, position,
			                                              &text, &entry.stat)
			                     : server_measure(server, child, &text, &entry.stat);
			entry.measured = !code && !text.failed;
		}
		if (entry.measured && node_ops(listing->directory)->needs_no_input)
			entry.measured = !server_confirm(server, child, 0);
		if (!listing->add(listing->reply, &entry))
			break;
		if (node_ops(child)->format != NODE_TEXT)
			continue;
		files++;
		if (entry.measured && appetite == APPETITE_CONTENTS)
			push_batch_add(&visit->batch, entry.stat.st_ino, buffer_since(&text, 0));
	}
	return files;
}

static int fill(struct server *server, const struct listing *listing, uint64_t inode)
{
	uint32_t files = 0;

	if (branch_unsupported_reason(listing->directory.branch, server->view))
		return ENOTSUP;

	/* The thread is asking again, so the kernel has made the inodes of its last reply, and
	 * those files can be pushed. */
	struct reader_visit visit = readers_begin_listing(&server->readers, listing->thread, inode);
	struct push_target target = { inode, listing->thread };
	if (push_claim(&server->push, target, visit.has_read))
		push_store(&server->push, target, &visit.batch);
	else
		visit.appetite = MINIMUM(visit.appetite, APPETITE_ATTRIBUTES);
	visit.batch.size = 0;

	if (add_dots(server, listing))
		files = add_children(server, listing, &visit);
	int code = server_confirm(server, listing->directory, render_status_of(NULL));
	if (code)
		visit.batch.size = 0;
	readers_end_listing(&server->readers, listing->thread, &visit, files);
	if (files && listing->offset == 0 && !visit.has_read && server->pushes)
		listing_invalidation_note(&server->invalidation, inode);
	return code;
}

/*
 * Some walkers, such as rg, report a listing's error and ask again for ever. An empty listing would
 * end them, but would pass for an empty directory. So the second try gets one entry that says what
 * happened, and then ENOENT, which readdir(3) takes for the end and the kernel does not cache.
 */
int listing_fill(struct server *server, const struct listing *listing)
{
	uint64_t inode = inodes_number(&server->inodes, listing->directory);

	if (listing->offset == offset_after_failure)
		return ENOENT;
	int code = fill(server, listing, inode);
	if (!code || !readers_repeat_failure(&server->readers, listing->thread, inode))
		return code;
	struct listing_entry entry = { .name = "LISTING-FAILED",
		                       .stat = { .st_ino = inode, .st_mode = S_IFREG },
		                       .next = offset_after_failure };
	listing->clear(listing->reply);
	return listing->add(listing->reply, &entry) ? 0 : code;
}
