#include "code/functions/thunk_code.h"

void thunk_code_deinit(struct thunk_code *code)
{
	lifted_deinit(&code->lifted);
	vector_deinit(&code->calls);
}

static bool fixed_target(const struct binary *binary, const struct lifted *lifted,
                         const struct ir_op *op, uint64_t *ret)
{
	if (op->code != IR_CALL && op->code != IR_JUMP_TO)
		return false;
	const struct ir_op *target = &lifted->ops.items[op->a];

	*ret = target->number;
	if (binary->cpu == CPU_WASM)
		return op->detail & IR_CALL_INDEX;
	if (target->code != IR_LOAD || lifted->ops.items[target->a].code != IR_CONSTANT)
		return target->code == IR_CONSTANT;
	/* Code that is built without a PLT calls through the GOT. */
	*ret = binary_word(binary, lifted->ops.items[target->a].number + target->number);
	return binary_is_code_pointer(binary, *ret);
}

static int call_compare(const void *left, const void *right)
{
	const struct thunk_call *a = left;
	const struct thunk_call *b = right;

	return (a->site > b->site) - (a->site < b->site);
}

void thunk_code_read(struct thunk_code *code, const struct binary *binary, struct lift_body body)
{
	const struct lifted *lifted = &code->lifted;
	uint64_t target;

	code->calls.count = 0;
	if (!body.bytes.size || lift_unsupported_reason(binary))
		return;
	lift_function(&code->lifted, binary, body, NULL);
	for (ir_ref i = 0; !lifted->is_cut && i < lifted->ops.count; i++)
		if (fixed_target(binary, lifted, &lifted->ops.items[i], &target))
			(void)vector_push(
				&code->calls,
				(struct thunk_call){ target, lifted->ops.items[i].site, i });
	if (code->calls.count > 1)
		qsort(code->calls.items, code->calls.count, sizeof(code->calls.items[0]),
		      call_compare);
}
