/* Private to this folder: the code that fills in a state machine and starts it. */
#pragma once

#include "code/decompile/inlined/values.h"
#include "code/decompile/machines/machine.h"

/* A field's first value, and the statement that stores it, if it has one of its own. */
struct filling {
	const struct managed_field *field;
	const struct syntax *value;
	struct syntax *statement;
	struct filling *next;
};

struct launch {
	struct values *values;
	const struct managed_type *type;
	struct variable *variable;
	struct syntax *creation; /* of an object */
	struct syntax *start;    /* the statement after which it runs, or is complete */
	struct filling *fillings;
};

bool type_is_machine(const struct workshop *shop, const struct managed_type *type);
/* A quick test, which needs no survey of the values. */
bool launch_may_be(const struct workshop *shop, const struct syntax *statement);
/* False unless the statement makes an iterator, or starts an async method. */
bool launch_read(struct values *values, struct spot spot, struct launch *ret);
/* For a parameter of the method, or with NONE for `this`. NULL if the machine does not keep it. */
const struct syntax *launch_argument(const struct launch *launch, uint32_t method,
                                     uint32_t position);
