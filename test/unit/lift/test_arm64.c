/* The arm64 lifter, against Unicorn on random encodings of each group of instructions. */
#include "../unit.h"
#include "arm64_cpu.h"
#include "code/ir/lifted.h"

enum {
	CASES = 1000
}; /* of each group, unless LIFT_CASES says otherwise */

struct group {
	const char *pattern; /* from bit 31 down; a dot is random */
	const char *name;
	unsigned percent;    /* of its encodings, at least these are known and compared */
	bool may_be_refused; /* by Unicorn, for the alignment or as too new, though the lifter knows
	                        it */
};

static const struct group groups[] = {
	{ "...1 0000 .... .... .... .... .... ....", "adr", 100, false },
	{ "...1 0001 .... .... .... .... .... ....", "add immediate", 45, false },
	{ "...1 0010 0... .... .... .... .... ....", "logical immediate", 65, false },
	{ "...1 0010 1... .... .... .... .... ....", "move wide", 50, false },
	{ "...1 0011 0... .... .... .... .... ....", "bit fields", 18, false },
	{ "1..1 0011 01.. .... ...1 11.. .... ....", "bit fields near a size", 69, false },
	{ ".001 0011 1... .... .... .... .... ....", "extract", 14, false },
	{ "...0 101. .... .... .... .... .... ....", "logical and add", 51, false },
	{ "...0 101. .... .... 0000 0011 111. ....", "logical and add to zero", 69, false },
	{ "...1 1010 000. .... 0000 0... .... ....", "carry", 43, false },
	{ "..11 1010 010. .... .... .... .... ....", "conditional compare", 19, false },
	{ "..01 1010 100. .... .... .... .... ....", "conditional select", 44, false },
	{ "..01 1010 1001 1111 .... 0.11 11.. ....", "conditional set", 100, false },
	{ ".001 1010 110. .... 0... .... .... ....", "two sources", 13, false },
	{ ".101 1010 1100 000. 000. .... .... ....", "one source", 54, false },
	{ ".001 1011 .... .... .... .... .... ....", "multiply", 21, false },
	{ "1001 1011 .10. .... 0111 11.. .... ....", "multiply high", 100, false },
	{ "..01 01.. .... .... .... .... .... ....", "branch", 47, true },
	{ "0101 0100 .... .... .... .... ...0 ....", "branch on a condition", 95, false },
	{ ".011 01.. .... .... .... .... .... ....", "branch on a register", 95, false },
	{ ".011 011. 1111 1... .... .... .... ....", "branch on the sign", 95, false },
	{ "1101 0110 0..1 1111 0000 00.. ...0 0000", "branch to a register", 69, false },
	{ "1101 011. 0..1 1111 0000 1... ...1 1111", "authenticated branch", 45, false },
	{ "1101 0101 0000 0011 0010 00.. 1..1 1111", "hint", 100, false },
	{ "1101 0101 0000 0011 0011 .... 1..1 1111", "barrier", 72, true },
	{ "..11 1.01 .... .... .... .... .... ....", "load with an offset", 70, false },
	{ "..11 1.00 ..0. .... .... .... .... ....", "load with a step", 59, false },
	{ "..11 1.00 ..1. .... .... 10.. .... ....", "load with an index", 32, false },
	{ "..10 1.0. .... .... .... .... .... ....", "pair", 61, false },
	{ "..01 1.00 0000 0000 .... .... .... ....", "literal ahead", 81, false },
	{ "..01 1.00 1111 1111 11.. .... .... ....", "literal behind", 82, false },
	{ "..11 1000 ..1. .... .0.. 00.. .... ....", "atomic", 33, true },
	{ "1111 1000 ..1. .... 01.. 00.. .... ....", "atomic limit", 29, true },
	{ "..11 1000 1011 1111 1100 00.. .... ....", "ldapr", 100, true },
	{ "..00 1000 1... .... .111 11.. .... ....", "acquire, release and swap", 73, true },
	{ "..00 1000 01.1 1111 .... .... .... ....", "load exclusive", 32, true },
	{ "..01 1001 ..0. .... .... 00.. .... ....", "acquire with an offset", 75, true },
	{ "1111 1000 ..1. .... .... .1.. .... ....", "authenticated load", 95, false },
	{ "0.00 110. 1... .... .... .... .... ....", "load lanes with a step", 31, false },
	{ "0.00 110. ...0 0000 .... .... .... ....", "load lanes", 32, false },
	{ "0.00 110. 1..1 1111 .... .... .... ....", "load lanes and step past", 29, false },
	{ ".001 1110 ..1. .... 0000 00.. .... ....", "convert", 15, false },
	{ "1001 1110 1010 111. 0000 00.. .... ....", "move the upper half", 100, false },
	{ ".001 1110 0.0. .0.. .... .... .... ....", "convert fixed point", 13, false },
	{ "0001 1110 0.10 0... .100 00.. .... ....", "real, one source", 68, false },
	{ "0001 1110 0.1. .... 0010 00.. .... .000", "real compare", 100, false },
	{ "0001 1110 0.1. .... ...1 0000 000. ....", "real constant", 100, false },
	{ "0001 111. .... .... .... .... .... ....", "real", 30, false },
	{ "0... 1110 ..1. .... .... .1.. .... ....", "vector, same size", 28, false },
	{ "0..0 1110 ..1. .... 11.. .1.. .... ....", "vector of reals", 44, false },
	{ "0..0 1110 ..10 000. 0001 1100 00.. ....", "vector logic and move", 100, false },
	{ "0..0 1110 ..1. .... .... 00.. .... ....", "vector, different sizes", 42, false },
	{ "0..0 1110 ..10 000. .... 10.. .... ....", "vector, one source", 30, false },
	{ "01.1 1110 ..10 000. .... 10.. .... ....", "lane, one source", 10, false },
	{ "0... 1110 ..11 000. .... 10.. .... ....", "across lanes", 5, false },
	{ "0... 1110 000. .... 0... .1.. .... ....", "copy", 12, false },
	{ "0.00 1110 ..0. .... 0... .0.. .... ....", "permute", 41, false },
	{ "0.10 1110 000. .... 0... .0.. .... ....", "ext", 70, false },
	{ "0..0 1111 0000 0... .... .1.. .... ....", "vector constant", 43, false },
	{ "0... 1111 0... .... .... .1.. .... ....", "vector shift", 17, false },
	{ "0... 1111 .... .... .... .0.. .... ....", "by element", 10, false },
};

