/* The x86 and x86-64 lifter, against Unicorn on random encodings of each group of instructions. */
#include "../unit.h"
#include "code/cpu/x86/x86.h"
#include "code/ir/lifted.h"
#include "x86_cpu.h"

enum {
	CASES = 24, /* of each opcode in each mode, unless LIFT_CASES says otherwise */
	IDIOM_CASES = 60,
	LONGEST = 15,
};

enum opcode_map {
	ONE_BYTE,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A,
};

struct group {
	const char *name;
	enum opcode_map map;
	uint8_t first;
	uint8_t last;
	unsigned weight;  /* for opcodes that hold several instructions */
	unsigned percent; /* of its encodings, at least these are known and compared */
};

static const struct group groups[] = {
	{ "arithmetic", ONE_BYTE, 0x00, 0x3d, 1, 60 },
	{ "inc, dec, push and pop", ONE_BYTE, 0x40, 0x5f, 1, 40 },
	{ "movsxd, push and imul", ONE_BYTE, 0x63, 0x6b, 3, 35 },
	{ "short branches", ONE_BYTE, 0x70, 0x7f, 1, 64 },
	{ "immediates", ONE_BYTE, 0x80, 0x83, 16, 57 },
	{ "moves", ONE_BYTE, 0x84, 0x99, 2, 65 },
	{ "strings and constants", ONE_BYTE, 0xa0, 0xbf, 2, 64 },
	{ "shifts, ret and leave", ONE_BYTE, 0xc0, 0xc9, 8, 28 },
	{ "shifts by one and cl", ONE_BYTE, 0xd0, 0xd3, 16, 39 },
	{ "x87", ONE_BYTE, 0xd8, 0xdf, 30, 57 },
	{ "calls and jumps", ONE_BYTE, 0xe3, 0xeb, 1, 31 },
	{ "products and quotients", ONE_BYTE, 0xf6, 0xf7, 30, 57 },
	{ "inc, dec, call and jmp", ONE_BYTE, 0xfe, 0xff, 16, 27 },
	{ "vector moves", MAP_0F, 0x10, 0x17, 8, 52 },
	{ "conversions and comparisons", MAP_0F, 0x28, 0x2f, 8, 36 },
	{ "cmov", MAP_0F, 0x40, 0x4f, 1, 60 },
	{ "reals", MAP_0F, 0x50, 0x5f, 8, 57 },
	{ "unpacking and shifts", MAP_0F, 0x60, 0x7f, 8, 24 },
	{ "branches and setcc", MAP_0F, 0x80, 0x9f, 1, 47 },
	{ "bits and extensions", MAP_0F, 0xa3, 0xbf, 5, 29 },
	{ "xadd, masks and shuffles", MAP_0F, 0xc0, 0xcf, 8, 33 },
	{ "packed integers", MAP_0F, 0xd1, 0xfe, 4, 19 },
	{ "SSE4.1", MAP_0F38, 0x10, 0x40, 4, 16 },
	{ "BMI", MAP_0F38, 0xf0, 0xf7, 8, 1 },
	{ "SSE4.1 with an immediate", MAP_0F3A, 0x08, 0x22, 6, 14 },
};

static void add_byte(struct buffer *code, unsigned byte)
{
	buffer_char(code, (char)byte);
}

static void add_prefixes(struct harness *h, enum opcode_map map, struct buffer *code)
{
	static const uint8_t selectors[] = { 0, 0x66, 0xf3, 0xf2 };
	static const uint8_t choices[] = { 0, 0, 0, 1, 1, 1, 2, 3 };
	bool is_wide = h->cpu->pointer_size == 8;
	unsigned selector = choices[harness_random(h) % 8];
	unsigned rex = is_wide ? harness_random(h) % 16 : 0;

	if (map != ONE_BYTE && harness_random(h) % 4 == 0) {
		unsigned extra = harness_random(h) % 2 * (harness_random(h) % (is_wide ? 16 : 8));

		add_byte(code, 0xc4);
		add_byte(code, (~rex & 7) << 5 | map);
		add_byte(code, (rex & 8) << 4 | (~extra & 15) << 3 | selector);
		return;
	}
	if (selector && (map != ONE_BYTE || harness_random(h) % 3 == 0))
		add_byte(code, selectors[selector]);
	if (is_wide && harness_random(h) % 3)
		add_byte(code, 0x40 | rex);
	if (map != ONE_BYTE)
		add_byte(code, 0x0f);
	if (map > MAP_0F)
		add_byte(code, map == MAP_0F38 ? 0x38 : 0x3a);
}

