/*
 * Iterators and async methods, which the C# compiler makes state machines of.
 *
 *   restore.c    gives such a method the graph of its MoveNext, if stubs.c finds nothing else in it
 *   hoisting.c   the machine's fields become variables, which webs.c tells apart
 *   states.c     follows the state, so that each way goes on where the method left off
 *   iterators.c  `yield`, with finally.c for the `try` blocks around it
 *   async.c      the builder and the results; awaits.c and awaiters.c find each `await`
 *   callers.c    a machine that launch.c finds started in another method is a call
 *
 * Where the code is not as the compiler makes it, the method stays as it is and points to MoveNext.
 */
#pragma once

#include "code/decompile/steps.h"

/* False if it did not work out, which leaves the graph unusable. */
bool launches_restore(struct method_graph *method);

enum body_kind {
	BODY_PLAIN,
	BODY_ITERATOR,
	BODY_ASYNC,
	BODY_STUB, /* it starts a state machine that could not be put back */
};

/* Before the graph is simplified. The workshop's method then has the result that its body returns.
 */
enum body_kind machine_restore(struct method_graph *method);
/* For the finished tree. */
void machine_finish(const struct method_graph *method, enum body_kind kind, struct syntax *body);
