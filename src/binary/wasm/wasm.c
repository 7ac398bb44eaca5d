/* Splits a WebAssembly module into its sections. */
#include "base/threads/parallel.h"
#include "binary/wasm/module.h"

enum {
	WASM_PAGE = 65536,
	LIMITS_HAVE_MAXIMUM = 1,
	LIMITS_ARE_64_BIT = 4,
	WORTH_A_THREAD = 1 << 20, /* bytes of code */
};

static bool starts_operand(uint8_t opcode)
{
	return opcode == WASM_OP_I32_CONST || opcode == WASM_OP_GLOBAL_GET;
}

uint32_t wasm_read_place(struct wasm_module *module, struct reader *reader, bool *ret_is_global)
{
	uint8_t opcode = reader_u8(reader);
	uint32_t operand = (uint32_t)reader_sleb(reader);
	uint8_t next = reader_u8(reader);

	*ret_is_global = opcode == WASM_OP_GLOBAL_GET;
	if (starts_operand(opcode) && starts_operand(next))
		module->has_computed_place = true;
	if (!starts_operand(opcode) || next != WASM_OP_END)
		reader->failed = true;
	return *ret_is_global ? 0 : operand;
}

static void note_custom_section(struct binary *binary, struct span content)
{
	struct wasm_module *module = binary->details->state;
	struct reader reader = reader_at(content, 0);
	struct span name = wasm_read_bytes(&reader);

	if (span_is(name, "name"))
		module->name_section = span_from(content, reader.pos);
	else if (span_is(name, "build_id"))
		binary->build_id = wasm_read_bytes(&reader);
}

static bool split_sections(struct binary *binary, struct error *err)
{
	struct wasm_module *module = binary->details->state;
	struct reader reader = reader_at(module->file, 4);
	uint32_t version = reader_u32(&reader);

	if (!reader.failed && version != 1)
		return error_set(
			err, ERROR_NO_GAME,
			"WebAssembly of version 0x%x, a draft or a component; only modules of "
			"version 1 are read",
			version);
	while (reader_left(&reader)) {
		uint8_t id = reader_u8(&reader);
		struct span content = wasm_read_bytes(&reader);
		if (id == WASM_CUSTOM)
			note_custom_section(binary, content);
		else if (id < WASM_SECTION_COUNT)
			module->sections[id] = content;
	}
	if (reader.failed)
		return binary_cut_short(err, "a WebAssembly section");
	if (span_uint(module->sections[WASM_FUNCTIONS], 0, 1) && !module->sections[WASM_CODE].size)
		return error_set(err, ERROR_DAMAGED,
		                 "the file is cut short: it ends before its code");
	return true;
}

/* Returns the minimum. */
static uint64_t read_limits(struct reader *reader, bool *is_64_bit)
{
	uint8_t flags = reader_u8(reader);
	uint64_t minimum = reader_uleb(reader);

	if (flags & LIMITS_HAVE_MAXIMUM)
		reader_uleb(reader);
	*is_64_bit |= (flags & LIMITS_ARE_64_BIT) != 0;
	return minimum;
}

/* Reads the imports, and the sizes of the memory and the table whether imported or not. */
static bool read_imports(struct wasm_module *module, struct error *err)
{
	struct reader reader = reader_at(module->sections[WASM_IMPORTS], 0);
	struct reader memories = reader_at(module->sections[WASM_MEMORIES], 0);
	struct reader tables = reader_at(module->sections[WASM_TABLES], 0);
	bool is_64_bit = false;
	uint64_t pages = wasm_read_count(&memories) ? read_limits(&memories, &is_64_bit) : 0;

	if (wasm_read_count(&tables)) {
		reader_skip(&tables, 1); /* the kind of element */
		module->table_size = read_limits(&tables, &is_64_bit);
	}
	for (uint32_t left = reader.span.size ? wasm_read_count(&reader) : 0;
	     left && !reader.failed; left--) {
		struct span origin = wasm_read_bytes(&reader);
		struct span name = wasm_read_bytes(&reader);
		bool is_placeholder = span_starts_with(origin, "placeholder");

		switch (reader_u8(&reader)) {
		case WASM_EXTERNAL_FUNCTION:
			if (!vector_push(&module->imports,
			                 (struct wasm_import){ name, reader_uleb(&reader),
			                                       is_placeholder }))
				return error_no_memory(err);
			break;
		case WASM_EXTERNAL_TABLE:
			reader_skip(&reader, 1);
			module->table_size = read_limits(&reader, &is_64_bit);
			break;
		case WASM_EXTERNAL_MEMORY:
			pages = read_limits(&reader, &is_64_bit);
			break;
		case WASM_EXTERNAL_GLOBAL:
		case WASM_EXTERNAL_TAG:
			reader_skip(&reader, 1);
			reader_uleb(&reader);
			break;
		default:
			reader.failed = true;
		}
	}
	if (reader.failed)
		return wasm_damaged(err, "import");
	if (is_64_bit)
		return error_set(
			err, ERROR_NO_GAME,
			"64-bit WebAssembly (wasm64) is not supported; use the game's 32-bit "
			"build if it has one");
	module->memory_size = MINIMUM(pages, UINT32_MAX / WASM_PAGE) * WASM_PAGE;
	return true;
}

