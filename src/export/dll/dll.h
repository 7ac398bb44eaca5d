/*
 * This folder writes dll/: each image as a stub assembly, which has every declaration and no code.
 * stub.h lists the parts that turn declarations into rows, attributes/ adds the custom attributes,
 * and ecma/ is the file format.
 */
#pragma once

#include "text/document.h"
#include "text/paths/name_list.h"

/* The files' names, by image. NULL when memory ran out. */
const struct name_list *dll_names(const struct view *view);
/* One image's file. The document has no name, and a single chunk. */
struct document dll_document(uint32_t image);
const char *dll_unsupported_reason(const struct view *view);
