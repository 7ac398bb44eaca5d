/*
 * `await x` asks the awaiter of `x` whether it is complete, and if not hands it to the builder and
 * returns. MoveNext is then run again, and takes the awaiter's result. The way on which nothing
 * waits does the same, so it is left out; the other becomes one statement.
 */
#include "code/decompile/machines/launch.h"

enum {
	HOP_LIMIT = 24
};

/* Its children are what is awaited and the awaiter. */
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
static void cut_quick_ways(struct values *values, struct graph_block *block,
                           const struct syntax *awaited)
{
	struct awaiter_test test = { values, awaited, false };

	for (unsigned hops = 0; hops < HOP_LIMIT && block->entry_count == 1; hops++) {
		struct graph_block *before = block->dominator;

		if (before->exit == GRAPH_BRANCH && awaiter_take_test(&test, before->value))
			graph_set_jump(values->graph, before, block);
		else if (block_sequel(before) != block)
			return;
		SYNTAX_EACH (statement, before->statements)
			if (statement_acts(values->shop, statement) &&
			    !awaiter_is_asked(values->shop, statement))
				return;
		block = before;
	}
}

void awaits_suspend(struct machine *machine, const struct taint *builder)
{
	struct workshop *shop = machine->shop;
	struct graph *graph = &machine->graph;
	struct values values;

	values_survey(&values, graph);
	for (uint32_t i = 0; i < graph->count; i++) {
		struct graph_block *block = graph->blocks[i];
		struct syntax *call = block->statements->first;

		while (call && !is_suspension(shop, builder, call))
			call = call->next;
		if (!call)
			continue;
		struct syntax *awaiter = syntax_take(shop, call->first->next->first);
		struct syntax *awaited = awaiter_subject(&values, awaiter);

		cut_quick_ways(&values, block, awaited);
		syntax_replace(call, note_new(shop, suspension, syntax_copy(shop, awaited)));
		call->first->next = syntax_constant(shop, awaiter->type, 0);
		call->next = NULL;
		/* The guard stays for an awaiter whose GetResult has left no call. */
		if (block->exit == GRAPH_GUARD && syntax_is_raw(block->value, RAW_THREW))
			call->first->next->flags = FLAG_CHECKED;
		machine_note_handler(call, block);
		graph_set_jump(graph, block, graph->entry);
	}
	values_sweep(&values);
	graph_order(graph);
}