struct half {
	struct binary *binary;
	bool succeeded;
	struct error err;
};

static void decode_half(void *context, size_t i)
{
	struct half *half = (struct half *)context + i;
	struct wasm_module *module = half->binary->details->state;

	half->succeeded = i == 0 ? wasm_functions_index(module, &half->err)
	                         : wasm_table_read(module, &half->err) &&
	                                   wasm_memory_assemble(half->binary, &half->err);
}

static bool decode_sections(struct binary *binary, struct error *err)
{
	struct wasm_module *module = binary->details->state;
	struct reader code = reader_at(module->sections[WASM_CODE], 0);
	struct half halves[2] = { { .binary = binary }, { .binary = binary } };

	module->body_count = wasm_read_count(&code);
	/* The bodies and the memory are decoded in parallel, unless the module is small or has a
	 * start function, whose body says where the data goes. */
	if (code.span.size < WORTH_A_THREAD || module->sections[WASM_START].size)
		return wasm_functions_index(module, err) && wasm_table_read(module, err) &&
		       wasm_memory_assemble(binary, err);
	parallel_for(ARRAY_SIZE(halves), decode_half, halves);
	for (size_t i = 0; i < ARRAY_SIZE(halves); i++) {
		if (!halves[i].succeeded) {
			*err = halves[i].err;
			return false;
		}
	}
	return true;
}

static const struct unsupported_reason *find_unsupported_reason(const struct wasm_module *module)
{
	static const struct unsupported_reason no_data = {
		ERROR_NO_GAME,
		"the module has no data: it is in a .mem file, which is not read, or in the main "
		"module of a split build, which you should name instead",
	};
	static const struct unsupported_reason computed = {
		ERROR_NO_GAME,
		"the module computes where its segments go when it loads, which is not followed",
	};

	if (module->has_computed_place)
		return &computed;
	if (!span_uint(module->sections[WASM_DATA], 0, 1))
		return &no_data;
	return module->pieces_by_va.count ? NULL : &computed;
}

static bool wasm_open(struct binary *binary, const struct binary_options *options,
                      struct error *err)
{
	struct wasm_module *module = binary->details->state;

	if (options->has_base)
		return binary_is_no_dump(err, "a WebAssembly module");
	binary->cpu = CPU_WASM;
	binary->pointer_size = 4;
	module->file = binary->details->file;
	if (module->file.size > UINT32_MAX)
		return error_set(err, ERROR_LIMIT, "a WebAssembly module must be under 4 GiB");
	module->lazy = lazy_set_create();
	if (!module->lazy)
		return error_no_memory(err);
	if (!split_sections(binary, err) || !read_imports(module, err))
		return false;
	bool decoded = decode_sections(binary, err);

	if (decoded || module->has_computed_place)
		binary->details->unsupported = find_unsupported_reason(module);
	return decoded;
}

static void wasm_close(void *state)
{
	struct wasm_module *module = state;

	if (module->lazy)
		lazy_set_destroy(module->lazy);
	vector_deinit(&module->imports);
	free(module->bodies);
	vector_deinit(&module->pieces);
	vector_deinit(&module->pieces_by_va);
	vector_deinit(&module->table);
	vector_deinit(&module->runs);
	map_deinit(&module->run_by_signature);
}

static bool wasm_matches(struct span file)
{
	return span_uint(file, 0, 4) == 0x6d736100; /* \0asm */
}

const struct binary_driver wasm_driver = {
	.name = "wasm",
	.matches = wasm_matches,
	.state_size = sizeof(struct wasm_module),
	.open = wasm_open,
	.close = wasm_close,
};
