/* The lifter of 32-bit ARM and Thumb, against Unicorn on random encodings of each group. */
#include "../unit.h"
#include "arm_cpu.h"

#define CASES 1000 /* of each group, unless LIFT_CASES says otherwise */

struct group {
	/* From the top bit down. A dot is random, `cccc` a condition, and a comma ends a word. */
	const char *pattern;
	const char *name;
	unsigned percent; /* of its encodings, at least these are known and compared */
};

static const struct group arm_groups[] = {
	{ "cccc 000. .... .... .... .... ...0 ....", "shifted operand", 70 },
	{ "cccc 0001 101. 0000 .... 0000 ...0 ....", "move, and shift by one", 93 },
	{ "cccc 000. .... .... 0... 0... 0..1 0...", "shift by a register", 69 },
	{ "cccc 001. .... .... .... .... .... ....", "immediate", 71 },
	{ "cccc 0011 0111 .... 0000 000. 0000 00..", "cmn near its edges", 100 },
	{ "cccc 0000 .... .... .... .... 1001 ....", "multiply", 43 },
	{ "cccc 0001 0..0 .... .... .... 1..0 ....", "multiply halves", 67 },
	{ "cccc 0111 0... .... .... .... ...1 ....", "signed multiply", 13 },
	{ "cccc 0111 00.1 .... 1111 .... 0001 ....", "divide", 88 },
	{ "cccc 0001 0110 1111 .... 1111 0001 ....", "clz", 88 },
	{ "cccc 0110 .... .... .... .... ...1 ....", "pack and saturate", 12 },
	{ "cccc 0110 1... .... .... ..00 0111 ....", "extend", 63 },
	{ "cccc 0110 1.11 1111 .... 1111 .011 ....", "reverse", 88 },
	{ "cccc 0111 1... .... .... .... ...1 ....", "bit fields", 4 },
	{ "cccc 010. .... .... .... .... .... ....", "load with an offset", 84 },
	{ "cccc 011. .... .... .... 00.. ...0 ....", "load with an index", 84 },
	{ "cccc 000. .... .... .... .... 1011 ....", "halves", 65 },
	{ "cccc 000. .... .... ...0 .... 11.1 ....", "signed loads and pairs", 59 },
	{ "cccc 0001 1..1 .... ...0 1111 1001 1111", "load exclusive", 69 },
	{ "1110 0001 1001 1101 0... 1111 1001 1111, 1110 0001 1000 1101 10.. 1111 1001 0...",
	  "store exclusive", 100 },
	{ "1110 0001 1011 1101 0..0 1111 1001 1111, 1110 0001 1010 1101 10.. 1111 1001 0..0",
	  "store an exclusive pair", 100 },
	{ "cccc 100. .0.. .... .... .... .... ....", "block", 76 },
	{ ".... 101. .... .... .... .... .... ....", "branch", 100 },
	{ "cccc 0001 0010 1111 1111 1111 00.1 0...", "branch to a register", 100 },
	{ "cccc 0000 1000 1111 1111 0001 0000 0...", "add to pc", 100 },
	{ "1111 0101 .101 .... 1111 .... .... ....", "preload", 100 },
	{ "1111 0101 0111 1111 1111 0000 010. 1.11", "barrier", 100 },
	{ "cccc 0011 0010 0000 1111 0000 0000 0000", "nop", 100 },
	{ "1110 0001 1011 0000 0... 0000 1..0 0..., 1110 0001 101. 0000 0... 0000 0110 0...",
	  "shift 64 bits by one", 100 },
	{ "1110 000. ...1 0... 0... 0000 0000 0..., cccc 0000 1... 0... 0... 0000 0000 0...",
	  "use flags", 33 },
	{ "1110 0001 0001 0... 0000 0000 0000 0..., 0001 0001 0101 0... 0000 0000 0000 0...,"
	  "1.0. 0011 1010 0000 0... 0000 .... ....",
	  "tst, cmpne, and hi or gt", 100 },
	{ "1110 1110 1011 010. .... 101. .100 0000, 1110 1110 1111 0001 1111 1010 0001 0000,"
	  "cccc 0011 1010 0000 0... 0000 .... ....",
	  "use the flags of reals", 100 },
};

