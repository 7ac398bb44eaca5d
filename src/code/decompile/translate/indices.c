/*
 * The indices of an element. Code computes a number of bytes, in whatever form is cheapest; this
 * takes it apart into a sum of terms, and divides each by the size of an element.
 */
#include "code/decompile/translate/translator.h"

#include "base/reader.h"

enum {
	TERM_LIMIT = 8,
	SUM_DEPTH_LIMIT = 8,
};

struct term {
	ir_ref node;
	int64_t factor;
};

struct sum {
	struct term terms[TERM_LIMIT];
	unsigned count;
	int64_t fixed;
	bool is_too_long;
};

static void add_term(struct translator *t, struct sum *sum, ir_ref node, int64_t factor)
{
	for (unsigned i = 0; i < sum->count; i++)
		if (analysis_is_same(t->analysis, sum->terms[i].node, node)) {
			sum->terms[i].factor = (int32_t)(sum->terms[i].factor + factor);
			return;
		}
	if (sum->count < TERM_LIMIT)
		sum->terms[sum->count++] = (struct term){ node, factor };
	else
		sum->is_too_long = true;
}

/* An index is an int, so all of this is modulo 2 to the 32. */
static void add_value(struct translator *t, struct sum *sum, ir_ref ref, int64_t factor,
                      unsigned depth)
{
	const struct node *node = node_of(t, ref = phi_resolve(t, ref));
	const struct node *right = node_of(t, node->b);

	workshop_spend(t->shop, 1);
	factor = (int32_t)factor;
	if (depth == SUM_DEPTH_LIMIT && node->code != IR_CONSTANT) {
		add_term(t, sum, ref, factor);
		return;
	}
	if (node->code == IR_CONSTANT) {
		sum->fixed = (int32_t)(sum->fixed + factor * (int32_t)node->number);
	} else if (node->code == IR_EXTEND && node_of(t, node->a)->size >= 4) {
		add_value(t, sum, node->a, factor, depth + 1);
	} else if (node->code == IR_ADD || node->code == IR_SUBTRACT) {
		add_value(t, sum, node->a, factor, depth + 1);
		add_value(t, sum, node->b, node->code == IR_ADD ? factor : -factor, depth + 1);
	} else if (node->code == IR_MULTIPLY && right->code == IR_CONSTANT) {
		add_value(t, sum, node->a, factor * (int32_t)right->number, depth + 1);
	} else if (node->code == IR_SHIFT_LEFT && right->code == IR_CONSTANT &&
	           right->number < 31) {
		add_value(t, sum, node->a, factor * (1 << right->number), depth + 1);
	} else {
		add_term(t, sum, ref, factor);
	}
}

static struct sum sum_of(struct translator *t, ir_ref bytes)
{
	struct sum sum = { 0 };

	if (bytes != IR_NONE)
		add_value(t, &sum, bytes, 1, 0);
	return sum.is_too_long ? (struct sum){ .terms = { { bytes, 1 } }, .count = 1 } : sum;
}

static bool is_multiple(const struct sum *sum, int64_t stride)
{
	for (unsigned i = 0; i < sum->count; i++)
		if (sum->terms[i].factor % stride)
			return false;
	return true;
}

static struct syntax *plus(struct translator *t, struct syntax *left, struct syntax *right,
                           bool is_negative)
{
	if (!left)
		return is_negative ? syntax_operation(t->shop, OPERATOR_NEGATE, right, NULL)
		                   : right;
	return syntax_operation(t->shop, is_negative ? OPERATOR_SUBTRACT : OPERATOR_ADD, left,
	                        right);
}

struct syntax *index_plus(struct translator *t, struct syntax *index, int64_t distance)
{
	if (!index)
		return raw_number(t, (uint64_t)distance);
	if (!distance)
		return index;
	return plus(t, index, raw_number(t, (uint64_t)llabs(distance)), distance < 0);
}

/* The terms, added to `index`, which may be NULL. */
static struct syntax *add_terms(struct translator *t, struct syntax *index, const struct sum *sum,
                                int64_t stride)
{
	for (unsigned i = 0; i < sum->count; i++) {
		ir_ref node = sum->terms[i].node;
		int64_t factor = sum->terms[i].factor / stride;

		if (!factor)
			continue;
		struct syntax *value =
			value_as(t, node_of(t, node)->size > 4 ? slice_of(t, node, 0, 4) : node,
		                 primitive(t, TYPE_INT));

		if (llabs(factor) != 1)
			value = syntax_operation(t->shop, OPERATOR_MULTIPLY, value,
			                         raw_number(t, (uint64_t)llabs(factor)));
		index = plus(t, index, value, factor < 0);
	}
	return index;
}

