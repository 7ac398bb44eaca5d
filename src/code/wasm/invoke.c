#include "code/wasm/invoke.h"

#include "code/wasm/instruction.h"

#define INVOKE_PREFIX "invoke_"

enum {
	SIGNATURE_SIZE_LIMIT = 64,
	HALF_BITS = 32,
	/* The import, and the one that fetches the high half of its result. */
	ADAPTER_CALL_LIMIT = 2,
};

/* An import counts as its own adapter, which passes every operand on. */
static bool read_import_call(const struct binary *binary, uint32_t function,
                             struct wasm_forwarder *ret)
{
	struct wasm_signature signature;

	if (!wasm_function_is_import(binary, function))
		return wasm_forwarder_read(binary, function, ret) && ret->calls_only_imports &&
		       ret->call_count <= ADAPTER_CALL_LIMIT && !ret->stores_before_call;
	if (!wasm_function_signature(binary, function, &signature))
		return false;
	ret->callee = function;
	ret->argument_count = (unsigned)MINIMUM(signature.params.size, WASM_FORWARDED_LIMIT);
	for (unsigned i = 0; i < ret->argument_count; i++)
		ret->arguments[i] = (struct wasm_source){ WASM_FROM_PARAMETER, i };
	return true;
}

bool wasm_import_behind(const struct binary *binary, uint32_t function, uint32_t *ret)
{
	struct wasm_forwarder call;

	if (!read_import_call(binary, function, &call))
		return false;
	*ret = call.callee;
	return true;
}

bool wasm_invoke_find(const struct binary *binary, uint32_t function, struct wasm_invoke *ret)
{
	if (!read_import_call(binary, function, &ret->call) || !ret->call.argument_count)
		return false;
	ret->is_certain =
		span_starts_with(wasm_function_name(binary, ret->call.callee), INVOKE_PREFIX);
	/* Where each signature numbers its pointers, only the import's name says which is meant. */
	return ret->is_certain || !wasm_numbers_by_signature(binary);
}

bool wasm_invoke_callee(const struct binary *binary, const struct wasm_invoke *invoke,
                        uint32_t pointer, uint32_t *ret)
{
	char signature[SIGNATURE_SIZE_LIMIT] = "";

	if (invoke->is_certain) {
		struct span letters = span_from(wasm_function_name(binary, invoke->call.callee),
		                                strlen(INVOKE_PREFIX));

		if (!letters.size || letters.size >= sizeof(signature))
			return false;
		memcpy(signature, letters.data, letters.size);
	}
	return wasm_resolve_pointer(binary, pointer, signature, ret);
}

static struct wasm_source joined(struct wasm_source low, struct wasm_source high)
{
	if (low.kind == WASM_FROM_CONSTANT && high.kind == WASM_FROM_CONSTANT)
		return (struct wasm_source){ WASM_FROM_CONSTANT,
			                     high.value << HALF_BITS | low.value };
	if (low.kind == WASM_FROM_LOW_BITS && high.kind == WASM_FROM_HIGH_HALF &&
	    low.value == high.value)
		return (struct wasm_source){ WASM_FROM_PARAMETER, low.value };
	if (low.kind == WASM_FROM_PARAMETER && high.kind == WASM_FROM_PARAMETER &&
	    low.value + 1 == high.value)
		return (struct wasm_source){ WASM_FROM_PAIR, low.value };
	return (struct wasm_source){ WASM_FROM_UNKNOWN, 0 };
}

unsigned wasm_invoke_arguments(const struct binary *binary, const struct wasm_invoke *invoke,
                               uint32_t callee, struct wasm_source ret[WASM_FORWARDED_LIMIT])
{
	const struct wasm_source *given = invoke->call.arguments;
	struct wasm_signature wanted;
	struct wasm_signature import;
	unsigned count = 0;

	if (!wasm_function_signature(binary, callee, &wanted) ||
	    !wasm_function_signature(binary, invoke->call.callee, &import))
		return 0;
	for (unsigned at = 1; count < wanted.params.size && at < invoke->call.argument_count;
	     at++) {
		/* With BigInt turned on, the import takes 64 bits whole. */
		bool is_split = span_uint(wanted.params, count, 1) == WASM_TYPE_I64 &&
		                span_uint(import.params, at, 1) != WASM_TYPE_I64;

		if (is_split && at + 1 == invoke->call.argument_count)
			break;
		ret[count++] = is_split ? joined(given[at], given[at + 1]) : given[at];
		at += is_split;
	}
	return count;
}
