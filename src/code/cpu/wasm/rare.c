/* Globals, bulk memory, atomics, and the other instructions that are seldom met. */
#include "code/cpu/wasm/lifter.h"

enum {
	BULK = 0xfc,
	VECTORS = 0xfd,
	ATOMICS = 0xfe,
	BULK_LAST_CONVERSION = 7,
	BULK_COPY = 10,
	BULK_FILL = 11,
	ATOMIC_FENCE = 0x03,
	ATOMIC_LOADS = 0x10, /* then stores, changes and exchanges, each in seven sizes */
	ATOMIC_SIZE_COUNT = 7,
	ATOMIC_COMPARE_EXCHANGES = 0x48,
	SMALL_COPY = 64, /* bytes */
};

static ir_ref unknown_instruction(struct wasm_lifter *w, unsigned size)
{
	w->e.out->unknown_count += !w->walk.level;
	return emit_unknown(&w->e, size);
}

static void unknown_effect(struct wasm_lifter *w, ir_ref address)
{
	w->e.out->unknown_count += !w->walk.level;
	emit(&w->e, IR_EFFECT, 0, 0, address, IR_NONE, 0);
}

ir_ref wasm_zero(struct wasm_lifter *w, unsigned size)
{
	ir_ref zero = emit_constant(&w->e, MINIMUM(size, 8), 0);

	return size > 8 ? emit_join(&w->e, zero, zero) : zero;
}

/* Fastcomp's development builds have `if (STACKTOP >= STACK_MAX) abortStackOverflow(size)`. */
static bool skip_overflow_check(struct wasm_lifter *w)
{
	struct reader code = w->walk.code;
	uint64_t function;

	if (!wasm_take(&code, WASM_OP_I32_AT_LEAST, NULL) || !wasm_take(&code, WASM_IF, NULL))
		return false;
	while (wasm_take(&code, WASM_DROP, NULL) || wasm_take(&code, WASM_I32_CONST, NULL))
		;
	if (!wasm_take(&code, WASM_CALL, &function) || function >= w->facts->import_count ||
	    !wasm_take(&code, WASM_END, NULL))
		return false;
	wasm_pop(w, 4);
	w->walk.code = code;
	return true;
}

void wasm_get_global(struct wasm_lifter *w, uint64_t index)
{
	if (index >= w->facts->globals.count) {
		w->failed = true;
		return;
	}
	const struct wasm_global *global = &w->facts->globals.items[index];
	unsigned size = wasm_size_of_type(global->type);
	enum wasm_role role = wasm_global_role(w->facts, index);

	/* A callee may move the stack, so no earlier read of it is reused. */
	if (role == WASM_ROLE_STACK)
		wasm_put(w, emit_get(&w->e, WASM_STACK, 0, 4));
	else if (role == WASM_ROLE_THREW)
		wasm_put(w, wasm_read_flag(w));
	else if (role == WASM_ROLE_HIGH_HALF)
		wasm_put(w, wasm_read_high_half(w));
	else if (role == WASM_ROLE_CONSTANT && size <= 8)
		wasm_put(w, emit_constant(&w->e, size, global->value));
	else if (role != WASM_ROLE_STACK_LIMIT || !skip_overflow_check(w))
		wasm_put(w, unknown_instruction(w, size));
}

void wasm_set_global(struct wasm_lifter *w, uint64_t index)
{
	enum wasm_role role = wasm_global_role(w->facts, index);
	ir_ref value = role >= WASM_ROLE_STACK ? wasm_pop(w, 4) : wasm_pop_any(w);

	if (role == WASM_ROLE_STACK) {
		emit_set(&w->e, WASM_STACK, 0, value);
	} else if (role == WASM_ROLE_THREW && wasm_is_constant(w, value, 0)) {
		wasm_forget(w, value);
		wasm_clear_flag(w);
	} else if (role == WASM_ROLE_HIGH_HALF) {
		w->high_half = value;
		w->barrier = (uint32_t)w->e.out->ops.count;
	} else {
		unknown_effect(w, IR_NONE);
	}
}

static unsigned piece_size(uint64_t left)
{
	unsigned size = 8;

	while (size > left)
		size /= 2;
	return size;
}

/* All is read before anything is written, because the two places may overlap. */
static void copy_in_pieces(struct wasm_lifter *w, ir_ref to, ir_ref from, uint64_t size)
{
	ir_ref pieces[SMALL_COPY];

	for (uint64_t at = 0; at < size; at += piece_size(size - at))
		pieces[at] = emit_load(&w->e, from, at, piece_size(size - at));
	for (uint64_t at = 0; at < size; at += piece_size(size - at))
		emit_store(&w->e, to, at, pieces[at]);
}

static void copy_or_fill(struct wasm_lifter *w, enum ir_code code)
{
	ir_ref count = wasm_pop(w, 4);
	ir_ref source = wasm_pop(w, 4);
	ir_ref to = wasm_pop(w, 4);
	uint64_t size = wasm_op(w, count)->number;
	bool is_small = wasm_op(w, count)->code == IR_CONSTANT && size <= SMALL_COPY;

	if (is_small && code == IR_COPY) {
		copy_in_pieces(w, to, source, size);
	} else if (is_small && wasm_op(w, source)->code == IR_CONSTANT) {
		uint64_t bytes = (uint8_t)wasm_op(w, source)->number * (UINT64_MAX / UINT8_MAX);

		for (uint64_t at = 0; at < size; at += piece_size(size - at))
			emit_store(&w->e, to, at,
			           emit_constant(&w->e, piece_size(size - at), bytes));
	} else {
		emit(&w->e, code, 0, 0, to, source, count);
	}
}

