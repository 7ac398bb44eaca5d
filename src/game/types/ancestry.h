/* What a type derives from: its base classes, and every interface that it implements. */
#pragma once

#include "base/arena.h"
#include "base/limits.h"
#include "base/vector.h"
#include "game/types/type.h"

/* A type as a derived type names it. */
struct ancestor {
	struct type type;    /* to be read in `context.outer` */
	uint32_t definition; /* NONE if it cannot be named */
	/* Gives the definition's generic parameters their arguments. */
	struct type_context context;
};

/* The type itself, then its bases, nearest first. Its contexts point into it: do not copy it. */
struct ancestry {
	unsigned count;
	bool damaged;     /* the chain loops or is past LIMIT_BASE_DEPTH: only the type is listed */
	bool is_too_deep; /* the cause is depth, not a loop */
	struct ancestor items[LIMIT_BASE_DEPTH + 1];
};

/* Borrows `context`, which may be NULL. */
void ancestry_init(struct ancestry *ancestry, const struct game *game, struct type type,
                   const struct type_context *context);

/* Whether the chain ends in a type that has no base. */
static inline bool ancestry_is_whole(const struct ancestry *ancestry)
{
	return !ancestry->damaged && ancestry->items[ancestry->count - 1].definition != NONE;
}

/* The context to read the ancestor's members in; NULL where it would change nothing. */
static inline const struct type_context *ancestor_context(const struct ancestor *ancestor)
{
	return ancestor->type.code == TYPE_GENERIC ? &ancestor->context : NULL;
}

/* Each once, in the order in which they are met. Borrows the ancestry. */
struct interface_list {
	VECTOR(struct ancestor *) interfaces;
	bool damaged; /* some are missing */
	struct arena arena;
};

void interface_list_init(struct interface_list *list, const struct game *game,
                         const struct ancestry *ancestry);
void interface_list_deinit(struct interface_list *list);
