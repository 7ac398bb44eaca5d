#include "text/spelling/burst_names.h"

#include "base/escape.h"
#include "base/limits.h"
#include "game/burst/signature.h"
#include "text/spelling/identifier.h"
#include "text/spelling/spell.h"

static void write_name(struct buffer *out, struct span name, enum spell_style style)
{
	if (spell_keyword_of_name(name)) {
		buffer_text(out, spell_keyword_of_name(name));
		return;
	}
	struct span outermost = burst_name_take(&name);
	if (style == SPELL_SHORT)
		outermost = burst_name_without_namespace(outermost);
	escape_name(out, identifier_without_arity(outermost, NULL));
	while (name.size) {
		buffer_char(out, '.');
		escape_name(out, identifier_without_arity(burst_name_take(&name), NULL));
	}
}

static void write_type(struct buffer *out, struct burst_type type, enum spell_style style,
                       unsigned depth);

static void write_list(struct buffer *out, struct burst_list list, enum spell_style style,
                       unsigned depth)
{
	struct burst_type item;

	for (const char *separator = ""; burst_list_take(&list, &item); separator = ", ") {
		buffer_text(out, separator);
		write_type(out, item, style, depth);
	}
}

static void write_type(struct buffer *out, struct burst_type type, enum spell_style style,
                       unsigned depth)
{
	if (!type.name.size || depth == LIMIT_TYPE_DEPTH) {
		buffer_char(out, '?');
		return;
	}
	if (span_ends_with(type.suffix, "&")) {
		buffer_text(out, "ref ");
		type.suffix.size--;
	}
	write_name(out, type.name, style);
	if (type.arguments.rest.size) {
		buffer_char(out, '<');
		write_list(out, type.arguments, style, depth + 1);
		buffer_char(out, '>');
	}
	escape_name(out, type.suffix);
}

void burst_names_write_job(struct buffer *out, struct span signature)
{
	struct burst_signature parsed = burst_signature_parse(signature);
	struct burst_type job;

	if (burst_signature_job(&parsed, &job))
		write_type(out, job, SPELL_FULL, 0);
}

void burst_names_write_method(struct buffer *out, struct span signature)
{
	struct burst_signature parsed = burst_signature_parse(signature);
	struct burst_type owner = parsed.owner;
	bool is_job = burst_signature_job(&parsed, &owner);

	write_type(out, owner, SPELL_FULL, 0);
	buffer_text(out, "::");
	escape_name(out, parsed.name);
	if (is_job)
		return;
	buffer_char(out, '(');
	write_list(out, parsed.parameters, SPELL_SHORT, 0);
	buffer_char(out, ')');
}
