/* Runs functions in which chosen calls throw, and checks which calls follow. */
#include "../unwind_stage.h"
#include "code/cpu/registers.h"
#include "code/ir/interpreter.h"
#include "code/ir/lifted.h"

/* Callees are named by letter. D is the DESTRUCTOR, and N never returns. */
#define CALLEE(letter) (CODE + 0x800 + ((letter) - 'A') * 0x10)

enum {
	COPIED = CODE + 0x300,
	STACK = 0x4800,
	MSVC_FRAME = STACK - 0x48,
	KEPT_VALUE = 0x77,
};

struct trial {
	const char *throwing;
	struct buffer *calls;
};

static enum lift_treatment treat_call(void *context, uint64_t target, struct lift_body *ret)
{
	(void)context;
	*ret = (struct lift_body){ .start = COPIED, .bytes = { image.bytes + COPIED, 0x20 } };
	if (target == CALLEE('N'))
		return LIFT_CALL_FOR_GOOD;
	return target == COPIED ? LIFT_COPY : LIFT_CALL;
}

static bool is_x86(void)
{
	return binary.cpu == CPU_X86 || binary.cpu == CPU_X86_64;
}

/* Notes the callee and, with MSVC, an argument that points into the frame. */
static bool call(struct interpreter *in, const struct lifted *lifted, const struct ir_op *op,
                 struct cell *ret)
{
	struct trial *trial = in->context;
	char letter =
		(char)('A' +
	               (cell_number(&in->values.items[op->a], image.word) - CALLEE('A')) / 0x10);
	uint64_t object = cell_number(&in->registers[X86_CX], 8) - MSVC_FRAME;

	(void)lifted;
	*ret = cell_of(0);
	buffer_char(trial->calls, letter);
	if (binary.format == BINARY_PE && object < STACK - MSVC_FRAME)
		buffer_printf(trial->calls, "[%x]", (unsigned)object);
	buffer_char(trial->calls, ' ');
	in->threw = strchr(trial->throwing, letter);
	in->registers[X86_CX] = cell_of(0);
	if (is_x86())
		in->registers[X86_SP] =
			cell_of(cell_number(&in->registers[X86_SP], image.word) + image.word);
	return true;
}

static void lift(struct lifted *lifted)
{
	struct lift_advice advice = { .treat_call = treat_call };
	struct lift_body body = { .start = CODE,
		                  .bytes = { image.bytes + CODE, 0x40 },
		                  .thumb = binary.cpu == CPU_ARM };
	ir_ref at;

	if (lift_unsupported_reason(&binary))
		skip();
	lift_function(lifted, &binary, body, &advice);
	assert_null(lifted_verify(lifted, &at));
}

/* A function that returns must have kept the stack pointer and a register that calls keep. */
static void assert_calls(const char *throwing, const char *expected)
{
	static uint8_t memory[STACK + 0x100], marks[sizeof(memory)];
	struct cell registers[ARM64_REGISTER_COUNT] = { 0 };
	struct lifted lifted = { 0 };
	BUFFER_LOCAL(calls, 64);
	struct trial trial = { throwing, &calls };
	struct interpreter in = { .registers = registers,
		                  .memory = memory,
		                  .memory_marks = marks,
		                  .memory_size = sizeof(memory),
		                  .step_limit = 1000,
		                  .call = call,
		                  .context = &trial };
	unsigned stack = binary.cpu == CPU_ARM ? ARM32_STACK : ARM64_STACK;
	unsigned kept = binary.cpu == CPU_ARM64 ? 19 : X86_SI;

	if (is_x86())
		stack = X86_SP;
	lift(&lifted);
	registers[stack] = cell_of(STACK);
	registers[kept] = cell_of(KEPT_VALUE);
	if (interpreter_run(&in, &lifted) == INTERPRETER_RETURNED) {
		buffer_text(&calls, "return");
		assert_int_equal(cell_number(&registers[stack], image.word),
		                 STACK + is_x86() * image.word);
		assert_int_equal(cell_number(&registers[kept], image.word), KEPT_VALUE);
	} else {
		assert_int_equal(in.last->code, IR_TRAP);
		buffer_text(&calls, in.last->detail == IR_TRAP_LOST ? "lost" : "trap");
	}
	interpreter_deinit(&in);
	lifted_deinit(&lifted);
	assert_written(&calls, expected);
}