bool index_is_whole(struct translator *t, ir_ref bytes, int64_t offset, uint32_t stride)
{
	struct sum sum = sum_of(t, bytes);

	return stride && is_multiple(&sum, stride) && (sum.fixed + offset) % stride == 0;
}

static int64_t elements_before(int64_t offset, uint32_t stride, uint64_t *ret_offset)
{
	int64_t within = (offset % stride + stride) % stride;

	*ret_offset = (uint64_t)within;
	return (offset - within) / stride;
}

struct syntax *index_of(struct translator *t, struct syntax *start, ir_ref bytes, int64_t offset,
                        uint32_t stride, uint64_t *ret_offset)
{
	struct sum sum = sum_of(t, bytes);

	if (is_multiple(&sum, stride))
		return index_plus(t, add_terms(t, start, &sum, stride),
		                  elements_before(offset + sum.fixed, stride, ret_offset));
	/* A loop counts the bytes themselves. */
	struct syntax *quotient = syntax_operation(
		t->shop, OPERATOR_DIVIDE, index_plus(t, add_terms(t, NULL, &sum, 1), sum.fixed),
		raw_number(t, stride));

	return index_plus(t, plus(t, start, quotient, false),
	                  elements_before(offset, stride, ret_offset));
}

uint32_t dimension_of_length(struct translator *t, ir_ref ref, ir_ref *ret_array)
{
	const struct node *node = node_of(t, phi_resolve(t, ref));
	int64_t pair = 2 * (int64_t)t->word; /* a length and a lower bound */

	while (node->code == IR_EXTEND || (node->code == IR_SLICE && !node->number))
		node = node_of(t, node->a);
	const struct memory_place *place =
		node->code == IR_LOAD ? &t->routine->places.items[node->c] : NULL;
	struct fact bounds = node_of(t, place ? place->base : IR_NONE)->fact;

	if (!place || bounds.kind != FACT_BOUNDS_OF || !bounds.number || place->index != IR_NONE ||
	    place->offset < 0 || place->offset % pair || place->offset / pair >= bounds.type->rank)
		return NONE;
	*ret_array = bounds.number;
	return (uint32_t)(place->offset / pair);
}

static bool is_length(struct translator *t, ir_ref ref, uint32_t dimension)
{
	ir_ref array;

	return dimension_of_length(t, ref, &array) == dimension;
}

/* Takes from `sum` the terms that are multiples of a dimension's length, and gives that multiple.
 */
static struct sum take_rows(struct translator *t, struct sum *sum, uint32_t dimension)
{
	struct sum rows = { 0 };

	for (unsigned i = 0; i < sum->count; i++) {
		struct term *term = &sum->terms[i];
		const struct node *node = node_of(t, term->node);

		if (is_length(t, term->node, dimension))
			rows.fixed += term->factor;
		else if (node->code == IR_MULTIPLY && is_length(t, node->a, dimension))
			add_value(t, &rows, node->b, term->factor, 0);
		else if (node->code == IR_MULTIPLY && is_length(t, node->b, dimension))
			add_value(t, &rows, node->a, term->factor, 0);
		else
			continue;
		term->factor = 0;
	}
	return rows;
}

/* It may be a row times a length that was not recognised. */
static bool has_product(struct translator *t, const struct sum *sum)
{
	for (unsigned i = 0; i < sum->count; i++)
		if (sum->terms[i].factor && node_of(t, sum->terms[i].node)->code == IR_MULTIPLY)
			return true;
	return false;
}

struct syntax *indices_in_grid(struct translator *t, const struct memory_place *place,
                               uint32_t rank, uint32_t stride, uint64_t *ret_offset)
{
	struct sum sum = sum_of(t, place->index);
	struct syntax *first = NULL;

	sum.fixed = elements_before(sum.fixed + place->offset, stride, ret_offset) * stride;
	for (uint32_t dimension = rank; dimension--;) {
		struct sum rows = dimension ? take_rows(t, &sum, dimension) : (struct sum){ 0 };

		if (sum.is_too_long || !is_multiple(&sum, stride) || sum.fixed % stride ||
		    (dimension && !rows.count && !rows.fixed && has_product(t, &sum)))
			return NULL;
		struct syntax *index =
			index_plus(t, add_terms(t, NULL, &sum, stride), sum.fixed / stride);

		index->next = first;
		first = index;
		sum = rows;
	}
	return first;
}
