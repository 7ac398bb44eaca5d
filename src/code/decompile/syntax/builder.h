/* Making and changing syntax, and asking about it. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "code/decompile/syntax/syntax.h"

#include <setjmp.h>

/* What one body is made in. */
struct workshop {
	const struct game *game;
	const struct managed_method *method;
	struct arena arena;
	VECTOR(struct variable *) variables;
	int64_t steps_left;
	size_t node_count; /* of the routines that were translated */
	unsigned lambda_depth;
	unsigned depth;
	uint32_t label_count; /* a new label takes this number */
	jmp_buf give_up;

	const struct managed_type *primitives[TYPE_OBJECT + 1];
	struct variable *self;        /* NULL in a static method */
	struct variable **parameters; /* one for each of the method's */
};

/*
 * A tree that is half changed is of no use, so when the budget or memory is spent, the work on the
 * body ends at once: this returns to decompile_method(). Passes therefore own nothing but what
 * lies in the arena.
 */
_Noreturn void workshop_give_up(struct workshop *shop);

/*
 * False if `work` gave up, which then costs the caller no steps. It must not have changed anything
 * that the caller still needs.
 */
bool workshop_attempt(struct workshop *shop, void (*work)(struct workshop *, void *),
                      void *context);

static inline void workshop_spend(struct workshop *shop, int64_t steps)
{
	if ((shop->steps_left -= steps) < 0)
		workshop_give_up(shop);
}

/* Around each recursion whose depth the input decides. */
void workshop_enter(struct workshop *shop);

static inline void workshop_leave(struct workshop *shop)
{
	shop->depth--;
}

/* Zeroed. */
void *workshop_alloc(struct workshop *shop, size_t count, size_t size);
#define workshop_new(shop, type, count) ((type *)workshop_alloc(shop, count, sizeof(type)))

struct variable *variable_new(struct workshop *shop, const struct managed_type *type);

/* The children end at the first NULL. Each must be in no list yet. */
struct syntax *syntax_new(struct workshop *shop, enum syntax_kind kind,
                          const struct managed_type *type, struct syntax *a, struct syntax *b);
void syntax_append(struct syntax *parent, struct syntax *child);
/* The node with its children, out of its list, which stays as it is. */
struct syntax *syntax_take(struct workshop *shop, const struct syntax *node);
struct syntax *syntax_copy(struct workshop *shop, const struct syntax *node);
/* `node` goes on to stand for the new statement, and the old one, which is returned, follows it. */
struct syntax *syntax_insert_before(struct workshop *shop, struct syntax *node,
                                    const struct syntax *statement);
/* Takes the last child out of a node that has one. */
struct syntax *syntax_take_last(struct syntax *parent);
/* Puts the statements of `block` in the place of `*link`. */
void syntax_splice(struct syntax **link, const struct syntax *block);

struct syntax *syntax_constant(struct workshop *shop, const struct managed_type *type,
                               uint64_t bits);
/* Stands where the code has no value of its own, since nothing reads it. */
struct syntax *syntax_unused(struct workshop *shop, const struct managed_type *type);
struct syntax *syntax_truth(struct workshop *shop, bool truth);
struct syntax *syntax_variable(struct workshop *shop, struct variable *variable);
struct syntax *syntax_field(struct workshop *shop, struct syntax *object,
                            const struct managed_field *field);
/* `a` and `b` are the first of the receiver and the arguments. */
struct syntax *syntax_call(struct workshop *shop, const struct managed_method *method,
                           struct syntax *a, struct syntax *b);
struct syntax *syntax_member(struct workshop *shop, const struct managed_field *field,
                             struct syntax *value);
struct syntax *syntax_assign(struct workshop *shop, struct syntax *place, struct syntax *value);
/* Of the type of `a`, or for a comparison bool. `b` is NULL for a unary operator. */
struct syntax *syntax_operation(struct workshop *shop, enum syntax_operator op, struct syntax *a,
                                struct syntax *b);
struct syntax *syntax_conditional(struct workshop *shop, struct syntax *condition,
                                  struct syntax *then, struct syntax *otherwise);
struct syntax *syntax_named(struct workshop *shop, enum syntax_kind kind, const char *text,
                            const struct managed_type *type, struct syntax *a, struct syntax *b);
struct syntax *syntax_block(struct workshop *shop, struct syntax *statement);
/* The opposite of a condition, in its plainest form. It takes the condition apart. */
struct syntax *syntax_not(struct workshop *shop, struct syntax *condition);

