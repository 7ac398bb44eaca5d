/*
 * The variables of a freshly translated graph. Each holds one value wherever it is read, and only a
 * statement's whole value loads or calls. So an expression means the same at every spot that its
 * variables reach, and one may look through a variable at what it was set to.
 */
#pragma once

#include "code/decompile/flow/graph.h"

/* A statement, whose `mark` grows along its block. The block's list stands for its start. */
struct spot {
	struct graph_block *block;
	struct syntax *statement; /* NULL for the block's exit */
};

enum origin {
	ORIGIN_GIVEN,    /* a parameter */
	ORIGIN_PURE,     /* computed from variables, constants and read-only statics */
	ORIGIN_LOAD,     /* read from memory */
	ORIGIN_EFFECT,   /* left by a call */
	ORIGIN_CHOICE,   /* set on each edge into its home */
	ORIGIN_CARRIED,  /* a loop's copy of such a variable */
	ORIGIN_UNSTABLE, /* none of these */
};

struct setting {
	struct spot spot;
	struct setting *next;
};

struct definition {
	struct variable *variable;
	enum origin origin;
	struct spot home;         /* it has its value after this */
	struct setting *settings; /* from the last to the first */
	bool is_changed_in_place;
	struct definition *next_choice; /* of the same block */

	bool is_gated;
	struct syntax *gate;
	bool is_summed_up;
	struct summary {
		uint8_t lanes; /* bit N: it is made of the Nth field of a struct */
		uint64_t age;  /* grows with the position of its latest parameter, load or call */
	} summary;

	struct pack *packs;   /* for structs.c: the structs that it is the first field of */
	struct syntax *alias; /* the field of such a struct, which stands for it from there on */
};

struct values {
	struct workshop *shop;
	struct graph *graph;
	struct definition **definitions; /* by variable */
	uint32_t room;
	struct definition **choices; /* by block */
	bool has_erased;
};

/* Also counts the reads and writes of all variables. */
void values_survey(struct values *values, struct graph *graph);
struct definition *definition_of(struct values *values, const struct variable *variable);
/* NULL unless the node is a variable of this origin. */
struct definition *definition_with(struct values *values, const struct syntax *node,
                                   enum origin origin);

static inline struct syntax *spot_value(struct spot spot)
{
	return spot.statement->first->next;
}

static inline struct spot spot_after(struct spot spot)
{
	return (struct spot){ spot.block, spot.statement == spot.block->statements
		                                  ? spot.statement->first
		                                  : spot.statement->next };
}

struct spot spot_before(struct workshop *shop, struct spot spot);
bool spot_precedes(struct spot one, struct spot other);
/* Whether each variable in the tree has its value before that spot. */
bool values_reach(struct values *values, const struct syntax *node, struct spot spot);

/* What a variable of pure origin stands for; any other node is itself. */
struct syntax *value_behind(struct values *values, const struct syntax *node);
/* The same, but only through variables that are copies of others. */
struct syntax *value_uncopied(struct values *values, const struct syntax *node);
bool value_is_pure(struct values *values, const struct syntax *node);
bool values_same(struct values *values, const struct syntax *a, const struct syntax *b);
struct summary value_summary(struct values *values, const struct syntax *node);
/* The position of a field among those of its struct, if all have its size. */
static inline uint32_t lane_of(const struct managed_field *field)
{
	return field->size ? field->offset / field->size : 0;
}

/* Returns the statement's own spot. */
struct spot values_add_after(struct values *values, struct spot spot, struct syntax *statement);
/* The same for `variable = value`, which becomes a setting of the variable. */
struct spot values_set_after(struct values *values, struct spot spot, struct variable *variable,
                             struct syntax *value);
/* The same for a new variable, whose origin follows from the value. */
struct definition *values_define_after(struct values *values, struct spot spot,
                                       struct syntax *value);
/* These keep the counts right. An erased statement is an empty block until values_sweep(). */
void values_replace(struct values *values, struct syntax *node, const struct syntax *content);
void values_erase(struct values *values, struct syntax *statement);
/* Erases the statement if it sets a variable of pure origin that is not read. True if it is gone.
 */
bool values_erase_unread(struct values *values, struct syntax *statement);
/* Takes out the settings of a choice, and gives it this value instead, unless that is NULL. */
void values_settle_choice(struct values *values, struct definition *choice, struct syntax *value);
void values_sweep(struct values *values);

static inline bool statement_is_erased(const struct syntax *statement)
{
	return statement->kind == SYNTAX_BLOCK;
}

/* gates.c. What these give shares its nodes with the graph. */
/* As value_behind(), but a choice becomes `?:`. */
struct syntax *value_gated(struct values *values, const struct syntax *node);
/* NULL if the code after the first block has effects, or loops. */
struct syntax *values_returned(struct values *values);

/* A value that the branches from a block on work out, without meeting again to hold it. */
struct outcome {
	struct graph_block *block;
	const struct definition *choice; /* that other paths set too */
	const struct syntax
		*place;           /* that each path stores it in. Without either it is returned. */
	struct graph_block *join; /* where all go on; NULL if they return */
	struct syntax *value;
};

bool outcome_find(struct values *values, struct graph_block *block, struct outcome *ret);
/* Cuts the branches out. The graph then has to be ordered and surveyed again. */
void outcome_replace(struct values *values, const struct outcome *outcome, struct syntax *value);
