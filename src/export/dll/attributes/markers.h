/*
 * The classes that a stub adds to the game's own. Most are attributes through which Il2CppDumper
 * and Cpp2IL tell other tools an address, an offset or a token, and they have the names that those
 * tools look for. Each stub defines its own, so that the core library refers to no other assembly.
 */
#pragma once

#include "export/dll/stub.h"
#include "game/attributes/attribute.h"
#include "game/members/field.h"

/* Adds the classes. They come after the game's types. */
void markers_define(struct stub *stub);

/* The token of the class that stands for a damaged type. */
uint32_t markers_unknown_type(const struct stub *stub);

/* `parent` is the token of what gets the attribute. Each adds nothing if its value is not known. */
void markers_add_token(struct stub *stub, uint32_t parent, uint32_t token);
void markers_add_address(struct stub *stub, uint32_t parent, uint32_t method);
void markers_add_offset(struct stub *stub, uint32_t parent, const struct field *field);
/* In place of an attribute whose arguments are not known. */
void markers_add_attribute(struct stub *stub, uint32_t parent, const struct attributes *attributes,
                           uint32_t position);
