/* Loads and stores of whole registers. The atomic ones mean what they do with one thread. */
#include "code/cpu/arm64/lanes.h"

enum direction {
	STORE,
	LOAD,
	PREFETCH
};

/* What moves between a register and memory. */
struct transfer {
	enum direction direction;
	unsigned size;
	unsigned signed_size; /* of the register, for a load that extends the sign; else 0 */
	bool is_vector;
};

/* The address is `base` + `offset`. */
struct address {
	ir_ref base;
	uint64_t offset;
	uint64_t step; /* what is added to the base register afterwards */
	bool steps;
};

static void set_loaded(struct emitter *e, struct transfer transfer, unsigned reg, ir_ref value)
{
	if (transfer.is_vector)
		set_scalar(e, reg, value);
	else if (transfer.signed_size)
		set_or_drop(e, reg, emit_resize(e, value, transfer.signed_size, true));
	else
		set_or_drop(e, reg, value);
}

/* Moves register `d`, and `a` after it if `count` is 2. */
static bool move(struct emitter *e, uint32_t word, struct transfer transfer, struct address address,
                 unsigned count)
{
	for (unsigned i = 0; i < count && transfer.direction != PREFETCH; i++) {
		unsigned reg = i ? field_a(word) : field_d(word);
		uint64_t offset = address.offset + i * transfer.size;

		/* The manual leaves open what a base register that steps and is loaded gets. */
		if (address.steps && transfer.direction == LOAD && !transfer.is_vector &&
		    reg == field_n(word) && reg != ARM64_ZERO)
			return false;
		if (transfer.direction == LOAD)
			set_loaded(e, transfer, reg,
			           emit_load(e, address.base, offset, transfer.size));
		else if (transfer.is_vector)
			emit_store(e, address.base, offset, get_lane(e, reg, 0, transfer.size));
		else
			emit_store(e, address.base, offset, get_or_zero(e, reg, transfer.size));
	}
	if (address.step)
		set_or_stack(e, field_n(word), plus(e, address.base, address.step));
	return true;
}

static struct address address_at(struct emitter *e, uint32_t word, uint64_t offset)
{
	return (struct address){ get_or_stack(e, field_n(word), 8), offset, 0, false };
}

/* `mode` is 1 to step after the access, 3 to step before it, and even to leave the base. */
static struct address address_indexed(struct emitter *e, uint32_t word, unsigned mode,
                                      uint64_t offset)
{
	struct address address = address_at(e, word, mode == 1 ? 0 : offset);

	address.steps = mode & 1;
	if (address.steps)
		address.step = offset;
	return address;
}

static unsigned access_size(uint32_t word)
{
	return 1U << native_bits(word, 30, 2);
}

/* From the `size` and `opc` fields. The size is 0 where they mean nothing. */
static struct transfer transfer_of(uint32_t word)
{
	struct transfer transfer = { bit_at(word, 22), access_size(word), 0, bit_at(word, 26) };

	if (!bit_at(word, 23))
		return transfer;
	if (transfer.is_vector) {
		transfer.size = transfer.size == 1 ? IR_REGISTER_SIZE : 0;
		return transfer;
	}
	transfer.signed_size = bit_at(word, 22) ? 4 : 8;
	transfer.direction = transfer.size == 8 ? PREFETCH : LOAD;
	if (bit_at(word, 22) && transfer.size >= 4)
		transfer.size = 0;
	return transfer;
}

static bool atomic_change(struct emitter *e, uint32_t word)
{
	enum {
		ADD,
		CLEAR,
		XOR,
		SET,
		SIGNED_MAX,
		SIGNED_MIN,
		MAX,
		MIN,
		SWAP,
		LDAPR = 12
	};
	static const uint8_t operations[] = {
		LANE_ADD,     LANE_CLEAR,   LANE_XOR,     LANE_OR,
		LANE_MAXIMUM, LANE_MINIMUM, LANE_MAXIMUM, LANE_MINIMUM
	};
	unsigned opcode = native_bits(word, 12, 4);
	unsigned size = access_size(word);

	if (opcode > SWAP && (opcode != LDAPR || native_bits(word, 16, 8) != 0xbf))
		return false;
	ir_ref base = get_or_stack(e, field_n(word), 8);
	ir_ref old = emit_load(e, base, 0, size);

	if (opcode != LDAPR) {
		ir_ref value = get_or_zero(e, field_m(word), size);

		if (opcode != SWAP)
			value = arm64_lane(e, operations[opcode], opcode < MAX, old, value,
			                   IR_NONE);
		emit_store(e, base, 0, value);
	}
	set_or_drop(e, field_d(word), old);
	return true;
}

/* ldraa and ldrab */
static bool load_authenticated(struct emitter *e, uint32_t word)
{
	uint64_t offset = (signed_bits(word, 22, 1) << 9 | native_bits(word, 12, 9)) * 8;

	return access_size(word) == 8 &&
	       move(e, word, (struct transfer){ .direction = LOAD, .size = 8 },
	            address_indexed(e, word, bit_at(word, 11) ? 3 : 0, offset), 1);
}

