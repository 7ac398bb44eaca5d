/* The blocks, their exits and their phis. */
#include "code/decompile/handlers/handlers.h"
#include "code/decompile/translate/translator.h"

struct node_state *state_of(struct translator *t, ir_ref node)
{
	if (node >= t->state_count) {
		uint32_t count = 2 * (uint32_t)t->routine->nodes.count;
		struct node_state **states = workshop_new(t->shop, struct node_state *, count);

		for (uint32_t i = 0; i < t->state_count; i++)
			states[i] = t->states[i];
		t->states = states;
		t->state_count = count;
	}
	if (!t->states[node])
		t->states[node] = workshop_new(t->shop, struct node_state, 1);
	return t->states[node];
}

struct variable *rendition_find(struct translator *t, ir_ref node, uint32_t offset,
                                const struct managed_type *type)
{
	for (const struct rendition *known = state_of(t, node)->renditions; known;
	     known = known->next) {
		workshop_spend(t->shop, 1);
		if (known->offset == offset && (!type || known->type == type) && !known->from)
			return known->variable;
	}
	return NULL;
}

struct variable *rendition_add(struct translator *t, ir_ref node, uint32_t offset,
                               const struct managed_type *type)
{
	struct rendition *rendition = workshop_new(t->shop, struct rendition, 1);
	struct node_state *state = state_of(t, node);

	*rendition = (struct rendition){ type, offset, variable_new(t->shop, type), NULL,
		                         state->renditions };
	state->renditions = rendition;
	return rendition->variable;
}

void statement_add(struct translator *t, ir_ref effect, struct syntax *statement)
{
	struct node_state *state = state_of(t, effect);

	if (!state->statements)
		state->statements = syntax_block(t->shop, NULL);
	syntax_append(state->statements, statement);
}

static struct graph_block *entry_of(const struct translator *t, const struct node *phi,
                                    uint32_t position)
{
	return t->edges[t->routine->entries.items
	                        [t->routine->blocks.items[phi->block].entries.first + position]];
}

bool phi_has_value(struct translator *t, const struct node *phi, uint32_t position)
{
	return entry_of(t, phi, position) &&
	       node_of(t, routine_list(t->routine, phi->b).items[position])->code != NODE_UNDEFINED;
}

struct syntax *phi_part(struct translator *t, ir_ref node, enum phi_part part,
                        const struct managed_type *type)
{
	struct variable *variable = rendition_find(t, node, part, type);

	if (!variable) {
		struct pending_phi *pending = workshop_new(t->shop, struct pending_phi, 1);

		variable = rendition_add(t, node, part, type);
		variable->is_reassigned =
			!t->routine->blocks.items[node_of(t, node)->block].closes_loop;
		*pending = (struct pending_phi){ node, part, variable, t->phis };
		t->phis = pending;
	}
	return syntax_variable(t->shop, variable);
}

ir_ref phi_resolve(struct translator *t, ir_ref node)
{
	while (node_of(t, node)->code == NODE_PHI) {
		struct ir_list values = routine_list(t->routine, node_of(t, node)->b);
		ir_ref only = IR_NONE;

		workshop_spend(t->shop, 1 + values.count);
		for (uint32_t i = 0; i < values.count; i++) {
			ir_ref value = values.items[i];

			if (!phi_has_value(t, node_of(t, node), i) || value == node)
				continue;
			if (only != IR_NONE && !analysis_is_same(t->analysis, only, value))
				return node;
			only = value;
		}
		if (only == IR_NONE)
			return 0;
		node = only;
	}
	return node == IR_NONE ? 0 : node;
}

static bool is_taken(struct translator *t, const struct block *block, uint32_t position,
                     uint32_t passing)
{
	return t->routine->edges.items[block->edges.first + position].is_live &&
	       (passing == NONE || position == passing || t->routine->has_handlers);
}

