/* What one sampled method shows of the runtime's functions and offsets. */
#include "code/runtime/survey.h"

#include "game/runtime/usage_slots.h"
#include "game/types/definition.h"

enum {
	LOOP_DEPTH_LIMIT = 4,
	USAGE_PAIRS_TRIED = 8,
};

enum use {
	USED_AT_ALL = 1,
	USED_AS_BASE = 2,
	USED_BY_CONSTRUCTOR = 4,
	USED_AS_CONDITION = 8,
	USED_AS_VTABLE_ENTRY = 16,
};

static void note_use(struct survey *survey, ir_ref node, enum use use)
{
	if (node != IR_NONE)
		survey->uses.items[node] |= USED_AT_ALL | use;
}

static void note_list(struct survey *survey, uint32_t list)
{
	struct ir_list items = routine_list(survey->routine, list);

	for (uint32_t i = 0; i < items.count; i++)
		note_use(survey, items.items[i], 0);
}

/* The first word of a vtable's entry is called. */
static void note_vtable_entry(struct survey *survey, const struct call *call)
{
	const struct routine *routine = survey->routine;
	const struct node *code = routine_node(routine, routine_node(routine, call->node)->a);

	if (code->code != IR_LOAD || code->number)
		return;
	const struct node *entry = routine_node(routine, code->a);
	struct ir_list choices = routine_list(routine, entry->code == NODE_PHI ? entry->b : 0);

	note_use(survey, code->a, USED_AS_VTABLE_ENTRY);
	for (uint32_t i = 0; i < choices.count; i++)
		note_use(survey, choices.items[i], USED_AS_VTABLE_ENTRY);
}

static void note_uses(struct survey *survey)
{
	const struct routine *routine = survey->routine;

	memset(survey->uses.items, 0, routine->nodes.count);
	for (size_t i = 0; i < routine->nodes.count; i++) {
		const struct node *node = &routine->nodes.items[i];

		if (node->code == NODE_PHI)
			note_list(survey, node->b);
		else if (node->code == IR_STORE)
			note_use(survey, node->b, 0);
		else if (node->code == IR_COMPARE)
			note_use(survey, node->a, USED_AS_CONDITION);
	}
	for (size_t i = 0; i < routine->places.count; i++)
		if (routine->places.items[i].kind == PLACE_UNKNOWN ||
		    routine->places.items[i].kind == PLACE_RUNTIME)
			note_use(survey, routine->places.items[i].base, USED_AS_BASE);
	for (size_t i = 0; i < routine->calls.count; i++) {
		const struct call *call = &routine->calls.items[i];

		note_vtable_entry(survey, call);
		if (!call->method)
			continue;
		note_list(survey, call->arguments);
		if (managed_method_is(survey->game, call->method, ".ctor") &&
		    call->kind == CALL_DIRECT)
			note_use(survey, routine_list(routine, call->arguments).items[0],
			         USED_BY_CONSTRUCTOR);
	}
	for (size_t i = 0; i < routine->blocks.count; i++)
		note_use(survey, routine->blocks.items[i].value, 0);
}

static bool has_statics(const struct game *game, const struct managed_type *type,
                        enum storage storage)
{
	struct type_sizes sizes;

	return definition_sizes(game, managed_definition(type), &sizes) &&
	       (storage == STORAGE_THREAD ? sizes.thread_statics : sizes.statics);
}

static void poll_offsets(struct survey *survey)
{
	const struct routine *routine = survey->routine;

	for (size_t i = 0; i < routine->effects.count; i++) {
		const struct node *load = routine_node(routine, routine->effects.items[i]);
		const struct memory_place *place =
			load->code == IR_LOAD ? &routine->places.items[load->c] : NULL;

		if (!place || place->kind != PLACE_RUNTIME || place->index != IR_NONE ||
		    (uint64_t)place->offset >= OFFSET_LIMIT)
			continue;
		struct fact base = routine_node(routine, place->base)->fact;
		uint8_t uses = survey->uses.items[routine->effects.items[i]];

		if (base.kind == FACT_CLASS && uses & USED_AS_BASE &&
		    has_statics(survey->game, base.type, STORAGE_STATIC))
			survey->statics[place->offset]++;
		if (base.kind == FACT_CLASS_OF && load->size == 2)
			survey->interface_counts[place->offset] +=
				place->offset % 2 == 0; /* not the flags */
	}
}

