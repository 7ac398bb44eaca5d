/* A compiler writes neighbouring fields at once, so the stores of one struct can come apart. */
#include "code/decompile/lowered/lowered.h"

enum {
	STORE_LIMIT = 4,
	DISTANCE_LIMIT = 32, /* statements */
};

static const struct syntax *struct_stored_in(const struct syntax *statement)
{
	const struct syntax *place = statement->kind == SYNTAX_ASSIGN ? statement->first : NULL;

	return syntax_is(place, SYNTAX_FIELD) && place->first &&
	                       place->first->type->form == HELD_STRUCT &&
	                       place->first->kind != SYNTAX_VARIABLE
	               ? place->first
	               : NULL;
}

/* A load of a field that is yet to be stored does not see the stores before it. */
static bool loads_unstored(struct values *values, const struct syntax *statement,
                           const struct syntax *whole, const struct managed_layout *layout,
                           struct syntax *const *stores)
{
	const struct syntax *load = syntax_assigned(statement) ? statement->first->next : NULL;

	if (!syntax_is(load, SYNTAX_FIELD) || !load->first || load->first->type != whole->type)
		return false;
	for (uint32_t i = 0; i < layout->count; i++)
		if (load->field == &layout->fields[i])
			return !stores[i] && (values_same(values, load->first, whole) ||
			                      load->first->kind != SYNTAX_REFERENT);
	return false;
}

void stores_gather(struct values *values, struct syntax *first)
{
	struct workshop *shop = values->shop;
	const struct syntax *whole = struct_stored_in(first);
	const struct managed_layout *layout =
		whole ? managed_layout_of(shop->game, whole->type, STORAGE_INSTANCE) : NULL;
	struct syntax *stores[STORE_LIMIT] = { 0 };
	struct syntax *last = NULL;
	uint32_t count = 0, distance = 0;

	if (!layout || layout->count < 2 || layout->count > STORE_LIMIT || layout->has_overlaps)
		return;
	struct effects storing = { .writes = effects_of_node(first).writes };

	for (struct syntax *statement = first; count < layout->count; statement = statement->next) {
		if (!statement || ++distance > DISTANCE_LIMIT)
			return;
		const struct syntax *other = struct_stored_in(statement);
		uint32_t at = other && values_same(values, other, whole) ? 0 : layout->count;

		while (at < layout->count && statement->first->field != &layout->fields[at])
			at++;
		if (at < layout->count && !stores[at]) {
			stores[at] = last = statement;
			count++;
		} else if (!effects_commute(storing, effects_of(shop, statement)) &&
		           !loads_unstored(values, statement, whole, layout, stores)) {
			return;
		}
	}
	struct syntax *composed = syntax_new(shop, SYNTAX_COMPOSE, whole->type, NULL, NULL);
	struct syntax *store = syntax_assign(shop, syntax_copy(shop, whole), composed);

	for (uint32_t i = 0; i < count; i++) {
		syntax_append(composed, syntax_member(shop, &layout->fields[i],
		                                      syntax_copy(shop, stores[i]->first->next)));
		values_erase(values, stores[i]);
	}
	values_replace(values, last, store);
}
