#include "text/xref/xref_files.h"

#include "base/escape.h"
#include "base/sort.h"
#include "code/functions/owners.h"
#include "code/xref/authors.h"
#include "code/xref/referrers.h"
#include "game/types/vtable.h"
#include "text/lines.h"
#include "text/paths/name_list.h"
#include "text/paths/names.h"
#include "text/spelling/memo.h"

static const char *const keys[] = {
	[RELATION_CALLS] = "called-by",
	[RELATION_CALLS_VIRTUALLY] = "virtual-called-by",
	[RELATION_RUNS] = "run-by",
	[RELATION_READS] = "read-by",
	[RELATION_WRITES] = "written-by",
	[RELATION_TAKES_ADDRESS] = "address-taken-by",
	[RELATION_USES] = "used-by",
	[RELATION_USES_AS_ARGUMENT] = "used-as-argument-by",
	[RELATION_OVERRIDES] = "overridden-by",
};

/* `key` is the kind above the row. The path is always a file's, so it can be read under xrefs/. */
static void write_path_and_name(struct buffer *out, const struct view *view, uint64_t key)
{
	enum member_kind kind = key >> 32;

	names_write_path(out, view, kind, (uint32_t)key);
	buffer_text(out, kind == MEMBER_TYPE ? "/type " : " ");
	spell_member(out, view, kind, (uint32_t)key, NULL);
}

static void begin_member_line(struct buffer *out, const struct view *view, const char *key,
                              enum member_kind kind, uint32_t row)
{
	line_begin(out, key);
	memo_write(out, view, write_path_and_name, (uint64_t)kind << 32 | row);
}

static void write_author(struct buffer *out, const struct view *view, const char *key,
                         uint32_t method)
{
	uint32_t author = authors_find(view->game, method);

	if (author == NONE)
		return;
	begin_member_line(out, view, key, MEMBER_METHOD, author);
	line_end(out);
}

static void write_referrer(struct buffer *out, const struct view *view, struct referrer referrer)
{
	begin_member_line(out, view, keys[referrer.relation], MEMBER_METHOD, referrer.row);
	buffer_text(out, referrer.is_uncertain ? " (shared)\n" : "\n");
	if (referrer.relation != RELATION_OVERRIDES)
		write_author(out, view, "within", referrer.row);
}

static void write_referrers(struct buffer *out, const struct view *view, enum target_kind kind,
                            uint32_t row, enum relation relation)
{
	struct row_list referrers = referrers_find(view->game, kind, row, relation);

	for (uint32_t i = 0; i < referrers.count && !out->failed; i++)
		write_referrer(out, view, referrers_at(referrers, i));
}

/* An empty file would say that nothing refers to it. True if the code was read. */
static bool write_unread(struct buffer *out, const struct view *view)
{
	const struct binary *binary = view->game->binary;
	const char *obstacle = binary ? lift_unsupported_reason(binary) : "there is no binary";

	line_text(out, "unread", obstacle);
	return !obstacle;
}

struct row_set {
	VECTOR(uint64_t) rows;
};

static void add_referrers(struct row_set *set, const struct game *game, uint32_t method,
                          enum relation relation)
{
	struct row_list referrers = referrers_find(game, TARGET_METHOD, method, relation);

	for (uint32_t i = 0; i < referrers.count; i++)
		(void)vector_push(&set->rows, referrers_at(referrers, i).row); /* it is counted */
}

static void drop_repeats(struct row_set *set)
{
	if (set->rows.count && sort_numbers(set->rows.items, set->rows.count, 0))
		set->rows.count = sort_unique(set->rows.items, set->rows.count);
}

/* A virtual call names the first declaration of its slot, and can reach every override. */
static struct row_set find_virtual_callers(const struct game *game, uint32_t method)
{
	struct row_list overridden = vtable_overridden(game, method);
	struct row_set declarations = { 0 }, callers = { 0 };

