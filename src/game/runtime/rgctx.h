/* The runtime generic context: what the shared code of a generic type or method looks up. */
#pragma once

#include "game/members/generics.h"

enum rgctx_kind {
	RGCTX_UNKNOWN,
	RGCTX_TYPE,
	RGCTX_CLASS,
	RGCTX_METHOD,
	RGCTX_ARRAY,
	RGCTX_CONSTRAINED, /* a type and the method called on it */
	RGCTX_FIELD_OFFSET,
	/* From version 108 those two take a second row, which says nothing alone. */
	RGCTX_CONTINUATION,
};

struct rgctx {
	enum rgctx_kind kind;
	uint32_t type;           /* a type index, or NONE */
	struct reference method; /* a method or a spec, where there is one */
	uint32_t field;          /* as stored, or NONE */
};

/* The entries of a type or a method. False, and empty, if they are damaged. */
bool rgctx_rows(const struct game *game, enum member_kind kind, uint32_t row, struct range *ret);
/* `entry` is one of those rows, and `image` that of their owner. */
struct rgctx rgctx_at(const struct game *game, uint32_t image, uint32_t entry);
