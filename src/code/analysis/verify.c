/* Checks what routine.h promises. Builds for fuzzing run it after each analysis. */
#include "code/analysis/builder.h"

#include "code/ir/lifted.h"

#include <stdio.h>

#ifndef VERIFY_ANALYSIS
#define VERIFY_ANALYSIS 0
#endif

/* Nodes that nothing uses are left over from the walk, so only those that are reached count. */
struct verifier {
	const struct routine *routine;
	const char *broken;
	bool *is_reached;
	ir_ref *pending;
	size_t pending_count;
};

static bool require(struct verifier *verifier, bool holds, const char *rule)
{
	if (!holds && !verifier->broken)
		verifier->broken = rule;
	return holds;
}

static bool is_within(struct range range, size_t count)
{
	return range.first <= count && range.count <= count - range.first;
}

static bool is_list(const struct routine *routine, uint32_t list)
{
	return list < routine->lists.count &&
	       routine->lists.items[list] < routine->lists.count - list;
}

static void reach(struct verifier *verifier, ir_ref node)
{
	if (node == IR_NONE ||
	    !require(verifier, node < verifier->routine->nodes.count, "a value is no node") ||
	    verifier->is_reached[node])
		return;
	verifier->is_reached[node] = true;
	verifier->pending[verifier->pending_count++] = node;
}

static void reach_operand(struct verifier *verifier, ir_ref user, ir_ref operand)
{
	require(verifier, operand == IR_NONE || operand < user, "an operand is later than its use");
	reach(verifier, operand);
}

static bool has_subject(struct fact fact)
{
	return fact.kind == FACT_NONE || fact.kind >= FACT_STARTED || fact.type;
}

static void check_place(struct verifier *verifier, const struct memory_place *place)
{
	bool is_typed = place->kind >= PLACE_OBJECT && place->kind <= PLACE_REFERENT;

	require(verifier, !is_typed || place->type, "a managed place has no type");
	require(verifier, (place->base == IR_NONE) == (place->kind == PLACE_GLOBAL),
	        "only a fixed address has no base");
	reach(verifier, place->base);
	reach(verifier, place->index);
}

static void check_call(struct verifier *verifier, ir_ref node, const struct call *call)
{
	const struct routine *routine = verifier->routine;
	bool is_named = call->kind >= CALL_DIRECT && call->kind <= CALL_DELEGATE;

	require(verifier, call->node == node, "a call and its node disagree");
	require(verifier, !is_named || call->row != NONE, "a call of a method has no row");
	if (!require(verifier,
	             is_list(routine, call->arguments) && is_list(routine, call->candidates),
	             "a call's list is out of range"))
		return;
	struct ir_list arguments = routine_list(routine, call->arguments);

	for (uint32_t i = 0; i < arguments.count; i++) {
		require(verifier, arguments.items[i] != IR_NONE, "an argument is missing");
		reach_operand(verifier, node, arguments.items[i]);
	}
}

static void check_phi(struct verifier *verifier, const struct node *phi)
{
	const struct routine *routine = verifier->routine;
	struct range entries = routine->blocks.items[phi->block].entries;

	if (!require(verifier,
	             is_list(routine, phi->b) && routine->lists.items[phi->b] == entries.count,
	             "a phi has not one value for each edge"))
		return;
	for (uint32_t i = 0; i < entries.count; i++) {
		ir_ref value = routine_list(routine, phi->b).items[i];
		bool is_live =
			routine->edges.items[routine->entries.items[entries.first + i]].is_live;

		require(verifier, is_live == (value != IR_NONE), "a phi and a live edge disagree");
		reach(verifier, value);
	}
}

/* An undefined operand stands for any size. */
static bool has_size(const struct routine *routine, ir_ref operand, uint32_t size)
{
	return routine_node(routine, operand)->size == size ||
	       routine_node(routine, operand)->code == NODE_UNDEFINED;
}

static bool has_fitting_sizes(const struct routine *routine, const struct node *node)
{
	const struct node *a = routine_node(routine, node->a);
	const struct node *b = routine_node(routine, node->b);

	if (a->code == NODE_UNDEFINED || (node->b != IR_NONE && b->code == NODE_UNDEFINED))
		return true;
	switch (node->code) {
	case IR_AND:
	case IR_OR:
	case IR_XOR:
	case IR_ADD:
	case IR_SUBTRACT:
	case IR_MULTIPLY:
	case IR_SELECT:
		return has_size(routine, node->a, node->size) &&
		       has_size(routine, node->b, node->size);
	case IR_COMPARE:
	case IR_REAL_COMPARE:
		return node->size == IR_TRUTH_SIZE && a->size == b->size;
	case IR_EXTEND:
		return a->size < node->size;
	case IR_SLICE:
		return node->number < a->size && node->size <= a->size - node->number;
	case IR_JOIN:
		return node->size == a->size + b->size;
	default:
		return true;
	}
}

