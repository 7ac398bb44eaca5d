/* The tracer for WebAssembly. A branch back to a loop ends the path. */
#include "binary/wasm/wasm.h"
#include "code/trace/trace_machine.h"
#include "code/wasm/instruction.h"

enum {
	LOCAL_LIMIT = 128,
	OPERAND_LIMIT = 64,
	BLOCK_LIMIT = 128,
};

enum {
	WASM_RETURN = 0x0f,
	WASM_GLOBAL_SET = 0x24,
	WASM_I32_SUB = 0x6b,
	WASM_I32_OR = 0x72,
};

struct runner {
	struct machine *machine;
	struct reader code;
	struct trace_value locals[LOCAL_LIMIT];
	struct trace_value operands[OPERAND_LIMIT];
	unsigned height;
	struct block {
		unsigned height;
		bool is_loop;
		bool has_result;
	} blocks[BLOCK_LIMIT];
	unsigned depth;
};

static void push(struct runner *runner, struct trace_value value)
{
	runner->machine->has_stopped |= runner->height == OPERAND_LIMIT;
	if (runner->height < OPERAND_LIMIT)
		runner->operands[runner->height++] = value;
}

static struct trace_value pop(struct runner *runner)
{
	runner->machine->has_stopped |= !runner->height;
	return runner->height ? runner->operands[--runner->height] : TRACE_NOT_KNOWN;
}

/* Moves past the `end` of the block that is `levels` out, or past the innermost one's `else`. */
static void skip(struct runner *runner, unsigned levels, bool stops_at_else)
{
	struct wasm_instruction in;

	for (size_t open = levels + 1; open && machine_spend(runner->machine);) {
		runner->machine->has_stopped |= !wasm_instruction_read(&runner->code, &in);
		if (runner->machine->has_stopped ||
		    (stops_at_else && open == 1 && in.opcode == WASM_ELSE))
			return;
		open += wasm_opens_block(in.opcode);
		open -= wasm_closes_block(in.opcode);
	}
	runner->depth -= levels + 1;
}

static void leave(struct runner *runner, uint64_t levels)
{
	if (levels >= runner->depth) {
		machine_return(runner->machine);
		return;
	}
	struct block block = runner->blocks[runner->depth - 1 - levels];
	struct trace_value result = block.has_result ? pop(runner) : TRACE_NOT_KNOWN;

	runner->machine->has_stopped |= block.is_loop;
	runner->height = MINIMUM(runner->height, block.height);
	if (block.has_result)
		push(runner, result);
	skip(runner, (unsigned)levels, false);
}

static void open_block(struct runner *runner, const struct wasm_instruction *in)
{
	if (in->opcode == WASM_IF)
		pop(runner);
	runner->machine->has_stopped |= runner->depth == BLOCK_LIMIT || (int64_t)in->first >= 0;
	if (runner->machine->has_stopped)
		return;
	runner->blocks[runner->depth++] = (struct block){ runner->height, in->opcode == WASM_LOOP,
		                                          (int64_t)in->first != WASM_NO_RESULT };
	if (in->opcode == WASM_IF && machine_branches(runner->machine))
		skip(runner, 0, true);
}

static void call(struct runner *runner, const struct wasm_instruction *in)
{
	const struct binary *binary = runner->machine->binary;
	bool is_direct = in->opcode != WASM_CALL_INDIRECT;
	struct trace_call made = { .callee = is_direct ? trace_number(in->first) : pop(runner) };
	struct wasm_signature signature;

	if (!(is_direct ? wasm_function_signature
	                : wasm_type_signature)(binary, (uint32_t)in->first, &signature) ||
	    signature.params.size > runner->height || signature.results.size > 1) {
		runner->machine->has_stopped = true;
		return;
	}
	if (!is_direct) /* a pointer, not an index */
		made.callee = TRACE_NOT_KNOWN;
	runner->height -= (unsigned)signature.params.size;
	for (unsigned i = 0; i < TRACE_ARGUMENT_COUNT; i++)
		made.registers[i] = i < signature.params.size ? runner->operands[runner->height + i]
		                                              : TRACE_NOT_KNOWN;
	struct trace_value result = machine_record_call(runner->machine, made);

	if (signature.results.size)
		push(runner, result);
	if (in->opcode == WASM_RETURN_CALL)
		machine_return(runner->machine);
}

