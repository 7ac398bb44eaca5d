#include "export/symbols/name.h"

#include "base/hash.h"
#include "export/dumper/labels.h"
#include "game/interop/callback.h"
#include "game/members/field.h"
#include "game/runtime/usage_slots.h"
#include "text/spelling/function_label.h"
#include "text/xref/reference_text.h"

enum {
	LITERAL_BYTES = 48 /* that a slot's name shows */
};

struct symbol_hints {
	bool *is_overloaded;  /* by method */
	struct map callbacks; /* the method of each wrapper */
};

static bool examine_method(struct symbol_hints *hints, const struct game *game, uint32_t method,
                           struct map *names)
{
	uint32_t *first =
		map_slot(names, hash_bytes(member_name(game->metadata, MEMBER_METHOD, method)));

	if (!first)
		return false;
	if (*first == MAP_ABSENT)
		*first = method;
	else
		hints->is_overloaded[*first] = hints->is_overloaded[method] = true;
	for (uint32_t i = callback_count(game, method); i--;) {
		uint32_t *owner = map_slot(&hints->callbacks, callback_at(game, method, i).wrapper);
		if (!owner)
			return false;
		*owner = method;
	}
	return true;
}

struct symbol_hints *symbol_hints_create(const struct game *game)
{
	const struct metadata *metadata = game->metadata;
	struct symbol_hints *hints = memory_new(struct symbol_hints, 1);
	struct map names = { 0 };

	if (!hints)
		return NULL;
	hints->is_overloaded = memory_new(bool, metadata_count(metadata, SECTION_METHODS));
	bool fits = hints->is_overloaded;
	for (uint32_t type = 0; fits && type < metadata_count(metadata, SECTION_TYPES); type++) {
		map_clear(&names);
		for (uint32_t i = 0; fits && i < member_count(metadata, MEMBER_METHOD, type); i++)
			fits = examine_method(hints, game,
			                      member_at(metadata, MEMBER_METHOD, type, i), &names);
	}
	map_deinit(&names);
	if (fits)
		return hints;
	symbol_hints_destroy(hints);
	return NULL;
}

void symbol_hints_destroy(struct symbol_hints *hints)
{
	if (!hints)
		return;
	free(hints->is_overloaded);
	map_deinit(&hints->callbacks);
	free(hints);
}

static void write_method(struct buffer *out, const struct view *view,
                         const struct symbol_hints *hints, struct reference reference)
{
	uint32_t method = method_of_reference(view->game, reference);

	if (member_owner(view->metadata, MEMBER_METHOD, method) == NONE) {
		buffer_text(out, "unknown");
		return;
	}
	labels_write_method(out, view, reference);
	if (!hints->is_overloaded[method])
		return;
	struct parameters parameters = parameters_of(view->metadata, method);
	buffer_char(out, '(');
	spell_parameter_types(out, view, &parameters, NULL, SPELL_SHORT);
}

/* The method that a function is or leads to. */
static struct reference method_of(const struct game *game, const struct symbol_hints *hints,
                                  const struct symbol *symbol)
{
	switch (symbol->role) {
	case ROLE_METHOD:
	case ROLE_THUNK:
		return (struct reference){ REFERENCE_METHOD, symbol->row };
	case ROLE_INSTANCE:
	case ROLE_INSTANCE_THUNK:
		return (struct reference){ REFERENCE_SPEC, instance_at(game, symbol->row).spec };
	case ROLE_CALLBACK:
		return (struct reference){ REFERENCE_METHOD,
			                   map_get(&hints->callbacks, symbol->row) };
	default:
		return (struct reference){ REFERENCE_NONE, NONE };
	}
}

