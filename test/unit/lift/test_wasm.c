/* Runs the same functions in wabt's interpreter and, lifted, in ours. */
#include "code/cpu/registers.h"
#include "code/ir/evaluate.h"
#include "code/ir/interpreter.h"
#include "wasm_text.h"

#include <inttypes.h>

enum {
	RUNS = 24, /* of each function */
	MEMORY_SIZE = 128,
	REGISTERS = 32,
	CALLEES = 2,
};

/* Each function takes $a and $b, which are 64 bits of the kind that it asks for. */
struct suite {
	struct buffer text;
	VECTOR(char) kinds;
	uint64_t seed;
};

static uint64_t next_random(struct suite *s)
{
	s->seed = s->seed * 6364136223846793005 + 1442695040888963407;
	return s->seed ^ s->seed >> 32;
}

static uint64_t next_argument(struct suite *s, char kind)
{
	uint64_t bits = next_random(s);

	if (kind == 'f' || kind == 'd')
		return ir_bits_of((int8_t)bits / (bits >> 60 ? 4.0 : 0.001), kind == 'f' ? 4 : 8);
	return bits >> 62 ? next_random(s) : (uint64_t)((int8_t)bits / 32);
}

static void add(struct suite *s, char kind, const char *body)
{
	buffer_printf(
		&s->text,
		"(func (param $a i64) (param $b i64) (result i64) (local $i i32) (local $x i64) %s)\n",
		body);
	assert_true(vector_push(&s->kinds, kind));
}

static const char *const from_bits[] = {
	['i'] = "i32.wrap_i64",
	['j'] = "",
	['f'] = "i32.wrap_i64 f32.reinterpret_i32",
	['d'] = "f64.reinterpret_i64",
};
static const char *const to_bits[] = {
	['i'] = "i64.extend_i32_u",
	['j'] = "",
	['f'] = "i32.reinterpret_f32 i64.extend_i32_u",
	['d'] = "i64.reinterpret_f64",
};

/* `form` has the kind of the result, then that of each operand. */
static void add_each(struct suite *s, const char *form, const char *type, const char *names)
{
	for (size_t length; (length = strcspn(names, " ")); names += length + !!names[length]) {
		BUFFER_LOCAL(body, 256);

		for (size_t i = 1; form[i]; i++)
			buffer_printf(&body, "local.get $%c %s ", "-ab"[i],
			              from_bits[(int)form[i]]);
		buffer_printf(&body, "%s.%.*s %s", type, (int)length, names, to_bits[(int)form[0]]);
		add(s, form[1], buffer_cstring(&body));
	}
}

static enum lift_treatment copy_all(void *context, uint64_t target, struct lift_body *ret)
{
	*ret = module_body(context, (uint32_t)target);
	return LIFT_COPY;
}

/* False where the IR leaves the result open. */
static bool run_lifted(struct module *m, uint32_t function, const uint64_t *arguments,
                       uint8_t *memory, uint64_t *ret)
{
	struct cell registers[REGISTERS] = { 0 };
	uint8_t marks[MEMORY_SIZE] = { 0 };
	struct interpreter in = { .registers = registers,
		                  .memory_marks = marks,
		                  .memory_size = MEMORY_SIZE,
		                  .step_limit = 10000 };

	in.memory = memory;
	module_lift(m, module_body(m, function), &(struct lift_advice){ copy_all, m });
	assert_in_range(m->lifted.register_count, 0, REGISTERS);
	assert_int_equal(m->lifted.unknown_count, 0);
	registers[WASM_LOCALS] = cell_of(arguments[0]);
	registers[WASM_LOCALS + 1] = cell_of(arguments[1]);
	assert_int_equal(interpreter_run(&in, &m->lifted), INTERPRETER_RETURNED);
	interpreter_deinit(&in);
	*ret = cell_number(&in.result, 8);
	return cell_is_known(&in.result, 8);
}

