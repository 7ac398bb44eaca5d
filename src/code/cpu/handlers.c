/*
 * Exception paths. What the unwinder does between a call and the code that handles its exception is
 * written out as operations, so that later passes see plain branches on every platform.
 */
#include "code/cpu/handlers.h"

#include "base/limits.h"

enum {
	/* A funclet with no unwind entry only loads an address and jumps to a destructor. */
	LEAF_FUNCLET_SIZE = 128,
	/* A Windows callee owns its return address and the four words above it. */
	CALL_AREA_SIZE = 40,
	CONTINUATION_LIMIT = 64,
	REGISTER_LIMIT = 64, /* no later register is kept across a call */
};

#define REGISTERS(first, count) ((((uint64_t)1 << (count)) - 1) << (first))

/* What a handler finds in the registers. */
struct convention {
	uint64_t kept; /* a bit for each that is as it was before the call */
	unsigned stack;
	unsigned first_vector;
	unsigned exception[2];
	unsigned pushed; /* bytes that a call puts on the stack */
};

static struct convention convention_of(const struct binary *binary)
{
	if (binary->cpu == CPU_ARM64)
		return (struct convention){ REGISTERS(19, 11) | REGISTERS(ARM64_STACK, 1) |
			                            REGISTERS(ARM64_VECTORS + 8, 8),
			                    ARM64_STACK,
			                    ARM64_VECTORS,
			                    { 0, 1 },
			                    0 };
	if (binary->cpu == CPU_ARM)
		return (struct convention){ REGISTERS(4, 8) | REGISTERS(ARM32_STACK, 1) |
			                            REGISTERS(ARM32_VECTORS + 4, 4),
			                    ARM32_STACK,
			                    ARM32_VECTORS,
			                    { 0, 1 },
			                    0 };
	uint64_t kept = REGISTERS(X86_BX, 3); /* with sp and bp */

	if (binary->cpu == CPU_X86 || binary->format == BINARY_PE)
		kept |= REGISTERS(X86_SI, 2);
	if (binary->cpu == CPU_X86_64)
		kept |= REGISTERS(X86_R8 + 4, 4);
	if (binary->cpu == CPU_X86_64 && binary->format == BINARY_PE)
		kept |= REGISTERS(X86_VECTORS + 6, 10);
	return (struct convention){
		kept, X86_SP, X86_VECTORS, { X86_AX, X86_DX }, binary->pointer_size
	};
}

void handlers_deinit(struct handlers *handlers)
{
	if (!handlers->is_read)
		return;
	unwind_map_deinit(&handlers->map);
	vector_deinit(&handlers->waiting);
	free(handlers->labels);
}

static void spend(struct native *n, size_t work)
{
	n->walk->function->table_work += work;
	n->e.out->is_cut |= n->walk->function->table_work > LIMIT_BODY_SIZE;
}

static uint32_t first_step(struct native *n, uint64_t next)
{
	struct handlers *handlers = &n->walk->handlers;

	if (next == HANDLERS_NO_RETURN_ADDRESS || n->walk->kind == WALK_CLEAN_UP)
		return UNWIND_NONE;
	if (!handlers->is_read) {
		handlers->is_read = true;
		unwind_map_read(&handlers->map, n->e.binary, n->walk->body.start);
		spend(n, handlers->map.rows_read);
		if (handlers->map.steps.count) {
			handlers->labels = memory_new(uint32_t, handlers->map.steps.count);
			n->e.out->is_cut |= !handlers->labels;
		}
		n->e.out->is_cut |= handlers->map.is_cut;
	}
	if (!handlers->labels)
		return UNWIND_NONE;
	return unwind_map_find(&handlers->map, n->walk->body.thumb ? next & ~(uint64_t)1 : next);
}

/* Whether an exception that goes to this step stays in the function. */
static bool is_handled(const struct native *n, uint32_t step)
{
	return step != UNWIND_NONE || n->walk->escape;
}

