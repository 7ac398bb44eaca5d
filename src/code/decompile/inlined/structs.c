/* A compiler keeps each field of a small struct, a lane, by itself. This finds the struct again. */
#include "code/decompile/inlined/restorer.h"

#include "code/decompile/inlined/access.h"

enum {
	PROBE_DEPTH_LIMIT = 7,
	LOAD_DISTANCE_LIMIT = 64, /* statements */
};

/* A variable that was made for some lanes. */
struct pack {
	struct variable *variable;
	const struct variable *lanes[LANE_LIMIT];
	struct pack *next;
};

static const struct managed_layout *layout_of(const struct workshop *shop,
                                              const struct managed_type *type)
{
	const struct managed_layout *layout =
		type->form == HELD_STRUCT ? managed_layout_of(shop->game, type, STORAGE_INSTANCE)
					  : NULL;

	return layout && layout->count && layout->count <= LANE_LIMIT && !layout->has_overlaps
	               ? layout
	               : NULL;
}

bool struct_is_vector(const struct workshop *shop, const struct managed_type *type)
{
	const struct managed_layout *layout = layout_of(shop, type);

	for (uint32_t i = 0; layout && i < layout->count; i++)
		if (layout->fields[i].type != layout->fields[0].type)
			return false;
	return layout && layout->count > 1 && !type->arguments &&
	       layout->fields[0].type->code >= TYPE_SBYTE &&
	       layout->fields[0].type->code <= TYPE_DOUBLE;
}

bool lanes_are_complete(const struct workshop *shop, struct lanes lanes)
{
	const struct managed_layout *layout = layout_of(shop, lanes.type);

	for (uint32_t i = 0; layout && i < layout->count; i++)
		if (!lanes.items[i])
			return false;
	return layout;
}

static struct syntax *compose(struct workshop *shop, struct lanes lanes)
{
	const struct managed_layout *layout = layout_of(shop, lanes.type);
	struct syntax *composed = syntax_new(shop, SYNTAX_COMPOSE, lanes.type, NULL, NULL);

	for (uint32_t i = 0; i < layout->count; i++)
		syntax_append(composed, syntax_member(shop, &layout->fields[i],
		                                      syntax_copy(shop, lanes.items[i])));
	return composed;
}

/* Lanes that are the fields of one struct. */
struct whole {
	const struct syntax *value;
	struct definition *loads[LANE_LIMIT]; /* NULL if it is no place in memory */
	struct spot first;                    /* of the loads */
	struct spot last;
};

static bool is_undisturbed(struct workshop *shop, const struct whole *whole)
{
	struct effects reading = { .reads = effects_of(shop, whole->value).reads };
	const struct syntax *statement = whole->first.statement;

	for (unsigned i = 0; statement != whole->last.statement; i++, statement = statement->next)
		if (i == LOAD_DISTANCE_LIMIT ||
		    !effects_commute(reading, effects_of(shop, statement)))
			return false;
	return true;
}

static bool find_whole(struct restorer *r, struct lanes lanes, struct spot spot, struct whole *ret)
{
	const struct managed_layout *layout = layout_of(r->shop, lanes.type);

	*ret = (struct whole){ 0 };
	for (uint32_t i = 0; layout && i < layout->count; i++) {
		if (!lanes.items[i])
			continue;
		const struct syntax *lane = value_behind(&r->values, lanes.items[i]);
		struct definition *load = definition_with(&r->values, lane, ORIGIN_LOAD);

		if (load && !statement_is_erased(load->home.statement))
			lane = spot_value(load->home);
		if (lane->kind != SYNTAX_FIELD || lane->field != &layout->fields[i])
			return false;
		if (!ret->value) {
			ret->value = lane->first;
			ret->first = ret->last = load ? load->home : (struct spot){ 0 };
		} else if (ret->first.block != (load ? load->home.block : NULL) ||
		           !values_same(&r->values, ret->value, lane->first)) {
			return false;
		} else if (load && spot_precedes(load->home, ret->first)) {
			ret->value = lane->first;
			ret->first = load->home;
		} else if (load && spot_precedes(ret->last, load->home)) {
			ret->last = load->home;
		}
		ret->loads[i] = load;
	}
	if (!ret->first.block)
		return ret->value && values_reach(&r->values, ret->value, spot);
	return spot_precedes(ret->first, spot) && is_undisturbed(r->shop, ret);
}

static struct spot spot_before(struct workshop *shop, struct spot spot)
{
	struct syntax *before = spot.block->statements;

