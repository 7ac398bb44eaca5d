/*
 * Names for locals, from the field, property or method that their value comes from, or else from
 * their type. A name that is taken gets a number, so a new local renames only its namesakes.
 */
#include "code/decompile/rules/rules.h"

#include "base/hash.h"
#include "metadata/parameters.h"

enum {
	NAME_SIZE = 32,
	BUCKET_COUNT = 64,
};

struct taken {
	struct span name;
	uint32_t next_number;
	struct taken *next;
};

struct namer {
	struct workshop *shop;
	struct taken *buckets[BUCKET_COUNT];
	unsigned loop_depth;
};

static struct taken **place_of(struct namer *namer, struct span name)
{
	struct taken **link = &namer->buckets[hash_fnv1a(name) % BUCKET_COUNT];

	for (; *link && !span_equal((*link)->name, name); link = &(*link)->next)
		workshop_spend(namer->shop, 1);
	return link;
}

static struct taken *take(struct namer *namer, struct span name)
{
	struct taken **link = place_of(namer, name);

	if (!*link) {
		*link = workshop_new(namer->shop, struct taken, 1);
		**link = (struct taken){ name, 2, NULL };
	}
	return *link;
}

static bool is_letter(uint8_t c)
{
	return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
}

/* The letters of a member's name, without a prefix such as `m_`, `get_` or `Get`. */
static struct span stem_of(struct span name)
{
	static const char *const prefixes[] = { "<",   "get_",   "m_",   "s_",   "_",
		                                "Get", "Create", "Find", "Read", "To" };
	size_t size = 0;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		uint8_t next = (uint8_t)span_uint(name, strlen(prefixes[i]), 1);

		if (span_starts_with(name, prefixes[i]) &&
		    (!is_letter((uint8_t)prefixes[i][strlen(prefixes[i]) - 1]) ||
		     next != ascii_lower(next)))
			name = span_from(name, strlen(prefixes[i]));
	}
	while (size < name.size &&
	       (is_letter(name.data[size]) || (size && ascii_is_digit(name.data[size]))))
		size++;
	while (size && ascii_is_digit(name.data[size - 1]))
		size--;
	return size > NAME_SIZE ? SPAN_EMPTY : span_first(name, size);
}

static struct span stem_of_type(const struct workshop *shop, const struct managed_type *type)
{
	if (type->rank)
		return span_of("array");
	if (type->form == HELD_ADDRESS)
		return span_of(type->code == TYPE_BYREF ? "reference" : "pointer");
	if (managed_is_parameter(type) || type->code == TYPE_OBJECT)
		return span_of(type->code == TYPE_OBJECT ? "obj" : "item");
	if (type->code <= TYPE_STRING)
		return span_of(type->code == TYPE_BOOL     ? "flag"
		               : type->code == TYPE_STRING ? "text"
		               : type->code == TYPE_CHAR   ? "c"
		                                           : "num");
	struct span name = member_name(shop->game->metadata, MEMBER_TYPE, type->row);

	if (span_ends_with(name, "Exception"))
		return span_of("exception");
	if (span_starts_with(name, "<"))
		return span_of("closure");
	return stem_of(span_from(name, managed_is_interface(shop->game, type) &&
	                                       span_starts_with(name, "I")));
}

static struct span stem_of_value(const struct workshop *shop, const struct syntax *value)
{
	const struct metadata *metadata = shop->game->metadata;

	while (syntax_is(value, SYNTAX_CAST) && value->type->form != HELD_OBJECT)
		value = value->first;
	if (syntax_is(value, SYNTAX_FIELD))
		return stem_of(member_name(metadata, MEMBER_FIELD, value->field->row));
	if (syntax_is(value, SYNTAX_LENGTH))
		return span_of("length");
	if (!syntax_is(value, SYNTAX_CALL) || value->method->arguments)
		return SPAN_EMPTY;
	struct span name = member_name(metadata, MEMBER_METHOD, value->method->row);
	struct span stem = stem_of(name);

	/* Other methods are named for what they do, and not for what they give. */
	return stem.data != name.data && !span_is(name, "get_Item") && !span_starts_with(name, "To")
	               ? stem
	               : SPAN_EMPTY;
}

