/*
 * Where each arm of a branch ends by reading or writing a place of its own, a compiler has the arms
 * choose an address, and makes one access after them. That would be a `ref` local without a first
 * value, which C# does not allow. So the access goes back into the arms.
 */
#include "code/decompile/translate/translator.h"

enum {
	MOVED_STATEMENT_LIMIT = 6,
	ARM_LIMIT = 32,
};

static struct variable *chosen_address(const struct graph_block *arm)
{
	SYNTAX_EACH (statement, arm->statements) {
		struct variable *variable = syntax_assigned(statement);

		if (variable && variable->is_phi && variable->type->code == TYPE_BYREF &&
		    variable->reads)
			return variable;
	}
	return NULL;
}

/* The last of the block's first statements, if those hold every use and only assign; else NULL. */
static struct syntax *last_use(struct workshop *shop, const struct graph_block *block,
                               const struct variable *address)
{
	struct syntax *statement = block->statements->first;
	unsigned uses = 0;

	for (unsigned i = 0; i < MOVED_STATEMENT_LIMIT && syntax_is(statement, SYNTAX_ASSIGN) &&
	                     !effects_of(shop, statement).acts;
	     i++, statement = statement->next)
		if ((uses += syntax_mentions(shop, statement, address)) == address->reads)
			return statement;
	return NULL;
}

/* Replaces each variable that has a note by that. */
static void put_values(struct workshop *shop, struct syntax *node)
{
	if (node->kind == SYNTAX_VARIABLE && node->variable->note) {
		syntax_replace(node, syntax_copy(shop, node->variable->note));
		return;
	}
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		put_values(shop, child);
	workshop_leave(shop);
	if (node->kind == SYNTAX_REFERENT && node->first->kind == SYNTAX_REFERENCE)
		syntax_replace(node, node->first->first);
}

/* The phis that the arm sets to something that reads no memory have their values as notes. */
static void note_values(struct workshop *shop, const struct graph_block *arm, bool is_noted)
{
	SYNTAX_EACH (statement, arm->statements) {
		struct variable *variable = syntax_assigned(statement);
		struct syntax *value = variable ? statement->first->next : NULL;

		if (variable && variable->is_phi)
			variable->note = is_noted && (variable->type->code == TYPE_BYREF ||
			                              !effects_of(shop, value).reads)
			                         ? value
			                         : NULL;
	}
}

static void copy_into_arm(struct workshop *shop, struct graph_block *arm,
                          const struct syntax *statements, const struct variable *address)
{
	struct syntax *copies = syntax_copy(shop, statements);
	struct syntax **link = &arm->statements->first;

	note_values(shop, arm, true);
	put_values(shop, copies);
	note_values(shop, arm, false);
	syntax_count(shop, copies, 1);
	while (*link) {
		if (syntax_assigned(*link) != address) {
			link = &(*link)->next;
			continue;
		}
		syntax_count(shop, *link, -1);
		*link = (*link)->next;
	}
	*link = copies->first;
}

static bool sets_once(const struct graph_block *arm, const struct variable *address)
{
	unsigned count = 0;

	SYNTAX_EACH (statement, arm->statements)
		count += syntax_assigned(statement) == address;
	return arm->exit == GRAPH_JUMP && count == 1;
}

static bool move_access(struct workshop *shop, struct graph_block *block)
{
	struct variable *address = chosen_address(block->sources[0]);
	struct syntax *last = address ? last_use(shop, block, address) : NULL;

	for (uint32_t i = 0; last && i < block->entry_count; i++)
		if (!sets_once(block->sources[i], address))
			return false;
	if (!last)
		return false;
	struct syntax *moved = syntax_block(shop, NULL);

	moved->first = block->statements->first;
	block->statements->first = last->next;
	last->next = NULL;
	syntax_count(shop, moved, -1);
	for (uint32_t i = 0; i < block->entry_count; i++)
		copy_into_arm(shop, block->sources[i], moved, address);
	SYNTAX_EACH (statement, moved)
		if (syntax_assigned(statement))
			statement->first->variable->is_phi =
				statement->first->variable->is_reassigned = true;
	return true;
}

void choices_of_address_undo(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	bool has_choice = false;

	for (size_t i = 0; i < shop->variables.count; i++)
		has_choice |= shop->variables.items[i]->is_phi &&
		              shop->variables.items[i]->type->code == TYPE_BYREF;
	if (!has_choice)
		return;
	graph_count(graph);
	graph_list_sources(graph);
	for (uint32_t i = graph->count; i--;) {
		struct graph_block *block = graph->blocks[i];

		if (block->is_loop_head || block->entry_count < 2 || block->entry_count > ARM_LIMIT)
			continue;
		/* An arm may itself be the end of a choice. */
		if (block->exit == GRAPH_JUMP && block->successors[0]->entry_count == 1 &&
		    block->successors[0]->exit == GRAPH_JUMP && chosen_address(block->sources[0]))
			graph_move_statements(block, block->successors[0]);
		while (move_access(shop, block))
			workshop_spend(shop, 1);
	}
}
