#include "code/decompile/flow/rotation.h"

enum {
	/* How far before a loop its guard is looked for. */
	BLOCK_LIMIT = 4,
	STATEMENT_LIMIT = 12,
	VALUE_SIZE_LIMIT = 24,
};

/* A block's `mark` says that it has been changed, so that what is known of it is out of date. */
struct rotation {
	struct graph *graph;
	struct workshop *shop;
	const struct liveness *liveness;
	struct graph_block **members; /* of the loop */
	uint32_t member_count;

	struct graph_block *head;
	struct graph_block *entry; /* leads to the head from outside */
	struct graph_block *latch; /* and from inside */
	struct graph_block *test;  /* the latch, or the branch before it */
	struct graph_block *exit;
	struct bound bound;
};

static bool is_live(const struct rotation *r, const struct graph_block *block,
                    const struct variable *variable)
{
	return (variable->writes > 1 || variable->role != VARIABLE_LOCAL) &&
	       liveness_enters(r->liveness, block, variable);
}

static void substitute(struct workshop *shop, struct syntax *node, const struct variable *variable,
                       const struct syntax *value)
{
	workshop_enter(shop);
	if (syntax_is_variable(node, variable))
		syntax_replace(node, syntax_copy(shop, value));
	else
		SYNTAX_EACH (child, node)
			if (child != node->first || !syntax_assigned(node))
				substitute(shop, child, variable, value);
	workshop_leave(shop);
}

/* Makes a tree say before a statement what it says after it. False if it cannot. */
static bool move_back(struct workshop *shop, struct syntax *node, const struct syntax *statement)
{
	const struct variable *variable = syntax_assigned(statement);
	struct effects own = effects_of(shop, node);

	if (!variable || !syntax_mentions(shop, node, variable))
		return effects_commute(own, effects_of(shop, statement));
	struct effects value = effects_of(shop, statement->first->next);

	if (effects_are_visible(value) || !effects_commute(own, value) ||
	    own.variables_written & effects_of_node(statement).variables_written ||
	    syntax_size(statement, VALUE_SIZE_LIMIT) + syntax_size(node, 8 * VALUE_SIZE_LIMIT) >=
	            8 * VALUE_SIZE_LIMIT)
		return false;
	substitute(shop, node, variable, statement->first->next);
	return true;
}

static bool move_back_over(struct workshop *shop, struct syntax *node, const struct syntax *block)
{
	uint32_t count;
	struct syntax **statements = syntax_children(shop, block, &count);

	while (count--)
		if (!move_back(shop, node, statements[count]))
			return false;
	return true;
}

/* The last thing that must hold for a branch to go to `to`; `ret_rest` gets what comes before. */
static struct syntax *last_condition(struct workshop *shop, const struct graph_block *branch,
                                     const struct graph_block *to, struct syntax **ret_rest)
{
	struct syntax *test = syntax_copy(shop, branch->value);

	*ret_rest = NULL;
	if (branch->successors[0] != to)
		test = syntax_not(shop, test);
	for (; syntax_is_operator(test, OPERATOR_AND_ALSO); test = test->first->next) {
		struct syntax *first = syntax_take(shop, test->first);

		*ret_rest = *ret_rest ? syntax_operation(shop, OPERATOR_AND_ALSO, *ret_rest, first)
		                      : first;
	}
	return syntax_take(shop, test);
}

static void drop_last_condition(struct rotation *r, struct graph_block *branch,
                                struct graph_block *to, struct graph_block *instead)
{
	struct graph_block *other = branch->successors[branch->successors[0] == to];

	last_condition(r->shop, branch, to, &branch->value);
	branch->successors[0] = instead;
	branch->successors[1] = other;
	if (!branch->value)
		graph_set_jump(r->graph, branch, instead);
}

static bool find_parts(struct rotation *r, struct graph_block *head)
{
	if (!head->is_loop_head || head->entry_count != 2 || head->mark)
		return false;
	r->head = head;
	r->entry = head->sources[0];
	r->test = r->latch = head->sources[1];
	if (r->latch->exit == GRAPH_JUMP && r->latch->entry_count == 1)
		r->test = r->latch->sources[0];
	if (r->entry->order >= head->order || r->entry->exit == GRAPH_SWITCH ||
	    r->test->exit != GRAPH_BRANCH || r->entry->mark || r->test->mark || r->latch->mark ||
	    !graph_dominates(head, r->latch) ||
	    (r->test == head && !head->statements->first && r->latch != head))
		return false;
	r->exit = r->test->successors[r->test->successors[0] ==
	                              (r->test == r->latch ? head : r->latch)];
	return r->exit->order < r->graph->count && !r->exit->mark;
}

