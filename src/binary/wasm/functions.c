/* The bodies and names of a WebAssembly module's functions. */
#include "binary/wasm/linkage.h"
#include "binary/wasm/module.h"

enum {
	FUNCTION_NAMES = 1, /* a part of the name section */
	CACHE_LINE = 64,
	FETCH_AHEAD = 2048,
};

bool wasm_functions_index(struct wasm_module *module, struct error *err)
{
	struct span code = module->sections[WASM_CODE];
	struct reader reader = reader_at(code, 0);
	size_t fetched = 0;

	if (!code.size)
		return true;
	uint32_t section_offset = code.data - module->file.data;
	uint32_t *bodies = memory_resize(NULL, module->body_count, sizeof(*bodies));
	if (!bodies)
		return error_no_memory(err);
	module->bodies = bodies;
	wasm_read_count(&reader);
	for (uint32_t i = 0; i < module->body_count; i++) {
		/* Each body's size leads to the next body, so without prefetching every one costs a
		 * cache miss. */
		size_t horizon = MINIMUM(reader.pos + FETCH_AHEAD, code.size);
		for (fetched = MAXIMUM(fetched, reader.pos); fetched < horizon;
		     fetched += CACHE_LINE)
			__builtin_prefetch(code.data + fetched);
		bodies[i] = section_offset + reader.pos;
		wasm_read_bytes(&reader);
	}
	return !reader.failed || wasm_damaged(err, "code");
}

uint32_t wasm_function_count(const struct binary *binary)
{
	const struct wasm_module *module = binary->details->state;

	return module->imports.count + module->body_count;
}

bool wasm_function_is_import(const struct binary *binary, uint32_t function)
{
	const struct wasm_module *module = binary->details->state;

	return function < module->imports.count;
}

bool wasm_function_body(const struct binary *binary, uint32_t function, struct wasm_body *ret)
{
	const struct wasm_module *module = binary->details->state;

	if (function < module->imports.count || function >= wasm_function_count(binary))
		return false;
	struct reader reader =
		reader_at(module->file, module->bodies[function - module->imports.count]);
	ret->bytes = wasm_read_bytes(&reader);
	ret->offset = reader.pos - ret->bytes.size;
	return !reader.failed;
}

bool wasm_function_at(const struct binary *binary, uint64_t offset, uint32_t *ret)
{
	const struct wasm_module *module = binary->details->state;
	uint32_t low = 0;
	struct wasm_body body;

	for (uint32_t count = module->body_count; count > 1; count -= count / 2)
		if (module->bodies[low + count / 2] <= offset)
			low += count / 2;
	*ret = module->imports.count + low;
	return wasm_function_body(binary, *ret, &body) && offset - body.offset < body.bytes.size;
}

static void note_export_name(void *context, struct span name, uint32_t function)
{
	struct span *names = context;

	if (!names[function].size)
		names[function] = name;
}

static void read_debug_names(struct span section, struct span *names, uint32_t count)
{
	struct reader parts = reader_at(section, 0);

	while (reader_left(&parts)) {
		uint8_t id = reader_u8(&parts);
		struct reader reader = reader_at(wasm_read_bytes(&parts), 0);
		for (uint32_t left = id == FUNCTION_NAMES ? wasm_read_count(&reader) : 0; left;
		     left--) {
			uint64_t function = reader_uleb(&reader);
			struct span name = wasm_read_bytes(&reader);
			if (function < count && name.size)
				names[function] = name;
		}
	}
}

/* The name section wins: an optimiser shortens the other names to a letter or two. */
static void *create_names(const void *owner)
{
	const struct binary *binary = owner;
	const struct wasm_module *module = binary->details->state;
	uint32_t count = wasm_function_count(binary);
	struct span *names = memory_new(struct span, count);

	if (!names)
		return NULL;
	for (size_t i = 0; i < module->imports.count; i++)
		names[i] = module->imports.items[i].name;
	wasm_each_exported_function(binary, note_export_name, names);
	read_debug_names(module->name_section, names, count);
	return names;
}

struct span wasm_function_name(const struct binary *binary, uint32_t function)
{
	static struct lazy_kind kind = { .create = create_names, .destroy = free };
	const struct wasm_module *module = binary->details->state;
	const struct span *names = lazy_get(module->lazy, &kind, binary);

	return names && function < wasm_function_count(binary) ? names[function] : SPAN_EMPTY;
}

struct span wasm_function_debug_name(const struct binary *binary, uint32_t function)
{
	struct span section = ((const struct wasm_module *)binary->details->state)->name_section;
	struct span name = section.size ? wasm_function_name(binary, function) : SPAN_EMPTY;

	return (uintptr_t)name.data - (uintptr_t)section.data < section.size ? name : SPAN_EMPTY;
}