static void give_name(struct namer *namer, struct variable *variable, struct span stem)
{
	BUFFER_LOCAL(name, NAME_SIZE + 16);
	struct span kept;

	if (!stem.size)
		stem = stem_of_type(namer->shop, variable->type);
	if (!stem.size)
		stem = span_of("local");
	uint8_t *text = workshop_new(namer->shop, uint8_t, sizeof(name_storage));

	memcpy(text, stem.data, stem.size);
	for (size_t i = 0; i < stem.size &&
	                   (!i || ascii_lower(text[i + 1]) != text[i + 1] || i + 1 == stem.size) &&
	                   text[i] != ascii_lower(text[i]);
	     i++)
		text[i] = ascii_lower(text[i]);
	kept = (struct span){ text, stem.size };
	for (struct taken *first = *place_of(namer, kept); first && *place_of(namer, kept);) {
		name.size = 0;
		buffer_uint(&name, first->next_number++);
		memcpy(text + stem.size, name.data, name.size);
		kept.size = stem.size + name.size;
	}
	variable->name = take(namer, kept)->name;
}

static void name_below(struct namer *namer, const struct syntax *node, bool is_counter)
{
	static const char *const counters[] = { "i", "j", "k" };
	bool declares = node->kind == SYNTAX_DECLARE || node->kind == SYNTAX_FOREACH ||
	                node->kind == SYNTAX_CATCH || node->kind == SYNTAX_USING;

	/* A counter is seen only by its loop, so the next loop may have the same. */
	if (declares && is_counter && node->variable->type->form == HELD_INTEGER &&
	    namer->loop_depth <= ARRAY_SIZE(counters) &&
	    !*place_of(namer, span_of(counters[namer->loop_depth - 1])))
		node->variable->name = span_of(counters[namer->loop_depth - 1]);
	else if (declares && node->variable)
		give_name(namer, node->variable,
		          node->kind == SYNTAX_DECLARE ? stem_of_value(namer->shop, node->first)
		                                       : SPAN_EMPTY);
	namer->loop_depth += node->kind == SYNTAX_FOR;
	workshop_enter(namer->shop);
	SYNTAX_EACH (child, node)
		if (child->kind >= SYNTAX_BLOCK)
			name_below(namer, child,
			           child == node->first && (is_counter ? node->kind == SYNTAX_BLOCK
			                                               : node->kind == SYNTAX_FOR));
	workshop_leave(namer->shop);
	namer->loop_depth -= node->kind == SYNTAX_FOR;
}

/* A local must not hide a member that the body names without `this`. */
static void take_members(struct namer *namer, const struct syntax *node)
{
	const struct metadata *metadata = namer->shop->game->metadata;
	struct span name = SPAN_EMPTY;

	if (node->kind == SYNTAX_FIELD && (!node->first || syntax_is_this(node->first)))
		name = member_name(metadata, MEMBER_FIELD, node->field->row);
	else if (node->kind == SYNTAX_CALL &&
	         (node->method->is_static
	                  ? managed_ancestor(namer->shop->game, namer->shop->method->owner,
	                                     node->method->owner->row) != NULL
	                  : syntax_is_this(node->first)))
		name = member_name(metadata, MEMBER_METHOD, node->method->row);
	if (span_starts_with(name, "get_") || span_starts_with(name, "set_") ||
	    span_starts_with(name, "<"))
		name = stem_of(span_from(name, span_starts_with(name, "<") ? 0 : 3));
	if (name.size)
		take(namer, name);
	workshop_enter(namer->shop);
	SYNTAX_EACH (child, node)
		take_members(namer, child);
	workshop_leave(namer->shop);
}

void variables_name(struct workshop *shop, struct syntax *body)
{
	struct parameters parameters = parameters_of(shop->game->metadata, shop->method->row);
	struct namer namer = { .shop = shop };

	for (uint32_t i = 0; i < shop->method->parameter_count; i++)
		if (parameters_name(shop->game->metadata, &parameters, i,
		                    &shop->parameters[i]->name))
			take(&namer, shop->parameters[i]->name);
	take_members(&namer, body);
	name_below(&namer, body, false);
}