static uint32_t word_like(struct harness *h, const char *pattern)
{
	uint32_t word = 0;

	for (; *pattern; pattern++)
		if (*pattern != ' ')
			word = word << 1 |
			       (*pattern == '.' ? harness_random(h) & 1 : *pattern == '1');
	return word;
}

static void assert_group(struct harness *h, const struct group *group, size_t cases)
{
	size_t same = 0;

	for (size_t i = 0; i < cases; i++) {
		uint32_t word = word_like(h, group->pattern);
		enum harness_outcome outcome = arm64_run(h, &word, 1);

		same += outcome == HARNESS_SAME;
		if (outcome == HARNESS_DIFFERENT)
			fail_msg("%s, %08x:\n%s", group->name, word, buffer_cstring(&h->report));
		if (outcome == HARNESS_REFUSED && !h->lifted.unknown_count &&
		    !group->may_be_refused)
			fail_msg("%s: %08x is lifted, but is no instruction", group->name, word);
	}
	if (100 * same < group->percent * cases)
		fail_msg("%s: only %zu of %zu are compared", group->name, same, cases);
}

TEST(random_encodings_do_what_they_do_in_unicorn)
{
	struct harness *h = arm64_harness_open(1);
	const char *wanted = getenv("LIFT_CASES");

	for (size_t i = 0; i < sizeof(groups) / sizeof(groups[0]); i++)
		assert_group(h, &groups[i], wanted ? strtoul(wanted, NULL, 10) : CASES);
	harness_close(h);
}

static void assert_pairs(const char *first, const char *second, uint32_t shared_bits)
{
	struct harness *h = arm64_harness_open(2);

	for (size_t i = 0; i < CASES; i++) {
		uint32_t words[2] = { word_like(h, first) };

		words[1] = word_like(h, second) | (words[0] & shared_bits);
		if (arm64_run(h, words, 2) == HARNESS_DIFFERENT)
			fail_msg("%s", buffer_cstring(&h->report));
	}
	assert_true(h->counts[HARNESS_SAME] > CASES / 2);
	harness_close(h);
}

TEST(each_condition_reads_the_flags_of_reals)
{
	const char *fcmp = "0001 1110 0.1. .... 0010 00.. .... .000";

	assert_pairs(fcmp, "0001 1010 1001 1111 .... 0111 111. ....", 0); /* cset */
	assert_pairs(fcmp, "0001 1110 0.1. .... .... 01.. .... ....", 0); /* fccmp */
}

/* In Unicorn it fails unless a load of the same size and address comes first. */
TEST(an_exclusive_store_succeeds)
{
	assert_pairs("..00 1000 0101 1111 .111 1111 1110 0...",
	             "0000 1000 0000 1... .111 1111 1111 ....", 0xc0000000);
	assert_pairs("1.00 1000 0111 1111 .001 1011 1110 00..",
	             "0000 1000 0010 1... .1.. ..11 1111 ....", 0xc0000000);
}

static void set_limit_operands(struct harness *h)
{
	h->start[0] = cell_of(HARNESS_POINTER);
	h->start[1] = cell_of(0x180);
}

