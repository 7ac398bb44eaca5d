/*
 * Compilers keep a field in a register, and load it again only on the paths that may have changed
 * it. Where such a variable equals the field wherever it is read, the field is read in its place.
 * The same goes for a variable that only follows another.
 */
#include "code/decompile/flow/liveness.h"
#include "code/decompile/rules/rules.h"

enum {
	MIRROR_LIMIT = 64,
	FACT_LIMIT = 6,
};

/* A variable's `mark` is 1 + the position of its mirror, or 0. Sets have a bit for each. */
struct mirror {
	struct variable *variable;
	const struct syntax *place;
	struct effects effects; /* of reading the place */
};

/* `place` has `value`, by a statement or a test just before. */
struct known {
	const struct syntax *place;
	const struct syntax *value;
	struct effects effects; /* of reading both */
};

struct reloads {
	struct workshop *shop;
	struct known facts[FACT_LIMIT];
	unsigned fact_count;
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

static void learn(struct reloads *r, const struct syntax *place, const struct syntax *value)
{
	if (!temporaries_is_repeatable(place) ||
	    (value->kind != SYNTAX_CONSTANT && !temporaries_is_repeatable(value)))
		return;
	struct known fact = { place, value, effects_of(r->shop, place) };
	struct effects more = effects_of(r->shop, value);

	fact.effects.reads |= more.reads;
	fact.effects.variables_read |= more.variables_read;
	if (r->fact_count == FACT_LIMIT)
		memmove(r->facts, r->facts + 1, --r->fact_count * sizeof(*r->facts));
	r->facts[r->fact_count++] = fact;
}

static void learn_from_test(struct reloads *r, const struct syntax *test, bool holds)
{
	for (bool has_more = true; has_more; test = test->first) {
		has_more = syntax_is_operator(test, holds ? OPERATOR_AND_ALSO : OPERATOR_OR_ELSE);
		const struct syntax *last = has_more ? test->first->next : test;

		if (effects_are_visible(effects_of(r->shop, last)))
			return;
		if (syntax_is_operator(last, holds ? OPERATOR_EQUAL : OPERATOR_NOT_EQUAL) &&
		    last->first->type->form != HELD_REAL)
			learn(r, last->first, last->first->next);
	}
}

static void forget(struct reloads *r, const struct syntax *statement)
{
	struct effects effects =
		r->fact_count ? effects_of(r->shop, statement) : (struct effects){ 0 };
	unsigned kept = 0;

	for (unsigned i = 0; i < r->fact_count; i++)
		if (effects_commute(effects, r->facts[i].effects))
			r->facts[kept++] = r->facts[i];
	r->fact_count = kept;
}

/* The mirrors whose two sides are `one` and `other`. */
static uint64_t joined_by(struct reloads *r, const struct syntax *one, const struct syntax *other)
{
	return (is_place_of(r, one, other) ? bit_of(one) : 0) |
	       (is_place_of(r, other, one) ? bit_of(other) : 0);
}

static void run_statement(struct reloads *r, struct syntax *statement)
{
	bool assigns = statement->kind == SYNTAX_ASSIGN && statement->op == OPERATOR_NONE;
	const struct syntax *place = statement->first;
	uint64_t made_equal = assigns ? joined_by(r, place, place->next) : 0;

	/* It would read `field = field`. */
	if (assigns && place->kind != SYNTAX_VARIABLE)
		r->failed |= made_equal & r->equal;
	forget(r, statement);
	for (unsigned i = 0; assigns && i < r->fact_count; i++)
		if (syntax_equal(r->shop, r->facts[i].value, place->next))
			made_equal |= joined_by(r, place, r->facts[i].place);
	if (assigns &&
	    effects_commute(effects_of_node(statement), effects_of(r->shop, place->next)) &&
	    (place->kind != SYNTAX_FIELD || !place->first || !place->first->first))
		learn(r, syntax_copy(r->shop, place), syntax_take(r->shop, place->next));
	run_through(r, statement);
	r->equal |= made_equal;
	r->fresh = (r->fresh | (assigns ? bit_of(place) : 0)) & ~made_equal;
}

/* `lost` has the variables that may differ from their places, at the start of each block. */
static bool run_forwards(struct reloads *r, const struct graph *graph, uint64_t *lost)
{
	bool must_repeat = false;

	for (uint32_t i = 0; i < graph->count; i++) {
		const struct graph_block *block = graph->blocks[i];

		r->equal = i ? ~lost[i] : 0;
		r->fresh = r->fact_count = 0;
		if (block->entry_count == 1 && block->dominator->exit == GRAPH_BRANCH)
			learn_from_test(r, block->dominator->value,
			                block->dominator->successors[0] == block);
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

static bool is_taken(const struct reloads *r, const struct variable *variable)
{
	for (unsigned i = 0; i < r->count; i++)
		if (r->mirrors[i].variable == variable ||
		    syntax_is_variable(r->mirrors[i].place, variable))
			return true;
	return false;
}

static void add_mirror(struct reloads *r, struct variable *variable, const struct syntax *place)
{
	if (variable->role == VARIABLE_LOCAL && !variable->given_name.size &&
	    r->count < MIRROR_LIMIT && !is_taken(r, variable))
		r->mirrors[r->count++] = (struct mirror){ variable, syntax_copy(r->shop, place),
			                                  effects_of(r->shop, place) };
}

/* Here a variable's `mark` still says that it is reassigned, and that no reference leads to it. */
static void find_mirror(struct reloads *r, const struct syntax *statement, bool takes_variables)
{
	struct variable *variable = syntax_assigned(statement);
	const struct syntax *value = statement->first->next;
	const struct syntax *store = statement->next;

	if (takes_variables) {
		if (!variable->mark || value->kind != SYNTAX_VARIABLE || !value->variable->mark ||
		    value->variable == variable || is_taken(r, value->variable))
			return;
		add_mirror(r, variable, value);
		if (!is_taken(r, variable))
			add_mirror(r, value->variable, statement->first);
	} else if (syntax_is(store, SYNTAX_ASSIGN) &&
	           syntax_is_variable(store->first->next, variable) &&
	           store->first->kind == SYNTAX_FIELD &&
	           is_field(r->shop, store->first, variable) &&
	           (variable->mark || (variable->writes == 1 && variable->reads > 1))) {
		add_mirror(r, variable, store->first);
	} else if (variable->mark && is_field(r->shop, value, variable)) {
		add_mirror(r, variable, value);
	}
}

static void drop_idle_copies(struct graph *graph)
{
	for (uint32_t i = 0; i < graph->count; i++)
		for (struct syntax **link = &graph->blocks[i]->statements->first; *link;)
			if (syntax_assigned(*link) &&
			    syntax_is_variable((*link)->first->next, syntax_assigned(*link)))
				*link = (*link)->next;
			else
				link = &(*link)->next;
}

static bool undo(struct graph *graph, const struct liveness *reassigned, bool takes_variables)
{
	struct reloads r = { .shop = graph->shop };

	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			if (syntax_assigned(statement))
				find_mirror(&r, statement, takes_variables);
	if (!r.count)
		return false;
	uint64_t *lost = workshop_new(graph->shop, uint64_t, graph->count);

	for (uint32_t i = 0; i < reassigned->count; i++)
		reassigned->variables[i]->mark = 0;
	for (unsigned i = 0; i < r.count; i++)
		r.mirrors[i].variable->mark = i + 1;
	while (run_forwards(&r, graph, lost))
		;
	r.replaces = true;
	if (~r.failed << (MIRROR_LIMIT - r.count))
		run_forwards(&r, graph, lost);
	for (unsigned i = 0; i < r.count; i++)
		r.mirrors[i].variable->mark = 0;
	for (uint32_t i = 0; i < reassigned->count; i++)
		reassigned->variables[i]->mark = i + 1;
	if (r.replaced)
		drop_idle_copies(graph);
	return r.replaced;
}

bool graph_undo_reloads(struct liveness *reassigned)
{
	return undo(reassigned->graph, reassigned, false) ||
	       (reassigned->count && undo(reassigned->graph, reassigned, true));
}
