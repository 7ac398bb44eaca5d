#include "code/cpu/abi.h"

#include "binary/wasm/wasm.h"
#include "code/cpu/registers.h"

#include <limits.h>

enum {
	WINDOWS_HOME_SIZE = 32, /* room on the stack for the four arguments in registers */
	HOMOGENEOUS_LIMIT = 4,  /* reals in a struct that arm64 passes in vector registers */
};

#define REGISTERS(first, count) ((((uint64_t)1 << (count)) - 1) << (first))

static const struct abi conventions[] = {
	[ABI_ARM64] = { .stack_register = ARM64_STACK,
	                .integer_count = 8,
	                .integers = { 0, 1, 2, 3, 4, 5, 6, 7 },
	                .real_count = 8,
	                .first_real = ARM64_VECTORS,
	                .integer_results = { 0, 1 },
	                .real_result = ARM64_VECTORS,
	                .clobbered = REGISTERS(0, 18) | REGISTERS(ARM64_FLAGS, 9) },
	[ABI_ARM] = { .stack_register = ARM32_STACK,
	              .integer_count = 4,
	              .integers = { 0, 1, 2, 3 },
	              .integer_results = { 0, 1 },
	              .clobbered = REGISTERS(0, 4) | REGISTERS(12, 1) | REGISTERS(ARM32_FLAGS, 6) },
	[ABI_SYSTEM_V] = { .stack_register = X86_SP,
	                   .stack_start = 8,
	                   .integer_count = 6,
	                   .integers = { X86_DI, X86_SI, X86_DX, X86_CX, X86_R8, X86_R8 + 1 },
	                   .real_count = 8,
	                   .first_real = X86_VECTORS,
	                   .integer_results = { X86_AX, X86_DX },
	                   .real_result = X86_VECTORS,
	                   .clobbered = REGISTERS(X86_AX, 3) | REGISTERS(X86_SI, 6) |
	                                REGISTERS(X86_FLAGS, 17) },
	/* Microsoft's compiler relies on any register that it knows a callee to leave alone. */
	[ABI_WINDOWS_64] = { .stack_register = X86_SP,
	                     .stack_start = 8 + WINDOWS_HOME_SIZE,
	                     .integer_count = 4,
	                     .integers = { X86_CX, X86_DX, X86_R8, X86_R8 + 1 },
	                     .real_count = 4,
	                     .first_real = X86_VECTORS,
	                     .integer_results = { X86_AX, X86_DX },
	                     .real_result = X86_VECTORS },
	[ABI_X86] = { .stack_register = X86_SP,
	              .stack_start = 4,
	              .integer_results = { X86_AX, X86_DX },
	              .real_result = X86_REALS },
	[ABI_WASM] = { .stack_register = WASM_STACK },
};

static enum abi_family family_of(const struct binary *binary)
{
	switch (binary->cpu) {
	case CPU_ARM64:
		return ABI_ARM64;
	case CPU_ARM:
		return ABI_ARM;
	case CPU_X86_64:
		return binary->format == BINARY_PE ? ABI_WINDOWS_64 : ABI_SYSTEM_V;
	case CPU_X86:
		return ABI_X86;
	default:
		return ABI_WASM;
	}
}

struct abi abi_of(const struct binary *binary)
{
	struct abi abi = conventions[family_of(binary)];

	abi.family = family_of(binary);
	abi.is_apple = binary->format == BINARY_MACHO;
	abi.is_microsoft = binary->format == BINARY_PE;
	abi.copies_all_structs = binary->cpu == CPU_WASM && wasm_numbers_by_signature(binary);
	abi.word = binary->pointer_size;
	abi.pushes_return = binary->cpu == CPU_X86 || binary->cpu == CPU_X86_64;
	abi.integer_register_count = abi.family == ABI_ARM64 ? ARM64_VECTORS : ARM32_VECTORS;
	abi.pic_register = binary->cpu == CPU_X86 ? X86_BX : UINT_MAX;
	return abi;
}

