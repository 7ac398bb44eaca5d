/* Moves values between a method's signature and the places that its calling convention names. */
#include "code/analysis/builder.h"

#include "binary/wasm/wasm.h"
#include "code/cpu/registers.h"
#include "code/ir/evaluate.h"

enum {
	/*
	 * A struct that comes by address is a private copy. Each is given a part of the frame, far
	 * above the real one, so that it reads like one that comes in registers.
	 */
	COPIES_START = 1 << 24,
	COPY_ROOM = 1 << 16,
	ENTRY_WORDS = 4,
};

static inline struct abi_shape shape_of(const struct analysis *an, const struct managed_type *type)
{
	if (type->form == HELD_VOID)
		return (struct abi_shape){ 0 };
	if (type->form == HELD_OBJECT || type->form == HELD_ADDRESS ||
	    managed_is_variable(an->game, type))
		return abi_integer(an->word);
	if (type->form == HELD_REAL)
		return abi_real(managed_size(an->game, type));
	if (type->form == HELD_INTEGER)
		return abi_integer(managed_size(an->game, type));
	const struct managed_layout *layout = managed_layout_of(an->game, type, STORAGE_INSTANCE);

	return (struct abi_shape){ layout->size,         layout->alignment, true,
		                   layout->scalar_count, layout->real_size, layout->integer_words };
}

static uint32_t size_of_value(const struct analysis *an, const struct managed_type *type)
{
	uint32_t size = managed_size(an->game, type);

	return size || type->form == HELD_VOID ? size : an->word;
}

/* A result whose size is not fixed goes to a buffer, which is passed after the parameters. */
static void place_result(const struct analysis *an, struct abi_cursor *cursor,
                         const struct managed_method *method, struct abi_place *ret)
{
	bool has_buffer = managed_is_variable(an->game, method->result);

	abi_result(&an->abi, cursor,
	           has_buffer ? (struct abi_shape){ 0 } : shape_of(an, method->result), ret);
}

static void place_word(const struct analysis *an, struct abi_cursor *cursor, struct abi_place *ret)
{
	abi_argument(&an->abi, cursor, abi_integer(an->word), ret);
}

/* Up to version 24.0 a static method takes an unused `this` too. */
static bool takes_this(const struct analysis *an, const struct managed_method *method)
{
	return !method->is_static || an->game->version <= V(24.0);
}

static const struct managed_type *type_of_this(const struct game *game,
                                               const struct managed_method *method)
{
	return method->owner->form == HELD_OBJECT ? method->owner
	                                          : managed_byref(game, method->owner);
}

static ir_ref read_operand(struct analysis *an, const struct call_site *site, struct abi_part part)
{
	const uint32_t *list = site->op->b == IR_NONE ? NULL : an->lifted.lists.items + site->op->b;

	if (!list || part.at >= list[0])
		return make_undefined(an, part.size);
	return make_slice(an, state_force(an, an->values.items[list[1 + part.at]]), 0, part.size);
}

static inline ir_ref read_part(struct analysis *an, const struct call_site *site,
                               struct abi_part part)
{
	if (part.home == ABI_OPERAND)
		return site->op ? read_operand(an, site, part)
		                : make_slice(an, site->result, 0, part.size);
	if (part.home == ABI_STACK)
		return state_force(an, memory_load(an, site->stack, part.at, part.size));
	if (part.is_widened)
		return make_operation(an, IR_CONVERT, IR_REAL_TO_REAL, part.size,
		                      register_read(an, part.at, sizeof(double)), IR_NONE);
	return register_read(an, part.at, part.size);
}

static ir_ref read_parts(struct analysis *an, const struct call_site *site,
                         const struct abi_place *place)
{
	ir_ref value = read_part(an, site, place->parts[0]);

	for (unsigned i = 1; i < place->count; i++)
		value = make_join(an, value, read_part(an, site, place->parts[i]));
	return value;
}

static bool is_signed(const struct managed_type *type)
{
	return type && (type->scalar == TYPE_SBYTE || type->scalar == TYPE_SHORT);
}

static void write_parts(struct analysis *an, struct call_site *site, const struct abi_place *place,
                        ir_ref value)
{
	uint32_t offset = 0;

	for (unsigned i = 0; i < place->count; i++) {
		struct abi_part part = place->parts[i];
		ir_ref piece = make_slice(an, value, offset, part.size);

		offset += part.size;
		if (part.is_widened)
			piece = make_operation(an, IR_CONVERT, IR_REAL_TO_REAL, sizeof(double),
			                       piece, IR_NONE);
		if (part.size < 4)
			piece = make_extend(an, piece, 4, is_signed(node_type(node_at(an, value))));
		if (part.home == ABI_STACK)
			memory_store(an, site->stack, part.at, piece);
		else if (part.home == ABI_REGISTER)
			an->registers[part.at] = piece;
		else if (site->op)
			site->result = piece;
		else if (WASM_LOCALS + part.at < an->frame)
			an->registers[WASM_LOCALS + part.at] = piece;
	}
}

