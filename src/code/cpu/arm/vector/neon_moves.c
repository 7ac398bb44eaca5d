/* The NEON instructions that load, store and rearrange lanes. */
#include "code/cpu/arm/memory.h"
#include "code/cpu/arm/vector/vector.h"

static unsigned bytes_of(uint32_t word)
{
	return arm32_bit(word, 6) ? ARM32_QUAD : ARM32_DOUBLE;
}

static void transfer(struct arm32 *a, uint32_t word, unsigned place, ir_ref base, unsigned offset,
                     unsigned size)
{
	if (arm32_bit(word, 21))
		arm32_write_vector(a, place, emit_load(a->e, base, offset, size));
	else
		emit_store(a->e, base, offset, arm32_read_vector(a, place, size));
}

/* These three give the number of bytes that they load or store. */
static unsigned whole_registers(struct arm32 *a, uint32_t word, unsigned d, ir_ref base)
{
	/* Each of a structure's members goes to `count` d registers, `spacing` from the next's. */
	static const struct {
		uint8_t members, count, spacing;
	} layouts[16] = {
		{ 4, 1, 1 }, { 4, 1, 2 }, { 1, 4, 0 }, { 2, 2, 2 }, { 3, 1, 1 }, { 3, 1, 2 },
		{ 1, 3, 0 }, { 1, 1, 0 }, { 2, 1, 1 }, { 2, 1, 2 }, { 1, 2, 0 },
	};
	unsigned row = native_bits(word, 8, 4);
	unsigned members = layouts[row].members;
	unsigned bytes = layouts[row].count * ARM32_DOUBLE;
	unsigned size = 1U << native_bits(word, 6, 2);

	a->is_none |= !members;
	for (unsigned at = 0; at < bytes; at += size) {
		if (members == 1) {
			bool is_quad = (d + at) % ARM32_QUAD == 0 && at + ARM32_QUAD <= bytes;

			size = is_quad ? ARM32_QUAD : ARM32_DOUBLE;
		}
		for (unsigned i = 0; i < members; i++)
			transfer(a, word, d + i * layouts[row].spacing * ARM32_DOUBLE + at, base,
			         at * members + i * size, size);
	}
	return members * bytes;
}

static unsigned one_lane(struct arm32 *a, uint32_t word, unsigned d, ir_ref base)
{
	unsigned members = native_bits(word, 8, 2) + 1;
	unsigned scale = native_bits(word, 10, 2);
	unsigned size = 1U << scale;
	unsigned spacing = scale && arm32_bit(word, 4 + scale) ? ARM32_QUAD : ARM32_DOUBLE;
	unsigned offset = native_bits(word, 5, 3) / size * size;

	for (unsigned i = 0; i < members; i++)
		transfer(a, word, d + i * spacing + offset, base, i * size, size);
	return members * size;
}

static unsigned all_lanes(struct arm32 *a, uint32_t word, unsigned d, ir_ref base)
{
	unsigned members = native_bits(word, 8, 2) + 1;
	unsigned size = MINIMUM(1U << native_bits(word, 6, 2), ARM32_WORD);
	unsigned spacing = arm32_bit(word, 5) ? ARM32_QUAD : ARM32_DOUBLE;

	a->is_none |= !arm32_bit(word, 21);
	for (unsigned i = 0; i < members; i++) {
		ir_ref value = emit_load(a->e, base, i * size, size);

		arm32_fill_vector(a, d + i * spacing, ARM32_DOUBLE, value);
		if (members == 1 && spacing == ARM32_QUAD)
			arm32_fill_vector(a, d + ARM32_DOUBLE, ARM32_DOUBLE, value);
	}
	return members * size;
}

void arm32_neon_memory(struct arm32 *a, uint32_t word)
{
	unsigned d = arm32_place_d(word, ARM32_DOUBLE);
	unsigned n = native_bits(word, 16, 4);
	unsigned m = native_bits(word, 0, 4);
	unsigned bytes;

	a->is_none |= n == ARM32_PC;
	arm32_guard(a);
	ir_ref base = arm32_read(a, n);

	if (!arm32_bit(word, 23))
		bytes = whole_registers(a, word, d, base);
	else if (native_bits(word, 10, 2) == 3)
		bytes = all_lanes(a, word, d, base);
	else
		bytes = one_lane(a, word, d, base);
	/* As the step, sp stands for the size of the access, and pc for none. */
	if (m == ARM32_STACK)
		arm32_write(a, n, arm32_moved(a, base, bytes));
	else if (m != ARM32_PC)
		arm32_write(a, n, emit_binary(a->e, IR_ADD, base, arm32_read(a, m)));
}

static uint64_t expand_immediate(unsigned mode, bool is_variant, uint64_t bits)
{
	const uint64_t each_word = 0x0000000100000001;
	uint64_t bytes = 0;

	switch (mode) {
	case 0 ... 7:
		return (bits << mode / 2 * 8) * each_word;
	case 8 ... 11:
		return (bits << (mode & 2) * 4) * 0x0001000100010001;
	case 12:
		return (bits << 8 | 0xff) * each_word;
	case 13:
		return (bits << 16 | 0xffff) * each_word;
	case 14:
		for (unsigned i = 0; i < 8; i++)
			bytes |= (is_variant ? (bits >> i & 1) * 0xff : bits) << 8 * i;
		return bytes;
	default:
		return arm32_real_immediate((unsigned)bits, ARM32_WORD) * each_word;
	}
}

