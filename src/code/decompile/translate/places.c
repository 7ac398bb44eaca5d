/* Places in memory as C# names them: fields, elements, and what a `ref` or a pointer leads to. */
#include "code/decompile/translate/translator.h"

/* The object as it is, if it has the members of `owner`, and else cast to what it is known to be.
 */
static struct syntax *object_of(struct translator *t, ir_ref base, const struct managed_type *known)
{
	return syntax_bare(value_as(t, base, known));
}

static struct syntax *unboxed(struct translator *t, const struct memory_place *place)
{
	const struct node *base = node_of(t, phi_resolve(t, place->base));

	if (base->code == NODE_PARAMETER && base->fact.kind == FACT_BOXED)
		return syntax_variable(t->shop, t->shop->self);
	for (const struct rendition *known = state_of(t, phi_resolve(t, place->base))->renditions;
	     known; known = known->next)
		if (known->from && known->type == place->type &&
		    graph_dominates(known->from, t->block))
			return syntax_variable(t->shop, known->variable);
	return syntax_new(t->shop, SYNTAX_CAST, place->type,
	                  value_as(t, place->base, primitive(t, TYPE_OBJECT)), NULL);
}

static struct syntax *in_object(struct translator *t, const struct memory_place *place,
                                uint32_t size, uint64_t *ret_offset)
{
	int64_t characters = 2 * (int64_t)t->word + 4;
	const struct managed_field *field = managed_field_at(
		t->game, place->type, place_storage(place), (uint64_t)place->offset, size);

	if (place->kind == PLACE_OBJECT && place->type->form != HELD_OBJECT)
		return place->index == IR_NONE ? unboxed(t, place) : NULL;
	if (place->kind == PLACE_OBJECT && place->type->code == TYPE_STRING &&
	    (place->index != IR_NONE || place->offset > characters)) {
		struct syntax *string = object_of(t, place->base, place->type);

		return syntax_new(
			t->shop, SYNTAX_ELEMENT, primitive(t, TYPE_CHAR), string,
			index_of(t, NULL, place->index, place->offset - characters, 2, ret_offset));
	}
	if (!field || place->index != IR_NONE || place->offset < 0)
		return NULL;
	*ret_offset -= field->offset;
	if (place->kind != PLACE_OBJECT)
		return syntax_field(t->shop, NULL, field);
	const struct managed_type *own = value_type(t, place->base);

	return syntax_field(
		t->shop,
		object_of(t, place->base,
	                  managed_ancestor(t->game, own, field->owner->row) ? own : place->type),
		field);
}

static struct syntax *in_array(struct translator *t, const struct memory_place *place,
                               uint64_t *ret_offset)
{
	ir_ref base = phi_resolve(t, place->base);
	const struct managed_type *type = value_type(t, base);
	uint32_t stride = managed_size(t->game, place->type);

	if (!stride)
		return NULL;
	if (node_of(t, base)->fact.kind == FACT_AMONG_ELEMENTS && !cursor_is(t, base))
		return node_of(t, base)->fact.number ? NULL : pointer_element(t, place, ret_offset);
	if (!managed_is_array(type) || type->rank == 1)
		return element_at(t, place, ret_offset);
	struct syntax *array = object_of(t, base, type);

	array->next = indices_in_grid(t, place, type->rank, stride, ret_offset);
	if (!array->next)
		return NULL;
	struct syntax *element = syntax_new(t->shop, SYNTAX_ELEMENT, place->type, NULL, NULL);

	element->first = array;
	return element;
}

struct syntax *place_outermost(struct translator *t, const struct memory_place *place,
                               uint32_t size, uint64_t *ret_offset)
{
	*ret_offset = (uint64_t)place->offset;
	switch (place->kind) {
	case PLACE_OBJECT:
	case PLACE_STATICS:
	case PLACE_THREAD:
		return in_object(t, place, size, ret_offset);
	case PLACE_ELEMENT:
		return in_array(t, place, ret_offset);
	case PLACE_REFERENT:
		return pointer_element(t, place, ret_offset);
	default:
		return NULL;
	}
}

bool places_share_base(struct translator *t, const struct memory_place *one,
                       const struct memory_place *other)
{
	if (one->kind != other->kind || one->type != other->type ||
	    (one->index == IR_NONE) != (other->index == IR_NONE) ||
	    (one->index != IR_NONE && !analysis_is_same(t->analysis, one->index, other->index)))
		return false;
	if (one->kind == PLACE_STATICS || one->kind == PLACE_THREAD || one->kind == PLACE_GLOBAL)
		return true;
	return analysis_is_same(t->analysis, one->base, other->base);
}
