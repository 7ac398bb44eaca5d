/*
 * A `try` and each of its clauses become graphs of their own, outermost first, and are made into
 * trees one by one. So no pass moves code across their borders, and none needs to know of them. In
 * the place of what lies in another graph, each has references to the variables that they share.
 */
#include "code/decompile/handlers/private.h"

struct encloser {
	struct try_plan *attempt;
	struct graph *graph;
	struct workshop *shop;
	struct part *parts; /* the body first */
	struct part **last;
	struct ways ways;
};

static struct part *add_part(struct encloser *e, struct zone zone, struct syntax *clause)
{
	struct part *part = workshop_new(e->shop, struct part, 1);
	struct syntax *leave = syntax_new(e->shop, SYNTAX_GOTO, NULL, NULL, NULL);

	leave->number = part->label = e->shop->label_count++;
	part->zone = zone;
	part->clause = clause;
	part->start = atom_new(e->graph, NULL, zone.entry);
	part->end = atom_new(e->graph, leave, NULL);
	*e->last = part;
	e->last = &part->next;
	return part;
}

/* All that only the edge to `start` leads to. */
static struct zone zone_behind(struct graph *graph, struct graph_block *start)
{
	struct zone zone = zone_new(graph, start);

	for (uint32_t i = 0; i < start->entry_count; i++)
		if (i && !graph_dominates(start, start->sources[i]))
			return zone;
	zone.holds[start->order] = true;
	for (uint32_t i = start->order + 1; i < graph->count; i++)
		zone.holds[i] = zone.holds[graph->blocks[i]->dominator->order];
	return zone;
}

static void add_catch(struct encloser *e, const struct managed_type *type,
                      struct graph_block *start, struct syntax *filter)
{
	struct syntax *clause = syntax_new(e->shop, SYNTAX_CATCH, type, NULL, NULL);

	add_part(e, zone_behind(e->graph, start), clause)->filter = filter;
}

/* Whether it only asks for the type of the exception. */
static bool tests_type(const struct syntax *test, const struct variable *caught, unsigned depth)
{
	if (syntax_is_operator(test, OPERATOR_OR_ELSE))
		return depth < 16 && tests_type(test->first, caught, depth + 1) &&
		       tests_type(test->first->next, caught, depth + 1);
	return test->kind == SYNTAX_IS && syntax_is_variable(syntax_bare(test->first), caught);
}

static void add_catches(struct encloser *e)
{
	const struct variable *caught = e->attempt->caught;
	struct graph_block *atom = e->attempt->handler;

	for (atom = next_of(atom); caught && atom->entry_count == 1;) {
		if (atom_past_empty(atom) != atom) {
			atom = next_of(atom);
			continue;
		}
		if (atom->exit != GRAPH_BRANCH)
			break;
		bool is_turned = !tests_type(atom->value, caught, 0);
		struct syntax *test = syntax_copy(e->shop, atom->value);

		if (is_turned && !tests_type(test = syntax_not(e->shop, test), caught, 0))
			break;
		bool is_one = test->kind == SYNTAX_IS;

		add_catch(e, is_one ? test->named : caught->type, atom->successors[is_turned],
		          is_one ? NULL : test);
		if (is_one && test->named->code == TYPE_OBJECT)
			return;
		atom = atom->successors[!is_turned];
	}
	if (!e->parts->next || !throws_variable(statement_of(atom_past_empty(atom)), caught))
		add_catch(e, e->shop->primitives[TYPE_OBJECT], atom, NULL);
}

/* The `finally` ends where the handler throws the exception again. */
static void add_finally(struct encloser *e)
{
	add_part(e, zone_behind(e->graph, next_of(e->attempt->handler)),
	         syntax_new(e->shop, SYNTAX_FINALLY, NULL, NULL, NULL));
}

