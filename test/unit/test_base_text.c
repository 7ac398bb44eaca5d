/* Buffers, UTF-8, escapes and errors. */
#include "base/escape.h"
#include "base/limits.h"
#include "base/utf8.h"
#include "unit.h"

#include <float.h>

TEST(a_local_buffer_moves_to_the_heap)
{
	BUFFER_LOCAL(out, 4);

	buffer_text(&out, "four");
	assert_true(out.borrowed);
	buffer_printf(&out, " and %d", 5);
	assert_false(out.borrowed);
	assert_true(span_is(buffer_since(&out, 5), "and 5"));
	assert_written(&out, "four and 5");
}

TEST(a_buffer_past_its_limit_stays_failed)
{
	BUFFER_LOCAL(out, 16);

	buffer_char(&out, 'a');
	assert_false(buffer_grow(&out, LIMIT_TEXT_SIZE));
	buffer_char(&out, 'b');
	assert_true(out.failed);
	assert_written(&out, "");
}

TEST(a_buffer_may_have_a_lower_limit)
{
	BUFFER_LOCAL(out, 4);

	out.limit = 8;
	buffer_text(&out, "12345678");
	assert_false(out.failed);
	buffer_char(&out, '9');
	assert_true(out.failed);
	assert_int_equal(out.capacity, 8);
}

TEST(integers)
{
	BUFFER_LOCAL(out, 4);

	buffer_uint(&out, 0);
	assert_written(&out, "0");
	buffer_uint(&out, UINT64_MAX);
	assert_written(&out, "18446744073709551615");
	buffer_int(&out, INT64_MIN);
	assert_written(&out, "-9223372036854775808");
	buffer_hex(&out, 0);
	assert_written(&out, "0x0");
	buffer_hex(&out, 0xfedcba9876543210);
	assert_written(&out, "0xfedcba9876543210");
	buffer_hex_lower(&out, 0x600001a, 8);
	assert_written(&out, "0600001a");
	buffer_hex_upper(&out, 0x1ab, 2);
	assert_written(&out, "1AB");
}

TEST(reals_are_as_short_as_reads_back)
{
	static const struct {
		double value;
		bool single;
		const char *text;
	} cases[] = {
		{ 0.1F, true, "0.1" },
		{ 0.1F, false, "0.10000000149011612" },
		{ 100, true, "100" },
		{ -0.0, false, "-0" },
		{ 1e-7, false, "1e-07" },
		{ FLT_MAX, true, "3.4028235e+38" },
		{ -DBL_MAX, false, "-1.7976931348623157e+308" },
		{ 5e-324, false, "5e-324" },
	};
	BUFFER_LOCAL(out, 32);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		buffer_real(&out, cases[i].value, cases[i].single);
		assert_written(&out, cases[i].text);
	}
}

TEST(every_character_reads_back)
{
	BUFFER_LOCAL(out, 8);

	for (uint32_t character = 0; character <= 0x10ffff; character++) {
		out.size = 0;
		utf8_write(&out, character);
		struct span text = buffer_since(&out, 0);
		assert_int_equal(utf8_take(&text), character);
		assert_int_equal(text.size, 0);
	}
	assert_written(&out, "\xf4\x8f\xbf\xbf");
}

TEST(an_invalid_sequence_costs_one_byte)
{
	static const char *const cases[] = {
		"\x80",      "\xc0\x80",         "\xe0\x9f\xbf", "\xe2\x82",
		"\xe2(\xa1", "\xf4\x90\x80\x80", "\xff",
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct span text = span_of(cases[i]);
		assert_int_equal(utf8_take(&text), UTF8_INVALID);
		assert_int_equal(text.size, strlen(cases[i]) - 1);
	}
}

TEST(names_cannot_drive_a_terminal)
{
	BUFFER_LOCAL(out, 64);

	escape_name(&out, BYTES("get_Größe \"\\"));
	assert_written(&out, "get_Größe \"\\");
	escape_name(&out, BYTES("0123456\x1b[2J4567\x7f-1234567\n\xc2\x9b\xff"));
	assert_written(&out, "0123456\\u001b[2J4567\\u007f-1234567\\u000a\\u009b\\ufffd");
}

TEST(json_strings)
{
	BUFFER_LOCAL(out, 64);

	escape_json(&out, SPAN_EMPTY);
	assert_written(&out, "\"\"");
	escape_json(&out, BYTES("é\"\\\n\t\0\xed\xa0\x80\xe2\x80\xa8"));
	assert_written(&out, "\"é\\\"\\\\\\n\\t\\u0000\\ud800\\u2028\"");
}

TEST(a_byte_is_escaped_alike_at_every_place_in_a_word)
{
	BUFFER_LOCAL(alone, 16);
	BUFFER_LOCAL(out, 64);

	for (unsigned byte = 0; byte < 256; byte++)
		for (size_t place = 0; place < 16; place++) {
			uint8_t text[16];

			memset(text, 'x', sizeof(text));
			text[place] = (uint8_t)byte;
			alone.size = out.size = 0;
			escape_json(&alone, (struct span){ text + place, 1 });
			escape_json(&out, (struct span){ text, sizeof(text) });
			assert_int_equal(out.size, alone.size + sizeof(text) - 1);
			assert_memory_equal(out.data + 1 + place, alone.data + 1, alone.size - 2);
		}
}

TEST(an_error_is_one_line)
{
	struct error err;

	assert_false(error_set(&err, ERROR_DAMAGED, "row %d", 7));
	assert_false(error_prefix(&err, "%s", "a\nb\x1b"));
	assert_false(error_suggest(&err, "try again"));
	assert_int_equal(err.kind, 15);
	assert_string_equal(err.text, "a?b?: row 7; try again");
	assert_false(error_prefix(&err, "%2000d", 1));
	assert_false(error_suggest(&err, "more"));
	assert_true(strlen(err.text) < sizeof(err.text));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_local_buffer_moves_to_the_heap),
		cmocka_unit_test(a_buffer_past_its_limit_stays_failed),
		cmocka_unit_test(a_buffer_may_have_a_lower_limit),
		cmocka_unit_test(integers),
		cmocka_unit_test(reals_are_as_short_as_reads_back),
		cmocka_unit_test(every_character_reads_back),
		cmocka_unit_test(an_invalid_sequence_costs_one_byte),
		cmocka_unit_test(names_cannot_drive_a_terminal),
		cmocka_unit_test(json_strings),
		cmocka_unit_test(a_byte_is_escaped_alike_at_every_place_in_a_word),
		cmocka_unit_test(an_error_is_one_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
