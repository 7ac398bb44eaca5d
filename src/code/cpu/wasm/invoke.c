/*
 * Turns a call of invoke_SIG back into the call that it stands for: see code/wasm/invoke.h. An
 * adapter is lifted in place, so there is one case: the import, with halves for 64-bit values.
 */
#include "code/wasm/invoke.h"
#include "code/cpu/wasm/frames.h"

enum {
	LOOK_AHEAD = 32, /* instructions between an invoke and the read of its flag */
	HALF_BITS = 32,
};

/* Where the callee never returns, Fastcomp goes on to the handler without a look at the flag. */
void wasm_clear_flag(struct wasm_lifter *w)
{
	if (w->is_flag_unread && w->flag > WASM_FLAG_CLEARED) {
		uint32_t handler = emit_new_label(&w->e);

		emit_branch(&w->e, wasm_read_flag(w), handler);
		emit_trap(&w->e, IR_TRAP_INSTRUCTION);
		place(w, handler);
	}
	w->flag = WASM_FLAG_CLEARED;
}

ir_ref wasm_read_flag(struct wasm_lifter *w)
{
	w->is_flag_unread = false;
	/* The optimiser removes an invoke whose callee cannot throw, but leaves the test. */
	if (w->flag == WASM_FLAG_CLEARED)
		return emit_constant(&w->e, IR_TRUTH_SIZE, 0);
	if (w->flag == WASM_FLAG_COPIED)
		return emit_get(&w->e, w->threw_register, 0, IR_TRUTH_SIZE);
	return emit(&w->e, IR_THREW, IR_TRUTH_SIZE, 0, IR_NONE, IR_NONE, 0);
}

/* Without an invoke before it, this is the type of the exception that a handler has matched. */
ir_ref wasm_read_high_half(struct wasm_lifter *w)
{
	return w->high_half != IR_NONE ? w->high_half : emit_unknown(&w->e, 4);
}

static bool take_high_half(const struct wasm_lifter *w, struct reader *code)
{
	uint64_t index;

	if (wasm_take(code, WASM_CALL, &index))
		return wasm_import_role(w->facts, index) == WASM_ROLE_HIGH_HALF;
	return wasm_take(code, WASM_OP_GET_GLOBAL, &index) &&
	       wasm_global_role(w->facts, index) == WASM_ROLE_HIGH_HALF;
}

/* Reads the instructions that put a 64-bit result together, if they come next. */
static bool take_joining(const struct wasm_lifter *w, struct reader *code)
{
	struct reader ahead = *code;

	if (!wasm_take(&ahead, WASM_OP_EXTEND_UNSIGNED, NULL) || !take_high_half(w, &ahead) ||
	    !wasm_take_bytes(&ahead, WASM_JOIN_HALVES))
		return false;
	*code = ahead;
	return true;
}

static bool is_flag_read_next(const struct wasm_lifter *w)
{
	struct reader code = w->walk.code;
	struct wasm_instruction in;
	uint64_t base = WASM_NO_ADDRESS;

	for (unsigned i = 0; i < LOOK_AHEAD && wasm_instruction_read(&code, &in); i++) {
		if (in.opcode == WASM_I32_LOAD && base != WASM_NO_ADDRESS &&
		    base + in.first == w->facts->threw_address)
			return true;
		bool is_control =
			in.opcode < WASM_DROP && in.opcode != WASM_END && in.opcode != WASM_BLOCK;

		if (is_control && !(in.opcode == WASM_CALL &&
		                    wasm_import_role(w->facts, in.first) == WASM_ROLE_HIGH_HALF))
			return false;
		base = in.opcode == WASM_I32_CONST ? (uint32_t)in.first : WASM_NO_ADDRESS;
	}
	return false;
}

static bool is_low_half(const struct ir_op *op)
{
	return op->code == IR_SLICE && !op->number && op->size == 4;
}

/* The 64-bit value that was split into these, or IR_NONE. */
static ir_ref whole_of(const struct wasm_lifter *w, ir_ref low, ir_ref high)
{
	if (!is_low_half(wasm_op(w, low)) || !is_low_half(wasm_op(w, high)))
		return IR_NONE;
	const struct ir_op *shift = wasm_op(w, wasm_op(w, high)->a);
	bool is_pair = shift->code == IR_SHIFT_RIGHT && shift->size == 8 &&
	               shift->a == wasm_op(w, low)->a && wasm_is_constant(w, shift->b, HALF_BITS);

	return is_pair ? shift->a : IR_NONE;
}

static ir_ref joined(struct wasm_lifter *w, ir_ref low, ir_ref high)
{
	ir_ref whole = whole_of(w, low, high);

	return whole != IR_NONE ? whole : emit_join(&w->e, low, high);
}

static ir_ref as_float(struct wasm_lifter *w, ir_ref value)
{
	const struct ir_op *op = wasm_op(w, value);

	if (op->code == IR_CONVERT && op->detail == IR_REAL_TO_REAL)
		return op->a;
	return emit_convert(&w->e, IR_REAL_TO_REAL, 4, value);
}

static char letter_of(uint8_t type)
{
	return type >= WASM_TYPE_F64 && type <= WASM_TYPE_I32 ? "ijfd"[WASM_TYPE_I32 - type] : '?';
}

