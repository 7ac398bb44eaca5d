/* Reads a registration structure by its layout. */
#pragma once

#include "game/registration/registration.h"

bool structure_has(const struct member_layout *member, unsigned version);

/* How far into the structure an array's first word lies; past the end if the version lacks it. */
uint64_t structure_offset(const struct structure_layout *layout, unsigned version,
                          const struct binary *binary, unsigned array);

void structure_clear(const struct structure_layout *layout, struct array *arrays);

/*
 * Fills in every array of the layout. An array without a stored count gets its address and no
 * rows. False if one is not mapped, or if one that holds code mostly does not.
 */
bool structure_read(const struct structure_layout *layout, unsigned version,
                    const struct binary *binary, uint64_t va, struct array *arrays);

/* Gives an array another count; it becomes empty if so many rows are not mapped. */
void structure_recount(const struct binary *binary, struct array *array, uint64_t count);

/*
 * Calls `found` with the address of each aligned word of stored data that starts with the 32-bit
 * `value`, until it returns true. Code is searched last: old builds keep constants in it.
 */
bool structure_scan(const struct binary *binary, uint32_t value,
                    bool (*found)(void *context, uint64_t va), void *context);