/* Before version 27 the argument names a list of slots, which the method then loads. */
static bool names_loaded_slots(const struct survey *survey, const struct node *argument)
{
	const struct routine *routine = survey->routine;
	struct range pairs = analysis_usage_list(routine, argument);
	struct reference slot;

	for (uint32_t i = 0; i < MINIMUM(pairs.count, USAGE_PAIRS_TRIED); i++) {
		if (!usage_slots_find(survey->game,
		                      usage_slots_of_pair(survey->game, pairs.first + i), &slot))
			continue;
		for (size_t n = 0; n < routine->uses.count; n++)
			if (routine->uses.items[n].target.kind == slot.kind &&
			    routine->uses.items[n].target.index == slot.index)
				return true;
	}
	return false;
}

static enum helper_kind kind_for_class(const struct survey *survey, const struct call *call,
                                       const struct managed_type *class)
{
	const struct game *game = survey->game;
	const struct node *second = call_argument(survey->routine, call, 1);
	uint32_t flags = metadata_cell(game->metadata, COL_TYPE_FLAGS, managed_definition(class));
	uint8_t uses = survey->uses.items[call->node];

	if (call_argument(survey->routine, call, 1)->fact.kind == FACT_CLASS_OF &&
	    uses & USED_AS_CONDITION)
		return HELPER_IS_ASSIGNABLE;
	if (class->rank)
		return class->rank == 1 ? HELPER_NEW_ARRAY : HELPER_NEW_GRID;
	if (uses & USED_BY_CONSTRUCTOR)
		return HELPER_NEW_OBJECT;
	if (class->form != HELD_OBJECT && second->code == NODE_FRAME && uses)
		return HELPER_BOX;
	if (uses & USED_AS_BASE && has_statics(game, class, STORAGE_THREAD))
		return HELPER_THREAD_STATICS;
	/* Nothing else can be done with an abstract or a static class, or with nothing but a class.
	 */
	bool is_alone =
		game_is_wasm(game) && routine_list(survey->routine, call->arguments).count == 1;

	return (flags & TYPE_FLAG_ABSTRACT || is_alone) && !uses ? HELPER_PREPARE : HELPER_NONE;
}

static bool is_exception(const struct survey *survey, const struct call *call)
{
	const struct routine *routine = survey->routine;
	const struct node *thrown = call_argument(routine, call, 0);
	const struct managed_type *exception = managed_system_type(survey->game, "Exception");

	/* Its second argument is the method that throws; a register may hold the first by chance.
	 */
	if (thrown->code != IR_CALL || !exception ||
	    (survey->game->version >= V(24.1) &&
	     call_argument(routine, call, 1)->fact.kind != FACT_METHOD))
		return false;
	struct fact class = call_argument(routine, &routine->calls.items[thrown->c], 0)->fact;

	return class.kind == FACT_CLASS &&
	       managed_ancestor(survey->game, class.type, exception->row);
}

/* A write barrier gets the address at which the effect before it stored a reference. */
static bool follows_store(const struct survey *survey, const struct node *before,
                          const struct call *call)
{
	const struct routine *routine = survey->routine;
	const struct node *address = call_argument(routine, call, 0);

	if (!before || before->code != IR_STORE || address->code != IR_ADD ||
	    survey->uses.items[call->node])
		return false;
	const struct memory_place *place = &routine->places.items[before->c];

	return place->kind == PLACE_OBJECT && place->base == address->a &&
	       node_is_number(routine_node(routine, address->b), (uint64_t)place->offset);
}

/* The search for an interface is a loop, so what it only keeps comes out of it as a phi. */
static const struct node *before_loop(const struct routine *routine, const struct node *node)
{
	for (unsigned i = 0; i < LOOP_DEPTH_LIMIT; i++) {
		if (node->code == IR_EXTEND || node->code == IR_AND || node->code == IR_JOIN)
			node = routine_node(routine, node->a);
		else if (node->code == NODE_PHI && routine->blocks.items[node->block].closes_loop)
			node = routine_node(routine, routine_list(routine, node->b).items[0]);
	}
	return node;
}

/* Before a store into an array, the value is tested against the class of the array's elements. */
static bool is_store_check(const struct survey *survey, const struct node *value,
                           const struct node *class)
{
	const struct routine *routine = survey->routine;

	if (class->code != IR_LOAD || !managed_has_form(node_type(value), HELD_OBJECT))
		return false;
	struct fact owner = routine_node(routine, routine->places.items[class->c].base)->fact;

	return owner.kind == FACT_CLASS_OF && managed_is_array(owner.type);
}