/* Writes the callee's signature as wasm_resolve_pointer takes it, from the best source there is. */
static void find_letters(struct wasm_lifter *w, const struct wasm_call *import, char *letters)
{
	struct span name =
		span_from(wasm_import_name(w->e.binary, import->function), strlen("invoke_"));
	const struct ir_op *pointer = wasm_op(w, import->arguments[0]);
	struct reader ahead = w->walk.code;
	struct wasm_signature signature;
	uint32_t callee;

	if (w->facts->has_named_invokes && name.size && name.size <= WASM_ARGUMENT_LIMIT) {
		memcpy(letters, name.data, name.size);
		letters += name.size;
	} else if (pointer->code == IR_CONSTANT &&
	           wasm_resolve_pointer(w->e.binary, pointer->number, "", &callee) &&
	           wasm_function_signature(w->e.binary, callee, &signature) &&
	           signature.params.size < WASM_ARGUMENT_LIMIT) {
		*letters++ =
			(char)(signature.results.size ? letter_of(signature.results.data[0]) : 'v');
		for (size_t i = 0; i < signature.params.size; i++)
			*letters++ = letter_of(signature.params.data[i]);
	} else {
		/* A question mark stands for whatever the import has there. */
		*letters++ = take_joining(w, &ahead) ? 'j' : '?';
		for (size_t i = 1; i < import->count; i++) {
			bool is_split = i + 1 < import->count &&
			                whole_of(w, import->arguments[i],
			                         import->arguments[i + 1]) != IR_NONE;

			*letters++ = is_split ? 'j' : '?';
			i += is_split;
		}
	}
	*letters = '\0';
}

/* False if the import's arguments do not fit the letters. */
static bool restore_arguments(struct wasm_lifter *w, const struct wasm_call *import,
                              const char *letters, struct wasm_call *call)
{
	size_t at = 1;

	for (call->count = 0; *letters && at < import->count; letters++) {
		ir_ref value = import->arguments[at++];
		unsigned size = emit_size_of(&w->e, value);

		if (*letters == 'j' && size == 4) {
			if (at == import->count || emit_size_of(&w->e, import->arguments[at]) != 4)
				return false;
			value = joined(w, value, import->arguments[at++]);
		} else if (*letters == 'f' && size == 8) {
			value = as_float(w, value);
		}
		call->arguments[call->count++] = value;
	}
	return !*letters && at == import->count;
}

static bool lift_import_call(struct wasm_lifter *w, const struct wasm_call *import)
{
	char letters[WASM_ARGUMENT_LIMIT + 1];
	struct wasm_call call;

	if (!import->count || emit_size_of(&w->e, import->arguments[0]) != 4)
		return false;
	find_letters(w, import, letters);
	if (!letters[0] || !restore_arguments(w, import, letters + 1, &call))
		return false;
	bool is_split = letters[0] == 'j' && import->result_size == 4;
	bool is_widened = letters[0] == 'f' && import->result_size == 8;
	const struct ir_op *pointer = wasm_op(w, import->arguments[0]);

	call.pointer = import->arguments[0];
	if (pointer->code == IR_CONSTANT &&
	    wasm_resolve_pointer(w->e.binary, pointer->number, letters, &call.function))
		call.pointer = IR_NONE;
	call.is_invoked = true;
	call.result_size = is_widened ? 4 : import->result_size << is_split;
	wasm_emit_call(w, &call);
	w->is_flag_unread = true;
	if (is_split && !take_joining(w, &w->walk.code)) {
		ir_ref result = wasm_pop(w, 8);

		w->high_half = emit_slice(&w->e, result, 4, 4);
		wasm_put(w, emit_slice(&w->e, result, 0, 4));
	} else if (is_widened && !wasm_take_bytes(&w->walk.code, span_of("\xb6"))) { /* demote */
		wasm_put(w, emit_convert(&w->e, IR_REAL_TO_REAL, 8, wasm_pop(w, 4)));
	}
	return true;
}

bool wasm_lift_invoke(struct wasm_lifter *w, struct wasm_call *call)
{
	const struct wasm_facts *facts = w->facts;
	bool is_import = call->function < facts->import_count;
	struct wasm_body body;
	uint32_t import;

	if (wasm_import_role(facts, call->function) == WASM_ROLE_INVOKE)
		return lift_import_call(w, call);
	if (w->walk.is_adapter)
		return is_import && !facts->has_named_invokes && lift_import_call(w, call);
	if (w->flag != WASM_FLAG_CLEARED || (!facts->is_fastcomp && !is_flag_read_next(w)))
		return false;
	if (is_import)
		return !facts->has_named_invokes && lift_import_call(w, call);
	if (!wasm_import_behind(w->e.binary, call->function, &import) ||
	    (facts->has_named_invokes && wasm_import_role(facts, import) != WASM_ROLE_INVOKE) ||
	    !wasm_function_body(w->e.binary, call->function, &body))
		return false;
	return wasm_copy(w, (struct lift_body){ body.offset, body.bytes, call->function, false },
	                 call->arguments, call->count, true);
}
