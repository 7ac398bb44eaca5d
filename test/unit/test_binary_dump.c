#include "elf_image.h"

#define BASE 0xc4a07000u

enum {
	POINTER_COUNT = 8,
	RELR = 36,
	RELR_SIZE = 35,
};

static struct image elf;

static uint64_t function_rva(size_t i)
{
	return CODE + 0x10 * i * i;
}

/* Lays the file out as a loader would, with a table of pointers to Thumb functions. */
static void load(void)
{
	elf.at = DATA_OFFSET;
	for (size_t i = 0; i < POINTER_COUNT; i++)
		PUT(&elf, elf.word, BASE + function_rva(i) + 1);
	memcpy(elf.bytes + DATA, elf.bytes + DATA_OFFSET, DATA_SIZE);
	memset(elf.bytes + DATA_OFFSET, 0, DATA_SIZE);
	PUT_AT(&elf, DATA + DATA_SIZE + ZERO_FILL - 4, 4, 1234);
}

static void check_dump(uint64_t given_base)
{
	struct binary *binary = image_open(&elf, given_base);

	assert_true(binary->is_dump);
	assert_int_equal(binary->base, BASE);
	assert_int_equal(binary_word(binary, BASE + DATA), BASE + CODE + 1);
	assert_int_equal(binary_uint(binary, BASE + DATA + DATA_SIZE + ZERO_FILL - 4, 4), 1234);
	assert_int_equal(look_up(binary_offset_of, binary, BASE + DATA), DATA);
	assert_symbols(binary, "table=c4a0a600 function=c4a08010 ");
	binary_close(binary);
}

static void relocate_with_addend(void)
{
	elf_image_init(&elf, EM_AARCH64);
	PUT_AT(&elf, RELOCATIONS, 8, DATA, R_AARCH64_RELATIVE, CODE + 1);
	link_relocations(&elf, DT_RELA, DT_RELASZ);
	load();
}

TEST(an_addend_gives_the_base)
{
	relocate_with_addend();
	check_dump(0);
	check_dump(BASE);
}

TEST(a_dump_with_mended_headers_is_still_a_dump)
{
	relocate_with_addend();
	put_program(&elf, 2, PT_LOAD, PF_R | PF_W, DATA, DATA, DATA_SIZE, DATA_SIZE + ZERO_FILL);
	put_program(&elf, 3, PT_DYNAMIC, PF_R, DATA + DYNAMIC_DISTANCE, DATA + DYNAMIC_DISTANCE,
	            0x100, 0x100);
	check_dump(0);
}

TEST(the_loader_may_have_relocated_the_dynamic_table)
{
	relocate_with_addend();
	PUT_AT(&elf, DATA + DYNAMIC_DISTANCE, 8, DT_HASH, BASE + HASH, DT_SYMTAB, BASE + SYMBOLS,
	       DT_STRTAB, BASE + NAMES, DT_SYMENT, sizeof(Elf64_Sym), DT_RELA, BASE + RELOCATIONS);
	check_dump(0);
}

TEST(a_symbol_gives_the_base)
{
	elf_image_init(&elf, EM_ARM);
	PUT_AT(&elf, DATA_OFFSET + 0x100, 4, BASE + DEFINED_VALUE);
	PUT_AT(&elf, RELOCATIONS, 4, DATA, R_ARM_RELATIVE, DATA + 0x100,
	       relocation_info(&elf, DEFINED, R_ARM_GLOB_DAT));
	link_relocations(&elf, DT_REL, DT_RELSZ);
	load();
	check_dump(0);
}

TEST(function_starts_give_the_base_or_else_the_user_must)
{
	elf_image_init(&elf, EM_ARM);
	PUT_AT(&elf, RELOCATIONS, 4, DATA, (1 << POINTER_COUNT) - 1);
	link_relocations(&elf, RELR, RELR_SIZE);
	load();
	assert_refused(&elf, ERROR_USAGE, "-o base=");
	check_dump(BASE);

	elf.at = TABLE;
	for (size_t i = 0; i < POINTER_COUNT; i++)
		PUT(&elf, 4, function_rva(i) - (TABLE + 8 * i), 1);
	put_program(&elf, 4, PT_ARM_EXIDX, PF_R, TABLE, TABLE, 8 * POINTER_COUNT,
	            8 * POINTER_COUNT);
	check_dump(0);

	struct binary *binary = image_open(&elf, 0);
	assert_int_equal(look_up(binary_function_bound, binary, BASE + CODE + 0x10),
	                 BASE + CODE + 0x40);
	binary_close(binary);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_addend_gives_the_base),
		cmocka_unit_test(a_dump_with_mended_headers_is_still_a_dump),
		cmocka_unit_test(the_loader_may_have_relocated_the_dynamic_table),
		cmocka_unit_test(a_symbol_gives_the_base),
		cmocka_unit_test(function_starts_give_the_base_or_else_the_user_must),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
