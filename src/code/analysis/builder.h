/* Private to this folder: the state of an analysis that is under way. */
#pragma once

#include "base/limits.h"
#include "code/analysis/analysis.h"
#include "code/analysis/calls/callees.h"
#include "code/analysis/exceptions/unwinding.h"
#include "code/cpu/abi.h"
#include "code/cpu/lift.h"
#include "code/runtime/knowledge.h"

#define NO_FACT ((struct fact){ 0 })
#define UNDEFINED 0 /* the node */

/*
 * A register's content is a node, or this bit with a position in `states`: whatever the register
 * held on each edge into that block. It becomes a phi only for the bytes that are read.
 */
#define STATE_MERGED 0x80000000U

enum {
	STATE_GROUP = 4,
	MERGE_CHAINS = 16, /* for each block */
};

/* A chain of what is known on a path, newest first. Link 0 ends it. */
struct knowledge_link {
	ir_ref value;
	uint32_t next;
	const struct managed_type *type; /* NULL: the value is null */
};

/* What an earlier walk found out about some bytes of a register at the head of a loop. */
struct loop_hint {
	enum {
		LOOP_UNTRIED,
		LOOP_KEEPS,
		LOOP_CHANGES
	} behaviour;
	bool has_fact;
	struct fact fact;
};

/* Such bytes, whose values on the edges that close the loop are yet to be looked at. */
struct loop_guess {
	uint32_t state;
	uint32_t size;
	int64_t offset;
	ir_ref value;
	bool is_phi; /* else the loop is taken to keep `value` */
};

/* The value that some bytes of a merged register were given. */
struct merge {
	int64_t offset;
	uint32_t state;
	uint32_t size;
	ir_ref value;
	uint32_t next; /* 1 + a position in `merges`, or 0 */
};

struct analysis {
	struct routine routine;
	const struct game *game;
	struct analysis *next_idle;
	struct abi abi;
	unsigned word;
	enum analysis_depth depth;
	const struct runtime_knowledge *runtime;
	struct runtime_knowledge no_knowledge;
	struct analysis_subject subject;
	size_t body_size;
	struct lifted lifted;
	size_t lifted_count; /* of operations, before any were copied */
	struct callee_cache callees;

	/* Kept from one walk to the next */
	uint32_t copied[32]; /* the keys of shared bodies whose code stands in for their calls */
	unsigned copied_count;
	struct map hint_rows;
	VECTOR(struct loop_hint) hints;
	struct indexed_stack stacks[STACK_COUNT];
	unsigned walk_count;
	unsigned lift_count;
	bool follows_every_branch; /* also one whose condition is a constant */
	bool must_walk_again;
	bool must_lift_again;
	size_t table_marks; /* the first of routine.marks, which outlive a walk */

	/* Of one walk */
	int64_t steps_left;
	size_t node_limit;
	unsigned slicing_depth; /* of simplifications within simplifications */
	uint32_t block;
	uint32_t site;
	uint32_t frame; /* the number that the frame has among the registers, after them all */
	VECTOR(ir_ref) states; /* at the end of each block, what each register holds */
	ir_ref *registers;     /* those of this block */
	VECTOR(ir_ref) values; /* of each lifted operation */
	VECTOR(struct merge) merges;
	VECTOR(uint32_t) merge_chains; /* where each starts, as `next` says it */
	VECTOR(struct loop_guess) guesses;
	VECTOR(struct knowledge_link) links;
	uint32_t knowledge;
	ir_ref last_store; /* the address of this block's last store, or IR_NONE */
	ir_ref last_call;
	bool reads_table;      /* the cases of a switch are being worked out */
	uint32_t search_block; /* the last that read the count of a class's interfaces */
	ir_ref caught;         /* the load of the exception that a catch clause tested last */
	struct unwinding unwinding;
	VECTOR(struct unwinding) unwindings; /* at the end of each block */
	ir_ref recent_slices[64];
	uint32_t popped; /* bytes of arguments that the function takes off the stack */
	/* It returns with a wrong stack pointer after a call, so that call does not come back. */
	bool runs_into_next_function;

	VECTOR(uint32_t) scratch;
	VECTOR(struct block) unordered;
};

static inline struct node *node_at(const struct analysis *an, ir_ref node)
{
	return &an->routine.nodes.items[node];
}

