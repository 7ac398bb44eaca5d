/* Sums in one form, so that `i + 4 - 3` is `i + 1` and can be compared with another. */
#include "code/decompile/syntax/numbers.h"

#include "base/reader.h"

enum {
	PART_LIMIT = 48
};

static int64_t multiply_add(const struct sum *sum, int64_t a, int64_t b, int64_t addend)
{
	return sign_extend((uint64_t)a * (uint64_t)b + (uint64_t)addend, 8 * sum->width);
}

void sum_add_constant(struct sum *sum, int64_t constant, int64_t factor)
{
	sum->constant = multiply_add(sum, constant, factor, sum->constant);
}

static void add_term(struct workshop *shop, struct sum *sum, const struct syntax *node,
                     int64_t factor)
{
	unsigned at = 0;

	while (at < sum->count && !syntax_equal(shop, sum->terms[at].node, node))
		at++;
	if (at == SUM_TERM_LIMIT ||
	    (at < sum->count && node->first && effects_are_visible(effects_of(shop, node)))) {
		sum->is_too_long = true;
		return;
	}
	if (at == sum->count)
		sum->terms[sum->count++] = (struct term){ node, 0 };
	sum->terms[at].factor = multiply_add(sum, factor, 1, sum->terms[at].factor);
	if (!sum->terms[at].factor)
		memmove(sum->terms + at, sum->terms + at + 1,
		        (--sum->count - at) * sizeof(*sum->terms));
}

static bool add_operands(struct workshop *shop, struct sum *sum, const struct syntax *node,
                         int64_t factor)
{
	const struct syntax *a = node->first;
	const struct syntax *b = a->next;
	int64_t negated = multiply_add(sum, factor, -1, 0);
	int64_t number = syntax_is(b, SYNTAX_CONSTANT) ? syntax_integer(shop, b) : 0;

	if (node->op == OPERATOR_ADD || node->op == OPERATOR_SUBTRACT) {
		sum_add(shop, sum, a, factor);
		sum_add(shop, sum, b, node->op == OPERATOR_ADD ? factor : negated);
	} else if (node->op == OPERATOR_NEGATE || node->op == OPERATOR_COMPLEMENT) {
		sum_add(shop, sum, a, negated);
		sum_add_constant(sum, node->op == OPERATOR_COMPLEMENT, negated);
	} else if (node->op == OPERATOR_MULTIPLY && number) {
		sum_add(shop, sum, a, multiply_add(sum, factor, number, 0));
	} else if (node->op == OPERATOR_SHIFT_LEFT && number > 0 && number < 8 * sum->width - 1) {
		sum_add(shop, sum, a, multiply_add(sum, factor, (int64_t)1 << number, 0));
	} else {
		return false;
	}
	return true;
}

void sum_add(struct workshop *shop, struct sum *sum, const struct syntax *node, int64_t factor)
{
	const struct syntax *definition = definition_of(sum->definitions, node);
	bool is_wide = type_is_number(node->type) && node->first &&
	               type_is_number(node->first->type) &&
	               managed_size(shop->game, node->type) >= sum->width;

	workshop_spend(shop, 1);
	if (++sum->parts > PART_LIMIT)
		sum->is_too_long = true;
	else if (definition)
		sum_add(shop, sum, definition, factor);
	else if (node->kind == SYNTAX_CONSTANT)
		sum_add_constant(sum, syntax_integer(shop, node), factor);
	else if (is_wide && node->kind == SYNTAX_CAST &&
	         managed_size(shop->game, node->first->type) >= sum->width)
		sum_add(shop, sum, node->first, factor);
	else if (!is_wide || (node->kind != SYNTAX_BINARY && node->kind != SYNTAX_UNARY) ||
	         !add_operands(shop, sum, node, factor))
		add_term(shop, sum, node, factor);
}

int64_t sum_factor(const struct sum *sum, const struct variable *variable)
{
	for (unsigned i = 0; i < sum->count && !sum->is_too_long; i++)
		if (syntax_is_variable(sum->terms[i].node, variable))
			return sum->terms[i].factor;
	return 0;
}

bool sums_equal(struct workshop *shop, const struct sum *one, const struct sum *other)
{
	if (one->is_too_long || other->is_too_long || one->count != other->count ||
	    one->constant != other->constant)
		return false;
	for (unsigned i = 0; i < one->count; i++) {
		unsigned at = 0;

		while (at < other->count &&
		       !syntax_equal(shop, one->terms[i].node, other->terms[at].node))
			at++;
		if (at == other->count || one->terms[i].factor != other->terms[at].factor)
			return false;
	}
	return true;
}

static struct syntax *with_part(struct workshop *shop, struct syntax *made, struct syntax *part,
                                bool is_negative)
{
	if (made)
		return syntax_operation(shop, is_negative ? OPERATOR_SUBTRACT : OPERATOR_ADD, made,
		                        part);
	return is_negative ? syntax_operation(shop, OPERATOR_NEGATE, part, NULL) : part;
}

static struct syntax *size_of(struct workshop *shop, const struct managed_type *type,
                              int64_t number)
{
	return syntax_constant(shop, type, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

static struct syntax *with_terms(struct workshop *shop, struct syntax *made, const struct sum *sum,
                                 const struct managed_type *type, bool are_negative)
{
	for (unsigned i = 0; i < sum->count; i++) {
		int64_t factor = sum->terms[i].factor;

		if ((factor < 0) != are_negative)
			continue;
		struct syntax *part =
			syntax_convert(shop, syntax_copy(shop, sum->terms[i].node), type);

		if (factor != 1 && factor != -1)
			part = syntax_operation(shop, OPERATOR_MULTIPLY, part,
			                        size_of(shop, type, factor));
		made = with_part(shop, made, part, are_negative);
	}
	return made;
}

struct syntax *sum_syntax(struct workshop *shop, const struct sum *sum,
                          const struct managed_type *type)
{
	const struct managed_type *own = shop->primitives[sum->width > 4 ? TYPE_LONG : TYPE_INT];

	if (type->code == (sum->width > 4 ? TYPE_ULONG : TYPE_UINT) && sum->count &&
	    sum->terms[0].factor > 0 && sum->terms[0].node->type == type)
		own = type;
	struct syntax *made = with_terms(shop, NULL, sum, own, false);
	bool starts_with_constant = !made && (sum->constant || !sum->count);

	if (starts_with_constant)
		made = syntax_constant(shop, own, (uint64_t)sum->constant);
	made = with_terms(shop, made, sum, own, true);
	if (sum->constant && !starts_with_constant)
		made = with_part(shop, made, size_of(shop, own, sum->constant), sum->constant < 0);
	return syntax_convert(shop, made, type);
}