/* False if the exit is among them, or a part has been changed. */
static bool find_members(struct rotation *r)
{
	r->member_count = graph_loop_members(r->graph, r->head, r->members);
	for (uint32_t i = 0; i < r->member_count; i++)
		if (r->members[i]->mark || r->members[i] == r->exit)
			return false;
	return true;
}

static int64_t stride_of(struct workshop *shop, const struct syntax *statement)
{
	const struct variable *variable = syntax_assigned(statement);

	if (!variable || !type_is_number(variable->type))
		return 0;
	struct sum sum = { .width = MAXIMUM(managed_size(shop->game, variable->type), 4) };

	sum_add(shop, &sum, statement->first->next, 1);
	return sum.count == 1 && sum_factor(&sum, variable) == 1 ? sum.constant : 0;
}

static const struct syntax *find_step(struct rotation *r, const struct graph_block *block)
{
	SYNTAX_EACH (statement, block->statements)
		if (stride_of(r->shop, statement) &&
		    syntax_mentions(r->shop, r->bound.test, syntax_assigned(statement)))
			return statement;
	return NULL;
}

static bool may_change(struct rotation *r, const struct syntax *node, struct effects read)
{
	const struct syntax *changed = syntax_changed_place(node);
	const struct variable *root = changed ? syntax_root(changed) : NULL;
	bool changes = effects_of_node(node).writes & read.reads ||
	               (root && syntax_mentions(r->shop, r->bound.test, root));

	workshop_enter(r->shop);
	for (node = node->first; node && !changes; node = node->next)
		changes = may_change(r, node, read);
	workshop_leave(r->shop);
	return changes;
}

static bool is_fixed(struct rotation *r, const struct syntax *step)
{
	struct effects read = effects_of(r->shop, r->bound.test);

	for (uint32_t i = 0; i < r->member_count; i++) {
		SYNTAX_EACH (statement, r->members[i]->statements)
			if (statement != step && may_change(r, statement, read))
				return false;
		if (r->members[i]->value && may_change(r, r->members[i]->value, read))
			return false;
	}
	return !effects_are_visible(read);
}

/* What the latch does will come before the test, so it must not matter to the way out. */
static bool find_bound(struct rotation *r)
{
	struct workshop *shop = r->shop;
	struct syntax *rest;
	bool has_latch = r->test != r->latch;

	r->bound = (struct bound){ .test = last_condition(shop, r->test,
		                                          has_latch ? r->latch : r->head, &rest) };
	const struct syntax *step = find_step(r, r->latch);

	r->bound.is_shifted = has_latch && step;
	for (const struct syntax *statement = has_latch ? r->latch->statements->first : NULL;
	     statement; statement = statement->next)
		if (!syntax_assigned(statement) ||
		    is_live(r, r->exit, syntax_assigned(statement)) ||
		    !syntax_is_harmless(shop, statement->first->next) ||
		    (statement != step && !effects_commute(effects_of(shop, statement),
		                                           effects_of(shop, r->bound.test))))
			return false;
	step = step ? step : find_step(r, r->test);
	if (!step)
		return true;
	r->bound.counter = syntax_assigned(step);
	r->bound.stride = stride_of(shop, step);
	r->bound.is_fixed = is_fixed(r, step);
	if (r->bound.is_shifted)
		substitute(shop, r->bound.test, r->bound.counter,
		           syntax_operation(shop, OPERATOR_SUBTRACT,
		                            syntax_variable(shop, r->bound.counter),
		                            syntax_constant(shop, r->bound.counter->type,
		                                            (uint64_t)r->bound.stride)));
	return !r->bound.is_shifted || managed_size(shop->game, r->bound.counter->type) >= 4;
}