/* The registers and the frame, padded so that they can be compared in groups. */
static inline uint32_t state_width(const struct analysis *an)
{
	return (an->frame + STATE_GROUP) / STATE_GROUP * STATE_GROUP;
}

/* False once the budget is spent; so is a lack of memory. Nothing need stop at once. */
static inline bool spend(struct analysis *an, int64_t steps)
{
	an->steps_left -= steps;
	return an->steps_left >= 0;
}

#define push_or_stop(an, vector, ...) \
	(vector_push(vector, __VA_ARGS__) || ((an)->steps_left = -1, false))

/* The nodes have a fixed room, so pointers to them stay valid. Past it, this is UNDEFINED. */
static inline ir_ref node_new(struct analysis *an, unsigned code, uint32_t size, ir_ref a, ir_ref b,
                              uint64_t number)
{
	struct routine *routine = &an->routine;

	if (routine->nodes.count >= an->node_limit || !spend(an, 1)) {
		an->steps_left = -1;
		return UNDEFINED;
	}
	routine->nodes.items[routine->nodes.count] = (struct node){ .code = (uint8_t)code,
		                                                    .size = size,
		                                                    .a = a,
		                                                    .b = b,
		                                                    .c = IR_NONE,
		                                                    .block = an->block,
		                                                    .number = number };
	return (ir_ref)routine->nodes.count++;
}

static inline ir_ref node_with_fact(struct analysis *an, ir_ref node, struct fact fact)
{
	if (node != UNDEFINED)
		node_at(an, node)->fact = fact;
	return node;
}

static inline ir_ref make_constant(struct analysis *an, uint32_t size, uint64_t number)
{
	return node_new(an, IR_CONSTANT, size, IR_NONE, IR_NONE, number & ir_mask(size));
}

static inline ir_ref make_undefined(struct analysis *an, uint32_t size)
{
	return node_new(an, NODE_UNDEFINED, size, IR_NONE, IR_NONE, 0);
}

static inline ir_ref make_frame(struct analysis *an, int64_t offset)
{
	return node_new(an, NODE_FRAME, an->word, IR_NONE, IR_NONE, (uint64_t)offset);
}

static inline ir_ref make_metadata(struct analysis *an, struct fact fact)
{
	return node_with_fact(an, node_new(an, NODE_METADATA, an->word, IR_NONE, IR_NONE, 0), fact);
}

static inline struct fact fact_of_type(enum fact_kind kind, const struct managed_type *type)
{
	return type ? (struct fact){ .kind = (uint8_t)kind, .type = type } : NO_FACT;
}

static inline struct fact fact_of_method(enum fact_kind kind, const struct managed_method *method,
                                         enum call_kind how)
{
	return method ? (struct fact){ .kind = (uint8_t)kind, .method = method, .number = how }
	              : NO_FACT;
}

static inline bool wants_body(const struct analysis *an)
{
	return an->depth == ANALYSE_BODY;
}

/* routine.c */
uint32_t list_new(struct analysis *an, const uint32_t *items, uint32_t count);
/* Lists a load, a store or a call in the block that is being walked. */
void effect_add(struct analysis *an, ir_ref node);

/* verify.c: a build for fuzzing stops at a broken rule, and any other does nothing. */
void verify_lifting(const struct analysis *an);
void verify_result(const struct analysis *an);

/* blocks.c */
void blocks_build(struct analysis *an);
/* Makes the blocks anew from those of `unordered` that can be reached. */
void blocks_order(struct analysis *an);

/* walk.c */
void walk_blocks(struct analysis *an);

/* state.c */
void state_enter_block(struct analysis *an);

static inline void state_write(struct analysis *an, uint32_t reg, int64_t offset, ir_ref value)
{
	uint32_t size = node_at(an, value)->size;
	bool is_whole = reg != an->frame && !offset &&
	                (an->abi.family == ABI_WASM || size == IR_REGISTER_SIZE ||
	                 an->registers[reg] == UNDEFINED ||
	                 (size >= an->word && reg < an->abi.integer_register_count));

	an->registers[reg] = is_whole ? value
	                              : node_new(an, NODE_OVERWRITE, size, an->registers[reg],
	                                         value, (uint64_t)offset);
}

/* Bytes of a register's content, as a value. */
ir_ref state_read(struct analysis *an, ir_ref content, int64_t offset, uint32_t size);
ir_ref state_force(struct analysis *an, ir_ref value);

