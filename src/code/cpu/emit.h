/* For the lifters: writing operations. Past a limit they are dropped, so no caller tests for it. */
#pragma once

#include "code/cpu/lift.h"
#include "code/cpu/registers.h"

struct emitter {
	struct lifted *out;
	const struct binary *binary;
	const struct lift_advice *advice; /* may be NULL */
	uint32_t site;
	bool met_unknown; /* set by IR_UNKNOWN and IR_EFFECT */
};

/* Makes room for one more operation. False, with `is_cut` set, if there is none. */
bool emit_grow(struct emitter *e);

static inline ir_ref emit(struct emitter *e, enum ir_code code, unsigned size, unsigned detail,
                          ir_ref a, ir_ref b, uint64_t number)
{
	struct lifted *out = e->out;
	size_t position = out->ops.count;

	if (position == out->ops.capacity && !emit_grow(e))
		return 0;
	struct ir_op *op = &out->ops.items[position];

	if (code == IR_UNKNOWN || code == IR_EFFECT)
		e->met_unknown = true;
	out->ops.count = position + 1;
	op->code = (uint8_t)code;
	op->size = (uint8_t)size;
	op->detail = (uint8_t)detail;
	op->site = e->site;
	op->a = a;
	op->b = b;
	op->number = number;
	return (ir_ref)position;
}

static inline unsigned emit_size_of(const struct emitter *e, ir_ref value)
{
	return value < e->out->ops.count ? e->out->ops.items[value].size : 0;
}

static inline ir_ref emit_constant(struct emitter *e, unsigned size, uint64_t number)
{
	return emit(e, IR_CONSTANT, size, 0, IR_NONE, IR_NONE, number & ir_mask(size));
}

static inline ir_ref emit_from_pc(struct emitter *e, unsigned size, uint64_t address)
{
	return emit(e, IR_CONSTANT, size, IR_FROM_PC, IR_NONE, IR_NONE, address & ir_mask(size));
}

static inline ir_ref emit_unknown(struct emitter *e, unsigned size)
{
	return emit(e, IR_UNKNOWN, size, 0, IR_NONE, IR_NONE, 0);
}

static inline ir_ref emit_exception(struct emitter *e, unsigned size, enum ir_unknown part)
{
	return emit(e, IR_UNKNOWN, size, part, IR_NONE, IR_NONE, 0);
}

/* The result has the size of `a`. */
static inline ir_ref emit_binary(struct emitter *e, enum ir_code code, ir_ref a, ir_ref b)
{
	return emit(e, code, emit_size_of(e, a), 0, a, b, 0);
}

static inline ir_ref emit_signed(struct emitter *e, enum ir_code code, ir_ref a, ir_ref b)
{
	return emit(e, code, emit_size_of(e, a), IR_SIGNED, a, b, 0);
}

static inline ir_ref emit_with_number(struct emitter *e, enum ir_code code, ir_ref a, uint64_t b)
{
	return emit_binary(e, code, a, emit_constant(e, emit_size_of(e, a), b));
}

static inline ir_ref emit_compare(struct emitter *e, enum ir_condition condition, ir_ref a,
                                  ir_ref b)
{
	return emit(e, IR_COMPARE, IR_TRUTH_SIZE, condition, a, b, 0);
}

static inline ir_ref emit_math(struct emitter *e, enum ir_math function, ir_ref a, ir_ref b)
{
	return emit(e, IR_MATH, emit_size_of(e, a), function, a, b, 0);
}

static inline ir_ref emit_convert(struct emitter *e, enum ir_conversion conversion, unsigned size,
                                  ir_ref a)
{
	return emit(e, IR_CONVERT, size, conversion, a, IR_NONE, 0);
}

static inline ir_ref emit_select(struct emitter *e, ir_ref condition, ir_ref then, ir_ref otherwise)
{
	return emit(e, IR_SELECT, emit_size_of(e, then), 0, then, otherwise, condition);
}

static inline ir_ref emit_slice(struct emitter *e, ir_ref a, unsigned offset, unsigned size)
{
	return size == emit_size_of(e, a) ? a : emit(e, IR_SLICE, size, 0, a, IR_NONE, offset);
}

static inline ir_ref emit_join(struct emitter *e, ir_ref low, ir_ref high)
{
	return emit(e, IR_JOIN, emit_size_of(e, low) + emit_size_of(e, high), 0, low, high, 0);
}

/* Extends or cuts `a` to `size` bytes. */
static inline ir_ref emit_resize(struct emitter *e, ir_ref a, unsigned size, bool is_signed)
{
	if (size <= emit_size_of(e, a))
		return emit_slice(e, a, 0, size);
	return emit(e, IR_EXTEND, size, is_signed, a, IR_NONE, 0);
}

static inline ir_ref emit_flags(struct emitter *e, enum ir_flags kind, ir_ref a, ir_ref b)
{
	return emit(e, IR_FLAGS, IR_FLAGS_SIZE, kind, a, b, 0);
}

static inline ir_ref emit_test(struct emitter *e, ir_ref flags, enum ir_condition condition,
                               unsigned orders)
{
	return emit(e, IR_TEST, IR_TRUTH_SIZE, condition, flags, IR_NONE, orders);
}

static inline ir_ref emit_get(struct emitter *e, unsigned reg, unsigned offset, unsigned size)
{
	return emit(e, IR_GET, size, offset, IR_NONE, IR_NONE, reg);
}

static inline void emit_set(struct emitter *e, unsigned reg, unsigned offset, ir_ref value)
{
	emit(e, IR_SET, emit_size_of(e, value), offset, value, IR_NONE, reg);
}

/* The sum of `base` and `offset` wraps at the size of `base`. */
static inline ir_ref emit_load(struct emitter *e, ir_ref base, uint64_t offset, unsigned size)
{
	return emit(e, IR_LOAD, size, 0, base, IR_NONE, offset);
}

static inline void emit_store(struct emitter *e, ir_ref base, uint64_t offset, ir_ref value)
{
	emit(e, IR_STORE, emit_size_of(e, value), 0, base, value, offset);
}

/* A label is placed once, before the next operation. */
uint32_t emit_new_label(struct emitter *e);
void emit_place(struct emitter *e, uint32_t label);

static inline void emit_jump(struct emitter *e, uint32_t label)
{
	emit(e, IR_JUMP, 0, 0, IR_NONE, IR_NONE, label);
}

static inline void emit_branch(struct emitter *e, ir_ref condition, uint32_t label)
{
	emit(e, IR_BRANCH, 0, 0, condition, IR_NONE, label);
}

static inline void emit_trap(struct emitter *e, enum ir_trap why)
{
	emit(e, IR_TRAP, 0, why, IR_NONE, IR_NONE, 0);
}

/* Starts a list. Its items are added before the next list starts. */
uint32_t emit_new_list(struct emitter *e);
void emit_list_add(struct emitter *e, uint32_t list, uint32_t item);

static inline enum lift_treatment emit_treatment(const struct emitter *e, uint64_t target,
                                                 struct lift_body *ret)
{
	return e->advice ? e->advice->treat_call(e->advice->context, target, ret) : LIFT_CALL;
}