static void cut_out(struct encloser *e, struct part *part)
{
	struct graph *graph = e->graph;
	const struct try_plan *attempt = e->attempt;

	if (!zone_has(&part->zone, part->zone.entry))
		ways_add(&e->ways, part, attempt->handler, &part->start->successors[0]);
	for (uint32_t i = 0; i < part->zone.count; i++) {
		struct graph_block *atom = graph->blocks[i];

		if (!part->zone.holds[i])
			continue;
		if (atom->exit == GRAPH_GUARD && atom->successors[TO_HANDLER] == attempt->handler) {
			struct graph_block *next = atom->successors[TO_NEXT];
			bool is_check = syntax_is_raw(atom->value, RAW_FAILED);

			guard_remove(graph, atom);
			/* A call that never returns is followed by what C# wants there. */
			if (!is_check && atom->exit == GRAPH_JUMP &&
			    is_unreached(statement_of(next)))
				part->zone.holds[next->order] = true;
		}
		if (syntax_is(part->clause, SYNTAX_FINALLY) &&
		    throws_variable(statement_of(atom), attempt->caught)) {
			atom->statements->first = NULL;
			graph_set_jump(graph, atom, part->end);
			continue;
		}
		for (uint32_t n = 0; n < atom->successor_count; n++)
			if (!zone_has(&part->zone, atom->successors[n]))
				ways_add(&e->ways, part, atom, &atom->successors[n]);
	}
}

static void rename_caught(struct workshop *shop, struct syntax *node, const struct variable *caught,
                          struct variable *own)
{
	const struct syntax *inner = node->kind == SYNTAX_CAST ? syntax_bare(node->first) : node;

	if (syntax_is_variable(inner, caught) &&
	    (inner == node || syntax_converts_implicitly(shop, own->type, node->type))) {
		syntax_replace(node, syntax_convert(shop, syntax_variable(shop, own), node->type));
		return;
	}
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		rename_caught(shop, child, caught, own);
	workshop_leave(shop);
}

/* Each clause declares a variable of its own type. */
static void declare_caught(struct encloser *e, struct part *part)
{
	struct workshop *shop = e->shop;
	struct variable *caught = e->attempt->caught;
	struct syntax *clause = part->clause;
	bool is_needed_later = !zone_has(&part->zone, part->zone.entry) &&
	                       is_live_at(e->graph, part->zone.entry, caught);
	bool is_changed = false;

	clause->variable =
		variable_new(shop, clause->type->code == TYPE_OBJECT ? caught->type : clause->type);
	if (part->filter)
		rename_caught(shop, part->filter, caught, clause->variable);
	for (uint32_t i = 0; i < part->zone.count; i++) {
		const struct graph_block *atom = e->graph->blocks[i];

		is_changed |= part->zone.holds[i] && syntax_assigned(statement_of(atom)) == caught;
		for (uint32_t n = 0; part->zone.holds[i] && n < atom->successor_count; n++)
			is_needed_later |= !zone_has(&part->zone, atom->successors[n]) &&
			                   is_live_at(e->graph, atom->successors[n], caught);
	}
	for (uint32_t i = 0; i < part->zone.count && !is_changed; i++) {
		struct graph_block *atom = e->graph->blocks[i];

		if (part->zone.holds[i])
			rename_caught(shop, atom->statements, caught, clause->variable);
		if (part->zone.holds[i] && atom->value)
			rename_caught(shop, atom->value, caught, clause->variable);
	}
	if (is_needed_later || is_changed)
		part->start->statements->first =
			syntax_assign(shop, syntax_variable(shop, caught),
		                      syntax_convert(shop, syntax_variable(shop, clause->variable),
		                                     caught->type));
}

/* What the handler sees must be set in its turn among the statements that may throw. */
static void watch_variables(struct try_plan *attempt)
{
	for (uint32_t i = 0; i < attempt->body.count; i++) {
		struct variable *variable =
			syntax_assigned(statement_of(attempt->graph->blocks[i]));

		if (attempt->body.holds[i] && variable && !variable->is_watched)
			variable->is_watched =
				is_live_at(attempt->graph, attempt->handler, variable);
	}
}

