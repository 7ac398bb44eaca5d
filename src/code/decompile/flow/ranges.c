/* Range checks and bit tests, as the comparisons that they stand for. */
#include "code/decompile/flow/decisions.h"

enum {
	DEPTH_LIMIT = 12,
	/* Comparisons in one test, and the runs of an expression that it takes to find them. */
	COMPARISON_LIMIT = 16,
	RUN_LIMIT = 80,
	/* A stretch of no more values is written with `==`. */
	LISTED_NUMBERS = 2,
	LISTED_ENUM_VALUES = 4,
};

struct search {
	struct workshop *shop;
	struct definitions definitions;
	unsigned steps_left;
	bool is_coded;
};

static const struct syntax *defined(struct search *s, const struct syntax *node)
{
	const struct syntax *definition = definition_of(s->definitions, node);

	return definition ? definition : node;
}

static bool has_constant(const struct syntax *node, enum syntax_operator op)
{
	return syntax_is_operator(node, op) && syntax_is(node->first->next, SYNTAX_CONSTANT);
}

static bool is_integer_cast(const struct syntax *node)
{
	return node->kind == SYNTAX_CAST && type_is_number(node->type) &&
	       type_is_number(node->first->type);
}

/* The bytes that a cast or a mask keeps of its operand; 0 for any other node. */
static uint32_t bytes_kept(const struct game *game, const struct syntax *node)
{
	if (is_integer_cast(node))
		return managed_size(game, node->type);
	if (!has_constant(node, OPERATOR_AND))
		return 0;
	return syntax_is_number(node->first->next, UINT16_MAX)
	               ? 2
	               : syntax_is_number(node->first->next, UINT8_MAX);
}

/* The value under casts and, if asked, added constants. */
static const struct syntax *without_offset(struct search *s, const struct syntax *node,
                                           bool passes_offsets)
{
	const struct game *game = s->shop->game;

	while (s->steps_left) {
		const struct syntax *value = defined(s, node);
		uint32_t kept = bytes_kept(game, value);
		bool was_coded = s->is_coded;

		s->steps_left--;
		if (passes_offsets &&
		    (has_constant(value, OPERATOR_ADD) || has_constant(value, OPERATOR_SUBTRACT)))
			s->is_coded = true;
		else if (!kept)
			break;
		if (!kept || kept >= managed_size(game, value->first->type)) {
			node = value->first;
			continue;
		}
		/* `(ushort)(c - 48)` is about the char, but `(byte)x` is not about all of `x`. */
		const struct syntax *inner = without_offset(s, value->first, passes_offsets);

		if (managed_size(game, inner->type) <= kept)
			return inner;
		s->is_coded = was_coded;
		break;
	}
	return node;
}

/* The `x` of `(1 << x) & mask` and of `(mask >> x) & 1`; else NULL. */
static const struct syntax *bit_position(struct search *s, const struct syntax *node)
{
	for (; s->steps_left; s->steps_left--) {
		node = defined(s, node);
		if (is_integer_cast(node) || has_constant(node, OPERATOR_AND))
			node = node->first;
		else if (node->kind == SYNTAX_CONDITIONAL) /* on ARM a long shift gives 0 */
			node = syntax_child(node, syntax_is_number(node->first->next, 0) ? 2 : 1);
		else
			break;
	}
	if ((!syntax_is_operator(node, OPERATOR_SHIFT_LEFT) &&
	     !syntax_is_operator(node, OPERATOR_SHIFT_RIGHT)) ||
	    node->first->kind != SYNTAX_CONSTANT)
		return NULL;
	node = node->first->next;
	while (is_integer_cast(node) || has_constant(node, OPERATOR_AND))
		node = node->first;
	return node;
}

/* `(x | 2) == 3` and `(x & ~2) == 1` stand for two values. */
static bool ignores_one_bit(const struct workshop *shop, const struct syntax *node)
{
	bool is_or = has_constant(node, OPERATOR_OR);

	if (!is_or && !has_constant(node, OPERATOR_AND))
		return false;
	uint64_t mask = node->first->next->number;
	uint64_t ignored = integer_extended(shop, node->type, is_or ? mask : ~mask);

	return ignored && ignored <= 32 && (!(ignored & (ignored - 1)) || ignored == 3);
}

static const struct syntax *compared(struct search *s, const struct syntax *test)
{
	const struct syntax *left = test->first;
	bool is_equality = test->op <= OPERATOR_NOT_EQUAL;
	const struct syntax *position = is_equality ? bit_position(s, left) : NULL;

	s->steps_left = DEPTH_LIMIT;
	if (position || (is_equality && ignores_one_bit(s->shop, defined(s, left)))) {
		s->is_coded = true;
		return without_offset(s, position ? position : defined(s, left)->first, true);
	}
	const struct syntax *subject =
		without_offset(s, left, is_equality || type_is_unsigned(left->type));

	s->is_coded |= type_is_enum(subject->type) && subject->type != left->type;
	return subject;
}

