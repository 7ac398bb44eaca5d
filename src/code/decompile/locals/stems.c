/* What a local may be called: after its value's source, after where it goes, or after its type. */
#include "code/decompile/locals/locals.h"

#include "metadata/parameters.h"

enum {
	STEM_SIZE_LIMIT = 32,
	LEAST_PARAMETER_SIZE = 3,
};

/* How much a use tells. */
enum {
	RANK_RETURNED = 1,
	RANK_COUNTED,
	RANK_ADDED_TO,
	RANK_INDEX,
	RANK_ARGUMENT,
	RANK_RECEIVED,
	RANK_STORED,
};

static bool is_letter(uint8_t c)
{
	return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
}

static bool starts_with_word(struct span name, const char *word)
{
	uint8_t next = (uint8_t)span_uint(name, strlen(word), 1);

	return span_starts_with(name, word) && next != ascii_lower(next);
}

struct span member_written(struct span name)
{
	if (span_starts_with(name, "get_") || span_starts_with(name, "set_"))
		return span_from(name, strlen("get_"));
	if (span_starts_with(name, "<") && span_find_byte(name, '>') != SIZE_MAX)
		return span_from(span_first(name, span_find_byte(name, '>')), 1);
	return name;
}

/* The letters of a member's name, without an interface's name or a prefix such as `m_`. */
static struct span stem_of(struct span name)
{
	static const char *const prefixes[] = { "m_", "s_", "k_", "_" };
	size_t size = 0;

	for (size_t dot; (dot = span_find_byte(name, '.')) != SIZE_MAX;)
		name = span_from(name, dot + 1);
	name = member_written(name);
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (span_starts_with(name, prefixes[i]))
			name = span_from(name, strlen(prefixes[i]));
	while (size < name.size &&
	       (is_letter(name.data[size]) || (size && ascii_is_digit(name.data[size]))))
		size++;
	while (size && ascii_is_digit(name.data[size - 1]))
		size--;
	return size > STEM_SIZE_LIMIT ? SPAN_EMPTY : span_first(name, size);
}

static struct span with_ending(struct workshop *shop, struct span stem, size_t cut,
                               const char *ending)
{
	size_t size = stem.size - cut;
	uint8_t *text = workshop_new(shop, uint8_t, size + strlen(ending) + 1);

	memcpy(text, stem.data, size);
	memcpy(text + size, ending, strlen(ending) + 1);
	return (struct span){ text, size + strlen(ending) };
}

static struct span plural(struct workshop *shop, struct span stem)
{
	if (stem.size < 2 || span_ends_with(stem, "s") || span_ends_with(stem, "x") ||
	    span_ends_with(stem, "h"))
		return stem.size < 2 ? SPAN_EMPTY : with_ending(shop, stem, 0, "es");
	if (span_ends_with(stem, "y") && !strchr("aeou", stem.data[stem.size - 2]))
		return with_ending(shop, stem, 1, "ies");
	return with_ending(shop, stem, 0, "s");
}

