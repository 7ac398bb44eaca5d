#include "code/decompile/inlined/restorer.h"

#include "code/decompile/inlined/access.h"
#include "code/decompile/inlined/accessors.h"
#include "code/decompile/inlined/inlined.h"
#include "code/decompile/lowered/lowered.h"
#include "game/functions/function.h"
#include "game/managed/image_reach.h"

enum {
	/* No code is a pattern of this many forms by chance. */
	TELLING_SIZE = 36,
	DEPTH_OF_MATCH = 4,
};

static void add_source(struct restorer *r, uint32_t definition, bool is_arithmetic)
{
	unsigned at = 0;

	while (at < r->source_count && r->sources[at].definition != definition)
		at++;
	/* A type's own methods would be shown as calls of each other. */
	if (at == SOURCE_LIMIT || definition == NONE || definition == r->shop->method->owner->row)
		return;
	r->source_count = MAXIMUM(r->source_count, at + 1);
	r->sources[at].definition = definition;
	r->sources[at].is_arithmetic |= is_arithmetic;
	r->sources[at].patterns = patterns_of_type(r->shop->game, definition, PATTERNS_OTHERS);
}

static void add_mathf(struct restorer *r)
{
	const struct game *game = r->shop->game;
	uint32_t mathf = engine_type(game, ENGINE_MATHF);

	r->has_mathf =
		mathf != NONE && mathf != r->shop->method->owner->row &&
		image_reaches(game,
	                      member_image(game->metadata, MEMBER_METHOD, r->shop->method->row),
	                      member_owner(game->metadata, MEMBER_TYPE, mathf));
	if (r->has_mathf)
		add_source(r, mathf, true);
}

static bool has_accessor(const struct workshop *shop, const struct syntax *node, bool is_set)
{
	return node->kind == SYNTAX_FIELD && (is_set ? setter_of : getter_of)(shop, node->field);
}

static void find_sources(struct restorer *r, const struct syntax *node, bool is_set)
{
	struct workshop *shop = r->shop;
	const struct managed_type *hider = access_denied_by(shop, node);
	const struct managed_type *whole = node->kind == SYNTAX_COMPOSE ? node->type : NULL;

	if (hider && !has_accessor(shop, node, is_set))
		add_source(r, hider->row, false);
	if (node->kind == SYNTAX_FIELD && node->first)
		whole = node->first->type;
	if (whole && struct_is_vector(shop, whole)) {
		add_source(r, whole->row, true);
		if (whole->row == engine_type(shop->game, ENGINE_VECTOR3)) /* for its conversions */
			add_source(r, engine_type(shop->game, ENGINE_VECTOR2), true);
	}
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		find_sources(r, child, node->kind == SYNTAX_ASSIGN && child == node->first);
	workshop_leave(shop);
}

static void lanes_of(const struct match *match, const struct managed_method *method, unsigned slot,
                     struct struct_lanes *ret)
{
	lanes_set(match->values->shop, ret, slot_type(match->pattern, method, slot),
	          match->slots[slot].lanes);
}

static bool slot_is_together(struct restorer *r, const struct match *match, unsigned slot,
                             struct spot spot)
{
	struct struct_lanes lanes;

	lanes_of(match, match_method(match), slot, &lanes);
	return lanes_belong_together(r, &lanes, spot);
}

bool restore_arguments_fit(struct restorer *r, const struct match *match, struct spot spot)
{
	const struct pattern *pattern = match->pattern;
	const struct managed_method *method = match_method(match);
	bool makes_object = pattern->is_constructor && pattern->effects;

	for (unsigned slot = makes_object; method && slot < pattern->argument_count; slot++) {
		const struct syntax *whole = match->slots[slot].whole;
		struct struct_lanes lanes;

		lanes_of(match, method, slot, &lanes);
		for (unsigned i = 0; i < lanes.fields.count; i++)
			if (lanes.items[i] &&
			    (whole || !values_reach(&r->values, lanes.items[i], spot)))
				return false;
		if (!whole && !lanes_are_complete(&lanes) &&
		    !lanes_belong_together(r, &lanes, spot))
			return false;
		if (whole && (!values_reach(&r->values, whole, spot) ||
		              (!syntax_is_number(whole, 0) &&
		               !syntax_converts_implicitly(r->shop, whole->type, lanes.type))))
			return false;
	}
	return method;
}

