#include "text/xref/reference_text.h"

#include "base/escape.h"
#include "code/cpu/lift.h"
#include "code/functions/thunks.h"
#include "game/members/field.h"
#include "text/document.h"
#include "text/index/index.h"
#include "text/lines.h"
#include "text/paths/names.h"
#include "text/spelling/memo.h"

const char *reference_kind_name(const struct code_reference *reference)
{
	static const char *const names[REFERENCE_KIND_COUNT] = {
		[REFERENCE_CLASS] = "type",       [REFERENCE_TYPE] = "type",
		[REFERENCE_METHOD] = "method",    [REFERENCE_FIELD] = "field",
		[REFERENCE_LITERAL] = "string",   [REFERENCE_SPEC] = "method",
		[REFERENCE_FIELD_DATA] = "field",
	};

	static const char *const kinds[] = {
		[REFERS_BY_CALL] = "call",    [REFERS_BY_VTABLE] = "virtual",
		[REFERS_BY_RUNNING] = "runs", [REFERS_BY_READ] = "read",
		[REFERS_BY_WRITE] = "write",  [REFERS_BY_ADDRESS] = "address",
	};

	return reference->how == REFERS_BY_SLOT ? names[reference->target.kind]
	                                        : kinds[reference->how];
}

static void write_member(struct buffer *out, const struct view *view, enum member_kind kind,
                         uint32_t row, const struct type_context *context)
{
	if (member_owner(view->metadata, kind, row) == NONE)
		buffer_char(out, '?');
	else
		spell_member(out, view, kind, row, context);
}

enum {
	METHODS_PER_GROUP = 128
};

static uint64_t pack(struct reference target)
{
	return (uint64_t)target.kind << 32 | target.index;
}

static struct reference unpack(uint64_t key)
{
	return (struct reference){ key >> 32, (uint32_t)key };
}

static void write_target(struct buffer *out, const struct view *view, uint64_t key)
{
	struct reference target = unpack(key);
	const struct game *game = view->game;
	struct span literal;

	if (target.kind == REFERENCE_METHOD || target.kind == REFERENCE_SPEC) {
		struct spec spec = spec_of_reference(game, target);

		write_member(out, view, MEMBER_METHOD, spec.method, &spec.context);
	} else if (target.kind == REFERENCE_CLASS || target.kind == REFERENCE_TYPE) {
		spell_type(out, view, type_at_index(game, target.index), NULL, SPELL_FULL);
	} else if (target.kind == REFERENCE_FIELD || target.kind == REFERENCE_FIELD_DATA) {
		struct type owner = { 0 };
		uint32_t field = field_of_reference(game, target.index, &owner);
		struct type_context context = { .class_arguments = type_arguments(game, owner) };

		write_member(out, view, MEMBER_FIELD, field, &context);
	} else if (target.kind == REFERENCE_FIELD_ROW) {
		write_member(out, view, MEMBER_FIELD, target.index, NULL);
	} else if (target.kind == REFERENCE_LITERAL &&
	           metadata_literal(view->metadata, target.index, &literal)) {
		escape_json(out, literal);
	} else {
		buffer_char(out, '?');
	}
}

static void write_path(struct buffer *out, const struct view *view, uint64_t key)
{
	struct reference target = unpack(key);
	const struct game *game = view->game;
	enum member_kind kind = MEMBER_METHOD;
	uint32_t row = method_of_reference(game, target);
	struct type owner;

	if (target.kind == REFERENCE_LITERAL) {
		buffer_text(out, "literals/");
		names_write_literal(out, view, target.index);
	} else if (target.kind == REFERENCE_CLASS || target.kind == REFERENCE_TYPE) {
		kind = MEMBER_TYPE;
		row = type_definition(game, type_at_index(game, target.index));
	} else if (target.kind == REFERENCE_FIELD || target.kind == REFERENCE_FIELD_DATA) {
		kind = MEMBER_FIELD;
		row = field_of_reference(game, target.index, &owner);
	} else if (target.kind == REFERENCE_FIELD_ROW) {
		kind = MEMBER_FIELD;
		row = target.index;
	}
	if (member_image(view->metadata, kind, row) != NONE)
		names_write_path(out, view, kind, row);
}

void reference_write_target(struct buffer *out, const struct view *view, struct reference target)
{
	memo_write(out, view, write_target, pack(target));
}

void reference_write_path(struct buffer *out, const struct view *view, struct reference target)
{
	memo_write(out, view, write_path, pack(target));
}

static void prefetch_texts(const struct view *view, const struct references *references,
                           memo_writer *write)
{
	for (size_t i = 0; i < references->found.count; i++)
		memo_prefetch(view, write, pack(references->found.items[i].target));
}

void reference_write_body_line(struct buffer *out, const struct view *view, uint32_t method)
{
	const struct game *game = view->game;

	if (view->stable || !game->binary || !method_pointer_is_thunk(game, method))
		return;
	struct function body = thunks_body(game, function_of_method(game, method).key);

	if (body.key != NONE && game_is_wasm(game))
		line_uint(out, "body", body.key);
	else if (body.key != NONE)
		line_hex(out, "body", body.va);
}

/* The file of address/ that lists every method of a body. */
static void write_address_path(struct buffer *out, const struct view *view, uint32_t key)
{
	if (game_is_wasm(view->game)) {
		buffer_text(out, "address/function/");
		buffer_uint(out, key);
	} else {
		buffer_text(out, "address/rva/");
		buffer_hex(out, key);
	}
}