static void check_node(struct verifier *verifier, ir_ref ref)
{
	const struct routine *routine = verifier->routine;
	const struct node *node = routine_node(routine, ref);
	bool is_jump = node->code >= IR_JUMP && node->code < IR_MACHINE_CODE_COUNT;

	require(verifier,
	        node->code < NODE_OVERWRITE && node->code != IR_GET && node->code != IR_SET &&
	                node->code != IR_TEST && !is_jump,
	        "a value of the walk is left");
	require(verifier, node->block < routine->blocks.count, "a node is in no block");
	require(verifier, has_subject(node->fact), "a fact is of nothing");
	if (verifier->broken)
		return;
	if (node->code == NODE_PHI) {
		check_phi(verifier, node);
		return;
	}
	reach_operand(verifier, ref, node->a);
	reach_operand(verifier, ref, node->b);
	if (node->code == IR_SELECT)
		reach_operand(verifier, ref, node->c);
	if ((node->code == IR_LOAD || node->code == IR_STORE) &&
	    require(verifier, node->c < routine->places.count, "an access has no place"))
		check_place(verifier, &routine->places.items[node->c]);
	if (node->code == IR_CALL &&
	    require(verifier, node->c < routine->calls.count, "a call has no row"))
		check_call(verifier, ref, &routine->calls.items[node->c]);
	if (!verifier->broken)
		require(verifier, has_fitting_sizes(routine, node), "an operand has another size");
}

static bool fits_exit(const struct block *block, uint32_t live)
{
	switch (block->exit) {
	case EXIT_JUMP:
		return live == 1;
	case EXIT_BRANCH:
		return live == 2 && block->edges.count == 2 && block->value != IR_NONE;
	case EXIT_SWITCH:
		return live && live == block->edges.count && block->value != IR_NONE;
	default:
		return !live;
	}
}

static void check_edges(struct verifier *verifier, uint32_t number)
{
	const struct routine *routine = verifier->routine;
	const struct block *block = &routine->blocks.items[number];
	uint32_t live = 0;

	for (uint32_t i = 0; i < block->edges.count; i++) {
		const struct edge *edge = &routine->edges.items[block->edges.first + i];

		if (!require(verifier, edge->from == number && edge->to < routine->blocks.count,
		             "an edge has a wrong end"))
			return;
		const struct block *target = &routine->blocks.items[edge->to];

		require(verifier, !edge->is_live || edge->to > number || target->closes_loop,
		        "a live edge leads back and closes no loop");
		require(verifier, !edge->is_live || target->exit != EXIT_NONE,
		        "a live edge leads to a block that is never reached");
		live += edge->is_live;
	}
	require(verifier, fits_exit(block, live), "a block's edges do not fit its exit");
	for (uint32_t i = 0; i < block->entries.count; i++) {
		uint32_t edge = routine->entries.items[block->entries.first + i];

		require(verifier,
		        edge < routine->edges.count && routine->edges.items[edge].to == number,
		        "an entry leads elsewhere");
	}
}

static void check_block(struct verifier *verifier, uint32_t number)
{
	const struct routine *routine = verifier->routine;
	const struct block *block = &routine->blocks.items[number];

	if (!require(verifier,
	             is_within(block->edges, routine->edges.count) &&
	                     is_within(block->entries, routine->entries.count) &&
	                     is_within(block->effects, routine->effects.count),
	             "a block's rows are out of range"))
		return;
	check_edges(verifier, number);
	reach(verifier, block->value);
	for (uint32_t i = 0; i < block->effects.count && !verifier->broken; i++) {
		ir_ref ref = routine->effects.items[block->effects.first + i];

		reach(verifier, ref);
		const struct node *node = routine_node(routine, verifier->broken ? 0 : ref);

		require(verifier,
		        node->code == IR_LOAD || node->code == IR_STORE || node->code == IR_CALL ||
		                node->code == IR_EFFECT,
		        "a pure value is listed as an effect");
		require(verifier, node->block == number, "an effect is listed in another block");
	}
}

const char *routine_verify(const struct routine *routine, ir_ref *at)
{
	*at = IR_NONE;
	if (!routine->blocks.count)
		return routine->effects.count || routine->calls.count ? "code without a block"
		                                                      : NULL;
	if (routine->is_past_budget)
		return "a routine past its budget has blocks";
	if (!routine->nodes.count || routine->nodes.items[0].code != NODE_UNDEFINED ||
	    !routine->lists.count || routine->lists.items[0])
		return "node 0 or list 0 is not empty";
	struct verifier verifier = { .routine = routine,
		                     .is_reached = memory_new(bool, routine->nodes.count),
		                     .pending = memory_new(ir_ref, routine->nodes.count) };

	if (verifier.is_reached && verifier.pending) {
		for (uint32_t i = 0; i < routine->blocks.count; i++)
			check_block(&verifier, i);
		for (size_t i = 0; i < routine->addresses.count; i++)
			check_place(&verifier, &routine->addresses.items[i].place);
		while (verifier.pending_count && !verifier.broken) {
			*at = verifier.pending[--verifier.pending_count];
			check_node(&verifier, *at);
		}
	}
	free(verifier.is_reached);
	free(verifier.pending);
	return verifier.broken;
}

static void stop(const struct analysis *an, struct buffer *listing, const char *rule, ir_ref at)
{
	fprintf(stderr, "%s\nat depth %d, in %%%d: %s\n", buffer_cstring(listing), an->depth,
	        (int)at, rule);
	abort();
}

void verify_lifting(const struct analysis *an)
{
	struct buffer listing = { 0 };
	ir_ref at = IR_NONE;
	const char *rule = VERIFY_ANALYSIS ? lifted_verify(&an->lifted, &at) : NULL;

	if (rule) {
		lifted_print(&an->lifted, &listing);
		stop(an, &listing, rule, at);
	}
}

void verify_result(const struct analysis *an)
{
	struct buffer listing = { 0 };
	ir_ref at = IR_NONE;
	const char *rule = VERIFY_ANALYSIS ? routine_verify(&an->routine, &at) : NULL;

	if (rule) {
		routine_print(&listing, &an->routine);
		stop(an, &listing, rule, at);
	}
}