void arm32_neon_immediate(struct arm32 *a, uint32_t word)
{
	unsigned d = arm32_place_d(word, ARM32_DOUBLE);
	unsigned mode = native_bits(word, 8, 4);
	bool is_variant = arm32_bit(word, 5);
	uint64_t number = expand_immediate(
		mode, is_variant,
		arm32_bit(word, 24) << 7 | native_bits(word, 16, 3) << 4 | native_bits(word, 0, 4));

	if (is_variant && mode < 14)
		number = ~number;
	if (mode >= 12 || mode % 2 == 0) {
		arm32_fill_vector(a, d, bytes_of(word), emit_constant(a->e, ARM32_DOUBLE, number));
		return;
	}
	for (unsigned at = d; at < d + bytes_of(word); at += ARM32_WORD)
		arm32_write_vector(a, at,
		                   emit_with_number(a->e, is_variant ? IR_AND : IR_OR,
		                                    arm32_read_vector(a, at, ARM32_WORD), number));
}

/* Lanes that are all read before any is written, since the registers may overlap. */
struct shuffle {
	unsigned count;
	unsigned places[2 * ARM32_QUAD];
	ir_ref values[2 * ARM32_QUAD];
};

static void shuffle_add(struct arm32 *a, struct shuffle *s, unsigned to, unsigned from,
                        unsigned size)
{
	s->places[s->count] = to;
	s->values[s->count++] = arm32_read_vector(a, from, size);
}

static void shuffle_write(struct arm32 *a, const struct shuffle *s)
{
	for (unsigned i = 0; i < s->count; i++)
		arm32_write_vector(a, s->places[i], s->values[i]);
}

/* The place of byte `at` in two registers of `bytes` bytes, taken as one. */
static unsigned place_in_two(unsigned first, unsigned second, unsigned bytes, unsigned at)
{
	return at < bytes ? first + at : second + at - bytes;
}

void arm32_neon_extract(struct arm32 *a, uint32_t word)
{
	unsigned d = arm32_place_d(word, ARM32_DOUBLE);
	unsigned n = arm32_place_n(word, ARM32_DOUBLE);
	unsigned m = arm32_place_m(word, ARM32_DOUBLE);
	unsigned bytes = bytes_of(word);
	unsigned start = native_bits(word, 8, 4);
	unsigned size = 1U << __builtin_ctz(start | ARM32_DOUBLE);
	struct shuffle s = { 0 };

	a->is_none |= start >= bytes;
	for (unsigned at = 0; at < bytes; at += size)
		shuffle_add(a, &s, d + at, place_in_two(n, m, bytes, start + at), size);
	shuffle_write(a, &s);
}

void arm32_neon_duplicate(struct arm32 *a, uint32_t word)
{
	unsigned lane = native_bits(word, 16, 4);
	unsigned size = 1U << __builtin_ctz(lane | ARM32_DOUBLE);
	unsigned from = arm32_place_m(word, ARM32_DOUBLE) + lane / 2 / size * size;

	a->is_none |= size == ARM32_DOUBLE;
	arm32_fill_vector(a, arm32_place_d(word, ARM32_DOUBLE), bytes_of(word),
	                  arm32_read_vector(a, from, size));
}

void arm32_neon_reverse(struct arm32 *a, uint32_t word)
{
	unsigned d = arm32_place_d(word, ARM32_DOUBLE);
	unsigned m = arm32_place_m(word, ARM32_DOUBLE);
	unsigned size = 1U << native_bits(word, 18, 2);
	unsigned group = ARM32_DOUBLE >> native_bits(word, 7, 2);
	struct shuffle s = { 0 };

	a->is_none |= size >= group;
	for (unsigned at = 0; at < bytes_of(word) && !a->is_none; at += size)
		shuffle_add(a, &s, d + at, m + (at ^ (group - size)), size);
	shuffle_write(a, &s);
}

void arm32_neon_permute(struct arm32 *a, uint32_t word)
{
	enum {
		SWAP,
		TRANSPOSE,
		UNZIP,
		ZIP
	};
	unsigned kind = native_bits(word, 7, 2);
	unsigned d = arm32_place_d(word, ARM32_DOUBLE);
	unsigned m = arm32_place_m(word, ARM32_DOUBLE);
	unsigned bytes = bytes_of(word);
	unsigned size = kind == SWAP ? ARM32_DOUBLE : 1U << native_bits(word, 18, 2);
	unsigned count = bytes / size;
	struct shuffle s = { 0 };

	a->is_none |= kind != SWAP && size == ARM32_DOUBLE;
	for (unsigned to = 0; to < 2 * count; to++) {
		unsigned side = to / count;
		unsigned lane = to % count;
		unsigned from = to ^ count;

		if (kind == TRANSPOSE)
			from = lane % 2 * count + (lane & ~1U) + side;
		else if (kind == UNZIP)
			from = 2 * lane + side;
		else if (kind == ZIP)
			from = to % 2 * count + to / 2;
		shuffle_add(a, &s, place_in_two(d, m, bytes, to * size),
		            place_in_two(d, m, bytes, from * size), size);
	}
	/* With one register as both operands, the manual leaves the result open. */
	if (d == m && kind != SWAP)
		arm32_write_vector(a, d, emit_unknown(a->e, bytes));
	else
		shuffle_write(a, &s);
}