static uint32_t label_of(struct native *n, uint32_t step)
{
	struct handlers *handlers = &n->walk->handlers;

	if (step == UNWIND_NONE) {
		if (*n->walk->escape == IR_NONE)
			*n->walk->escape = emit_new_label(&n->e);
		return *n->walk->escape;
	}
	if (!handlers->labels[step]) {
		handlers->labels[step] = 1 + emit_new_label(&n->e);
		n->e.out->is_cut |=
			!vector_push(&handlers->waiting, (struct handler){ step, n->e.site });
	}
	return handlers->labels[step] - 1;
}

static void go_to_step(struct native *n, uint32_t step)
{
	if (is_handled(n, step))
		emit_jump(&n->e, label_of(n, step));
	else
		emit_trap(&n->e, IR_TRAP_INSTRUCTION);
}

static void go_to_address(struct native *n, uint64_t address)
{
	uint32_t label = walk_label(n, address);

	if (label == IR_NONE)
		emit_trap(&n->e, IR_TRAP_LOST);
	else
		emit_jump(&n->e, label);
}

static void move_stack(struct native *n, uint64_t distance)
{
	if (!distance)
		return;
	unsigned stack = convention_of(n->e.binary).stack;
	ir_ref before = emit_get(&n->e, stack, 0, n->e.binary->pointer_size);

	emit_set(&n->e, stack, 0, emit_with_number(&n->e, IR_ADD, before, distance));
}

void handlers_follow_call(struct native *n, uint64_t next)
{
	uint32_t step = first_step(n, next);

	if (!is_handled(n, step))
		return;
	uint64_t pushed = unwind_map_pushed(&n->walk->handlers.map, next);
	ir_ref threw = emit(&n->e, IR_THREW, IR_TRUTH_SIZE, 0, IR_NONE, IR_NONE, 0);

	/* Only a handler finds the call's arguments popped. */
	move_stack(n, pushed);
	emit_branch(&n->e, threw, label_of(n, step));
	move_stack(n, -pushed);
}

/* The registers that a call keeps, as they were before code that is lifted in its place. */
struct saved {
	ir_ref values[REGISTER_LIMIT];
	size_t first_op;
};

/* `pushed` is what the call has put on the stack already. */
static void save_registers(struct native *n, struct saved *ret, unsigned pushed)
{
	struct convention convention = convention_of(n->e.binary);

	*ret = (struct saved){ 0 };
	for (unsigned reg = 0; reg < REGISTER_LIMIT; reg++) {
		unsigned size = reg < convention.first_vector ? n->e.binary->pointer_size
		                                              : IR_REGISTER_SIZE;

		if (convention.kept >> reg & 1)
			ret->values[reg] = emit_get(&n->e, reg, 0, size);
	}
	if (pushed)
		ret->values[convention.stack] =
			emit_with_number(&n->e, IR_ADD, ret->values[convention.stack], pushed);
	ret->first_op = n->e.out->ops.count;
}

/* Sets the stack pointer, and those of the others that were written since. */
static void restore_registers(struct native *n, const struct saved *saved)
{
	const struct lifted *out = n->e.out;
	struct convention convention = convention_of(n->e.binary);
	uint64_t written = REGISTERS(convention.stack, 1);

	for (size_t i = saved->first_op; i < out->ops.count; i++)
		if (out->ops.items[i].code == IR_SET && out->ops.items[i].number < REGISTER_LIMIT)
			written |= REGISTERS(out->ops.items[i].number, 1);
	for (unsigned reg = 0; reg < REGISTER_LIMIT; reg++)
		if ((written & convention.kept) >> reg & 1)
			emit_set(&n->e, reg, 0, saved->values[reg]);
}

/* Lifts a body whose exceptions go on to `step` of the body around it. */
static void walk_within(struct native *n, struct native_walk *inner, const struct saved *saved,
                        uint32_t step)
{
	uint32_t escape = IR_NONE;

	inner->escape = is_handled(n, step) ? &escape : NULL;
	walk_body(&n->e, inner);
	inner->escape = NULL;
	if (escape == IR_NONE)
		return;
	emit_place(&n->e, escape);
	restore_registers(n, saved);
	go_to_step(n, step);
}

