#include "game/managed/fields.h"

#include "base/limits.h"
#include "game/managed/store.h"
#include "game/types/definition.h"
#include "game/types/type_size.h"

enum {
	/* Calling conventions look inside no larger struct. */
	REGISTER_WORDS = 2,
	/* Fields of an explicit layout that are tried for one offset. */
	OVERLAP_LIMIT = 64,
};

static const struct managed_layout *layout_at_depth(const struct game *game,
                                                    const struct managed_type *type,
                                                    enum storage storage, unsigned depth);

static struct type_size extent_at_depth(const struct game *game, const struct managed_type *type,
                                        unsigned depth)
{
	uint32_t word = game->binary->pointer_size;

	if (!type || type->form == HELD_VOID)
		return (struct type_size){ 0 };
	if (type->form == HELD_OBJECT || type->form == HELD_ADDRESS ||
	    type->form == HELD_VARIABLE || type->scalar > TYPE_DOUBLE)
		return (struct type_size){ word, word };
	if (type->form != HELD_STRUCT)
		return extent_of_primitive(game, type->scalar);
	const struct managed_layout *layout = layout_at_depth(game, type, STORAGE_INSTANCE, depth);

	return layout ? (struct type_size){ layout->size, layout->alignment }
	              : (struct type_size){ 0 };
}

uint32_t managed_size(const struct game *game, const struct managed_type *type)
{
	return extent_at_depth(game, type, 0).size;
}

bool managed_is_variable(const struct game *game, const struct managed_type *type)
{
	if (type->form != HELD_STRUCT)
		return type->form == HELD_VARIABLE;
	const struct managed_layout *layout = managed_layout_of(game, type, STORAGE_INSTANCE);

	return !layout || !layout->size || layout->is_variable;
}

uint32_t managed_alignment(const struct game *game, const struct managed_type *type)
{
	return extent_at_depth(game, type, 0).alignment;
}

static bool has_instance_field(const struct game *game, uint32_t definition)
{
	for (uint32_t i = 0; i < member_count(game->metadata, MEMBER_FIELD, definition); i++)
		if (field_at(game, member_at(game->metadata, MEMBER_FIELD, definition, i))
		            .storage == STORAGE_INSTANCE)
			return true;
	return false;
}

static struct placer first_place(const struct game *game, const struct managed_type *type,
                                 enum storage storage, unsigned depth)
{
	uint32_t word = game->binary->pointer_size;
	struct placer placer = { .alignment = 1 };

	if (storage != STORAGE_INSTANCE)
		return placer;
	placer.packing = definition_packing(game, type->row);
	if (definition_is_value(game, type->row))
		return placer;
	placer.end = 2 * (uint64_t)word;
	placer.alignment = word;
	/* Stored offsets need no start. But a class without fields ends where its base does. */
	if (!type->arguments && (has_instance_field(game, type->row) || !managed_base(game, type)))
		return placer;
	const struct managed_layout *base =
		layout_at_depth(game, managed_base(game, type), storage, depth + 1);

	placer.lost = !base || !base->end;
	if (base) /* only Microsoft's ABI keeps a class out of the padding that ends its base */
		placer.end = game->binary->format == BINARY_PE ? base->size : base->end;
	return placer;
}

static const struct managed_type *type_of_field(const struct game *game,
                                                const struct managed_type *owner, uint32_t row)
{
	const struct managed_type *type = managed_type_at(
		game, metadata_cell(game->metadata, COL_FIELD_TYPE, row), managed_scope_of(owner));

	/* This is how a span refers to its elements, since a field could not be declared `ref T`.
	 */
	if (type && type->code == TYPE_INTPTR && owner->arguments && owner->arguments->count == 1 &&
	    span_is(member_name(game->metadata, MEMBER_TYPE, owner->row), "ByReference`1"))
		return managed_pointer_to(game, owner->arguments->items[0]);
	return type;
}

static void place_fields(const struct game *game, const struct managed_type *type,
                         enum storage storage, unsigned depth, struct managed_layout *layout)
{
	const struct metadata *metadata = game->metadata;
	struct placer placer = first_place(game, type, storage, depth);
	struct type_sizes stored;

	for (uint32_t i = 0; i < member_count(metadata, MEMBER_FIELD, type->row); i++) {
		uint32_t row = member_at(metadata, MEMBER_FIELD, type->row, i);
		struct field field = field_at(game, row);

		placer.lost |= field.storage == STORAGE_UNKNOWN;
		if (field.storage != storage)
			continue;
		const struct managed_type *held = type_of_field(game, type, row);
		struct type_size extent = extent_at_depth(game, held, depth + 1);
		layout->is_variable |= extent.size && managed_is_variable(game, held);
		/* Before Unity 2018.1 thread statics have no stored offsets either. */
		bool is_computed =
			type->arguments || (storage == STORAGE_THREAD && field.offset == NONE);

		if (is_computed)
			field.offset = placer_add(&placer, extent);
		else
			placer_add_stored(&placer, field.offset, extent);
		if (field.offset != NONE && extent.size)
			layout->fields[layout->count++] =
				(struct managed_field){ held, type, row, field.offset,
				                        extent.size };
	}
	layout->end = placer_size(&placer) || !placer.end ? (uint32_t)placer.end : 0;
	layout->alignment = placer.lost ? 0 : placer.alignment;
	if (storage == STORAGE_INSTANCE && definition_sizes(game, type->row, &stored))
		layout->size = stored.instance;
	else if (storage == STORAGE_INSTANCE && definition_is_value(game, type->row))
		layout->size = placer_struct_size(game, type->row, placer);
	else
		layout->size = placer_size(&placer);
}

