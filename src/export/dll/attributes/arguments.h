/* The blob of a custom attribute (II.23.3). */
#pragma once

#include "export/dll/stub.h"
#include "game/attributes/attribute_values.h"

/* The values of one attribute. */
struct argument_list {
	const struct attribute_value *items;
	size_t count;
};

/*
 * False if an argument of the constructor is not known, or does not fit its parameter. Such a named
 * argument is only left out.
 */
bool arguments_write(struct buffer *out, struct stub *stub, const struct spec *constructor,
                     struct argument_list arguments);

/* For a blob that is written by other means. */
enum {
	ARGUMENTS_PROLOG = 1,
	ARGUMENT_FIELD = 0x53,
	ARGUMENT_PROPERTY = 0x54,
};
