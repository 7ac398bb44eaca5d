/* Places in memory as C# names them: fields, elements, and what a `ref` or a pointer leads to. */
#include "code/decompile/translate/translator.h"

#include "base/limits.h"
#include "base/reader.h"

static struct syntax *as_index(struct translator *t, ir_ref ref)
{
	/* An index is an int, which a 64-bit address has extended. */
	return value_as(t, node_of(t, ref)->size > 4 ? slice_of(t, ref, 0, 4) : ref,
	                primitive(t, TYPE_INT));
}

static struct syntax *times(struct translator *t, struct syntax *value, uint64_t factor)
{
	return factor == 1
	               ? value
	               : syntax_operation(t->shop, OPERATOR_MULTIPLY, value, raw_number(t, factor));
}

/* Takes the constant factors off a product: `*ret` times the result is the node. */
static ir_ref factored(struct translator *t, ir_ref ref, uint64_t *ret)
{
	const struct node *node = node_of(t, ref = phi_resolve(t, ref));
	const struct node *right = node_of(t, node->b);
	uint64_t first = 1, second = 1;
	ir_ref rest = ref;

	workshop_enter(t->shop);
	if (node->code == IR_EXTEND && node_of(t, node->a)->size >= 4) {
		rest = factored(t, node->a, &first);
	} else if ((node->code == IR_SHIFT_LEFT || node->code == IR_MULTIPLY) &&
	           right->code == IR_CONSTANT) {
		rest = factored(t, node->a, &first);
		first *= node->code == IR_MULTIPLY ? right->number
		                                   : (uint64_t)1 << right->number % 64;
	} else if (node->code == IR_ADD && right->code != IR_CONSTANT) { /* x + 2 * x */
		rest = factored(t, node->a, &first);
		if (analysis_is_same(t->analysis, rest, factored(t, node->b, &second)))
			first += second;
		else
			rest = ref, first = 1;
	}
	workshop_leave(t->shop);
	*ret = first;
	return rest;
}

/* A number of bytes that is a multiple of `stride`, in elements. */
static struct syntax *in_elements(struct translator *t, ir_ref bytes, uint32_t stride)
{
	const struct node *node = node_of(t, bytes = phi_resolve(t, bytes));
	uint64_t factor;
	ir_ref rest = factored(t, bytes, &factor);

	if (factor && factor % stride == 0 && factor < INT32_MAX)
		return times(t, as_index(t, rest), factor / stride);
	if (node->code == IR_ADD && node_of(t, node->b)->code != IR_CONSTANT) {
		factored(t, node->b, &factor);
		if (factor % stride == 0) {
			workshop_enter(t->shop);
			struct syntax *first = in_elements(t, node->a, stride);

			workshop_leave(t->shop);
			return syntax_operation(t->shop, OPERATOR_ADD, first,
			                        in_elements(t, node->b, stride));
		}
	}
	return syntax_operation(t->shop, OPERATOR_DIVIDE, as_index(t, bytes),
	                        raw_number(t, stride));
}

/* The index of the element that a place lies in, `offset` bytes after element 0. */
static struct syntax *index_of(struct translator *t, ir_ref bytes, int64_t offset, uint32_t stride,
                               uint64_t *ret_offset)
{
	int64_t within = (offset % stride + stride) % stride;
	int64_t fixed = (offset - within) / stride;

	*ret_offset = (uint64_t)within;
	if (bytes == IR_NONE)
		return raw_number(t, (uint64_t)fixed);
	struct syntax *index = in_elements(t, bytes, stride);

	if (!fixed)
		return index;
	return syntax_operation(t->shop, fixed < 0 ? OPERATOR_SUBTRACT : OPERATOR_ADD, index,
	                        raw_number(t, (uint64_t)llabs(fixed)));
}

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
			index_of(t, place->index, place->offset - characters, 2, ret_offset));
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

static struct syntax *in_referent(struct translator *t, const struct memory_place *place,
                                  uint64_t *ret_offset)
{
	const struct managed_type *type = value_type(t, place->base);
	uint32_t stride = managed_size(t->game, place->type);

	if (!managed_has_form(type, HELD_ADDRESS) || !place->type)
		return NULL;
	struct syntax *address = value_as(t, place->base, type);

	if (place->index == IR_NONE && place->offset >= 0 && place->offset < MAXIMUM(stride, 1))
		return address->kind == SYNTAX_REFERENCE
		               ? address->first
		               : syntax_new(t->shop, SYNTAX_REFERENT, place->type, address, NULL);
	if (type->code != TYPE_POINTER || !stride)
		return NULL;
	return syntax_new(t->shop, SYNTAX_ELEMENT, place->type, address,
	                  index_of(t, place->index, place->offset, stride, ret_offset));
}

