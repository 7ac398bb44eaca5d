/*
 * Answers that are costly to work out, kept by key for all threads. Two threads may work out the
 * same one, so it must not depend on who asks first.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For a `struct lazy_kind` whose index is a set of answers, all of one size. */
#define ANSWERS_KIND                                                 \
	{                                                            \
		.create = answers_create, .destroy = answers_destroy \
	}

struct answers;

void *answers_create(const void *owner);
void answers_destroy(void *pointer);

/* Both accept NULL for `answers`. Nothing is kept of an attempt in which memory ran out. */
bool answers_get(struct answers *answers, uint64_t key, void *ret, size_t size);
void answers_put(struct answers *answers, uint64_t key, const void *answer, size_t size);
