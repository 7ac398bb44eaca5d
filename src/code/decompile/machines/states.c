/*
 * Follows the constants that steer a state machine: its state, the copies of that, and the
 * selectors that compilers add to enter a loop in its middle. Where ways with different constants
 * meet just before a test of them, each gets a copy of the steps between and skips the test.
 */
#include "code/decompile/machines/machine.h"

#include "code/decompile/syntax/numbers.h"

#define UNSET ((uint64_t)INT64_MIN)
#define UNKNOWN (UNSET + 1)

enum {
	FOLLOWED_LIMIT = 256,
	ROUND_LIMIT = 32,
	PATH_LIMIT = 48,   /* blocks */
	COPY_LIMIT = 1024, /* nodes */
};

/* A variable's `mark` is 1 + its position in a set of values, or 0 if it is not followed. */
struct resolver {
	struct probe probe; /* comes first, so that its callback finds the rest */
	const uint64_t *probed;
	struct graph *graph;
	struct workshop *shop;
	struct variable *state;
	uint32_t count;
	uint64_t **at_start; /* by block; NULL where no way leads */
	uint64_t *values;
	uint64_t *own; /* along one way into a block */
	uint64_t *common;
	bool copies_calls;
};

static bool knows(const struct probe *probe, const struct syntax *node, uint64_t *ret)
{
	const uint64_t *values = ((const struct resolver *)probe)->probed;

	if (node->kind != SYNTAX_VARIABLE || !node->variable->mark)
		return false;
	uint64_t value = values[node->variable->mark - 1];

	if (value == UNSET || value == UNKNOWN)
		return false;
	*ret = value;
	return true;
}

static uint64_t value_of(struct resolver *r, const uint64_t *values, const struct syntax *node)
{
	struct course course;

	if (node->kind == SYNTAX_VARIABLE && node->variable->mark)
		return values[node->variable->mark - 1];
	r->probed = values;
	return syntax_evaluate(&r->probe, node, &course) && course.value != UNSET ? course.value
	                                                                          : UNKNOWN;
}

/* A sum of anything but the state may be a loop's counter, whose loop would be unrolled. */
static bool is_steering(const struct syntax *node, const bool *is_state, bool is_in_sum)
{
	if (node->kind == SYNTAX_VARIABLE)
		return node->variable->mark && (!is_in_sum || is_state[node->variable->number]);
	if (node->kind != SYNTAX_CONSTANT && node->kind != SYNTAX_CAST &&
	    node->kind != SYNTAX_UNARY && node->kind != SYNTAX_BINARY &&
	    node->kind != SYNTAX_CONDITIONAL)
		return false;
	is_in_sum |= node->kind == SYNTAX_BINARY && node->op >= OPERATOR_ADD &&
	             node->op <= OPERATOR_SHIFT_RIGHT && node->op != OPERATOR_AND &&
	             node->op != OPERATOR_OR;
	SYNTAX_EACH (child, node)
		if (!is_steering(child, is_state, is_in_sum))
			return false;
	return true;
}

static bool drop_unfit(struct resolver *r, const bool *is_state)
{
	bool has_dropped = false;

	for (uint32_t i = 0; i < r->graph->count; i++)
		SYNTAX_EACH (statement, r->graph->blocks[i]->statements) {
			struct variable *variable = syntax_assigned(statement);

			workshop_spend(r->shop, 1);
			if (!variable || !variable->mark || variable == r->state ||
			    is_steering(statement->first->next, is_state, false))
				continue;
			variable->mark = 0;
			has_dropped = true;
		}
	return has_dropped;
}

static void choose_variables(struct resolver *r)
{
	struct workshop *shop = r->shop;
	uint32_t *assignments = workshop_new(shop, uint32_t, shop->variables.count);
	bool *is_state = workshop_new(shop, bool, shop->variables.count);

	graph_count(r->graph);
	for (uint32_t i = 0; i < r->graph->count; i++)
		SYNTAX_EACH (statement, r->graph->blocks[i]->statements) {
			const struct variable *variable = syntax_assigned(statement);

			if (!variable)
				continue;
			assignments[variable->number]++;
			is_state[variable->number] =
				variable->writes == 1 &&
				syntax_is_variable(syntax_bare(statement->first->next), r->state);
		}
	is_state[r->state->number] = true;
	if (assignments[r->state->number] != r->state->writes)
		workshop_give_up(shop);
	for (size_t i = 0; i < shop->variables.count; i++) {
		struct variable *variable = shop->variables.items[i];

		variable->mark = variable->role == VARIABLE_LOCAL && !variable->given_name.size &&
		                 managed_has_form(variable->type, HELD_INTEGER) && assignments[i] &&
		                 assignments[i] == variable->writes;
	}
	while (drop_unfit(r, is_state))
		;
	r->count = r->state->mark = 1;
	for (size_t i = 0; i < shop->variables.count; i++) {
		struct variable *variable = shop->variables.items[i];

		if (variable->mark && variable != r->state)
			variable->mark = r->count < FOLLOWED_LIMIT ? ++r->count : 0;
	}
}

