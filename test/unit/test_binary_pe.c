#include "image.h"

#define BASE 0x10000000u

enum {
	MACHINE_X86 = 0x14c,
	MACHINE_X86_64 = 0x8664,
	MACHINE_ARM64 = 0xaa64,
	OPTIONAL_HEADER = 0x58,
	SECTIONS = OPTIONAL_HEADER + 0xf0,
	CODE_OFFSET = 0x200,
	CODE = 0x1000,
	DATA_OFFSET = 0x400,
	DATA = 0x2000,
	DATA_SIZE = 0x200,
};

static struct image pe;

static void pe_init(unsigned machine)
{
	pe = (struct image){ .size = DATA_OFFSET + DATA_SIZE,
		             .word = machine == MACHINE_X86 ? 4 : 8 };
	PUT_TEXT(&pe, "MZ");
	PUT_AT(&pe, 0x3c, 4, 0x40, 0x4550);
	PUT(&pe, 2, machine, 2, 0, 0, 0, 0, 0, 0, 0xf0, 0, pe.word == 8 ? 0x20b : 0x10b);
	PUT_AT(&pe, OPTIONAL_HEADER + 32 - pe.word, pe.word, BASE);
	PUT_AT(&pe, OPTIONAL_HEADER + 56, 4, 0x3000);
	PUT_AT(&pe, OPTIONAL_HEADER + 76 + 4 * pe.word, 4, 16);
	PUT_TEXT_AT(&pe, SECTIONS, ".text\0\0\0");
	PUT(&pe, 4, 0x180, CODE, 0x200, CODE_OFFSET, 0, 0, 0, 0x60000020);
	PUT_TEXT(&pe, ".data\0\0\0");
	PUT(&pe, 4, 0x1000, DATA, DATA_SIZE, DATA_OFFSET, 0, 0, 0, 0xc0000040);
	memset(pe.bytes + CODE_OFFSET, 0xcc, 0x200);
}

/* The table starts the data section. */
static void link_directory(unsigned number, size_t size)
{
	PUT_AT(&pe, OPTIONAL_HEADER + 80 + 4 * pe.word + 8 * number, 4, DATA, size);
}

TEST(exports_have_addresses_unless_forwarded)
{
	pe_init(MACHINE_X86);
	PUT_AT(&pe, DATA_OFFSET + 20, 4, 3, 3, DATA + 40, DATA + 52, DATA + 64);
	PUT(&pe, 4, CODE + 0x10, DATA + 76, DATA + 0x100, DATA + 70, DATA + 72, DATA + 74);
	PUT(&pe, 2, 2, 1, 0);
	PUT_TEXT(&pe, "a\0b\0c\0other.b");
	link_directory(0, 84);
	struct binary *binary = image_open(&pe, 0);

	assert_string_equal(binary_cpu_name(binary), "x86");
	assert_symbols(binary, "a=10002100 c=10001010 ");
	assert_int_equal(look_up(binary_offset_of, binary, BASE + CODE + 0x10), CODE_OFFSET + 0x10);
	assert_false(binary_is_code_pointer(binary, BASE + CODE + 0x180));
	assert_true(binary_is_mapped(binary, BASE + DATA, 0x1000));
	binary_close(binary);
}

static bool write_import(void *context, struct span name, uint64_t va)
{
	buffer_span(context, name);
	buffer_char(context, '=');
	buffer_hex(context, va);
	buffer_char(context, ' ');
	return true;
}

TEST(imports_by_name_have_their_words)
{
	BUFFER_LOCAL(text, 64);

	pe_init(MACHINE_X86);
	PUT_AT(&pe, DATA_OFFSET, 4, DATA + 40, 0, 0, 0, DATA + 0x100, 0, 0, 0, 0, 0);
	PUT(&pe, 4, DATA + 56, 0x80000007, DATA + 60, 0);
	PUT_TEXT(&pe, "\0\0a\0\0\0b");
	link_directory(1, 40);
	struct binary *binary = image_open(&pe, 0);

	binary_each_import(binary, write_import, &text);
	assert_written(&text, "a=0x10002100 b=0x10002108 ");
	binary_close(binary);
}

TEST(chained_rows_belong_to_their_function)
{
	pe_init(MACHINE_X86_64);
	PUT_AT(&pe, DATA_OFFSET, 4, CODE, CODE + 0x10, DATA + 36, CODE + 0x10, CODE + 0x28,
	       DATA + 40, CODE + 0x28, CODE + 0x30, DATA + 36, 0x01, 0x21);
	link_directory(3, 36);
	struct binary *binary = image_open(&pe, 0);

	assert_function_bounds(binary, "10001000+ 10001028+ 10001030 ");
	binary_close(binary);
}

TEST(arm64_lengths_are_packed_or_apart)
{
	pe_init(MACHINE_ARM64);
	PUT_AT(&pe, DATA_OFFSET, 4, CODE, 0xffffe000 | 5 << 2 | 1, CODE + 0x20, DATA + 16,
	       0xfffc0003);
	link_directory(3, 16);
	struct binary *binary = image_open(&pe, 0);

	assert_function_bounds(binary, "10001000+ 10001014 10001020+ 1000102c ");
	binary_close(binary);
}

TEST(the_build_id_is_the_guid_as_printed)
{
	pe_init(MACHINE_X86_64);
	PUT_AT(&pe, DATA_OFFSET + 28 + 12, 4, 2, 24, DATA + 56, 0);
	PUT_TEXT(&pe, "RSDSdcbafehgijklmnop");
	link_directory(6, 56);
	struct binary *binary = image_open(&pe, 0);

	assert_true(span_is(binary->build_id, "abcdefghijklmnop"));
	binary_close(binary);
}

TEST(a_dump_is_found_by_its_layout_and_placed_by_its_pointers)
{
	const uint64_t loaded = 0x7ffa12340000;

	pe_init(MACHINE_X86_64);
	link_directory(5, 12);
	memset(pe.bytes + CODE_OFFSET, 0, CODE - CODE_OFFSET);
	PUT_AT(&pe, DATA, 4, DATA, 12, 0xa100);
	PUT_AT(&pe, DATA + 0x100, 8, loaded + CODE);
	pe.size = 0x3000;
	for (uint64_t given = 0; given <= loaded; given += loaded) {
		struct binary *binary = image_open(&pe, given);
		assert_true(binary->is_dump);
		assert_int_equal(binary->base, loaded);
		assert_int_equal(binary_word(binary, loaded + DATA + 0x100), loaded + CODE);
		binary_close(binary);
	}
}

TEST(a_protector_is_named)
{
	pe_init(MACHINE_X86_64);
	PUT_TEXT_AT(&pe, SECTIONS, ".themida");
	struct binary *binary = image_open(&pe, 0);

	assert_string_equal(binary_packing_sign(binary), "it is protected with Themida");
	binary_close(binary);
}

TEST(a_cut_file_says_so)
{
	pe_init(MACHINE_X86_64);
	assert_every_cut_is_refused(&pe, pe.size);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(exports_have_addresses_unless_forwarded),
		cmocka_unit_test(imports_by_name_have_their_words),
		cmocka_unit_test(chained_rows_belong_to_their_function),
		cmocka_unit_test(arm64_lengths_are_packed_or_apart),
		cmocka_unit_test(the_build_id_is_the_guid_as_printed),
		cmocka_unit_test(a_dump_is_found_by_its_layout_and_placed_by_its_pointers),
		cmocka_unit_test(a_protector_is_named),
		cmocka_unit_test(a_cut_file_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
