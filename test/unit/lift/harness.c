#include "harness.h"

#include "code/ir/lifted.h"

#include <assert.h>
#include <inttypes.h>

enum {
	PAGE = 0x1000,
	ATTEMPTS = 40, /* at a state in which the accesses lie within the memory */
	STEP_LIMIT = 4000,
};

struct harness_inside {
	uint8_t emulated[HARNESS_MEMORY_SIZE];
	uint8_t interpreted[HARNESS_MEMORY_SIZE];
	uint8_t marks[HARNESS_MEMORY_SIZE];
	uint32_t start_flags[HARNESS_REGISTERS];
	struct segment segment;
	struct binary binary;
	struct interpreter interpreter;
	uc_context *clean; /* an exception leaves traces in the CPU */
	size_t blocks;
	bool was_stopped;
	uint64_t stopped_at;
};

#define HARNESS_EACH_REGISTER(h, row, i)                                                         \
	for (const struct harness_registers *(row) = (h)->cpu->registers; (row)->count; (row)++) \
		for (unsigned(i) = (row)->first; (i) < (row)->first + (row)->count; (i)++)

static void must(uc_err error)
{
	if (error == UC_ERR_OK)
		return;
	fprintf(stderr, "Unicorn: %s\n", uc_strerror(error));
	abort();
}

static bool is_in_code(const struct harness *h, uint64_t address)
{
	return address - HARNESS_CODE < h->code.size;
}

static void on_block(uc_engine *uc, uint64_t address, uint32_t size, void *context)
{
	struct harness *h = context;

	(void)size;
	if (h->inside->was_stopped || (is_in_code(h, address) && h->inside->blocks++ < STEP_LIMIT))
		return;
	h->inside->was_stopped = true;
	h->inside->stopped_at = address;
	uc_emu_stop(uc);
}

static void map(struct harness *h, size_t start, size_t end, unsigned rights)
{
	must(uc_mem_map_ptr(h->uc, start, end - start, rights, h->inside->emulated + start));
}

struct harness *harness_open(const struct harness_cpu *cpu, uint64_t seed)
{
	struct harness *h = calloc(1, sizeof(*h));
	struct harness_inside *inside = aligned_alloc(PAGE, (sizeof(*inside) / PAGE + 1) * PAGE);
	uc_hook hook;

	if (!h || !inside)
		abort();
	memset(inside, 0, sizeof(*inside));
	*h = (struct harness){ .cpu = cpu, .seed = seed, .inside = inside };
	for (size_t i = 0; i < HARNESS_MEMORY_SIZE; i++)
		inside->emulated[i] = inside->interpreted[i] = (uint8_t)harness_random(h);
	inside->segment = (struct segment){ .va = HARNESS_CODE_PAGE,
		                            .size = PAGE,
		                            .bytes = { inside->emulated + HARNESS_CODE_PAGE, PAGE },
		                            .executable = true };
	inside->binary = (struct binary){ .cpu = cpu->cpu,
		                          .pointer_size = cpu->pointer_size,
		                          .segments = &inside->segment,
		                          .segment_count = 1 };
	inside->interpreter = (struct interpreter){ .registers = h->expected,
		                                    .memory = inside->interpreted,
		                                    .memory_marks = inside->marks,
		                                    .memory_size = HARNESS_MEMORY_SIZE,
		                                    .step_limit = STEP_LIMIT };
	must(uc_open(cpu->arch, cpu->mode, &h->uc));
	if (cpu->model)
		must(uc_ctl_set_cpu_model(h->uc, cpu->model));
	map(h, 0, HARNESS_CODE_PAGE, UC_PROT_READ | UC_PROT_WRITE);
	map(h, HARNESS_CODE_PAGE, HARNESS_CODE_PAGE + PAGE, UC_PROT_READ | UC_PROT_EXEC);
	map(h, HARNESS_CODE_PAGE + PAGE, HARNESS_MEMORY_SIZE, UC_PROT_READ | UC_PROT_WRITE);
	must(uc_hook_add(h->uc, &hook, UC_HOOK_BLOCK, on_block, h, 1, 0));
	if (cpu->set_up)
		cpu->set_up(h->uc);
	must(uc_context_alloc(h->uc, &inside->clean));
	must(uc_context_save(h->uc, inside->clean));
	return h;
}

