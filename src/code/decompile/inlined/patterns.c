/* Turns the graph of a method into a pattern. */
#include "code/decompile/inlined/patterns.h"

#include "base/memory.h"
#include "code/decompile/decompile.h"
#include "code/decompile/lowered/lowered.h"
#include "code/decompile/steps.h"

enum {
	FORM_LIMIT = 400,
	BLOCK_LIMIT = 24,
	CODE_SIZE_LIMIT = 1024,
};

struct maker {
	struct values values;
	struct workshop *shop;
	uint32_t row;
	struct pattern *pattern; /* in the arena, with room for FORM_LIMIT */
	struct pattern *made;
	const struct variable *slots[PATTERN_SLOT_LIMIT];
	uint32_t used_slots;
	bool has_failed;
};

static bool is_effect(struct maker *m, const struct syntax *statement)
{
	if (statement->kind == SYNTAX_RETURN)
		return false;
	if (!syntax_assigned(statement))
		return true;
	enum origin origin = definition_of(&m->values, statement->first->variable)->origin;

	return origin != ORIGIN_PURE && origin != ORIGIN_LOAD && origin != ORIGIN_CHOICE;
}

/* Fails for a load of what a store since the last call may have changed. */
static uint8_t epoch_of(struct maker *m, struct spot spot, bool is_load)
{
	struct effects effects = effects_of(m->shop, spot.statement);
	bool is_disturbed = false;
	uint8_t epoch = 1;

	m->has_failed |= spot.block != m->values.graph->entry;
	for (const struct syntax *before = spot.block->statements->first; before != spot.statement;
	     before = before->next) {
		struct effects earlier = effects_of(m->shop, before);

		epoch += earlier.acts;
		is_disturbed = !earlier.acts && (is_disturbed || earlier.writes & effects.reads);
	}
	m->has_failed |= is_load && is_disturbed;
	return epoch;
}

static uint8_t slot_of(struct maker *m, const struct variable *variable, bool may_add)
{
	uint8_t slot = 0;

	while (slot < m->pattern->slot_count && m->slots[slot] != variable)
		slot++;
	if (slot == m->pattern->slot_count) {
		if (!may_add || slot == PATTERN_SLOT_LIMIT) {
			m->has_failed = true;
			return 0;
		}
		m->slots[m->pattern->slot_count++] = variable;
	}
	return slot;
}

static bool is_argument(struct maker *m, const struct syntax *node)
{
	return syntax_is(node, SYNTAX_VARIABLE) && node->variable->role != VARIABLE_LOCAL &&
	       slot_of(m, node->variable, false) < m->pattern->argument_count;
}

/* An object is the same under a cast that C# makes by itself. */
static const struct syntax *plain_value(struct maker *m, const struct syntax *node, uint8_t *epoch)
{
	for (unsigned hops = 0; hops < FORM_LIMIT; hops++) {
		const struct syntax *value = value_gated(&m->values, node);
		const struct definition *load = definition_with(&m->values, value, ORIGIN_LOAD);

		if (value->kind == SYNTAX_CAST && value->flags & FLAG_IMPLICIT &&
		    value->first->type->form == HELD_OBJECT) {
			value = value->first;
		} else if (load) {
			value = spot_value(load->home);
			if (syntax_root(value) != m->shop->self || !m->shop->self) {
				*epoch = epoch_of(m, load->home, true);
				m->pattern->has_load = true;
			}
		} else if (value == node) {
			break;
		}
		node = value;
	}
	return node;
}

static struct form *form_of(struct maker *m, const struct syntax *node, uint8_t epoch, bool is_set)
{
	struct pattern *pattern = m->pattern;

	m->has_failed |= pattern->size == FORM_LIMIT;
	if (m->has_failed)
		return pattern->forms;
	node = plain_value(m, node, &epoch);
	struct form *form = &pattern->forms[pattern->size++];
	const struct syntax *whole = node->kind == SYNTAX_FIELD && node->first && !is_set
	                                     ? plain_value(m, node->first, &(uint8_t){ 0 })
	                                     : NULL;
	const struct form **link = &form->first;

	*form = (struct form){
		node->kind, node->op, UINT8_MAX, 0, epoch, node->type, .number = node->number
	};
	if (whole && whole->type->form == HELD_STRUCT && is_argument(m, whole)) {
		form->kind = SYNTAX_VARIABLE;
		form->lanes = (uint8_t)(1U << lane_of(node->field) % 8);
		form->slot = slot_of(m, whole->variable, false);
	} else if (node->kind == SYNTAX_VARIABLE) {
		form->field = NULL;
		form->slot = slot_of(m, node->variable, is_set);
	}
	if (form->kind == SYNTAX_VARIABLE) {
		m->used_slots |= 1U << form->slot;
		return form;
	}
	m->has_failed |= node->kind == SYNTAX_RAW || node->kind > SYNTAX_ASSIGN;
	pattern->has_choice |= node->kind == SYNTAX_CONDITIONAL;
	pattern->has_function |= node->kind == SYNTAX_FUNCTION;
	SYNTAX_EACH (child, node) {
		struct form *inner = form_of(m, child, epoch, child == syntax_changed_place(node));

		if (m->has_failed)
			break;
		form->slot = MINIMUM(form->slot, inner->slot);
		form->lanes |= inner->lanes;
		*link = inner;
		link = &inner->next;
	}
	return form;
}

