/* Finds the struct that some lanes were. */
#include "code/decompile/inlined/restorer.h"

enum {
	PROBE_DEPTH_LIMIT = 7
};

/* A variable that was made for some lanes-> */
struct pack {
	struct variable *variable;
	const struct variable *lanes[LANE_LIMIT];
	bool is_computed; /* as a whole, and not merely made of them */
	struct pack *next;
};

/* Lanes that are all different variables. */
struct variables {
	struct definition *items[LANE_LIMIT];
	uint32_t count;
	const struct fields *fields;
	struct spot home; /* the latest */
};

static bool find_variables(struct restorer *r, const struct struct_lanes *lanes,
                           struct variables *ret)
{
	*ret = (struct variables){ .count = lanes->fields.count, .fields = &lanes->fields };
	if (!ret->count || ret->count > LANE_LIMIT)
		return false;
	for (uint32_t i = 0; i < ret->count; i++) {
		const struct syntax *lane = value_uncopied(&r->values, lanes->items[i]);

		if (lane->kind != SYNTAX_VARIABLE)
			return false;
		struct definition *definition = definition_of(&r->values, lane->variable);

		if (definition->origin != ORIGIN_PURE && definition->origin != ORIGIN_CHOICE &&
		    definition->origin != ORIGIN_CARRIED)
			return false;
		for (uint32_t n = 0; n < i; n++)
			if (ret->items[n] == definition)
				return false;
		ret->items[i] = definition;
		if (!i || spot_precedes(ret->home, definition->home))
			ret->home = definition->home;
	}
	return true;
}

static const struct pack *find_pack(const struct variables *variables,
                                    const struct managed_type *type)
{
	for (const struct pack *pack = variables->items[0]->packs; pack; pack = pack->next) {
		bool is_same = pack->variable->type == type;

		for (uint32_t i = 0; i < variables->count; i++)
			is_same &= pack->lanes[i] == variables->items[i]->variable;
		if (is_same)
			return pack;
	}
	return NULL;
}

static void add_pack(struct restorer *r, const struct variables *variables,
                     struct variable *variable, bool is_computed)
{
	struct workshop *shop = r->shop;
	struct pack *pack = workshop_new(shop, struct pack, 1);

	pack->variable = variable;
	pack->is_computed = is_computed;
	pack->next = variables->items[0]->packs;
	variables->items[0]->packs = pack;
	for (uint32_t i = 0; i < variables->count; i++) {
		pack->lanes[i] = variables->items[i]->variable;
		if (is_computed && !variables->items[i]->alias)
			variables->items[i]->alias = syntax_field(
				shop, syntax_variable(shop, variable), variables->fields->items[i]);
	}
}

/* Whether the lanes are set in the same blocks, as choices and their copies in a loop can be. */
static bool are_set_together(const struct variables *variables)
{
	for (uint32_t i = 0; i < variables->count; i++) {
		const struct setting *first = variables->items[0]->settings;
		const struct setting *own = variables->items[i]->settings;

		if (variables->items[i]->origin == ORIGIN_PURE ||
		    variables->items[i]->origin != variables->items[0]->origin)
			return false;
		for (; first && own; first = first->next, own = own->next)
			if (first->spot.block != own->spot.block ||
			    statement_is_erased(own->spot.statement))
				return false;
		if (first || own)
			return false;
	}
	return true;
}

/* Steps through the settings of such lanes, block by block. */
struct edge {
	const struct setting *settings[LANE_LIMIT];
	const struct syntax *values[LANE_LIMIT];
	struct spot last;
};

static bool next_edge(const struct variables *variables, struct edge *edge)
{
	for (uint32_t i = 0; i < variables->count; i++) {
		const struct setting *setting =
			edge->settings[i] ? edge->settings[i]->next : variables->items[i]->settings;

		if (!setting)
			return false;
		edge->settings[i] = setting;
		edge->values[i] = spot_value(setting->spot);
		if (!i || spot_precedes(edge->last, setting->spot))
			edge->last = setting->spot;
	}
	return true;
}

static struct syntax *compose_items(struct workshop *shop, const struct managed_type *type,
                                    const struct syntax *const *items)
{
	struct struct_lanes lanes;

	lanes_set(shop, &lanes, type, items);
	return lanes_compose(shop, &lanes);
}

static struct variable *merge(struct restorer *r, const struct variables *variables,
                              const struct managed_type *type)
{
	const struct definition *first = variables->items[0];
	struct variable *variable = variable_new(r->shop, type);
	struct definition *merged = definition_of(&r->values, variable);

	variable->is_reassigned = first->variable->is_reassigned;
	add_pack(r, variables, variable, true);
	for (struct edge edge = { 0 }; next_edge(variables, &edge);)
		values_set_after(&r->values, edge.last, variable,
		                 compose_items(r->shop, type, edge.values));
	merged->origin = first->origin;
	merged->is_gated = true;
	if (first->origin == ORIGIN_CHOICE)
		merged->home = first->home;
	for (const struct setting *each = merged->settings; each; each = each->next)
		restore_expression(r, spot_value(each->spot), each->spot);
	return variable;
}

