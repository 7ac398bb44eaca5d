#include "export/types/shape.h"

#include "export/plain_name.h"
#include "game/types/definition.h"

static bool is_primitive(enum type_code code)
{
	return (code >= TYPE_VOID && code <= TYPE_DOUBLE) || code == TYPE_INTPTR ||
	       code == TYPE_UINTPTR;
}

/* Stands for any argument, of any size, in code that all instances share. */
static bool is_placeholder(const struct game *game, struct type type)
{
	return (type.code == TYPE_CLASS || type.code == TYPE_VALUE) &&
	       span_starts_with(member_name(game->metadata, MEMBER_TYPE, (uint32_t)type.data),
	                        "__Il2CppFullySharedGeneric");
}

/* Whether no generic parameter is left in it. `type_hash` has bounded its size. */
static bool is_closed(const struct game *game, struct type type, const struct type_context *context)
{
	type = type_substitute(game, type, &context);
	if (type_has_element(type))
		return is_closed(game, type_element(game, type), context);
	struct arguments arguments = type_arguments(game, type);
	for (uint32_t i = 0; i < arguments.count; i++)
		if (!is_closed(game, arguments_type(game, arguments, i), context))
			return false;
	return !arguments.damaged && !type_is_parameter(type) && type.code != TYPE_UNKNOWN &&
	       !is_placeholder(game, type);
}

static void find_key(struct field_shape *shape, const struct game *game)
{
	uint32_t definition = type_definition(game, shape->type);

	/* An enum in a generic type is the same for every argument. */
	if (!shape->is_array && (shape->type.code != TYPE_GENERIC ||
	                         definition_underlying(game, definition).code != TYPE_UNKNOWN)) {
		shape->key = definition;
		shape->has_key = definition != NONE;
		return;
	}
	shape->has_key = type_hash(game, shape->type, shape->context, &shape->key) &&
	                 is_closed(game, shape->type, shape->context);
	shape->key = hash_combine(shape->key, shape->is_array);
}

struct field_shape shape_of(const struct game *game, struct type type,
                            const struct type_context *context)
{
	struct field_shape shape = { 0 };

	type = type_substitute(game, type, &context);
	shape.stars = type.byref;
	for (; type.code == TYPE_POINTER && shape.stars < LIMIT_TYPE_DEPTH; shape.stars++)
		type = type_substitute(game, type_element(game, type), &context);
	type.byref = false;
	shape.stars += type.code != TYPE_VOID && !type_is_value(game, type);
	shape.is_array = type_rank(game, type);
	shape.type =
		shape.is_array ? type_substitute(game, type_element(game, type), &context) : type;
	shape.context = context;
	if (is_primitive(type.code))
		shape.primitive = type.code;
	else
		find_key(&shape, game);
	return shape;
}

bool shape_constant(const struct game *game, uint32_t field, struct value *ret)
{
	return field_constant(game, field, ret) == CONSTANT_FOUND &&
	       (value_is_integer(ret) || ret->code == TYPE_CHAR || ret->code == TYPE_BOOL);
}

/* C keeps `__x` and `_X` for the compiler, and Microsoft's also takes these after one `_`. */
static bool is_reserved(struct span name)
{
	static const char words[] =
		" alignof asm cdecl declspec except fastcall finally forceinline inline int8 int16 "
		"int32 int64 leave multiple_inheritance ptr32 ptr64 restrict stdcall thiscall try "
		"unaligned uptr uuidof vectorcall virtual_inheritance w64 ";
	uint64_t second = span_uint(name, 1, 1);

	/* c_names.c would put `_` before these keywords, which makes them keywords of Microsoft's
	 * compiler. */
	if (!span_starts_with(name, "_"))
		return span_is(name, "asm") || span_is(name, "alignof") || span_is(name, "try") ||
		       span_is(name, "restrict") || span_is(name, "inline");
	if (second == '_' || (second >= 'A' && second <= 'Z'))
		return true;
	BUFFER_LOCAL(word, LIMIT_PLAIN_NAME_SIZE + 2);
	buffer_char(&word, ' ');
	buffer_span(&word, span_from(name, 1));
	buffer_char(&word, ' ');
	return span_find(span_of(words), buffer_since(&word, 0)) != SIZE_MAX;
}

void shape_write_name(struct buffer *out, struct c_names *names, struct span spelled,
                      uint32_t position)
{
	BUFFER_LOCAL(name, LIMIT_PLAIN_NAME_SIZE + 1);

	buffer_char(&name, 'm');
	plain_name_write(&name, spelled, PLAIN_C);
	size_t start = is_reserved(buffer_since(&name, 1)) ? 0 : 1;
	c_names_write_unique(out, names, buffer_since(&name, start), position);
}
