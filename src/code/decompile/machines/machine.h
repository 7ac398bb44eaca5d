/* Private to this folder: a state machine, while its MoveNext is turned back into a method. */
#pragma once

#include "code/decompile/generated/support.h"
#include "code/decompile/handlers/private.h"
#include "code/decompile/machines/machines.h"

struct hoisted {
	uint32_t row;
	struct variable *variable;
	struct hoisted *next;
};

struct machine {
	struct workshop *shop;
	struct method_frame outer; /* of the method that the programmer wrote */
	uint32_t row;              /* of the type */
	uint32_t move_next;
	struct graph graph; /* of MoveNext */
	struct hoisted *hoisted;
	/* The fields that the compiler needs for itself; NULL if it has no such field. */
	struct variable *state;
	struct variable *current;
	struct variable *builder;
	const struct managed_type *result; /* of the body's `return` statements */
	bool is_from_mcs;
};

/* The variables that hold a part of some value. */
struct taint {
	struct workshop *shop;
	bool *is_tainted; /* by number */
	size_t count;
};

/* hoisting.c */
/* Finds the compiler's fields. Gives up unless there is a state. */
void machine_open(struct machine *machine);
/* The fields in a graph of one of its methods become variables. */
void machine_hoist(struct machine *machine, struct graph *graph);
/* Each run of MoveNext copies `this` to a local again. Those become `this` itself. */
void machine_unite_this(struct machine *machine);
/* Whether it is the machine, or a `ref` to it. */
bool machine_is_type(const struct machine *machine, const struct managed_type *type);
/* Gives up if the machine itself or one of the compiler's fields is still needed. */
void machine_expect_gone(struct machine *machine);

/* stubs.c: whether the method's own code does nothing but start the machine. */
bool stub_is_own(const struct machine *machine, struct graph *stub);

/* states.c: takes the branches that `state` decides, and puts its values in where they are known.
 */
void states_resolve(struct graph *graph, struct variable *state);

/* webs.c: gives the unrelated values of a local a variable each. */
void variables_split(struct graph *graph);

/* Each of the following gives up unless the code is as expected. */
void iterator_restore(struct machine *machine);
/* finally.c: before the states are resolved, and if that is true, after it. */
bool finally_prepare(struct machine *machine);
void finally_restore(struct machine *machine);

void async_restore(struct machine *machine);
/* awaits.c: likewise before and after. */
void awaits_suspend(struct machine *machine, const struct taint *builder);
void awaits_resume(struct machine *machine);

/* paths.c */
/* A statement that does nothing, but keeps a value for a later step. */
struct syntax *note_new(struct workshop *shop, const char *text, struct syntax *value);
/* Such a note on what was assumed. Once states are resolved, the check takes all of them out. */
struct syntax *expectation_new(struct workshop *shop, struct syntax *condition);
void expectations_check(struct graph *graph, bool must_be_known);
/* Whether it calls, throws or leaves. */
bool statement_acts(struct workshop *shop, const struct syntax *statement);
/* `last` is one of its statements, which returns or throws. */
void block_end_with(struct graph *graph, struct graph_block *block, struct syntax *last);
/* It then only throws the exception again, so handlers/ drops it. */
void handler_make_idle(struct graph *graph, struct graph_block *handler);
void machine_set_start(struct machine *machine, int32_t state);

struct taint taint_new(struct workshop *shop);
void taint_add(struct taint *taint, const struct variable *variable);
/* Adds the variable that the statement sets from a tainted one, unless it calls. */
void taint_spread(struct taint *taint, const struct syntax *statement);
bool taint_reaches(const struct taint *taint, const struct syntax *node);
/* Where a block goes if the tainted object that it tests is not null; NULL for any other block. */
struct graph_block *taint_way_if_set(const struct taint *taint, const struct graph_block *block);
