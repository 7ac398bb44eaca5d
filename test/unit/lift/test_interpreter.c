/* The verifier, the printer and the interpreter, on operations that are written here. */
#include "../unit.h"
#include "code/cpu/emit.h"
#include "code/ir/interpreter.h"
#include "code/ir/lifted.h"

enum {
	SWITCH_AT = 1,
	DIVIDE_AT = 3,
	STORE_AT = 4,
	RETURN_AT = 5,
	TRAP_AT = 6
};

/* Traps if r0 is above 1. Otherwise it stores 12 / r0 at r0 + 4, and returns that. */
static struct lifted sample(void)
{
	struct lifted lifted = { .register_count = 1 };
	struct emitter e = { .out = &lifted };
	uint32_t divide = emit_new_label(&e);
	uint32_t trap = emit_new_label(&e);
	uint32_t list = emit_new_list(&e);
	ir_ref value = emit_get(&e, 0, 0, 4);

	emit_list_add(&e, list, divide);
	emit_list_add(&e, list, divide);
	emit_list_add(&e, list, trap);
	emit(&e, IR_SWITCH, 0, 0, value, list, 0);
	emit_place(&e, divide);
	ir_ref quotient = emit_signed(&e, IR_DIVIDE, emit_constant(&e, 4, 12), value);

	emit_store(&e, value, 4, quotient);
	emit(&e, IR_RETURN, 0, 0, quotient, IR_NONE, 0);
	emit_place(&e, trap);
	emit_trap(&e, IR_TRAP_INSTRUCTION);
	return lifted;
}

TEST(operations_are_printed_one_on_a_line)
{
	struct lifted lifted = sample();
	BUFFER_LOCAL(text, 256);

	lifted_print(&lifted, &text);
	assert_written(&text, "   0  %0 = get.4 r0\n"
	                      "   0  switch %0 L0 L0 L1\n"
	                      "L0:\n"
	                      "   0  %2 = constant.4 0xc\n"
	                      "   0  %3 = divide.4 signed %2 %0\n"
	                      "   0  store.4 %0 %3 +4\n"
	                      "   0  return %3\n"
	                      "L1:\n"
	                      "   0  trap instruction\n");
	lifted_deinit(&lifted);
}

#define assert_broken(change, position, rule)                           \
	do {                                                            \
		struct lifted lifted = sample();                        \
		ir_ref at;                                              \
		assert_null(lifted_verify(&lifted, &at));               \
		lifted.change;                                          \
		assert_string_equal(lifted_verify(&lifted, &at), rule); \
		assert_int_equal(at, position);                         \
		lifted_deinit(&lifted);                                 \
	} while (0)

TEST(the_first_broken_rule_is_named)
{
	assert_broken(ops.items[DIVIDE_AT].b = DIVIDE_AT, DIVIDE_AT,
	              "an operand is no earlier value");
	assert_broken(ops.items[RETURN_AT].a = STORE_AT, RETURN_AT,
	              "an operand is no earlier value");
	assert_broken(ops.items[TRAP_AT].a = 0, TRAP_AT, "there is an operand too many");
	assert_broken(ops.items[0].size = 8, DIVIDE_AT, "a size does not fit the operation");
	assert_broken(ops.items[0].detail = 13, 0, "the detail does not fit the operation");
	assert_broken(register_count = 0, 0, "there is no such register");
	assert_broken(labels.items[1] = IR_NONE, SWITCH_AT, "a label is not placed");
	assert_broken(lists.count--, SWITCH_AT, "a list is out of range");
	assert_broken(is_cut = true, 0, "the operations are cut short");
}

TEST(a_run_tells_known_results_from_open_ones)
{
	struct lifted lifted = sample();
	struct cell r0 = cell_of(1);
	uint8_t memory[9] = { 0 };
	uint8_t marks[9] = { 0 };
	struct interpreter in = { .registers = &r0,
		                  .memory = memory,
		                  .memory_marks = marks,
		                  .memory_size = 9,
		                  .step_limit = 10 };

	assert_int_equal(interpreter_run(&in, &lifted), INTERPRETER_RETURNED);
	assert_int_equal(cell_number(&in.result, 4), 12);
	assert_int_equal(memory[5], 12);
	in.memory_size = 8;
	assert_int_equal(interpreter_run(&in, &lifted), INTERPRETER_FAULTED);
	r0 = cell_of(0);
	assert_int_equal(interpreter_run(&in, &lifted), INTERPRETER_RETURNED);
	assert_false(cell_is_known(&in.result, 4));
	assert_int_equal(marks[4], BYTE_UNSPECIFIED);
	r0 = cell_of(77);
	assert_int_equal(interpreter_run(&in, &lifted), INTERPRETER_TRAPPED);
	interpreter_deinit(&in);
	lifted_deinit(&lifted);
}

TEST(a_computed_nan_allows_any_nan_and_nothing_else)
{
	struct cell nan = cell_of(0x7fc00000);
	struct cell other_nan = cell_of(0xffc00001);
	struct cell infinity = cell_of(0x7f800000);

	assert_false(bytes_allow(nan.bytes, nan.marks, other_nan.bytes, 4));
	memset(nan.marks, BYTE_FLOAT_NAN, 4);
	assert_true(bytes_allow(nan.bytes, nan.marks, other_nan.bytes, 4));
	assert_false(bytes_allow(nan.bytes, nan.marks, infinity.bytes, 4));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operations_are_printed_one_on_a_line),
		cmocka_unit_test(the_first_broken_rule_is_named),
		cmocka_unit_test(a_run_tells_known_results_from_open_ones),
		cmocka_unit_test(a_computed_nan_allows_any_nan_and_nothing_else),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
