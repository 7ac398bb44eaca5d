#include "code/runtime/maths.h"

#include "base/memory.h"
#include "binary/wasm/wasm.h"
#include "code/cpu/abi.h"
#include "code/cpu/registers.h"
#include "code/functions/body.h"
#include "code/functions/thunks.h"
#include "code/ir/evaluate.h"
#include "code/ir/interpreter.h"

#include <math.h>

enum {
	BODY_LIMIT = 4096, /* bytes, of the function and of each that it calls */
	COPY_LIMIT = 24,
	STEP_LIMIT = 20000,
	REGISTER_LIMIT = 256,
	/* No binary has data at addresses this low. */
	MEMORY_SIZE = 1024,
	STACK_TOP = 896,
	WHOLE_PART = 1008,
};

static double fraction(double real)
{
	return real - trunc(real);
}

static const struct row {
	const char *name; /* for doubles; that for floats has an `f` after it */
	enum math_form form;
	enum ir_math what;
	double (*of_one)(double);
	double (*of_two)(double, double);
} rows[] = {
	{ "sin", MATH_OF_ONE, IR_SINE, .of_one = sin },
	{ "cos", MATH_OF_ONE, IR_COSINE, .of_one = cos },
	{ "tan", MATH_OF_ONE, IR_TANGENT, .of_one = tan },
	{ "asin", MATH_OF_ONE, IR_ARC_SINE, .of_one = asin },
	{ "acos", MATH_OF_ONE, IR_ARC_COSINE, .of_one = acos },
	{ "atan", MATH_OF_ONE, IR_ARC_TANGENT, .of_one = atan },
	{ "sinh", MATH_OF_ONE, IR_HYPERBOLIC_SINE, .of_one = sinh },
	{ "cosh", MATH_OF_ONE, IR_HYPERBOLIC_COSINE, .of_one = cosh },
	{ "tanh", MATH_OF_ONE, IR_HYPERBOLIC_TANGENT, .of_one = tanh },
	{ "exp", MATH_OF_ONE, IR_EXPONENTIAL, .of_one = exp },
	{ "log", MATH_OF_ONE, IR_LOGARITHM, .of_one = log },
	{ "log10", MATH_OF_ONE, IR_DECIMAL_LOGARITHM, .of_one = log10 },
	{ "sqrt", MATH_OF_ONE, IR_SQUARE_ROOT, .of_one = sqrt },
	{ "floor", MATH_OF_ONE, IR_FLOOR, .of_one = floor },
	{ "ceil", MATH_OF_ONE, IR_CEILING, .of_one = ceil },
	{ "trunc", MATH_OF_ONE, IR_TRUNCATE, .of_one = trunc },
	{ "rint", MATH_OF_ONE, IR_ROUND_TO_EVEN, .of_one = rint },
	{ "round", MATH_OF_ONE, IR_ROUND_AWAY, .of_one = round },
	{ "exp2", MATH_POWER_OF_TWO, IR_POWER, .of_one = exp2 },
	{ "modf", MATH_SPLIT, IR_TRUNCATE, .of_one = fraction },
	{ "pow", MATH_OF_TWO, IR_POWER, .of_two = pow },
	{ "atan2", MATH_OF_TWO, IR_ANGLE, .of_two = atan2 },
	{ "fmod", MATH_OF_TWO, IR_REAL_REMAINDER, .of_two = fmod },
	{ "fabs", MATH_OF_ONE, .what = IR_ABSOLUTE },
	{ "fmin", MATH_OF_TWO, .what = IR_MINIMUM_NUMBER },
	{ "fmax", MATH_OF_TWO, .what = IR_MAXIMUM_NUMBER },
	{ "sincos", MATH_SINE_COSINE, .what = IR_SINE },
	{ "f64-rem", MATH_OF_TWO, .what = IR_REAL_REMAINDER }, /* old Emscripten's `%` */
};

/* Exact as floats. They tell the ways of rounding apart, and a remainder from a wrapping. */
static const double trials[][2] = {
	{ 0.625, 1.75 }, { 2.5, 0.75 }, { -0.375, 3 }, { 7.5, 2 }, { 0.125, -1.5 }, { -1.75, 1 },
};

struct math_function math_function_named(struct span name)
{
	/* Old releases of Emscripten put _ before each C name. */
	name = span_from(name, span_starts_with(name, "_"));
	for (const struct row *row = rows; name.size && row < rows + ARRAY_SIZE(rows); row++) {
		if (span_is(name, row->name))
			return (struct math_function){ row->form, row->what, sizeof(double) };
		if (span_ends_with(name, "f") &&
		    span_is(span_first(name, name.size - 1), row->name))
			return (struct math_function){ row->form, row->what, sizeof(float) };
	}
	return (struct math_function){ .form = MATH_NONE };
}

struct bench {
	const struct game *game;
	struct abi abi;
	struct lifted lifted;
	struct interpreter interpreter;
	unsigned copies;
	size_t wasm_parameters;
	struct cell registers[REGISTER_LIMIT];
	uint8_t memory[MEMORY_SIZE];
	uint8_t marks[MEMORY_SIZE];
};

static struct lift_body body_of(const struct game *game, struct function function)
{
	struct lift_body body = body_locate(game, function, thunks_next(game, function.key));

	body.bytes = span_first(body.bytes, BODY_LIMIT);
	return body;
}

static enum lift_treatment copy_callee(void *context, uint64_t target, struct lift_body *ret)
{
	struct bench *bench = context;

