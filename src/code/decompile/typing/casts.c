/* The casts without which an expression would have another type. */
#include "code/decompile/typing/typing.h"

#include "code/decompile/syntax/numbers.h"

/* C# has no literal of these types. */
static bool is_small_integer(const struct managed_type *type)
{
	return type->code >= TYPE_SBYTE && type->code <= TYPE_USHORT;
}

const struct managed_type *written_type(const struct workshop *shop, const struct syntax *node)
{
	node = syntax_bare(node);
	if (node->kind == SYNTAX_CONDITIONAL && node->type->code == TYPE_INT &&
	    syntax_bare(syntax_child(node, 1))->type == syntax_bare(syntax_child(node, 2))->type &&
	    syntax_bare(syntax_child(node, 1))->kind != SYNTAX_CONSTANT)
		return syntax_bare(syntax_child(node, 1))->type;
	if (node->kind != SYNTAX_CONSTANT || node->flags & FLAG_DEFAULT ||
	    managed_is_parameter(node->type))
		return node->type;
	if (node->type->form == HELD_OBJECT || node->type->code == TYPE_POINTER)
		return NULL;
	return is_small_integer(node->type) ? shop->primitives[TYPE_INT] : node->type;
}

static void wrap(struct workshop *shop, struct syntax *node, const struct managed_type *type)
{
	syntax_replace(node, syntax_new(shop, SYNTAX_CAST, type, syntax_take(shop, node), NULL));
}

void write_as(struct workshop *shop, struct syntax *node, const struct managed_type *type)
{
	if (node->kind == SYNTAX_UNLESS_NULL) {
		node->type = type;
		node = node->first;
	}
	if (written_type(shop, node) == type)
		return;
	if (node->kind == SYNTAX_CAST && node->type == type)
		node->flags &= ~FLAG_IMPLICIT;
	else
		wrap(shop, node, type);
}

/* Whether a cast between two types of objects compiles, and calls no operator. */
static bool casts_directly(const struct workshop *shop, const struct managed_type *from,
                           const struct managed_type *to)
{
	if (syntax_converts_implicitly(shop, from, to) || from->code == TYPE_OBJECT ||
	    managed_is_interface(shop->game, from) || managed_is_interface(shop->game, to))
		return true;
	return !managed_is_parameter(to) && syntax_converts_implicitly(shop, to, from);
}

static void complete_cast(struct workshop *shop, struct syntax *cast)
{
	struct syntax *value = cast->first;
	const struct managed_type *from = written_type(shop, value);
	const struct managed_type *to = cast->kind == SYNTAX_IS ? cast->named : cast->type;

	if (!from || !to)
		return;
	if (cast->kind == SYNTAX_CAST && type_is_enum(from) && to == managed_base(shop->game, from))
		cast->flags = FLAG_IMPLICIT; /* from its box to Enum */
	/* A box keeps the type of its value, and a float may round an integer. */
	if ((to->form == HELD_OBJECT && value->type->form != HELD_OBJECT) ||
	    (value->type->form == HELD_REAL && from->form == HELD_INTEGER))
		write_as(shop, value, value->type);
	else if (!(cast->flags & FLAG_IMPLICIT) && cast->kind != SYNTAX_IS &&
	         (value->type->form == HELD_OBJECT || managed_is_parameter(from) ||
	          managed_is_parameter(to)) &&
	         !casts_directly(shop, from, to))
		write_as(shop, value, shop->primitives[TYPE_OBJECT]);
}

/* `c ? 1 : b` is an int, whatever `b` is. */
static void complete_choice(struct workshop *shop, struct syntax *choice,
                            const struct syntax *parent)
{
	struct syntax *then = choice->first->next;
	struct syntax *otherwise = then->next;
	const struct managed_type *first = written_type(shop, then);
	const struct managed_type *second = written_type(shop, otherwise);

	if (choice->type->code == TYPE_INT && first != second && second != choice->type)
		write_as(shop, then, choice->type);
	if (!is_small_integer(choice->type) ||
	    (parent->kind == SYNTAX_CAST && parent->type->form != HELD_OBJECT &&
	     (!(parent->flags & FLAG_IMPLICIT) || parent->type->code == TYPE_INT)))
		return;
	if (then->kind == SYNTAX_CONSTANT && otherwise->kind == SYNTAX_CONSTANT) {
		wrap(shop, choice, choice->type);
		return;
	}
	write_as(shop, then, choice->type);
	write_as(shop, otherwise, choice->type);
}

