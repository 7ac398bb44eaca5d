/* Opening and closing blocks, those of native exceptions too. */
#include "code/cpu/wasm/frames.h"

enum {
	FRAME_WORDS = sizeof(struct wasm_frame) / sizeof(uint32_t),
	/* The kinds of a try_table's handlers are bits. */
	HANDLER_TAKES_REFERENCE = 1,
	HANDLER_TAKES_ALL = 2,
};

void wasm_open(struct wasm_lifter *w, uint32_t opcode, uint32_t results)
{
	struct lifted *out = w->e.out;

	if (!vector_reserve(&out->marks, ((size_t)w->frame_count + 1) * FRAME_WORDS)) {
		w->failed = out->is_cut = true;
		return;
	}
	w->floor = (uint32_t)out->operands.count;
	*frame_at(w, w->frame_count) = (struct wasm_frame){
		opcode,   IR_NONE, IR_NONE,    (uint32_t)out->ops.count,
		w->floor, results, w->catcher, WASM_FLAG_UNTOUCHED,
	};
	if (opcode == WASM_TRY || opcode == WASM_TRY_TABLE)
		w->catcher = w->frame_count;
	if (opcode == WASM_LOOP)
		paths_meet(w);
	w->frame_count++;
}

uint32_t wasm_sizes_of(struct wasm_lifter *w, struct span types)
{
	uint32_t sizes = 0;

	w->failed |= types.size > WASM_RESULT_LIMIT;
	for (size_t i = types.size; i--;)
		sizes = sizes << 8 | wasm_size_of_type(types.data[i]);
	return sizes;
}

/* No C++ compiler gives a block parameters. */
static uint32_t read_block_type(struct wasm_lifter *w)
{
	int64_t type = reader_sleb(&w->walk.code);
	struct wasm_signature signature;

	if (type < 0)
		return type == WASM_NO_RESULT ? 0 : wasm_size_of_type(type & 0x7f);
	if (type <= UINT32_MAX && wasm_type_signature(w->e.binary, (uint32_t)type, &signature) &&
	    !signature.params.size)
		return wasm_sizes_of(w, signature.results);
	w->failed = true;
	return 0;
}

void wasm_block(struct wasm_lifter *w, uint32_t opcode)
{
	wasm_open(w, opcode, read_block_type(w));
}

ir_ref wasm_negate(struct wasm_lifter *w, ir_ref condition)
{
	if (wasm_is_fresh(w, condition)) {
		struct ir_op *op = &w->e.out->ops.items[condition];

		if (op->code == IR_COMPARE || op->code == IR_REAL_COMPARE) {
			op->detail ^= op->code == IR_COMPARE ? 1 : IR_ORDER_ANY;
			return condition;
		}
	}
	return emit_compare(&w->e, IR_EQUAL, condition, emit_constant(&w->e, 4, 0));
}

void wasm_if(struct wasm_lifter *w, bool is_negated)
{
	ir_ref condition = wasm_pop(w, 4);

	if (wasm_lift_guarded(w, condition, is_negated))
		return;
	wasm_block(w, WASM_IF);
	if (w->failed)
		return;
	innermost(w)->flag = w->flag;
	emit_branch(&w->e, is_negated ? condition : wasm_negate(w, condition),
	            label_in(w, &innermost(w)->other));
}

/* Ends the innermost block's arm, and goes to its other label. False if it has none. */
static bool begin_other_arm(struct wasm_lifter *w, bool is_reached, uint32_t opcode)
{
	struct wasm_frame *frame = innermost(w);
	uint32_t other = frame->other;

	if (is_reached) {
		hand_over(w, frame->results);
		emit_jump(&w->e, end_label(w, frame));
	}
	w->e.out->operands.count = frame->height;
	w->catcher = frame->catcher;
	frame->opcode = opcode;
	frame->other = IR_NONE;
	if (other != IR_NONE)
		place(w, other);
	return other != IR_NONE;
}

