/* The name under which an internal call is asked for, built from its signature. */
#pragma once

#include "text/view.h"

/* "Namespace.Outer/Type::Method(System.Int32,UnityEngine.Vector3&)". If a parameter's type is not
 * known exactly, the name ends before the `(`. The runtime falls back on that form too. */
void icall_name_write(struct buffer *out, const struct view *view, uint32_t method);