void handlers_walk_copy(struct native *n, struct native_walk *copy, uint64_t next)
{
	uint32_t step = first_step(n, next);
	struct saved saved;

	if (!is_handled(n, step)) {
		walk_body(&n->e, copy);
		return;
	}
	save_registers(n, &saved,
	               convention_of(n->e.binary).pushed +
	                       unwind_map_pushed(&n->walk->handlers.map, next));
	walk_within(n, copy, &saved, step);
}

/* A pad is given the exception, and the number of the type that matched it. */
static void lift_pad(struct native *n, const struct unwind_step *step)
{
	struct convention convention = convention_of(n->e.binary);

	walk_set_site(n, step->address);
	for (size_t i = 0; i < ARRAY_SIZE(convention.exception); i++)
		emit_set(&n->e, convention.exception[i], 0,
		         emit_exception(&n->e, n->e.binary->pointer_size, IR_UNKNOWN_THROWN));
	go_to_address(n, step->address);
}

/* All of a function's funclets, however nested, work on the function's own frame. */
static ir_ref frame_of(struct native *n)
{
	const struct unwind_map *map = &n->walk->handlers.map;

	if (n->walk->frame != IR_NONE)
		return n->walk->frame;
	ir_ref base = emit_get(&n->e, map->frame_register, 0, 8);

	return map->frame_offset ? emit_with_number(&n->e, IR_SUBTRACT, base, map->frame_offset)
	                         : base;
}

static void open_call_area(struct native *n, ir_ref stack)
{
	emit_set(&n->e, X86_SP, 0, emit_with_number(&n->e, IR_SUBTRACT, stack, CALL_AREA_SIZE));
}

/* An exception in a destructor that the unwinder has called ends the program. */
static void lift_destructor(struct native *n, const struct unwind_step *step)
{
	ir_ref object = emit_with_number(&n->e, IR_ADD, frame_of(n), step->object);
	ir_ref stack = emit_get(&n->e, X86_SP, 0, 8);
	uint32_t *escape = n->walk->escape;

	if (step->kind == UNWIND_DESTROY_POINTED)
		object = emit_load(&n->e, object, 0, 8);
	emit_set(&n->e, X86_CX, 0, object);
	open_call_area(n, stack);
	n->walk->escape = NULL;
	native_call(n, step->address, HANDLERS_NO_RETURN_ADDRESS);
	n->walk->escape = escape;
	emit_set(&n->e, X86_SP, 0, stack);
	go_to_step(n, step->next);
}

static struct lift_body funclet_body(const struct binary *binary, uint64_t start)
{
	uint64_t end = UINT64_MAX;

	binary_function_bound(binary, start, &end);
	uint64_t size = end - start;

	if (!binary_function_is_bounded(binary, start))
		size = MINIMUM(size, LEAF_FUNCLET_SIZE);
	return (struct lift_body){ .start = start,
		                   .bytes = span_first(binary_bytes(binary, start), size) };
}

/* Emits the funclet, and what follows its return up to the restored registers. */
static void call_funclet(struct native *n, const struct unwind_step *step)
{
	struct native_walk funclet = {
		.kind = step->kind == UNWIND_CATCH ? WALK_CATCH : WALK_CLEAN_UP,
		.function = n->walk->function,
		.body = funclet_body(n->e.binary, step->address),
		.depth = n->walk->depth,
		.funclet_depth = n->walk->funclet_depth + 1,
		.return_label = emit_new_label(&n->e),
		.frame = frame_of(n),
	};
	struct saved saved;

	spend(n, funclet.body.bytes.size);
	n->e.out->is_cut |= funclet.funclet_depth > LIMIT_FUNCLET_DEPTH;
	if (step->kind == UNWIND_CATCH && step->object)
		emit_store(&n->e, funclet.frame, step->object,
		           emit_exception(&n->e, 8, IR_UNKNOWN_WRAPPER));
	save_registers(n, &saved, 0);
	emit_set(&n->e, X86_DX, 0, funclet.frame);
	open_call_area(n, saved.values[X86_SP]);
	if (step->kind == UNWIND_CATCH)
		walk_within(n, &funclet, &saved, step->next);
	else
		walk_body(&n->e, &funclet);
	emit_place(&n->e, funclet.return_label);
	restore_registers(n, &saved);
}

