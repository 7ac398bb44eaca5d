/*
 * C++ leaves a division by zero and a conversion out of range open, where WebAssembly traps. The
 * compilers wrap such an instruction in tests, which say nothing about the program.
 */
#include "code/cpu/wasm/lifter.h"
#include "code/ir/evaluate.h"

#include <math.h>

enum {
	HELPER_SIZE_LIMIT = 96,
};

bool wasm_take(struct reader *code, uint32_t opcode, uint64_t *ret)
{
	struct reader ahead = *code;
	struct wasm_instruction in;

	if (span_uint(code->span, code->pos, 1) != opcode || !wasm_instruction_read(&ahead, &in))
		return false;
	if (ret)
		*ret = in.first;
	*code = ahead;
	return true;
}

bool wasm_take_bytes(struct reader *code, struct span bytes)
{
	if (reader_left(code) < bytes.size ||
	    memcmp(code->span.data + code->pos, bytes.data, bytes.size) != 0)
		return false;
	code->pos += bytes.size;
	return true;
}

static bool is_division(uint32_t opcode)
{
	return (opcode >= 0x6d && opcode <= 0x70) || (opcode >= 0x7f && opcode <= 0x82);
}

static bool is_truncation(uint32_t opcode)
{
	return (opcode >= 0xa8 && opcode <= 0xab) || (opcode >= 0xae && opcode <= 0xb1);
}

/* One letter for each kind of instruction that a guard has, so that its shape reads as text. */
static char letter_of(const struct wasm_instruction *in)
{
	static const char letters[256] = {
		[WASM_IF] = '{', [WASM_ELSE] = '|',     [WASM_END] = '}', [WASM_LOCAL_GET] = 'x',
		[0x45] = '!',    [0x50] = '!',          [0x46] = '=',     [0x51] = '=',
		[0x71] = '&',    [0x43 ... 0x44] = 'r', [0x5c] = '~',     [0x62] = '~',
		[0x5f] = '<',    [0x65] = '<',          [0x60] = '>',     [0x66] = '>',
	};

	if (in->opcode == WASM_I32_CONST || in->opcode == WASM_OP_I64_CONSTANT) {
		if (in->first == (uint64_t)INT32_MIN || in->first == (uint64_t)INT64_MIN)
			return 'm';
		return in->first ? 'c' : '0';
	}
	if (is_division(in->opcode) || is_truncation(in->opcode))
		return is_division(in->opcode) ? '/' : 't';
	return (char)(in->opcode < ARRAY_SIZE(letters) ? letters[in->opcode] : 0);
}

/* What a guard holds. */
struct guarded {
	uint8_t opcode;
	struct wasm_instruction operands[2]; /* the two instructions before it */
};

static bool take_shape(struct reader *code, const char *shape, struct guarded *ret)
{
	struct reader ahead = *code;
	struct wasm_instruction in;

	*ret = (struct guarded){ 0 };
	for (; *shape; shape++) {
		if (!wasm_instruction_read(&ahead, &in) || letter_of(&in) != *shape)
			return false;
		if (*shape == '/' || *shape == 't')
			ret->opcode = (uint8_t)in.opcode;
		if (!ret->opcode) {
			ret->operands[0] = ret->operands[1];
			ret->operands[1] = in;
		}
	}
	*code = ahead;
	return true;
}

/* Binaryen's helpers for Fastcomp. */
static const char *const helper_shapes[] = {
	"x!{0|xm=xc=&{0|xx/}}}",    "x{xm=xc=&{0|xx/}|0}}",     "x!{0|xx/}}", "x{xx/|0}}",
	"xx~{m|xr>{m|xr<{m|xt}}}}", "xx~{0|xr>{0|xr<{0|xt}}}}",
};

static uint8_t helper_opcode(struct span body, size_t shape_count)
{
	struct reader code = reader_at(body, 0);
	struct guarded guarded;

	if (body.size > HELPER_SIZE_LIMIT || reader_u8(&code))
		return 0;
	for (size_t i = 0; i < shape_count; i++)
		if (take_shape(&code, helper_shapes[i], &guarded))
			return guarded.operands[1].first == is_division(guarded.opcode) &&
			                       (is_truncation(guarded.opcode) ||
			                        !guarded.operands[0].first)
			               ? guarded.opcode
			               : 0;
	return 0;
}

bool wasm_is_signed_division_helper(struct span body)
{
	return helper_opcode(body, 2);
}

uint8_t wasm_helper_opcode(const struct wasm_lifter *w, uint32_t function)
{
	struct wasm_signature signature;
	struct wasm_body body;

	if (!wasm_function_signature(w->e.binary, function, &signature) ||
	    !signature.results.size || !wasm_function_body(w->e.binary, function, &body))
		return 0;
	uint8_t opcode = helper_opcode(body.bytes, ARRAY_SIZE(helper_shapes));

	return opcode && signature.params.size == wasm_numeric_pops(opcode) ? opcode : 0;
}

static ir_ref operand_of(struct wasm_lifter *w, const struct wasm_instruction *in)
{
	if (in->opcode != WASM_LOCAL_GET)
		return emit_constant(&w->e, in->opcode == WASM_I32_CONST ? 4 : 8, in->first);
	if (in->first >= w->walk.local_count)
		return wasm_missing(w, 4);
	return wasm_get(w, w->walk.first_local + (uint32_t)in->first);
}

