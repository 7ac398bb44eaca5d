/*
 * The body of a `try`. The code only shows which calls and checks lead to its handler. The body has
 * one entry, and all that lies between them. A `finally` adds all up to its copies; a `catch` what
 * cannot throw, as far as that makes the body simpler.
 */
#include "code/decompile/handlers/private.h"

enum {
	NESTING_LIMIT = 64,
	GROWTH_ROUND_LIMIT = 16,
};

struct zone zone_new(struct graph *graph, struct graph_block *entry)
{
	workshop_spend(graph->shop, graph->count / 8);
	return (struct zone){ entry, workshop_new(graph->shop, bool, graph->count), graph->count };
}

static struct zone zone_copy(struct graph *graph, const struct zone *zone)
{
	struct zone copy = zone_new(graph, zone->entry);

	memcpy(copy.holds, zone->holds, graph->count * sizeof(*copy.holds));
	return copy;
}

/* The handler that gets what this one throws again; NULL if none does. */
static struct graph_block *parent_of(struct graph *graph, const struct graph_block *handler)
{
	const struct variable *caught = caught_by(statement_of(handler));
	struct zone reached = zone_new(graph, NULL);
	struct graph_block *parent = NULL;

	reached.holds[handler->order] = true;
	for (uint32_t i = handler->order; i < graph->count; i++) {
		const struct graph_block *atom = graph->blocks[i];

		if (!reached.holds[i] || (atom != handler && is_catch(statement_of(atom))))
			continue;
		workshop_spend(graph->shop, 1);
		if (throws_variable(statement_of(atom), caught)) {
			if (atom->exit != GRAPH_GUARD)
				return NULL;
			/* One in a `try` within a clause has a handler that only this one leads to.
			 */
			struct graph_block *outer = guard_handler(graph, atom);

			if (!parent ||
			    (outer && graph_dominates(handler, parent) &&
			     (!graph_dominates(handler, outer) || outer->order > parent->order)))
				parent = outer;
		}
		for (uint32_t n = atom->exit == GRAPH_GUARD; n < atom->successor_count; n++)
			reached.holds[atom->successors[n]->order] = true;
	}
	return parent;
}

/* By a guard's order, the last handler that its exception can come to. */
static struct graph_block **find_outermost(struct graph *graph)
{
	struct graph_block **found = workshop_new(graph->shop, struct graph_block *, graph->count);
	struct graph_block **parents =
		workshop_new(graph->shop, struct graph_block *, graph->count);

	for (uint32_t i = 0; i < graph->count; i++)
		if (is_catch(statement_of(graph->blocks[i])))
			parents[i] = parent_of(graph, graph->blocks[i]);
	for (uint32_t i = 0; i < graph->count; i++) {
		if (graph->blocks[i]->exit != GRAPH_GUARD)
			continue;
		found[i] = guard_handler(graph, graph->blocks[i]);
		for (unsigned depth = 0; found[i] && parents[found[i]->order]; depth++)
			found[i] = depth < NESTING_LIMIT ? parents[found[i]->order] : NULL;
	}
	return found;
}

/* A handler's statement has a `mark` once it has been tried. */
bool attempt_next(struct graph *graph, struct try_plan *ret)
{
	struct graph_block **outermost = find_outermost(graph);

	*ret = (struct try_plan){ .graph = graph, .shop = graph->shop };
	for (uint32_t i = 0; i < graph->count && !ret->handler; i++)
		if (outermost[i] && !statement_of(outermost[i])->mark)
			ret->handler = outermost[i];
	if (ret->handler)
		ret->caught = caught_by(statement_of(ret->handler));
	return ret->handler;
}

/* Adds what leads to the zone, up to a block through which all of it is entered. */
static void close_backwards(struct graph *graph, struct zone *zone)
{
	struct graph_block **found = workshop_new(graph->shop, struct graph_block *, graph->count);
	uint32_t count = 0;

	for (uint32_t i = 0; i < graph->count; i++)
		if (zone->holds[i]) {
			found[count++] = graph->blocks[i];
			zone->entry = graph_common_dominator(
				found[0] == graph->blocks[i] ? found[0] : zone->entry,
				graph->blocks[i]);
		}
	zone->holds[zone->entry->order] = true;
	for (uint32_t i = 0; i < count; i++)
		for (uint32_t n = 0; found[i] != zone->entry && n < found[i]->entry_count; n++) {
			struct graph_block *source = found[i]->sources[n];

			workshop_spend(graph->shop, 1);
			if (!zone->holds[source->order]) {
				zone->holds[source->order] = true;
				found[count++] = source;
			}
		}
}

/* Whether a boundary stands before something whose exceptions do not come to the handler. */
static bool is_foreign(const struct try_plan *attempt, const struct graph_block *atom)
{
	if (!is_boundary(statement_of(atom)))
		return atom->exit == GRAPH_GUARD && !attempt->is_site[atom->order];
	if (syntax_is_raw(statement_of(atom), RAW_CHECKED))
		return true;
	do {
		workshop_spend(attempt->shop, 1);
		if (atom->exit != GRAPH_JUMP || next_of(atom)->order <= atom->order)
			return !attempt->is_site[atom->order];
		atom = next_of(atom);
	} while (!is_boundary(statement_of(atom)));
	return true;
}

