#include "input/path.h"

struct span path_base(struct span path)
{
	size_t slash = span_find_last_byte(path, '/');

	return slash == SIZE_MAX ? path : span_from(path, slash + 1);
}

struct span path_parent(struct span path)
{
	size_t slash = span_find_last_byte(path, '/');

	return span_first(path, slash == SIZE_MAX ? 0 : slash);
}

struct span path_stem(struct span path)
{
	struct span base = path_base(path);

	return span_first(base, span_find_byte(base, '.'));
}

size_t path_shared_depth(struct span a, struct span b)
{
	size_t depth = 0;

	for (size_t i = 0; i < MINIMUM(a.size, b.size) && a.data[i] == b.data[i]; i++)
		depth += a.data[i] == '/';
	return depth;
}

static bool matches_one(struct span text, struct span pattern)
{
	size_t star = span_find_byte(pattern, '*');

	if (star == SIZE_MAX)
		return span_equal_ignoring_case(text, pattern);
	struct span suffix = span_from(pattern, star + 1);
	return text.size >= star + suffix.size &&
	       span_equal_ignoring_case(span_first(text, star), span_first(pattern, star)) &&
	       span_equal_ignoring_case(span_from(text, text.size - suffix.size), suffix);
}

bool path_matches(struct span text, const char *patterns)
{
	for (struct span rest = span_of(patterns); rest.size;) {
		struct span pattern = span_first(rest, span_find_byte(rest, '|'));

		if (matches_one(text, pattern))
			return true;
		rest = span_from(rest, pattern.size + 1);
	}
	return false;
}