void harness_close(struct harness *h)
{
	uc_context_free(h->inside->clean);
	uc_close(h->uc);
	interpreter_deinit(&h->inside->interpreter);
	lifted_deinit(&h->lifted);
	buffer_deinit(&h->report);
	free(h->inside);
	free(h);
}

static uint64_t random_lanes(struct harness *h, uint64_t kind)
{
	if (kind == 0)
		return harness_random_integer(h);
	if (kind == 1)
		return harness_random_real(h, 8);
	uint64_t low = harness_random_real(h, 4);

	return low | harness_random_real(h, 4) << 32;
}

/* After the first attempt, the integers are pointers and small indexes. */
static void choose_state(struct harness *h, unsigned attempt)
{
	uint64_t lane_kind = harness_random(h) % 4;

	HARNESS_EACH_REGISTER (h, row, i) {
		uint64_t choice = harness_random(h);
		uint64_t pointer =
			HARNESS_POINTER + (choice >> 8) % PAGE * (choice & 2 ? 16 : 1) % PAGE;
		struct cell *cell = &h->start[i];

		if (row->role == HARNESS_FLAGS) {
			h->inside->start_flags[i] = choice & h->cpu->flag_bits;
			*cell = cell_of(h->cpu->conditions_of(h->inside->start_flags[i]));
		} else if (row->role == HARNESS_VECTOR) {
			struct cell high = cell_of(random_lanes(h, lane_kind));

			*cell = cell_of(random_lanes(h, row->size == 8 ? 1 : lane_kind));
			memcpy(cell->bytes + 8, high.bytes, 8);
		} else if (row->role == HARNESS_STACK) {
			*cell = cell_of(pointer & ~15U);
		} else if (attempt) {
			*cell = cell_of(choice & 1 ? pointer : (choice >> 8) % 64);
		} else {
			*cell = cell_of(harness_random_integer(h) & ir_mask(row->size));
		}
	}
	if (h->prepare)
		h->prepare(h);
	memcpy(h->expected, h->start, sizeof(h->start));
}

/* Makes the interpreter's memory equal to Unicorn's again. */
static void forget_stores(struct harness_inside *inside)
{
	size_t start = inside->interpreter.written_start;
	size_t size = inside->interpreter.written_end - start;

	memcpy(inside->interpreted + start, inside->emulated + start, size);
	memset(inside->marks + start, BYTE_KNOWN, size);
}

/* False if the run cannot be compared. */
static bool interpret(struct harness *h, enum interpreter_end *end)
{
	struct interpreter *in = &h->inside->interpreter;

	*end = interpreter_run(in, &h->lifted);
	if (*end > INTERPRETER_TRAPPED ||
	    (in->written_end > HARNESS_CODE_PAGE && in->written_start < HARNESS_CODE_PAGE + PAGE))
		return false;
	if (*end == INTERPRETER_TRAPPED) {
		h->expected_next = HARNESS_CODE + h->code.size + h->cpu->thumb;
		return true;
	}
	h->expected_next = cell_number(&in->result, h->cpu->pointer_size);
	return cell_is_known(&in->result, h->cpu->pointer_size) && !is_in_code(h, h->expected_next);
}

