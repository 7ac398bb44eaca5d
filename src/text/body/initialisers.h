/* The initial values of a type's fields, which are taken from all its constructors at once. */
#pragma once

#include "code/decompile/generated/members.h"
#include "text/csharp/source_writer.h"

struct constructor {
	uint32_t row;
	struct decompiled body;
	struct initialiser *found; /* NULL if it leaves the fields to another constructor */
};

struct initialisers {
	struct source_writer *source;
	uint32_t field_count;
	struct constructor *constructors;
	uint32_t constructor_count;
	/* By a field's position: the constructor that has its value, or NULL. */
	struct constructor **owners;
};

void initialisers_init(struct initialisers *initialisers, struct source_writer *source,
                       uint32_t definition);
void initialisers_deinit(struct initialisers *initialisers);

/* " = 100". False, with nothing written, if the field at this position has no initial value. */
bool initialisers_write(const struct initialisers *initialisers, uint32_t position);
/* What is left of a constructor; NULL for another method. */
struct decompiled *initialisers_body(const struct initialisers *initialisers, uint32_t method);
