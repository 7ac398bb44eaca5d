/*
 * The variables of the parts of a `try`. One whose value passes from one graph to another is
 * referred to at the start of each, so that no pass thinks that it knows all its uses. Any other
 * becomes the part's own.
 */
#include "code/decompile/handlers/private.h"

/* Of a variable. Graphs count from 1. */
struct share {
	uint32_t graph; /* the last that mentions it */
	bool is_in_several;
	bool is_passed;
	uint32_t owner; /* the graph that `own` is for, or that has referred to it */
	struct variable *own;
};

struct sharing {
	struct workshop *shop;
	struct share *shares;
	uint32_t graph;
	struct syntax *pin;
	struct syntax *stand_in;
};

typedef void variable_visitor(struct sharing *s, struct syntax *node, struct share *share);

static void visit(struct sharing *s, struct syntax *node, variable_visitor *visitor)
{
	if (node->kind == SYNTAX_VARIABLE && node->variable->role != VARIABLE_THIS)
		visitor(s, node, &s->shares[node->variable->number]);
	workshop_enter(s->shop);
	SYNTAX_EACH (child, node)
		visit(s, child, visitor);
	workshop_leave(s->shop);
}

static void visit_graph(struct sharing *s, const struct graph *graph, variable_visitor *visitor)
{
	s->graph++;
	for (uint32_t i = 0; i < graph->count; i++) {
		visit(s, graph->blocks[i]->statements, visitor);
		if (graph->blocks[i]->value)
			visit(s, graph->blocks[i]->value, visitor);
	}
}

static void note_mention(struct sharing *s, struct syntax *node, struct share *share)
{
	share->is_in_several |= share->graph && share->graph != s->graph;
	share->is_passed |=
		node->variable->role == VARIABLE_PARAMETER || node->variable->is_watched;
	share->graph = s->graph;
}

static void refer(struct workshop *shop, struct syntax *from, struct variable *variable)
{
	struct syntax *reference = syntax_new(shop, SYNTAX_REFERENCE, variable->type,
	                                      syntax_variable(shop, variable), NULL);

	reference->next = from->first;
	from->first = reference;
}

static void pin_or_rename(struct sharing *s, struct syntax *node, struct share *share)
{
	struct variable *variable = node->variable;

	if (share->owner != s->graph && share->is_passed) {
		refer(s->shop, s->pin, variable);
		if (!share->owner)
			refer(s->shop, s->stand_in, variable);
	} else if (share->owner != s->graph && share->is_in_several) {
		share->own = variable_new(s->shop, variable->type);
		share->own->is_reassigned = variable->is_reassigned;
		share->own->given_name = variable->given_name;
	}
	share->owner = s->graph;
	if (share->own)
		node->variable = share->own;
}

static bool is_passed(struct graph *graph, struct part *parts, const struct graph_block *whole,
                      const struct variable *variable)
{
	bool is_so = whole->exit == GRAPH_JUMP && is_live_at(graph, next_of(whole), variable);

	for (struct part *part = parts; part && !is_so; part = part->next)
		is_so = is_live_at(&part->graph, part->start, variable);
	return is_so;
}

void parts_separate(struct graph *graph, struct part *parts, struct graph_block *whole)
{
	struct workshop *shop = graph->shop;
	size_t count = shop->variables.count;
	struct sharing s = { shop, workshop_new(shop, struct share, count),
		             .stand_in = statement_of(whole) };

	graph_order(graph);
	visit_graph(&s, graph, note_mention);
	for (struct part *part = parts; part; part = part->next) {
		part->graph =
			(struct graph){ shop, graph->stage, part->start, .made = graph->made };
		graph_order(&part->graph);
		visit_graph(&s, &part->graph, note_mention);
		if (part->clause && part->clause->variable)
			s.shares[part->clause->variable->number].is_passed = true;
	}
	workshop_spend(shop, (int64_t)count / 4);
	for (size_t i = 0; i < count; i++)
		if (s.shares[i].is_in_several && !s.shares[i].is_passed)
			s.shares[i].is_passed =
				is_passed(graph, parts, whole, shop->variables.items[i]);
	for (struct part *part = parts; part; part = part->next) {
		s.pin = marker_new(shop, RAW_SHARED);
		visit_graph(&s, &part->graph, pin_or_rename);
		s.pin->next = statement_of(part->start);
		part->start->statements->first = s.pin;
	}
}
