/*
 * What a call is: to a method, through a vtable or a delegate, to the runtime, or unknown.
 *
 *   callees.c    what is known of a function before it is called; summary.c reads its code for that
 *   settle.c     which method of a shared body is meant
 *   signature.c  a method's arguments and result; unused.c tells which it ignores
 *   helpers.c    the runtime's functions; sharing.c has those of fully shared generic code
 */
#include "code/analysis/builder.h"

#include "code/cpu/registers.h"
#include "game/types/definition.h"

#include <limits.h>

enum {
	/* Arguments that are looked at where no signature says how many there are. */
	GUESSED_ARGUMENTS = 4,
	WASM_ARGUMENT_LIMIT = 16,
	INVOKER_RECEIVER = 2, /* positions among the arguments */

	PROBE_DISTANCE = 24, /* operations */
};

ir_ref call_add(struct analysis *an, struct call_site *site, const ir_ref *arguments,
                uint32_t count, uint32_t size, struct fact fact)
{
	ir_ref node = node_new(an, IR_CALL, size, site->target, IR_NONE, 0);

	site->call.arguments = list_new(an, arguments, count);
	site->call.node = node;
	if (an->steps_left < 0 || !push_or_stop(an, &an->routine.calls, site->call))
		return UNDEFINED;
	node_at(an, node)->c = (uint32_t)an->routine.calls.count - 1;
	effect_add(an, node);
	an->last_call = node;
	return node_with_fact(an, node, fact);
}

/* Whether nothing has been put in the first argument's register since the last call. */
static bool takes_nothing(const struct analysis *an)
{
	ir_ref content = an->abi.family == ABI_WINDOWS_64 ? an->registers[X86_CX] : UNDEFINED;

	return !(content & STATE_MERGED) && node_at(an, content)->code == NODE_OVERWRITE &&
	       !node_at(an, content)->size;
}

void call_leave(struct analysis *an, const struct call_site *site, uint32_t popped)
{
	const struct abi *abi = &an->abi;

	for (uint64_t left = abi->clobbered; left;) { /* one run of registers at a time */
		uint64_t after = left + (left & -left);
		int first = __builtin_ctzll(left);

		memset(an->registers + first, UNDEFINED,
		       (size_t)(__builtin_ctzll(after) - first) * sizeof(ir_ref));
		left &= after;
	}
	/* The registers keep their values here, so an empty write marks the first as a leftover. */
	if (abi->family == ABI_WINDOWS_64 && !takes_nothing(an))
		an->registers[X86_CX] = node_new(an, NODE_OVERWRITE, 0, an->registers[X86_CX],
		                                 UNDEFINED, IR_REGISTER_SIZE);
	if (abi->pushes_return)
		an->registers[abi->stack_register] =
			make_offset(an, site->stack, an->word + popped);
}

void call_give_word(struct analysis *an, struct call_site *site, ir_ref value)
{
	if (an->abi.family == ABI_WASM)
		site->result = value;
	else
		an->registers[an->abi.integer_results[0]] = value;
}

void call_pass_address(struct analysis *an, ir_ref call, ir_ref address,
                       const struct managed_type *type)
{
	if (node_at(an, address)->code == NODE_FRAME || node_at(an, address)->code == NODE_LENT) {
		memory_expose(an, call, address, type);
		return;
	}
	struct passed_address passed = { place_along(an, address, 0, an->knowledge), type };

	if (passed.place.kind >= PLACE_OBJECT && passed.place.kind <= PLACE_REFERENT)
		push_or_stop(an, &an->routine.addresses, passed);
}

static uint32_t guess_arguments(struct analysis *an, const struct call_site *site,
                                ir_ref ret[WASM_ARGUMENT_LIMIT])
{
	uint32_t count = 0;

	if (an->abi.family == ABI_WASM) {
		const uint32_t *list =
			site->op->b == IR_NONE ? NULL : an->lifted.lists.items + site->op->b;

		for (; list && count < MINIMUM(list[0], WASM_ARGUMENT_LIMIT); count++)
			ret[count] = state_force(an, an->values.items[list[1 + count]]);
		return count;
	}
	for (; count < GUESSED_ARGUMENTS && !takes_nothing(an); count++) {
		ret[count] = signature_word(an, site, count);
		if (node_at(an, ret[count])->code == NODE_UNDEFINED)
			break;
	}
	return count;
}

static void leave_unknown_results(struct analysis *an, ir_ref call)
{
	const struct abi *abi = &an->abi;
	unsigned reals = abi->family == ABI_ARM64 ? 4 : 1;

	if (abi->family != ABI_WINDOWS_64)
		an->registers[abi->integer_results[1]] =
			node_new(an, NODE_RESULT, an->word, call, IR_NONE, abi->integer_results[1]);
	for (unsigned i = 0; abi->real_result && i < reals; i++)
		an->registers[abi->real_result + i] = node_new(an, NODE_RESULT, sizeof(double),
		                                               call, IR_NONE, abi->real_result + i);
}

