/* C# declarations on one line, without namespaces: the `signature` of each file. */
#pragma once

#include "text/spell.h"

spell_notes declaration_write(struct buffer *out, const struct view *view, enum member_kind kind,
                              uint32_t row);

spell_notes declaration_write_type(struct buffer *out, const struct view *view,
                                   uint32_t definition);

/* Its parts */

/* "int amount, DamageKind kind = DamageKind.Melee" */
spell_notes declaration_write_parameters(struct buffer *out, const struct view *view,
                                         const struct parameters *parameters);
/* "<in T, U>" and " where T : class, new()", of a type or a method; or nothing. */
spell_notes declaration_write_generics(struct buffer *out, const struct view *view,
                                       struct range parameters);
spell_notes declaration_write_constraints(struct buffer *out, const struct view *view,
                                          struct range parameters);
/* " : Unit, IDamageable", or nothing. */
spell_notes declaration_write_bases(struct buffer *out, const struct view *view,
                                    uint32_t definition);
