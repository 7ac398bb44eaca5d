/* Private to this folder: a state machine, while its MoveNext is turned back into a method. */
#pragma once

#include "code/decompile/generated/support.h"

struct hoisted {
	uint32_t row;
	struct variable *variable;
	struct hoisted *next;
};

struct machine {
	struct workshop *shop;
	struct frame outer; /* of the method that the programmer wrote */
	uint32_t row;       /* of the type */
	uint32_t move_next;
	struct graph graph; /* of MoveNext */
	struct hoisted *hoisted;
	/* The fields that the compiler needs for itself; NULL if it has no such field. */
	struct variable *state;
	struct variable *current;
	struct variable *builder;
	bool is_from_mcs;
};

/* hoisting.c */
/* Finds the compiler's fields. Gives up unless there is a state. */
void machine_open(struct machine *machine);
/* The fields in a graph of one of its methods become variables. */
void machine_hoist(struct machine *machine, struct graph *graph);
/* Whether it is the machine, or a `ref` to it. */
bool machine_is_type(const struct machine *machine, const struct managed_type *type);
/* Gives up if the machine itself or one of the compiler's fields is still needed. */
void machine_expect_gone(struct machine *machine);

/* stubs.c: whether the method's own code does nothing but start the machine. */
bool stub_is_own(const struct machine *machine, struct graph *stub);

/* states.c: takes the branches that `state` decides, and puts its values in where they are known.
 */
void states_resolve(struct graph *graph, struct variable *state);

/* Each gives up unless the code is as expected. */
void iterator_restore(struct machine *machine);
void awaits_restore(struct machine *machine);
