/* This folder describes how managed and native code call each other. This header lists the methods
 * that native code calls (reverse P/Invoke), each through a wrapper of its own. marshalling.h finds
 * the functions that convert a type's values. */
#pragma once

#include "game/attributes/attribute.h"

struct callback {
	uint32_t wrapper; /* into ARRAY_CALLBACK_WRAPPERS */
	uint32_t spec;    /* the instantiation that it calls, or NONE */
};

/* A generic method has one for each instantiation. From 24.2 only the binary lists them. */
uint32_t callback_count(const struct game *game, uint32_t method);
struct callback callback_at(const struct game *game, uint32_t method, uint32_t position);
/* The method that a wrapper calls, or NONE. */
uint32_t callback_method(const struct game *game, uint32_t wrapper);
struct function callback_function(const struct game *game, uint32_t wrapper);

/* The position of the attribute that asks for a wrapper, or NONE. */
uint32_t callback_attribute(const struct game *game, const struct attributes *attributes);
/* Where nothing lists the wrappers: whether the method is marked to have one. */
bool callback_is_marked(const struct game *game, uint32_t method);
