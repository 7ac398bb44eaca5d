/*
 * The checks that C# makes by itself: for null, of bounds, of a store into an array, and of a cast.
 * Each is a branch, on a condition of that kind, to code that only has the runtime throw.
 */
#include "code/decompile/translate/translator.h"

enum {
	FAILURE_BLOCK_LIMIT = 12,
	CONDITION_DEPTH_LIMIT = 4,
};

static const struct block *block_after(const struct translator *t, const struct block *block,
                                       uint32_t position)
{
	return &t->routine->blocks.items[t->routine->edges.items[block->edges.first + position].to];
}

/* A `throw` of the method's own would make or load its exception, or have a value to throw. */
static bool is_the_runtimes(const struct translator *t, const struct node *effect)
{
	if (effect->code == IR_LOAD)
		return true;
	if (effect->code != IR_CALL)
		return false;
	const struct call *call = &t->routine->calls.items[effect->c];
	const struct node *thrown = call_argument(t->routine, call, 0);

	if (call->kind == CALL_HELPER)
		return call->helper == HELPER_THROW && !thrown->fact.kind;
	return call->kind == CALL_UNKNOWN && call->key != NONE;
}

/* ARM tests again for each instruction that it runs under one condition. */
static bool tests_again(const struct translator *t, const struct node *first,
                        const struct node *test)
{
	return first->code == IR_COMPARE && test->code == IR_COMPARE &&
	       (first->detail | 1) == (test->detail | 1) &&
	       analysis_is_same(t->analysis, first->a, test->a) &&
	       analysis_is_same(t->analysis, first->b, test->b);
}

static bool only_throws(const struct translator *t, const struct block *check, uint32_t failing)
{
	const struct node *first = node_of(t, check->value);
	const struct block *block = block_after(t, check, failing);
	bool has_call = false;

	for (unsigned hops = 0; hops < FAILURE_BLOCK_LIMIT; hops++) {
		for (uint32_t i = 0; i < block->effects.count; i++) {
			const struct node *effect =
				node_of(t, t->routine->effects.items[block->effects.first + i]);

			if (!is_the_runtimes(t, effect))
				return false;
			has_call |= effect->code == IR_CALL;
		}
		if (block->exit == EXIT_STOP || block->exit == EXIT_LOST ||
		    (block->exit == EXIT_JUMP && guard_edge(t, block) != NONE))
			return has_call;
		const struct node *test = node_of(t, block->value);
		bool is_negated = test->code == IR_COMPARE;

		/* Inside a `try` the call has a way to the handler too. */
		if (block->exit == EXIT_BRANCH &&
		    node_of(t, is_negated ? test->a : block->value)->code == IR_THREW)
			block = block_after(t, block, !is_negated);
		else if (block->exit == EXIT_BRANCH && tests_again(t, first, test))
			block = block_after(t, block, failing ^ (first->detail != test->detail));
		else if (block->exit == EXIT_JUMP)
			block = block_after(t, block,
			                    !t->routine->edges.items[block->edges.first].is_live);
		else
			return false;
	}
	return false;
}

static bool is_length(struct translator *t, ir_ref value, unsigned depth)
{
	const struct node *node = node_of(t, value);

	if (node->code == IR_LOAD) {
		const struct memory_place *place = &t->routine->places.items[node->c];
		struct fact base = node_of(t, place->base)->fact;

		return base.kind == FACT_BOUNDS_OF ||
		       (place->offset == 3 * (int64_t)t->word &&
		        (place->kind == PLACE_RUNTIME || place->kind == PLACE_UNKNOWN));
	}
	if (depth == CONDITION_DEPTH_LIMIT)
		return false;
	if (node->code == NODE_PHI) {
		struct ir_list values = routine_list(t->routine, node->b);

		for (uint32_t i = 0; i < MINIMUM(values.count, CONDITION_DEPTH_LIMIT); i++)
			if (is_length(t, values.items[i], depth + 1))
				return true;
	}
	return (node->code == IR_EXTEND || node->code == IR_SLICE || node->code == IR_AND) &&
	       is_length(t, node->a, depth + 1);
}

