/* What Emscripten and LLVM write, and what is left of it after lifting. */
#include "wasm_text.h"

enum {
	LINE_LIMIT = 256
};

/* Writes a printed line with each operand's own line in its place. */
static void expand(char *const *values, const char *line, struct buffer *out)
{
	for (char *end; *line; line++) {
		if (*line != '%') {
			buffer_char(out, *line);
			continue;
		}
		const char *value = values[strtoul(line + 1, &end, 10)];

		line = end - 1;
		if (strncmp(value, "constant", strlen("constant")) == 0) {
			buffer_printf(out, "%llu", strtoull(strchr(value, ' '), NULL, 0));
		} else if (strncmp(value, "get", strlen("get")) == 0) {
			buffer_text(out, strchr(value, ' ') + 1);
		} else if (strncmp(value, "call", strlen("call")) == 0) {
			buffer_text(out, "result");
		} else {
			buffer_char(out, '(');
			expand(values, value, out);
			buffer_char(out, ')');
		}
	}
}

/* Compares the labels and the operations that have an effect. */
static void assert_effects(const struct module *m, const char *expected)
{
	char *values[LINE_LIMIT];
	size_t count = 0;
	BUFFER_LOCAL(text, 1024);
	BUFFER_LOCAL(effects, 1024);

	assert_in_range(m->lifted.ops.count, 1, LINE_LIMIT);
	lifted_print(&m->lifted, &text);
	char *copy = strdup(buffer_cstring(&text));

	for (char *rest = copy, *line; (line = strsep(&rest, "\n")) && *line;) {
		if (*line == 'L') {
			buffer_printf(&effects, "%s ", line);
			continue;
		}
		enum ir_code code = m->lifted.ops.items[count].code;

		values[count] = strchr(line, '=') ? strchr(line, '=') + 2 : line + strlen("site  ");
		if (code >= IR_SET && code != IR_LOAD && code != IR_THREW) {
			expand(values, values[count], &effects);
			buffer_text(&effects, "; ");
		}
		count++;
	}
	free(copy);
	assert_written(&effects, expected);
}

static enum lift_treatment treatment;

static enum lift_treatment treat(void *context, uint64_t target, struct lift_body *ret)
{
	*ret = module_body(context, (uint32_t)target);
	return ret->bytes.size ? treatment : LIFT_CALL;
}

/* Of the module's last function. Each of its prefixes must lift to something well formed too. */
static void assert_advised(enum lift_treatment advice, const char *text, const char *expected)
{
	struct module m = module_open(text);
	struct lift_body body = module_body(&m, wasm_function_count(m.binary) - 1);

	treatment = advice;
	module_lift(&m, body, &(struct lift_advice){ treat, &m });
	assert_effects(&m, expected);
	while (body.bytes.size--) {
		module_lift(&m, body, &(struct lift_advice){ treat, &m });
		assert_int_equal(m.lifted.ops.items[m.lifted.ops.count - 1].detail, IR_TRAP_LOST);
	}
	module_close(&m);
}

#define assert_lifts(text, expected) assert_advised(LIFT_CALL, text, expected)

/* Pointer 1 leads to function 3, which calls function 2. */
#define LLVM(invoke, high)                                                                          \
	"(import \"env\" \"" invoke "\" (func $invoke (param i32 i32 i32) (result i32)))"           \
	"(import \"env\" \"" high "\" (func $high (result i32)))"                                   \
	"(import \"env\" \"other\" (func $other))"                                                  \
	"(memory 1) (global $sp (mut i32) (i32.const 4096)) (global $k i32 (i32.const 77))"         \
	"(table 2 funcref) (elem (i32.const 1) $callee)"                                            \
	"(func $callee (param i64) (result i64) call $other local.get 0)"                           \
	"(func (export \"x\") (param i32 i32) (if (i32.eqz (i32.load (i32.const 2000))) (then"      \
	" (i32.store (i32.const 2004) (local.get 1)) (i32.store (i32.const 2000) (local.get 0)))))" \
	"(func $adapter (param i32 i64) (result i64) local.get 0" SPLIT "call $invoke" JOIN ")"
#define SPLIT " local.get 1 i32.wrap_i64 local.get 1 i64.const 32 i64.shr_u i32.wrap_i64 "
#define JOIN " i64.extend_i32_u call $high i64.extend_i32_u i64.const 32 i64.shl i64.or "
#define NAMED LLVM("invoke_jj", "getTempRet0")
#define MINIFIED LLVM("a", "b")
#define CLEAR " (i32.store (i32.const 2000) (i32.const 0)) "
#define TRIED(call)                                                                               \
	"(func (param i32 i64) (result i32)" CLEAR call " drop (i32.load (i32.const 2000))" CLEAR \
	")"

