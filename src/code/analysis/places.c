/* What an address means: it is taken apart into a base whose type is known, an index and an offset.
 */
#include "code/analysis/builder.h"

#include "base/reader.h"

enum {
	SUM_DEPTH_LIMIT = 3,
	LOWEST_TABLE = 1024,    /* a smaller offset is more likely a field's */
	ARRAY_HEADER_WORDS = 4, /* the class, the monitor, the bounds and the length */
};

static bool can_be_base(const struct analysis *an, ir_ref value, uint32_t knowledge)
{
	struct fact fact = fact_along(an, value, knowledge);

	if (fact.kind == FACT_VALUE)
		return fact.type->form == HELD_OBJECT || fact.type->form == HELD_ADDRESS ||
		       fact_inside(an->game, fact.type, 0, an->word).type != fact.type;
	return node_at(an, value)->code == NODE_FRAME ||
	       (fact.kind && fact.kind != FACT_DEPTH && fact.kind != FACT_CLASS_STATE);
}

/* Finds the term of a sum that is an address. The others go to `place->index`. */
static bool find_base(struct analysis *an, ir_ref sum, uint32_t knowledge, unsigned depth,
                      struct memory_place *place)
{
	const struct node *node = node_at(an, sum);

	place->base = sum;
	if (can_be_base(an, sum, knowledge))
		return true;
	if (node->code != IR_ADD || depth == SUM_DEPTH_LIMIT)
		return false;
	ir_ref rest = node->b;

	if (!find_base(an, node->a, knowledge, depth + 1, place)) {
		rest = node->a;
		if (!find_base(an, node->b, knowledge, depth + 1, place))
			return false;
	}
	place->index = place->index == IR_NONE
	                       ? rest
	                       : make_operation(an, IR_ADD, 0, node->size, place->index, rest);
	return true;
}

static void place_in_object(const struct analysis *an, struct memory_place *place, struct fact fact)
{
	int64_t header = 2 * (int64_t)an->word;

	place->kind = PLACE_OBJECT;
	place->type = fact.type;
	if (managed_is_array(fact.type) &&
	    (place->offset >= 2 * header || place->index != IR_NONE)) {
		place->kind = PLACE_ELEMENT;
		place->type = fact.type->element;
		place->offset -= ARRAY_HEADER_WORDS * (int64_t)an->word;
	} else if (place->index == IR_NONE &&
	           (place->offset < header || managed_is_array(fact.type))) {
		place->kind = PLACE_RUNTIME;
	} else if (fact.kind == FACT_BOXED) {
		place->offset -= header;
	}
}

static void place_by_fact(struct analysis *an, struct memory_place *place, struct fact fact)
{
	if (fact.kind == FACT_VALUE && fact.type->form == HELD_STRUCT)
		fact = fact_inside(an->game, fact.type, 0, an->word);
	place->type = fact.type;
	switch (fact.kind) {
	case FACT_VALUE:
	case FACT_BOXED:
		if (fact.kind == FACT_BOXED || fact.type->form == HELD_OBJECT) {
			place_in_object(an, place, fact);
		} else if (fact.type->form == HELD_ADDRESS) {
			place->kind = PLACE_REFERENT;
			place->type = fact.type->element;
		}
		break;
	case FACT_AMONG_ELEMENTS:
		place->kind = PLACE_ELEMENT;
		place->offset += fact.number;
		break;
	case FACT_STATICS:
		place->kind = PLACE_STATICS;
		break;
	case FACT_THREAD_STATICS:
		place->kind = PLACE_THREAD;
		break;
	default:
		place->kind = PLACE_RUNTIME;
		place->type = NULL;
	}
}

struct memory_place place_along(struct analysis *an, ir_ref address, int64_t offset,
                                uint32_t knowledge)
{
	struct memory_place place = { .index = IR_NONE, .site = an->site };
	const struct node *node = node_at(an, address);

	if (node->code == IR_ADD && node_at(an, node->b)->code == IR_CONSTANT) {
		offset = (int64_t)((uint64_t)offset + node_at(an, node->b)->number);
		address = node->a;
		node = node_at(an, address);
	}
	place.offset = sign_extend((uint64_t)offset, 8 * an->word);
	if (node->code == IR_CONSTANT) {
		place.kind = PLACE_GLOBAL;
		place.base = IR_NONE;
		place.offset = (int64_t)((node->number + (uint64_t)offset) & ir_mask(an->word));
		return place;
	}
	if (place.offset != (int32_t)place.offset ||
	    !find_base(an, address, knowledge, 0, &place)) {
		place.base = address;
		place.index = IR_NONE;
		return place;
	}
	if (node_at(an, place.base)->code != NODE_FRAME)
		place_by_fact(an, &place, fact_along(an, place.base, knowledge));

	return place;
}

bool place_is_in_table(const struct game *game, const struct memory_place *place)
{
	uint64_t address = (uint64_t)place->offset & ir_mask(game->binary->pointer_size);

	return place->kind == PLACE_UNKNOWN && address >= LOWEST_TABLE &&
	       binary_is_mapped(game->binary, address, 1);
}

struct memory_place analysis_place_of(struct analysis *an, ir_ref node, int64_t offset,
                                      uint32_t edge)
{
	return place_along(an, node, offset,
	                   edge == NONE ? 0 : an->routine.edges.items[edge].knowledge);
}

struct memory_place analysis_place_in(struct analysis *an, ir_ref node, uint32_t block)
{
	return place_along(an, node, 0, an->routine.blocks.items[block].knowledge);
}

/* The value that a place lies in, and how far into it. */
static const struct managed_type *enclosing_value(const struct game *game,
                                                  const struct memory_place *place, uint32_t size,
                                                  uint64_t *ret_offset)
{
	const struct managed_field *field;
	int64_t stride;

	*ret_offset = (uint64_t)place->offset;

	switch (place->kind) {
	case PLACE_OBJECT:
	case PLACE_STATICS:
	case PLACE_THREAD:
		if (place->kind == PLACE_OBJECT && place->type->form != HELD_OBJECT)
			return place->type;
		field = managed_field_at(game, place->type, place_storage(place), *ret_offset,
		                         size);
		if (!field || place->index != IR_NONE)
			return NULL;
		*ret_offset -= field->offset;
		return field->type;
	case PLACE_ELEMENT:
	case PLACE_REFERENT:
		stride = managed_size(game, place->type);
		if (stride)
			*ret_offset = (uint64_t)((place->offset % stride + stride) % stride);
		return place->type;
	default:
		return NULL;
	}
}

struct fact place_content(const struct game *game, const struct memory_place *place, uint32_t size)
{
	uint64_t offset;
	const struct managed_type *type = enclosing_value(game, place, size, &offset);

	return fact_inside(game, type, offset, size);
}

const struct managed_type *place_type(const struct game *game, const struct memory_place *place)
{
	uint64_t offset;
	const struct managed_type *type = enclosing_value(game, place, 1, &offset);

	for (unsigned depth = 0; offset && depth < LIMIT_TYPE_DEPTH; depth++) {
		const struct managed_field *field =
			managed_has_form(type, HELD_STRUCT)
				? managed_field_at(game, type, STORAGE_INSTANCE, offset, 1)
				: NULL;

		if (!field)
			return NULL;
		offset -= field->offset;
		type = field->type;
	}
	return offset ? NULL : type;
}