static const struct group thumb_groups[] = {
	{ "00.. .... .... ....", "shift, add and move", 100 },
	{ "0100 00.. .... ....", "low registers", 100 },
	{ "0100 01.. .... ....", "any registers", 71 },
	{ "0100 1... .... ....", "literal", 100 },
	{ "01.1 .... .... ....", "load with an index, and bytes", 100 },
	{ "0110 .... .... ....", "load words", 100 },
	{ "100. .... .... ....", "load halves, and from the stack", 100 },
	{ "1010 .... .... ....", "address", 100 },
	{ "1011 .0.. .... ....", "stack, extend, reverse and cbz", 78 },
	{ "1011 .10. .... ....", "push and pop", 96 },
	{ "110. .... .... ....", "block and branch on a condition", 88 },
	{ "1110 0... .... ....", "branch", 96 },
	{ "1011 1111 0... ...1, 00.. .... .... ...., 0100 00.. .... ...., 0110 .... .... ....,"
	  "00.. .... .... ....",
	  "it with four", 92 },
	{ "1011 1111 10.. .100, 0010 .... .... ...., 00.. .... .... ...., 0011 .... .... ....",
	  "it with two, and one after", 100 },
	{ "1011 1111 110. 1000, 1011 1101 .... ....", "it and pop", 100 },
	{ "1110 100. .0.. .... ..0. .... .... ....", "wide block", 28 },
	{ "1110 1001 .1.. .... .... .... .... ....", "pair", 75 },
	{ "1110 1000 .11. .... .... .... .... ....", "pair with a step", 67 },
	{ "1110 1000 1101 .... .... .... 01.. 1111", "load exclusive", 3 },
	{ "1110 1000 1101 .... 1111 0000 000. 0...", "table", 100 },
	{ "1110 1000 0101 1101 0... 1111 0000 0001, 1110 1000 0100 1101 0... 10.. 0000 0001",
	  "store exclusive", 100 },
	{ "1110 1000 1101 1101 0... 1111 0101 1111, 1110 1000 1100 1101 0... 1111 0101 10..",
	  "store an exclusive half", 100 },
	{ "1110 101. .... .... 0... .... .... ....", "shifted operand", 50 },
	{ "1110 1010 01.. 1111 0000 .... 0... ....", "move, and shift by one", 88 },
	{ "1111 0.0. .... .... 0... .... .... ....", "modified immediate", 48 },
	{ "1111 0.0. ...1 .... 0... 1111 .... ....", "compare", 18 },
	{ "1111 0.10 ...0 .... 0... .... .... ....", "plain immediate", 39 },
	{ "1111 0011 ...0 .... 0... .... ..0. ....", "bit fields", 56 },
	{ "1111 0... .... .... 1... .... .... ....", "wide branch", 78 },
	{ "1111 0011 1011 1111 1000 1111 010. 1.11", "barrier", 100 },
	{ "1111 100. ...1 .... .... .... .... ....", "load", 35 },
	{ "1111 1000 ...0 .... .... .... .... ....", "store", 40 },
	{ "1111 1000 0... .... .... 0000 00.. ....", "wide load with an index", 61 },
	{ "1111 1010 0... .... 1111 .... 0000 ....", "shift by a register", 89 },
	{ "1111 1010 .... .... 1111 .... 10.. ....", "extend and reverse", 34 },
	{ "1111 1011 0... .... .... .... 00.. ....", "multiply", 27 },
	{ "1111 1011 1... .... .... .... .... ....", "long multiply", 1 },
	{ "1111 1011 1..0 .... .... .... 0000 ....", "long multiply of words", 82 },
	{ "1111 1011 10.1 .... 1111 .... 1111 ....", "divide", 88 },
};

