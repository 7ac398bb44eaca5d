/* The sites of x86-64 and x86 code, and its stubs. */
#include "code.h"
#include "config.h"

TEST(operands_count_from_the_end_of_the_instruction)
{
	static const char code[] =
		"\x48\x8b\x1d\xf9\x2f\x00\x00"     /*  0  mov rbx, [rip + got] */
		"\x48\x83\x3d\x01\x40\x00\x00\x00" /*  7  cmp qword ptr [rip + slot], 0 */
		"\x48\x89\xdf"                     /*  f  mov rdi, rbx */
		"\xe8\xe9\x07\x00\x00"             /* 12  call far */
		"\xf3\x0f\x10\x1c\x24"             /* 17  movss xmm3, [rsp] */
		"\x48\x8b\x33"                     /* 1c  mov rsi, [rbx] */
		"\xe9\xdc\x07\x00\x00";            /* 1f  jmp far */

	assert_sites(CPU_X86_64, BYTES(code),
	             "0 load 4000; 0 address 5010; 7 load 5010; 12 arg 5010; "
	             "12 call 1800; 1c load 5010; 1f call 1800; ");
}

TEST(windows_has_its_own_registers)
{
	static const char code[] = "\x48\x8d\x35\x09\x40\x00\x00" /*  0  lea rsi, [rip + slot] */
				   "\x48\x8d\x0d\x02\x40\x00\x00" /*  7  lea rcx, [rip + slot] */
				   "\x31\xd2"                     /*  e  xor edx, edx */
				   "\xe8\xeb\x07\x00\x00"         /* 10  call far */
				   "\x48\x8b\x06"                 /* 15  mov rax, [rsi] */
				   "\xc3";                        /* 18  ret */

	assert_native(stage_set(CPU_X86_64, BINARY_PE, BYTES(code)), BYTES(code), false,
	              "0 address 5010; 7 address 5010; 10 arg 5010; "
	              "10 call 1800; 15 load 5010; ");
}

TEST(an_immediate_is_not_an_instruction)
{
	static const char code[] =
		"\x48\xb8\xe8\xf9\x07\x00\x00\x00\x00\x00" /*  0  movabs rax, 0x7f9e8 */
		"\xff\x15\xf8\x2f\x00\x00"                 /*  a  call [rip + got + 8] */
		"\xc3";                                    /* 10  ret */

	assert_sites(CPU_X86_64, BYTES(code), "a load 4008; a call 1800; ");
}

TEST(an_overwritten_register_is_forgotten)
{
	static const char code[] = "\x48\x8d\x1d\x09\x40\x00\x00" /*  0  lea rbx, [rip + slot] */
				   "\x48\x89\xda"                 /*  7  mov rdx, rbx */
				   "\xb7\x01"                     /*  a  mov bh, 1 */
				   "\xf7\xf1"                     /*  c  div ecx */
				   "\x48\x8b\x03"                 /*  e  mov rax, [rbx] */
				   "\x48\x8b\x02"                 /* 11  mov rax, [rdx] */
				   "\xc3";                        /* 14  ret */

	assert_sites(CPU_X86_64, BYTES(code), "0 address 5010; e load 110; ");
}

TEST(padding_ends_a_function)
{
	static const char code[] = "\xe8\xfb\x07\x00\x00"  /*  0  call far */
				   "\xcc"                  /*  5  int3 */
				   "\xcc"                  /*  6  int3 */
				   "\xe8\xf4\x07\x00\x00"; /*  7  call far */

	assert_sites(CPU_X86_64, BYTES(code), "0 call 1800; ");
}

TEST(bad_bytes_end_the_reading)
{
	static const char code[] = "\xe8\xfb\x07\x00\x00"  /*  0  call far */
				   "\x06"                  /*  5  .byte 0x06 */
				   "\xe8\xf5\x07\x00\x00"; /*  6  call far */

	assert_sites(CPU_X86_64, BYTES(code), "0 call 1800; ");
}

TEST(arguments_are_on_the_stack)
{
	static const char code[] = "\xff\x35\x10\x50\x00\x00"     /*  0  push dword ptr [slot] */
				   "\x68\x10\x50\x00\x00"         /*  6  push 0x5010 */
				   "\xe8\xf0\x07\x00\x00"         /*  b  call far */
				   "\xc7\x04\x24\x03\x00\x00\x00" /* 10  mov dword ptr [esp], 3 */
				   "\xe8\xe4\x07\x00\x00";        /* 17  call far */

	assert_sites(CPU_X86, BYTES(code),
	             "0 load 5010; b arg 5010; b call 1800; 17 arg 3; "
	             "17 call 1800; ");
}

TEST(the_pic_base_survives_a_spill)
{
	static const char code[] = "\x89\xe5"                 /*  0  mov ebp, esp */
				   "\x83\xec\x20"             /*  2  sub esp, 32 */
				   "\xe8\x00\x00\x00\x00"     /*  5  call 1f */
				   "\x5b"                     /*  a  1: pop ebx */
				   "\x81\xc3\x06\x30\x00\x00" /*  b  add ebx, 0x3006 */
				   "\x89\x5d\xf0"             /* 11  mov [ebp - 16], ebx */
				   "\xff\xd0"                 /* 14  call eax */
				   "\x8b\x5d\xf0"             /* 16  mov ebx, [ebp - 16] */
				   "\x8b\x83\xf0\xff\xff\xff" /* 19  {disp32} mov eax, [ebx - 16] */
				   "\x8b\x00"                 /* 1f  mov eax, [eax] */
				   "\xc3";                    /* 21  ret */

	assert_sites(CPU_X86, BYTES(code), "19 load 4000; 19 address 5010; 1f load 5010; ");
}

