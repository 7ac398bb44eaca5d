#include "code/ir/lifted.h"

#include <inttypes.h>

static const char *const code_names[IR_MACHINE_CODE_COUNT] = {
	[IR_CONSTANT] = "constant",
	[IR_UNKNOWN] = "unknown",
	[IR_ADD] = "add",
	[IR_SUBTRACT] = "subtract",
	[IR_MULTIPLY] = "multiply",
	[IR_AND] = "and",
	[IR_OR] = "or",
	[IR_XOR] = "xor",
	[IR_SHIFT_LEFT] = "shift-left",
	[IR_DIVIDE] = "divide",
	[IR_REMAINDER] = "remainder",
	[IR_MULTIPLY_HIGH] = "multiply-high",
	[IR_SHIFT_RIGHT] = "shift-right",
	[IR_COMPARE] = "compare",
	[IR_REAL_ADD] = "real-add",
	[IR_REAL_SUBTRACT] = "real-subtract",
	[IR_REAL_MULTIPLY] = "real-multiply",
	[IR_REAL_DIVIDE] = "real-divide",
	[IR_REAL_COMPARE] = "real-compare",
	[IR_CONVERT] = "convert",
	[IR_MATH] = "math",
	[IR_SELECT] = "select",
	[IR_EXTEND] = "extend",
	[IR_SLICE] = "slice",
	[IR_JOIN] = "join",
	[IR_FLAGS] = "flags",
	[IR_TEST] = "test",
	[IR_GET] = "get",
	[IR_SET] = "set",
	[IR_LOAD] = "load",
	[IR_STORE] = "store",
	[IR_EFFECT] = "effect",
	[IR_COPY] = "copy",
	[IR_FILL] = "fill",
	[IR_CALL] = "call",
	[IR_THREW] = "threw",
	[IR_JUMP] = "jump",
	[IR_BRANCH] = "branch",
	[IR_SWITCH] = "switch",
	[IR_JUMP_TO] = "jump-to",
	[IR_RETURN] = "return",
	[IR_TRAP] = "trap",
};

/* The words for each value of `detail`, with a space after each. */
const char *ir_code_name(enum ir_code code)
{
	return code < IR_MACHINE_CODE_COUNT ? code_names[code] : "?";
}

static const char *detail_words(enum ir_code code)
{
	switch (code) {
	case IR_DIVIDE ... IR_SHIFT_RIGHT:
	case IR_EXTEND:
		return "unsigned signed ";
	case IR_COMPARE:
	case IR_TEST:
		return "equal not-equal less greater-equal greater less-equal above below-equal below "
		       "above-equal negative not-negative overflow no-overflow parity no-parity ";
	case IR_CONVERT:
		return "signed-to-real unsigned-to-real real-to-signed real-to-unsigned real-to-real ";
	case IR_MATH:
		return "negate absolute square-root floor ceiling truncate round-to-even round-away "
		       "minimum maximum minimum-number maximum-number "
		       "real-remainder copy-sign leading-zeros trailing-zeros count-ones "
		       "reverse-bytes reverse-bits ";
	case IR_FLAGS:
		return "difference borrowed sum arm-sum real fixed ";
	case IR_CALL:
		return "pointer index tail-pointer tail-index ";
	case IR_TRAP:
		return "instruction unwind lost ";
	default:
		return "";
	}
}

static void print_detail(const struct ir_op *op, struct buffer *out)
{
	const char *word = detail_words(op->code);

	if (op->code == IR_GET || op->code == IR_SET) {
		buffer_printf(out, " r%" PRIu64, op->number);
		if (op->detail)
			buffer_printf(out, "+%u", op->detail);
		return;
	}
	for (unsigned i = 0; i < op->detail && *word; i++)
		word += strcspn(word, " ") + 1;
	if (*word)
		buffer_printf(out, " %.*s", (int)strcspn(word, " "), word);
	else if (op->detail)
		buffer_printf(out, " %u", op->detail);
}

static void print_list(const struct lifted *lifted, const struct ir_op *op, struct buffer *out)
{
	const char *prefix = op->code == IR_SWITCH ? "L" : "%";

	for (size_t i = op->b + 1;
	     i < lifted->lists.count && i - op->b <= lifted->lists.items[op->b]; i++)
		buffer_printf(out, " %s%u", prefix, lifted->lists.items[i]);
}

static void print_number(const struct ir_op *op, struct buffer *out)
{
	bool is_flags = op->code == IR_FLAGS;

	if (op->code == IR_JUMP || op->code == IR_BRANCH)
		buffer_printf(out, " L%" PRIu64, op->number);
	else if (op->code == IR_SELECT || op->code == IR_COPY || op->code == IR_FILL ||
	         (is_flags && op->detail == IR_FLAGS_BORROWED))
		buffer_printf(out, " by %%%" PRIu64, op->number);
	else if (op->code == IR_CONSTANT || op->code == IR_TEST || (is_flags && op->a == IR_NONE))
		buffer_printf(out, " 0x%" PRIx64, op->number);
	else if (op->number && op->code != IR_GET && op->code != IR_SET)
		buffer_printf(out, " %+" PRId64, (int64_t)op->number);
}

static void print_op(const struct lifted *lifted, ir_ref at, struct buffer *out)
{
	const struct ir_op *op = &lifted->ops.items[at];

	buffer_printf(out, "%4x  ", op->site);
	if (op->size && op->code != IR_SET && op->code != IR_STORE)
		buffer_printf(out, "%%%u = ", at);
	buffer_text(out, ir_code_name(op->code));
	if (op->size)
		buffer_printf(out, ".%u", op->size);
	print_detail(op, out);
	if (op->a != IR_NONE)
		buffer_printf(out, " %%%u", op->a);
	if (op->b != IR_NONE && (op->code == IR_CALL || op->code == IR_SWITCH))
		print_list(lifted, op, out);
	else if (op->b != IR_NONE)
		buffer_printf(out, " %%%u", op->b);
	print_number(op, out);
	buffer_char(out, '\n');
}

static int compare_places(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a;
	uint64_t right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

void lifted_print(const struct lifted *lifted, struct buffer *out)
{
	VECTOR(uint64_t) places = { 0 }; /* a position << 32 | its label */
	size_t next = 0;

	for (size_t label = 0; label < lifted->labels.count; label++)
		out->failed |=
			!vector_push(&places, (uint64_t)lifted->labels.items[label] << 32 | label);
	if (places.count)
		qsort(places.items, places.count, sizeof(places.items[0]), compare_places);
	for (ir_ref at = 0; at < lifted->ops.count; at++) {
		for (; next < places.count && places.items[next] >> 32 == at; next++)
			buffer_printf(out, "L%u:\n", (uint32_t)places.items[next]);
		print_op(lifted, at, out);
	}
	vector_deinit(&places);
}
