#include "game/types/vtable.h"

#include "base/sort.h"
#include "game/types/definition.h"
#include "metadata/reference.h"

#define OLD_SPEC_BIT 0x80000000U

bool vtable_rows(const struct game *game, uint32_t definition, struct range *ret)
{
	return metadata_range(game->metadata, COL_TYPE_VTABLE_START, COL_TYPE_VTABLE_COUNT,
	                      definition, SECTION_VTABLES, ret);
}

static struct reference reference_in_row(const struct game *game, uint32_t row)
{
	uint32_t word = metadata_cell(game->metadata, COL_VTABLE_REFERENCE, row);

	if (game->version >= V(18))
		return reference_decode(game->metadata, word);
	/* The first version goes through a table in the binary. */
	const struct array *references = game_array(game, ARRAY_METHOD_REFERENCES);
	uint32_t position = word & ~OLD_SPEC_BIT;
	if (!position || !game->binary)
		return (struct reference){ REFERENCE_NONE, 0 };
	return (struct reference){
		word & OLD_SPEC_BIT ? REFERENCE_SPEC : REFERENCE_METHOD,
		position < references->count ? (uint32_t)array_at(references, position) : NONE,
	};
}

bool vtable_method(const struct game *game, uint32_t row, struct spec *ret)
{
	struct reference reference = reference_in_row(game, row);

	*ret = spec_of_reference(game, reference);
	return ret->method != NONE || reference.kind == REFERENCE_NONE ||
	       (reference.kind == REFERENCE_SPEC && !game->binary);
}

bool vtable_interfaces(const struct game *game, uint32_t definition, struct range *ret)
{
	*ret = (struct range){ 0 };
	return metadata_cell(game->metadata, COL_TYPE_INTERFACE_OFFSET_COUNT, definition) <=
	               LIMIT_INTERFACES &&
	       metadata_range(game->metadata, COL_TYPE_INTERFACE_OFFSET_START,
	                      COL_TYPE_INTERFACE_OFFSET_COUNT, definition,
	                      SECTION_INTERFACE_OFFSETS, ret);
}

struct declared_slots {
	size_t count;
	uint64_t entries[]; /* slot << 32 | method, sorted */
};

static struct lazy_kind declared_kind = { .create = definitions_create_lazy_array,
	                                  .destroy = lazy_array_destroy };

static struct declared_slots *collect_declared(const struct metadata *metadata, uint32_t definition)
{
	uint32_t methods = member_count(metadata, MEMBER_METHOD, definition);
	struct declared_slots *slots =
		memory_zeroed(1, sizeof(*slots) + methods * sizeof(slots->entries[0]));

	if (!slots)
		return NULL;
	for (uint32_t i = 0; i < methods; i++) {
		uint32_t method = member_at(metadata, MEMBER_METHOD, definition, i);
		uint64_t slot = metadata_cell(metadata, COL_METHOD_SLOT, method);
		if (slot != NONE)
			slots->entries[slots->count++] = slot << 32 | method;
	}
	struct declared_slots *shrunk =
		sort_numbers(slots->entries, slots->count, 32)
			? memory_resize(slots, 1,
	                                sizeof(*slots) + slots->count * sizeof(slots->entries[0]))
			: NULL;
	if (!shrunk)
		free(slots);
	return shrunk;
}

static const struct declared_slots *declared_slots_of(const struct game *game, uint32_t definition)
{
	static const struct declared_slots none;
	struct lazy_array *all = game_index(game, &declared_kind);
	struct declared_slots *slots = lazy_array_peek(all, definition);

	if (!slots && all && definition < all->count &&
	    (slots = collect_declared(game->metadata, definition)))
		slots = lazy_array_store(all, definition, slots);
	return slots ? slots : &none;
}

uint32_t vtable_declared(const struct game *game, uint32_t definition, uint32_t slot)
{
	const struct declared_slots *slots = declared_slots_of(game, definition);
	size_t at = sort_lower_bound(slots->entries, slots->count, (uint64_t)slot << 32);

	return at < slots->count && slots->entries[at] >> 32 == slot ? (uint32_t)slots->entries[at]
	                                                             : NONE;
}

bool vtable_slot_count(const struct game *game, uint32_t definition, uint32_t *ret)
{
	struct range rows;
	bool is_sound = vtable_rows(game, definition, &rows);

	if (definition_kind(game, definition) == DEFINITION_INTERFACE)
		*ret = member_count(game->metadata, MEMBER_METHOD, definition);
	else
		*ret = rows.count;
	return is_sound;
}

/* A slot without code belongs to the nearest method that declares it. */
static struct spec abstract_method(const struct game *game, const struct ancestry *ancestry,
                                   uint32_t slot)
{
	for (unsigned i = 0; i < ancestry->count; i++) {
		uint32_t method = vtable_declared(game, ancestry->items[i].definition, slot);
		if (metadata_cell(game->metadata, COL_METHOD_FLAGS, method) & METHOD_ABSTRACT)
			return (struct spec){ method, ancestry->items[i].context };
		if (method != NONE)
			break;
	}
	return (struct spec){ .method = NONE };
}

bool vtable_resolve(const struct game *game, const struct ancestry *ancestry, uint32_t slot,
                    struct spec *ret)
{
	uint32_t definition = ancestry->items[0].definition;
	struct range rows;

	*ret = (struct spec){ .method = NONE };
	if (definition_kind(game, definition) == DEFINITION_INTERFACE) {
		ret->method = vtable_declared(game, definition, slot);
		return true;
	}
	if (!vtable_rows(game, definition, &rows) || slot >= rows.count)
		return true;
	if (!vtable_method(game, rows.first + slot, ret))
		return false;
	if (ret->method == NONE)
		*ret = abstract_method(game, ancestry, slot);
	return true;
}