static bool is_on_every_path(const struct graph *graph, const struct graph_block *block)
{
	for (uint32_t i = 0; i < graph->count; i++)
		if (graph->blocks[i]->is_loop_head || (!graph->blocks[i]->successor_count &&
		                                       !graph_dominates(block, graph->blocks[i])))
			return false;
	return true;
}

/* Notes what a statement of a struct's constructor stores. False if it does anything else. */
static bool note_store(struct maker *m, const struct syntax *statement, struct struct_lanes *lanes)
{
	const struct syntax *place = statement->kind == SYNTAX_ASSIGN ? statement->first : NULL;

	if (syntax_is(place, SYNTAX_FIELD) && syntax_is_this(place->first)) {
		uint32_t at = fields_find(&lanes->fields, place->field);

		if (at < FIELD_LIMIT)
			lanes->items[at] = place->next;
		return at < FIELD_LIMIT;
	}
	if (!syntax_is_this(place))
		return false;
	const struct syntax *value = value_behind(&m->values, place->next);

	if (value->kind == SYNTAX_COMPOSE)
		lanes_of_composed(m->shop, lanes, value);
	for (uint32_t i = 0; syntax_is_number(value, 0) && i < lanes->fields.count; i++)
		lanes->items[i] = syntax_constant(m->shop, lanes->fields.items[i]->type, 0);
	return value->kind == SYNTAX_COMPOSE || syntax_is_number(value, 0);
}

static struct syntax *constructed_value(struct maker *m)
{
	struct struct_lanes lanes = { m->shop->method->owner, .items = { 0 } };

	fields_list(m->shop, lanes.type, &lanes.fields);
	for (uint32_t i = 0; i < m->values.graph->count; i++) {
		const struct graph_block *block = m->values.graph->blocks[i];

		SYNTAX_EACH (statement, block->statements)
			if (is_effect(m, statement) && (!is_on_every_path(m->values.graph, block) ||
			                                !note_store(m, statement, &lanes)))
				return NULL;
	}
	return lanes_are_complete(&lanes) ? lanes_compose(m->shop, &lanes) : NULL;
}

static void add_effects(struct maker *m)
{
	const struct graph *graph = m->values.graph;
	const struct form **link = &m->pattern->effects;
	unsigned count = 0;

	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements) {
			if (!is_effect(m, statement))
				continue;
			m->has_failed |= graph->count > 1 || ++count > PATTERN_EFFECT_LIMIT;
			if (m->has_failed)
				return;
			struct form *effect = form_of(
				m, statement,
				epoch_of(m, (struct spot){ graph->entry, statement }, false),
				false);

			*link = effect;
			link = &effect->next;
		}
}

static void fill(struct maker *m)
{
	struct workshop *shop = m->shop;
	const struct managed_method *method = shop->method;
	struct pattern *pattern = m->pattern;
	bool makes_struct = pattern->is_constructor && method->owner->form != HELD_OBJECT;
	const struct syntax *result = NULL;

	if (shop->self && !makes_struct)
		slot_of(m, shop->self, true);
	for (uint32_t i = 0; i < method->parameter_count; i++) {
		slot_of(m, shop->parameters[i], true);
		m->has_failed |= method->parameters[i]->code == TYPE_BYREF;
	}
	pattern->argument_count = pattern->slot_count;
	if (makes_struct) {
		result = constructed_value(m);
		m->has_failed |= !result;
	} else {
		add_effects(m);
		result = method->result->form == HELD_VOID ? NULL : values_returned(&m->values);
		m->has_failed |=
			!result && (method->result->form != HELD_VOID || !pattern->effects);
	}
	if (result)
		pattern->result = form_of(m, lanes_of_choice(&m->values, result), 0, false);
	if (result && pattern->effects)
		m->has_failed |= pattern->result->kind != SYNTAX_VARIABLE ||
		                 pattern->result->slot < pattern->argument_count;
	m->has_failed |= m->used_slots + 1 != 1U << pattern->slot_count;
}

static const struct form *moved(const struct maker *m, const struct form *form)
{
	return form ? m->made->forms + (form - m->pattern->forms) : NULL;
}

static void make(struct workshop *shop, void *context)
{
	struct maker *m = context;
	struct method_graph method;

	if (!method_translate_as_compiled(shop, m->row, CODE_SIZE_LIMIT, &method))
		return;
	lowered_restore_values(&m->values, &method.graph);
	if (method.graph.count > BLOCK_LIMIT)
		return;
	m->pattern =
		workshop_alloc(m->shop, 1, sizeof(*m->pattern) + FORM_LIMIT * sizeof(struct form));
	m->pattern->method = m->shop->method;
	m->pattern->is_constructor = managed_method_is(m->shop->game, m->shop->method, ".ctor");
	fill(m);
	size_t size = sizeof(*m->pattern) + m->pattern->size * sizeof(struct form);

	if (m->has_failed || !(m->made = memory_zeroed(1, size)))
		return;
	memcpy(m->made, m->pattern, size);
	m->made->effects = moved(m, m->made->effects);
	m->made->result = moved(m, m->made->result);
	for (uint32_t i = 0; i < m->made->size; i++) {
		m->made->forms[i].first = moved(m, m->made->forms[i].first);
		m->made->forms[i].next = moved(m, m->made->forms[i].next);
	}
}

struct pattern *pattern_make(const struct game *game, uint32_t method)
{
	struct decompiled scratch = { .shop.game = game };
	struct maker m = { .shop = &scratch.shop, .row = method };

	workshop_attempt(m.shop, make, &m);
	decompiled_deinit(&scratch);
	return m.made;
}
