/* A `switch` or a `?:` that only chooses constants is compiled to a load from a table of them. */
#include "code/decompile/flow/decisions.h"

#include "game/runtime/usage_slots.h"

enum {
	ENTRY_LIMIT = 512,
	LOAD_LIMIT = 8, /* in one block */
	GUARD_LIMIT = 4,
	GUARD_DISTANCE = 8,
	DEPTH_LIMIT = 16,
};

struct lookup {
	struct graph *graph;
	struct workshop *shop;
	struct probe probe;
	struct syntax *loads[LOAD_LIMIT]; /* the assignments, from the last to the first */
	unsigned load_count;
	struct guard {
		const struct syntax *test;
		bool holds;
	} guards[GUARD_LIMIT];
	unsigned guard_count;
};

static bool is_load(const struct syntax *node)
{
	return syntax_is(node, SYNTAX_RAW) && !strcmp(node->text, "load") &&
	       syntax_is(syntax_child(node, 1), SYNTAX_CONSTANT);
}

static bool address_of(const struct probe *probe, const struct syntax *load, uint64_t *ret)
{
	struct course base;

	if (!syntax_evaluate(probe, load->first, &base))
		return false;
	*ret = base.value + (uint64_t)syntax_integer(probe->shop, load->first->next);
	if (probe->shop->game->binary->pointer_size == 4)
		*ret &= UINT32_MAX;
	return true;
}

/* A table of strings holds the addresses of their slots. */
static bool knows_pointer(const struct probe *probe, const struct syntax *node, uint64_t *ret)
{
	const struct binary *binary = probe->shop->game->binary;
	struct probe plain = *probe;
	uint64_t address;

	plain.knows = NULL;
	if (!is_load(node) || managed_size(probe->shop->game, node->type) != binary->pointer_size ||
	    !address_of(&plain, node, &address))
		return false;
	*ret = binary_uint(binary, address, binary->pointer_size);
	return true;
}

static struct syntax *entry_of(struct lookup *l, const struct syntax *load)
{
	const struct game *game = l->shop->game;
	const struct managed_type *type = load->type;
	uint32_t size = managed_size(game, type);
	struct reference slot;
	uint64_t address;

	l->probe.knows = type->form == HELD_OBJECT ? knows_pointer : NULL;
	if (!address_of(&l->probe, load, &address))
		return NULL;
	bool is_slot = usage_slots_find(game, address, &slot);

	if (type->form == HELD_OBJECT && is_slot && slot.kind == REFERENCE_LITERAL) {
		struct syntax *literal = syntax_new(l->shop, SYNTAX_LITERAL,
		                                    l->shop->primitives[TYPE_STRING], NULL, NULL);

		literal->number = slot.index;
		return syntax_convert(l->shop, literal, type);
	}
	if (is_slot || (type->form != HELD_INTEGER && type->form != HELD_REAL) || !size ||
	    size > 8 || binary_bytes(game->binary, address).size < size ||
	    (binary_segment(game->binary, address)->writable && game->binary->cpu != CPU_WASM))
		return NULL;
	uint64_t bits = binary_uint(game->binary, address, size);

	/* An address is no number of the program's. */
	if (size == game->binary->pointer_size && usage_slots_find(game, bits, &slot))
		return NULL;
	return syntax_constant(l->shop, type, bits);
}

/* What an address is a multiple of. */
static const struct syntax *index_of(const struct lookup *l, const struct syntax *node)
{
	for (unsigned depth = 0; depth < DEPTH_LIMIT; depth++) {
		if (definition_of(l->probe.definitions, node))
			node = definition_of(l->probe.definitions, node);
		else if (is_load(node) || node->kind == SYNTAX_CAST ||
		         (node->kind == SYNTAX_BINARY &&
		          node->first->next->kind == SYNTAX_CONSTANT))
			node = node->first;
		else
			break;
	}
	return node;
}

static bool make_choice(struct lookup *l, struct syntax *load)
{
	const struct syntax *index = index_of(l, load);
	struct syntax *entries[2];

	if (index->kind != SYNTAX_CONDITIONAL)
		return false;
	l->probe.subject = index;
	for (unsigned i = 0; i <= 1; i++) {
		if (syntax_child(index, 1 + i)->kind != SYNTAX_CONSTANT)
			return false;
		l->probe.value = (uint64_t)syntax_integer(l->shop, syntax_child(index, 1 + i));
		if (!(entries[i] = entry_of(l, load)))
			return false;
	}
	syntax_replace(load, syntax_conditional(l->shop, syntax_copy(l->shop, index->first),
	                                        entries[0], entries[1]));
	return true;
}

static void find_guards(struct lookup *l, const struct graph_block *block)
{
	l->guard_count = 0;
	for (unsigned i = 0; i < GUARD_DISTANCE && block->dominator && l->guard_count < GUARD_LIMIT;
	     i++, block = block->dominator) {
		const struct graph_block *before = block->dominator;
		struct course course;

		if (block->entry_count == 1 && before->exit == GRAPH_BRANCH &&
		    syntax_evaluate(&l->probe, before->value, &course))
			l->guards[l->guard_count++] =
				(struct guard){ before->value, before->successors[0] == block };
	}
}