/* The guard and the loop's test may name one value in two ways, as its own block shows. */
static struct syntax *match_guard(struct rotation *r, const struct syntax *first,
                                  const struct graph_block *guard, const struct graph_block *to)
{
	struct syntax *rest;
	struct syntax *known = last_condition(r->shop, guard, to, &rest);
	struct syntax *wanted = syntax_copy(r->shop, first);
	struct syntax *matched = bound_match(r->shop, &r->bound, wanted, known);
	uint32_t count;
	struct syntax **statements = syntax_children(r->shop, guard->statements, &count);

	if (rest && effects_are_visible(effects_of(r->shop, rest)))
		return matched;
	for (uint32_t n = 1; !matched && n <= MINIMUM(count, STATEMENT_LIMIT) &&
	                     move_back(r->shop, known, statements[count - n]) &&
	                     move_back(r->shop, wanted, statements[count - n]);
	     n++)
		matched = bound_match(r->shop, &r->bound, wanted, known);
	return matched;
}

/* A condition before the last still holds, if nothing has an effect. */
static struct syntax *match_earlier(struct rotation *r, const struct syntax *first,
                                    const struct graph_block *guard, const struct graph_block *to)
{
	struct syntax *rest;

	last_condition(r->shop, guard, to, &rest);
	if (effects_are_visible(effects_of(r->shop, guard->value)))
		return NULL;
	for (; rest; rest = rest->first) {
		bool has_more = syntax_is_operator(rest, OPERATOR_AND_ALSO);
		struct syntax *matched =
			bound_match(r->shop, &r->bound, first, has_more ? rest->first->next : rest);

		if (matched || !has_more)
			return matched;
	}
	return NULL;
}

static bool has_equal(struct workshop *shop, const struct syntax *block,
                      const struct syntax *statement)
{
	SYNTAX_EACH (other, block)
		if (syntax_equal(shop, other, statement))
			return true;
	return false;
}

/* Whether the guard's way out does what the loop's would do after `setup` and no round. */
static bool exits_agree(struct rotation *r, const struct syntax *setup,
                        const struct graph_block *skip)
{
	struct workshop *shop = r->shop;
	struct graph_block rest = *skip;
	struct graph_block exit = *r->exit;
	uint64_t written = (effects_of(shop, setup).variables_written |
	                    effects_of(shop, skip->statements).variables_written);

	if (skip == r->exit)
		return true;
	rest.statements = syntax_copy(shop, skip->statements);
	for (struct syntax **link = &rest.statements->first;
	     syntax_assigned(*link) && syntax_is_harmless(shop, (*link)->first->next);)
		if (has_equal(shop, setup, *link) &&
		    !(effects_of(shop, (*link)->first->next).variables_read & written))
			*link = (*link)->next;
		else
			link = &(*link)->next;
	if (rest.exit == GRAPH_JUMP && !rest.statements->first &&
	    graph_are_alike(r->graph, rest.successors[0], r->exit))
		return true;
	if (graph_are_alike(r->graph, &rest, r->exit))
		return true;
	exit.statements = syntax_copy(shop, exit.statements);
	SYNTAX_EACH (statement, exit.statements)
		if (syntax_is(statement, SYNTAX_RETURN) && statement == exit.statements->first &&
		    statement->first)
			return move_back_over(shop, statement->first, setup) &&
			       graph_are_alike(r->graph, &rest, &exit);
	return !exit.value && move_back_over(shop, exit.statements, setup) &&
	       graph_are_alike(r->graph, &rest, &exit);
}

static bool reads_through(struct workshop *shop, const struct syntax *node,
                          const struct syntax *object)
{
	bool found = (node->kind == SYNTAX_FIELD || node->kind == SYNTAX_LENGTH) &&
	             syntax_equal(shop, node->first, object);

	if (node->kind == SYNTAX_CONDITIONAL ||
	    (node->kind == SYNTAX_BINARY && node->op >= OPERATOR_AND_ALSO))
		return false;
	workshop_enter(shop);
	for (node = node->first; node && !found; node = node->next)
		found = reads_through(shop, node, object);
	workshop_leave(shop);
	return found;
}