/* Lanes that choose by the same condition. */
struct choice {
	const struct syntax *condition;
	const struct syntax *arms[2][LANE_LIMIT];
};

static bool find_choice(struct restorer *r, const struct struct_lanes *lanes, struct spot spot,
                        struct choice *ret)
{
	*ret = (struct choice){ 0 };
	if (lanes->fields.count < 2 || lanes->fields.count > LANE_LIMIT)
		return false;
	for (uint32_t i = 0; i < lanes->fields.count; i++) {
		const struct syntax *lane = value_behind(&r->values, lanes->items[i]);

		if (lane->kind != SYNTAX_CONDITIONAL || !values_reach(&r->values, lane, spot) ||
		    (i && !values_same(&r->values, ret->condition, lane->first)))
			return false;
		ret->condition = lane->first;
		ret->arms[0][i] = syntax_child(lane, 1);
		ret->arms[1][i] = syntax_child(lane, 2);
	}
	return true;
}

static bool items_belong_together(struct restorer *r, const struct managed_type *type,
                                  const struct syntax *const *items, struct spot spot)
{
	struct struct_lanes lanes;

	lanes_set(r->shop, &lanes, type, items);
	return lanes_belong_together(r, &lanes, spot);
}

static bool are_computed_together(struct restorer *r, const struct struct_lanes *lanes,
                                  struct spot spot)
{
	struct variables variables;
	struct choice choice;
	struct match match;
	bool are_variables = find_variables(r, lanes, &variables);
	const struct pack *pack = are_variables ? find_pack(&variables, lanes->type) : NULL;

	if (pack)
		return pack->is_computed;
	if (restore_find(r, &match, lanes_compose(r->shop, lanes), spot))
		return true;
	if (find_choice(r, lanes, spot, &choice))
		return items_belong_together(r, lanes->type, choice.arms[0], spot) ||
		       items_belong_together(r, lanes->type, choice.arms[1], spot);
	if (!are_variables || !are_set_together(&variables))
		return false;
	/* The first setting lies before any loop, so it is the one that can tell. */
	struct edge edges[2] = { 0 };
	struct edge edge = { 0 };

	while (next_edge(&variables, &edge)) {
		workshop_spend(r->shop, 1);
		edges[1] = edges[0];
		edges[0] = edge;
	}
	for (unsigned i = 0; i < 2 && edges[i].last.block; i++)
		if (items_belong_together(r, lanes->type, edges[i].values,
		                          (struct spot){ edges[i].last.block, NULL }))
			return true;
	return false;
}

bool lanes_belong_together(struct restorer *r, const struct struct_lanes *lanes, struct spot spot)
{
	struct whole whole;

	if (whole_find(&r->values, lanes, spot, &whole))
		return true;
	if (!lanes_are_complete(lanes) || !struct_is_vector(r->shop, lanes->type) ||
	    r->probe_depth == PROBE_DEPTH_LIMIT || r->probes_left-- <= 0)
		return false;
	r->probe_depth++;
	bool belong = are_computed_together(r, lanes, spot);

	r->probe_depth--;
	return belong;
}

struct syntax *lanes_as_struct(struct restorer *r, const struct struct_lanes *lanes,
                               struct spot spot)
{
	struct whole whole;

	if (whole_find(&r->values, lanes, spot, &whole))
		return whole_take(&r->values, &whole);
	if (!lanes_are_complete(lanes))
		workshop_give_up(r->shop);
	return lanes_compose(r->shop, lanes);
}

static bool has_whole_arguments(const struct match *match)
{
	for (unsigned slot = 0; slot < match->pattern->argument_count; slot++)
		if (!match->slots[slot].whole)
			return false;
	return true;
}

static struct syntax *as_constructed(struct restorer *r, const struct syntax *composed,
                                     struct spot spot)
{
	const struct managed_method *own = r->shop->method;
	struct match match;

	if (own->owner->row == composed->type->row &&
	    managed_method_is(r->shop->game, own, ".ctor"))
		return NULL;
	const struct pattern_list *list =
		patterns_of_type(r->shop->game, composed->type->row, PATTERNS_CONSTRUCTORS);

	/* Any vector could be shown as made from a shorter one. */
	for (uint32_t i = 0; i < list->count; i++)
		if (!list->items[i]->effects &&
		    match_value(&match, &r->values, list->items[i], composed, spot) &&
		    !match.taken_count &&
		    (has_whole_arguments(&match) || !struct_is_vector(r->shop, composed->type)) &&
		    restore_arguments_fit(r, &match, spot))
			return restore_call(r, &match, spot);
	return NULL;
}

static struct syntax *as_computed(struct restorer *r, const struct syntax *composed,
                                  struct spot spot, bool may_convert)
{
	struct match match;

	if (!restore_find(r, &match, composed, spot) || match.taken_count ||
	    (!may_convert &&
	     managed_method_is(r->shop->game, match.pattern->method, "op_Implicit")))
		return NULL;
	return restore_call(r, &match, spot);
}

