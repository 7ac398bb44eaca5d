#include "code/decompile/inlined/values.h"

enum {
	MARK_GAP = 64, /* between statements, so that others fit in */
	SUMMARY_DEPTH_LIMIT = 24,
	SAME_DEPTH_LIMIT = 8,
	COPY_LIMIT = 32,
};

struct definition *definition_of(struct values *values, const struct variable *variable)
{
	if (variable->number >= values->room) {
		uint32_t room = 2 * (uint32_t)values->shop->variables.count;
		struct definition **all = workshop_new(values->shop, struct definition *, room);

		for (uint32_t i = 0; i < values->room; i++)
			all[i] = values->definitions[i];
		values->definitions = all;
		values->room = room;
	}
	struct definition **known = &values->definitions[variable->number];

	if (!*known) {
		*known = workshop_new(values->shop, struct definition, 1);
		(*known)->variable = values->shop->variables.items[variable->number];
		(*known)->home =
			(struct spot){ values->graph->entry, values->graph->entry->statements };
	}
	return *known;
}

struct definition *definition_with(struct values *values, const struct syntax *node,
                                   enum origin origin)
{
	struct definition *definition =
		node->kind == SYNTAX_VARIABLE ? definition_of(values, node->variable) : NULL;

	return definition && definition->origin == origin ? definition : NULL;
}

static uint32_t position_of(struct spot spot)
{
	return spot.statement ? spot.statement->mark : UINT32_MAX;
}

struct spot spot_before(struct workshop *shop, struct spot spot)
{
	struct syntax *before = spot.block->statements;
	unsigned count = 0;

	for (struct syntax *next = before->first; next != spot.statement;
	     next = next->next, count++)
		before = next;
	workshop_spend(shop, count / 8);
	return (struct spot){ spot.block, before };
}

bool spot_precedes(struct spot one, struct spot other)
{
	return one.block == other.block ? position_of(one) < position_of(other)
	                                : graph_dominates(one.block, other.block);
}

bool values_reach(struct values *values, const struct syntax *node, struct spot spot)
{
	bool reaches = true;

	if (node->kind == SYNTAX_VARIABLE) {
		const struct definition *definition = definition_of(values, node->variable);

		workshop_spend(values->shop, 1 + spot.block->order / 64);
		return definition->origin == ORIGIN_GIVEN ||
		       (definition->origin != ORIGIN_UNSTABLE &&
		        spot_precedes(definition->home, spot));
	}
	workshop_enter(values->shop);
	for (node = node->first; node && reaches; node = node->next)
		reaches = values_reach(values, node, spot);
	workshop_leave(values->shop);
	return reaches;
}

static void number_statements(struct workshop *shop, struct graph_block *block)
{
	uint32_t mark = block->statements->mark = 0;

	SYNTAX_EACH (statement, block->statements) {
		workshop_spend(shop, 1);
		statement->mark = mark += MARK_GAP;
	}
}

static void add_setting(struct values *values, struct definition *definition, struct spot spot)
{
	struct setting *setting = workshop_new(values->shop, struct setting, 1);

	*setting = (struct setting){ spot, definition->settings };
	definition->settings = setting;
	definition->home = spot;
}

static void note_settings(struct values *values, const struct syntax *node, struct spot spot)
{
	const struct syntax *changed = syntax_changed_place(node);
	const struct variable *variable = changed ? syntax_root(changed) : NULL;

	if (variable) {
		struct definition *definition = definition_of(values, variable);

		add_setting(values, definition, spot);
		definition->is_changed_in_place |= node != spot.statement || !syntax_assigned(node);
	}
	workshop_enter(values->shop);
	SYNTAX_EACH (child, node)
		if (child->first)
			note_settings(values, child, spot);
	workshop_leave(values->shop);
}

static bool is_read_only(const struct values *values, const struct syntax *node)
{
	const struct game *game = values->shop->game;

	while (node->kind == SYNTAX_FIELD && node->first && node->first->type->form == HELD_STRUCT)
		node = node->first;
	return node->kind == SYNTAX_FIELD && !node->first &&
	       field_at(game, node->field->row).type.flags & FIELD_READONLY &&
	       !managed_method_is(game, values->shop->method, ".cctor");
}

static bool is_carrier(const struct definition *definition)
{
	return definition->origin == ORIGIN_CHOICE && definition->home.block->is_loop_head;
}

/* ORIGIN_PURE, ORIGIN_LOAD or ORIGIN_EFFECT */
static enum origin origin_of_value(struct values *values, const struct syntax *node)
{
	struct effects effects = effects_of_node(node);
	enum origin origin = effects.reads ? ORIGIN_LOAD : ORIGIN_PURE;