const struct syntax *ranges_subject(struct workshop *shop, struct definitions definitions,
                                    const struct syntax *test, bool *ret_is_coded)
{
	struct search s = { shop, definitions, DEPTH_LIMIT, false };
	const struct syntax *subject = NULL;

	for (; s.steps_left; s.steps_left--, test = test->first) {
		test = test->type->code == TYPE_BOOL ? defined(&s, test) : test;
		if (!syntax_is_operator(test, OPERATOR_NOT) &&
		    !syntax_is_operator(test, OPERATOR_AND_ALSO) &&
		    !syntax_is_operator(test, OPERATOR_OR_ELSE))
			break;
	}
	if (type_is_number(test->type))
		subject = without_offset(&s, test, true);
	else if (syntax_is_comparison(test) && type_is_number(test->first->type) &&
	         test->first->next->kind == SYNTAX_CONSTANT)
		subject = compared(&s, test);
	if (!subject || !type_is_number(subject->type) || subject->kind == SYNTAX_CONSTANT ||
	    subject->kind == SYNTAX_CONDITIONAL || effects_are_visible(effects_of(shop, subject)))
		return NULL;
	*ret_is_coded |= s.is_coded;
	return subject;
}

void ranges_add(struct stretches *stretches, uint64_t first, uint64_t run, uint32_t outcome)
{
	if (!stretches->count || stretches->items[stretches->count - 1].outcome != outcome)
		stretches->items[stretches->count++] = (struct stretch){ first, 0, outcome };
	stretches->items[stretches->count - 1].last = first + run;
}

static struct syntax *joined(struct workshop *shop, enum syntax_operator op, struct syntax *a,
                             struct syntax *b)
{
	if (a && b)
		return syntax_operation(shop, op, a, b);
	return a ? a : b;
}

static struct syntax *comparison(struct workshop *shop, const struct syntax *subject,
                                 enum syntax_operator op, uint64_t value)
{
	return syntax_operation(shop, op, syntax_copy(shop, subject),
	                        syntax_constant(shop, subject->type, value));
}

static struct syntax *test_of_stretch(struct workshop *shop, const struct syntax *subject,
                                      struct stretch stretch)
{
	struct syntax *from = NULL;
	struct syntax *to = NULL;

	if (stretch.first != integer_lowest(shop, subject->type))
		from = comparison(shop, subject, OPERATOR_GREATER_EQUAL, stretch.first);
	if (stretch.last != integer_highest(shop, subject->type))
		to = comparison(shop, subject, OPERATOR_LESS_EQUAL, stretch.last);
	return joined(shop, OPERATOR_AND_ALSO, from, to);
}

struct syntax *ranges_test(struct workshop *shop, const struct syntax *subject,
                           struct stretches stretches, uint32_t outcome)
{
	/* The highest values are mostly the default, so the others are the ones to name. */
	bool is_negated = stretches.items[stretches.count - 1].outcome == outcome;
	uint64_t listed = type_is_enum(subject->type) ? LISTED_ENUM_VALUES : LISTED_NUMBERS;
	struct syntax *test = NULL;
	unsigned count = 0;

	for (uint32_t i = 0; i < stretches.count && count <= COMPARISON_LIMIT; i++) {
		struct stretch stretch = stretches.items[i];

		if ((stretch.outcome == outcome) == is_negated)
			continue;
		if (stretch.last - stretch.first >= listed) {
			test = joined(shop, OPERATOR_OR_ELSE, test,
			              test_of_stretch(shop, subject, stretch));
			count += 2;
			continue;
		}
		for (uint64_t n = 0; n <= stretch.last - stretch.first; n++, count++)
			test = joined(shop, OPERATOR_OR_ELSE, test,
			              comparison(shop, subject, OPERATOR_EQUAL, stretch.first + n));
	}
	if (count > COMPARISON_LIMIT || !test)
		return NULL;
	return is_negated ? syntax_not(shop, test) : test;
}

static struct syntax *decoded(struct workshop *shop, struct definitions definitions,
                              const struct syntax *test)
{
	bool is_coded = false;
	struct probe probe = { shop, definitions,
		               .subject = ranges_subject(shop, definitions, test, &is_coded) };
	struct stretch items[RUN_LIMIT];
	struct stretches stretches = { items, 0 };
	struct course course;

	if (!probe.subject || !is_coded)
		return NULL;
	uint64_t highest = integer_highest(shop, probe.subject->type);

	probe.value = integer_lowest(shop, probe.subject->type);
	for (unsigned i = 0; i < RUN_LIMIT && syntax_evaluate(&probe, test, &course); i++) {
		uint64_t run = MINIMUM(course.run, highest - probe.value);

		ranges_add(&stretches, probe.value, run, (uint32_t)course.value);
		if (probe.value + run == highest)
			return ranges_test(shop, probe.subject, stretches, true);
		probe.value += run + 1;
	}
	return NULL;
}

void ranges_decode(struct workshop *shop, struct definitions definitions, struct syntax *node)
{
	struct syntax *plain = node->kind == SYNTAX_BINARY && node->type->code == TYPE_BOOL
	                               ? decoded(shop, definitions, node)
	                               : NULL;

	if (plain) {
		syntax_replace(node, plain);
		return;
	}
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		if (child->first)
			ranges_decode(shop, definitions, child);
	workshop_leave(shop);
}
