/*
 * Between a guard and its handler lie the call that a failed check makes, the assignments of phis,
 * and handlers that only throw the exception again, as that of a `foreach` over a list does. Each
 * guard gets one block of its own, with just the assignments.
 */
#include "code/decompile/handlers/private.h"

enum {
	HOP_LIMIT = 64
};

struct descent {
	struct workshop *shop;
	struct syntax *copies;
	struct syntax **end;
	bool is_failing; /* on the way to the runtime's throw for a check */
	struct variable *caught;
	bool is_rethrown;
	/* The last place where the guard could be led, and the end of its copies */
	struct graph_block *landing;
	struct syntax **landing_end;
};

/* False if it does something. */
static bool pass(struct descent *d, const struct syntax *statement)
{
	if (is_catch(statement) && !d->caught) {
		d->caught = caught_by(statement);
		return d->caught && !statement->mark;
	}
	if (d->caught && syntax_mentions(d->shop, statement, d->caught))
		return d->is_rethrown = throws_variable(statement, d->caught);
	if (is_quiet(d->shop, statement)) {
		*d->end = syntax_copy(d->shop, statement);
		d->end = &(*d->end)->next;
		return true;
	}
	return d->is_failing || is_boundary(statement) ||
	       (!d->caught && syntax_is(statement, SYNTAX_THROW) &&
	        syntax_is_raw(statement->first, RAW_RESUME));
}

/* False if the exception leaves the method, and nothing is done on the way. */
static bool descend(struct descent *d, struct graph_block *block)
{
	for (unsigned hops = 0; hops < HOP_LIMIT; hops++) {
		if (!d->caught && !d->is_failing) {
			d->landing = block;
			d->landing_end = d->end;
		}
		SYNTAX_EACH (statement, block->statements)
			if (!pass(d, statement))
				return true;
		bool has_thrown = d->is_failing || d->is_rethrown;

		if (block->exit == GRAPH_END)
			return false;
		if (block->exit == GRAPH_GUARD && has_thrown) {
			d->is_failing = d->is_rethrown = false;
			d->caught = NULL;
		} else if (block->exit != GRAPH_JUMP) {
			return true;
		}
		block = block->successors[0];
	}
	return true;
}

/* Without threads Monitor.Exit does nothing, but its handler still shows how far a `lock` goes. */
static void keep_lock(struct workshop *shop, const struct graph_block *guard)
{
	const struct graph_block *block = guard->successors[TO_HANDLER];
	bool is_lock = false;

	SYNTAX_EACH (statement, guard->statements)
		is_lock |= enters_lock(shop, statement);
	for (unsigned hops = 0; is_lock && hops < HOP_LIMIT; hops++) {
		if (is_catch(statement_of(block)))
			statement_of(block)->mark = true;
		if (is_catch(statement_of(block)) || block->exit != GRAPH_JUMP)
			return;
		block = block->successors[0];
	}
}

/* The statement that catches gets a `mark` if its handler is to stay in any case. */
static void split_at_catches(struct graph *graph)
{
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];

		for (struct syntax **link = &block->statements->first; *link; link = &(*link)->next)
			if (is_catch(*link) && link != &block->statements->first) {
				block = block_split(graph, block, link);
				link = &block->statements->first;
			}
	}
	graph_order(graph);
	for (uint32_t i = 0; i < graph->count; i++)
		if (is_catch(statement_of(graph->blocks[i])))
			statement_of(graph->blocks[i])->mark = false;
	for (uint32_t i = 0; i < graph->count; i++)
		if (graph->blocks[i]->exit == GRAPH_GUARD)
			keep_lock(graph->shop, graph->blocks[i]);
}

bool graph_has_guards(const struct graph *graph)
{
	for (uint32_t i = 0; i < graph->count; i++)
		if (graph->blocks[i]->exit == GRAPH_GUARD)
			return true;
	return false;
}

/* In the graph as it was translated, a check leads to the call that has the runtime throw. */
static void lead_guards(struct graph *graph, bool is_as_translated)
{
	split_at_catches(graph);
	struct graph_block **edges = workshop_new(graph->shop, struct graph_block *, graph->count);

	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *guard = graph->blocks[i];

		if (guard->exit != GRAPH_GUARD)
			continue;
		struct descent d = { .shop = graph->shop };

		d.end = &d.copies;
		d.is_failing = is_as_translated && syntax_is_raw(guard->value, RAW_FAILED);
		if (!descend(&d, guard->successors[TO_HANDLER]) || !d.landing)
			continue;
		*d.landing_end = NULL;
		edges[i] = atom_new(graph, d.copies, d.landing);
	}
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *guard = graph->blocks[i];

		if (edges[i])
			guard->successors[TO_HANDLER] = edges[i];
		else if (guard->exit == GRAPH_GUARD)
			guard_remove(graph, guard);
	}
	graph_order(graph);
}