static enum harness_outcome run_random(struct harness *h, enum opcode_map map, unsigned opcode)
{
	struct x86_form storage;
	BUFFER_LOCAL(code, 32);

	add_prefixes(h, map, &code);
	add_byte(&code, opcode);
	add_byte(&code, harness_random(h) | (harness_random(h) % 3 ? 0 : 0xc0));
	while (code.size < LONGEST)
		add_byte(&code,
		         harness_random(h) % 4 ? harness_random(h) : harness_random(h) % 3 - 1);
	const struct x86_form *form =
		x86_form_of(buffer_since(&code, 0), h->cpu->pointer_size, &storage);

	if (form && form->opcode != opcode) /* it is a prefix */
		return HARNESS_SKIPPED;
	/* A long displacement would leave the memory. */
	if (form && form->displacement.size > 2)
		memset(code.data + form->displacement.offset + 2, 0, form->displacement.size - 2);
	return x86_run_one(h, buffer_since(&code, 0));
}

static size_t check_group(struct harness *h, const struct group *group, unsigned cases)
{
	size_t counts[HARNESS_OUTCOME_COUNT] = { 0 };
	size_t total = 0;

	for (unsigned opcode = group->first; opcode <= group->last; opcode++) {
		for (unsigned i = 0; i < cases * group->weight; i++, total++) {
			enum harness_outcome outcome = run_random(h, group->map, opcode);

			counts[outcome]++;
			if (outcome == HARNESS_DIFFERENT)
				print_error("%s, %u-bit:\n%.*s\n", group->name,
				            8 * h->cpu->pointer_size, (int)h->report.size,
				            h->report.data);
		}
	}
	size_t percent = 100 * counts[HARNESS_SAME] / MAXIMUM(total, 1);

	if (percent < group->percent)
		print_error("%s: only %zu%% were compared\n", group->name, percent);
	return counts[HARNESS_DIFFERENT] + (percent < group->percent);
}

static void random_encodings_do_what_they_do_in_unicorn(void **state)
{
	const char *wanted = getenv("LIFT_CASES");
	unsigned cases = wanted ? (unsigned)strtoul(wanted, NULL, 10) : CASES;
	size_t faults = 0;

	(void)state;
	for (unsigned word_size = 4; word_size <= 8; word_size += 4) {
		struct harness *h = x86_harness_open(word_size, word_size);

		for (size_t i = 0; i < sizeof(groups) / sizeof(groups[0]); i++)
			faults += check_group(h, &groups[i], cases);
		harness_close(h);
	}
	assert_int_equal(faults, 0);
}

static struct span parse(const char *hex, struct buffer *code)
{
	for (char *end; *hex; hex = end)
		add_byte(code, strtoul(hex, &end, 16));
	return buffer_since(code, 0);
}

