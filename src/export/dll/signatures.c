/* Signatures (II.23.2). IL2CPP's type codes are the standard's, so most are copied. */
#include "export/dll/attributes/markers.h"
#include "export/dll/attributes/read_only.h"
#include "game/members/property.h"
#include "game/types/type_cache.h"
#include "game/types/type_inference.h"

enum {
	SIGNATURE_FIELD = 0x06,
	SIGNATURE_PROPERTY = 0x08,
	SIGNATURE_GENERIC = 0x10,
	SIGNATURE_HAS_THIS = 0x20,
	REQUIRED_MODIFIER = 0x1f,
	/* A type can double in size at each level, so its parts are counted. */
	MOST_PARTS = LIMIT_SPELLING_SIZE / 4,
};

struct type_writer {
	struct buffer *out;
	struct stub *stub;
	unsigned parts;
};

static bool write_part(struct type_writer *writer, struct type type,
                       const struct type_context *context, unsigned depth);

static void write_token(struct buffer *out, unsigned code, uint32_t token)
{
	ecma_uint(out, code, 1);
	ecma_compressed(out, tables_type_index(token));
}

static bool write_definition(struct type_writer *writer, uint32_t definition, bool is_value)
{
	uint32_t token = stub_definition_token(writer->stub, definition);

	write_token(writer->out, is_value ? TYPE_VALUE : TYPE_CLASS, token);
	return token;
}

static bool count_part(struct type_writer *writer)
{
	if (++writer->parts > MOST_PARTS) {
		writer->stub->is_past_limit = true;
		return false;
	}
	return writer->parts <= TYPE_CACHE_CHEAP_PARTS || stub_spend(writer->stub, 1);
}

/* A generic definition without arguments stands for the instance with its own parameters. */
static bool write_named(struct type_writer *writer, struct type type,
                        const struct type_context *context, unsigned depth)
{
	const struct game *game = writer->stub->game;
	uint32_t definition = type_definition(game, type);
	struct arguments arguments = type_arguments(game, type);
	bool is_instance = type.code == TYPE_GENERIC;
	struct range parameters;

	generic_parameters_of(game, MEMBER_TYPE, definition, &parameters);
	if (!is_instance && !parameters.count)
		return write_definition(writer, definition, type.code == TYPE_VALUE);
	if (is_instance && (arguments.damaged || arguments.count != parameters.count))
		return false;
	ecma_uint(writer->out, TYPE_GENERIC, 1);
	bool is_sound = write_definition(writer, definition, definition_is_value(game, definition));
	ecma_compressed(writer->out, parameters.count);
	for (uint32_t i = 0; is_sound && i < parameters.count; i++) {
		struct type own = { .code = TYPE_CLASS_PARAMETER, .data = parameters.first + i };

		is_sound =
			write_part(writer, is_instance ? arguments_type(game, arguments, i) : own,
		                   context, depth + 1);
	}
	return is_sound;
}

/* As C# declares such an array: no sizes, and each lower bound 0. */
static bool write_shape(struct buffer *out, unsigned rank)
{
	ecma_compressed(out, rank);
	ecma_compressed(out, 0);
	ecma_compressed(out, rank);
	for (unsigned i = 0; i < rank; i++)
		ecma_compressed(out, 0);
	return rank;
}

static bool write_part(struct type_writer *writer, struct type type,
                       const struct type_context *context, unsigned depth)
{
	const struct game *game = writer->stub->game;

	if (depth == LIMIT_TYPE_DEPTH || !count_part(writer))
		return false;
	type = type_substitute(game, type, &context);
	if (type.code == TYPE_CLASS || type.code == TYPE_VALUE || type.code == TYPE_GENERIC)
		return write_named(writer, type, context, depth);
	/* The signature of a function pointer is not kept. */
	if (type.code == TYPE_FUNCTION_POINTER)
		type.code = TYPE_INTPTR;
	ecma_uint(writer->out, type.code, 1);
	if (type_is_parameter(type)) {
		ecma_compressed(writer->out,
		                metadata_cell(game->metadata, COL_GENERIC_PARAMETER_POSITION,
		                              (uint32_t)type.data));
		return true;
	}
	if (!type_has_element(type))
		return type_inference_primitive_name(type.code);
	return write_part(writer, type_element(game, type), context, depth + 1) &&
	       (type.code != TYPE_MULTI_ARRAY || write_shape(writer->out, type_rank(game, type)));
}

