/* Methods of Unity whose own code is not what their callers got. These go by their names. */
#include "code/decompile/inlined/restorer.h"

#include "code/ir/evaluate.h"
#include "game/types/definition.h"

#include <stdio.h>

enum {
	METHOD_LIMIT = 256,
	NAME_SIZE = 32,
};

static const float degree = 0.017453292F;
static const float radian = 57.29578F;

/* The static method with that many parameters, all of one type. */
static const struct managed_method *find_method(const struct workshop *shop, uint32_t owner,
                                                const char *name, const struct managed_type *type,
                                                uint32_t count)
{
	const struct metadata *metadata = shop->game->metadata;

	for (uint32_t i = 0;
	     i < MINIMUM(member_count(metadata, MEMBER_METHOD, owner), METHOD_LIMIT); i++) {
		uint32_t row = member_at(metadata, MEMBER_METHOD, owner, i);
		const struct managed_method *method =
			span_is(member_name(metadata, MEMBER_METHOD, row), name)
				? managed_method_of(shop->game, row, MANAGED_NO_SCOPE)
				: NULL;

		if (method && method->is_static && method->parameter_count == count &&
		    method->parameters[0] == type && method->parameters[count - 1] == type)
			return method;
	}
	return NULL;
}

/* A double that is a float; NULL if it is none. */
static struct syntax *as_float(struct restorer *r, const struct syntax *node)
{
	const struct managed_type *type = r->shop->primitives[TYPE_FLOAT];

	node = value_behind(&r->values, node);
	if (node->kind == SYNTAX_CAST && node->first->type == type)
		return syntax_copy(r->shop, node->first);
	double real = ir_real_of((struct ir_number){ node->number, 8 });
	struct ir_number narrow = { ir_bits_of(real, 4), 4 };

	return node->kind == SYNTAX_CONSTANT && ir_real_of(narrow) == real
	               ? syntax_constant(r->shop, type, narrow.bits)
	               : NULL;
}

struct syntax *engine_mathf_call(struct restorer *r, const struct syntax *node)
{
	static const char prefix[] = "Math.";
	const struct managed_type *real = r->shop->primitives[TYPE_FLOAT];
	bool is_whole = node->type == r->shop->primitives[TYPE_INT];
	char full_name[NAME_SIZE];

	if (!r->has_mathf || node->kind != SYNTAX_CAST || (!is_whole && node->type != real))
		return NULL;
	const struct syntax *function = value_behind(&r->values, node->first);

	if (is_whole && function->kind == SYNTAX_CAST && function->type == real)
		function = value_behind(&r->values, function->first);
	if (function->kind != SYNTAX_FUNCTION || function->type->code != TYPE_DOUBLE ||
	    !span_starts_with(span_of(function->text), prefix))
		return NULL;
	const char *name = function->text + strlen(prefix);
	const struct syntax *second = function->first->next;

	snprintf(full_name, sizeof(full_name), "%s%s", strcmp(name, "Ceiling") ? name : "Ceil",
	         is_whole ? "ToInt" : "");
	const struct managed_method *method = find_method(
		r->shop, engine_type(r->shop->game, ENGINE_MATHF), full_name, real, second ? 2 : 1);
	struct syntax *a = method ? as_float(r, function->first) : NULL;
	struct syntax *b = a && second ? as_float(r, second) : NULL;

	if (!a || (second && !b) || method->result != node->type)
		return NULL;
	struct syntax *call = syntax_call(r->shop, method, a, b);

	call->flags = FLAG_PURE | FLAG_ARITHMETIC;
	return call;
}

static const struct syntax *in_degrees(struct restorer *r, const struct syntax *radians)
{
	uint64_t factor = ir_bits_of(degree, 4);

	radians = value_behind(&r->values, radians);
	if (radians->kind == SYNTAX_CONSTANT)
		return match_quotient(r->shop, radians, factor);
	return syntax_is_operator(radians, OPERATOR_MULTIPLY) &&
	                       syntax_is_number(radians->first->next, factor)
	               ? radians->first
	               : NULL;
}

