/*
 * The state of the WebAssembly lifter. An operand on the stack is the operation that made it, and
 * a block gets a label only when something branches to it.
 */
#pragma once

#include "code/cpu/emit.h"
#include "code/cpu/wasm/facts.h"
#include "code/wasm/instruction.h"

/* Further opcodes that need a name here. */
enum {
	WASM_OP_THROW = 0x08,
	WASM_OP_RETHROW = 0x09,
	WASM_OP_THROW_REF = 0x0a,
	WASM_OP_BR_TABLE = 0x0e,
	WASM_OP_RETURN = 0x0f,
	WASM_OP_TYPED_SELECT = 0x1c,
	WASM_OP_GET_GLOBAL = 0x23,
	WASM_OP_SET_GLOBAL = 0x24,
	WASM_OP_I64_CONSTANT = 0x42,
	WASM_OP_F32_CONSTANT = 0x43,
	WASM_OP_F64_CONSTANT = 0x44,
	WASM_OP_I32_IS_ZERO = 0x45,
	WASM_OP_I32_AT_LEAST = 0x4e,
	WASM_OP_EXTEND_UNSIGNED = 0xad,
};

/* i64.extend_i32_u, i64.const 32, i64.shl, i64.or: what follows the read of a high half. */
#define WASM_JOIN_HALVES span_of("\xad\x42\x20\x86\x84")

enum {
	WASM_RESULT_LIMIT = 4,    /* of a block */
	WASM_LOCAL_LIMIT = 50000, /* as in the browsers */
	WASM_ARGUMENT_LIMIT = 256,
	WASM_VECTOR_SIZE = 16,
};

/* What the code has last done with __THREW__. Where paths meet, the later one here holds. */
enum wasm_flag {
	WASM_FLAG_UNTOUCHED,
	WASM_FLAG_CLEARED,
	WASM_FLAG_COPIED, /* by an invoke whose callee was copied: see `threw_register` */
	WASM_FLAG_INVOKED,
};

/* An open block. It has only words, because `marks` of struct lifted holds it. */
struct wasm_frame {
	uint32_t opcode;  /* that began its current arm */
	uint32_t label;   /* of its end, or of a loop's start; IR_NONE until it is needed */
	uint32_t other;   /* the label of its else arm or its handler; IR_NONE likewise */
	uint32_t start;   /* a loop's first operation; the offset of a try_table's handlers */
	uint32_t height;  /* of the operand stack */
	uint32_t results; /* their sizes, a byte each from the lowest */
	uint32_t catcher; /* the frame that an exception went to before this one began */
	uint32_t flag;    /* a wasm_flag, of the branches to it */
};

/* One body being lifted: the function, or a copy of a callee. */
struct wasm_walk {
	struct reader code;
	uint32_t first_local; /* a register */
	uint32_t local_count;
	uint32_t first_frame;
	unsigned depth;  /* of copies, without adapters */
	unsigned level;  /* with them */
	bool is_adapter; /* of an invoke import */
	bool is_done;
};

struct wasm_lifter {
	struct emitter e;
	struct wasm_walk walk;
	const struct wasm_facts *facts;
	bool failed;
	uint32_t floor; /* the height of the operand stack at which the innermost block began */
	uint32_t frame_count;
	uint32_t catcher; /* the frame whose handler takes an exception, or IR_NONE */
	uint32_t epoch;   /* counts the places where paths meet */
	uint32_t barrier; /* the last of them, as a position */
	enum wasm_flag flag;
	bool is_flag_unread;     /* since the last invoke */
	ir_ref high_half;        /* tempRet0, or IR_NONE */
	uint32_t threw_register; /* 0 until it is needed, like the next two */
	uint32_t result_registers[WASM_RESULT_LIMIT][WASM_VECTOR_SIZE / 8 + 1];
	struct {
		uint32_t first;
		uint32_t count;
	} locals[2 * LIFT_COPY_DEPTH + 2]; /* by level */
	size_t copied_size;
};

static inline unsigned wasm_size_of_type(uint8_t type)
{
	if (type == WASM_TYPE_I64 || type == WASM_TYPE_F64)
		return 8;
	return type == WASM_TYPE_V128 ? WASM_VECTOR_SIZE : 4;
}

/* Reads the next instruction if it has this opcode, and gives its first immediate. */
bool wasm_take(struct reader *code, uint32_t opcode, uint64_t *ret);
bool wasm_take_bytes(struct reader *code, struct span bytes);

static inline const struct ir_op *wasm_op(const struct wasm_lifter *w, ir_ref value)
{
	static const struct ir_op none = { .code = IR_UNKNOWN };

	return value < w->e.out->ops.count ? &w->e.out->ops.items[value] : &none;
}

static inline bool wasm_is_constant(const struct wasm_lifter *w, ir_ref value, uint64_t number)
{
	return wasm_op(w, value)->code == IR_CONSTANT && wasm_op(w, value)->number == number;
}

/* Whether the value was just made, so that nothing but the operand stack has seen it. */
static inline bool wasm_is_fresh(const struct wasm_lifter *w, ir_ref value)
{
	return value + (size_t)1 == w->e.out->ops.count && value >= w->barrier;
}

/* Takes back a constant that turns out to be of no use. */
static inline void wasm_forget(struct wasm_lifter *w, ir_ref value)
{
	if (wasm_is_fresh(w, value) && wasm_op(w, value)->code == IR_CONSTANT)
		w->e.out->ops.count--;
}

static inline void wasm_put(struct wasm_lifter *w, ir_ref value)
{
	if (!vector_push(&w->e.out->operands, value))
		w->failed = w->e.out->is_cut = true;
}

