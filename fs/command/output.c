#include "command/output.h"

#include "tree/stream.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

void output_write(struct output *output, struct span bytes)
{
	while (bytes.size && !output->code) {
		ssize_t written = write(output->fd, bytes.data, bytes.size);
		if (written >= 0)
			bytes = span_from(bytes, (size_t)written);
		else if (errno == EAGAIN) /* the caller's pipe may be non-blocking */
			poll(&(struct pollfd){ .fd = output->fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			output->code = errno;
	}
}

struct output_copy {
	struct output *output;
	const struct content *content;
	struct output_budget *budget;
	struct error *err;
};

static int take_chunk(void *context, uint32_t chunk, struct span bytes, const struct faults *faults)
{
	const struct output_copy *copy = context;

	if (!output_budget_spend(copy->budget, copy->content->view, copy->content->node, bytes.size,
	                         faults, copy->err))
		return ECANCELED;
	output_write(copy->output, bytes);
	if (copy->output->progress)
		copy->output->progress->done++;
	return copy->output->code;
}

bool output_content(struct output *output, const struct content *content,
                    struct output_budget *budget, struct error *err)
{
	struct output_copy copy = { output, content, budget, err };
	int code = stream_content(content, (struct stream_sink){ take_chunk, &copy });

	return !code || output->code ||
	       (code != ECANCELED && render_status_error(content->view, content->node, code, err));
}

bool output_finish(const struct output *output, struct error *err)
{
	if (!output->code || output->code == EPIPE)
		return true;
	return error_set(err, ERROR_OUTPUT, "standard output: %s", strerror(output->code));
}
