#include "binary/unwind/unwind.h"
#include "image.h"

#define BASE 0x100000000u
#define BIT(n) ((uint64_t)1 << (n))

enum {
	CODE = 0x400,
	STRINGS = 0x800,
	DATA = 0x1000,
	TABLES = 0x2000,
	END = 0x2400,
};

static struct image macho;
static size_t commands_end;

/* The caller writes the rest of the command. */
static void start_command(uint32_t kind, uint32_t size)
{
	uint64_t count = span_uint((struct span){ macho.bytes, macho.size }, 16, 4);

	PUT_AT(&macho, 16, 4, count + 1, commands_end + size - 32);
	PUT_AT(&macho, commands_end, 4, kind, size);
	commands_end += size;
}

static void put_segment(const char *name, uint64_t offset, uint64_t size, uint32_t protection,
                        uint32_t section_count)
{
	start_command(0x19, 72 + 80 * section_count);
	put_span(&macho, span_of(name));
	PUT_AT(&macho, macho.at + 16 - strlen(name), 8, BASE + offset, size, offset, size);
	PUT(&macho, 4, protection, protection, section_count, 0);
}

static void macho_init(void)
{
	macho = (struct image){ .size = END, .word = 8 };
	commands_end = 32;
	PUT(&macho, 4, 0xfeedfacf, 0x0100000c, 0, 2);
	start_command(0x19, 72);
	PUT_TEXT(&macho, "__PAGEZERO\0\0\0\0\0\0");
	PUT(&macho, 8, 0, BASE);
	put_segment("__TEXT", 0, DATA, 5, 2);
	PUT(&macho, 8, 0, 0, 0, 0, BASE + CODE, STRINGS - CODE, 0, 0, 0x80000400, 0);
	PUT(&macho, 8, 0, 0, 0, 0, BASE + STRINGS, 0x100, 0, 0, 2, 0);
	put_segment("__DATA", DATA, TABLES - DATA, 3, 0);
	put_segment("__LINKEDIT", TABLES, END - TABLES, 1, 0);
}

/* Points a new command at what was just written at TABLES. */
static void link_table(uint32_t kind)
{
	size_t size = macho.at - TABLES;

	start_command(kind, 16);
	PUT(&macho, 4, TABLES, size);
}

static void chain(unsigned format, uint64_t first, uint64_t second, uint64_t third)
{
	macho_init();
	PUT_AT(&macho, DATA + 8, 8, first, second, 77, third);
	PUT_AT(&macho, TABLES, 4, 0, 8, /* segments */ 2, 0, 12, /* starts */ 26);
	PUT(&macho, 2, 0x800, format, DATA, 0, 0, 0, 0, 0, 2, 8, 0xffff);
	link_table(0x80000034);
}

static void check_chain(void)
{
	struct binary *binary = image_open(&macho, 0);

	assert_int_equal(binary_word(binary, BASE + DATA + 8), BASE + CODE);
	assert_int_equal(binary_word(binary, BASE + DATA + 16), 0);
	assert_int_equal(binary_word(binary, BASE + DATA + 24), 77);
	assert_int_equal(binary_word(binary, BASE + DATA + 32), BASE + STRINGS);
	binary_close(binary);
}

TEST(every_chain_format_gives_plain_pointers)
{
	chain(2, 2 * BIT(51) | (BASE + CODE), BIT(63) | 4 * BIT(51) | 5,
	      BIT(43) | (BASE + STRINGS));
	check_chain();
	chain(6, 2 * BIT(51) | CODE, BIT(63) | 4 * BIT(51) | 5, STRINGS);
	check_chain();
	for (unsigned format = 1; format <= 12; format += format == 1 ? 8 : 3) {
		uint64_t signed_pointer = BIT(63) | BIT(51) | (uint64_t)0xabcd << 32 | CODE;
		chain(format, signed_pointer, BIT(62) | 2 * BIT(51) | 5,
		      STRINGS + (format == 1 ? BASE : 0));
		check_chain();
	}
}

TEST(a_chain_stays_in_its_segment_and_has_a_known_format)
{
	chain(6, 0xfff * BIT(51), 0, 0);
	assert_refused(&macho, ERROR_DAMAGED, "chained fixups are damaged");
	chain(8, 0, 0, 0);
	assert_refused(&macho, ERROR_NO_GAME, "pointer format 8");
}

TEST(the_text_segment_is_split_and_its_functions_listed)
{
	macho_init();
	PUT_TEXT_AT(&macho, TABLES, "\x80\x08\x10\x00\x04");
	link_table(0x26);
	start_command(0x1b, 24);
	PUT_TEXT(&macho, "0123456789abcdef");
	struct binary *binary = image_open(&macho, 0);

	assert_int_equal(binary->base, BASE);
	assert_false(binary_is_mapped(binary, 0, 1));
	assert_true(binary_is_code_pointer(binary, BASE + CODE));
	assert_false(binary_is_code_pointer(binary, BASE + STRINGS));
	assert_function_bounds(binary, "100000400+ 100000410+ ");
	assert_true(span_is(binary->build_id, "0123456789abcdef"));
	binary_close(binary);
}

