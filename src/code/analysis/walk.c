/* One walk over the blocks: each lifted operation becomes a node, or changes a register. */
#include "code/analysis/builder.h"

enum {
	ALLOCATION_ROOM = 1 << 16,
};

static inline ir_ref operand(struct analysis *an, ir_ref op)
{
	if (op == IR_NONE)
		return IR_NONE;
	ir_ref value = an->values.items[op];

	if (node_at(an, value)->code == NODE_LATER)
		value = an->values.items[op] = state_force(an, value);
	return value;
}

static void note_member_read(struct analysis *an, const struct node *part)
{
	const struct node *whole = node_at(an, part->a);

	if (whole->code != IR_LOAD && managed_has_form(node_type(whole), HELD_STRUCT))
		push_or_stop(an, &an->routine.member_reads,
		             (struct member_read){ node_type(whole), an->site,
		                                   (uint32_t)part->number, part->size });
}

/* An operand that is computed with, or used as an address. */
static inline ir_ref used_operand(struct analysis *an, ir_ref op)
{
	ir_ref value = operand(an, op);
	const struct node *node = routine_node(&an->routine, value);

	if (node->code == IR_SLICE && node_type(node) && an->depth == ANALYSE_REFERENCES)
		note_member_read(an, node);
	return value;
}

static ir_ref run_flags(struct analysis *an, const struct ir_op *op)
{
	bool is_fixed = op->detail == IR_FLAGS_FIXED;
	ir_ref a = is_fixed ? IR_NONE : used_operand(an, op->a);
	ir_ref b = is_fixed ? IR_NONE : used_operand(an, op->b);
	ir_ref flags = node_new(an, IR_FLAGS, op->size, a, b, is_fixed ? op->number : 0);

	if (flags == UNDEFINED)
		return flags;
	node_at(an, flags)->detail = op->detail;
	if (op->detail == IR_FLAGS_BORROWED)
		node_at(an, flags)->c = operand(an, (ir_ref)op->number);
	return flags;
}

static ir_ref run_effect(struct analysis *an, const struct ir_op *op)
{
	ir_ref address = operand(an, op->a);
	ir_ref effect = node_new(an, IR_EFFECT, 0, address, IR_NONE, 0);

	effect_add(an, effect);
	if (address != IR_NONE)
		memory_expose(an, effect, address, NULL);
	return effect;
}

static ir_ref run_bulk(struct analysis *an, const struct ir_op *op)
{
	ir_ref to = operand(an, op->a);
	ir_ref from = operand(an, op->b);
	ir_ref size = operand(an, (ir_ref)op->number);

	if (op->code == IR_COPY ? memory_copy(an, to, from, size)
	                        : memory_fill(an, to, make_slice(an, from, 0, 1), size))
		return UNDEFINED;
	struct call_site site = { .call = { .kind = CALL_HELPER,
		                            .helper =
		                                    op->code == IR_COPY ? HELPER_COPY : HELPER_FILL,
		                            .row = NONE,
		                            .key = NONE,
		                            .site = an->site } };
	ir_ref call = call_add(an, &site, (ir_ref[]){ to, from, size }, 3, 0, NO_FACT);

	call_pass_address(an, call, to, NULL);
	call_pass_address(an, call, from, NULL);
	return UNDEFINED;
}

/* A register is read when the value is used: most that are saved and restored never are. */
static ir_ref run_get(struct analysis *an, const struct ir_op *op)
{
	ir_ref content = an->registers[op->number];

	if (!(content & STATE_MERGED) && !op->detail && node_at(an, content)->size == op->size &&
	    node_at(an, content)->code != NODE_OVERWRITE)
		return content;
	return node_new(an, NODE_LATER, op->size, content, IR_NONE, op->detail);
}

/* Room of a size that is not fixed, as for a local of a fully shared type, is a frame of its own.
 */
static void follow_allocation(struct analysis *an, ir_ref stack)
{
	struct node *node = node_at(an, state_force(an, stack));

	if (node->code != IR_SUBTRACT || node_at(an, node->a)->code != NODE_FRAME)
		return;
	node->number = node_at(an, node->a)->number - ALLOCATION_ROOM;
	node->code = NODE_FRAME;
	node->a = node->b = IR_NONE;
}

/* Shifts and masks pack the pieces of a struct that is only copied; these use one of them. */
static bool uses_operands(enum ir_code code)
{
	return (code >= IR_ADD && code <= IR_MULTIPLY) || code == IR_DIVIDE ||
	       code == IR_REMAINDER || (code >= IR_COMPARE && code <= IR_MATH);
}

