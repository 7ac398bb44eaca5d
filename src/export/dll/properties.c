/* Properties and events, and the rows that tie them to their accessors. */
#include "export/dll/attributes/attributes.h"
#include "export/dll/attributes/markers.h"

enum {
	KEPT_PROPERTY_FLAGS = 0x600, /* the name is special */

	ROLE_SETTER = 0x1,
	ROLE_GETTER = 0x2,
	ROLE_ADD = 0x8,
	ROLE_REMOVE = 0x10,
	ROLE_RAISE = 0x20,
};

static void add_accessor(struct stub *stub, uint32_t token, unsigned role, uint32_t method)
{
	if (method != NONE)
		stub_row(stub, TABLE_METHOD_SEMANTICS, role, stub_own_method(stub, method), token);
}

static void add_property(struct stub *stub, uint32_t row)
{
	uint32_t getter = member_accessor(stub->metadata, MEMBER_PROPERTY, row, COL_PROPERTY_GET);
	uint32_t setter = member_accessor(stub->metadata, MEMBER_PROPERTY, row, COL_PROPERTY_SET);

	/* Only an accessor tells a property's type. */
	if (getter == NONE && setter == NONE)
		return;
	uint32_t flags = metadata_cell(stub->metadata, COL_PROPERTY_FLAGS, row);
	uint32_t token = stub_row(stub, TABLE_PROPERTY, flags & KEPT_PROPERTY_FLAGS,
	                          stub_name(stub, COL_PROPERTY_NAME, row),
	                          stub_property_signature(stub, row));
	add_accessor(stub, token, ROLE_GETTER, getter);
	add_accessor(stub, token, ROLE_SETTER, setter);
	stub_add_member_attributes(stub, token, MEMBER_PROPERTY, row);
}

void stub_add_properties(struct stub *stub, uint32_t definition)
{
	uint32_t first = stub_next(stub, TABLE_PROPERTY);

	for (uint32_t i = 0; i < member_count(stub->metadata, MEMBER_PROPERTY, definition); i++)
		add_property(stub, member_at(stub->metadata, MEMBER_PROPERTY, definition, i));
	if (first != stub_next(stub, TABLE_PROPERTY))
		stub_row(stub, TABLE_PROPERTY_MAP, stub_own_type(stub, definition), first);
}

static void add_event(struct stub *stub, uint32_t row)
{
	const struct metadata *metadata = stub->metadata;
	uint32_t type = stub_type_token(stub, type_in_cell(stub->game, COL_EVENT_TYPE, row), NULL);
	uint32_t token = stub_row(stub, TABLE_EVENT, 0, stub_name(stub, COL_EVENT_NAME, row),
	                          type ? type : markers_unknown_type(stub));

	add_accessor(stub, token, ROLE_ADD,
	             member_accessor(metadata, MEMBER_EVENT, row, COL_EVENT_ADD));
	add_accessor(stub, token, ROLE_REMOVE,
	             member_accessor(metadata, MEMBER_EVENT, row, COL_EVENT_REMOVE));
	add_accessor(stub, token, ROLE_RAISE,
	             member_accessor(metadata, MEMBER_EVENT, row, COL_EVENT_RAISE));
	stub_add_member_attributes(stub, token, MEMBER_EVENT, row);
}

void stub_add_events(struct stub *stub, uint32_t definition)
{
	uint32_t count = member_count(stub->metadata, MEMBER_EVENT, definition);

	if (count)
		stub_row(stub, TABLE_EVENT_MAP, stub_own_type(stub, definition),
		         stub_next(stub, TABLE_EVENT));
	for (uint32_t i = 0; i < count; i++)
		add_event(stub, member_at(stub->metadata, MEMBER_EVENT, definition, i));
}
