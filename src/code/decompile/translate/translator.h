/*
 * Private to this folder, which turns a routine into a graph of C# statements.
 *
 * A routine's values are bytes, and get a type from their use: each is asked for as some type, and
 * only what is asked for is translated. So the runtime's bookkeeping vanishes once its checks are
 * cut out (checks.c). Each load, call and phi becomes a variable; later passes fold them again.
 */
#pragma once

#include "code/analysis/analysis.h"
#include "code/decompile/flow/graph.h"

/* A variable that holds some bytes of a node as one type. */
struct rendition {
	const struct managed_type *type;
	uint32_t offset;
	struct variable *variable;
	struct graph_block *from; /* of a checked cast: it holds where this block dominates */
	struct rendition *next;
};

struct node_state {
	struct rendition *renditions;
	struct syntax
		*statements; /* of a load, a store or a call: a block that stands in its place */
	uint32_t position;   /* in its block's effects */
	bool is_merged;      /* a store that another has taken over */
	bool is_done;        /* the last store of such a group */
	bool is_cast;        /* an `as` whose failure throws */
};

/* The offsets of a phi's renditions. cursors.c explains the last two. */
enum phi_part {
	PHI_WHOLE,
	PHI_ARRAY,
	PHI_INDEX,
};

struct pending_phi {
	ir_ref node;
	enum phi_part part;
	struct variable *variable;
	struct pending_phi *next;
};

struct translator {
	struct workshop *shop;
	const struct game *game;
	struct analysis *analysis;
	const struct routine *routine;
	struct graph *graph;
	unsigned word;

	struct node_state **states; /* by node; slicing adds nodes */
	uint32_t state_count;
	struct graph_block **blocks; /* by the routine's block; NULL where it is not reached */
	struct graph_block **edges;  /* by edge: a block on it; NULL where it is not taken */
	struct graph_block *block;   /* the one being translated */
	uint32_t source_block;       /* of the routine, where that lies or starts */
	uint32_t knowledge;          /* what the analysis knows there */
	/* The object of the last check for null, and the block in which that is still the last */
	ir_ref checked;
	uint32_t checked_until;
	struct pending_phi *phis;
};

static inline const struct node *node_of(const struct translator *t, ir_ref node)
{
	return routine_node(t->routine, node);
}

static inline const struct managed_type *primitive(const struct translator *t, enum type_code code)
{
	return t->shop->primitives[code];
}

static inline ir_ref slice_of(struct translator *t, ir_ref node, uint64_t offset, uint32_t size)
{
	return analysis_slice(t->analysis, node, (uint32_t)offset, size);
}

/* translate.c */
void translate_routine(struct graph *graph, struct analysis *analysis,
                       const struct routine *routine);
struct node_state *state_of(struct translator *t, ir_ref node);
struct variable *rendition_find(struct translator *t, ir_ref node, uint32_t offset,
                                const struct managed_type *type);
struct variable *rendition_add(struct translator *t, ir_ref node, uint32_t offset,
                               const struct managed_type *type);
/* Adds a statement in the place of a load, a store or a call. */
void statement_add(struct translator *t, ir_ref effect, struct syntax *statement);
/* A phi that one edge alone still reaches is that edge's value. */
ir_ref phi_resolve(struct translator *t, ir_ref node);

bool phi_has_value(struct translator *t, const struct node *phi, uint32_t position);
/* Its variable of this type, which each edge is then made to set. */
struct syntax *phi_part(struct translator *t, ir_ref node, enum phi_part part,
                        const struct managed_type *type);

/* The statement that ends a block without a way on; NULL if its last one does that. */
struct syntax *ending_of(struct translator *t, const struct block *block);

/* guards.c */
/* The position of the edge that leads to a handler, or NONE. */
uint32_t guard_edge(const struct translator *t, const struct block *block);
/* False unless the block has a way to a handler, or ends with a check. */
bool guard_translate(struct translator *t, const struct block *block, uint32_t passing);

/* checks.c: whether the branch of this block is a check of the runtime, and which edge passes it.
 */
bool check_find(struct translator *t, const struct block *block, uint32_t *ret_passing);
/* What is left of the check that a block ends with: a cast. */
void check_translate(struct translator *t, const struct block *block, uint32_t passing);

/* values.c */
/* The node's bytes as this type, or with NULL as the type that they suggest. */
struct syntax *value_as(struct translator *t, ir_ref ref, const struct managed_type *type);
/* NULL for a constant, and where nothing tells. */
const struct managed_type *value_type(struct translator *t, ir_ref node);
/* The signed or unsigned integer of a size; NULL if there is none. */
const struct managed_type *integer_type(const struct translator *t, uint32_t size, bool is_signed);
struct syntax *raw_value(struct translator *t, const char *name, const struct managed_type *type,
                         struct syntax *a, struct syntax *b);
struct syntax *raw_number(struct translator *t, uint64_t number);
/* The same bytes as another type. */
struct syntax *value_reinterpret(struct translator *t, struct syntax *value,
                                 const struct managed_type *type);

/* arithmetic.c: `type` is what the result is wanted as, and may be NULL. */
struct syntax *arithmetic_of(struct translator *t, ir_ref ref, const struct managed_type *type);
/* comparisons.c: whether the node is not zero. */
struct syntax *condition_of(struct translator *t, ir_ref ref);

