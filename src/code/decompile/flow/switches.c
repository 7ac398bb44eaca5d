/* One `switch`, or a short chain of `if`, for all the tests that a compiler made of one. */
#include "code/decompile/flow/decisions.h"

enum {
	RUN_LIMIT = 4096,
	TARGET_LIMIT = 1024,
	/* More consecutive values than this were a range, unless a table lists them. */
	STRETCH_LIMIT = 12,
	/* With fewer sections and fewer labels, a programmer writes `if`. */
	LEAST_SECTIONS = 3,
	LEAST_LABELS = 5,
};

/* A stretch's outcome is the position of its target. */
struct decision {
	struct region region;
	struct stretches stretches;
	struct graph_block **targets;
	uint32_t target_count;
	uint32_t usual;       /* the default */
	uint64_t label_count; /* of the others */
	bool has_ranges;
};

static bool goes_on_testing(struct region *region, const struct graph_block *block)
{
	struct workshop *shop = region->graph->shop;
	bool is_coded = block->exit == GRAPH_SWITCH;

	if (block->exit != GRAPH_BRANCH && block->exit != GRAPH_SWITCH)
		return false;
	SYNTAX_EACH (statement, block->statements)
		if (!syntax_assigned(statement) ||
		    !definition_of(region->probe.definitions, statement->first) ||
		    !syntax_is_harmless(shop, statement->first->next))
			return false;
	if (!syntax_equal(shop,
	                  ranges_subject(shop, region->probe.definitions, block->value, &is_coded),
	                  region->probe.subject))
		return false;
	region->is_coded |= is_coded;
	return true;
}

static uint32_t position_of(struct decision *d, struct graph_block *target)
{
	uint32_t at = 0;

	while (at < d->target_count && !graph_are_alike(d->region.graph, d->targets[at], target))
		at++;
	if (at == d->target_count && at < TARGET_LIMIT)
		d->targets[d->target_count++] = target;
	return at;
}

static bool try_all_values(struct decision *d)
{
	struct probe *probe = &d->region.probe;
	uint64_t highest = integer_highest(probe->shop, probe->subject->type);

	d->stretches.count = d->target_count = 0;
	probe->value = integer_lowest(probe->shop, probe->subject->type);
	for (uint32_t i = 0; i < RUN_LIMIT; i++) {
		uint64_t run;
		struct graph_block *target = region_follow(&d->region, &run);
		uint32_t position = target ? position_of(d, target) : TARGET_LIMIT;

		if (position == TARGET_LIMIT)
			return false;
		run = MINIMUM(run, highest - probe->value);
		ranges_add(&d->stretches, probe->value, run, position);
		if (probe->value + run == highest)
			return true;
		probe->value += run + 1;
	}
	return false;
}

static void count_labels(struct decision *d)
{
	uint64_t longest = STRETCH_LIMIT;

	for (uint32_t i = 0; i < d->region.count; i++)
		longest = MAXIMUM(longest, d->region.blocks[i]->successor_count);
	d->usual = d->stretches.items[d->stretches.count - 1].outcome;
	d->label_count = 0;
	d->has_ranges = false;
	for (uint32_t i = 0; i < d->stretches.count; i++) {
		struct stretch stretch = d->stretches.items[i];

		if (stretch.outcome == d->usual)
			continue;
		d->has_ranges |= stretch.last - stretch.first >= longest;
		d->label_count += stretch.last - stretch.first + 1;
	}
}

static void make_switch(struct decision *d, struct graph_block *head)
{
	struct workshop *shop = d->region.graph->shop;
	const struct syntax *subject = d->region.probe.subject;
	uint32_t count = 0;

	graph_set_exit(d->region.graph, head, GRAPH_SWITCH, (uint32_t)d->label_count + 1);
	head->value = syntax_copy(shop, subject);
	head->cases = workshop_new(shop, struct syntax *, d->label_count);
	for (uint32_t i = 0; i < d->stretches.count; i++) {
		struct stretch stretch = d->stretches.items[i];

		for (uint64_t n = 0;
		     stretch.outcome != d->usual && n <= stretch.last - stretch.first; n++) {
			head->cases[count] =
				syntax_constant(shop, subject->type, stretch.first + n);
			head->successors[count++] = d->targets[stretch.outcome];
		}
	}
	head->successors[count] = d->targets[d->usual];
}

