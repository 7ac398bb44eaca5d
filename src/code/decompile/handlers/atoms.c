#include "code/decompile/handlers/private.h"

enum {
	ALIKE_DEPTH_LIMIT = 8
};

struct syntax *marker_new(struct workshop *shop, const char *text)
{
	return syntax_named(shop, SYNTAX_RAW, text, shop->primitives[TYPE_VOID], NULL, NULL);
}

bool is_quiet(struct workshop *shop, const struct syntax *statement)
{
	return syntax_assigned(statement) &&
	       !effects_are_visible(effects_of(shop, statement->first->next));
}

bool is_unreached(const struct syntax *statement)
{
	return syntax_is(statement, SYNTAX_THROW) &&
	       (syntax_is_raw(statement->first, "trap") || syntax_is_number(statement->first, 0));
}

struct graph_block *atom_new(struct graph *graph, struct syntax *statement,
                             struct graph_block *next)
{
	struct graph_block *atom = graph_add_block(graph);

	atom->statements->first = statement;
	if (next)
		graph_set_jump(graph, atom, next);
	return atom;
}

struct graph_block *block_split(struct graph *graph, struct graph_block *block,
                                struct syntax **link)
{
	struct graph_block *rest = atom_new(graph, *link, NULL);

	*link = NULL;
	rest->exit = block->exit;
	rest->value = block->value;
	rest->successors = block->successors;
	rest->successor_count = block->successor_count;
	rest->cases = block->cases;
	block->successor_count = 0;
	graph_set_jump(graph, block, rest);
	return rest;
}

void guard_remove(struct graph *graph, struct graph_block *guard)
{
	if (syntax_is_raw(guard->value, RAW_FAILED))
		syntax_append(guard->statements, marker_new(graph->shop, RAW_CHECKED));
	graph_set_jump(graph, guard, guard->successors[TO_NEXT]);
	if (syntax_is(syntax_last(guard->statements), SYNTAX_THROW))
		graph_set_exit(graph, guard, GRAPH_END, 0);
}

/* WebAssembly may load a value between a call and the test of its flag. */
static bool ends_with_thrower(struct graph *graph, struct graph_block *guard)
{
	struct workshop *shop = graph->shop;
	struct syntax *thrower = NULL;

	SYNTAX_EACH (statement, guard->statements)
		if (!is_quiet(shop, statement))
			thrower = statement;
	if (!syntax_is_raw(guard->value, RAW_THREW) || !thrower || is_boundary(thrower) ||
	    is_catch(thrower) || !effects_of(shop, thrower).acts)
		return false;
	uint32_t count;
	struct syntax **later =
		syntax_children(shop, &(struct syntax){ .first = thrower->next }, &count);

	thrower->next = NULL;
	while (count--)
		for (unsigned side = 0; side <= 1; side++)
			guard->successors[side] = atom_new(graph, syntax_copy(shop, later[count]),
			                                   guard->successors[side]);
	return true;
}

void atoms_make(struct graph *graph)
{
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];
		bool keeps_last = block->exit == GRAPH_GUARD ? ends_with_thrower(graph, block)
		                                             : !block->value;

		SYNTAX_EACH (statement, block->statements)
			if (syntax_is_raw(statement->next, RAW_STARTED))
				statement->next = statement->next->next;
		/* The entry stays empty, so that a `try` can take the place of any atom. */
		if (!i)
			block = block_split(graph, block, &block->statements->first);
		while (statement_of(block) && (statement_of(block)->next || !keeps_last))
			block = block_split(graph, block, &statement_of(block)->next);
	}
	graph_order(graph);
	for (uint32_t i = 0; i < graph->count; i++) {
		graph->blocks[i]->mark = false;
		if (statement_of(graph->blocks[i]))
			statement_of(graph->blocks[i])->mark = false;
	}
}

struct graph_block *guard_handler(struct graph *graph, const struct graph_block *guard)
{
	struct graph_block *atom = guard->successors[TO_HANDLER];