/* False if Unicorn raised an exception. */
static bool emulate(struct harness *h)
{
	struct harness_inside *inside = h->inside;

	must(uc_context_restore(h->uc, inside->clean));
	HARNESS_EACH_REGISTER (h, row, i) {
		struct cell cell =
			row->role == HARNESS_FLAGS ? cell_of(inside->start_flags[i]) : h->start[i];

		if (row->unicorn)
			must(uc_reg_write(h->uc, row->unicorn + (int)(i - row->first), cell.bytes));
	}
	if (h->cpu->write_rest)
		h->cpu->write_rest(h);
	inside->blocks = 0;
	inside->was_stopped = false;
	must(uc_ctl_remove_cache(h->uc, (uint64_t)HARNESS_CODE_PAGE,
	                         (uint64_t)HARNESS_CODE_PAGE + PAGE));
	uc_err error = uc_emu_start(h->uc, HARNESS_CODE + h->cpu->thumb,
	                            HARNESS_CODE + h->code.size, 0, 0);

	memset(h->actual, 0, sizeof(h->actual));
	HARNESS_EACH_REGISTER (h, row, i)
		if (row->unicorn)
			must(uc_reg_read(h->uc, row->unicorn + (int)(i - row->first),
			                 h->actual[i].bytes));
	h->actual_next = 0;
	must(uc_reg_read(h->uc, h->cpu->pc, &h->actual_next));
	if (inside->was_stopped)
		h->actual_next = inside->stopped_at;
	if (h->cpu->read_rest)
		h->cpu->read_rest(h);
	if (error == UC_ERR_READ_UNMAPPED || error == UC_ERR_WRITE_UNMAPPED ||
	    error == UC_ERR_WRITE_PROT)
		buffer_printf(&h->report, "Unicorn: %s\n", uc_strerror(error));
	return error == UC_ERR_OK || error == UC_ERR_FETCH_UNMAPPED || error == UC_ERR_FETCH_PROT;
}

static void report_bytes(struct harness *h, const char *name, const uint8_t *bytes, size_t size)
{
	buffer_text(&h->report, name);
	while (size--)
		buffer_hex_lower(&h->report, bytes[size], 2);
}

static void compare_conditions(struct harness *h, unsigned i)
{
	unsigned actual = h->cpu->conditions_of((uint32_t)cell_number(&h->actual[i], 4));

	for (unsigned condition = 0; condition <= IR_NO_PARITY; condition++) {
		bool holds = actual >> condition & 1;
		bool is_compared = (actual >> (condition & ~1U) & 3) &&
		                   !(h->ignored_conditions >> condition & 1);

		if (is_compared && cell_is_known(&h->expected[i], IR_FLAGS_SIZE) &&
		    cell_test(&h->expected[i], condition, h->cpu->orders[condition]) != holds)
			buffer_printf(&h->report, "r%u: condition %u is %d in Unicorn\n", i,
			              condition, holds);
	}
}

static void compare_memory(struct harness *h)
{
	struct harness_inside *inside = h->inside;
	size_t start = inside->interpreter.written_start;

	if (!bytes_allow(inside->interpreted + start, inside->marks + start,
	                 inside->emulated + start, inside->interpreter.written_end - start))
		buffer_printf(&h->report, "what is stored from 0x%zx on differs\n", start);
	forget_stores(inside);
	if (memcmp(inside->interpreted, inside->emulated, HARNESS_MEMORY_SIZE) != 0)
		buffer_text(&h->report, "Unicorn stores elsewhere\n");
}

static void compare(struct harness *h)
{
	uint64_t thumb_bit = h->cpu->cpu == CPU_ARM && !(h->actual_next & 1);

	HARNESS_EACH_REGISTER (h, row, i) {
		const struct cell *expected = &h->expected[i];

		if (row->role == HARNESS_FLAGS) {
			compare_conditions(h, i);
		} else if (!bytes_allow(expected->bytes, expected->marks, h->actual[i].bytes,
		                        row->size)) {
			buffer_printf(&h->report, "r%u:", i);
			report_bytes(h, " lifted ", expected->bytes, row->size);
			report_bytes(h, ", Unicorn ", h->actual[i].bytes, row->size);
			buffer_char(&h->report, '\n');
		}
	}
	if ((h->expected_next & ~thumb_bit) != h->actual_next)
		buffer_printf(&h->report, "goes on at 0x%" PRIx64 ", in Unicorn at 0x%" PRIx64 "\n",
		              h->expected_next, h->actual_next);
	compare_memory(h);
}