static uint64_t *values_copy(struct resolver *r, uint64_t *to, const uint64_t *from)
{
	workshop_spend(r->shop, 1 + r->count / 16);
	return memcpy(to ? to : workshop_new(r->shop, uint64_t, r->count), from,
	              r->count * sizeof(*from));
}

static void run_statement(struct resolver *r, uint64_t *values, const struct syntax *statement)
{
	const struct variable *variable = syntax_assigned(statement);

	workshop_spend(r->shop, 1);
	if (variable && variable->mark)
		values[variable->mark - 1] = value_of(r, values, statement->first->next);
}

static void run(struct resolver *r, uint64_t *values, const struct graph_block *block)
{
	SYNTAX_EACH (statement, block->statements)
		run_statement(r, values, statement);
}

/* NULL if the values do not decide it. */
static struct graph_block *successor_of(struct resolver *r, const uint64_t *values,
                                        const struct graph_block *block)
{
	uint64_t value = block->value ? value_of(r, values, block->value) : UNKNOWN;
	uint32_t i = 0;

	if (block->exit == GRAPH_JUMP)
		return block->successors[0];
	if (value == UNKNOWN || value == UNSET)
		return NULL;
	if (block->exit == GRAPH_BRANCH)
		return block->successors[!value];
	while (i + 1 < block->successor_count &&
	       (uint64_t)syntax_integer(r->shop, block->cases[i]) != value)
		i++;
	workshop_spend(r->shop, i / 4);
	return block->successors[i];
}

static bool meet(struct resolver *r, const struct graph_block *block, const uint64_t *values)
{
	uint64_t *known = r->at_start[block->order];
	bool has_changed = !known;

	if (!known)
		known = r->at_start[block->order] = values_copy(r, NULL, values);
	workshop_spend(r->shop, 1 + r->count / 8);
	for (uint32_t i = 0; i < r->count; i++)
		if (known[i] != values[i] && values[i] != UNSET && known[i] != UNKNOWN) {
			known[i] = known[i] == UNSET ? values[i] : UNKNOWN;
			has_changed = true;
		}
	return has_changed;
}

static void propagate(struct resolver *r)
{
	struct graph *graph = r->graph;

	r->at_start = workshop_new(r->shop, uint64_t *, graph->count);
	for (uint32_t i = 0; i < r->count; i++)
		r->values[i] = UNSET;
	meet(r, graph->entry, r->values);
	for (bool must_repeat = true; must_repeat;) {
		must_repeat = false;
		for (uint32_t i = 0; i < graph->count; i++) {
			const struct graph_block *block = graph->blocks[i];

			if (!r->at_start[i])
				continue;
			run(r, values_copy(r, r->values, r->at_start[i]), block);
			const struct graph_block *only = successor_of(r, r->values, block);

			for (uint32_t n = 0; n < block->successor_count; n++)
				if (!only || only == block->successors[n])
					must_repeat |= meet(r, block->successors[n], r->values) &&
					               block->successors[n]->order <= i;
		}
	}
}

static bool may_copy(struct resolver *r, const struct graph_block *block, bool only_steering,
                     unsigned *size)
{
	*size += syntax_size(block->statements, COPY_LIMIT);
	SYNTAX_EACH (statement, block->statements) {
		const struct variable *variable = syntax_assigned(statement);
		bool steers = is_boundary(statement) || (variable && variable->mark);
		bool is_cheap = r->copies_calls || statement->kind == SYNTAX_YIELD ||
		                !statement_acts(r->shop, statement);

		if (is_catch(statement) || !(only_steering ? steers : is_cheap))
			return false;
	}
	return *size < COPY_LIMIT;
}

/*
 * Follows a way into `path[0]` past a test that it decides and the block as a whole does not. Gives
 * the number of blocks to copy, after which `path` has the one to go on with.
 */
