#include "base/escape.h"
#include "export/dumper/dump/dump.h"
#include "export/dumper/pointers.h"
#include "export/dumper/quoting.h"
#include "game/members/field.h"
#include "game/members/property.h"
#include "game/types/definition.h"
#include "text/csharp/modifiers.h"

/* The format is older than `private protected`, and its readers expect one word there. */
static const char *const access_words[] = {
	"",        "private ", "internal ", "internal ", "protected ", "protected internal ",
	"public ", "",
};

static void write_initial_value(struct dump *dump, struct type type, enum constant_status status,
                                const struct value *value)
{
	if (status == CONSTANT_FOUND) {
		buffer_text(dump->out, " = ");
		dump_value(dump, type, value);
	}
	dump->notes |= status == CONSTANT_DAMAGED ? NOTE_BAD_VALUE : 0;
}

static void write_data_offset(struct dump *dump, uint32_t row)
{
	const struct metadata *metadata = dump->view->metadata;
	struct span heap = metadata->tables[SECTION_DEFAULT_DATA].bytes;
	uint32_t offset = metadata_cell(metadata, COL_FIELD_DEFAULT_DATA,
	                                field_default_row(dump->view->game, row));

	if (offset >= heap.size)
		return;
	buffer_text(dump->out, " /*Metadata offset 0x");
	buffer_hex_upper(dump->out, (uint64_t)(heap.data - metadata->file.data) + offset, 1);
	buffer_text(dump->out, "*/");
}

static uint32_t shown_offset(const struct game *game, uint32_t row, uint32_t owner,
                             const struct field *field)
{
	uint32_t stored;

	/* For a thread-static field and a field of a generic type, the format shows the stored
	 * number although it is no plain offset. */
	if (field->storage == STORAGE_THREAD || definition_is_generic(game, owner))
		return field_stored_offset(game, row, &stored) ? stored : NONE;
	return field->offset;
}

void dump_field(struct dump *dump, uint32_t row)
{
	const struct game *game = dump->view->game;
	uint32_t owner = member_owner(game->metadata, MEMBER_FIELD, row);
	struct field field = field_at(game, row);
	struct type type = field.type;
	struct value value;

	dump_attributes(dump, MEMBER_FIELD, row);
	buffer_char(dump->out, '\t');
	buffer_text(dump->out, access_words[type.flags & ACCESS_MASK]);
	if (type.flags & (FIELD_CONST | FIELD_STATIC))
		buffer_text(dump->out, type.flags & FIELD_CONST ? "const " : "static ");
	if (type.flags & FIELD_READONLY)
		buffer_text(dump->out, "readonly ");
	dump_type(dump, type);
	buffer_char(dump->out, ' ');
	dump_name(dump, COL_FIELD_NAME, row);
	if (field_has_data(game, row)) {
		write_data_offset(dump, row);
	} else {
		/* An enum's own constants are written as numbers. With the enum as their type, each
		 * would be written as its own name. */
		bool is_own = type_definition(game, type) == owner;
		write_initial_value(dump, is_own ? (struct type){ .code = TYPE_OBJECT } : type,
		                    field_constant(game, row, &value), &value);
	}
	buffer_char(dump->out, ';');
	if (type.has_flags && !(type.flags & FIELD_CONST)) {
		buffer_text(dump->out, " // 0x");
		buffer_hex_upper(dump->out, shown_offset(game, row, owner, &field), 1);
	}
	dump_end_line(dump);
}

/* An internal call is not `extern` here. */
static void write_modifiers(struct dump *dump, uint32_t method)
{
	uint32_t flags = metadata_cell(dump->view->metadata, COL_METHOD_FLAGS, method);

	buffer_char(dump->out, '\t');
	buffer_text(dump->out, access_words[flags & ACCESS_MASK]);
	if (flags & METHOD_STATIC)
		buffer_text(dump->out, "static ");
	buffer_text(dump->out, modifiers_inheritance(flags));
	if (flags & METHOD_PINVOKE)
		buffer_text(dump->out, "extern ");
}

