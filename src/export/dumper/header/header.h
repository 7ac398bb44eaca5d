/* This folder writes il2cpp.h from the structures that ../structs/ collects. header.c writes the
 * classes and arrays, fields.c their fields, and methods.c the generic contexts and method records.
 * This header is private to them. */
#pragma once

#include "export/dumper/structs/fields.h"
#include "game/runtime/runtime.h"

struct header {
	struct buffer *out;
	struct c_type_resolver resolver;
	struct runtime runtime;
	struct c_names names;
	struct struct_fields fields;
	/* Where the slots of some definitions stand in `out`, for their instances to copy. */
	struct written_slots {
		uint32_t definition;
		struct range text;
	} vtables[32];
};

/* X_Fields or X_StaticFields */
void header_write_fields(struct header *header, uint32_t node, bool statics);
/* The members of an X_RGCTXs, for a type or a method. */
void header_write_rgctx(struct header *header, struct buffer *out, enum member_kind kind,
                        uint32_t row);
/* A MethodInfo_RVA for each address of the generic instances in this chunk of the walk. */
void header_write_methods(struct header *header, uint32_t chunk);
