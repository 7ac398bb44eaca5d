#include "game/attributes/attribute_values.h"

#include "game/members/property.h"
#include "game/types/definition.h"

struct attribute_decoder {
	const struct game *game;
	struct reader reader;
	struct attribute_values *values;
	uint32_t attribute;
	size_t values_left; /* bounds an array of nulls, which take no bytes */
	bool needs_binary;
};

/* How a payload is stored, and the type that the tag names. */
struct tag {
	enum type_code code;
	struct type type;
};

static struct tag read_tag(struct attribute_decoder *decoder)
{
	const struct game *game = decoder->game;
	struct tag tag = { .code = reader_u8(&decoder->reader) };

	if (tag.code != TYPE_ENUM)
		return tag;
	tag.type = type_required(game, (uint32_t)blob_signed(&decoder->reader));
	tag.code = definition_underlying(game, type_definition(game, tag.type)).code;
	/* Only the binary can name an enum in a generic type. Without its size, nothing after it
	 * can be read. */
	decoder->needs_binary |=
		tag.type.code == TYPE_UNKNOWN && !tag.type.damaged && !decoder->reader.failed;
	decoder->reader.failed |= !blob_primitive_size(tag.code);
	return tag;
}

static bool read_value(struct attribute_decoder *decoder, struct tag tag,
                       struct attribute_value value, unsigned depth);

static bool append(struct attribute_decoder *decoder, struct attribute_value value)
{
	value.attribute = decoder->attribute;
	value.member = NONE;
	return !decoder->reader.failed && decoder->values_left-- &&
	       vector_push(&decoder->values->list, value);
}

static bool read_array(struct attribute_decoder *decoder, struct attribute_value array,
                       unsigned depth)
{
	int32_t length = blob_signed(&decoder->reader);

	if (length == -1) {
		array.value.code = TYPE_CLASS;
		return append(decoder, array);
	}
	struct tag element = read_tag(decoder);
	uint8_t mixed = reader_u8(&decoder->reader);
	array.value = (struct value){ .code = TYPE_ARRAY, .bits = (uint64_t)length };
	array.type = element.type.code == TYPE_UNKNOWN
	                     ? (struct type){ .code = (uint8_t)element.code, .data = NONE }
	                     : element.type;
	if (length < 0 || mixed > 1 || depth == LIMIT_TYPE_DEPTH || !append(decoder, array))
		return false;
	struct attribute_value item = { .role = ATTRIBUTE_ITEM,
		                        .boxed = element.code == TYPE_OBJECT };
	for (int32_t i = 0; i < length; i++)
		if (!read_value(decoder, mixed ? read_tag(decoder) : element, item, depth + 1))
			return false;
	return true;
}

static bool read_value(struct attribute_decoder *decoder, struct tag tag,
                       struct attribute_value value, unsigned depth)
{
	if (tag.code == TYPE_ARRAY)
		return read_array(decoder, value, depth);
	if (tag.code == TYPE_TYPEOF) {
		uint32_t index = (uint32_t)blob_signed(&decoder->reader);
		value.value.code = index == NONE ? TYPE_CLASS : TYPE_TYPEOF;
		value.type = type_at_index(decoder->game, index);
		return append(decoder, value);
	}
	value.type = tag.type;
	return blob_value(decoder->game->metadata, &decoder->reader, tag.code, &value.value) &&
	       append(decoder, value);
}

static bool is_object(const struct game *game, struct type type, const struct type_context *context)
{
	return type_substitute(game, type, &context).code == TYPE_OBJECT;
}

/* Reads which field or property of the constructor's class, or of a base of it, a value is for. */
static bool read_member(struct attribute_decoder *decoder, const struct spec *constructor,
                        struct attribute_value *value)
{
	const struct game *game = decoder->game;
	uint32_t definition = member_owner(game->metadata, MEMBER_METHOD, constructor->method);
	struct type_context context = constructor->context;
	int32_t position = blob_signed(&decoder->reader);

	if (position < 0) {
		position = -(position + 1);
		definition = blob_unsigned(&decoder->reader);
		if (game->metadata->version >= V(104)) {
			struct type base = type_at_index(game, definition);

			definition = type_definition(game, base);
			context = (struct type_context){ type_arguments(game, base),
				                         .outer = &constructor->context };
		}
	}
	if (value->role == ATTRIBUTE_FIELD) {
		value->member =
			member_at(game->metadata, MEMBER_FIELD, definition, (uint32_t)position);
		value->boxed = is_object(game, type_in_cell(game, COL_FIELD_TYPE, value->member),
		                         &context);
	} else {
		value->member =
			member_at(game->metadata, MEMBER_PROPERTY, definition, (uint32_t)position);
		value->boxed = is_object(game, property_at(game, value->member).type, &context);
	}
	/* Without the binary a generic base class is unknown, so a missing member is not damage. */
	return !decoder->reader.failed &&
	       (value->member != NONE || (definition == NONE && !game->binary));
}

static bool read_named(struct attribute_decoder *decoder, const struct spec *constructor,
                       enum attribute_role role, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		size_t at = decoder->values->list.count;
		if (!read_value(decoder, read_tag(decoder),
		                (struct attribute_value){ .role = role }, 0) ||
		    !read_member(decoder, constructor, &decoder->values->list.items[at]))
			return false;
	}
	return true;
}

static bool read_body(struct attribute_decoder *decoder, struct spec constructor)
{
	const struct game *game = decoder->game;
	uint32_t positional = blob_unsigned(&decoder->reader);
	uint32_t fields = blob_unsigned(&decoder->reader);
	uint32_t properties = blob_unsigned(&decoder->reader);
	struct parameters parameters = positional
	                                       ? parameters_of(game->metadata, constructor.method)
	                                       : (struct parameters){ 0 };

	for (uint32_t i = 0; i < positional; i++) {
		struct type declared =
			type_at_index(game, parameters_type(game->metadata, &parameters, i));
		struct attribute_value value = { .boxed = is_object(game, declared,
			                                            &constructor.context) };
		if (!read_value(decoder, read_tag(decoder), value, 0))
			return false;
	}
	return !decoder->reader.failed &&
	       read_named(decoder, &constructor, ATTRIBUTE_FIELD, fields) &&
	       read_named(decoder, &constructor, ATTRIBUTE_PROPERTY, properties);
}

void attribute_values_read(const struct game *game, const struct attributes *attributes,
                           struct attribute_values *ret)
{
	struct attribute_decoder decoder = {
		.game = game,
		.reader = reader_at(attributes->bodies, 0),
		.values = ret,
		.values_left = attributes->bodies.size + LIMIT_PARAMETERS,
	};

	ret->decoded = attributes->count;
	if (game->metadata->version < V(29))
		return;
	for (; decoder.attribute < attributes->count; decoder.attribute++) {
		size_t start = ret->list.count;
		if (!read_body(&decoder,
		               attributes_constructor(game, attributes, decoder.attribute))) {
			ret->list.count = start;
			ret->decoded = decoder.attribute;
			ret->damaged = !decoder.needs_binary;
			return;
		}
	}
	ret->damaged = reader_left(&decoder.reader) != 0;
}
