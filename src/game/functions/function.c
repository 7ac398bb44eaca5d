#include "game/functions/function.h"

#include "binary/wasm/wasm.h"
#include "game/functions/function_index.h"
#include "game/functions/wasm_intrinsics.h"
#include "game/functions/wasm_signature.h"
#include "game/types/definition.h"

/* The place of a method in the arrays of its module. */
static uint32_t position_in_module(const struct game *game, uint32_t method)
{
	return token_row(member_token(game->metadata, MEMBER_METHOD, method)) - 1;
}

static const struct array *module_array(const struct game *game, uint32_t method,
                                        enum module_array_name name)
{
	return game_module_array(game, member_image(game->metadata, MEMBER_METHOD, method), name);
}

uint64_t method_pointer(const struct game *game, uint32_t method)
{
	if (game->registration.modules)
		return array_at(module_array(game, method, MODULE_METHOD_POINTERS),
		                position_in_module(game, method));
	return array_at(game_array(game, ARRAY_METHOD_POINTERS),
	                metadata_cell(game->metadata, COL_METHOD_POINTER, method));
}

bool method_pointer_is_damaged(const struct game *game, uint32_t method)
{
	if (!game->binary)
		return false;
	uint64_t pointer = method_pointer(game, method);
	if (pointer)
		return !binary_is_code_pointer(game->binary, pointer);
	if (game->registration.modules) {
		uint32_t count = module_array(game, method, MODULE_METHOD_POINTERS)->count;
		return count && position_in_module(game, method) >= count;
	}
	uint32_t index = metadata_cell(game->metadata, COL_METHOD_POINTER, method);
	return index != NONE && index >= game_array(game, ARRAY_METHOD_POINTERS)->count;
}

static uint64_t method_thunk_pointer(const struct game *game, uint32_t method)
{
	if (!definition_is_value(game, member_owner(game->metadata, MEMBER_METHOD, method)))
		return 0;
	const struct array *thunks = module_array(game, method, MODULE_THUNKS);
	unsigned word = thunks->stride / 2;
	return array_uint(thunks,
	                  array_search(thunks, member_token(game->metadata, MEMBER_METHOD, method)),
	                  word, word);
}

bool method_pointer_is_thunk(const struct game *game, uint32_t method)
{
	return game_stores_thunks(game) &&
	       definition_is_value(game, member_owner(game->metadata, MEMBER_METHOD, method)) &&
	       !(metadata_cell(game->metadata, COL_METHOD_FLAGS, method) & METHOD_STATIC);
}

uint32_t method_invoker_index(const struct game *game, uint32_t method)
{
	const struct metadata *metadata = game->metadata;

	if (metadata_has(metadata, COL_METHOD_INVOKER))
		return metadata_cell(metadata, COL_METHOD_INVOKER, method);
	uint32_t position = position_in_module(game, method);
	if (metadata_has(metadata, COL_INVOKER_INDEX)) {
		uint32_t start = metadata_cell(metadata, COL_IMAGE_INVOKER_START,
		                               member_image(metadata, MEMBER_METHOD, method));
		return start == NONE || position == NONE
		               ? NONE
		               : metadata_cell(metadata, COL_INVOKER_INDEX, start + position);
	}
	const struct array *indices = module_array(game, method, MODULE_INVOKER_INDICES);
	return position < indices->count ? (uint32_t)array_at(indices, position) : NONE;
}

struct function function_of_pointer(const struct game *game, uint64_t pointer,
                                    const char *signature)
{
	struct function function = { .key = NONE };

	if (!pointer || !binary_is_code_pointer(game->binary, pointer))
		return function;
	function.thumb = game->binary->cpu == CPU_ARM && (pointer & 1);
	function.va = pointer - function.thumb;
	if (!game_is_wasm(game))
		function.key = function_key_at(game, function.va);
	else if (!wasm_resolve_pointer(game->binary, pointer, signature ? signature : "",
	                               &function.key))
		function.key = NONE;
	return function;
}

