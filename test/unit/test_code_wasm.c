/* The sites of WebAssembly code, and its instruction decoder. */
#include "binary/wasm/wasm.h"
#include "code.h"
#include "code/wasm/instruction.h"

/*
 * Function 0 is an import that takes two numbers. Function 1 takes one, returns one, and has the
 * pointer 1. Function 2 holds the code under test.
 */
static void assert_module(const char *import_name, struct span code, const char *expected)
{
	BUFFER_LOCAL(module, 256);
	struct binary *binary;
	struct error err;
	struct wasm_body body;
	size_t name_size = strlen(import_name);

	buffer_span(&module, BYTES("\0asm\1\0\0\0"
	                           "\1\x0b\2\x60\2\x7f\x7f\0\x60\1\x7f\1\x7f"));
	buffer_printf(&module, "\2%c\1\1a%c%s", (int)name_size + 6, (int)name_size, import_name);
	buffer_span(&module, BYTES("\0\0"
	                           "\3\3\2\1\1"
	                           "\x09\7\1\0\x41\1\x0b\1\1"));
	buffer_printf(&module, "\x0a%c\2\4", (int)code.size + 8);
	buffer_span(&module, BYTES("\0\x20\0\x0b"));
	buffer_char(&module, (char)(code.size + 1));
	buffer_char(&module, 0);
	buffer_span(&module, code);
	assert_true(binary_open(buffer_since(&module, 0), &(struct binary_options){ 0 }, &binary,
	                        &err));
	assert_true(wasm_function_body(binary, 2, &body));
	assert_function(binary, (struct function){ .key = 2 },
	                (struct lift_body){ .start = body.offset, .bytes = body.bytes }, expected);
	binary_close(binary);
}

TEST(an_address_may_be_in_the_offset)
{
	static const char code[] = "\x41\x80\x20"   /* 1  i32.const 0x1000 */
				   "\x28\2\4"       /* 4  i32.load offset=4 */
				   "\x41\0"         /* 7  i32.const 0 */
				   "\x28\2\x80\x40" /* 9  i32.load offset=0x2000 */
				   "\x10\0";        /* d  call 0 */

	assert_module("f", BYTES(code), "4 load 1004; 9 load 2000; d arg *1004; d call 0; ");
}

TEST(a_constant_in_a_sum_is_no_address)
{
	static const char code[] = "\x20\0"       /* local.get 0 */
				   "\x41\x80\x20" /* i32.const 0x1000 */
				   "\x6a"         /* i32.add */
				   "\x28\2\0";    /* i32.load */

	assert_module("f", BYTES(code), "");
}

TEST(an_argument_waits_under_a_block)
{
	static const char code[] = "\x41\5"  /* 1  i32.const 5 */
				   "\2\x7f"  /* 3  block (result i32) */
				   "\x41\6"  /* 5  i32.const 6 */
				   "\x10\1"  /* 7  call 1 */
				   "\x0b"    /* 9  end */
				   "\x10\0"; /* a  call 0 */

	assert_module("f", BYTES(code), "7 arg 6; 7 call 1; a arg 5; a call 0; ");
}

TEST(a_local_outlives_its_block)
{
	static const char code[] = "\2\x40"       /* 1  block */
				   "\x41\x80\x20" /* 3  i32.const 0x1000 */
				   "\x21\0"       /* 6  local.set 0 */
				   "\x20\0"       /* 8  local.get 0 */
				   "\x28\2\0"     /* a  i32.load */
				   "\x1a\x0b"     /* d  drop, end */
				   "\x20\0"       /* f  local.get 0 */
				   "\x28\2\0";    /* 11 i32.load */

	assert_module("f", BYTES(code), "a load 1000; 11 load 1000; ");
}

TEST(an_invoke_is_the_call_that_it_stands_for)
{
	struct span call_alone = BYTES("\x41\1\x41\7" /* 1  i32.const 1, i32.const 7 */
	                               "\x10\0");     /* 5  call 0 */

	assert_module("invoke_vi", call_alone, "5 arg 7; 5 call 1; ");
	assert_module("b", call_alone, "5 arg 1; 5 call 0; ");
}

TEST(bad_bytes_end_the_reading)
{
	assert_module("f", BYTES("\x20\0\x10\1\xff\x10\1"), "3 call 1; ");
	assert_module("f", BYTES("\x20\0\x10\1\x10\3\x10\1"), "3 call 1; ");
	assert_module("f", BYTES("\x20\0\x10\1\x0b\x0b\x0e\xff\xff\xff\xff\x0f\x10\1"),
	              "3 call 1; ");
}

TEST(immediates_are_not_instructions)
{
	static const char code[] = "\x43\x10\1\x10\1"                       /* f32.const */
				   "\x0e\2\x10\1\x10"                       /* br_table */
				   "\xfc\x0a\0\0"                           /* memory.copy */
				   "\xfd\x0c\x10\1..............\xfd\xae\1" /* v128.const, add */
				   "\xfd\x54\0\x10\1"                       /* v128.load8_lane */
				   "\xfe\x10\2\x10"                         /* i32.atomic.load */
				   "\x1f\x40\2\0\x10\1\2\x10"               /* try_table */
				   "\x42\x7f";                              /* i64.const -1 */
	static const uint32_t opcodes[] = { 0x43,     0x0e,     0xfc000a, 0xfd000c, 0xfd00ae,
		                            0xfd0054, 0xfe0010, 0x1f,     0x42 };
	struct reader reader = reader_at(BYTES(code), 0);
	struct wasm_instruction instruction;

	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++) {
		assert_true(wasm_instruction_read(&reader, &instruction));
		assert_int_equal(instruction.opcode, opcodes[i]);
	}
	assert_int_equal(instruction.first, -1);
	assert_false(wasm_instruction_read(&reader, &instruction));
}

TEST(a_cut_instruction_is_not_reported)
{
	assert_module("f", BYTES("\x41\x80\x20\x28\2"), "");
	assert_module("f", BYTES("\x20\0\x10\1\x10\x80"), "3 call 1; ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_address_may_be_in_the_offset),
		cmocka_unit_test(a_constant_in_a_sum_is_no_address),
		cmocka_unit_test(an_argument_waits_under_a_block),
		cmocka_unit_test(a_local_outlives_its_block),
		cmocka_unit_test(an_invoke_is_the_call_that_it_stands_for),
		cmocka_unit_test(bad_bytes_end_the_reading),
		cmocka_unit_test(immediates_are_not_instructions),
		cmocka_unit_test(a_cut_instruction_is_not_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