static enum helper_kind kind_of_call(const struct survey *survey, const struct call *call,
                                     const struct node *before, bool is_last)
{
	const struct node *first = call_argument(survey->routine, call, 0);
	const struct node *second = call_argument(survey->routine, call, 1);
	const struct node *third = call_argument(survey->routine, call, 2);

	if (call->kind == CALL_HELPER)
		return call->helper;
	if (first->fact.kind == FACT_CLASS && !is_last)
		return kind_for_class(survey, call, first->fact.type);
	/* Unity 2018.2 prepares an object's class before it searches the interfaces. */
	if (first->fact.kind == FACT_CLASS_OF && second->code == NODE_UNDEFINED &&
	    !survey->uses.items[call->node])
		return HELPER_PREPARE;
	if (survey->game->version < V(27) && names_loaded_slots(survey, first))
		return HELPER_FILL_SLOTS;
	/* Old releases of Emscripten do not mark a call that never returns, but pass no leftovers.
	 */
	if ((is_last || game_is_wasm(survey->game)) && is_exception(survey, call))
		return HELPER_THROW;

	if (!is_last && is_store_check(survey, first, second))
		return HELPER_AS;
	if (follows_store(survey, before, call))
		return HELPER_WRITE_BARRIER;
	if (!is_last && second->fact.kind == FACT_CLASS && survey->uses.items[call->node]) {
		/* Unboxing has just compared a value type's class, which is left in a register. */
		if (second->fact.type->form != HELD_OBJECT)
			return HELPER_NONE;
		if (!managed_is_interface(survey->game, second->fact.type))
			return HELPER_AS;
		if (before_loop(survey->routine, third)->code == IR_CONSTANT ||
		    survey->uses.items[call->node] & USED_AS_VTABLE_ENTRY)
			return HELPER_FIND_INTERFACE;
		/* The slot may be one that the sample cannot see, as in a dispatcher. */
		return survey->uses.items[call->node] & USED_AS_CONDITION ? HELPER_AS : HELPER_NONE;
	}
	if (first->code == NODE_FRAME && third->code == IR_CONSTANT && third->number >= 16 &&
	    third->number < 4096)
		return node_is_number(second, 0)    ? HELPER_FILL
		       : second->code == NODE_FRAME ? HELPER_COPY
		                                    : HELPER_NONE;
	return HELPER_NONE;
}

static struct ballots *ballots_of(struct survey *survey, uint32_t key)
{
	uint32_t *row = map_slot(&survey->rows, key);

	if (row && *row == MAP_ABSENT &&
	    vector_push(&survey->callees, (struct ballots){ .key = key }))
		*row = (uint32_t)survey->callees.count - 1;
	return row && *row != MAP_ABSENT ? &survey->callees.items[*row] : NULL;
}

static void poll_block(struct survey *survey, const struct block *block)
{
	const struct routine *routine = survey->routine;
	const struct node *before = NULL;

	for (uint32_t i = 0; i < block->effects.count; i++) {
		const struct node *node =
			routine_node(routine, routine->effects.items[block->effects.first + i]);
		const struct call *call =
			node->code == IR_CALL ? &routine->calls.items[node->c] : NULL;
		struct ballots *ballots = call && call->key != NONE && !call->sharers
		                                  ? ballots_of(survey, call->key)
		                                  : NULL;

		if (ballots) {
			bool is_last = i + 1 == block->effects.count && block->exit >= EXIT_STOP;
			enum helper_kind kind = kind_of_call(survey, call, before, is_last);

			ballots->calls++;
			ballots->votes[kind]++;
			ballots->ends +=
				is_last && block->exit == EXIT_LOST && !game_is_wasm(survey->game);
			survey->votes[kind]++;
			survey->interface_casts +=
				kind == HELPER_AS &&
				managed_is_interface(survey->game,
			                             call_argument(routine, call, 1)->fact.type);
		}
		before = node->code == IR_LOAD ? before : node;
	}
}

void survey_poll_routine(struct survey *survey)
{
	if (!survey->routine->blocks.count ||
	    !vector_reserve(&survey->uses, survey->routine->nodes.count))
		return;
	note_uses(survey);
	poll_offsets(survey);
	for (size_t i = 0; i < survey->routine->blocks.count; i++)
		poll_block(survey, &survey->routine->blocks.items[i]);
}