	if (effects_are_visible(effects) || node->kind == SYNTAX_NEW_ARRAY ||
	    (node->kind == SYNTAX_CAST && node->type->form == HELD_OBJECT &&
	     node->first->type->form != HELD_OBJECT))
		return ORIGIN_EFFECT;
	if (effects.reads && is_read_only(values, node))
		return ORIGIN_PURE;
	if (node->kind == SYNTAX_VARIABLE && node->variable->role != VARIABLE_THIS) {
		const struct definition *source = definition_of(values, node->variable);

		return source->origin == ORIGIN_UNSTABLE || is_carrier(source) ? ORIGIN_EFFECT
		                                                               : ORIGIN_PURE;
	}
	workshop_enter(values->shop);
	SYNTAX_EACH (child, node) {
		enum origin inner = origin_of_value(values, child);

		origin = MAXIMUM(origin, inner);
	}
	workshop_leave(values->shop);
	return origin;
}

bool value_is_pure(struct values *values, const struct syntax *node)
{
	return origin_of_value(values, node) == ORIGIN_PURE;
}

static void classify_single(struct values *values, struct definition *definition)
{
	const struct syntax *value = spot_value(definition->home);

	if (value->kind == SYNTAX_VARIABLE && is_carrier(definition_of(values, value->variable)))
		definition->origin = ORIGIN_CARRIED;
	else
		definition->origin = origin_of_value(values, value);
}

static void classify_by_settings(struct values *values, struct definition *definition)
{
	const struct graph_block *last = definition->home.block;
	struct graph_block *join = last->exit == GRAPH_JUMP ? last->successors[0] : NULL;
	bool is_choice = join && definition->settings->next && !definition->is_changed_in_place;
	bool is_in_one_block = true;

	for (const struct setting *each = definition->settings; each; each = each->next) {
		const struct graph_block *block = each->spot.block;

		is_in_one_block &= block == last;
		is_choice &= block->exit == GRAPH_JUMP && block->successors[0] == join &&
		             (!each->next || each->next->spot.block != block);
	}
	if (definition->variable->role != VARIABLE_LOCAL) {
		definition->origin = ORIGIN_UNSTABLE;
	} else if (is_choice) {
		definition->origin = ORIGIN_CHOICE;
		definition->home = (struct spot){ join, join->statements };
		definition->next_choice = values->choices[join->order];
		values->choices[join->order] = definition;
	} else {
		definition->origin = is_in_one_block ? ORIGIN_EFFECT : ORIGIN_UNSTABLE;
	}
}

void values_survey(struct values *values, struct graph *graph)
{
	struct workshop *shop = graph->shop;

	*values =
		(struct values){ shop, graph,
		                 .choices = workshop_new(shop, struct definition *, graph->count) };
	graph_count(graph);
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];

		number_statements(shop, block);
		SYNTAX_EACH (statement, block->statements)
			note_settings(values, statement, (struct spot){ block, statement });
		if (block->value)
			note_settings(values, block->value, (struct spot){ block, NULL });
	}
	for (uint32_t i = 0; i < values->room; i++)
		if (values->definitions[i])
			classify_by_settings(values, values->definitions[i]);
	for (uint32_t i = 0; i < values->room; i++) {
		struct definition *definition = values->definitions[i];

		if (definition && definition->origin == ORIGIN_EFFECT &&
		    !definition->settings->next && !definition->is_changed_in_place)
			classify_single(values, definition);
	}
}

static struct syntax *look_through(struct values *values, const struct syntax *node,
                                   bool takes_copies_only)
{
	const struct definition *definition;

	for (unsigned hops = 0;
	     hops < COPY_LIMIT && (definition = definition_with(values, node, ORIGIN_PURE));
	     hops++) {
		if (statement_is_erased(definition->home.statement) ||
		    (takes_copies_only && spot_value(definition->home)->kind != SYNTAX_VARIABLE))
			break;
		node = spot_value(definition->home);
	}
	return (struct syntax *)node;
}

struct syntax *value_behind(struct values *values, const struct syntax *node)
{
	return look_through(values, node, false);
}

struct syntax *value_uncopied(struct values *values, const struct syntax *node)
{
	return look_through(values, node, true);
}

static bool same_within(struct values *values, const struct syntax *a, const struct syntax *b,
                        unsigned depth)
{
	workshop_spend(values->shop, 1);
	a = value_behind(values, a);
	b = value_behind(values, b);
	if (a == b)
		return true;
	if (!depth || a->kind != b->kind || a->op != b->op || a->type != b->type ||
	    a->kind == SYNTAX_RAW ||
	    (a->kind == SYNTAX_FUNCTION ? strcmp(a->text, b->text) != 0 : a->number != b->number))
		return false;
	for (a = a->first, b = b->first; a && b && same_within(values, a, b, depth - 1);
	     a = a->next)
		b = b->next;
	return !a && !b;
}

bool values_same(struct values *values, const struct syntax *a, const struct syntax *b)
{
	return same_within(values, a, b, SAME_DEPTH_LIMIT);
}

