/* Names of fields and parameters that C and C++ accept. */
#pragma once

#include "base/hash.h"
#include "text/view.h"

/* The names given within one structure or prototype. */
struct c_names {
	const struct map *reserved;
	struct map taken;
};

void c_names_init(struct c_names *names, const struct view *view);
void c_names_deinit(struct c_names *names);
/* Starts another structure or prototype. */
void c_names_restart(struct c_names *names);
void c_names_take(struct c_names *names, const char *name);

/* As an identifier that is no keyword and starts with no digit. */
void c_names_write_legal(struct buffer *out, const struct c_names *names, struct span name);
/* The same, and with `_POSITION_` in front if it is taken or empty. */
void c_names_write_unique(struct buffer *out, struct c_names *names, struct span name,
                          uint32_t position);

/* Starts the names of padding, which no field gets. */
#define C_NAMES_PADDING "__pad_"
