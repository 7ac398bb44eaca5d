/*
 * WebAssembly. The operand stack is simulated, so that a constant counts as an address only where
 * a load takes it as one. Locals are followed until paths meet.
 *
 * A call through an invoke import is reported as the call that it stands for.
 */
#include "code/scan/scan_wasm.h"

#include "binary/wasm/wasm.h"
#include "code/scan/wasm_stack.h"
#include "code/wasm/invoke.h"

enum {
	WASM_LOCAL_COUNT = 64,
	WASM_ARGUMENT_LIMIT = 16,
};

struct wasm_machine {
	struct scan *scan;
	const struct binary *binary;
	uint64_t site;
	struct wasm_stack stack;
	uint64_t locals_known; /* a bit for each entry of `locals` */
	struct wasm_operand *locals;
	uint64_t cleared; /* 1 + the address that 0 was last stored at, since the last call */
};

static inline struct scan_event *wasm_emit(struct wasm_machine *machine, enum scan_kind kind,
                                           uint32_t value)
{
	return scan_add_event(machine->scan, machine->site, kind, value);
}

static inline void wasm_get_local(struct wasm_machine *machine, uint64_t local)
{
	bool is_known = local < WASM_LOCAL_COUNT && machine->locals_known >> local & 1;

	wasm_push(&machine->stack, is_known ? machine->locals[local] : WASM_UNKNOWN);
}

static inline void wasm_set_local(struct wasm_machine *machine, uint64_t local)
{
	if (local >= WASM_LOCAL_COUNT)
		return;
	machine->locals[local] = wasm_peek(&machine->stack, 0);
	machine->locals_known |= (uint64_t)1 << local;
}

static void wasm_load(struct wasm_machine *machine, uint32_t opcode, uint32_t offset)
{
	uint8_t width = (uint8_t)abs(wasm_access_width(opcode));
	struct wasm_operand base = wasm_peek(&machine->stack, 0);
	uint32_t bases[WASM_CHOICE_LIMIT];

	for (unsigned i = wasm_numbers_of(&machine->stack, base, bases); i--;)
		wasm_emit(machine, SCAN_LOAD, bases[i] + offset)->width = width;
	wasm_drop(&machine->stack, 1);
	wasm_push(&machine->stack,
	          (struct wasm_operand){ base.value + offset, base.kind == OPERAND_NUMBER
	                                                              ? OPERAND_LOADED
	                                                              : OPERAND_UNKNOWN });
}

static void wasm_store(struct wasm_machine *machine, uint32_t offset)
{
	struct wasm_operand value = wasm_peek(&machine->stack, 0);
	struct wasm_operand base = wasm_peek(&machine->stack, 1);

	if (base.kind == OPERAND_NUMBER && value.kind == OPERAND_NUMBER && !value.value)
		machine->cleared = (uint64_t)(base.value + offset) + 1;
	wasm_drop(&machine->stack, 2);
}

/*
 * Where import names are minified, invoke_SIG is known by its protocol: the caller clears a word
 * before it, and reads that word right after, to learn whether the callee threw.
 */
static bool wasm_reads_cleared_word(const struct wasm_machine *machine, struct reader after)
{
	struct wasm_instruction in;
	uint32_t base = 0;

	for (unsigned i = 0; i < 4 && wasm_instruction_read(&after, &in); i++) {
		if (in.opcode == WASM_I32_LOAD)
			return (uint64_t)(base + (uint32_t)in.first) + 1 == machine->cleared;
		base = in.opcode == WASM_I32_CONST ? (uint32_t)in.first : 0;
	}
	return false;
}

static void wasm_emit_argument(struct wasm_machine *machine, unsigned position,
                               struct wasm_operand argument)
{
	bool loaded = argument.kind == OPERAND_LOADED;
	uint32_t values[WASM_CHOICE_LIMIT];

	values[0] = argument.value;
	for (unsigned i = loaded ? 1 : wasm_numbers_of(&machine->stack, argument, values); i--;) {
		struct scan_event *event = wasm_emit(machine, SCAN_ARGUMENT, values[i]);

		event->position = (uint8_t)position;
		event->loaded = loaded;
	}
}