static ir_ref make_parameter(struct analysis *an, uint64_t position, uint32_t size,
                             struct fact fact)
{
	return node_with_fact(an, node_new(an, NODE_PARAMETER, size, IR_NONE, IR_NONE, position),
	                      fact);
}

static void enter_parameter(struct analysis *an, struct call_site *entry, struct abi_cursor *cursor,
                            uint32_t position)
{
	const struct managed_type *type = an->subject.method->parameters[position];
	struct abi_shape shape = shape_of(an, type);
	struct abi_place place;

	abi_argument(&an->abi, cursor, shape, &place);
	uint32_t size = size_of_value(an, type);
	ir_ref value = make_parameter(an, position, size, fact_of_type(FACT_VALUE, type));

	if (place.is_address || managed_is_variable(an->game, type)) {
		ir_ref copy = make_frame(an, COPIES_START + (int64_t)(1 + position) * COPY_ROOM);

		if (size <= COPY_ROOM)
			memory_store(an, copy, 0, value);
		value = copy;
	}
	if (place.count)
		write_parts(an, entry, &place, value);
}

static void enter_method(struct analysis *an, struct call_site *entry)
{
	const struct managed_method *method = an->subject.method;
	struct abi_cursor cursor = { 0 };
	struct abi_place place;

	place_result(an, &cursor, method, &place);
	struct fact self = an->subject.has_boxed_this
	                           ? fact_of_type(FACT_BOXED, method->owner)
	                           : fact_of_type(FACT_VALUE, type_of_this(an->game, method));

	if (place.is_address)
		write_parts(an, entry, &place, make_frame(an, COPIES_START));
	if (takes_this(an, method))
		place_word(an, &cursor, &place);
	if (!method->is_static)
		write_parts(an, entry, &place, make_parameter(an, NODE_THIS, an->word, self));
	for (uint32_t i = 0; i < method->parameter_count; i++)
		enter_parameter(an, entry, &cursor, i);
	if (managed_is_variable(an->game, method->result)) {
		place_word(an, &cursor, &place);
		write_parts(an, entry, &place, make_frame(an, COPIES_START));
	}
	place_word(an, &cursor, &place);
	write_parts(an, entry, &place,
	            make_metadata(an, fact_of_method(FACT_METHOD, method, CALL_DIRECT)));
}

/* Without a signature, each of the first words is a value of its own. */
static void enter_function(struct analysis *an, struct call_site *entry, unsigned count)
{
	struct abi_cursor cursor = { 0 };

	for (unsigned i = 0; i < count; i++) {
		struct abi_place place;

		place_word(an, &cursor, &place);
		write_parts(an, entry, &place,
		            node_new(an, NODE_ENTRY, an->word, IR_NONE, IR_NONE, i));
	}
}

void signature_enter(struct analysis *an)
{
	struct call_site entry = { .stack = make_frame(an, 0) };
	struct wasm_signature signature;
	unsigned words = ENTRY_WORDS;

	an->registers[an->abi.stack_register] = entry.stack;
	if (an->abi.family == ABI_WASM &&
	    wasm_function_signature(an->game->binary, an->subject.function.key, &signature)) {
		ir_ref zero = make_constant(an, IR_REGISTER_SIZE, 0);

		words = (unsigned)MINIMUM(signature.params.size, an->frame);
		for (size_t reg = WASM_LOCALS + words; reg < an->frame; reg++)
			an->registers[reg] = zero;
	}
	if (an->subject.method)
		enter_method(an, &entry);
	else
		enter_function(an, &entry, words);
}

ir_ref signature_return_value(struct analysis *an, ir_ref operand)
{
	const struct managed_method *method = an->subject.method;
	struct call_site exit = { .result = operand == IR_NONE ? UNDEFINED : operand };
	struct abi_cursor cursor = { 0 };

	if (!method)
		return an->subject.is_plain ? IR_NONE : operand;
	if (an->depth == ANALYSE_REFERENCES)
		return IR_NONE;
	struct abi_place place;

	place_result(an, &cursor, method, &place);
	if (place.is_address || managed_is_variable(an->game, method->result))
		return state_force(an, memory_load(an, make_frame(an, COPIES_START), 0,
		                                   size_of_value(an, method->result)));
	return place.count ? read_parts(an, &exit, &place) : IR_NONE;
}