static void idioms_do_what_they_do_in_unicorn(void **state)
{
	static const struct {
		unsigned word_size;
		const char *code;
	} idioms[] = {
		{ 8, "99 f7 f9" },             /* cdq; idiv ecx */
		{ 8, "48 99 48 f7 f9" },       /* cqo; idiv rcx */
		{ 8, "31 d2 48 f7 f1" },       /* xor edx, edx; div rcx */
		{ 4, "99 89 d8 f7 f9" },       /* cdq; mov eax, ebx; idiv ecx */
		{ 4, "31 d2 b2 01 f7 f1" },    /* xor edx, edx; mov dl, 1; div ecx */
		{ 4, "39 d8 19 ca 0f 9c c0" }, /* cmp; sbb; setl */
		{ 4, "01 d8 11 ca 83 d6 00" }, /* add; adc; adc esi, 0 */
		{ 8, "48 f7 e1 48 c7 c1 ff ff ff ff 48 0f 40 c1" }, /* mul; mov; cmovo */
		{ 8, "b9 05 00 00 00 f3 48 a5" },                   /* mov ecx, 5; rep movsq */
		{ 8, "31 c0 b9 15 00 00 00 f3 aa" },    /* xor eax, eax; mov ecx, 21; rep stosb */
		{ 4, "b9 03 00 00 00 f3 ab" },          /* mov ecx, 3; rep stosd */
		{ 4, "83 e1 07 f3 a5" },                /* and ecx, 7; rep movsd */
		{ 4, "e8 00 00 00 00 5b" },             /* call next; pop ebx */
		{ 4, "0f 2e c1 9f f6 c4 44 0f 9a c3" }, /* ucomiss; lahf; test ah, 0x44; setp */
		{ 4, "d8 d9 df e0 f6 c4 41 0f 95 c3 89 d8" }, /* fcomp; fnstsw; test; setne; mov */
		{ 4, "de d9 df e0 f6 c4 05 0f 9b c3 89 d8" }, /* fcompp; fnstsw; test; setnp; mov */
		{ 4, "dd e9 df e0 9e 0f 97 c3 89 d8" },       /* fucomp; fnstsw; sahf; seta; mov */
		/* A cast without SSE3: mov [esp], both control words; fldcw; fistp; fldcw */
		{ 4, "c7 04 24 7f 0e 7f 02 d9 2c 24 db 5c 24 04 d9 6c 24 02" },
	};

	(void)state;
	for (size_t i = 0; i < sizeof(idioms) / sizeof(idioms[0]); i++) {
		struct harness *h = x86_harness_open(idioms[i].word_size, i + 1);
		BUFFER_LOCAL(code, 32);

		parse(idioms[i].code, &code);
		h->ignored_conditions = UINT16_MAX;
		for (unsigned run = 0; run < IDIOM_CASES; run++)
			if (harness_run(h, buffer_since(&code, 0)) == HARNESS_DIFFERENT)
				fail_msg("%.*s", (int)h->report.size, h->report.data);
		if (h->counts[HARNESS_SAME] < IDIOM_CASES / 8)
			fail_msg("%s is seldom compared", idioms[i].code);
		harness_close(h);
	}
}

/* Lifts the first instruction of `hex`, which lies at address 0. */
static void assert_lifts_to(enum binary_format format, unsigned word_size, const char *hex,
                            const char *expected)
{
	BUFFER_LOCAL(code, 64);
	struct span bytes = parse(hex, &code);
	struct segment segment = { .size = bytes.size, .bytes = bytes, .executable = true };
	struct binary binary = { .format = format,
		                 .cpu = word_size == 8 ? CPU_X86_64 : CPU_X86,
		                 .pointer_size = word_size,
		                 .segments = &segment,
		                 .segment_count = 1 };
	struct lifted lifted = { 0 };
	struct native n = { .e = { .out = &lifted, .binary = &binary }, .code = bytes };
	struct buffer text = { 0 };
	struct buffer joined = { 0 };

	assert_int_not_equal(x86_step(&n), 0);
	lifted_print(&lifted, &text);
	buffer_char(&text, 0);
	/* Each line starts with its site, which is 0. */
	for (char *rest = text.data, *line; (line = strtok_r(rest, "\n", &rest));)
		buffer_printf(&joined, "%s; ", line + strspn(line, " 0"));
	buffer_char(&joined, 0);
	assert_string_equal(joined.data, expected);
	buffer_deinit(&joined);
	buffer_deinit(&text);
	lifted_deinit(&lifted);
}

