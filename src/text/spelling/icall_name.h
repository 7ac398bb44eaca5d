/* The name under which an internal call is asked for, built from its signature. */
#pragma once

#include "text/view.h"

/*
 * "Namespace.Outer/Type::Method(System.Int32,UnityEngine.Vector3&)". Where a parameter's type is
 * not known exactly it ends before the `(`, which is the resolver's own second try.
 */
void icall_name_write(struct buffer *out, const struct view *view, uint32_t method);
