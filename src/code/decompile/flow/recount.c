/* Writes each sum that holds a counter anew, in terms of the counter that was chosen. */
#include "code/decompile/flow/counters.h"

enum {
	HALF_BITS = 32
};

struct recounter {
	const struct counters *c;
	struct workshop *shop;
	const struct graph_block *block;
	bool is_at_exit;
};

uint32_t counter_width(const struct workshop *shop, const struct managed_type *type)
{
	if (!type || type->code < TYPE_INT || type->code > TYPE_ULONG)
		return 0;
	return managed_size(shop->game, type);
}

bool counters_sum(const struct counters *c, const struct syntax *node, uint32_t width,
                  struct sum *ret)
{
	if (!width || (node->kind != SYNTAX_VARIABLE && node->kind != SYNTAX_BINARY &&
	               node->kind != SYNTAX_UNARY && node->kind != SYNTAX_CAST))
		return false;
	*ret = (struct sum){ width, .definitions = c->sums };
	sum_add(c->shop, ret, node, 1);
	return !ret->is_too_long && (ret->parts > 1 || node->kind == SYNTAX_VARIABLE);
}

/* The int under casts to long and to uint; else NULL. */
static const struct syntax *widened_int(const struct syntax *node)
{
	while (node->kind == SYNTAX_CAST && node->type->code > TYPE_INT &&
	       node->type->code <= TYPE_ULONG)
		node = node->first;
	return node->type->code == TYPE_INT ? node : NULL;
}

bool sum_is_of_int(const struct sum *sum)
{
	return !sum->is_too_long && sum->constant == (int32_t)sum->constant &&
	       (!sum->count ||
	        (sum->count == 1 && sum->terms[0].factor == 1 && widened_int(sum->terms[0].node)));
}

static bool was_long(const struct recounter *r, const struct syntax *term)
{
	const struct counter *counter = term->kind == SYNTAX_CAST && widened_int(term)
	                                        ? counter_of(r->c, widened_int(term))
	                                        : NULL;

	return counter && counter->stands_for_long;
}

static const struct latch *latch_passed(const struct recounter *r, const struct counter *counter)
{
	for (unsigned i = 0; i < counter->latch_count; i++) {
		const struct graph_block *test = counter->latches[i].test;

		if (test && (test == r->block ? r->is_at_exit : graph_dominates(test, r->block)))
			return &counter->latches[i];
	}
	return NULL;
}

static void rewrite(struct recounter *r, struct syntax *node, bool is_index);

/* Whether it differs from what it was made of. */
static bool rewrite_terms(struct recounter *r, struct sum *sum, bool must_step)
{
	bool has_changed = false;

	for (unsigned i = 0; i < sum->count; i++) {
		struct term *term = &sum->terms[i];
		const struct counter *counter = counter_of(r->c, term->node);
		const struct latch *latch = counter ? latch_passed(r, counter) : NULL;
		uint64_t step = counter ? (uint64_t)term->factor * (uint64_t)counter->stride : 0;

		if (latch &&
		    (must_step || (sum->constant && (sum->constant < 0) == ((int64_t)step < 0)))) {
			term->node = syntax_variable(r->shop, latch->next);
			sum_add_constant(sum, (int64_t)step, -1);
			has_changed = true;
		} else if (term->node->first) {
			struct syntax *copy = syntax_copy(r->shop, term->node);

			rewrite(r, copy, false);
			term->node = copy;
		}
	}
	return has_changed;
}

static struct syntax *rebuilt(struct recounter *r, const struct syntax *node, uint32_t width,
                              const struct managed_type *type)
{
	struct sum sum = { width, .definitions = r->c->sums };

	sum_add(r->shop, &sum, node, 1);
	if (sum.is_too_long)
		return NULL;
	if (width == 8 && sum.count && sum_is_of_int(&sum) && was_long(r, sum.terms[0].node))
		return syntax_convert(r->shop, rebuilt(r, node, 4, r->shop->primitives[TYPE_INT]),
		                      type);
	rewrite_terms(r, &sum, false);
	return sum_syntax(r->shop, &sum, type);
}

/* Its multiples were a counter of their own, which met its bound without overflowing. */
static bool stands_for_bytes(const struct recounter *r, const struct syntax *term)
{
	const struct counter *counter =
		counter_of(r->c, term->kind == SYNTAX_CAST ? term->first : term);

	return counter && counter->counts_bytes;
}