/* What a source is at a call that has `count` operands. */
static struct wasm_operand wasm_operand_of(const struct wasm_machine *machine,
                                           struct wasm_source source, size_t count)
{
	if (source.kind == WASM_FROM_PARAMETER)
		return wasm_peek(&machine->stack, count - 1 - source.value);
	if (source.kind == WASM_FROM_CONSTANT && source.value <= UINT32_MAX)
		return (struct wasm_operand){ (uint32_t)source.value, OPERAND_NUMBER };
	return WASM_UNKNOWN;
}

/* Spares most callees from being read: an adapter has a 64-bit value or a cleared word by it. */
static bool wasm_may_be_invoke(const struct wasm_machine *machine, uint32_t function,
                               struct wasm_signature signature)
{
	return machine->cleared || wasm_function_is_import(machine->binary, function) ||
	       span_find_byte(signature.params, WASM_TYPE_I64) < signature.params.size ||
	       span_uint(signature.results, 0, 1) == WASM_TYPE_I64;
}

/* If the call is an invoke, emits the arguments of its callee and puts that in `function`. */
static bool wasm_emit_invoke(struct wasm_machine *machine, uint32_t *function, size_t count,
                             struct reader after)
{
	struct wasm_source sources[WASM_FORWARDED_LIMIT];
	struct wasm_invoke invoke;
	uint32_t callee;

	if (!wasm_invoke_find(machine->binary, *function, &invoke))
		return false;
	struct wasm_operand pointer = wasm_operand_of(machine, wasm_invoke_pointer(&invoke), count);

	if (pointer.kind != OPERAND_NUMBER ||
	    (!invoke.is_certain && !wasm_reads_cleared_word(machine, after)) ||
	    !wasm_invoke_callee(machine->binary, &invoke, pointer.value, &callee))
		return false;
	unsigned known = wasm_invoke_arguments(machine->binary, &invoke, callee, sources);

	for (unsigned i = 0; i < known && i < WASM_ARGUMENT_LIMIT; i++)
		wasm_emit_argument(machine, i, wasm_operand_of(machine, sources[i], count));
	*function = callee;
	return true;
}

static void wasm_call(struct wasm_machine *machine, enum scan_kind kind, uint64_t index,
                      const struct reader *after)
{
	uint32_t function = (uint32_t)index;
	struct wasm_signature signature;

	if (index > UINT32_MAX || after->failed ||
	    !wasm_function_signature(machine->binary, function, &signature)) {
		machine->stack.failed = true;
		return;
	}
	size_t count = signature.params.size;

	if (!wasm_may_be_invoke(machine, function, signature) ||
	    !wasm_emit_invoke(machine, &function, count, *after))
		for (unsigned i = 0; i < count && i < WASM_ARGUMENT_LIMIT; i++)
			wasm_emit_argument(machine, i, wasm_peek(&machine->stack, count - 1 - i));
	wasm_emit(machine, kind, function);
	machine->cleared = 0;
	wasm_drop(&machine->stack, signature.params.size);
	wasm_replace(&machine->stack, 0, signature.results.size);
}

static void wasm_call_indirect(struct wasm_machine *machine, const struct wasm_instruction *in)
{
	struct wasm_signature signature;

	if (in->first > UINT32_MAX ||
	    !wasm_type_signature(machine->binary, (uint32_t)in->first, &signature)) {
		machine->stack.failed = true;
		return;
	}
	wasm_drop(&machine->stack, signature.params.size + 1);
	wasm_replace(&machine->stack, 0, signature.results.size);
}

static void wasm_constant(struct wasm_machine *machine, uint32_t value)
{
	if (value >= WASM_FIRST_ADDRESS)
		wasm_emit(machine, SCAN_CONSTANT, value);
	wasm_push(&machine->stack, (struct wasm_operand){ value, OPERAND_NUMBER });
}

static void wasm_add(struct wasm_machine *machine)
{
	struct wasm_operand left = wasm_peek(&machine->stack, 1);
	struct wasm_operand right = wasm_peek(&machine->stack, 0);

	wasm_drop(&machine->stack, 2);
	if (left.kind == OPERAND_NUMBER && right.kind == OPERAND_NUMBER)
		wasm_constant(machine, left.value + right.value);
	else
		wasm_push(&machine->stack, WASM_UNKNOWN);
}

static void wasm_select(struct wasm_stack *stack)
{
	struct wasm_operand result = wasm_choose(stack, wasm_peek(stack, 2), wasm_peek(stack, 1));

	wasm_drop(stack, 3);
	wasm_push(stack, result);
}

