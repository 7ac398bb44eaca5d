/* cmocka, with the headers that must come before it, and checks for spans and buffers. */
#pragma once

#include "base/buffer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* The bytes of a string literal, NULs among them, without the one at its end. */
#define BYTES(literal) ((struct span){ (const uint8_t *)(literal), sizeof(literal) - 1 })

/* Compares, then empties the buffer for the next check. */
#define assert_written(buffer, expected)                               \
	do {                                                           \
		assert_string_equal(buffer_cstring(buffer), expected); \
		(buffer)->size = 0;                                    \
	} while (0)