static uint32_t round_up(uint32_t size, uint32_t alignment)
{
	return (size + alignment - 1) / alignment * alignment;
}

static void add_part(struct abi_place *place, enum abi_home home, uint32_t at, uint32_t size)
{
	place->parts[place->count++] = (struct abi_part){ home, at, size, false };
}

static void add_stack(const struct abi *abi, struct abi_cursor *cursor, struct abi_place *place,
                      uint32_t size, uint32_t alignment)
{
	cursor->stack = round_up(cursor->stack, alignment);
	add_part(place, ABI_STACK, abi->stack_start + cursor->stack, size);
	cursor->stack += round_up(size, alignment);
}

/* Takes as many words as there are registers left, and returns the bytes that did not fit. */
static uint32_t add_integers(const struct abi *abi, struct abi_cursor *cursor,
                             struct abi_place *place, uint32_t size)
{
	while (size && cursor->integers < abi->integer_count) {
		uint32_t part = MINIMUM(size, abi->word);

		add_part(place, ABI_REGISTER, abi->integers[cursor->integers++], part);
		size -= part;
	}
	return size;
}

static bool is_homogeneous(struct abi_shape shape)
{
	return shape.real_size && shape.scalar_count <= HOMOGENEOUS_LIMIT;
}

static bool is_power_of_two_size(struct abi_shape shape)
{
	return shape.size <= 8 && !(shape.size & (shape.size - 1));
}

static void pass_arm64(const struct abi *abi, struct abi_cursor *cursor, struct abi_shape shape,
                       struct abi_place *place)
{
	bool is_packed = abi->is_apple && (!shape.is_struct || is_homogeneous(shape));

	if (is_homogeneous(shape)) {
		if (cursor->reals + shape.scalar_count <= abi->real_count) {
			for (unsigned i = 0; i < shape.scalar_count; i++)
				add_part(place, ABI_REGISTER, abi->first_real + cursor->reals++,
				         shape.real_size);
			return;
		}
		cursor->reals = abi->real_count;
	} else if (cursor->integers + (shape.size + 7) / 8 <= abi->integer_count) {
		add_integers(abi, cursor, place, shape.size);
		return;
	} else {
		cursor->integers = abi->integer_count;
	}
	add_stack(abi, cursor, place, shape.size, is_packed ? MAXIMUM(shape.alignment, 1) : 8);
}

static void pass_arm(const struct abi *abi, struct abi_cursor *cursor, struct abi_shape shape,
                     struct abi_place *place)
{
	uint32_t alignment = shape.alignment == 8 && !abi->is_apple ? 8 : 4;

	cursor->integers = round_up(cursor->integers, alignment / 4);
	uint32_t rest = add_integers(abi, cursor, place, shape.size);

	if (rest)
		add_stack(abi, cursor, place, rest, alignment);
}

static void pass_system_v(const struct abi *abi, struct abi_cursor *cursor, struct abi_shape shape,
                          struct abi_place *place)
{
	unsigned words = (shape.size + 7) / 8;
	unsigned integers = (unsigned)__builtin_popcount(shape.integer_words & (words > 1 ? 3 : 1));

	if (words > 2 || cursor->integers + integers > abi->integer_count ||
	    cursor->reals + words - integers > abi->real_count) {
		add_stack(abi, cursor, place, shape.size, 8);
		return;
	}
	for (unsigned i = 0; i < words; i++)
		add_part(place, ABI_REGISTER,
		         shape.integer_words >> i & 1 ? abi->integers[cursor->integers++]
		                                      : abi->first_real + cursor->reals++,
		         MINIMUM(shape.size - 8 * i, 8));
}

static void pass_windows(const struct abi *abi, struct abi_cursor *cursor, struct abi_shape shape,
                         struct abi_place *place)
{
	if (cursor->integers == abi->integer_count)
		add_stack(abi, cursor, place, shape.size, 8);
	else if (shape.real_size && !shape.is_struct)
		add_part(place, ABI_REGISTER, abi->first_real + cursor->integers++, shape.size);
	else
		add_integers(abi, cursor, place, shape.size);
}

