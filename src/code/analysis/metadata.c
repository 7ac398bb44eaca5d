/*
 * Reading the runtime's own structures: usage slots, classes, methods and generic contexts. What a
 * load from them gives is mostly fixed for the method, and so becomes a constant.
 */
#include "code/analysis/builder.h"

#include "code/runtime/icall_caches.h"
#include "game/runtime/rgctx.h"
#include "game/runtime/usage_slots.h"
#include "game/types/definition.h"

enum {
	/* In a class, the bits of its Il2CppType. Code reads only the highest: it is a value type.
	 */
	TYPE_BITS_WORD = 5,
	CHOICE_LIMIT = 64,
	CHOICE_DEPTH_LIMIT = 4,
	FIELD_INFO_WORDS = 3, /* the name, the type and the class; then the offset and the token */
};

#define RUNTIME_FACT ((struct fact){ .kind = FACT_RUNTIME })

static ir_ref constant_of(struct analysis *an, struct fact fact)
{
	return make_metadata(an, fact.kind ? fact : RUNTIME_FACT);
}

static ir_ref make_literal(struct analysis *an, uint32_t literal)
{
	return node_with_fact(an, node_new(an, NODE_LITERAL, an->word, IR_NONE, IR_NONE, literal),
	                      fact_of_type(FACT_VALUE, managed_primitive(an->game, TYPE_STRING)));
}

static struct fact fact_of_field(const struct game *game, enum fact_kind kind, uint32_t field_ref)
{
	struct type owner;
	uint32_t row = field_of_reference(game, field_ref, &owner);
	struct fact fact = fact_of_type(
		kind,
		managed_type_at(game, metadata_cell(game->metadata, COL_FIELD_REF_TYPE, field_ref),
	                        MANAGED_NO_SCOPE));

	fact.number = row;
	return row == NONE ? NO_FACT : fact;
}

static ir_ref use_reference(struct analysis *an, struct reference target,
                            struct managed_scope scope, bool is_filled_only)
{
	const struct game *game = an->game;

	push_or_stop(an, &an->routine.uses, (struct slot_use){ an->site, target, is_filled_only });
	switch (target.kind) {
	case REFERENCE_LITERAL:
		return make_literal(an, target.index);
	case REFERENCE_CLASS:
	case REFERENCE_TYPE:
		return constant_of(
			an,
			fact_of_type(target.kind == REFERENCE_CLASS ? FACT_CLASS : FACT_TYPE_HANDLE,
		                     managed_type_at(game, target.index, scope)));
	case REFERENCE_FIELD:
		return constant_of(an, fact_of_field(game, FACT_FIELD_HANDLE, target.index));
	case REFERENCE_FIELD_DATA:
		return constant_of(an, fact_of_field(game, FACT_FIELD_DATA, target.index));
	default:
		return constant_of(an, fact_of_method(FACT_METHOD,
		                                      managed_method_named(game, target, scope),
		                                      CALL_DIRECT));
	}
}

static bool is_choice_of_slots(struct analysis *an, ir_ref address, int64_t offset, unsigned depth)
{
	const struct node *node = node_at(an, address);
	struct reference target;

	if (node->code == IR_CONSTANT)
		return usage_slots_find(
			an->game, (node->number + (uint64_t)offset) & ir_mask(an->word), &target);
	if (depth == CHOICE_DEPTH_LIMIT || !spend(an, 1))
		return false;
	if (node->code == IR_SELECT)
		return is_choice_of_slots(an, node->a, offset, depth + 1) &&
		       is_choice_of_slots(an, node->b, offset, depth + 1);
	if (node->code != NODE_PHI || an->routine.blocks.items[node->block].closes_loop)
		return false;
	struct ir_list values = routine_list(&an->routine, node->b);

	for (uint32_t i = 0; i < values.count; i++)
		if (values.items[i] != IR_NONE &&
		    !is_choice_of_slots(an, values.items[i], offset, depth + 1))
			return false;
	return values.count <= CHOICE_LIMIT;
}

