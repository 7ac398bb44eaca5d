#include "export/dll/stub.h"

#include "base/sort.h"

static uint32_t find_type(const struct game *game, uint32_t image, const char *namespace,
                          const char *name)
{
	for (uint32_t i = 0; i < member_count(game->metadata, MEMBER_TYPE, image); i++) {
		uint32_t definition = member_at(game->metadata, MEMBER_TYPE, image, i);

		if (definition_is(game, definition, namespace, name))
			return definition;
	}
	return NONE;
}

static void *find_core_library(const void *owner)
{
	const struct game *game = owner;
	struct core_library *core = memory_new(struct core_library, 1);

	if (!core)
		return NULL;
	core->object = NONE;
	for (uint32_t image = 0;
	     image < metadata_count(game->metadata, SECTION_IMAGES) && core->object == NONE;
	     image++)
		core->object = find_type(game, image, "System", "Object");
	core->image = member_owner(game->metadata, MEMBER_TYPE, core->object);
	core->attribute = find_type(game, core->image, "System", "Attribute");
	core->in_attribute =
		find_type(game, core->image, "System.Runtime.InteropServices", "InAttribute");
	return core;
}

/* In the order of their tokens, so that types and members keep the tokens that they had. The first
 * must be <Module>. */
static bool order_types(struct stub *stub)
{
	uint32_t count = member_count(stub->metadata, MEMBER_TYPE, stub->image);
	uint32_t module = find_type(stub->game, stub->image, "", "<Module>");
	uint64_t *order = memory_new(uint64_t, count);

	for (uint32_t i = 0; order && i < count; i++) {
		uint32_t definition = member_at(stub->metadata, MEMBER_TYPE, stub->image, i);
		uint64_t token = member_token(stub->metadata, MEMBER_TYPE, definition);

		order[i] = token << 32 | definition;
	}
	bool is_ordered = order && sort_numbers(order, count, 32) &&
	                  vector_reserve(&stub->types, (size_t)count + 1);
	if (is_ordered)
		stub->types.items[stub->types.count++] = module;
	for (uint32_t i = 0; is_ordered && i < count; i++)
		if ((uint32_t)order[i] != module)
			stub->types.items[stub->types.count++] = (uint32_t)order[i];
	free(order);
	return is_ordered;
}

static struct stub_place *place_of(const struct stub *stub, uint32_t definition)
{
	return &stub->places[member_position(stub->metadata, MEMBER_TYPE, definition)];
}

static bool number_rows(struct stub *stub)
{
	struct stub_place next = { token_of(TABLE_TYPE_DEF, 1), token_of(TABLE_METHOD_DEF, 1) };

	stub->places = memory_new(struct stub_place, stub->types.count);
	for (size_t i = 0; stub->places && i < stub->types.count; i++) {
		uint32_t definition = stub->types.items[i];

		if (definition != NONE)
			*place_of(stub, definition) = next;
		next.type++;
		next.first_method += member_count(stub->metadata, MEMBER_METHOD, definition);
	}
	stub->markers = next;
	return stub->places;
}

bool stub_init(struct stub *stub, const struct view *view, uint32_t image)
{
	static struct lazy_kind core_kind = { .create = find_core_library, .destroy = free };
	const struct core_library *core = game_index(view->game, &core_kind);

	*stub = (struct stub){ .view = view,
		               .game = view->game,
		               .metadata = view->metadata,
		               .image = image,
		               .spare_work = LIMIT_STUB_SPARE_WORK };
	if (core)
		stub->core = *core;
	stub->failed = !core || !order_types(stub) || !number_rows(stub);
	return !stub->failed;
}

void stub_deinit(struct stub *stub)
{
	module_deinit(&stub->module);
	vector_deinit(&stub->types);
	free(stub->places);
	map_deinit(&stub->tokens);
}

uint32_t stub_find(const struct stub *stub, enum ecma_table table, uint64_t key)
{
	uint32_t token = map_get(&stub->tokens, hash_combine(key, table));

	return token == MAP_ABSENT ? 0 : token;
}

uint32_t stub_keep(struct stub *stub, uint64_t key, uint32_t token)
{
	uint32_t *kept = map_slot(&stub->tokens, hash_combine(key, token >> 24));

	if (kept)
		*kept = token;
	stub->failed |= !kept;
	return token;
}

uint32_t stub_text(struct stub *stub, const char *text)
{
	return heap_name(&stub->module.names, span_of(text));
}

struct span stub_name_text(const struct stub *stub, enum column column, uint32_t row)
{
	struct span name = metadata_text(stub->metadata, column, row);

	return name.size ? name : span_of("?");
}

uint32_t stub_name(struct stub *stub, enum column column, uint32_t row)
{
	return heap_name(&stub->module.names, stub_name_text(stub, column, row));
}

uint32_t stub_optional_name(struct stub *stub, enum column column, uint32_t row)
{
	return heap_name(&stub->module.names, metadata_text(stub->metadata, column, row));
}

uint32_t stub_blob(struct stub *stub, const struct buffer *blob)
{
	stub->failed |= blob->failed;
	return heap_blob(&stub->module.blobs, buffer_since(blob, 0));
}

bool stub_spend(struct stub *stub, size_t work)
{
	bool is_enough = work <= stub->spare_work;

	stub->spare_work -= MINIMUM(work, stub->spare_work);
	stub->is_past_limit |= !is_enough;
	return is_enough;
}

uint32_t stub_own_type(const struct stub *stub, uint32_t definition)
{
	return place_of(stub, definition)->type;
}

uint32_t stub_own_method(const struct stub *stub, uint32_t method)
{
	uint32_t owner = member_owner(stub->metadata, MEMBER_METHOD, method);

	return place_of(stub, owner)->first_method +
	       member_position(stub->metadata, MEMBER_METHOD, method);
}

uint32_t stub_outer(const struct stub *stub, uint32_t definition)
{
	struct nesting nesting;

	if (metadata_cell(stub->metadata, COL_TYPE_DECLARING, definition) == NONE ||
	    !definition_nesting(stub->game, definition, &nesting))
		return NONE;
	uint32_t outer = nesting.chain[nesting.depth - 2];
	bool is_beside = member_owner(stub->metadata, MEMBER_TYPE, outer) ==
	                 member_owner(stub->metadata, MEMBER_TYPE, definition);

	return is_beside ? outer : NONE;
}