static bool may_throw(struct workshop *shop, const struct syntax *node)
{
	bool is_so = node->kind == SYNTAX_THROW || syntax_is_raw(node, "call") ||
	             syntax_is_raw(node, RAW_CHECKED) || node->kind == SYNTAX_AWAIT ||
	             node->kind == SYNTAX_YIELD ||
	             ((node->kind == SYNTAX_CALL || (node->kind == SYNTAX_NEW && node->method)) &&
	              !(node->flags & FLAG_PURE));

	workshop_enter(shop);
	for (node = node->first; node && !is_so; node = node->next)
		is_so = may_throw(shop, node);
	workshop_leave(shop);
	return is_so;
}

/* What was last able to throw on a path. */
struct cover {
	const struct graph_block *handler; /* NULL outside every `try` */
	bool is_mixed;                     /* the paths disagree */
	bool is_check;                     /* so the access that it is for may be yet to come */
	bool is_known;
};

static void insert_marker(struct workshop *shop, struct syntax **link, const char *text)
{
	struct syntax *boundary = marker_new(shop, text);

	boundary->next = *link;
	*link = boundary;
}

static bool loads_temporary(struct workshop *shop, const struct syntax *statement)
{
	return is_quiet(shop, statement) && !syntax_assigned(statement)->is_reassigned;
}

/* The loads for a call go with it, unless a check has been made for them. */
static struct cover mark_boundaries_in(struct workshop *shop, struct graph_block *block,
                                       struct cover cover)
{
	const struct graph_block *handler =
		block->exit == GRAPH_GUARD ? block->successors[TO_HANDLER]->successors[0] : NULL;
	bool is_checked = handler && syntax_is_raw(block->value, RAW_FAILED);
	const struct syntax *guarded = NULL;
	struct syntax **loads = &block->statements->first;
	struct syntax **link = loads;

	SYNTAX_EACH (statement, block->statements)
		if (handler && !is_checked && may_throw(shop, statement))
			guarded = statement;
	while (*link) {
		struct syntax *statement = *link;
		const struct graph_block *own = statement == guarded ? handler : NULL;
		bool is_changed = cover.is_mixed || own != cover.handler;

		if (is_catch(statement)) {
			cover.is_mixed = true;
			insert_marker(shop, &statement->next, RAW_STARTED);
		}
		if (syntax_is_raw(statement, RAW_CHECKED)) {
			cover = (struct cover){ .is_check = true };
			if (!is_changed) {
				*link = statement->next;
				continue;
			}
		} else if (may_throw(shop, statement) && !is_unreached(statement)) {
			if (is_changed)
				insert_marker(shop, cover.is_check ? link : loads, RAW_BOUNDARY);
			cover = (struct cover){ .handler = own };
		}
		link = &statement->next;
		if (!loads_temporary(shop, statement))
			loads = link;
	}
	if (handler && (cover.is_mixed || cover.handler != handler))
		insert_marker(shop, cover.is_check ? link : loads, RAW_BOUNDARY);
	return handler ? (struct cover){ handler, .is_check = is_checked } : cover;
}

static void mark_boundaries(struct graph *graph)
{
	struct cover *covers = workshop_new(graph->shop, struct cover, graph->count);

	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];

		covers[i].is_mixed |= block->is_loop_head;
		struct cover cover = mark_boundaries_in(graph->shop, block, covers[i]);

		for (uint32_t n = 0; n < block->successor_count; n++) {
			struct cover *next = &covers[block->successors[n]->order];

			next->is_mixed |= cover.is_mixed ||
			                  (next->is_known && next->handler != cover.handler);
			next->is_check |= cover.is_check;
			next->handler = cover.handler;
			next->is_known = true;
		}
	}
}

static void remove_boundaries(struct graph *graph)
{
	for (uint32_t i = 0; i < graph->count; i++)
		for (struct syntax **link = &graph->blocks[i]->statements->first; *link;)
			if (is_boundary(*link))
				*link = (*link)->next;
			else
				link = &(*link)->next;
}

void handlers_prepare(struct graph *graph)
{
	graph_tidy(graph);
	lead_guards(graph, true);
	if (graph_has_guards(graph))
		mark_boundaries(graph);
	else
		remove_boundaries(graph);
}

void handlers_refresh(struct graph *graph)
{
	for (uint32_t i = 0; i < graph->count; i++)
		for (struct syntax **link = &graph->blocks[i]->statements->first; *link;)
			if (is_boundary(*link) && !syntax_is_raw(*link, RAW_CHECKED))
				*link = (*link)->next;
			else
				link = &(*link)->next;
	graph_tidy(graph);
	lead_guards(graph, false);
	if (graph_has_guards(graph))
		mark_boundaries(graph);
	else
		remove_boundaries(graph);
}

bool handlers_drop_idle(struct graph *graph)
{
	if (!graph_has_guards(graph))
		return false;
	lead_guards(graph, false);
	if (!graph_has_guards(graph))
		remove_boundaries(graph);
	return true;
}

void guards_give_up(struct graph *graph)
{
	remove_boundaries(graph);
	for (uint32_t i = 0; i < graph->count; i++)
		if (graph->blocks[i]->exit == GRAPH_GUARD)
			graph->blocks[i]->exit = GRAPH_BRANCH;
}
