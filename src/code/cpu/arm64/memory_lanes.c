/* ld1 to ld4 and st1 to st4: loads and stores of lanes, to up to four registers in a row. */
#include "code/cpu/arm64/lanes.h"

static unsigned register_after(uint32_t word, unsigned count)
{
	return (field_d(word) + count) % ARM64_VECTOR_COUNT;
}

static void move_lane(struct emitter *e, uint32_t word, unsigned vector, unsigned index,
                      unsigned size, ir_ref base, unsigned offset)
{
	if (bit_at(word, 22))
		set_lane(e, vector, index, emit_load(e, base, offset, size));
	else
		emit_store(e, base, offset, get_lane(e, vector, index, size));
}

/* These give the number of bytes that they move, or 0 for no instruction. */

static unsigned all_lanes(struct emitter *e, uint32_t word, ir_ref base)
{
	static const uint8_t counts[16] = {
		[0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2
	};
	unsigned count = counts[native_bits(word, 12, 4)];
	bool is_interleaved = !bit_at(word, 13);
	unsigned width = vector_size(word);
	unsigned size = is_interleaved ? 1U << native_bits(word, 10, 2) : width;

	if (bit_at(word, 21) || (is_interleaved && size == width))
		return 0;
	for (unsigned i = 0; i < count; i++) {
		for (unsigned index = 0; index < width / size; index++)
			move_lane(e, word, register_after(word, i), index, size, base,
			          (index * count + i) * size);
		if (bit_at(word, 22))
			clear_vector_from(e, register_after(word, i), width);
	}
	return count * width;
}

static unsigned register_count(uint32_t word)
{
	return 1 + 2 * bit_at(word, 13) + bit_at(word, 21);
}

static unsigned replicate(struct emitter *e, uint32_t word, ir_ref base)
{
	unsigned size = 1U << native_bits(word, 10, 2);

	if (!bit_at(word, 22) || bit_at(word, 12))
		return 0;
	for (unsigned i = 0; i < register_count(word); i++)
		arm64_fill(e, register_after(word, i), vector_size(word),
		           emit_load(e, base, i * size, size));
	return register_count(word) * size;
}

static unsigned one_lane(struct emitter *e, uint32_t word, ir_ref base)
{
	unsigned size = 1U << native_bits(word, 14, 2);
	unsigned offset = 8 * bit_at(word, 30) + native_bits(word, 10, 3);

	if (size == 4 && offset % 2) {
		size = 8;
		offset--;
	}
	if (offset % size)
		return 0;
	for (unsigned i = 0; i < register_count(word); i++)
		move_lane(e, word, register_after(word, i), offset / size, size, base, i * size);
	return register_count(word) * size;
}

bool arm64_memory_lanes(struct native *n, uint32_t word)
{
	struct emitter *e = &n->e;
	bool steps = bit_at(word, 23);
	ir_ref base = get_or_stack(e, field_n(word), 8);
	unsigned moved;

	if (bit_at(word, 31) || (!steps && field_m(word)))
		return false;
	if (!bit_at(word, 24))
		moved = all_lanes(e, word, base);
	else if (native_bits(word, 14, 2) == 3)
		moved = replicate(e, word, base);
	else
		moved = one_lane(e, word, base);
	if (steps && field_m(word) == ARM64_ZERO)
		set_or_stack(e, field_n(word), plus(e, base, moved));
	else if (steps)
		set_or_stack(e, field_n(word),
		             emit_binary(e, IR_ADD, base, get_or_zero(e, field_m(word), 8)));
	return moved;
}
