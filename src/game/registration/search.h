/* Private to the layer: finding and validating the two registrations in a stripped binary. */
#pragma once

#include "game/game.h"

/* The most candidates that one search validates in full, so that a file of near misses cannot take
 * quadratic time. */
enum {
	SEARCH_ATTEMPT_LIMIT = 256
};

/* Each tries the address that it is given, or with 0 searches, and fills in the registration. */
bool search_metadata_registration(struct game *game, uint64_t va);
/* Also settles game->version and game->versions. The metadata registration comes first. */
bool search_code_registration(struct game *game, uint64_t va);

/* Reads the metadata registration again, with the row sizes of game->version. */
bool search_read_metadata_registration(struct game *game);

/* The images by name, for matching modules with them. */
struct module_search;

struct module_search *modules_search_create(const struct game *game);
void modules_search_destroy(struct module_search *search);
/* Whether the word at `va` points to a module that has the name of an image. */
bool modules_is_pointer(const struct module_search *search, uint64_t va);
/* Reads one module for each image, as game->version lays them out. False if they do not fit. */
bool modules_read(struct module_search *search, struct game *game);
/* How many tables of the modules just read look like those of another version's layout. */
unsigned modules_count_doubts(const struct game *game);
