/*
 * Calls of the runtime. A few are known by their arguments alone; for the rest, a survey of the
 * game has found what each function does (code/runtime/knowledge.h).
 */
#include "code/analysis/builder.h"

#include "code/runtime/throwers.h"
#include "game/runtime/usage_slots.h"

enum {
	HELPER_ARGUMENT_LIMIT = 3,
	/* Usage lists may overlap, so their length alone bounds nothing. */
	PAIRS_PER_OPERATION = 4,
	GUARD_DEPTH_LIMIT = 4,
	REPORT_ASSERTION = 2, /* _CRT_ASSERT */
};

struct helper_call {
	struct call_site *site;
	ir_ref arguments[HELPER_ARGUMENT_LIMIT];
	struct fact facts[HELPER_ARGUMENT_LIMIT];
	uint32_t count;
	ir_ref result;
};

static const uint8_t argument_counts[HELPER_KIND_COUNT] = {
	[HELPER_FILL_SLOTS] = 1,   [HELPER_PREPARE] = 1,        [HELPER_NEW_OBJECT] = 1,
	[HELPER_NEW_ARRAY] = 2,    [HELPER_NEW_GRID] = 2,       [HELPER_BOX] = 2,
	[HELPER_AS] = 2,           [HELPER_THREAD_STATICS] = 1, [HELPER_FIND_INTERFACE] = 3,
	[HELPER_FIND_GENERIC] = 3, [HELPER_THROW] = 1,          [HELPER_COPY] = 3,
	[HELPER_FILL] = 3,         [HELPER_CLEAR] = 2,          [HELPER_IS_ASSIGNABLE] = 2,
};

static void take_arguments(struct analysis *an, struct helper_call *call, uint32_t count)
{
	for (; call->count < count; call->count++) {
		call->arguments[call->count] = signature_word(an, call->site, call->count);
		call->facts[call->count] = fact_here(an, call->arguments[call->count]);
	}
}

static const struct managed_type *class_argument(const struct helper_call *call, unsigned position)
{
	return call->facts[position].kind == FACT_CLASS ? call->facts[position].type : NULL;
}

static void list_call(struct analysis *an, struct helper_call *call, struct fact fact)
{
	call->result = call_add(an, call->site, call->arguments,
	                        argument_counts[call->site->call.helper], an->word, fact);
}

struct range analysis_usage_list(const struct routine *routine, const struct node *argument)
{
	const struct game *game = routine->game;

	if (argument->code == IR_EXTEND)
		argument = routine_node(routine, argument->a);
	const struct memory_place *place =
		argument->code == IR_LOAD ? &routine->places.items[argument->c] : NULL;
	uint64_t list = argument->code == IR_CONSTANT ? (uint32_t)argument->number : NONE;
	struct range pairs = { 0 };

	if (place && place->kind == PLACE_GLOBAL &&
	    binary_is_mapped(game->binary, (uint64_t)place->offset, 4))
		list = binary_uint(game->binary, (uint64_t)place->offset, 4);
	if (list < metadata_count(game->metadata, SECTION_USAGE_LISTS))
		metadata_range(game->metadata, COL_USAGE_LIST_START, COL_USAGE_LIST_COUNT,
		               (uint32_t)list, SECTION_USAGE_PAIRS, &pairs);
	return pairs;
}

static void fill_list(struct analysis *an, ir_ref argument)
{
	const struct game *game = an->game;
	struct range pairs =
		analysis_usage_list(&an->routine, node_at(an, make_slice(an, argument, 0, 4)));
	struct slot_use use = { .site = an->site, .is_filled_only = true };

	for (uint32_t i = 0;
	     i < pairs.count && an->routine.uses.count < PAIRS_PER_OPERATION * an->lifted.ops.count;
	     i++)
		if (usage_slots_find(game, usage_slots_of_pair(game, pairs.first + i), &use.target))
			push_or_stop(an, &an->routine.uses, use);
}

static bool fill_slots(struct analysis *an, struct helper_call *call)
{
	const struct node *argument = node_at(an, call->arguments[0]);

	if (an->game->version < V(27)) {
		fill_list(an, call->arguments[0]);
		return true;
	}
	call->result = metadata_of_slot(an, call->arguments[0], 0, true);
	if (call->result == IR_NONE && argument->code == IR_CONSTANT)
		call->result = metadata_of_stray_slot(an, argument->number, true);
	return call->result != IR_NONE;
}

