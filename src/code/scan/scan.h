/*
 * What one function's machine code does with addresses, for every CPU. Nothing here knows of
 * IL2CPP. Registers are followed along the branches, so each value is the one that the
 * instruction has on some path through the function.
 */
#pragma once

#include "base/hash.h"
#include "base/vector.h"
#include "binary/binary.h"
#include "code/cpu/lift.h"
#include "code/cpu/stubs.h"
#include "metadata/metadata.h"

enum scan_kind {
	/* `value` bytes at `site` are a literal pool or a jump table. */
	SCAN_DATA,
	/* A number that may or may not be meant as an address; also a base for other addresses. */
	SCAN_CONSTANT,
	/* Reads `width` bytes at the address `value`. */
	SCAN_LOAD,
	/* Forms the address `value`: from the program counter, or by loading it, as from the GOT.
	 */
	SCAN_ADDRESS,
	/*
	 * Integer argument `position` of the call at this site is `value`, or with `loaded` what
	 * was read there. A position past the callee's last parameter holds a leftover. In
	 * WebAssembly an argument that depends on the path has an event for each value.
	 */
	SCAN_ARGUMENT,
	/* `value` is a code pointer, with ARM's Thumb bit; in WebAssembly a function index. */
	SCAN_CALL,
	SCAN_TAIL_CALL,
};

struct scan_event {
	uint64_t site; /* the instruction's address; its file offset in WebAssembly */
	uint64_t value;
	enum scan_kind kind;
	uint8_t width;
	uint8_t position;
	bool loaded;
};

static inline bool scan_is_call(const struct scan_event *event)
{
	return event->kind >= SCAN_CALL;
}

/* Zeroed is ready. One serves many bodies without allocating again, on one thread. */
struct scan {
	VECTOR(struct scan_event) events; /* ordered by site, then kind, then position */
	uint64_t pic_base;                /* 32-bit x86: the GOT's address, if the body finds it */
	size_t reached;                   /* native code: the end of its furthest instruction */
	/*
	 * Optional. Says of a call's target that it is no function in its own right. If it then has
	 * the shape of a piece that the compiler outlined, its events count as those of the call.
	 */
	bool (*may_be_fragment)(const void *context, uint64_t address);
	const void *context;
	VECTOR(uint8_t) marks; /* from here on, scratch space */
	VECTOR(struct flow_label) labels;
	VECTOR(struct flow_saved) saved;
	struct map spills; /* a place in the frame, to a row of `saved` */
	VECTOR(struct wasm_operand) operands;
	VECTOR(struct wasm_frame) frames;
	VECTOR(struct wasm_choice) choices;
	struct scan_event lost; /* stands for one that there is no memory for */
};

/* The caller fills in the rest. An event that is built elsewhere and copied stalls the processor.
 */
static inline struct scan_event *scan_add_event(struct scan *scan, uint64_t site,
                                                enum scan_kind kind, uint64_t value)
{
	struct scan_event *event = vector_reserve(&scan->events, scan->events.count + 1)
	                                   ? &scan->events.items[scan->events.count++]
	                                   : &scan->lost;

	*event = (struct scan_event){ .site = site, .value = value, .kind = kind };
	return event;
}

void scan_deinit(struct scan *scan);

/* The events that give the first argument of the call at `position`. */
struct range scan_arguments(const struct scan *scan, size_t position);

/* NULL if this build can read the binary's code; otherwise why not, as part of a sentence. */
const char *scan_unsupported_reason(const struct binary *binary);

/*
 * Replaces the events with those of `body`. Bytes that are not valid code end the scan and keep
 * what was found; so does a lack of memory, which base/memory.h counts.
 */
void scan_run(struct scan *scan, const struct binary *binary, struct lift_body body);
