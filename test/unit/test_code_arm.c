/* The sites of 32-bit ARM and Thumb code, and its stubs. */
#include "code.h"

static void assert_thumb(struct span code, const char *expected)
{
	assert_native(stage_set(CPU_ARM, BINARY_ELF, code), code, true, expected);
}

TEST(literals_are_added_to_the_program_counter)
{
	static const char code[] = "\x0c\x00\x9f\xe5"  /*  0  ldr r0, 3f */
				   "\x00\x00\x9f\xe7"  /*  4  1: ldr r0, [pc, r0] */
				   "\x08\x10\x9f\xe5"  /*  8  ldr r1, 4f */
				   "\x01\x10\x8f\xe0"  /*  c  2: add r1, pc, r1 */
				   "\x34\xff\x2f\xe1"  /* 10  blx r4 */
				   "\xf4\x2f\x00\x00"  /* 14  3: .word got - 1b - 8 */
				   "\xfc\x3f\x00\x00"; /* 18  4: .word slot - 2b - 8 */

	assert_sites(CPU_ARM, BYTES(code),
	             "4 load 4000; 4 address 5010; c address 5010; 14 data 4; 18 data 4; ");
}

TEST(a_literal_is_not_an_instruction)
{
	static const char code[] = "\x00\x00\x9f\xe5"  /*  0  ldr r0, 1f */
				   "\xfd\x01\x00\xeb"  /*  4  bl far */
				   "\xfc\x01\x00\xeb"; /*  8  1: .word 0xeb0001fc */

	assert_sites(CPU_ARM, BYTES(code), "4 arg eb0001fc; 4 call 1800; 8 data 4; ");
}

TEST(old_code_adds_literals_to_the_got)
{
	static const char code[] = "\x0c\x40\x9f\xe5"  /*  0  ldr r4, 2f */
				   "\x04\x40\x8f\xe0"  /*  4  1: add r4, pc, r4 */
				   "\x08\x30\x9f\xe5"  /*  8  ldr r3, 3f */
				   "\x03\x30\x94\xe7"  /*  c  ldr r3, [r4, r3] */
				   "\x1e\xff\x2f\xe1"  /* 10  bx lr */
				   "\x04\x30\x00\x00"  /* 14  2: .word got + 16 - 1b - 8 */
				   "\xf0\xff\xff\xff"; /* 18  3: .word -16 */

	assert_sites(CPU_ARM, BYTES(code), "c load 4000; c address 5010; 14 data 4; 18 data 4; ");
}

TEST(a_conditional_return_goes_on)
{
	static const char code[] = "\x10\x40\x05\xe3"  /*  0  movw r4, :lower16:slot */
				   "\x00\x40\x40\xe3"  /*  4  movt r4, :upper16:slot */
				   "\x10\x80\xbd\x08"  /*  8  popeq {r4, pc} */
				   "\x00\x00\x94\xe5"  /*  c  ldr r0, [r4] */
				   "\xfa\x01\x00\x1a"  /* 10  bne far */
				   "\x1e\xff\x2f\xe1"; /* 14  bx lr */

	assert_sites(CPU_ARM, BYTES(code), "c load 5010; 10 arg *5010; 10 call 1800; ");
}

TEST(a_jump_table_is_data)
{
	static const char code[] = "\x01\x00\x00\xe2"  /*  0  and r0, r0, #1 */
				   "\x04\x10\x8f\xe2"  /*  4  adr r1, 1f */
				   "\x00\x01\x91\xe7"  /*  8  ldr r0, [r1, r0, lsl #2] */
				   "\x01\xf0\x80\xe0"  /*  c  add pc, r0, r1 */
				   "\x08\x00\x00\x00"  /* 10  1: .word 8 */
				   "\x0c\x00\x00\x00"  /* 14  .word 12 */
				   "\x1e\xff\x2f\xe1"  /* 18  bx lr */
				   "\xf7\x01\x00\xea"; /* 1c  b far */

	assert_sites(CPU_ARM, BYTES(code), "10 data 4; 14 data 4; 1c call 1800; ");
}

TEST(thumb_forms_addresses_in_halves)
{
	static const char code[] = "\x42\xf6\xf4\x70"  /*  0  movw r0, :lower16:(got - 1f - 4) */
				   "\xc0\xf2\x00\x00"  /*  4  movt r0, :upper16:(got - 1f - 4) */
				   "\x78\x44"          /*  8  1: add r0, pc */
				   "\x00\x68"          /*  a  ldr r0, [r0] */
				   "\xd0\xf8\x00\x80"  /*  c  ldr.w r8, [r0] */
				   "\x41\x46"          /* 10  mov r1, r8 */
				   "\x4f\xf4\x7f\x32"  /* 12  mov.w r2, #0x3fc00 */
				   "\x00\xf0\xf3\xbb"; /* 16  b.w far */

	assert_thumb(BYTES(code), "8 address 4000; a load 4000; a address 5010; c load 5010; "
	                          "16 arg 5010; 16 call 1801; ");
}

TEST(thumb_skips_its_pool)
{
	static const char code[] = "\x00\x4c"          /*  0  ldr r4, 1f */
				   "\x01\xe0"          /*  2  b 2f */
				   "\x10\x50\x00\x00"  /*  4  .p2align 2; 1: .word slot */
				   "\x08\xbf"          /*  8  2: it eq */
				   "\x10\xbd"          /*  a  popeq {r4, pc} */
				   "\x60\x68"          /*  c  ldr r0, [r4, #4] */
				   "\x00\xf0\xf7\xfb"; /*  e  bl far */

	assert_thumb(BYTES(code), "4 data 4; c load 5014; e arg *5014; e call 1801; ");
}

