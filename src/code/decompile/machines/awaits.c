/*
 * `await x` asks the awaiter of `x` whether it is complete, and if not hands it to the builder and
 * returns. MoveNext is then run again, and takes the awaiter's result. The way on which nothing
 * waits does the same, so it is left out; the other becomes one statement.
 */
#include "code/decompile/machines/awaiters.h"

enum {
	HOP_LIMIT = 24
};

/* A note on what is awaited. It has the type of the awaiter. */
static const char suspension[] = "suspend";

static bool is_suspension(const struct workshop *shop, const struct taint *builder,
                          const struct syntax *statement)
{
	return (syntax_calls(shop, statement, NULL, "AwaitUnsafeOnCompleted") ||
	        syntax_calls(shop, statement, NULL, "AwaitOnCompleted")) &&
	       statement->method->parameter_count == 2 && !statement->method->is_static &&
	       taint_reaches(builder, statement->first) &&
	       statement->first->next->kind == SYNTAX_REFERENCE;
}

/* Each test before the block that only asks for completion goes the way to it. */
static void cut_quick_ways(struct completion *completion, struct graph_block *block)
{
	struct values *values = completion->values;

	for (unsigned hops = 0; hops < HOP_LIMIT && block->entry_count == 1; hops++) {
		struct graph_block *before = block->dominator;

		SYNTAX_EACH (statement, block->statements)
			if (statement_acts(values->shop, statement))
				return;
		if (before->exit == GRAPH_BRANCH && completion_take_test(completion, before->value))
			graph_set_jump(values->graph, before, block);
		else if (block_sequel(before) != block)
			return;
		block = before;
	}
}

void awaits_suspend(struct machine *machine, const struct taint *builder)
{
	struct workshop *shop = machine->shop;
	struct graph *graph = &machine->graph;
	struct values values;

	graph_tidy(graph);
	values_survey(&values, graph);
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];
		struct syntax *call = block->statements->first;

		while (call && !is_suspension(shop, builder, call))
			call = call->next;
		if (!call)
			continue;
		struct syntax *awaiter = call->first->next->first;
		struct completion completion = { &values, awaiter->type,
			                         awaiter_subject(&values, awaiter), false };

		if (!completion.awaited)
			workshop_give_up(shop);
		syntax_replace(call,
		               note_new(shop, suspension, syntax_copy(shop, completion.awaited)));
		call->type = completion.awaiter;
		call->next = NULL;
		cut_quick_ways(&completion, block);
		graph_set_jump(graph, block, graph->entry);
	}
	graph_order(graph);
}

struct resumption {
	struct graph *graph;
	struct taint awaiter;
	struct syntax *call; /* the first on the way, if it ends the wait */
};

static void find_result(struct resumption *r, struct graph_block *block)
{
	struct workshop *shop = r->graph->shop;

	for (unsigned hops = 0; block && block->entry_count == 1 && hops < HOP_LIMIT; hops++) {
		SYNTAX_EACH (statement, block->statements) {
			struct syntax *value =
				syntax_assigned(statement) ? statement->first->next : statement;

			if (syntax_is_raw(statement, suspension))
				return;
			taint_spread(&r->awaiter, statement);
			if (!statement_acts(shop, statement))
				continue;
			if (awaiter_call_ends_wait(shop, value) && value->first &&
			    taint_reaches(&r->awaiter, value->first))
				r->call = value;
			return;
		}
		/* A UniTask that was waited for has a source. */
		if (taint_way_if_set(&r->awaiter, block)) {
			graph_set_jump(r->graph, block, taint_way_if_set(&r->awaiter, block));
			graph_order(r->graph);
		}
		block = block_sequel(block);
	}
}

static bool is_awaiter_field(const struct machine *machine, const struct hoisted *hoisted)
{
	struct span name = member_name(machine->shop->game->metadata, MEMBER_FIELD, hoisted->row);

	return span_starts_with(name, "<>u__") || span_starts_with(name, "$awaiter");
}

static struct taint awaiter_fields(const struct machine *machine)
{
	struct taint fields = taint_new(machine->shop);

	for (const struct hoisted *hoisted = machine->hoisted; hoisted; hoisted = hoisted->next)
		if (is_awaiter_field(machine, hoisted))
			taint_add(&fields, hoisted->variable);
	return fields;
}

static void resume(struct machine *machine, struct graph_block *block)
{
	struct workshop *shop = machine->shop;
	struct syntax *note = syntax_last(block->statements);
	struct syntax *await =
		syntax_new(shop, SYNTAX_AWAIT, shop->primitives[TYPE_VOID], note->first, NULL);
	struct resumption r = { &machine->graph, awaiter_fields(machine), .call = NULL };

	find_result(&r, block_sequel(block));
	if (!r.call) {
		syntax_replace(note, await);
		return;
	}
	await->type = r.call->type;
	syntax_replace(r.call, await);
	syntax_replace(note, marker_new(shop, RAW_BOUNDARY));
}

static bool ends_in_suspension(const struct graph_block *block)
{
	return syntax_is_raw(syntax_last(block->statements), suspension);
}

/* No value of an awaiter's field may be needed now, so the stores to it and to its copies can go.
 */
static void drop_awaiters(struct machine *machine)
{
	struct graph *graph = &machine->graph;
	struct taint fields = awaiter_fields(machine);

	for (uint32_t i = 0; i < graph->count; i++)
		for (struct syntax **link = &graph->blocks[i]->statements->first; *link;)
			if ((*link)->kind == SYNTAX_ASSIGN && syntax_root((*link)->first) &&
			    taint_reaches(&fields, (*link)->first) &&
			    !statement_acts(graph->shop, *link))
				*link = (*link)->next;
			else
				link = &(*link)->next;
	graph_drop_idle_variables(graph);
	for (uint32_t i = 0; i < graph->count; i++)
		if (taint_reaches(&fields, graph->blocks[i]->statements) ||
		    (graph->blocks[i]->value && taint_reaches(&fields, graph->blocks[i]->value)))
			workshop_give_up(graph->shop);
}

void awaits_resume(struct machine *machine)
{
	struct graph *graph = &machine->graph;

	for (uint32_t i = 0; i < graph->count; i++)
		for (struct graph_block *block = graph->blocks[i]; block;) {
			struct syntax *note = block->statements->first;

			while (note && !syntax_is_raw(note, suspension))
				note = note->next;
			block = note && (note->next || !block_sequel(block))
			                ? block_split(graph, block, &note->next)
			                : NULL;
		}
	graph_order(graph);
	/* The order changes on the way, so they are listed first. */
	struct graph_block **blocks =
		workshop_new(machine->shop, struct graph_block *, graph->count);
	uint32_t count = 0;

	for (uint32_t i = 0; i < graph->count; i++)
		if (ends_in_suspension(graph->blocks[i]))
			blocks[count++] = graph->blocks[i];
	for (uint32_t i = 0; i < count; i++)
		resume(machine, blocks[i]);
	graph_order(graph);
	drop_awaiters(machine);
}