/* Each edge has a block of its own, for the values that it gives to phis. */
static void make_edges(struct translator *t, uint32_t number)
{
	const struct block *block = &t->routine->blocks.items[number];
	struct graph_block *from = t->blocks[number];
	uint32_t passing = NONE;
	uint32_t count = 0;

	if (block->exit == EXIT_BRANCH &&
	    (guard_edge(t, block) != NONE || !check_find(t, block, &passing)))
		passing = NONE;
	from->mark = passing;
	graph_set_exit(t->graph, from, GRAPH_END, block->edges.count);
	for (uint32_t i = 0; i < block->edges.count; i++) {
		uint32_t to = t->routine->edges.items[block->edges.first + i].to;

		if (!is_taken(t, block, i, passing))
			continue;
		if (!t->blocks[to])
			t->blocks[to] = graph_add_block(t->graph);
		t->edges[block->edges.first + i] = from->successors[count++] =
			graph_add_block(t->graph);
		graph_set_jump(t->graph, from->successors[count - 1], t->blocks[to]);
	}
	from->successor_count = count;
	if (count)
		from->exit = block->exit == EXIT_SWITCH ? GRAPH_SWITCH
		             : count == 1               ? GRAPH_JUMP
		                                        : GRAPH_BRANCH;
}

/* Compilers subtract the lowest case from the value. */
static void translate_switch(struct translator *t, const struct block *block)
{
	struct graph_block *from = t->block;
	ir_ref index = phi_resolve(t, block->value);
	uint64_t first = 0;

	if (node_of(t, index)->code == IR_ADD &&
	    node_of(t, node_of(t, index)->b)->code == IR_CONSTANT) {
		first = -node_of(t, node_of(t, index)->b)->number;
		index = node_of(t, index)->a;
	}
	from->value = syntax_bare(value_as(t, index, NULL));
	if (from->value->type->form != HELD_INTEGER || from->value->type->code == TYPE_BOOL ||
	    from->successor_count + first > ir_mask(managed_size(t->game, from->value->type)) / 2)
		from->value = value_as(t, index, integer_type(t, node_of(t, index)->size, true));
	from->cases = workshop_new(t->shop, struct syntax *, from->successor_count);
	for (uint32_t i = 0; i + 1 < from->successor_count; i++)
		from->cases[i] = syntax_constant(t->shop, from->value->type, first + i);
}

struct syntax *ending_of(struct translator *t, const struct block *block)
{
	const struct call *last = block_last_call(t->routine, block);
	const struct managed_type *result = t->shop->method->result;

	if (block->exit == EXIT_RETURN)
		return syntax_new(
			t->shop, SYNTAX_RETURN, NULL,
			block->value == IR_NONE ? NULL : value_as(t, block->value, result), NULL);
	if (block->is_unwinding)
		return syntax_new(t->shop, SYNTAX_THROW, NULL,
		                  raw_value(t, RAW_RESUME, NULL, NULL, NULL), NULL);
	if (last && syntax_is(syntax_last(state_of(t, last->node)->statements), SYNTAX_THROW))
		return NULL;
	/* The callee never returns. C# cannot know that, and wants the path ended. */
	if (last && last->method)
		return syntax_new(t->shop, SYNTAX_THROW, NULL,
		                  syntax_constant(t->shop, primitive(t, TYPE_OBJECT), 0), NULL);
	return syntax_new(
		t->shop, SYNTAX_THROW, NULL,
		raw_value(t, block->exit == EXIT_LOST && !last ? "lost" : "trap", NULL, NULL, NULL),
		NULL);
}

static void translate_block(struct translator *t, uint32_t number)
{
	const struct block *block = &t->routine->blocks.items[number];

	t->block = t->blocks[number];
	t->source_block = number;
	t->knowledge = block->knowledge;
	for (uint32_t i = 0; i < block->effects.count; i++)
		state_of(t, t->routine->effects.items[block->effects.first + i])->position = i;
	for (uint32_t i = 0; i < block->effects.count; i++) {
		ir_ref effect = t->routine->effects.items[block->effects.first + i];
		const struct node *node = node_of(t, effect);

		if (node->code == IR_STORE)
			store_translate(t, block, i);
		else if (node->code == IR_CALL)
			call_translate(t, effect);
		else if (node->code != IR_LOAD)
			statement_add(
				t, effect,
				raw_value(t, "instruction", NULL,
			                  node->a == IR_NONE ? NULL : value_as(t, node->a, NULL),
			                  NULL));
	}
	if (t->block->mark != NONE)
		check_translate(t, block, t->block->mark);
	if (t->routine->has_handlers && guard_translate(t, block, t->block->mark))
		return;
	if (t->block->exit == GRAPH_BRANCH)
		t->block->value = condition_of(t, block->value);
	else if (t->block->exit == GRAPH_SWITCH)
		translate_switch(t, block);
	else if (t->block->exit == GRAPH_END)
		t->block->value = ending_of(t, block);
}

