/* Spans and the checked reader. */
#include "base/reader.h"
#include "unit.h"

TEST(sub_spans_stay_inside)
{
	struct span whole = BYTES("abcdef");
	struct span part = SPAN_EMPTY;

	assert_true(span_sub(whole, 2, 4, &part) && span_is(part, "cdef"));
	assert_true(span_sub(whole, 6, 0, &part) && part.size == 0);
	assert_false(span_sub(whole, 2, 5, &part));
	assert_false(span_sub(whole, 7, 0, &part));
	assert_false(span_sub(whole, 2, UINT64_MAX - 1, &part));
	assert_true(span_sub(SPAN_EMPTY, 0, 0, &part));
	assert_int_equal(span_from(whole, UINT64_MAX).size, 0);
	assert_int_equal(span_first(whole, UINT64_MAX).size, 6);
}

TEST(numbers_are_whole_or_zero)
{
	struct span bytes = BYTES("\x01\x02\x03\x04\x05\x06\x07\x08\xf9");

	assert_int_equal(span_uint(bytes, 8, 1), 0xf9);
	assert_int_equal(span_uint(bytes, 0, 3), 0x030201);
	assert_int_equal(span_uint(bytes, 5, 4), 0xf9080706);
	assert_int_equal(span_uint(bytes, 1, 8), 0xf908070605040302);
	assert_int_equal(span_uint(bytes, 2, 8), 0);
	assert_int_equal(span_uint(bytes, UINT64_MAX, 2), 0);
}

TEST(searches_give_offsets)
{
	struct span text = BYTES("a/b\0c/d");
	struct span name = SPAN_EMPTY;

	assert_int_equal(span_find(text, BYTES("\0c")), 3);
	assert_int_equal(span_find(text, BYTES("d/")), SIZE_MAX);
	assert_int_equal(span_find_byte(text, '/'), 1);
	assert_int_equal(span_find_last_byte(text, '/'), 5);
	assert_int_equal(span_find_byte(SPAN_EMPTY, 0), SIZE_MAX);
	assert_true(span_cstring(text, 4, &name) && span_is(name, "a/b"));
	assert_false(span_cstring(text, 3, &name));
}

TEST(comparisons)
{
	assert_true(span_compare(BYTES("ab"), BYTES("abc")) < 0);
	assert_true(span_compare(BYTES("\xff"), BYTES("abc")) > 0);
	assert_int_equal(span_compare(SPAN_EMPTY, BYTES("")), 0);
	assert_true(span_equal_ignoring_case(BYTES("AZ.so"), BYTES("az.SO")));
	assert_false(span_equal_ignoring_case(BYTES("@["), BYTES("`{")));
	assert_true(span_starts_with(BYTES("lib.so"), "lib") &&
	            span_ends_with(BYTES("lib.so"), ".so"));
	assert_false(span_starts_with(BYTES("li"), "lib") || span_ends_with(BYTES("so"), ".so"));
}

TEST(digits_are_parsed_without_overflow)
{
	uint64_t value = 0;

	assert_true(span_to_uint(BYTES("18446744073709551615"), 10, &value) && value == UINT64_MAX);
	assert_true(span_to_uint(BYTES("000000000000000001aF"), 16, &value) && value == 0x1af);
	assert_false(span_to_uint(BYTES("18446744073709551616"), 10, &value));
	assert_false(span_to_uint(BYTES("10000000000000000"), 16, &value));
	assert_false(span_to_uint(BYTES("1a"), 10, &value));
	assert_false(span_to_uint(BYTES("-1"), 10, &value));
	assert_false(span_to_uint(SPAN_EMPTY, 10, &value));
}

TEST(a_short_read_fails_all_later_ones)
{
	struct reader reader = reader_at(BYTES("\x01\x02\x03\x04\x05\0"), 1);

	assert_int_equal(reader_uint_big_endian(&reader, 2), 0x0203);
	assert_int_equal(reader_left(&reader), 3);
	assert_int_equal(reader_u32(&reader), 0);
	assert_true(reader.failed);
	assert_int_equal(reader_u8(&reader), 0);
	assert_int_equal(reader_cstring(&reader).size, 0);
	assert_int_equal(reader_left(&reader), 0);
	assert_false(reader_at(BYTES("ab"), 2).failed);
	assert_true(reader_at(BYTES("ab"), 3).failed);
}

TEST(strings_need_their_nul)
{
	struct reader reader = reader_at(BYTES("one\0\0two"), 0);

	assert_true(span_is(reader_cstring(&reader), "one"));
	assert_true(span_is(reader_cstring(&reader), "") && !reader.failed);
	assert_true(span_is(reader_cstring(&reader), "") && reader.failed);
}

TEST(leb128)
{
	struct reader reader = reader_at(BYTES("\xe5\x8e\x26\xc0\xbb\x78\x3f\x40"
	                                       "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7f\x81"),
	                                 0);

	assert_int_equal(reader_uleb(&reader), 624485);
	assert_int_equal(reader_sleb(&reader), -123456);
	assert_int_equal(reader_sleb(&reader), 63);
	assert_int_equal(reader_sleb(&reader), -64);
	assert_true(reader_sleb(&reader) == INT64_MIN && !reader.failed);
	assert_true(reader_uleb(&reader) == 0 && reader.failed);
	reader = reader_at(BYTES("\x81\x80\x80\x80\x80\x80\x80\x80\x80\x80\x00"), 0);
	assert_true(reader_uleb(&reader) == 0 && reader.failed);
}

TEST(signs_extend)
{
	assert_int_equal(sign_extend(1, 1), -1);
	assert_int_equal(sign_extend(0xf7f, 8), 127);
	assert_int_equal(sign_extend(0x80, 8), -128);
	assert_int_equal(sign_extend(UINT64_MAX, 64), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sub_spans_stay_inside),
		cmocka_unit_test(numbers_are_whole_or_zero),
		cmocka_unit_test(searches_give_offsets),
		cmocka_unit_test(comparisons),
		cmocka_unit_test(digits_are_parsed_without_overflow),
		cmocka_unit_test(a_short_read_fails_all_later_ones),
		cmocka_unit_test(strings_need_their_nul),
		cmocka_unit_test(leb128),
		cmocka_unit_test(signs_extend),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
