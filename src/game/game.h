/*
 * src/game/ joins a game's metadata and binary into one model. game.c opens both and finds the
 * binary's tables (registration/). The other folders then answer questions on demand: types/ and
 * members/ about declarations, attributes/ about custom attributes, functions/ about where code is,
 * runtime/ about what code looks up, and interop/ and burst/ about native code. After opening, only
 * lazy indexes change.
 */
#pragma once

#include "base/threads/lazy.h"
#include "binary/binary.h"
#include "game/registration/registration.h"
#include "input/inputs.h"
#include "metadata/members.h"

struct game_options {
	struct input_options input;
	struct binary_options binary;
	/* The -o keys of the same names; NULL or 0 when not given. */
	const char *version;
	uint64_t code_registration;
	uint64_t metadata_registration;
};

struct game {
	struct inputs *inputs; /* NULL after game_open_files */
	const char *metadata_name;
	const char *binary_name;
	struct metadata *metadata;
	struct binary *binary; /* NULL with the metadata alone; every array is then empty */
	uint64_t input_size;   /* of both */
	/* The sub-versions that fit the files. They are read as the first, `version`. */
	struct version_range versions;
	unsigned version;
	struct registration registration;
	struct lazy_set *lazy;
};

bool game_open(const struct game_options *options, struct game **ret, struct error *err);
/* For bytes already in memory, which it borrows. `binary` may be NULL. */
bool game_open_files(const struct input_file *metadata, const struct input_file *binary,
                     const struct game_options *options, struct game **ret, struct error *err);
void game_close(struct game *game);

/* The index of this kind, built at first use from the game. NULL when memory ran out. */
static inline void *game_index(const struct game *game, struct lazy_kind *kind)
{
	return lazy_get(game->lazy, kind, game);
}

static inline const struct array *game_array(const struct game *game, enum array_name name)
{
	return &game->registration.arrays[name];
}

/* The word at this position in a row; 0 without the binary. */
static inline uint64_t game_array_word(const struct game *game, enum array_name name, uint32_t row,
                                       unsigned word)
{
	unsigned size = game->binary ? game->binary->pointer_size : 0;

	return array_uint(game_array(game, name), row, word * size, size);
}

/* An array of an image's code-gen module; empty where there is none (before 24.2). */
const struct array *game_module_array(const struct game *game, uint32_t image,
                                      enum module_array_name name);