static unsigned count_ops(enum ir_code code, uint32_t site)
{
	struct lifted lifted = { 0 };
	unsigned count = 0;

	lift(&lifted);
	for (size_t i = 0; i < lifted.ops.count; i++)
		count += lifted.ops.items[i].code == code && lifted.ops.items[i].site == site;
	lifted_deinit(&lifted);
	return count;
}

static void put_arm64_call(uint64_t target)
{
	PUT(&image, 4, 0x94000000 | (target - image.at) / 4);
}

static void put_x86_transfer(uint8_t opcode, uint64_t target)
{
	PUT(&image, 1, opcode);
	put_distance(target - 4);
}

static void put_x86_call(uint64_t target)
{
	put_x86_transfer(0xe8, target);
}

TEST(a_pad_is_reached_from_copies_and_from_calls_that_never_return)
{
	stage_init(CPU_ARM64, BINARY_ELF);
	put_frames(BYTES(""));
	PUT_TEXT_AT(&image, AREA, "\xff\xff\1\4\x08\x08\x10\0");
	eh_frame_use_header(&binary, TABLES);
	PUT_AT(&image, CODE, 4, 0xa9bf7bfd); /* stp x29, x30, [sp, #-16]! */
	put_arm64_call(CALLEE('A'));
	put_arm64_call(COPIED);
	put_arm64_call(CALLEE('N'));
	put_arm64_call(CALLEE('C'));
	PUT(&image, 4, 0xa8c17bfd, 0xd65f03c0);            /* ldp; ret */
	PUT_AT(&image, COPIED, 4, 0xa9bf7bf3, 0xd28000f3); /* stp x19, x30; mov x19, #7 */
	put_arm64_call(CALLEE('B'));
	PUT(&image, 4, 0xa8c17bf3, 0x14000000 | (CALLEE('E') - (COPIED + 16)) / 4); /* ldp; b */

	assert_calls("", "A B E N trap");
	assert_calls("N", "A B E N C return");
	assert_calls("B", "A B C return");
	assert_calls("E", "A B E C return");
	assert_int_equal(count_ops(IR_THREW, 4), 0);
	assert_int_equal(count_ops(IR_UNKNOWN, 0x10), 2);
	assert_int_equal(count_ops(IR_CALL, 0x10), 1);
}

TEST(a_thumb_call_at_the_end_of_a_range_has_its_pad)
{
	stage_init(CPU_ARM, BINARY_ELF);
	PUT_AT(&image, TABLES, 4, (CODE - TABLES) & INT32_MAX, AREA - 8 - (TABLES + 4));
	PUT_TEXT_AT(&image, AREA, "\xff\xff\1\4\2\4\x08\0");
	functions_use_exidx(&binary, TABLES, 8);
	/* push {r4, lr}; bl A; pop {r4, pc}; bl C; pop {r4, pc} */
	PUT_AT(&image, CODE, 2, 0xb510, 0xf000, 0xf800 | (CALLEE('A') - (CODE + 6)) / 2, 0xbd10);
	PUT(&image, 2, 0xf000, 0xf800 | (CALLEE('C') - (CODE + 12)) / 2, 0xbd10);

	assert_calls("", "A return");
	assert_calls("A", "A C return");
}