static bool is_passed_by_address(const struct abi *abi, struct abi_shape shape)
{
	if (!shape.is_struct)
		return false;
	switch (abi->family) {
	case ABI_ARM64:
		return shape.size > 16 && !is_homogeneous(shape);
	case ABI_WINDOWS_64:
		return !is_power_of_two_size(shape);
	case ABI_WASM:
		return shape.scalar_count != 1 || abi->copies_all_structs;
	default:
		return false;
	}
}

void abi_place_argument(const struct abi *abi, struct abi_cursor *cursor, struct abi_shape shape,
                        struct abi_place *place)
{
	place->is_address = is_passed_by_address(abi, shape);
	if (place->is_address)
		shape = abi_integer(abi->word);
	switch (abi->family) {
	case ABI_ARM64:
		pass_arm64(abi, cursor, shape, place);
		break;
	case ABI_ARM:
		pass_arm(abi, cursor, shape, place);
		break;
	case ABI_SYSTEM_V:
		pass_system_v(abi, cursor, shape, place);
		break;
	case ABI_WINDOWS_64:
		pass_windows(abi, cursor, shape, place);
		break;
	case ABI_X86:
		add_stack(abi, cursor, place, shape.size, 4);
		break;
	case ABI_WASM:
		add_part(place, ABI_OPERAND, cursor->integers++, shape.size);
		break;
	}
}

static bool is_returned_by_address(const struct abi *abi, struct abi_shape shape)
{
	if (!shape.is_struct)
		return false;
	switch (abi->family) {
	case ABI_ARM:
		return shape.size > 4 || (abi->is_apple && shape.scalar_count != 1);
	case ABI_SYSTEM_V:
		return shape.size > 16;
	case ABI_X86:
		return !(abi->is_microsoft || abi->is_apple) || !is_power_of_two_size(shape);
	case ABI_WASM:
		return shape.scalar_count != 1;
	default:
		return is_passed_by_address(abi, shape);
	}
}

static void result_address(const struct abi *abi, struct abi_cursor *cursor,
                           struct abi_place *place)
{
	if (abi->family == ABI_ARM64)
		add_part(place, ABI_REGISTER, ARM64_RESULT_ADDRESS, abi->word);
	else
		abi_argument(abi, cursor, abi_integer(abi->word), place);
	place->is_address = true;
	cursor->popped = abi->family == ABI_X86 && !abi->is_microsoft ? abi->word : 0;
}

void abi_result(const struct abi *abi, struct abi_cursor *cursor, struct abi_shape shape,
                struct abi_place *place)
{
	unsigned integers = 0, reals = 0;

	place->count = 0;
	place->is_address = false;
	if (!shape.size)
		return;
	if (is_returned_by_address(abi, shape)) {
		result_address(abi, cursor, place);
	} else if (abi->family == ABI_WASM) {
		add_part(place, ABI_OPERAND, 0, shape.size);
	} else if (abi->family == ABI_ARM64 && is_homogeneous(shape)) {
		for (unsigned i = 0; i < shape.scalar_count; i++)
			add_part(place, ABI_REGISTER, abi->real_result + i, shape.real_size);
	} else if (abi->family != ABI_ARM && shape.real_size && !shape.is_struct) {
		add_part(place, ABI_REGISTER, abi->real_result, shape.size);
		place->parts[0].is_widened = abi->family == ABI_X86 && shape.size == 4;
	} else {
		for (uint32_t at = 0; at < shape.size; at += abi->word) {
			bool is_real =
				abi->family == ABI_SYSTEM_V && !(shape.integer_words >> at / 8 & 1);

			add_part(place, ABI_REGISTER,
			         is_real ? abi->real_result + reals++
			                 : abi->integer_results[integers++],
			         MINIMUM(shape.size - at, abi->word));
		}
	}
}