/* The addresses in the body that the operations from `first_op` on put in rax, each once. */
static unsigned find_continuations(const struct native *n, size_t first_op,
                                   uint64_t ret[CONTINUATION_LIMIT])
{
	const struct lifted *out = n->e.out;
	unsigned count = 0;

	for (size_t i = first_op; i < out->ops.count && count < CONTINUATION_LIMIT; i++) {
		const struct ir_op *op = &out->ops.items[i];

		if (op->code != IR_SET || op->number != X86_AX)
			continue;
		const struct ir_op *value = &out->ops.items[op->a];
		unsigned known = 0;

		if (value->code != IR_CONSTANT ||
		    value->number - n->walk->body.start >= n->walk->body.bytes.size)
			continue;
		while (known < count && ret[known] != value->number)
			known++;
		if (known == count)
			ret[count++] = value->number;
	}
	return count;
}

static void leave_catch(struct native *n, uint64_t address)
{
	emit_exception(&n->e, 8, IR_UNKNOWN_HANDLED);
	go_to_address(n, address);
}

/* Goes where the catch's funclet, which starts at `first_op`, has said. */
static void continue_after_catch(struct native *n, const struct unwind_step *step, size_t first_op)
{
	uint64_t found[CONTINUATION_LIMIT];
	bool is_listed = step->continuation_count != 0;
	const uint64_t *addresses = is_listed ? step->continuations : found;
	unsigned count =
		is_listed ? step->continuation_count : find_continuations(n, first_op, found);

	/* With too many to find them all, the last is no sure default. */
	if (!count || count == CONTINUATION_LIMIT) {
		emit_trap(&n->e, IR_TRAP_LOST);
		return;
	}
	for (unsigned i = 0; i + 1 < count; i++) {
		uint32_t other = emit_new_label(&n->e);
		ir_ref result = emit_get(&n->e, X86_AX, 0, 8);
		ir_ref key = emit_constant(&n->e, 8, is_listed ? i : addresses[i]);

		emit_branch(&n->e, emit_compare(&n->e, IR_NOT_EQUAL, result, key), other);
		leave_catch(n, addresses[i]);
		emit_place(&n->e, other);
	}
	leave_catch(n, addresses[count - 1]);
}

/* Every managed exception has the one C++ type that IL2CPP catches, so a last clause is taken. */
static void lift_catch(struct native *n, const struct unwind_step *step)
{
	size_t first_op = n->e.out->ops.count;

	walk_set_site(n, step->address);
	if (step->other_catch != UNWIND_NONE)
		emit_branch(&n->e, emit_unknown(&n->e, IR_TRUTH_SIZE),
		            label_of(n, step->other_catch));
	call_funclet(n, step);
	continue_after_catch(n, step, first_op);
}

bool handlers_lift_next(struct native *n)
{
	struct handlers *handlers = &n->walk->handlers;

	if (!handlers->waiting.count)
		return false;
	struct handler handler = handlers->waiting.items[--handlers->waiting.count];
	const struct unwind_step *step = &handlers->map.steps.items[handler.step];

	emit_place(&n->e, handlers->labels[handler.step] - 1);
	n->e.site = handler.site;
	if (step->kind == UNWIND_PAD) {
		lift_pad(n, step);
	} else if (step->kind == UNWIND_CATCH) {
		lift_catch(n, step);
	} else if (step->kind == UNWIND_CLEAN_UP) {
		walk_set_site(n, step->address);
		call_funclet(n, step);
		go_to_step(n, step->next);
	} else {
		lift_destructor(n, step);
	}
	return true;
}