/* The tag of C++ carries one pointer, and a handler of any kind takes every exception. */
static void enter_first_handler(struct wasm_lifter *w, uint32_t offset)
{
	struct reader handlers = reader_at(w->walk.code.span, offset);

	if (!reader_uleb(&handlers)) {
		throw_to(w, w->catcher);
		return;
	}
	uint8_t kind = reader_u8(&handlers);

	if (!(kind & HANDLER_TAKES_ALL)) {
		reader_uleb(&handlers);
		wasm_put(w, emit_unknown(&w->e, 4));
	}
	if (kind & HANDLER_TAKES_REFERENCE)
		wasm_put(w, emit_unknown(&w->e, 4));
	jump_out(w, frame_out(w, (uint32_t)reader_uleb(&handlers) + (uint64_t)1));
}

/* Returns whether the end of the block is reached. */
static bool close_block(struct wasm_lifter *w, bool is_reached)
{
	struct wasm_frame *frame = innermost(w);
	struct lifted *out = w->e.out;

	if (!is_reached)
		out->operands.count = frame->height;
	if (frame->other != IR_NONE && frame->opcode == WASM_IF) {
		w->failed |= frame->results != 0;
		w->flag = MAXIMUM(w->flag, frame->flag);
		place(w, frame->other);
		frame->other = IR_NONE;
		is_reached = true;
	} else if (frame->other != IR_NONE) {
		bool has_handlers = frame->opcode == WASM_TRY_TABLE;

		begin_other_arm(w, is_reached, WASM_CATCH);
		if (has_handlers)
			enter_first_handler(w, frame->start);
		else
			throw_to(w, w->catcher);
		is_reached = false;
	}
	if (is_reached && frame->results)
		results_of(w, frame->results);
	w->failed |= is_reached && out->operands.count != w->floor + result_count(frame->results);
	if (w->failed)
		return true;
	if (frame->label != IR_NONE && frame->opcode != WASM_LOOP) {
		if (is_reached)
			hand_over(w, frame->results);
		place(w, frame->label);
		w->flag = MAXIMUM(w->flag, frame->flag);
		out->operands.count = frame->height;
		for (uint32_t i = 0, left = frame->results; left; i++, left >>= 8)
			wasm_put(w, emit_get(&w->e, result_register(w, i, (uint8_t)left), 0,
			                     (uint8_t)left));
		is_reached = true;
	}
	if (w->frame_count == 1 && is_reached)
		emit_return(w, frame->results);
	w->catcher = frame->catcher;
	w->frame_count--;
	w->floor = w->frame_count ? innermost(w)->height : 0;
	return is_reached;
}

/* A copy that never returns is followed by code that nothing reaches, on stand-ins for results. */
static void finish_walk(struct wasm_lifter *w, bool is_reached)
{
	const struct wasm_frame *frame = frame_at(w, w->walk.first_frame);

	w->walk.is_done = true;
	if (is_reached || !w->walk.level)
		return;
	paths_meet(w);
	if (frame->results)
		wasm_put(w, emit_unknown(&w->e, frame->results));
}

/* Returns whether lifting goes on from here. */
static bool end_block(struct wasm_lifter *w, bool is_reached)
{
	is_reached = close_block(w, is_reached);
	if (w->frame_count == w->walk.first_frame)
		finish_walk(w, is_reached);
	return is_reached || w->walk.is_done;
}

/* For else, catch, catch_all, delegate and end. Returns whether lifting goes on from here. */
static bool end_arm(struct wasm_lifter *w, const struct wasm_instruction *in, bool is_reached)
{
	if (in->opcode == WASM_END)
		return end_block(w, is_reached);
	w->failed |= innermost(w)->opcode != (in->opcode == WASM_ELSE ? WASM_IF : WASM_TRY);
	if (w->failed)
		return true;
	is_reached = begin_other_arm(w, is_reached, in->opcode);
	if (is_reached && in->opcode == WASM_CATCH)
		wasm_put(w, emit_unknown(&w->e, 4));
	if (in->opcode != WASM_DELEGATE)
		return is_reached;
	const struct wasm_frame *outer = frame_out(w, (uint32_t)in->first + (uint64_t)1);
	bool is_trying = outer->opcode == WASM_TRY || outer->opcode == WASM_TRY_TABLE;

	if (is_reached)
		throw_to(w, is_trying ? (uint32_t)(outer - frame_at(w, 0)) : outer->catcher);
	return end_block(w, false);
}

