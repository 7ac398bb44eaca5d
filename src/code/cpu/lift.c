#include "code/cpu/lift.h"

#include "base/limits.h"
#include "code/cpu/native.h"
#include "code/cpu/wasm/lift_wasm.h"
#include "config.h"

void lifted_deinit(struct lifted *lifted)
{
	vector_deinit(&lifted->ops);
	vector_deinit(&lifted->labels);
	vector_deinit(&lifted->lists);
	vector_deinit(&lifted->cases);
	vector_deinit(&lifted->data);
	vector_deinit(&lifted->marks);
	vector_deinit(&lifted->work);
	vector_deinit(&lifted->operands);
}

const char *lift_unsupported_reason(const struct binary *binary)
{
	if (binary->cpu == CPU_OTHER)
		return "the binary is for a CPU that il2cppfs cannot read";
#ifndef HAVE_ZYDIS
	if (binary->cpu == CPU_X86 || binary->cpu == CPU_X86_64)
		return "reading x86 code needs Zydis 4, which this il2cppfs was built without";
#endif
	return NULL;
}

void lift_function(struct lifted *lifted, const struct binary *binary, struct lift_body body,
                   const struct lift_advice *advice)
{
	static const uint32_t register_counts[] = {
		[CPU_X86] = X86_REGISTER_COUNT,   [CPU_X86_64] = X86_REGISTER_COUNT,
		[CPU_ARM] = ARM32_REGISTER_COUNT, [CPU_ARM64] = ARM64_REGISTER_COUNT,
		[CPU_WASM] = WASM_LOCALS,
	};
	struct emitter e = { .out = lifted, .binary = binary, .advice = advice };

	lifted->ops.count = lifted->labels.count = lifted->lists.count = lifted->data.count = 0;
	lifted->marks.count = lifted->work.count = lifted->operands.count = 0;
	lifted->instruction_count = lifted->unknown_count = 0;
	lifted->reached = 0;
	lifted->is_cut = false;
	lifted->register_count = register_counts[binary->cpu];
	body.bytes = span_first(body.bytes, LIMIT_BODY_SIZE);
	if (binary->cpu == CPU_WASM)
		wasm_lift(&e, body);
	else
		native_lift(&e, body);
}
