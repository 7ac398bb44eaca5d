#include "code/functions/function_lookup.h"

#include "binary/symbols.h"
#include "code/functions/thunks.h"
#include "code/machine/sites.h"
#include "game/interop/callback.h"
#include "game/interop/marshalling.h"

/* The images' slices of attributesInfo rise with their rows. */
static uint32_t image_of_attributes(const struct metadata *metadata, uint32_t row)
{
	uint32_t low = 0;

	for (uint32_t count = metadata_count(metadata, SECTION_IMAGES); count > 1;
	     count -= count / 2)
		if (metadata_cell(metadata, COL_IMAGE_ATTRIBUTE_START, low + count / 2) <= row)
			low += count / 2;
	return low;
}

uint64_t function_lookup_pointer(const struct game *game, struct function_entry entry)
{
	static struct function (*const sources[ROLE_COUNT])(const struct game *, uint32_t) = {
		[ROLE_METHOD] = function_of_method,
		[ROLE_INSTANCE] = function_of_instance,
		[ROLE_THUNK] = function_of_method_thunk,
		[ROLE_INSTANCE_THUNK] = function_of_instance_thunk,
		[ROLE_INVOKER] = function_of_invoker,
		[ROLE_CALLBACK] = callback_function,
		[ROLE_INTEROP] = marshalling_word_function,
	};

	if (entry.role == ROLE_ATTRIBUTES)
		return attributes_generator(
			       game, &(struct attributes){ .row = entry.row,
		                                           .image = image_of_attributes(
								   game->metadata, entry.row) })
		        .va;
	return sources[entry.role] ? sources[entry.role](game, entry.row).va : 0;
}

bool function_lookup_is_thunk(const struct game *game, struct function_entry entry)
{
	if (entry.role <= ROLE_INSTANCE)
		return method_pointer_is_thunk(game, function_entry_method(game, entry));
	return entry.role <= ROLE_INSTANCE_THUNK;
}

static bool place_listed(const struct game *game, uint32_t key, struct found_function *ret)
{
	struct function_entries entries = function_index_find(game, key, ROLE_COUNT - 1);

	if (!entries.count)
		return false;
	*ret = (struct found_function){ { game_is_wasm(game) ? 0 : game->binary->base + key, key,
		                          function_entry_at(entries, 0).thumb },
		                        entries,
		                        false };
	return true;
}

bool function_lookup_at(const struct game *game, uint32_t key, struct found_function *ret)
{
	if (place_listed(game, key, ret))
		return true;
	uint32_t thunk = thunks_of_body(game, key);

	*ret = (struct found_function){ thunks_body(game, thunk),
		                        function_index_find(game, thunk, ROLE_INSTANCE), true };
	return thunk != NONE;
}

/* Where no table gives the end, the code does: its last instruction, or a function it calls. */
static size_t reach_of(const struct game *game, struct function function, struct lift_body body)
{
	struct sites sites = { 0 };

	sites_find(&sites, game, function, body.bytes.size, ANALYSE_REFERENCES);
	size_t reach = MAXIMUM(sites.reached, 1); /* a table says that something starts here */

	for (size_t i = 0; i < sites.found.count; i++) {
		const struct site *site = &sites.found.items[i];
		uint64_t callee = site->kind == SITE_CALL ? body_of_call(game, site->value).va : 0;

		if (callee > site->address)
			reach = MINIMUM(reach, callee - body.start);
	}
	sites_deinit(&sites);
	return reach;
}

struct lift_body function_lookup_body(const struct game *game, struct function function)
{
	struct lift_body body = body_locate(game, function, thunks_next(game, function.key));

	if (!body.bytes.size || game_is_wasm(game) ||
	    binary_function_is_bounded(game->binary, body.start))
		return body;
	body.bytes =
		span_first(body.bytes, symbols_next(game->binary, function.key) - function.key);
	body.bytes = span_first(body.bytes, reach_of(game, function, body));
	return body;
}

bool function_lookup_around(const struct game *game, uint32_t key, struct found_function *ret)
{
	if (key == NONE)
		return false;
	uint32_t listed = function_index_floor(game, key);
	uint32_t body = thunks_floor(game, key);

	return function_lookup_at(game,
	                          body != NONE && (listed == NONE || body > listed) ? body : listed,
	                          ret) &&
	       (key == ret->function.key ||
	        key - ret->function.key < function_lookup_body(game, ret->function).bytes.size);
}
