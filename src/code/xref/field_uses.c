/* The fields that a routine reads, writes or passes the address of. */
#include "code/xref/references.h"

#include "game/types/definition.h"

enum {
	NESTING_LIMIT = 8,
	FIELDS_PER_ACCESS = 256,
	CHOICE_DEPTH_LIMIT = 3,
	CHOICES_PER_ACCESS = 64,
};

/* One access being named. */
struct access {
	struct references *references;
	const struct game *game;
	enum reference_way how;
	uint32_t site;
	uint32_t size;                     /* 1 for an address */
	const struct managed_type *passed; /* what an address leads to, or NULL */
	unsigned fields_left;
	unsigned choices_left;
};

static void name_field(struct access *access, uint32_t row)
{
	references_add(access->references, access->site, access->how,
	               (struct reference){ REFERENCE_FIELD_ROW, row });
}

/* Where fields overlap, only one that is alone in having just these bytes is certain. */
static bool is_certain(const struct access *access, const struct managed_field *field,
                       enum storage storage, uint64_t offset, uint64_t end)
{
	const struct managed_layout *layout =
		managed_layout_of(access->game, field->owner, storage);
	unsigned touched = 0, exact = 0;

	for (uint32_t i = 0; layout->has_overlaps && i < MINIMUM(layout->count, FIELDS_PER_ACCESS);
	     i++) {
		const struct managed_field *other = &layout->fields[i];

		touched += other->offset < field->offset + field->size &&
		           field->offset < other->offset + other->size;
		exact += other->offset == offset && other->offset + other->size == end;
	}
	return touched <= 1 ||
	       (exact == 1 && field->offset == offset && field->offset + field->size == end);
}

/* False if no field lies in those bytes. */
static bool name_covered(struct access *access, const struct managed_type *type,
                         enum storage storage, uint64_t offset, uint64_t end, unsigned depth)
{
	bool has_named = false;

	for (uint64_t at = offset; at < end && access->fields_left; access->fields_left--) {
		const struct managed_field *field =
			managed_field_from(access->game, type, storage, at, (uint32_t)(end - at));

		if (!field || field->offset >= end ||
		    !is_certain(access, field, storage, offset, end))
			break;
		uint64_t inner = MAXIMUM(at, field->offset) - field->offset;
		/* An address is that of the outermost field that fits. */
		bool is_goal = access->how == REFERS_BY_ADDRESS && !inner &&
		               (!access->passed || access->passed->row == field->type->row);

		name_field(access, field->row);
		has_named = true;
		at = (uint64_t)field->offset + field->size;
		if (field->type->form == HELD_STRUCT && !managed_is_parameter(field->type) &&
		    !is_goal && depth < NESTING_LIMIT)
			name_covered(access, field->type, STORAGE_INSTANCE, inner,
			             MINIMUM(end, at) - field->offset, depth + 1);
	}
	return has_named;
}

/* In a value that no field holds: an element of an array, or what a `ref` leads to. */
static void name_in_value(struct access *access, const struct memory_place *place)
{
	const struct managed_type *type = place->type;
	int64_t size = managed_size(access->game, type);

	if (type->form != HELD_STRUCT || managed_is_parameter(type) || !size)
		return;
	uint64_t offset = (uint64_t)((place->offset % size + size) % size);

	if (access->how != REFERS_BY_ADDRESS || offset ||
	    (access->passed && access->passed->row != type->row))
		name_covered(access, type, STORAGE_INSTANCE, offset, offset + access->size, 0);
}

/* The characters of a string, and the insides of a delegate outside the core library's own code. */
static bool is_the_runtimes(const struct access *access, const struct memory_place *place)
{
	const struct game *game = access->game;
	const struct managed_method *method = access->references->routine->method;

	int64_t first_character = 2 * game->binary->pointer_size + sizeof(int32_t);

	if (place->type->code == TYPE_STRING)
		return place->index != IR_NONE || place->offset > first_character ||
		       (place->offset == first_character && method && method->owner != place->type);
	const struct managed_type *delegate = access->references->delegate;

	return delegate && managed_ancestor(game, place->type, delegate->row) &&
	       !(method &&
	         (method->owner == delegate || managed_base(game, method->owner) == delegate));
}

static bool name_place(struct access *access, const struct memory_place *place, unsigned depth);

