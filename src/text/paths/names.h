/*
 * This folder makes the file name of each image, type, member and literal. Names are made here, not
 * in the tree, because files and tables print paths too. file_stem.h spells a name, name_list.h
 * makes it legal and unique, and resources.h names the files of resources/.
 *
 * Names are built a directory at a time, at first use, and live as long as the view. They are
 * NUL-terminated, and empty when memory ran out.
 */
#pragma once

#include "text/view.h"

struct span names_image(const struct view *view, uint32_t image);
/* A member's name has its suffix ("Hit.method"). Empty for a row that nothing owns. */
struct span names_member(const struct view *view, enum member_kind kind, uint32_t row);
void names_write_literal(struct buffer *out, const struct view *view, uint32_t literal);

/* These give a row, or NONE. */
uint32_t names_find_image(const struct view *view, struct span name);
/* In an image for MEMBER_TYPE, else in a type. A method's `@` name is found too. */
uint32_t names_find_member(const struct view *view, enum member_kind kind, uint32_t owner,
                           struct span name);
uint32_t names_find_literal(const struct view *view, struct span name);

/* From the root: "images/A.dll/Type" or "images/A.dll/Type/Hit.method". */
void names_write_path(struct buffer *out, const struct view *view, enum member_kind kind,
                      uint32_t row);