static void atomic(struct wasm_lifter *w, const struct wasm_instruction *in)
{
	static const uint8_t sizes[ATOMIC_SIZE_COUNT] = { 4, 8, 4, 4, 8, 8, 8 };
	static const uint8_t widths[ATOMIC_SIZE_COUNT] = { 4, 8, 1, 2, 1, 2, 4 };
	unsigned number = (uint16_t)in->opcode;
	unsigned group = (number - ATOMIC_LOADS) / ATOMIC_SIZE_COUNT;
	unsigned kind = (number - ATOMIC_LOADS) % ATOMIC_SIZE_COUNT;
	struct emitter *e = &w->e;

	if (number == ATOMIC_FENCE)
		return;
	if (group == 0) {
		ir_ref value = emit_load(e, wasm_pop(w, 4), in->first, widths[kind]);

		wasm_put(w, emit_resize(e, value, sizes[kind], false));
		return;
	}
	ir_ref value = number < ATOMIC_LOADS ? wasm_pop_any(w) : wasm_pop(w, sizes[kind]);

	if (group == 1) {
		emit_store(e, wasm_pop(w, 4), in->first, emit_slice(e, value, 0, widths[kind]));
		return;
	}
	if (number >= ATOMIC_COMPARE_EXCHANGES || (number && number < ATOMIC_FENCE)) /* a wait */
		wasm_pop_any(w);
	unknown_effect(w, emit_with_number(e, IR_ADD, wasm_pop(w, 4), in->first));
	wasm_put(w, emit_unknown(e, number < ATOMIC_LOADS ? 4 : sizes[kind]));
}

static void choose(struct wasm_lifter *w)
{
	ir_ref condition = wasm_pop(w, 4);
	ir_ref otherwise = wasm_pop_any(w);
	ir_ref then = wasm_pop(w, emit_size_of(&w->e, otherwise));

	wasm_put(w, emit_select(&w->e, condition, then, otherwise));
}

/* Tables, references and the size of the memory. Each result has 4 bytes. */
static void lift_unknown(struct wasm_lifter *w, const struct wasm_instruction *in)
{
	for (unsigned i = 0; i < in->pops; i++)
		wasm_pop_any(w);
	if (in->pops || !in->pushes)
		unknown_effect(w, IR_NONE);
	if (in->pushes)
		wasm_put(w, in->pops ? emit_unknown(&w->e, 4) : unknown_instruction(w, 4));
}

static void lift_prefixed(struct wasm_lifter *w, const struct wasm_instruction *in)
{
	/* The IR leaves open what the plain conversions trap on and these saturate. */
	static const uint8_t plain_conversions[BULK_LAST_CONVERSION + 1] = {
		0xa8, 0xa9, 0xaa, 0xab, 0xae, 0xaf, 0xb0, 0xb1,
	};
	unsigned number = (uint16_t)in->opcode;

	if (in->opcode >> 16 == VECTORS)
		wasm_vector(w, in);
	else if (in->opcode >> 16 == ATOMICS)
		atomic(w, in);
	else if (number <= BULK_LAST_CONVERSION)
		wasm_numeric(w, plain_conversions[number]);
	else if (number == BULK_COPY || number == BULK_FILL)
		copy_or_fill(w, number == BULK_COPY ? IR_COPY : IR_FILL);
	else
		lift_unknown(w, in);
}

/* A call that never returns has passed over what follows it, and so has no return to add. */
static void tail_call(struct wasm_lifter *w, const struct wasm_instruction *in)
{
	size_t after = w->walk.code.pos;

	if (in->opcode == WASM_RETURN_CALL)
		wasm_call_direct(w, in->first);
	else
		wasm_call_indirect(w, in->first);
	if (w->walk.code.pos == after && !w->failed)
		wasm_return(w);
}

void wasm_rare(struct wasm_lifter *w)
{
	struct wasm_instruction in;

	if (!wasm_instruction_read(&w->walk.code, &in)) {
		w->failed = true;
		return;
	}
	switch (in.opcode) {
	case WASM_NOP:
		break;
	case WASM_CALL_INDIRECT:
		wasm_call_indirect(w, in.first);
		break;
	case WASM_RETURN_CALL:
	case WASM_RETURN_CALL_INDIRECT:
		tail_call(w, &in);
		break;
	case WASM_SELECT:
	case WASM_OP_TYPED_SELECT:
		choose(w);
		break;
	case WASM_OP_I64_CONSTANT ... WASM_OP_F64_CONSTANT:
		wasm_put(w,
		         emit_constant(&w->e, in.opcode == WASM_OP_F32_CONSTANT ? 4 : 8, in.first));
		break;
	default:
		if (in.opcode >> 16 >= BULK)
			lift_prefixed(w, &in);
		else if (!wasm_control(w, &in))
			lift_unknown(w, &in);
	}
}
