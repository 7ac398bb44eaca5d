/*
 * A stripped binary does not name the functions of the C++ runtime, but they come in a fixed order.
 * So each path knows how far its exception has come, and that tells what the next call is.
 */
#include "code/analysis/builder.h"

#include "code/runtime/throwers.h"
#include "game/types/definition.h"

enum {
	WRAPPER_OFFSET = UNWINDING_FRAME_OFFSET,
	NEW_WRAPPER_OFFSET = WRAPPER_OFFSET + (1 << 16),
	/* The number of the FACT_RUNTIME of a C++ exception, and of what stands for its type. */
	IN_FLIGHT = 0xeeee,
};

void unwinding_start(struct analysis *an)
{
	an->routine.has_handlers = false;
	memset(an->stacks, 0, sizeof(an->stacks));
	if (!wants_body(an) || an->subject.is_plain)
		return;
	for (size_t i = 0; i < an->lifted.ops.count && !an->routine.has_handlers; i++)
		an->routine.has_handlers = an->lifted.ops.items[i].code == IR_THREW;
}

struct unwinding unwinding_along(const struct analysis *an, const struct edge *edge)
{
	struct unwinding state = an->unwindings.items[edge->from];

	if (edge->is_exceptional)
		state = (struct unwinding){ FLIGHT_UNWINDING, .is_catching = state.is_catching };
	return state;
}

/* Paths that disagree are parted later. Until then the calmer one counts. */
void unwinding_enter_block(struct analysis *an)
{
	const struct routine *routine = &an->routine;
	const struct block *block = &routine->blocks.items[an->block];
	struct unwinding *state = &an->unwinding;
	unsigned live = 0;

	*state = (struct unwinding){ 0 };
	for (uint32_t i = 0; i < block->entries.count; i++) {
		const struct edge *edge =
			&routine->edges.items[routine->entries.items[block->entries.first + i]];

		if (!edge->is_live)
			continue;
		struct unwinding other = unwinding_along(an, edge);

		if (!live++)
			*state = other;
		state->flight = MINIMUM(state->flight, other.flight);
		state->fate = state->fate == other.fate ? other.fate : FATE_OPEN;
		state->is_catching &= other.is_catching;
		state->caught = state->caught == other.caught ? other.caught : UNDEFINED;
	}
}

bool unwinding_is_caught(const struct analysis *an, ir_ref value)
{
	const struct node *node = node_at(an, value);

	return node->code == IR_CALL && an->routine.calls.items[node->c].kind == CALL_HELPER &&
	       an->routine.calls.items[node->c].helper == HELPER_CATCH;
}

static ir_ref make_in_flight(struct analysis *an)
{
	return make_metadata(an, (struct fact){ .kind = FACT_RUNTIME, .number = IN_FLIGHT });
}

static bool is_in_flight(const struct analysis *an, ir_ref value)
{
	const struct node *node = node_at(an, value);

	for (unsigned i = 0; i < 4 && (node->code == IR_SLICE || node->code == IR_EXTEND); i++)
		node = node_at(an, node->a);
	return node->fact.kind == FACT_RUNTIME && node->fact.number == IN_FLIGHT;
}

/* Gives the address of the wrapper, whose only member is the managed exception. */
static ir_ref begin_catch(struct analysis *an)
{
	struct call_site site = { .call = { .kind = CALL_HELPER,
		                            .helper = HELPER_CATCH,
		                            .row = NONE,
		                            .key = NONE,
		                            .site = an->site } };
	ir_ref caught =
		call_add(an, &site, NULL, 0, an->word,
	                 fact_of_type(FACT_VALUE, managed_system_type(an->game, "Exception")));

	state_write(an, an->frame, WRAPPER_OFFSET, caught);
	an->unwinding = (struct unwinding){ .is_catching = true, .caught = caught };
	return make_frame(an, WRAPPER_OFFSET);
}

static void end_catch(struct unwinding *state)
{
	state->is_catching = false;
	if (state->is_tested)
		state->caught = UNDEFINED;
}

