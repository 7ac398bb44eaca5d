/*
 * A function as the analysis leaves it: blocks of values in static single assignment form, each
 * with what is known of it in the game's terms. Registers and spills are gone, calls have their
 * arguments, and each access to memory says what it touches.
 *
 * Only what depends on its moment is listed in a block: loads, stores and calls. Every other node
 * is a pure function of its operands, and belongs nowhere in particular.
 */
#pragma once

#include "base/vector.h"
#include "code/ir/operation.h"
#include "code/runtime/helper.h"
#include "game/managed/fields.h"
#include "game/managed/method.h"

/* Codes besides those of operation.h. No IR_GET, IR_SET or IR_TEST is left, nor any jump. */
enum node_code {
	NODE_UNDEFINED = IR_MACHINE_CODE_COUNT, /* bytes that compiled code does not rely on */
	NODE_ENTRY,     /* what register `number` holds on entry, where no signature explains it */
	NODE_PARAMETER, /* `number` is its position, or NODE_THIS */
	NODE_FRAME,     /* the address `number` bytes from the stack pointer on entry */
	NODE_METADATA,  /* a constant of the runtime, which its fact describes */
	NODE_LITERAL,   /* the string literal `number` */
	NODE_PHI,    /* list `b` has a value for each edge into `block`; IR_NONE for a dead one */
	NODE_IS,     /* a truth value: the object `a`, which is not null, is a `type` */
	NODE_LENT,   /* the address of a variable that holds `a`, at offset `number` of the frame */
	NODE_RESULT, /* what the call `a` left at that offset; if it is unknown, or in that register
	              */

	/* Only while the analysis runs, as the content of a register or of the frame: */
	NODE_OVERWRITE, /* `a`, with `b` written at offset `number` */
	NODE_DOUBT,     /* `a`, where the call `b` may have written `size` bytes at `number` */
	NODE_LATER,     /* the bytes of `a` at offset `number`, to be looked up if they are used */
};

#define NODE_THIS UINT64_MAX

enum fact_kind {
	FACT_NONE,
	FACT_VALUE, /* a managed value of `type` */
	FACT_BOXED, /* an object that holds a value of `type` */
	/* An address among the elements of an array of `type`, `number` bytes into one of them. */
	FACT_AMONG_ELEMENTS,

	/* From here on, things of the runtime. Those of `type`: */
	FACT_CLASS,
	FACT_TYPE_HANDLE,
	FACT_STATICS,
	FACT_THREAD_STATICS,
	FACT_CLASS_CONTEXT, /* the table in which shared generic code looks things up */
	FACT_FIELD_LIST,
	FACT_FIELD_HANDLE, /* `number` is the field's row */

	FACT_FIELD_DATA,  /* the same */
	FACT_DEPTH,       /* its number of base classes */
	FACT_CLASS_STATE, /* flags that say whether it is initialised */

	/* Those of `method`. `number` is a call_kind: how the method was come by. */
	FACT_METHOD,
	FACT_CODE,
	FACT_INVOKER,
	FACT_METHOD_CONTEXT,
	FACT_VTABLE_ENTRY, /* the address of its FACT_CODE, which its FACT_METHOD follows */

	/* Those of an object that is at least a `type`. It is the node `number`, unless that is 0.
	 */
	FACT_CLASS_OF,
	FACT_DEPTH_OF,
	FACT_ANCESTORS_OF,
	FACT_ANCESTOR_OF,
	FACT_ELEMENT_CLASS_OF,
	FACT_BOUNDS_OF, /* the lengths of an array of several dimensions */

	FACT_STARTED, /* the byte that says that a method has filled its slots */
	FACT_RUNTIME, /* anything else */
};

struct fact {
	union {
		const struct managed_type *type;
		const struct managed_method *method;
	};
	uint32_t number;
	uint8_t kind; /* an enum fact_kind */
};

struct node {
	uint8_t code; /* an ir_code or a node_code */
	uint8_t detail;
	bool is_refined;     /* some path knows more of its type */
	bool is_constructed; /* of an object: a constructor has been called on it */
	uint32_t size;
	ir_ref a;
	ir_ref b;
	/* The condition of a select; the row of `places` or of `calls` for an access or a call. */
	uint32_t c;
	uint32_t block; /* where it was first needed */
	uint64_t number;
	struct fact fact;
};

