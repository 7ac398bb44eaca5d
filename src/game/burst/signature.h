/*
 * The two ways in which a Burst manifest names a method. Early ones read
 * "Return Outer/Type`1<A>::Name(A,B)"; later ones read
 * "Outer+Type`1[[A, Assembly]], Assembly::Name(A, Assembly|B, Assembly)".
 * Every part is a piece of the given text, and is empty where the text makes no sense.
 */
#pragma once

#include "base/span.h"

/* Items of which each is a type. */
struct burst_list {
	struct span rest;
	uint8_t separator;
};

struct burst_type {
	struct span name; /* with its namespace, outer types and arities */
	struct burst_list arguments;
	struct span suffix; /* *, & and [] */
	struct span assembly;
};

struct burst_signature {
	struct burst_type owner;
	struct span name;
	struct burst_list parameters;
};

struct burst_signature burst_signature_parse(struct span text);

/* The engine runs a job through a wrapper type, whose first argument is the job's struct. */
bool burst_signature_job(const struct burst_signature *signature, struct burst_type *ret);

/* Takes the next item off the list. */
bool burst_list_take(struct burst_list *list, struct burst_type *ret);

/* Takes the outermost type, with its namespace, off a type's name. */
struct span burst_name_take(struct span *name);
/* What follows the last dot of such a part. */
struct span burst_name_without_namespace(struct span part);