static ir_ref run_arithmetic(struct analysis *an, const struct ir_op *op)
{
	bool is_used = uses_operands(op->code);
	ir_ref a = is_used ? used_operand(an, op->a) : operand(an, op->a);
	ir_ref b = is_used ? used_operand(an, op->b) : operand(an, op->b);

	if (op->code == IR_COMPARE)
		return make_compare(an, op->detail, a, b);
	return make_operation(an, op->code, op->detail, op->size, a, b);
}

static ir_ref run_operation(struct analysis *an, const struct ir_op *op)
{
	switch (op->code) {
	case IR_CONSTANT:
		return make_constant(an, op->size, op->number);
	case IR_GET:
		return run_get(an, op);
	case IR_SET:
		if (op->number == an->abi.stack_register)
			follow_allocation(an, an->values.items[op->a]);
		state_write(an, (uint32_t)op->number, op->detail, an->values.items[op->a]);
		return UNDEFINED;
	case IR_LOAD:
		return memory_load(an, used_operand(an, op->a), (int64_t)op->number, op->size);
	case IR_STORE:
		memory_store(an, used_operand(an, op->a), (int64_t)op->number,
		             an->values.items[op->b]);
		return UNDEFINED;
	case IR_CALL:
		return call_run(an, op);
	case IR_THREW:
		if (an->routine.has_handlers)
			return unwinding_value(an, op);
		return node_new(an, IR_THREW, op->size, an->last_call, IR_NONE, 0);
	case IR_SELECT:
		return make_select(an, operand(an, (ir_ref)op->number), operand(an, op->a),
		                   operand(an, op->b));
	case IR_EXTEND:
		return make_extend(an, operand(an, op->a), op->size, op->detail);
	case IR_SLICE:
		return make_slice(an, operand(an, op->a), op->number, op->size);
	case IR_JOIN:
		return make_join(an, operand(an, op->a), operand(an, op->b));
	case IR_FLAGS:
		return run_flags(an, op);
	case IR_TEST:
		return make_test(an, operand(an, op->a), op->detail, (unsigned)op->number);
	case IR_EFFECT:
		return run_effect(an, op);
	case IR_COPY:
	case IR_FILL:
		return run_bulk(an, op);
	case IR_UNKNOWN:
		if (op->detail && an->routine.has_handlers)
			return unwinding_value(an, op);
		return node_new(an, IR_UNKNOWN, op->size, IR_NONE, IR_NONE, 0);
	default:
		return run_arithmetic(an, op);
	}
}

static void open_edge(struct analysis *an, const struct block *block, uint32_t position,
                      uint32_t knowledge)
{
	struct edge *edge = &an->routine.edges.items[block->edges.first + position];

	edge->is_live = true;
	edge->knowledge = knowledge;
}

static void open_all_edges(struct analysis *an, const struct block *block)
{
	for (uint32_t i = 0; i < block->edges.count; i++)
		open_edge(an, block, i, an->knowledge);
}

static void leave_by_branch(struct analysis *an, struct block *block, ir_ref condition)
{
	const struct node *truth = node_at(an, condition);

	/* In a plain reading the constant may be a variable that a callee has changed. */
	if (truth->code == IR_CONSTANT && !an->subject.is_plain && !an->follows_every_branch) {
		block->exit = EXIT_JUMP;
		open_edge(an, block, !truth->number, an->knowledge);
		return;
	}
	block->exit = EXIT_BRANCH;
	block->value = condition;
	open_edge(an, block, 0, knowledge_assume(an, an->knowledge, condition, true));
	open_edge(an, block, 1, knowledge_assume(an, an->knowledge, condition, false));
}

static void leave_by_jump_to(struct analysis *an, struct block *block, const struct ir_op *op)
{
	struct ir_op call = { .code = IR_CALL, .detail = IR_CALL_TAIL, .a = op->a, .b = IR_NONE };

	if (switch_run(an, block, op, operand(an, op->a))) {
		open_all_edges(an, block);
		return;
	}
	call_run(an, &call);
	block->exit = EXIT_RETURN;
	block->value = signature_return_value(an, IR_NONE);
}

static void check_return(struct analysis *an, const struct ir_op *op)
{
	if (an->depth != ANALYSE_ALONE || an->abi.family == ABI_WASM || op->a == IR_NONE)
		return;
	const struct node *stack = node_at(an, register_read(an, an->abi.stack_register, an->word));

	an->popped = (uint32_t)op->number;
	an->runs_into_next_function |= an->routine.calls.count && stack->code == NODE_FRAME &&
	                               (int64_t)stack->number < 0 && an->abi.family != ABI_X86;
}