static void write_module(struct suite *s, uint8_t *memory, uint64_t *arguments, struct buffer *text)
{
	buffer_text(text, "(memory 1) (data (i32.const 0) \"");
	for (size_t i = 0; i < MEMORY_SIZE; i++)
		buffer_printf(text, "\\%02x", memory[i] = (uint8_t)next_random(s));
	buffer_text(text, "\") (func $inner (param i64) (result i64) (local i64)"
	                  " (local.tee 1 (i64.add (local.get 1) (local.get 0))))"
	                  "(func $outer (param i64 i32) (result i64)"
	                  " (if (local.get 1) (then (return (call $inner (i64.const 7)))))"
	                  " (i64.mul (call $inner (local.get 0)) (call $inner (i64.const 3))))");
	buffer_text(text, buffer_cstring(&s->text));
	for (size_t i = 0; i < s->kinds.count * RUNS; i++) {
		arguments[2 * i] = next_argument(s, s->kinds.items[i / RUNS]);
		arguments[2 * i + 1] =
			i % 8 ? next_argument(s, s->kinds.items[i / RUNS]) : arguments[2 * i];
		buffer_printf(text,
		              "(func (export \"%zu\") (result i64)"
		              " (call %zu (i64.const %" PRIu64 ") (i64.const %" PRIu64 ")))\n",
		              i, CALLEES + i / RUNS, arguments[2 * i], arguments[2 * i + 1]);
	}
}

static void compare(struct suite *s)
{
	static const char *const command[] = { "wasm-interp",        "--enable-threads",
		                               "--enable-tail-call", "--run-all-exports",
		                               "/dev/stdin",         NULL };
	uint64_t *arguments = calloc(s->kinds.count * RUNS * 2, sizeof(*arguments));
	uint8_t memory[MEMORY_SIZE];
	struct buffer text = { 0 };

	assert_non_null(arguments);
	write_module(s, memory, arguments, &text);
	struct module m = module_open(buffer_cstring(&text));

	text.size = 0;
	filter(command, buffer_since(&m.file, 0), &text);
	const char *line = buffer_cstring(&text);

	for (size_t i = 0, compared = 0; i < s->kinds.count * RUNS; i++) {
		uint64_t ours;
		bool is_known = run_lifted(&m, (uint32_t)(CALLEES + i / RUNS), arguments + 2 * i,
		                           memory, &ours);

		line = strstr(line + 1, "=> ");
		assert_non_null(line);
		if (is_known && strncmp(line, "=> i64:", strlen("=> i64:")) == 0) {
			if (ours != strtoull(line + strlen("=> i64:"), NULL, 10))
				fail_msg("function %zu gives %" PRIu64 ", not %.28s", i / RUNS,
				         ours, line);
			compared++;
		}
		if (i % RUNS == RUNS - 1 && !compared)
			fail_msg("function %zu is never compared", i / RUNS);
		compared *= i % RUNS != RUNS - 1;
	}
	free(arguments);
	module_close(&m);
	buffer_deinit(&text);
	buffer_deinit(&s->text);
	vector_deinit(&s->kinds);
}

#define COMPARISONS "eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u"
#define INTEGERS "add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl rotr"
#define ROUNDINGS "abs neg ceil floor trunc nearest sqrt"
#define REALS "add sub mul div min max copysign"
#define TRUNCATIONS(t) "trunc_" t "_s trunc_" t "_u trunc_sat_" t "_s trunc_sat_" t "_u"

TEST(every_numeric_instruction_agrees)
{
	static const char *const rows[][3] = {
		{ "iii", "i32", COMPARISONS " " INTEGERS },
		{ "ijj", "i64", COMPARISONS },
		{ "jjj", "i64", INTEGERS },
		{ "ij", "i64", "eqz" },
		{ "ij", "i32", "wrap_i64" },
		{ "ii", "i32", "eqz clz ctz popcnt extend8_s extend16_s" },
		{ "jj", "i64", "clz ctz popcnt extend8_s extend16_s extend32_s" },
		{ "iff", "f32", "eq ne lt gt le ge" },
		{ "idd", "f64", "eq ne lt gt le ge" },
		{ "ff", "f32", ROUNDINGS },
		{ "dd", "f64", ROUNDINGS },
		{ "fff", "f32", REALS },
		{ "ddd", "f64", REALS },
		{ "if", "i32", TRUNCATIONS("f32") },
		{ "id", "i32", TRUNCATIONS("f64") },
		{ "jf", "i64", TRUNCATIONS("f32") },
		{ "jd", "i64", TRUNCATIONS("f64") },
		{ "ji", "i64", "extend_i32_s extend_i32_u" },
		{ "fi", "f32", "convert_i32_s convert_i32_u" },
		{ "fj", "f32", "convert_i64_s convert_i64_u" },
		{ "di", "f64", "convert_i32_s convert_i32_u" },
		{ "dj", "f64", "convert_i64_s convert_i64_u" },
		{ "fd", "f32", "demote_f64" },
		{ "df", "f64", "promote_f32" },
	};
	struct suite s = { .seed = 1 };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		add_each(&s, rows[i][0], rows[i][1], rows[i][2]);
	compare(&s);
}

