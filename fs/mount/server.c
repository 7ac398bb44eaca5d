#include "mount/server.h"

#include "tree/branch.h"

#include <errno.h>
#include <time.h>

enum {
	BLOCK_SIZE = 4096,
	DOCUMENT_BLOCK_SIZE = 128 << 10,
	/* Reads by one thread that show it to be walking. */
	READS_OF_A_WALK = 64,
};

void server_init(struct server *server, const struct view *view, const struct kernel *kernel,
                 const struct mount_options *options)
{
	struct timespec now = { .tv_sec = time(NULL) };

	*server = (struct server){
		.view = view,
		.common = { .st_mode = 0555 & ~options->umask,
		            .st_nlink = 1,
		            .st_uid = options->uid,
		            .st_gid = options->gid,
		            .st_blksize = BLOCK_SIZE,
		            .st_atim = now,
		            .st_mtim = now,
		            .st_ctim = now },
		.push.kernel = kernel,
		.pushes = options->max_threads != 1,
	};
	documents_init(&server->documents);
	chunks_init(&server->chunks);
	readers_init(&server->readers);
	lookahead_init(&server->lookahead, view);
	listing_invalidation_init(&server->invalidation, kernel);
}

void server_cancel(struct server *server)
{
	server->documents.cancelled = true;
}

void server_deinit(struct server *server)
{
	lookahead_deinit(&server->lookahead);
	chunks_deinit(&server->chunks);
	documents_deinit(&server->documents);
	readers_deinit(&server->readers);
	listing_invalidation_deinit(&server->invalidation);
}

int server_confirm(const struct server *server, struct tree_node node, int status)
{
	return node_ops(node)->needs_no_input ? status
	                                      : render_status_confirm(server->view, status);
}

int server_lookup(struct server *server, struct tree_node directory, const char *name,
                  uint32_t thread, struct tree_node *ret)
{
	if (strlen(name) >= NODE_NAME_SIZE)
		return ENAMETOOLONG;
	if (branch_unsupported_reason(directory.branch, server->view))
		return ENOTSUP;
	bool found = node_find(server->view, directory, span_of(name), ret);
	int code = server_confirm(server, found ? *ret : directory, render_status_of(NULL));
	if (code || !found)
		return code ? code : ENOENT;
	if (node_ops(*ret)->format == NODE_TEXT)
		readers_note_lookup(&server->readers, thread);
	return 0;
}

struct stat server_outline(struct server *server, struct tree_node node)
{
	enum node_format format = node_ops(node)->format;
	struct stat stat = server->common;

	stat.st_ino = inodes_number(&server->inodes, node);
	if (format == NODE_DIRECTORY)
		stat.st_mode |= S_IFDIR;
	else
		stat.st_mode =
			format == NODE_LINK ? S_IFLNK | 0777 : S_IFREG | (stat.st_mode & 0444);
	if (format == NODE_DOCUMENT)
		stat.st_blksize = DOCUMENT_BLOCK_SIZE;
	return stat;
}

static int set_size(struct stat *stat, uint64_t size, int code)
{
	stat->st_size = (off_t)size;
	stat->st_blocks = (blkcnt_t)((size + 511) / 512);
	return stat->st_ino ? code : EOVERFLOW;
}

int server_measure(struct server *server, struct tree_node node, struct buffer *text,
                   struct stat *stat)
{
	const struct node_ops *ops = node_ops(node);
	uint64_t size = 0;
	int code = 0;

	text->size = 0;
	switch (ops->format) {
	case NODE_DIRECTORY:
		stat->st_nlink = 2;
		if (!branch_unsupported_reason(node.branch, server->view))
			stat->st_nlink += node_subdirectory_count(server->view, node);
		break;
	case NODE_BYTES:
		size = ops->bytes(server->view, node).size;
		break;
	case NODE_DOCUMENT:
		code = documents_size(&server->documents, node, &size);
		break;
	case NODE_LINK:
	case NODE_TEXT:
		ops->render(text, server->view, node);
		size = text->size;
		break;
	}
	return set_size(stat, size, code);
}

int server_measure_in_walk(struct server *server, struct tree_node file, uint32_t next,
                           struct buffer *text, struct stat *stat)
{
	text->size = 0;
	if (server->pushes && lookahead_take(&server->lookahead, file, next, text))
		return set_size(stat, text->size, 0);
	return server_measure(server, file, text, stat);
}

int server_stat(struct server *server, struct tree_node node, struct stat *ret)
{
	BUFFER_LOCAL(text, 8192);

	*ret = server_outline(server, node);
	int code = server_measure(server, node, &text, ret);
	return code ? code : server_confirm(server, node, render_status_of(&text));
}

static void note_read_for_prefetch(struct server *server, struct tree_node file, uint32_t thread)
{
	uint64_t reads = readers_note_read(&server->readers, thread);
	uint64_t directory = inodes_number(&server->inodes, node_parent(server->view, file));

	push_claim(&server->push, (struct push_target){ directory, thread }, true);
	if (reads == READS_OF_A_WALK)
		listing_invalidation_start(&server->invalidation);
}

int server_read(struct server *server, struct tree_node file, uint64_t offset, size_t size,
                uint32_t thread, struct buffer *out)
{
	const struct node_ops *ops = node_ops(file);

	if (ops->format == NODE_DIRECTORY)
		return EISDIR;
	if (ops->format == NODE_DOCUMENT)
		return documents_read(&server->documents, &server->chunks, file, offset, size, out);
	if (ops->format == NODE_TEXT && offset == 0 && server->pushes)
		note_read_for_prefetch(server, file, thread);

	struct content content = content_of(server->view, file);
	int status;
	if (ops->format == NODE_BYTES) {
		buffer_span(out, span_first(span_from(content.bytes, offset), size));
		status = render_status_of(out);
	} else if (offset == 0) {
		status = content_render(out, &content, 0, NULL);
	} else { /* too long for one read, so more are coming */
		return chunks_read(&server->chunks, &content, 0, offset, size, out);
	}
	out->size = MINIMUM(out->size, size);
	return server_confirm(server, file, status);
}

/* The true size is known only by rendering everything, so the metadata's size is given instead. */
struct statvfs server_statfs(const struct server *server)
{
	const struct metadata *metadata = server->view->metadata;
	/* An image and a type each have a directory and a file. */
	uint64_t files = metadata_literal_count(metadata) +
	                 2 * (uint64_t)metadata_count(metadata, SECTION_IMAGES) +
	                 metadata_count(metadata, SECTION_TYPES);

	for (enum member_kind kind = 0; kind < MEMBER_KIND_COUNT; kind++)
		files += metadata_count(metadata, member_section(kind));
	return (struct statvfs){
		.f_bsize = BLOCK_SIZE,
		.f_frsize = BLOCK_SIZE,
		.f_blocks = (metadata->file.size + BLOCK_SIZE - 1) / BLOCK_SIZE,
		.f_files = 1 + node_count(server->view, node_root()) + files,
		.f_namemax = NODE_NAME_SIZE - 1,
	};
}
