/*
 * Compilers keep a field in a register, and load it again only on the paths that may have changed
 * it. Where such a variable equals the field wherever it is read, the field is read in its place.
 */
#include "code/decompile/flow/liveness.h"
#include "code/decompile/rules/rules.h"

enum {
	MIRROR_LIMIT = 64
};

/* A variable's `mark` is 1 + the position of its mirror, or 0. Sets have a bit for each. */
struct mirror {
	struct variable *variable;
	const struct syntax *place;
	struct effects effects; /* of reading the place */
};

struct reloads {
	struct workshop *shop;
	struct mirror mirrors[MIRROR_LIMIT];
	unsigned count;
	uint64_t equal;  /* to their places, at the point that the pass has come to */
	uint64_t fresh;  /* set in this block, and not from their places */
	uint64_t failed; /* read where they are neither */
	uint64_t replaced;
	bool replaces;
};

static uint64_t bit_of(const struct syntax *node)
{
	return node->kind == SYNTAX_VARIABLE && node->variable->mark
	               ? (uint64_t)1 << (node->variable->mark - 1)
	               : 0;
}

static bool is_place_of(struct reloads *r, const struct syntax *variable, const struct syntax *node)
{
	return bit_of(variable) &&
	       syntax_equal(r->shop, r->mirrors[variable->variable->mark - 1].place, node);
}

static void read_variable(struct reloads *r, struct syntax *node)
{
	uint64_t bit = bit_of(node);

	r->failed |= bit & ~(r->equal | r->fresh);
	if (r->replaces && bit & r->equal & ~r->failed) {
		syntax_replace(node,
		               syntax_copy(r->shop, r->mirrors[node->variable->mark - 1].place));
		r->replaced |= bit;
	}
}

static void note_writes(struct reloads *r, const struct syntax *node)
{
	struct effects effects = effects_of_node(node);

	for (unsigned i = 0;
	     r->equal && (effects.writes || effects.variables_written) && i < r->count; i++)
		if (!effects_commute(effects, r->mirrors[i].effects))
			r->equal &= ~((uint64_t)1 << i);
}

static void run_through(struct reloads *r, struct syntax *node)
{
	const struct syntax *changed = syntax_changed_place(node);
	const struct variable *root = changed ? syntax_root(changed) : NULL;

	if (node->kind == SYNTAX_VARIABLE) {
		read_variable(r, node);
		return;
	}
	/* A struct that is changed in part no longer equals its place. */
	if (root && root->mark && !syntax_assigned(node))
		r->failed |= (uint64_t)1 << (root->mark - 1);
	workshop_enter(r->shop);
	SYNTAX_EACH (child, node)
		if (child != node->first || !syntax_assigned(node))
			run_through(r, child);
	workshop_leave(r->shop);
	note_writes(r, node);
	if (syntax_assigned(node))
		r->equal &= ~bit_of(node->first);
}

static void run_statement(struct reloads *r, struct syntax *statement)
{
	bool assigns = statement->kind == SYNTAX_ASSIGN && statement->op == OPERATOR_NONE;
	const struct syntax *place = statement->first;
	uint64_t made_equal = 0;

	if (assigns && is_place_of(r, place, place->next))
		made_equal = bit_of(place);
	else if (assigns && is_place_of(r, place->next, place))
		made_equal = bit_of(place->next);
	run_through(r, statement);
	r->equal |= made_equal;
	if (assigns)
		r->fresh = (r->fresh | bit_of(place)) & ~made_equal;
}

/* `lost` has the variables that may differ from their places, at the start of each block. */
static bool run_forwards(struct reloads *r, const struct graph *graph, uint64_t *lost)
{
	bool must_repeat = false;

	for (uint32_t i = 0; i < graph->count; i++) {
		const struct graph_block *block = graph->blocks[i];

		r->equal = i ? ~lost[i] : 0;
		r->fresh = 0;
		SYNTAX_EACH (statement, block->statements)
			run_statement(r, statement);
		if (block->value)
			run_through(r, block->value);
		for (uint32_t n = 0; n < block->successor_count && !r->replaces; n++) {
			uint32_t next = block->successors[n]->order;

			must_repeat |= next <= i && ~r->equal & ~lost[next];
			lost[next] |= ~r->equal;
		}
	}
	return must_repeat;
}

static bool is_field(struct workshop *shop, const struct syntax *value,
                     const struct variable *variable)
{
	return (value->kind == SYNTAX_FIELD || value->kind == SYNTAX_LENGTH ||
	        value->kind == SYNTAX_REFERENT) &&
	       temporaries_is_repeatable(value) && !syntax_mentions(shop, value, variable);
}

bool graph_undo_reloads(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	struct liveness reassigned = liveness_of_reassigned(graph);
	struct reloads r = { .shop = shop };

	for (uint32_t i = 0; reassigned.count && i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements) {
			struct variable *variable = syntax_assigned(statement);

			if (!variable || !variable->mark || variable->role != VARIABLE_LOCAL ||
			    r.count == MIRROR_LIMIT ||
			    !is_field(shop, statement->first->next, variable))
				continue;
			r.mirrors[r.count++] =
				(struct mirror){ variable,
				                 syntax_copy(shop, statement->first->next),
				                 effects_of(shop, statement->first->next) };
			variable->mark = 0;
		}
	if (!r.count)
		return false;
	uint64_t *lost = workshop_new(shop, uint64_t, graph->count);

	for (uint32_t i = 0; i < reassigned.count; i++)
		reassigned.variables[i]->mark = 0;
	for (unsigned i = 0; i < r.count; i++)
		r.mirrors[i].variable->mark = i + 1;
	while (run_forwards(&r, graph, lost))
		;
	r.replaces = true;
	run_forwards(&r, graph, lost);
	return r.replaced;
}
