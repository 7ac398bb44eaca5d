#include "export/dumper/structs/fields.h"

#include "game/members/field.h"
#include "game/types/definition.h"
#include "metadata/blob.h"

enum {
	WIDEST_ALIGNMENT = 8,
	LARGEST_STRUCT = 1 << 28,
};

void struct_fields_collect(struct struct_fields *fields, const struct c_type_resolver *resolver,
                           uint32_t node, bool statics)
{
	const struct game *game = resolver->view->game;
	uint32_t definition = resolver->table->nodes.items[node].definition;
	const struct type_context *context = resolver->table->nodes.items[node].context;
	uint32_t count = member_count(game->metadata, MEMBER_FIELD, definition);
	bool has_header = !statics && !definition_is_value(game, definition);
	bool is_explicit =
		!statics && !definition_is_generic(game, definition) &&
		(metadata_cell(game->metadata, COL_TYPE_FLAGS, definition) & TYPE_FLAG_EXPLICIT);

	fields->members.count = 0;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t row = member_at(game->metadata, MEMBER_FIELD, definition, i);
		unsigned flags = type_in_cell(game, COL_FIELD_TYPE, row).flags;
		if ((flags & FIELD_CONST) || !(flags & FIELD_STATIC) == statics)
			continue;
		struct field field = field_at(game, row);
		if (field.storage == STORAGE_THREAD) /* it lies in a block of its own */
			continue;
		if (is_explicit && field.offset == NONE) /* only a stored offset can place it */
			continue;
		if (has_header && field.offset != NONE)
			field.offset -= 2 * game->binary->pointer_size;
		struct struct_member member = { row, field.offset,
			                        .type = c_type_of(resolver, field.type, context) };
		(void)vector_push(&fields->members, member);
	}
}

static bool is_struct(struct c_type type)
{
	return type.code == TYPE_VALUE && !type.stars;
}

struct type_size struct_fields_extent(const struct c_type_resolver *resolver, struct c_type type)
{
	const struct game *game = resolver->view->game;
	uint32_t word = game->binary->pointer_size;

	if (is_struct(type)) {
		const struct struct_node *held = &resolver->table->nodes.items[type.node];
		return (struct type_size){ held->size, held->alignment };
	}
	if (type.stars || type.code > TYPE_DOUBLE)
		return (struct type_size){ word, word };
	if (type.code < TYPE_BOOL)
		return (struct type_size){ 0 };
	uint32_t size = blob_primitive_size(type.code);
	return size < 8
	               ? (struct type_size){ size, size }
	               : type_size_of(game, (struct type){ .code = type.code, .data = NONE }, NULL);
}

/* Keeps stored offsets, computes the others by the runtime's rules, and drops members that cannot
 * be placed. */
static void find_offsets(struct struct_fields *fields, const struct c_type_resolver *resolver,
                         uint32_t defined_before, struct placer *placer)
{
	size_t kept = 0;

	for (size_t i = 0; i < fields->members.count; i++) {
		struct struct_member member = fields->members.items[i];
		struct type_size runtime = member.extent =
			struct_fields_extent(resolver, member.type);
		if (is_struct(member.type)) {
			const struct struct_node *held =
				&resolver->table->nodes.items[member.type.node];
			runtime.alignment = held->runtime_alignment;
			runtime.size = held->position < defined_before ? held->size : 0;
		}
		uint32_t computed = placer_add(placer, runtime);
		if (member.offset == NONE)
			member.offset = computed;
		else
			placer->end = (uint64_t)member.offset + runtime.size;
		if (runtime.size && member.offset >= fields->end &&
		    (uint64_t)member.offset + runtime.size <= LARGEST_STRUCT)
			fields->members.items[kept++] = member;
	}
	fields->members.count = kept;
	fields->runtime_alignment = (uint8_t)placer->alignment;
}

