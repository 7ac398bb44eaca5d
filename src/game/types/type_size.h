/* How much room a value takes, by the rules that the runtime follows for generic instances. */
#pragma once

#include "game/types/type.h"

/* Either is 0 when it is unknown, as for a generic parameter without an argument. */
struct type_size {
	uint32_t size;
	uint32_t alignment;
};

/* Of a field or an array element of this type. `context` may be NULL. */
struct type_size type_size_of(const struct game *game, struct type type,
                              const struct type_context *context);

/* For the codes from TYPE_BOOL to TYPE_DOUBLE. */
struct type_size extent_of_primitive(const struct game *game, enum type_code code);

/* Fields being placed one after another. */
struct placer {
	uint64_t end; /* of the last field */
	uint32_t alignment;
	uint32_t packing; /* 0 for none */
	bool lost;        /* a field of unknown extent came before */
};

/* The offset of the next field, or NONE. */
uint32_t placer_add(struct placer *placer, struct type_size field);
/* For a field whose offset is stored: fields that are computed carry on from it. */
void placer_add_stored(struct placer *placer, uint32_t offset, struct type_size field);
/* The end, padded to the alignment; 0 if it is unknown. */
uint32_t placer_size(const struct placer *placer);
/* The same for the fields of a generic struct, which may declare a size or repeat its field. */
uint32_t placer_struct_size(const struct game *game, uint32_t definition, struct placer fields);

/* The largest alignment that the definition gives a field; 0 for no limit. */
uint32_t definition_packing(const struct game *game, uint32_t definition);
/* How often an inline array repeats its field; 0 for any other type. */
uint32_t definition_inline_length(const struct game *game, uint32_t definition);
/* The size that its layout declares, stored from version 112; 0 if none. */
uint32_t definition_declared_size(const struct game *game, uint32_t definition);