/*
 * The values that an edge gives to a loop's phis may be made of those phis. So the edges set
 * variables of their own, which the head of the loop then copies.
 */
static void translate_phi(struct translator *t, const struct pending_phi *pending)
{
	const struct node *phi = node_of(t, pending->node);
	struct variable *carrier = pending->variable;
	struct workshop *shop = t->shop;

	pending->variable->is_phi = true;
	if (t->routine->blocks.items[phi->block].closes_loop) {
		carrier = variable_new(shop, carrier->type);
		carrier->is_reassigned = true;
		syntax_append(t->blocks[phi->block]->statements,
		              syntax_assign(shop, syntax_variable(shop, pending->variable),
		                            syntax_variable(shop, carrier)));
	}
	for (uint32_t i = 0; i < routine_list(t->routine, phi->b).count; i++) {
		ir_ref value = routine_list(t->routine, phi->b).items[i];
		uint32_t entry = t->routine->blocks.items[phi->block].entries.first + i;
		const struct edge *edge =
			&t->routine->edges.items[t->routine->entries.items[entry]];

		t->block = entry_of(t, phi, i);
		t->source_block = edge->from;
		t->knowledge = edge->knowledge;
		if (!phi_has_value(t, phi, i))
			continue;
		struct syntax *copy = syntax_assign(
			shop, syntax_variable(shop, carrier),
			pending->part ? cursor_part_on_edge(t, pending->node, i, pending->part)
				      : value_as(t, value, carrier->type));

		syntax_append(entry_of(t, phi, i)->statements, copy);
	}
}

static void assemble_block(struct translator *t, uint32_t number)
{
	const struct block *block = &t->routine->blocks.items[number];
	struct graph_block *made = t->blocks[number];
	struct syntax **end = &made->statements->first;

	for (uint32_t i = 0; i <= block->effects.count; i++) {
		while (*end)
			end = &(*end)->next;
		if (i < block->effects.count &&
		    state_of(t, t->routine->effects.items[block->effects.first + i])->statements)
			*end = state_of(t, t->routine->effects.items[block->effects.first + i])
			               ->statements->first;
	}
	if (made->exit == GRAPH_END) {
		*end = made->value;
		made->value = NULL;
	}
}

void translate_routine(struct graph *graph, struct analysis *analysis,
                       const struct routine *routine)
{
	struct workshop *shop = graph->shop;
	struct translator t = {
		.shop = shop,
		.game = shop->game,
		.analysis = analysis,
		.routine = routine,
		.graph = graph,
		.word = shop->game->binary->pointer_size,
		.blocks = workshop_new(shop, struct graph_block *, routine->blocks.count),
		.edges = workshop_new(shop, struct graph_block *, routine->edges.count),
	};

	graph->entry = t.blocks[0] = graph_add_block(graph);
	for (uint32_t i = 0; i < routine->blocks.count; i++)
		if (t.blocks[i])
			make_edges(&t, i);
	graph_order(graph);
	for (uint32_t i = 0; i < routine->blocks.count; i++)
		if (t.blocks[i])
			translate_block(&t, i);
	while (t.phis) {
		const struct pending_phi *next = t.phis;

		t.phis = next->next;
		translate_phi(&t, next);
	}
	for (uint32_t i = 0; i < routine->blocks.count; i++)
		if (t.blocks[i])
			assemble_block(&t, i);
	if (!analysis_is_within_budget(analysis))
		workshop_give_up(shop);
	if (routine->has_handlers)
		graph_order(graph);
	shared_values_place(graph);
	choices_of_address_undo(graph);
	if (routine->has_handlers)
		handlers_prepare(graph);
}
