#include "text/faults.h"

void faults_deinit(struct faults *faults)
{
	buffer_deinit(&faults->lines);
	faults->is_past_limit = false;
}

void faults_add(struct buffer *out, size_t start)
{
	if (!out->faults || out->failed)
		return;
	buffer_span(&out->faults->lines, buffer_since(out, start));
	out->failed = out->faults->lines.failed;
}

void faults_add_all(struct buffer *out, const struct faults *faults)
{
	if (!out->faults)
		return;
	buffer_span(&out->faults->lines, buffer_since(&faults->lines, 0));
	out->faults->is_past_limit |= faults->is_past_limit;
	out->failed |= out->faults->lines.failed;
}
