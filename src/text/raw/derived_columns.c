/* The columns of tables/ that follow a pointer or spell out what a row names. */
#include "base/escape.h"
#include "base/limits.h"
#include "game/interop/marshalling.h"
#include "game/members/field.h"
#include "game/registration/structure.h"
#include "text/members/marshalling_lines.h"
#include "text/raw/tables.h"

void raw_derived_columns_write_reference(struct buffer *out, struct reference reference)
{
	static const char *const kinds[REFERENCE_KIND_COUNT] = {
		NULL, "class", "type", "method", "field", "literal", "spec", "fieldData",
	};

	cell_word(out, kinds[reference.kind]);
	cell_uint(out, reference.kind == REFERENCE_NONE ? NONE : reference.index);
}

static void write_encoded(struct buffer *out, const struct view *view, enum column column,
                          uint32_t row)
{
	struct reference reference = { REFERENCE_NONE, 0 };

	/* Version 16 goes through methodReferences. */
	if (view->metadata->version > V(16))
		reference = reference_decode(view->metadata,
		                             metadata_cell(view->metadata, column, row));
	raw_derived_columns_write_reference(out, reference);
}

static void derive_vtable(struct buffer *out, const struct view *view, uint32_t row)
{
	write_encoded(out, view, COL_VTABLE_REFERENCE, row);
}

static void derive_usage_pair(struct buffer *out, const struct view *view, uint32_t row)
{
	write_encoded(out, view, COL_USAGE_PAIR_REFERENCE, row);
}

/* The type, or unknown if it is only inferred: these tables have no column in which to mark a
 * guess. */
static struct type exact_type(const struct view *view, enum column column, uint32_t row)
{
	struct type type = type_in_cell(view->game, column, row);

	return type.inferred ? (struct type){ 0 } : type;
}

static void derive_field_ref(struct buffer *out, const struct view *view, uint32_t row)
{
	struct type owner;
	uint32_t field = field_of_reference(view->game, row, &owner);
	struct type_context context = { .class_arguments = type_arguments(view->game, owner) };

	if (field == NONE || owner.inferred) {
		buffer_text(out, "-\t-\t");
		return;
	}
	cell_member(out, view, MEMBER_FIELD, field, &context);
	cell_path(out, view, MEMBER_FIELD, field);
}

static void derive_winrt_name(struct buffer *out, const struct view *view, uint32_t row)
{
	size_t start = out->size;
	struct span name;

	if (marshalling_winrt_name(view->metadata, row, &name))
		escape_name(out, name);
	cell_end(out, start);
	cell_type(out, view, exact_type(view, COL_WINRT_TYPE, row));
}

static bool has_room(const struct buffer *out, size_t start)
{
	return !out->failed && out->size - start <= LIMIT_SPELLING_SIZE;
}

/* "int (float, long)": the result comes first. */
static void write_call_signature(struct buffer *out, const struct view *view, uint32_t row)
{
	size_t start = out->size;
	struct range types;

	metadata_range(view->metadata, COL_UNRESOLVED_START, COL_UNRESOLVED_COUNT, row,
	               SECTION_UNRESOLVED_TYPES, &types);
	for (uint32_t i = 0; i < types.count && has_room(out, start); i++) {
		if (i > 1)
			buffer_text(out, ", ");
		spell_type(out, view, exact_type(view, COL_UNRESOLVED_TYPE, types.first + i), NULL,
		           SPELL_FULL);
		if (!i)
			buffer_text(out, " (");
	}
	if (types.count)
		buffer_char(out, ')');
	cell_end(out, start);
}

static void derive_unresolved_call(struct buffer *out, const struct view *view, uint32_t row)
{
	write_call_signature(out, view, row);
	for (enum array_name stubs = ARRAY_UNRESOLVED_VIRTUAL_CALLS;
	     stubs <= ARRAY_UNRESOLVED_STATIC_CALLS; stubs++) {
		uint64_t pointer = array_at(game_array(view->game, stubs), row);
		cell_address(out, view, function_of_pointer(view->game, pointer, NULL).va);
	}
}

const struct raw_derived_columns *raw_derived_columns_of_section(enum section section)
{
	static const struct raw_derived_columns derived[SECTION_COUNT] = {
		[SECTION_VTABLES] = { "kind\tindex", derive_vtable },
		[SECTION_USAGE_PAIRS] = { "kind\tindex", derive_usage_pair },
		[SECTION_FIELD_REFS] = { "field\tpath", derive_field_ref },
		[SECTION_WINRT_NAMES] = { "nameText\ttypeText", derive_winrt_name },
		[SECTION_UNRESOLVED_CALLS] = { "signature\tvirtualStub\tinstanceStub\tstaticStub",
		                               derive_unresolved_call },
	};

	return derived[section].write ? &derived[section] : NULL;
}

/* What lies `offset` bytes past the row's pointer; `-` if that is NULL or not mapped. */
static void cell_pointee(struct buffer *out, const struct view *view, uint64_t pointer,
                         unsigned offset, unsigned width, bool in_hex)
{
	uint64_t value = binary_uint(view->game->binary, pointer + offset, width);

	if (!pointer || !binary_is_mapped(view->game->binary, pointer + offset, width))
		cell_none(out);
	else if (in_hex)
		raw_cell_hex(out, value);
	else
		raw_cell_int(out, (int32_t)value);
}

static void derive_type(struct buffer *out, const struct view *view, uint32_t row)
{
	uint64_t pointer = game_array_word(view->game, ARRAY_TYPES, row, 0);
	unsigned word = view->game->binary->pointer_size;

	cell_pointee(out, view, pointer, 0, word, true);
	cell_pointee(out, view, pointer, word, 2, true);
	cell_pointee(out, view, pointer, word + 2, 1, true);
	cell_pointee(out, view, pointer, word + 3, 1, true);
	cell_type(out, view, type_at_va(view->game, pointer));
}

