#include "code/scan/wasm_stack.h"

struct wasm_frame {
	uint32_t height;
	bool has_result;
	bool is_loop;
	struct wasm_operand result;
};

/* A list of numbers. */
struct wasm_choice {
	uint32_t number;
	struct wasm_operand rest;
};

void wasm_open_block(struct wasm_stack *stack, uint32_t opcode, int64_t type)
{
	bool has_signature = type >= 0;

	wasm_drop(stack, opcode == WASM_IF);
	if (has_signature)
		wasm_replace(stack, WASM_EFFECT_UNKNOWN, 0);
	stack->floor = stack->scan->operands.count;
	stack->failed |= !vector_push(&stack->scan->frames,
	                              (struct wasm_frame){ .height = (uint32_t)stack->floor,
	                                                   .has_result = type != WASM_NO_RESULT,
	                                                   .is_loop = opcode == WASM_LOOP });
}

void wasm_leave_block(struct wasm_stack *stack, uint64_t depth)
{
	struct scan *scan = stack->scan;

	if (depth >= scan->frames.count)
		return;
	struct wasm_frame *frame = &scan->frames.items[scan->frames.count - 1 - depth];

	if (frame->has_result && !frame->is_loop)
		frame->result = wasm_choose(stack, wasm_peek(stack, 0), frame->result);
}

void wasm_close_block(struct wasm_stack *stack, bool is_last_arm)
{
	struct scan *scan = stack->scan;

	wasm_leave_block(stack, 0);
	wasm_drop(stack, SIZE_MAX);
	if (!is_last_arm || !scan->frames.count)
		return;
	struct wasm_frame frame = scan->frames.items[--scan->frames.count];

	stack->floor = scan->frames.count ? scan->frames.items[scan->frames.count - 1].height : 0;
	if (frame.has_result)
		wasm_push(stack, frame.result);
}

unsigned wasm_numbers_of(const struct wasm_stack *stack, struct wasm_operand operand,
                         uint32_t ret[WASM_CHOICE_LIMIT])
{
	unsigned count = 0;

	if (operand.kind == OPERAND_NUMBER)
		ret[count++] = operand.value;
	while (operand.kind == OPERAND_CHOICE && count < WASM_CHOICE_LIMIT) {
		ret[count++] = stack->scan->choices.items[operand.value].number;
		operand = stack->scan->choices.items[operand.value].rest;
	}
	return count;
}

struct wasm_operand wasm_choose(struct wasm_stack *stack, struct wasm_operand one,
                                struct wasm_operand other)
{
	struct wasm_operand list = other.kind == OPERAND_CHOICE ? other : WASM_UNKNOWN;
	uint32_t numbers[WASM_CHOICE_LIMIT + 1];
	unsigned count = wasm_numbers_of(stack, one, numbers);

	if (other.kind == OPERAND_NUMBER)
		numbers[count++] = other.value;
	for (unsigned i = 0; i < count; i++)
		if (numbers[i] >= WASM_FIRST_ADDRESS &&
		    vector_push(&stack->scan->choices, (struct wasm_choice){ numbers[i], list }))
			list = (struct wasm_operand){ (uint32_t)stack->scan->choices.count - 1,
				                      OPERAND_CHOICE };
	return list;
}
