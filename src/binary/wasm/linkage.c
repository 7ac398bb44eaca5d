#include "binary/wasm/linkage.h"

#include "binary/wasm/module.h"

enum {
	OP_F32_CONST = 0x43,
	OP_F64_CONST = 0x44,
	LIMITS_HAVE_MAXIMUM = 1,
};

static void skip_limits(struct reader *reader)
{
	if (reader_u8(reader) & LIMITS_HAVE_MAXIMUM)
		reader_uleb(reader);
	reader_uleb(reader);
}

static struct wasm_global read_type(struct reader *reader)
{
	struct wasm_global global = { .type = reader_u8(reader) };

	global.is_mutable = reader_u8(reader);
	return global;
}

static bool read_imported(const struct wasm_module *module, wasm_global_list *globals)
{
	struct reader reader = reader_at(module->sections[WASM_IMPORTS], 0);

	for (uint32_t left = wasm_read_count(&reader); left && !reader.failed; left--) {
		wasm_read_bytes(&reader); /* the module that it comes from */
		struct span name = wasm_read_bytes(&reader);
		uint8_t kind = reader_u8(&reader);

		if (kind == WASM_EXTERNAL_GLOBAL) {
			struct wasm_global global = read_type(&reader);

			global.import = name;
			if (!vector_push(globals, global))
				return false;
			continue;
		}
		reader_skip(&reader, kind == WASM_EXTERNAL_TABLE || kind == WASM_EXTERNAL_TAG);
		if (kind == WASM_EXTERNAL_TABLE || kind == WASM_EXTERNAL_MEMORY)
			skip_limits(&reader);
		else
			reader_uleb(&reader);
	}
	return true;
}

static bool read_defined(struct reader *reader, const wasm_global_list *earlier,
                         struct wasm_global *ret)
{
	*ret = read_type(reader);
	uint8_t opcode = reader_u8(reader);

	ret->has_value = opcode >= WASM_OP_I32_CONST && opcode <= OP_F64_CONST;
	if (opcode == OP_F32_CONST || opcode == OP_F64_CONST)
		ret->value = reader_uint(reader, opcode == OP_F32_CONST ? 4 : 8);
	else
		ret->value = (uint64_t)reader_sleb(reader);
	if (opcode == WASM_OP_GLOBAL_GET && ret->value < earlier->count)
		ret->import = earlier->items[ret->value].import;
	return reader_u8(reader) == WASM_OP_END;
}

bool wasm_globals_read(const struct binary *binary, wasm_global_list *ret)
{
	const struct wasm_module *module = binary->details->state;
	struct reader reader = reader_at(module->sections[WASM_GLOBALS], 0);
	struct wasm_global global;

	if (!read_imported(module, ret))
		return false;
	for (uint32_t left = wasm_read_count(&reader); left && read_defined(&reader, ret, &global);
	     left--)
		if (!vector_push(ret, global))
			return false;
	return true;
}

struct span wasm_import_name(const struct binary *binary, uint32_t function)
{
	const struct wasm_module *module = binary->details->state;

	return function < module->imports.count ? module->imports.items[function].name : SPAN_EMPTY;
}

void wasm_each_exported_function(const struct binary *binary,
                                 void (*visit)(void *context, struct span name, uint32_t function),
                                 void *context)
{
	const struct wasm_module *module = binary->details->state;
	struct reader reader = reader_at(module->sections[WASM_EXPORTS], 0);

	for (uint32_t left = wasm_read_count(&reader); left; left--) {
		struct span name = wasm_read_bytes(&reader);
		uint8_t kind = reader_u8(&reader);
		uint64_t function = reader_uleb(&reader);

		if (!reader.failed && kind == WASM_EXTERNAL_FUNCTION &&
		    function < wasm_function_count(binary))
			visit(context, name, (uint32_t)function);
	}
}

bool wasm_table_entry(const struct binary *binary, uint64_t position, uint32_t *ret)
{
	const struct wasm_module *module = binary->details->state;

	if (position >= module->table.count || wasm_pointer_is_absent(binary, position))
		return false;
	*ret = module->table.items[position];
	return *ret != WASM_NO_FUNCTION;
}

struct lazy_set *wasm_lazy_set(const struct binary *binary)
{
	const struct wasm_module *module = binary->details->state;

	return module->lazy;
}
