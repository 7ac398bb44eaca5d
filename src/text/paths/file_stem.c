#include "text/paths/file_stem.h"

#include "base/limits.h"
#include "game/members/property.h"
#include "game/types/definition.h"
#include "text/spelling/identifier.h"
#include "text/spelling/spell.h"

static void write_definition(struct buffer *out, const struct view *view, uint32_t definition,
                             bool with_namespace)
{
	struct nesting nesting;
	size_t start = out->size;

	if (!definition_nesting(view->game, definition, &nesting))
		buffer_text(out, "?.");
	struct span namespace = metadata_text(view->metadata, COL_TYPE_NAMESPACE, nesting.chain[0]);
	if (with_namespace && namespace.size) {
		buffer_span(out, namespace);
		buffer_char(out, '.');
	}
	for (unsigned i = 0; i < nesting.depth; i++) {
		struct span arity;
		struct span name = member_name(view->metadata, MEMBER_TYPE, nesting.chain[i]);
		/* A file name is cut anyway, so outer types are skipped once it is past the
		 * limit. */
		if (out->size - start > LIMIT_SPELLING_SIZE && i + 1 < nesting.depth)
			continue;
		if (i)
			buffer_char(out, '.');
		identifier_write_raw(out, view, identifier_without_arity(name, &arity));
		if (arity.size) {
			buffer_char(out, '-');
			buffer_span(out, arity);
		}
	}
}

void file_stem_write_type(struct buffer *out, const struct view *view, uint32_t definition)
{
	write_definition(out, view, definition, true);
}

static void write_short_type(struct buffer *out, const struct view *view, struct type type,
                             unsigned depth)
{
	const struct game *game = view->game;
	uint32_t definition = type_definition(game, type);

	if (spell_keyword(type.code)) {
		buffer_text(out, spell_keyword(type.code));
	} else if (definition != NONE) {
		write_definition(out, view, definition, false);
	} else if (type_is_parameter(type)) {
		buffer_span(out, metadata_text(view->metadata, COL_GENERIC_PARAMETER_NAME,
		                               (uint32_t)type.data));
	} else if (type_has_element(type) && depth < LIMIT_TYPE_DEPTH) {
		write_short_type(out, view, type_element(game, type), depth + 1);
		buffer_text(out, type.code == TYPE_POINTER ? "Ptr" : "Array");
		if (type.code == TYPE_MULTI_ARRAY)
			buffer_uint(out, type_rank(game, type));
	} else {
		buffer_char(out, '_');
	}
	if (type.byref)
		buffer_text(out, "Ref");
}

void file_stem_write_member(struct buffer *out, const struct view *view, enum member_kind kind,
                            uint32_t row)
{
	struct range generics;

	identifier_write_raw(out, view, member_name(view->metadata, kind, row));
	if (kind == MEMBER_METHOD && generic_parameters_of(view->game, kind, row, &generics) &&
	    generics.count) {
		buffer_char(out, '-');
		buffer_uint(out, generics.count);
	}
}

void file_stem_write_parameters(struct buffer *out, const struct view *view, enum member_kind kind,
                                uint32_t row)
{
	struct parameters parameters = { 0 };
	size_t start = out->size;

	if (kind == MEMBER_METHOD)
		parameters = parameters_of(view->metadata, row);
	else if (kind == MEMBER_PROPERTY)
		parameters = property_at(view->game, row).indices;
	for (uint32_t i = 0; i < parameters.count && out->size - start < LIMIT_SPELLING_SIZE; i++) {
		buffer_char(out, i ? ',' : '@');
		write_short_type(
			out, view,
			type_at_index(view->game, parameters_type(view->metadata, &parameters, i)),
			0);
	}
}

void file_stem_write_conversion(struct buffer *out, const struct view *view, uint32_t method)
{
	struct span name = member_name(view->metadata, MEMBER_METHOD, method);

	if (!span_is(name, "op_Implicit") && !span_is(name, "op_Explicit") &&
	    !span_is(name, "op_CheckedExplicit"))
		return;
	buffer_char(out, '=');
	write_short_type(
		out, view,
		type_at_index(view->game, parameters_of(view->metadata, method).return_type), 0);
}