/* conversion.c */
/* The value as another type. A number keeps its value where that fits, as with a C# cast. */
struct syntax *syntax_convert(struct workshop *shop, struct syntax *value,
                              const struct managed_type *type);
/* Whether C# converts the one to the other by itself. */
bool syntax_converts_implicitly(const struct workshop *shop, const struct managed_type *from,
                                const struct managed_type *to);
/* The expression under any implicit casts. */
struct syntax *syntax_bare(const struct syntax *node);

static inline bool type_is_unsigned(const struct managed_type *type)
{
	unsigned scalar = type->scalar;

	return scalar == TYPE_BOOL || scalar == TYPE_CHAR || scalar == TYPE_BYTE ||
	       scalar == TYPE_USHORT || scalar == TYPE_UINT || scalar == TYPE_ULONG ||
	       scalar == TYPE_UINTPTR;
}

static inline bool type_is_enum(const struct managed_type *type)
{
	return type && type->code == TYPE_VALUE && type->form == HELD_INTEGER;
}

static inline bool type_has_code(const struct managed_type *type, enum type_code code)
{
	return type && type->code == code;
}

/* methods.c */
/* Whether it has a special name that starts so: "get_", "op_". */
bool method_is_accessor(const struct workshop *shop, const struct managed_method *method,
                        const char *prefix);
bool methods_share_property(const struct workshop *shop, const struct managed_method *getter,
                            const struct managed_method *setter);
/* OPERATOR_NONE unless it declares one. */
enum syntax_operator method_operator(const struct workshop *shop,
                                     const struct managed_method *method);
/* Whether a struct's method is of a kind that changes nothing. */
bool method_keeps_receiver(const struct workshop *shop, const struct managed_method *method);

/* queries.c */
bool syntax_equal(struct workshop *shop, const struct syntax *a, const struct syntax *b);
/* The nodes in a tree, but no more than `limit`. */
unsigned syntax_size(const struct syntax *node, unsigned limit);
/* How often a variable occurs in a tree. */
unsigned syntax_mentions(struct workshop *shop, const struct syntax *node,
                         const struct variable *variable);
/* Adds the reads and writes in a tree to its variables' counts, or with -1 takes them off. */
void syntax_count(struct workshop *shop, const struct syntax *node, int change);
void syntax_forget_counts(struct workshop *shop);
/* A node's children as an array. */
struct syntax **syntax_children(struct workshop *shop, const struct syntax *node,
                                uint32_t *ret_count);
/* The place that a node may change, or NULL. A struct's method may change its receiver. */
const struct syntax *syntax_changed_place(const struct syntax *node);
/* Whether C# takes the expression as a statement. */
bool syntax_can_stand_alone(const struct workshop *shop, const struct syntax *node);
/* The variable that a place is, or is a part of; else NULL. */
struct variable *syntax_root(const struct syntax *place);
/* Whether control never goes on from the statement to the next. */
bool syntax_leaves(const struct syntax *statement);
/* Whether a `break` or a `continue` in a tree belongs to a statement around it. */
bool syntax_has_jump(struct workshop *shop, const struct syntax *node, enum syntax_kind kind);
bool syntax_contains(struct workshop *shop, const struct syntax *node, enum syntax_kind kind);
/* Whether it calls this method, of a type of this name unless that is NULL. */
bool syntax_calls(const struct workshop *shop, const struct syntax *node, const char *type,
                  const char *method);

/* What a tree reads and writes. Places share the bits, so two may seem to clash that do not. */
struct effects {
	uint64_t reads; /* of memory */
	uint64_t writes;
	uint64_t variables_read;
	uint64_t variables_written;
	bool acts;       /* it calls, throws or leaves */
	bool is_watched; /* it sets a variable that is */
};

/* Of a whole tree, and of a node without its children. */
struct effects effects_of(struct workshop *shop, const struct syntax *node);
struct effects effects_of_node(const struct syntax *node);
/* Whether the two may run in either order. */
bool effects_commute(struct effects one, struct effects other);

/* Whether an expression may be evaluated where it was not: it has no effect and cannot throw. */
bool syntax_is_harmless(struct workshop *shop, const struct syntax *node);

static inline bool effects_are_visible(struct effects effects)
{
	return effects.acts || effects.writes || effects.variables_written;
}