static bool ends_arm(uint32_t opcode)
{
	return wasm_closes_block(opcode) || opcode == WASM_ELSE || opcode == WASM_CATCH ||
	       opcode == WASM_CATCH_ALL;
}

void wasm_skip_dead_code(struct wasm_lifter *w)
{
	struct wasm_instruction in;
	size_t nesting = 0;

	while (!w->failed) {
		if (!wasm_instruction_read(&w->walk.code, &in))
			w->failed = true;
		else if (wasm_opens_block(in.opcode))
			nesting++;
		else if (nesting)
			nesting -= wasm_closes_block(in.opcode);
		else if (ends_arm(in.opcode) && end_arm(w, &in, false))
			return;
	}
}

void wasm_end(struct wasm_lifter *w)
{
	if (!end_block(w, true))
		wasm_skip_dead_code(w);
}

static void try_table(struct wasm_lifter *w, const struct wasm_instruction *in)
{
	struct reader after = w->walk.code;

	w->walk.code.pos -= in->immediates.size;
	wasm_block(w, WASM_TRY_TABLE);
	w->failed |= in->second > 1;
	if (!w->failed)
		innermost(w)->start = (uint32_t)w->walk.code.pos;
	w->walk.code = after;
}

bool wasm_control(struct wasm_lifter *w, const struct wasm_instruction *in)
{
	switch (in->opcode) {
	case WASM_UNREACHABLE:
		emit_trap(&w->e, IR_TRAP_INSTRUCTION);
		wasm_skip_dead_code(w);
		return true;
	case WASM_OP_THROW ... WASM_OP_THROW_REF:
		throw_to(w, w->catcher);
		wasm_skip_dead_code(w);
		return true;
	case WASM_TRY:
		w->walk.code.pos -= in->immediates.size;
		wasm_block(w, WASM_TRY);
		return true;
	case WASM_TRY_TABLE:
		try_table(w, in);
		return true;
	case WASM_OP_BR_TABLE:
		wasm_branch_table(w, in->immediates);
		return true;
	case WASM_OP_RETURN:
		wasm_return(w);
		return true;
	default:
		if (ends_arm(in->opcode) && !end_arm(w, in, true))
			wasm_skip_dead_code(w);
		return ends_arm(in->opcode);
	}
}

void wasm_give_up(struct wasm_lifter *w)
{
	w->failed = true;
	for (; w->frame_count > w->walk.first_frame; w->frame_count--) {
		const struct wasm_frame *frame = innermost(w);

		if (frame->opcode != WASM_LOOP)
			emit_place(&w->e, frame->label);
		emit_place(&w->e, frame->other);
	}
	w->catcher = IR_NONE;
	emit_trap(&w->e, IR_TRAP_LOST);
}

void wasm_begin_invoked_copy(struct wasm_lifter *w, unsigned result_size)
{
	wasm_open(w, WASM_TRY, result_size);
}

void wasm_end_invoked_copy(struct wasm_lifter *w, unsigned result_size)
{
	if (w->failed)
		return;
	bool may_throw = innermost(w)->other != IR_NONE;

	if (may_throw) {
		if (!w->threw_register)
			w->threw_register = wasm_new_registers(w, 1);
		emit_set(&w->e, w->threw_register, 0, emit_constant(&w->e, IR_TRUTH_SIZE, 0));
		begin_other_arm(w, true, WASM_CATCH_ALL);
		emit_set(&w->e, w->threw_register, 0, emit_constant(&w->e, IR_TRUTH_SIZE, 1));
		if (result_size)
			wasm_put(w, emit_unknown(&w->e, result_size));
	}
	close_block(w, true);
	w->flag = may_throw ? WASM_FLAG_COPIED : WASM_FLAG_CLEARED;
}
