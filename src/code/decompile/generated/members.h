/* What C# writes as part of a declaration, and the compiler makes code of. */
#pragma once

#include "code/decompile/decompile.h"

/* A constructor's statement that may be shown as the initial value of a field. */
struct initialiser {
	struct syntax *statement; /* NULL if there is none for the field */
	/* 0 for a constant. Others count from 1, and may go only if all before them do. */
	uint32_t rank;
};

/* One for each field of the method's type, by position. NULL if that is past the budget. */
struct initialiser *initialisers_find(struct decompiled *constructor);
/* The call of another constructor on `this`, among the statements of a constructor; else NULL. */
struct syntax **constructor_chained_call(const struct decompiled *constructor);

/* Whether it only reads or writes the field that the compiler made for its property. */
bool accessor_is_automatic(struct decompiled *accessor, struct span property);
/* Whether it only adds to the field of the event's name, or removes from it. */
bool accessor_is_field_like(struct decompiled *accessor, struct span event, bool adds);
/* "Speed" of `<Speed>k__BackingField`; empty for any other field. */
struct span property_of_field(struct span name);
