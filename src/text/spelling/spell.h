/*
 * This folder spells types and members as C# does, in the one way that every file and table shares.
 * This header is the way in, and identifier.h handles what compilers add to a name.
 * function_label.h, icall_name.h and burst_names.h spell other kinds of name, and memo.h caches
 * texts that recur.
 */
#pragma once

#include "game/types/type.h"
#include "metadata/parameters.h"
#include "text/view.h"

enum spell_style {
	SPELL_FULL,
	SPELL_SHORT, /* without namespaces */
};

/* Flags for what a writer found inferred or damaged. Callers combine them with |, and lines_notes()
 * turns them into lines. */
typedef unsigned spell_notes;
enum {
	NOTE_INFERRED = 1,   /* a type named by position */
	NOTE_BAD_TYPE = 2,   /* written as ? */
	NOTE_BAD_NAME = 4,   /* written as ? */
	NOTE_BAD_RANGE = 8,  /* rows outside their table: left out */
	NOTE_BAD_VALUE = 16, /* left out */
	NOTE_BAD_POINTER = 32,
	NOTE_BAD_ATTRIBUTE = 64,
	NOTE_COMPUTED = 128,   /* an offset that the binary does not store */
	NOTE_PAST_LIMIT = 256, /* a type that is too deep or too long: written as ? */
	NOTES_BAD = ~(NOTE_INFERRED | NOTE_COMPUTED),
};

/* For a type that cannot be shown. */
static inline spell_notes spell_failure(bool is_past_limit)
{
	return is_past_limit ? NOTE_PAST_LIMIT : NOTE_BAD_TYPE;
}

/* "int"; NULL for a type without a keyword. */
const char *spell_keyword(enum type_code code);
/* The same for "System.Int32". */
const char *spell_keyword_of_name(struct span name);

/* A `context` gives generic parameters their arguments, and may be NULL. */

/* By-reference is "ref ", "out " or "in ", as the type's flags say. */
spell_notes spell_type(struct buffer *out, const struct view *view, struct type type,
                       const struct type_context *context, enum spell_style style);
/* Under its declared name, so System.Int32 has no keyword; with its generic arguments. */
spell_notes spell_definition(struct buffer *out, const struct view *view, uint32_t definition,
                             const struct type_context *context, enum spell_style style);
/* The same without generic arguments. */
spell_notes spell_definition_name(struct buffer *out, const struct view *view, uint32_t definition,
                                  enum spell_style style);
/* The arguments alone, "<int>"; each is ? if the context has none. */
spell_notes spell_definition_arguments(struct buffer *out, const struct view *view,
                                       uint32_t definition, const struct type_context *context,
                                       enum spell_style style);

/* The string of a cell. */
spell_notes spell_name(struct buffer *out, const struct view *view, enum column column,
                       uint32_t row);
/* "GetComponent<T>" */
spell_notes spell_method_name(struct buffer *out, const struct view *view, uint32_t method,
                              const struct type_context *context, enum spell_style style);
/* "int, ref Vector3" */
spell_notes spell_parameter_types(struct buffer *out, const struct view *view,
                                  const struct parameters *parameters,
                                  const struct type_context *context, enum spell_style style);

/* "Game.Player::TakeDamage(int, DamageKind)", "Game.Player::health" */
spell_notes spell_member(struct buffer *out, const struct view *view, enum member_kind kind,
                         uint32_t row, const struct type_context *context);