/* Compilers choose between the addresses of slots, and load once. */
ir_ref metadata_of_slot(struct analysis *an, ir_ref address, int64_t offset, bool is_filled_only)
{
	const struct node *node = node_at(an, address);
	ir_ref contents[CHOICE_LIMIT];
	struct reference target;

	if (node->code == IR_CONSTANT) {
		uint64_t va = (node->number + (uint64_t)offset) & ir_mask(an->word);

		return usage_slots_find(an->game, va, &target)
		               ? use_reference(an, target, MANAGED_NO_SCOPE, is_filled_only)
		               : IR_NONE;
	}
	if (!is_choice_of_slots(an, address, offset, 0))
		return IR_NONE;
	if (node->code == IR_SELECT)
		return make_select(an, node->c,
		                   metadata_of_slot(an, node->a, offset, is_filled_only),
		                   metadata_of_slot(an, node->b, offset, is_filled_only));
	for (uint32_t i = 0; i < routine_list(&an->routine, node->b).count; i++) {
		ir_ref one = routine_list(&an->routine, node->b).items[i];

		contents[i] =
			one == IR_NONE ? one : metadata_of_slot(an, one, offset, is_filled_only);
	}
	return make_phi_like(an, node, contents, an->word);
}

ir_ref metadata_of_stray_slot(struct analysis *an, uint64_t va, bool is_filled_only)
{
	struct reference target;

	return usage_slots_decode(an->game, va, &target)
	               ? use_reference(an, target, MANAGED_NO_SCOPE, is_filled_only)
	               : IR_NONE;
}

static ir_ref load_from_context(struct analysis *an, struct fact context, int64_t offset)
{
	const struct game *game = an->game;
	bool is_class = context.kind == FACT_CLASS_CONTEXT;
	enum member_kind kind = is_class ? MEMBER_TYPE : MEMBER_METHOD;
	uint32_t row = is_class ? managed_definition(context.type) : context.method->row;
	struct managed_scope scope =
		is_class ? managed_scope_of(context.type) : managed_method_scope(context.method);
	struct range entries;

	rgctx_rows(game, kind, row, &entries);
	if (offset < 0 || offset % an->word || offset / an->word >= entries.count)
		return IR_NONE;
	struct rgctx entry = rgctx_at(game, member_image(game->metadata, kind, row),
	                              entries.first + (uint32_t)(offset / an->word));
	const struct managed_type *type = managed_type_at(game, entry.type, scope);
	ir_ref found;

	switch (entry.kind) {
	case RGCTX_TYPE:
		return use_reference(an, (struct reference){ REFERENCE_TYPE, entry.type }, scope,
		                     false);
	case RGCTX_CLASS:
		return use_reference(an, (struct reference){ REFERENCE_CLASS, entry.type }, scope,
		                     false);
	case RGCTX_ARRAY:
		return constant_of(an, fact_of_type(FACT_CLASS, managed_array_of(game, type)));
	case RGCTX_METHOD:
		return use_reference(an, entry.method, scope, false);
	case RGCTX_CONSTRAINED: /* the method that the type has for it */
		found = use_reference(an, entry.method, scope, false);
		if (node_at(an, found)->fact.kind == FACT_METHOD)
			node_at(an, found)->fact.number = CALL_VIRTUAL;
		return found;
	default:
		return IR_NONE;
	}
}

/* A vtable is pairs of a function and its MethodInfo. */
static struct fact fact_in_pair(const struct analysis *an, const struct managed_method *method,
                                int64_t offset)
{
	if (offset && offset != an->word)
		return NO_FACT;
	return fact_of_method(offset ? FACT_METHOD : FACT_CODE, method, CALL_VIRTUAL);
}

static struct fact fact_in_vtable(struct analysis *an, const struct managed_type *type,
                                  int64_t offset)
{
	int64_t pair = 2 * (int64_t)an->word;

	/* An interface's own slots are counted otherwise, but its objects have those of `object`.
	 */
	if (managed_is_interface(an->game, type))
		type = managed_primitive(an->game, TYPE_OBJECT);
	return fact_in_pair(an, managed_method_in_slot(an->game, type, (uint32_t)(offset / pair)),
	                    offset % pair);
}