struct syntax *restore_call(struct restorer *r, const struct match *match, struct spot spot)
{
	struct workshop *shop = r->shop;
	const struct pattern *pattern = match->pattern;
	const struct managed_method *method = match_method(match);
	struct syntax *call = syntax_call(shop, method, NULL, NULL);

	if (pattern->is_constructor) {
		call->kind = SYNTAX_NEW;
		call->type = method->owner;
	}
	if (!pattern->effects)
		call->flags = FLAG_PURE | (pattern->has_load ? 0 : FLAG_ARITHMETIC);
	for (unsigned slot = pattern->is_constructor && pattern->effects;
	     slot < pattern->argument_count; slot++) {
		const struct syntax *whole = match->slots[slot].whole;
		struct struct_lanes lanes;

		lanes_of(match, method, slot, &lanes);
		struct syntax *argument =
			whole ? syntax_convert(shop, syntax_copy(shop, whole), lanes.type)
			      : lanes_as_struct(r, &lanes, spot);

		syntax_append(call, slot + method->parameter_count < pattern->argument_count
		                            ? syntax_bare(argument)
		                            : argument);
	}
	return call;
}

static bool is_named(const struct restorer *r, const struct pattern *pattern, const char *prefix)
{
	return span_starts_with(
		member_name(r->shop->game->metadata, MEMBER_METHOD, pattern->method->row), prefix);
}

/* Code may be the same as a small method by chance. IL2CPP copies those that ask for it. */
static bool is_likely_copied(const struct restorer *r, const struct pattern *pattern)
{
	const struct game *game = r->shop->game;
	bool asks = metadata_cell(game->metadata, COL_METHOD_IMPL_FLAGS, pattern->method->row) &
	            METHOD_IMPL_AGGRESSIVE_INLINING;

	if (pattern->method->owner->row == engine_type(game, ENGINE_MATHF))
		return pattern->has_function ||
		       (pattern->has_choice && (asks || game_is_wasm(game)));
	if (!pattern->argument_count)
		return asks || game_is_wasm(game);
	return true;
}

static bool reads_well(struct restorer *r, const struct match *match, struct spot spot)
{
	const struct pattern *pattern = match->pattern;
	bool is_operator = is_named(r, pattern, "op_");
	unsigned together = 0, apart = 0, variables = 0;

	if (!is_likely_copied(r, pattern))
		return false;
	if (pattern->size >= TELLING_SIZE || !pattern->argument_count ||
	    pattern->method->owner->row == engine_type(r->shop->game, ENGINE_MATHF))
		return true;
	for (unsigned slot = 0; slot < pattern->argument_count; slot++) {
		const struct syntax *whole = match->slots[slot].whole;

		if (whole)
			variables += whole->kind != SYNTAX_CONSTANT;
		else if (slot_is_together(r, match, slot, spot))
			together++;
		else
			apart++;
	}
	if (!apart)
		return together;
	if (apart > 1 || !is_operator)
		return false;
	/* `position + new Vector3(a, b, c)`, and `new Vector3(a, b, c) * speed` */
	if (is_named(r, pattern, "op_Multiply") || is_named(r, pattern, "op_Division"))
		return variables;
	return together;
}

bool restore_find(struct restorer *r, struct match *ret, const struct syntax *node,
                  struct spot spot)
{
	const struct pattern *best = NULL;
	const struct pattern *tried = NULL;

	node = node->type ? lanes_of_choice(&r->values, node) : node;
	if (!r->probe_depth)
		r->probes_left = PROBE_LIMIT;
	for (const struct pattern_source *source = r->sources;
	     source < r->sources + r->source_count; source++) {
		workshop_spend(r->shop, 1 + source->patterns->count / 8);
		for (uint32_t i = 0; i < source->patterns->count; i++) {
			const struct pattern *pattern = source->patterns->items[i];

			if (best && pattern_rank(pattern) <= pattern_rank(best))
				break;
			if (pattern->effects || !match_may_start(pattern->result, node))
				continue;
			tried = pattern;
			if (!match_value(ret, &r->values, pattern, node, spot))
				continue;
			struct spot at = ret->taken_count ? ret->last : spot;

			if (restore_arguments_fit(r, ret, at) &&
			    (ret->hides_member || (source->is_arithmetic && !pattern->has_load &&
			                           reads_well(r, ret, at))))
				best = pattern;
		}
	}
	return best && (best == tried || match_value(ret, &r->values, best, node, spot));
}

