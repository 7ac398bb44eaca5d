/* What the class library's strings leave in their callers, where a linker copies methods in. */
#include "code/decompile/lowered/lowered.h"

#include "code/decompile/inlined/access.h"
#include "game/types/definition.h"

enum {
	METHOD_LIMIT = 512,
	GUARD_LIMIT = 4, /* the same object, null twice, and the lengths */
};

/* The string whose characters an argument leads to; else NULL. */
static const struct syntax *string_behind(struct values *values, const struct syntax *node)
{
	for (unsigned i = 0; node && i < 2 * GUARD_LIMIT; i++, node = node->first) {
		node = value_behind(values, node);
		if (node->kind == SYNTAX_FIELD)
			return node->field->owner->code == TYPE_STRING &&
			                       node->type->code == TYPE_CHAR &&
			                       !access_to_field(values->shop, node->field)
			               ? node->first
			               : NULL;
	}
	return NULL;
}

static bool is_length_of(struct values *values, const struct syntax *node,
                         const struct syntax *string)
{
	const struct definition *load =
		definition_with(values, value_behind(values, node), ORIGIN_LOAD);
	const struct syntax *field = load ? spot_value(load->home) : node;

	return field->kind == SYNTAX_FIELD && field->type->code == TYPE_INT && field->first &&
	       values_same(values, field->first, string);
}

struct equality {
	struct values *values;
	const struct syntax *a;
	const struct syntax *b;
	const struct graph_block *block; /* that ends with the comparison */
	const struct variable *result;
};

static bool is_either(const struct equality *e, const struct syntax *node)
{
	node = syntax_bare(value_behind(e->values, syntax_bare(node)));
	return values_same(e->values, node, e->a) || values_same(e->values, node, e->b);
}

/* As a truth value or as a number. */
static bool is_answer(const struct equality *e, const struct syntax *node)
{
	while (syntax_is(node, SYNTAX_CAST))
		node = node->first;
	if (syntax_is(node, SYNTAX_CONDITIONAL) && syntax_is_number(syntax_child(node, 1), 1) &&
	    syntax_is_number(syntax_child(node, 2), 0))
		node = node->first;
	return syntax_is_variable(node, e->result);
}

/* Whether `given` does what `own` does if the comparison gave that answer. */
static bool does_the_same(const struct equality *e, const struct syntax *own,
                          const struct syntax *given, bool answer)
{
	for (; own && given; own = own->next, given = given->next) {
		bool takes_answer =
			(own->kind == SYNTAX_RETURN
		                 ? given->kind == SYNTAX_RETURN
		                 : syntax_assigned(own) &&
		                           syntax_assigned(own) == syntax_assigned(given)) &&
			is_answer(e, syntax_last(own));

		if (takes_answer ? !syntax_is_number(syntax_last(given), answer)
		                 : !syntax_equal(e->values->shop, own, given))
			return false;
	}
	return !own && !given;
}

/* Whether going to `other` is the same as going on from the comparison with that answer. */
static bool goes_the_same_way(const struct equality *e, const struct graph_block *other,
                              bool answer)
{
	const struct graph_block *block = e->block;
	const struct syntax *rest = definition_of(e->values, e->result)->home.statement->next;

	if (!rest && block->exit == GRAPH_GUARD) {
		block = block->successors[1];
		rest = block->statements->first;
	}
	const struct variable *tested = e->result;

	if (rest && syntax_assigned(rest) && syntax_is_variable(rest->first->next, tested) &&
	    rest->first->variable->reads == 1 && block->exit == GRAPH_BRANCH) {
		tested = rest->first->variable;
		rest = rest->next;
	}
	if (!rest && block->exit == GRAPH_BRANCH) {
		bool is_turned = syntax_is_operator(block->value, OPERATOR_NOT);

		if (!syntax_is_variable(is_turned ? block->value->first : block->value, tested))
			return false;
		block = block->successors[answer == is_turned];
		rest = block->statements->first;
	}
	return block == other ||
	       (block->exit == other->exit &&
	        does_the_same(e, rest, other->statements->first, answer) &&
	        (block->exit == GRAPH_END ||
	         (block->exit == GRAPH_JUMP && block->successors[0] == other->successors[0])));
}

/* Whether the branch only answers early what the comparison would. */
static bool is_shortcut(const struct equality *e, const struct graph_block *guard, unsigned onward)
{
	const struct syntax *test = value_behind(e->values, guard->value);

	if (!syntax_is_comparison(test) || test->op > OPERATOR_NOT_EQUAL)
		return false;
	const struct syntax *left = test->first, *right = left->next;
	bool leaves_if_equal = (test->op == OPERATOR_EQUAL) == onward;
	const struct graph_block *other = guard->successors[!onward];

	if (is_either(e, left) && is_either(e, right))
		return leaves_if_equal && goes_the_same_way(e, other, true);
	if (is_either(e, left) && syntax_is_number(right, 0))
		return leaves_if_equal && goes_the_same_way(e, other, false);
	return !leaves_if_equal && goes_the_same_way(e, other, false) &&
	       ((is_length_of(e->values, left, e->a) && is_length_of(e->values, right, e->b)) ||
	        (is_length_of(e->values, left, e->b) && is_length_of(e->values, right, e->a)));
}

