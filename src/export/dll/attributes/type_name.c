#include "export/dll/attributes/type_name.h"

#include "game/types/type_inference.h"
#include "text/files.h"

enum {
	/* What is longer than this counts against the stub's spare work. */
	ORDINARY_NAME_SIZE = 512
};

static void write_escaped(struct buffer *out, struct span name, const char *special)
{
	BUFFER_LOCAL(valid, 256);

	ecma_text(&valid, name);
	for (size_t i = 0; i < valid.size; i++) {
		if (strchr(special, valid.data[i]))
			buffer_char(out, '\\');
		buffer_char(out, valid.data[i]);
	}
	out->failed |= valid.failed;
}

/* Burst gives nested types a namespace, but readers look them up without it. */
static void write_definition(struct buffer *out, struct stub *stub, uint32_t definition)
{
	static const char special[] = ",+&*[]\\";
	struct span namespace = metadata_text(stub->metadata, COL_TYPE_NAMESPACE, definition);
	uint32_t outer = stub_outer(stub, definition);

	if (outer != NONE) {
		write_definition(out, stub, outer);
		buffer_char(out, '+');
	} else if (namespace.size) {
		write_escaped(out, namespace, special);
		buffer_char(out, '.');
	}
	if (out->size <= LIMIT_SPELLING_SIZE)
		write_escaped(out, stub_name_text(stub, COL_TYPE_NAME, definition), special);
}

static void write_assembly(struct buffer *out, struct stub *stub, uint32_t image)
{
	static const char special[] = ",=\"'[]\\";
	uint32_t assembly = metadata_cell(stub->metadata, COL_IMAGE_ASSEMBLY, image);
	struct span culture = SPAN_EMPTY;

	metadata_string(stub->metadata, COL_ASSEMBLY_CULTURE, assembly, &culture);
	buffer_text(out, ", ");
	write_escaped(out, stub_name_text(stub, COL_ASSEMBLY_NAME, assembly), special);
	buffer_text(out, ", Version=");
	assembly_write_version(out, stub->metadata, assembly);
	buffer_text(out, ", Culture=");
	write_escaped(out, culture.size ? culture : span_of("neutral"), special);
	buffer_text(out, ", PublicKeyToken=");
	if (stub_has_public_key(stub->metadata, assembly))
		assembly_write_key_token(out, stub->metadata, assembly);
	else
		buffer_text(out, "null");
}

static bool write_qualified(struct buffer *out, struct stub *stub, struct type type,
                            unsigned depth);

static bool write_arguments(struct buffer *out, struct stub *stub, struct type type, unsigned depth)
{
	struct arguments arguments = type_arguments(stub->game, type);

	/* `typeof(List<>)` may be stored as the instance with the definition's own parameters. */
	if (!arguments.count || type_is_parameter(arguments_type(stub->game, arguments, 0)))
		return !arguments.damaged;
	for (uint32_t i = 0; i < arguments.count; i++) {
		buffer_text(out, i ? ",[" : "[[");
		if (!write_qualified(out, stub, arguments_type(stub->game, arguments, i),
		                     depth + 1))
			return false;
		buffer_char(out, ']');
	}
	buffer_char(out, ']');
	return true;
}

static void write_suffix(struct buffer *out, const struct game *game, struct type type)
{
	if (type.code == TYPE_POINTER) {
		buffer_char(out, '*');
		return;
	}
	buffer_char(out, '[');
	for (unsigned i = 1; i < type_rank(game, type); i++)
		buffer_char(out, ',');
	buffer_char(out, ']');
}

/* Returns the image that defines the type, or NONE if it cannot be written. */
static uint32_t write_type(struct buffer *out, struct stub *stub, struct type type, unsigned depth)
{
	uint32_t definition = type_definition(stub->game, type);

	if (depth == LIMIT_TYPE_DEPTH || out->size > LIMIT_SPELLING_SIZE ||
	    out->size > ORDINARY_NAME_SIZE + stub->spare_work)
		return NONE;
	if (type_has_element(type)) {
		uint32_t image = write_type(out, stub, type_element(stub->game, type), depth + 1);

		write_suffix(out, stub->game, type);
		return image;
	}
	if (type_inference_primitive_name(type.code)) {
		buffer_text(out, "System.");
		buffer_text(out, type_inference_primitive_name(type.code));
		return stub->core.image;
	}
	if (definition == NONE)
		return NONE;
	write_definition(out, stub, definition);
	return write_arguments(out, stub, type, depth)
	               ? member_owner(stub->metadata, MEMBER_TYPE, definition)
	               : NONE;
}

static bool write_qualified(struct buffer *out, struct stub *stub, struct type type, unsigned depth)
{
	uint32_t image = write_type(out, stub, type, depth);

	/* Readers look for a plain name in the attribute's own assembly. */
	if (image != NONE && (image != stub->image || depth))
		write_assembly(out, stub, image);
	return image != NONE;
}

bool type_name_write(struct buffer *out, struct stub *stub, struct type type)
{
	BUFFER_LOCAL(name, ORDINARY_NAME_SIZE);
	bool is_sound = write_qualified(&name, stub, type, 0);
	bool is_too_long = name.size > LIMIT_SPELLING_SIZE;

	stub->failed |= name.failed;
	if (name.size > ORDINARY_NAME_SIZE && !stub_spend(stub, name.size - ORDINARY_NAME_SIZE))
		return false;
	stub->is_past_limit |= is_too_long;
	if (!is_sound || is_too_long)
		return false;
	ecma_counted_text(out, buffer_since(&name, 0));
	return true;
}
