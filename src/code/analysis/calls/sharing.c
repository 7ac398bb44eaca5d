/*
 * The helpers of fully shared generic code, which is compiled once for a T of any size. A sample of
 * a game's methods holds none of that code, so each is known by what it takes.
 */
#include "code/analysis/builder.h"

enum {
	ARGUMENT_COUNT = 4,
	VALUE_SIZE_LIMIT = 256,
	CONSTRAINED_RECEIVER = 3, /* its position among the arguments */
};

struct shared_call {
	struct call_site *site;
	ir_ref words[ARGUMENT_COUNT];
	ir_ref result;
};

static const struct managed_type *class_at(const struct analysis *an,
                                           const struct shared_call *call, unsigned position)
{
	struct fact fact = node_at(an, call->words[position])->fact;

	return fact.kind == FACT_CLASS && managed_size(an->game, fact.type) ? fact.type : NULL;
}

static bool is_in_frame(const struct analysis *an, const struct shared_call *call,
                        unsigned position)
{
	return node_at(an, call->words[position])->code == NODE_FRAME;
}

static ir_ref value_at(struct analysis *an, ir_ref address, const struct managed_type *type)
{
	return state_force(an, memory_load(an, address, 0, managed_size(an->game, type)));
}

static ir_ref list_helper(struct analysis *an, struct shared_call *call, enum helper_kind helper,
                          const struct managed_type *result)
{
	call->site->call.kind = CALL_HELPER;
	call->site->call.helper = helper;
	return call_add(an, call->site, call->words, 2, managed_size(an->game, result),
	                fact_of_type(FACT_VALUE, result));
}

/* (class, method, room for a box, address of the receiver, arguments, result) */
static bool call_constrained(struct analysis *an, struct shared_call *call)
{
	const struct managed_type *type = class_at(an, call, 0);
	struct fact method = node_at(an, call->words[1])->fact;
	struct call_site *site = call->site;

	if (!type || method.kind != FACT_METHOD || method.number != CALL_VIRTUAL ||
	    !is_in_frame(an, call, 2))
		return false;
	site->call.kind = CALL_VIRTUAL;
	site->call.method = method.method;
	site->call.row = method.method->row;
	site->receiver = value_at(an, call->words[CONSTRAINED_RECEIVER], type);
	signature_invoke(an, site, CONSTRAINED_RECEIVER);
	return true;
}

/* (object, FieldInfo) gives a field's address, and with (value's address, size) too it is written.
 */
static bool access_field(struct analysis *an, struct shared_call *call, bool is_static)
{
	const ir_ref *words = call->words + !is_static;
	enum storage storage;
	const struct managed_field *field = metadata_field(an, words[0], &storage);

	if (!field || is_static == (storage == STORAGE_INSTANCE))
		return false;
	ir_ref base = call->words[0];

	if (is_static)
		base = make_metadata(
			an,
			fact_of_type(storage == STORAGE_THREAD ? FACT_THREAD_STATICS : FACT_STATICS,
		                     field->owner));
	call->result = make_offset(an, base, field->offset);
	if (is_in_frame(an, call, 1 + !is_static) &&
	    node_is_number(node_at(an, make_slice(an, words[2], 0, 4)), field->size))
		memory_store(an, base, field->offset, value_at(an, words[1], field->type));
	return true;
}

/* (object, class, room for the value) gives the value's address. */
static bool unbox(struct analysis *an, struct shared_call *call)
{
	const struct managed_type *type = class_at(an, call, 1);

	if (!type || !managed_is_variable(an->game, type) || !is_in_frame(an, call, 2))
		return false;
	call->result = call->words[2];
	memory_store(an, call->result, 0, list_helper(an, call, HELPER_UNBOX, type));
	return true;
}

/* (to, from, size), where exactly one value whose size is not fixed lies at `from`. */
static bool copy_value(struct analysis *an, struct shared_call *call)
{
	ir_ref size = make_slice(an, call->words[2], 0, 4);
	uint32_t bytes = (uint32_t)node_at(an, size)->number;

	if (node_at(an, size)->code != IR_CONSTANT || !bytes || bytes > VALUE_SIZE_LIMIT)
		return false;
	struct memory_place from = place_along(an, call->words[1], 0, an->knowledge);
	struct fact fact =
		is_in_frame(an, call, 1)
			? node_at(an, state_force(an, memory_load(an, call->words[1], 0, bytes)))
				  ->fact
			: place_content(an->game, &from, bytes);

	call->result = call->words[0];
	return fact.kind == FACT_VALUE && managed_is_variable(an->game, fact.type) &&
	       node_at(an, call->words[0])->fact.kind < FACT_CLASS &&
	       memory_copy(an, call->words[0], call->words[1], size);
}

/* (class or type, address) follows a store of a value that may hold references. */
static bool is_write_barrier(struct analysis *an, const struct shared_call *call)
{
	return node_at(an, call->words[0])->fact.kind >= FACT_CLASS && !is_in_frame(an, call, 1) &&
	       an->last_store != IR_NONE && analysis_is_same(an, call->words[1], an->last_store);
}

/* (class, address of a value): whether a box of it would be an object. */
static bool test_for_null(struct analysis *an, struct shared_call *call)
{
	const struct managed_type *type = class_at(an, call, 0);

	if (!managed_has_form(type, HELD_VARIABLE) || !is_in_frame(an, call, 1) ||
	    !an->runtime->knows_box)
		return false;
	call->words[1] = value_at(an, call->words[1], type);
	call->result = make_extend(
		an,
		list_helper(an, call, HELPER_IS_NOT_NULL, managed_primitive(an->game, TYPE_BOOL)),
		an->word, false);
	return true;
}

bool sharing_run(struct analysis *an, struct call_site *site)
{
	struct shared_call call = { .site = site };

	if (an->game->version < V(29) || an->depth >= ANALYSE_SAMPLE)
		return false;
	for (unsigned i = 0; i < ARGUMENT_COUNT; i++)
		call.words[i] = signature_word(an, site, i);
	if (call_constrained(an, &call))
		return true;
	if (!access_field(an, &call, false) && !access_field(an, &call, true) &&
	    !unbox(an, &call) && !copy_value(an, &call) && !is_write_barrier(an, &call) &&
	    !test_for_null(an, &call))
		return false;
	call_leave(an, site, 0);
	call_give_word(an, site, call.result);
	return true;
}