static struct syntax *in_array(struct translator *t, const struct memory_place *place,
                               uint64_t *ret_offset)
{
	const struct managed_type *type = value_type(t, place->base);
	uint32_t stride = managed_size(t->game, place->type);

	if (!stride || node_of(t, place->base)->fact.kind == FACT_AMONG_ELEMENTS ||
	    (managed_is_array(type) && type->rank > 1))
		return NULL;
	struct syntax *array = object_of(t, place->base,
	                                 managed_is_array(type) && type->element == place->type
	                                         ? type
	                                         : managed_array_of(t->game, place->type));

	return syntax_new(t->shop, SYNTAX_ELEMENT, place->type, array,
	                  index_of(t, place->index, place->offset, stride, ret_offset));
}

struct syntax *place_outermost(struct translator *t, const struct memory_place *place,
                               uint32_t size, uint64_t *ret_offset)
{
	*ret_offset = (uint64_t)place->offset;
	switch (place->field == NONE ? place->kind : PLACE_UNKNOWN) {
	case PLACE_OBJECT:
	case PLACE_STATICS:
	case PLACE_THREAD:
		return in_object(t, place, size, ret_offset);
	case PLACE_ELEMENT:
		return in_array(t, place, ret_offset);
	case PLACE_REFERENT:
		return in_referent(t, place, ret_offset);
	default:
		return NULL;
	}
}

/* Pointer arithmetic, in elements where the distance allows. */
static struct syntax *pointer_sum(struct translator *t, const struct memory_place *place,
                                  const struct managed_type *type)
{
	struct workshop *shop = t->shop;
	const struct managed_type *own = value_type(t, place->base);
	uint32_t stride = managed_size(t->game, own->element);
	struct syntax *pointer = value_as(t, place->base, own);
	uint64_t factor = 0, rest;

	if (place->index != IR_NONE)
		factored(t, place->index, &factor);
	if (!stride || place->offset % stride || factor % stride) {
		stride = 1;
		pointer = syntax_convert(shop, pointer,
		                         managed_pointer_to(t->game, primitive(t, TYPE_BYTE)));
	}
	struct syntax *distance = index_of(t, place->index, place->offset, stride, &rest);
	bool is_back = distance->kind == SYNTAX_CONSTANT && place->offset < 0;

	if (is_back)
		distance = raw_number(t, (uint64_t) - (place->offset / stride));
	return value_reinterpret(t,
	                         syntax_operation(shop, is_back ? OPERATOR_SUBTRACT : OPERATOR_ADD,
	                                          pointer, distance),
	                         type);
}

struct syntax *address_as(struct translator *t, ir_ref node, const struct managed_type *type)
{
	struct memory_place place = analysis_place_in(t->analysis, node, t->source_block);
	uint32_t size = managed_size(t->game, type->element);
	uint64_t offset;

	if (type->code == TYPE_POINTER && place.kind == PLACE_REFERENT && place.base != node &&
	    type_has_code(value_type(t, place.base), TYPE_POINTER))
		return pointer_sum(t, &place, type);
	struct syntax *whole = place_outermost(t, &place, MAXIMUM(size, 1), &offset);
	struct syntax *part =
		whole && size ? struct_member(t, whole, offset, size, type->element) : NULL;

	if (whole && !part && !offset && (!size || type->code == TYPE_POINTER))
		part = whole;
	if (part && type->code == TYPE_POINTER)
		return value_reinterpret(t,
		                         syntax_new(t->shop, SYNTAX_REFERENCE,
		                                    managed_pointer_to(t->game, part->type), part,
		                                    NULL),
		                         type);
	if (part && (part->type == type->element ||
	             (part->type->form == HELD_OBJECT && type->element->form == HELD_OBJECT)))
		return syntax_new(t->shop, SYNTAX_REFERENCE, type, part, NULL);
	if (part)
		return raw_value(t, "cast", type,
		                 syntax_new(t->shop, SYNTAX_REFERENCE,
		                            managed_byref(t->game, part->type), part, NULL),
		                 NULL);
	if (node_of(t, node)->code != IR_ADD)
		return raw_value(t, "address", type,
		                 node_of(t, node)->code == NODE_METADATA ? NULL
		                                                         : value_as(t, node, NULL),
		                 NULL);
	whole = value_as(t, node_of(t, node)->a, NULL);
	return raw_value(t, "address", type, whole, value_as(t, node_of(t, node)->b, NULL));
}

bool places_share_base(struct translator *t, const struct memory_place *one,
                       const struct memory_place *other)
{
	if (one->kind != other->kind || one->type != other->type || one->field != other->field ||
	    (one->index == IR_NONE) != (other->index == IR_NONE) ||
	    (one->index != IR_NONE && !analysis_is_same(t->analysis, one->index, other->index)))
		return false;
	if (one->kind == PLACE_STATICS || one->kind == PLACE_THREAD || one->kind == PLACE_GLOBAL)
		return true;
	return analysis_is_same(t->analysis, one->base, other->base);
}
