#include "code/decompile/inlined/lanes.h"

enum {
	LOAD_DISTANCE_LIMIT = 96, /* statements */
	CHOICE_DEPTH_LIMIT = 3,
};

void fields_list(const struct workshop *shop, const struct managed_type *type, struct fields *ret)
{
	const struct managed_layout *layout =
		type->form == HELD_STRUCT ? managed_layout_of(shop->game, type, STORAGE_INSTANCE)
					  : NULL;
	const struct managed_field *field;

	ret->count = 0;
	if (!layout || layout->count > FIELD_LIMIT)
		return;
	for (; !layout->has_overlaps && ret->count < layout->count; ret->count++)
		ret->items[ret->count] = &layout->fields[ret->count];
	for (uint64_t at = 0;
	     layout->has_overlaps && ret->count < layout->count &&
	     (field = managed_field_from(shop->game, type, STORAGE_INSTANCE, at, 1));
	     at = (uint64_t)field->offset + field->size)
		ret->items[ret->count++] = field;
}

uint32_t fields_find(const struct fields *fields, const struct managed_field *field)
{
	for (uint32_t i = 0; i < fields->count; i++)
		if (fields->items[i]->row == field->row)
			return i;
	return FIELD_LIMIT;
}

bool struct_is_vector(const struct workshop *shop, const struct managed_type *type)
{
	struct fields fields;

	fields_list(shop, type, &fields);
	for (uint32_t i = 0; i < fields.count; i++)
		if (fields.items[i]->type != fields.items[0]->type)
			return false;
	return fields.count > 1 && fields.count <= LANE_LIMIT && !type->arguments &&
	       fields.items[0]->type->code >= TYPE_SBYTE &&
	       fields.items[0]->type->code <= TYPE_DOUBLE;
}

void lanes_set(const struct workshop *shop, struct struct_lanes *ret,
               const struct managed_type *type, const struct syntax *const *items)
{
	ret->type = type;
	fields_list(shop, type, &ret->fields);
	for (uint32_t i = 0; i < ret->fields.count; i++)
		ret->items[i] = i < LANE_LIMIT ? items[i] : NULL;
}

void lanes_of_composed(const struct workshop *shop, struct struct_lanes *ret,
                       const struct syntax *composed)
{
	const struct syntax *member = composed->first;

	ret->type = composed->type;
	fields_list(shop, ret->type, &ret->fields);
	for (uint32_t i = 0; i < ret->fields.count; i++) {
		bool is_listed = member && member->field == ret->fields.items[i];

		ret->items[i] = is_listed ? member->first : NULL;
		member = is_listed ? member->next : member;
	}
	if (member)
		ret->fields.count = 0;
}

bool lanes_are_complete(const struct struct_lanes *lanes)
{
	for (uint32_t i = 0; i < lanes->fields.count; i++)
		if (!lanes->items[i])
			return false;
	return lanes->fields.count;
}

struct syntax *lanes_compose(struct workshop *shop, const struct struct_lanes *lanes)
{
	struct syntax *composed = syntax_new(shop, SYNTAX_COMPOSE, lanes->type, NULL, NULL);

	for (uint32_t i = 0; i < lanes->fields.count; i++)
		syntax_append(composed, syntax_member(shop, lanes->fields.items[i],
		                                      syntax_copy(shop, lanes->items[i])));
	return composed;
}

static struct syntax *lane_in(struct values *values, const struct syntax *vector,
                              const struct managed_field *field, unsigned depth)
{
	struct workshop *shop = values->shop;
	const struct syntax *value = value_behind(values, vector);

	if (value->kind == SYNTAX_CONDITIONAL && depth)
		return syntax_conditional(
			shop, syntax_take(shop, value->first),
			lane_in(values, syntax_child(value, 1), field, depth - 1),
			lane_in(values, syntax_child(value, 2), field, depth - 1));
	if (syntax_is_number(value, 0))
		return syntax_constant(shop, field->type, 0);
	for (const struct syntax *member = value->kind == SYNTAX_COMPOSE ? value->first : NULL;
	     member; member = member->next)
		if (member->field == field)
			return syntax_take(shop, member->first);
	return syntax_field(shop, syntax_take(shop, vector), field);
}

const struct syntax *lanes_of_choice(struct values *values, const struct syntax *node)
{
	struct workshop *shop = values->shop;
	const struct syntax *choice =
		node->type->form == HELD_STRUCT ? value_gated(values, node) : node;
	struct fields fields;

	if (choice->kind != SYNTAX_CONDITIONAL || !struct_is_vector(shop, node->type))
		return node;
	struct syntax *composed = syntax_new(shop, SYNTAX_COMPOSE, node->type, NULL, NULL);

	fields_list(shop, node->type, &fields);
	for (uint32_t i = 0; i < fields.count; i++)
		syntax_append(composed, syntax_member(shop, fields.items[i],
		                                      lane_in(values, choice, fields.items[i],
		                                              CHOICE_DEPTH_LIMIT)));
	return composed;
}

static struct definition *load_of(struct values *values, const struct syntax *lane)
{
	return definition_with(values, value_behind(values, lane), ORIGIN_LOAD);
}

const struct syntax *lane_source(struct values *values, const struct syntax *lane,
                                 const struct managed_field *field)
{
	const struct definition *load = load_of(values, lane);

	lane = load ? spot_value(load->home) : value_behind(values, lane);
	return lane->kind == SYNTAX_FIELD && lane->field == field ? lane->first : NULL;
}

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

bool whole_find(struct values *values, const struct struct_lanes *lanes, struct spot spot,
                struct whole *ret)
{
	*ret = (struct whole){ 0 };
	for (uint32_t i = 0; i < lanes->fields.count; i++) {
		if (!lanes->items[i])
			continue;
		const struct syntax *source =
			lane_source(values, lanes->items[i], lanes->fields.items[i]);
		struct definition *load = ret->loads[i] = load_of(values, lanes->items[i]);

		if (!source)
			return false;
		if (!ret->value) {
			ret->value = source;
			ret->first = ret->last = load ? load->home : (struct spot){ 0 };
		} else if (ret->first.block != (load ? load->home.block : NULL) ||
		           !values_same(values, ret->value, source)) {
			return false;
		} else if (load && spot_precedes(load->home, ret->first)) {
			ret->value = source;
			ret->first = load->home;
		} else if (load && spot_precedes(ret->last, load->home)) {
			ret->last = load->home;
		}
	}
	if (!ret->first.block)
		return ret->value && values_reach(values, ret->value, spot);
	return spot_precedes(ret->first, spot) && is_undisturbed(values->shop, ret);
}

struct syntax *whole_take(struct values *values, const struct whole *whole)
{
	struct workshop *shop = values->shop;
	struct syntax *value = syntax_copy(shop, whole->value);

	if (!whole->first.block)
		return value;
	struct variable *loaded =
		values_define_after(values, spot_before(shop, whole->first), value)->variable;

	for (unsigned i = 0; i < FIELD_LIMIT; i++) {
		if (!whole->loads[i])
			continue;
		struct syntax *lane = spot_value(whole->loads[i]->home);

		values_replace(values, lane,
		               syntax_field(shop, syntax_variable(shop, loaded), lane->field));
		whole->loads[i]->origin = ORIGIN_PURE;
	}
	return syntax_variable(shop, loaded);
}
