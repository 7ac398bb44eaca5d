#include "game/burst/signature.h"

static struct span skip_spaces(struct span text)
{
	while (span_starts_with(text, " "))
		text = span_from(text, 1);
	return text;
}

/* The first `wanted` outside brackets, or the size. A backslash escapes what follows it. */
static size_t find_outside(struct span text, uint8_t wanted)
{
	size_t depth = 0;

	for (size_t i = 0; i < text.size; i++) {
		uint8_t c = text.data[i];
		if (c == wanted && !depth)
			return i;
		if (c == '\\')
			i++;
		else if (c == '[' || c == '<')
			depth++;
		else if ((c == ']' || c == '>') && depth)
			depth--;
	}
	return text.size;
}

static struct span take_until(struct span *text, uint8_t separator)
{
	struct span front = span_first(*text, find_outside(*text, separator));

	*text = span_from(*text, front.size + 1);
	return front;
}

/* A `<` opens arguments only after an arity: compilers put it in names too, as in "<>c". */
static size_t name_size(struct span text)
{
	bool has_arity = false;

	for (size_t i = 0; i < text.size; i++) {
		uint8_t c = text.data[i];
		bool starts_part = !i || text.data[i - 1] == '/' || text.data[i - 1] == '+';
		if (c == '[' || c == '*' || c == '&' || c == ' ' ||
		    (c == '<' && has_arity && !starts_part))
			return i;
		has_arity |= c == '`';
	}
	return text.size;
}

static struct burst_type parse_type(struct span text)
{
	struct span type = skip_spaces(take_until(&text, ','));
	struct burst_type parsed = {
		.name = span_first(type, name_size(type)),
		.arguments.separator = ',',
		.assembly = skip_spaces(take_until(&text, ',')),
	};
	struct span rest = span_from(type, parsed.name.size);

	if (span_starts_with(rest, "[[") || span_starts_with(rest, "<")) {
		uint8_t closer = rest.data[0] == '<' ? '>' : ']';
		rest = span_from(rest, 1);
		parsed.arguments.rest = take_until(&rest, closer);
	}
	parsed.suffix = take_until(&rest, ' ');
	return parsed;
}

bool burst_list_take(struct burst_list *list, struct burst_type *ret)
{
	if (!list->rest.size)
		return false;
	struct span item = skip_spaces(take_until(&list->rest, list->separator));
	if (span_starts_with(item, "[")) {
		struct span inside = span_from(item, 1);
		item = take_until(&inside, ']');
	}
	*ret = parse_type(item);
	return true;
}

struct burst_signature burst_signature_parse(struct span text)
{
	struct span owner = span_first(text, span_find(text, span_of("::")));
	struct span rest = span_from(text, owner.size + 2);
	struct span name = take_until(&rest, '(');
	bool names_assemblies = find_outside(owner, ',') < owner.size;

	if (!names_assemblies && find_outside(owner, ' ') < owner.size)
		take_until(&owner, ' '); /* the return type */
	return (struct burst_signature){
		.owner = parse_type(owner),
		.name = span_first(name, span_find_byte(name, '[')),
		.parameters = { span_first(rest, span_find_last_byte(rest, ')')),
		                names_assemblies ? '|' : ',' },
	};
}

bool burst_signature_job(const struct burst_signature *signature, struct burst_type *ret)
{
	struct burst_list arguments = signature->owner.arguments;

	/* A job's wrapper is recognised by its JobRanges parameter, which no other method has. */
	return span_find(signature->parameters.rest, span_of(".JobRanges&")) != SIZE_MAX &&
	       burst_list_take(&arguments, ret);
}

struct span burst_name_take(struct span *name)
{
	size_t size = 0;

	while (size < name->size && name->data[size] != '+' && name->data[size] != '/')
		size++;
	struct span part = span_first(*name, size);
	*name = span_from(*name, size + 1);
	return part;
}

struct span burst_name_without_namespace(struct span part)
{
	size_t dot = span_find_last_byte(part, '.');

	return dot == SIZE_MAX ? part : span_from(part, dot + 1);
}
