/* The few shapes that linkers write. Every call is tested for them, so they are not lifted. */
#include "code/cpu/stubs.h"

#include "binary/wasm/wasm.h"
#include "code/cpu/native.h"
#include "code/wasm/forwarder.h"
#include "code/wasm/instruction.h"

enum {
	WASM_STUB_SIZE_LIMIT = 48,
};

struct stub {
	const struct binary *binary;
	uint64_t word; /* the address of the one that it jumps through, or 0 */
};

static uint64_t stub_through(struct stub *stub, uint64_t word)
{
	stub->word = word;
	return binary_word(stub->binary, word);
}

static uint32_t word_at(struct span code, unsigned index)
{
	return (uint32_t)span_uint(code, 4 * index, 4);
}

static uint64_t stub_arm64(struct stub *stub, uint64_t at, struct span code)
{
	if (word_at(code, 0) == 0xd503245f) { /* bti c */
		at += 4;
		code = span_from(code, 4);
	}
	uint32_t first = word_at(code, 0);
	uint32_t second = word_at(code, 1);

	if (first >> 26 == 0x05) /* b */
		return at + (uint64_t)sign_extend(first, 26) * 4;
	if (first == 0x58000050 && second == 0xd61f0200) /* ldr x16, . + 8; br x16 */
		return span_uint(code, 8, 8);
	if ((first & 0x9f00001e) != 0x90000010) /* adrp x16 or x17, which hold no argument */
		return 0;
	uint64_t pages = (uint64_t)sign_extend(
		native_bits(first, 5, 19) << 2 | native_bits(first, 29, 2), 21);
	uint64_t page = (at & ~(uint64_t)0xfff) + (pages << 12);
	uint32_t offset = native_bits(second, 10, 12);
	uint32_t third = word_at(code, 2);
	bool jumps_third = (third & 0xffffffdf) == 0xd61f0200;
	/* With -z pac-plt, autia1716 or autib1716 checks the pointer before the jump. */
	bool authenticates = (word_at(code, 3) & 0xffffffbf) == 0xd503219f;
	bool jumps_later =
		(word_at(code, 3 + authenticates) & 0xfefff7c0) == 0xd61f0200; /* br, or braa */

	if (second >> 22 == 0x3e5 && (jumps_third || jumps_later)) /* ldr */
		return stub_through(stub, page + offset * 8);
	if (second >> 22 != 0x244) /* add */
		return 0;
	if (third == 0xf9400230 && jumps_later) /* ldr x16, [x17] */
		return stub_through(stub, page + offset);
	return jumps_third ? page + offset : 0;
}

static uint32_t arm_rotated_immediate(uint32_t word)
{
	unsigned rotation = 2 * native_bits(word, 8, 4);

	return (word & 0xff) >> rotation | (word & 0xff) << (-rotation & 31);
}

/* Of movw and movt, as is the next. */
static uint32_t arm_wide_immediate(uint32_t word)
{
	return native_bits(word, 16, 4) << 12 | native_bits(word, 0, 12);
}

static uint32_t thumb_wide_immediate(uint32_t word)
{
	return native_bits(word, 16, 4) << 12 | native_bits(word, 26, 1) << 11 |
	       native_bits(word, 12, 3) << 8 | native_bits(word, 0, 8);
}

static uint32_t thumb_branch_target(uint32_t at, uint32_t word)
{
	uint32_t sign = native_bits(word, 26, 1);
	uint32_t field = sign << 24 | (native_bits(~word, 13, 1) ^ sign) << 23 |
	                 (native_bits(~word, 11, 1) ^ sign) << 22 |
	                 native_bits(word, 16, 10) << 12 | native_bits(word, 0, 11) << 1;

	return (uint32_t)(at + 4 + (uint64_t)sign_extend(field, 25)) | 1;
}

/* The word that a PLT entry jumps through, or 0. A long entry has a third addition. */
static uint32_t stub_arm_plt(uint32_t at, struct span code)
{
	enum {
		ADDITION_LIMIT = 3
	};
	uint32_t word = at + 8 + arm_rotated_immediate(word_at(code, 0));
	unsigned count = 1;

	if (word_at(code, 0) >> 12 != 0xe28fc) /* add ip, pc, #n */
		return 0;
	while (count < ADDITION_LIMIT && word_at(code, count) >> 12 == 0xe28cc) /* add ip, ip */
		word += arm_rotated_immediate(word_at(code, count++));
	uint32_t last = word_at(code, count);

	return last >> 12 == 0xe5bcf ? word + (last & 0xfff) : 0; /* ldr pc, [ip, #n]! */
}

static uint64_t stub_arm(struct stub *stub, uint32_t at, struct span code)
{
	uint32_t first = word_at(code, 0);
	uint32_t second = word_at(code, 1);
	uint32_t third = word_at(code, 2);

	if (first >> 24 == 0xea) /* b */
		return (uint32_t)(at + 8 + (uint64_t)sign_extend(first, 24) * 4);
	if (first == 0xe51ff004) /* ldr pc, [pc, #-4] */
		return second;
	if (first == 0xe59fc000 && (second == 0xe08ff00c || second == 0xe08cf00f)) /* add pc */
		return at + 12 + third;
	if (first == 0xe59fc004 && (second == 0xe08cc00f || second == 0xe08fc00c)) { /* add ip */
		uint32_t sum = at + 12 + word_at(code, 3);

		return third == 0xe59cf000   ? stub_through(stub, sum)
		       : third == 0xe12fff1c ? sum
		                             : 0;
	}
	uint32_t entry = stub_arm_plt(at, code);

	if (entry)
		return stub_through(stub, entry);
	if ((first & 0xfff0f000) != 0xe300c000 || (second & 0xfff0f000) != 0xe340c000)
		return 0;
	uint32_t value = arm_wide_immediate(first) | arm_wide_immediate(second) << 16;

	return third == 0xe12fff1c ? value : third == 0xe08cc00f ? at + 16 + value : 0;
}

