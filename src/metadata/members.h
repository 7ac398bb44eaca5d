/*
 * Which type owns which member, and which image owns which type. Every row has at most one owner,
 * even where the stored ranges overlap, so walking all owners takes linear time.
 */
#pragma once

#include "metadata/metadata.h"

enum member_kind {
	MEMBER_FIELD,
	MEMBER_PROPERTY,
	MEMBER_EVENT,
	MEMBER_METHOD,
	MEMBER_TYPE, /* a member of an image; nested types too */
	MEMBER_KIND_COUNT
};

bool members_init(struct metadata *metadata);
void members_deinit(struct metadata *metadata);

enum section member_section(enum member_kind kind);
const char *member_kind_name(enum member_kind kind); /* "field", ... */

uint32_t member_count(const struct metadata *metadata, enum member_kind kind, uint32_t owner);
/* The row of the owner's member number `position`, or NONE. */
uint32_t member_at(const struct metadata *metadata, enum member_kind kind, uint32_t owner,
                   uint32_t position);
/* Both are NONE for a row that nothing owns. */
uint32_t member_owner(const struct metadata *metadata, enum member_kind kind, uint32_t row);
uint32_t member_position(const struct metadata *metadata, enum member_kind kind, uint32_t row);
uint32_t member_image(const struct metadata *metadata, enum member_kind kind, uint32_t row);

/* Whether the owner's stored range reached outside the table or into another's. */
bool members_are_cut(const struct metadata *metadata, enum member_kind kind, uint32_t owner);

enum column member_name_column(enum member_kind kind);
/* As stored, or "?" */
struct span member_name(const struct metadata *metadata, enum member_kind kind, uint32_t row);
/* Stored or computed; 0 in a version without tokens. */
uint32_t member_token(const struct metadata *metadata, enum member_kind kind, uint32_t row);

/* False for an abstract or an extern method, and for those of a delegate, which the runtime makes.
 */
bool member_has_body(const struct metadata *metadata, uint32_t method);

/* The method row that a property's or event's accessor column names, or NONE. */
uint32_t member_accessor(const struct metadata *metadata, enum member_kind kind, uint32_t row,
                         enum column accessor);

static inline uint32_t token_row(uint32_t token)
{
	return token & 0xffffff;
}