TEST(a_pad_finds_pushed_arguments_popped)
{
	stage_init(CPU_X86, BINARY_ELF);
	put_frames(BYTES("\x0e\4\x85\2\x42\x2e\4\x45\x2e\0"));
	PUT_TEXT_AT(&image, AREA, "\xff\xff\1\4\2\5\x0b\0");
	eh_frame_use_header(&binary, TABLES);
	PUT_TEXT_AT(&image, CODE, "\x6a\1"); /* push 1 */
	put_x86_call(CALLEE('A'));
	PUT_TEXT(&image, "\x83\xc4\4\xc3"); /* add esp, 4; ret */
	put_x86_call(CALLEE('C'));
	PUT_TEXT(&image, "\xc3");

	assert_calls("", "A return");
	assert_calls("A", "A C return");
}

static void put_msvc_code(void)
{
	PUT_TEXT_AT(&image, CODE, "\x53\x48\x83\xec\x40"); /* push rbx; sub rsp, 0x40 */
	put_x86_call(CALLEE('A'));
	put_x86_call(CALLEE('B'));
	put_x86_call(CALLEE('C'));
	PUT_TEXT(&image, "\x90\x48\x83\xc4\x40\x5b\xc3"); /* nop; add rsp, 0x40; pop rbx; ret */
	put_x86_call(CALLEE('E'));
	PUT_TEXT(&image, "\xeb\xf3"); /* back to the `add` */

	PUT_TEXT_AT(&image, CLEAN_UP, "\x48\x8d\x4a\x28"); /* lea rcx, [rdx + 0x28] */
	put_x86_transfer(0xe9, CALLEE('F'));
	PUT_TEXT_AT(&image, DESTROYING_FUNCLET, "\x48\x8d\x4a\x20");
	put_x86_transfer(0xe9, DESTRUCTOR);

	/* push rbp; sub rsp, 0x20; xor rsi, rsi; lea rcx, [rdx + 0x30] */
	PUT_TEXT_AT(&image, CATCH, "\x55\x48\x83\xec\x20\x48\x31\xf6\x48\x8d\x4a\x30");
	put_x86_call(CALLEE('G'));
	PUT_TEXT(&image, "\x48\x8d\x05"); /* lea rax */
	put_distance(CONTINUATION - 4);
	PUT_TEXT(&image, "\x48\x83\xc4\x20\x5d\xc3");
}

static void check_funclets(void)
{
	put_msvc_code();
	assert_calls("", "A B C return");
	assert_calls("B", "A B D[20] F[28] trap");
	assert_calls("C", "A B C G[30] E return");
	assert_calls("CG", "A B C G[30] D[20] F[28] trap");
	assert_int_equal(count_ops(IR_THREW, 5), 0);
	assert_int_equal(count_ops(IR_CALL, CLEAN_UP + 4 - CODE), 1);
	assert_int_equal(count_ops(IR_CALL, CATCH + 12 - CODE), 1);
	assert_int_equal(count_ops(IR_UNKNOWN, CATCH - CODE), 2); /* the exception, and its end */
}

TEST(funclets_run_in_place)
{
	put_plain_tables();
	check_funclets();
	put_compressed_tables();
	check_funclets();
}

TEST(a_funclet_that_catches_for_itself_is_cut)
{
	struct lifted lifted = { 0 };

	put_compressed_tables();
	put_msvc_code();
	if (lift_unsupported_reason(&binary))
		skip();
	PUT_AT(&image, TABLES + 20, 4, FRAMES);
	PUT_AT(&image, RANGES, 1, 1 * 2, 0, 3 * 2);
	lift_function(&lifted, &binary,
	              (struct lift_body){ .start = CODE, .bytes = { image.bytes + CODE, 0x40 } },
	              NULL);
	assert_true(lifted.is_cut);
	assert_in_range(lifted.ops.count, 1, 10000);
	lifted_deinit(&lifted);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pad_is_reached_from_copies_and_from_calls_that_never_return),
		cmocka_unit_test(a_thumb_call_at_the_end_of_a_range_has_its_pad),
		cmocka_unit_test(a_pad_finds_pushed_arguments_popped),
		cmocka_unit_test(funclets_run_in_place),
		cmocka_unit_test(a_funclet_that_catches_for_itself_is_cut),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