#define A " local.get $a "
#define B " local.get $b "
#define SMALL " i32.wrap_i64 i32.const 3 i32.and "
#define AT A " i32.wrap_i64 i32.const 15 i32.and "
#define READ AT " i64.load offset=1 "
#define WIDE " i64.extend_i32_u "
#define VECTORS A " i64x2.splat " B " i64x2.replace_lane 1 " B " i64x2.splat "
#define LANE " i64x2.extract_lane 1 "

static void compare_bodies(char kind, const char *const *bodies, size_t count)
{
	struct suite s = { .seed = 2 };

	for (size_t i = 0; i < count; i++)
		add(&s, kind, bodies[i]);
	compare(&s);
}

TEST(memory_and_vectors_agree)
{
	static const char *const bodies[] = {
		AT "i32.load8_s offset=9" WIDE,
		AT "i32.load8_u" WIDE,
		AT "i32.load16_s" WIDE,
		AT "i32.load16_u" WIDE,
		AT "i32.load offset=3" WIDE,
		AT "i64.load8_s",
		AT "i64.load8_u",
		AT "i64.load16_s",
		AT "i64.load16_u",
		AT "i64.load32_s",
		AT "i64.load32_u",
		AT B "i64.store8 offset=2" READ,
		AT B "i64.store16" READ,
		AT B "i64.store32" READ,
		AT B "i64.store" READ,
		AT B "i32.wrap_i64 i32.store8 offset=1" READ,
		AT B "i32.wrap_i64 i32.store16" READ,
		AT B "i32.wrap_i64 i32.store" READ,
		AT "i32.const 5 i32.const 15 memory.copy" READ,
		AT "i32.const 0x1a5 i32.const 7 memory.fill" READ,
		"i32.const 8" B "i64.atomic.store16 i32.const 8 i64.atomic.load32_u",
		AT VECTORS "i32x4.add v128.store" READ,
		VECTORS "i32x4.mul" LANE,
		VECTORS "i64x2.sub" LANE,
		VECTORS "v128.or i16x8.extract_lane_s 3" WIDE,
		VECTORS "v128.xor i8x16.extract_lane_u 5" WIDE,
		VECTORS "i8x16.shuffle 0 1 2 3 4 5 6 7 14 15 16 17 3 2 30 31" LANE,
		AT "v128.load16_splat" LANE,
		AT "v128.load32_zero i64x2.extract_lane 0",
		AT AT "v128.load v128.load32_lane offset=20 2" LANE,
		AT B "i64x2.splat v128.store16_lane offset=2 5" READ,
		VECTORS
		"v128.and f32x4.convert_i32x4_s v128.const f32x4 1 2 3 4 f32x4.div f32x4.neg" LANE,
	};

	compare_bodies('j', bodies, ARRAY_SIZE(bodies));
}

TEST(control_and_copied_callees_agree)
{
	static const char *const bodies[] = {
		A B A SMALL "select",
		A B "i64.lt_s if (result i64)" A "else" B "i64.const 1 i64.add end",
		A SMALL "i32.eqz if" B "local.set $x end local.get $x",
		A B "i64.lt_u local.tee $i i32.eqz local.get $i i32.const 2 i32.mul i32.add" WIDE,
		"block (result i64)" A B SMALL "br_if 0 drop" B "end" A "i64.sub",
		"block (result i64)" A SMALL "if" B "br 1 end" A "end",
		"block (result i64) block (result i64)" B A SMALL
		"br_table 0 2 1 end i64.popcnt end i64.clz",
		"loop local.get $x" A
		"i64.add local.set $x local.get $i i32.const 1 i32.add local.tee $i" B SMALL
		"i32.le_u br_if 0 end local.get $x",
		"block" A SMALL "br_if 0" B "return block loop br 0 end end unreachable end" A,
		"block (result i64 i64)" A B A SMALL "br_if 0 drop i64.const 9 end i64.sub",
		A B "local.set $a" A "i64.sub",
		A B SMALL "call $outer" B "i32.const 0 call $outer i64.add",
		A B SMALL "return_call $outer",
	};

	compare_bodies('j', bodies, ARRAY_SIZE(bodies));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_numeric_instruction_agrees),
		cmocka_unit_test(memory_and_vectors_agree),
		cmocka_unit_test(control_and_copied_callees_agree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
