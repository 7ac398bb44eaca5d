#include "code/decompile/flow/counters.h"

enum use {
	USE_VALUE,
	USE_INDEX,
	USE_BYTES, /* an index, once it is divided by the size of an item */
	USE_TEST,
};

enum {
	NEW_VARIABLES = 2 + LATCH_LIMIT, /* at most, for one counter */
	CAST_SIZE_LIMIT = 3,
};

static const struct syntax *value_of(const struct syntax *assignment)
{
	return assignment->first->next;
}

static unsigned find_phis(struct counters *c, struct graph_block *head, struct counter **first)
{
	unsigned count = 0;

	SYNTAX_EACH (statement, head->statements) {
		struct variable *variable = syntax_assigned(statement);

		if (!variable || !variable->is_phi || variable->writes != 1 ||
		    value_of(statement)->kind != SYNTAX_VARIABLE ||
		    value_of(statement)->variable->is_phi ||
		    value_of(statement)->variable->reads != 1 ||
		    !counter_width(c->shop, variable->type))
			continue;
		struct counter *counter = workshop_new(c->shop, struct counter, 1);

		*counter = (struct counter){ variable, value_of(statement)->variable, head,
			                     .sibling = *first };
		*first = counter;
		count++;
	}
	return count;
}

static void note_assignment(struct counters *c, struct graph_block *block, struct syntax *statement)
{
	struct counter *counter = counter_of(c, statement->first);

	if (!counter || counter->carrier != statement->first->variable)
		return;
	if (!graph_dominates(counter->head, block)) {
		counter->is_irregular = counter->start;
		counter->start = statement;
		return;
	}
	struct sum sum = { counter_width(c->shop, counter->variable->type), .definitions = c->all };

	sum_add(c->shop, &sum, value_of(statement), 1);
	const struct counter *source =
		sum.count == 1 && !sum.is_too_long ? counter_of(c, sum.terms[0].node) : NULL;

	counter->is_irregular = !source || source->head != counter->head ||
	                        sum_factor(&sum, source->variable) != 1 ||
	                        counter->latch_count == LATCH_LIMIT ||
	                        (counter->latch_count &&
	                         (counter->stride != sum.constant || counter->source != source));
	counter->stride = sum.constant;
	counter->source = source;
	if (!counter->is_irregular)
		counter->latches[counter->latch_count++] =
			(struct latch){ block, .step = statement };
}

/* One that is set from another steps with that, if it starts at the right distance from it. */
static bool is_regular(struct counters *c, struct counter *counter)
{
	const struct counter *source = counter->source;

	if (counter->is_irregular || !counter->start ||
	    counter->latch_count + 1 != counter->head->entry_count || !source)
		return false;
	if (source == counter)
		return counter->stride;
	if (source->source != source || source->is_irregular || !source->start ||
	    source->latch_count != counter->latch_count)
		return false;
	struct sum distance = { counter_width(c->shop, counter->variable->type),
		                .definitions = c->all };

	sum_add(c->shop, &distance, value_of(counter->start), 1);
	sum_add(c->shop, &distance, value_of(source->start), -1);
	sum_add_constant(&distance, source->stride, 1);
	bool is_in_step =
		!distance.is_too_long && !distance.count && distance.constant == counter->stride;

	counter->stride = source->stride;
	return is_in_step && counter->stride;
}

static void note_sum(struct counters *c, const struct syntax *statement)
{
	const struct syntax *value = definition_of(c->all, statement->first);
	struct sum sum;

	if (!value)
		return;
	bool only_widens = value->kind == SYNTAX_CAST && counter_width(c->shop, value->type) == 8 &&
	                   syntax_size(value, CAST_SIZE_LIMIT + 1) <= CAST_SIZE_LIMIT;

	if (only_widens || (counters_sum(c, value, counter_width(c->shop, value->type), &sum) &&
	                    sum.count == 1 && counter_of(c, sum.terms[0].node)))
		c->sums.values[statement->first->variable->number] = value;
}

