/* Walks and marks that iterators and async methods both need. */
#include "code/decompile/machines/machine.h"

#include "code/decompile/syntax/numbers.h"

static const char expectation[] = "expect";

struct syntax *note_new(struct workshop *shop, const char *text, struct syntax *value)
{
	struct syntax *note =
		syntax_named(shop, SYNTAX_RAW, text, shop->primitives[TYPE_VOID], value, NULL);

	note->flags = FLAG_PURE;
	return note;
}

struct syntax *expectation_new(struct workshop *shop, struct syntax *condition)
{
	return note_new(shop, expectation, condition);
}

void expectations_check(struct graph *graph, bool must_be_known)
{
	struct probe probe = { .shop = graph->shop };
	struct course course;

	for (uint32_t i = 0; i < graph->count; i++)
		for (struct syntax **link = &graph->blocks[i]->statements->first; *link;) {
			if (!syntax_is_raw(*link, expectation)) {
				link = &(*link)->next;
				continue;
			}
			if (syntax_evaluate(&probe, (*link)->first, &course) ? !course.value
			                                                     : must_be_known)
				workshop_give_up(graph->shop);
			*link = (*link)->next;
		}
}

bool statement_acts(struct workshop *shop, const struct syntax *statement)
{
	return !is_boundary(statement) && !is_catch(statement) && effects_of(shop, statement).acts;
}

void block_end_with(struct graph *graph, struct graph_block *block, struct syntax *last)
{
	last->next = NULL;
	block->value = NULL;
	graph_set_exit(graph, block, GRAPH_END, 0);
}

void handler_make_idle(struct graph *graph, struct graph_block *handler)
{
	struct workshop *shop = graph->shop;
	struct syntax *catch = handler->statements->first;
	struct variable *caught =
		caught_by(catch) ? caught_by(catch) : variable_new(shop, catch->type);
	struct syntax *value = caught_by(catch) ? catch->first->next : catch;

	catch = handler->statements->first =
		syntax_assign(shop, syntax_variable(shop, caught), syntax_take(shop, value));
	catch->next = syntax_new(shop, SYNTAX_THROW, NULL, syntax_variable(shop, caught), NULL);
	block_end_with(graph, handler, catch->next);
}

void machine_set_start(struct machine *machine, int32_t state)
{
	struct workshop *shop = machine->shop;
	struct graph *graph = &machine->graph;

	graph->entry = atom_new(
		graph,
		syntax_assign(shop, syntax_variable(shop, machine->state),
	                      syntax_constant(shop, machine->state->type, (uint32_t)state)),
		graph->entry);
	graph_order(graph);
}

struct taint taint_new(struct workshop *shop)
{
	return (struct taint){ shop, workshop_new(shop, bool, shop->variables.count),
		               shop->variables.count };
}

bool taint_reaches(const struct taint *taint, const struct syntax *node)
{
	bool reaches = node->kind == SYNTAX_VARIABLE && node->variable->number < taint->count &&
	               taint->is_tainted[node->variable->number];

	workshop_enter(taint->shop);
	for (node = node->first; node && !reaches; node = node->next)
		reaches = taint_reaches(taint, node);
	workshop_leave(taint->shop);
	return reaches;
}

void taint_add(struct taint *taint, const struct variable *variable)
{
	if (variable && variable->number < taint->count)
		taint->is_tainted[variable->number] = true;
}

void taint_spread(struct taint *taint, const struct syntax *statement)
{
	if (statement->kind == SYNTAX_ASSIGN && taint_reaches(taint, statement->first->next) &&
	    !statement_acts(taint->shop, statement))
		taint_add(taint, syntax_root(statement->first));
}

struct graph_block *taint_way_if_set(const struct taint *taint, const struct graph_block *block)
{
	const struct syntax *test = block->value;

	if (block->exit != GRAPH_BRANCH || !syntax_is_comparison(test) ||
	    test->op > OPERATOR_NOT_EQUAL || test->first->type->form != HELD_OBJECT ||
	    !syntax_is_number(test->first->next, 0) || !taint_reaches(taint, test->first))
		return NULL;
	return block->successors[test->op == OPERATOR_EQUAL];
}
