#include "export/dll/attributes/attributes.h"
#include "export/dll/attributes/markers.h"

enum {
	FIRST_NESTED_ACCESS = 2,
	NESTED_INTERNAL = 5,
	/* The others are not defined, or promise rows that IL2CPP does not keep. */
	KEPT_FLAGS = 0xd37dbf,
};

/* Readers tell a nested type by its access, so that must agree with the table of nested types. */
static uint32_t type_flags(const struct stub *stub, uint32_t definition, bool is_nested)
{
	uint32_t flags = metadata_cell(stub->metadata, COL_TYPE_FLAGS, definition) & KEPT_FLAGS;

	if (((flags & ACCESS_MASK) >= FIRST_NESTED_ACCESS) == is_nested)
		return flags;
	return (flags & ~ACCESS_MASK) | (is_nested ? NESTED_INTERNAL : 0);
}

static uint32_t base_token(struct stub *stub, const struct ancestry *ancestry)
{
	uint32_t definition = ancestry->items[0].definition;
	struct type parent;
	uint32_t token = 0;

	/* IL2CPP gives some interfaces of its own a base, which the standard forbids. */
	if ((metadata_cell(stub->metadata, COL_TYPE_FLAGS, definition) & TYPE_FLAG_INTERFACE) ||
	    !definition_parent(stub->game, definition, &parent))
		return 0;
	/* A reader would follow a circle of bases for ever. */
	if (!ancestry->damaged && type_definition(stub->game, parent) != NONE)
		token = stub_type_token(stub, parent, NULL);
	stub->is_past_limit |= ancestry->is_too_deep;
	return token ? token : markers_unknown_type(stub);
}

static void add_interfaces(struct stub *stub, uint32_t definition)
{
	struct range rows;

	definition_interfaces(stub->game, definition, &rows);
	for (uint32_t i = 0; i < rows.count; i++) {
		uint32_t interface = stub_type_token(
			stub, type_in_cell(stub->game, COL_INTERFACE_TYPE, rows.first + i), NULL);

		if (interface)
			stub_row(stub, TABLE_INTERFACE_IMPL, stub_own_type(stub, definition),
			         interface);
	}
}

static void add_members(struct stub *stub, uint32_t definition)
{
	const struct metadata *metadata = stub->metadata;

	for (uint32_t i = 0; i < member_count(metadata, MEMBER_FIELD, definition); i++)
		stub_add_field(stub, member_at(metadata, MEMBER_FIELD, definition, i));
	for (uint32_t i = 0; i < member_count(metadata, MEMBER_METHOD, definition); i++)
		stub_add_method(stub, member_at(metadata, MEMBER_METHOD, definition, i));
	stub_add_properties(stub, definition);
	stub_add_events(stub, definition);
}

static void add_type(struct stub *stub, uint32_t definition)
{
	uint32_t outer = stub_outer(stub, definition);
	uint32_t name = stub_name(stub, COL_TYPE_NAME, definition);
	uint32_t namespace = stub_optional_name(stub, COL_TYPE_NAMESPACE, definition);
	struct ancestry ancestry;

	ancestry_init(&ancestry, stub->game, type_of_definition(stub->game, definition), NULL);
	uint32_t token = stub_row(stub, TABLE_TYPE_DEF, type_flags(stub, definition, outer != NONE),
	                          name, namespace, base_token(stub, &ancestry),
	                          stub_next(stub, TABLE_FIELD), stub_next(stub, TABLE_METHOD_DEF));
	if (outer != NONE)
		stub_row(stub, TABLE_NESTED_CLASS, token, stub_own_type(stub, outer));
	add_interfaces(stub, definition);
	stub_add_class_layout(stub, definition);
	stub_add_member_attributes(stub, token, MEMBER_TYPE, definition);
	add_members(stub, definition);
	stub_add_overrides(stub, &ancestry);
}

void stub_add_types(struct stub *stub)
{
	for (size_t i = 0; i < stub->types.count && !stub->module.tables.failed; i++) {
		if (stub->types.items[i] != NONE)
			add_type(stub, stub->types.items[i]);
		else
			stub_row(stub, TABLE_TYPE_DEF, 0, stub_text(stub, "<Module>"), 0, 0,
			         stub_next(stub, TABLE_FIELD), stub_next(stub, TABLE_METHOD_DEF));
	}
}