static void common_instructions_read_like_source(void **state)
{
	(void)state;
	/* xor eax, eax */
	assert_lifts_to(BINARY_ELF, 4, "31 c0",
	                "%0 = constant.4 0x0; set.4 r0 %0; %2 = constant.4 0x0; "
	                "%3 = flags.4 difference %0 %2; set.4 r16 %3; ");
	/* test cl, cl */
	assert_lifts_to(BINARY_ELF, 8, "84 c9",
	                "%0 = get.1 r1; %1 = constant.1 0x0; %2 = flags.4 difference %0 %1; "
	                "set.4 r16 %2; ");
	/* lea eax, [rcx + rcx * 2] */
	assert_lifts_to(BINARY_ELF, 8, "8d 04 49",
	                "%0 = get.4 r1; %1 = constant.4 0x3; %2 = multiply.4 %0 %1; "
	                "%3 = extend.8 unsigned %2; set.8 r0 %3; ");
	/* mov rax, [rip + 9] */
	assert_lifts_to(BINARY_ELF, 8, "48 8b 05 09 00 00 00",
	                "%0 = constant.8 1 0x10; %1 = load.8 %0; set.8 r0 %1; ");
	/* xorps xmm1, xmm1 */
	assert_lifts_to(BINARY_ELF, 8, "0f 57 c9",
	                "%0 = constant.8 0x0; set.8 r18 %0; set.8 r18+8 %0; ");
}

static void calls_of_the_compiler_are_no_calls(void **state)
{
	(void)state;
	/* call __chkstk; sub rsp, rax */
	assert_lifts_to(BINARY_PE, 8, "e8 00 01 00 00 48 2b e0", "");
	/* call _alloca_probe_16, which follows */
	assert_lifts_to(BINARY_PE, 4, "e8 00 00 00 00 51 8d 4c 24 08 2b c8 83 e1 0f 03 c1",
	                "%0 = get.4 r4; %1 = get.4 r0; %2 = subtract.4 %0 %1; "
	                "%3 = constant.4 0xfffffff0; %4 = and.4 %2 %3; set.4 r4 %4; "
	                "%6 = unknown.4; set.4 r0 %6; ");
	/* call __x86.get_pc_thunk.bx, which follows */
	assert_lifts_to(BINARY_ELF, 4, "e8 00 00 00 00 8b 1c 24 c3",
	                "%0 = constant.4 1 0x5; set.4 r3 %0; ");
}

static void an_unknown_instruction_clobbers_what_it_may_write(void **state)
{
	(void)state;
	/* rdtsc */
	assert_lifts_to(BINARY_ELF, 4, "0f 31",
	                "%0 = unknown.4; set.4 r0 %0; %2 = unknown.4; set.4 r2 %2; ");
	/* vmovups [rcx + 8], ymm0 */
	assert_lifts_to(BINARY_ELF, 8, "c5 fc 11 41 08",
	                "%0 = get.8 r1; %1 = constant.8 0x8; %2 = add.8 %0 %1; effect %2; ");
	/* vaddps ymm1, ymm2, ymm3 */
	assert_lifts_to(BINARY_ELF, 8, "c5 ec 58 cb", "%0 = unknown.16; set.16 r18 %0; ");
	/* mov rax, gs:[0x58] */
	assert_lifts_to(BINARY_PE, 8, "65 48 8b 04 25 58 00 00 00",
	                "%0 = unknown.8; set.8 r0 %0; ");
}

static void any_bytes_give_sound_operations(void **state)
{
	(void)state;
	for (unsigned word_size = 4; word_size <= 8; word_size += 4) {
		struct harness *h = x86_harness_open(word_size, 1);
		struct binary binary = { .cpu = h->cpu->cpu, .pointer_size = word_size };

		for (unsigned i = 0; i < 50000; i++) {
			size_t size = 1 + harness_random(h) % LONGEST;
			BUFFER_LOCAL(code, 32);
			ir_ref at;

			if (i % 2)
				add_prefixes(h, i / 2 % 4, &code);
			while (code.size < size)
				add_byte(&code, harness_random(h));
			lift_function(&h->lifted, &binary,
			              (struct lift_body){ .bytes = buffer_since(&code, 0) }, NULL);
			const char *broken = lifted_verify(&h->lifted, &at);

			if (broken)
				fail_msg("case %u of %u bytes: at operation %u, %s", i, word_size,
				         at, broken);
		}
		harness_close(h);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_encodings_do_what_they_do_in_unicorn),
		cmocka_unit_test(idioms_do_what_they_do_in_unicorn),
		cmocka_unit_test(common_instructions_read_like_source),
		cmocka_unit_test(calls_of_the_compiler_are_no_calls),
		cmocka_unit_test(an_unknown_instruction_clobbers_what_it_may_write),
		cmocka_unit_test(any_bytes_give_sound_operations),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
