#include "export/dll/attributes/read_only.h"

enum {
	/* No more properties of a type are searched for a getter. */
	MOST_PROPERTIES = 256
};

uint32_t read_only_position(const struct game *game, const struct attributes *attributes)
{
	return attributes_find(game, attributes, "System.Runtime.CompilerServices",
	                       "IsReadOnlyAttribute");
}

bool read_only_parameter(const struct game *game, uint32_t method,
                         const struct parameters *parameters, uint32_t position)
{
	if (!(metadata_cell(game->metadata, COL_METHOD_FLAGS, method) & METHOD_VIRTUAL))
		return false;
	struct attributes attributes = attributes_of_parameter(game, method, parameters, position);
	return read_only_position(game, &attributes) != NONE;
}

static uint32_t property_of_getter(const struct metadata *metadata, uint32_t method)
{
	uint32_t owner = member_owner(metadata, MEMBER_METHOD, method);
	uint32_t count = MINIMUM(member_count(metadata, MEMBER_PROPERTY, owner), MOST_PROPERTIES);

	for (uint32_t i = 0; i < count; i++) {
		uint32_t property = member_at(metadata, MEMBER_PROPERTY, owner, i);

		if (member_accessor(metadata, MEMBER_PROPERTY, property, COL_PROPERTY_GET) ==
		    method)
			return property;
	}
	return NONE;
}

struct attributes read_only_result(const struct game *game, uint32_t method)
{
	struct attributes attributes = attributes_of_result(game, method);
	uint32_t property = attributes.count ? NONE : property_of_getter(game->metadata, method);

	if (property != NONE)
		attributes = attributes_of_member(game, MEMBER_PROPERTY, property);
	if (read_only_position(game, &attributes) == NONE)
		return (struct attributes){ .row = NONE };
	return attributes;
}