static ir_ref load_from_class(struct analysis *an, const struct managed_type *type, int64_t offset,
                              uint32_t size, struct fact *ret)
{
	const struct runtime_offsets *at = &an->runtime->offsets;

	if (size == 2 && offset == at->interface_count) /* see load_from_class_of() */
		return make_constant(an, size, 0);
	if (size == an->word && offset == at->statics)
		return make_metadata(an, fact_of_type(FACT_STATICS, type));
	if (size == an->word && offset == at->class_context)
		return make_metadata(an, fact_of_type(FACT_CLASS_CONTEXT, type));
	if (size == an->word && offset == at->fields)
		return make_metadata(an, fact_of_type(FACT_FIELD_LIST, type));
	if (size == an->word && offset == at->element_class)
		return make_metadata(an,
		                     fact_of_type(FACT_CLASS, type->rank ? type->element : type));
	if (size <= 4 && offset + size == TYPE_BITS_WORD * an->word + 4 &&
	    an->game->version >= V(27.2))
		return make_constant(an, size,
		                     (uint64_t)(type->form != HELD_OBJECT) << (8 * size - 1));
	if (size == 4 && offset == at->value_size && managed_size(an->game, type))
		return make_constant(an, size, managed_size(an->game, type));
	if (size == 4 && offset == at->boxed_size && type->form != HELD_OBJECT &&
	    managed_size(an->game, type))
		return make_constant(an, size, managed_size(an->game, type) + 2 * an->word);
	if (size == 1 && offset == at->depth)
		*ret = fact_of_type(FACT_DEPTH, type);
	else if (at->vtable != NONE && offset > at->ancestors && offset < at->vtable)
		*ret = fact_of_type(FACT_CLASS_STATE, type);
	else if (size == an->word && at->vtable != NONE && offset >= at->vtable)
		*ret = fact_in_vtable(an, type, offset - at->vtable);
	return IR_NONE;
}

static ir_ref load_from_class_of(struct analysis *an, struct fact class, int64_t offset,
                                 uint32_t size, struct fact *ret)
{
	const struct runtime_offsets *at = &an->runtime->offsets;
	struct fact object = fact_here(an, class.number);

	/* With no interfaces to search, the code asks the runtime, and that call names the method.
	 */
	if (size == 2 && offset == at->interface_count) {
		an->search_block = an->block;
		return make_constant(an, size, 0);
	}
	if (size == 4 && offset == at->element_size && managed_is_array(object.type) &&
	    object.kind == FACT_VALUE && managed_size(an->game, object.type->element))
		return make_constant(an, size, managed_size(an->game, object.type->element));
	*ret = class;
	if (size == 1 && offset == at->depth)
		ret->kind = FACT_DEPTH_OF;
	else if (size == an->word && offset == at->ancestors)
		ret->kind = FACT_ANCESTORS_OF;
	else if (size == an->word && offset == at->element_class)
		ret->kind = FACT_ELEMENT_CLASS_OF;
	else if (size == an->word && at->vtable != NONE && offset >= at->vtable)
		*ret = fact_in_vtable(an, object.kind ? object.type : class.type,
		                      offset - at->vtable);
	else
		*ret = RUNTIME_FACT;
	return IR_NONE;
}

static ir_ref load_from_method(struct analysis *an, struct fact fact, int64_t offset, uint32_t size)
{
	const struct runtime_offsets *at = &an->runtime->offsets;
	uint32_t slot = metadata_cell(an->game->metadata, COL_METHOD_SLOT, fact.method->row);

	if (size == 2 && slot != NONE) /* generated code reads nothing else of that size */
		return make_constant(an, size, slot);
	if (size != an->word)
		return IR_NONE;
	if (offset == at->method_class)
		return make_metadata(an, fact_of_type(FACT_CLASS, fact.method->owner));
	if (!offset || offset == at->virtual_code)
		fact.kind = FACT_CODE;
	else if (offset == at->invoker)
		fact.kind = FACT_INVOKER;
	else if (offset == at->method_context)
		fact.kind = FACT_METHOD_CONTEXT;
	else
		return IR_NONE;
	return make_metadata(an, fact);
}

