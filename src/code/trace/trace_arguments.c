/* Where each platform passes arguments. */
#include "code/trace/trace_machine.h"

static const struct convention arm64_convention = {
	.stack_pointer = 31,
	.integer_count = 8,
	.integers = { 0, 1, 2, 3, 4, 5, 6, 7 },
	.real_count = 8,
	.caller_saved = 0x4007ffff,
	.saved_vectors = { 8, 16 },
};

/* Android and iOS pass floats as integers. */
static const struct convention arm_convention = {
	.stack_pointer = 13,
	.integer_count = 4,
	.integers = { 0, 1, 2, 3 },
	.caller_saved = 0x500f,
	.saved_vectors = { 4, 8 },
};

static const struct convention x86_convention = {
	.stack_pointer = 4,
	.caller_saved = 0x7,
	.pushes_return = true,
};

static const struct convention x86_64_convention = {
	.stack_pointer = 4,
	.integer_count = 6,
	.integers = { 7, 6, 2, 1, 8, 9 },
	.real_count = 8,
	.caller_saved = 0xfc7,
	.pushes_return = true,
};

static const struct convention windows_x86_64_convention = {
	.stack_pointer = 4,
	.integer_count = 4,
	.integers = { 1, 2, 8, 9 },
	.real_count = 4,
	.caller_saved = 0xf07,
	.saved_vectors = { 6, 16 },
	.home_size = 32,
	.pushes_return = true,
};

const struct convention *convention_of(const struct binary *binary)
{
	if (binary->cpu == CPU_X86_64)
		return binary->format == BINARY_PE ? &windows_x86_64_convention
		                                   : &x86_64_convention;
	return binary->cpu == CPU_ARM64 ? &arm64_convention
	       : binary->cpu == CPU_ARM ? &arm_convention
	                                : &x86_convention;
}

static struct trace_value take_word(struct trace *trace, const struct trace_call *call,
                                    struct trace_cursor *cursor, unsigned width, bool is_real)
{
	const struct binary *binary = trace->game->binary;
	const struct convention *convention = convention_of(binary);
	/* Windows x64 numbers both kinds of register by the argument's position. */
	unsigned *used = is_real && !convention->home_size ? &cursor->reals : &cursor->integers;

	if (*used < (is_real ? convention->real_count : convention->integer_count)) {
		unsigned reg = (*used)++;

		return is_real ? trace_read(trace, call->store_count, machine_vector(reg), width)
		               : machine_narrow(call->registers[reg], width);
	}
	bool is_packed = binary->cpu == CPU_ARM64 && binary->format == BINARY_MACHO;
	unsigned size = is_packed ? width : binary->pointer_size;
	uint64_t at = (cursor->stack + size - 1) / size * size;

	cursor->stack = at + size;
	return trace_read(trace, call->store_count,
	                  trace_offset(call->stack, convention->home_size + at), width);
}

struct trace_value trace_argument(struct trace *trace, const struct trace_call *call,
                                  struct trace_cursor *cursor, unsigned width, bool is_real)
{
	const struct binary *binary = trace->game->binary;

	if (binary->cpu == CPU_WASM)
		return cursor->integers < TRACE_ARGUMENT_COUNT
		               ? machine_narrow(call->registers[cursor->integers++], width)
		               : TRACE_NOT_KNOWN;
	if (binary->pointer_size == 8)
		return take_word(trace, call, cursor, width, is_real);
	if (is_real && binary->cpu == CPU_ARM && binary->format == BINARY_PE)
		return TRACE_NOT_KNOWN; /* in registers of their own */
	if (width < 8)
		return take_word(trace, call, cursor, width, false);
	if (binary->cpu == CPU_ARM && binary->format != BINARY_MACHO) {
		cursor->integers += cursor->integers % 2;
		cursor->stack += cursor->stack % 8;
	}
	struct trace_value low = take_word(trace, call, cursor, 4, false);
	struct trace_value high = take_word(trace, call, cursor, 4, false);

	if (low.base != TRACE_NUMBER || high.base != TRACE_NUMBER)
		return TRACE_NOT_KNOWN;
	return trace_number(high.offset << 32 | low.offset);
}

struct trace_value trace_pointer_argument(struct trace *trace, const struct trace_call *call,
                                          unsigned position)
{
	struct trace_cursor cursor = { 0 };
	struct trace_value value;

	do
		value = trace_argument(trace, call, &cursor, trace->game->binary->pointer_size,
		                       false);
	while (position--);
	return value;
}
