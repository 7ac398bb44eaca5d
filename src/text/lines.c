#include "text/lines.h"

#include "base/escape.h"
#include "base/vector.h"
#include "text/faults.h"

void line_text(struct buffer *out, const char *key, const char *text)
{
	if (!text)
		return;
	line_begin(out, key);
	escape_name(out, span_of(text));
	line_end(out);
}

spell_notes line_name(struct buffer *out, const struct view *view, const char *key,
                      enum column column, uint32_t row)
{
	line_begin(out, key);
	spell_notes notes = spell_name(out, view, column, row);
	line_end(out);
	return notes;
}

void line_address(struct buffer *out, const struct view *view, const char *key, uint64_t va)
{
	if (va && !view->stable)
		line_hex(out, key, va);
}

void line_address_or_true(struct buffer *out, const struct view *view, const char *key, uint64_t va)
{
	if (va && !view->stable)
		line_hex(out, key, va);
	else
		line_text(out, key, "true");
}

void line_token(struct buffer *out, const struct view *view, const char *key, uint32_t token)
{
	if (!token || view->stable)
		return;
	line_begin(out, key);
	buffer_text(out, "0x");
	buffer_hex_lower(out, token, 8);
	line_end(out);
}

spell_notes line_member(struct buffer *out, const struct view *view, const char *key,
                        enum member_kind kind, uint32_t row, const struct type_context *context)
{
	line_begin(out, key);
	spell_notes notes = spell_member(out, view, kind, row, context);
	line_end(out);
	return notes & NOTE_INFERRED;
}

void line_error(struct buffer *out, const char *text)
{
	size_t start = out->size;

	line_text(out, "error", text);
	faults_add(out, start);
}

void lines_notes(struct buffer *out, spell_notes notes)
{
	static const struct {
		spell_notes note;
		const char *text;
	} errors[] = {
		{ NOTE_BAD_TYPE, "a type is damaged or refers to itself" },
		{ NOTE_PAST_LIMIT, "a type is past the limit of depth or length" },
		{ NOTE_BAD_NAME, "a name lies outside the string table or is too long" },
		{ NOTE_BAD_RANGE, "it refers to rows that are outside their table or not its own" },
		{ NOTE_BAD_VALUE, "a value cannot be decoded" },
		{ NOTE_BAD_ATTRIBUTE, "its attributes are damaged or past the limits" },
		{ NOTE_BAD_POINTER, "its pointer is outside its table or does not lead to code" },
	};

	if (notes & NOTE_INFERRED)
		buffer_text(out, "inferred: type\n");
	if (notes & NOTE_COMPUTED)
		buffer_text(out, "inferred: offset\n");
	for (size_t i = 0; notes && i < ARRAY_SIZE(errors); i++)
		if (notes & errors[i].note)
			line_error(out, errors[i].text);
	if (out->faults && (notes & NOTE_PAST_LIMIT))
		out->faults->is_past_limit = true;
}

int lines_compare(const void *a, const void *b)
{
	return span_compare(*(const struct span *)a, *(const struct span *)b);
}

struct span lines_take(struct span *text)
{
	size_t newline = span_find_byte(*text, '\n');
	struct span line = newline == SIZE_MAX ? *text : span_first(*text, newline + 1);

	*text = span_from(*text, line.size);
	return line;
}

static bool have_same_key(struct span a, struct span b)
{
	return span_equal(span_first(a, span_find_byte(a, ':')),
	                  span_first(b, span_find_byte(b, ':')));
}

static void rewrite_sorted(struct buffer *out, size_t start, bool by_key)
{
	BUFFER_LOCAL(copy, 1024);
	VECTOR(struct span) lines = { 0 };

	buffer_span(&copy, buffer_since(out, start));
	for (struct span rest = buffer_since(&copy, 0); rest.size && !copy.failed;)
		copy.failed = !vector_push(&lines, lines_take(&rest));
	for (size_t first = 0, end = 0; first < lines.count; first = end) {
		while (end < lines.count &&
		       (!by_key || have_same_key(lines.items[first], lines.items[end])))
			end++;
		qsort(lines.items + first, end - first, sizeof(struct span), lines_compare);
	}
	out->size = start;
	for (size_t i = 0; i < lines.count; i++)
		buffer_span(out, lines.items[i]);
	out->failed |= copy.failed;
	vector_deinit(&lines);
}

void lines_sort(struct buffer *out, size_t start)
{
	rewrite_sorted(out, start, false);
}

void lines_finish(struct buffer *out, const struct view *view, size_t start, spell_notes notes)
{
	lines_notes(out, notes);
	if (view->stable)
		rewrite_sorted(out, start, true);
}
