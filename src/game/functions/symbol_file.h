/*
 * The names of a web build's functions, from the symbol file that Unity can write beside it. They
 * only label the engine's and the runtime's functions. Nothing about a method rests on them.
 */
#pragma once

#include "base/buffer.h"
#include "game/game.h"

/* The file that fits the module, or NULL. The first use reads it. */
const struct input_file *symbol_file_chosen(const struct game *game);

/* Writes a function's name, unescaped, from that file or else from the module's own name section.
 * False if neither has one. */
bool symbol_file_write_name(struct buffer *out, const struct game *game, uint32_t function);

/* Fills in one name, still in its quoted form, for each of `count` functions that the file lists.
 * False if it is no symbol file, is cut short, or lists a function past those. */
bool symbol_file_parse(struct span file, struct span *names, uint32_t count);
