/* The function types of a WebAssembly module. */
#include "binary/wasm/module.h"

enum {
	FUNCTION_TYPE = 0x60
};

static void destroy_signatures(void *index)
{
	struct wasm_signatures *signatures = index;

	vector_deinit(&signatures->types);
	free(signatures->type_of_function);
	free(signatures);
}

/* Stops at a type that is not a function's. False when memory runs out. */
static bool read_types(struct wasm_signatures *signatures, struct span section)
{
	struct reader reader = reader_at(section, 0);

	for (uint32_t left = wasm_read_count(&reader); left && reader_u8(&reader) == FUNCTION_TYPE;
	     left--) {
		struct wasm_signature type = { .params = wasm_read_bytes(&reader) };
		type.results = wasm_read_bytes(&reader);
		if (!reader.failed && !vector_push(&signatures->types, type))
			return false;
	}
	return true;
}

static void *create_signatures(const void *owner)
{
	const struct wasm_module *module = owner;
	struct reader reader = reader_at(module->sections[WASM_FUNCTIONS], 0);
	size_t count = module->imports.count + module->body_count;
	struct wasm_signatures *signatures = memory_new(struct wasm_signatures, 1);

	if (!signatures)
		return NULL;
	signatures->type_of_function = memory_new(uint32_t, count);
	if (!signatures->type_of_function ||
	    !read_types(signatures, module->sections[WASM_TYPES])) {
		destroy_signatures(signatures);
		return NULL;
	}
	wasm_read_count(&reader);
	for (size_t i = 0; i < module->imports.count; i++)
		signatures->type_of_function[i] = module->imports.items[i].type;
	for (size_t i = module->imports.count; i < count; i++) {
		uint64_t type = reader_uleb(&reader);
		signatures->type_of_function[i] =
			reader.failed ? UINT32_MAX : MINIMUM(type, UINT32_MAX);
	}
	return signatures;
}

const struct wasm_signatures *wasm_signatures_get(const struct wasm_module *module)
{
	static struct lazy_kind kind = { .create = create_signatures,
		                         .destroy = destroy_signatures };

	return lazy_get(module->lazy, &kind, module);
}

bool wasm_type_signature(const struct binary *binary, uint32_t type, struct wasm_signature *ret)
{
	const struct wasm_signatures *signatures = wasm_signatures_get(binary->details->state);

	if (!signatures || type >= signatures->types.count)
		return false;
	*ret = signatures->types.items[type];
	return true;
}

bool wasm_function_signature(const struct binary *binary, uint32_t function,
                             struct wasm_signature *ret)
{
	const struct wasm_signatures *signatures = wasm_signatures_get(binary->details->state);

	return signatures && function < wasm_function_count(binary) &&
	       wasm_type_signature(binary, signatures->type_of_function[function], ret);
}
