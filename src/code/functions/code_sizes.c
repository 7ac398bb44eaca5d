#include "code/functions/code_sizes.h"

#include "base/memory.h"
#include "binary/wasm/wasm.h"
#include "code/functions/function_lookup.h"
#include "code/functions/thunks.h"
#include "game/interop/callback.h"
#include "game/interop/marshalling.h"

struct code_sizes {
	uint64_t unowned;
	struct code_size types[];
};

static uint64_t size_of_all_code(const struct binary *binary)
{
	struct wasm_body body;
	uint64_t total = 0;

	if (binary->format == BINARY_WASM) {
		for (uint32_t i = 0; i < wasm_function_count(binary); i++)
			total += wasm_function_body(binary, i, &body) ? body.bytes.size : 0;
		return total;
	}
	for (size_t i = 0; i < binary->segment_count; i++)
		total += binary->segments[i].executable ? binary->segments[i].bytes.size : 0;
	return total;
}

/* As the `size` line has it, but never reaching into the body behind an old thunk. */
static uint64_t size_of_function(const struct game *game, uint32_t key)
{
	struct body body;

	if (!function_body(game, key, &body) || !body.has_size)
		return 0;
	if (game_is_wasm(game))
		return body.bytes.size;
	if (!binary_segment(game->binary, game->binary->base + key)->executable)
		return 0;
	return MINIMUM(body.bytes.size, thunks_next(game, key) - key);
}

static uint32_t type_served(const struct game *game, struct function_entry entry)
{
	uint32_t method = entry.role == ROLE_CALLBACK ? callback_method(game, entry.row)
	                                              : function_entry_method(game, entry);

	if (entry.role == ROLE_INTEROP)
		return marshalling_word_definition(game, entry.row);
	return member_owner(game->metadata, MEMBER_METHOD, method);
}

static void add_function(struct code_sizes *sizes, const struct game *game, uint32_t key)
{
	struct found_function found;

	if (!function_lookup_at(game, key, &found) || !found.entries.count)
		return;
	struct function_entry entry = function_entry_at(found.entries, 0);
	uint32_t type = type_served(game, entry);
	uint64_t size = size_of_function(game, key);

	if (member_image(game->metadata, MEMBER_TYPE, type) == NONE)
		return;
	size = MINIMUM(size, sizes->unowned);
	sizes->unowned -= size;
	if (entry.role == ROLE_INSTANCE || entry.role == ROLE_INSTANCE_THUNK)
		sizes->types[type].generic += size;
	else
		sizes->types[type].own += size;
}

static void *create_sizes(const void *owner)
{
	const struct game *game = owner;
	size_t count = metadata_count(game->metadata, SECTION_TYPES);
	struct code_sizes *sizes =
		memory_zeroed(1, sizeof(*sizes) + count * sizeof(sizes->types[0]));

	if (!sizes)
		return NULL;
	sizes->unowned = size_of_all_code(game->binary);
	for (uint32_t key = 0; key != NONE;) {
		add_function(sizes, game, key);
		uint32_t listed = function_index_next(game, key), hidden = thunks_next(game, key);

		key = MINIMUM(listed, hidden);
	}
	return sizes;
}

static struct lazy_kind sizes_kind = { .create = create_sizes, .destroy = free };

struct code_size code_sizes_of_type(const struct game *game, uint32_t definition)
{
	const struct code_sizes *sizes = game_index(game, &sizes_kind);

	if (!sizes || definition >= metadata_count(game->metadata, SECTION_TYPES))
		return (struct code_size){ 0 };
	return sizes->types[definition];
}

uint64_t code_sizes_of_image(const struct game *game, uint32_t image)
{
	uint64_t total = 0;

	for (uint32_t i = 0; i < member_count(game->metadata, MEMBER_TYPE, image); i++) {
		struct code_size size =
			code_sizes_of_type(game, member_at(game->metadata, MEMBER_TYPE, image, i));

		total += size.own + size.generic;
	}
	return total;
}

uint64_t code_sizes_unowned(const struct game *game)
{
	const struct code_sizes *sizes = game_index(game, &sizes_kind);

	return sizes ? sizes->unowned : 0;
}