/* A generic parameter has no `==`. */
static void complete_comparison(struct workshop *shop, struct syntax *comparison)
{
	const struct managed_type *object = shop->primitives[TYPE_OBJECT];
	struct syntax *left = comparison->first;

	if (!managed_is_parameter(left->type) || left->type->form != HELD_OBJECT)
		return;
	if (syntax_is_number(left->next, 0)) {
		left->next->type = object;
		return;
	}
	write_as(shop, left, object);
	write_as(shop, left->next, object);
}

/* A char that was widened is joined to a string as a number. */
static void complete_pieces(struct workshop *shop, struct syntax *sum)
{
	SYNTAX_EACH (piece, sum)
		if (piece->kind != SYNTAX_CONSTANT && piece->type &&
		    piece->type->form != HELD_OBJECT)
			write_as(shop, piece, piece->type);
}

static bool labels_fit(struct workshop *shop, const struct syntax *node,
                       const struct managed_type *type)
{
	for (const struct syntax *section = node->first->next; section; section = section->next)
		for (struct syntax *label = section->first; label->next; label = label->next)
			if (label->kind != SYNTAX_CONSTANT ||
			    syntax_convert(shop, syntax_convert(shop, label, type), label->type)
			                    ->number != label->number)
				return false;
	return true;
}

/* The cases of a switch on a char that was widened are chars. */
static void complete_switch(struct workshop *shop, struct syntax *node)
{
	const struct managed_type *type = written_type(shop, node->first);

	if (type == node->first->type)
		return;
	if (!managed_has_form(type, HELD_INTEGER) || !labels_fit(shop, node, type)) {
		write_as(shop, node->first, node->first->type);
		return;
	}
	for (struct syntax *section = node->first->next; section; section = section->next)
		for (struct syntax *label = section->first; label->next; label = label->next)
			syntax_replace(label, syntax_convert(shop, label, type));
}

/* C# refuses an expression of constants that overflows. */
static bool fold_constants(struct workshop *shop, struct syntax *node)
{
	struct course result;

	if ((node->kind != SYNTAX_UNARY && node->kind != SYNTAX_BINARY &&
	     node->kind != SYNTAX_CAST) ||
	    !type_is_number(node->type))
		return false;
	SYNTAX_EACH (operand, node)
		if (operand->kind != SYNTAX_CONSTANT || !type_is_number(operand->type))
			return false;
	if (!syntax_evaluate(&(struct probe){ .shop = shop }, node, &result))
		return false;
	syntax_replace(node, syntax_constant(shop, node->type, result.value));
	return true;
}

static void complete(struct workshop *shop, struct syntax *node, const struct syntax *parent)
{
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		complete(shop, child, node);
	workshop_leave(shop);
	if (node->kind == SYNTAX_NEW && !node->method && node->flags & FLAG_EXACT)
		mark_bare_object(shop, node);
	if (!node->first || fold_constants(shop, node))
		return;
	switch (node->kind) {
	case SYNTAX_CAST:
	case SYNTAX_AS:
	case SYNTAX_IS:
		complete_cast(shop, node);
		break;
	case SYNTAX_CONDITIONAL:
		complete_choice(shop, node, parent);
		break;
	case SYNTAX_BINARY:
		if (syntax_is_comparison(node))
			complete_comparison(shop, node);
		else if (node->type->code == TYPE_STRING)
			complete_pieces(shop, node);
		break;
	case SYNTAX_SWITCH:
		complete_switch(shop, node);
		break;
	case SYNTAX_CALL:
	case SYNTAX_NEW:
		choose_overload(shop, node);
		/* fall through */
	case SYNTAX_FIELD:
		reach_member(shop, node);
		break;
	default:
		break;
	}
}

void typing_complete(struct workshop *shop, struct syntax *body)
{
	complete(shop, body, body);
}