bool stub_write_type(struct buffer *out, struct stub *stub, struct type type,
                     const struct type_context *context)
{
	struct type_writer writer = { .out = out, .stub = stub };
	size_t start = out->size;

	if (write_part(&writer, type, context, 0))
		return true;
	out->size = start;
	return false;
}

/* The type of a field, a parameter or a result. */
static void write_variable(struct buffer *out, struct stub *stub, struct type type,
                           bool is_read_only)
{
	uint32_t modifier = is_read_only ? stub_definition_token(stub, stub->core.in_attribute) : 0;

	if (modifier)
		write_token(out, REQUIRED_MODIFIER, modifier);
	if (type.byref)
		ecma_uint(out, TYPE_BYREF, 1);
	if (!stub_write_type(out, stub, type, NULL))
		write_token(out, TYPE_CLASS, markers_unknown_type(stub));
}

uint32_t stub_field_signature(struct stub *stub, struct type type)
{
	BUFFER_LOCAL(signature, 128);

	ecma_uint(&signature, SIGNATURE_FIELD, 1);
	write_variable(&signature, stub, type, false);
	return stub_blob(stub, &signature);
}

static unsigned calling_convention(const struct stub *stub, uint32_t method)
{
	bool is_static = metadata_cell(stub->metadata, COL_METHOD_FLAGS, method) & METHOD_STATIC;

	return is_static ? 0 : SIGNATURE_HAS_THIS;
}

static void write_parameters(struct buffer *out, struct stub *stub, uint32_t method,
                             const struct parameters *parameters)
{
	for (uint32_t i = 0; i < parameters->count; i++) {
		struct type type =
			type_required(stub->game, parameters_type(stub->metadata, parameters, i));

		write_variable(out, stub, type,
		               type.byref &&
		                       read_only_parameter(stub->game, method, parameters, i));
	}
}

uint32_t stub_method_signature(struct stub *stub, uint32_t method)
{
	BUFFER_LOCAL(signature, 256);
	struct parameters parameters = parameters_of(stub->metadata, method);
	struct type result = type_required(stub->game, parameters.return_type);
	struct range generics;

	generic_parameters_of(stub->game, MEMBER_METHOD, method, &generics);
	ecma_uint(&signature,
	          calling_convention(stub, method) | (generics.count ? SIGNATURE_GENERIC : 0), 1);
	if (generics.count)
		ecma_compressed(&signature, generics.count);
	/* A method whose parameters are lost must not pass for one that has none. */
	ecma_compressed(&signature, parameters.damaged ? 1 : parameters.count);
	write_variable(&signature, stub, result,
	               result.byref && read_only_result(stub->game, method).count);
	write_parameters(&signature, stub, method, &parameters);
	if (parameters.damaged)
		write_token(&signature, TYPE_CLASS, markers_unknown_type(stub));
	return stub_blob(stub, &signature);
}

uint32_t stub_property_signature(struct stub *stub, uint32_t property)
{
	BUFFER_LOCAL(signature, 128);
	struct property shape = property_at(stub->game, property);
	uint32_t accessor = shape.getter == NONE ? shape.setter : shape.getter;

	ecma_uint(&signature, SIGNATURE_PROPERTY | calling_convention(stub, accessor), 1);
	ecma_compressed(&signature, shape.indices.count);
	write_variable(&signature, stub, shape.type,
	               shape.type.byref && read_only_result(stub->game, accessor).count);
	write_parameters(&signature, stub, accessor, &shape.indices);
	return stub_blob(stub, &signature);
}
