#include "unwind_stage.h"

/* Each range as "START:", then the steps that it leads to. A catch has its continuations. */
static void assert_map(uint64_t va, const char *expected)
{
	static const char *const kinds[] = { "?", "pad", "clean", "destroy", "pointed", "catch" };
	struct unwind_map map = { 0 };
	BUFFER_LOCAL(out, 256);

	unwind_map_read(&map, &binary, va);
	for (size_t i = 0; i < map.ranges.count; i++) {
		uint64_t start = map.ranges.items[i].start;

		buffer_printf(&out, "%x:", (unsigned)start);
		for (uint32_t at = unwind_map_find(&map, start + 1); at != UNWIND_NONE;
		     at = map.steps.items[at].next) {
			const struct unwind_step *step = &map.steps.items[at];

			buffer_printf(&out, " %s %x", kinds[step->kind], (unsigned)step->address);
			if (step->object)
				buffer_printf(&out, " [%x]", step->object);
			for (unsigned k = 0; k < step->continuation_count; k++)
				buffer_printf(&out, " >%x", (unsigned)step->continuations[k]);
		}
		buffer_text(&out, "; ");
	}
	unwind_map_deinit(&map);
	assert_written(&out, expected);
}

#define CALL_SITES           \
	"\xff\x9b\x20\1\x10" \
	"\0\4\0\0"           \
	"\4\4\x50\1"         \
	"\x08\4\x40\0"       \
	"\x10\x08\x50\0"
#define PADS "1004: pad 1050; 1008: pad 1040; 100c:; 1010: pad 1050; 1018:; "

TEST(a_frame_entry_leads_to_its_pads)
{
	struct unwind_map map = { 0 };

	stage_init(CPU_ARM64, BINARY_ELF);
	put_frames(BYTES(""));
	PUT_TEXT_AT(&image, AREA, CALL_SITES);
	eh_frame_use_header(&binary, TABLES);
	assert_map(CODE, PADS);
	assert_map(CODE - 4, "");
	assert_map(CODE + 0x100, "");
	unwind_map_read(&map, &binary, CODE);
	assert_int_equal(map.steps.count, 2);
	assert_int_equal(unwind_map_find(&map, CODE + 4), UNWIND_NONE);
	assert_int_equal(unwind_map_find(&map, CODE + 8), unwind_map_find(&map, CODE + 0x18));
	unwind_map_deinit(&map);
}

TEST(frames_need_no_search_table)
{
	stage_init(CPU_X86_64, BINARY_ELF);
	put_frames(BYTES(""));
	PUT_TEXT_AT(&image, AREA, CALL_SITES);
	assert_true(eh_frame_list(&binary, FRAMES, FRAMES_SIZE));
	assert_map(CODE, PADS);
	assert_map(CODE + 0x100, "");
}

TEST(an_index_row_leads_past_the_unwinding_steps)
{
	stage_init(CPU_ARM, BINARY_ELF);
	PUT_AT(&image, TABLES, 4, (CODE - TABLES) & INT32_MAX, AREA - 12 - (TABLES + 4));
	PUT(&image, 4, (CODE + 0x100 - (TABLES + 8)) & INT32_MAX, 0x80b0b0b0);
	PUT(&image, 4, (CODE + 0x200 - (TABLES + 16)) & INT32_MAX, 1);
	PUT_AT(&image, AREA - 12, 4, 0x100, 0x01b0b0b0, 0xb0b0b0b0);
	PUT(&image, 1, 0xff, 0xff, 3, 13);
	PUT(&image, 4, 4, 2, 0x40);
	functions_use_exidx(&binary, TABLES, 24);
	assert_map(CODE, "1004: pad 1040; 1006:; ");
	assert_map(CODE + 0x100, "");
	assert_map(CODE + 0x200, "");
	PUT_AT(&image, AREA - 12, 4, 0x8101b0b0);
	assert_map(CODE, "");
}

TEST(call_sites_out_of_order_or_cut_short_give_nothing)
{
	stage_init(CPU_ARM64, BINARY_ELF);
	put_frames(BYTES(""));
	eh_frame_use_header(&binary, TABLES);
	PUT_TEXT_AT(&image, AREA, "\xff\xff\1\x08\x08\4\x40\0\4\4\x50\0");
	assert_map(CODE, "");
	PUT_TEXT_AT(&image, AREA, "\xff\xff\1\x06\x08\4\x40\0\x10\4");
	assert_map(CODE, "");
}

TEST(plain_tables_serve_the_function_and_its_catch)
{
	put_plain_tables();
	assert_map(
		CODE,
		"100e: clean 1110 clean 1100; 1013: catch 1200 [30] clean 1110 clean 1100; 1014:; 11ff: clean 1110 clean 1100; ");
	assert_map(CATCH, "100e:; 1013:; 1014:; 11ff:; ");
}

TEST(compressed_tables_have_objects_and_continuations)
{
	put_compressed_tables();
	assert_map(
		CODE,
		"100e: destroy 1830 [20] clean 1100; 1013: catch 1200 [30] >101b destroy 1830 [20] clean 1100; 1014:; ");
	assert_map(CATCH, "");
}

TEST(compressed_numbers_have_five_lengths)
{
	static const struct {
		uint64_t bytes;
		const char *expected;
	} cases[] = {
		{ 0xfe, "fff: pointed 1830 [7f]; " },
		{ 0x1234 << 2 | 1, "fff: pointed 1830 [1234]; " },
		{ 0x123456 << 3 | 3, "fff: pointed 1830 [123456]; " },
		{ 0x1234567 << 4 | 7, "fff: pointed 1830 [1234567]; " },
		{ 0x876543210f, "fff: pointed 1830 [87654321]; " },
	};

	put_compressed_tables();
	PUT_AT(&image, AREA, 1, 0x2a); /* in pieces, with no `try` */
	PUT(&image, 4, STATES, TRIES);
	PUT_AT(&image, TRIES, 1, 2 * 2);
	PUT(&image, 4, CATCH, 0, CODE, RANGES);
	PUT_AT(&image, RANGES, 1, 1 * 2, 0, 1 * 2);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		PUT_AT(&image, STATES, 1, 1 * 2, (1 << 2 | 2) * 2);
		PUT(&image, 4, DESTRUCTOR);
		PUT(&image, 8, cases[i].bytes);
		assert_map(CODE, cases[i].expected);
	}
}

TEST(other_handlers_and_endless_chains_give_nothing)
{
	put_compressed_tables();
	PUT_AT(&image, FRAMES + 16, 4, 2); /* a count of scopes, as for `__try` */
	assert_map(CODE, "");
	put_compressed_tables();
	PUT_AT(&image, STATES + 12, 1, 0); /* a state that leads to itself */
	assert_map(CODE, "");
	put_plain_tables();
	PUT_AT(&image, STATES, 4, 1);
	assert_map(CODE, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_frame_entry_leads_to_its_pads),
		cmocka_unit_test(frames_need_no_search_table),
		cmocka_unit_test(an_index_row_leads_past_the_unwinding_steps),
		cmocka_unit_test(call_sites_out_of_order_or_cut_short_give_nothing),
		cmocka_unit_test(plain_tables_serve_the_function_and_its_catch),
		cmocka_unit_test(compressed_tables_have_objects_and_continuations),
		cmocka_unit_test(compressed_numbers_have_five_lengths),
		cmocka_unit_test(other_handlers_and_endless_chains_give_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