/*
 * A call without a handler that lies between two with one is to a function that the compiler knew
 * not to throw. Anywhere else it may lie outside the `try`.
 */
static bool is_sound(const struct try_plan *attempt, const struct zone *zone)
{
	struct graph *graph = attempt->graph;
	struct zone early = zone_new(graph, NULL); /* reached before any site */

	if (zone_has(zone, attempt->handler) || zone->entry == graph->entry)
		return false;
	early.holds[zone->entry->order] = true;
	for (uint32_t i = zone->entry->order; i < graph->count; i++) {
		const struct graph_block *atom = graph->blocks[i];

		if (!zone->holds[i])
			continue;
		if (is_foreign(attempt, atom) &&
		    (early.holds[i] || !syntax_is_raw(statement_of(atom), RAW_BOUNDARY)))
			return false;
		for (uint32_t n = 0; !attempt->is_site[i] && n < atom->successor_count; n++)
			early.holds[atom->successors[n]->order] |= early.holds[i];
	}
	return true;
}

/* A guard may have come loose from its call. */
static void take_throwers(const struct try_plan *attempt, struct zone *zone,
                          const struct graph_block *site)
{
	while (site->entry_count == 1 && site->sources[0]->exit == GRAPH_JUMP &&
	       site->sources[0]->order < site->order) {
		site = site->sources[0];
		const struct syntax *statement = statement_of(site);

		workshop_spend(attempt->shop, 1);
		if (is_boundary(statement) || is_catch(statement) ||
		    syntax_is_raw(statement, RAW_SHARED))
			return;
		if (statement && effects_of(attempt->shop, statement).acts &&
		    syntax_contains(attempt->shop, statement, SYNTAX_RAW))
			zone->holds[site->order] = true;
	}
}

static bool find_core(struct try_plan *attempt)
{
	struct graph *graph = attempt->graph;
	struct graph_block **outermost = find_outermost(graph);

	attempt->is_site = workshop_new(attempt->shop, bool, graph->count);
	attempt->body = zone_new(graph, attempt->handler);
	for (uint32_t i = 0; i < attempt->handler->entry_count; i++)
		if (attempt->handler->sources[i]->exit != GRAPH_GUARD ||
		    attempt->handler->sources[i]->successors[TO_NEXT] == attempt->handler)
			return false;
	for (uint32_t i = 0; i < graph->count; i++)
		if (outermost[i] == attempt->handler) {
			attempt->is_site[i] = attempt->body.holds[i] = true;
			take_throwers(attempt, &attempt->body, graph->blocks[i]);
		}
	close_backwards(graph, &attempt->body);
	return is_sound(attempt, &attempt->body);
}

struct finally_copy *attempt_copy_at(const struct try_plan *attempt,
                                     const struct graph_block *start)
{
	struct finally_copy *copy = attempt->copies;

	for (; copy && copy->start != start; copy = copy->next)
		workshop_spend(attempt->shop, 1);
	return copy;
}

/* Adds all that follows, up to the copies. False if a way out has none. */
static bool reach_copies(struct try_plan *attempt, struct zone *zone, bool *ret_has_grown)
{
	struct graph *graph = attempt->graph;

	for (uint32_t i = 0; i < graph->count; i++) {
		const struct graph_block *atom = graph->blocks[i];

		if (!zone->holds[i])
			continue;
		if (atom->exit == GRAPH_END && !is_unreached(statement_of(atom)))
			return false;
		for (uint32_t n = 0; n < atom->successor_count; n++) {
			struct graph_block *next = atom->successors[n];

			workshop_spend(attempt->shop, 1);
			if (next == attempt->handler || zone_has(zone, next) ||
			    attempt_copy_at(attempt, next))
				continue;
			struct finally_copy *copy = copy_find(attempt, next);

			if (copy) {
				copy->next = attempt->copies;
				attempt->copies = copy;
			} else if (is_foreign(attempt, next) &&
			           !syntax_is_raw(statement_of(next), RAW_BOUNDARY)) {
				return false;
			} else {
				*ret_has_grown = zone->holds[next->order] = true;
			}
		}
	}
	return true;
}

static bool grow_to_copies(struct try_plan *attempt, struct zone *zone)
{
	for (unsigned round = 0; round < GROWTH_ROUND_LIMIT; round++) {
		bool has_grown = !round;

		close_backwards(attempt->graph, zone);
		if (!is_sound(attempt, zone) || !reach_copies(attempt, zone, &has_grown))
			return false;
		if (has_grown)
			continue;
		for (const struct finally_copy *copy = attempt->copies; copy; copy = copy->next)
			if (zone_has(zone, copy->start))
				return false;
		/* Without any, what looked like a part of the `try` may be a copy that was missed.
		 */
		for (uint32_t i = 0; !attempt->copies && i < zone->count; i++)
			if (zone->holds[i] && is_foreign(attempt, attempt->graph->blocks[i]))
				return false;
		return true;
	}
	return false;
}