static void wasm_end_arm(struct wasm_machine *machine, bool is_last)
{
	wasm_close_block(&machine->stack, is_last);
	machine->locals_known = 0;
}

static void wasm_step_rare(struct wasm_machine *machine, struct reader *code)
{
	struct wasm_instruction in;

	if (!wasm_instruction_read(code, &in)) {
		machine->stack.failed = true;
		return;
	}
	switch (in.opcode) {
	case WASM_TRY:
	case WASM_TRY_TABLE:
		wasm_open_block(&machine->stack, in.opcode, (int64_t)in.first);
		break;
	case WASM_ELSE:
	case WASM_CATCH:
	case WASM_CATCH_ALL:
	case WASM_DELEGATE:
		wasm_end_arm(machine, in.opcode == WASM_DELEGATE);
		break;
	case WASM_RETURN_CALL:
		wasm_call(machine, SCAN_TAIL_CALL, in.first, code);
		break;
	case WASM_CALL_INDIRECT:
		wasm_call_indirect(machine, &in);
		break;
	default:
		wasm_replace(&machine->stack, in.pops, in.pushes);
	}
}

/* Of a load or a store. */
static inline uint32_t wasm_read_offset(struct reader *code)
{
	reader_uleb(code); /* the alignment */
	return (uint32_t)reader_uleb(code);
}

/*
 * The time goes to branches that the processor cannot predict. So a common instruction reads its
 * own immediates, and takes one such branch instead of two.
 */
static inline void wasm_step(struct wasm_machine *machine, struct reader *code)
{
	struct wasm_stack *stack = &machine->stack;
	uint8_t opcode = reader_u8(code);
	uint32_t offset;

	switch (opcode) {
	case WASM_BLOCK ... WASM_IF:
		wasm_open_block(stack, opcode, reader_sleb(code));
		if (opcode == WASM_LOOP)
			machine->locals_known = 0;
		break;
	case WASM_END:
		wasm_end_arm(machine, true);
		break;
	case WASM_BR:
		wasm_leave_block(stack, reader_uleb(code));
		wasm_drop(stack, SIZE_MAX);
		break;
	case WASM_BR_IF:
		wasm_drop(stack, 1);
		wasm_leave_block(stack, reader_uleb(code));
		break;
	case WASM_CALL:
		wasm_call(machine, SCAN_CALL, reader_uleb(code), code);
		break;
	case WASM_SELECT:
		wasm_select(stack);
		break;
	case WASM_LOCAL_GET:
		wasm_get_local(machine, reader_uleb(code));
		break;
	case WASM_LOCAL_SET:
	case WASM_LOCAL_TEE:
		wasm_set_local(machine, reader_uleb(code));
		wasm_drop(stack, opcode == WASM_LOCAL_SET);
		break;
	case WASM_I32_LOAD ... WASM_LAST_LOAD:
		offset = wasm_read_offset(code);
		if (!code->failed)
			wasm_load(machine, opcode, offset);
		break;
	case WASM_I32_STORE:
		wasm_store(machine, wasm_read_offset(code));
		break;
	case WASM_I32_STORE + 1 ... WASM_LAST_STORE:
		wasm_read_offset(code);
		wasm_drop(stack, 2);
		break;
	case WASM_I32_CONST:
		wasm_constant(machine, (uint32_t)reader_sleb(code));
		break;
	case WASM_I32_ADD:
		wasm_add(machine);
		break;
	case WASM_FIRST_NUMERIC ... WASM_I32_ADD - 1:
	case WASM_I32_ADD + 1 ... WASM_LAST_NUMERIC:
		wasm_replace(stack, wasm_numeric_pops(opcode), 1);
		break;
	default:
		code->pos--;
		wasm_step_rare(machine, code);
	}
}

void scan_wasm(struct scan *scan, const struct binary *binary, struct lift_body body)
{
	struct wasm_operand locals[WASM_LOCAL_COUNT];
	struct wasm_machine machine = {
		.scan = scan, .binary = binary, .stack = { .scan = scan }, .locals = locals
	};
	struct reader code = reader_at(body.bytes, 0);

	scan->operands.count = scan->frames.count = scan->choices.count = 0;
	wasm_skip_locals(&code);
	while (!machine.stack.failed && reader_left(&code)) {
		machine.site = body.start + code.pos;
		wasm_step(&machine, &code);
	}
}
