/* What an address means: it is taken apart into a base whose type is known, an index and an offset.
 */
#include "code/analysis/state.h"

#include "base/reader.h"

enum {
	SUM_DEPTH_LIMIT = 3,
	INDEX_DEPTH_LIMIT = 5,
	INDEX_CHOICES_TRIED = 4,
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

static bool remainder_of(struct analysis *an, ir_ref index, int64_t stride, unsigned depth,
                         int64_t *ret);

/* A loop steps by whole elements, so only the values with which it is entered count. */
static bool remainder_of_choice(struct analysis *an, const struct node *node, int64_t stride,
                                unsigned depth, int64_t *ret)
{
	ir_ref pair[] = { node->a, node->b };
	bool is_phi = node->code == NODE_PHI;
	struct ir_list values =
		is_phi ? routine_list(&an->routine, node->b) : (struct ir_list){ pair, 2 };
	const struct block *block = &an->routine.blocks.items[node->block];
	unsigned tried = 0;
	int64_t own;

	for (uint32_t i = 0; i < values.count && tried < INDEX_CHOICES_TRIED && spend(an, 1); i++) {
		if (values.items[i] == IR_NONE ||
		    node_at(an, values.items[i])->code == NODE_UNDEFINED ||
		    (is_phi && entry_edge(an, block, i)->from >= node->block))
			continue;
		if (!remainder_of(an, values.items[i], stride, depth + 1, &own) ||
		    (tried++ && own != *ret))
			return false;
		*ret = own;
	}
	return true;
}

/* What the constants in a number of bytes add to whole elements. False if that depends on the path.
 */
static bool remainder_of(struct analysis *an, ir_ref index, int64_t stride, unsigned depth,
                         int64_t *ret)
{
	const struct node *node = node_at(an, index);
	int64_t other = 0;
	bool is_known = true;

	*ret = 0;
	switch (depth < INDEX_DEPTH_LIMIT ? node->code : NODE_UNDEFINED) {
	case IR_CONSTANT:
		*ret = (int32_t)node->number;
		break;
	case IR_EXTEND:
		return remainder_of(an, node->a, stride, depth + 1, ret);
	case IR_ADD:
		is_known = remainder_of(an, node->a, stride, depth + 1, ret) &&
		           remainder_of(an, node->b, stride, depth + 1, &other);
		break;
	case IR_SELECT:
	case NODE_PHI:
		return remainder_of_choice(an, node, stride, depth, ret);
	default:
		break;
	}
	*ret = ((*ret + other) % stride + stride) % stride;
	return is_known;
}

/* A loop over structs may count bytes from the middle of the first. That part is an offset. */
static bool align_index(struct analysis *an, struct memory_place *place)
{
	int64_t stride = managed_size(an->game, place->type);
	int64_t remainder;

	if (!stride || place->type->form != HELD_STRUCT)
		return true;
	if (!remainder_of(an, place->index, stride, 0, &remainder))
		return false;
	if (remainder)
		place->index = make_offset(an, place->index, -remainder);
	place->offset += remainder;
	return true;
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
	if (place.kind == PLACE_ELEMENT && place.index != IR_NONE && !align_index(an, &place))
		return (struct memory_place){ .base = address,
			                      .index = IR_NONE,
			                      .site = an->site,
			                      .offset =
			                              sign_extend((uint64_t)offset, 8 * an->word) };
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