/* Fails, and gives a value of the size that keeps the operations well formed. */
ir_ref wasm_missing(struct wasm_lifter *w, unsigned size);

static inline ir_ref wasm_pop_any(struct wasm_lifter *w)
{
	struct lifted *out = w->e.out;

	if (out->operands.count <= w->floor)
		return wasm_missing(w, 4);
	return out->operands.items[--out->operands.count];
}

static inline ir_ref wasm_pop(struct wasm_lifter *w, unsigned size)
{
	ir_ref value = wasm_pop_any(w);

	return emit_size_of(&w->e, value) == size ? value : wasm_missing(w, size);
}

/* `work` of struct lifted has this for each register: what it holds until paths next meet. */
static inline uint64_t wasm_register_state(ir_ref value, uint32_t epoch, unsigned size)
{
	return (uint64_t)epoch << 40 | (uint64_t)size << 32 | value;
}

static inline unsigned wasm_register_size(const struct wasm_lifter *w, uint32_t reg)
{
	return (uint8_t)(w->e.out->work.items[reg] >> 32);
}

static inline ir_ref wasm_get(struct wasm_lifter *w, uint32_t reg)
{
	uint64_t *state = &w->e.out->work.items[reg];
	unsigned size = wasm_register_size(w, reg);

	if (*state >> 40 != w->epoch)
		*state = wasm_register_state(emit_get(&w->e, reg, 0, size), w->epoch, size);
	return (ir_ref)*state;
}

static inline void wasm_set(struct wasm_lifter *w, uint32_t reg, ir_ref value, unsigned size)
{
	emit(&w->e, IR_SET, size, 0, value, IR_NONE, reg);
	w->e.out->work.items[reg] = wasm_register_state(value, w->epoch, size);
}

/* lift_wasm.c */
/* The first of `count` new registers; 0 on failure. */
uint32_t wasm_new_registers(struct wasm_lifter *w, uint32_t count);
/* Lifts a callee in place, and leaves its result on the stack. False if it is not to be copied. */
bool wasm_copy(struct wasm_lifter *w, struct lift_body body, const ir_ref *arguments, size_t count,
               bool is_adapter);

/* control.c and branches.c */
void wasm_open(struct wasm_lifter *w, uint32_t opcode, uint32_t results);
uint32_t wasm_sizes_of(struct wasm_lifter *w, struct span types);
void wasm_block(struct wasm_lifter *w, uint32_t opcode);
void wasm_if(struct wasm_lifter *w, bool is_negated);
void wasm_end(struct wasm_lifter *w);
void wasm_branch(struct wasm_lifter *w, uint64_t depth);
void wasm_branch_if(struct wasm_lifter *w, uint64_t depth);
void wasm_branch_table(struct wasm_lifter *w, struct span immediates);
void wasm_return(struct wasm_lifter *w);
/* The other instructions of control. False for an opcode that is none. */
bool wasm_control(struct wasm_lifter *w, const struct wasm_instruction *in);
/* Passes over the code that nothing reaches after an operation that does not go on. */
void wasm_skip_dead_code(struct wasm_lifter *w);
/* Ends the path, and all that lead to the walk's open blocks, in IR_TRAP_LOST. */
void wasm_give_up(struct wasm_lifter *w);
/* After a call: leads its exception to the handler, if there is one. */
void wasm_catch_call(struct wasm_lifter *w);
/* Between these, an exception sets the flag and leaves the copy, whose result has this size. */
void wasm_begin_invoked_copy(struct wasm_lifter *w, unsigned result_size);
void wasm_end_invoked_copy(struct wasm_lifter *w, unsigned result_size);
ir_ref wasm_negate(struct wasm_lifter *w, ir_ref condition);
/* Whether a branch to the innermost block goes to its end. */
bool wasm_is_in_plain_block(const struct wasm_lifter *w);

/* calls.c */
struct wasm_call {
	ir_ref pointer; /* IR_NONE for a call of `function` */
	uint32_t function;
	unsigned result_size;
	bool is_invoked;
	size_t count;
	ir_ref arguments[WASM_ARGUMENT_LIMIT];
};

void wasm_call_direct(struct wasm_lifter *w, uint64_t function);
void wasm_call_indirect(struct wasm_lifter *w, uint64_t type);
/* Leaves the result on the stack. False if the call does not return. */
bool wasm_emit_call(struct wasm_lifter *w, const struct wasm_call *call);

/* invoke.c */
/* Lifts the call if it is one of an invoke import or its adapter. */
bool wasm_lift_invoke(struct wasm_lifter *w, struct wasm_call *call);
void wasm_clear_flag(struct wasm_lifter *w);
ir_ref wasm_read_flag(struct wasm_lifter *w);
ir_ref wasm_read_high_half(struct wasm_lifter *w);

/* guards.c */
/* At an `if` that only keeps one instruction from trapping, lifts that instead of the block. */
bool wasm_lift_guarded(struct wasm_lifter *w, ir_ref condition, bool is_negated);
/* The instruction that a helper function guards, or 0. */
uint8_t wasm_helper_opcode(const struct wasm_lifter *w, uint32_t function);
bool wasm_is_signed_division_helper(struct span body);

/* numeric.c, rare.c and vectors.c */
void wasm_numeric(struct wasm_lifter *w, uint8_t opcode);
void wasm_get_global(struct wasm_lifter *w, uint64_t index);
void wasm_set_global(struct wasm_lifter *w, uint64_t index);
void wasm_rare(struct wasm_lifter *w);
void wasm_vector(struct wasm_lifter *w, const struct wasm_instruction *in);
ir_ref wasm_zero(struct wasm_lifter *w, unsigned size);