static struct span singular(struct workshop *shop, struct span stem)
{
	static const char *const endings[][2] = {
		{ "ies", "y" },   { "sses", "ss" }, { "xes", "x" },  { "hes", "h" },
		{ "ices", NULL }, { "ss", NULL },   { "us", NULL },  { "ren", "" },
		{ "s", "" },      { "List", "" },   { "Array", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (stem.size > strlen(endings[i][0]) + 1 && span_ends_with(stem, endings[i][0]))
			return endings[i][1] ? with_ending(shop, stem, strlen(endings[i][0]),
			                                   endings[i][1])
			                     : SPAN_EMPTY;
	return SPAN_EMPTY;
}

static struct span stem_of_class(const struct workshop *shop, const struct managed_type *type)
{
	if (managed_definition(type) == NONE || type->code <= TYPE_STRING ||
	    type->code == TYPE_OBJECT)
		return SPAN_EMPTY;
	struct span name = member_name(shop->game->metadata, MEMBER_TYPE, type->row);

	if (span_ends_with(name, "Exception"))
		return span_of("exception");
	if (span_starts_with(name, "<"))
		return span_of("closure");
	return stem_of(span_from(name, starts_with_word(name, "I") &&
	                                       managed_is_interface(shop->game, type)));
}

static struct span stem_of_type(struct workshop *shop, const struct managed_type *type)
{
	static const char *const primitives[TYPE_OBJECT + 1] = {
		[TYPE_BOOL] = "flag",   [TYPE_CHAR] = "c",     [TYPE_BYTE] = "b",
		[TYPE_STRING] = "text", [TYPE_OBJECT] = "obj",
	};
	struct span stem = stem_of_class(shop, type);

	if (type->rank && (type->element->code == TYPE_BYTE || type->element->code == TYPE_CHAR))
		return span_of(type->element->code == TYPE_BYTE ? "bytes" : "chars");
	if (type->rank || (type->arguments && span_is(stem, "List"))) {
		struct span items =
			plural(shop, stem_of_class(shop, type->rank ? type->element
		                                                    : type->arguments->items[0]));

		return items.size ? items : span_of(type->rank ? "array" : "list");
	}
	if (type->form == HELD_ADDRESS)
		return span_of(type->code == TYPE_BYREF ? "reference" : "pointer");
	if (managed_is_parameter(type))
		return span_of("item");
	if (type->code <= TYPE_OBJECT && primitives[type->code])
		return span_of(primitives[type->code]);
	if (!stem.size)
		return span_of(type->form == HELD_INTEGER || type->form == HELD_REAL ? "num"
		                                                                     : "local");
	return stem;
}

/* Most methods are named for what they do, and not for what they give. */
static struct span stem_of_call(const struct workshop *shop, const struct syntax *call)
{
	static const char *const verbs[] = {
		"Get", "Create", "Find", "Calculate", "Compute", "Load"
	};
	static const char *const questions[] = { "Is", "Has", "Can", "Should" };
	static const char *const nouns[] = { "Distance", "Angle", "Dot", "Cross" };
	struct span name = member_name(shop->game->metadata, MEMBER_METHOD, call->method->row);
	struct span stem = stem_of(name);

	if (call->method->arguments)
		return SPAN_EMPTY;
	if (span_ends_with(name, "IndexOf") || span_ends_with(name, "IndexOfAny"))
		return span_of("index");
	if (!syntax_can_stand_alone(shop, call))
		return span_starts_with(name, "op_") || call->method->parameter_count ? SPAN_EMPTY
		                                                                      : stem;
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (starts_with_word(stem, verbs[i]))
			return span_from(stem, strlen(verbs[i]));
	for (size_t i = 0; i < ARRAY_SIZE(questions); i++)
		if (starts_with_word(stem, questions[i]))
			return stem;
	for (size_t i = 0; i < ARRAY_SIZE(nouns); i++)
		if (span_is(stem, nouns[i]))
			return stem;
	return SPAN_EMPTY;
}

static bool is_item(const struct workshop *shop, const struct syntax *value)
{
	return value->kind == SYNTAX_ELEMENT ||
	       (syntax_calls(shop, value, NULL, "get_Item") && !value->method->is_static);
}

static struct span stem_of_value(struct workshop *shop, const struct syntax *value, bool is_of_item)
{
	struct span stem = SPAN_EMPTY;

	while (value->kind == SYNTAX_CAST &&
	       (value->type->form != HELD_OBJECT || value->flags & FLAG_IMPLICIT))
		value = value->first;
	if (!is_of_item && is_item(shop, value))
		return stem_of_value(shop, value->first, true);
	if (value->kind == SYNTAX_FIELD && (value->first || value->field->owner != value->type))
		stem = stem_of(member_name(shop->game->metadata, MEMBER_FIELD, value->field->row));
	else if (value->kind == SYNTAX_LENGTH)
		stem = span_of("length");
	else if (value->kind == SYNTAX_VARIABLE && is_of_item)
		stem = stem_of(value->variable->name);
	/* `Vector3.zero` names one value, and not what the variable is for. */
	else if (value->kind == SYNTAX_CALL &&
	         (!value->method->is_static || value->method->owner != value->type ||
	          value->method->parameter_count))
		stem = stem_of_call(shop, value);
	return is_of_item ? singular(shop, stem) : stem;
}

static void note_use(struct clues *all, const struct syntax *node, struct span stem, unsigned rank)
{
	node = syntax_bare(node);
	if (node->kind == SYNTAX_REFERENCE)
		node = node->first;
	if ((node->kind == SYNTAX_VARIABLE || node->kind == SYNTAX_DECLARE) && stem.size &&
	    rank > all[node->variable->number].use_rank) {
		all[node->variable->number].use = stem;
		all[node->variable->number].use_rank = rank;
	}
}

static void note_arguments(struct workshop *shop, struct clues *all, const struct syntax *call)
{
	const struct metadata *metadata = shop->game->metadata;
	struct span method = member_name(metadata, MEMBER_METHOD, call->method->row);
	const struct syntax *argument =
		syntax_child(call, call->kind == SYNTAX_CALL && !call->method->is_static);

	if (span_starts_with(method, "set_") && call->method->parameter_count == 1 && argument) {
		note_use(all, argument, stem_of(method), RANK_STORED);
		return;
	}
	if (span_starts_with(method, "op_") || call->method->owner->code == TYPE_STRING)
		return;
	struct parameters parameters = parameters_of(metadata, call->method->row);

	for (uint32_t i = 0; argument && i < parameters.count; i++, argument = argument->next) {
		struct span name;

		if (parameters_name(metadata, &parameters, i, &name) &&
		    stem_of(name).size >= LEAST_PARAMETER_SIZE && !span_is(stem_of(name), "arg") &&
		    (argument->flags & FLAG_OUT || argument->type->code != TYPE_OBJECT))
			note_use(all, argument, stem_of(name),
			         argument->flags & FLAG_OUT ? RANK_RECEIVED : RANK_ARGUMENT);
	}
}

static void note_value(struct workshop *shop, struct clues *clues, const struct syntax *value)
{
	if (!clues->value && value &&
	    (is_item(shop, value) || stem_of_value(shop, value, false).size))
		clues->value = value;
}

static void find_below(struct workshop *shop, struct clues *all, const struct syntax *node)
{
	const struct syntax *first = node->first;

	if (node->kind == SYNTAX_FOREACH)
		all[node->variable->number] = (struct clues){ first, .is_item = true };
	else if (node->kind == SYNTAX_DECLARE)
		note_value(shop, &all[node->variable->number], first);
	else if (syntax_assigned(node))
		note_value(shop, &all[first->variable->number], first->next);
	else if (node->kind == SYNTAX_ASSIGN && first->kind == SYNTAX_FIELD &&
	         node->op == OPERATOR_NONE)
		note_use(all, first->next, stem_of_value(shop, first, false), RANK_STORED);
	else if (node->kind == SYNTAX_ASSIGN && node->op == OPERATOR_ADD &&
	         (first->type->form == HELD_INTEGER || first->type->form == HELD_REAL))
		note_use(all, first, span_of(syntax_is_number(first->next, 1) ? "count" : "total"),
		         syntax_is_number(first->next, 1) ? RANK_COUNTED : RANK_ADDED_TO);
	else if (node->kind == SYNTAX_ELEMENT)
		note_use(all, first->next, span_of("index"), RANK_INDEX);
	else if (node->kind == SYNTAX_RETURN && first)
		note_use(all, first, span_of("result"), RANK_RETURNED);
	else if ((node->kind == SYNTAX_CALL || node->kind == SYNTAX_NEW) && node->method)
		note_arguments(shop, all, node);
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		if (child->first)
			find_below(shop, all, child);
	workshop_leave(shop);
}

struct clues *clues_find(struct workshop *shop, const struct syntax *body)
{
	struct clues *all = workshop_new(shop, struct clues, shop->variables.count);

	find_below(shop, all, body);
	return all;
}

/* The name of a class tells more than a use does, and that of a number or a struct less. */
void stems_of(struct workshop *shop, const struct variable *variable, const struct clues *clues,
              struct span ret[STEM_COUNT])
{
	const struct managed_type *type = variable->type;
	bool is_class =
		type->form == HELD_OBJECT && stem_of_class(shop, type).size && !type->arguments;

	ret[0] = clues->value ? stem_of_value(shop, clues->value, clues->is_item) : SPAN_EMPTY;
	ret[1] = is_class && clues->use_rank < RANK_STORED ? SPAN_EMPTY : clues->use;
	ret[2] = stem_of_type(shop, type);
}