void restore_children(struct restorer *r, struct syntax *node, struct spot spot)
{
	SYNTAX_EACH (child, node)
		restore_expression(r, child, spot);
}

/* A call that reads memory has to stand where the code read it. */
static void replace_by_call(struct restorer *r, const struct match *match, struct syntax *node,
                            struct spot spot)
{
	bool is_earlier = match->taken_count && match->last.statement != spot.statement;
	struct syntax *call = restore_call(r, match, is_earlier ? match->last : spot);

	call = syntax_convert(r->shop, call, node->type);
	if (is_earlier) {
		const struct definition *made = values_define_after(&r->values, match->last, call);

		restore_children(r, call, made->home);
		call = syntax_variable(r->shop, made->variable);
	}
	values_replace(&r->values, node, call);
}

static void restore_value(struct restorer *r, struct syntax *node, struct spot spot)
{
	struct match match;
	struct syntax *call;

	if (restore_find(r, &match, node, spot))
		replace_by_call(r, &match, node, spot);
	else if ((call = engine_mathf_call(r, node)))
		values_replace(&r->values, node, call);
}

void restore_expression(struct restorer *r, struct syntax *node, struct spot spot)
{
	if (!node->first)
		return;
	/* A match takes much room on the stack. */
	r->shop->depth += DEPTH_OF_MATCH;
	workshop_enter(r->shop);
	if (node->kind == SYNTAX_COMPOSE) {
		struct_restore(r, node, spot);
	} else {
		if (node->kind < SYNTAX_ASSIGN)
			restore_value(r, node, spot);
		restore_children(r, node, spot);
	}
	workshop_leave(r->shop);
	r->shop->depth -= DEPTH_OF_MATCH;
}

static void restore_choice(struct restorer *r, struct definition *choice)
{
	struct variable *variable = choice->variable;
	struct spot start = spot_after(choice->home);
	struct match match;

	if (variable->reads &&
	    (choice->alias || !restore_find(r, &match, syntax_variable(r->shop, variable), start) ||
	     match.taken_count))
		return;
	struct syntax *call = variable->reads ? restore_call(r, &match, start) : NULL;

	values_settle_choice(&r->values, choice, call);
	if (call)
		restore_children(r, call, choice->home);
}

/* From the end, so that each value is seen whole before its parts are changed. */
static void restore_block(struct restorer *r, struct graph_block *block)
{
	uint32_t count;
	struct syntax **statements = syntax_children(r->shop, block->statements, &count);

	if (block->value)
		restore_expression(r, block->value, (struct spot){ block, NULL });
	while (count--)
		if (!values_erase_unread(&r->values, statements[count]))
			restore_expression(r, statements[count],
			                   (struct spot){ block, statements[count] });
	for (struct definition *choice = r->values.choices[block->order]; choice;
	     choice = choice->next_choice)
		restore_choice(r, choice);
}

static void replace_effects(struct restorer *r, const struct match *match)
{
	struct workshop *shop = r->shop;
	const struct pattern *pattern = match->pattern;
	struct syntax *call = restore_call(r, match, match->last);
	bool is_chained = pattern->is_constructor && syntax_is_this(match->slots[0].whole);

	if (is_chained) {
		call->kind = SYNTAX_CALL;
		call->type = call->method->result;
		struct syntax *self = syntax_variable(shop, shop->self);

		self->next = call->first;
		call->first = self;
	} else if (pattern->result || pattern->is_constructor) {
		struct syntax *result = syntax_take(
			shop, match->slots[pattern->result ? pattern->result->slot : 0].whole);

		definition_of(&r->values, result->variable)->home = match->last;
		call = syntax_assign(shop, result, syntax_convert(shop, call, result->type));
	}
	if (pattern->is_constructor && !is_chained)
		values_erase(&r->values, match->start.statement);
	for (uint32_t i = 0; i < match->taken_count; i++)
		if (match->taken[i].is_effect)
			values_erase(&r->values, match->taken[i].spot.statement);
	values_replace(&r->values, match->last.statement, call);
	for (uint32_t i = match->waiting_count; i--;) {
		values_add_after(&r->values, match->last, syntax_take(shop, match->waiting[i]));
		values_erase(&r->values, match->waiting[i]);
	}
}

static bool has_struct_apart(struct restorer *r, const struct match *match)
{
	for (unsigned slot = 0; slot < match->pattern->argument_count; slot++)
		if (!match->slots[slot].whole && !slot_is_together(r, match, slot, match->last))
			return true;
	return false;
}