	(void)vector_push(&declarations.rows, method);
	for (uint32_t i = 0; i < overridden.count; i++)
		(void)vector_push(&declarations.rows, overridden.rows[i]);
	add_referrers(&declarations, game, method, RELATION_BORROWS);
	drop_repeats(&declarations);
	for (size_t i = 0; i < declarations.rows.count; i++)
		add_referrers(&callers, game, (uint32_t)declarations.rows.items[i],
		              RELATION_CALLS_VIRTUALLY);
	drop_repeats(&callers);
	vector_deinit(&declarations.rows);
	return callers;
}

/* A method that calls it in both ways counts once. */
static size_t count_callers(const struct game *game, uint32_t method, const struct row_set *virtual)
{
	struct row_list direct = referrers_find(game, TARGET_METHOD, method, RELATION_CALLS);
	size_t count = virtual->rows.count;

	for (uint32_t i = 0; i < direct.count; i++) {
		uint32_t row = referrers_at(direct, i).row;
		size_t at = sort_lower_bound(virtual->rows.items, virtual->rows.count, row);

		count += at == virtual->rows.count || virtual->rows.items[at] != row;
	}
	return count;
}

static void write_method_lines(struct buffer *out, const struct view *view, uint32_t row,
                               bool is_code_read)
{
	const struct game *game = view->game;
	struct row_set virtual = find_virtual_callers(game, row);
	uint32_t sharing = owners_find(game, function_of_method(game, row).key).count;

	if (is_code_read)
		line_uint(out, "callers", count_callers(game, row, &virtual));
	if (sharing > 1)
		line_uint(out, "shared", sharing);
	write_referrers(out, view, TARGET_METHOD, row, RELATION_CALLS);
	for (size_t i = 0; i < virtual.rows.count && !out->failed; i++)
		write_referrer(out, view,
		               (struct referrer){ RELATION_CALLS_VIRTUALLY,
		                                  (uint32_t) virtual.rows.items[i], false });
	write_referrers(out, view, TARGET_METHOD, row, RELATION_RUNS);
	write_referrers(out, view, TARGET_METHOD, row, RELATION_USES);
	write_referrers(out, view, TARGET_METHOD, row, RELATION_OVERRIDES);
	vector_deinit(&virtual.rows);
}

void xref_files_render_method(struct buffer *out, const struct view *view, uint32_t row)
{
	line_member(out, view, "name", MEMBER_METHOD, row, NULL);
	write_author(out, view, "part-of", row);
	write_method_lines(out, view, row, write_unread(out, view));
}

static void write_field_lines(struct buffer *out, const struct view *view, uint32_t row)
{
	write_referrers(out, view, TARGET_FIELD, row, RELATION_WRITES);
	write_referrers(out, view, TARGET_FIELD, row, RELATION_TAKES_ADDRESS);
	write_referrers(out, view, TARGET_FIELD, row, RELATION_READS);
	write_referrers(out, view, TARGET_FIELD, row, RELATION_USES);
}

void xref_files_render_field(struct buffer *out, const struct view *view, uint32_t row)
{
	line_member(out, view, "name", MEMBER_FIELD, row, NULL);
	write_unread(out, view);
	write_field_lines(out, view, row);
}

/* The compiler names a property's field `<Name>k__BackingField`, and an event's as the event. */
static uint32_t find_backing_field(const struct view *view, enum member_kind kind, uint32_t row)
{
	BUFFER_LOCAL(name, 256);
	BUFFER_LOCAL(file, 256);

	buffer_text(&name, kind == MEMBER_PROPERTY ? "<" : "");
	buffer_span(&name, member_name(view->metadata, kind, row));
	buffer_text(&name, kind == MEMBER_PROPERTY ? ">k__BackingField" : "");
	name_write_legal(&file, buffer_since(&name, 0));
	buffer_text(&file, ".field");
	uint32_t field =
		names_find_member(view, MEMBER_FIELD, member_owner(view->metadata, kind, row),
	                          buffer_since(&file, 0));

	if (!span_equal(member_name(view->metadata, MEMBER_FIELD, field), buffer_since(&name, 0)))
		return NONE;
	return field;
}