static bool find_interface(struct analysis *an, struct helper_call *call)
{
	const struct node *slot = node_at(an, make_slice(an, call->arguments[2], 0, 2));
	const struct managed_method *method =
		slot->code == IR_CONSTANT
			? managed_method_in_slot(an->game, class_argument(call, 1),
	                                         (uint32_t)slot->number)
			: NULL;

	call->result = make_metadata(an, fact_of_method(FACT_VTABLE_ENTRY, method, CALL_VIRTUAL));
	return method;
}

/* It returns the method, or in some releases writes a vtable's pair to its last argument. */
static void find_generic(struct analysis *an, struct helper_call *call)
{
	const struct managed_method *method = call->facts[1].method;

	call->result = make_metadata(an, fact_of_method(FACT_METHOD, method, CALL_VIRTUAL));
	if (node_at(an, call->arguments[2])->code != NODE_FRAME || an->game->version >= V(29))
		return;
	memory_store(an, call->arguments[2], 0,
	             make_metadata(an, fact_of_method(FACT_CODE, method, CALL_VIRTUAL)));
	memory_store(an, call->arguments[2], an->word, call->result);
}

static void box(struct analysis *an, struct helper_call *call)
{
	const struct managed_type *type = class_argument(call, 0);
	uint32_t size = managed_size(an->game, type);

	if (size)
		call->arguments[1] = state_force(an, memory_load(an, call->arguments[1], 0, size));
	list_call(
		an, call,
		fact_of_type(managed_has_form(type, HELD_OBJECT) ? FACT_VALUE : FACT_BOXED, type));
}

ir_ref helper_box_in_frame(struct analysis *an, ir_ref object)
{
	struct call_site site = { .call = { CALL_HELPER, HELPER_BOX, .row = NONE, .key = NONE,
		                            .site = an->site } };
	struct helper_call call = { .site = &site };

	if (node_at(an, object)->code != NODE_FRAME)
		return object;
	call.arguments[0] = state_force(an, memory_load(an, object, 0, an->word));
	call.arguments[1] = make_offset(an, object, 2 * (int64_t)an->word);
	call.facts[0] = node_at(an, call.arguments[0])->fact;
	if (!class_argument(&call, 0))
		return object;
	box(an, &call);
	return call.result;
}

static void new_grid(struct analysis *an, struct helper_call *call)
{
	const struct managed_type *type = class_argument(call, 0);

	if (wants_body(an) && managed_is_array(type))
		call->arguments[1] = state_force(
			an, memory_load(an, call->arguments[1], 0, type->rank * an->word));
	list_call(an, call, fact_of_type(FACT_VALUE, type));
}

/* What `value` is the first word of, if nothing is known of that; else UNDEFINED. */
static ir_ref untyped_base(const struct analysis *an, ir_ref value)
{
	const struct node *load = node_at(an, value);

	if (load->code != IR_LOAD || load->number || load->size != an->word || load->fact.kind ||
	    an->routine.places.items[load->c].type ||
	    an->routine.places.items[load->c].kind == PLACE_GLOBAL)
		return UNDEFINED;
	return load->a;
}

/* A catch clause tests the class of the exception that C++ has wrapped. Samples have too few. */
static bool is_catch_test(struct analysis *an, struct helper_call *call)
{
	const struct managed_type *exception = managed_system_type(an->game, "Exception");
	const struct managed_type *class = class_argument(call, 0);

	if (class->code != TYPE_OBJECT &&
	    !managed_ancestor(an->game, class, managed_definition(exception)))
		return false;
	take_arguments(an, call, 2);
	return untyped_base(an, call->arguments[1]) != UNDEFINED;
}

static bool is_assignable(struct analysis *an, struct helper_call *call)
{
	ir_ref object = call->facts[1].kind == FACT_CLASS_OF ? call->facts[1].number
	                                                     : untyped_base(an, call->arguments[1]);

	if (!class_argument(call, 0) || object == UNDEFINED)
		return false;
	if (untyped_base(an, call->arguments[1]) != UNDEFINED)
		an->routine.places.items[node_at(an, call->arguments[1])->c].kind = PLACE_RUNTIME;
	if (untyped_base(an, object) != UNDEFINED) {
		an->routine.places.items[node_at(an, object)->c].kind = PLACE_RUNTIME;
		an->caught = object;
	}
	call->result = make_is(an, object, class_argument(call, 0));
	return true;
}

