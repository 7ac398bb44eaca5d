#include "game/types/layout.h"

#include "game/types/definition.h"

/* Where the next field of each storage goes. */
struct placers {
	struct placer by_storage[STORAGE_CONST];
};

/* Moves the placer past a field with a stored offset, so that computed fields follow it. */
static void follow_stored(struct placer *placer, const struct placed_field *placed)
{
	uint64_t end = (uint64_t)placed->field.offset + placed->extent.size;
	struct placer alone = { .packing = placer->packing };

	placer_add(&alone, placed->extent);
	placer->lost |= alone.lost || placed->field.offset == NONE;
	placer->end = MAXIMUM(placer->end, end);
	placer->alignment = MAXIMUM(placer->alignment, alone.alignment);
}

static void add_field(struct layout *layout, const struct game *game, unsigned level, uint32_t row,
                      struct placers *placers)
{
	const struct ancestor *owner = &layout->ancestry.items[level];
	struct placed_field placed = { .row = row, .level = level, .field = field_at(game, row) };
	enum storage storage = placed.field.storage;

	if (storage == STORAGE_UNKNOWN) {
		layout->damaged = true;
		for (size_t i = 0; i < ARRAY_SIZE(placers->by_storage); i++)
			placers->by_storage[i].lost = true;
		return;
	}
	if (storage == STORAGE_CONST || (level && storage != STORAGE_INSTANCE))
		return;
	placed.extent = type_size_of(game, placed.field.type, ancestor_context(owner));
	if (definition_is_generic(game, owner->definition)) {
		placed.field.offset = placer_add(&placers->by_storage[storage], placed.extent);
		placed.computed = placed.field.offset != NONE;
	} else {
		follow_stored(&placers->by_storage[storage], &placed);
	}
	layout->damaged |= !vector_push(&layout->fields, placed);
}

static void add_level(struct layout *layout, const struct game *game, unsigned level,
                      struct placers *placers)
{
	uint32_t definition = layout->ancestry.items[level].definition;
	struct placer *instance = &placers->by_storage[STORAGE_INSTANCE];

	/* Only Microsoft's C++ ABI keeps a derived class out of the padding that ends its base. */
	if (game->binary->format == BINARY_PE)
		instance->end = placer_size(instance);
	instance->packing = definition_packing(game, definition);
	for (uint32_t i = 0; i < member_count(game->metadata, MEMBER_FIELD, definition); i++)
		add_field(layout, game, level,
		          member_at(game->metadata, MEMBER_FIELD, definition, i), placers);
}

static int compare_by_storage(const void *a, const void *b)
{
	const struct placed_field *left = a;
	const struct placed_field *right = b;

	if (left->field.storage != right->field.storage)
		return left->field.storage < right->field.storage ? -1 : 1;
	if (left->level != right->level)
		return left->level > right->level ? -1 : 1;
	return (left->row > right->row) - (left->row < right->row);
}

void layout_init(struct layout *layout, const struct game *game, struct type type,
                 const struct type_context *context)
{
	memset(layout, 0, offsetof(struct layout, ancestry));
	ancestry_init(&layout->ancestry, game, type, context);
	uint32_t definition = layout->ancestry.items[0].definition;
	if (!game->binary || definition == NONE)
		return;
	bool is_value = definition_is_value(game, definition);
	uint32_t word = game->binary->pointer_size;
	struct placers placers = { 0 };
	struct placer *instance = &placers.by_storage[STORAGE_INSTANCE];
	if (!is_value)
		*instance = (struct placer){ .end = 2 * (uint64_t)word,
			                     .alignment = word,
			                     .lost = !ancestry_is_whole(&layout->ancestry) };
	layout->damaged = instance->lost;
	for (unsigned level = is_value ? 1 : layout->ancestry.count; level--;)
		add_level(layout, game, level, &placers);
	if (layout->fields.count)
		qsort(layout->fields.items, layout->fields.count, sizeof(layout->fields.items[0]),
		      compare_by_storage);

	struct type_sizes stored;
	if (definition_sizes(game, definition, &stored))
		layout->size = stored.instance;
	else if (definition_kind(game, definition) == DEFINITION_INTERFACE)
		layout->size = 0;
	else if (is_value && layout->ancestry.items[0].type.code == TYPE_GENERIC)
		layout->size = type_size_of(game, type, context).size;
	else if (definition_is_generic(game, definition))
		layout->size = placer_size(instance);
}

void layout_deinit(struct layout *layout)
{
	vector_deinit(&layout->fields);
}
