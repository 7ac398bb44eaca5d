/* The sites of arm64 code, and its stubs. */
#include "code.h"

TEST(the_got_leads_to_the_slot)
{
	static const char code[] = "\x00\x00\x00\xf0"  /*  0  adrp x0, got */
				   "\x00\x00\x40\xf9"  /*  4  ldr x0, [x0] */
				   "\xfe\x01\x00\x94"  /*  8  bl far */
				   "\x28\x00\x00\x90"  /*  c  adrp x8, slot */
				   "\x01\x09\x40\xf9"  /* 10  ldr x1, [x8, :lo12:slot] */
				   "\xe2\x0b\x1e\x32"  /* 14  orr w2, wzr, #0x1c */
				   "\xfa\x01\x00\x14"; /* 18  b far */

	assert_sites(CPU_ARM64, BYTES(code),
	             "4 load 4000; 4 address 5010; 8 arg 5010; 8 call 1800; "
	             "10 load 5010; 18 call 1800; ");
}

TEST(a_page_outlives_an_early_return)
{
	static const char code[] = "\x33\x00\x00\x90"  /*  0  adrp x19, slot */
				   "\xff\x01\x00\x94"  /*  4  bl far */
				   "\x60\x00\x00\xb4"  /*  8  cbz x0, 1f */
				   "\xf4\x4f\xc1\xa8"  /*  c  ldp x20, x19, [sp], #16 */
				   "\xc0\x03\x5f\xd6"  /* 10  ret */
				   "\x60\x0a\x40\xf9"  /* 14  1: ldr x0, [x19, #16] */
				   "\xc0\x03\x5f\xd6"; /* 18  ret */

	assert_sites(CPU_ARM64, BYTES(code), "4 call 1800; 14 load 5010; ");
}

TEST(an_overwritten_page_is_forgotten)
{
	static const char code[] = "\x28\x00\x00\x90"  /*  0  adrp x8, slot */
				   "\x33\x00\x00\x90"  /*  4  adrp x19, slot */
				   "\x34\x00\x00\x90"  /*  8  adrp x20, slot */
				   "\x20\x01\x3f\xd6"  /*  c  blr x9 */
				   "\x13\x00\x78\x9e"  /* 10  fcvtzs x19, d0 */
				   "\x14\x00\x81\x9a"  /* 14  csel x20, x0, x1, eq */
				   "\x00\x09\x40\xf9"  /* 18  ldr x0, [x8, #16] */
				   "\x60\x0a\x40\xf9"  /* 1c  ldr x0, [x19, #16] */
				   "\x80\x0a\x40\xf9"  /* 20  ldr x0, [x20, #16] */
				   "\xc0\x03\x5f\xd6"; /* 24  ret */

	assert_sites(CPU_ARM64, BYTES(code), "");
}

TEST(a_call_that_never_returns_passes_nothing_on)
{
	static const char code[] = "\x33\x00\x00\x90"  /*  0  adrp x19, slot */
				   "\x60\x00\x00\xb5"  /*  4  cbnz x0, 1f */
				   "\x13\x00\x00\xf0"  /*  8  adrp x19, got */
				   "\xfe\x01\x00\x94"  /*  c  bl far + 4 */
				   "\x60\x0a\x40\xf9"  /* 10  1: ldr x0, [x19, #16] */
				   "\xc0\x03\x5f\xd6"; /* 14  ret */

	assert_sites(CPU_ARM64, BYTES(code), "c call 1804; 10 load 5010; ");
}

TEST(a_loop_may_be_entered_at_its_end)
{
	static const char code[] = "\x33\x00\x00\x90"  /*  0  adrp x19, slot */
				   "\x02\x00\x00\x14"  /*  4  b 2f */
				   "\x60\x0a\x40\xf9"  /*  8  1: ldr x0, [x19, #16] */
				   "\xe0\xff\xff\xb5"  /*  c  2: cbnz x0, 1b */
				   "\xfc\x01\x00\x14"; /* 10  b far */

	assert_sites(CPU_ARM64, BYTES(code), "8 load 5010; 10 call 1800; ");
}

TEST(a_base_for_merged_globals_is_no_address)
{
	static const char code[] = "\x33\x00\x00\x90"  /*  0  adrp x19, slot */
				   "\x73\x42\x00\x91"  /*  4  add x19, x19, :lo12:slot */
				   "\x61\x8a\x40\xa9"  /*  8  ldp x1, x2, [x19, #8] */
				   "\x60\x62\x00\x91"  /*  c  add x0, x19, #24 */
				   "\xc0\x03\x5f\xd6"; /* 10  ret */

	assert_sites(CPU_ARM64, BYTES(code), "8 load 5018; 8 load 5020; c address 5028; ");
}

TEST(switch_cases_keep_the_registers)
{
	static const char code[] = "\x33\x00\x00\x90"  /*  0  adrp x19, slot */
				   "\x00\x00\x40\x92"  /*  4  and x0, x0, #1 */
				   "\x68\x00\x00\x10"  /*  8  adr x8, 1f */
				   "\x08\x09\x00\x8b"  /*  c  add x8, x8, x0, lsl #2 */
				   "\x00\x01\x1f\xd6"  /* 10  br x8 */
				   "\x60\x0a\x40\xf9"  /* 14  1: ldr x0, [x19, #16] */
				   "\x60\x0e\x40\xf9"  /* 18  ldr x0, [x19, #24] */
				   "\xc0\x03\x5f\xd6"; /* 1c  ret */

	assert_sites(CPU_ARM64, BYTES(code), "14 load 5010; 18 load 5018; ");
}

