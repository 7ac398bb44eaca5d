/*
 * Taking values apart and joining them. Compilers move structs in whatever pieces are cheapest, and
 * pack fields with shifts; a slice looks through all that to the value that the bytes came from.
 */
#include "code/analysis/builder.h"

enum {
	SLICE_DEPTH_LIMIT = 24,
	/* Arithmetic is narrowed only this far down, since its operands may be shared. */
	NARROWING_LIMIT = 4,
	PACKING_LIMIT = 8, /* four bytes, each put in with a mask and `|` */
};

static ir_ref slice_at_depth(struct analysis *an, ir_ref value, uint64_t offset, uint32_t size,
                             unsigned depth);

static bool is_number_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static struct fact fact_of_part(struct analysis *an, const struct node *whole, uint64_t offset,
                                uint32_t size)
{
	if (whole->code == IR_LOAD) {
		struct memory_place place = an->routine.places.items[whole->c];

		place.offset += (int64_t)offset;
		return place_content(an->game, &place, size);
	}
	if (managed_has_form(node_type(whole), HELD_STRUCT))
		return fact_inside(an->game, node_type(whole), offset, size);
	return NO_FACT;
}

static ir_ref slice_extension(struct analysis *an, const struct node *node, uint64_t offset,
                              uint32_t size, unsigned depth)
{
	uint32_t source = node_at(an, node->a)->size;

	if (offset + size <= source)
		return slice_at_depth(an, node->a, offset, size, depth + 1);
	if (offset >= source)
		return node->detail ? IR_NONE : make_constant(an, size, 0);
	return make_extend(
		an, slice_at_depth(an, node->a, offset, (uint32_t)(source - offset), depth + 1),
		size, node->detail);
}

static ir_ref slice_join(struct analysis *an, const struct node *node, uint64_t offset,
                         uint32_t size, unsigned depth)
{
	uint32_t border = node_at(an, node->a)->size;

	if (offset + size <= border)
		return slice_at_depth(an, node->a, offset, size, depth + 1);
	if (offset >= border)
		return slice_at_depth(an, node->b, offset - border, size, depth + 1);
	return make_join(
		an, slice_at_depth(an, node->a, offset, (uint32_t)(border - offset), depth + 1),
		slice_at_depth(an, node->b, 0, (uint32_t)(offset + size - border), depth + 1));
}

static ir_ref slice_shift(struct analysis *an, const struct node *node, uint64_t offset,
                          uint32_t size, unsigned depth)
{
	const struct node *count = node_at(an, node->b);
	uint64_t bytes = count->number / 8;

	if (count->code != IR_CONSTANT || count->number % 8 || bytes >= node->size)
		return IR_NONE;
	if (node->code == IR_SHIFT_RIGHT)
		return offset + bytes + size <= node->size
		               ? slice_at_depth(an, node->a, offset + bytes, size, depth + 1)
		               : IR_NONE;
	if (offset + size <= bytes)
		return make_constant(an, size, 0);
	return offset >= bytes ? slice_at_depth(an, node->a, offset - bytes, size, depth + 1)
	                       : IR_NONE;
}

/* It starts at a small number and goes up by one. Only a finished loop shows that. */
static bool is_counter(const struct analysis *an, ir_ref value)
{
	const struct node *phi = node_at(an, value);
	struct ir_list values = routine_list(&an->routine, phi->code == NODE_PHI ? phi->b : 0);

	if (values.count != 2 || values.items[0] == IR_NONE || values.items[1] == IR_NONE)
		return false;
	const struct node *first = node_at(an, values.items[0]);
	const struct node *next = node_at(an, values.items[1]);

	return first->code == IR_CONSTANT && first->number <= INT16_MAX && next->code == IR_ADD &&
	       next->a == value && node_is_number(node_at(an, next->b), 1);
}

static ir_ref slice_arithmetic(struct analysis *an, const struct node *node, uint64_t offset,
                               uint32_t size, unsigned depth)
{
	bool is_bitwise = node->code >= IR_AND;
	const struct node *mask =
		node->code == IR_AND || node->code == IR_OR ? node_at(an, node->b) : NULL;

	if (mask && mask->code == IR_CONSTANT && offset < 8 && size < 8) {
		uint64_t bits = mask->number >> 8 * offset & ir_mask(size);

		if (!bits || bits == ir_mask(size))
			return !bits == (node->code == IR_AND)
			               ? make_constant(an, size, bits)
			               : slice_at_depth(an, node->a, offset, size, depth + 1);
	}
	/* Two ints in one register: the upper is added to, or joined with a loop's widened counter.
	 */
	if (node->size == 8 && offset == 4 && size == 4) {
		const struct node *right = node_at(an, node->b);

		if (node->code == IR_ADD && right->code == IR_CONSTANT && !(uint32_t)right->number)
			return make_offset(an, slice_at_depth(an, node->a, offset, size, depth + 1),
			                   (int64_t)(right->number >> 32));
		if (node->code == IR_OR && (is_counter(an, node->a) || is_counter(an, node->b)))
			return slice_at_depth(an, is_counter(an, node->a) ? node->b : node->a,
			                      offset, size, depth + 1);
	}
	/* C# has no arithmetic on less than an int, but fields of any size are packed with `|`. */
	if (depth >= (node->code == IR_OR && size == 1 ? PACKING_LIMIT : NARROWING_LIMIT) ||
	    !is_number_size(size) ||
	    (is_bitwise ? size < 4 && node->code != IR_OR && node->size < 8 : offset || size < 4))
		return IR_NONE;
	return make_operation(an, node->code, 0, size,
	                      slice_at_depth(an, node->a, offset, size, depth + 1),
	                      slice_at_depth(an, node->b, offset, size, depth + 1));
}

