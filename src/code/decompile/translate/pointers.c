/* Addresses as values: `ref` and pointers, their arithmetic, and the casts between them. */
#include "code/decompile/translate/translator.h"

enum {
	SUM_DEPTH_LIMIT = 3
};

static const struct managed_type *pointer_to(struct translator *t, const struct managed_type *type)
{
	const struct managed_type *pointer = managed_pointer_to(t->game, type);

	if (!pointer)
		workshop_give_up(t->shop);
	return pointer;
}

struct syntax *referent_of(struct translator *t, struct syntax *address)
{
	if (address->kind == SYNTAX_REFERENCE && address->first->type == address->type->element)
		return address->first;
	return syntax_new(t->shop, SYNTAX_REFERENT, address->type->element, address, NULL);
}

static bool is_native_integer(const struct managed_type *type)
{
	return type_has_code(type, TYPE_INTPTR) || type_has_code(type, TYPE_UINTPTR);
}

struct syntax *address_convert(struct translator *t, struct syntax *value,
                               const struct managed_type *type)
{
	const struct managed_type *from = value->type;
	struct workshop *shop = t->shop;

	if (from->code == TYPE_BYREF && type->code == TYPE_BYREF &&
	    from->element->form == HELD_OBJECT && type->element->form == HELD_OBJECT)
		return syntax_new(shop, SYNTAX_REFERENCE, type, referent_of(t, value), NULL);
	if (from->code == TYPE_BYREF)
		value = syntax_new(shop, SYNTAX_REFERENCE, pointer_to(t, from->element),
		                   referent_of(t, value), NULL);
	else if (from->code != TYPE_POINTER && !is_native_integer(from))
		return NULL;
	if (type->code == TYPE_BYREF)
		return syntax_new(
			shop, SYNTAX_REFERENCE, type,
			referent_of(t, syntax_convert(shop, value, pointer_to(t, type->element))),
			NULL);
	if (type->code == TYPE_POINTER ||
	    (type->form == HELD_INTEGER && !managed_is_parameter(type)))
		return syntax_convert(shop, value, type);
	return NULL;
}

struct syntax *place_as(struct translator *t, struct syntax *place, uint64_t offset,
                        const struct managed_type *type)
{
	struct syntax *pointer =
		place->kind == SYNTAX_REFERENT && place->first->type->code == TYPE_POINTER
			? place->first
			: syntax_new(t->shop, SYNTAX_REFERENCE, pointer_to(t, place->type), place,
	                             NULL);

	if (offset)
		pointer = index_plus(
			t, syntax_convert(t->shop, pointer, pointer_to(t, primitive(t, TYPE_BYTE))),
			(int64_t)offset);
	return referent_of(t, syntax_convert(t->shop, pointer, pointer_to(t, type)));
}

/* Finds the term of a sum that C# can take as a pointer. The others go to `place->index`. */
static bool find_pointer(struct translator *t, ir_ref ref, unsigned depth,
                         struct memory_place *place)
{
	const struct node *node = node_of(t, ref = phi_resolve(t, ref));
	const struct managed_type *type = value_type(t, ref);

	place->base = ref;
	if (node->code != IR_ADD || depth == SUM_DEPTH_LIMIT) {
		if (managed_has_form(type, HELD_STRUCT)) /* one that only wraps a value */
			type = fact_inside(t->game, type, 0, t->word).type;
		place->type = type;
		return managed_has_form(type, HELD_ADDRESS) || is_native_integer(type);
	}
	ir_ref rest = node->b;

	if (!find_pointer(t, node->a, depth + 1, place)) {
		rest = node->a;
		if (!find_pointer(t, node->b, depth + 1, place))
			return false;
	}
	if (node_of(t, rest)->code == IR_CONSTANT)
		place->offset += (int32_t)node_of(t, rest)->number;
	else
		place->index = place->index == IR_NONE
		                       ? rest
		                       : analysis_sum(t->analysis, place->index, rest);
	return true;
}

static struct syntax *base_pointer(struct translator *t, const struct memory_place *place,
                                   const struct managed_type *element)
{
	return address_convert(t, value_as(t, place->base, place->type), pointer_to(t, element));
}

/* Counts in the pointer's own elements where the distance allows, or else in those of `wanted`. */
static const struct managed_type *unit_of(struct translator *t, const struct memory_place *place,
                                          const struct managed_type *wanted)
{
	const struct managed_type *own = place->type->element;

	if (own && index_is_whole(t, place->index, place->offset, managed_size(t->game, own)))
		return own;
	if (index_is_whole(t, place->index, place->offset, managed_size(t->game, wanted)))
		return wanted;
	return primitive(t, TYPE_BYTE);
}

