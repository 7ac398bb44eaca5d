/*
 * The table that function pointers index. Modules that came through asm.js have one run in it for
 * each signature, and a pointer counts from the start of its run. Each run begins with a stub
 * that aborts, and is padded with the same stub.
 */
#include "base/buffer.h"
#include "binary/wasm/module.h"

enum {
	ELEMENTS_INACTIVE = 1,
	ELEMENTS_NAME_TABLE = 2,
	ELEMENTS_ARE_EXPRESSIONS = 4,
	OP_REF_FUNC = 0xd2,
	TYPE_I32 = 0x7f,
	TYPE_F64 = 0x7c,
	/* How far a linker's options may move the table's first entry. */
	TABLE_GAP_LIMIT = 1 << 20,
};

static uint32_t read_element(const struct wasm_module *module, struct reader *reader,
                             uint64_t flags)
{
	bool is_expression = flags & ELEMENTS_ARE_EXPRESSIONS;
	bool is_function = !is_expression || reader_u8(reader) == OP_REF_FUNC;
	uint64_t function = reader_uleb(reader);

	if (is_expression && reader_u8(reader) != WASM_OP_END)
		reader->failed = true;
	return is_function && function < module->imports.count + module->body_count
	               ? function
	               : WASM_NO_FUNCTION;
}

static bool grow_table(struct wasm_module *module, uint64_t size, struct error *err)
{
	if (size > module->sections[WASM_ELEMENTS].size + TABLE_GAP_LIMIT)
		return error_set(err, ERROR_LIMIT,
		                 "the gaps in its function table pass the limit of %d entries",
		                 TABLE_GAP_LIMIT);
	if (!vector_reserve(&module->table, size))
		return error_no_memory(err);
	while (module->table.count < size)
		module->table.items[module->table.count++] = WASM_NO_FUNCTION;
	return true;
}

static bool read_segment(struct wasm_module *module, struct reader *reader, struct error *err)
{
	uint64_t flags = reader_uleb(reader);
	bool fills_table = !(flags & ELEMENTS_INACTIVE);
	bool is_global = false;
	uint64_t start = 0;

	if (fills_table) {
		fills_table = !(flags & ELEMENTS_NAME_TABLE) || reader_uleb(reader) == 0;
		start = wasm_read_place(module, reader, &is_global);
	}
	if (flags & (ELEMENTS_INACTIVE | ELEMENTS_NAME_TABLE))
		reader_skip(reader, 1); /* the kind of element */
	uint32_t count = wasm_read_count(reader);
	if (fills_table && count && !grow_table(module, start + count, err))
		return false;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t function = read_element(module, reader, flags);
		if (fills_table)
			module->table.items[start + i] = function;
	}
	/* Only modules that came through asm.js take the table's start from an import,
	 * `tableBase`. */
	module->numbers_by_signature |= is_global;
	return true;
}

static char type_letter(uint8_t type)
{
	return type >= TYPE_F64 && type <= TYPE_I32 ? "ijfd"[TYPE_I32 - type] : '?';
}

/* The hash of its letters, as wasm_resolve_pointer() is given them. */
static uint64_t hash_signature(struct wasm_signature signature)
{
	struct span results = signature.results;
	BUFFER_LOCAL(letters, 64);

	if (!results.size)
		buffer_char(&letters, 'v');
	else
		buffer_char(&letters, results.size == 1 ? type_letter(results.data[0]) : '?');
	for (size_t i = 0; i < signature.params.size; i++)
		buffer_char(&letters, type_letter(signature.params.data[i]));
	return hash_bytes(buffer_since(&letters, 0));
}

static bool add_run(struct wasm_module *module, uint64_t signature, struct wasm_run run)
{
	uint32_t *slot = map_slot(&module->run_by_signature, signature);

	if (!slot || !vector_push(&module->runs, run))
		return false;
	if (*slot == MAP_ABSENT || module->runs.items[*slot].count < run.count)
		*slot = module->runs.count - 1;
	module->longest_run = MAXIMUM(module->longest_run, run.count);
	return true;
}

