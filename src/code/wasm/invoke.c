#include "code/wasm/invoke.h"

#include "code/wasm/forwarder.h"

enum {
	/* The import, and the one that fetches the high half of its result. */
	ADAPTER_CALL_LIMIT = 2,
};

bool wasm_import_behind(const struct binary *binary, uint32_t function, uint32_t *ret)
{
	struct wasm_forwarder call;

	if (wasm_function_is_import(binary, function)) {
		*ret = function;
		return true;
	}
	if (!wasm_forwarder_read(binary, function, &call) || !call.calls_only_imports ||
	    call.call_count > ADAPTER_CALL_LIMIT || call.stores_before_call)
		return false;
	*ret = call.callee;
	return true;
}