TEST(an_invoke_is_the_call_that_it_stands_for)
{
	assert_lifts(NAMED TRIED("i32.const 1" SPLIT "call $invoke" JOIN),
	             "call.8 index 3 r2; return (threw.4); ");
	assert_lifts(MINIFIED TRIED("i32.const 1" SPLIT "call $invoke" JOIN),
	             "call.8 index 3 r2; return (threw.4); ");
	assert_lifts(MINIFIED TRIED("local.get 0" SPLIT "call $invoke" JOIN),
	             "call.8 pointer r1 r2; return (threw.4); ");
	assert_lifts(MINIFIED TRIED("i32.const 1 local.get 1 call $adapter"),
	             "set.4 r3 1; set.8 r4 r2; call.8 index 3 r2; return (threw.4); ");
	assert_lifts(NAMED TRIED("local.get 1 call $callee"), "call.8 index 3 r2; return 0; ");
	assert_lifts(MINIFIED "(func" CLEAR
	                      "(call $invoke (i32.const 1) (i32.const 2) (i32.const 3)) drop)",
	             "call.4 index 0 1 2 3; return; ");
}

TEST(advice_is_followed)
{
	assert_advised(LIFT_CALL_FOR_GOOD,
	               NAMED "(func (param i64) local.get 0 call $callee drop call $other)",
	               "call.8 index 3 r1; trap instruction; ");
	assert_advised(LIFT_CALL_FOR_GOOD, NAMED TRIED("i32.const 1" SPLIT "call $invoke" JOIN),
	               "call.8 index 3 r2; return (threw.4); ");
	assert_advised(
		LIFT_COPY, NAMED TRIED("i32.const 1" SPLIT "call $invoke" JOIN),
		"set.8 r3 r2; call index 2; branch (threw.4) L0; set.4 r4 0; set.8 r5 r2; jump L1; "
		"L0: set.4 r4 1; set.8 r5 (unknown.8); L1: return r4; ");
}

#define FASTCOMP                                                                                                \
	"(import \"env\" \"tableBase\" (global $base i32)) (import \"env\" \"STACKTOP\" (global $top i32))"     \
	"(import \"env\" \"STACK_MAX\" (global $max i32)) (import \"global\" \"Infinity\" (global $inf f64))"   \
	"(import \"env\" \"invoke_ff\" (func $invoke (param i32 f64) (result f64)))"                            \
	"(import \"asm2wasm\" \"f64-rem\" (func $rem (param f64 f64) (result f64)))"                            \
	"(import \"env\" \"abortStackOverflow\" (func $abort (param i32)))"                                     \
	"(global $sp (mut i32) (global.get $top)) (global $limit (mut i32) (global.get $max))"                  \
	"(global $threw (mut i32) (i32.const 0)) (global $value (mut i32) (i32.const 0))"                       \
	"(table 4 funcref) (elem (global.get $base) $abort $abort $stub $callee)"                               \
	"(func $stub (param f32) (result f32) unreachable) (func $callee (param f32) (result f32) local.get 0)" \
	"(func (export \"setThrew\") (param i32 i32) (if (i32.eqz (global.get $threw)) (then"                   \
	" (global.set $threw (local.get 0)) (global.set $value (local.get 1)))))"
#define DIVISION                                                                                \
	" local.get 1 if (result i32) local.get 0 i32.const 0x80000000 i32.eq local.get 1"      \
	" i32.const -1 i32.eq i32.and if (result i32) i32.const 0 else local.get 0 local.get 1" \
	" i32.div_s end else i32.const 0 end "
#define OF_TWO(name, body) "(func " name " (param i32 i32) (result i32) " body ")"
#define OWN_TEST \
	"local.get 1 if (result i32) local.get 0 local.get 1 i32.div_u else i32.const 0 end"

