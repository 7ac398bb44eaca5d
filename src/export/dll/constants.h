/* The values of constants and of optional parameters. */
#pragma once

#include "export/dll/stub.h"
#include "game/members/field.h"

/* Adds a row of Constant for a field or a parameter. False if the status says there is none. */
bool stub_add_constant(struct stub *stub, uint32_t parent, enum constant_status status,
                       const struct value *value);

/* Appends a value from TYPE_BOOL to TYPE_DOUBLE. */
void stub_write_primitive(struct buffer *out, const struct value *value);
