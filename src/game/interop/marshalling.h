/* What a type needs to cross to native code, COM or the Windows Runtime. */
#pragma once

#include "game/functions/function.h"

/* In the order of the words of an interopData row. */
enum marshalling_part {
	MARSHALLING_DELEGATE_WRAPPER,
	MARSHALLING_TO_NATIVE,
	MARSHALLING_FROM_NATIVE,
	MARSHALLING_CLEANUP,
	MARSHALLING_COM_WRAPPER,
	MARSHALLING_GUID,
	MARSHALLING_PART_COUNT
};

enum {
	/* A row of ARRAY_INTEROP has the parts, then their type. */
	INTEROP_ROW_WORDS = MARSHALLING_PART_COUNT + 1
};

struct marshalling {
	bool has[MARSHALLING_PART_COUNT];          /* up to version 22 the metadata says this */
	uint64_t pointers[MARSHALLING_PART_COUNT]; /* as stored; 0 without the binary */
};

struct marshalling marshalling_of(const struct game *game, uint32_t definition);

/* `word` counts through all rows of ARRAY_INTEROP. */
uint32_t marshalling_word_definition(const struct game *game, uint32_t word);
struct function marshalling_word_function(const struct game *game, uint32_t word);

/* Where it differs from the managed size, as that of a bool does; else NONE. */
uint32_t marshalling_field_size(const struct game *game, uint32_t field);

/* The type's row of winrtTypeNames, or NONE. */
uint32_t marshalling_winrt_row(const struct game *game, uint32_t definition);
bool marshalling_winrt_name(const struct metadata *metadata, uint32_t row, struct span *ret);