void dump_property(struct dump *dump, uint32_t row)
{
	struct property property = property_at(dump->view->game, row);

	dump_attributes(dump, MEMBER_PROPERTY, row);
	write_modifiers(dump, property.getter == NONE ? property.setter : property.getter);
	dump_type(dump, property.type);
	buffer_char(dump->out, ' ');
	dump_name(dump, COL_PROPERTY_NAME, row);
	buffer_text(dump->out, " { ");
	if (property.getter != NONE)
		buffer_text(dump->out, "get; ");
	if (property.setter != NONE)
		buffer_text(dump->out, "set; ");
	buffer_char(dump->out, '}');
	dump_end_line(dump);
}

static void write_parameter(struct dump *dump, const struct parameters *parameters,
                            uint32_t position)
{
	static const char *const directions[2][4] = {
		{ "", "[In] ", "[Out] ", "[In] [Out] " },
		{ "ref ", "in ", "out ", "ref " },
	};
	const struct game *game = dump->view->game;
	struct type type =
		type_required(game, parameters_type(game->metadata, parameters, position));
	struct span name;
	struct value value;

	if (type.byref || (type.flags & (PARAMETER_IN | PARAMETER_OUT)))
		buffer_text(dump->out,
		            directions[type.byref][type.flags & (PARAMETER_IN | PARAMETER_OUT)]);
	dump_type(dump, type);
	buffer_char(dump->out, ' ');
	size_t start = dump->out->size;
	if (!parameters_name(game->metadata, parameters, position, &name)) {
		name = span_of("?");
		dump->notes |= NOTE_BAD_NAME;
	}
	escape_name(dump->out, name);
	quoting_guard_names(dump->out, start);
	if (!type.has_flags || (type.flags & PARAMETER_HAS_DEFAULT))
		write_initial_value(
			dump, type,
			parameter_default(game, parameters_row(parameters, position), &value),
			&value);
}

/* Writes the address and slot. Without the binary the address is left out, because -1 would claim
 * that there is no code. */
static void write_place(struct dump *dump, uint32_t method, bool is_abstract)
{
	const struct game *game = dump->view->game;
	uint32_t slot = metadata_cell(game->metadata, COL_METHOD_SLOT, method);

	if (!game->binary && slot == NONE)
		return;
	buffer_text(dump->out, "\t//");
	if (game->binary) {
		uint32_t rva = is_abstract ? 0 : rva_of_method(game, method);
		buffer_char(dump->out, ' ');
		dump_address(dump, rva);
		if (!rva && method_pointer_is_damaged(game, method))
			dump->notes |= NOTE_BAD_POINTER;
	}
	if (slot != NONE) {
		buffer_text(dump->out, " Slot: ");
		buffer_uint(dump->out, slot);
	}
	buffer_char(dump->out, '\n');
}

void dump_method(struct dump *dump, uint32_t method)
{
	const struct view *view = dump->view;
	struct buffer *out = dump->out;
	struct parameters parameters = parameters_of(view->metadata, method);
	struct type result = type_required(view->game, parameters.return_type);
	bool is_abstract =
		metadata_cell(view->metadata, COL_METHOD_FLAGS, method) & METHOD_ABSTRACT;

	buffer_char(out, '\n');
	dump_attributes(dump, MEMBER_METHOD, method);
	write_place(dump, method, is_abstract);
	write_modifiers(dump, method);
	if (result.byref)
		buffer_text(out, "ref ");
	dump_type(dump, result);
	buffer_char(out, ' ');
	size_t start = out->size;
	dump->notes |= spell_method_name(out, view, method, NULL, SPELL_SHORT);
	quoting_guard_names(out, start);
	buffer_char(out, '(');
	for (uint32_t i = 0; i < parameters.count && !parameters.damaged; i++) {
		if (i)
			buffer_text(out, ", ");
		parameters.damaged = out->size - start > 4 * LIMIT_SPELLING_SIZE;
		if (!parameters.damaged)
			write_parameter(dump, &parameters, i);
	}
	if (parameters.damaged) {
		buffer_char(out, '?');
		dump->notes |= NOTE_BAD_RANGE;
	}
	buffer_text(out, is_abstract ? ");" : ") { }");
	dump_end_line(dump);
}