/* These run in both instruction sets. */
static const struct group vector_groups[] = {
	{ "cccc 1101 ..0. .... .... 101. .... ....", "vldr", 92 },
	{ "cccc 110. .... .... .... 101. 0000 ....", "vldm", 43 },
	{ "cccc 1100 010. .... .... 101. 00.1 ....", "move two words", 89 },
	{ "cccc 1110 000. .... .... 1010 .001 0000", "move a word", 92 },
	{ "cccc 1110 .... .... .... 1011 ...1 0000", "move a lane", 69 },
	{ "cccc 1110 0... .... .... 101. ...0 ....", "real arithmetic", 100 },
	{ "cccc 1110 1.00 .... .... 101. .0.0 ....", "real divide", 100 },
	{ "cccc 1110 1.11 .... .... 101. 0000 ....", "real constant", 100 },
	{ "cccc 1110 1.11 0... .... 101. .1.0 ....", "real move and compare", 42 },
	{ "cccc 1110 1.11 1... .... 101. .1.0 ....", "convert", 61 },
	{ "1111 0100 0..0 .... .... .... ..00 ....", "load registers", 42 },
	{ "1111 0100 1..0 .... .... .... ...0 ....", "load lanes", 52 },
	{ "1111 001. 0... .... .... 0... .... ....", "vector compare and shift", 11 },
	{ "1111 001. 0... .... .... 10.. .... ....", "vector sum and product", 24 },
	{ "1111 001. 0... ...0 ...0 0001 ...1 ...0", "vector logic", 100 },
	{ "1111 0010 0010 000. ...0 0001 0.01 000.", "vector move", 54 },
	{ "1111 001. 0..0 ...0 ...0 11.1 .... ...0", "vector of reals", 51 },
	{ "1111 001. 0..0 .... .... 1110 .0.. ....", "vector compare of reals", 28 },
	{ "1111 001. 1.00 0... .... .... 0..1 ....", "vector constant", 65 },
	{ "1111 001. 1... .... ...0 .... ...1 ...0", "vector shift", 15 },
	{ "1111 001. 1... ...0 ...0 .... .0.0 ....", "vector, different sizes", 33 },
	{ "1111 001. 1... ...0 ...0 .... .1.0 ....", "by a scalar", 23 },
	{ "1111 0010 1.11 ...0 ...0 .... ...0 ...0", "vext", 67 },
	{ "1111 0011 1.11 .... ...0 0... ...0 ...0", "vector, one operand", 18 },
	{ "1111 0011 1.11 ..10 .... 000. ...0 ....", "permute", 24 },
	{ "1111 0011 1.11 .... .... 1100 0..0 ....", "vdup", 57 },
};

static const struct group fused_groups[] = {
	{ "cccc 1110 1.01 .... .... 101. ...0 ....", "vfnms", 100 },
	{ "cccc 1110 1.10 .... .... 101. ...0 ....", "vfma", 100 },
	{ "1111 0010 0..0 ...0 ...0 1100 ...1 ...0", "vector vfma", 100 },
};

enum {
	ALWAYS = 14,
	IT_ONE = 0xbf08,
	MOST_WORDS = 6
};

static size_t words_like(struct harness *h, const char *pattern, uint32_t *words)
{
	size_t count = 0;

	for (words[0] = 0; *pattern; pattern++) {
		if (*pattern == ',') {
			words[++count] = 0;
		} else if (*pattern == 'c') {
			words[count] = harness_random(h) % (ALWAYS + 1);
			pattern += 3;
		} else if (*pattern != ' ') {
			words[count] = words[count] << 1 |
			               (*pattern == '.' ? harness_random(h) & 1 : *pattern == '1');
		}
	}
	return count + 1;
}

/* Rewrites one VFP or NEON instruction, with an IT before it if it has a condition. */
static size_t as_thumb(uint32_t *words)
{
	uint32_t word = words[0];

	if (word >> 24 == 0xf4) {
		words[0] = 0xf9000000 | (word & 0xffffff);
	} else if (word >> 28 > ALWAYS) {
		words[0] = 0xef000000 | (word >> 24 & 1) << 28 | (word & 0xffffff);
	} else if (word >> 28 < ALWAYS) {
		words[0] = IT_ONE | word >> 28 << 4;
		words[1] = 0xe0000000 | (word & 0xfffffff);
		return 2;
	}
	return 1;
}

static void assert_group(struct harness *h, const struct group *group, bool translates)
{
	const char *wanted = getenv("LIFT_CASES");
	size_t cases = wanted ? strtoul(wanted, NULL, 10) : CASES;
	size_t same = 0;

	for (size_t i = 0; i < cases; i++) {
		uint32_t words[MOST_WORDS];
		size_t count = words_like(h, group->pattern, words);

		if (translates)
			count = as_thumb(words);
		enum harness_outcome outcome = arm_run(h, words, count);

		same += outcome == HARNESS_SAME;
		/* Unicorn runs many encodings to which the manual gives no meaning. */
		if (outcome == HARNESS_DIFFERENT && h->lifted.instruction_count >= count)
			fail_msg("%s, %08x:\n%s", group->name, words[count - 1],
			         buffer_cstring(&h->report));
	}
	if (100 * same < group->percent * cases)
		fail_msg("%s: only %zu of %zu are compared", group->name, same, cases);
}

TEST(arm_instructions_do_what_they_do_in_unicorn)
{
	struct harness *h = arm_harness_open(false, 1);

	for (size_t i = 0; i < ARRAY_SIZE(arm_groups); i++)
		assert_group(h, &arm_groups[i], false);
	harness_close(h);
}

TEST(thumb_instructions_do_what_they_do_in_unicorn)
{
	struct harness *h = arm_harness_open(true, 2);

	for (size_t i = 0; i < ARRAY_SIZE(thumb_groups); i++)
		assert_group(h, &thumb_groups[i], false);
	harness_close(h);
}