static void write_function(struct buffer *out, const struct view *view,
                           const struct symbol_hints *hints, const struct symbol *symbol)
{
	struct function_entry entry = symbol_entry(symbol);
	struct reference method = method_of(view->game, hints, symbol);

	if (entry.role <= ROLE_INSTANCE &&
	    (symbol->is_behind_thunk || !function_lookup_is_thunk(view->game, entry))) {
		write_method(out, view, hints, method);
		return;
	}
	struct subject subject = function_label_subject(view, entry, false);
	buffer_text(out, subject.purpose);
	if (method.index != NONE) {
		buffer_char(out, '.');
		write_method(out, view, hints, method);
	} else if (subject.row != NONE) {
		buffer_char(out, '.');
		function_label_write_name(out, view, &subject);
	} else if (entry.role == ROLE_INITIALIZER) {
		buffer_char(out, '.');
		spell_name(out, view, COL_IMAGE_NAME, entry.row);
	} else {
		buffer_char(out, '_');
		buffer_uint(out, entry.row);
	}
}

/* The start of a literal as a name. Characters that plain_name_write() would read as parts of a
 * type become spaces. */
static void write_literal(struct buffer *out, const struct view *view, uint32_t literal)
{
	struct span text = SPAN_EMPTY;

	metadata_literal(view->metadata, literal, &text);
	text = span_first(text, LITERAL_BYTES);
	BUFFER_LOCAL(words, LITERAL_BYTES);
	for (size_t i = 0; i < text.size; i++)
		buffer_char(&words, strchr("[*.:", text.data[i]) ? ' ' : (char)text.data[i]);
	plain_name_write(out, buffer_since(&words, 0), PLAIN_SYMBOL); /* `_` if it has none */
}

static void write_field(struct buffer *out, const struct view *view, uint32_t field_ref)
{
	struct type owner;
	uint32_t field = field_of_reference(view->game, field_ref, &owner);

	labels_write_type(out, view, owner);
	buffer_char(out, '.');
	spell_name(out, view, COL_FIELD_NAME, field);
}

static void write_slot(struct buffer *out, const struct view *view,
                       const struct symbol_hints *hints, struct reference target)
{
	static const char *const prefixes[REFERENCE_KIND_COUNT] = {
		[REFERENCE_NONE] = "slot.",      [REFERENCE_CLASS] = "class.",
		[REFERENCE_TYPE] = "type.",      [REFERENCE_METHOD] = "method.",
		[REFERENCE_FIELD] = "field.",    [REFERENCE_SPEC] = "method.",
		[REFERENCE_LITERAL] = "string.", [REFERENCE_FIELD_DATA] = "data.",
	};

	buffer_text(out, prefixes[target.kind]);
	if (target.kind == REFERENCE_LITERAL)
		write_literal(out, view, target.index);
	else if (target.kind == REFERENCE_METHOD || target.kind == REFERENCE_SPEC)
		write_method(out, view, hints, target);
	else if (target.kind == REFERENCE_CLASS || target.kind == REFERENCE_TYPE)
		labels_write_type(out, view, type_at_index(view->game, target.index));
	else
		write_field(out, view, target.index);
}

void symbol_write_name(struct buffer *out, const struct view *view,
                       const struct symbol_table *table, const struct symbol *symbol,
                       enum plain_style style)
{
	BUFFER_LOCAL(spelled, 1024);

	if (symbol->role == SYMBOL_SLOT)
		write_slot(&spelled, view, table->hints,
		           usage_slots_at(view->game, symbol->row).reference);
	else
		write_function(&spelled, view, table->hints, symbol);
	plain_name_write(out, buffer_since(&spelled, 0), style);
	out->failed |= spelled.failed;
	if (symbol->ordinal > 1) {
		buffer_char(out, '.');
		buffer_uint(out, symbol->ordinal);
	}
}

void symbol_write_meaning(struct buffer *out, const struct view *view, const struct symbol *symbol)
{
	if (symbol->role == SYMBOL_SLOT) {
		reference_write_target(out, view,
		                       usage_slots_at(view->game, symbol->row).reference);
		return;
	}
	struct found_function place;
	if (function_lookup_at(view->game, symbol->key, &place))
		function_label_write(out, view, &place);
}