/* merges.c */
/* A phi of the same block as `model`, with a value for each of its edges. */
ir_ref make_phi_like(struct analysis *an, const struct node *model, const ir_ref *values,
                     uint32_t size);
/* What lies at a phi of addresses in the frame, as at a call that two paths share; or IR_NONE. */
ir_ref merges_read_frames(struct analysis *an, const struct node *phi, int64_t offset,
                          uint32_t size);
/* Completes the phis of loops, and asks for another walk where a guess was wrong. */
void state_close_loops(struct analysis *an);

static inline ir_ref register_read(struct analysis *an, uint32_t reg, uint32_t size)
{
	return state_read(an, an->registers[reg], 0, size);
}

/* predicates.c */
enum {
	PREDICATED_REGISTERS = 15 /* all of ARM's but the program counter */
};

struct predicates {
	unsigned count;
	ir_ref selects[PREDICATED_REGISTERS];
	ir_ref decided[PREDICATED_REGISTERS];
};

void predicates_enter(struct analysis *an, struct predicates *ret);
/* Where the block rejoins the path round it, puts the selects back, so that they need no phi. */
void predicates_leave(struct analysis *an, const struct predicates *predicates);

/* simplify.c */
ir_ref make_operation(struct analysis *an, enum ir_code code, unsigned detail, uint32_t size,
                      ir_ref a, ir_ref b);
ir_ref make_offset(struct analysis *an, ir_ref address, int64_t offset);

/* conditions.c */
ir_ref make_compare(struct analysis *an, enum ir_condition condition, ir_ref a, ir_ref b);
/* Whether a value of any size is not zero, and the opposite. */
ir_ref make_truth(struct analysis *an, ir_ref value);
ir_ref make_not(struct analysis *an, ir_ref value);
ir_ref make_select(struct analysis *an, ir_ref condition, ir_ref then, ir_ref otherwise);
ir_ref make_test(struct analysis *an, ir_ref flags, enum ir_condition condition, unsigned orders);

/* bytes.c */
ir_ref make_slice(struct analysis *an, ir_ref value, uint64_t offset, uint32_t size);
ir_ref make_join(struct analysis *an, ir_ref low, ir_ref high);
ir_ref make_extend(struct analysis *an, ir_ref value, uint32_t size, bool is_signed);

/* facts.c */
struct fact fact_refined(const struct analysis *an, ir_ref value, uint32_t knowledge);
/* What holds of both. A null or undefined value, which has any fact, must not be passed. */
struct fact fact_common(const struct analysis *an, struct fact one, struct fact other);
bool fact_equal(struct fact one, struct fact other);
/* What a phi or a select may take from this operand. False if it agrees with anything. */
bool fact_for_merge(struct analysis *an, ir_ref value, uint32_t knowledge, struct fact *ret);
uint32_t knowledge_add(struct analysis *an, uint32_t knowledge, ir_ref value,
                       const struct managed_type *type);
uint32_t knowledge_assume(struct analysis *an, uint32_t knowledge, ir_ref condition, bool holds);
uint32_t knowledge_merge(struct analysis *an, const struct block *block);

static inline struct fact fact_along(const struct analysis *an, ir_ref value, uint32_t knowledge)
{
	const struct node *node = node_at(an, value);

	return node->is_refined ? fact_refined(an, value, knowledge) : node->fact;
}

static inline struct fact fact_here(const struct analysis *an, ir_ref value)
{
	return fact_along(an, value, an->knowledge);
}

/* places.c */
struct memory_place place_along(struct analysis *an, ir_ref address, int64_t offset,
                                uint32_t knowledge);
struct fact place_content(const struct game *game, const struct memory_place *place, uint32_t size);

/* memory.c */
ir_ref memory_load(struct analysis *an, ir_ref address, int64_t offset, uint32_t size);
void memory_store(struct analysis *an, ir_ref address, int64_t offset, ir_ref value);
/* What stands for an argument that is the address of a `type`. */
ir_ref memory_lend(struct analysis *an, ir_ref address, const struct managed_type *type);
/* A call may read and write the `type` at `address`, which is NULL for an unknown callee. */
void memory_expose(struct analysis *an, ir_ref call, ir_ref address,
                   const struct managed_type *type);
/* memcpy and memset. False if the size is not fixed. */
bool memory_copy(struct analysis *an, ir_ref to, ir_ref from, ir_ref size);
bool memory_fill(struct analysis *an, ir_ref to, ir_ref byte, ir_ref size);