/* For a value of a generic parameter. */
struct syntax *is_not_null(struct translator *t, struct syntax *value);

/* structs.c */
struct syntax *struct_compose(struct translator *t, ir_ref node, const struct managed_type *type);
/* The part of a value at `offset` that is `size` bytes, and a `type` if there is a choice; or NULL.
 */
struct syntax *struct_member(struct translator *t, struct syntax *whole, uint64_t offset,
                             uint32_t size, const struct managed_type *type);

/* Some bytes of a number or a struct, as code holds them in a register; or NULL. */
struct syntax *bytes_as_number(struct translator *t, struct syntax *whole, uint64_t offset,
                               uint32_t size);
/* Whether all its bytes are 0, or do not matter. */
bool value_is_zero(struct translator *t, ir_ref node);

/* places.c */
/* The field, element or referent that holds the first byte; NULL if the place has no name. */
struct syntax *place_outermost(struct translator *t, const struct memory_place *place,
                               uint32_t size, uint64_t *ret_offset);

bool places_share_base(struct translator *t, const struct memory_place *one,
                       const struct memory_place *other);

/* indices.c. `bytes` is a node or IR_NONE, to which `offset` is added. */
/* The element that those bytes reach, counted from `start` unless that is NULL, and how far into
 * it. */
struct syntax *index_of(struct translator *t, struct syntax *start, ir_ref bytes, int64_t offset,
                        uint32_t stride, uint64_t *ret_offset);
bool index_is_whole(struct translator *t, ir_ref bytes, int64_t offset, uint32_t stride);
struct syntax *index_plus(struct translator *t, struct syntax *index, int64_t distance);
/* The first of the indices in an array of several dimensions; NULL if they cannot be told apart. */
struct syntax *indices_in_grid(struct translator *t, const struct memory_place *place,
                               uint32_t rank, uint32_t stride, uint64_t *ret_offset);
/* The dimension of such an array whose length the node is, or NONE. */
uint32_t dimension_of_length(struct translator *t, ir_ref ref, ir_ref *ret_array);

/* cursors.c */
bool cursor_is(struct translator *t, ir_ref node);
/* For a place whose base is an array of one dimension, or a cursor. */
struct syntax *element_at(struct translator *t, const struct memory_place *place,
                          uint64_t *ret_offset);
struct syntax *cursor_part_on_edge(struct translator *t, ir_ref phi, uint32_t position,
                                   enum phi_part part);

/* pointers.c */
struct syntax *address_as(struct translator *t, ir_ref ref, const struct managed_type *type);
/* The pointer that a sum, or an address among elements, is best held as; NULL if it is no address.
 */
const struct managed_type *address_type(struct translator *t, ir_ref ref);
/* Between `ref`, pointers and IntPtr; NULL for any other value. */
struct syntax *address_convert(struct translator *t, struct syntax *value,
                               const struct managed_type *type);
struct syntax *referent_of(struct translator *t, struct syntax *address);
/* Some bytes of a place as another type, by way of a pointer. */
struct syntax *place_as(struct translator *t, struct syntax *place, uint64_t offset,
                        const struct managed_type *type);
/* NULL unless the address is a pointer, a `ref` or an IntPtr, plus numbers. */
struct syntax *pointer_at(struct translator *t, ir_ref address, int64_t offset,
                          const struct managed_type *element);
/* What a pointer or a `ref` leads to, or one of its neighbours; or NULL. */
struct syntax *pointer_element(struct translator *t, const struct memory_place *place,
                               uint64_t *ret_offset);

/* arguments.c */
struct syntax *receiver_of(struct translator *t, const struct call *call);
void arguments_add(struct translator *t, const struct call *call, struct syntax *to);
ir_ref argument_of(struct translator *t, const struct call *call, uint32_t position);
/* The variable that a call was lent at this offset of the frame, or NULL. */
struct variable *argument_lent(struct translator *t, ir_ref call, uint64_t offset);

/* loads.c: some bytes of a load, or of a value that neighbouring loads make up; NULL if it is none.
 */
struct syntax *load_as(struct translator *t, ir_ref ref, const struct managed_type *type);
/* stores.c */
void store_translate(struct translator *t, const struct block *block, uint32_t position);
/* delegates.c: NULL unless `type` is a delegate and `bound` a method. */
struct syntax *delegate_method_group(struct translator *t, const struct managed_type *type,
                                     ir_ref target, ir_ref bound);
/* False unless the stores from this one on are a delegate's constructor. */
bool delegate_translate_stores(struct translator *t, const struct block *block, uint32_t position);
/* calls.c */
void call_translate(struct translator *t, ir_ref node);
/* Of a method of the class library that only reads; NULL if the build lacks it. */
struct syntax *pure_call(struct translator *t, const struct managed_type *owner, const char *name,
                         struct syntax *receiver, struct syntax *argument);
/* NULL unless the node is the result of a call, or what a call left in a variable that it was lent.
 */
struct syntax *call_result(struct translator *t, ir_ref ref, const struct managed_type *type);

/* shared.c: gives each value without effects that is used twice a statement, and folds the rest. */
void shared_values_place(struct graph *graph);
/* choices.c: the last step. */
void choices_of_address_undo(struct graph *graph);
