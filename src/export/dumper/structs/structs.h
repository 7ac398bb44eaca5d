/*
 * This folder collects the structures that il2cpp.h defines and script.json names: one for each
 * type definition, and one for each generic instance and array that a signature, a slot or a field
 * leads to. table.c finds them, nodes.c names them, order.c sorts them for a C compiler, fields.c
 * places their members, and c_type.c turns a game's type into a C type.
 */
#pragma once

#include "base/arena.h"
#include "export/dumper/c_names.h"
#include "export/dumper/walk.h"

/*
 * By `code`: a number, a bool or void as itself (an enum as its integer), TYPE_OBJECT as
 * Il2CppObject*, TYPE_CLASS as X_o*, TYPE_VALUE as X_o, TYPE_ARRAY as X*, TYPE_UNKNOWN as void*.
 */
struct c_type {
	uint32_t node; /* X; it also names an array of this type. May be NONE */
	uint8_t code;
	uint8_t stars;
};

struct struct_node {
	uint32_t definition; /* NONE for an array */
	uint32_t name_start;
	uint16_t name_size;
	bool has_statics;
	bool exact; /* a derived class needs it to end without padding of the compiler's choice */
	uint32_t copy; /* N of the suffix _N that makes its name unique, or 0 */
	const struct type_context *context; /* what its fields are read in, or NULL */
	struct c_type element;              /* of an array */

	/* The rest describes X_Fields, and is worked out by order.c. */
	uint32_t parent;
	uint32_t position; /* in `order`; NONE until it is placed */
	uint32_t end;      /* of the last field */
	uint32_t size;
	uint8_t alignment;         /* as written */
	uint8_t runtime_alignment; /* which places it within a generic instance */
	bool visited;
};

/* What a row of ARRAY_TYPES is in C. */
struct known_type {
	struct c_type type; /* without a context */
	bool is_wanted;
	bool depends; /* on a context */
};

/* A method, or one of its instances. */
struct code_row {
	uint32_t method;
	uint32_t instance; /* a position in walk->instances, or NONE */
};

struct struct_table {
	VECTOR(struct struct_node) nodes; /* the definitions come first, under their own numbers */
	VECTOR(uint32_t) order;           /* node << 1, plus 1 for its static fields */
	uint32_t *owners; /* by position in walk->instances: the node that `this` points to */
	struct known_type *known; /* those that a signature or a slot has */
	uint32_t known_count;
	struct code_row first_with_code; /* its method is NONE if there is none */
	uint32_t object;                 /* System.Object, or NONE */
	bool too_large;

	struct buffer names;
	struct map by_shape;
	struct map by_address; /* of a generic class, where no context applies */
	struct arena contexts;
};

/* What only building needs. */
struct struct_builder {
	struct struct_table *table;
	struct c_names names; /* `taken` holds the last suffix of each name */
	uint64_t steps_left;
};

/* With a builder it adds the nodes that it meets. */
struct c_type_resolver {
	const struct view *view;
	const struct struct_table *table;
	struct struct_builder *builder;
};

/* table.c. False if the table cannot be built, and `out` has then failed. */
bool resolver_init(struct c_type_resolver *resolver, const struct view *view, struct buffer *out);
/* NULL where resolver_init fails. */
const struct struct_table *struct_table_of(const struct view *view);

static inline struct known_type struct_known_type(const struct struct_table *table, uint32_t index)
{
	return index < table->known_count
	               ? table->known[index]
	               : (struct known_type){ { NONE, TYPE_UNKNOWN, 0 }, false, false };
}

/* nodes.c */

/* False, for good, once the table is out of all proportion to the input or memory is short. */
bool struct_builder_spend(struct struct_builder *builder, uint64_t steps);
void struct_nodes_add_definitions(const struct c_type_resolver *resolver);
/* Falls back on the definition where the instance is too deep or too large. */
uint32_t struct_nodes_instance(const struct c_type_resolver *resolver, uint32_t definition,
                               struct arguments arguments, const struct type_context *outer);
uint32_t struct_nodes_array(const struct c_type_resolver *resolver, struct c_type element);

static inline struct span struct_name(const struct struct_table *table, uint32_t node)
{
	const struct struct_node *named = &table->nodes.items[node];

	return span_first(buffer_since(&table->names, named->name_start), named->name_size);
}

/* c_type.c */

/* A reference to a generic class keeps the parameters that it was declared with. */
struct c_type c_type_of(const struct c_type_resolver *resolver, struct type type,
                        const struct type_context *context);
/* Whether a context can change the result. */
bool c_type_depends(const struct game *game, struct type type);
/* `elaborated` puts `struct` before a structure, which then needs no earlier declaration. */
void c_type_write(struct buffer *out, const struct struct_table *table, struct c_type type,
                  bool elaborated);

/* order.c: places every node, and those that their fields lead to. */
void struct_order_build(const struct c_type_resolver *resolver);
