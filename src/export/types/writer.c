#include "export/types/writer.h"

#include "export/dumper/quoting.h"
#include "game/types/definition.h"
#include "text/spelling/spell.h"

/* "int", "unsigned long long" */
static const char *writer_primitive(const struct game *game, enum type_code code)
{
	static const char *const names[] = {
		[TYPE_VOID] = "void",
		[TYPE_BOOL] = "_Bool",
		[TYPE_CHAR] = "unsigned short",
		[TYPE_SBYTE] = "signed char",
		[TYPE_BYTE] = "unsigned char",
		[TYPE_SHORT] = "short",
		[TYPE_USHORT] = "unsigned short",
		[TYPE_INT] = "int",
		[TYPE_UINT] = "unsigned int",
		[TYPE_LONG] = "long long",
		[TYPE_ULONG] = "unsigned long long",
		[TYPE_FLOAT] = "float",
		[TYPE_DOUBLE] = "double",
	};

	if (code == TYPE_INTPTR || code == TYPE_UINTPTR)
		code = (game->binary->pointer_size == 8 ? TYPE_LONG : TYPE_INT) +
		       (code == TYPE_UINTPTR);
	return names[code];
}

void writer_begin_title(const struct header_writer *writer, const struct record *record)
{
	const struct view *view = writer->view;

	buffer_text(writer->out, "\n/* ");
	size_t start = writer->out->size;
	if (record->kind == RECORD_ARRAY || record->type.code == TYPE_GENERIC)
		spell_type(writer->out, view, record->type, record->context, SPELL_FULL);
	else
		spell_definition(writer->out, view, type_definition(view->game, record->type), NULL,
		                 SPELL_FULL);
	if (record->kind == RECORD_ARRAY)
		buffer_text(writer->out, "[]");
	quoting_guard_names(writer->out, start);
}

void writer_begin_struct(struct header_writer *writer, const char *name, bool is_object)
{
	buffer_text(writer->out, "struct ");
	buffer_text(writer->out, name);
	buffer_text(writer->out, is_object ? " {\n\tvoid *klass;\n\tvoid *monitor;\n" : " {\n");
	c_names_restart(&writer->names);
}

/* NULL if the header has no name for it here. */
static const char *name_of(const struct header_writer *writer, const struct field_shape *shape)
{
	if (shape->primitive != TYPE_UNKNOWN && shape->primitive != TYPE_VOID)
		return writer_primitive(writer->view->game, shape->primitive);
	const struct record *record = type_catalog_find(writer->catalog, shape);
	if (record && (record->position < writer->defined_before ||
	               (shape->stars && record->kind != RECORD_ENUM)))
		return record->name;
	return shape->stars ? "void" : NULL;
}

bool writer_type(const struct header_writer *writer, struct type type,
                 const struct type_context *context)
{
	struct field_shape shape = shape_of(writer->view->game, type, context);
	const char *name = name_of(writer, &shape);

	buffer_text(writer->out, name ? name : "unsigned char");
	buffer_char(writer->out, ' ');
	for (unsigned i = 0; i < shape.stars; i++)
		buffer_char(writer->out, '*');
	return name;
}

void writer_field_name(struct header_writer *writer, uint32_t field, uint32_t position)
{
	struct span name = member_name(writer->view->metadata, MEMBER_FIELD, field);
	size_t start = writer->out->size;

	/* A field must not have a macro's name. Each try marks its name as taken, so the next gives
	 * another. */
	do {
		writer->out->size = start;
		shape_write_name(writer->out, &writer->names, name, position);
	} while (writer->catalog->macros.count && !writer->out->failed &&
	         map_get(&writer->catalog->macros, hash_bytes(buffer_since(writer->out, start))) !=
	                 MAP_ABSENT);
}

void writer_typedef(struct buffer *out, const char *kind, const char *tag, const char *name)
{
	buffer_text(out, "typedef ");
	buffer_text(out, kind);
	buffer_text(out, tag);
	buffer_char(out, ' ');
	buffer_text(out, name);
	buffer_text(out, ";\n");
}

static void write_value(struct buffer *out, const struct value *value)
{
	if (shape_fits_int(value)) {
		buffer_int(out, (int64_t)value->bits);
		return;
	}
	buffer_text(out, value_is_signed(value) ? "((long long)" : "(");
	buffer_hex(out, value->bits);
	buffer_text(out, value->code == TYPE_UINT ? "u)" : "ull)");
}

/* Those that an `int` holds, or else the others, as macros. False if there are none. */
static bool write_constants(const struct header_writer *writer, const struct record *record,
                            bool as_macros)
{
	const struct game *game = writer->view->game;
	uint32_t definition = type_definition(game, record->type);
	size_t start = writer->out->size;

	for (uint32_t i = 0; i < member_count(game->metadata, MEMBER_FIELD, definition); i++) {
		uint32_t field = member_at(game->metadata, MEMBER_FIELD, definition, i);
		struct value value;

		if (!record->more_names[i] || !shape_constant(game, field, &value) ||
		    shape_fits_int(&value) == as_macros)
			continue;
		buffer_text(writer->out, as_macros ? "#define " : "\t");
		buffer_text(writer->out, record->more_names[i]);
		buffer_text(writer->out, as_macros ? " " : " = ");
		write_value(writer->out, &value);
		buffer_text(writer->out, as_macros ? "\n" : ",\n");
	}
	return writer->out->size != start;
}

/* A C11 enum has the size of an `int`, so any other is named as its integer. */
void writer_enum(const struct header_writer *writer, const struct record *record)
{
	const struct game *game = writer->view->game;
	enum type_code code = definition_underlying(game, type_definition(game, record->type)).code;
	struct buffer *out = writer->out;

	writer_begin_title(writer, record);
	buffer_text(out, " */\n");
	size_t start = out->size;
	buffer_text(out, "enum ");
	buffer_text(out, record->name);
	buffer_text(out, " {\n");
	bool has_constants = write_constants(writer, record, false);
	buffer_text(out, "};\n");
	if (!has_constants)
		out->size = start;
	if (has_constants && code == TYPE_INT)
		writer_typedef(out, "enum ", record->name, record->name);
	else
		writer_typedef(out, writer_primitive(game, code), "", record->name);
	write_constants(writer, record, true);
}

void writer_array(struct header_writer *writer, const struct record *record)
{
	struct buffer *out = writer->out;

	writer_begin_title(writer, record);
	buffer_text(out, " */\n");
	writer_begin_struct(writer, record->name, true);
	buffer_text(out, "\tvoid *bounds;\n\t");
	buffer_text(out, writer_primitive(writer->view->game, TYPE_UINTPTR));
	buffer_text(out, " length;\n\t");
	writer_type(writer, record->type, record->context);
	buffer_text(out, "items[];\n};\n");
}