/* Unicorn 2.0 compares with the whole register, so the values are written out here. */
TEST(an_atomic_limit_compares_only_its_own_bytes)
{
	static const uint32_t limits[][2] = {
		{ 0x3821401f, 0 },    /* stsmaxb w1, [x0] */
		{ 0x3821501f, 0x80 }, /* stsminb */
		{ 0x3821601f, 0x80 }, /* stumaxb */
		{ 0x3821701f, 0 },    /* stuminb */
	};
	struct harness *h = arm64_harness_open(3);

	h->prepare = set_limit_operands;
	for (size_t i = 0; i < sizeof(limits) / sizeof(limits[0]); i++) {
		/* strb wzr, [x0] comes before, and ldrb w2, [x0] after. */
		arm64_run(h, (uint32_t[]){ 0x3900001f, limits[i][0], 0x39400002 }, 3);
		assert_int_equal(cell_number(&h->expected[2], 8), limits[i][1]);
	}
	harness_close(h);
}

static const struct lifted *lift(const uint8_t *code, size_t size)
{
	static const struct binary binary = { .cpu = CPU_ARM64, .pointer_size = 8 };
	static struct lifted lifted;

	lift_function(&lifted, &binary,
	              (struct lift_body){ .start = 0x1000, .bytes = { code, size } }, NULL);
	return &lifted;
}

TEST(any_word_gives_sound_operations)
{
	enum {
		STRIDE = 8191
	};
	ir_ref at;

	for (uint64_t word = 0; word <= UINT32_MAX; word += STRIDE) {
		const char *broken = lifted_verify(lift(cell_of(word).bytes, 4), &at);

		if (broken)
			fail_msg("%08x: %s", (unsigned)word, broken);
	}
	assert_int_equal(lift(cell_of(0xd503201f).bytes, 3)->instruction_count, 0);
}

/* `expected` has the first operations, without their sites. */
static void assert_lifts_to(uint32_t word, const char *expected)
{
	enum {
		SITE_WIDTH = 6
	};
	BUFFER_LOCAL(text, 512);
	BUFFER_LOCAL(joined, 512);

	lifted_print(lift(cell_of(word).bytes, 4), &text);
	for (const char *line = buffer_cstring(&text); *line && joined.size < strlen(expected);
	     line += strcspn(line, "\n") + 1)
		buffer_printf(&joined, "%.*s; ", (int)strcspn(line, "\n") - SITE_WIDTH,
		              line + SITE_WIDTH);
	assert_written(&joined, expected);
}

TEST(common_instructions_read_like_source)
{
	/* mov x19, x0 */
	assert_lifts_to(0xaa0003f3, "%0 = get.8 r0; set.8 r19 %0; trap lost; ");
	/* mov x29, sp */
	assert_lifts_to(0x910003fd, "%0 = get.8 r31; set.8 r29 %0; trap lost; ");
	/* mov v0.16b, v8.16b */
	assert_lifts_to(0x4ea81d00, "%0 = get.16 r41; set.16 r33 %0; trap lost; ");
	/* cmn w0, #1 */
	assert_lifts_to(
		0x3100041f,
		"%0 = get.4 r0; %1 = constant.4 0xffffffff; %2 = flags.4 difference %0 %1; set.4 r32 %2; trap lost; ");
	/* sbfiz x8, x1, #3, #32 */
	assert_lifts_to(
		0x937d7c28,
		"%0 = get.4 r1; %1 = extend.8 signed %0; %2 = constant.4 0x3; %3 = shift-left.8 %1 %2; set.8 r8 %3; trap lost; ");
	/* cset w0, gt */
	assert_lifts_to(
		0x1a9fd7e0,
		"%0 = get.4 r32; %1 = test.4 greater %0 0x4; %2 = extend.8 unsigned %1; set.8 r0 %2; trap lost; ");
	/* tbnz w0, #31, . + 8 */
	assert_lifts_to(0x37f80040,
	                "%0 = get.4 r0; %1 = constant.4 0x0; %2 = compare.4 less %0 %1; ");
	/* brk #1 */
	assert_lifts_to(0xd4200020, "trap instruction; ");
}

TEST(an_unknown_instruction_clobbers_what_it_may_write)
{
	/* mrs x8, tpidr_el0 */
	assert_lifts_to(0xd53bd048, "%0 = unknown.8; set.8 r8 %0; trap lost; ");
	/* frecpe s0, s1 */
	assert_lifts_to(0x5ea1d820, "%0 = unknown.16; set.16 r33 %0; trap lost; ");
	/* cpyp [x0]!, [x1]!, x2! */
	assert_lifts_to(0x1d010440, "effect; %1 = unknown.8; set.8 r0 %1; ");
	/* ldrsh w7, [x7, #0]! */
	assert_lifts_to(0x78c00ce7, "effect; %1 = unknown.8; set.8 r7 %1; ");
	/* dc zva, x3 */
	assert_lifts_to(0xd50b7423, "effect; ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_encodings_do_what_they_do_in_unicorn),
		cmocka_unit_test(each_condition_reads_the_flags_of_reals),
		cmocka_unit_test(an_exclusive_store_succeeds),
		cmocka_unit_test(an_atomic_limit_compares_only_its_own_bytes),
		cmocka_unit_test(any_word_gives_sound_operations),
		cmocka_unit_test(common_instructions_read_like_source),
		cmocka_unit_test(an_unknown_instruction_clobbers_what_it_may_write),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
