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

bool path_is_below(struct span path, struct span folder)
{
	return span_equal(span_first(path, folder.size), folder) &&
	       span_uint(path, folder.size, 1) == '/';
}

/* This runs on every name in a package, and most names differ in the first byte compared. */
static bool matches_one(struct span text, const char *pattern)
{
	size_t start = 0;

	for (; pattern[start] && pattern[start] != '*'; start++)
		if (start == text.size ||
		    ascii_lower(text.data[start]) != ascii_lower(pattern[start]))
			return false;
	if (!pattern[start])
		return start == text.size;
	struct span suffix = span_of(pattern + start + 1);
	return text.size >= start + suffix.size &&
	       span_equal_ignoring_case(span_from(text, text.size - suffix.size), suffix);
}

bool path_matches_any(struct span text, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (matches_one(text, *patterns))
			return true;
	return false;
}