void reference_write_sharing(struct buffer *out, const struct view *view,
                             const struct code_reference *call)
{
	buffer_text(out, " (shared by ");
	buffer_uint(out, call->shared);
	buffer_text(out, " methods");
	if (call->target.index == NONE) {
		buffer_text(out, ": ");
		write_address_path(out, view, call->callee);
	}
	buffer_char(out, ')');
}

enum reference_line {
	LINE_STRING = REFERS_BY_SLOT, /* the lines before it are those of enum reference_way */
	LINE_USES,
};

static enum reference_line line_of(const struct code_reference *reference)
{
	if (reference->how != REFERS_BY_SLOT)
		return (enum reference_line)reference->how;
	return reference->target.kind == REFERENCE_LITERAL ? LINE_STRING : LINE_USES;
}

/*
 * What a stable view leaves out: which bodies the linker folds, and the types and methods that a
 * generic method's instantiations name, both change with code elsewhere in the game.
 */
static void drop_shifting(struct references *references, const struct game *game, uint32_t method)
{
	bool is_generic = instances_of_method(game, method).count;
	size_t kept = 0;

	for (size_t i = 0; i < references->found.count; i++) {
		const struct code_reference *reference = &references->found.items[i];

		if (!reference->shared && !(is_generic && line_of(reference) == LINE_USES))
			references->found.items[kept++] = *reference;
	}
	references->found.count = kept;
}

static void read_references(struct references *references, const struct view *view, uint32_t method)
{
	references_of_method(references, view->game, method);
	if (view->stable && references->found.count)
		drop_shifting(references, view->game, method);
}

void reference_write_lines(struct buffer *out, const struct view *view, uint32_t method)
{
	static const char *const keys[] = { "calls",  "virtual-calls", "runs",   "reads",
		                            "writes", "address-of",    "string", "uses" };
	const struct game *game = view->game;
	const char *obstacle = game->binary ? lift_unsupported_reason(game->binary) : NULL;
	struct references references = { 0 };

	if (obstacle) {
		if (method_pointer(game, method) || instances_of_method(game, method).count)
			line_text(out, "unread", obstacle);
		return;
	}
	line_text(out, "unread", method_absence(game, method));
	read_references(&references, view, method);
	references_drop_repeats(&references);
	prefetch_texts(view, &references, write_target);
	for (enum reference_line line = 0; line <= LINE_USES; line++)
		for (size_t i = 0; i < references.found.count && !out->failed; i++) {
			const struct code_reference *reference = &references.found.items[i];

			if (line_of(reference) != line)
				continue;
			line_begin(out, keys[line]);
			reference_write_target(out, view, reference->target);
			if (reference->shared)
				reference_write_sharing(out, view, reference);
			line_end(out);
		}
	if (references.unresolved && !view->stable)
		line_uint(out, "unresolved", references.unresolved);
	if (references.is_past_budget)
		line_text(out, "unread", "the code is too large or too tangled to be analysed");
	references_deinit(&references);
}

/* site, kind, target */
static void write_target_cells(struct buffer *out, const struct view *view,
                               const struct code_reference *reference)
{
	cell_address(out, view, reference->site);
	cell_word(out, reference_kind_name(reference));
	size_t start = out->size;

	reference_write_target(out, view, reference->target);
	cell_end(out, start);
}

/* targetpath, shared */
static void write_last_cells(struct buffer *out, const struct view *view,
                             const struct code_reference *reference)
{
	size_t start = out->size;

	if (reference->shared && reference->target.index == NONE)
		write_address_path(out, view, reference->callee);
	else
		reference_write_path(out, view, reference->target);
	cell_end(out, start);
	cell_uint(out, reference->shared ? reference->shared : NONE);
}

static void write_rows(struct buffer *out, const struct view *view, struct references *references,
                       uint32_t method)
{
	BUFFER_LOCAL(from, 512);
	BUFFER_LOCAL(path, 256);

	if (member_image(view->metadata, MEMBER_METHOD, method) == NONE)
		return;
	read_references(references, view, method);
	if (view->stable) /* without sites, the rest would be copies */
		references_drop_repeats(references);
	prefetch_texts(view, references, write_target);
	prefetch_texts(view, references, write_path);
	if (references->found.count) {
		cells_identity(&from, view, MEMBER_METHOD, method);
		cell_member(&from, view, MEMBER_METHOD, method, NULL);
		cell_path(&path, view, MEMBER_METHOD, method);
	}
	for (size_t i = 0; i < references->found.count && !out->failed; i++) {
		buffer_span(out, buffer_since(&from, 0));
		write_target_cells(out, view, &references->found.items[i]);
		buffer_span(out, buffer_since(&path, 0));
		write_last_cells(out, view, &references->found.items[i]);
		cells_end_row(out);
	}
	out->failed |= from.failed || path.failed;
}

static uint32_t count_groups(const struct view *view)
{
	return document_chunks(index_method_count(view), METHODS_PER_GROUP);
}

/* The methods of a group share their scratch space. */
static void write_group(struct buffer *out, const struct view *view, uint32_t group)
{
	struct range methods = document_rows(index_method_count(view), METHODS_PER_GROUP, group);
	struct references references = { 0 };

	for (uint32_t i = 0; i < methods.count && !out->failed; i++)
		write_rows(out, view, &references, methods.first + i);
	references_deinit(&references);
}

const struct index_table refs_table = {
	"refs.tsv",
	"image\ttoken\tfrom\tsite\tkind\ttarget\tpath\ttargetpath\tshared",
	count_groups,
	write_group,
	1,
};