TEST(vfp_and_neon_do_what_they_do_in_unicorn)
{
	for (unsigned thumb = 0; thumb < 2; thumb++) {
		struct harness *h = arm_harness_open(thumb, 3 + thumb);

		for (size_t i = 0; i < ARRAY_SIZE(vector_groups); i++)
			assert_group(h, &vector_groups[i], thumb);
		h->prepare = arm_prepare_short_reals;
		for (size_t i = 0; i < ARRAY_SIZE(fused_groups); i++)
			assert_group(h, &fused_groups[i], thumb);
		harness_close(h);
	}
}

/* The operations of a function that leave a block or call, and the selections. */
static void assert_shape(bool thumb, const uint32_t *words, size_t count, const char *expected)
{
	static const char *const names[IR_MACHINE_CODE_COUNT] = {
		[IR_UNKNOWN] = "unknown ", [IR_SELECT] = "select ", [IR_CALL] = "call ",
		[IR_JUMP] = "jump ",       [IR_BRANCH] = "branch ", [IR_JUMP_TO] = "jump-to ",
		[IR_RETURN] = "return ",   [IR_LOAD] = "load ",
	};
	struct harness *h = arm_harness_open(thumb, 5);
	struct buffer shape = { 0 };

	assert_int_not_equal(arm_run(h, words, count), HARNESS_DIFFERENT);
	for (size_t i = 0; i < h->lifted.ops.count; i++)
		if (names[h->lifted.ops.items[i].code])
			buffer_text(&shape, names[h->lifted.ops.items[i].code]);
	assert_written(&shape, expected);
	buffer_deinit(&shape);
	harness_close(h);
}

#define WORDS(...) (const uint32_t[]){ __VA_ARGS__ }, sizeof((const uint32_t[]){ __VA_ARGS__ }) / 4

TEST(returns_calls_and_computed_jumps_are_told_apart)
{
	assert_shape(false, WORDS(0xe12fff1e), "return ");           /* bx lr */
	assert_shape(false, WORDS(0xe1a0f00e), "return ");           /* mov pc, lr */
	assert_shape(false, WORDS(0xe49df004), "load return ");      /* pop {pc} */
	assert_shape(false, WORDS(0xe12fff13), "jump-to ");          /* bx r3 */
	assert_shape(false, WORDS(0xe79ff100), "load jump-to ");     /* ldr pc, [pc, r0, lsl #2] */
	assert_shape(false, WORDS(0xe1a0e00f, 0xe12fff13), "call "); /* mov lr, pc; bx r3 */
	assert_shape(false, WORDS(0xe1a0e00f, 0xea000100), "call "); /* mov lr, pc; b */
	assert_shape(true, WORDS(0x46f7), "return ");                /* mov pc, lr */
	assert_shape(true, WORDS(0xbd00), "load return ");           /* pop {pc} */
	assert_shape(true, WORDS(0xe8dff000), "load jump-to ");      /* tbb [pc, r0] */
}

TEST(a_condition_selects_unless_memory_or_control_is_at_stake)
{
	assert_shape(false, WORDS(0x13a00001), "select ");            /* movne r0, #1 */
	assert_shape(false, WORDS(0x13500005), "select ");            /* cmpne r0, #5 */
	assert_shape(false, WORDS(0x15900000), "branch load ");       /* ldrne r0, [r0] */
	assert_shape(false, WORDS(0x112fff1e), "branch return ");     /* bxne lr */
	assert_shape(true, WORDS(0xbf18, 0x2001, 0x2102), "select "); /* it ne; movne; movs */
}

TEST(a_literal_is_a_constant_and_no_code)
{
	assert_shape(false, WORDS(0xe59f0000, 0xe12fff1e, 0xe5900000), "return ");
	assert_shape(true, WORDS(0x4800, 0x4770, 0x6800, 0x6800), "return ");
}

TEST(a_carry_that_the_flags_do_not_hold_is_unknown)
{
	assert_shape(false, WORDS(0xe1b00120, 0xe2a11000), "unknown "); /* lsrs r0, #2; adc */
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arm_instructions_do_what_they_do_in_unicorn),
		cmocka_unit_test(thumb_instructions_do_what_they_do_in_unicorn),
		cmocka_unit_test(vfp_and_neon_do_what_they_do_in_unicorn),
		cmocka_unit_test(returns_calls_and_computed_jumps_are_told_apart),
		cmocka_unit_test(a_condition_selects_unless_memory_or_control_is_at_stake),
		cmocka_unit_test(a_literal_is_a_constant_and_no_code),
		cmocka_unit_test(a_carry_that_the_flags_do_not_hold_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