static void call_unknown(struct analysis *an, struct call_site *site, const struct callee *callee)
{
	bool is_wasm = an->abi.family == ABI_WASM;
	ir_ref arguments[WASM_ARGUMENT_LIMIT];
	uint32_t count = guess_arguments(an, site, arguments);
	ir_ref call =
		call_add(an, site, arguments, count, is_wasm ? site->op->size : an->word, NO_FACT);

	for (uint32_t i = 0; i < count && callee->treatment != LIFT_CALL_FOR_GOOD; i++) {
		enum ir_code code = node_at(an, arguments[i])->code;

		/* In native code any may be a leftover, as the start of some statics often is. */
		if (is_wasm || code == (enum ir_code)NODE_FRAME || !i || (i == 1 && code == IR_ADD))
			call_pass_address(an, call, arguments[i], NULL);
	}
	if (an->abi.family == ABI_ARM64)
		memory_expose(an, call, register_read(an, ARM64_RESULT_ADDRESS, an->word), NULL);
	call_leave(an, site, callee->popped);
	call_give_word(an, site, call);
	if (!is_wasm)
		leave_unknown_results(an, call);
}

/* A generic method's `_inline` copy is in no table, but takes the MethodInfo that names it. */
static bool call_inline_copy(struct analysis *an, struct call_site *site,
                             const struct callee *callee)
{
	ir_ref words[LIMIT_MANAGED_PARAMETERS + 2];

	if (!wants_body(an) || callee->treatment != LIFT_CALL || callee->helper)
		return false;
	for (unsigned i = 0; i < GUESSED_ARGUMENTS; i++) {
		ir_ref word = signature_word(an, site, i);
		struct fact fact = node_at(an, word)->fact;

		if (fact.kind != FACT_METHOD || fact.number != CALL_DIRECT ||
		    fact.method == an->subject.method ||
		    !method_is_generic(an->game, fact.method->row))
			continue;
		signature_peek(an, site, fact.method, words);
		if (!analysis_is_same(an, words[1 + fact.method->parameter_count], word))
			continue;
		site->call.kind = CALL_DIRECT;
		site->call.method = fact.method;
		site->call.row = fact.method->row;
		signature_call(an, site, fact.method, IR_NONE);
		return true;
	}
	return false;
}

/* A `fixed` statement adds this to a string.  */
static bool call_string_offset(struct analysis *an, struct call_site *site)
{
	if (!wants_body(an) || site->call.kind != CALL_DIRECT ||
	    !managed_method_is(an->game, site->call.method, "get_OffsetToStringData"))
		return false;
	call_leave(an, site, 0);
	call_give_word(an, site, make_constant(an, an->word, 2 * an->word + 4));
	return true;
}

static bool is_register(const struct analysis *an, ir_ref op, unsigned reg)
{
	return an->lifted.ops.items[op].code == IR_GET && an->lifted.ops.items[op].number == reg;
}

/*
 * Microsoft's compiler adds two calls that keep every register: one touches the pages that the
 * stack is about to grow by, and one checks the cookie, which is mixed with the stack pointer.
 */
static bool is_stack_check(struct analysis *an, const struct call_site *site)
{
	if (!an->abi.is_microsoft || site->op->detail & IR_CALL_TAIL)
		return false;
	const struct node *cookie = node_at(an, register_read(an, X86_CX, an->word));
	const struct ir_op *end = an->lifted.ops.items + an->lifted.ops.count;

	if (cookie->code == IR_XOR && node_at(an, cookie->b)->code == NODE_FRAME)
		return true;
	for (const struct ir_op *op = site->op + 1;
	     op < end && op - site->op < PROBE_DISTANCE && op->code != IR_CALL &&
	     (op->code != IR_SET || op->number != X86_AX);
	     op++)
		if (op->code == IR_SUBTRACT && is_register(an, op->a, X86_SP) &&
		    is_register(an, op->b, X86_AX))
			return true;
	return false;
}