TEST(fastcomp_is_hidden)
{
	assert_lifts(
		FASTCOMP
		"(func (param f32) (result i32) (global.set $threw (i32.const 0))"
		"(local.set 0 (f32.demote_f64 (call $invoke (i32.const 1) (f64.promote_f32 (local.get 0)))))"
		"global.get $threw)",
		"call.4 index 4 r1; set.4 r1 result; return (threw.4); ");
	assert_lifts(
		FASTCOMP
		"(func (param i32) (call_indirect (i32.add (i32.and (local.get 0) (i32.const 1)) (i32.const 2))))",
		"call pointer r1; return; ");
	assert_lifts(
		FASTCOMP
		"(func (global.set $sp (i32.add (global.get $sp) (i32.const 16)))"
		"(if (i32.ge_s (global.get $sp) (global.get $limit)) (then (call $abort (i32.const 16)))))",
		"set.4 r0 (add.4 r0 16); return; ");
	assert_lifts(FASTCOMP
	             "(func (param f64) (result f64) (call $rem (local.get 0) (global.get $inf)))",
	             "return (math.8 real-remainder r1 9218868437227405312); ");
	assert_lifts(FASTCOMP OF_TWO("$div", DIVISION)
	                     OF_TWO("", "local.get 1 local.get 0 call $div"),
	             "return (divide.4 signed r2 r1); ");
	assert_lifts(FASTCOMP OF_TWO("$div", DIVISION) OF_TWO("", DIVISION),
	             "return (divide.4 signed r1 r2); ");
	/* Without the helper, the test is the program's own. */
	assert_lifts(
		FASTCOMP OF_TWO("", OWN_TEST),
		"branch (compare.4 equal r2 0) L0; set.4 r3 (divide.4 unsigned r1 r2); jump L1; L0: set.4 r3 0; L1: return r3; ");
}

#define GUARDED(limit)                                                                           \
	"(func (param f32) (result i32) block (result i32) local.get 0 f32.abs f32.const " limit \
	" f32.lt if local.get 0 i32.trunc_f32_s br 1 end i32.const 0x80000000 end)"

TEST(llvm_is_hidden)
{
	struct module m = module_open(GUARDED("100"));

	module_lift(&m, module_body(&m, 0), NULL);
	assert_int_equal(m.lifted.labels.count, 2);
	module_close(&m);
	assert_lifts(GUARDED("0x1p31"), "return (convert.4 real-to-signed r1); ");
	assert_lifts(NAMED "(func (global.set $sp (i32.sub (global.get $sp) (global.get $k))))",
	             "set.4 r0 (subtract.4 r0 77); return; ");
	assert_lifts(NAMED
	             "(func (param i32 i32) (memory.copy (local.get 0) (i32.const 8) (local.get 1))"
	             "(memory.fill (local.get 0) (i32.const 0) (i32.const 999)))",
	             "copy r1 8 by r2; fill r1 0 by 999; return; ");
}

#define THROWING "(import \"env\" \"f\" (func $f)) (tag $e (param i32))"

TEST(native_exceptions_are_branches)
{
	assert_lifts(
		THROWING "(func (param i32) try call $f catch $e local.set 0 end call $f)",
		"call index 0; branch (threw.4) L0; jump L1; L0: set.4 r1 (unknown.4); L1: call index 0; return; ");
	assert_lifts(
		THROWING "(func try try call $f delegate 0 catch_all rethrow 0 end)",
		"call index 0; branch (threw.4) L0; jump L1; L0: jump L2; L1: jump L3; L2: trap unwind; L3: return; ");
	struct module m = module_open(THROWING "(func)");
	/* block; try_table (catch_all 0); call 0; end; return; end; unreachable */
	struct lift_body body = { 0, BYTES("\0\2\x40\x1f\x40\1\2\0\x10\0\x0b\x0f\x0b\0\x0b"), 1,
		                  false };

	module_lift(&m, body, NULL);
	assert_effects(
		&m,
		"call index 0; branch (threw.4) L0; jump L1; L0: jump L2; L1: return; L2: trap instruction; ");
	module_close(&m);
}

TEST(any_changed_byte_leaves_the_operations_well_formed)
{
	struct module m = module_open(
		NAMED TRIED("block (result i64) loop local.get 0 br_if 0 end"
	                    " i32.const 1 local.get 1 call $adapter local.get 0 br_table 0 0 end"));
	struct lift_body body = module_body(&m, wasm_function_count(m.binary) - 1);
	uint8_t *bytes = (uint8_t *)body.bytes.data;

	treatment = LIFT_COPY;
	for (size_t i = 0; i < body.bytes.size * 256; i++) {
		bytes[i / 256]++;
		module_lift(&m, body, &(struct lift_advice){ treat, &m });
	}
	module_close(&m);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_invoke_is_the_call_that_it_stands_for),
		cmocka_unit_test(advice_is_followed),
		cmocka_unit_test(fastcomp_is_hidden),
		cmocka_unit_test(llvm_is_hidden),
		cmocka_unit_test(native_exceptions_are_branches),
		cmocka_unit_test(any_changed_byte_leaves_the_operations_well_formed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
