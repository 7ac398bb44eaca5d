#include "input/container/parts.h"

#include "base/buffer.h"
#include "input/path.h"

#include <unistd.h>

enum {
	LONGEST_NUMBER = 4
};

/* Where the part number lies in a name such as `name.001`, `name.part1.gz` or split(1)'s
 * `name.aa`. */
struct counter {
	size_t start, end;
	bool is_letters;
};

static bool ends_in_part_word(struct span text)
{
	return path_matches(text, "*part", "*part_", "*part-", "*chunk", "*chunk_", "*chunk-");
}

static bool find_digits(struct span name, size_t end, struct counter *ret)
{
	size_t start = end;

	while (start && ascii_is_digit(name.data[start - 1]))
		start--;
	*ret = (struct counter){ start, end, false };
	return start < end && end - start <= LONGEST_NUMBER;
}

static bool find_counter(struct span name, struct counter *ret)
{
	if (find_digits(name, name.size, ret)) {
		struct span before = span_first(name, ret->start);

		return ends_in_part_word(before) || path_matches(before, "*.", "*.z");
	}
	for (size_t end = name.size - path_base(name).size; end < name.size; end++)
		if (name.data[end] == '.' && find_digits(name, end, ret) &&
		    ends_in_part_word(span_first(name, ret->start)))
			return true;
	*ret = (struct counter){ name.size - 1, name.size, true };
	struct span before = span_first(name, name.size - strlen("aa"));

	return path_matches(name, "*aa", "*ab") &&
	       (ends_in_part_word(before) || path_matches(before, "*."));
}

static bool exists(const struct catalog *catalog, const struct entry *beside, const char *name)
{
	const struct entry *entry;

	if (!beside->container)
		return access(name, F_OK) == 0;
	CATALOG_EACH (entry, catalog)
		if (strcmp(entry->name, name) == 0)
			return true;
	return false;
}

static bool has_neighbour(const struct catalog *catalog, const struct entry *entry,
                          struct counter counter, int step)
{
	struct span name = span_of(entry->name);
	uint64_t number = 0;
	BUFFER_LOCAL(other, 256);

	buffer_span(&other, span_first(name, counter.start));
	span_to_uint(span_from(span_first(name, counter.end), counter.start), 10, &number);
	if (counter.is_letters)
		buffer_char(&other, (char)(name.data[counter.start] + step));
	else
		buffer_printf(&other, "%0*d", (int)(counter.end - counter.start),
		              (int)number + step);
	buffer_span(&other, span_from(name, counter.end));
	return exists(catalog, entry, buffer_cstring(&other));
}

/* The parts of a spanned ZIP archive are name.z01 and on, and last name.zip. */
static bool ends_spanned_archive(const struct catalog *catalog, const struct entry *entry)
{
	struct span name = span_of(entry->name);
	BUFFER_LOCAL(first, 256);

	if (!path_matches(name, "*.zip"))
		return false;
	buffer_span(&first, span_first(name, name.size - strlen("ip")));
	buffer_text(&first, "01");
	return exists(catalog, entry, buffer_cstring(&first));
}

bool parts_include(const struct catalog *catalog, const struct entry *entry)
{
	struct counter counter;

	if (!find_counter(span_of(entry->name), &counter))
		return ends_spanned_archive(catalog, entry);
	return has_neighbour(catalog, entry, counter, 1) ||
	       has_neighbour(catalog, entry, counter, -1);
}

struct span parts_whole_name(struct span name)
{
	return span_first(name, span_find_last_byte(name, '.'));
}

bool parts_refuse(struct error *err)
{
	return error_set(err, ERROR_NO_GAME,
	                 "one of several numbered parts; join them first, with cat or the program "
	                 "that cut them");
}
