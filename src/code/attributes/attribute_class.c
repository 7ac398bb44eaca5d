#include "code/attributes/attribute_class.h"

#include "code/attributes/generator_values.h"
#include "game/members/field.h"
#include "game/members/property.h"
#include "game/types/definition.h"

enum {
	SETTER_SIZE_LIMIT = 512, /* bytes */
};

void attribute_class_init(struct attribute_class *class, const struct game *game,
                          uint32_t definition)
{
	const struct metadata *metadata = game->metadata;
	uint32_t methods = member_count(metadata, MEMBER_METHOD, definition);
	struct type parent;

	class->game = game;
	class->chain[0] = definition;
	class->depth = class->constructor_count = 0;
	class->takes_arguments = false;
	for (uint32_t i = 0; i < MINIMUM(methods, ATTRIBUTE_CLASS_MEMBERS); i++) {
		uint32_t method = member_at(metadata, MEMBER_METHOD, definition, i);

		if (!span_is(member_name(metadata, MEMBER_METHOD, method), ".ctor"))
			continue;
		class->constructors[class->constructor_count++] = method;
		class->takes_arguments |= parameters_of(metadata, method).count != 0;
	}
	while (definition != NONE && class->depth < ATTRIBUTE_CLASS_DEPTH) {
		class->chain[class->depth++] = definition;
		definition = definition_parent(game, definition, &parent)
		                     ? type_definition(game, parent)
		                     : NONE;
	}
}

/* Counts through the members of the whole chain. NONE past the last. */
static uint32_t class_member(const struct attribute_class *class, enum member_kind kind,
                             uint32_t position)
{
	for (unsigned i = 0; i < class->depth && position < ATTRIBUTE_CLASS_MEMBERS; i++) {
		uint32_t count = member_count(class->game->metadata, kind, class->chain[i]);

		if (position < count)
			return member_at(class->game->metadata, kind, class->chain[i], position);
		position -= count;
	}
	return NONE;
}

uint32_t attribute_class_constructor(const struct attribute_class *class, struct owners owners)
{
	uint32_t found = NONE;

	for (unsigned i = 0; i < class->constructor_count; i++) {
		if (!owners_include(owners, class->constructors[i]))
			continue;
		if (found != NONE)
			return NONE;
		found = class->constructors[i];
	}
	return found;
}

bool attribute_class_is_plain_base(const struct attribute_class *class, struct owners owners)
{
	const struct metadata *metadata = class->game->metadata;

	for (uint32_t i = member_count(metadata, MEMBER_METHOD, class->chain[0]), row;
	     (row = class_member(class, MEMBER_METHOD, i)) != NONE; i++)
		if (owners_include(owners, row) &&
		    span_is(member_name(metadata, MEMBER_METHOD, row), ".ctor") &&
		    !parameters_of(metadata, row).count)
			return true;
	return false;
}

/* The one property whose setter passes the test, or NONE. */
static uint32_t find_property(const struct attribute_class *class,
                              bool (*test)(const struct game *, uint32_t setter, const void *),
                              const void *context)
{
	uint32_t found = NONE;

	for (uint32_t i = 0, row; (row = class_member(class, MEMBER_PROPERTY, i)) != NONE; i++) {
		struct property property = property_at(class->game, row);

		if (property.setter == NONE || property.indices.count ||
		    !test(class->game, property.setter, context))
			continue;
		if (found != NONE)
			return NONE;
		found = row;
	}
	return found;
}

static bool is_owner(const struct game *game, uint32_t setter, const void *owners)
{
	(void)game;
	return owners_include(*(const struct owners *)owners, setter);
}

uint32_t attribute_class_setter(const struct attribute_class *class, struct owners owners)
{
	return find_property(class, is_owner, &owners);
}

/* The offset in the object to which it stores its parameter unchanged. NONE if it makes any other
 * store to the object, or none. */
static uint64_t find_stored_offset(const struct game *game, uint32_t setter)
{
	struct replay replay = { .size_limit = SETTER_SIZE_LIMIT };
	uint64_t offset = NONE;
	bool is_plain = generator_run_method(&replay, game, setter);

	for (size_t i = 0; is_plain && i < replay.stores.count; i++) {
		const struct replay_store *store = &replay.stores.items[i];

		if (store->address.base != REPLAY_PARAMETER)
			continue;
		is_plain = store->value.base == generator_parameter(0) && !store->value.offset &&
		           (offset == NONE || offset == store->address.offset);
		offset = store->address.offset;
	}
	replay_deinit(&replay);
	return is_plain ? offset : NONE;
}

void *attribute_class_create_method_array(const void *game)
{
	return lazy_array_create(
		metadata_count(((const struct game *)game)->metadata, SECTION_METHODS));
}

/* The answer is kept, as every declaration can have the attribute. */
static bool only_stores(const struct game *game, uint32_t setter, const void *field)
{
	static struct lazy_kind kind = { .create = attribute_class_create_method_array,
		                         .destroy = lazy_array_destroy };
	struct lazy_array *offsets = game_index(game, &kind);
	uint64_t *offset = lazy_array_peek(offsets, setter);

	if (!offset && offsets && (offset = memory_new(uint64_t, 1))) {
		uint64_t failures = memory_failures();

		*offset = find_stored_offset(game, setter);
		if (memory_failures() != failures) {
			free(offset);
			return false;
		}
		offset = lazy_array_store(offsets, setter, offset);
	}
	return offset && *offset == ((const struct field *)field)->offset;
}

struct attribute_field attribute_class_field(const struct attribute_class *class, uint64_t offset)
{
	for (uint32_t i = 0, row; (row = class_member(class, MEMBER_FIELD, i)) != NONE; i++) {
		struct field field = field_at(class->game, row);
		unsigned access = field.type.flags & ACCESS_MASK;
		unsigned width = generator_width(class->game, field.type);

		if (field.storage != STORAGE_INSTANCE || field.offset == NONE ||
		    offset - field.offset >= width)
			continue;
		uint32_t property =
			access == ACCESS_PUBLIC ? NONE : find_property(class, only_stores, &field);
		bool is_settable = access == ACCESS_PUBLIC && !(field.type.flags & FIELD_READONLY);
		struct attribute_field found = { ATTRIBUTE_FIELD, is_settable ? row : NONE,
			                         field.type, field.offset,
			                         (uint64_t)field.offset + width };

		if (property == NONE)
			return found;
		found.role = ATTRIBUTE_PROPERTY;
		found.type = property_at(class->game, property).type;
		/* A wider value is cut on its way into the field. */
		found.member = generator_width(class->game, found.type) <= width ? property : NONE;
		return found;
	}
	return (struct attribute_field){ .member = NONE };
}