/* metadata.c */
/* The content of the slot at this address, or of one of several; else IR_NONE. */
ir_ref metadata_of_slot(struct analysis *an, ir_ref address, int64_t offset, bool is_filled_only);
/* The same for a slot that is not listed, where code has shown that it is one. */
ir_ref metadata_of_stray_slot(struct analysis *an, uint64_t va, bool is_filled_only);
/* The field whose FieldInfo lies at `info`, or NULL. */
const struct managed_field *metadata_field(struct analysis *an, ir_ref info,
                                           enum storage *ret_storage);
ir_ref make_is(struct analysis *an, ir_ref object, const struct managed_type *type);
/* A constant for a load from a structure of the runtime, or IR_NONE and the load's fact. */
ir_ref metadata_load(struct analysis *an, const struct memory_place *place, uint32_t size,
                     struct fact *ret);
/* The answer to a comparison that belongs to a cast or to initialisation; else IR_NONE. */
ir_ref metadata_compare(struct analysis *an, enum ir_condition condition, ir_ref a, ir_ref b);

/* signature.c */
struct call_site {
	const struct ir_op *op; /* NULL for the function's own entry */
	ir_ref target;
	ir_ref stack;    /* the stack pointer */
	ir_ref receiver; /* of a call through an invoker, if it is not the word that is passed */
	bool is_result_unsure;
	bool never_returns;
	bool is_bare; /* the callee is a C function, which takes no unused `this` */
	struct call call;
	ir_ref result; /* in WebAssembly */
};

void signature_enter(struct analysis *an);
/* A call of the C library becomes what it computes. */
void signature_math(struct analysis *an, struct call_site *site, struct math_function math);
ir_ref signature_return_value(struct analysis *an, ir_ref operand);
/* The argument at `position` of a function that takes only words up to there. */
ir_ref signature_word(struct analysis *an, const struct call_site *site, unsigned position);
/* The `this` and the parameters, of which only words are looked up; then the MethodInfo. */
void signature_peek(struct analysis *an, const struct call_site *site,
                    const struct managed_method *method, ir_ref ret[LIMIT_MANAGED_PARAMETERS + 2]);
/* Makes the call. `compiled` has the convention of the code, and site->call.method the types. */
void signature_call(struct analysis *an, struct call_site *site,
                    const struct managed_method *compiled, ir_ref delegate);
/* The same through a method's invoker, whose word at `receiver` is followed by an array of
 * arguments and the address of the result. */
void signature_invoke(struct analysis *an, struct call_site *site, unsigned receiver);

/* calls.c */
/* Gives the operation's value. */
ir_ref call_run(struct analysis *an, const struct ir_op *op);
/* Lists site->call, and leaves the registers as after a call. */
ir_ref call_add(struct analysis *an, struct call_site *site, const ir_ref *arguments,
                uint32_t count, uint32_t size, struct fact fact);
void call_leave(struct analysis *an, const struct call_site *site, uint32_t popped);
/* Notes that a call gets the address of a `type`, which is NULL if that is not known. */
void call_pass_address(struct analysis *an, ir_ref call, ir_ref address,
                       const struct managed_type *type);
void call_give_word(struct analysis *an, struct call_site *site, ir_ref value);

/* helpers.c: false if the callee is no helper that is known. */
bool helper_run(struct analysis *an, struct call_site *site, const struct callee *callee);

/* To call an enum's method, code lays out a box in its frame. Any other object is given back. */
ir_ref helper_box_in_frame(struct analysis *an, ir_ref object);

/* sharing.c: false if the callee is none of the helpers of fully shared generic code. */
bool sharing_run(struct analysis *an, struct call_site *site);

/* settle.c: fills in site->call, and gives the method as its code was compiled. */
const struct managed_method *settle_call(struct analysis *an, struct call_site *site,
                                         const struct callee *callee);

/* plain.c */
void plain_mark(struct analysis *an, enum mark_kind kind, uint64_t address, uint32_t size);
/* Comes after each lifted operation. */
void plain_note(struct analysis *an, ir_ref position);
void plain_call(struct analysis *an, struct call_site *site);

/* switches.c: false for a jump that is no switch. */
bool switch_run(struct analysis *an, struct block *block, const struct ir_op *op, ir_ref target);
