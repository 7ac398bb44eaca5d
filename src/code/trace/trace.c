#include "code/trace/trace_machine.h"

#include "config.h"
#include "game/functions/function_index.h"

enum {
	/* Instructions, and stores searched, over all the paths of one function. */
	WORK_LIMIT = 1 << 20,
	SHARED_WORK_LIMIT = 1 << 27,
	WORK_PER_BYTE = 256,
	CALL_LIMIT = 4096,
	VECTOR_COUNT = 32,
};

void trace_deinit(struct trace *trace)
{
	vector_deinit(&trace->calls);
	vector_deinit(&trace->stores);
	vector_deinit(&trace->nodes);
	map_deinit(&trace->loads);
}

bool machine_spend(struct machine *machine)
{
	machine->has_stopped |= !machine->trace->work_left;
	machine->trace->work_left -= !machine->has_stopped;
	return !machine->has_stopped;
}

void machine_set(struct machine *machine, unsigned reg, struct trace_value value, unsigned width)
{
	if (reg < MACHINE_NO_REGISTER)
		machine->registers[reg] =
			machine->is_doubtful ? TRACE_NOT_KNOWN : machine_narrow(value, width);
}

bool machine_branches(struct machine *machine)
{
	struct trace *trace = machine->trace;

	machine->has_stopped |= trace->branch_count == trace->branch_limit;
	return !machine->has_stopped && trace->is_taken[trace->branch_count++];
}

struct trace_value machine_record_call(struct machine *machine, struct trace_call call)
{
	struct trace *trace = machine->trace;
	struct trace_node result = { .call = (uint32_t)trace->calls.count };

	call.store_count = (uint32_t)trace->stores.count;
	if (trace->calls.count < CALL_LIMIT && vector_push(&trace->calls, call) &&
	    vector_push(&trace->nodes, result))
		return (struct trace_value){ TRACE_NODE + (uint32_t)trace->nodes.count - 1, 0 };
	machine->has_stopped = true;
	return TRACE_NOT_KNOWN;
}

static void machine_forget_vectors(struct machine *machine, unsigned first, unsigned end)
{
	if (first < end)
		machine_store(machine, machine_vector(first), TRACE_NOT_KNOWN,
		              (end - first) * MACHINE_VECTOR_SIZE);
}

static struct trace_call machine_arguments(const struct machine *machine)
{
	const struct convention *convention = machine->convention;
	struct trace_call call = { .store_count = (uint32_t)machine->trace->stores.count,
		                   .stack = machine->registers[convention->stack_pointer] };

	for (unsigned i = 0; i < convention->integer_count; i++)
		call.registers[i] = machine->registers[convention->integers[i]];
	return call;
}

void machine_call(struct machine *machine, struct trace_value callee)
{
	const struct convention *convention = machine->convention;
	struct trace_call call = machine_arguments(machine);

	call.callee = callee;
	struct trace_value result = machine_record_call(machine, call);

	for (unsigned reg = 0; reg < MACHINE_NO_REGISTER; reg++)
		if (convention->caller_saved >> reg & 1)
			machine->registers[reg] = TRACE_NOT_KNOWN;
	machine->registers[0] = result;
	machine_forget_vectors(machine, 0, convention->saved_vectors[0]);
	machine_forget_vectors(machine, convention->saved_vectors[1], VECTOR_COUNT);
}

void machine_return(struct machine *machine)
{
	machine->trace->has_returned = !machine->has_stopped;
	machine->has_stopped = true;
}

void machine_jump(struct machine *machine, struct trace_value target)
{
	const struct convention *convention = machine->convention;
	const struct lift_body *body = &machine->trace->body;
	uint64_t address = body_of_call(machine->trace->game, target.offset).va;

	if (target.base == TRACE_NUMBER && address - body->start < body->bytes.size) {
		machine->next = address;
		return;
	}
	if (convention->pushes_return)
		machine->registers[convention->stack_pointer].offset +=
			machine->binary->pointer_size;
	machine_call(machine, target);
	machine_return(machine);
}

