/* Compressed integers and the values of constants, defaults and attribute arguments. */
#pragma once

#include "base/reader.h"
#include "metadata/flags.h"
#include "metadata/metadata.h"

uint32_t blob_unsigned(struct reader *reader);
int32_t blob_signed(struct reader *reader);
/* What a string starts with; NONE for null. */
uint32_t blob_string_length(const struct metadata *metadata, struct reader *reader);

struct value {
	/* TYPE_BOOL to TYPE_STRING; TYPE_CLASS stands for null, or `default` of a struct. */
	enum type_code code;
	union {
		uint64_t bits; /* a signed integer is extended to 64 bits */
		double real;
		struct span text;
	};
};

static inline bool value_is_null(const struct value *value)
{
	return value->code == TYPE_CLASS;
}

static inline bool value_is_integer(const struct value *value)
{
	return value->code >= TYPE_SBYTE && value->code <= TYPE_ULONG;
}

static inline bool value_is_signed(const struct value *value)
{
	return value_is_integer(value) && value->code % 2 == 0;
}

/* Reads the payload of a primitive, a string or a null reference. False for other codes too. */
bool blob_value(const struct metadata *metadata, struct reader *reader, enum type_code code,
                struct value *ret);

/* Bytes in a primitive from TYPE_BOOL to TYPE_DOUBLE; else 0. */
unsigned blob_primitive_size(enum type_code code);