static bool one_register(struct emitter *e, uint32_t word)
{
	enum {
		UNSCALED,
		UNPRIVILEGED = 2,
		REGISTER_OFFSET = 2
	};
	struct transfer transfer = transfer_of(word);
	unsigned mode = native_bits(word, 10, 2);

	if (!bit_at(word, 24) && bit_at(word, 21) && mode != REGISTER_OFFSET)
		return !transfer.is_vector &&
		       (mode ? load_authenticated(e, word) : atomic_change(e, word));
	if (!transfer.size)
		return false;
	if (bit_at(word, 24))
		return move(e, word, transfer,
		            address_at(e, word, native_bits(word, 10, 12) * transfer.size), 1);
	if (!bit_at(word, 21)) {
		if ((mode != UNSCALED && transfer.direction == PREFETCH) ||
		    (mode == UNPRIVILEGED && transfer.is_vector))
			return false;
		return move(e, word, transfer,
		            address_indexed(e, word, mode, signed_bits(word, 12, 9)), 1);
	}
	struct address address = address_at(e, word, 0);
	unsigned scale = bit_at(word, 12) ? (unsigned)__builtin_ctz(transfer.size) : 0;

	address.base = emit_binary(e, IR_ADD, address.base,
	                           shifted_left(e, get_extended(e, word, 8), scale));
	return bit_at(word, 14) && move(e, word, transfer, address, 1);
}

/* For pairs and literals, from their `opc` field. */
static struct transfer wide_transfer_of(uint32_t word, enum direction direction)
{
	unsigned opc = native_bits(word, 30, 2);

	if (bit_at(word, 26))
		return (struct transfer){ direction, 4U << opc, 0, true };
	return (struct transfer){ direction, 4, 0, false };
}

static bool pair(struct emitter *e, uint32_t word)
{
	enum {
		WORDS,
		SIGNED_WORDS,
		DOUBLE_WORDS,
		RESERVED
	};
	unsigned opc = native_bits(word, 30, 2);
	unsigned mode = native_bits(word, 23, 2);
	struct transfer transfer = wide_transfer_of(word, bit_at(word, 22));

	/* The manual leaves open which of the two values such a register gets. */
	if (transfer.direction == LOAD && field_d(word) == field_a(word))
		return false;
	if (!transfer.is_vector && opc == DOUBLE_WORDS)
		transfer.size = 8;
	if (!transfer.is_vector && opc == SIGNED_WORDS)
		transfer.signed_size = 8;
	if (opc == RESERVED || (transfer.signed_size && (transfer.direction == STORE || !mode)))
		return false;
	return move(e, word, transfer,
	            address_indexed(e, word, mode, signed_bits(word, 15, 7) * transfer.size), 2);
}

static bool literal(struct native *n, uint32_t word)
{
	enum {
		WORD,
		DOUBLE_WORD,
		SIGNED_WORD,
		PRFM
	};
	unsigned opc = native_bits(word, 30, 2);
	struct transfer transfer = wide_transfer_of(word, LOAD);
	uint64_t address = n->address + signed_bits(word, 5, 19) * ARM64_INSTRUCTION_SIZE;

	if (opc == PRFM)
		return !transfer.is_vector;
	if (opc == DOUBLE_WORD)
		transfer.size = 8;
	if (opc == SIGNED_WORD)
		transfer.signed_size = 8;
	set_loaded(&n->e, transfer, field_d(word), native_literal(n, address, transfer.size));
	return true;
}

static bool compare_and_swap(struct emitter *e, uint32_t word)
{
	unsigned size = access_size(word);
	ir_ref base = get_or_stack(e, field_n(word), 8);
	ir_ref old = emit_load(e, base, 0, size);
	ir_ref is_same = emit_compare(e, IR_EQUAL, old, get_or_zero(e, field_m(word), size));

	emit_store(e, base, 0, emit_select(e, is_same, get_or_zero(e, field_d(word), size), old));
	set_or_drop(e, field_m(word), old);
	return field_a(word) == ARM64_ZERO;
}

/* The exclusive accesses, which always succeed, and those that acquire or release. */
static bool ordered(struct emitter *e, uint32_t word)
{
	struct transfer transfer = { .direction = bit_at(word, 22), .size = access_size(word) };
	bool is_exclusive = !bit_at(word, 23);
	bool is_pair = bit_at(word, 21);

	if (is_pair && !is_exclusive)
		return compare_and_swap(e, word);
	if (is_pair && transfer.size < 4)
		return false;
	move(e, word, transfer, address_at(e, word, 0), 1 + is_pair);
	if (is_exclusive && transfer.direction == STORE)
		set_or_drop(e, field_m(word), emit_constant(e, 4, 0));
	return true;
}

/* ldapur and stlur */
static bool ordered_unscaled(struct emitter *e, uint32_t word)
{
	struct transfer transfer = transfer_of(word);

	return !(word & 0x04200c00) && transfer.size && transfer.direction != PREFETCH &&
	       move(e, word, transfer, address_at(e, word, signed_bits(word, 12, 9)), 1);
}

bool arm64_memory(struct native *n, uint32_t word)
{
	switch (native_bits(word, 28, 2)) {
	case 0:
		return !bit_at(word, 24) && ordered(&n->e, word);
	case 1:
		return bit_at(word, 24) ? ordered_unscaled(&n->e, word) : literal(n, word);
	case 2:
		return pair(&n->e, word);
	default:
		return one_register(&n->e, word);
	}
}
