/* Casts, and which of them C# makes by itself. */
#include "code/decompile/syntax/builder.h"

#include "base/reader.h"
#include "game/types/definition.h"

enum {
	INTERFACE_DEPTH_LIMIT = 4,
	INTERFACE_STEP_LIMIT = 256,
};

static bool implements(const struct game *game, const struct managed_type *type,
                       const struct managed_type *interface, unsigned depth, unsigned *steps)
{
	struct range rows;

	for (; type && *steps; type = managed_base(game, type), --*steps) {
		if (type == interface)
			return true;
		definition_interfaces(game, managed_definition(type), &rows);
		for (uint32_t i = 0; i < rows.count && depth<INTERFACE_DEPTH_LIMIT && * steps> 1;
		     i++) {
			uint32_t index =
				metadata_cell(game->metadata, COL_INTERFACE_TYPE, rows.first + i);

			--*steps;
			if (implements(game, managed_type_at(game, index, managed_scope_of(type)),
			               interface, depth + 1, steps))
				return true;
		}
		if (!*steps)
			break;
	}
	return false;
}

static bool is_assignable(const struct game *game, const struct managed_type *from,
                          const struct managed_type *to)
{
	unsigned steps = INTERFACE_STEP_LIMIT;

	while (from->rank && from->rank == to->rank && from->element->form == HELD_OBJECT) {
		from = from->element;
		to = to->element;
	}
	if (from == to || to->code == TYPE_OBJECT)
		return true;
	if (!managed_is_interface(game, to))
		return managed_ancestor(game, from, managed_definition(to)) == to;
	/* An array has the generic collection interfaces of its element. */
	if (from->rank == 1 && to->arguments)
		return to->arguments->items[0] == from->element;
	return implements(game, from, to, 0, &steps);
}

static bool is_plain_integer(const struct managed_type *type)
{
	return type->code >= TYPE_CHAR && type->code <= TYPE_ULONG;
}

bool syntax_converts_implicitly(const struct workshop *shop, const struct managed_type *from,
                                const struct managed_type *to)
{
	if (from == to)
		return true;
	if (to->form == HELD_OBJECT)
		return from->form != HELD_ADDRESS && is_assignable(shop->game, from, to);
	if (to->code == TYPE_POINTER)
		return from->code == TYPE_POINTER && to->element->code == TYPE_VOID;
	if (to->code == TYPE_FLOAT || to->code == TYPE_DOUBLE)
		return is_plain_integer(from) || from->code == TYPE_FLOAT;
	return is_plain_integer(from) && is_plain_integer(to) && to->code != TYPE_CHAR &&
	       managed_size(shop->game, from) < managed_size(shop->game, to) &&
	       (type_is_unsigned(from) || !type_is_unsigned(to));
}

struct syntax *syntax_bare(const struct syntax *node)
{
	while (syntax_is(node, SYNTAX_CAST) && node->flags & FLAG_IMPLICIT)
		node = node->first;
	return (struct syntax *)node;
}

/* Whether a cast of `inner` to `type` gives the same without the cast that `inner` is. */
static bool is_needless(const struct workshop *shop, const struct syntax *inner,
                        const struct managed_type *type)
{
	const struct game *game = shop->game;

	if (inner->kind != SYNTAX_CAST || inner->flags & FLAG_CHECKED)
		return false;
	const struct managed_type *source = inner->first->type;

	if (source->form == HELD_OBJECT && inner->type->form == HELD_OBJECT &&
	    type->form == HELD_OBJECT)
		return inner->flags & FLAG_IMPLICIT &&
		       syntax_converts_implicitly(shop, source, type);
	if (source->form != HELD_INTEGER || inner->type->form != HELD_INTEGER ||
	    type->form != HELD_INTEGER || managed_is_parameter(source) ||
	    managed_is_parameter(type))
		return false;
	/* The outer cast keeps no more bytes than the inner, or the inner keeps the value. */
	return managed_size(game, type) <=
	               MINIMUM(managed_size(game, inner->type), managed_size(game, source)) ||
	       inner->flags & FLAG_IMPLICIT;
}

struct syntax *syntax_convert(struct workshop *shop, struct syntax *value,
                              const struct managed_type *type)
{
	const struct managed_type *from = value->type;

	if (from == type)
		return value;
	if (value->kind == SYNTAX_CONSTANT && from->form == HELD_INTEGER &&
	    type->form == HELD_INTEGER)
		return syntax_constant(
			shop, type,
			type_is_unsigned(from)
				? value->number
				: (uint64_t)sign_extend(value->number,
		                                        8 * managed_size(shop->game, from)));
	if (syntax_is_number(value, 0) && from->form == type->form && from->form != HELD_STRUCT)
		return syntax_constant(shop, type, 0);
	if (from->code == TYPE_BOOL && (type->form == HELD_INTEGER || type->form == HELD_REAL)) {
		const struct managed_type *number =
			type->form == HELD_REAL ? shop->primitives[TYPE_INT] : type;

		return syntax_convert(shop,
		                      syntax_conditional(shop, value,
		                                         syntax_constant(shop, number, 1),
		                                         syntax_constant(shop, number, 0)),
		                      type);
	}
	if (type->code == TYPE_BOOL && from->form == HELD_INTEGER)
		return syntax_operation(shop, OPERATOR_NOT_EQUAL, value,
		                        syntax_constant(shop, from, 0));
	if (is_needless(shop, value, type))
		return syntax_convert(shop, value->first, type);
	struct syntax *cast = syntax_new(shop, SYNTAX_CAST, type, value, NULL);

	cast->flags = syntax_converts_implicitly(shop, from, type) ? FLAG_IMPLICIT : 0;
	return cast;
}