/* The one stretch of values that the guards let pass. */
static bool find_range(struct lookup *l, struct stretch *ret)
{
	uint64_t highest = integer_highest(l->shop, l->probe.subject->type);
	bool is_found = false;

	l->probe.value = integer_lowest(l->shop, l->probe.subject->type);
	for (unsigned runs = 0; runs < ENTRY_LIMIT; runs++) {
		uint64_t run = highest - l->probe.value;
		bool passes = true;

		for (unsigned i = l->guard_count; passes && i--;) {
			struct course course;

			if (!syntax_evaluate(&l->probe, l->guards[i].test, &course))
				return false;
			passes = course.value == l->guards[i].holds;
			run = MINIMUM(run, course.run);
		}
		if (passes)
			*ret = (struct stretch){ is_found ? ret->first : l->probe.value,
				                 .last = l->probe.value + run };
		is_found |= passes;
		if (l->probe.value + run == highest)
			return is_found && ret->last - ret->first < ENTRY_LIMIT;
		l->probe.value += run + 1;
	}
	return false;
}

static bool has_all_entries(struct lookup *l, const struct syntax *load, struct stretch range)
{
	for (l->probe.value = range.first; l->probe.value != range.last + 1; l->probe.value++)
		if (!entry_of(l, load))
			return false;
	return true;
}

/* The block ends before its first lookup, with a section for each index. */
static void make_switch(struct lookup *l, struct graph_block *block, struct stretch range)
{
	struct workshop *shop = l->shop;
	struct graph_block *rest = graph_add_block(l->graph);
	uint32_t count = (uint32_t)(range.last - range.first) + 1;
	struct syntax **link = &block->statements->first;
	struct syntax *statements = rest->statements;

	*rest = *block;
	rest->statements = statements;
	rest->order = UINT32_MAX;
	graph_set_exit(l->graph, block, GRAPH_SWITCH, count);
	block->value = syntax_copy(shop, l->probe.subject);
	block->cases = workshop_new(shop, struct syntax *, count);
	for (uint32_t i = 0; i < count; i++) {
		l->probe.value = range.first + i;
		block->cases[i] = syntax_constant(shop, block->value->type, l->probe.value);
		graph_set_jump(l->graph, block->successors[i] = graph_add_block(l->graph), rest);
		for (unsigned n = l->load_count; n--;)
			syntax_append(block->successors[i]->statements,
			              syntax_assign(shop, syntax_take(shop, l->loads[n]->first),
			                            entry_of(l, l->loads[n]->first->next)));
	}
	while (*link != l->loads[l->load_count - 1])
		link = &(*link)->next;
	statements->first = *link;
	*link = NULL;
	link = &statements->first;
	for (unsigned n = l->load_count; n--; *link = (*link)->next) {
		while (*link != l->loads[n])
			link = &(*link)->next;
		syntax_assigned(*link)->is_phi = syntax_assigned(*link)->is_reassigned = true;
	}
}

static bool is_lookup(const struct syntax *statement)
{
	const struct variable *variable = syntax_assigned(statement);

	return variable && is_load(statement->first->next) && variable_is_steady(variable) &&
	       !variable->is_phi;
}

static bool find_in(struct lookup *l, struct graph_block *block)
{
	const struct syntax *subject = NULL;
	struct stretch range = { 0 };
	uint32_t count;
	struct syntax **statements = syntax_children(l->shop, block->statements, &count);

	l->load_count = 0;
	while (count-- && l->load_count < LOAD_LIMIT) {
		struct syntax *load =
			is_lookup(statements[count]) ? statements[count]->first->next : NULL;

		if (!load || make_choice(l, load))
			continue;
		l->probe = (struct probe){ l->shop, l->probe.definitions,
			                   .subject = index_of(l, load) };
		if (!type_is_number(l->probe.subject->type) ||
		    l->probe.subject->kind != SYNTAX_VARIABLE ||
		    (subject && !syntax_equal(l->shop, subject, l->probe.subject)))
			continue;
		if (!subject)
			find_guards(l, block);
		if ((subject || (l->guard_count && find_range(l, &range))) &&
		    has_all_entries(l, load, range)) {
			subject = l->probe.subject;
			l->loads[l->load_count++] = statements[count];
		}
	}
	l->probe.subject = subject;
	if (subject)
		make_switch(l, block, range);
	return subject;
}

static bool has_load(const struct graph_block *block)
{
	SYNTAX_EACH (statement, block->statements)
		if (syntax_assigned(statement) && is_load(statement->first->next))
			return true;
	return false;
}

void tables_expand(struct graph *graph)
{
	struct lookup l = { graph, graph->shop, .probe.shop = graph->shop };
	bool has_changed = false;

	/* From the end, as a block that is split no longer is the guard of those after it. */
	for (uint32_t i = graph->count; i--;) {
		if (!has_load(graph->blocks[i]))
			continue;
		if (!l.probe.definitions.values)
			l.probe.definitions = graph_definitions(graph);
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			if (is_lookup(statement) &&
			    syntax_assigned(statement)->number < l.probe.definitions.count)
				l.probe.definitions.values[syntax_assigned(statement)->number] =
					statement->first->next;
		has_changed |= find_in(&l, graph->blocks[i]);
	}
	if (!has_changed)
		return;
	graph_order(graph);
	graph_drop_idle_variables(graph);
	graph_tidy(graph);
}
