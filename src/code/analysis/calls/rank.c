#include "code/analysis/calls/rank.h"

#include "game/types/definition.h"

static bool is_exact(const struct analysis *an, const struct node *object)
{
	return object->code == IR_CALL &&
	       an->routine.calls.items[object->c].helper == HELPER_NEW_OBJECT;
}

/* A cast that was not seen may have narrowed a type that says as little as these. */
static bool may_be_narrowed(const struct analysis *an, const struct node *object,
                            const struct managed_type *type)
{
	return !is_exact(an, object) && (type->code == TYPE_OBJECT || managed_is_parameter(type) ||
	                                 managed_is_interface(an->game, type));
}

/* A struct of one word is passed as its field is. */
static const struct managed_type *unwrapped(const struct analysis *an,
                                            const struct managed_type *type)
{
	const struct managed_field *only =
		type->form == HELD_STRUCT && managed_size(an->game, type) == an->word
			? managed_field_at(an->game, type, STORAGE_INSTANCE, 0, an->word)
			: NULL;

	return only ? only->type : type;
}

/* False only if the value is known to be something else. */
static bool may_be(struct analysis *an, ir_ref value, const struct managed_type *declared)
{
	const struct game *game = an->game;
	const struct managed_type *wanted = unwrapped(an, declared);
	const struct node *node = node_at(an, value);
	struct fact fact = fact_here(an, value);
	bool is_object = fact.kind == FACT_BOXED ||
	                 (fact.kind == FACT_VALUE && fact.type->form == HELD_OBJECT);
	bool is_address = node->code == NODE_FRAME || fact.kind == FACT_STATICS ||
	                  (fact.kind == FACT_VALUE && fact.type->form == HELD_ADDRESS) ||
	                  (node->code == IR_ADD && place_along(an, value, 0, an->knowledge).kind);

	if ((wanted->scalar == TYPE_UINTPTR ||
	     (wanted != declared && wanted->scalar == TYPE_LONG)) &&
	    node_type(node) && node_type(node)->scalar == TYPE_INTPTR)
		return false;
	if (wanted->form == HELD_ADDRESS || wanted->form == HELD_INTEGER)
		return !is_object;
	if (wanted->form != HELD_OBJECT)
		return true;
	if (is_address || (node->code == IR_CONSTANT && node->number) ||
	    (fact.kind == FACT_VALUE &&
	     (fact.type->form == HELD_INTEGER || fact.type->form == HELD_REAL)))
		return false;
	if (is_object && wanted->rank && !fact.type->rank)
		return may_be_narrowed(an, node, fact.type) ||
		       fact.type == managed_base(game, wanted);
	if (!is_object || managed_definition(wanted) == NONE ||
	    managed_is_interface(game, wanted) || managed_ancestor(game, fact.type, wanted->row))
		return true;
	return may_be_narrowed(an, node, fact.type);
}

/* A constructor is called on a new object, or by a constructor on its own. */
static unsigned rank_constructor(struct analysis *an, const struct managed_method *method,
                                 ir_ref receiver)
{
	const struct node *object = node_at(an, receiver);
	const struct managed_type *type = node_type(object);
	bool is_own = object->code == NODE_PARAMETER && object->number == NODE_THIS &&
	              managed_method_is(an->game, an->subject.method, ".ctor");
	unsigned rank = RANK_HIGHEST;

	if (method->owner->form != HELD_OBJECT || !object->fact.kind || object->code == NODE_PHI)
		return RANK_POSSIBLE;
	if (!(is_own || is_exact(an, object)) || object->is_constructed ||
	    (is_own && method->row == an->subject.method->row))
		return RANK_RULED_OUT;
	for (; type && rank > RANK_CONSTRUCTS && type->row != method->owner->row; rank--)
		type = managed_base(an->game, type);
	return rank;
}

/* Only `base.Method()` and a receiver that no class can override it in avoid the vtable. */
static bool needs_vtable(struct analysis *an, const struct managed_method *method, ir_ref receiver)
{
	const struct metadata *metadata = an->game->metadata;
	uint32_t flags = metadata_cell(metadata, COL_METHOD_FLAGS, method->row);
	const struct node *object = node_at(an, receiver);
	struct fact fact = fact_here(an, receiver);

	if (!(flags & METHOD_VIRTUAL) || flags & METHOD_FINAL ||
	    method->owner->form != HELD_OBJECT || fact.kind != FACT_VALUE ||
	    (object->code == NODE_PARAMETER && object->number == NODE_THIS))
		return false;
	return !((metadata_cell(metadata, COL_TYPE_FLAGS, managed_definition(fact.type)) |
	          metadata_cell(metadata, COL_TYPE_FLAGS, method->owner->row)) &
	         TYPE_FLAG_SEALED);
}

