/*
 * Each local takes the first of its stems that no other name in its scope has, or else a number. A
 * new local so renames at most its namesakes in the same block and the blocks inside that.
 */
#include "code/decompile/locals/locals.h"

#include "base/hash.h"
#include "base/keywords.h"
#include "metadata/parameters.h"

enum {
	BUCKET_COUNT = 64,
	DIGIT_LIMIT = 12,
};

struct taken {
	struct span name;
	struct taken *stem;   /* if it has a number */
	uint32_t last_number; /* of those that have it as their stem */
	struct taken *next;   /* in its bucket */
	struct taken *earlier;
};

struct namer {
	struct workshop *shop;
	const struct clues *clues;
	struct taken *buckets[BUCKET_COUNT];
	struct taken *latest;
};

static struct taken **bucket_of(struct namer *namer, struct span name)
{
	return &namer->buckets[hash_fnv1a(name) % BUCKET_COUNT];
}

static struct taken *find(struct namer *namer, struct span name)
{
	struct taken *taken = *bucket_of(namer, name);

	for (; taken && !span_equal(taken->name, name); taken = taken->next)
		workshop_spend(namer->shop, 1);
	return taken;
}

static struct span take(struct namer *namer, struct span name, struct taken *stem)
{
	struct taken *taken = workshop_new(namer->shop, struct taken, 1);

	*taken = (struct taken){ name, stem, 1, *bucket_of(namer, name), namer->latest };
	namer->latest = *bucket_of(namer, name) = taken;
	return name;
}

static void release_after(struct namer *namer, const struct taken *kept)
{
	for (; namer->latest != kept; namer->latest = namer->latest->earlier) {
		*bucket_of(namer, namer->latest->name) = namer->latest->next;
		if (namer->latest->stem)
			namer->latest->stem->last_number--;
	}
}

static struct span take_numbered(struct namer *namer, struct span stem)
{
	struct taken *first = find(namer, stem);
	struct span name = stem;

	while (find(namer, name)) {
		BUFFER_LOCAL(digits, DIGIT_LIMIT);
		uint8_t *text = workshop_new(namer->shop, uint8_t, stem.size + DIGIT_LIMIT);

		if (name.size > stem.size)
			take(namer, name, first);
		buffer_uint(&digits, ++first->last_number);
		memcpy(text, stem.data, stem.size);
		memcpy(text + stem.size, digits.data, digits.size);
		name = (struct span){ text, stem.size + digits.size };
	}
	return take(namer, name, first);
}

/* `UIPanel` gives `uiPanel`. */
static struct span in_camel_case(struct workshop *shop, struct span stem)
{
	uint8_t *text = workshop_new(shop, uint8_t, stem.size + 1);

	memcpy(text, stem.data, stem.size);
	for (size_t i = 0; i < stem.size && text[i] != ascii_lower(text[i]) &&
	                   (!i || ascii_lower(text[i + 1]) != text[i + 1] || i + 1 == stem.size);
	     i++)
		text[i] = ascii_lower(text[i]);
	return (struct span){ text, stem.size };
}

static struct span name_for(struct namer *namer, const struct variable *variable, bool is_counter)
{
	static const char *const counters[] = { "i", "j", "k" };
	struct span stems[STEM_COUNT];
	struct span best = SPAN_EMPTY;

	for (size_t i = 0; is_counter && i < ARRAY_SIZE(counters); i++)
		if (!find(namer, span_of(counters[i])))
			return take(namer, span_of(counters[i]), NULL);
	stems_of(namer->shop, variable, &namer->clues[variable->number], stems);
	for (unsigned i = 0; i < STEM_COUNT; i++) {
		struct span name =
			stems[i].size ? in_camel_case(namer->shop, stems[i]) : SPAN_EMPTY;

		if (!name.size || is_csharp_keyword(name))
			continue;
		/* `count2` says more than `num`. */
		if (!find(namer, name) &&
		    (!best.size || i + 1 < STEM_COUNT || variable->type->code == TYPE_CLASS))
			return take(namer, name, NULL);
		best = best.size ? best : name;
	}
	return take_numbered(namer, best.size ? best : span_of("local"));
}

static bool is_scope(const struct syntax *parent, const struct syntax *node)
{
	if (node->kind == SYNTAX_BLOCK)
		return parent->kind != SYNTAX_SECTION &&
		       !(parent->kind == SYNTAX_FOR && node == parent->first);
	return node->kind == SYNTAX_LAMBDA || node->kind == SYNTAX_FOR ||
	       node->kind == SYNTAX_FOREACH || node->kind == SYNTAX_SWITCH ||
	       node->kind == SYNTAX_CATCH || node->kind == SYNTAX_USING;
}

/* Those of one scope that have the programmer's name, or the others. */
static void name_declared(struct namer *namer, const struct syntax *node, bool are_given,
                          const struct syntax *counter)
{
	struct variable *variable = syntax_declared(node);

	if (variable && are_given && variable->given_name.size)
		variable->name = take_numbered(namer, variable->given_name);
	else if (variable && !are_given && !variable->given_name.size && !(node->flags & FLAG_OUT))
		variable->name = name_for(namer, variable,
		                          node == counter && variable->type->form == HELD_INTEGER);
	workshop_enter(namer->shop);
	SYNTAX_EACH (child, node)
		if (!is_scope(node, child) && (child->first || syntax_declared(child)))
			name_declared(namer, child, are_given, counter);
	workshop_leave(namer->shop);
}

static void name_below(struct namer *namer, const struct syntax *node, bool opens_scope)
{
	const struct taken *outer = namer->latest;

	if (opens_scope) {
		name_declared(namer, node, true, NULL);
		name_declared(namer, node, false,
		              node->kind == SYNTAX_FOR ? node->first->first : NULL);
	}
	workshop_enter(namer->shop);
	SYNTAX_EACH (child, node)
		if (child->first)
			name_below(namer, child, is_scope(node, child));
	workshop_leave(namer->shop);
	release_after(namer, outer);
}

/* A local should not hide a member that the body names without `this`. */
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
	if (name.size && !find(namer, member_written(name)))
		take(namer, member_written(name), NULL);
	workshop_enter(namer->shop);
	SYNTAX_EACH (child, node)
		take_members(namer, child);
	workshop_leave(namer->shop);
}

static bool declares_any(struct workshop *shop, const struct syntax *node)
{
	bool found = syntax_declared(node);

	workshop_enter(shop);
	for (node = node->first; node && !found; node = node->next)
		found = declares_any(shop, node);
	workshop_leave(shop);
	return found;
}

void variables_name_parameters(struct workshop *shop)
{
	struct parameters parameters = parameters_of(shop->game->metadata, shop->method->row);

	for (uint32_t i = 0; i < shop->method->parameter_count; i++)
		parameters_name(shop->game->metadata, &parameters, i, &shop->parameters[i]->name);
}

void variables_name(struct workshop *shop, struct syntax *body)
{
	struct namer namer = { .shop = shop };

	variables_name_parameters(shop);
	if (!declares_any(shop, body))
		return;
	for (uint32_t i = 0; i < shop->method->parameter_count; i++)
		take(&namer, shop->parameters[i]->name, NULL);
	namer.clues = clues_find(shop, body);
	take_members(&namer, body);
	name_below(&namer, body, true);
}
