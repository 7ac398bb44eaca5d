#include "code/decompile/inlined/access.h"

#include "base/memory.h"
#include "code/attributes/attribute_generator.h"
#include "game/types/definition.h"

enum {
	ACCESS_PRIVATE_PROTECTED = 2,
	ACCESS_INTERNAL = 3,
	FRIEND_LIMIT = 1024,
};

/* The assemblies that InternalsVisibleTo names. */
struct friends {
	bool has_unknown;
	uint32_t count;
	struct span names[];
};

static void *images_create(const void *game)
{
	return lazy_array_create(
		metadata_count(((const struct game *)game)->metadata, SECTION_IMAGES));
}

static struct friends *list_friends(const struct game *game, uint32_t image)
{
	struct attributes attributes = attributes_of_assembly(game, image);
	struct attribute_values values = { 0 };
	uint32_t declared = 0;

	attribute_values_read(game, &attributes, &values);
	attribute_generator_arguments(game, &attributes, &values);
	uint32_t count = MINIMUM(attributes.count, FRIEND_LIMIT);
	struct friends *friends = memory_zeroed(1, sizeof(*friends) + count * sizeof(struct span));
	size_t at = 0;

	for (uint32_t i = 0; friends && i < count; i++) {
		if (!definition_is(
			    game, type_definition(game, attributes_type(game, &attributes, i)),
			    "System.Runtime.CompilerServices", "InternalsVisibleToAttribute"))
			continue;
		declared++;
		while (at < values.list.count && values.list.items[at].attribute < i)
			at++;
		if (at == values.list.count || values.list.items[at].attribute != i ||
		    values.list.items[at].value.code != TYPE_STRING)
			continue;
		struct span name = values.list.items[at].value.text;

		friends->names[friends->count++] = span_first(name, span_find_byte(name, ','));
	}
	attribute_values_deinit(&values);
	if (!friends || memory_failures()) {
		free(friends);
		return NULL;
	}
	friends->has_unknown = friends->count < declared;
	return friends;
}

static bool sees_internals(const struct game *game, uint32_t viewer, uint32_t image)
{
	static struct lazy_kind kind = { .create = images_create, .destroy = lazy_array_destroy };

	if (viewer == image)
		return true;
	struct lazy_array *all = game_index(game, &kind);
	struct friends *friends = lazy_array_peek(all, image);
	struct span name = metadata_text(game->metadata, COL_IMAGE_NAME, viewer);

	if (!friends && all && image < all->count && (friends = list_friends(game, image)))
		friends = lazy_array_store(all, image, friends);
	name = span_first(name, span_find_last_byte(name, '.'));
	for (uint32_t i = 0; friends && i < friends->count; i++)
		if (span_equal(friends->names[i], name))
			return true;
	return !friends || friends->has_unknown;
}

static bool has_access(const struct workshop *shop, uint32_t owner, uint32_t flags)
{
	const struct game *game = shop->game;
	uint32_t viewer = shop->method->owner->row;
	uint32_t access = flags & ACCESS_MASK;
	bool is_heir = false;
	struct nesting nesting;

	if (access == ACCESS_PUBLIC || owner == viewer)
		return true;
	definition_nesting(game, viewer, &nesting);
	for (unsigned i = 0; i < nesting.depth; i++) {
		if (nesting.chain[i] == owner)
			return true;
		is_heir |= access > ACCESS_PRIVATE && access != ACCESS_INTERNAL &&
		           managed_ancestor(game, managed_instance(game, nesting.chain[i], NULL),
		                            owner);
	}
	if (access <= ACCESS_PRIVATE || access == ACCESS_PROTECTED)
		return is_heir;
	bool is_friend = sees_internals(game, member_owner(game->metadata, MEMBER_TYPE, viewer),
	                                member_owner(game->metadata, MEMBER_TYPE, owner));

	return access == ACCESS_PRIVATE_PROTECTED ? is_heir && is_friend : is_heir || is_friend;
}

bool access_to_field(const struct workshop *shop, const struct managed_field *field)
{
	return field->owner->row == shop->method->owner->row ||
	       has_access(shop, field->owner->row, field_at(shop->game, field->row).type.flags);
}

bool access_to_method(const struct workshop *shop, const struct managed_method *method)
{
	return has_access(shop, method->owner->row,
	                  metadata_cell(shop->game->metadata, COL_METHOD_FLAGS, method->row));
}

const struct managed_type *access_denied_by(const struct workshop *shop, const struct syntax *node)
{
	if (node->kind == SYNTAX_FIELD)
		return access_to_field(shop, node->field) ? NULL : node->field->owner;
	if ((node->kind == SYNTAX_CALL || node->kind == SYNTAX_NEW) && node->method)
		return access_to_method(shop, node->method) ? NULL : node->method->owner;
	return NULL;
}
