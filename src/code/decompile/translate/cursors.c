/*
 * A phi of addresses among an array's elements. A compiler makes one where a loop steps through the
 * array, or where two paths end in the same access; here it becomes an array and an index again.
 */
#include "code/decompile/translate/translator.h"

enum {
	PHI_LIMIT = 16
};

/* The phis that lead to each other, and what enters them from outside. */
struct web {
	ir_ref phis[PHI_LIMIT];
	unsigned count;
	ir_ref array; /* the one that all addresses lie in; else IR_NONE */
	bool has_array;
	int64_t bias; /* in elements: code may leave the array's header for each access to add */
};

static struct memory_place place_on_edge(struct translator *t, const struct node *phi,
                                         uint32_t position)
{
	const struct routine *routine = t->routine;
	uint32_t edge =
		routine->entries.items[routine->blocks.items[phi->block].entries.first + position];
	ir_ref value = routine_list(routine, phi->b).items[position];

	return analysis_place_of(t->analysis, phi_resolve(t, value), 0, edge);
}

static bool is_among(struct translator *t, ir_ref node)
{
	return node_of(t, node)->fact.kind == FACT_AMONG_ELEMENTS;
}

static bool add_to_web(struct translator *t, struct web *web, ir_ref ref)
{
	const struct node *phi = node_of(t, ref);

	for (unsigned i = 0; i < web->count; i++)
		if (web->phis[i] == ref)
			return true;
	if (phi->code != NODE_PHI || web->count == PHI_LIMIT)
		return false;
	web->phis[web->count++] = ref;
	for (uint32_t i = 0; i < routine_list(t->routine, phi->b).count; i++) {
		workshop_spend(t->shop, 1);
		if (!phi_has_value(t, phi, i))
			continue;
		struct memory_place place = place_on_edge(t, phi, i);
		ir_ref base = phi_resolve(t, place.base);
		const struct managed_type *type = node_type(node_of(t, base));

		/* Null is among the values of a `fixed` statement, whose pointer stays one. */
		if (place.kind != PLACE_ELEMENT || (managed_is_array(type) && type->rank > 1))
			return false;
		if (is_among(t, base)) {
			if (!add_to_web(t, web, base))
				return false;
		} else if (!web->has_array) {
			web->has_array = true;
			web->array = base;
			web->bias = MINIMUM(place.offset, 0);
		} else if (web->array != base) {
			web->array = IR_NONE;
		}
	}
	return true;
}

static bool web_of(struct translator *t, ir_ref phi, struct web *ret)
{
	*ret = (struct web){ .array = IR_NONE };
	return is_among(t, phi) && add_to_web(t, ret, phi) && ret->has_array;
}

bool cursor_is(struct translator *t, ir_ref node)
{
	struct web web;

	return web_of(t, node, &web);
}

static struct syntax *array_behind(struct translator *t, ir_ref base,
                                   const struct managed_type *element)
{
	const struct managed_type *type = value_type(t, base);
	struct web web;

	if (!web_of(t, base, &web))
		return syntax_bare(value_as(t, base,
		                            managed_is_array(type) && type->element == element
		                                    ? type
		                                    : managed_array_of(t->game, element)));
	if (web.array != IR_NONE)
		return array_behind(t, web.array, element);
	return phi_part(t, base, PHI_ARRAY, managed_array_of(t->game, element));
}

/* The whole elements that a cursor's index is ahead of its address. */
static int64_t lead_of(struct translator *t, ir_ref phi, uint32_t stride)
{
	struct web web;

	return web_of(t, phi, &web) ? (stride - 1 - web.bias) / stride : 0;
}

static struct syntax *index_at(struct translator *t, const struct memory_place *place, int64_t lead,
                               uint64_t *ret_offset)
{
	uint32_t stride = managed_size(t->game, place->type);
	ir_ref base = phi_resolve(t, place->base);
	struct syntax *start = NULL;

	if (is_among(t, base)) {
		start = phi_part(t, base, PHI_INDEX, primitive(t, TYPE_INT));
		lead -= lead_of(t, base, stride);
	}
	return index_of(t, start, place->index, place->offset + lead * stride, stride, ret_offset);
}

struct syntax *element_at(struct translator *t, const struct memory_place *place,
                          uint64_t *ret_offset)
{
	struct syntax *array = array_behind(t, phi_resolve(t, place->base), place->type);

	return syntax_new(t->shop, SYNTAX_ELEMENT, place->type, array,
	                  index_at(t, place, 0, ret_offset));
}

struct syntax *cursor_part_on_edge(struct translator *t, ir_ref phi, uint32_t position,
                                   enum phi_part part)
{
	struct memory_place place = place_on_edge(t, node_of(t, phi), position);
	uint64_t within;

	if (part == PHI_ARRAY)
		return array_behind(t, phi_resolve(t, place.base), place.type);
	return index_at(t, &place, lead_of(t, phi, managed_size(t->game, place.type)), &within);
}
