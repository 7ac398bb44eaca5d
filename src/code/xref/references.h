/*
 * What a method's code refers to, read off its analysis (code/analysis/). references.c has the
 * calls and slots, field_uses.c names the fields that an access covers, state_machine.c leads from
 * an iterator or an async method to its body, and referrers.c turns the references of all methods
 * round.
 */
#pragma once

#include "base/hash.h"
#include "code/analysis/analysis.h"

/* In the order of the lines of a method's file. */
enum reference_way {
	REFERS_BY_CALL,
	REFERS_BY_VTABLE,
	REFERS_BY_RUNNING,
	REFERS_BY_READ,
	REFERS_BY_WRITE,
	REFERS_BY_ADDRESS,
	REFERS_BY_SLOT,
};

struct code_reference {
	uint64_t site;
	enum reference_way how;
	/*
	 * A slot's content, a REFERENCE_FIELD_ROW, or a REFERENCE_METHOD, which is a generic
	 * method's definition. The index is NONE for a call that may mean too many methods to list.
	 */
	struct reference target;
	uint32_t callee; /* of a call: the function's key */
	/* Of a call that may mean several methods: how many share the body. Each has a reference.
	 */
	uint32_t shared;
	/* The slot is only initialised: no load from it was seen. */
	bool is_indirect;
};

/* Zeroed is ready. One serves many methods of a game without allocating again, on one thread. */
struct references {
	VECTOR(struct code_reference) found;
	uint32_t unresolved; /* accesses to memory that may be to a field, and are not named */
	bool is_past_budget; /* some body was not read */

	struct analysis *analysis; /* from here on, scratch space */
	const struct routine *routine;
	const struct managed_type *delegate; /* System.Delegate */
	struct map seen;
	VECTOR(uint64_t) bodies;
};

void references_deinit(struct references *references);

/*
 * Both replace `found`, and analyse no method but those named. Each body's references are in the
 * order of their sites. A slot has one for each load; without any, one for where it is initialised.
 * A lack of memory leaves some out, and base/memory.h counts it.
 */
void references_of_body(struct references *references, const struct game *game,
                        struct analysis_subject subject);
/* Of its own body, which may be behind a thunk, and those of its generic instances. */
void references_of_method(struct references *references, const struct game *game, uint32_t method);

/* Keeps only the first reference to each target. */
void references_drop_repeats(struct references *references);

/* For the files of this folder. `site` counts from the start of the routine. */
void references_add(struct references *references, uint32_t site, enum reference_way how,
                    struct reference target);
void field_uses_collect(struct references *references);
/* `<Start>d__4`, or from the old Mono compiler `<Start>c__Iterator0` and `<Start>c__async0`. */
bool state_machine_is_named_after(struct span type, struct span method);
/* The MoveNext that holds the body of the routine's method, and a site that shows it; or NONE. */
uint32_t state_machine_find(const struct routine *routine, uint32_t *ret_site);
