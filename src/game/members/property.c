#include "game/members/property.h"

struct property property_at(const struct game *game, uint32_t row)
{
	const struct metadata *metadata = game->metadata;
	struct property property = {
		.getter = member_accessor(metadata, MEMBER_PROPERTY, row, COL_PROPERTY_GET),
		.setter = member_accessor(metadata, MEMBER_PROPERTY, row, COL_PROPERTY_SET),
	};

	if (property.getter != NONE) {
		property.indices = parameters_of(metadata, property.getter);
		property.type = type_at_index(game, property.indices.return_type);
	} else if (property.setter != NONE) {
		/* A setter takes the indices, then the value. */
		property.indices = parameters_of(metadata, property.setter);
		property.type = type_at_index(game, parameters_type(metadata, &property.indices,
		                                                    property.indices.count - 1));
		property.indices.count -= property.indices.count != 0;
	}
	return property;
}
