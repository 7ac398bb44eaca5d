#include "config.h"
#include "image.h"

#include <elf.h>

enum {
	CODE_OFFSET = 0x100,
	CONSTANTS_OFFSET = 0x200,
	DATA_OFFSET = 0x300,
	CONSTANTS = 0x1000,
	DATA = 0x2000,
};

static struct image nso;

/* Its data is 32 bytes of 7. */
static void nso_init(bool is_compressed)
{
	nso = (struct image){ 0 };
	PUT_TEXT_AT(&nso, CODE_OFFSET + 4, "\x08\0\0\0MOD0");
	PUT(&nso, 4, CONSTANTS - 8);
	PUT_AT(&nso, CONSTANTS_OFFSET, 8, DT_RELA, CONSTANTS + 48, DT_RELASZ, 24, DT_NULL, 0);
	PUT(&nso, 8, DATA + 8, R_AARCH64_RELATIVE, 0x40);
	nso.at = DATA_OFFSET;
	if (is_compressed)
		PUT_TEXT(&nso, "\x1f\7\1\0\0\xc0\7\7\7\7\7\7\7\7\7\7\7\7");
	for (size_t i = 0; !is_compressed && i < 32; i++)
		PUT(&nso, 1, 7);
	PUT_TEXT_AT(&nso, 0, "NSO0");
	PUT(&nso, 4, 0, 0, is_compressed << 2, CODE_OFFSET, 0, 0x100, 0, CONSTANTS_OFFSET,
	    CONSTANTS, 0x100, 0, DATA_OFFSET, DATA, 32, 0x1000);
	PUT_TEXT(&nso, "twenty bytes of hash");
	PUT_AT(&nso, 0x68, 4, nso.size - DATA_OFFSET);
}

static void check_nso(uint64_t data_offset)
{
	struct binary *binary = image_open(&nso, 0);

	assert_int_equal(binary_word(binary, DATA), 0x0707070707070707);
	assert_int_equal(binary_word(binary, DATA + 8), 0x40);
	assert_true(binary_is_code_pointer(binary, 0x40));
	assert_true(binary_is_mapped(binary, DATA, 32 + 0x1000));
	assert_int_equal(look_up(binary_offset_of, binary, DATA), data_offset);
	assert_true(span_is(binary->build_id, "twenty bytes of hash"));
	binary_close(binary);
}

TEST(stored_segments_are_relocated)
{
	nso_init(false);
	check_nso(DATA_OFFSET);
	PUT_TEXT_AT(&nso, CODE_OFFSET + 8, "MOD1");
	assert_refused(&nso, ERROR_DAMAGED, "MOD0");
}

TEST(compressed_segments_need_the_library_and_their_stated_size)
{
	nso_init(true);
#ifdef HAVE_LZ4
	check_nso(NOT_FOUND);
	PUT_AT(&nso, 0x38, 4, 33);
	assert_refused(&nso, ERROR_DAMAGED, "compressed segment is damaged");
#else
	assert_refused(&nso, ERROR_UNREADABLE, "liblz4");
#endif
	PUT_AT(&nso, 0x38, 4, 1 << 30);
	assert_refused(&nso, ERROR_DAMAGED, "larger than its compressed bytes");
}

TEST(a_cut_file_says_so)
{
	nso_init(false);
	assert_every_cut_is_refused(&nso, nso.size);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stored_segments_are_relocated),
		cmocka_unit_test(compressed_segments_need_the_library_and_their_stated_size),
		cmocka_unit_test(a_cut_file_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
