/* The tracer's values and its memory, which is the list of stores. */
#include "code/trace/trace_machine.h"
#include "game/runtime/usage_slots.h"

static bool is_number(struct trace_value value, uint64_t number)
{
	return value.base == TRACE_NUMBER && value.offset == number;
}

static bool is_parameter(struct trace_value value)
{
	return value.base >= TRACE_PARAMETER && value.base < TRACE_NODE;
}

struct trace_value machine_narrow(struct trace_value value, unsigned width)
{
	if (width < 8 && (value.base == TRACE_NUMBER || width == 4))
		value.offset &= ((uint64_t)1 << 8 * width) - 1;
	return value;
}

struct trace_value machine_real(double real, unsigned width)
{
	float single = (float)real;
	uint32_t single_bits;
	uint64_t bits;

	memcpy(&single_bits, &single, sizeof(single));
	memcpy(&bits, &real, sizeof(real));
	return width == 4   ? trace_number(single_bits)
	       : width == 8 ? trace_number(bits)
	                    : TRACE_NOT_KNOWN;
}

struct trace_value machine_compute(enum machine_operation operation, struct trace_value left,
                                   struct trace_value right)
{
	bool are_numbers = left.base == TRACE_NUMBER && right.base == TRACE_NUMBER;

	switch (operation) {
	case MACHINE_ADD:
		if (left.base == TRACE_NUMBER)
			return trace_offset(right, left.offset);
		return right.base == TRACE_NUMBER ? trace_offset(left, right.offset)
		                                  : TRACE_NOT_KNOWN;
	case MACHINE_SUBTRACT:
		return right.base == TRACE_NUMBER ? trace_offset(left, -right.offset)
		                                  : TRACE_NOT_KNOWN;
	case MACHINE_AND:
		if (are_numbers || is_number(right, 0))
			return trace_number(left.offset & right.offset);
		/* Aligning the stack, and making a bool of a parameter. */
		if (left.base == TRACE_STACK && right.base == TRACE_NUMBER)
			return (struct trace_value){ TRACE_STACK, left.offset & right.offset };
		return is_parameter(left) && (is_number(right, 1) || is_number(right, 0xff))
		               ? left
		               : TRACE_NOT_KNOWN;
	case MACHINE_OR:
		if (are_numbers || is_number(right, UINT64_MAX))
			return trace_number(left.offset | right.offset);
		/* A compiler that knows the alignment of the stack adds with `or`. */
		if (left.base == TRACE_STACK && right.base == TRACE_NUMBER)
			return trace_offset(left, right.offset);
		break;
	case MACHINE_XOR:
		if (are_numbers)
			return trace_number(left.offset ^ right.offset);
	}
	return TRACE_NOT_KNOWN;
}

/* What memory held on entry. A slot changes when it is filled, so it is never a number. */
static struct trace_value read_initial(struct trace *trace, struct trace_value address,
                                       unsigned width)
{
	const struct game *game = trace->game;
	struct reference slot;

	if (address.base == TRACE_NUMBER && !usage_slots_find(game, address.offset, &slot) &&
	    binary_bytes(game->binary, address.offset).size >= width)
		return trace_number(binary_uint(game->binary, address.offset, width));
	bool is_global = address.base == TRACE_VECTORS && game_is_wasm(game);

	if (width != game->binary->pointer_size || (address.base == TRACE_VECTORS && !is_global))
		return TRACE_NOT_KNOWN;
	uint32_t *node = map_slot(&trace->loads, hash_combine(address.offset, address.base));

	if (!node)
		return TRACE_NOT_KNOWN;
	if (*node == MAP_ABSENT) {
		if (!vector_push(&trace->nodes, (struct trace_node){ NONE, address }))
			return TRACE_NOT_KNOWN;
		*node = (uint32_t)trace->nodes.count - 1;
	}
	return (struct trace_value){ TRACE_NODE + *node, 0 };
}

struct trace_value trace_read(struct trace *trace, size_t store_count, struct trace_value address,
                              unsigned width)
{
	const unsigned all = (1U << width) - 1;
	unsigned missing = all; /* a bit for each byte */
	uint64_t number = 0;

	address = machine_narrow(address, trace->game->binary->pointer_size);
	if (address.base == TRACE_UNKNOWN || store_count > trace->work_left)
		return TRACE_NOT_KNOWN;
	for (size_t i = store_count; missing && i--; trace->work_left--) {
		const struct trace_store *store = &trace->stores.items[i];

		for (unsigned byte = 0; store->address.base == address.base && byte < width;
		     byte++) {
			uint64_t within = address.offset + byte - store->address.offset;

			if (!(missing >> byte & 1) || within >= store->width)
				continue;
			bool is_whole = missing == all && !byte && !within && width <= store->width;

			if (store->value.base != TRACE_NUMBER)
				return is_whole ? store->value : TRACE_NOT_KNOWN;
			number |= (within < 8 ? store->value.offset >> 8 * within & 0xff : 0)
			          << 8 * byte;
			missing &= ~(1U << byte);
		}
	}
	if (missing == all)
		return read_initial(trace, address, width);
	return missing ? TRACE_NOT_KNOWN : trace_number(number);
}

struct trace_value machine_load(struct machine *machine, struct trace_value address, unsigned width)
{
	if (!width || width > 8)
		return TRACE_NOT_KNOWN;
	return trace_read(machine->trace, machine->trace->stores.count, address, width);
}

/* A number is extended with zeros to any width. */
void machine_store(struct machine *machine, struct trace_value address, struct trace_value value,
                   unsigned width)
{
	struct trace_store store = { machine_narrow(address, machine->binary->pointer_size),
		                     machine->is_doubtful ? TRACE_NOT_KNOWN
		                                          : machine_narrow(value, width),
		                     width };

	machine->has_stopped |= machine->trace->stores.count == TRACE_STORE_LIMIT ||
	                        !vector_push(&machine->trace->stores, store);
}

void machine_copy(struct machine *machine, struct trace_value to, struct trace_value from,
                  unsigned size)
{
	unsigned width = MINIMUM(size, machine->binary->pointer_size);

	for (unsigned at = 0; at < size; at += width)
		machine_store(machine, trace_offset(to, at),
		              machine_load(machine, trace_offset(from, at), width), width);
}

static const struct trace_node *node_of(const struct trace *trace, struct trace_value value)
{
	return value.base >= TRACE_NODE && !value.offset
	               ? &trace->nodes.items[value.base - TRACE_NODE]
	               : NULL;
}

const struct trace_call *trace_result_of(const struct trace *trace, struct trace_value value)
{
	const struct trace_node *node = node_of(trace, value);

	return node && node->call != NONE ? &trace->calls.items[node->call] : NULL;
}

const struct trace_value *trace_loaded_from(const struct trace *trace, struct trace_value value)
{
	const struct trace_node *node = node_of(trace, value);

	return node && node->call == NONE ? &node->address : NULL;
}
