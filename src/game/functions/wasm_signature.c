#include "game/functions/wasm_signature.h"

#include "game/types/definition.h"
#include "game/types/type_size.h"
#include "metadata/parameters.h"

enum {
	STRUCT_LETTER = 's', /* passed and returned through memory */
	WRAPPER_DEPTH_LIMIT = 8,
	/* Only this many fields are searched for a wrapper's single instance field, which bounds
	 * the work. */
	WRAPPER_FIELD_LIMIT = 256,
};

/* 0 if the type is unknown. `type` and `context` become those of the substituted type. */
static char letter_of(const struct game *game, struct type *type,
                      const struct type_context **context)
{
	*type = type_substitute(game, *type, context);
	if (type->code == TYPE_UNKNOWN)
		return 0;
	if (!type_is_value(game, *type))
		return 'i';
	enum type_code code = type->code;
	if (code == TYPE_VALUE || code == TYPE_GENERIC)
		code = definition_underlying(game, type_definition(game, *type)).code;
	switch (code) {
	case TYPE_VOID:
		return 'v';
	case TYPE_LONG:
	case TYPE_ULONG:
		return 'j';
	case TYPE_FLOAT:
		return 'f';
	case TYPE_DOUBLE:
		return 'd';
	case TYPE_UNKNOWN:
	case TYPE_TYPED_REFERENCE:
		return STRUCT_LETTER;
	default:
		return 'i';
	}
}

static bool find_only_field(const struct game *game, uint32_t definition, struct type *ret)
{
	uint32_t count = member_count(game->metadata, MEMBER_FIELD, definition);
	unsigned found = 0;

	for (uint32_t i = 0; i < MINIMUM(count, WRAPPER_FIELD_LIMIT) && found < 2; i++) {
		struct type type =
			type_in_cell(game, COL_FIELD_TYPE,
		                     member_at(game->metadata, MEMBER_FIELD, definition, i));
		if (!(type.flags & FIELD_STATIC)) {
			*ret = type;
			found++;
		}
	}
	return found == 1;
}

/* A struct that wraps one scalar is returned as that scalar. */
static char result_letter(const struct game *game, struct type type,
                          const struct type_context *context, unsigned depth)
{
	char letter = letter_of(game, &type, &context);
	struct type field;

	if (letter != STRUCT_LETTER || depth == WRAPPER_DEPTH_LIMIT ||
	    !find_only_field(game, type_definition(game, type), &field))
		return letter;
	struct type_context inner = { .class_arguments = type_arguments(game, type),
		                      .outer = context };
	/* A fixed buffer has one field too, but is larger than that field, and so is no wrapper. */
	if (type_size_of(game, type, context).size != type_size_of(game, field, &inner).size)
		return letter;
	return result_letter(game, field, &inner, depth + 1);
}

bool wasm_signature_of(const struct game *game, uint32_t method, const struct type_context *context,
                       char ret[WASM_SIGNATURE_SIZE])
{
	struct parameters parameters = parameters_of(game->metadata, method);
	char result = result_letter(game, type_at_index(game, parameters.return_type), context, 0);
	size_t size = 0;

	if (!result || parameters.damaged || parameters.count > WASM_SIGNATURE_SIZE - 5)
		return false;
	ret[size++] = result == STRUCT_LETTER ? 'v' : result;
	if (result == STRUCT_LETTER)
		ret[size++] = 'i';
	/* Up to 24.0 a static method takes an unused `this` too. */
	if (game->version <= V(24.0) ||
	    !(metadata_cell(game->metadata, COL_METHOD_FLAGS, method) & METHOD_STATIC))
		ret[size++] = 'i';
	for (uint32_t i = 0; i < parameters.count; i++) {
		struct type type =
			type_at_index(game, parameters_type(game->metadata, &parameters, i));
		const struct type_context *inner = context;
		char letter = letter_of(game, &type, &inner);
		if (!letter)
			return false;
		ret[size++] = letter == STRUCT_LETTER ? 'i' : letter;
	}
	ret[size++] = 'i'; /* the MethodInfo */
	ret[size] = '\0';
	return true;
}

bool wasm_signature_of_callback(const struct game *game, uint32_t method,
                                char ret[WASM_SIGNATURE_SIZE])
{
	if (!wasm_signature_of(game, method, NULL, ret))
		return false;
	wasm_signature_drop_method_info(ret);
	if (game->version <= V(24.0)) /* the unused `this` */
		memmove(ret + 1, ret + 2, strlen(ret + 1));
	return true;
}