/* A way through the `try` on which nothing can throw comes to a copy from outside. */
static bool find_finally(struct try_plan *attempt)
{
	struct zone zone = zone_copy(attempt->graph, &attempt->body);

	if (!grow_to_copies(attempt, &zone))
		return false;
	attempt->body = zone;
	struct finally_copy *copies = attempt->copies;

	zone = zone_copy(attempt->graph, &zone);
	for (const struct finally_copy *copy = copies; copy; copy = copy->next)
		for (uint32_t i = 0; i < copy->start->entry_count; i++)
			zone.holds[copy->start->sources[i]->order] = true;
	if (grow_to_copies(attempt, &zone))
		attempt->body = zone;
	else
		attempt->copies = copies;
	return true;
}

/* Takes in the loops around the body that the handler does not lead back into. */
static void take_loops(struct try_plan *attempt)
{
	struct graph *graph = attempt->graph;

	for (struct graph_block *head = attempt->body.entry; head; head = head->dominator) {
		workshop_spend(attempt->shop, 1);
		if (!head->is_loop_head)
			continue;
		struct zone loop = zone_new(graph, head);

		loop.holds[head->order] = true;
		for (uint32_t i = 0; i < head->entry_count; i++)
			loop.holds[head->sources[i]->order] |=
				head->sources[i]->order >= head->order;
		close_backwards(graph, &loop);
		if (!zone_has(&loop, attempt->body.entry))
			continue;
		for (uint32_t i = 0; i < graph->count; i++) {
			if (loop.holds[i] && !attempt->body.holds[i] &&
			    is_foreign(attempt, graph->blocks[i]))
				return;
			loop.holds[i] |= attempt->body.holds[i];
		}
		close_backwards(graph, &loop);
		if (!is_sound(attempt, &loop))
			return;
		attempt->body = loop;
	}
}

static bool follows_only(const struct zone *zone, const struct graph_block *atom)
{
	for (uint32_t i = 0; i < atom->entry_count; i++)
		if (!zone_has(zone, atom->sources[i]) && !graph_dominates(atom, atom->sources[i]))
			return false;
	return true;
}

/* Whether it is the test of a value that a check has just been made for. */
static bool is_checked_test(const struct try_plan *attempt, const struct graph_block *test)
{
	const struct graph_block *atom = test;

	while (atom->entry_count == 1 && atom->sources[0]->order < atom->order) {
		atom = atom->sources[0];
		workshop_spend(attempt->shop, 1);
		if (atom->exit != GRAPH_JUMP)
			return syntax_is_raw(atom->value, RAW_FAILED) &&
			       !syntax_is_harmless(attempt->shop, test->value);
	}
	return false;
}

static struct zone with_quiet_atoms(const struct try_plan *attempt, bool takes_tests)
{
	struct graph *graph = attempt->graph;
	struct zone zone = zone_copy(graph, &attempt->body);

	for (uint32_t i = attempt->body.entry->order; i < graph->count; i++) {
		const struct graph_block *atom = graph->blocks[i];

		workshop_spend(attempt->shop, 1);
		if (zone.holds[i] || atom == attempt->handler || is_foreign(attempt, atom) ||
		    atom->is_loop_head || !follows_only(&zone, atom))
			continue;
		zone.holds[i] = takes_tests || !atom->value || is_checked_test(attempt, atom);
	}
	return zone;
}

static uint32_t count_exits(const struct try_plan *attempt, const struct zone *zone)
{
	struct graph *graph = attempt->graph;
	struct zone exits = zone_copy(graph, zone);
	uint32_t count = 0;

	exits.holds[attempt->handler->order] = true;
	for (uint32_t i = 0; i < graph->count; i++)
		for (uint32_t n = 0; zone->holds[i] && n < graph->blocks[i]->successor_count; n++) {
			uint32_t next = graph->blocks[i]->successors[n]->order;

			count += !exits.holds[next];
			exits.holds[next] = true;
		}
	return count;
}

bool attempt_find_body(struct try_plan *attempt)
{
	if (!find_core(attempt))
		return false;
	attempt->is_finally = attempt_may_be_finally(attempt);
	if (attempt->is_finally && !attempt_is_idle(attempt)) {
		attempt->is_finally = find_finally(attempt);
		if (attempt->is_finally)
			return true;
	}
	attempt->copies = NULL;
	take_loops(attempt);
	struct zone narrow = with_quiet_atoms(attempt, false);
	struct zone wide = with_quiet_atoms(attempt, true);

	attempt->body =
		count_exits(attempt, &wide) <= count_exits(attempt, &narrow) ? wide : narrow;
	return true;
}