static bool try_effects(struct restorer *r, const struct pattern_list *list, struct spot spot,
                        const struct syntax *object)
{
	const struct pattern *second_best = NULL;
	struct match match;

	workshop_spend(r->shop, 1 + list->count / 8);
	r->probes_left = PROBE_LIMIT;
	for (uint32_t i = 0; i < list->count; i++) {
		const struct pattern *pattern = list->items[i];

		if (second_best && pattern->size < second_best->size)
			break;
		if (!pattern->effects ||
		    (!pattern->is_constructor && pattern->effects->kind != spot.statement->kind) ||
		    !match_effects(&match, &r->values, pattern, spot, object) ||
		    !(match.hides_member || pattern->is_constructor) ||
		    !restore_arguments_fit(r, &match, match.last))
			continue;
		if (!has_struct_apart(r, &match)) {
			replace_effects(r, &match);
			return true;
		}
		second_best = second_best ? second_best : pattern;
	}
	if (!second_best || !match_effects(&match, &r->values, second_best, spot, object))
		return false;
	replace_effects(r, &match);
	return true;
}

static bool allocates_only(const struct syntax *statement)
{
	const struct syntax *value = syntax_assigned(statement) ? statement->first->next : NULL;

	return syntax_is(value, SYNTAX_NEW) && !value->method && value->type->form == HELD_OBJECT;
}

static bool restore_effects(struct restorer *r, struct spot spot)
{
	if (allocates_only(spot.statement) &&
	    try_effects(r,
	                patterns_of_type(r->shop->game, spot_value(spot)->type->row,
	                                 PATTERNS_CONSTRUCTORS),
	                spot, spot.statement->first))
		return true;
	if (syntax_assigned(spot.statement) &&
	    !definition_with(&r->values, spot.statement->first, ORIGIN_EFFECT))
		return false;
	for (unsigned i = 0; i < r->source_count; i++)
		if (try_effects(r, r->sources[i].patterns, spot, NULL))
			return true;
	return engine_restore_angles(r, spot);
}

/* A constructor that calls none of its own class or its base has had one of them copied in. */
static bool restore_base_constructor(struct restorer *r)
{
	struct workshop *shop = r->shop;
	const struct graph *graph = r->values.graph;
	const struct managed_type *base = managed_base(shop->game, shop->method->owner);

	if (!shop->self || shop->self->type->form != HELD_OBJECT || !base ||
	    base->code == TYPE_OBJECT || !graph->entry->statements->first ||
	    !managed_method_is(shop->game, shop->method, ".ctor"))
		return false;
	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			if (syntax_calls(shop, statement, NULL, ".ctor") &&
			    syntax_is_this(statement->first) &&
			    (statement->method->owner->row == base->row ||
			     statement->method->owner->row == shop->self->type->row))
				return false;
	return try_effects(r, patterns_of_type(shop->game, base->row, PATTERNS_CONSTRUCTORS),
	                   (struct spot){ graph->entry, graph->entry->statements->first },
	                   syntax_variable(shop, shop->self));
}

static bool restore_outcome(struct restorer *r, struct graph_block *block)
{
	struct spot end = { block, NULL };
	struct outcome outcome;
	struct match match;

	if (!outcome_find(&r->values, block, &outcome) ||
	    !restore_find(r, &match, outcome.value, end) || match.taken_count)
		return false;
	outcome_replace(&r->values, &outcome, restore_call(r, &match, end));
	return true;
}

void inlined_restore(struct graph *graph)
{
	struct restorer r = { graph->shop, .source_count = 0 };

	lowered_restore_values(&r.values, graph);
	bool has_changed = restore_base_constructor(&r);

	add_mathf(&r);
	for (uint32_t i = 0; i < graph->count; i++) {
		find_sources(&r, graph->blocks[i]->statements, false);
		if (graph->blocks[i]->value)
			find_sources(&r, graph->blocks[i]->value, false);
	}
	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			has_changed |=
				restore_effects(&r, (struct spot){ graph->blocks[i], statement });
	for (uint32_t i = 0; r.source_count && i < graph->count; i++)
		has_changed |= restore_outcome(&r, graph->blocks[i]);
	if (has_changed) {
		values_sweep(&r.values);
		graph_order(graph);
		values_survey(&r.values, graph);
	}
	for (uint32_t i = graph->count; i--;)
		restore_block(&r, graph->blocks[i]);
	values_sweep(&r.values);
}