static int counter_among(const struct recounter *r, const struct sum *sum)
{
	for (unsigned i = 0; i < sum->count && !sum->is_too_long; i++)
		if (counter_of(r->c, sum->terms[i].node) || was_long(r, sum->terms[i].node))
			return (int)i;
	return -1;
}

static bool are_all_ints(const struct sum *sum)
{
	for (unsigned i = 0; i < sum->count; i++)
		if (!widened_int(sum->terms[i].node))
			return false;
	return sum->constant == (int32_t)sum->constant;
}

static bool divide(struct sum *sum, int64_t divisor)
{
	if (divisor <= 1 || sum->constant % divisor)
		return false;
	for (unsigned i = 0; i < sum->count; i++)
		if (sum->terms[i].factor % divisor)
			return false;
	for (unsigned i = 0; i < sum->count; i++)
		sum->terms[i].factor /= divisor;
	sum->constant /= divisor;
	return true;
}

/* `n - i - 1 != 0` is `next != n`. */
static bool rewrite_equality(struct recounter *r, struct syntax *node, uint32_t width)
{
	struct workshop *shop = r->shop;
	struct sum sum = { width, .definitions = r->c->sums };

	sum_add(shop, &sum, node->first, 1);
	sum_add(shop, &sum, node->first->next, -1);
	int at = counter_among(r, &sum);

	if (at >= 0 && stands_for_bytes(r, sum.terms[at].node))
		divide(&sum, sum.terms[at].factor);
	if (at < 0 || (sum.terms[at].factor != 1 && sum.terms[at].factor != -1))
		return false;
	if (was_long(r, sum.terms[at].node))
		return are_all_ints(&sum) && rewrite_equality(r, node, 4);
	rewrite_terms(r, &sum, r->is_at_exit);
	struct term counter = sum.terms[at];
	struct sum rest = { .width = width };

	sum_add_constant(&rest, sum.constant, -counter.factor);
	for (unsigned i = 0; i < sum.count; i++)
		if (i != (unsigned)at)
			sum_add(shop, &rest, sum.terms[i].node,
			        (int64_t)((uint64_t)sum.terms[i].factor *
			                  (uint64_t)-counter.factor));
	if (rest.is_too_long)
		return false;
	syntax_replace(node, syntax_operation(shop, node->op, syntax_copy(shop, counter.node),
	                                      sum_syntax(shop, &rest, counter.node->type)));
	return true;
}

static bool narrow_comparison(struct recounter *r, struct syntax *node)
{
	struct workshop *shop = r->shop;
	struct sum sides[2] = { { 8, .definitions = r->c->sums },
		                { 8, .definitions = r->c->sums } };
	const struct managed_type *type =
		shop->primitives[type_is_unsigned(node->first->type) ? TYPE_UINT : TYPE_INT];

	sum_add(shop, &sides[0], node->first, 1);
	sum_add(shop, &sides[1], node->first->next, 1);
	if (!sum_is_of_int(&sides[0]) || !sum_is_of_int(&sides[1]) ||
	    !((sides[0].count && was_long(r, sides[0].terms[0].node)) ||
	      (sides[1].count && was_long(r, sides[1].terms[0].node))))
		return false;
	struct syntax *left = rebuilt(r, node->first, 4, type);
	struct syntax *right = rebuilt(r, node->first->next, 4, type);

	if (left && right)
		syntax_replace(node, syntax_operation(shop, node->op, left, right));
	return left && right;
}

/* An int is counted in the upper half of a long, from where one shift extends it. */
static struct syntax *upper_half(struct recounter *r, const struct syntax *node)
{
	struct sum sum;

	if (!syntax_is_operator(node, OPERATOR_SHIFT_RIGHT) || node->type->code != TYPE_LONG ||
	    !syntax_is_number(node->first->next, HALF_BITS) ||
	    !counters_sum(r->c, node->first, 8, &sum) || counter_among(r, &sum) < 0 ||
	    (uint32_t)sum.constant)
		return NULL;
	struct sum half = { 4, .constant = sum.constant >> HALF_BITS };

