/*
 * This folder adds custom attributes to a stub. This header adds the game's own, whose values
 * arguments.h encodes with the help of type_name.h. markers.h has those that the stub adds of its
 * own, and read_only.h finds the one that a signature must agree with.
 */
#pragma once

#include "export/dll/stub.h"
#include "game/attributes/attribute.h"

/* `parent` is the token of what has them. */
void stub_add_attributes(struct stub *stub, uint32_t parent, struct attributes attributes);
void stub_add_one_attribute(struct stub *stub, uint32_t parent, struct attributes attributes,
                            uint32_t position);
/* Those of a type or a member, and the marker with its token. */
void stub_add_member_attributes(struct stub *stub, uint32_t parent, enum member_kind kind,
                                uint32_t row);
