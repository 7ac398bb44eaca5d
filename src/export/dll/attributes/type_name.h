/* A type as reflection spells it, which is how the arguments of attributes name one. */
#pragma once

#include "export/dll/stub.h"

/* Appends the name behind its length. False if the type is damaged or too long. */
bool type_name_write(struct buffer *out, struct stub *stub, struct type type);