ir_ref signature_word(struct analysis *an, const struct call_site *site, unsigned position)
{
	return read_part(an, site, abi_word_at(&an->abi, position));
}

static bool can_be_address(const struct managed_type *type)
{
	return type->form == HELD_OBJECT || type->form == HELD_ADDRESS;
}

void signature_peek(struct analysis *an, const struct call_site *site,
                    const struct managed_method *method, ir_ref ret[LIMIT_MANAGED_PARAMETERS + 2])
{
	struct abi_cursor cursor = { 0 };
	struct abi_place place;

	place_result(an, &cursor, method, &place);
	if (takes_this(an, method))
		place_word(an, &cursor, &place);
	ret[0] = method->is_static ? UNDEFINED : read_parts(an, site, &place);
	for (uint32_t i = 0; i < method->parameter_count; i++) {
		abi_argument(&an->abi, &cursor, shape_of(an, method->parameters[i]), &place);
		bool is_word =
			(method->parameters[i]->form == HELD_INTEGER ||
		         (method->parameters[i]->form == HELD_STRUCT && !place.is_address)) &&
			managed_size(an->game, method->parameters[i]) == an->word;

		ret[1 + i] = is_word || can_be_address(method->parameters[i])
		                     ? read_parts(an, site, &place)
		                     : UNDEFINED;
	}
	if (managed_is_variable(an->game, method->result))
		place_word(an, &cursor, &place);
	place_word(an, &cursor, &place);
	ret[1 + method->parameter_count] = read_parts(an, site, &place);
}

/* Fully shared code takes a value by its address, and a reference as it is. */
static ir_ref value_behind(struct analysis *an, ir_ref word, const struct managed_type *type)
{
	uint32_t size = managed_size(an->game, type);

	return can_be_address(type) || !size ? word
	                                     : state_force(an, memory_load(an, word, 0, size));
}

static ir_ref take_argument(struct analysis *an, const struct call_site *site,
                            struct abi_cursor *cursor, const struct managed_type *compiled,
                            const struct managed_type *type)
{
	struct abi_shape shape = shape_of(an, compiled);
	struct abi_place place;

	abi_argument(&an->abi, cursor, shape, &place);
	/* A delegate's constructor takes its method as an IntPtr. */
	bool is_wanted = wants_body(an) || can_be_address(type) || type->scalar == TYPE_INTPTR ||
	                 (place.is_address && an->depth == ANALYSE_REFERENCES);

	if (!place.count || !is_wanted)
		return UNDEFINED;
	ir_ref value = read_parts(an, site, &place);

	if (managed_is_variable(an->game, compiled))
		return value_behind(an, value, type);
	if (!place.is_address)
		return value;
	value = memory_load(an, value, 0, shape.size);
	return wants_body(an) ? state_force(an, value) : UNDEFINED;
}

/* Where a callee ignores `this`, an optimiser lets the call pass any object. */
static bool can_be(struct analysis *an, ir_ref object, const struct managed_type *class)
{
	const struct managed_type *known = node_type(node_at(an, object));

	return !known || known->code != TYPE_CLASS || managed_is_interface(an->game, known) ||
	       managed_ancestor(an->game, class, known->row);
}

/* Lists the call, and what it may do through the addresses that it gets. */
static ir_ref make_call(struct analysis *an, struct call_site *site, ir_ref *arguments)
{
	const struct managed_method *method = site->call.method;
	uint32_t first = !method->is_static;
	uint32_t size = size_of_value(an, method->result);
	if (first && method->owner->form != HELD_OBJECT)
		arguments[0] = memory_lend(an, arguments[0], method->owner);
	else if (first && wants_body(an))
		arguments[0] = helper_box_in_frame(an, arguments[0]);
	for (uint32_t i = 0; i < method->parameter_count; i++)
		if (method->parameters[i]->code == TYPE_BYREF)
			arguments[first + i] = memory_lend(an, arguments[first + i],
			                                   method->parameters[i]->element);
	ir_ref call =
		call_add(an, site, arguments, first + method->parameter_count, size,
	                 size && !site->is_result_unsure ? fact_of_type(FACT_VALUE, method->result)
	                                                 : NO_FACT);

	if (first && arguments[0] != UNDEFINED && method->is_constructor)
		node_at(an, arguments[0])->is_constructed = true;
	if (first && method->owner->form != HELD_OBJECT)
		call_pass_address(an, call, arguments[0], method->owner);
	else if (first && site->call.kind != CALL_SHARED && can_be(an, arguments[0], method->owner))
		an->knowledge = knowledge_add(an, an->knowledge, arguments[0], method->owner);
	for (uint32_t i = 0; i < method->parameter_count; i++) {
		const struct managed_type *type = method->parameters[i];
		ir_ref argument = arguments[first + i];

		if (type->form == HELD_ADDRESS)
			call_pass_address(an, call, argument,
			                  type->code == TYPE_BYREF ? type->element : NULL);
		/* As a number. Unity's GetComponent gets the address just past the word to fill. */
		else if (type->code == TYPE_INTPTR && node_at(an, argument)->code == NODE_FRAME)
			memory_expose(an, call, make_offset(an, argument, -(int64_t)an->word),
			              NULL);
	}
	return call;
}