enum place_kind {
	PLACE_UNKNOWN,
	PLACE_OBJECT,  /* in the object `base`; in a box, `offset` counts from the value */
	PLACE_STATICS, /* of `type` */
	PLACE_THREAD,  /* the thread statics of `type` */
	PLACE_ELEMENT, /* in the array `base` of `type`, `offset` + `index` bytes after element 0 */
	PLACE_REFERENT, /* in the `type` that the pointer or `ref` `base` leads to */

	PLACE_GLOBAL,  /* at the fixed address `offset` */
	PLACE_RUNTIME, /* in a structure of the runtime, or in the header of an object */
};

/* What an address means. */
struct memory_place {
	enum place_kind kind;
	ir_ref base;
	ir_ref index; /* bytes that are added at run time, or IR_NONE */
	uint32_t site;
	int64_t offset;
	const struct managed_type *type;
};

enum call_kind {
	CALL_UNKNOWN, /* `arguments` are a guess: the first few words that it may take */
	CALL_DIRECT,
	CALL_VIRTUAL,  /* through a vtable, of a class or an interface */
	CALL_DELEGATE, /* the delegate's Invoke, which the compiler has copied in */
	CALL_SHARED,   /* to a body that several methods share; `method` is one of `candidates` */
	CALL_HELPER,   /* to a function of the runtime */
};

struct call {
	enum call_kind kind;
	enum helper_kind helper;
	const struct managed_method *method; /* NULL if its signature cannot be read */
	uint32_t row;                        /* of the method, or NONE */
	uint32_t key;                        /* of the function that is called directly, or NONE */
	uint32_t sharers;                    /* how many methods have that function */
	uint32_t candidates; /* a list of the rows that may be meant; empty if they are too many */
	uint32_t arguments;  /* a list, with `this` first; without hidden ones */
	uint32_t site;
	ir_ref node;
	/* `method` has the generic arguments that its code was compiled with, not the call's own.
	 */
	bool is_instance_unsure;
	bool is_empty; /* the callee only returns */

	/* Of a plain reading, which lists only the first argument */
	bool is_by_pointer; /* WebAssembly: its target is no function index */
	uint32_t state;     /* private to the analysis */
};

enum block_exit {
	EXIT_NONE, /* it is never reached */
	EXIT_JUMP,
	EXIT_BRANCH, /* along its first edge if `value` is not zero, else along its second */
	EXIT_SWITCH, /* along the edge at position `value`; past the end, along the last */
	EXIT_RETURN, /* `value` is the result, or IR_NONE */
	EXIT_STOP,   /* after a call that does not return, or at a trap */
	EXIT_LOST,   /* the code could not be followed */
};

/* Blocks are numbered so that every edge leads to a higher one, unless it closes a loop. */
struct block {
	struct range ops;     /* of the lifted function */
	struct range edges;   /* those that leave it */
	struct range entries; /* rows of `entries`: the edges that lead to it */
	struct range effects;
	enum block_exit exit;
	ir_ref value;
	int64_t first_case; /* of a switch: the value that takes its first edge */
	uint32_t knowledge; /* what holds at its end; private to the analysis */
	bool closes_loop;   /* an edge leads back to it */
	bool is_unwinding;  /* of a body: at its end an exception is on its way, and not caught yet
	                     */
};

struct edge {
	uint32_t from;
	uint32_t to;
	bool is_live;
	bool is_exceptional; /* of a body: the last call of its block has thrown */
	uint32_t knowledge;  /* what holds along it; private to the analysis */
};

/* A load of a usage slot or from a generic context. */
struct slot_use {
	uint32_t site;
	struct reference target;
	bool is_filled_only; /* the slot is only initialised here */
};

/* An address that is passed to a method. */
struct passed_address {
	struct memory_place place;
	const struct managed_type *type; /* of what it leads to */
};

/* Bytes of a struct in a parameter, a result or a local, which the code computes with. */
struct member_read {
	const struct managed_type *type;
	uint32_t site;
	uint32_t offset;
	uint32_t size;
};