static ir_ref slice_through(struct analysis *an, const struct node *node, uint64_t offset,
                            uint32_t size, unsigned depth)
{
	switch (node->code) {
	case IR_CONSTANT:
		return make_constant(an, size, offset < 8 ? node->number >> 8 * offset : 0);
	case IR_SLICE:
		return slice_at_depth(an, node->a, node->number + offset, size, depth + 1);
	case IR_EXTEND:
		return slice_extension(an, node, offset, size, depth);
	case IR_JOIN:
		return slice_join(an, node, offset, size, depth);
	case IR_SHIFT_LEFT:
	case IR_SHIFT_RIGHT:
		return slice_shift(an, node, offset, size, depth);
	case IR_ADD ... IR_XOR:
		return slice_arithmetic(an, node, offset, size, depth);
	case IR_SELECT:
		if (depth >= NARROWING_LIMIT)
			return IR_NONE;
		return make_select(an, node->c,
		                   slice_at_depth(an, node->a, offset, size, depth + 1),
		                   slice_at_depth(an, node->b, offset, size, depth + 1));
	case NODE_PHI:
		if (node->c == IR_NONE || an->slicing_depth >= SLICE_DEPTH_LIMIT)
			return IR_NONE;
		an->slicing_depth++;
		ir_ref narrow = state_read(an, STATE_MERGED | node->c,
		                           (int64_t)(node->number + offset), size);

		an->slicing_depth--;
		return narrow;
	default:
		return IR_NONE;
	}
}

static ir_ref slice_at_depth(struct analysis *an, ir_ref value, uint64_t offset, uint32_t size,
                             unsigned depth)
{
	const struct node *node = node_at(an, value);

	if (!offset && size == node->size)
		return value;
	if (node->code == NODE_UNDEFINED || offset >= node->size || !spend(an, 1))
		return make_undefined(an, size);
	if (size > node->size - offset) {
		uint32_t there = (uint32_t)(node->size - offset);

		return make_join(an, slice_at_depth(an, value, offset, there, depth),
		                 make_undefined(an, size - there));
	}
	ir_ref found =
		depth < SLICE_DEPTH_LIMIT ? slice_through(an, node, offset, size, depth) : IR_NONE;

	if (found != IR_NONE)
		return found;
	/* What is learnt of an object, as by a cast, is tied to its node: the same slice is reused.
	 */
	ir_ref *recent =
		&an->recent_slices[(value * 31 + offset / 4) % ARRAY_SIZE(an->recent_slices)];
	const struct node *known = node_at(an, *recent < an->routine.nodes.count ? *recent : 0);

	if (known->code != IR_SLICE || known->a != value || known->number != offset ||
	    known->size != size)
		*recent = node_with_fact(an, node_new(an, IR_SLICE, size, value, IR_NONE, offset),
		                         fact_of_part(an, node, offset, size));
	return *recent;
}

ir_ref make_slice(struct analysis *an, ir_ref value, uint64_t offset, uint32_t size)
{
	return slice_at_depth(an, value, offset, size, 0);
}

/* IR_NONE unless the two are neighbouring bytes of one thing. */
static ir_ref join_neighbours(struct analysis *an, ir_ref low, ir_ref high)
{
	const struct node *a = node_at(an, low);
	const struct node *b = node_at(an, high);
	uint32_t size = a->size + b->size;

	if (a->code != b->code)
		return IR_NONE;
	if (a->code == IR_SLICE && a->a == b->a && a->number + a->size == b->number)
		return make_slice(an, a->a, a->number, size);
	if (a->code == IR_CONSTANT && size <= 8)
		return make_constant(an, size, a->number | b->number << 8 * a->size);
	return a->code == NODE_UNDEFINED ? make_undefined(an, size) : IR_NONE;
}

ir_ref make_join(struct analysis *an, ir_ref low, ir_ref high)
{
	const struct node *a = node_at(an, low);
	const struct node *b = node_at(an, high);
	uint32_t size = a->size + b->size;

	if (!a->size || !b->size) /* the budget is spent */
		return UNDEFINED;
	ir_ref joined = join_neighbours(an, low, high);

	if (joined != IR_NONE)
		return joined;
	if (a->code == IR_JOIN && (joined = join_neighbours(an, a->b, high)) != IR_NONE)
		return node_new(an, IR_JOIN, size, a->a, joined, 0);
	if (b->code == IR_JOIN && (joined = join_neighbours(an, low, b->a)) != IR_NONE)
		return node_new(an, IR_JOIN, size, joined, b->b, 0);
	if (node_is_number(b, 0) && is_number_size(a->size) && is_number_size(size))
		return make_extend(an, low, size, false);
	return node_new(an, IR_JOIN, size, low, high, 0);
}

ir_ref make_extend(struct analysis *an, ir_ref value, uint32_t size, bool is_signed)
{
	const struct node *node = node_at(an, value);

	if (size <= node->size)
		return make_slice(an, value, 0, size);
	if (node->code == NODE_UNDEFINED)
		return make_undefined(an, size);
	if (node->code == IR_EXTEND && (is_signed || !node->detail))
		return make_extend(an, node->a, size, node->detail);
	if (node->code == IR_SLICE && !node->number && analysis_is_truth(an, node->a))
		return make_extend(an, node->a, size, false);
	return make_operation(an, IR_EXTEND, is_signed && !analysis_is_truth(an, value), size,
	                      value, IR_NONE);
}
