/* This folder writes types.h, the game's types as C structures. catalog.h collects and orders them,
 * shape.h reduces a field's type to C, block.h lays out one structure, and header.c puts the file
 * together. This header writes the declarations that they share. */
#pragma once

#include "export/types/catalog.h"

struct header_writer {
	struct buffer *out;
	const struct view *view;
	const struct type_catalog *catalog;
	struct c_names names;    /* within the structure being written */
	uint32_t defined_before; /* records from this position on cannot be held by value */
};

/* Opens a comment, and puts the record's name in C# into it. */
void writer_begin_title(const struct header_writer *writer, const struct record *record);
void writer_begin_struct(struct header_writer *writer, const char *name, bool is_object);
/* A declaration up to its name. False if only the value's bytes can be declared. */
bool writer_type(const struct header_writer *writer, struct type type,
                 const struct type_context *context);
void writer_field_name(struct header_writer *writer, uint32_t field, uint32_t position);
void writer_typedef(struct buffer *out, const char *kind, const char *tag, const char *name);

void writer_enum(const struct header_writer *writer, const struct record *record);
void writer_array(struct header_writer *writer, const struct record *record);