	for (unsigned i = 0; i < sum.count; i++) {
		if ((uint32_t)sum.terms[i].factor)
			return NULL;
		sum_add(r->shop, &half, sum.terms[i].node, sum.terms[i].factor >> HALF_BITS);
	}
	return half.is_too_long ? NULL : sum_syntax(r->shop, &half, r->shop->primitives[TYPE_INT]);
}

/* An offset in bytes into an array does not overflow. */
static bool divide_offsets(struct recounter *r, struct syntax *node)
{
	bool has_changed = false;
	struct sum sum;

	if (syntax_is_operator(node, OPERATOR_DIVIDE) &&
	    node->first->next->kind == SYNTAX_CONSTANT &&
	    counters_sum(r->c, node->first, counter_width(r->shop, node->type), &sum) &&
	    counter_among(r, &sum) >= 0 &&
	    divide(&sum, syntax_integer(r->shop, node->first->next))) {
		syntax_replace(node, sum_syntax(r->shop, &sum, node->type));
		return true;
	}
	workshop_enter(r->shop);
	if (node->kind == SYNTAX_BINARY || node->kind == SYNTAX_CAST)
		SYNTAX_EACH (child, node)
			has_changed |= divide_offsets(r, child);
	workshop_leave(r->shop);
	return has_changed;
}

static bool needs_rebuilding(struct recounter *r, const struct syntax *node, uint32_t width)
{
	struct sum sum;

	if (!counters_sum(r->c, node, width, &sum))
		return false;
	struct sum plain = { .width = width };

	sum_add(r->shop, &plain, node, 1);
	return !sums_equal(r->shop, &sum, &plain) ||
	       (counter_among(r, &sum) >= 0 && rewrite_terms(r, &sum, false));
}

static void rewrite(struct recounter *r, struct syntax *node, bool is_index)
{
	uint32_t width = counter_width(r->shop, node->type);
	uint32_t compared =
		syntax_is_comparison(node) ? counter_width(r->shop, node->first->type) : 0;
	bool had_offsets = is_index && node->first && divide_offsets(r, node);
	struct syntax *made = upper_half(r, node);

	if (made) {
		rewrite(r, made, false);
		syntax_replace(node, is_index ? made : syntax_convert(r->shop, made, node->type));
		return;
	}
	if (compared &&
	    (node->op <= OPERATOR_NOT_EQUAL ? rewrite_equality(r, node, compared)
	                                    : compared == 8 && narrow_comparison(r, node)))
		return;
	workshop_enter(r->shop);
	if (had_offsets || needs_rebuilding(r, node, width))
		made = is_index ? rebuilt(r, node, 4, r->shop->primitives[TYPE_INT])
		                : rebuilt(r, node, width, node->type);
	if (made)
		syntax_replace(node, made);
	for (struct syntax *child = made ? NULL : node->first; child; child = child->next)
		if (child != node->first || !syntax_assigned(node))
			rewrite(r, child,
			        node->kind == SYNTAX_ELEMENT &&
			                node->first->type->form == HELD_OBJECT);
	workshop_leave(r->shop);
}

struct syntax *counter_stepped(struct workshop *shop, const struct counter *counter)
{
	struct sum sum = { counter_width(shop, counter->variable->type),
		           .constant = counter->stride };

	sum_add(shop, &sum, syntax_variable(shop, counter->variable), 1);
	return sum_syntax(shop, &sum, counter->variable->type);
}

static void add_steps(struct workshop *shop, const struct counter *counter)
{
	for (const struct latch *latch = counter->latches;
	     latch < counter->latches + counter->latch_count; latch++)
		if (latch->test)
			syntax_append(latch->test->statements,
			              syntax_assign(shop, syntax_variable(shop, latch->next),
			                            counter_stepped(shop, counter)));
}

void counters_rewrite(const struct counters *c)
{
	for (uint32_t i = 0; i < c->graph->count; i++) {
		struct recounter r = { c, c->shop, c->graph->blocks[i], false };

		rewrite(&r, r.block->statements, false);
		r.is_at_exit = true;
		if (r.block->value)
			rewrite(&r, r.block->value, false);
	}
	for (size_t i = 0; i < c->sums.count; i++) {
		const struct counter *counter = c->by_variable[i];

		if (counter && !counter->is_irregular && counter->variable->number == i)
			add_steps(c->shop, counter);
	}
}