static int compare_offsets(const void *a, const void *b)
{
	const struct struct_member *left = a;
	const struct struct_member *right = b;

	if (left->offset != right->offset)
		return left->offset < right->offset ? -1 : 1;
	return (left->row > right->row) - (left->row < right->row);
}

static void sort_members(struct struct_fields *fields)
{
	struct struct_member *members = fields->members.items;

	for (size_t i = 1; i < fields->members.count; i++) {
		if (members[i].offset < members[i - 1].offset) {
			qsort(members, fields->members.count, sizeof(*members), compare_offsets);
			break;
		}
	}
	fields->overlap = false;
	for (size_t i = 0; i < fields->members.count; i++) {
		fields->overlap |= members[i].offset < fields->end;
		fields->end = MAXIMUM(fields->end, members[i].offset + members[i].extent.size);
	}
}

/* The largest power of two that divides `value`, but at most `limit`. */
static uint32_t alignment_of(uint32_t value, uint32_t limit)
{
	return (value | limit) & -(value | limit);
}

/* Chooses the loosest packing that keeps each member at its offset. `fields->size` is the size to
 * reach, or 0 for any. */
static void choose_packing(struct struct_fields *fields, uint32_t start, uint32_t natural)
{
	uint32_t limit =
		alignment_of(fields->size | (fields->overlap ? start : 0), WIDEST_ALIGNMENT);

	for (size_t i = 0; i < fields->members.count; i++) {
		const struct struct_member *member = &fields->members.items[i];
		natural = MAXIMUM(natural, member->extent.alignment);
		if (member->offset & (member->extent.alignment - 1))
			limit = alignment_of(member->offset, limit);
	}
	fields->alignment = (uint8_t)MINIMUM(natural, limit);
	fields->pack = limit < natural ? (uint8_t)limit : 0;
}

static uint32_t size_of_value(const struct game *game, uint32_t definition,
                              const struct struct_fields *fields)
{
	struct type_sizes stored;

	if (definition_sizes(game, definition, &stored) && stored.instance &&
	    stored.instance >= fields->end && stored.instance <= LARGEST_STRUCT)
		return stored.instance;
	uint64_t repeated = (uint64_t)fields->end * definition_inline_length(game, definition);
	uint32_t end = repeated && repeated <= LARGEST_STRUCT ? (uint32_t)repeated : fields->end;
	return align_up(MAXIMUM(end, 1), fields->runtime_alignment);
}

void struct_fields_place(struct struct_fields *fields, const struct c_type_resolver *resolver,
                         uint32_t node, bool statics)
{
	static const struct struct_node no_parent = { .alignment = 1, .runtime_alignment = 1 };
	const struct game *game = resolver->view->game;
	const struct struct_node *nodes = resolver->table->nodes.items;
	const struct struct_node *self = &nodes[node];
	const struct struct_node *parent =
		statics || self->parent == NONE ? &no_parent : &nodes[self->parent];
	bool is_class = !statics && !definition_is_value(game, self->definition);
	/* Only Microsoft's C++ ABI keeps a derived class out of the padding that ends its base. */
	bool is_padded = is_class && game->binary->format == BINARY_PE;
	uint32_t word = game->binary->pointer_size;
	struct placer placer = {
		.end = align_up(parent->end,
		                is_padded ? MAXIMUM(parent->runtime_alignment, word) : 1),
		.alignment = parent->runtime_alignment,
		.packing = statics ? 0 : definition_packing(game, self->definition),
	};

	fields->end = parent->end;
	find_offsets(fields, resolver, statics ? NONE : self->position, &placer);
	sort_members(fields);
	if (is_class || statics)
		fields->size = is_class && self->exact ? fields->end : 0;
	else
		fields->size = size_of_value(game, self->definition, fields);
	choose_packing(fields, parent->end, parent->alignment);
	if (!fields->size)
		fields->size =
			align_up(fields->end, MAXIMUM(fields->alignment, is_padded ? word : 1));
}
