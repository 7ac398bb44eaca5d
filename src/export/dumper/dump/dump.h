/* This folder writes dump.cs. dump.c walks the types, members.c writes their fields, properties and
 * methods, attributes.c and instances.c add attributes and generic instances, and lines.c writes
 * the parts of a line. This header is private to them. */
#pragma once

#include "export/dumper/walk.h"
#include "metadata/blob.h"
#include "text/spelling/spell.h"

struct dump {
	struct buffer *out;
	const struct view *view;
	spell_notes notes; /* of the line being written */
};

/* lines.c */

/* Without `ref`. */
void dump_type(struct dump *dump, struct type type);
void dump_name(struct dump *dump, enum column column, uint32_t row);
/* "RVA: 0x10 Offset: 0x10 VA: 0x10" */
void dump_address(struct dump *dump, uint32_t rva);
/* `type` is what the value is declared as. */
void dump_value(struct dump *dump, struct type type, const struct value *value);
/* Says in a comment what was inferred or damaged. */
void dump_end_line(struct dump *dump);

/* A line for each. */
void dump_attributes(struct dump *dump, enum member_kind kind, uint32_t row);

/* members.c */
void dump_field(struct dump *dump, uint32_t row);
void dump_property(struct dump *dump, uint32_t row);
void dump_method(struct dump *dump, uint32_t method);

/* The part of a method's GenericInstMethod comment that the step covers. */
void dump_instances(struct dump *dump, const struct dumper_walk *walk, const struct step *step);