/* An object that the guard reads from is not null. */
static bool is_harmless_beside(struct workshop *shop, const struct syntax *node,
                               const struct syntax *guard)
{
	bool is_so = (node->kind == SYNTAX_FIELD || node->kind == SYNTAX_LENGTH) && node->first &&
	             reads_through(shop, guard, node->first);

	if (is_so || syntax_is_harmless(shop, node))
		return true;
	workshop_enter(shop);
	is_so = (syntax_is_operator(node, OPERATOR_ADD) ||
	         syntax_is_operator(node, OPERATOR_SUBTRACT)) &&
	        node->first && is_harmless_beside(shop, node->first, guard) &&
	        is_harmless_beside(shop, node->first->next, guard);
	workshop_leave(shop);
	return is_so;
}

static bool can_drop_guard(struct rotation *r, const struct graph_block *guard,
                           const struct graph_block *to, const struct syntax *test)
{
	struct workshop *shop = r->shop;
	const struct syntax *setup =
		guard == r->entry ? syntax_block(shop, NULL) : r->entry->statements;
	const struct graph_block *skip = guard->successors[guard->successors[0] == to];

	if (skip->order >= r->graph->count || skip->mark)
		return false;
	struct syntax *rest;
	const struct syntax *dropped = last_condition(shop, guard, to, &rest);

	SYNTAX_EACH (statement, setup)
		if (!syntax_assigned(statement) || is_live(r, skip, syntax_assigned(statement)) ||
		    !is_harmless_beside(shop, statement->first->next, dropped) ||
		    !effects_commute(effects_of(shop, statement->first->next),
		                     effects_of(shop, test)))
			return false;
	return exits_agree(r, setup, skip);
}

static void redirect(struct graph_block *block, const struct graph_block *from,
                     struct graph_block *to)
{
	for (uint32_t i = 0; i < block->successor_count; i++)
		if (block->successors[i] == from)
			block->successors[i] = to;
	block->mark = true;
}

static void put_test_first(struct rotation *r, struct syntax *test)
{
	struct graph_block *top = graph_add_block(r->graph);

	graph_set_exit(r->graph, top, GRAPH_BRANCH, 2);
	top->value = test;
	top->successors[0] = r->head;
	top->successors[1] = r->exit;
	drop_last_condition(r, r->test, r->test == r->latch ? r->head : r->latch,
	                    r->test == r->latch ? r->head : r->latch);
	redirect(r->latch, r->head, top);
	redirect(r->entry, r->head, top);
	r->head->mark = r->test->mark = true;
}

static bool unrotate(struct rotation *r)
{
	struct syntax *first = syntax_copy(r->shop, r->bound.test);
	bool is_pure = !effects_are_visible(effects_of(r->shop, first));
	struct graph_block *to = r->head;
	struct syntax *test = NULL;

	for (unsigned n = 0; n < BLOCK_LIMIT; n++) {
		struct graph_block *block = n ? to->sources[0] : r->entry;

		if (block->mark || block->exit == GRAPH_SWITCH)
			return false;
		test = block->exit == GRAPH_BRANCH ? match_guard(r, first, block, to) : NULL;
		if (test && (!n || (n == 1 && to->exit == GRAPH_JUMP)) &&
		    can_drop_guard(r, block, to, test)) {
			drop_last_condition(r, block, to, to);
			block->mark = true;
			break;
		}
		if (!test && block->exit == GRAPH_BRANCH)
			test = match_earlier(r, first, block, to);
		if (test && !is_pure)
			return false;
		if (test)
			break;
		if ((block->value && !move_back(r->shop, first, block->value)) ||
		    !move_back_over(r->shop, first, block->statements))
			return false;
		test = is_pure ? bound_match(r->shop, &r->bound, first, NULL) : NULL;
		if (test || block->entry_count != 1)
			break;
		to = block;
	}
	if (test)
		put_test_first(r, test);
	return test;
}

bool graph_unrotate_loops(struct liveness *liveness)
{
	struct graph *graph = liveness->graph;
	struct rotation r = { graph, graph->shop, .liveness = liveness };
	bool has_changed = false;

	for (uint32_t i = 0; i < graph->count; i++) {
		if (graph->blocks[i]->is_loop_head && !r.members)
			r.members = workshop_new(graph->shop, struct graph_block *, graph->count);
		graph->blocks[i]->mark = false;
	}
	for (uint32_t i = graph->count; i--;)
		has_changed |= find_parts(&r, graph->blocks[i]) && find_members(&r) &&
		               find_bound(&r) && unrotate(&r);
	if (has_changed)
		graph_order(graph);
	return has_changed;
}
