/* Reasoning about integer expressions: what they give for one input, and as sums. */
#pragma once

#include "code/decompile/syntax/builder.h"

static inline bool type_is_number(const struct managed_type *type)
{
	return type && type->form == HELD_INTEGER && type->code != TYPE_BOOL &&
	       !managed_is_parameter(type);
}

/* By a variable's number, the value that it has wherever it is read. */
struct definitions {
	const struct syntax **values;
	size_t count;
};

static inline const struct syntax *definition_of(struct definitions definitions,
                                                 const struct syntax *node)
{
	return node->kind == SYNTAX_VARIABLE && node->variable->number < definitions.count
	               ? definitions.values[node->variable->number]
	               : NULL;
}

/* evaluate.c. Numbers are extended to 64 bits as their type says. */
uint64_t integer_extended(const struct workshop *shop, const struct managed_type *type,
                          uint64_t bits);
uint64_t integer_lowest(const struct workshop *shop, const struct managed_type *type);
uint64_t integer_highest(const struct workshop *shop, const struct managed_type *type);

static inline int64_t syntax_integer(const struct workshop *shop, const struct syntax *constant)
{
	return (int64_t)integer_extended(shop, constant->type, constant->number);
}

/* The operator that compares `b` with `a` as this one compares `a` with `b`. */
enum syntax_operator operator_mirrored(enum syntax_operator op);

struct probe {
	struct workshop *shop;
	struct definitions definitions;
	const struct syntax *subject; /* may be NULL */
	uint64_t value;               /* that the subject is taken to have */
	/* If set, it gives the values of the nodes that depend on the subject. */
	bool (*knows)(const struct probe *probe, const struct syntax *node, uint64_t *ret);
	const void *context;
};

/* For the next `run` values of the subject, `value` stays the same or rises with it. */
struct course {
	uint64_t value;
	uint64_t run;
	bool rises;
};

/* False if the node depends on more than the subject. */
bool syntax_evaluate(const struct probe *probe, const struct syntax *node, struct course *ret);

/* sums.c */
enum {
	SUM_TERM_LIMIT = 6
};

/* The low `width` bytes of an expression, as a constant and multiples of other expressions. */
struct sum {
	uint32_t width;
	struct definitions definitions; /* of the variables to look through */
	int64_t constant;
	struct term {
		const struct syntax *node;
		int64_t factor;
	} terms[SUM_TERM_LIMIT];
	unsigned count;
	unsigned parts;   /* that were added */
	bool is_too_long; /* and so says nothing */
};

void sum_add(struct workshop *shop, struct sum *sum, const struct syntax *node, int64_t factor);
void sum_add_constant(struct sum *sum, int64_t constant, int64_t factor);
/* The factor of a variable, or 0. */
int64_t sum_factor(const struct sum *sum, const struct variable *variable);
bool sums_equal(struct workshop *shop, const struct sum *one, const struct sum *other);
/* Made of copies of the terms. */
struct syntax *sum_syntax(struct workshop *shop, const struct sum *sum,
                          const struct managed_type *type);
