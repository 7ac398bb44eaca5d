#include "input/shortlist.h"

#include "base/buffer.h"

enum {
	LISTED_NAME_LIMIT = 4
};

bool shortlist_gather(struct shortlist *shortlist, const struct catalog *catalog,
                      bool (*qualifies)(const struct entry *), struct error *err)
{
	struct entry *entry;

	CATALOG_EACH (entry, catalog)
		if (qualifies(entry) && !vector_push(shortlist, entry))
			return error_no_memory(err);
	return true;
}

void shortlist_narrow(struct shortlist *shortlist, score_function score, const void *context)
{
	size_t kept = 0;
	int64_t best = 0;

	for (size_t i = 0; i < shortlist->count; i++) {
		int64_t value = score(shortlist->items[i], context);

		if (value > best) {
			best = value;
			kept = 0;
		}
		if (value == best)
			shortlist->items[kept++] = shortlist->items[i];
	}
	shortlist->count = kept;
}

bool shortlist_refuse(const struct shortlist *shortlist, const char *what, const char *advice,
                      struct error *err)
{
	BUFFER_LOCAL(names, 512);

	for (size_t i = 0; i < MINIMUM(shortlist->count, LISTED_NAME_LIMIT); i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", shortlist->items[i]->name);
	if (shortlist->count > LISTED_NAME_LIMIT)
		buffer_printf(&names, " and %zu more", shortlist->count - LISTED_NAME_LIMIT);
	return error_set(err, ERROR_USAGE, "several %s, so %s: %s", what, advice,
	                 buffer_cstring(&names));
}