static bool are_all_shared(const struct variables *variables)
{
	for (uint32_t i = 0; i < variables->count; i++)
		if (variables->items[i]->variable->reads < 2)
			return false;
	return true;
}

/* Lanes that have variables may be used again, so their struct gets one too. */
static struct variable *pack_variables(struct restorer *r, const struct syntax *composed,
                                       const struct struct_lanes *lanes)
{
	struct variables variables;

	if (lanes->fields.count < 2 || !find_variables(r, lanes, &variables))
		return NULL;
	const struct pack *pack = find_pack(&variables, lanes->type);

	if (pack)
		return pack->variable;
	/* Lanes that are merged as they are would fit a conversion from a struct of the same lanes.
	 */
	bool is_merged = are_set_together(&variables);
	struct syntax *value = as_computed(r, composed, spot_after(variables.home), !is_merged);
	bool is_computed = value;

	if (!value && is_merged)
		return merge(r, &variables, lanes->type);
	if (!value && are_all_shared(&variables))
		value = as_constructed(r, composed, spot_after(variables.home));
	if (!value)
		return NULL;
	const struct definition *made = values_define_after(&r->values, variables.home, value);

	add_pack(r, &variables, made->variable, is_computed);
	restore_children(r, value, made->home);
	return made->variable;
}

static struct syntax *as_one_value(struct restorer *r, const struct syntax *composed,
                                   struct spot spot)
{
	struct workshop *shop = r->shop;
	struct struct_lanes lanes;
	struct whole whole;
	struct choice choice;

	lanes_of_composed(shop, &lanes, composed);
	if (!lanes_are_complete(&lanes))
		return NULL;
	if (whole_find(&r->values, &lanes, spot, &whole))
		return whole_take(&r->values, &whole);
	struct variable *variable = pack_variables(r, composed, &lanes);
	struct syntax *value =
		variable ? syntax_variable(shop, variable) : as_computed(r, composed, spot, true);

	if (value || !find_choice(r, &lanes, spot, &choice))
		return value;
	return syntax_conditional(shop, syntax_copy(shop, choice.condition),
	                          compose_items(shop, lanes.type, choice.arms[0]),
	                          compose_items(shop, lanes.type, choice.arms[1]));
}

/* Keeps the lanes that come from the struct that most do. False if those are too few. */
static bool keep_copied_lanes(struct restorer *r, struct struct_lanes *lanes)
{
	const struct syntax *sources[FIELD_LIMIT];
	const struct syntax *best = NULL;
	uint32_t best_count = 0;

	for (uint32_t i = 0; i < lanes->fields.count; i++)
		sources[i] = lane_source(&r->values, lanes->items[i], lanes->fields.items[i]);
	for (uint32_t i = 0; i < lanes->fields.count; i++) {
		uint32_t count = 0;

		for (uint32_t n = i; sources[i] && n < lanes->fields.count; n++)
			count += sources[n] && values_same(&r->values, sources[i], sources[n]);
		best = count > best_count ? sources[i] : best;
		best_count = MAXIMUM(best_count, count);
	}
	for (uint32_t i = 0; best && i < lanes->fields.count; i++)
		if (!sources[i] || !values_same(&r->values, best, sources[i]))
			lanes->items[i] = NULL;
	return best && 3 * best_count >= lanes->fields.count;
}

/* `copy = other; copy.mode = x;` */
static struct syntax *as_changed_copy(struct restorer *r, const struct syntax *composed,
                                      struct spot spot)
{
	struct workshop *shop = r->shop;
	struct struct_lanes lanes;
	struct whole whole;
	uint32_t at = 0;

	lanes_of_composed(shop, &lanes, composed);
	if (!lanes_are_complete(&lanes) || !keep_copied_lanes(r, &lanes) ||
	    !whole_find(&r->values, &lanes, spot, &whole) ||
	    !values_reach(&r->values, composed, spot))
		return NULL;
	struct syntax *original = whole_take(&r->values, &whole);
	struct definition *copy =
		values_define_after(&r->values, spot_before(shop, spot), original);

	copy->origin = ORIGIN_EFFECT;
	copy->variable->is_reassigned = true;
	SYNTAX_EACH (member, composed)
		if (!lanes.items[at++])
			copy->home = values_add_after(
				&r->values, copy->home,
				syntax_assign(shop,
			                      syntax_field(shop,
			                                   syntax_variable(shop, copy->variable),
			                                   member->field),
			                      syntax_copy(shop, member->first)));
	return syntax_variable(shop, copy->variable);
}

void struct_restore(struct restorer *r, struct syntax *composed, struct spot spot)
{
	struct syntax *value = as_one_value(r, composed, spot);

	if (value || (value = as_constructed(r, composed, spot)))
		values_replace(&r->values, composed, value);
	restore_children(r, composed, spot);
	/* The structs in it may have come whole only now. */
	if (value || struct_is_vector(r->shop, composed->type))
		return;
	if ((value = as_one_value(r, composed, spot)) ||
	    (value = as_changed_copy(r, composed, spot))) {
		values_replace(&r->values, composed, value);
		restore_children(r, composed, spot);
	}
}
