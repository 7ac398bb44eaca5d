/*
 * A plain reading: see `is_plain` in analysis.h. Each call keeps the registers and the frame as it
 * finds them, so that its arguments can be asked for later, by whatever signature.
 */
#include "code/analysis/builder.h"

/* The list that is a call's `state`. */
enum {
	STATE_OPERANDS, /* in WebAssembly, a list of the lifted function */
	STATE_FRAME,
	STATE_REGISTERS, /* of native code */
};

void plain_mark(struct analysis *an, enum mark_kind kind, uint64_t address, uint32_t size)
{
	push_or_stop(an, &an->routine.marks,
	             (struct mark){ kind, an->site, address, size, IR_NONE });
}

static struct node *constant_of_op(const struct analysis *an, ir_ref op)
{
	struct node *node = op == IR_NONE ? NULL : node_at(an, an->values.items[op]);

	return node && node->code == IR_CONSTANT && node->size == an->word ? node : NULL;
}

/* False unless the operand is an address. Code adds to the first of some merged globals. */
static bool use_as_base(struct node *operand)
{
	if (!operand || !operand->detail)
		return false;
	if (operand->detail == CONSTANT_FROM_PC)
		operand->detail = CONSTANT_BASE;
	return true;
}

/* An address that is moved, spilled or reloaded is not formed again. */
static void mark_written(struct analysis *an, ir_ref op)
{
	const struct ir_op *source = &an->lifted.ops.items[op];
	const struct node *value = constant_of_op(an, op);

	if (value && source->code != IR_GET && source->site == an->site)
		push_or_stop(an, &an->routine.marks,
		             (struct mark){ MARK_CONSTANT, an->site, value->number, an->word,
		                            an->values.items[op] });
}

void plain_note(struct analysis *an, ir_ref position)
{
	const struct ir_op *op = &an->lifted.ops.items[position];
	struct node *result = constant_of_op(an, position);

	if (an->abi.family == ABI_WASM)
		return;
	if ((op->code == IR_LOAD || op->code == IR_STORE) && op->number)
		use_as_base(constant_of_op(an, op->a));
	if (op->code == IR_CONSTANT && result && op->detail) {
		result->detail = op->detail == IR_PAGE ? CONSTANT_BASE : CONSTANT_FROM_PC;
	} else if (op->code == IR_ADD) {
		bool is_first = use_as_base(constant_of_op(an, op->a));

		if ((use_as_base(constant_of_op(an, op->b)) || is_first) && result)
			result->detail = CONSTANT_FROM_PC;
	} else if (op->code == IR_LOAD && result && constant_of_op(an, op->a)) {
		const struct segment *segment = binary_segment(
			an->game->binary,
			(constant_of_op(an, op->a)->number + op->number) & ir_mask(an->word));

		if (segment && segment->writable)
			result->detail = CONSTANT_LOADED;
	} else if (op->code == IR_SET || op->code == IR_STORE) {
		mark_written(an, op->code == IR_SET ? op->a : op->b);
	}
}

/* A call makes the address that it returns to, which says nothing. */
static void drop_return_address(struct analysis *an)
{
	struct routine *routine = &an->routine;
	const struct mark *last =
		routine->marks.count ? &routine->marks.items[routine->marks.count - 1] : NULL;

	if (last && last->kind == MARK_CONSTANT && last->site == an->site)
		routine->marks.count--;
}

void plain_call(struct analysis *an, struct call_site *site)
{
	bool is_wasm = an->abi.family == ABI_WASM;
	uint32_t registers = is_wasm ? 0 : an->frame;
	ir_ref first = signature_word(an, site, 0);

	drop_return_address(an);
	site->call.is_by_pointer = is_wasm && !(site->op->detail & IR_CALL_INDEX);
	site->call.state = list_new(an, NULL, STATE_REGISTERS + registers);
	if (!site->call.state)
		return;
	uint32_t *state = an->routine.lists.items + site->call.state + 1;

	state[STATE_OPERANDS] = site->op->b;
	state[STATE_FRAME] = an->registers[an->frame];
	memcpy(state + STATE_REGISTERS, an->registers, registers * sizeof(*state));
	ir_ref call = call_add(an, site, &first, 1, is_wasm ? site->op->size : an->word, NO_FACT);

	call_leave(an, site, 0);
	call_give_word(an, site, call);
}

static uint32_t state_item(const struct analysis *an, const struct call *call, uint32_t position)
{
	return routine_list(&an->routine, call->state).items[position];
}

static ir_ref read_afterwards(struct analysis *an, ir_ref content, int64_t offset, uint32_t size)
{
	an->walk_count = UINT32_MAX; /* no walk follows that could mend a guess about a loop */
	return state_read(an, content, offset, size);
}

ir_ref analysis_frame_at_call(struct analysis *an, const struct call *call, int64_t offset,
                              uint32_t size)
{
	if (offset != (int32_t)offset)
		return UNDEFINED;
	return read_afterwards(an, state_item(an, call, STATE_FRAME), offset, size);
}

static ir_ref read_operand(struct analysis *an, const struct call *call, struct abi_part part)
{
	uint32_t list = state_item(an, call, STATE_OPERANDS);

	if (list == IR_NONE || part.at >= an->lifted.lists.items[list])
		return make_undefined(an, part.size);
	return read_afterwards(an, an->values.items[an->lifted.lists.items[list + 1 + part.at]], 0,
	                       part.size);
}

static ir_ref read_part(struct analysis *an, const struct call *call, struct abi_part part)
{
	if (part.home == ABI_OPERAND)
		return read_operand(an, call, part);
	if (part.home == ABI_REGISTER)
		return read_afterwards(an, state_item(an, call, STATE_REGISTERS + part.at), 0,
		                       part.size);
	ir_ref content = state_item(an, call, STATE_REGISTERS + an->abi.stack_register);
	const struct node *stack = node_at(an, read_afterwards(an, content, 0, an->word));

	if (stack->code != NODE_FRAME)
		return make_undefined(an, part.size);
	return analysis_frame_at_call(an, call, (int64_t)(stack->number + part.at), part.size);
}

ir_ref analysis_next_argument(struct analysis *an, const struct call *call,
                              struct abi_cursor *cursor, struct abi_shape shape)
{
	struct abi_place place;

	abi_argument(&an->abi, cursor, shape, &place);
	ir_ref value = place.count ? read_part(an, call, place.parts[0]) : UNDEFINED;

	for (unsigned i = 1; i < place.count; i++)
		value = make_join(an, value, read_part(an, call, place.parts[i]));
	return value;
}