static void machine_enter(struct machine *machine)
{
	const struct convention *convention = machine->convention;
	struct trace_value stack = { TRACE_STACK, MACHINE_STACK_START };

	for (unsigned reg = 0; reg < MACHINE_REGISTER_COUNT; reg++)
		machine->registers[reg] = TRACE_NOT_KNOWN;
	machine->registers[convention->stack_pointer] = stack;
	for (unsigned i = 0; i < TRACE_ARGUMENT_COUNT / 2; i++) {
		struct trace_value parameter = { TRACE_PARAMETER + i, 0 };

		if (i < convention->integer_count)
			machine->registers[convention->integers[i]] = parameter;
		else if (!convention->integer_count)
			machine_store(machine, trace_offset(stack, 4 + 4 * i), parameter, 4);
		parameter.base += TRACE_ARGUMENT_COUNT / 2;
		if (i < convention->real_count)
			machine_store(machine, machine_vector(i), parameter, MACHINE_VECTOR_SIZE);
	}
	machine->trace->entry = machine_arguments(machine);
	if (convention->pushes_return)
		machine->trace->entry.stack.offset += machine->binary->pointer_size;
}

static void machine_step(struct machine *machine, struct span code)
{
	machine->is_doubtful = false;
#ifdef HAVE_CAPSTONE
	if (machine->binary->cpu == CPU_ARM64)
		machine_step_arm64(machine, code);
	if (machine->binary->cpu == CPU_ARM)
		machine_step_arm(machine, code);
#endif
#ifdef HAVE_ZYDIS
	if (machine->binary->cpu == CPU_X86 || machine->binary->cpu == CPU_X86_64)
		machine_step_x86(machine, code);
#endif
	(void)code;
}

static void machine_run_native(struct machine *machine)
{
	struct lift_body body = machine->trace->body;
	/* Only a loop runs more instructions than twice the bytes. */
	size_t steps_left = 2 * body.bytes.size;

	machine->convention = convention_of(machine->binary);
	machine->next = body.start;
	machine->has_stopped =
		!disassembler_init(&machine->disassembler, machine->binary, body.thumb, true);
	machine_enter(machine);
	while (steps_left-- && machine_spend(machine)) {
		machine->site = machine->next;
		machine_step(machine, span_from(body.bytes, machine->site - body.start));
	}
	disassembler_deinit(&machine->disassembler);
}

static void trace_run(struct trace *trace)
{
	struct machine machine = { .trace = trace, .binary = trace->game->binary };

	trace->calls.count = trace->stores.count = trace->nodes.count = 0;
	trace->branch_count = 0;
	trace->has_returned = false;
	map_clear(&trace->loads);
	if (game_is_wasm(trace->game))
		machine_run_wasm(&machine);
	else
		machine_run_native(&machine);
}

bool trace_first(struct trace *trace, const struct game *game, struct function function,
                 unsigned branch_limit)
{
	trace->game = game;
	trace->body = body_locate(game, function, NONE);
	if (!trace->body.bytes.size || disassembler_unsupported_reason(game->binary))
		return false;
	trace->branch_limit = MINIMUM(branch_limit, TRACE_BRANCH_LIMIT);
	trace->work_left = MINIMUM((uint64_t)WORK_PER_BYTE * trace->body.bytes.size, WORK_LIMIT);
	/* Each of those that share a body runs it again. */
	size_t sharing = function_index_find(game, function.key, ROLE_COUNT - 1).count;

	trace->work_left =
		MINIMUM(trace->work_left,
	                trace->work_limit ? trace->work_limit : SHARED_WORK_LIMIT / (sharing + 1));
	memset(trace->is_taken, 0, sizeof(trace->is_taken));
	trace_run(trace);
	return true;
}

/* The last branch that fell through is taken now. */
bool trace_next(struct trace *trace)
{
	unsigned count = trace->branch_count;

	while (count && trace->is_taken[count - 1])
		trace->is_taken[--count] = false;
	if (!count || !trace->work_left)
		return false;
	trace->is_taken[count - 1] = true;
	trace_run(trace);
	return true;
}