static int64_t field_info_size(const struct analysis *an)
{
	return FIELD_INFO_WORDS * (int64_t)an->word + 8;
}

/* The field whose FieldInfo holds this byte of a class's list. */
static const struct managed_field *field_in_list(struct analysis *an,
                                                 const struct managed_type *type, int64_t offset,
                                                 enum storage *ret_storage)
{
	const struct game *game = an->game;
	uint32_t row = offset < 0
	                       ? NONE
	                       : member_at(game->metadata, MEMBER_FIELD, managed_definition(type),
	                                   (uint32_t)(offset / field_info_size(an)));

	*ret_storage = row == NONE ? STORAGE_UNKNOWN : field_at(game, row).storage;
	if (*ret_storage != STORAGE_INSTANCE && *ret_storage != STORAGE_STATIC &&
	    *ret_storage != STORAGE_THREAD)
		return NULL;
	const struct managed_layout *layout = managed_layout_of(game, type, *ret_storage);

	for (uint32_t i = 0; layout && i < layout->count && spend(an, 1); i++)
		if (layout->fields[i].row == row)
			return &layout->fields[i];
	return NULL;
}

static ir_ref load_from_field_list(struct analysis *an, const struct managed_type *type,
                                   int64_t offset, uint32_t size)
{
	int64_t within = offset % field_info_size(an);
	enum storage storage;

	if (size == an->word && within == (FIELD_INFO_WORDS - 1) * (int64_t)an->word)
		return make_metadata(an, fact_of_type(FACT_CLASS, type));
	const struct managed_field *field = field_in_list(an, type, offset, &storage);

	if (!field || storage == STORAGE_THREAD || size != 4 ||
	    within != FIELD_INFO_WORDS * (int64_t)an->word)
		return IR_NONE;
	/* The runtime counts a struct's fields from the start of its box. */
	bool is_in_box = storage == STORAGE_INSTANCE && type->form != HELD_OBJECT;

	return make_constant(an, size, field->offset + (is_in_box ? 2 * an->word : 0));
}

static struct fact fact_in_header(struct analysis *an, const struct memory_place *place,
                                  struct fact object, uint32_t size)
{
	struct fact fact = { .type = object.type, .number = place->base, .kind = FACT_RUNTIME };

	if (!place->offset && size == an->word)
		fact.kind = FACT_CLASS_OF;
	else if (place->offset == 2 * (int64_t)an->word && size == an->word)
		fact.kind = FACT_BOUNDS_OF;
	else if (place->offset == 3 * (int64_t)an->word) /* the length of an array */
		return fact_of_type(FACT_VALUE,
		                    managed_primitive(an->game, size == 4 ? TYPE_INT : TYPE_LONG));
	return fact;
}

const struct managed_field *metadata_field(struct analysis *an, ir_ref info,
                                           enum storage *ret_storage)
{
	struct memory_place place = place_along(an, info, 0, an->knowledge);
	struct fact list = routine_node(&an->routine, place.base)->fact;

	if (list.kind != FACT_FIELD_LIST || place.index != IR_NONE ||
	    place.offset % field_info_size(an))
		return NULL;
	return field_in_list(an, list.type, place.offset, ret_storage);
}

static ir_ref load_icall(struct analysis *an, uint64_t address)
{
	const struct game *game = an->game;
	const struct managed_method *caller = an->subject.method;

	if (an->depth >= ANALYSE_SAMPLE || !caller || binary_word(game->binary, address) ||
	    metadata_cell(game->metadata, COL_METHOD_IMPL_FLAGS, caller->row) &
	            METHOD_IMPL_INTERNAL_CALL)
		return IR_NONE;
	uint32_t row = icall_caches_find(
		game, member_image(game->metadata, MEMBER_METHOD, caller->row), address);
	/* Code that was copied in may be another image's. */
	for (uint32_t image = 0;
	     row == NONE && wants_body(an) &&
	     image < metadata_count(game->metadata, SECTION_IMAGES) && spend(an, 1);
	     image++)
		row = icall_caches_find(game, image, address);
	struct fact code = fact_of_method(FACT_CODE, managed_method_of(game, row, MANAGED_NO_SCOPE),
	                                  CALL_DIRECT);

	return code.kind ? make_metadata(an, code) : IR_NONE;
}