	for (struct syntax *next = before->first; next != spot.statement; next = next->next) {
		workshop_spend(shop, next->mark % 1024 == 0);
		before = next;
	}
	return (struct spot){ spot.block, before };
}

/* The struct is loaded at once, and each lane is then a field of that. */
static struct syntax *take_whole(struct restorer *r, const struct whole *whole)
{
	struct workshop *shop = r->shop;
	struct syntax *value = syntax_copy(shop, whole->value);

	if (!whole->first.block)
		return value;
	struct variable *loaded =
		values_define_after(&r->values, spot_before(shop, whole->first), value)->variable;

	for (unsigned i = 0; i < LANE_LIMIT; i++) {
		if (!whole->loads[i])
			continue;
		struct syntax *lane = spot_value(whole->loads[i]->home);

		values_replace(&r->values, lane,
		               syntax_field(shop, syntax_variable(shop, loaded), lane->field));
		whole->loads[i]->origin = ORIGIN_PURE;
	}
	return syntax_variable(shop, loaded);
}

/* Lanes that are all different variables. */
struct variables {
	struct definition *items[LANE_LIMIT];
	uint32_t count;
	struct spot home; /* the latest */
};

static bool find_variables(struct restorer *r, struct lanes lanes, struct variables *ret)
{
	*ret = (struct variables){ .count = layout_of(r->shop, lanes.type)->count };
	for (uint32_t i = 0; i < ret->count; i++) {
		const struct syntax *lane = value_uncopied(&r->values, lanes.items[i]);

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

static struct variable *find_pack(const struct variables *variables,
                                  const struct managed_type *type)
{
	for (const struct pack *pack = variables->items[0]->packs; pack; pack = pack->next) {
		bool is_same = pack->variable->type == type;

		for (uint32_t i = 0; i < variables->count; i++)
			is_same &= pack->lanes[i] == variables->items[i]->variable;
		if (is_same)
			return pack->variable;
	}
	return NULL;
}

static void add_pack(struct restorer *r, const struct variables *variables,
                     struct variable *variable)
{
	struct workshop *shop = r->shop;
	const struct managed_layout *layout = layout_of(shop, variable->type);
	struct pack *pack = workshop_new(shop, struct pack, 1);

	pack->variable = variable;
	pack->next = variables->items[0]->packs;
	variables->items[0]->packs = pack;
	for (uint32_t i = 0; i < variables->count; i++) {
		pack->lanes[i] = variables->items[i]->variable;
		if (!variables->items[i]->alias)
			variables->items[i]->alias = syntax_field(
				shop, syntax_variable(shop, variable), &layout->fields[i]);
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

static struct variable *merge(struct restorer *r, const struct variables *variables,
                              const struct managed_type *type)
{
	const struct definition *first = variables->items[0];
	struct variable *variable = variable_new(r->shop, type);
	struct definition *merged = definition_of(&r->values, variable);

	variable->is_reassigned = first->variable->is_reassigned;
	add_pack(r, variables, variable);
	for (struct edge edge = { 0 }; next_edge(variables, &edge);)
		values_set_after(&r->values, edge.last, variable,
		                 compose(r->shop, (struct lanes){ type, edge.values }));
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

static bool find_choice(struct restorer *r, struct lanes lanes, struct spot spot,
                        struct choice *ret)
{
	*ret = (struct choice){ 0 };
	for (uint32_t i = 0; i < layout_of(r->shop, lanes.type)->count; i++) {
		const struct syntax *lane = value_behind(&r->values, lanes.items[i]);

		if (lane->kind != SYNTAX_CONDITIONAL || !values_reach(&r->values, lane, spot) ||
		    (i && !values_same(&r->values, ret->condition, lane->first)))
			return false;
		ret->condition = lane->first;
		ret->arms[0][i] = syntax_child(lane, 1);
		ret->arms[1][i] = syntax_child(lane, 2);
	}
	return true;
}

static bool are_computed_together(struct restorer *r, struct lanes lanes, struct spot spot)
{
	struct variables variables;
	struct choice choice;
	struct match *match = workshop_new(r->shop, struct match, 1);
	bool are_variables = find_variables(r, lanes, &variables);

	if ((are_variables && find_pack(&variables, lanes.type)) ||
	    restore_find(r, match, compose(r->shop, lanes), spot))
		return true;
	if (find_choice(r, lanes, spot, &choice))
		return lanes_belong_together(r, (struct lanes){ lanes.type, choice.arms[0] },
		                             spot) ||
		       lanes_belong_together(r, (struct lanes){ lanes.type, choice.arms[1] }, spot);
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
		if (lanes_belong_together(r, (struct lanes){ lanes.type, edges[i].values },
		                          (struct spot){ edges[i].last.block, NULL }))
			return true;
	return false;
}

bool lanes_belong_together(struct restorer *r, struct lanes lanes, struct spot spot)
{
	struct whole whole;

	if (find_whole(r, lanes, spot, &whole))
		return true;
	if (!lanes_are_complete(r->shop, lanes) || !struct_is_vector(r->shop, lanes.type) ||
	    r->probe_depth == PROBE_DEPTH_LIMIT || r->probes_left-- <= 0)
		return false;
	r->probe_depth++;
	bool belong = are_computed_together(r, lanes, spot);

	r->probe_depth--;
	return belong;
}

struct syntax *lanes_as_struct(struct restorer *r, struct lanes lanes, struct spot spot)
{
	struct whole whole;

	if (find_whole(r, lanes, spot, &whole))
		return take_whole(r, &whole);
	if (!lanes_are_complete(r->shop, lanes))
		workshop_give_up(r->shop);
	return compose(r->shop, lanes);
}

/* Lanes that have variables may be used again, so their struct gets one too. */
static struct variable *pack_variables(struct restorer *r, const struct syntax *composed,
                                       struct lanes lanes)
{
	struct variables variables;

	if (!find_variables(r, lanes, &variables))
		return NULL;
	struct variable *variable = find_pack(&variables, lanes.type);
	struct match *match = variable ? NULL : workshop_new(r->shop, struct match, 1);
	struct spot home = variables.home;
	struct spot next = spot_after(home);

	if (variable)
		return variable;
	if (!restore_find(r, match, composed, next) || match->taken_count)
		return are_set_together(&variables) ? merge(r, &variables, lanes.type) : NULL;
	const struct definition *made =
		values_define_after(&r->values, home, restore_call(r, match, next));

	add_pack(r, &variables, made->variable);
	SYNTAX_EACH (argument, spot_value(made->home))
		restore_expression(r, argument, made->home);
	return made->variable;
}

static struct syntax *as_one_value(struct restorer *r, const struct syntax *composed,
                                   struct spot spot)
{
	struct workshop *shop = r->shop;
	const struct syntax *items[LANE_LIMIT] = { 0 };
	struct lanes lanes = { composed->type, items };
	struct whole whole;
	struct choice choice;
	unsigned count = 0;

	for (const struct syntax *member = composed->first; member && count < LANE_LIMIT;
	     member = member->next)
		items[count++] = member->first;
	if (!lanes_are_complete(shop, lanes))
		return NULL;
	if (find_whole(r, lanes, spot, &whole))
		return take_whole(r, &whole);
	struct variable *variable =
		struct_is_vector(shop, lanes.type) ? pack_variables(r, composed, lanes) : NULL;

	if (variable)
		return syntax_variable(shop, variable);
	struct match *match = workshop_new(shop, struct match, 1);

	if (restore_find(r, match, composed, spot) && !match->taken_count)
		return restore_call(r, match, spot);
	if (count == 1 || !find_choice(r, lanes, spot, &choice))
		return NULL;
	return syntax_conditional(shop, syntax_copy(shop, choice.condition),
	                          compose(shop, (struct lanes){ lanes.type, choice.arms[0] }),
	                          compose(shop, (struct lanes){ lanes.type, choice.arms[1] }));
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

	if (own->owner->row == composed->type->row &&
	    managed_method_is(r->shop->game, own, ".ctor"))
		return NULL;
	const struct pattern_list *list =
		patterns_of_type(r->shop->game, composed->type->row, PATTERNS_CONSTRUCTORS);
	struct match *match = list->count ? workshop_new(r->shop, struct match, 1) : NULL;

	for (uint32_t i = 0; i < list->count; i++)
		if (list->items[i]->result->kind == SYNTAX_COMPOSE &&
		    match_value(match, &r->values, list->items[i], composed, spot) &&
		    !match->taken_count && has_whole_arguments(match) && match_method(match) &&
		    restore_arguments_fit(r, match, spot))
			return restore_call(r, match, spot);
	return NULL;
}

void struct_restore(struct restorer *r, struct syntax *composed, struct spot spot)
{
	struct syntax *value = as_one_value(r, composed, spot);

	if (value || (value = as_constructed(r, composed, spot)))
		values_replace(&r->values, composed, value);
}