static uint32_t find_shortcut(struct resolver *r, struct graph_block **path)
{
	uint32_t length = 0;
	unsigned size = 0;

	values_copy(r, r->own, r->values);
	values_copy(r, r->common, r->at_start[path[0]->order]);
	for (uint32_t i = 0; i < PATH_LIMIT && may_copy(r, path[i], length > 0, &size); i++) {
		run(r, r->own, path[i]);
		run(r, r->common, path[i]);
		path[i + 1] = successor_of(r, r->own, path[i]);
		if (!path[i + 1])
			break;
		if (!successor_of(r, r->common, path[i]))
			length = i + 1;
		for (uint32_t n = 0; n <= i; n++)
			if (path[n] == path[i + 1])
				return length;
	}
	return length;
}

struct shortcut {
	struct graph_block **edge;
	struct graph_block *copy;
	struct shortcut *next;
};

static struct shortcut *shortcut_for(struct resolver *r, struct graph_block **edge,
                                     struct shortcut *others)
{
	struct graph_block *path[PATH_LIMIT + 1] = { *edge };
	uint32_t length = (*edge)->entry_count > 1 ? find_shortcut(r, path) : 0;

	if (!length)
		return others;
	struct shortcut *shortcut = workshop_new(r->shop, struct shortcut, 1);

	*shortcut = (struct shortcut){ edge, graph_add_block(r->graph), others };
	for (uint32_t i = 0; i < length; i++)
		SYNTAX_EACH (statement, path[i]->statements) {
			if (syntax_assigned(statement))
				syntax_assigned(statement)->is_reassigned = true;
			syntax_append(shortcut->copy->statements, syntax_copy(r->shop, statement));
		}
	graph_set_jump(r->graph, shortcut->copy, path[length]);
	return shortcut;
}

static bool redirect(struct resolver *r)
{
	struct shortcut *shortcuts = NULL;
	bool has_changed = false;

	for (uint32_t i = 0; i < r->graph->count; i++) {
		struct graph_block *block = r->graph->blocks[i];

		if (!r->at_start[i])
			continue;
		run(r, values_copy(r, r->values, r->at_start[i]), block);
		struct graph_block *only = successor_of(r, r->values, block);

		if (only && block->exit != GRAPH_JUMP) {
			graph_set_jump(r->graph, block, only);
			has_changed = true;
		}
	}
	for (uint32_t i = 0; !has_changed && i < r->graph->count; i++) {
		struct graph_block *block = r->graph->blocks[i];

		run(r, values_copy(r, r->values, r->at_start[i]), block);
		for (uint32_t n = 0; n < block->successor_count; n++)
			shortcuts = shortcut_for(r, &block->successors[n], shortcuts);
	}
	for (const struct shortcut *shortcut = shortcuts; shortcut; shortcut = shortcut->next)
		*shortcut->edge = shortcut->copy;
	graph_order(r->graph);
	return has_changed || shortcuts;
}

static bool put_value(struct workshop *shop, struct syntax *node, void *context)
{
	struct resolver *r = context;
	uint64_t value;

	r->probed = r->values;
	if (knows(&r->probe, node, &value))
		syntax_replace(node, syntax_constant(shop, node->type, value));
	return true;
}

static void put_values(struct resolver *r)
{
	for (uint32_t i = 0; i < r->graph->count; i++) {
		struct graph_block *block = r->graph->blocks[i];

		values_copy(r, r->values, r->at_start[i]);
		SYNTAX_EACH (statement, block->statements) {
			visit_tree(r->shop,
			           syntax_assigned(statement) ? statement->first->next : statement,
			           put_value, r);
			run_statement(r, r->values, statement);
		}
		if (block->value)
			visit_tree(r->shop, block->value, put_value, r);
	}
}

static void resolve(struct resolver *r)
{
	choose_variables(r);
	r->values = workshop_new(r->shop, uint64_t, r->count);
	r->own = workshop_new(r->shop, uint64_t, r->count);
	r->common = workshop_new(r->shop, uint64_t, r->count);
	propagate(r);
	for (unsigned round = 0; redirect(r); round++) {
		if (round == ROUND_LIMIT)
			workshop_give_up(r->shop);
		propagate(r);
	}
	put_values(r);
	graph_drop_idle_variables(r->graph);
	graph_tidy(r->graph);
	graph_count(r->graph);
}

void states_resolve(struct graph *graph, struct variable *state)
{
	struct resolver r = { .probe = { .shop = graph->shop, .knows = knows },
		              .graph = graph,
		              .shop = graph->shop,
		              .state = state };

	resolve(&r);
	r.copies_calls = true;
	if (state->reads)
		resolve(&r);
}