static void derive_generic_class(struct buffer *out, const struct view *view, uint32_t row)
{
	uint64_t pointer = game_array_word(view->game, ARRAY_GENERIC_CLASSES, row, 0);
	unsigned word = view->game->binary->pointer_size;
	bool names_a_type = view->game->version >= V(27);

	cell_pointee(out, view, pointer, 0, names_a_type ? word : 4, names_a_type);
	cell_pointee(out, view, pointer, word, word, true);
	cell_type(out, view,
	          (struct type){ .data = pointer, .code = pointer ? TYPE_GENERIC : TYPE_UNKNOWN });
}

static void derive_generic_inst(struct buffer *out, const struct view *view, uint32_t row)
{
	uint64_t pointer = game_array_word(view->game, ARRAY_GENERIC_INSTS, row, 0);
	struct arguments arguments = arguments_at_va(view->game, pointer);
	unsigned word = view->game->binary->pointer_size;

	cell_pointee(out, view, pointer, 0, 4, false);
	cell_pointee(out, view, pointer, word, word, true);
	size_t start = out->size;
	for (uint32_t i = 0; i < arguments.count && has_room(out, start); i++) {
		if (i)
			buffer_text(out, ", ");
		spell_type(out, view, arguments_type(view->game, arguments, i), NULL, SPELL_FULL);
	}
	cell_end(out, start);
}

static void derive_field_offsets(struct buffer *out, const struct view *view, uint32_t row)
{
	size_t start = out->size;
	uint32_t offset;

	for (uint32_t i = 0;
	     i < member_count(view->metadata, MEMBER_FIELD, row) &&
	     field_stored_offset(view->game, member_at(view->metadata, MEMBER_FIELD, row, i),
	                         &offset);
	     i++) {
		if (i)
			buffer_char(out, ',');
		buffer_hex(out, offset);
	}
	cell_end(out, start);
}

static void derive_sizes(struct buffer *out, const struct view *view, uint32_t row)
{
	for (unsigned offset = 0; offset < 16; offset += 4)
		cell_pointee(out, view, game_array_word(view->game, ARRAY_TYPE_SIZES, row, 0),
		             offset, 4, false);
}

static void cell_guid(struct buffer *out, const struct view *view, uint64_t va)
{
	size_t start = out->size;

	marshalling_lines_spell_guid(out, view->game->binary, va);
	cell_end(out, start);
}

static void derive_guid(struct buffer *out, const struct view *view, uint32_t row)
{
	cell_guid(out, view, game_array_word(view->game, ARRAY_GUIDS, row, 0));
}

static void derive_interop(struct buffer *out, const struct view *view, uint32_t row)
{
	cell_guid(out, view, game_array_word(view->game, ARRAY_INTEROP, row, MARSHALLING_GUID));
	cell_type(out, view,
	          type_at_va(view->game, game_array_word(view->game, ARRAY_INTEROP, row,
	                                                 MARSHALLING_PART_COUNT)));
}

static void derive_factory(struct buffer *out, const struct view *view, uint32_t row)
{
	cell_type(
		out, view,
		type_at_va(view->game, game_array_word(view->game, ARRAY_WINRT_FACTORIES, row, 0)));
}

static void derive_eager_usage(struct buffer *out, const struct view *view, uint32_t row)
{
	cell_pointee(out, view, game_array_word(view->game, ARRAY_EAGER_USAGES, row, 0), 0,
	             view->game->binary->pointer_size, true);
}

static void derive_module(struct buffer *out, const struct view *view, uint32_t row)
{
	const struct game *game = view->game;
	struct array arrays[MODULE_ARRAY_NAME_COUNT] = { 0 };
	size_t start = out->size;
	struct span name;

	structure_read(&module_layout, game->version, game->binary,
	               game_array_word(view->game, ARRAY_MODULES, row, 0), arrays);
	if (binary_cstring(game->binary, arrays[MODULE_NAME].va, LIMIT_NAME_SIZE, &name))
		escape_name(out, name);
	cell_end(out, start);
	cell_address(out, view, arrays[MODULE_DEBUGGER_METADATA].va);
	cell_address(out, view, arrays[MODULE_INITIALIZER].va);
}

const struct raw_derived_columns *raw_derived_columns_of_array(enum array_name array)
{
	static const struct raw_derived_columns derived[ARRAY_NAME_COUNT] = {
		[ARRAY_TYPES] = { "data\tflags\tcode\tbits\ttypeText", derive_type },
		[ARRAY_GENERIC_CLASSES] = { "definition\tclassInst\ttypeText",
		                            derive_generic_class },
		[ARRAY_GENERIC_INSTS] = { "count\targuments\targumentsText", derive_generic_inst },
		[ARRAY_FIELD_OFFSETS] = { "offsets", derive_field_offsets },
		[ARRAY_TYPE_SIZES] = { "instanceSize\tnativeSize\tstaticSize\tthreadStaticSize",
		                       derive_sizes },
		[ARRAY_GUIDS] = { "guidText", derive_guid },
		[ARRAY_INTEROP] = { "guidText\ttypeText", derive_interop },
		[ARRAY_WINRT_FACTORIES] = { "typeText", derive_factory },
		[ARRAY_EAGER_USAGES] = { "target", derive_eager_usage },
		[ARRAY_MODULES] = { "name\tdebuggerMetadata\tmoduleInitializer", derive_module },
	};

	return derived[array].write ? &derived[array] : NULL;
}
