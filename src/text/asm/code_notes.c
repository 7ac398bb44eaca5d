#include "text/asm/code_notes.h"

#include "base/escape.h"
#include "binary/strings.h"
#include "code/functions/helpers.h"
#include "game/runtime/usage_slots.h"
#include "text/spelling/function_label.h"
#include "text/xref/reference_text.h"

enum {
	NOTE_COLUMN = 56,
	/* Shorter runs of letters turn up in any data. */
	SHORTEST_STRING = 3,
	LONGEST_STRING = 512,
	/* A wide access, or the call of a function that no table lists, can have many. */
	TARGET_LIMIT = 8,
};

void code_notes_begin(struct code_notes *notes, struct analysis_subject subject)
{
	const struct game *game = notes->view->game;

	references_of_body(&notes->references, game, subject);
	sites_find(&notes->sites, game, subject.function, 0, ANALYSE_REFERENCES);
	sites_add_unreachable(&notes->sites, game, subject.function);
	notes->next_site = notes->next_reference = 0;
}

void code_notes_deinit(struct code_notes *notes)
{
	references_deinit(&notes->references);
	sites_deinit(&notes->sites);
}

void code_notes_open(struct buffer *out, size_t line)
{
	static const char spaces[NOTE_COLUMN + 1] =
		"                                                        ";

	buffer_bytes(out, spaces, NOTE_COLUMN - MINIMUM(out->size - line, NOTE_COLUMN - 1));
	buffer_text(out, "; ");
}

/* What comes next of the instruction at `address`, or NULL. */
static const struct site *peek_site(struct code_notes *notes, uint64_t address)
{
	for (; notes->next_site < notes->sites.found.count; notes->next_site++) {
		const struct site *site = &notes->sites.found.items[notes->next_site];

		if (site->address >= address)
			return site->address == address ? site : NULL;
	}
	return NULL;
}

uint64_t code_notes_data_size(struct code_notes *notes, uint64_t site)
{
	const struct site *next = peek_site(notes, site);

	return next && next->kind == SITE_DATA ? next->size : 0;
}

static void write_slot_content(struct buffer *out, const struct view *view, struct reference target)
{
	buffer_text(out, target.kind == REFERENCE_TYPE ? "typeof(" : "");
	reference_write_target(out, view, target);
	buffer_text(out, target.kind == REFERENCE_TYPE ? ")" : "");
}

static bool write_slot(struct buffer *out, const struct view *view, size_t line, uint64_t va,
                       const char *prefix)
{
	struct reference target;

	if (!usage_slots_find(view->game, va, &target))
		return false;
	code_notes_open(out, line);
	buffer_text(out, prefix);
	write_slot_content(out, view, target);
	return true;
}

static void write_string(struct buffer *out, const struct view *view, size_t line, uint64_t va)
{
	struct span text;

	if (!strings_read(view->game->binary, va, &text) || text.size < SHORTEST_STRING ||
	    text.size > LONGEST_STRING)
		return;
	code_notes_open(out, line);
	buffer_char(out, 'c');
	escape_json(out, text);
}

static void write_load(struct buffer *out, const struct view *view, size_t line, uint64_t va)
{
	if (write_slot(out, view, line, va, ""))
		return;
	struct span import = helpers_import_at(view->game, va);

	if (import.size)
		code_notes_open(out, line);
	escape_name(out, import);
}

static void write_address(struct code_notes *notes, struct buffer *out, size_t line, uint64_t va)
{
	const struct view *view = notes->view;
	struct found_function place = { .function = body_of_call(view->game, va) };

	if (write_slot(out, view, line, va, "&"))
		return;
	place.entries = function_index_find(view->game, place.function.key, ROLE_COUNT - 1);
	if (!place.entries.count) {
		write_string(out, view, line, va);
		return;
	}
	code_notes_open(out, line);
	buffer_char(out, '&');
	function_label_write(out, view, &place);
}

/* The rows of the references that the instruction at `address` makes. */
static struct range take_references(struct code_notes *notes, uint64_t address)
{
	const struct code_reference *found = notes->references.found.items;
	size_t count = notes->references.found.count;

	while (notes->next_reference < count && found[notes->next_reference].site < address)
		notes->next_reference++;
	struct range rows = { (uint32_t)notes->next_reference, 0 };

	for (; notes->next_reference < count && found[notes->next_reference].site == address;
	     notes->next_reference++)
		rows.count++;
	return rows;
}

/* One instruction's line, and what its code refers to. */
struct noted_line {
	struct code_notes *notes;
	struct buffer *out;
	size_t start;
	struct range references;
};

