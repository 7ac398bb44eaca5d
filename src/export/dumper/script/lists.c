#include "base/sort.h"
#include "export/dumper/pointers.h"
#include "export/dumper/script/script.h"
#include "game/interop/callback.h"
#include "game/runtime/usage_slots.h"

struct slot_lists {
	VECTOR(uint32_t) lists[LIST_ADDRESSES];
};

static void add_slots(const struct game *game, struct slot_lists *slots, enum reference_kind only)
{
	static const enum script_list lists[REFERENCE_KIND_COUNT] = {
		[REFERENCE_NONE] = LIST_COUNT,        [REFERENCE_CLASS] = LIST_METADATA,
		[REFERENCE_TYPE] = LIST_METADATA,     [REFERENCE_METHOD] = LIST_METHOD_SLOTS,
		[REFERENCE_FIELD] = LIST_METADATA,    [REFERENCE_LITERAL] = LIST_STRINGS,
		[REFERENCE_SPEC] = LIST_METHOD_SLOTS, [REFERENCE_FIELD_DATA] = LIST_COUNT,
	};
	size_t count = usage_slots_count(game);

	for (uint32_t i = 0; i < count; i++) {
		enum reference_kind kind = usage_slots_at(game, i).reference.kind;
		if (lists[kind] != LIST_COUNT && (only == REFERENCE_NONE || kind == only))
			(void)vector_push(&slots->lists[lists[kind]], i);
	}
}

static void *create_slot_lists(const void *owner)
{
	const struct game *game = ((const struct view *)owner)->game;
	struct slot_lists *slots = memory_new(struct slot_lists, 1);

	if (slots && game->version >= V(27))
		add_slots(game, slots, REFERENCE_NONE);
	for (enum reference_kind kind = REFERENCE_CLASS;
	     slots && game->version < V(27) && kind <= REFERENCE_SPEC; kind++)
		add_slots(game, slots, kind);
	return slots;
}

static void destroy_slot_lists(void *index)
{
	struct slot_lists *slots = index;

	for (size_t i = 0; i < ARRAY_SIZE(slots->lists); i++)
		vector_deinit(&slots->lists[i]);
	free(slots);
}

static struct lazy_kind slot_lists_kind = { .create = create_slot_lists,
	                                    .destroy = destroy_slot_lists };

struct start_list {
	const struct game *game;
	VECTOR(uint64_t) rvas;
};

static void add_start(struct start_list *starts, uint32_t rva)
{
	if (rva)
		(void)vector_push(&starts->rvas, rva);
}

static void add_starts(struct start_list *starts, const struct array *pointers)
{
	/* The rows in zero-fill memory are NULL, and a damaged count can claim very many. */
	size_t stored = pointers->count ? pointers->bytes.size / pointers->stride + 1 : 0;

	for (uint32_t row = 0; row < MINIMUM(pointers->count, stored); row++)
		add_start(starts, rva_of_pointer(starts->game, array_at(pointers, row)));
}

static void collect_starts(struct start_list *starts)
{
	static const enum array_name arrays[] = { ARRAY_GENERIC_POINTERS, ARRAY_INVOKERS,
		                                  ARRAY_ATTRIBUTE_GENERATORS,
		                                  ARRAY_UNRESOLVED_VIRTUAL_CALLS };
	const struct game *game = starts->game;
	uint32_t lists_left = metadata_count(game->metadata, SECTION_ATTRIBUTE_LISTS);

	for (uint32_t method = 0; method < metadata_count(game->metadata, SECTION_METHODS);
	     method++)
		add_start(starts, rva_of_method(game, method));
	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++)
		add_starts(starts, game_array(game, arrays[i]));
	for (uint32_t row = 0; row < game_array(game, ARRAY_CALLBACK_WRAPPERS)->count; row++)
		add_start(starts, rva_of_function(game, callback_function(game, row)));
	for (uint32_t image = 0; image < metadata_count(game->metadata, SECTION_IMAGES); image++) {
		const struct array *generators =
			game_module_array(game, image, MODULE_ATTRIBUTE_GENERATORS);
		if (generators->count <= lists_left) {
			lists_left -= generators->count;
			add_starts(starts, generators);
		}
	}
}

/* Their count, then the RVAs. */
static void *create_addresses(const void *owner)
{
	struct start_list starts = { .game = ((const struct view *)owner)->game };

	collect_starts(&starts);
	sort_numbers(starts.rvas.items, starts.rvas.count, 0);
	size_t count = sort_unique(starts.rvas.items, starts.rvas.count);
	uint32_t *addresses = memory_new(uint32_t, count + 1);
	for (size_t i = 0; addresses && i < count; i++)
		addresses[++addresses[0]] = (uint32_t)starts.rvas.items[i];
	vector_deinit(&starts.rvas);
	return addresses;
}

static struct lazy_kind addresses_kind = { .create = create_addresses, .destroy = free };

struct row_list script_list(const struct view *view, enum script_list list)
{
	if (list == LIST_ADDRESSES) {
		const uint32_t *addresses = view_index(view, &addresses_kind);
		return addresses ? (struct row_list){ addresses + 1, addresses[0] }
		                 : (struct row_list){ 0 };
	}
	const struct slot_lists *slots = view_index(view, &slot_lists_kind);
	return slots ? (struct row_list){ slots->lists[list].items,
		                          (uint32_t)slots->lists[list].count }
	             : (struct row_list){ 0 };
}