static void transfer(struct runner *runner, const struct wasm_instruction *in)
{
	int width = wasm_access_width(in->opcode);
	struct trace_value value = in->opcode > WASM_LAST_LOAD ? pop(runner) : TRACE_NOT_KNOWN;
	struct trace_value address = trace_offset(pop(runner), in->first);

	if (in->opcode > WASM_LAST_LOAD)
		machine_store(runner->machine, address, value, (unsigned)width);
	else
		push(runner, machine_load(runner->machine, address, (unsigned)MAXIMUM(width, 0)));
}

static void use_variable(struct runner *runner, const struct wasm_instruction *in)
{
	struct trace_value global = machine_vector((unsigned)in->first);

	if (in->opcode == WASM_GLOBAL_SET) {
		machine_store(runner->machine, global, pop(runner), 4);
	} else if (in->opcode == WASM_GLOBAL_GET) {
		struct trace_value value = machine_load(runner->machine, global, 4);

		/* The one global that compiled C++ reads before it writes is the stack pointer. */
		push(runner, trace_loaded_from(runner->machine->trace, value)
		                     ? (struct trace_value){ TRACE_STACK, MACHINE_STACK_START }
		                     : value);
	} else if (in->first >= LOCAL_LIMIT) {
		runner->machine->has_stopped = true;
	} else {
		if (in->opcode != WASM_LOCAL_GET)
			runner->locals[in->first] = pop(runner);
		if (in->opcode != WASM_LOCAL_SET)
			push(runner, runner->locals[in->first]);
	}
}

static void compute(struct runner *runner, enum machine_operation operation)
{
	struct trace_value right = pop(runner);

	push(runner, machine_narrow(machine_compute(operation, pop(runner), right), 4));
}

static void step(struct runner *runner, const struct wasm_instruction *in)
{
	switch (in->opcode) {
	case WASM_BLOCK:
	case WASM_LOOP:
	case WASM_IF:
	case WASM_TRY:
	case WASM_TRY_TABLE:
		open_block(runner, in);
		break;
	case WASM_END:
	case WASM_DELEGATE:
		if (runner->depth)
			runner->depth--;
		else
			machine_return(runner->machine);
		break;
	case WASM_BR_IF:
		pop(runner);
		if (machine_branches(runner->machine))
			leave(runner, in->first);
		break;
	case WASM_ELSE:
	case WASM_CATCH:
	case WASM_CATCH_ALL:
		leave(runner, 0);
		break;
	case WASM_BR:
	case WASM_RETURN:
		leave(runner, in->opcode == WASM_BR ? in->first : UINT64_MAX);
		break;
	case WASM_CALL ... WASM_RETURN_CALL:
		call(runner, in);
		break;
	case WASM_LOCAL_GET ... WASM_GLOBAL_SET:
		use_variable(runner, in);
		break;
	case WASM_I32_LOAD ... WASM_LAST_STORE:
		transfer(runner, in);
		break;
	case WASM_I32_CONST ... WASM_LAST_CONST:
		push(runner,
		     machine_narrow(trace_number(in->first), in->opcode == WASM_I32_CONST ? 4 : 8));
		break;
	case WASM_I32_ADD:
	case WASM_I32_SUB:
		compute(runner, in->opcode == WASM_I32_ADD ? MACHINE_ADD : MACHINE_SUBTRACT);
		break;
	case WASM_I32_AND:
	case WASM_I32_OR:
		compute(runner, in->opcode == WASM_I32_AND ? MACHINE_AND : MACHINE_OR);
		break;
	default:
		/* The rest of the control instructions, and those that write memory in bulk. */
		runner->machine->has_stopped |=
			in->pops == WASM_EFFECT_UNKNOWN ||
			(!in->pushes && in->opcode != WASM_DROP && in->opcode != WASM_NOP);
		for (unsigned i = 0; i < in->pops && !runner->machine->has_stopped; i++)
			pop(runner);
		if (in->pushes)
			push(runner, TRACE_NOT_KNOWN);
	}
}

void machine_run_wasm(struct machine *machine)
{
	struct runner runner = { .machine = machine,
		                 .code = reader_at(machine->trace->body.bytes, 0) };
	struct wasm_instruction in;

	for (unsigned i = 0; i < LOCAL_LIMIT; i++)
		runner.locals[i] = i < TRACE_ARGUMENT_COUNT
		                           ? (struct trace_value){ TRACE_PARAMETER + i, 0 }
		                           : TRACE_NOT_KNOWN;
	memcpy(machine->trace->entry.registers, runner.locals,
	       sizeof(machine->trace->entry.registers));
	wasm_skip_locals(&runner.code);
	while (machine_spend(machine) && wasm_instruction_read(&runner.code, &in))
		step(&runner, &in);
}
