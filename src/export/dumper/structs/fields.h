/*
 * The members of X_Fields or X_StaticFields, and what the header must add so that a compiler puts
 * each at its true offset. Most structures need nothing.
 */
#pragma once

#include "export/dumper/structs/structs.h"
#include "game/types/type_size.h"

struct struct_member {
	uint32_t row;
	uint32_t offset; /* within the structure: an object's header is not counted */
	struct type_size extent;
	struct c_type type;
};

/* Zeroed is empty. It can be filled again. */
struct struct_fields {
	VECTOR(struct struct_member) members; /* once placed, by offset */
	uint32_t end;
	uint32_t size;
	uint8_t alignment;
	uint8_t runtime_alignment;
	uint8_t pack; /* for #pragma pack, or 0 */
	bool overlap;
};

void struct_fields_collect(struct struct_fields *fields, const struct c_type_resolver *resolver,
                           uint32_t node, bool statics);
/* Drops a member that is damaged, or holds by value a structure that is not defined before. */
void struct_fields_place(struct struct_fields *fields, const struct c_type_resolver *resolver,
                         uint32_t node, bool statics);

/* Zero if it is unknown. */
struct type_size struct_fields_extent(const struct c_type_resolver *resolver, struct c_type type);

static inline uint32_t align_up(uint32_t offset, uint32_t alignment)
{
	return (offset + alignment - 1) & ~(alignment - 1);
}

/* Where a compiler puts the member when the one before it ends at `end`. */
static inline uint32_t struct_fields_natural(const struct struct_fields *fields,
                                             const struct struct_member *member, uint32_t end)
{
	return align_up(end, MINIMUM(member->extent.alignment, fields->alignment));
}