ir_ref unwinding_value(struct analysis *an, const struct ir_op *op)
{
	if (op->code == IR_THREW)
		return an->unwinding.fate == FATE_RETURNS
		               ? make_constant(an, op->size, 0)
		               : node_new(an, IR_THREW, op->size, an->last_call, IR_NONE, 0);
	if (op->detail == IR_UNKNOWN_HANDLED)
		end_catch(&an->unwinding);
	return op->detail == IR_UNKNOWN_WRAPPER ? begin_catch(an) : make_in_flight(an);
}

ir_ref unwinding_compare(struct analysis *an, enum ir_condition condition, ir_ref a, ir_ref b)
{
	if (condition > IR_NOT_EQUAL)
		return IR_NONE;
	if (unwinding_is_caught(an, a) && node_is_number(node_at(an, b), 0))
		return make_constant(an, IR_TRUTH_SIZE, condition == IR_NOT_EQUAL);
	if (!an->unwinding.flight || (!is_in_flight(an, a) && !is_in_flight(an, b)))
		return IR_NONE;
	an->unwinding.flight = FLIGHT_MATCHED;
	return make_constant(an, IR_TRUTH_SIZE, condition == IR_EQUAL);
}

/* The result of a call between a throw and its catch; IR_NONE if it is none of the C++ runtime. */
static ir_ref call_in_flight(struct analysis *an, struct call_site *site, ir_ref first)
{
	struct unwinding *state = &an->unwinding;

	if (state->flight == FLIGHT_MATCHED)
		return begin_catch(an);
	/* Emscripten asks JavaScript for the exception, its type, and the type that is caught. */
	if (an->abi.family == ABI_WASM && site->op->size)
		return make_in_flight(an);
	if (state->is_catching && !an->abi.is_microsoft) {
		end_catch(state);
		return UNDEFINED;
	}
	if (!site->never_returns && !is_in_flight(an, first))
		return IR_NONE;
	site->never_returns = true;
	return UNDEFINED;
}

/* Until paths are parted, a `finally` sees null beside the exception. */
static bool may_be_caught(const struct analysis *an, ir_ref value)
{
	const struct node *node = node_at(an, value);
	struct ir_list values = routine_list(&an->routine, node->code == NODE_PHI ? node->b : 0);
	bool is_so = unwinding_is_caught(an, value);

	for (uint32_t i = 0; i < values.count; i++) {
		if (values.items[i] == IR_NONE || node_is_number(node_at(an, values.items[i]), 0))
			continue;
		if (!unwinding_is_caught(an, values.items[i]))
			return false;
		is_so = true;
	}
	return is_so;
}

static ir_ref throw_again(struct analysis *an, struct call_site *site, ir_ref exception)
{
	site->call.kind = CALL_HELPER;
	site->call.helper = HELPER_THROW;
	site->never_returns = true;
	call_add(an, site, &exception, 1, an->word, NO_FACT);
	return UNDEFINED;
}

/* The same for a call after the catch. */
static ir_ref call_with_caught(struct analysis *an, struct call_site *site,
                               const struct callee *callee, ir_ref first)
{
	struct unwinding *state = &an->unwinding;
	const struct node *argument = node_at(an, first);
	const struct node *second = node_at(an, signature_word(an, site, 1));
	bool has_result = an->abi.family == ABI_WASM && site->op->size;

	if (argument->fact.kind == FACT_CLASS && second->fact.kind == FACT_CLASS_OF &&
	    unwinding_is_caught(an, second->fact.number)) {
		state->is_tested = true;
		return make_is(an, second->fact.number, argument->fact.type);
	}
	/* Where no clause fits, C++ throws a copy of the wrapper. */
	if (argument->code == NODE_FRAME && second->code == IR_CONSTANT && !has_result) {
		ir_ref wrapped = state_force(an, memory_load(an, first, 0, an->word));

		if (may_be_caught(an, wrapped))
			return throw_again(an, site, wrapped);
	}
	/* Microsoft's compiler calls nothing to end a catch, nor for the copy. */
	bool is_in_runtime = state->is_catching && !an->abi.is_microsoft;

	if (is_in_runtime && node_is_number(argument, an->word))
		return make_frame(an, NEW_WRAPPER_OFFSET);
	if (is_in_runtime && !has_result) {
		end_catch(state);
		return UNDEFINED;
	}
	if (may_be_caught(an, first) && !has_result && second->fact.kind != FACT_CLASS &&
	    !thrower_of(an->game, callee->function).exception)
		return throw_again(an, site, first);
	return IR_NONE;
}