/* 0 for an entry that is empty or has no known type. Two types may have one signature. */
static uint64_t entry_signature(const struct wasm_signatures *signatures, const uint64_t *hashes,
                                uint32_t function)
{
	uint32_t type =
		function == WASM_NO_FUNCTION ? UINT32_MAX : signatures->type_of_function[function];

	return type < signatures->types.count ? hashes[type] : 0;
}

/* False when memory runs out. */
static bool find_runs(struct wasm_module *module)
{
	const uint32_t *table = module->table.items;
	const struct wasm_signatures *signatures = wasm_signatures_get(module);
	uint64_t *hashes = signatures ? memory_new(uint64_t, signatures->types.count) : NULL;
	bool has_memory = hashes != NULL;

	for (size_t i = 0; has_memory && i < signatures->types.count; i++)
		hashes[i] = hash_signature(signatures->types.items[i]);
	for (uint32_t start = 0, end; has_memory && start < module->table.count; start = end) {
		uint64_t signature = entry_signature(signatures, hashes, table[start]);
		end = start + 1;
		while (end < module->table.count &&
		       entry_signature(signatures, hashes, table[end]) == signature)
			end++;
		has_memory = !signature ||
		             add_run(module, signature, (struct wasm_run){ start, end - start });
	}
	free(hashes);
	return has_memory;
}

/* Whether a table entry is left for another module of a split build to fill when it loads. */
static bool is_vacant(const struct wasm_module *module, uint64_t pointer)
{
	uint32_t function =
		pointer < module->table.count ? module->table.items[pointer] : WASM_NO_FUNCTION;

	if (function == WASM_NO_FUNCTION)
		return pointer && pointer < module->table_size;
	return function < module->imports.count && module->imports.items[function].is_placeholder;
}

static bool has_vacant_entry(const struct wasm_module *module)
{
	for (uint64_t pointer = 1; pointer <= MAXIMUM(module->table.count, 1); pointer++)
		if (is_vacant(module, pointer))
			return true;
	return false;
}

bool wasm_table_read(struct wasm_module *module, struct error *err)
{
	struct reader reader = reader_at(module->sections[WASM_ELEMENTS], 0);

	for (uint32_t left = reader.span.size ? wasm_read_count(&reader) : 0;
	     left && !reader.failed; left--)
		if (!read_segment(module, &reader, err))
			return false;
	if (reader.failed)
		return wasm_damaged(err, "element");
	module->is_split = !module->numbers_by_signature && has_vacant_entry(module);
	return !module->numbers_by_signature || find_runs(module) || error_no_memory(err);
}

bool wasm_table_holds(const struct wasm_module *module, uint64_t pointer)
{
	if (module->numbers_by_signature)
		return pointer && pointer < module->longest_run;
	if (module->is_split && is_vacant(module, pointer))
		return true;
	return pointer && pointer < module->table.count &&
	       module->table.items[pointer] != WASM_NO_FUNCTION;
}

bool wasm_is_split(const struct binary *binary)
{
	const struct wasm_module *module = binary->details->state;

	return binary->format == BINARY_WASM && module->is_split;
}

bool wasm_pointer_is_absent(const struct binary *binary, uint64_t pointer)
{
	return wasm_is_split(binary) && is_vacant(binary->details->state, pointer);
}

bool wasm_numbers_by_signature(const struct binary *binary)
{
	const struct wasm_module *module = binary->details->state;

	return module->numbers_by_signature;
}

bool wasm_resolve_pointer(const struct binary *binary, uint64_t pointer, const char *signature,
                          uint32_t *ret)
{
	const struct wasm_module *module = binary->details->state;

	if (!wasm_table_holds(module, pointer) || wasm_pointer_is_absent(binary, pointer))
		return false;
	if (!module->numbers_by_signature) {
		*ret = module->table.items[pointer];
		return true;
	}
	uint32_t number = map_get(&module->run_by_signature, hash_bytes(span_of(signature)));
	if (number == MAP_ABSENT || pointer >= module->runs.items[number].count)
		return false;
	const uint32_t *run = &module->table.items[module->runs.items[number].start];
	*ret = run[pointer];
	return run[pointer] != run[0];
}
