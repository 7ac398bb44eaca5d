#include "code/runtime/icall_caches.h"

#include "base/sort.h"
#include "code/analysis/analysis.h"

enum {
	WRAPPER_SIZE_LIMIT = 512
};

struct image_caches {
	size_t count;
	uint64_t entries[]; /* the word's RVA << 32 | the method, sorted */
};

/* The one static word that the method writes; else 0. */
static uint64_t cache_of(struct analysis *analysis, const struct game *game, uint32_t method)
{
	struct analysis_subject subject = analysis_subject_of_method(game, method);
	uint64_t address = 0;

	subject.size_limit = WRAPPER_SIZE_LIMIT;
	const struct routine *routine = analysis_run(analysis, subject, ANALYSE_ALONE);

	for (size_t i = 0; i < routine->effects.count; i++) {
		const struct node *store = routine_node(routine, routine->effects.items[i]);

		if (store->code != IR_STORE || store->size != game->binary->pointer_size ||
		    routine->places.items[store->c].kind != PLACE_GLOBAL ||
		    routine_node(routine, store->b)->code != IR_CALL)
			continue;
		if (address)
			return 0;
		address = (uint64_t)routine->places.items[store->c].offset;
	}
	return address;
}

static struct image_caches *collect(const struct game *game, uint32_t image)
{
	const struct metadata *metadata = game->metadata;
	uint64_t failures = memory_failures();
	struct analysis *analysis = analysis_acquire(game);
	VECTOR(uint64_t) found = { 0 };

	for (uint32_t i = 0; analysis && i < member_count(metadata, MEMBER_TYPE, image); i++) {
		uint32_t type = member_at(metadata, MEMBER_TYPE, image, i);

		for (uint32_t n = 0; n < member_count(metadata, MEMBER_METHOD, type); n++) {
			uint32_t method = member_at(metadata, MEMBER_METHOD, type, n);
			uint32_t flags = metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method);
			uint64_t address = flags & METHOD_IMPL_INTERNAL_CALL
			                           ? cache_of(analysis, game, method)
			                           : 0;

			if (address)
				(void)vector_push(&found,
				                  (address - game->binary->base) << 32 | method);
		}
	}
	analysis_release(analysis);
	sort_numbers(found.items, found.count, 0);
	struct image_caches *caches =
		failures == memory_failures()
			? memory_zeroed(1, sizeof(*caches) + found.count * sizeof(found.items[0]))
			: NULL;

	for (; caches && caches->count < found.count; caches->count++)
		caches->entries[caches->count] = found.items[caches->count];
	vector_deinit(&found);
	return caches;
}

static void *create_array(const void *game)
{
	return lazy_array_create(
		metadata_count(((const struct game *)game)->metadata, SECTION_IMAGES));
}

uint32_t icall_caches_find(const struct game *game, uint32_t image, uint64_t address)
{
	static struct lazy_kind kind = { .create = create_array, .destroy = lazy_array_destroy };
	struct lazy_array *all = game_index(game, &kind);
	struct image_caches *caches = lazy_array_peek(all, image);
	uint64_t rva = address - game->binary->base;

	if (!caches && all && image < all->count && (caches = collect(game, image)))
		caches = lazy_array_store(all, image, caches);
	if (!caches || rva >= UINT32_MAX)
		return NONE;
	size_t at = sort_lower_bound(caches->entries, caches->count, rva << 32);

	/* A word that two methods write names neither. */
	if (sort_lower_bound(caches->entries, caches->count, (rva + 1) << 32) != at + 1)
		return NONE;
	return (uint32_t)caches->entries[at];
}
