/* The operand stack of the WebAssembly scanner, with its blocks. */
#pragma once

#include "code/scan/scan.h"
#include "code/wasm/instruction.h"

/* Emscripten and wasm-ld put nothing below this. */
#define WASM_FIRST_ADDRESS 1024

struct wasm_operand {
	uint32_t value;
	enum {
		OPERAND_UNKNOWN,
		OPERAND_NUMBER,
		OPERAND_LOADED, /* what was read at `value` */
		OPERAND_CHOICE, /* depends on the path; `value` is a row of `choices` */
	} kind;
};

#define WASM_UNKNOWN ((struct wasm_operand){ 0, OPERAND_UNKNOWN })

struct wasm_stack {
	struct scan *scan; /* owns the memory */
	size_t trusted;    /* operands below this height are unknown, whatever they say */
	size_t floor;      /* the height at which the innermost block began */
	bool failed;
};

static inline void wasm_push(struct wasm_stack *stack, struct wasm_operand operand)
{
	stack->failed |= !vector_push(&stack->scan->operands, operand);
}

static inline struct wasm_operand wasm_peek(const struct wasm_stack *stack, size_t depth)
{
	size_t height = stack->scan->operands.count;

	if (depth >= height - MAXIMUM(stack->trusted, stack->floor))
		return WASM_UNKNOWN;
	return stack->scan->operands.items[height - 1 - depth];
}

static inline void wasm_drop(struct wasm_stack *stack, size_t count)
{
	size_t *height = &stack->scan->operands.count;

	*height -= MINIMUM(count, *height - stack->floor);
	stack->trusted = MINIMUM(stack->trusted, *height);
}

/* With unknown results. Leaving too much on the stack is safe once all of it is unknown. */
static inline void wasm_replace(struct wasm_stack *stack, size_t pops, size_t pushes)
{
	if (pops == WASM_EFFECT_UNKNOWN || pushes > 1)
		stack->trusted = stack->scan->operands.count;
	else
		wasm_drop(stack, pops);
	if (pushes)
		wasm_push(stack, WASM_UNKNOWN);
}

void wasm_open_block(struct wasm_stack *stack, uint32_t opcode, int64_t type);
/* Hands the top operand to the block that is `depth` levels out, as a possible result. */
void wasm_leave_block(struct wasm_stack *stack, uint64_t depth);
void wasm_close_block(struct wasm_stack *stack, bool is_last_arm);

/* One or the other. Of numbers, only those that could be addresses are kept. */
struct wasm_operand wasm_choose(struct wasm_stack *stack, struct wasm_operand one,
                                struct wasm_operand other);

enum {
	WASM_CHOICE_LIMIT = 16
};

/* The numbers that an operand can be; returns how many. */
unsigned wasm_numbers_of(const struct wasm_stack *stack, struct wasm_operand operand,
                         uint32_t ret[WASM_CHOICE_LIMIT]);
