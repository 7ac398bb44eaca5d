#include "text/csharp/modifiers.h"

#include "text/csharp/source_names.h"

const char *modifiers_access(uint32_t flags)
{
	static const char *const words[] = {
		"",          "private ",   "private protected ",
		"internal ", "protected ", "protected internal ",
		"public ",   "",
	};

	return words[flags & ACCESS_MASK];
}

static void write_struct(struct buffer *out, const struct game *game, uint32_t definition)
{
	struct attributes attributes = attributes_of_member(game, MEMBER_TYPE, definition);
	uint32_t bits = metadata_cell(game->metadata, COL_TYPE_BITS, definition);

	if (modifiers_marked(game, attributes, MARKER_READONLY))
		buffer_text(out, "readonly ");
	if ((game->version >= V(29) && (bits & TYPE_BIT_BYREF_LIKE)) ||
	    modifiers_marked(game, attributes, MARKER_REF_STRUCT))
		buffer_text(out, "ref ");
}

void modifiers_write_type(struct buffer *out, const struct game *game, uint32_t definition,
                          enum definition_kind kind)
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
	uint32_t flags = metadata_cell(game->metadata, COL_TYPE_FLAGS, definition);

	buffer_text(out, words[flags & ACCESS_MASK]);
	if (kind == DEFINITION_STRUCT)
		write_struct(out, game, definition);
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

const char *modifiers_inheritance(uint32_t flags)
{
	bool overrides = (flags & METHOD_VIRTUAL) && !(flags & (METHOD_NEW_SLOT | METHOD_STATIC));

	if (flags & METHOD_ABSTRACT)
		return overrides ? "abstract override " : "abstract ";
	if (overrides)
		return flags & METHOD_FINAL ? "sealed override " : "override ";
	/* A final method in a new slot implements an interface, and is not virtual in C#. */
	return (flags & METHOD_VIRTUAL) && !(flags & METHOD_FINAL) ? "virtual " : "";
}

/* Clears the flags that a programmer does not write, because the kind of member implies them. */
static uint32_t written_flags(const struct metadata *metadata, uint32_t method, uint32_t flags)
{
	const uint32_t inheritance = METHOD_VIRTUAL | METHOD_ABSTRACT;
	enum method_form form = source_names_form(metadata, method);
	uint32_t owner = member_owner(metadata, MEMBER_METHOD, method);

	if (form == FORM_STATIC_CONSTRUCTOR || form == FORM_FINALIZER ||
	    source_names_is_explicit(metadata, method))
		return flags & ~(ACCESS_MASK | inheritance);
	if (!(metadata_cell(metadata, COL_TYPE_FLAGS, owner) & TYPE_FLAG_INTERFACE))
		return flags;
	if ((flags & ACCESS_MASK) == ACCESS_PUBLIC)
		flags &= ~(uint32_t)ACCESS_MASK;
	return flags & METHOD_STATIC ? flags : flags & ~inheritance;
}

void modifiers_write_method(struct buffer *out, const struct game *game, uint32_t method,
                            enum declaration_style style)
{
	const struct metadata *metadata = game->metadata;
	uint32_t flags = metadata_cell(metadata, COL_METHOD_FLAGS, method);

	if (style == AS_SOURCE)
		flags = written_flags(metadata, method, flags);
	buffer_text(out, modifiers_access(flags));
	if (flags & METHOD_STATIC)
		buffer_text(out, "static ");
	buffer_text(out, modifiers_inheritance(flags));
	if ((flags & METHOD_PINVOKE) ||
	    (metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method) & METHOD_IMPL_INTERNAL_CALL))
		buffer_text(out, "extern ");
}

void modifiers_write_body(struct buffer *out, const struct game *game, uint32_t method)
{
	struct attributes attributes = attributes_of_member(game, MEMBER_METHOD, method);

	if (modifiers_marked(game, attributes, MARKER_READONLY))
		buffer_text(out, "readonly ");
	if (modifiers_marked(game, attributes, MARKER_ASYNC))
		buffer_text(out, "async ");
}

spell_notes modifiers_write_held_type(struct buffer *out, const struct view *view, struct type type,
                                      struct attributes attributes)
{
	if (type.byref)
		buffer_text(out, modifiers_marked(view->game, attributes, MARKER_READONLY)
		                         ? "ref readonly "
		                         : "ref ");
	type.byref = false;
	return spell_type(out, view, type, NULL, SPELL_SHORT);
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

	/* MARKER_ASYNC is left out: its attribute also names the state machine, which holds the
	 * method's code. */
	for (enum marker marker = 0; marker < MARKER_ASYNC; marker++)
		if (definition_is(game, definition, markers[marker].namespace,
		                  markers[marker].name))
			return true;
	return false;
}
