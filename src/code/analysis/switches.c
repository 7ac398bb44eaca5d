/*
 * Jump tables of native code. The address that is jumped to is an expression of one index, which a
 * branch before it has bounded. Working it out for each index gives the cases, whatever shape the
 * table has; the function is then lifted again with them.
 */
#include "code/analysis/builder.h"

#include "code/ir/evaluate.h"

enum {
	EXPRESSION_DEPTH_LIMIT = 16,
	CASE_LIMIT = 4096,
	GUARD_DISTANCE = 4, /* blocks */
	LIFT_LIMIT = 8,     /* of one function: switches within switches */
};

struct bound {
	ir_ref index;
	uint64_t count;
};

/* Compilers test the index in one width and use it in another. */
static ir_ref bare(const struct analysis *an, ir_ref value)
{
	const struct node *node = node_at(an, value);

	while (node->code == IR_EXTEND)
		node = node_at(an, value = node->a);
	return value;
}

/* Code that is not optimised loads the index once for the test and once for the jump. */
static bool is_index(const struct analysis *an, ir_ref value, ir_ref index)
{
	const struct node *a = node_at(an, value);
	const struct node *b = node_at(an, index);

	return analysis_is_same(an, value, index) ||
	       (a->code == IR_LOAD && b->code == IR_LOAD && a->a != IR_NONE && b->a != IR_NONE &&
	        a->size == b->size && a->number == b->number && analysis_is_same(an, a->a, b->a));
}

/* The function is lifted again, so this walk's other marks can give way. */
static void mark_entry(struct analysis *an, uint64_t address, uint32_t size)
{
	an->routine.marks.count = an->table_marks;
	plain_mark(an, MARK_TABLE, address, size);
	an->table_marks = an->routine.marks.count;
}

static bool evaluate(struct analysis *an, ir_ref value, ir_ref index, uint64_t number,
                     unsigned depth, uint64_t *ret)
{
	const struct node *node = node_at(an, value);
	const struct node *bounded = node_at(an, index);
	uint64_t a = 0, b = 0;

	*ret = node->code == IR_CONSTANT ? node->number : number;
	if (node->code == IR_CONSTANT || is_index(an, value, index))
		return true;
	/* The constant of the index's own sum may have moved into the table's address. */
	if (bounded->code == IR_ADD && node_at(an, bounded->b)->code == IR_CONSTANT &&
	    is_index(an, value, bounded->a)) {
		*ret = (number - node_at(an, bounded->b)->number) & ir_mask(node->size);
		return true;
	}
	if (depth == EXPRESSION_DEPTH_LIMIT || node->size > 8 || node->a == IR_NONE ||
	    node->code == NODE_PHI || !evaluate(an, node->a, index, number, depth + 1, &a))
		return false;
	if (node->code == IR_LOAD) {
		a = (a + node->number) & ir_mask(an->word);
		if (an->reads_table && an->subject.is_plain)
			mark_entry(an, a, node->size);
		*ret = binary_uint(an->game->binary, a, node->size);
		return binary_bytes(an->game->binary, a).size >= node->size;
	}
	if (node->code == IR_SLICE) {
		*ret = a >> 8 * (node->number % 8) & ir_mask(node->size);
		return true;
	}
	if (node->b != IR_NONE && !evaluate(an, node->b, index, number, depth + 1, &b))
		return false;
	return ir_evaluate(
		node->code, node->detail, node->size,
		(struct ir_number){ a, node_at(an, node->a)->size },
		(struct ir_number){ b, node->b == IR_NONE ? 0 : node_at(an, node->b)->size }, ret);
}

static bool bound_of_edge(const struct analysis *an, uint32_t edge, struct bound *ret)
{
	const struct block *from = &an->routine.blocks.items[an->routine.edges.items[edge].from];
	const struct node *test = routine_node(&an->routine, from->value);

	if (from->exit != EXIT_BRANCH || test->code != IR_COMPARE ||
	    node_at(an, test->b)->code != IR_CONSTANT)
		return false;
	enum ir_condition condition = test->detail ^ (edge != from->edges.first);

	*ret = (struct bound){ bare(an, test->a),
		               node_at(an, test->b)->number + (condition == IR_BELOW_EQUAL) };
	return (condition == IR_BELOW || condition == IR_BELOW_EQUAL) && ret->count &&
	       ret->count <= CASE_LIMIT;
}

static bool find_guard(struct analysis *an, ir_ref target, struct bound *ret)
{
	const struct routine *routine = &an->routine;
	const struct block *block = &routine->blocks.items[an->block];
	uint64_t address;

	for (unsigned i = 0; i < GUARD_DISTANCE && block->entries.count == 1; i++) {
		uint32_t edge = routine->entries.items[block->entries.first];

		if (bound_of_edge(an, edge, ret) &&
		    evaluate(an, target, ret->index, 0, 0, &address))
			return true;
		block = &routine->blocks.items[routine->edges.items[edge].from];
	}
	return false;
}

/* A mask bounds an index too. */
static bool find_mask(struct analysis *an, ir_ref value, unsigned depth, struct bound *ret)
{
	const struct node *node = routine_node(&an->routine, value);

	if (node->code == IR_AND && node_at(an, node->b)->code == IR_CONSTANT) {
		*ret = (struct bound){ value, node_at(an, node->b)->number + 1 };
		return ret->count && ret->count <= CASE_LIMIT && !(ret->count & (ret->count - 1));
	}
	return depth < EXPRESSION_DEPTH_LIMIT && spend(an, 1) && node->code >= IR_ADD &&
	       node->code <= IR_LOAD &&
	       (find_mask(an, node->a, depth + 1, ret) || find_mask(an, node->b, depth + 1, ret));
}

static void add_cases(struct analysis *an, const struct ir_op *op, ir_ref target,
                      struct bound bound)
{
	uint64_t thumb = an->game->binary->cpu == CPU_ARM;

	an->must_lift_again = an->reads_table = true;
	for (uint64_t i = 0; i < bound.count && spend(an, 1); i++) {
		uint64_t address = 0;

		evaluate(an, target, bound.index, i, 0, &address);
		push_or_stop(an, &an->lifted.cases,
		             (struct lift_case){ op->site, address & ~thumb, IR_NONE });
	}
	an->reads_table = false;
}

bool switch_run(struct analysis *an, struct block *block, const struct ir_op *op, ir_ref target)
{
	struct bound bound;
	uint64_t first = 0;
	bool is_bounded = node_at(an, target)->fact.kind != FACT_CODE &&
	                  (find_guard(an, target, &bound) || find_mask(an, target, 0, &bound)) &&
	                  evaluate(an, target, bound.index, 0, 0, &first) &&
	                  first - an->routine.start < an->body_size;

	if (!is_bounded && !block->edges.count)
		return false;
	block->exit = EXIT_LOST;
	if (!block->edges.count) {
		if (an->lift_count < LIFT_LIMIT)
			add_cases(an, op, target, bound);
		return true;
	}
	/* With its cases known, a loop may lead back past the guard. The edges still hold. */
	block->exit = EXIT_SWITCH;
	block->value =
		is_bounded ? bound.index : node_new(an, IR_UNKNOWN, an->word, IR_NONE, IR_NONE, 0);
	return true;
}