static struct syntax *finish_part(struct encloser *e, struct part *part, graph_finisher *finish)
{
	struct syntax *block = handlers_structure(&part->graph, finish);
	struct syntax *label = syntax_new(e->shop, SYNTAX_LABEL, NULL, NULL, NULL);

	for (struct syntax **link = &block->first; *link; link = &(*link)->next)
		if (syntax_is_raw(*link, RAW_SHARED)) {
			*link = (*link)->next;
			break;
		}
	label->number = part->label;
	syntax_append(block, label);
	if (!part->clause)
		return block;
	part->clause->first = block;
	block->next = part->filter;
	if (part->clause->kind == SYNTAX_CATCH && part->clause->variable)
		rethrows_shorten(e->shop, block, part->clause->variable);
	return part->clause;
}

static void enclose(struct try_plan *attempt, graph_finisher *finish)
{
	struct graph *graph = attempt->graph;
	struct encloser e = { attempt, graph, attempt->shop, .ways.attempt = attempt };
	struct graph_block *entry = attempt->body.entry;
	struct syntax *stand_in = syntax_new(e.shop, SYNTAX_TRY, NULL, NULL, NULL);
	struct graph_block *whole = atom_new(graph, stand_in, NULL);
	struct graph_block *start = atom_new(graph, NULL, whole);

	e.last = &e.parts;
	add_part(&e, attempt->body, NULL);
	(attempt->is_finally ? add_finally : add_catches)(&e);
	watch_variables(attempt);
	for (struct part *part = e.parts->next; part && !attempt->is_finally; part = part->next)
		if (attempt->caught)
			declare_caught(&e, part);
	for (uint32_t i = 0; i < entry->entry_count; i++) {
		struct graph_block *source = entry->sources[i];

		for (uint32_t n = 0;
		     !zone_has(&attempt->body, source) && n < source->successor_count; n++)
			if (source->successors[n] == entry)
				source->successors[n] = start;
	}
	for (struct part *part = e.parts; part; part = part->next)
		cut_out(&e, part);
	for (struct way_out *way = e.ways.first; way; way = way->next)
		if (way->target == entry)
			way->target = start;
	ways_connect(&e.ways, start, whole);
	parts_separate(graph, e.parts, whole);
	stand_in->content = syntax_new(e.shop, SYNTAX_TRY, NULL, NULL, NULL);
	for (struct part *part = e.parts; part; part = part->next)
		syntax_append(stand_in->content, finish_part(&e, part, finish));
}

static void replace_stand_ins(struct workshop *shop, struct syntax *node)
{
	if (node->kind == SYNTAX_TRY) {
		syntax_replace(node, node->content);
		return;
	}
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		if (child->kind >= SYNTAX_BLOCK)
			replace_stand_ins(shop, child);
	workshop_leave(shop);
}

struct syntax *handlers_structure(struct graph *graph, graph_finisher *finish)
{
	struct try_plan attempt;
	bool has_guards = graph_has_guards(graph);

	workshop_enter(graph->shop);
	if (has_guards)
		atoms_make(graph);
	/* Only the whole graph shows what each handler needs. */
	if (has_guards && !syntax_is_raw(statement_of(next_of(graph->entry)), RAW_SHARED))
		guards_hoist(graph);
	while (has_guards && attempt_next(graph, &attempt)) {
		statement_of(attempt.handler)->mark = true;
		graph_list_sources(graph);
		if (attempt_find_body(&attempt))
			enclose(&attempt, finish);
	}
	guards_give_up(graph);
	struct syntax *tree = finish(graph);

	if (has_guards)
		replace_stand_ins(graph->shop, tree);
	workshop_leave(graph->shop);
	return tree;
}
