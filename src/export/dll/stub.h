/*
 * One image on its way to a stub assembly. stub.c numbers the types and methods first, so that any
 * row can name any other. The other files then add rows, and each is named below.
 *
 * A damaged row stays, so that it spoils no other. A name that cannot be read is `?`, a type is the
 * class UnknownType (attributes/markers.h), and any other part is left out. The row's own
 * file in images/ reports the damage.
 */
#pragma once

#include "export/dll/ecma/module.h"
#include "game/types/ancestry.h"
#include "game/types/definition.h"
#include "text/view.h"

/* What a stub needs of the core library. Each is NONE in a game that lacks it. */
struct core_library {
	uint32_t image;
	uint32_t object; /* from here on, definitions */
	uint32_t attribute;
	uint32_t in_attribute;
};

/* The tokens that one of the image's types and its first method have in the stub. */
struct stub_place {
	uint32_t type;
	uint32_t first_method;
};

struct stub {
	const struct view *view;
	const struct game *game;
	const struct metadata *metadata;
	uint32_t image;
	struct core_library core;
	struct ecma_module module;

	VECTOR(uint32_t) types; /* the definitions, in the stub's order; NONE for a made <Module> */
	struct stub_place *places; /* by a type's position in the image */
	struct stub_place markers; /* of the first type after the game's */

	struct map tokens;  /* of the rows that are added on demand: see stub_find() */
	size_t spare_work;  /* what is left of LIMIT_STUB_SPARE_WORK */
	bool is_past_limit; /* a type was too large, or there was no work to spare */
	bool failed;
};

/* stub.c */

/* False when memory runs out. Call stub_deinit() either way. */
bool stub_init(struct stub *stub, const struct view *view, uint32_t image);
void stub_deinit(struct stub *stub);

/* Adds a row with these cells (see tables_add), and gives its token. */
#define stub_row(stub, table, ...) \
	tables_add(&(stub)->module.tables, table, (uint32_t[TABLES_MOST_COLUMNS]){ __VA_ARGS__ })

static inline uint32_t stub_next(const struct stub *stub, enum ecma_table table)
{
	return tables_next(&stub->module.tables, table);
}

/* The token that was kept for what `key` stands for in this table, or 0. */
uint32_t stub_find(const struct stub *stub, enum ecma_table table, uint64_t key);
/* Returns `token`. */
uint32_t stub_keep(struct stub *stub, uint64_t key, uint32_t token);

/* These give an offset into a heap. A name that must not be empty and is, becomes `?`. */
uint32_t stub_text(struct stub *stub, const char *text);
uint32_t stub_name(struct stub *stub, enum column column, uint32_t row);
uint32_t stub_optional_name(struct stub *stub, enum column column, uint32_t row);
uint32_t stub_blob(struct stub *stub, const struct buffer *blob);
/* The text that stub_name() stores. */
struct span stub_name_text(const struct stub *stub, enum column column, uint32_t row);

/* Takes from `spare_work`. False if there is not enough left. */
bool stub_spend(struct stub *stub, size_t work);

/* Of one of the image's own types or methods. */
uint32_t stub_own_type(const struct stub *stub, uint32_t definition);
uint32_t stub_own_method(const struct stub *stub, uint32_t method);
/* The type that every stub nests a type in, or NONE. */
uint32_t stub_outer(const struct stub *stub, uint32_t definition);

/* references.c: the token through which a row names something. Each is 0 if there can be none. */

uint32_t stub_definition_token(struct stub *stub, uint32_t definition);
uint32_t stub_type_token(struct stub *stub, struct type type, const struct type_context *context);
/* `owner` is the token of the method's type, which may be a generic instance. */
uint32_t stub_method_token(struct stub *stub, uint32_t owner, uint32_t method);

/* signatures.c */

/* Appends a type, without `ref`. False, with nothing written, if it is damaged. */
bool stub_write_type(struct buffer *out, struct stub *stub, struct type type,
                     const struct type_context *context);
/* These give an offset into the heap of blobs. */
uint32_t stub_field_signature(struct stub *stub, struct type type);
uint32_t stub_method_signature(struct stub *stub, uint32_t method);
uint32_t stub_property_signature(struct stub *stub, uint32_t property);

/* assembly.c */

/* The module, its assembly's identity, references and attributes, its forwarders and resources. */
void stub_add_assembly(struct stub *stub);
const char *stub_runtime_version(const struct stub *stub);

/* identity.c */

void stub_add_identity(struct stub *stub, uint32_t assembly);
/* The AssemblyRef of another image. 0 in the core library, which must refer to none. */
uint32_t stub_image_token(struct stub *stub, uint32_t image);
/* Whether the stub of this assembly has a public key, so that its name includes the key's token. */
bool stub_has_public_key(const struct metadata *metadata, uint32_t assembly);

/* types.c, and the files that it calls for each type. */

void stub_add_types(struct stub *stub);
void stub_add_class_layout(struct stub *stub, uint32_t definition);
void stub_add_field(struct stub *stub, uint32_t row);
void stub_add_method(struct stub *stub, uint32_t method);
void stub_add_properties(struct stub *stub, uint32_t definition);
void stub_add_events(struct stub *stub, uint32_t definition);
/* For the ancestry's first type. */
void stub_add_overrides(struct stub *stub, const struct ancestry *ancestry);

/* generics.c: those of all types and methods. */

void stub_add_generic_parameters(struct stub *stub);
