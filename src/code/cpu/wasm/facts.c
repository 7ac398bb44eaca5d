#include "code/cpu/wasm/facts.h"

#include "code/cpu/wasm/lifter.h"

#define DOUBLE_NAN 0x7ff8000000000000
#define DOUBLE_INFINITY 0x7ff0000000000000

enum {
	SET_THREW_SIZE_LIMIT = 64,
	INDEX_SIZE_LIMIT = 2, /* of an import's index, in bytes */
};

struct survey {
	const struct binary *binary;
	struct wasm_facts *facts;
};

const struct wasm_operation_import *wasm_operation_import(struct span name)
{
	static const struct wasm_operation_import imports[] = {
		{ "f64-rem", 0 },     { "f64-to-int", 0xaa }, { "f64-to-uint", 0xab },
		{ "i32s-div", 0x6d }, { "i32u-div", 0x6e },   { "i32s-rem", 0x6f },
		{ "i32u-rem", 0x70 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(imports); i++)
		if (span_is(name, imports[i].name))
			return &imports[i];
	return NULL;
}

static enum wasm_role role_of_import(struct span name)
{
	if (span_starts_with(name, "invoke_"))
		return WASM_ROLE_INVOKE;
	if (span_is(name, "getTempRet0"))
		return WASM_ROLE_HIGH_HALF;
	if (span_is(name, "setTempRet0"))
		return WASM_ROLE_SET_HIGH_HALF;
	return wasm_operation_import(name) ? WASM_ROLE_OPERATION : WASM_ROLE_NONE;
}

/* Fastcomp copies its imports to mutable globals, and changes only the stack's. */
static enum wasm_role role_of_global(struct wasm_global *global, size_t index, bool is_fastcomp)
{
	bool is_nan = span_is(global->import, "NaN");

	if (global->type == WASM_TYPE_F64 && (is_nan || span_is(global->import, "Infinity"))) {
		global->value = is_nan ? DOUBLE_NAN : DOUBLE_INFINITY;
		return WASM_ROLE_CONSTANT;
	}
	if (!global->is_mutable)
		return global->has_value ? WASM_ROLE_CONSTANT : WASM_ROLE_NONE;
	if (global->type != WASM_TYPE_I32)
		return WASM_ROLE_NONE;
	if (span_is(global->import, "STACKTOP") || span_is(global->import, "__stack_pointer") ||
	    (!is_fastcomp && !index))
		return WASM_ROLE_STACK;
	return span_is(global->import, "STACK_MAX") ? WASM_ROLE_STACK_LIMIT : WASM_ROLE_NONE;
}

static void give_role(struct wasm_facts *facts, uint64_t global, enum wasm_role role)
{
	if (global < facts->globals.count && facts->globals.items[global].type == WASM_TYPE_I32 &&
	    !facts->global_roles[global])
		facts->global_roles[global] = (uint8_t)role;
}

/* setThrew(threw, value) is `if (!__THREW__) { __THREW__ = threw; threwValue = value; }`. */
static void note_set_threw(struct wasm_facts *facts, struct reader code)
{
	uint64_t place = 0;
	uint64_t offset = 0;
	bool is_global = wasm_take(&code, WASM_OP_GET_GLOBAL, &place);

	if (!is_global &&
	    !(wasm_take(&code, WASM_I32_CONST, &place) && wasm_take(&code, WASM_I32_LOAD, &offset)))
		return;
	if (!wasm_take(&code, WASM_OP_I32_IS_ZERO, NULL) || !wasm_take(&code, WASM_IF, NULL))
		return;
	struct wasm_instruction in;
	unsigned writes = 0;

	while (wasm_instruction_read(&code, &in)) {
		if (in.opcode == WASM_I32_STORE || in.opcode == WASM_OP_SET_GLOBAL)
			writes++;
		else if (in.opcode != WASM_I32_CONST && in.opcode != WASM_LOCAL_GET &&
		         in.opcode != WASM_END)
			return;
	}
	if (writes == 2 && is_global)
		give_role(facts, place, WASM_ROLE_THREW);
	else if (writes == 2)
		facts->threw_address = (uint32_t)(place + offset);
}

static void note_export(void *context, struct span name, uint32_t function)
{
	const struct survey *survey = context;
	struct wasm_signature signature;
	struct wasm_body body;
	uint64_t global;

	if (!wasm_function_body(survey->binary, function, &body) ||
	    body.bytes.size > SET_THREW_SIZE_LIMIT ||
	    !wasm_function_signature(survey->binary, function, &signature))
		return;
	struct reader code = reader_at(body.bytes, 0);

	wasm_skip_locals(&code);
	if (signature.params.size == 2 && !signature.results.size)
		note_set_threw(survey->facts, code);
	if (span_is(name, "setTempRet0") && wasm_take(&code, WASM_LOCAL_GET, NULL) &&
	    wasm_take(&code, WASM_OP_SET_GLOBAL, &global))
		give_role(survey->facts, global, WASM_ROLE_HIGH_HALF);
}

/* Whether `before` ends with i64.extend_i32_u and a read of the high half, which it then notes. */
static bool note_high_half(const struct survey *survey, struct span before)
{
	for (size_t size = 3; size <= 2 + INDEX_SIZE_LIMIT && size <= before.size; size++) {
		struct reader code = reader_at(before, before.size - size);
		struct wasm_signature signature;
		uint64_t index;

		if (!wasm_take(&code, WASM_OP_EXTEND_UNSIGNED, NULL))
			continue;
		if (wasm_take(&code, WASM_OP_GET_GLOBAL, &index) && !reader_left(&code)) {
			give_role(survey->facts, index, WASM_ROLE_HIGH_HALF);
			return wasm_global_role(survey->facts, index) == WASM_ROLE_HIGH_HALF;
		}
		if (wasm_take(&code, WASM_CALL, &index) && !reader_left(&code) &&
		    index < survey->facts->import_count &&
		    wasm_function_signature(survey->binary, (uint32_t)index, &signature) &&
		    !signature.params.size) {
			survey->facts->import_roles[index] = WASM_ROLE_HIGH_HALF;
			return true;
		}
	}
	return false;
}

/* Calls `is_it` with what comes before each occurrence in the code, until it gives true. */
static bool find_code(const struct survey *survey, struct span wanted,
                      bool (*is_it)(const struct survey *survey, struct span before))
{
	struct wasm_body body;

	for (uint32_t function = survey->facts->import_count;
	     wasm_function_body(survey->binary, function, &body); function++) {
		const uint8_t *at =
			memmem(body.bytes.data, body.bytes.size, wanted.data, wanted.size);

		if (at && is_it(survey, span_first(body.bytes, (size_t)(at - body.bytes.data))))
			return true;
	}
	return false;
}

/*
 * A module that guards divisions has helpers for them. The optimiser sorts functions by use, so
 * only their size tells where to look.
 */
static bool has_division_helper(const struct binary *binary, uint32_t first)
{
	struct wasm_body body;

	for (uint32_t function = first; wasm_function_body(binary, function, &body); function++)
		if (wasm_is_signed_division_helper(body.bytes))
			return true;
	return false;
}

/* Without setThrew: the flag is what the code loads right after an invoke. */
static bool note_flag_read(struct wasm_facts *facts, struct span body)
{
	struct reader code = reader_at(body, 0);
	struct wasm_instruction in;
	uint64_t base, offset;

	wasm_skip_locals(&code);
	while (wasm_instruction_read(&code, &in)) {
		if (in.opcode != WASM_CALL || wasm_import_role(facts, in.first) != WASM_ROLE_INVOKE)
			continue;
		wasm_take(&code, WASM_LOCAL_SET, NULL);
		if (wasm_take(&code, WASM_I32_CONST, &base) &&
		    wasm_take(&code, WASM_I32_LOAD, &offset)) {
			facts->threw_address = (uint32_t)(base + offset);
			return true;
		}
	}
	return false;
}

static void find_flag(const struct survey *survey)
{
	struct wasm_body body;
	uint32_t function = survey->facts->import_count;

	while (wasm_function_body(survey->binary, function++, &body) &&
	       !note_flag_read(survey->facts, body.bytes))
		;
}

static void destroy_facts(void *index)
{
	struct wasm_facts *facts = index;

	vector_deinit(&facts->globals);
	free(facts->global_roles);
	free(facts->import_roles);
	free(facts);
}

static void *create_facts(const void *owner)
{
	const struct binary *binary = owner;
	struct wasm_facts *facts = memory_new(struct wasm_facts, 1);
	struct survey survey = { binary, facts };

	if (!facts)
		return NULL;
	while (wasm_function_is_import(binary, facts->import_count))
		facts->import_count++;
	if (wasm_globals_read(binary, &facts->globals))
		facts->global_roles = memory_new(uint8_t, facts->globals.count + 1);
	facts->import_roles = memory_new(uint8_t, (size_t)facts->import_count + 1);
	if (!facts->global_roles || !facts->import_roles) {
		destroy_facts(facts);
		return NULL;
	}
	facts->threw_address = WASM_NO_ADDRESS;
	facts->is_fastcomp = wasm_numbers_by_signature(binary);
	for (size_t i = 0; i < facts->globals.count; i++)
		facts->global_roles[i] =
			(uint8_t)role_of_global(&facts->globals.items[i], i, facts->is_fastcomp);
	for (uint32_t i = 0; i < facts->import_count; i++) {
		facts->import_roles[i] = (uint8_t)role_of_import(wasm_import_name(binary, i));
		facts->has_named_invokes |= facts->import_roles[i] == WASM_ROLE_INVOKE;
	}
	wasm_each_exported_function(binary, note_export, &survey);
	if (facts->has_named_invokes && !facts->is_fastcomp &&
	    facts->threw_address == WASM_NO_ADDRESS)
		find_flag(&survey);
	if (!facts->has_named_invokes && facts->threw_address != WASM_NO_ADDRESS)
		find_code(&survey, WASM_JOIN_HALVES, note_high_half);
	facts->guards_division =
		facts->is_fastcomp && has_division_helper(binary, facts->import_count);
	return facts;
}

const struct wasm_facts *wasm_facts_get(const struct binary *binary)
{
	static struct lazy_kind kind = { .create = create_facts, .destroy = destroy_facts };

	return lazy_get(wasm_lazy_set(binary), &kind, binary);
}