static void write_accessors(struct buffer *out, const struct view *view, enum member_kind kind,
                            uint32_t row)
{
	static const struct {
		enum member_kind kind;
		enum column column;
		const char *key;
	} accessors[] = {
		{ MEMBER_PROPERTY, COL_PROPERTY_GET, "get" },
		{ MEMBER_PROPERTY, COL_PROPERTY_SET, "set" },
		{ MEMBER_EVENT, COL_EVENT_ADD, "add" },
		{ MEMBER_EVENT, COL_EVENT_REMOVE, "remove" },
		{ MEMBER_EVENT, COL_EVENT_RAISE, "raise" },
	};
	uint32_t field = find_backing_field(view, kind, row);

	line_member(out, view, "name", kind, row, NULL);
	bool is_code_read = write_unread(out, view);

	for (size_t i = 0; i < ARRAY_SIZE(accessors); i++) {
		if (accessors[i].kind != kind)
			continue;
		uint32_t method = member_accessor(view->metadata, kind, row, accessors[i].column);

		if (method == NONE)
			continue;
		begin_member_line(out, view, accessors[i].key, MEMBER_METHOD, method);
		line_end(out);
		write_method_lines(out, view, method, is_code_read);
	}
	if (field == NONE)
		return;
	begin_member_line(out, view, "field", MEMBER_FIELD, field);
	line_end(out);
	write_field_lines(out, view, field);
}

void xref_files_render_property(struct buffer *out, const struct view *view, uint32_t row)
{
	write_accessors(out, view, MEMBER_PROPERTY, row);
}

void xref_files_render_event(struct buffer *out, const struct view *view, uint32_t row)
{
	write_accessors(out, view, MEMBER_EVENT, row);
}

void xref_files_render_type(struct buffer *out, const struct view *view, uint32_t row)
{
	struct row_list derived = referrers_find(view->game, TARGET_TYPE, row, RELATION_DERIVES);
	spell_notes notes = 0;

	line_begin(out, "name");
	spell_definition(out, view, row, NULL, SPELL_FULL);
	line_end(out);
	write_unread(out, view);
	for (uint32_t i = 0; i < derived.count && !out->failed; i++) {
		begin_member_line(out, view, "derived", MEMBER_TYPE, referrers_at(derived, i).row);
		line_end(out);
		notes |= referrers_at(derived, i).is_uncertain ? NOTE_INFERRED : 0;
	}
	write_referrers(out, view, TARGET_TYPE, row, RELATION_USES);
	write_referrers(out, view, TARGET_TYPE, row, RELATION_USES_AS_ARGUMENT);
	lines_notes(out, notes);
}

void xref_files_render_assembly(struct buffer *out, const struct view *view, uint32_t row)
{
	uint32_t assembly = metadata_cell(view->metadata, COL_IMAGE_ASSEMBLY, row);
	struct row_list users =
		referrers_find(view->game, TARGET_ASSEMBLY, assembly, RELATION_IMPORTS);

	line_name(out, view, "name", COL_ASSEMBLY_NAME, assembly);
	for (uint32_t i = 0; i < users.count && !out->failed; i++) {
		uint32_t image = referrers_at(users, i).row;

		line_begin(out, "used-by");
		buffer_text(out, "images/");
		buffer_span(out, names_image(view, image));
		buffer_text(out, "/assembly ");
		spell_name(out, view, COL_ASSEMBLY_NAME,
		           metadata_cell(view->metadata, COL_IMAGE_ASSEMBLY, image));
		line_end(out);
	}
}

void xref_files_render_literal(struct buffer *out, const struct view *view, uint32_t row)
{
	struct span value;

	if (metadata_literal(view->metadata, row, &value)) {
		line_begin(out, "value");
		escape_json(out, value);
		line_end(out);
	}
	write_unread(out, view);
	write_referrers(out, view, TARGET_LITERAL, row, RELATION_USES);
}
