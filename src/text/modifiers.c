#include "text/modifiers.h"

const char *modifiers_access(uint32_t flags)
{
	static const char *const words[] = {
		"",          "private ",   "private protected ",
		"internal ", "protected ", "protected internal ",
		"public ",   "",
	};

	return words[flags & ACCESS_MASK];
}

void modifiers_write_type(struct buffer *out, uint32_t flags, enum definition_kind kind)
{
	static const char *const words[] = {
		"internal ",
		"public ",
		"public ",
		"private ",
		"protected ",
		"internal ",
		"private protected ",
		"protected internal ",
	};

	buffer_text(out, words[flags & ACCESS_MASK]);
	if (kind != DEFINITION_CLASS)
		return;
	if (flags & TYPE_FLAG_ABSTRACT)
		buffer_text(out, flags & TYPE_FLAG_SEALED ? "static " : "abstract ");
	else if (flags & TYPE_FLAG_SEALED)
		buffer_text(out, "sealed ");
}

void modifiers_write_field(struct buffer *out, uint32_t flags)
{
	buffer_text(out, modifiers_access(flags));
	if (flags & FIELD_CONST)
		buffer_text(out, "const ");
	else if (flags & FIELD_STATIC)
		buffer_text(out, "static ");
	if (flags & FIELD_READONLY)
		buffer_text(out, "readonly ");
}

static const char *inheritance_words(uint32_t flags)
{
	bool overrides = (flags & METHOD_VIRTUAL) && !(flags & (METHOD_NEW_SLOT | METHOD_STATIC));

	if (flags & METHOD_ABSTRACT)
		return overrides ? "abstract override " : "abstract ";
	if (overrides)
		return flags & METHOD_FINAL ? "sealed override " : "override ";
	/* A final method in a new slot implements an interface, and is not virtual in C#. */
	return (flags & METHOD_VIRTUAL) && !(flags & METHOD_FINAL) ? "virtual " : "";
}

void modifiers_write_method(struct buffer *out, const struct metadata *metadata, uint32_t method)
{
	uint32_t flags = metadata_cell(metadata, COL_METHOD_FLAGS, method);

	buffer_text(out, modifiers_access(flags));
	if (flags & METHOD_STATIC)
		buffer_text(out, "static ");
	buffer_text(out, inheritance_words(flags));
	if ((flags & METHOD_PINVOKE) ||
	    (metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method) & METHOD_IMPL_INTERNAL_CALL))
		buffer_text(out, "extern ");
}

static const char compiler_services[] = "System.Runtime.CompilerServices";

static const struct {
	const char *namespace;
	const char *name;
} markers[] = {
	[MARKER_PARAMS] = { "System", "ParamArrayAttribute" },
	[MARKER_THIS] = { compiler_services, "ExtensionAttribute" },
	[MARKER_READONLY] = { compiler_services, "IsReadOnlyAttribute" },
	[MARKER_REF_STRUCT] = { compiler_services, "IsByRefLikeAttribute" },
	[MARKER_ASYNC] = { compiler_services, "AsyncStateMachineAttribute" },
};

bool modifiers_marked(const struct game *game, struct attributes attributes, enum marker marker)
{
	return attributes_find(game, &attributes, markers[marker].namespace,
	                       markers[marker].name) != NONE;
}

bool modifiers_replace(const struct game *game, struct type attribute)
{
	uint32_t definition = type_definition(game, attribute);

	/* The last also names the state machine, which holds the method's code. */
	for (enum marker marker = 0; marker < MARKER_ASYNC; marker++)
		if (definition_is(game, definition, markers[marker].namespace,
		                  markers[marker].name))
			return true;
	return false;
}
