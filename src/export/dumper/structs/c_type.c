#include "export/dumper/structs/structs.h"
#include "game/types/definition.h"

static const struct c_type unknown_type = { NONE, TYPE_UNKNOWN, 0 };

static const struct {
	char text[14];
	uint8_t size;
} builtins[TYPE_OBJECT + 1] = {
#define BUILTIN(text)                  \
	{                              \
		text, sizeof(text) - 1 \
	}
	[TYPE_UNKNOWN] = BUILTIN("void*"),
	[TYPE_VOID] = BUILTIN("void"),
	[TYPE_BOOL] = BUILTIN("bool"),
	[TYPE_CHAR] = BUILTIN("uint16_t"),
	[TYPE_SBYTE] = BUILTIN("int8_t"),
	[TYPE_BYTE] = BUILTIN("uint8_t"),
	[TYPE_SHORT] = BUILTIN("int16_t"),
	[TYPE_USHORT] = BUILTIN("uint16_t"),
	[TYPE_INT] = BUILTIN("int32_t"),
	[TYPE_UINT] = BUILTIN("uint32_t"),
	[TYPE_LONG] = BUILTIN("int64_t"),
	[TYPE_ULONG] = BUILTIN("uint64_t"),
	[TYPE_FLOAT] = BUILTIN("float"),
	[TYPE_DOUBLE] = BUILTIN("double"),
	[TYPE_INTPTR] = BUILTIN("intptr_t"),
	[TYPE_UINTPTR] = BUILTIN("uintptr_t"),
	[TYPE_OBJECT] = BUILTIN("Il2CppObject*"),
#undef BUILTIN
};

static bool is_builtin(enum type_code code)
{
	return code < ARRAY_SIZE(builtins) && builtins[code].size;
}

static uint32_t instance_node(const struct c_type_resolver *resolver, struct type type,
                              uint32_t definition, const struct type_context *context)
{
	uint32_t node = context ? MAP_ABSENT : map_get(&resolver->table->by_address, type.data);

	if (node != MAP_ABSENT)
		return node;
	node = struct_nodes_instance(resolver, definition,
	                             type_arguments(resolver->view->game, type), context);
	uint32_t *slot = resolver->builder && !context
	                         ? map_slot(&resolver->builder->table->by_address, type.data)
	                         : NULL;
	if (slot)
		*slot = node;
	return node;
}

/* `is_argument` if a generic parameter stood for the type. */
static struct c_type resolve_named(const struct c_type_resolver *resolver, struct type type,
                                   const struct type_context *context, bool is_argument)
{
	const struct game *game = resolver->view->game;
	uint32_t definition = type_definition(game, type);
	struct c_type named = { definition, type.code, 0 };

	if (is_builtin(type.code))
		return named;
	if (definition == NONE)
		return unknown_type;
	uint32_t bits = metadata_cell(game->metadata, COL_TYPE_BITS, definition);
	named.code = bits & TYPE_BIT_VALUE_TYPE ? TYPE_VALUE : TYPE_CLASS;
	if (bits & TYPE_BIT_ENUM) {
		enum type_code underlying = definition_underlying(game, definition).code;
		named.code = is_builtin(underlying) ? underlying : TYPE_UNKNOWN;
	}
	if (type.code == TYPE_GENERIC)
		named.node =
			instance_node(resolver, type, definition,
		                      is_argument || named.code == TYPE_VALUE ? context : NULL);
	return named;
}

static struct c_type resolve(const struct c_type_resolver *resolver, struct type type,
                             const struct type_context *context, bool is_argument, unsigned depth)
{
	const struct game *game = resolver->view->game;
	struct c_type object = { resolver->table->object, TYPE_OBJECT, 0 };

	if (context && type_is_parameter(type)) {
		is_argument = true;
		type = type_substitute(game, type, &context);
	}
	if (type_is_parameter(type))
		return object;
	if (!type_has_element(type))
		return resolve_named(resolver, type, context, is_argument);
	if (depth == LIMIT_TYPE_DEPTH)
		return unknown_type;
	struct c_type element =
		resolve(resolver, type_element(game, type), context, is_argument, depth + 1);
	if (type.code == TYPE_POINTER) {
		element.stars++;
		return element;
	}
	if (element.node == NONE || element.code == TYPE_UNKNOWN ||
	    (element.code == TYPE_VOID && !element.stars))
		return object;
	struct c_type array = { struct_nodes_array(resolver, element), TYPE_ARRAY, 0 };
	return array.node == NONE ? object : array;
}

struct c_type c_type_of(const struct c_type_resolver *resolver, struct type type,
                        const struct type_context *context)
{
	struct c_type resolved = resolve(resolver, type, context, false, 0);

	if (type.code == TYPE_FUNCTION_POINTER)
		resolved = (struct c_type){ NONE, TYPE_VOID, 1 };
	resolved.stars += type.byref;
	return resolved;
}

bool c_type_depends(const struct game *game, struct type type)
{
	for (unsigned depth = 0; type_has_element(type) && depth < LIMIT_TYPE_DEPTH; depth++)
		type = type_element(game, type);
	return type_is_parameter(type) || (type.code == TYPE_GENERIC &&
	                                   definition_is_value(game, type_definition(game, type)));
}

void c_type_write(struct buffer *out, const struct struct_table *table, struct c_type type,
                  bool elaborated)
{
	if (is_builtin(type.code)) {
		buffer_bytes(out, builtins[type.code].text, builtins[type.code].size);
	} else {
		if (elaborated)
			buffer_text(out, "struct ");
		buffer_span(out, struct_name(table, type.node));
		if (type.code != TYPE_ARRAY)
			buffer_text(out, "_o");
		if (type.code != TYPE_VALUE)
			buffer_char(out, '*');
	}
	for (unsigned i = 0; i < type.stars; i++)
		buffer_char(out, '*');
}