void signature_call(struct analysis *an, struct call_site *site,
                    const struct managed_method *compiled, ir_ref delegate)
{
	const struct managed_method *method = site->call.method;
	ir_ref arguments[LIMIT_MANAGED_PARAMETERS + 1];
	struct abi_cursor cursor = { 0 };
	struct abi_place result;

	place_result(an, &cursor, compiled, &result);
	ir_ref buffer = result.is_address ? read_parts(an, site, &result) : IR_NONE;
	struct abi_place place = { 0 };
	uint32_t count = 0;

	if (site->is_bare ? !compiled->is_static : takes_this(an, compiled))
		place_word(an, &cursor, &place);
	if (!method->is_static)
		arguments[count++] = delegate == IR_NONE ? read_parts(an, site, &place) : delegate;
	for (uint32_t i = 0; i < method->parameter_count; i++)
		arguments[count++] = take_argument(an, site, &cursor, compiled->parameters[i],
		                                   method->parameters[i]);
	if (managed_is_variable(an->game, compiled->result)) {
		place_word(an, &cursor, &place);
		buffer = read_parts(an, site, &place);
	}
	ir_ref call = make_call(an, site, arguments);

	call_leave(an, site, cursor.popped);
	if (buffer != IR_NONE) {
		memory_store(an, buffer, 0, call);
		call_give_word(an, site, buffer);
	} else {
		write_parts(an, site, &result, call);
	}
}

static ir_ref next_argument(struct analysis *an, const struct call_site *site,
                            struct abi_cursor *cursor, struct abi_shape shape)
{
	struct abi_place place;

	abi_argument(&an->abi, cursor, shape, &place);
	return read_parts(an, site, &place);
}

void signature_math(struct analysis *an, struct call_site *site, struct math_function math)
{
	struct abi_cursor cursor = { 0 };
	struct abi_shape real = abi_real(math.size), word = abi_integer(an->word);
	struct abi_place place;

	abi_result(&an->abi, &cursor, real, &place);
	ir_ref a = next_argument(an, site, &cursor, real);
	ir_ref b = math.form == MATH_OF_TWO ? next_argument(an, site, &cursor, real) : IR_NONE;

	if (math.form == MATH_POWER_OF_TWO) {
		b = a;
		a = make_constant(an, math.size, ir_bits_of(2, math.size));
	}
	ir_ref result = make_operation(an, IR_MATH, math.what, math.size, a, b);

	if (math.form >= MATH_SPLIT)
		memory_store(an, next_argument(an, site, &cursor, word), 0, result);
	if (math.form == MATH_SINE_COSINE)
		memory_store(an, next_argument(an, site, &cursor, word), 0,
		             make_operation(an, IR_MATH, IR_COSINE, math.size, a, IR_NONE));
	if (math.form == MATH_SPLIT)
		result = make_operation(an, IR_REAL_SUBTRACT, 0, math.size, a, result);
	call_leave(an, site, 0);
	if (math.form != MATH_SINE_COSINE)
		write_parts(an, site, &place, result);
}

/* void invoker(code, MethodInfo, this, arguments[], result) */
void signature_invoke(struct analysis *an, struct call_site *site, unsigned receiver)
{
	const struct managed_method *method = site->call.method;
	ir_ref arguments[LIMIT_MANAGED_PARAMETERS + 1];
	ir_ref array = signature_word(an, site, receiver + 1);
	ir_ref buffer = method->result->form == HELD_VOID ? IR_NONE
	                                                  : signature_word(an, site, receiver + 2);
	uint32_t count = 0;

	if (!method->is_static)
		arguments[count++] =
			site->receiver ? site->receiver : signature_word(an, site, receiver);
	for (uint32_t i = 0; i < method->parameter_count; i++)
		arguments[count++] = value_behind(
			an,
			state_force(an, memory_load(an, array, (int64_t)i * an->word, an->word)),
			method->parameters[i]);
	ir_ref call = make_call(an, site, arguments);

	call_leave(an, site, 0);
	if (buffer != IR_NONE)
		memory_store(an, buffer, 0, call);
}