static uint64_t stub_thumb(uint32_t at, struct span code)
{
	uint32_t first = word_at(code, 0) << 16 | word_at(code, 0) >> 16;
	uint32_t second = word_at(code, 1) << 16 | word_at(code, 1) >> 16;
	uint32_t last = word_at(code, 2);

	if (first >> 16 == 0x4778) /* bx pc: ARM code follows */
		return at + 4;
	if ((first & 0xf800d000) == 0xf0009000) /* b.w */
		return thumb_branch_target(at, first);
	if ((first & 0xfbf08f00) != 0xf2400c00 || (second & 0xfbf08f00) != 0xf2c00c00)
		return 0;
	uint32_t value = thumb_wide_immediate(first) | thumb_wide_immediate(second) << 16;

	/* bx ip, alone or after add ip, pc */
	return (last & 0xffff) == 0x4760 ? value : last == 0x476044fc ? at + 12 + value : 0;
}

static uint64_t stub_x86(struct stub *stub, uint64_t at, struct span code, uint64_t pic_base)
{
	bool is_32 = stub->binary->cpu == CPU_X86;
	uint64_t mask = is_32 ? UINT32_MAX : UINT64_MAX;
	bool has_endbr = (word_at(code, 0) & 0xfeffffff) == 0xfa1e0ff3;
	struct reader reader = reader_at(code, has_endbr ? 4 : 0);
	unsigned opcode = reader_u8(&reader);

	if (opcode == 0xf2) /* bnd */
		opcode = reader_u8(&reader);
	if (opcode == 0xff)
		opcode = opcode << 8 | reader_u8(&reader);
	uint64_t operand = (uint64_t)sign_extend(reader_u32(&reader), 32);
	uint64_t next = at + reader.pos;

	if (reader.failed)
		return 0;
	if (opcode == 0xe9)
		return (next + operand) & mask;
	if (opcode == 0xff25)
		return stub_through(stub, (is_32 ? operand : next + operand) & mask);
	if (opcode == 0xffa3 && pic_base) /* jmp [ebx + operand] */
		return stub_through(stub, (pic_base + operand) & mask);
	return 0;
}

/* A function that hands its parameters to one call, and does nothing else. */
static bool stub_wasm(const struct binary *binary, uint32_t function, uint64_t *ret)
{
	struct wasm_body body;
	struct wasm_signature signature;
	struct wasm_instruction in;
	uint64_t passed = 0;
	uint64_t callee = UINT64_MAX;

	if (!wasm_function_body(binary, function, &body) || body.bytes.size > WASM_STUB_SIZE_LIMIT)
		return false;
	struct reader code = reader_at(body.bytes, 0);

	for (wasm_skip_locals(&code); wasm_instruction_read(&code, &in);) {
		bool has_called = callee != UINT64_MAX;

		if (in.opcode == WASM_LOCAL_GET && in.first == passed && !has_called)
			passed++;
		else if (in.opcode == WASM_CALL && !has_called)
			callee = (uint32_t)in.first;
		else if (in.opcode != WASM_BLOCK && in.opcode != WASM_END && in.opcode != WASM_DROP)
			return false;
	}
	if (code.failed || callee == UINT64_MAX ||
	    !wasm_function_signature(binary, function, &signature) ||
	    signature.params.size != passed)
		return false;
	*ret = callee;
	return true;
}

bool stubs_follow_wrapper(const struct binary *binary, uint64_t pointer, uint64_t *ret)
{
	struct wasm_forwarder found;

	if (binary->cpu != CPU_WASM || !wasm_forwarder_read(binary, (uint32_t)pointer, &found) ||
	    found.call_count != 1 || found.stores_before_call || !found.argument_count)
		return false;
	for (unsigned i = 0; i < found.argument_count; i++)
		if (found.arguments[i].kind == WASM_FROM_UNKNOWN)
			return false;
	/* A method's last argument is its record or null, where a helper's may be a size. */
	struct wasm_source last = found.arguments[found.argument_count - 1];

	if (last.kind == WASM_FROM_CONSTANT && last.value)
		return false;
	*ret = found.callee;
	return true;
}

static uint64_t stub_native(struct stub *stub, uint64_t pointer, uint64_t pic_base)
{
	enum binary_cpu cpu = stub->binary->cpu;
	bool thumb = cpu == CPU_ARM && pointer & 1;
	uint64_t at = pointer - thumb;
	struct span code = binary_bytes(stub->binary, at);

	if (thumb)
		return stub_thumb((uint32_t)at, code);
	if (cpu == CPU_ARM)
		return stub_arm(stub, (uint32_t)at, code);
	if (cpu == CPU_ARM64)
		return stub_arm64(stub, at, code);
	return cpu == CPU_X86 || cpu == CPU_X86_64 ? stub_x86(stub, at, code, pic_base) : 0;
}

bool stubs_follow(const struct binary *binary, uint64_t pointer, uint64_t pic_base, uint64_t *ret)
{
	struct stub stub = { binary, 0 };

	if (binary->cpu == CPU_WASM)
		return stub_wasm(binary, (uint32_t)pointer, ret);
	uint64_t target = stub_native(&stub, pointer, pic_base);

	if (!target || !binary_is_code_pointer(binary, target))
		return false;
	*ret = target;
	return true;
}

uint64_t stubs_word(const struct binary *binary, uint64_t pointer, uint64_t pic_base)
{
	struct stub stub = { binary, 0 };

	stub_native(&stub, pointer, pic_base);
	return stub.word;
}
