#include "game/interop/callback.h"

#include "base/limits.h"
#include "base/memory.h"
#include "game/functions/wasm_signature.h"
#include "game/members/generics.h"

static const struct array *module_rows(const struct game *game, uint32_t method)
{
	return game_module_array(game, member_image(game->metadata, MEMBER_METHOD, method),
	                         MODULE_CALLBACK_INDICES);
}

static uint32_t first_row(const struct game *game, uint32_t method)
{
	return array_search(module_rows(game, method),
	                    member_token(game->metadata, MEMBER_METHOD, method));
}

uint32_t callback_count(const struct game *game, uint32_t method)
{
	if (metadata_has(game->metadata, COL_METHOD_CALLBACK))
		return metadata_cell(game->metadata, COL_METHOD_CALLBACK, method) != NONE;
	const struct array *rows = module_rows(game, method);
	uint32_t first = rows->count ? first_row(game, method) : NONE;
	uint32_t count = 1;

	if (first == NONE)
		return 0;
	while (method_is_generic(game, method) && count < LIMIT_CALLBACK_INSTANCES &&
	       first + count < rows->count &&
	       array_uint(rows, first + count, 0, 4) == array_uint(rows, first, 0, 4))
		count++;
	return count;
}

struct callback callback_at(const struct game *game, uint32_t method, uint32_t position)
{
	if (metadata_has(game->metadata, COL_METHOD_CALLBACK))
		return (struct callback){
			metadata_cell(game->metadata, COL_METHOD_CALLBACK, method), NONE
		};
	/* A row holds the token and the wrapper. Longer rows add a slot's address and the spec. */
	const struct array *rows = module_rows(game, method);
	uint32_t row = first_row(game, method) + position;
	unsigned spec_offset = 8 + game->binary->pointer_size;
	struct callback callback = { (uint32_t)array_uint(rows, row, 4, 4), NONE };

	if (rows->stride > spec_offset && method_is_generic(game, method))
		callback.spec = (uint32_t)array_uint(rows, row, spec_offset, 4);
	if (callback.spec != NONE && spec_method(game, callback.spec) != method)
		callback.spec = NONE;
	return callback;
}

/* For each wrapper, 1 + the method that it calls; 0 if none does. */
static void *create_methods(const void *owner)
{
	const struct game *game = owner;
	uint32_t count = game_array(game, ARRAY_CALLBACK_WRAPPERS)->count;
	uint32_t *methods = memory_new(uint32_t, count);

	for (uint32_t row = 0; methods && row < metadata_count(game->metadata, SECTION_METHODS);
	     row++)
		for (uint32_t i = callback_count(game, row); i--;) {
			uint32_t wrapper = callback_at(game, row, i).wrapper;

			if (wrapper < count)
				methods[wrapper] = row + 1;
		}
	return methods;
}

uint32_t callback_method(const struct game *game, uint32_t wrapper)
{
	static struct lazy_kind kind = { .create = create_methods, .destroy = free };
	const uint32_t *methods = game_index(game, &kind);

	return methods && wrapper < game_array(game, ARRAY_CALLBACK_WRAPPERS)->count
	               ? methods[wrapper] - 1
	               : NONE;
}

struct function callback_function(const struct game *game, uint32_t wrapper)
{
	uint64_t pointer = array_at(game_array(game, ARRAY_CALLBACK_WRAPPERS), wrapper);

	/* Until some time in version 21, the array points to a variable that holds the pointer. */
	if (pointer && game->version <= V(21) && !binary_is_code_pointer(game->binary, pointer))
		pointer = binary_word(game->binary, pointer);
	uint32_t method =
		function_needs_signature(game, pointer) ? callback_method(game, wrapper) : NONE;
	char signature[WASM_SIGNATURE_SIZE];
	bool is_known = method != NONE && !method_is_generic(game, method) &&
	                wasm_signature_of_callback(game, method, signature);

	return function_of_pointer(game, pointer, is_known ? signature : NULL);
}

uint32_t callback_attribute(const struct game *game, const struct attributes *attributes)
{
	for (uint32_t i = 0; i < attributes->count; i++) {
		struct span name =
			member_name(game->metadata, MEMBER_TYPE,
		                    type_definition(game, attributes_type(game, attributes, i)));
		/* IL2CPP matches this attribute by name without its namespace, and many libraries
		 * declare their own. */
		if (span_find(name, span_of("MonoPInvokeCallback")) != SIZE_MAX ||
		    span_is(name, "UnmanagedCallersOnlyAttribute"))
			return i;
	}
	return NONE;
}

bool callback_is_marked(const struct game *game, uint32_t method)
{
	const struct metadata *metadata = game->metadata;

	if (game->binary || metadata_has(metadata, COL_METHOD_CALLBACK) ||
	    !(metadata_cell(metadata, COL_METHOD_FLAGS, method) & METHOD_STATIC))
		return false;
	struct attributes attributes = attributes_of_member(game, MEMBER_METHOD, method);
	return (metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method) &
	        METHOD_IMPL_UNMANAGED_CALLERS) ||
	       callback_attribute(game, &attributes) != NONE;
}