TEST(thumb_follows_a_switch)
{
	static const char code[] = "\x45\xf2\x10\x04" /*  0  movw r4, :lower16:slot */
				   "\x01\x28"         /*  4  cmp r0, #1 */
				   "\x03\xd8"         /*  6  bhi 1f */
				   "\xdf\xe8\x00\xf0" /*  8  tbb [pc, r0] */
				   "\x01\x03"         /*  c  .byte 1, 3 */
				   "\x20\x68"         /*  e  ldr r0, [r4] */
				   "\x70\x47"         /* 10  1: bx lr */
				   "\x60\x68"         /* 12  ldr r0, [r4, #4] */
				   "\x70\x47";        /* 14  bx lr */

	assert_thumb(BYTES(code), "c data 2; e load 5010; 12 load 5014; ");
}

TEST(thumb_spills_addresses)
{
	static const char code[] = "\x44\xf2\x08\x00" /*  0  movw r0, #0x4008 */
				   "\x78\x44"         /*  4  add r0, pc */
				   "\xcd\xe9\x00\x00" /*  6  strd r0, r0, [sp] */
				   "\xa0\x47"         /*  a  blx r4 */
				   "\x01\x99"         /*  c  ldr r1, [sp, #4] */
				   "\x08\x68"         /*  e  ldr r0, [r1] */
				   "\x70\x47";        /* 10  bx lr */

	assert_thumb(BYTES(code), "4 address 5010; e load 5010; ");
}

TEST(thumb_has_vector_loads)
{
	static const char code[] = "\x45\xf2\x10\x04" /*  0  movw r4, :lower16:slot */
				   "\x66\xf9\xcf\x0a" /*  4  vld1.64 {d16, d17}, [r6] */
				   "\x20\x68"         /*  8  ldr r0, [r4] */
				   "\x44\xf9\xcd\x0a" /*  a  vst1.64 {d16, d17}, [r4]! */
				   "\x20\x68"         /*  e  ldr r0, [r4] */
				   "\x70\x47";        /* 10  bx lr */

	assert_thumb(BYTES(code), "8 load 5010; e load 5020; ");
}

TEST(a_veneer_is_not_part_of_the_function_before_it)
{
	static const char code[] = "\x02\x00\x00\xeb"  /*  0  bl 1f */
				   "\x00\xc8\x01\xe3"  /*  4  movw ip, #0x1800 */
				   "\x00\xc0\x40\xe3"  /*  8  movt ip, #0 */
				   "\x1c\xff\x2f\xe1"  /*  c  bx ip */
				   "\xf0\x00\xf0\xe7"; /* 10  1: udf #0 */

	assert_native(stage_set(CPU_ARM, BINARY_ELF, BYTES(code)), span_first(BYTES(code), 16),
	              false, "0 call 1010; ");
}

TEST(stubs_are_followed)
{
	static const char plt[] = "\x00\xc0\x8f\xe2"          /*  0  add ip, pc, #0 */
				  "\x03\xca\x8c\xe2"          /*  4  add ip, ip, #0x3000 */
				  "\x00\xf0\xbc\xe5";         /*  8  ldr pc, [ip, #0]! */
	static const char long_plt[] = "\x00\xc2\x8f\xe2"     /*  0  add ip, pc, #0, 4 */
				       "\x00\xc6\x8c\xe2"     /*  4  add ip, ip, #0, 12 */
				       "\x03\xca\x8c\xe2"     /*  8  add ip, ip, #0x3000 */
				       "\x00\xf0\xbc\xe5";    /*  c  ldr pc, [ip, #0]! */
	static const char veneer[] = "\xf1\xc7\x00\xe3"       /*  0  movw ip, #0x7f1 */
				     "\x00\xc0\x40\xe3"       /*  4  movt ip, #0 */
				     "\x0f\xc0\x8c\xe0"       /*  8  add ip, ip, pc */
				     "\x1c\xff\x2f\xe1";      /*  c  bx ip */
	static const char thumb_veneer[] = "\x40\xf2\xf4\x7c" /*  0  movw ip, #0x7f4 */
					   "\xc0\xf2\x00\x0c" /*  4  movt ip, #0 */
					   "\xfc\x44"         /*  8  add ip, pc */
					   "\x60\x47";        /*  a  bx ip */
	static const char thunk[] = "\x08\x30"                /*  0  adds r0, #8 */
				    "\x00\xf0\xfd\xbb";       /*  2  b.w far */

	assert_int_equal(stub_target(CPU_ARM, BYTES(plt), false), 0x1800);
	assert_int_equal(stub_target(CPU_ARM, BYTES(long_plt), false), 0x1800);
	assert_int_equal(stub_target(CPU_ARM, BYTES(veneer), false), 0x1801);
	assert_int_equal(stub_target(CPU_ARM, BYTES(thumb_veneer), true), 0x1800);
	assert_int_equal(stub_target(CPU_ARM, BYTES(thunk), true), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(literals_are_added_to_the_program_counter),
		cmocka_unit_test(a_literal_is_not_an_instruction),
		cmocka_unit_test(old_code_adds_literals_to_the_got),
		cmocka_unit_test(a_conditional_return_goes_on),
		cmocka_unit_test(a_jump_table_is_data),
		cmocka_unit_test(thumb_forms_addresses_in_halves),
		cmocka_unit_test(thumb_skips_its_pool),
		cmocka_unit_test(thumb_follows_a_switch),
		cmocka_unit_test(thumb_spills_addresses),
		cmocka_unit_test(thumb_has_vector_loads),
		cmocka_unit_test(a_veneer_is_not_part_of_the_function_before_it),
		cmocka_unit_test(stubs_are_followed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
