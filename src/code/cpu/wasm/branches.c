/* Instructions that leave a block before its end. */
#include "code/cpu/wasm/frames.h"

void wasm_branch(struct wasm_lifter *w, uint64_t depth)
{
	jump_out(w, frame_out(w, depth));
	wasm_skip_dead_code(w);
}

void wasm_return(struct wasm_lifter *w)
{
	wasm_branch(w, w->frame_count - 1 - w->walk.first_frame);
}

void wasm_branch_if(struct wasm_lifter *w, uint64_t depth)
{
	ir_ref condition = wasm_pop(w, 4);
	uint32_t label = prepare_branch(w, frame_out(w, depth));

	if (!w->failed)
		emit_branch(&w->e, condition, label);
}

void wasm_branch_table(struct wasm_lifter *w, struct span immediates)
{
	struct reader depths = reader_at(immediates, 0);
	ir_ref position = wasm_pop(w, 4);
	uint32_t list = emit_new_list(&w->e);
	uint32_t results = 0;

	for (reader_uleb(&depths); reader_left(&depths);) {
		struct wasm_frame *frame = frame_out(w, reader_uleb(&depths));

		results = frame->opcode == WASM_LOOP ? 0 : frame->results;
		emit_list_add(&w->e, list, target_label(w, frame));
	}
	hand_over(w, results);
	if (!w->failed)
		emit(&w->e, IR_SWITCH, 0, 0, position, list, 0);
	wasm_skip_dead_code(w);
}

void wasm_catch_call(struct wasm_lifter *w)
{
	if (w->catcher == IR_NONE)
		return;
	ir_ref threw = emit(&w->e, IR_THREW, IR_TRUTH_SIZE, 0, IR_NONE, IR_NONE, 0);

	emit_branch(&w->e, threw, label_in(w, &frame_at(w, w->catcher)->other));
}

bool wasm_is_in_plain_block(const struct wasm_lifter *w)
{
	return innermost(w)->opcode != WASM_LOOP;
}