static enum harness_outcome run_both(struct harness *h)
{
	struct harness_inside *inside = h->inside;
	enum harness_outcome outcome = h->lifted.unknown_count ? HARNESS_UNKNOWN : HARNESS_SAME;
	enum interpreter_end end;

	for (unsigned attempt = 0;; attempt++) {
		choose_state(h, attempt);
		if (interpret(h, &end))
			break;
		forget_stores(inside);
		if (attempt == ATTEMPTS)
			return outcome == HARNESS_UNKNOWN ? outcome : HARNESS_SKIPPED;
	}
	if (!emulate(h)) {
		if (!h->lifted.instruction_count || outcome == HARNESS_UNKNOWN)
			h->report.size = 0;
		outcome = h->lifted.instruction_count ? HARNESS_REFUSED : HARNESS_UNDECODED;
	} else if (!h->lifted.instruction_count) {
		buffer_text(&h->report, "Unicorn runs what the lifter takes for no instruction\n");
	} else if (end == INTERPRETER_TRAPPED && inside->interpreter.last->detail != IR_TRAP_LOST) {
		buffer_text(&h->report, "Unicorn does not trap\n");
	} else {
		compare(h);
	}
	forget_stores(inside);
	if (h->report.size || outcome > HARNESS_UNKNOWN)
		memcpy(inside->interpreted, inside->emulated, HARNESS_MEMORY_SIZE);
	return h->report.size ? HARNESS_DIFFERENT : outcome;
}

static void report_case(struct harness *h)
{
	bool is_read[HARNESS_REGISTERS] = { 0 };

	buffer_text(&h->report, "code:");
	for (size_t i = 0; i < h->code.size; i++)
		buffer_printf(&h->report, " %02x", h->code.data[i]);
	buffer_char(&h->report, '\n');
	for (size_t i = 0; i < h->lifted.ops.count; i++) {
		const struct ir_op *op = &h->lifted.ops.items[i];

		if (op->code != IR_GET || op->number >= HARNESS_REGISTERS || is_read[op->number])
			continue;
		is_read[op->number] = true;
		buffer_printf(&h->report, "r%" PRIu64, op->number);
		report_bytes(h, " starts as ", h->start[op->number].bytes, IR_REGISTER_SIZE);
		buffer_char(&h->report, '\n');
	}
	lifted_print(&h->lifted, &h->report);
}

enum harness_outcome harness_run(struct harness *h, struct span code)
{
	struct harness_inside *inside = h->inside;
	enum harness_outcome outcome = HARNESS_DIFFERENT;
	ir_ref at;

	assert(code.size && code.size <= HARNESS_CODE_PAGE + PAGE - HARNESS_CODE);
	memcpy(inside->emulated + HARNESS_CODE, code.data, code.size);
	memcpy(inside->interpreted + HARNESS_CODE, code.data, code.size);
	h->code = (struct span){ inside->emulated + HARNESS_CODE, code.size };
	h->report.size = 0;
	lift_function(&h->lifted, &inside->binary,
	              (struct lift_body){
			      .start = HARNESS_CODE, .bytes = h->code, .thumb = h->cpu->thumb },
	              NULL);
	const char *broken = lifted_verify(&h->lifted, &at);

	if (broken)
		buffer_printf(&h->report, "at operation %u, %s\n", at, broken);
	else
		outcome = run_both(h);
	if (outcome == HARNESS_DIFFERENT)
		report_case(h);
	h->counts[outcome]++;
	return outcome;
}