/* The value that a condition tests for zero, or else the condition. */
static ir_ref tested_value(const struct wasm_lifter *w, ir_ref condition)
{
	const struct ir_op *op = wasm_op(w, condition);

	return op->code == IR_COMPARE && op->detail == IR_EQUAL && wasm_is_constant(w, op->b, 0)
	               ? op->a
	               : condition;
}

/* The helpers above, copied into their caller, from their first `if` on. */
static bool lift_copied_helper(struct wasm_lifter *w, ir_ref condition)
{
	static const char *const shapes[] = {
		"{0|xm=xc=&{0|xx/}}",   "{xm=xc=&{0|xx/}|0}",   "{0|xx/}", "{xx/|0}", "{0|xc/}",
		"{m|xr>{m|xr<{m|xt}}}", "{0|xr>{0|xr<{0|xt}}}",
	};
	struct guarded guarded;

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct reader code = reader_at(w->walk.code.span, w->walk.code.pos - 1);

		if (!take_shape(&code, shapes[i], &guarded))
			continue;
		ir_ref last = operand_of(w, &guarded.operands[1]);
		const struct ir_op *test = wasm_op(w, condition);
		bool is_guard = tested_value(w, condition) == last;

		if (is_truncation(guarded.opcode))
			is_guard =
				test->code == IR_REAL_COMPARE && test->a == last && test->b == last;
		else if (guarded.operands[1].opcode != WASM_LOCAL_GET)
			is_guard = test->code == IR_AND && wasm_is_constant(w, test->b, 0);
		if (!is_guard)
			return false;
		if (is_division(guarded.opcode))
			wasm_put(w, operand_of(w, &guarded.operands[0]));
		wasm_put(w, last);
		wasm_numeric(w, guarded.opcode);
		w->walk.code = code;
		return true;
	}
	return false;
}

/* The real that is compared with 2 to the power `bits`, or IR_NONE. */
static ir_ref below_power(const struct wasm_lifter *w, ir_ref condition, int bits)
{
	const struct ir_op *test = wasm_op(w, condition);
	const struct ir_op *limit = wasm_op(w, test->b);
	bool is_below = test->code == IR_REAL_COMPARE && test->detail == IR_ORDER_LESS &&
	                limit->code == IR_CONSTANT &&
	                limit->number == ir_bits_of(ldexp(1, bits), limit->size);

	return is_below ? test->a : IR_NONE;
}

/* LLVM tests |x| < 2^31 for a signed result, and x < 2^32 & x >= 0 for an unsigned one. */
static bool is_range_test(const struct wasm_lifter *w, ir_ref condition, ir_ref real,
                          uint8_t opcode)
{
	int bits = opcode < 0xae ? 32 : 64;
	const struct ir_op *op;

	if (opcode % 2 == 0) {
		op = wasm_op(w, below_power(w, condition, bits - 1));
		return op->code == IR_MATH && op->detail == IR_ABSOLUTE && op->a == real;
	}
	op = wasm_op(w, condition);
	const struct ir_op *sign = wasm_op(w, op->b);

	return op->code == IR_AND && below_power(w, op->a, bits) == real &&
	       sign->code == IR_REAL_COMPARE && sign->a == real &&
	       wasm_is_constant(w, sign->b, 0) &&
	       sign->detail == (IR_ORDER_GREATER | IR_ORDER_EQUAL);
}

/* `if; x; trunc; br 1; end; fallback` before the end of a block, or the same with an else. */
static bool lift_truncation(struct wasm_lifter *w, ir_ref condition)
{
	struct reader code = reader_at(w->walk.code.span, w->walk.code.pos - 1);
	struct guarded guarded;
	struct guarded unused;
	uint64_t depth;

	if (!take_shape(&code, "{xt", &guarded))
		return false;
	bool is_signed = guarded.opcode % 2 == 0;

	if (!take_shape(&code, is_signed ? "|m}" : "|0}", &unused) &&
	    !(wasm_take(&code, WASM_BR, &depth) && depth == 1 && wasm_is_in_plain_block(w) &&
	      take_shape(&code, is_signed ? "}m" : "}0", &unused) &&
	      span_uint(code.span, code.pos, 1) == WASM_END))
		return false;
	ir_ref real = operand_of(w, &guarded.operands[1]);

	if (!is_range_test(w, condition, real, guarded.opcode))
		return false;
	wasm_put(w, real);
	wasm_numeric(w, guarded.opcode);
	w->walk.code = code;
	return true;
}

bool wasm_lift_guarded(struct wasm_lifter *w, ir_ref condition, bool is_negated)
{
	if (w->facts->guards_division)
		return span_uint(w->walk.code.span, w->walk.code.pos, 1) >= WASM_TYPE_I64 &&
		       lift_copied_helper(w, condition);
	enum ir_code code = wasm_op(w, condition)->code;

	return !is_negated && (code == IR_REAL_COMPARE || code == IR_AND) &&
	       lift_truncation(w, condition);
}