static void leave(struct analysis *an, struct block *block, const struct ir_op *op)
{
	switch (op ? op->code : IR_JUMP) {
	case IR_BRANCH:
		leave_by_branch(an, block, make_truth(an, operand(an, op->a)));
		break;
	case IR_SWITCH:
		block->exit = EXIT_SWITCH;
		block->value = operand(an, op->a);
		open_all_edges(an, block);
		break;
	case IR_JUMP_TO:
		leave_by_jump_to(an, block, op);
		break;
	case IR_RETURN:
		check_return(an, op);
		block->exit = EXIT_RETURN;
		block->value = signature_return_value(
			an, an->abi.family == ABI_WASM ? operand(an, op->a) : IR_NONE);
		break;
	case IR_TRAP:
		block->exit = op->detail == IR_TRAP_LOST ? EXIT_LOST : EXIT_STOP;
		break;
	default:
		block->exit = block->edges.count ? EXIT_JUMP : EXIT_LOST;
		open_all_edges(an, block);
	}
}

static bool is_reached(const struct analysis *an, const struct block *block)
{
	const struct routine *routine = &an->routine;

	for (uint32_t i = 0; i < block->entries.count; i++)
		if (routine->edges.items[routine->entries.items[block->entries.first + i]].is_live)
			return true;
	return !an->block;
}

static void walk_block(struct analysis *an, struct block *block)
{
	const struct ir_op *ops = an->lifted.ops.items;
	static const struct ir_op stop = { .code = IR_TRAP };
	const struct ir_op *last = NULL;
	bool has_handlers = an->routine.has_handlers;
	struct predicates predicates;

	state_enter_block(an);
	predicates_enter(an, &predicates);
	if (has_handlers)
		unwinding_enter_block(an);
	if (!an->block)
		signature_enter(an);
	spend(an, block->ops.count);
	uint32_t end = block->ops.first + block->ops.count;
	ir_ref *values = an->values.items;
	bool is_plain = an->subject.is_plain;

	for (uint32_t i = block->ops.first; i < end; i++) {
		an->site = ops[i].site;
		if (ops[i].code >= IR_JUMP)
			last = &ops[i];
		else
			values[i] = run_operation(an, &ops[i]);
		if (is_plain)
			plain_note(an, i);
		if (has_handlers && ops[i].code == IR_CALL && unwinding_stops_at(an, block, i)) {
			last = &stop;
			break;
		}
	}
	leave(an, block, last);
	if (has_handlers)
		unwinding_leave_block(an, block);
	predicates_leave(an, &predicates);
	block->knowledge = an->knowledge;
}

/* A loop with two entries can lose its first to a constant, and is then entered from behind. */
static void check_skipped_blocks(struct analysis *an)
{
	const struct routine *routine = &an->routine;

	for (size_t i = 0; i < routine->edges.count; i++) {
		const struct edge *edge = &routine->edges.items[i];

		if (edge->is_live && routine->blocks.items[edge->to].exit == EXIT_NONE)
			an->must_walk_again = an->follows_every_branch = true;
	}
}

/* Code that is not optimised keeps the loop of each `do { } while (0)`. */
static void check_loops(struct analysis *an)
{
	struct routine *routine = &an->routine;

	for (uint32_t number = 0; number < routine->blocks.count; number++) {
		struct block *block = &routine->blocks.items[number];
		bool is_closed = false;

		if (block->exit == EXIT_NONE || block->entries.count < 2)
			continue;
		for (uint32_t i = 0; i < block->entries.count; i++) {
			const struct edge *edge =
				&routine->edges
					 .items[routine->entries.items[block->entries.first + i]];

			is_closed |= edge->is_live && edge->from >= number;
		}
		if (is_closed != block->closes_loop && (is_closed || !an->walk_count)) {
			block->closes_loop = is_closed;
			an->must_walk_again = true;
			/* What was found about other loops rests on this one. */
			an->hints.count = 0;
			map_clear(&an->hint_rows);
		}
	}
}

void walk_blocks(struct analysis *an)
{
	struct routine *routine = &an->routine;

	memset(an->values.items, UNDEFINED, an->lifted.ops.count * sizeof(an->values.items[0]));
	for (size_t i = 0; i < routine->edges.count; i++)
		routine->edges.items[i].is_live = false;
	for (an->block = 0; an->block < routine->blocks.count && an->steps_left >= 0; an->block++) {
		struct block *block = &routine->blocks.items[an->block];

		block->exit = EXIT_NONE;
		block->value = IR_NONE;
		block->first_case = 0;
		block->effects = (struct range){ (uint32_t)routine->effects.count, 0 };
		if (is_reached(an, block))
			walk_block(an, block);
	}
	an->block = 0;
	check_skipped_blocks(an);
	state_close_loops(an);
	if (an->steps_left >= 0)
		check_loops(an);
}
