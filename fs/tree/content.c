#include "tree/content.h"

enum {
	BYTES_PER_CHUNK = 1 << 20
};

struct content content_of(const struct view *view, struct tree_node file)
{
	const struct node_ops *ops = node_ops(file);
	struct content content = { .view = view, .node = file, .chunk_count = 1 };

	if (ops->format == NODE_BYTES) {
		content.bytes = ops->bytes(view, file);
		content.chunk_count = content.bytes.size / BYTES_PER_CHUNK + 1;
	} else if (ops->format == NODE_DOCUMENT) {
		struct document *document = &content.document;
		ops->document(view, file, document);
		content.chunk_count =
			document->chunk_count ? document->chunk_count(view, document->argument) : 0;
	}
	return content;
}

int content_render(struct buffer *out, const struct content *content, uint32_t chunk,
                   struct faults *ret)
{
	const struct node_ops *ops = node_ops(content->node);

	if (ret)
		faults_deinit(ret);
	out->faults = ret;
	if (ops->format == NODE_BYTES) {
		struct span rest = span_from(content->bytes, (uint64_t)chunk * BYTES_PER_CHUNK);
		buffer_span(out, span_first(rest, BYTES_PER_CHUNK));
	} else if (ops->format == NODE_DOCUMENT) {
		content->document.render(out, content->view, content->document.argument, chunk);
	} else {
		ops->render(out, content->view, content->node);
	}
	out->faults = NULL;
	return render_status_of(out);
}