TEST(gcc_gets_the_pic_base_from_a_function)
{
	static const char code[] = "\xe8\x0d\x00\x00\x00"     /*  0  call 1f */
				   "\x81\xc6\xfb\x2f\x00\x00" /*  5  add esi, 0x2ffb */
				   "\x8d\x86\x10\x10\x00\x00" /*  b  lea eax, [esi + 0x1010] */
				   "\xc3"                     /* 11  ret */
				   "\x8b\x34\x24"             /* 12  1: mov esi, [esp] */
				   "\xc3";                    /* 15  ret */

	assert_sites(CPU_X86, BYTES(code), "b address 5010; ");
}

TEST(the_last_call_may_go_to_the_next_function)
{
	static const char code[] = "\xe8\x00\x00\x00\x00"; /* call . + 5 */

	assert_sites(CPU_X86, BYTES(code), "0 call 1005; ");
}

TEST(one_form_serves_many_numbers)
{
	static const char code[] = "\x48\x8b\x05\x09\x40\x00\x00" /*  0  mov rax, [rip + 0x4009] */
				   "\x48\x8b\x05\x0a\x40\x00\x00" /*  7  mov rax, [rip + 0x400a] */
				   "\x48\x8b\x05\xeb\xff\xff\xff" /*  e  mov rax, [rip - 0x15] */
				   "\x48\x8b\x05\x00"; /* 15  .byte 0x48, 0x8b, 0x05, 0 */

	assert_sites(CPU_X86_64, BYTES(code), "0 load 5010; 7 load 5018; e load 1000; ");
}

TEST(the_base_of_the_image_outlives_a_loop)
{
	static const char code[] =
		"\x4c\x8d\x2d\xf9\xf7\xff\xff"      /*  0  lea r13, [rip + base] */
		"\x83\xe0\x01"                      /*  7  1: and eax, 1 */
		"\x41\x8b\x8c\x85\x21\x08\x00\x00"  /*  a  mov ecx, [r13 + rax*4 + 0x821] */
		"\x4c\x01\xe9"                      /* 12  add rcx, r13 */
		"\xff\xe1"                          /* 15  jmp rcx */
		"\x48\x8b\x05\xf2\x3f\x00\x00"      /* 17  mov rax, [rip + slot] */
		"\xeb\xe7"                          /* 1e  jmp 1b */
		"\xc3"                              /* 20  ret */
		"\x17\x08\x00\x00\x20\x08\x00\x00"; /* 21  .long 0x817, 0x820 */
	struct binary binary = *stage_set(CPU_X86_64, BINARY_PE, BYTES(code));

	binary.base = 0x800;
	assert_native(&binary, BYTES(code), false, "17 load 5010; 21 data 4; 25 data 4; ");
}

TEST(stubs_are_followed)
{
	static const char plt[] = "\xf3\x0f\x1e\xfa"              /*  0  endbr64 */
				  "\xff\x25\xfe\x2f\x00\x00";     /*  4  jmp [rip + got + 8] */
	static const char pic_plt[] = "\xff\xa3\xf8\xff\xff\xff"; /*  0  {disp32} jmp [ebx - 8] */
	static const char thunk[] = "\x48\x83\xc7\x10"            /*  0  add rdi, 16 */
				    "\xe9\xf7\x07\x00\x00";       /*  4  jmp far */

	assert_int_equal(stub_target(CPU_X86_64, BYTES(plt), false), 0x1800);
	assert_int_equal(stub_target(CPU_X86, BYTES(pic_plt), false), 0x1800);
	assert_int_equal(stub_target(CPU_X86_64, BYTES(thunk), false), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operands_count_from_the_end_of_the_instruction),
		cmocka_unit_test(windows_has_its_own_registers),
		cmocka_unit_test(an_immediate_is_not_an_instruction),
		cmocka_unit_test(an_overwritten_register_is_forgotten),
		cmocka_unit_test(padding_ends_a_function),
		cmocka_unit_test(bad_bytes_end_the_reading),
		cmocka_unit_test(arguments_are_on_the_stack),
		cmocka_unit_test(the_pic_base_survives_a_spill),
		cmocka_unit_test(gcc_gets_the_pic_base_from_a_function),
		cmocka_unit_test(the_last_call_may_go_to_the_next_function),
		cmocka_unit_test(one_form_serves_many_numbers),
		cmocka_unit_test(the_base_of_the_image_outlives_a_loop),
		cmocka_unit_test(stubs_are_followed),
	};

#ifndef HAVE_ZYDIS
	assert_non_null(strstr(lift_unsupported_reason(stage_set(CPU_X86, BINARY_ELF, BYTES(""))),
	                       "Zydis"));
	return 77; /* skipped */
#endif
	return cmocka_run_group_tests(tests, NULL, NULL);
}