bool unwinding_call(struct analysis *an, struct call_site *site, const struct callee *callee)
{
	if (callee->owners.count || callee->only || callee->is_empty ||
	    (callee->helper && callee->helper != HELPER_IS_ASSIGNABLE))
		return false;
	ir_ref first = signature_word(an, site, 0);
	ir_ref result = an->unwinding.flight ? call_in_flight(an, site, first)
	                                     : call_with_caught(an, site, callee, first);

	if (result == IR_NONE)
		return false;
	call_leave(an, site, callee->popped);
	call_give_word(an, site, result);
	return true;
}

bool unwinding_is_idle_dispose(const struct analysis *an, const struct managed_method *method)
{
	return method && managed_method_is(an->game, method, "Dispose") &&
	       type_is_collection_enumerator(an->game, method->owner);
}

bool type_is_collection_enumerator(const struct game *game, const struct managed_type *type)
{
	struct nesting nesting;

	return type->form == HELD_STRUCT && managed_definition(type) != NONE &&
	       span_is(member_name(game->metadata, MEMBER_TYPE, type->row), "Enumerator") &&
	       definition_nesting(game, type->row, &nesting) &&
	       span_is(metadata_text(game->metadata, COL_TYPE_NAMESPACE, nesting.chain[0]),
	               "System.Collections.Generic");
}

/* Nobody catches a lack of memory, and `as` cannot fail. */
static bool is_harmless(const struct call *call)
{
	return call->kind == CALL_HELPER &&
	       (call->helper == HELPER_NEW_OBJECT || call->helper == HELPER_BOX ||
	        call->helper == HELPER_AS);
}

void unwinding_note_call(struct analysis *an, const struct call_site *site)
{
	const struct call *call = &site->call;

	if (site->never_returns || (call->kind == CALL_HELPER && call->helper == HELPER_THROW))
		an->unwinding.fate = FATE_THROWS;
	else
		an->unwinding.fate = call->node && !is_harmless(call) ? FATE_OPEN : FATE_RETURNS;
}

bool unwinding_stops_at(const struct analysis *an, const struct block *block, uint32_t op)
{
	if (an->unwinding.fate != FATE_THROWS)
		return false;
	while (++op - block->ops.first < block->ops.count) {
		enum ir_code code = an->lifted.ops.items[op].code;

		if (code == IR_THREW || code == IR_CALL)
			return code == IR_CALL;
	}
	return true;
}

void unwinding_leave_block(struct analysis *an, struct block *block)
{
	struct edge *edges = an->routine.edges.items + block->edges.first;
	const struct node *test = routine_node(&an->routine, block->value);
	bool is_negated = test->code == IR_COMPARE && test->detail == IR_EQUAL &&
	                  node_is_number(node_at(an, test->b), 0);

	for (uint32_t i = 0; i < block->edges.count; i++)
		edges[i].is_exceptional = false;
	block->is_unwinding = an->unwinding.flight;
	an->unwindings.items[an->block] = an->unwinding;
	if (block->exit != EXIT_BRANCH ||
	    (is_negated ? node_at(an, test->a) : test)->code != IR_THREW)
		return;
	edges[is_negated].is_exceptional = true;
	an->unwindings.items[an->block].fate = FATE_RETURNS;
	if (an->unwinding.fate == FATE_THROWS) {
		edges[!is_negated].is_live = false;
		block->exit = EXIT_JUMP;
		block->value = IR_NONE;
	}
}