/* An offset that makes it start at 0 tells most, then none at all, and then that of an index. */
static void note_use(struct counters *c, struct counter *counter, const struct sum *sum,
                     enum use use)
{
	const struct syntax *start = value_of(counter->start);
	unsigned rank = use == USE_INDEX ? 2 : 1;

	counter->counts_bytes |= use == USE_BYTES;
	if (use == USE_TEST || use == USE_BYTES)
		return;
	counter->is_used = true;
	counter->is_index |= use == USE_INDEX;
	counter->is_used_as_long |= sum->width == 8;
	if (sum->count != 1 || sum->terms[0].factor != 1)
		return;
	if (start->kind == SYNTAX_CONSTANT &&
	    (uint64_t)syntax_integer(c->shop, start) == -(uint64_t)sum->constant)
		rank = 4;
	else if (!sum->constant)
		rank = 3;
	if (rank > counter->offset_rank) {
		counter->offset_rank = rank;
		counter->offset = sum->constant;
	}
}

static void note_comparison(struct counters *c, const struct syntax *node,
                            const struct syntax *side, const struct syntax *other)
{
	uint32_t width = counter_width(c->shop, side->type);
	struct sum sum;
	struct sum bound = { width, .definitions = c->all };

	if (!counters_sum(c, side, width, &sum))
		return;
	sum_add(c->shop, &bound, other, 1);
	for (unsigned i = 0; i < sum.count; i++) {
		struct counter *counter = counter_of(c, sum.terms[i].node);

		if (!counter)
			continue;
		counter->is_ordered |= node->op > OPERATOR_NOT_EQUAL;
		counter->is_bounded_by_int |= sum.count == 1 && sum_is_of_int(&bound);
		counter->is_used_as_long |= width == 8;
	}
}

static void note_uses(struct counters *c, const struct syntax *node, enum use use)
{
	uint32_t width = counter_width(c->shop, node->type);
	struct sum sum;

	workshop_enter(c->shop);
	if (counters_sum(c, node, use == USE_INDEX ? MINIMUM(width, 4) : width, &sum)) {
		for (unsigned i = 0; i < sum.count; i++)
			if (counter_of(c, sum.terms[i].node))
				note_use(c, counter_of(c, sum.terms[i].node), &sum, use);
			else if (sum.terms[i].node->first)
				note_uses(c, sum.terms[i].node, use == USE_INDEX ? use : USE_VALUE);
	} else if (use == USE_INDEX && syntax_is_operator(node, OPERATOR_DIVIDE)) {
		note_uses(c, node->first, USE_BYTES);
		note_uses(c, node->first->next, USE_VALUE);
	} else if (syntax_is_comparison(node)) {
		note_comparison(c, node, node->first, node->first->next);
		note_comparison(c, node, node->first->next, node->first);
		SYNTAX_EACH (child, node)
			note_uses(c, child, USE_TEST);
	} else if (!syntax_assigned(node) ||
	           (!counter_of(c, node->first) && !definition_of(c->sums, node->first))) {
		SYNTAX_EACH (child, node)
			note_uses(c, child, node->kind == SYNTAX_ELEMENT ? USE_INDEX : USE_VALUE);
	} else if (counter_of(c, node->first) && counter_of(c, node->first)->start == node) {
		note_uses(c, value_of(node), USE_VALUE);
	}
	workshop_leave(c->shop);
}

static bool starts_at_constant(const struct counter *counter)
{
	return value_of(counter->start)->kind == SYNTAX_CONSTANT;
}

static unsigned rank_of(const struct counter *counter)
{
	if (counter->is_irregular)
		return 0;
	if (counter->stride != 1 && counter->stride != -1)
		return counter->counts_bytes && !counter->is_used;
	return 2U + (counter->stride == 1) + 2U * counter->is_index +
	       4U * starts_at_constant(counter) + 8U * counter->is_used;
}

static bool is_long(const struct counters *c, const struct counter *counter)
{
	return counter_width(c->shop, counter->variable->type) == 8;
}

/* Whether the compiler made it, to save working it out from the loop's own counter. */
static bool is_derived(const struct counters *c, const struct counter *counter,
                       const struct counter *main)
{
	return !counter->is_irregular && counter != main &&
	       (!counter->is_used || counter->counts_bytes || counter->stride == main->stride ||
	        (is_long(c, counter) && starts_at_constant(counter)));
}