/* The overrides of one type being collected. */
struct override_search {
	const struct game *game;
	uint32_t definition;
	struct range vtable;
	VECTOR(uint64_t) pairs; /* a method's position << 32 | the method that it overrides */
	struct ancestry ancestry;
};

static void add_pair(struct override_search *search, uint32_t method, uint32_t overridden)
{
	uint64_t position = member_position(search->game->metadata, MEMBER_METHOD, method);

	(void)vector_push(&search->pairs, position << 32 | overridden); /* a failure is counted */
}

static uint32_t own_method_in_slot(const struct override_search *search, uint64_t slot)
{
	struct spec entry;

	if (slot >= search->vtable.count ||
	    !vtable_method(search->game, search->vtable.first + (uint32_t)slot, &entry))
		return NONE;
	return member_owner(search->game->metadata, MEMBER_METHOD, entry.method) ==
	                       search->definition
	               ? entry.method
	               : NONE;
}

static void find_in_bases(struct override_search *search, uint32_t method, uint32_t slot)
{
	for (unsigned i = 1; i < search->ancestry.count; i++) {
		uint32_t found =
			vtable_declared(search->game, search->ancestry.items[i].definition, slot);
		/* A final method cannot be overridden. It has a slot only because it implements an
		 * interface. */
		if (found != NONE &&
		    !(metadata_cell(search->game->metadata, COL_METHOD_FLAGS, found) &
		      METHOD_FINAL))
			add_pair(search, method, found);
	}
}

static void find_base_methods(struct override_search *search)
{
	const struct game *game = search->game;
	const struct declared_slots *own = declared_slots_of(game, search->definition);

	for (size_t i = 0; i < own->count; i++)
		if (!i || own->entries[i] >> 32 != own->entries[i - 1] >> 32)
			find_in_bases(search, (uint32_t)own->entries[i],
			              (uint32_t)(own->entries[i] >> 32));
	/* An explicit override, as with a covariant result, fills a slot besides its own. */
	for (uint32_t slot = 0; slot < search->vtable.count; slot++) {
		uint32_t method = own_method_in_slot(search, slot);
		if (method != NONE &&
		    metadata_cell(game->metadata, COL_METHOD_SLOT, method) != slot)
			find_in_bases(search, method, slot);
	}
}

static void find_interface_methods(struct override_search *search)
{
	const struct game *game = search->game;
	/* In a sound type the interfaces' methods fit in the vtable, so its size bounds the
	 * work. */
	uint64_t steps = 4 * (uint64_t)search->vtable.count;
	struct range rows;

	vtable_interfaces(game, search->definition, &rows);
	for (uint32_t row = rows.first; row - rows.first < rows.count; row++) {
		struct type interface = type_in_cell(game, COL_INTERFACE_OFFSET_TYPE, row);
		uint64_t first = metadata_cell(game->metadata, COL_INTERFACE_OFFSET_SLOT, row);
		const struct declared_slots *slots =
			declared_slots_of(game, type_definition(game, interface));
		for (size_t i = 0; i < slots->count && steps && !interface.inferred; i++, steps--) {
			uint32_t method =
				own_method_in_slot(search, first + (slots->entries[i] >> 32));
			if (method != NONE)
				add_pair(search, method, (uint32_t)slots->entries[i]);
		}
	}
}

/* By a method's position in its type. */
static struct groups *group_pairs(const struct override_search *search)
{
	const uint64_t *pairs = search->pairs.items;
	struct groups *groups = groups_create(
		member_count(search->game->metadata, MEMBER_METHOD, search->definition),
		search->pairs.count);

	if (!groups)
		return NULL;
	for (size_t i = 0; i < search->pairs.count; i++)
		groups_count(groups, (uint32_t)(pairs[i] >> 32));
	groups_arrange(groups);
	for (size_t i = 0; i < search->pairs.count; i++)
		groups_add(groups, (uint32_t)(pairs[i] >> 32), (uint32_t)pairs[i]);
	return groups;
}

static struct groups *collect_overrides(const struct game *game, uint32_t definition)
{
	struct override_search search;

	memset(&search, 0, offsetof(struct override_search, ancestry));
	search.game = game;
	search.definition = definition;
	uint64_t failures = memory_failures();
	vtable_rows(game, definition, &search.vtable);
	ancestry_init(&search.ancestry, game, type_of_definition(game, definition), NULL);
	find_base_methods(&search);
	find_interface_methods(&search);
	struct groups *grouped = failures == memory_failures() ? group_pairs(&search) : NULL;
	vector_deinit(&search.pairs);
	return grouped;
}

static struct lazy_kind overrides_kind = { .create = definitions_create_lazy_array,
	                                   .destroy = lazy_array_destroy };

struct row_list vtable_overridden(const struct game *game, uint32_t method)
{
	const struct metadata *metadata = game->metadata;
	uint32_t definition = member_owner(metadata, MEMBER_METHOD, method);

	if (metadata_cell(metadata, COL_METHOD_SLOT, method) == NONE || definition == NONE)
		return (struct row_list){ 0 };
	struct lazy_array *all = game_index(game, &overrides_kind);
	struct groups *groups = lazy_array_peek(all, definition);
	if (!groups && all && (groups = collect_overrides(game, definition)))
		groups = lazy_array_store(all, definition, groups);
	return groups_rows(groups, member_position(metadata, MEMBER_METHOD, method));
}