static int compare_fields(const void *left, const void *right)
{
	const struct managed_field *a = left;
	const struct managed_field *b = right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	return (a->row > b->row) - (a->row < b->row);
}

/* The structs among its fields have their layouts already. */
static void count_scalars(struct managed_layout *layout)
{
	unsigned count = 0;
	uint64_t end = 0;

	for (uint32_t i = 0; i < layout->count; i++) {
		const struct managed_field *field = &layout->fields[i];
		const struct managed_layout *inner =
			field->type->form == HELD_STRUCT
				? managed_stored_as(field->type)->layouts[0]
				: NULL;
		unsigned real_size = field->type->form == HELD_REAL ? field->size : 0;
		unsigned integer_words = real_size ? 0 : 1;

		if (inner) {
			real_size = inner->real_size;
			integer_words = inner->integer_words;
		}
		count = MINIMUM(count + (inner ? inner->scalar_count : 1), UINT8_MAX);
		layout->real_size = !i || layout->real_size == real_size ? (uint8_t)real_size : 0;
		if (field->offset < 8 * REGISTER_WORDS)
			layout->integer_words |= integer_words << field->offset / 8;
		layout->has_overlaps |= field->offset < end;
		end = MAXIMUM(end, (uint64_t)field->offset + field->size);
	}
	layout->scalar_count = (uint8_t)count;
	/* A fixed buffer declares only its first element; C++ sees the rest as an array of bytes.
	 */
	if (!count || layout->has_overlaps || layout->size >= end + MAXIMUM(layout->alignment, 1)) {
		layout->scalar_count = UINT8_MAX;
		layout->real_size = 0;
		layout->integer_words = UINT8_MAX;
	}
}

static const struct managed_layout *layout_at_depth(const struct game *game,
                                                    const struct managed_type *type,
                                                    enum storage storage, unsigned depth)
{
	type = managed_stored_as(type);
	if (managed_definition(type) == NONE)
		return NULL;
	managed_cell *cell = (managed_cell *)&type->layouts[storage - STORAGE_INSTANCE];
	const struct managed_layout *known = managed_cell_get(cell);

	if (known)
		return known;
	size_t room = member_count(game->metadata, MEMBER_FIELD, type->row);
	struct managed_layout *layout =
		memory_zeroed(1, sizeof(*layout) + room * sizeof(layout->fields[0]));

	if (!layout)
		return NULL;
	if (depth < LIMIT_TYPE_DEPTH) /* a struct that holds itself is kept with no size */
		place_fields(game, type, storage, depth, layout);
	qsort(layout->fields, layout->count, sizeof(layout->fields[0]), compare_fields);
	count_scalars(layout);
	known = managed_store_add(managed_store_of(game),
	                          managed_key(MANAGED_KEY_LAYOUT, storage, type, NULL), layout,
	                          sizeof(*layout) + layout->count * sizeof(layout->fields[0]));
	free(layout);
	return managed_cell_set(cell, known);
}

const struct managed_layout *
managed_layout_of(const struct game *game, const struct managed_type *type, enum storage storage)
{
	return layout_at_depth(game, type, storage, 0);
}

static bool covers(const struct managed_field *field, uint64_t offset, uint32_t size)
{
	return offset >= field->offset && offset - field->offset + size <= field->size;
}

static const struct managed_field *own_field_from(const struct managed_layout *layout,
                                                  uint64_t offset, uint32_t size)
{
	const struct managed_field *best = NULL;
	uint32_t after = 0;

	for (uint32_t count = layout->count; count;) {
		uint32_t half = count / 2;
		bool is_before = layout->fields[after + half].offset <= offset;

		after += is_before ? half + 1 : 0;
		count = is_before ? count - half - 1 : half;
	}
	for (uint32_t back = 1; back <= MINIMUM(after, layout->has_overlaps ? OVERLAP_LIMIT : 1);
	     back++) {
		const struct managed_field *field = &layout->fields[after - back];
		bool fits_better =
			covers(field, offset, size) &&
			(!best || !covers(best, offset, size) || field->size <= best->size);

		if (fits_better || (!best && covers(field, offset, 1)))
			best = field;
	}
	return best || after == layout->count ? best : &layout->fields[after];
}

const struct managed_field *managed_field_from(const struct game *game,
                                               const struct managed_type *type,
                                               enum storage storage, uint64_t offset, uint32_t size)
{
	const struct managed_field *found = NULL;

	for (unsigned depth = 0; type && depth <= LIMIT_BASE_DEPTH; depth++) {
		const struct managed_layout *layout = managed_layout_of(game, type, storage);
		const struct managed_field *own =
			layout ? own_field_from(layout, offset, size) : NULL;

		found = own ? own : found;
		if (storage != STORAGE_INSTANCE || type->form != HELD_OBJECT ||
		    (layout && layout->count && layout->fields[0].offset <= offset))
			break;
		type = managed_base(game, type);
	}
	return found;
}

const struct managed_field *managed_field_at(const struct game *game,
                                             const struct managed_type *type, enum storage storage,
                                             uint64_t offset, uint32_t size)
{
	const struct managed_field *field = managed_field_from(game, type, storage, offset, size);

	return field && covers(field, offset, size) ? field : NULL;
}

const struct managed_field *managed_field_named(const struct game *game,
                                                const struct managed_type *type, const char *name)
{
	for (unsigned depth = 0; type && depth <= LIMIT_BASE_DEPTH; depth++) {
		const struct managed_layout *layout =
			managed_layout_of(game, type, STORAGE_INSTANCE);

		for (uint32_t i = 0; layout && i < layout->count; i++)
			if (span_is(member_name(game->metadata, MEMBER_FIELD,
			                        layout->fields[i].row),
			            name))
				return &layout->fields[i];
		type = managed_base(game, type);
	}
	return NULL;
}