TEST(code_that_nothing_leads_to_is_not_read)
{
	static const char code[] = "\x00\x01\x3f\xd6"  /*  0  blr x8 */
				   "\xc0\x03\x5f\xd6"  /*  4  ret */
				   "\xfe\x01\x00\x94"  /*  8  bl far */
				   "\xfd\x7b\xbf\xa9"  /*  c  stp x29, x30, [sp, #-16]! */
				   "\xfc\x01\x00\x94"; /* 10  bl far */

	assert_sites(CPU_ARM64, BYTES(code), "");
}

TEST(bad_bytes_end_the_reading)
{
	static const char code[] = "\x00\x02\x00\x94"  /*  0  bl far */
				   "\x00\x00\x00\x00"  /*  4  .word 0 */
				   "\xfe\x01\x00\x94"; /*  8  bl far */

	assert_sites(CPU_ARM64, BYTES(code), "0 call 1800; ");
}

TEST(a_spilled_page_comes_back)
{
	static const char code[] = "\x28\x00\x00\x90"  /*  0  adrp x8, slot */
				   "\xe8\xa3\x00\xa9"  /*  4  stp x8, x8, [sp, #8] */
				   "\x20\x01\x3f\xd6"  /*  8  blr x9 */
				   "\xe0\x07\x00\xf9"  /*  c  str x0, [sp, #8] */
				   "\xe1\x8b\x40\xa9"  /* 10  ldp x1, x2, [sp, #8] */
				   "\x20\x04\x40\xf9"  /* 14  ldr x0, [x1, #8] */
				   "\x40\x08\x40\xf9"  /* 18  ldr x0, [x2, #16] */
				   "\xc0\x03\x5f\xd6"; /* 1c  ret */

	assert_sites(CPU_ARM64, BYTES(code), "18 load 5010; ");
}

TEST(outlined_code_stays_a_call)
{
	static const char code[] = "\x03\x00\x00\x94"  /*  0  bl 1f */
				   "\x00\x09\x40\xf9"  /*  4  ldr x0, [x8, #16] */
				   "\x03\x00\x00\x14"  /*  8  b 2f */
				   "\x28\x00\x00\x90"  /*  c  1: adrp x8, slot */
				   "\xc0\x03\x5f\xd6"  /* 10  ret */
				   "\x01\x00\x80\xd2"  /* 14  2: mov x1, #0 */
				   "\xfa\x01\x00\x14"; /* 18  b far */

	assert_native(stage_set(CPU_ARM64, BINARY_ELF, BYTES(code)), span_first(BYTES(code), 12),
	              false, "0 call 100c; 8 call 1014; ");
}

TEST(stubs_are_followed)
{
	static const char plt[] = "\x10\x00\x00\xf0"          /*  0  adrp x16, got */
				  "\x11\x06\x40\xf9"          /*  4  ldr x17, [x16, #8] */
				  "\x10\x22\x00\x91"          /*  8  add x16, x16, #8 */
				  "\x20\x02\x1f\xd6";         /*  c  br x17 */
	static const char pac_plt[] = "\x10\x00\x00\xf0"      /*  0  adrp x16, got */
				      "\x11\x06\x40\xf9"      /*  4  ldr x17, [x16, #8] */
				      "\x10\x22\x00\x91"      /*  8  add x16, x16, #8 */
				      "\x9f\x21\x03\xd5"      /*  c  autia1716 */
				      "\x20\x02\x1f\xd6";     /* 10  br x17 */
	static const char veneer[] = "\x10\x00\x00\x90"       /*  0  adrp x16, far */
				     "\x10\x02\x20\x91"       /*  4  add x16, x16, :lo12:far */
				     "\x00\x02\x1f\xd6";      /*  8  br x16 */
	static const char signed_stub[] = "\x11\x00\x00\xf0"  /*  0  adrp x17, got */
					  "\x31\x22\x00\x91"  /*  4  add x17, x17, #8 */
					  "\x30\x02\x40\xf9"  /*  8  ldr x16, [x17] */
					  "\x11\x0a\x1f\xd7"; /*  c  braa x16, x17 */
	static const char thunk[] = "\x00\x40\x00\x91"        /*  0  add x0, x0, #16 */
				    "\xff\x01\x00\x14";       /*  4  b far */

	assert_int_equal(stub_target(CPU_ARM64, BYTES(plt), false), 0x1800);
	assert_int_equal(stub_target(CPU_ARM64, BYTES(pac_plt), false), 0x1800);
	assert_int_equal(stub_target(CPU_ARM64, BYTES(veneer), false), 0x1800);
	assert_int_equal(stub_target(CPU_ARM64, BYTES(signed_stub), false), 0x1800);
	assert_int_equal(stub_target(CPU_ARM64, BYTES(thunk), false), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_got_leads_to_the_slot),
		cmocka_unit_test(a_page_outlives_an_early_return),
		cmocka_unit_test(an_overwritten_page_is_forgotten),
		cmocka_unit_test(a_call_that_never_returns_passes_nothing_on),
		cmocka_unit_test(a_loop_may_be_entered_at_its_end),
		cmocka_unit_test(a_base_for_merged_globals_is_no_address),
		cmocka_unit_test(switch_cases_keep_the_registers),
		cmocka_unit_test(code_that_nothing_leads_to_is_not_read),
		cmocka_unit_test(bad_bytes_end_the_reading),
		cmocka_unit_test(a_spilled_page_comes_back),
		cmocka_unit_test(outlined_code_stays_a_call),
		cmocka_unit_test(stubs_are_followed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