static void call_function(struct analysis *an, struct call_site *site, struct callee callee)
{
	site->call.key = callee.function.key;
	site->call.is_empty = callee.is_empty;
	site->call.sharers = callee.owners.count;
	site->never_returns = callee.treatment == LIFT_CALL_FOR_GOOD;
	if (!callee.owners.count && an->abi.pushes_return && is_stack_check(an, site)) {
		an->registers[an->abi.stack_register] = make_offset(an, site->stack, an->word);
		return;
	}
	if (callee.math.form && wants_body(an)) {
		signature_math(an, site, callee.math);
		return;
	}
	if (an->routine.has_handlers && unwinding_call(an, site, &callee))
		return;
	if (!callee.owners.count && callee.only && callee.only != an->subject.method) {
		site->call.kind = CALL_DIRECT;
		site->call.method = callee.only;
		site->call.row = callee.only->row;
		site->is_bare = true;
		signature_call(an, site, callee.only, IR_NONE);
		return;
	}
	if (!callee.owners.count && !callee.helper && takes_nothing(an)) {
		call_unknown(an, site, &callee);
		return;
	}
	if ((!callee.owners.count || callee.is_empty) && helper_run(an, site, &callee))
		return;
	const struct managed_method *compiled =
		callee.owners.count ? settle_call(an, site, &callee) : NULL;

	if (compiled && call_string_offset(an, site))
		return;
	/* What the code does is certain, where the name of its method is not. */
	if (wants_body(an) && callee.owners.count && !callee.is_empty &&
	    site->call.kind != CALL_DIRECT)
		callee_copy_if_tiny(an, &callee);
	if ((callee.owners.count && callee.is_empty &&
	     (!compiled || (wants_body(an) && site->call.kind == CALL_SHARED))) ||
	    (an->routine.has_handlers && unwinding_is_idle_dispose(an, site->call.method)))
		call_leave(an, site, 0);
	else if (compiled)
		signature_call(an, site, compiled, IR_NONE);
	else if (callee.owners.count || site->never_returns ||
	         !(sharing_run(an, site) || call_inline_copy(an, site, &callee)))
		call_unknown(an, site, &callee);
}

/* The delegate whose `invoke_impl` this is, or IR_NONE. */
static ir_ref delegate_behind(struct analysis *an, struct call_site *site, const struct node *code)
{
	const struct game *game = an->game;
	const struct memory_place *place =
		code->code == IR_LOAD ? &an->routine.places.items[code->c] : NULL;

	if (!place || place->kind != PLACE_OBJECT ||
	    definition_kind(game, managed_definition(place->type)) != DEFINITION_DELEGATE)
		return IR_NONE;
	const struct managed_field *field = managed_field_named(game, place->type, "invoke_impl");

	if (!field || field->offset != place->offset || game->version < V(29))
		return IR_NONE;
	site->call.method =
		managed_method_of(game, definition_find_method(game, place->type->row, "Invoke"),
	                          managed_scope_of(place->type));
	return site->call.method ? place->base : IR_NONE;
}

static void call_pointer(struct analysis *an, struct call_site *site)
{
	const struct node *code = node_at(an, site->target);
	ir_ref delegate = delegate_behind(an, site, code);

	if (code->fact.kind == FACT_CODE || code->fact.kind == FACT_INVOKER) {
		site->call.kind = code->fact.number;
		site->call.method = code->fact.method;
	} else if (delegate != IR_NONE) {
		site->call.kind = CALL_DELEGATE;
	} else {
		call_unknown(an, site, &(struct callee){ 0 });
		return;
	}
	site->call.row = site->call.method->row;
	site->is_bare = site->call.kind == CALL_DIRECT &&
	                metadata_cell(an->game->metadata, COL_METHOD_IMPL_FLAGS, site->call.row) &
	                        METHOD_IMPL_INTERNAL_CALL;
	if (code->fact.kind == FACT_INVOKER)
		signature_invoke(an, site, INVOKER_RECEIVER);
	else
		signature_call(an, site, site->call.method, delegate);
}

static uint64_t pic_base_of(struct analysis *an)
{
	if (an->abi.pic_register == UINT_MAX || an->abi.is_microsoft)
		return 0;
	const struct node *base = node_at(an, register_read(an, an->abi.pic_register, an->word));

	return base->code == IR_CONSTANT ? base->number : 0;
}

ir_ref call_run(struct analysis *an, const struct ir_op *op)
{
	bool is_wasm = an->abi.family == ABI_WASM;
	struct call_site site = {
		.op = op,
		.target = state_force(an, an->values.items[op->a]),
		.stack = is_wasm ? UNDEFINED : register_read(an, an->abi.stack_register, an->word),
		.call = { .row = NONE, .key = NONE, .site = an->site },
	};
	const struct node *target = node_at(an, site.target);
	const struct memory_place *word =
		target->code == IR_LOAD ? &an->routine.places.items[target->c] : NULL;

	if (an->subject.is_plain && !an->routine.pic_base)
		an->routine.pic_base = pic_base_of(an);
	if (an->subject.is_plain)
		plain_call(an, &site);
	else if (target->code == IR_CONSTANT && (!is_wasm || op->detail & IR_CALL_INDEX))
		call_function(an, &site, *callee_find(an, target->number, pic_base_of(an)));
	else if (word && word->kind == PLACE_GLOBAL &&
	         callee_import_at(an->game, (uint64_t)word->offset))
		call_function(an, &site, callee_of_import(an->game, (uint64_t)word->offset));
	else
		call_pointer(an, &site);
	if (an->routine.has_handlers)
		unwinding_note_call(an, &site);
	if (!is_wasm || !op->size)
		return UNDEFINED;
	return make_slice(an, site.result, 0, op->size);
}