ir_ref metadata_load(struct analysis *an, const struct memory_place *place, uint32_t size,
                     struct fact *ret)
{
	*ret = RUNTIME_FACT;
	if (place->kind == PLACE_GLOBAL) {
		ret->kind = size == 1 ? FACT_STARTED : FACT_NONE;
		if (size == an->word)
			return load_icall(an, (uint64_t)place->offset);
		return size == 1 && wants_body(an) ? make_constant(an, size, 1) : IR_NONE;
	}
	struct fact base = fact_here(an, place->base);

	if (base.kind == FACT_ANCESTORS_OF && size == an->word) {
		*ret = base;
		ret->kind = FACT_ANCESTOR_OF;
	}
	if (place->index != IR_NONE)
		return IR_NONE;
	switch (base.kind) {
	case FACT_VALUE:
	case FACT_BOXED:
		*ret = fact_in_header(an, place, base, size);
		return IR_NONE;
	case FACT_CLASS:
		return load_from_class(an, base.type, place->offset, size, ret);
	case FACT_CLASS_OF:
		return load_from_class_of(an, base, place->offset, size, ret);
	case FACT_METHOD:
		return load_from_method(an, base, place->offset, size);
	case FACT_CLASS_CONTEXT:
	case FACT_METHOD_CONTEXT:
		return size == an->word ? load_from_context(an, base, place->offset) : IR_NONE;
	case FACT_VTABLE_ENTRY:
		return size == an->word
		               ? constant_of(an, fact_in_pair(an, base.method, place->offset))
		               : IR_NONE;
	case FACT_FIELD_LIST:
		return load_from_field_list(an, base.type, place->offset, size);
	default:
		return IR_NONE;
	}
}

ir_ref make_is(struct analysis *an, ir_ref object, const struct managed_type *type)
{
	/* The truth value needs no fact of its own, so the type that it asks for is kept there. */
	return node_with_fact(an, node_new(an, NODE_IS, IR_TRUTH_SIZE, object, IR_NONE, 0),
	                      (struct fact){ .type = type });
}

ir_ref metadata_compare(struct analysis *an, enum ir_condition condition, ir_ref a, ir_ref b)
{
	struct fact left = node_at(an, a)->fact;
	const struct node *right = node_at(an, b);

	switch (left.kind) {
	case FACT_CLASS_OF:
	case FACT_ANCESTOR_OF:
	case FACT_ELEMENT_CLASS_OF:
		if (right->fact.kind != FACT_CLASS || condition > IR_NOT_EQUAL || !left.number)
			return IR_NONE;
		a = make_is(an, left.number, right->fact.type);
		return condition == IR_EQUAL ? a : make_not(an, a);
	case FACT_CLASS: /* compared with the first word of an object whose type is not known */
		if (condition > IR_NOT_EQUAL || right->code != IR_LOAD || right->a == IR_NONE ||
		    right->number || an->routine.places.items[right->c].kind != PLACE_UNKNOWN)
			return IR_NONE;
		a = make_is(an, right->a, left.type);
		return condition == IR_EQUAL ? a : make_not(an, a);
	case FACT_DEPTH_OF:
		/* It guards the look at the ancestor at that depth, whose test says all. */
		if (right->fact.kind != FACT_DEPTH)
			return IR_NONE;
		return make_compare(an, condition, make_constant(an, 4, 1),
		                    make_constant(an, 4, 1));
	case FACT_CLASS_STATE:
		if (!wants_body(an) || right->code != IR_CONSTANT || right->number > 1)
			return IR_NONE;
		/* Every flag is set. A test of the sign asks for the highest. */
		return make_compare(
			an, condition,
			make_constant(an, right->size, condition > IR_NOT_EQUAL ? UINT64_MAX : 1),
			b);
	default:
		return IR_NONE;
	}
}