/* False, with nothing done, if the arguments are not what the helper takes. */
static bool run_kind(struct analysis *an, struct helper_call *call, enum helper_kind kind)
{
	const struct managed_type *class = class_argument(call, kind == HELPER_AS);

	switch (kind) {
	case HELPER_FILL_SLOTS:
		return fill_slots(an, call);
	case HELPER_PREPARE:
		call->result = call->arguments[0];
		return true;
	case HELPER_NEW_GRID:
		new_grid(an, call);
		return true;
	case HELPER_NEW_OBJECT:
	case HELPER_NEW_ARRAY:
	case HELPER_AS:
		list_call(
			an, call,
			fact_of_type(managed_has_form(class, HELD_OBJECT) ? FACT_VALUE : FACT_BOXED,
		                     class));
		return true;
	case HELPER_BOX:
		box(an, call);
		return true;
	case HELPER_IS_ASSIGNABLE:
		return is_assignable(an, call);
	case HELPER_THREAD_STATICS:
		call->result = make_metadata(an, fact_of_type(FACT_THREAD_STATICS, class));
		return class;
	case HELPER_FIND_INTERFACE:
		return find_interface(an, call);
	case HELPER_FIND_GENERIC:
		find_generic(an, call);
		return true;
	case HELPER_ASSERTION:
		call->result = make_constant(an, an->word, 0);
		return true;
	case HELPER_STACK_SMASHED:
	case HELPER_THROW:
		list_call(an, call, NO_FACT);
		return true;
	case HELPER_COPY:
		call->result = call->arguments[0];
		return memory_copy(an, call->arguments[0], call->arguments[1], call->arguments[2]);
	case HELPER_FILL:
		call->result = call->arguments[0];
		return memory_fill(an, call->arguments[0], make_slice(an, call->arguments[1], 0, 1),
		                   call->arguments[2]);
	case HELPER_CLEAR:
		return memory_fill(an, call->arguments[0], make_constant(an, 1, 0),
		                   call->arguments[1]);
	default:
		return kind != HELPER_NONE;
	}
}

static bool tests_state(const struct analysis *an, ir_ref value, struct fact subject,
                        unsigned depth)
{
	const struct node *node = node_at(an, value);

	if (node->fact.kind == FACT_CLASS_STATE)
		return node->fact.type == subject.type;
	if (depth == GUARD_DEPTH_LIMIT || node->code < IR_ADD || node->code > IR_SLICE)
		return false;
	return tests_state(an, node->a, subject, depth + 1) ||
	       (node->b != IR_NONE && tests_state(an, node->b, subject, depth + 1));
}

/* Whether the block does nothing yet, and is entered only after a look at the flags of the class.
 */
static bool is_guarded(const struct analysis *an, struct fact class)
{
	const struct routine *routine = &an->routine;
	const struct block *block = &routine->blocks.items[an->block];

	if (block->entries.count != 1 || block->effects.count)
		return false;
	const struct block *before =
		&routine->blocks.items
			 [routine->edges.items[routine->entries.items[block->entries.first]].from];

	return before->exit == EXIT_BRANCH && tests_state(an, before->value, class, 0);
}

/* A write barrier gets the address of a reference, where a method would get an object. */
static bool is_address_of_reference(struct analysis *an, ir_ref address)
{
	struct memory_place place = place_along(an, address, 0, an->knowledge);

	return managed_has_form(place_content(an->game, &place, an->word).type, HELD_OBJECT) ||
	       (an->last_store != IR_NONE && analysis_is_same(an, address, an->last_store));
}

static bool has_thread_statics(const struct analysis *an, const struct managed_type *type)
{
	const struct managed_layout *layout = managed_layout_of(an->game, type, STORAGE_THREAD);

	return layout && layout->count;
}

/* The wrapper that takes a class has been copied, and passes on the number of its thread statics.
 */
static bool is_thread_static_number(struct analysis *an, struct helper_call *call)
{
	const struct node *load = node_at(an, make_slice(an, call->arguments[0], 0, 4));

	if (load->code != IR_LOAD || load->fact.kind != FACT_CLASS_STATE)
		return false;
	call->facts[0] = fact_of_type(FACT_CLASS, load->fact.type);
	return has_thread_statics(an, load->fact.type);
}

static bool only_takes_class(struct analysis *an, struct helper_call *call,
                             const struct callee *callee)
{
	return callee->gives_nothing && callee->treatment != LIFT_CALL_FOR_GOOD &&
	       node_at(an, signature_word(an, call->site, 1))->code == NODE_UNDEFINED;
}