/* Whether a check would fail where the condition is `failing`. Casts are collected in `ret_cast`.
 */
static bool is_check(struct translator *t, ir_ref condition, bool failing, unsigned depth,
                     ir_ref *ret_cast)
{
	const struct node *node = node_of(t, condition);
	const struct managed_type *type = node_type(node);

	if (depth == CONDITION_DEPTH_LIMIT)
		return false;
	switch (node->code) {
	case IR_UNKNOWN: /* the flags that a loop's own test has left */
		return true;
	case NODE_IS:
		*ret_cast = condition;
		return !failing;
	case IR_COMPARE:
		if (is_length(t, node->a, 0) || is_length(t, node->b, 0) ||
		    node->detail >= IR_ABOVE)
			return true;
		return node->detail <= IR_NOT_EQUAL && node_is_number(node_of(t, node->b), 0) &&
		       is_check(t, node->a, failing == (node->detail == IR_NOT_EQUAL), depth + 1,
		                ret_cast);
	case IR_AND:
	case IR_OR:
		return is_check(t, node->a, failing, depth + 1, ret_cast) &&
		       is_check(t, node->b, failing, depth + 1, ret_cast);
	case IR_SELECT: /* two checks in one branch */
		if (analysis_is_truth(t->analysis, condition) ||
		    node_of(t, node->a)->code == IR_CONSTANT ||
		    node_of(t, node->b)->code == IR_CONSTANT) {
			bool is_first = node_of(t, node->b)->code == IR_CONSTANT;

			return is_check(t, is_first ? node->a : node->b, failing, depth + 1,
			                ret_cast) &&
			       (is_check(t, node->c, !is_first, depth + 1, ret_cast) ||
			        !analysis_is_truth(t->analysis, condition));
		}
		break;
	case IR_CALL:
		if (t->routine->calls.items[node->c].helper == HELPER_AS)
			*ret_cast = condition;
		break;
	default:
		break;
	}
	return !failing && node->size == t->word &&
	       (!type || type->form == HELD_OBJECT || type->form >= HELD_ADDRESS);
}

static bool is_stack_protector(const struct translator *t, const struct block *failure)
{
	const struct call *call = block_last_call(t->routine, failure);

	return call && call->helper == HELPER_STACK_SMASHED;
}

bool check_find(struct translator *t, const struct block *block, uint32_t *ret_passing)
{
	for (uint32_t failing = 0; failing <= 1; failing++) {
		ir_ref cast = IR_NONE;

		const struct block *failure = block_after(t, block, failing);

		if (!is_stack_protector(t, failure) &&
		    !(only_throws(t, block, failing) &&
		      is_check(t, block->value, !failing, 0, &cast)))
			continue;
		if (node_of(t, cast)->code == IR_CALL)
			state_of(t, cast)->is_cast = true;
		*ret_passing = !failing;
		return true;
	}
	return false;
}

void check_translate(struct translator *t, const struct block *block, uint32_t passing)
{
	struct graph_block *edge = t->edges[block->edges.first + passing];
	ir_ref cast = IR_NONE;

	const struct node *test = node_of(t, block->value);

	if (test->code == IR_COMPARE && node_is_number(node_of(t, test->b), 0)) {
		t->checked = test->a;
		t->checked_until = t->routine->edges.items[block->edges.first + passing].to;
	}
	is_check(t, block->value, passing, 0, &cast);
	if (node_of(t, cast)->code != NODE_IS)
		return;
	const struct managed_type *type = node_of(t, cast)->fact.type;
	ir_ref object = phi_resolve(t, node_of(t, cast)->a);
	struct syntax *value = syntax_new(
		t->shop, SYNTAX_CAST, type,
		value_as(t, object, value_type(t, object) ? NULL : primitive(t, TYPE_OBJECT)),
		NULL);
	struct variable *variable = rendition_add(t, object, 0, type);

	value->flags = FLAG_CHECKED;
	state_of(t, object)->renditions->from = edge;
	syntax_append(edge->statements,
	              syntax_assign(t->shop, syntax_variable(t->shop, variable), value));
}
