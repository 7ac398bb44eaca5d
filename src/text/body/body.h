/*
 * Method bodies as text: the tree of code/decompile/ in C#'s syntax. statements.c and expressions.c
 * follow the grammar, members.c knows how fields, properties and operators are written, and types.c
 * spells the types.
 */
#pragma once

#include "code/decompile/decompile.h"
#include "text/csharp/source_writer.h"
#include "text/files.h"

/*
 * Ends the line of a declaration, with its comment on the code, and writes the body below it. A
 * method without code gets `{ }` on that line.
 */
void body_write(struct source_writer *source, uint32_t method, spell_notes notes);
/* The same for a method that has been decompiled. */
void body_print(struct source_writer *source, uint32_t method, const struct decompiled *body,
                spell_notes notes);

/* code/IMAGE/TYPE/METHOD.cs */
file_renderer body_file_render;