static bool fits_int(const struct counters *c, const struct counter *counter)
{
	struct sum start = { 8, .definitions = c->all };

	sum_add(c->shop, &start, value_of(counter->start), 1);
	return !counter->is_used_as_long || (counter->is_bounded_by_int && sum_is_of_int(&start));
}

static struct syntax *put_after(struct syntax *statement, struct syntax *added)
{
	added->next = statement->next;
	return statement->next = added;
}

/* A new counter that is set wherever `model` is. */
static struct counter *add_counter(struct counters *c, const struct counter *model,
                                   const struct managed_type *type, struct syntax *start,
                                   int64_t stride)
{
	struct workshop *shop = c->shop;
	struct counter *made = workshop_new(shop, struct counter, 1);
	struct syntax *head = model->head->statements;

	*made = *model;
	made->variable = variable_new(shop, type);
	made->variable->is_phi = true;
	made->carrier = variable_new(shop, type);
	made->carrier->is_reassigned = true;
	made->stride = stride;
	made->stands_for_long = counter_width(shop, type) == 4;
	c->by_variable[made->variable->number] = made;
	struct syntax *copy = syntax_assign(shop, syntax_variable(shop, made->variable),
	                                    syntax_variable(shop, made->carrier));

	copy->next = head->first;
	head->first = copy;
	made->start = put_after(model->start,
	                        syntax_assign(shop, syntax_variable(shop, made->carrier), start));
	for (unsigned i = 0; i < made->latch_count; i++) {
		struct syntax *step = counter_stepped(shop, made);

		made->latches[i].step =
			put_after(model->latches[i].step,
		                  syntax_assign(shop, syntax_variable(shop, made->carrier), step));
	}
	return made;
}

static void derive(struct counters *c, struct counter *old, const struct counter *from)
{
	struct workshop *shop = c->shop;
	const struct managed_type *type = old->variable->type;
	struct sum sum = { counter_width(shop, type), .definitions = c->all };
	int64_t factor = (int64_t)((uint64_t)old->stride * (uint64_t)from->stride);

	sum_add(shop, &sum, value_of(old->start), 1);
	sum_add(shop, &sum, syntax_convert(shop, syntax_variable(shop, from->variable), type),
	        factor);
	sum_add(shop, &sum, syntax_convert(shop, syntax_copy(shop, value_of(from->start)), type),
	        (int64_t)(0 - (uint64_t)factor));
	if (sum.is_too_long)
		return;
	c->sums.values[old->variable->number] = sum_syntax(shop, &sum, type);
	old->is_irregular = true;
}

static struct counter *replace_main(struct counters *c, struct counter *main, bool has_derived)
{
	struct workshop *shop = c->shop;
	bool only_counts_rounds =
		!main->is_used && main->stride != 1 && (!main->is_ordered || main->stride != -1);
	bool narrows = is_long(c, main) && fits_int(c, main);
	bool starts_at_0 = syntax_is_number(value_of(main->start), 0);
	const struct managed_type *type =
		narrows ? shop->primitives[TYPE_INT] : main->variable->type;
	struct sum start = { counter_width(shop, type),
		             .constant = starts_at_0 && main->stride > 0 ? 0 : main->offset };

	if (!only_counts_rounds && !narrows && !start.constant && !has_derived)
		return main;
	if (!only_counts_rounds)
		sum_add(shop, &start, value_of(main->start), 1);
	if (start.is_too_long)
		return main;
	struct counter *made = add_counter(c, main, type, sum_syntax(shop, &start, type),
	                                   only_counts_rounds ? 1 : main->stride);

	derive(c, main, made);
	return made;
}

static bool steps_before(struct counters *c, const struct counter *counter,
                         const struct syntax *test)
{
	if (test->kind != SYNTAX_BINARY && test->kind != SYNTAX_UNARY)
		return false;
	SYNTAX_EACH (side, test) {
		struct sum sum;

		if (!syntax_is_comparison(test)) {
			if (test->type->code == TYPE_BOOL && steps_before(c, counter, side))
				return true;
		} else if (counters_sum(c, side, MINIMUM(counter_width(c->shop, side->type), 4),
		                        &sum) &&
		           sum_factor(&sum, counter->variable)) {
			return test->op <= OPERATOR_NOT_EQUAL || sum.constant == counter->stride;
		}
	}
	return false;
}

