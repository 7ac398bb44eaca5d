#include "base/sort.h"
#include "export/dumper/header/header.h"
#include "export/dumper/labels.h"
#include "export/dumper/quoting.h"
#include "game/runtime/rgctx.h"

static void write_rgctx_label(struct buffer *out, const struct view *view, struct rgctx entry)
{
	if (entry.method.kind == REFERENCE_METHOD || entry.method.kind == REFERENCE_SPEC)
		labels_write_method(out, view, entry.method);
	else if (entry.type != NONE)
		labels_write_type(out, view, type_required(view->game, entry.type));
	else
		buffer_text(out, "unknown");
	if (entry.kind == RGCTX_ARRAY)
		buffer_text(out, "[]");
}

void header_write_rgctx(struct header *header, struct buffer *out, enum member_kind kind,
                        uint32_t row)
{
	static const char *const starts[] = {
		[RGCTX_UNKNOWN] = "\tvoid* _",          [RGCTX_TYPE] = "\tIl2CppType* _",
		[RGCTX_CLASS] = "\tIl2CppClass* _",     [RGCTX_METHOD] = "\tMethodInfo* _",
		[RGCTX_ARRAY] = "\tIl2CppClass* _",     [RGCTX_CONSTRAINED] = "\tMethodInfo* _",
		[RGCTX_FIELD_OFFSET] = "\tuintptr_t _", [RGCTX_CONTINUATION] = "\tvoid* _",
	};
	const struct view *view = header->resolver.view;
	struct range rows;
	BUFFER_LOCAL(label, 256);

	rgctx_rows(view->game, kind, row, &rows);
	for (uint32_t i = 0; i < rows.count && !out->failed; i++) {
		struct rgctx entry = rgctx_at(view->game, member_image(view->metadata, kind, row),
		                              rows.first + i);
		buffer_text(out, starts[entry.kind]);
		buffer_uint(out, i);
		buffer_char(out, '_');
		label.size = 0;
		write_rgctx_label(&label, view, entry);
		quoting_write_identifier(out, buffer_since(&label, 0));
		buffer_text(out, ";\n");
	}
}

/* By position in walk->instances: whether it is the first with its address. */
static void *find_firsts(const void *owner)
{
	const struct view *view = owner;
	struct walker walker = walker_of_all(view);
	uint32_t total = instance_count(view->game);
	bool *firsts = memory_new(bool, total);
	uint64_t *sorted = memory_resize(NULL, total, sizeof(*sorted)); /* RVA << 32 | position */
	size_t count = 0;

	for (struct step step; firsts && sorted && walker_next(&walker, &step);) {
		for (uint32_t i = 0; i < step.instances.count; i++) {
			uint32_t at = step.instances.first + i;
			uint64_t rva = walker.walk->instances[at].rva;
			if (rva)
				sorted[count++] = rva << 32 | at;
		}
	}
	sort_numbers(sorted, count, 32);
	for (size_t i = 0; i < count; i++)
		firsts[(uint32_t)sorted[i]] = !i || sorted[i] >> 32 != sorted[i - 1] >> 32;
	free(sorted);
	return firsts;
}

static struct lazy_kind firsts_kind = { .create = find_firsts, .destroy = free };

/* What the records of one method share. */
struct record_parts {
	struct buffer rgctx;
	struct buffer start;
	struct buffer end;
	size_t common_size; /* of `start`: what all methods share */
};

static void prepare_parts(struct header *header, struct record_parts *parts,
                          const struct step *step)
{
	if (!parts->common_size) {
		buffer_text(&parts->start, " {\n");
		runtime_write_method_part(&parts->start, header->runtime, METHOD_PART_START);
		parts->common_size = parts->start.size;
		runtime_write_method_part(&parts->end, header->runtime, METHOD_PART_END);
		buffer_text(&parts->end, "};\n");
	}
	parts->rgctx.size = 0;
	header_write_rgctx(header, &parts->rgctx, MEMBER_METHOD, step->method);
	parts->start.size = parts->common_size;
	buffer_char(&parts->start, '\t');
	buffer_span(&parts->start, struct_name(header->resolver.table, step->definition));
	buffer_text(&parts->start, "_c ");
	runtime_write_method_part(&parts->start, header->runtime, METHOD_PART_MIDDLE);
}

static void write_record(struct buffer *out, const struct record_parts *parts, uint32_t rva)
{
	if (parts->rgctx.size) {
		buffer_text(out, "struct MethodInfo_");
		buffer_hex_upper(out, rva, 1);
		buffer_text(out, "_RGCTXs {\n");
		buffer_span(out, buffer_since(&parts->rgctx, 0));
		buffer_text(out, "};\n");
	}
	buffer_text(out, "struct MethodInfo_");
	buffer_hex_upper(out, rva, 1);
	buffer_span(out, buffer_since(&parts->start, 0));
	if (parts->rgctx.size) {
		buffer_text(out, "\tconst MethodInfo_");
		buffer_hex_upper(out, rva, 1);
		buffer_text(out, "_RGCTXs* rgctx_data;\n");
	} else {
		buffer_text(out, "\tconst Il2CppRGCTXData* rgctx_data;\n");
	}
	buffer_span(out, buffer_since(&parts->end, 0));
}

void header_write_methods(struct header *header, uint32_t chunk)
{
	const struct view *view = header->resolver.view;
	const bool *firsts = view_index(view, &firsts_kind);
	struct walker walker = walker_of_chunk(view, chunk);
	struct record_parts parts = { 0 };

	for (struct step step; firsts && walker_next(&walker, &step);) {
		bool is_prepared = false;
		for (uint32_t i = 0; i < step.instances.count; i++) {
			uint32_t at = step.instances.first + i;
			if (!firsts[at])
				continue;
			if (!is_prepared)
				prepare_parts(header, &parts, &step);
			is_prepared = true;
			write_record(header->out, &parts, walker.walk->instances[at].rva);
		}
	}
	header->out->failed |= parts.rgctx.failed;
	buffer_deinit(&parts.rgctx);
	buffer_deinit(&parts.start);
	buffer_deinit(&parts.end);
}