	for (uint32_t hops = 0; !is_catch(statement_of(atom)); hops++) {
		workshop_spend(graph->shop, 1);
		if (atom->exit != GRAPH_JUMP || hops == graph->made ||
		    (statement_of(atom) && !is_quiet(graph->shop, statement_of(atom))))
			return NULL;
		atom = atom->successors[0];
	}
	return atom;
}

struct graph_block *atom_past_empty(struct graph_block *atom)
{
	while (atom->exit == GRAPH_JUMP &&
	       (!statement_of(atom) || is_boundary(statement_of(atom))) &&
	       next_of(atom)->order > atom->order)
		atom = next_of(atom);
	return atom;
}

static bool are_alike(struct workshop *shop, struct graph_block *one, struct graph_block *other,
                      unsigned depth)
{
	one = atom_past_empty(one);
	other = atom_past_empty(other);
	workshop_spend(shop, 1);
	if (one == other)
		return true;
	if (depth == ALIKE_DEPTH_LIMIT || one->exit != other->exit ||
	    one->successor_count != other->successor_count ||
	    !syntax_equal(shop, one->statements, other->statements) ||
	    !syntax_equal(shop, one->value, other->value))
		return false;
	for (uint32_t i = 0; i < one->successor_count; i++)
		if ((one->exit == GRAPH_SWITCH && i + 1 < one->successor_count &&
		     !syntax_equal(shop, one->cases[i], other->cases[i])) ||
		    !are_alike(shop, one->successors[i], other->successors[i], depth + 1))
			return false;
	return true;
}

bool atoms_are_alike(struct workshop *shop, struct graph_block *one, struct graph_block *other)
{
	return are_alike(shop, one, other, 0);
}

static bool passes_out(const struct syntax *node, const struct variable *variable)
{
	if (syntax_assigned(node))
		node = node->first->next;
	for (node = node ? node->first : NULL; node; node = node->next)
		if (node->kind == SYNTAX_REFERENCE && node->flags & FLAG_OUT &&
		    syntax_is_variable(node->first, variable))
			return true;
	return false;
}

bool statement_sets(const struct syntax *statement, const struct variable *variable)
{
	return syntax_assigned(statement) == variable || passes_out(statement, variable);
}

bool statement_reads(struct workshop *shop, const struct syntax *node,
                     const struct variable *variable)
{
	return node &&
	       syntax_mentions(shop, node, variable) >
	               (unsigned)(syntax_assigned(node) == variable) + passes_out(node, variable);
}

bool is_shared(struct graph *graph, const struct variable *variable)
{
	const struct syntax *pin =
		graph->entry->exit == GRAPH_JUMP ? statement_of(next_of(graph->entry)) : NULL;

	return syntax_is_raw(pin, RAW_SHARED) && syntax_mentions(graph->shop, pin, variable);
}

/* A block's `mark` says that the search has come to it. */
bool is_live_at(struct graph *graph, struct graph_block *atom, const struct variable *variable)
{
	struct workshop *shop = graph->shop;
	struct graph_block *few[256];
	struct graph_block **found =
		graph->made <= ARRAY_SIZE(few)
			? few
			: workshop_new(shop, struct graph_block *, graph->made);
	uint32_t count = 0;
	bool is_live = false;

	found[count++] = atom;
	atom->mark = true;
	for (uint32_t i = 0; i < count && !is_live; i++) {
		atom = found[i];
		workshop_spend(shop, 1 + atom->successor_count);
		is_live = statement_reads(shop, statement_of(atom), variable) ||
		          statement_reads(shop, atom->value, variable);
		if (atom->exit == GRAPH_END && !statement_sets(statement_of(atom), variable))
			is_live |= variable->is_watched ||
			           (syntax_is(statement_of(atom), SYNTAX_GOTO) &&
			            is_shared(graph, variable));
		if (statement_sets(statement_of(atom), variable))
			continue;
		for (uint32_t n = 0; n < atom->successor_count; n++)
			if (!atom->successors[n]->mark) {
				atom->successors[n]->mark = true;
				found[count++] = atom->successors[n];
			}
	}
	while (count--)
		found[count]->mark = false;
	return is_live;
}