/* The block's statements may run for a null too, once the guards are gone. */
static bool only_reads_lengths(const struct equality *e, const struct graph_block *block)
{
	SYNTAX_EACH (statement, block->statements) {
		if (syntax_assigned(statement) == e->result)
			return true;
		if (!syntax_assigned(statement) ||
		    !(is_length_of(e->values, statement->first, e->a) ||
		      is_length_of(e->values, statement->first, e->b) ||
		      definition_with(e->values, statement->first, ORIGIN_PURE)))
			return false;
	}
	return true;
}

static void drop_shortcuts(const struct equality *e)
{
	struct graph_block *guards[GUARD_LIMIT];
	const struct graph_block *block = e->block;
	unsigned count = 0, sure = 0;

	while (count < GUARD_LIMIT && block->entry_count == 1 && only_reads_lengths(e, block) &&
	       block->dominator->exit == GRAPH_BRANCH &&
	       is_shortcut(e, block->dominator, block->dominator->successors[1] == block)) {
		block = guards[count++] = block->dominator;
		const struct syntax *test = value_behind(e->values, block->value);

		/* Two nulls are equal, so a test for one says the same only after that of the
		 * objects. */
		if (!syntax_is_number(test->first->next, 0) || e->a->kind == SYNTAX_LITERAL ||
		    e->b->kind == SYNTAX_LITERAL)
			sure = count;
	}
	for (unsigned i = 0; i < sure; i++)
		graph_set_jump(e->values->graph, guards[i],
		               i ? guards[i - 1] : (struct graph_block *)e->block);
}

static bool restore_equality(struct values *values, struct spot spot)
{
	struct workshop *shop = values->shop;
	struct syntax *call = spot_value(spot);
	struct equality e = { values, string_behind(values, call->first),
		              string_behind(values, syntax_child(call, 1)), spot.block,
		              syntax_assigned(spot.statement) };
	const struct managed_method *equals = managed_method_of(
		shop->game,
		definition_find_method(shop->game, shop->primitives[TYPE_STRING]->row,
	                               "op_Equality"),
		MANAGED_NO_SCOPE);
	const struct graph_block *guard = spot.block->dominator;
	const struct syntax *test =
		guard && guard->exit == GRAPH_BRANCH ? value_behind(values, guard->value) : NULL;

	if (!e.a || !e.b || !equals || !equals->is_static || equals->parameter_count != 2 ||
	    equals->result != call->type || !syntax_is_comparison(test) ||
	    test->op > OPERATOR_NOT_EQUAL || guard->successors[test->op] != spot.block ||
	    spot.block->entry_count != 1 ||
	    !(is_length_of(values, test->first, e.a)
	              ? is_length_of(values, test->first->next, e.b)
	              : is_length_of(values, test->first, e.b) &&
	                        is_length_of(values, test->first->next, e.a)))
		return false;
	struct syntax *comparison =
		syntax_call(shop, equals, syntax_copy(shop, e.a), syntax_copy(shop, e.b));

	drop_shortcuts(&e);
	values_replace(values, call, comparison);
	return true;
}

/* IL2CPP turns `new string(...)` into a call of a private method with the same parameters. */
static void restore_constructor(struct values *values, struct syntax *call)
{
	const struct game *game = values->shop->game;
	const struct managed_method *maker = call->method;
	uint32_t count = MINIMUM(member_count(game->metadata, MEMBER_METHOD, maker->owner->row),
	                         METHOD_LIMIT);

	for (uint32_t i = 0; i < count; i++) {
		uint32_t row = member_at(game->metadata, MEMBER_METHOD, maker->owner->row, i);
		const struct managed_method *method =
			span_is(member_name(game->metadata, MEMBER_METHOD, row), ".ctor")
				? managed_method_of(game, row, MANAGED_NO_SCOPE)
				: NULL;

		if (method && method->parameter_count == maker->parameter_count &&
		    !memcmp((const void *)method->parameters, (const void *)maker->parameters,
		            method->parameter_count * sizeof(*method->parameters))) {
			call->kind = SYNTAX_NEW;
			call->method = method;
			call->first = call->first->next;
			return;
		}
	}
}

bool strings_restore(struct values *values, struct spot spot)
{
	struct workshop *shop = values->shop;
	struct syntax *call = spot_value(spot);

	if (call->kind != SYNTAX_CALL || !call->first)
		return false;
	if (syntax_calls(shop, call, "String", "CreateString") && !call->method->is_static &&
	    !access_to_method(shop, call->method))
		restore_constructor(values, call);
	return syntax_calls(shop, call, "SpanHelpers", "SequenceEqual") &&
	       restore_equality(values, spot);
}
