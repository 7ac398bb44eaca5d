/* The last steps for a body's variables: where each is declared, and what it is called. */
#pragma once

#include "code/decompile/syntax/builder.h"

/* variables.c: declares each local where it is needed. */
void variables_declare(struct workshop *shop, struct syntax *body);
/* Later, `T x; F(out x);` becomes `F(out T x);`. */
void variables_declare_in_calls(struct workshop *shop, struct syntax *node);

/* names.c: for the method that the workshop is at, and for a finished body with its lambdas. */
void variables_name_parameters(struct workshop *shop);
void variables_name(struct workshop *shop, struct syntax *body);

/* Private to this folder */

/* assigned.c: whether C# would take the local as set at each read, if `block` declared it. */
bool variable_is_always_set(struct workshop *shop, const struct syntax *block,
                            const struct variable *variable, bool has_labels);

/* stems.c: what a name may be made of. A stem may be empty, and starts in either case. */
struct clues {
	const struct syntax *value; /* the first that it is given and that tells something */
	bool is_item;               /* of `value` */
	struct span use;            /* from where it goes */
	unsigned use_rank;
};

enum {
	STEM_COUNT = 3
};

/* By a variable's number. */
struct clues *clues_find(struct workshop *shop, const struct syntax *body);
/* The best comes first, and the last is never empty. */
void stems_of(struct workshop *shop, const struct variable *variable, const struct clues *clues,
              struct span ret[STEM_COUNT]);
/* The name by which C# knows a field, a property or an event. */
struct span member_written(struct span name);
