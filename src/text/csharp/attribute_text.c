#include "text/csharp/attribute_text.h"

#include "code/attributes/attribute_generator.h"
#include "game/types/definition.h"
#include "text/csharp/constant.h"
#include "text/csharp/modifiers.h"

struct writer {
	struct buffer *out;
	const struct view *view;
	const struct attributes *attributes;
	struct attribute_values values;
	size_t next;  /* the first value not yet written */
	size_t limit; /* on the text's size, because a small blob can name a long type many times */
	spell_notes notes;
};

static void read_values(struct writer *writer)
{
	attribute_values_read(writer->view->game, writer->attributes, &writer->values);
	attribute_generator_arguments(writer->view->game, writer->attributes, &writer->values);
	writer->limit = writer->out->size + 8 * LIMIT_ATTRIBUTES_SIZE;
	writer->notes |= writer->values.damaged ? NOTE_BAD_ATTRIBUTE : 0;
}

static bool is_past_limit(struct writer *writer)
{
	if (writer->out->size <= writer->limit)
		return false;
	writer->notes |= NOTE_BAD_ATTRIBUTE;
	return true;
}

/* The next value if it belongs to this attribute, else NULL. */
static const struct attribute_value *take_value(struct writer *writer, uint32_t position)
{
	const struct attribute_value *values = writer->values.list.items;

	while (writer->next < writer->values.list.count &&
	       values[writer->next].attribute < position)
		writer->next++;
	if (writer->next == writer->values.list.count ||
	    values[writer->next].attribute != position || is_past_limit(writer))
		return NULL;
	return &values[writer->next++];
}

static void write_value(struct writer *writer, const struct attribute_value *value);

static void write_array(struct writer *writer, const struct attribute_value *array)
{
	struct buffer *out = writer->out;
	const struct attribute_value *item;

	buffer_text(out, "new ");
	if (spell_keyword(array->type.code) || array->type.data != NONE)
		writer->notes |= spell_type(out, writer->view, array->type, NULL, SPELL_SHORT);
	else
		buffer_text(out, array->type.code == TYPE_TYPEOF ? "Type" : "object");
	buffer_text(out, "[] {");
	for (uint64_t i = 0; i < array->value.bits && (item = take_value(writer, array->attribute));
	     i++) {
		buffer_text(out, i ? ", " : " ");
		write_value(writer, item);
	}
	buffer_text(out, " }");
}

static void write_value(struct writer *writer, const struct attribute_value *value)
{
	struct buffer *out = writer->out;
	struct type type = value->type;

	switch (value->value.code) {
	case TYPE_UNKNOWN:
		buffer_char(out, '?');
		break;
	case TYPE_CLASS:
		buffer_text(out, "null");
		break;
	case TYPE_ARRAY:
		write_array(writer, value);
		break;
	case TYPE_TYPEOF:
		buffer_text(out, "typeof(");
		writer->notes |= spell_type(out, writer->view, type, NULL, SPELL_SHORT);
		buffer_char(out, ')');
		break;
	default:
		if (value->boxed && type.code == TYPE_UNKNOWN)
			type = (struct type){ .code = TYPE_OBJECT, .data = NONE };
		writer->notes |= constant_write(out, writer->view, type, &value->value);
	}
}

static void write_arguments(struct writer *writer, uint32_t position)
{
	struct buffer *out = writer->out;
	size_t start = out->size;

	if (position >= writer->values.decoded)
		buffer_text(out, "(?");
	for (const struct attribute_value *value; (value = take_value(writer, position));) {
		buffer_text(out, out->size == start ? "(" : ", ");
		if (value->role == ATTRIBUTE_FIELD || value->role == ATTRIBUTE_PROPERTY) {
			spell_name(out, writer->view,
			           value->role == ATTRIBUTE_FIELD ? COL_FIELD_NAME
			                                          : COL_PROPERTY_NAME,
			           value->member);
			buffer_text(out, " = ");
		}
		write_value(writer, value);
	}
	if (out->size != start)
		buffer_char(out, ')');
}

static void write_attribute(struct writer *writer, uint32_t position, const char *target)
{
	static const char suffix[] = "Attribute";
	struct buffer *out = writer->out;
	const struct game *game = writer->view->game;
	struct type type = attributes_type(game, writer->attributes, position);
	uint32_t definition = type_definition(game, type);
	bool is_open = type.code == TYPE_CLASS && definition_is_generic(game, definition);

	buffer_char(out, '[');
	buffer_text(out, target);
	size_t start = out->size;
	writer->notes |= is_open ? spell_definition_name(out, writer->view, definition, SPELL_SHORT)
	                         : spell_type(out, writer->view, type, NULL, SPELL_SHORT);
	struct span name = buffer_since(out, start);
	if (name.size > strlen(suffix) && span_ends_with(name, suffix) &&
	    !span_ends_with(name, ".Attribute"))
		out->size -= strlen(suffix);
	if (is_open) {
		struct spec constructor =
			attributes_constructor(game, writer->attributes, position);

		writer->notes |= spell_definition_arguments(out, writer->view, definition,
		                                            &constructor.context, SPELL_SHORT);
	}
	write_arguments(writer, position);
	buffer_char(out, ']');
}

spell_notes attribute_text_write_all(struct buffer *out, const struct view *view,
                                     const struct attributes *attributes,
                                     const struct attribute_format *format)
{
	if (attributes->row == NONE || attributes->damaged)
		return attributes->damaged ? NOTE_BAD_ATTRIBUTE : 0;
	struct writer writer = { .out = out, .view = view, .attributes = attributes };

	read_values(&writer);
	for (uint32_t i = 0; i < attributes->count && !is_past_limit(&writer); i++) {
		if (format->as_source &&
		    modifiers_replace(view->game, attributes_type(view->game, attributes, i)))
			continue;
		buffer_text(out, format->before);
		write_attribute(&writer, i, format->target);
		buffer_text(out, format->after);
	}
	attribute_values_deinit(&writer.values);
	return writer.notes;
}

spell_notes attribute_text_write(struct buffer *out, const struct view *view,
                                 const struct attributes *attributes, uint32_t position)
{
	struct writer writer = { .out = out, .view = view, .attributes = attributes };

	read_values(&writer);
	write_attribute(&writer, position, "");
	attribute_values_deinit(&writer.values);
	return writer.notes;
}

const char *attribute_text_of_flags(const struct game *game, enum member_kind kind, uint32_t row)
{
	if (kind == MEMBER_FIELD)
		return type_in_cell(game, COL_FIELD_TYPE, row).flags & FIELD_NOT_SERIALIZED
		               ? "NonSerialized"
		               : NULL;
	return kind == MEMBER_TYPE && (metadata_cell(game->metadata, COL_TYPE_FLAGS, row) &
	                               TYPE_FLAG_SERIALIZABLE)
	               ? "Serializable"
	               : NULL;
}
