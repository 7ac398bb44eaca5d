#include "export/dll/attributes/arguments.h"

#include "export/dll/attributes/type_name.h"
#include "export/dll/constants.h"
#include "game/members/property.h"

enum {
	TAG_TYPE = 0x50,
	TAG_BOXED = 0x51,
	NULL_TEXT = 0xff,
};

/* One of the few types that an argument can have. */
struct argument_type {
	/* TYPE_BOOL to TYPE_STRING, TYPE_TYPEOF or TYPE_OBJECT; TYPE_UNKNOWN for any other type. */
	enum type_code code;
	struct type enumeration; /* if `code` is that of its integer */
	bool is_array;           /* of such elements */
};

struct argument_writer {
	struct buffer *out;
	struct stub *stub;
	struct argument_list rest;
};

static struct argument_type scalar_type(const struct game *game, struct type type)
{
	if (blob_primitive_size(type.code) || type.code == TYPE_STRING ||
	    type.code == TYPE_OBJECT || type.code == TYPE_TYPEOF)
		return (struct argument_type){ .code = type.code };
	uint32_t definition = type_definition(game, type);
	if (definition_is(game, definition, "System", "Type"))
		return (struct argument_type){ .code = TYPE_TYPEOF };
	enum type_code integer = definition_underlying(game, definition).code;
	if (blob_primitive_size(integer))
		return (struct argument_type){ .code = integer, .enumeration = type };
	return (struct argument_type){ .code = TYPE_UNKNOWN };
}

static struct argument_type declared_type(const struct game *game, struct type type,
                                          const struct type_context *context)
{
	type = type_substitute(game, type, &context);
	if (type.code != TYPE_ARRAY)
		return scalar_type(game, type);
	struct argument_type array =
		scalar_type(game, type_substitute(game, type_element(game, type), &context));
	array.is_array = true;
	return array;
}

/* What a value is boxed as. A null is written as a string. */
static struct argument_type own_type(const struct game *game, const struct attribute_value *value)
{
	enum type_code code = value->value.code;

	if (code == TYPE_ARRAY) {
		struct argument_type array = scalar_type(game, value->type);

		array.is_array = true;
		return array;
	}
	if (blob_primitive_size(code) && value->type.code != TYPE_UNKNOWN)
		return scalar_type(game, value->type);
	return (struct argument_type){ .code = code == TYPE_CLASS ? TYPE_STRING : code };
}

static bool write_tag(struct argument_writer *writer, struct argument_type type)
{
	if (type.is_array)
		ecma_uint(writer->out, TYPE_ARRAY, 1);
	if (type.enumeration.code != TYPE_UNKNOWN) {
		ecma_uint(writer->out, TYPE_ENUM, 1);
		return type_name_write(writer->out, writer->stub, type.enumeration);
	}
	if (type.code == TYPE_TYPEOF)
		ecma_uint(writer->out, TAG_TYPE, 1);
	else if (type.code == TYPE_OBJECT)
		ecma_uint(writer->out, TAG_BOXED, 1);
	else
		ecma_uint(writer->out, type.code, 1);
	return type.code != TYPE_UNKNOWN;
}

static const struct attribute_value *take(struct argument_writer *writer)
{
	if (!writer->rest.count)
		return NULL;
	writer->rest.count--;
	return writer->rest.items++;
}

static bool write_value(struct argument_writer *writer, struct argument_type type,
                        const struct attribute_value *value);

/* The decoder has bounded how deep arrays nest. */
static bool write_array(struct argument_writer *writer, struct argument_type element,
                        const struct attribute_value *array)
{
	if (value_is_null(&array->value)) {
		ecma_uint(writer->out, UINT32_MAX, 4);
		return true;
	}
	if (array->value.code != TYPE_ARRAY)
		return false;
	ecma_uint(writer->out, array->value.bits, 4);
	element.is_array = false;
	for (uint64_t i = 0; i < array->value.bits; i++)
		if (!writer->rest.count || writer->rest.items->role != ATTRIBUTE_ITEM ||
		    !write_value(writer, element, take(writer)))
			return false;
	return true;
}

static bool write_value(struct argument_writer *writer, struct argument_type type,
                        const struct attribute_value *value)
{
	if (type.code == TYPE_UNKNOWN)
		return false;
	if (type.is_array)
		return write_array(writer, type, value);
	if (type.code == TYPE_OBJECT) {
		type = own_type(writer->stub->game, value);
		return (type.is_array || type.code != TYPE_OBJECT) && write_tag(writer, type) &&
		       write_value(writer, type, value);
	}
	if (value_is_null(&value->value)) {
		ecma_uint(writer->out, NULL_TEXT, 1);
		return !blob_primitive_size(type.code);
	}
	if (value->value.code != type.code)
		return false;
	if (type.code == TYPE_TYPEOF)
		return type_name_write(writer->out, writer->stub, value->type);
	if (type.code == TYPE_STRING)
		ecma_counted_text(writer->out, value->value.text);
	else
		stub_write_primitive(writer->out, &value->value);
	return true;
}

static bool write_named(struct argument_writer *writer, const struct attribute_value *value)
{
	const struct game *game = writer->stub->game;
	bool is_field = value->role == ATTRIBUTE_FIELD;

	if ((!is_field && value->role != ATTRIBUTE_PROPERTY) || value->member == NONE)
		return false;
	struct type member = is_field ? type_in_cell(game, COL_FIELD_TYPE, value->member)
	                              : property_at(game, value->member).type;
	struct argument_type type = declared_type(game, member, NULL);
	/* The member's type is a parameter of a generic attribute. */
	if (type.code == TYPE_UNKNOWN)
		type = value->boxed ? (struct argument_type){ .code = TYPE_OBJECT }
		                    : own_type(game, value);
	ecma_uint(writer->out, is_field ? ARGUMENT_FIELD : ARGUMENT_PROPERTY, 1);
	if (!write_tag(writer, type))
		return false;
	ecma_counted_text(writer->out, stub_name_text(writer->stub,
	                                              is_field ? COL_FIELD_NAME : COL_PROPERTY_NAME,
	                                              value->member));
	return write_value(writer, type, value);
}

static void write_all_named(struct argument_writer *writer)
{
	BUFFER_LOCAL(named, 256);
	struct buffer *out = writer->out;
	uint16_t count = 0;

	writer->out = &named;
	while (writer->rest.count && count < INT16_MAX) {
		size_t start = named.size;

		if (write_named(writer, take(writer)))
			count++;
		else
			named.size = start;
	}
	writer->out = out;
	ecma_uint(out, count, 2);
	buffer_span(out, buffer_since(&named, 0));
	out->failed |= named.failed;
}

bool arguments_write(struct buffer *out, struct stub *stub, const struct spec *constructor,
                     struct argument_list arguments)
{
	struct argument_writer writer = { out, stub, arguments };
	struct parameters parameters = parameters_of(stub->metadata, constructor->method);

	ecma_uint(out, ARGUMENTS_PROLOG, 2);
	for (uint32_t i = 0; i < parameters.count; i++) {
		struct type type =
			type_at_index(stub->game, parameters_type(stub->metadata, &parameters, i));
		const struct attribute_value *value = take(&writer);

		if (!value || value->role != ATTRIBUTE_POSITIONAL ||
		    !write_value(&writer, declared_type(stub->game, type, &constructor->context),
		                 value))
			return false;
	}
	write_all_named(&writer);
	return !parameters.damaged;
}