/* In the frame, a number may as well be the first piece of a struct, so it says nothing. */
static const struct managed_type *type_behind(struct analysis *an, ir_ref address,
                                              const struct managed_type *likely)
{
	uint32_t size = likely->form == HELD_STRUCT ? managed_size(an->game, likely) : 0;
	struct memory_place place = place_along(an, address, 0, an->knowledge);

	if (node_at(an, address)->code != NODE_FRAME)
		return place_type(an->game, &place);
	return size ? node_type(node_at(an, state_force(an, memory_load(an, address, 0, size))))
	            : NULL;
}

/* Whether the address is that of such a value, or of a struct that starts with one. */
static bool holds_struct(struct analysis *an, ir_ref address, const struct managed_type *type)
{
	const struct managed_type *held =
		type->form == HELD_OBJECT ? NULL : type_behind(an, address, type);

	for (unsigned depth = 0; held && depth < LIMIT_TYPE_DEPTH; depth++) {
		if (managed_definition(held) == type->row)
			return true;
		const struct managed_field *first =
			held->form == HELD_STRUCT
				? managed_field_at(an->game, held, STORAGE_INSTANCE, 0, 1)
				: NULL;

		held = first ? first->type : NULL;
	}
	return false;
}

static uint32_t outermost(const struct game *game, uint32_t type)
{
	for (unsigned i = 0; i < LIMIT_TYPE_DEPTH && definition_outer(game, type) != NONE; i++)
		type = definition_outer(game, type);
	return type;
}

static bool is_hidden(const struct analysis *an, uint32_t row)
{
	const struct metadata *metadata = an->game->metadata;
	uint32_t access = metadata_cell(metadata, COL_METHOD_FLAGS, row) & ACCESS_MASK;
	struct span name = member_name(metadata, MEMBER_METHOD, row);

	/* C# compiles the first to a comparison and calls the second only from a finaliser. The
	 * others fill the vtables of arrays, or implement an interface explicitly. */
	if (span_is(name, "ReferenceEquals") ||
	    (span_is(name, "Finalize") &&
	     !managed_method_is(an->game, an->subject.method, "Finalize")) ||
	    span_starts_with(name, "InternalArray__") ||
	    (access == ACCESS_PRIVATE &&
	     metadata_cell(metadata, COL_METHOD_FLAGS, row) & METHOD_VIRTUAL))
		return true;
	return access <= ACCESS_PRIVATE &&
	       outermost(an->game, member_owner(metadata, MEMBER_METHOD, row)) !=
	               outermost(an->game, an->subject.method->owner->row);
}

unsigned rank_method(struct analysis *an, const struct call_site *site,
                     const struct managed_method *method)
{
	const struct game *game = an->game;
	ir_ref words[LIMIT_MANAGED_PARAMETERS + 2];

	signature_peek(an, site, method, words);
	if (!method->is_static &&
	    !may_be(an, words[0],
	            method->owner->form == HELD_OBJECT ? method->owner
	                                               : managed_byref(game, method->owner)))
		return RANK_RULED_OUT;
	for (uint32_t i = 0; i < method->parameter_count; i++)
		if (!may_be(an, words[1 + i], method->parameters[i]))
			return RANK_RULED_OUT;
	/* An empty function of the runtime has the same body, but is passed no MethodInfo. */
	const struct node *info = node_at(an, words[1 + method->parameter_count]);

	if (site->call.is_empty && !node_is_number(info, 0) && info->fact.kind != FACT_METHOD)
		return RANK_RULED_OUT;
	if (!method->is_static && holds_struct(an, words[0], method->owner))
		return RANK_HELD;
	/* A linker folds ToString and Clone with all that return a string unchanged. */
	bool copies_literal = !method->is_static && node_at(an, words[0])->code == NODE_LITERAL &&
	                      method->result->form == HELD_OBJECT;

	if (copies_literal || needs_vtable(an, method, words[0]))
		return RANK_HIDDEN;
	if (method->is_constructor)
		return rank_constructor(an, method, words[0]);
	if (method->is_static && managed_method_is(game, method, ".cctor"))
		return RANK_RULED_OUT;
	return an->subject.method && is_hidden(an, method->row) ? RANK_HIDDEN : RANK_POSSIBLE;
}
