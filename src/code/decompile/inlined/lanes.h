/* A compiler keeps each field of a small struct, a lane, by itself. */
#pragma once

#include "code/decompile/inlined/values.h"

enum {
	LANE_LIMIT = 4,   /* of a struct that a pattern takes apart */
	FIELD_LIMIT = 32, /* of any other */
};

/* Where fields overlap, the smallest count. A struct with too many has none. */
struct fields {
	uint32_t count;
	const struct managed_field *items[FIELD_LIMIT];
};

void fields_list(const struct workshop *shop, const struct managed_type *type, struct fields *ret);
/* FIELD_LIMIT if it is not among them. */
uint32_t fields_find(const struct fields *fields, const struct managed_field *field);
/* Whether it is a few numbers of one type, as vectors and colours are. */
bool struct_is_vector(const struct workshop *shop, const struct managed_type *type);

/* The fields of a struct, as the code has them. Those that it does not use are NULL. */
struct struct_lanes {
	const struct managed_type *type;
	struct fields fields;
	const struct syntax *items[FIELD_LIMIT];
};

/* `items` has LANE_LIMIT of them. */
void lanes_set(const struct workshop *shop, struct struct_lanes *ret,
               const struct managed_type *type, const struct syntax *const *items);
void lanes_of_composed(const struct workshop *shop, struct struct_lanes *ret,
                       const struct syntax *composed);
bool lanes_are_complete(const struct struct_lanes *lanes);
/* A SYNTAX_COMPOSE of copies. */
struct syntax *lanes_compose(struct workshop *shop, const struct struct_lanes *lanes);

/* A choice between vectors as a SYNTAX_COMPOSE of choices; any other value as it is. */
const struct syntax *lanes_of_choice(struct values *values, const struct syntax *node);

/* Lanes that are the fields of one struct. */
struct whole {
	const struct syntax *value;
	struct definition *loads[FIELD_LIMIT]; /* NULL if it is no place in memory */
	struct spot first;                     /* of the loads */
	struct spot last;
};

/* The struct that a value is this field of; else NULL. */
const struct syntax *lane_source(struct values *values, const struct syntax *lane,
                                 const struct managed_field *field);
/* Whether there is such a struct, which can be named at that spot. */
bool whole_find(struct values *values, const struct struct_lanes *lanes, struct spot spot,
                struct whole *ret);
/* If it lies in memory, it is now loaded at once, and each lane becomes a field of that. */
struct syntax *whole_take(struct values *values, const struct whole *whole);
