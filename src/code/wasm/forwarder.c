#include "code/wasm/forwarder.h"

#include "binary/wasm/wasm.h"
#include "code/wasm/instruction.h"

enum {
	BODY_SIZE_LIMIT = 512,
	LOCAL_LIMIT = 64,
	OPERAND_LIMIT = 64,
	HALF_BITS = 32,
};

#define UNKNOWN_SOURCE ((struct wasm_source){ WASM_FROM_UNKNOWN, 0 })

struct forwarding {
	const struct binary *binary;
	struct wasm_forwarder *found;
	struct wasm_source locals[LOCAL_LIMIT];
	struct wasm_source operands[OPERAND_LIMIT];
	unsigned height;
	bool failed;
};

static void push(struct forwarding *state, struct wasm_source source)
{
	if (state->height == OPERAND_LIMIT)
		state->failed = true;
	else
		state->operands[state->height++] = source;
}

static struct wasm_source pop(struct forwarding *state)
{
	state->failed |= !state->height;
	return state->height ? state->operands[--state->height] : UNKNOWN_SOURCE;
}

static void follow_call(struct forwarding *state, uint32_t callee)
{
	struct wasm_forwarder *found = state->found;
	struct wasm_signature signature;

	if (!wasm_function_signature(state->binary, callee, &signature) ||
	    signature.params.size > MINIMUM(state->height, WASM_FORWARDED_LIMIT) ||
	    signature.results.size > 1) {
		state->failed = true;
		return;
	}
	state->height -= (unsigned)signature.params.size;
	if (!found->call_count++) {
		found->callee = callee;
		found->argument_count = (unsigned)signature.params.size;
		memcpy(found->arguments, &state->operands[state->height],
		       found->argument_count * sizeof(found->arguments[0]));
	}
	found->calls_only_imports &= wasm_function_is_import(state->binary, callee);
	if (signature.results.size)
		push(state, UNKNOWN_SOURCE);
}

static void follow_local(struct forwarding *state, const struct wasm_instruction *in)
{
	if (in->first >= LOCAL_LIMIT) {
		state->failed = true;
		return;
	}
	if (in->opcode != WASM_LOCAL_GET)
		state->locals[in->first] = pop(state);
	if (in->opcode != WASM_LOCAL_SET)
		push(state, state->locals[in->first]);
}

static void follow_access(struct forwarding *state, const struct wasm_instruction *in)
{
	bool is_store = in->opcode > WASM_LAST_LOAD;

	if (is_store)
		pop(state);
	struct wasm_source address = pop(state);

	if (is_store)
		state->found->stores_before_call |=
			!state->found->call_count && address.kind != WASM_FROM_FRAME;
	else if (address.kind == WASM_FROM_CONSTANT)
		push(state, (struct wasm_source){ WASM_FROM_STATIC, address.value + in->first });
	else
		push(state, UNKNOWN_SOURCE);
}

/* Of an instruction whose second operand is a constant. */
static struct wasm_source combined(uint32_t opcode, struct wasm_source left, uint64_t right)
{
	bool is_parameter = left.kind == WASM_FROM_PARAMETER;

	if (left.kind == WASM_FROM_FRAME)
		return left;
	if (is_parameter && opcode == WASM_I64_SHR_U && right == HALF_BITS)
		return (struct wasm_source){ WASM_FROM_HIGH_HALF, left.value };
	if (is_parameter && opcode == WASM_I32_AND)
		return (struct wasm_source){ WASM_FROM_LOW_BITS, left.value };
	return UNKNOWN_SOURCE;
}

static void follow_other(struct forwarding *state, const struct wasm_instruction *in)
{
	struct wasm_source result = UNKNOWN_SOURCE;

	if (in->opcode < WASM_DROP || in->pops == WASM_EFFECT_UNKNOWN) { /* it may branch */
		state->failed = true;
	} else if (in->opcode == WASM_I32_WRAP_I64) {
		result = pop(state);
		if (result.kind == WASM_FROM_PARAMETER)
			result.kind = WASM_FROM_LOW_BITS;
		else if (result.kind == WASM_FROM_CONSTANT)
			result.value = (uint32_t)result.value;
	} else if (in->pops == 2) {
		struct wasm_source right = pop(state);
		struct wasm_source left = pop(state);

		if (right.kind == WASM_FROM_CONSTANT)
			result = combined(in->opcode, left, right.value);
	} else {
		for (unsigned i = 0; i < in->pops; i++)
			pop(state);
	}
	if (in->pushes)
		push(state, result);
}

static void follow(struct forwarding *state, const struct wasm_instruction *in)
{
	switch (in->opcode) {
	case WASM_BLOCK:
	case WASM_END:
		break;
	case WASM_CALL:
		follow_call(state, (uint32_t)in->first);
		break;
	case WASM_LOCAL_GET ... WASM_LOCAL_TEE:
		follow_local(state, in);
		break;
	case WASM_GLOBAL_GET: /* compiled C++ reads no global but the stack pointer */
		push(state, (struct wasm_source){ WASM_FROM_FRAME, 0 });
		break;
	case WASM_I32_LOAD ... WASM_LAST_STORE:
		follow_access(state, in);
		break;
	case WASM_I32_CONST:
		push(state, (struct wasm_source){ WASM_FROM_CONSTANT, (uint32_t)in->first });
		break;
	case WASM_I32_CONST + 1 ... WASM_LAST_CONST:
		push(state, (struct wasm_source){ WASM_FROM_CONSTANT, in->first });
		break;
	default:
		follow_other(state, in);
	}
}

bool wasm_forwarder_read(const struct binary *binary, uint32_t function, struct wasm_forwarder *ret)
{
	struct wasm_body body;
	struct wasm_signature signature;
	struct wasm_instruction in;

	if (!wasm_function_body(binary, function, &body) || body.bytes.size > BODY_SIZE_LIMIT ||
	    !wasm_function_signature(binary, function, &signature))
		return false;
	struct forwarding state = { .binary = binary, .found = ret };
	struct reader code = reader_at(body.bytes, 0);

	for (unsigned i = 0; i < LOCAL_LIMIT; i++)
		state.locals[i] = i < signature.params.size
		                          ? (struct wasm_source){ WASM_FROM_PARAMETER, i }
		                          : (struct wasm_source){ WASM_FROM_CONSTANT, 0 };
	*ret = (struct wasm_forwarder){ .calls_only_imports = true };
	wasm_skip_locals(&code);
	while (!state.failed && wasm_instruction_read(&code, &in))
		follow(&state, &in);
	return !state.failed && !code.failed && ret->call_count;
}