bool function_needs_signature(const struct game *game, uint64_t pointer)
{
	return pointer && game_is_wasm(game) && wasm_numbers_by_signature(game->binary);
}

static struct function function_with_signature(const struct game *game, uint64_t pointer,
                                               uint32_t method, const struct type_context *context)
{
	char signature[WASM_SIGNATURE_SIZE];
	bool known = function_needs_signature(game, pointer) &&
	             wasm_signature_of(game, method, context, signature);

	/* Some intrinsics take no MethodInfo argument, but instances of a generic one always do. */
	if (known && !context && wasm_intrinsics_lack_method_info(game, method))
		wasm_signature_drop_method_info(signature);
	return function_of_pointer(game, pointer, known ? signature : NULL);
}

struct function function_like_method(const struct game *game, uint64_t pointer, uint32_t method)
{
	return method == NONE ? function_of_pointer(game, pointer, NULL)
	                      : function_with_signature(game, pointer, method, NULL);
}

struct function function_of_method(const struct game *game, uint32_t method)
{
	return function_with_signature(game, method_pointer(game, method), method, NULL);
}

struct function function_of_method_thunk(const struct game *game, uint32_t method)
{
	return function_with_signature(game, method_thunk_pointer(game, method), method, NULL);
}

static struct function function_of_spec(const struct game *game, uint64_t pointer, uint32_t index)
{
	if (!function_needs_signature(game, pointer))
		return function_of_pointer(game, pointer, NULL);
	struct spec spec = spec_at(game, index);
	return function_with_signature(game, pointer, spec.method, &spec.context);
}

struct function function_of_instance(const struct game *game, uint32_t instance)
{
	struct instance row = instance_at(game, instance);

	return function_of_spec(
		game, array_at(game_array(game, ARRAY_GENERIC_POINTERS), row.pointer), row.spec);
}

struct function function_of_instance_thunk(const struct game *game, uint32_t instance)
{
	struct instance row = instance_at(game, instance);

	return function_of_spec(game, array_at(game_array(game, ARRAY_GENERIC_THUNKS), row.thunk),
	                        row.spec);
}

struct function function_of_invoker(const struct game *game, uint32_t index)
{
	/* void *(code, method, object, arguments), in every build that numbers by signature */
	return function_of_pointer(game, array_at(game_array(game, ARRAY_INVOKERS), index),
	                           "iiiii");
}

const char *method_absence(const struct game *game, uint32_t method)
{
	if (!game->binary || !wasm_is_split(game->binary))
		return NULL;
	struct row_list instances = instances_of_method(game, method);
	bool is_absent = wasm_pointer_is_absent(game->binary, method_pointer(game, method));

	for (uint32_t i = 0; !is_absent && i < instances.count; i++)
		is_absent = wasm_pointer_is_absent(
			game->binary, function_of_instance(game, instances.rows[i]).va);
	return is_absent ? "its code is in another module of this split build" : NULL;
}

static bool native_body(const struct game *game, uint32_t key, struct body *ret)
{
	uint64_t va = game->binary->base + key;
	uint32_t next = function_index_next(game, key);
	uint64_t size = next == NONE ? UINT64_MAX : next - key;
	uint64_t bound;

	if (binary_function_bound(game->binary, va, &bound))
		size = MINIMUM(size, bound - va);
	ret->bytes = span_first(binary_bytes(game->binary, va), size);
	ret->has_size = size != UINT64_MAX;
	if (!binary_offset_of(game->binary, va, &ret->offset))
		ret->offset = BINARY_NO_OFFSET;
	return ret->bytes.size != 0;
}

bool function_body(const struct game *game, uint32_t key, struct body *ret)
{
	struct wasm_body body;

	if (key == NONE || !game->binary)
		return false;
	if (!game_is_wasm(game))
		return native_body(game, key, ret);
	if (!wasm_function_body(game->binary, key, &body))
		return false;
	*ret = (struct body){ body.bytes, body.offset, true };
	return true;
}
