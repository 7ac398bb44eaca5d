#include "input/arch.h"

static const char *const arch_names[INPUT_ARCH_UNKNOWN + 1][5] = {
	[INPUT_ARCH_ARM64] = { "arm64", "arm64-v8a", "arm64_v8a", "arm64e", "aarch64" },
	[INPUT_ARCH_X86_64] = { "x86_64", "x86-64", "x64", "amd64" },
	[INPUT_ARCH_ARM] = { "arm", "armeabi-v7a", "armeabi_v7a", "armeabi", "armv7" },
	[INPUT_ARCH_X86] = { "x86", "i386", "i686" },
	[INPUT_ARCH_WASM] = { "wasm", "wasm32" },
	[INPUT_ARCH_UNKNOWN] = { "unknown" },
};

enum input_arch arch_preferred(unsigned set)
{
	return (enum input_arch)__builtin_ctz(set | arch_bit(INPUT_ARCH_UNKNOWN));
}

const char *arch_label(enum input_arch arch)
{
	return arch_names[arch][0];
}

enum input_arch arch_parse(struct span name)
{
	for (enum input_arch arch = 0; arch < INPUT_ARCH_UNKNOWN; arch++)
		for (size_t i = 0; i < ARRAY_SIZE(arch_names[0]) && arch_names[arch][i]; i++)
			if (span_equal_ignoring_case(name, span_of(arch_names[arch][i])))
				return arch;
	return INPUT_ARCH_UNKNOWN;
}