static bool restore_euler(struct restorer *r, struct syntax *call, struct spot spot)
{
	struct workshop *shop = r->shop;
	const struct managed_type *real = shop->primitives[TYPE_FLOAT];
	const struct syntax *angles[LANE_LIMIT] = { 0 };
	const struct syntax *radians = value_behind(&r->values, call->first);
	struct struct_lanes lanes;

	for (unsigned i = 0; i < 3; i++) {
		if (syntax_is_number(radians, 0))
			angles[i] = syntax_constant(shop, real, 0);
		else if (radians->kind == SYNTAX_COMPOSE && syntax_child(radians, i))
			angles[i] = in_degrees(r, syntax_child(radians, i)->first);
		if (!angles[i] || angles[i]->type != real)
			return false;
	}
	lanes_set(shop, &lanes, radians->type, angles);
	uint32_t owner = call->method->owner->row;
	const struct managed_method *of_angles = find_method(shop, owner, "Euler", real, 3);
	const struct managed_method *of_vector = find_method(shop, owner, "Euler", lanes.type, 1);
	struct syntax *euler;

	r->probes_left = PROBE_LIMIT;
	if (of_vector && lanes_are_complete(&lanes) &&
	    (!of_angles || lanes_belong_together(r, &lanes, spot))) {
		euler = syntax_call(shop, of_vector, lanes_as_struct(r, &lanes, spot), NULL);
	} else if (of_angles) {
		euler = syntax_call(shop, of_angles, NULL, NULL);
		for (unsigned i = 0; i < 3; i++)
			syntax_append(euler, syntax_copy(shop, angles[i]));
	} else {
		return false;
	}
	values_replace(&r->values, call, syntax_convert(shop, euler, call->type));
	return true;
}

/* Internal_MakePositive(Internal_ToEulerRad(rotation) * 57.29578f) */
static bool restore_euler_angles(struct restorer *r, struct syntax *call, struct spot spot)
{
	struct workshop *shop = r->shop;
	const struct syntax *degrees = value_behind(&r->values, call->first);
	const struct syntax *angles[LANE_LIMIT] = { 0 };
	struct struct_lanes lanes;
	struct whole whole;

	for (unsigned i = 0; i < 3 && degrees->kind == SYNTAX_COMPOSE && syntax_child(degrees, i);
	     i++) {
		const struct syntax *product =
			value_behind(&r->values, syntax_child(degrees, i)->first);

		if (syntax_is_operator(product, OPERATOR_MULTIPLY) &&
		    syntax_is_number(product->first->next, ir_bits_of(radian, 4)))
			angles[i] = product->first;
	}
	lanes_set(shop, &lanes, degrees->type, angles);
	if (!lanes_are_complete(&lanes) || !whole_find(&r->values, &lanes, spot, &whole))
		return false;
	const struct definition *radians = definition_with(&r->values, whole.value, ORIGIN_EFFECT);
	struct syntax *inner = radians && syntax_assigned(radians->home.statement)
	                               ? spot_value(radians->home)
	                               : NULL;
	const struct managed_method *getter = managed_method_of(
		shop->game,
		definition_find_method(shop->game, call->method->owner->row, "get_eulerAngles"),
		MANAGED_NO_SCOPE);

	if (!inner || !syntax_calls(shop, inner, "Quaternion", "Internal_ToEulerRad") ||
	    !inner->first || !getter || getter->is_static || getter->parameter_count ||
	    getter->result != call->type || inner->first->type != getter->owner)
		return false;
	struct syntax *angle = syntax_call(shop, getter, syntax_copy(shop, inner->first), NULL);

	/* Both only compute, so the first goes once nothing reads its result. */
	angle->flags = inner->flags = FLAG_PURE | FLAG_ARITHMETIC;
	values_replace(&r->values, call, angle);
	return true;
}

/* The build's copy of each has often taken in the private method that its callers still call. */
bool engine_restore_angles(struct restorer *r, struct spot spot)
{
	struct syntax *call = syntax_assigned(spot.statement) ? spot_value(spot) : spot.statement;
	const struct game *game = r->shop->game;

	if (call->kind != SYNTAX_CALL || !call->method->is_static || !call->first ||
	    call->method->owner->row != engine_type(game, ENGINE_QUATERNION) ||
	    call->method->owner == r->shop->method->owner)
		return false;
	if (managed_method_is(game, call->method, "Internal_FromEulerRad"))
		return restore_euler(r, call, spot);
	return managed_method_is(game, call->method, "Internal_MakePositive") &&
	       restore_euler_angles(r, call, spot);
}