/* A compiler merges accesses that differ only in their address. */
static bool name_choices(struct access *access, const struct memory_place *place, unsigned depth)
{
	const struct routine *routine = access->references->routine;
	const struct node *base = routine_node(routine, place->base);
	const struct block *block = &routine->blocks.items[base->block];
	ir_ref pair[] = { base->a, base->b };
	struct ir_list choices = { pair, 2 };
	bool has_all = true;

	if (depth == CHOICE_DEPTH_LIMIT || place->index != IR_NONE ||
	    (base->code != IR_SELECT && (base->code != NODE_PHI || block->closes_loop)))
		return false;
	if (base->code == NODE_PHI)
		choices = routine_list(routine, base->b);
	for (uint32_t i = 0; i < choices.count && access->choices_left; i++) {
		const struct node *choice = routine_node(routine, choices.items[i]);

		if (choice->code == NODE_UNDEFINED || choice->code == NODE_FRAME ||
		    node_is_number(choice, 0))
			continue;
		struct memory_place one = analysis_place_of(
			access->references->analysis, choices.items[i], place->offset,
			base->code == NODE_PHI ? routine->entries.items[block->entries.first + i]
					       : NONE);

		access->choices_left--;
		has_all &= name_place(access, &one, depth + 1);
	}
	return has_all;
}

/* Or it chooses between two offsets in one object. */
static bool name_offsets(struct access *access, const struct memory_place *place, unsigned depth)
{
	const struct routine *routine = access->references->routine;
	const struct node *index = routine_node(routine, place->index);
	const struct node *first = routine_node(routine, index->a);
	const struct node *second = routine_node(routine, index->b);
	struct memory_place one = *place, other = *place;

	if (second->code != IR_CONSTANT)
		return false;
	if (index->code == IR_SELECT && first->code == IR_CONSTANT)
		one.offset += (int32_t)first->number;
	else if (index->code != IR_MULTIPLY ||
	         !analysis_is_truth(access->references->analysis, index->a))
		return false;
	other.offset += (int32_t)second->number;
	one.index = other.index = IR_NONE;
	bool has_one = name_place(access, &one, depth);

	return name_place(access, &other, depth) && has_one;
}

/* False if it may be a field that could not be named. */
static bool name_place(struct access *access, const struct memory_place *place, unsigned depth)
{
	uint64_t offset = (uint64_t)place->offset;

	switch (place->kind) {
	case PLACE_OBJECT:
	case PLACE_STATICS:
	case PLACE_THREAD:
		if (place->kind == PLACE_OBJECT &&
		    (place->type->form == HELD_INTEGER || place->type->form == HELD_REAL))
			return true; /* the number in a box */
		if (place->kind == PLACE_OBJECT && is_the_runtimes(access, place))
			return true;
		return (place->index == IR_NONE && place->offset >= 0 &&
		        name_covered(access, place->type, place_storage(place), offset,
		                     offset + access->size, 0)) ||
		       name_choices(access, place, depth) || name_offsets(access, place, depth);
	case PLACE_REFERENT:
		if (!name_choices(access, place, depth))
			name_in_value(access, place);
		return true;
	case PLACE_ELEMENT:
		name_in_value(access, place);
		return true;
	case PLACE_UNKNOWN:
		return routine_node(access->references->routine, place->base)->code == NODE_FRAME ||
		       place_is_in_table(access->game, place) || name_choices(access, place, depth);
	case PLACE_RUNTIME: /* one of several blocks of statics, perhaps */
		name_choices(access, place, depth);
		return true;
	default:
		return true;
	}
}

static bool name_access(struct references *references, enum reference_way how,
                        const struct memory_place *place, uint32_t size,
                        const struct managed_type *passed)
{
	struct access access = {
		references,        references->routine->game, how, place->site, size, passed,
		FIELDS_PER_ACCESS, CHOICES_PER_ACCESS
	};

	return name_place(&access, place, 0);
}

void field_uses_collect(struct references *references)
{
	const struct routine *routine = references->routine;

	references->delegate = managed_system_type(routine->game, "Delegate");
	for (size_t i = 0; i < routine->effects.count; i++) {
		const struct node *node = routine_node(routine, routine->effects.items[i]);

		if (node->code == IR_LOAD || node->code == IR_STORE)
			references->unresolved += !name_access(
				references,
				node->code == IR_LOAD ? REFERS_BY_READ : REFERS_BY_WRITE,
				&routine->places.items[node->c], node->size, NULL);
	}
	for (size_t i = 0; i < routine->addresses.count; i++)
		name_access(references, REFERS_BY_ADDRESS, &routine->addresses.items[i].place, 1,
		            routine->addresses.items[i].type);
	for (size_t i = 0; i < routine->member_reads.count; i++) {
		const struct member_read *read = &routine->member_reads.items[i];
		struct memory_place place = { .kind = PLACE_ELEMENT,
			                      .site = read->site,
			                      .offset = read->offset,
			                      .type = read->type };

		name_access(references, REFERS_BY_READ, &place, read->size, NULL);
	}
}
