#include "text/spelling/identifier.h"

#include "base/escape.h"

struct span identifier_without_arity(struct span name, struct span *ret_arity)
{
	size_t digits = name.size;

	while (digits && ascii_is_digit(name.data[digits - 1]))
		digits--;
	bool has_arity = digits && digits < name.size && name.data[digits - 1] == '`';
	if (ret_arity)
		*ret_arity = has_arity ? span_from(name, digits) : SPAN_EMPTY;
	return has_arity ? span_first(name, digits - 1) : name;
}

/* `tail` follows the `>` of a generated name, such as `c__DisplayClass16_0`. */
static size_t size_without_ordinal(struct span tail)
{
	/* Mono's compiler counts in hexadecimal after these. */
	static const char *const hexadecimal_stems[] = {
		"c__Iterator", "c__AnonStorey", "c__async",      "m__",
		"f__am$cache", "f__mg$cache",   "f__switch$map",
	};
	size_t size = tail.size;

	/* A name of kind 3, as in `<>3__count`, copies a parameter and ends in its name, so its
	 * digits stay. */
	if (!span_starts_with(span_from(tail, 1), "__") || tail.data[0] == '3')
		return size;
	for (size_t i = 0; i < ARRAY_SIZE(hexadecimal_stems); i++)
		if (span_starts_with(tail, hexadecimal_stems[i]))
			return strlen(hexadecimal_stems[i]);
	size_t bar = span_find_byte(tail, '|');
	if (bar != SIZE_MAX)
		return bar;
	while (size > 3 && (ascii_is_digit(tail.data[size - 1]) || tail.data[size - 1] == '_'))
		size--;
	return size;
}

static void write_without_ordinals(struct buffer *out, struct span name,
                                   void (*write)(struct buffer *, struct span))
{
	for (size_t close; (close = span_find_byte(name, '>')) != SIZE_MAX;) {
		write(out, span_first(name, close + 1));
		name = span_from(name, close + 1);
		struct span tail =
			identifier_without_arity(span_first(name, span_find_byte(name, '>')), NULL);
		write(out, span_first(tail, size_without_ordinal(tail)));
		name = span_from(name, tail.size);
	}
	write(out, name);
}

void identifier_write_raw(struct buffer *out, const struct view *view, struct span name)
{
	if (view->stable)
		write_without_ordinals(out, name, buffer_span);
	else
		buffer_span(out, name);
}

void identifier_write(struct buffer *out, const struct view *view, struct span name)
{
	if (view->stable)
		write_without_ordinals(out, name, escape_name);
	else
		escape_name(out, name);
}
