/* Encoded references: what vtables, usage slots and attribute blobs name in one word. */
#pragma once

#include "metadata/metadata.h"

enum reference_kind {
	REFERENCE_NONE,
	REFERENCE_CLASS,      /* a type index */
	REFERENCE_TYPE,       /* a type index, as in typeof */
	REFERENCE_METHOD,     /* a row of methods */
	REFERENCE_FIELD,      /* a row of fieldRefs */
	REFERENCE_LITERAL,    /* a row of stringLiterals */
	REFERENCE_SPEC,       /* a method spec */
	REFERENCE_FIELD_DATA, /* a row of fieldRefs */
	REFERENCE_KIND_COUNT,
	REFERENCE_FIELD_ROW, /* a row of fields: no slot holds one, but code accesses it */
};

struct reference {
	enum reference_kind kind;
	uint32_t index; /* not checked against its table */
};

static inline struct reference reference_decode(const struct metadata *metadata, uint32_t word)
{
	uint32_t kind = word >> 29;
	uint32_t index = word & 0x1fffffff;

	/* 106.1 dropped REFERENCE_TYPE and moved the later kinds down. */
	if (metadata->version >= V(106.1) && kind >= REFERENCE_TYPE)
		kind = (kind + 1) % REFERENCE_KIND_COUNT;
	return (struct reference){ kind, metadata->version >= V(27) ? index >> 1 : index };
}
