/* Direct and indirect calls. */
#include "code/cpu/wasm/lifter.h"

static bool pop_arguments(struct wasm_lifter *w, struct wasm_signature signature,
                          struct wasm_call *call)
{
	call->result_size = 0;
	w->failed |= signature.params.size > WASM_ARGUMENT_LIMIT || signature.results.size > 1 ||
	             w->walk.code.failed;
	if (w->failed)
		return false;
	call->is_invoked = false;
	if (signature.results.size)
		call->result_size = wasm_size_of_type(signature.results.data[0]);
	call->count = signature.params.size;
	for (size_t i = call->count; i--;)
		call->arguments[i] = wasm_pop(w, wasm_size_of_type(signature.params.data[i]));
	return !w->failed;
}

static void emit_plain_call(struct wasm_lifter *w, const struct wasm_call *call)
{
	struct lifted *out = w->e.out;
	bool is_direct = call->pointer == IR_NONE;
	ir_ref target = is_direct ? emit_constant(&w->e, 4, call->function) : call->pointer;
	uint32_t list = (uint32_t)out->lists.count;

	/* The limit on a body's size bounds the lists, because each argument was an instruction. */
	if (!vector_reserve(&out->lists, list + 1 + call->count)) {
		w->failed = out->is_cut = true;
		return;
	}
	out->lists.items[out->lists.count++] = (uint32_t)call->count;
	for (size_t i = 0; i < call->count; i++)
		out->lists.items[out->lists.count++] = call->arguments[i];
	ir_ref result = emit(&w->e, IR_CALL, call->result_size, is_direct ? IR_CALL_INDEX : 0,
	                     target, list, 0);

	if (call->result_size)
		wasm_put(w, result);
	w->high_half = IR_NONE;
	if (call->is_invoked)
		w->flag = WASM_FLAG_INVOKED;
	else
		wasm_catch_call(w);
}

static void copy_invoked(struct wasm_lifter *w, const struct wasm_call *call, struct lift_body body)
{
	struct wasm_call plain = *call;

	plain.is_invoked = false;
	wasm_begin_invoked_copy(w, call->result_size);
	if (!wasm_copy(w, body, call->arguments, call->count, false))
		emit_plain_call(w, &plain);
	wasm_end_invoked_copy(w, call->result_size);
}

bool wasm_emit_call(struct wasm_lifter *w, const struct wasm_call *call)
{
	struct lift_body body = { 0 };
	enum lift_treatment treatment =
		call->pointer == IR_NONE ? emit_treatment(&w->e, call->function, &body) : LIFT_CALL;

	if (treatment == LIFT_COPY && w->walk.depth < LIFT_COPY_DEPTH) {
		body.index = call->function;
		if (call->is_invoked)
			copy_invoked(w, call, body);
		if (call->is_invoked || wasm_copy(w, body, call->arguments, call->count, false))
			return true;
	}
	emit_plain_call(w, call);
	return treatment != LIFT_CALL_FOR_GOOD || call->is_invoked;
}

static void finish_call(struct wasm_lifter *w, const struct wasm_call *call)
{
	if (wasm_emit_call(w, call))
		return;
	emit_trap(&w->e, IR_TRAP_INSTRUCTION);
	wasm_skip_dead_code(w);
}

static void lift_operation_import(struct wasm_lifter *w, uint32_t function)
{
	uint8_t opcode = wasm_operation_import(wasm_import_name(w->e.binary, function))->opcode;

	if (opcode) {
		wasm_numeric(w, opcode);
		return;
	}
	ir_ref divisor = wasm_pop(w, 8);

	wasm_put(w, emit_math(&w->e, IR_REAL_REMAINDER, wasm_pop(w, 8), divisor));
}

/* False for a function that is more than a way to write an instruction. */
static bool lift_stand_in(struct wasm_lifter *w, uint32_t function)
{
	switch (wasm_import_role(w->facts, function)) {
	case WASM_ROLE_HIGH_HALF:
		wasm_put(w, wasm_read_high_half(w));
		return true;
	case WASM_ROLE_SET_HIGH_HALF:
		w->high_half = wasm_pop(w, 4);
		w->barrier = (uint32_t)w->e.out->ops.count;
		return true;
	case WASM_ROLE_OPERATION:
		lift_operation_import(w, function);
		return true;
	default:
		break;
	}
	uint8_t opcode = w->facts->guards_division ? wasm_helper_opcode(w, function) : 0;

	if (opcode)
		wasm_numeric(w, opcode);
	return opcode;
}

void wasm_call_direct(struct wasm_lifter *w, uint64_t function)
{
	struct wasm_signature signature;
	struct wasm_call call;

	call.pointer = IR_NONE;
	call.function = (uint32_t)function;
	if (function > UINT32_MAX ||
	    !wasm_function_signature(w->e.binary, call.function, &signature))
		w->failed = true;
	else if (!lift_stand_in(w, call.function) && pop_arguments(w, signature, &call) &&
	         !wasm_lift_invoke(w, &call))
		finish_call(w, &call);
}

/* Fastcomp calls (pointer & mask) + base, and leaves out a base of 0. */
static ir_ref bare_pointer(const struct wasm_lifter *w, ir_ref position)
{
	const struct ir_op *op = wasm_op(w, position);

	if (op->code == IR_ADD && wasm_op(w, op->b)->code == IR_CONSTANT)
		op = wasm_op(w, op->a);
	if (op->code == IR_AND && wasm_op(w, op->b)->code == IR_CONSTANT)
		return op->a;
	return position;
}

void wasm_call_indirect(struct wasm_lifter *w, uint64_t type)
{
	struct wasm_signature signature;
	struct wasm_call call;

	call.function = 0;
	call.pointer = wasm_pop(w, 4);
	w->failed |=
		type > UINT32_MAX || !wasm_type_signature(w->e.binary, (uint32_t)type, &signature);
	if (w->failed || !pop_arguments(w, signature, &call))
		return;
	const struct ir_op *position = wasm_op(w, call.pointer);

	if (position->code == IR_CONSTANT &&
	    wasm_table_entry(w->e.binary, position->number, &call.function))
		call.pointer = IR_NONE;
	else if (w->facts->is_fastcomp)
		call.pointer = bare_pointer(w, call.pointer);
	finish_call(w, &call);
}
