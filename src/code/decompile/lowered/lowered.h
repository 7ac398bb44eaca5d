/*
 * Puts back what the C# and C++ compilers turn into simpler steps. Unlike inlined/, this has no
 * method of the build to compare with, so each idiom is spelled out.
 */
#pragma once

#include "code/decompile/inlined/values.h"
#include "code/decompile/rules/rules.h"

/* For a graph as translate/ leaves it. It leaves the survey of the result in `ret`. */
void lowered_restore_values(struct values *ret, struct graph *graph);

/* lists.c: the members of List<T> that branch. True if that changed the graph. */
bool lists_restore(struct values *values);
/* strings.c: for a statement that sets a variable. True if that changed the graph. */
bool strings_restore(struct values *values, struct spot spot);
/* stores.c: makes one store of those to all fields of a struct, if this is the first of them. */
void stores_gather(struct values *values, struct syntax *first);
/* division.c and numbers.c: a plainer form of a value, which shares no node with it; or NULL. */
struct syntax *division_of(struct values *values, const struct syntax *node);
struct syntax *conversion_of(struct values *values, const struct syntax *node);
struct syntax *truth_of(struct values *values, const struct syntax *node);
struct syntax *unmasked(struct values *values, const struct syntax *node);
struct syntax *with_bound_inside(struct values *values, const struct syntax *node);
struct syntax *byte_field_of(struct values *values, const struct syntax *node);
struct syntax *rounding_of(struct values *values, const struct syntax *node);
struct syntax *product_of(struct values *values, const struct syntax *node,
                          const struct syntax *parent);

/* arrays.c: lists the items of a new array, from the data of a field. False if it cannot. */
bool array_fill_from_field(struct workshop *shop, struct syntax *array, uint32_t field);
/* Whether it moved the stores that follow `variable = new T[n]` into that. */
bool array_gather_items(struct workshop *shop, struct syntax *creation);
/* operators.c: marks the implicit operators that C# applies by itself, as only one type will do. */
void conversions_hide(struct workshop *shop, struct syntax *node);
/* events.c: gives Delegate.Combine and Remove the type of their arguments. */
bool delegates_type_sum(struct values *values, struct spot spot);

/* creations.c: the statements that fill a new object, which all move to the last one's place. */
struct gathering {
	struct workshop *shop;
	struct variable *variable;
	struct syntax *creation;
	struct syntax *last;
	struct effects effects; /* of the items so far */
	uint32_t count;
	uint32_t passed;
};

/* Whether another statement can stay, and so come before the items so far. */
bool gathering_lets_pass(struct gathering *gathering, const struct syntax *statement);
bool gathering_add(struct gathering *gathering, struct syntax *statement,
                   const struct syntax *item);
void gathering_finish(struct gathering *gathering, struct syntax *value);

rule rule_spread_params;                           /* arrays.c */
rule rule_make_initialisers;                       /* creations.c */
rule rule_drop_delegate_cast, rule_merge_null_arm; /* events.c */
rule rule_add_delegates, rule_restore_event;       /* events.c */
rule rule_join_strings, rule_negate_operator;      /* operators.c */
rule rule_test_flags, rule_subtract_product;       /* operators.c */
