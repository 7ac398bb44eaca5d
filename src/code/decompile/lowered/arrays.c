/* Array initialisers, and the arrays that C# makes for `params`. */
#include "code/decompile/lowered/lowered.h"

#include "game/attributes/attribute.h"
#include "game/members/static_data.h"

enum {
	/* Items of all arrays of a body. Each brings its own steps. */
	ITEM_LIMIT = 1 << 16,
	STEPS_PER_ITEM = 512,
	STORED_ITEM_LIMIT = 2048,
	METHOD_LIMIT = 1024,
};

/* 0 unless all lengths are constants, and no items are listed. */
static uint64_t item_count_of(const struct syntax *array)
{
	uint64_t count =
		syntax_is(array, SYNTAX_NEW_ARRAY) && !syntax_child(array, array->type->rank);

	for (const struct syntax *length = count ? array->first : NULL; length;
	     length = length->next)
		count = length->kind == SYNTAX_CONSTANT && length->number <= ITEM_LIMIT &&
		                        count <= ITEM_LIMIT
		                ? count * length->number
		                : 0;
	return count;
}

bool array_fill_from_field(struct workshop *shop, struct syntax *array, uint32_t field)
{
	uint64_t count = item_count_of(array);
	const struct managed_type *type = count ? array->type->element : NULL;
	uint32_t size = managed_size(shop->game, type);
	struct span data;

	if (!count || shop->node_count + count > ITEM_LIMIT || managed_is_parameter(type) ||
	    (type->form != HELD_INTEGER && type->form != HELD_REAL) ||
	    static_data_of(shop->game, field, &data) != STATIC_DATA_EXACT ||
	    data.size < count * size)
		return false;
	struct syntax *last = syntax_last(array);

	shop->node_count += count;
	shop->steps_left += STEPS_PER_ITEM * (int64_t)count;
	for (uint64_t i = 0; i < count; i++)
		last = last->next = syntax_constant(shop, type, span_uint(data, i * size, size));
	return true;
}

static struct syntax *item_stored(const struct syntax *statement, const struct variable *array,
                                  uint64_t count, uint64_t *ret_index)
{
	const struct syntax *place = statement->kind == SYNTAX_ASSIGN ? statement->first : NULL;

	if (!syntax_is(place, SYNTAX_ELEMENT) || statement->op != OPERATOR_NONE ||
	    !syntax_is_variable(syntax_bare(place->first), array) ||
	    place->first->next->kind != SYNTAX_CONSTANT || place->first->next->number >= count)
		return NULL;
	*ret_index = place->first->next->number;
	return place->next;
}

bool array_gather_items(struct workshop *shop, struct syntax *creation)
{
	struct variable *variable = syntax_assigned(creation);
	struct syntax *array = creation->first->next;
	uint64_t count = array->type->rank == 1 ? item_count_of(array) : 0;

	if (!count || count > STORED_ITEM_LIMIT || count > 2 * (uint64_t)variable->reads)
		return false;
	struct syntax **stores = workshop_new(shop, struct syntax *, count);
	struct gathering gathering = { shop, variable, creation, .count = 0 };
	uint64_t index, highest = 0;

	for (struct syntax *next = creation->next; next && gathering.count < count;
	     next = next->next) {
		const struct syntax *item = item_stored(next, variable, count, &index);

		if (!item && gathering_lets_pass(&gathering, next))
			continue;
		/* The compiler may have stored constants in any order. */
		if (!item || stores[index] || (index < highest && item->first) ||
		    !gathering_add(&gathering, next, item))
			break;
		stores[index] = next;
		highest = MAXIMUM(highest, index);
	}
	/* C# leaves out the zeros. */
	if (gathering.count < count &&
	    (2 * (uint64_t)gathering.count < count || variable->reads != gathering.count + 1))
		return false;
	struct syntax *last = array->first;

	for (uint64_t i = 0; i < count; i++) {
		last = last->next = stores[i] ? stores[i]->first->next
		                              : syntax_constant(shop, array->type->element, 0);
		if (stores[i])
			syntax_replace(stores[i], syntax_block(shop, NULL));
	}
	gathering_finish(&gathering, array);
	return true;
}

static bool takes_params(const struct game *game, const struct managed_method *method)
{
	struct parameters parameters = parameters_of(game->metadata, method->row);
	struct attributes attributes = attributes_of_parameter(game, method->row, &parameters,
	                                                       method->parameter_count - 1);

	return attributes_find(game, &attributes, "System", "ParamArrayAttribute") != NONE;
}

/* Whether C# might choose another method of that name for so many arguments. */
static bool has_rival(struct workshop *shop, const struct managed_method *method, uint32_t count)
{
	const struct metadata *metadata = shop->game->metadata;
	struct span name = member_name(metadata, MEMBER_METHOD, method->row);
	uint32_t total = member_count(metadata, MEMBER_METHOD, method->owner->row);

	workshop_spend(shop, MINIMUM(total, METHOD_LIMIT) / 4);
	for (uint32_t i = 0; i < total && total <= METHOD_LIMIT; i++) {
		uint32_t row = member_at(metadata, MEMBER_METHOD, method->owner->row, i);
		const struct managed_method *other =
			row != method->row &&
					span_equal(member_name(metadata, MEMBER_METHOD, row), name)
				? managed_method_of(shop->game, row, MANAGED_NO_SCOPE)
				: NULL;

		if (other && other->parameter_count >= count &&
		    (!count || method->parameter_count == 1 ||
		     other->parameters[0] == method->parameters[0]))
			return true;
	}
	return total > METHOD_LIMIT;
}

bool rule_spread_params(struct workshop *shop, struct syntax *node)
{
	struct syntax **link = &node->first;

	while ((*link)->next)
		link = &(*link)->next;
	const struct syntax *array = *link;
	bool is_empty = syntax_calls(shop, array, "Array", "Empty");
	struct syntax *items = array->kind == SYNTAX_NEW_ARRAY && array->type->rank == 1
	                               ? array->first->next
	                               : NULL;
	uint32_t count = 0;

	if ((!items && !is_empty) || !node->method || !node->method->parameter_count ||
	    !takes_params(shop->game, node->method))
		return false;
	for (const struct syntax *item = items; item; item = item->next)
		count++;
	/* One item that could be the array would be taken for it. */
	if ((count == 1 && (syntax_is_number(items, 0) || syntax_bare(items)->type->rank)) ||
	    has_rival(shop, node->method, node->method->parameter_count - 1 + count))
		return false;
	*link = items;
	return true;
}