TEST(debug_and_undefined_symbols_are_skipped)
{
	static const uint8_t types[] = { 0x2c, 0x2e, 0x01, 0x0f };

	macho_init();
	macho.at = TABLES;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		PUT(&macho, 8, (uint64_t)types[i] << 32 | 1, BASE + DATA + i);
	PUT_TEXT(&macho, "\0_name");
	start_command(0x02, 24);
	PUT(&macho, 4, TABLES, 4, TABLES + 64, 7);
	struct binary *binary = image_open(&macho, 0);

	assert_symbols(binary, "name=100001003 ");
	binary_close(binary);

	binary = image_open(&macho, 0x104000000);
	assert_symbols(binary, "name=104001003 ");
	binary_close(binary);
}

static void check_trie(struct span trie, const char *expected)
{
	macho_init();
	macho.at = TABLES;
	put_span(&macho, trie);
	link_table(0x80000033);
	struct binary *binary = image_open(&macho, 0);

	assert_symbols(binary, expected);
	binary_close(binary);
}

TEST(the_export_trie_joins_labels_and_may_not_loop)
{
	check_trie(BYTES("\0\1_g\0\6"
	                 "\2\0\x10\2x\0\x10y\0\x14"
	                 "\2\0\x20\0"
	                 "\2\x08\1\0"),
	           "g=100000010 gx=100000020 ");
	check_trie(BYTES("\0\2x\0\0y\0\0"), "");
}

TEST(store_encryption_is_refused_until_cryptid_is_cleared)
{
	macho_init();
	start_command(0x2c, 24);
	PUT(&macho, 4, CODE, 0x400, 0);
	binary_close(image_open(&macho, 0));
	PUT_AT(&macho, macho.at - 4, 4, 1);
	assert_refused(&macho, ERROR_PROTECTED, "App Store");
}

TEST(a_dump_is_decrypted_and_fixed_up_already)
{
	const uint64_t base = BASE + 0x4c000;

	chain(6, base + CODE, 0, 0);
	start_command(0x2c, 24);
	PUT(&macho, 4, CODE, 0x400, 1);
	struct binary *binary = image_open(&macho, base);

	assert_true(binary->is_dump);
	assert_int_equal(binary_word(binary, base + DATA + 8), base + CODE);
	assert_true(binary_is_code_pointer(binary, base + CODE));
	assert_false(binary_is_code_pointer(binary, base + STRINGS));
	binary_close(binary);
}

TEST(a_cut_file_says_so)
{
	macho_init();
	assert_every_cut_is_refused(&macho, END);
}

static uint64_t first_pad(const struct binary *binary, uint64_t va)
{
	struct unwind_map map = { 0 };

	unwind_map_read(&map, binary, va);
	uint64_t pad = map.steps.count ? map.steps.items[0].address : NOT_FOUND;

	unwind_map_deinit(&map);
	return pad;
}

TEST(both_unwind_sections_lead_to_landing_pads)
{
	enum {
		INFO = STRINGS,
		FRAMES = STRINGS + 0x80,
		AREA = STRINGS + 0x100
	};

	macho = (struct image){ .size = END, .word = 8 };
	commands_end = 32;
	PUT(&macho, 4, 0xfeedfacf, 0x0100000c, 0, 2);
	put_segment("__TEXT", 0, DATA, 5, 2);
	PUT_TEXT(&macho, "__unwind_info\0\0\0");
	PUT(&macho, 8, 0, 0, BASE + INFO, 0x80, 0, 0, 0, 0);
	PUT_TEXT(&macho, "__eh_frame\0\0\0\0\0\0");
	PUT(&macho, 8, 0, 0, BASE + FRAMES, 0x80, 0, 0, 0, 0);
	PUT_AT(&macho, INFO, 4, 1, 0, 0, 0, 0, 28, 2, /* index */ CODE, 0, 52, STRINGS, 0, 60);
	PUT(&macho, 4, CODE + 0x100, AREA);
	PUT_AT(&macho, FRAMES, 4, 16, 0);
	PUT_TEXT(&macho, "\1zLR\0\1\x78\x1e\2\x10\x10");
	PUT_AT(&macho, FRAMES + 20, 4, 29, 24);
	PUT(&macho, 8, CODE - (FRAMES + 28), 0x100);
	PUT(&macho, 1, 8);
	PUT(&macho, 8, AREA - macho.at);
	PUT_TEXT_AT(&macho, AREA, "\xff\xff\1\4\4\4\x40\0");
	struct binary *binary = image_open(&macho, 0);

	assert_int_equal(first_pad(binary, BASE + CODE), BASE + CODE + 0x40);
	assert_int_equal(first_pad(binary, BASE + CODE + 0x100), BASE + CODE + 0x140);
	assert_int_equal(first_pad(binary, BASE + CODE + 0x200), NOT_FOUND);
	binary_close(binary);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_chain_format_gives_plain_pointers),
		cmocka_unit_test(a_chain_stays_in_its_segment_and_has_a_known_format),
		cmocka_unit_test(the_text_segment_is_split_and_its_functions_listed),
		cmocka_unit_test(debug_and_undefined_symbols_are_skipped),
		cmocka_unit_test(the_export_trie_joins_labels_and_may_not_loop),
		cmocka_unit_test(store_encryption_is_refused_until_cryptid_is_cleared),
		cmocka_unit_test(a_dump_is_decrypted_and_fixed_up_already),
		cmocka_unit_test(a_cut_file_says_so),
		cmocka_unit_test(both_unwind_sections_lead_to_landing_pads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