static bool is_assertion(struct analysis *an, struct helper_call *call)
{
	if (!an->abi.is_microsoft ||
	    !node_is_number(node_at(an, call->arguments[0]), REPORT_ASSERTION))
		return false;
	take_arguments(an, call, 3);
	const struct node *file = node_at(an, call->arguments[1]);

	return file->code == IR_CONSTANT && binary_is_mapped(an->game->binary, file->number, 1) &&
	       node_at(an, call->arguments[2])->code == IR_CONSTANT;
}

/* It takes an exception and the method that throws, and does not return. */
static bool is_throw(struct analysis *an, struct helper_call *call, const struct callee *callee)
{
	if (callee->treatment != LIFT_CALL_FOR_GOOD || call->facts[0].kind != FACT_VALUE)
		return false;
	take_arguments(an, call, 2);
	return call->facts[1].kind == FACT_METHOD &&
	       !thrower_of(an->game, callee->function).exception &&
	       managed_ancestor(an->game, call->facts[0].type,
	                        managed_definition(managed_system_type(an->game, "Exception")));
}

/* Of the functions that take an object and a class, it is the one that cannot fail. */
static bool is_type_test(struct analysis *an, struct helper_call *call, const struct callee *callee)
{
	if (!wants_body(an) || callee->treatment != LIFT_CALL ||
	    call->facts[0].kind != FACT_VALUE || call->facts[0].type->form != HELD_OBJECT)
		return false;
	take_arguments(an, call, 2);
	if (callee->gives_nothing || (call->facts[1].kind != FACT_ELEMENT_CLASS_OF &&
	                              !managed_has_form(class_argument(call, 1), HELD_OBJECT)))
		return false;
	struct thrower thrower = thrower_of(an->game, callee->function);

	return !thrower.may_fail && !thrower.exception;
}

static enum helper_kind kind_by_arguments(struct analysis *an, struct helper_call *call,
                                          const struct callee *callee)
{
	take_arguments(an, call, 1);
	if (callee->is_empty && callee->owners.count)
		return is_address_of_reference(an, call->arguments[0]) ? HELPER_WRITE_BARRIER
		                                                       : HELPER_NONE;
	if (call->facts[0].kind == FACT_METHOD && call->facts[0].number == CALL_VIRTUAL) {
		take_arguments(an, call, 2);
		if (call->facts[1].kind == FACT_METHOD)
			return HELPER_FIND_GENERIC;
	}
	if (!callee->helper && is_assertion(an, call))
		return HELPER_ASSERTION;
	if (callee->helper || an->depth >= ANALYSE_SAMPLE)
		return callee->helper;
	if (is_throw(an, call, callee))
		return HELPER_THROW;
	if (is_type_test(an, call, callee))
		return HELPER_AS;
	if (call->facts[0].kind == FACT_CLASS &&
	    (is_guarded(an, call->facts[0]) || only_takes_class(an, call, callee)))
		return HELPER_PREPARE;
	/* A game has too few of these for the sample, and nothing else takes such a class first. */
	if (class_argument(call, 0) && class_argument(call, 0)->rank > 1 &&
	    node_at(an, signature_word(an, call->site, 1))->code == NODE_FRAME)
		return HELPER_NEW_GRID;
	if (call->facts[0].kind == FACT_CLASS && is_catch_test(an, call))
		return HELPER_IS_ASSIGNABLE;
	if (class_argument(call, 0) && callee->treatment == LIFT_CALL &&
	    has_thread_statics(an, class_argument(call, 0)))
		return HELPER_THREAD_STATICS;
	return is_thread_static_number(an, call) ? HELPER_THREAD_STATICS : HELPER_NONE;
}

bool helper_run(struct analysis *an, struct call_site *site, const struct callee *callee)
{
	struct helper_call call = { .site = site, .result = UNDEFINED };
	enum helper_kind kind = kind_by_arguments(an, &call, callee);

	/* From version 27 nothing else is given the address of a slot. */
	if (!kind && !callee->owners.count && an->game->version >= V(27)) {
		call.result = metadata_of_slot(an, call.arguments[0], 0, true);
		if (call.result == IR_NONE)
			return false;
		if (an->depth == ANALYSE_SAMPLE) {
			site->call.kind = CALL_HELPER;
			site->call.helper = HELPER_FILL_SLOTS;
			call_add(an, site, NULL, 0, 0, NO_FACT);
		}
	} else {
		take_arguments(an, &call, argument_counts[kind]);
		site->call.kind = CALL_HELPER;
		site->call.helper = kind;
		if (!run_kind(an, &call, kind)) {
			site->call.kind = CALL_UNKNOWN;
			return false;
		}
	}
	call_leave(an, site, callee->popped);
	call_give_word(an, site, call.result);
	return true;
}