struct syntax *pointer_at(struct translator *t, ir_ref address, int64_t offset,
                          const struct managed_type *element)
{
	struct memory_place place = { .index = IR_NONE, .offset = offset };
	uint64_t within;

	if (!find_pointer(t, address, 0, &place))
		return NULL;
	const struct managed_type *unit = unit_of(t, &place, element);
	struct syntax *pointer = base_pointer(t, &place, unit);

	if (place.index != IR_NONE || place.offset)
		pointer = index_of(t, pointer, place.index, place.offset,
		                   managed_size(t->game, unit), &within);
	return syntax_convert(t->shop, pointer, pointer_to(t, element));
}

struct syntax *pointer_element(struct translator *t, const struct memory_place *place,
                               uint64_t *ret_offset)
{
	struct memory_place base = { .base = place->base, .type = value_type(t, place->base) };
	uint32_t stride = managed_size(t->game, place->type);

	if (managed_has_form(base.type, HELD_STRUCT))
		base.type = fact_inside(t->game, base.type, 0, t->word).type;
	if (!managed_has_form(base.type, HELD_ADDRESS) || !place->type ||
	    place->type->form == HELD_VOID)
		return NULL;
	if (place->index == IR_NONE && place->offset >= 0 && place->offset < MAXIMUM(stride, 1) &&
	    base.type->element == place->type)
		return referent_of(t, value_as(t, place->base, base.type));
	if (!index_is_whole(t, place->index, 0, stride))
		return NULL;
	struct syntax *pointer = base_pointer(t, &base, place->type);

	return syntax_new(t->shop, SYNTAX_ELEMENT, place->type, pointer,
	                  index_of(t, NULL, place->index, place->offset, stride, ret_offset));
}

/* NULL if the address lies in nothing that has a name. */
static struct syntax *named_address(struct translator *t, const struct memory_place *place,
                                    const struct managed_type *type)
{
	uint32_t size = managed_size(t->game, type->element);
	uint64_t offset;
	struct syntax *whole = place_outermost(t, place, MAXIMUM(size, 1), &offset);

	if (!whole && !(whole = place_outermost(t, place, 1, &offset)))
		return NULL;
	struct syntax *part = size ? struct_member(t, whole, offset, size, type->element) : NULL;

	if (!part)
		part = offset ? place_as(t, whole, offset, type->element) : whole;
	const struct managed_type *own = managed_byref(t->game, part->type);

	if (!own)
		return NULL;
	part = syntax_new(t->shop, SYNTAX_REFERENCE, own, part, NULL);
	return own == type ? part : address_convert(t, part, type);
}

struct syntax *address_as(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct node *node = node_of(t, ref);
	struct memory_place place = analysis_place_in(t->analysis, ref, t->source_block);
	bool is_sum = node->code == IR_ADD;
	/* A sum on a pointer stays one, while a `ref` leads into what it refers to. */
	struct syntax *value =
		is_sum && type->code == TYPE_POINTER ? pointer_at(t, ref, 0, type->element) : NULL;

	if (value && (place.kind != PLACE_REFERENT || !managed_has_form(place.type, HELD_STRUCT) ||
	              place.type == type->element))
		return value;
	struct syntax *named = named_address(t, &place, type);

	if (named)
		return named;
	if (is_sum && (value = pointer_at(t, ref, 0, type->element)))
		return value->type == type ? value : address_convert(t, value, type);
	if (!is_sum)
		return raw_value(t, "address", type,
		                 node->code == NODE_METADATA ? NULL : value_as(t, ref, NULL), NULL);
	value = value_as(t, node->a, NULL);
	return raw_value(t, "address", type, value, value_as(t, node->b, NULL));
}

const struct managed_type *address_type(struct translator *t, ir_ref ref)
{
	struct fact fact = node_of(t, ref)->fact;

	if (fact.kind == FACT_AMONG_ELEMENTS)
		return pointer_to(t, fact.number ? primitive(t, TYPE_BYTE) : fact.type);
	if (node_of(t, ref)->size != t->word)
		return NULL;
	struct memory_place place = analysis_place_in(t->analysis, ref, t->source_block);

	if (place.kind < PLACE_OBJECT || place.kind > PLACE_REFERENT)
		return NULL;
	const struct managed_type *type = place_type(t->game, &place);

	return pointer_to(t, type ? type : primitive(t, TYPE_BYTE));
}
