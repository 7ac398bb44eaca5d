/* Virtual methods: a type's vtable, where its interfaces start in it, and what overrides what. */
#pragma once

#include "game/members/generics.h"
#include "game/types/ancestry.h"

/* The type's rows of vtableMethods, one for each slot. False, and empty, if they are damaged. */
bool vtable_rows(const struct game *game, uint32_t definition, struct range *ret);

/*
 * The method that a row holds. It is NONE in a slot without code, as of an abstract method, and for
 * a generic instance that only the binary could name. False if the row is damaged.
 */
bool vtable_method(const struct game *game, uint32_t row, struct spec *ret);

/* The type's rows of interfaceOffsets. False, and empty, if they are damaged. */
bool vtable_interfaces(const struct game *game, uint32_t definition, struct range *ret);

/* The method that this type itself declares for a slot, or NONE. */
uint32_t vtable_declared(const struct game *game, uint32_t definition, uint32_t slot);

/*
 * How many slots a type has. An interface has no vtable: its methods are numbered from its offset
 * in another's. False if the type's rows of vtableMethods are damaged.
 */
bool vtable_slot_count(const struct game *game, uint32_t definition, uint32_t *ret);

/*
 * The method that a slot of the ancestry's first type stands for, even an abstract one; NONE if it
 * is not known or there is no such slot. False if the slot's row is damaged.
 */
bool vtable_resolve(const struct game *game, const struct ancestry *ancestry, uint32_t slot,
                    struct spec *ret);

/* The methods of base classes, nearest first, and of interfaces that a method stands in for. */
struct row_list vtable_overridden(const struct game *game, uint32_t method);
