/* This folder writes script.json and stringliteral.json. script.c writes the two files, methods.c
 * the ScriptMethod array, and lists.c collects the items of the other arrays. This header is
 * private to them. */
#pragma once

#include "export/dumper/structs/structs.h"

/* The arrays that follow ScriptMethod, in their order. */
enum script_list {
	LIST_STRINGS,
	LIST_METADATA,
	LIST_METHOD_SLOTS,
	LIST_ADDRESSES,
	LIST_COUNT
};

/* Positions among the slots; for LIST_ADDRESSES, RVAs. */
struct row_list script_list(const struct view *view, enum script_list list);

/* The elements of ScriptMethod in this chunk of the walk, each after its comma and newline. */
void script_write_methods(struct buffer *out, const struct c_type_resolver *resolver,
                          uint32_t chunk);
