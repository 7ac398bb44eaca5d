/* A game's names as identifiers, so that a body compiles and no name can pose as code. */
#include "text/body/printer.h"

#include "base/escape.h"
#include "text/csharp/source_names.h"
#include "text/spelling/identifier.h"

static bool fits_identifier(uint8_t c)
{
	return c >= 0x80 || c == '_' || ascii_is_digit(c) ||
	       (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z');
}

/* The signs that compilers put into the names that they make. */
static bool is_compilers_sign(uint8_t c)
{
	return c && strchr("<>$|.-=,", c);
}

static size_t plain_size(struct span name)
{
	size_t size = 0;

	while (size < name.size && fits_identifier(name.data[size]))
		size++;
	return size;
}

void print_name(struct printer *p, struct span name)
{
	bool starts_with_digit = ascii_is_digit((uint8_t)span_uint(name, 0, 1));

	if (plain_size(name) == name.size && !starts_with_digit) {
		source_names_write(p->out, p->view, name);
		return;
	}
	BUFFER_LOCAL(shown, 128);
	bool is_generated = span_find_byte(name, '<') != SIZE_MAX || name.data[0] == '$' ||
	                    span_starts_with(name, "__StaticArrayInitTypeSize=");

	identifier_write_raw(&shown, p->view, name);
	p->out->failed |= shown.failed;
	print_text(p, starts_with_digit ? "_" : "");
	for (name = buffer_since(&shown, 0); name.size; name = span_from(name, 1)) {
		escape_name(p->out, span_first(name, plain_size(name)));
		name = span_from(name, plain_size(name));
		if (name.size && is_generated && is_compilers_sign(name.data[0]))
			print_text(p, "_");
		else if (name.size)
			buffer_printf(p->out, "\\u%04x", name.data[0]);
	}
}

void print_type_name(struct printer *p, uint32_t definition)
{
	struct span name;

	if (metadata_string(p->view->metadata, COL_TYPE_NAME, definition, &name))
		print_name(p, identifier_without_arity(name, NULL));
	else
		p->source->notes |= source_names_write_type(p->out, p->view, definition);
}
