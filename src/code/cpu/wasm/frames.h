/* The open blocks, and the branches that lead out of them. */
#pragma once

#include "code/cpu/wasm/lifter.h"

static inline struct wasm_frame *frame_at(const struct wasm_lifter *w, uint32_t position)
{
	return (struct wasm_frame *)w->e.out->marks.items + position;
}

static inline struct wasm_frame *innermost(const struct wasm_lifter *w)
{
	return frame_at(w, w->frame_count - 1);
}

static inline struct wasm_frame *frame_out(struct wasm_lifter *w, uint64_t depth)
{
	if (depth < w->frame_count - w->walk.first_frame)
		return innermost(w) - depth;
	w->failed = true;
	return frame_at(w, w->walk.first_frame);
}

static inline void paths_meet(struct wasm_lifter *w)
{
	w->epoch++;
	w->barrier = (uint32_t)w->e.out->ops.count;
	w->high_half = IR_NONE;
}

static inline void place(struct wasm_lifter *w, uint32_t label)
{
	emit_place(&w->e, label);
	paths_meet(w);
}

static inline uint32_t label_in(struct wasm_lifter *w, uint32_t *label)
{
	if (*label == IR_NONE)
		*label = emit_new_label(&w->e);
	return *label;
}

/* A result is read as soon as its branch arrives, so all blocks share a few registers. */
static inline uint32_t result_register(struct wasm_lifter *w, unsigned position, unsigned size)
{
	uint32_t *reg = &w->result_registers[position][size / 8];

	if (!*reg)
		*reg = wasm_new_registers(w, 1);
	return *reg;
}

static inline unsigned result_count(uint32_t results)
{
	return results ? WASM_RESULT_LIMIT - (unsigned)__builtin_clz(results) / 8 : 0;
}

/* The results on top of the stack; NULL, with a failure, if they are not there. */
static inline const ir_ref *results_of(struct wasm_lifter *w, uint32_t results)
{
	struct lifted *out = w->e.out;
	unsigned count = result_count(results);

	w->failed |= out->operands.count - w->floor < count;
	for (unsigned i = 0; i < count && !w->failed; i++)
		w->failed |=
			emit_size_of(&w->e, out->operands.items[out->operands.count - count + i]) !=
			(uint8_t)(results >> 8 * i);
	return w->failed ? NULL : out->operands.items + out->operands.count - count;
}

static inline void hand_over(struct wasm_lifter *w, uint32_t results)
{
	const ir_ref *values = results ? results_of(w, results) : NULL;

	for (unsigned i = 0; values && results; i++, results >>= 8)
		emit_set(&w->e, result_register(w, i, (uint8_t)results), 0, values[i]);
}

static inline uint32_t end_label(struct wasm_lifter *w, struct wasm_frame *frame)
{
	frame->flag = MAXIMUM(frame->flag, w->flag);
	return label_in(w, &frame->label);
}

static inline uint32_t target_label(struct wasm_lifter *w, struct wasm_frame *frame)
{
	uint32_t label = end_label(w, frame);

	if (frame->opcode == WASM_LOOP && !w->e.out->is_cut)
		w->e.out->labels.items[label] = frame->start;
	return label;
}

static inline uint32_t prepare_branch(struct wasm_lifter *w, struct wasm_frame *frame)
{
	if (frame->opcode != WASM_LOOP)
		hand_over(w, frame->results);
	return target_label(w, frame);
}

static inline void emit_return(struct wasm_lifter *w, uint32_t size)
{
	ir_ref result = size ? wasm_pop(w, size) : IR_NONE;

	if (!w->failed)
		emit(&w->e, IR_RETURN, 0, 0, result, IR_NONE, 0);
}

static inline void jump_out(struct wasm_lifter *w, struct wasm_frame *frame)
{
	if (frame == frame_at(w, 0)) {
		emit_return(w, frame->results);
		return;
	}
	uint32_t label = prepare_branch(w, frame);

	if (!w->failed)
		emit_jump(&w->e, label);
}

static inline void throw_to(struct wasm_lifter *w, uint32_t catcher)
{
	if (catcher == IR_NONE)
		emit_trap(&w->e, IR_TRAP_UNWIND);
	else
		emit_jump(&w->e, label_in(w, &frame_at(w, catcher)->other));
}
