/* Small executables, written number by number. */
#pragma once

#include "binary/binary.h"
#include "unit.h"

#include <stdlib.h>

struct image {
	uint8_t bytes[0x5000];
	size_t size;
	unsigned word; /* the pointer size */
	size_t at;     /* where the next write goes */
};

static inline void put_span(struct image *image, struct span bytes)
{
	assert_true(image->at + bytes.size <= sizeof(image->bytes));
	memcpy(image->bytes + image->at, bytes.data, bytes.size);
	image->at += bytes.size;
	image->size = MAXIMUM(image->size, image->at);
}

static inline void put_numbers(struct image *image, unsigned width, const uint64_t *numbers,
                               size_t count)
{
	for (size_t i = 0; i < count * width; i++)
		put_span(image,
		         (struct span){ &(uint8_t){ numbers[i / width] >> i % width * 8 }, 1 });
}

#define NUMBERS(...) \
	(const uint64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ }))
#define PUT(image, width, ...) put_numbers(image, width, NUMBERS(__VA_ARGS__))
#define PUT_AT(image, offset, width, ...) ((image)->at = (offset), PUT(image, width, __VA_ARGS__))
#define PUT_TEXT(image, literal) put_span(image, BYTES(literal))
#define PUT_TEXT_AT(image, offset, literal) ((image)->at = (offset), PUT_TEXT(image, literal))

static inline bool image_try(const struct image *image, uint64_t base, struct binary **ret,
                             struct error *err)
{
	struct binary_options options = { .has_base = base != 0, .base = base };

	return binary_open((struct span){ image->bytes, image->size }, &options, ret, err);
}

/* A `base` of 0 is none. */
static inline struct binary *image_open(const struct image *image, uint64_t base)
{
	struct binary *binary = NULL;
	struct error err;

	if (!image_try(image, base, &binary, &err)) {
		print_error("refused: %s\n", err.text);
		abort();
	}
	return binary;
}

static inline void assert_refused(const struct image *image, enum error_kind kind,
                                  const char *words)
{
	struct binary *binary;
	struct error err = { 0 };

	assert_false(image_try(image, 0, &binary, &err));
	if (err.kind != kind || !strstr(err.text, words))
		fail_msg("expected %d with \"%s\", got %d: %s", kind, words, err.kind, err.text);
}

static inline void assert_every_cut_is_refused(struct image *image, size_t needed_size)
{
	for (image->size = 0; image->size < needed_size; image->size++)
		assert_refused(image, ERROR_DAMAGED, "cut short");
}

static inline bool write_symbol(void *out, struct span name, uint64_t va)
{
	buffer_printf(out, "%.*s=%llx ", (int)name.size, name.data, (unsigned long long)va);
	return true;
}

static inline void assert_symbols(const struct binary *binary, const char *expected)
{
	BUFFER_LOCAL(out, 256);

	binary_each_symbol(binary, write_symbol, &out);
	assert_written(&out, expected);
}

/* A start whose end is known has a "+". */
static inline void assert_function_bounds(const struct binary *binary, const char *expected)
{
	BUFFER_LOCAL(out, 256);

	for (uint64_t va = 0; binary_function_bound(binary, va, &va);)
		buffer_printf(&out, "%llx%s ", (unsigned long long)va,
		              binary_function_is_bounded(binary, va) ? "+" : "");
	assert_written(&out, expected);
}

/* What one of the look-ups from address to address gives; NOT_FOUND where it is false. */
#define NOT_FOUND UINT64_MAX
static inline uint64_t look_up(bool (*find)(const struct binary *, uint64_t, uint64_t *),
                               const struct binary *binary, uint64_t key)
{
	uint64_t found;

	return find(binary, key, &found) ? found : NOT_FOUND;
}