static bool make_branches(struct decision *d, struct graph_block *head)
{
	struct graph *graph = d->region.graph;
	struct syntax *tests[LEAST_SECTIONS] = { 0 };
	uint32_t left = d->target_count - 1;

	for (uint32_t i = 0; i < d->target_count; i++)
		if (i != d->usual && !(tests[i] = ranges_test(graph->shop, d->region.probe.subject,
		                                              d->stretches, i)))
			return false;
	if (!left)
		graph_set_jump(graph, head, d->targets[0]);
	for (uint32_t i = 0; i < d->target_count; i++) {
		if (i == d->usual)
			continue;
		graph_set_exit(graph, head, GRAPH_BRANCH, 2);
		head->value = tests[i];
		head->successors[0] = d->targets[i];
		head = head->successors[1] = --left ? graph_add_block(graph) : d->targets[d->usual];
	}
	return true;
}

static bool rewrite(struct decision *d, struct graph_block *head)
{
	if (!try_all_values(d))
		return false;
	count_labels(d);
	uint32_t sections = d->target_count - 1;

	if (d->has_ranges)
		return sections == 1 && d->region.is_coded && make_branches(d, head);
	if (sections < LEAST_SECTIONS && (sections < 2 || d->label_count < LEAST_LABELS) &&
	    make_branches(d, head))
		return true;
	make_switch(d, head);
	return true;
}

static bool find_at(struct decision *d, struct graph_block *head)
{
	struct region *region = &d->region;
	struct workshop *shop = region->graph->shop;
	uint32_t tried = 0;

	for (unsigned is_strict = 0; is_strict <= 1; is_strict++) {
		region->is_strict = is_strict;
		region->is_coded = head->exit == GRAPH_SWITCH;
		region->probe.subject = ranges_subject(shop, region->probe.definitions, head->value,
		                                       &region->is_coded);
		if (!region->probe.subject)
			return false;
		region_gather(region, head, goes_on_testing);
		if (region->count == tried || (region->count == 1 && head->exit == GRAPH_BRANCH))
			return false;
		tried = region->count;
		if (!d->targets) {
			d->stretches.items = workshop_new(shop, struct stretch, RUN_LIMIT);
			d->targets = workshop_new(shop, struct graph_block *, TARGET_LIMIT);
		}
		if (!rewrite(d, head))
			continue;
		for (uint32_t i = 1; i < region->count; i++)
			graph_move_statements(head, region->blocks[i]);
		region_drop_rest(region);
		return true;
	}
	return false;
}

/* The bound of a loop may look like a range check. */
static bool counts_rounds(const struct graph_block *block)
{
	const struct syntax *value = block->value;

	while (value->kind == SYNTAX_BINARY || value->kind == SYNTAX_CAST)
		value = value->first;
	for (uint32_t i = 0; block->exit == GRAPH_BRANCH && i <= 1; i++) {
		const struct graph_block *next = block->successors[i];

		if (next->exit == GRAPH_JUMP && next->successors[0]->order <= block->order &&
		    value->kind == SYNTAX_VARIABLE && value->variable->is_phi &&
		    value->type->code == TYPE_INT && syntax_is_comparison(block->value) &&
		    block->value->op > OPERATOR_NOT_EQUAL)
			return true;
	}
	return false;
}

void graph_find_switches(struct graph *graph)
{
	tables_expand(graph);
	string_switch_prepare(graph);
	struct workshop *shop = graph->shop;
	struct definitions definitions = graph_definitions(graph);
	struct decision d = {
		.region = {
			graph,
			{ shop, definitions, .subject = NULL },
			.blocks = workshop_new(shop, struct graph_block *, graph->count),
			.entries = workshop_new(shop, uint32_t, graph->count),
		},
	};
	bool has_changed = false;

	for (uint32_t i = 0; i < graph->count; i++)
		graph->blocks[i]->mark = 0;
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];

		if (block->exit == GRAPH_BRANCH || block->exit == GRAPH_SWITCH)
			has_changed |= string_switch_find(&d.region, block) || find_at(&d, block);
	}
	if (has_changed)
		graph_order(graph);
	for (uint32_t i = 0; i < graph->count; i++) {
		ranges_decode(shop, definitions, graph->blocks[i]->statements);
		if (graph->blocks[i]->value && !counts_rounds(graph->blocks[i]))
			ranges_decode(shop, definitions, graph->blocks[i]->value);
	}
}