/* A loop's test comes after its step, though the code keeps the old value for longer. */
static void find_test(struct counters *c, const struct counter *counter, struct latch *latch)
{
	struct graph_block *test = latch->block->dominator;

	if (latch->block->entry_count != 1 || test->exit != GRAPH_BRANCH ||
	    !graph_dominates(counter->head, test) || !steps_before(c, counter, test->value))
		return;
	SYNTAX_EACH (statement, latch->block->statements)
		if (!syntax_assigned(statement) ||
		    effects_are_visible(effects_of(c->shop, value_of(statement))))
			return;
	latch->test = test;
	latch->next = variable_new(c->shop, counter->variable->type);
	latch->next->is_phi = true;
}

static void choose(struct counters *c, struct counter *first)
{
	struct counter *main = first;
	bool has_derived = false;

	for (struct counter *counter = first; counter; counter = counter->sibling)
		main = rank_of(counter) > rank_of(main) ? counter : main;
	if (rank_of(main)) {
		for (struct counter *counter = first; counter; counter = counter->sibling)
			has_derived |= is_derived(c, counter, main);
		struct counter *made = replace_main(c, main, has_derived);

		for (struct counter *counter = first; made != main && counter;
		     counter = counter->sibling)
			if (is_derived(c, counter, main))
				derive(c, counter, made);
		if (made != main) {
			made->sibling = first;
			first = made;
		}
	}
	for (struct counter *counter = first; counter; counter = counter->sibling)
		for (unsigned i = 0; !counter->is_irregular && i < counter->latch_count; i++)
			find_test(c, counter, &counter->latches[i]);
}

static void survey(struct counters *c, struct counter **loops)
{
	struct graph *graph = c->graph;

	for (uint32_t i = 0; i < graph->count; i++)
		for (struct counter *counter = loops[i]; counter; counter = counter->sibling)
			c->by_variable[counter->variable->number] =
				c->by_variable[counter->carrier->number] = counter;
	for (uint32_t i = 0; i < graph->count; i++)
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			if (syntax_assigned(statement))
				note_assignment(c, graph->blocks[i], statement);
	for (uint32_t i = 0; i < graph->count; i++) {
		for (struct counter *counter = loops[i]; counter; counter = counter->sibling)
			counter->is_irregular = !is_regular(c, counter);
		SYNTAX_EACH (statement, graph->blocks[i]->statements)
			if (syntax_assigned(statement))
				note_sum(c, statement);
	}
	for (uint32_t i = 0; i < graph->count; i++) {
		note_uses(c, graph->blocks[i]->statements, USE_VALUE);
		if (graph->blocks[i]->value)
			note_uses(c, graph->blocks[i]->value, USE_VALUE);
	}
}

void graph_find_counters(struct graph *graph)
{
	struct workshop *shop = graph->shop;
	struct counters c = { graph, .shop = shop };
	struct counter **loops = NULL;
	size_t count = 0;

	for (uint32_t i = 0; i < graph->count; i++) {
		if (!graph->blocks[i]->is_loop_head)
			continue;
		if (!loops) {
			loops = workshop_new(shop, struct counter *, graph->count);
			c.all = graph_definitions(graph);
		}
		count += find_phis(&c, graph->blocks[i], &loops[i]);
	}
	if (!count)
		return;
	c.sums.count = shop->variables.count + NEW_VARIABLES * count;
	c.sums.values = workshop_new(shop, const struct syntax *, c.sums.count);
	c.by_variable = workshop_new(shop, struct counter *, c.sums.count);
	survey(&c, loops);
	for (uint32_t i = 0; i < graph->count; i++)
		if (loops[i])
			choose(&c, loops[i]);
	counters_rewrite(&c);
	if (graph_drop_idle_variables(graph))
		graph_tidy(graph);
}