static struct summary summary_within(struct values *values, const struct syntax *node,
                                     unsigned depth)
{
	struct summary all = { 0 };

	workshop_spend(values->shop, 1);
	if (node->kind == SYNTAX_VARIABLE) {
		struct definition *known = definition_of(values, node->variable);

		if (node->variable->role == VARIABLE_PARAMETER)
			return (struct summary){ 0, 1 + node->variable->position };
		if (known->is_summed_up || !known->settings || !depth)
			return known->summary;
		known->is_summed_up = true;
		if (known->origin != ORIGIN_EFFECT && known->origin != ORIGIN_UNSTABLE &&
		    !statement_is_erased(known->settings->spot.statement))
			known->summary = summary_within(values, spot_value(known->settings->spot),
			                                depth - 1);
		if (known->origin != ORIGIN_PURE)
			known->summary.age = (uint64_t)(known->home.block->order + 1) << 32 |
			                     position_of(known->home);
		return known->summary;
	}
	for (const struct syntax *child = node->first; child && depth; child = child->next) {
		struct summary inner = summary_within(values, child, depth - 1);

		all.lanes |= inner.lanes;
		all.age = MAXIMUM(all.age, inner.age);
	}
	if (node->kind == SYNTAX_FIELD)
		all.lanes = node->first && node->first->type->form == HELD_STRUCT
		                    ? (uint8_t)(1U << lane_of(node->field) % 8)
		                    : 0;
	return all;
}

struct summary value_summary(struct values *values, const struct syntax *node)
{
	return summary_within(values, node, SUMMARY_DEPTH_LIMIT);
}

struct spot values_add_after(struct values *values, struct spot spot, struct syntax *statement)
{
	struct workshop *shop = values->shop;
	struct syntax **link = spot.statement == spot.block->statements ? &spot.statement->first
	                                                                : &spot.statement->next;
	uint32_t gap = *link ? (*link)->mark - spot.statement->mark : MARK_GAP;

	statement->next = *link;
	statement->mark = spot.statement->mark + gap / 2;
	*link = statement;
	if (gap < 2)
		number_statements(shop, spot.block);
	syntax_count(shop, statement, 1);
	return (struct spot){ spot.block, statement };
}

struct spot values_set_after(struct values *values, struct spot spot, struct variable *variable,
                             struct syntax *value)
{
	spot = values_add_after(
		values, spot,
		syntax_assign(values->shop, syntax_variable(values->shop, variable), value));
	add_setting(values, definition_of(values, variable), spot);
	return spot;
}

struct definition *values_define_after(struct values *values, struct spot spot,
                                       struct syntax *value)
{
	struct variable *variable = variable_new(values->shop, value->type);
	struct definition *definition = definition_of(values, variable);

	values_set_after(values, spot, variable, value);
	classify_single(values, definition);
	return definition;
}

void values_replace(struct values *values, struct syntax *node, const struct syntax *content)
{
	uint32_t mark = node->mark;

	syntax_count(values->shop, content, 1);
	syntax_count(values->shop, node, -1);
	syntax_replace(node, content);
	node->mark = mark;
}

void values_erase(struct values *values, struct syntax *statement)
{
	values_replace(values, statement, &(struct syntax){ .kind = SYNTAX_BLOCK });
	values->has_erased = true;
}

bool values_erase_unread(struct values *values, struct syntax *statement)
{
	if (syntax_assigned(statement) && !statement->first->variable->reads &&
	    definition_with(values, statement->first, ORIGIN_PURE))
		values_erase(values, statement);
	return statement_is_erased(statement);
}

void values_settle_choice(struct values *values, struct definition *choice, struct syntax *value)
{
	for (const struct setting *each = choice->settings; each; each = each->next)
		if (!statement_is_erased(each->spot.statement) &&
		    !effects_are_visible(effects_of(values->shop, spot_value(each->spot))))
			values_erase(values, each->spot.statement);
	if (!value)
		return;
	choice->settings = NULL;
	choice->origin = ORIGIN_PURE;
	choice->variable->is_reassigned = false;
	values_set_after(values, choice->home, choice->variable, value);
}

static void put_aliases(struct values *values, struct syntax *node, struct spot spot)
{
	const struct syntax *alias = node->kind == SYNTAX_VARIABLE && node->variable
	                                     ? definition_of(values, node->variable)->alias
	                                     : NULL;

	if (alias && values_reach(values, alias, spot)) {
		syntax_replace(node, syntax_copy(values->shop, alias));
		return;
	}
	workshop_enter(values->shop);
	SYNTAX_EACH (child, node)
		if (child != node->first || !syntax_assigned(node))
			put_aliases(values, child, spot);
	workshop_leave(values->shop);
}

void values_sweep(struct values *values)
{
	for (uint32_t i = 0; i < values->graph->count; i++) {
		struct graph_block *block = values->graph->blocks[i];

		for (struct syntax **link = &block->statements->first; *link;)
			if (statement_is_erased(*link)) {
				*link = (*link)->next;
			} else {
				put_aliases(values, *link, (struct spot){ block, *link });
				link = &(*link)->next;
			}
		if (block->value)
			put_aliases(values, block->value, (struct spot){ block, NULL });
	}
}