	if (++bench->copies > COPY_LIMIT)
		return LIFT_CALL;
	*ret = body_of(bench->game, body_of_call(bench->game, target));
	return ret->bytes.size ? LIFT_COPY : LIFT_CALL;
}

static void put_argument(struct bench *bench, struct abi_cursor *cursor, struct abi_shape shape,
                         uint64_t bits)
{
	struct abi_place place;

	abi_argument(&bench->abi, cursor, shape, &place);
	struct cell cell = cell_of(bits);

	for (unsigned i = 0, offset = 0; i < place.count; offset += place.parts[i++].size) {
		struct abi_part part = place.parts[i];

		if (part.home == ABI_STACK) {
			memcpy(bench->memory + STACK_TOP + part.at, cell.bytes + offset, part.size);
			memset(bench->marks + STACK_TOP + part.at, BYTE_KNOWN, part.size);
		} else if (part.home == ABI_REGISTER) {
			bench->registers[part.at] = cell_of(bits >> 8 * offset);
		} else if (part.at < bench->wasm_parameters) {
			bench->registers[WASM_LOCALS + part.at] = cell;
		}
	}
}

static bool take_result(struct bench *bench, unsigned size, double *ret)
{
	struct abi_place place;

	abi_result(&bench->abi, &(struct abi_cursor){ 0 }, abi_real(size), &place);
	uint64_t bits = 0;

	for (unsigned i = 0, offset = 0; i < place.count; offset += place.parts[i++].size) {
		struct abi_part part = place.parts[i];
		const struct cell *cell = part.home == ABI_OPERAND ? &bench->interpreter.result
		                                                   : &bench->registers[part.at];

		size = part.is_widened ? sizeof(double) : size;
		part.size = part.is_widened ? size : part.size;
		if (!cell_is_known(cell, part.size))
			return false;
		bits |= cell_number(cell, part.size) << 8 * offset;
	}
	*ret = ir_real_of((struct ir_number){ bits, size });
	return true;
}

static bool run(struct bench *bench, unsigned size, bool splits, const double trial[2], double *ret)
{
	struct abi_cursor cursor = { 0 };

	memset(bench->registers, 0, sizeof(bench->registers));
	memset(bench->marks, BYTE_UNSPECIFIED, sizeof(bench->marks));
	bench->registers[bench->abi.stack_register] = cell_of(STACK_TOP);
	put_argument(bench, &cursor, abi_real(size), ir_bits_of(trial[0], size));
	if (splits)
		put_argument(bench, &cursor, abi_integer(bench->abi.word), WHOLE_PART);
	else
		put_argument(bench, &cursor, abi_real(size), ir_bits_of(trial[1], size));
	if (interpreter_run(&bench->interpreter, &bench->lifted) != INTERPRETER_RETURNED)
		return false;
	uint64_t whole = span_uint((struct span){ bench->memory, MEMORY_SIZE }, WHOLE_PART, size);

	return take_result(bench, size, ret) &&
	       (!splits || (bench->marks[WHOLE_PART] == BYTE_KNOWN &&
	                    ir_real_of((struct ir_number){ whole, size }) == trunc(trial[0])));
}

/* Outside its domain a function may report an error, in ways that cannot be run here. */
static bool agrees(const struct row *row, const double *results, const bool *have_run)
{
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++) {
		double expected = row->of_one ? row->of_one(trials[i][0])
		                              : row->of_two(trials[i][0], trials[i][1]);

		if (!isnan(expected) &&
		    !(have_run[i] && fabs(results[i] - expected) <= 1e-6 * fabs(expected)))
			return false;
	}
	return true;
}

static struct math_function try_as(struct bench *bench, uint8_t size, bool splits)
{
	double results[ARRAY_SIZE(trials)];
	bool have_run[ARRAY_SIZE(trials)];

	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		if (!(have_run[i] = run(bench, size, splits, trials[i], &results[i])) && !i)
			return (struct math_function){ .form = MATH_NONE };
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++)
		if ((row->of_one || row->of_two) && (row->form == MATH_SPLIT) == splits &&
		    agrees(row, results, have_run))
			return (struct math_function){ row->form, row->what, size };
	return (struct math_function){ .form = MATH_NONE };
}

struct math_function math_function_by_trial(const struct game *game, struct function function)
{
	struct bench *bench = memory_new(struct bench, 1);
	struct math_function found = { .form = MATH_NONE };
	struct wasm_signature signature;

	if (!bench)
		return found;
	bench->game = game;
	bench->abi = abi_of(game->binary);
	bench->interpreter =
		(struct interpreter){ bench->registers, bench->memory, bench->marks,
		                      MEMORY_SIZE,      STEP_LIMIT,    .binary = game->binary };
	if (game_is_wasm(game) && wasm_function_signature(game->binary, function.key, &signature))
		bench->wasm_parameters = signature.params.size;
	lift_function(&bench->lifted, game->binary, body_of(game, function),
	              &(struct lift_advice){ copy_callee, bench });
	bool can_run = !bench->lifted.is_cut && bench->lifted.ops.count &&
	               bench->lifted.register_count <= REGISTER_LIMIT &&
	               vector_reserve(&bench->interpreter.values, bench->lifted.ops.count);

	for (unsigned way = 0; can_run && way < 4 && !found.form; way++)
		found = try_as(bench, way & 1 ? sizeof(double) : sizeof(float), way & 2);
	interpreter_deinit(&bench->interpreter);
	lifted_deinit(&bench->lifted);
	free(bench);
	return found;
}
