/* A method's result and parameters, from rows or (version 111 on) from the signature blob. */
#pragma once

#include "metadata/metadata.h"

struct parameters {
	uint32_t return_type; /* a type index */
	uint32_t count;       /* 0 when damaged */
	uint32_t first_row;   /* NONE if the parameters have no rows, and so no names */
	struct span types;    /* in the signature blob */
	bool damaged;
};

struct parameters parameters_of(const struct metadata *metadata, uint32_t method);

static inline uint32_t parameters_row(const struct parameters *parameters, uint32_t position)
{
	return parameters->first_row == NONE ? NONE : parameters->first_row + position;
}

/* A type index. */
uint32_t parameters_type(const struct metadata *metadata, const struct parameters *parameters,
                         uint32_t position);
/* Empty for a parameter without a name. False if it is damaged. */
bool parameters_name(const struct metadata *metadata, const struct parameters *parameters,
                     uint32_t position, struct span *ret);
/* Both are 0 where there is none. */
uint32_t parameters_token(const struct metadata *metadata, const struct parameters *parameters,
                          uint32_t position);
uint32_t parameters_return_token(const struct metadata *metadata, uint32_t method);
