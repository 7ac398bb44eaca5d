#include "input/choose/candidates.h"

#include "base/buffer.h"

enum {
	LISTED_NAME_LIMIT = 4
};

bool candidates_gather(struct candidates *candidates, const struct catalog *catalog,
                       bool (*qualifies)(const struct entry *), struct error *err)
{
	struct entry *entry;

	CATALOG_EACH (entry, catalog)
		if (qualifies(entry) && !vector_push(candidates, entry))
			return error_no_memory(err);
	return true;
}

void candidates_narrow(struct candidates *candidates, score_function score, const void *context)
{
	size_t kept = 0;
	int64_t best = 0;

	for (size_t i = 0; i < candidates->count; i++) {
		int64_t value = score(candidates->items[i], context);

		if (value > best) {
			best = value;
			kept = 0;
		}
		if (value == best)
			candidates->items[kept++] = candidates->items[i];
	}
	candidates->count = kept;
}

bool candidates_refuse(const struct candidates *candidates, const char *what, const char *advice,
                       struct error *err)
{
	BUFFER_LOCAL(names, 512);

	for (size_t i = 0; i < MINIMUM(candidates->count, LISTED_NAME_LIMIT); i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", candidates->items[i]->name);
	if (candidates->count > LISTED_NAME_LIMIT)
		buffer_printf(&names, " and %zu more", candidates->count - LISTED_NAME_LIMIT);
	return error_set(err, ERROR_USAGE, "several %s, so %s: %s", what, advice,
	                 buffer_cstring(&names));
}
