/* WebAssembly modules: the memory, the bodies and the table. */
#include "binary/wasm/wasm.h"
#include "executable.h"

static void probe_function(const struct binary *binary, uint32_t function)
{
	struct wasm_signature signature;
	struct wasm_body body;
	uint32_t found;

	fuzz_touch(wasm_function_name(binary, function));
	if (wasm_function_signature(binary, function, &signature)) {
		fuzz_touch(signature.params);
		fuzz_touch(signature.results);
	}
	if (wasm_function_body(binary, function, &body) && body.bytes.size) {
		fuzz_touch(body.bytes);
		fuzz_require(wasm_function_at(binary, body.offset, &found) && found == function);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct binary *binary = executable_exercise((struct span){ data, size }, BINARY_WASM,
	                                            (struct binary_options){ 0 });

	if (!binary)
		return 0;
	uint32_t count = wasm_function_count(binary);
	for (uint32_t i = 0; i <= count; i++) {
		uint32_t function;
		probe_function(binary, i);
		fuzz_require(!wasm_resolve_pointer(binary, i, "vii", &function) ||
		             function < count);
	}
	binary_close(binary);
	return 0;
}