/* The `detail` of a constant in a plain reading; 0 for a mere number. */
enum constant_origin {
	CONSTANT_FROM_PC = 1,
	CONSTANT_BASE,   /* the same, but code adds to it to reach other addresses */
	CONSTANT_LOADED, /* from a word that the loader fills */
};

enum mark_kind {
	MARK_LOAD,     /* of `size` bytes at the fixed address `number` */
	MARK_CONSTANT, /* the instruction makes the word `number`, which is `node` */
	MARK_TABLE,    /* `size` bytes at the address `number` are an entry of a jump table */
};

/* What a plain reading sees an instruction do with a fixed address. */
struct mark {
	enum mark_kind kind;
	uint32_t site;
	uint64_t number;
	uint32_t size;
	ir_ref node;
};

struct routine {
	const struct game *game;
	const struct managed_method *method; /* NULL for a function that is none */
	uint64_t start;                      /* what sites count from */
	bool is_past_budget;                 /* then nothing below is to be used */
	bool has_handlers; /* of a body: some call leads to a handler, if it throws */

	VECTOR(struct node) nodes; /* node 0 is undefined */
	VECTOR(struct block) blocks;
	VECTOR(struct edge) edges;
	VECTOR(uint32_t) entries;
	VECTOR(ir_ref) effects;
	VECTOR(uint32_t) lists; /* a list is the position of its count; list 0 is empty */
	VECTOR(struct memory_place) places;
	VECTOR(struct call) calls;

	VECTOR(struct slot_use) uses;
	VECTOR(struct passed_address) addresses;
	VECTOR(struct member_read) member_reads; /* only for ANALYSE_REFERENCES */

	/* Of a plain reading */
	VECTOR(struct mark) marks;
	const struct lifted *lifted;
	uint64_t pic_base; /* 32-bit x86: the GOT's address, if a call shows it */
};

struct ir_list {
	const uint32_t *items;
	uint32_t count;
};

/* Valid until the next list is added. */
static inline struct ir_list routine_list(const struct routine *routine, uint32_t list)
{
	return (struct ir_list){ routine->lists.items + list + 1, routine->lists.items[list] };
}

static inline const struct node *routine_node(const struct routine *routine, ir_ref node)
{
	return &routine->nodes.items[node == IR_NONE ? 0 : node];
}

/* The type of a managed value; else NULL. */
static inline const struct managed_type *node_type(const struct node *node)
{
	return node->fact.kind == FACT_VALUE ? node->fact.type : NULL;
}

static inline bool node_is_number(const struct node *node, uint64_t number)
{
	return node->code == IR_CONSTANT && node->number == number;
}

/* The argument at `position` of a call; an undefined node past the last. */
static inline const struct node *call_argument(const struct routine *routine,
                                               const struct call *call, uint32_t position)
{
	struct ir_list arguments = routine_list(routine, call->arguments);

	return routine_node(routine, position < arguments.count ? arguments.items[position] : 0);
}

/* The call with which a block ends, or NULL. */
static inline const struct call *block_last_call(const struct routine *routine,
                                                 const struct block *block)
{
	if (!block->effects.count)
		return NULL;
	const struct node *last = routine_node(
		routine, routine->effects.items[block->effects.first + block->effects.count - 1]);

	return last->code == IR_CALL ? &routine->calls.items[last->c] : NULL;
}

static inline enum storage place_storage(const struct memory_place *place)
{
	if (place->kind == PLACE_STATICS)
		return STORAGE_STATIC;
	return place->kind == PLACE_THREAD ? STORAGE_THREAD : STORAGE_INSTANCE;
}

/* Whether it is a fixed address with an index: in a jump table, or an array of the runtime. */
bool place_is_in_table(const struct game *game, const struct memory_place *place);

void routine_deinit(struct routine *routine);
/* One line for each node, for people who work on the analysis. */
void routine_print(struct buffer *out, const struct routine *routine);
/* NULL, or the first rule above that the routine breaks, and in `at` the node or IR_NONE. */
const char *routine_verify(const struct routine *routine, ir_ref *at);
