/* The methods, literals, types and fields that a method's code refers to. */
#pragma once

#include "base/hash.h"
#include "code/functions/owners.h"
#include "code/scan/initializers.h"

/* A call to a body that more methods share, with no sign of which is meant, names none of them. */
#define REFERENCES_SHARED_LIMIT 8

struct code_reference {
	uint64_t site;
	bool is_call;
	/*
	 * A slot's content. For a call it is a REFERENCE_METHOD, a generic method's definition; the
	 * index is NONE past REFERENCES_SHARED_LIMIT.
	 */
	struct reference target;
	uint32_t callee; /* of a call: the function's key */
	/* Of a call that may be meant for any of several methods: how many. Each has a reference.
	 */
	uint32_t shared;
	/* The slot is only initialised or has its address taken: the scan saw no load from it. */
	bool is_indirect;
};

/* Zeroed is ready. One serves many methods without allocating again, on one thread. */
struct references {
	VECTOR(struct code_reference) found;
	struct scan_body body; /* the last one scanned */
	struct scan scan;      /* its events */
	struct map seen;       /* from here on, scratch space */
	VECTOR(uint64_t) bodies;
	struct recent_calls recent;
};

void references_deinit(struct references *references);

/* As scan_run, but it reads on into the pieces that a compiler has outlined from the body. */
void references_scan(struct scan *scan, const struct game *game, struct scan_body body);

/*
 * Both replace `found`, and scan nothing but the bodies named. Each body's references are in the
 * order of their sites. A slot has one for each load; without any, one for where it is initialised.
 * A lack of memory leaves some out, and base/memory.h counts it.
 */
void references_of_body(struct references *references, const struct game *game,
                        struct function function);
/* Of its own body, which may be behind a thunk, and those of its generic instances. */
void references_of_method(struct references *references, const struct game *game, uint32_t method);

/* Keeps only the first reference to each target. */
void references_drop_repeats(struct references *references);