/* With a `callee`, only its own methods count. False if there is no such reference. */
static bool write_references(const struct noted_line *line, enum reference_way how,
                             const char *prefix, const char *separator, const struct owners *callee)
{
	const struct view *view = line->notes->view;
	unsigned count = 0;

	for (uint32_t i = 0; i < line->references.count && count <= TARGET_LIMIT; i++) {
		const struct code_reference *reference =
			&line->notes->references.found.items[line->references.first + i];
		uint32_t row = reference->target.index;

		if (reference->how != how || reference->is_indirect ||
		    (callee && row != NONE && !owners_include(*callee, row)))
			continue;
		if (!count)
			code_notes_open(line->out, line->start);
		buffer_text(line->out, count ? separator : prefix);
		if (count++ == TARGET_LIMIT)
			buffer_text(line->out, "...");
		else
			write_slot_content(line->out, view, reference->target);
		if (how == REFERS_BY_CALL && row == NONE)
			reference_write_sharing(line->out, view, reference);
	}
	return count;
}

/* One that the references do not name. */
static void write_other_call(const struct noted_line *line, const struct site *call,
                             struct function callee, struct owners owners)
{
	const struct view *view = line->notes->view;
	const struct game *game = view->game;
	struct buffer *out = line->out;
	struct helper helper = helpers_find(game, call->value, line->notes->sites.pic_base);
	struct found_function place = { .entries = function_index_find(
						game, body_of_call(game, call->value).key,
						ROLE_COUNT - 1) };

	if (!place.entries.count && owners.count)
		function_lookup_at(game, callee.key, &place);
	if (owners.may_be_runtime) {
		code_notes_open(out, line->start);
		buffer_text(out, "does nothing");
	} else if (place.entries.count) {
		code_notes_open(out, line->start);
		function_label_write(out, view, &place);
	} else if (helper.name.size) {
		code_notes_open(out, line->start);
		buffer_text(out, helper.is_exception ? "creates " : "");
		escape_name(out, helper.name);
	} else {
		write_references(line, REFERS_BY_CALL, "calls ", ", ", NULL);
	}
	/* Only here does a WebAssembly constant show that it is an address. */
	if (game_is_wasm(game) && call->argument_kind == ARGUMENT_NUMBER &&
	    !(helper.fills_slot && write_slot(out, view, line->start, call->argument, "&")) &&
	    !binary_uint(game->binary, call->argument - 1, 1))
		write_string(out, view, line->start, call->argument);
}

static void write_call(const struct noted_line *line, const struct site *call)
{
	struct owners owners;
	struct function callee = owners_of_call(line->notes->view->game, call->value,
	                                        line->notes->sites.pic_base, &owners);

	if (!owners.count || !write_references(line, REFERS_BY_CALL, "", " or ", &owners))
		write_other_call(line, call, callee, owners);
}

void code_notes_write(struct code_notes *notes, struct buffer *out, size_t start, uint64_t address)
{
	const struct binary *binary = notes->view->game->binary;
	struct noted_line line = { notes, out, start, take_references(notes, address) };
	/* Code that is not position-independent has its addresses as constants. */
	bool has_fixed_base = binary->base && !binary->is_dump;
	size_t bare_size = out->size;
	bool is_direct_call = false;

	for (const struct site *site; (site = peek_site(notes, address)); notes->next_site++) {
		if (site->kind == SITE_LOAD && site->size % binary->pointer_size == 0)
			for (uint32_t at = 0; at < MINIMUM(site->size, IR_REGISTER_SIZE);
			     at += binary->pointer_size)
				write_load(out, notes->view, start, site->value + at);
		else if (site->kind == SITE_ADDRESS ||
		         (site->kind == SITE_CONSTANT && has_fixed_base))
			write_address(notes, out, start, site->value);
		else if (site->kind == SITE_CALL)
			write_call(&line, site);
		is_direct_call |= site->kind == SITE_CALL;
	}
	/* From a generic context, or from one of several slots */
	if (!is_direct_call && out->size == bare_size)
		write_references(&line, REFERS_BY_SLOT, "", " or ", NULL);
	if (!is_direct_call)
		write_references(&line, REFERS_BY_CALL, "", " or ", NULL);
	write_references(&line, REFERS_BY_VTABLE, "virtual ", " or ", NULL);
	write_references(&line, REFERS_BY_READ, "reads ", ", ", NULL);
	write_references(&line, REFERS_BY_WRITE, "writes ", ", ", NULL);
	write_references(&line, REFERS_BY_ADDRESS, "address of ", ", ", NULL);
}
