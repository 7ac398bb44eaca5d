/*
 * This folder writes C#. This header writes a declaration on one line and without namespaces, using
 * modifiers.h, constant.h, attribute_text.h and source_names.h. The `signature` lines use it, and
 * so do the files of source/, which source_file.c and source_members.c put together through
 * source_writer.h.
 */
#pragma once

#include "text/spelling/spell.h"

enum declaration_style {
	/* The `signature` of a file: stored names, and every modifier that the flags give. */
	AS_SIGNATURE,
	/* As a programmer writes it, up to where the body or the semicolon would start. */
	AS_SOURCE,
};

spell_notes declaration_write(struct buffer *out, const struct view *view, enum member_kind kind,
                              uint32_t row, enum declaration_style style);

/* The parts of a declaration follow. */

spell_notes declaration_write_type(struct buffer *out, const struct view *view, uint32_t definition,
                                   enum declaration_style style);
/* "Inventory<T>": what a type is called inside its owner. */
spell_notes declaration_write_own_name(struct buffer *out, const struct view *view,
                                       uint32_t definition);
/* The accessor whose modifiers a property or an event has, or NONE. */
uint32_t declaration_main_accessor(const struct metadata *metadata, enum member_kind kind,
                                   uint32_t row);
/* "private ", for an accessor that is less visible than the main one; else "". */
const char *declaration_accessor_access(const struct metadata *metadata, uint32_t accessor,
                                        uint32_t main_accessor);

/* "ref readonly int" */
spell_notes declaration_write_result(struct buffer *out, const struct view *view, uint32_t method);
/* "int amount, DamageKind kind = DamageKind.Melee". They may be the first few of the method's. */
spell_notes declaration_write_parameters(struct buffer *out, const struct view *view,
                                         uint32_t method, const struct parameters *parameters,
                                         enum declaration_style style);
/* "<in T, U>" and " where T : class, new()", of a type or a method; or nothing. */
spell_notes declaration_write_generics(struct buffer *out, const struct view *view,
                                       struct range parameters);
spell_notes declaration_write_constraints(struct buffer *out, const struct view *view,
                                          struct range parameters);
