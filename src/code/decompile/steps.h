/* The steps that make a body. generated/ also takes other methods through them. */
#pragma once

#include "code/decompile/flow/graph.h"

struct method_graph {
	struct graph graph;
	uint32_t
		move_next; /* the method that holds its body, if it is a state machine's; or NONE */
};

/*
 * Makes the method the workshop's own, with a budget that follows its size, and translates it.
 * False if it has no code.
 */
bool method_translate(struct workshop *shop, uint32_t row, struct method_graph *ret);
/* The same without inlined/, and with only that many bytes of its code unless that is 0. */
bool method_translate_as_compiled(struct workshop *shop, uint32_t row, size_t size_limit,
                                  struct method_graph *ret);
/* All steps but the naming of locals. NULL if it has no code. */
struct syntax *method_body(struct workshop *shop, uint32_t row);
