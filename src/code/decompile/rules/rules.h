/*
 * The rules that turn a body into what a programmer wrote. Each is a small function in a file of
 * its own subject, and keeps the meaning of what it changes; rules.c lists them, and applies them
 * until none has anything left to do.
 */
#pragma once

#include "code/decompile/syntax/builder.h"

/*
 * A rule is shown each node, after its children, and is true if it changed anything. It may replace
 * the node (syntax_replace) and change all below it; one for blocks thus sees runs of statements.
 * It need not keep the counts of variables right, unless it adds a use: see syntax_count().
 */
typedef bool rule(struct workshop *shop, struct syntax *node);

/* On expressions alone, while the body is still a graph. */
bool rules_apply_to_expressions(struct workshop *shop, struct syntax *node);
void rules_apply(struct workshop *shop, struct syntax *body);

rule rule_simplify_logic, rule_simplify_comparison;               /* logic.c */
rule rule_shape_if, rule_flatten_if, rule_choose_value;           /* branches.c */
rule rule_shape_loop, rule_make_for, rule_assign_in_test;         /* loops.c */
rule rule_compare_numbers, rule_round_bound, rule_include_bounds; /* comparisons.c */
rule rule_make_walk;                                              /* walks.c */
rule rule_coalesce_null, rule_skip_null;                          /* nulls.c */
rule rule_compound_assignment, rule_fold_target;                  /* assignments.c */
rule rule_drop_cast_guard, rule_drop_repeated_cast;               /* casts.c */
rule rule_index_span, rule_make_span;                             /* spans.c */
rule rule_fold_temporaries;                                       /* temporaries.c */

/* temporaries.c. `tail` is an expression that is evaluated after the block, or NULL. */
bool temporaries_fold(struct workshop *shop, struct syntax *block, struct syntax *tail);
/* A field of `this` or of a variable reads better than a name for it. */
bool temporaries_is_repeatable(const struct syntax *value);
/* Takes out each `a = b` where `b` can stand for `a` everywhere, and makes `b` the note of `a`. */
bool copies_take(struct workshop *shop, struct syntax *block);
/* Replaces each variable that has a note by that. */
void copies_put(struct workshop *shop, struct syntax *node);

/* comparisons.c: positive if a programmer would sooner write this comparison than its opposite. */
int comparison_appeal(const struct workshop *shop, const struct syntax *node);
/* branches.c: likewise for any condition. */
int condition_appeal(const struct workshop *shop, const struct syntax *node);

/*
 * jumps.c: makes `break`, `continue` or nothing of each `goto` that it can, or a copy of an ending
 * of fewer nodes than the limit. True if it did.
 */
bool jumps_remove(struct workshop *shop, struct syntax *body, unsigned ending_size_limit);
/* gotos.c: for those that are left. */
bool gotos_lower(struct workshop *shop, struct syntax *node, bool uses_flags);
