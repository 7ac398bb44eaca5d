/* What a node is on the path, and what memory holds, which is the list of stores. */
#include "code/ir/evaluate.h"
#include "code/machine/replay.h"
#include "game/runtime/usage_slots.h"

enum {
	DEPTH_LIMIT = 512, /* a value passes a phi wherever paths meet */
};

/* Some bytes of a node. */
struct part {
	ir_ref node;
	uint64_t offset;
	unsigned width;
	unsigned depth;
};

static struct replay_value value_of(struct replay *replay, struct part part);

static struct replay_value operand_of(struct replay *replay, struct part whole, ir_ref operand,
                                      uint64_t offset, unsigned width)
{
	return value_of(replay, (struct part){ operand, offset, width, whole.depth + 1 });
}

static struct replay_value bytes_of(struct replay_value value, uint64_t offset, unsigned width)
{
	if (value.base == REPLAY_NUMBER)
		return replay_number(offset < 8 ? value.offset >> 8 * offset & ir_mask(width) : 0);
	return offset ? REPLAY_NOT_KNOWN : value;
}

static bool is_parameter(struct replay_value value)
{
	return value.base >= REPLAY_PARAMETER && value.base < REPLAY_NODE;
}

/* What memory held on entry. A slot changes when it is filled, so it is never a number. */
static struct replay_value read_initial(struct replay *replay, struct replay_value address,
                                        unsigned width)
{
	const struct game *game = replay->game;
	struct reference slot;

	if (address.base == REPLAY_NUMBER && !usage_slots_find(game, address.offset, &slot) &&
	    binary_bytes(game->binary, address.offset).size >= width)
		return replay_number(binary_uint(game->binary, address.offset, width));
	uint32_t *node =
		width == game->binary->pointer_size
			? map_slot(&replay->loads, hash_combine(address.offset, address.base))
			: NULL;

	if (!node)
		return REPLAY_NOT_KNOWN;
	if (*node == MAP_ABSENT) {
		if (!vector_push(&replay->nodes, (struct replay_node){ NONE, address }))
			return REPLAY_NOT_KNOWN;
		*node = (uint32_t)replay->nodes.count - 1;
	}
	return (struct replay_value){ REPLAY_NODE + *node, 0 };
}

struct replay_value replay_read(struct replay *replay, size_t store_count,
                                struct replay_value address, unsigned width)
{
	const unsigned all = (1U << width) - 1;
	unsigned missing = all; /* a bit for each byte */
	uint64_t number = 0;

	address.offset &= ir_mask(replay->game->binary->pointer_size);
	if (address.base == REPLAY_UNKNOWN || address.base == REPLAY_STACK ||
	    store_count > replay->work_left)
		return REPLAY_NOT_KNOWN;
	for (size_t i = store_count; missing && i--; replay->work_left--) {
		const struct replay_store *store = &replay->stores.items[i];

		for (unsigned byte = 0; store->address.base == address.base && byte < width;
		     byte++) {
			uint64_t within = address.offset + byte - store->address.offset;

			if (!(missing >> byte & 1) || within >= store->width)
				continue;
			bool is_whole = missing == all && !byte && !within && width <= store->width;

			if (store->value.base != REPLAY_NUMBER)
				return is_whole ? store->value : REPLAY_NOT_KNOWN;
			number |= bytes_of(store->value, within, 1).offset << 8 * byte;
			missing &= ~(1U << byte);
		}
	}
	if (missing == all)
		return read_initial(replay, address, width);
	return missing ? REPLAY_NOT_KNOWN : replay_number(number);
}

static struct replay_value value_of_load(struct replay *replay, struct part part,
                                         const struct node *load)
{
	uint32_t store_count = replay->moments.items[part.node];

	if (store_count == NONE)
		return REPLAY_NOT_KNOWN;
	struct replay_value address =
		operand_of(replay, part, load->a, 0, replay->game->binary->pointer_size);

	return replay_read(replay, store_count, replay_offset(address, load->number + part.offset),
	                   part.width);
}

static struct replay_value value_of_join(struct replay *replay, struct part part,
                                         const struct node *join)
{
	uint32_t border = routine_node(replay->routine, join->a)->size;

	if (part.offset >= border)
		return operand_of(replay, part, join->b, part.offset - border, part.width);
	unsigned first = (unsigned)MINIMUM(part.width, border - part.offset);
	struct replay_value low = operand_of(replay, part, join->a, part.offset, first);

	if (first == part.width)
		return low;
	struct replay_value high = operand_of(replay, part, join->b, 0, part.width - first);

	if (low.base != REPLAY_NUMBER || high.base != REPLAY_NUMBER)
		return REPLAY_NOT_KNOWN;
	return replay_number(low.offset | high.offset << 8 * first);
}

static struct replay_value value_of_operation(struct replay *replay, struct part part,
                                              const struct node *node)
{
	unsigned left_size = routine_node(replay->routine, node->a)->size;
	unsigned right_size = node->b == IR_NONE ? 0 : routine_node(replay->routine, node->b)->size;
	uint64_t result;

	if (node->size > 8 || left_size > 8 || right_size > 8)
		return REPLAY_NOT_KNOWN;
	struct replay_value left = operand_of(replay, part, node->a, 0, left_size);
	struct replay_value right =
		right_size ? operand_of(replay, part, node->b, 0, right_size) : replay_number(0);

	if (right.base != REPLAY_NUMBER)
		return REPLAY_NOT_KNOWN;
	if (left.base == REPLAY_NUMBER)
		return ir_evaluate(node->code, node->detail, node->size,
		                   (struct ir_number){ left.offset, left_size },
		                   (struct ir_number){ right.offset, right_size }, &result)
		               ? replay_number(result)
		               : REPLAY_NOT_KNOWN;
	if (node->code == IR_ADD)
		return replay_offset(left, (uint64_t)sign_extend(right.offset, 8 * node->size));
	/* A parameter is widened, or made a bool. */
	bool keeps_value = node->code == IR_EXTEND ||
	                   (node->code == IR_AND && (right.offset == 1 || right.offset == 0xff));

	return keeps_value && is_parameter(left) ? left : REPLAY_NOT_KNOWN;
}

static struct replay_value value_of_phi(struct replay *replay, struct part part,
                                        const struct node *phi)
{
	struct ir_list values = routine_list(replay->routine, phi->b);
	uint32_t arrival = replay->arrivals.items[phi->block];

	if (arrival >= values.count || replay->routine->blocks.items[phi->block].closes_loop)
		return REPLAY_NOT_KNOWN;
	return operand_of(replay, part, values.items[arrival], part.offset, part.width);
}

static struct replay_value value_of_symbol(const struct replay *replay, struct part part,
                                           const struct node *node)
{
	uint64_t position = node->number;

	if (node->code == NODE_FRAME)
		return (struct replay_value){ REPLAY_STACK, node->number };
	if (node->code == IR_CALL) {
		uint32_t row = replay->moments.items[part.node];

		return row == NONE ? REPLAY_NOT_KNOWN
		                   : (struct replay_value){ REPLAY_NODE + row, 0 };
	}
	if (node->code == NODE_PARAMETER)
		position = node->number == NODE_THIS ? 0 : node->number + 1;
	if (position >= REPLAY_NODE - REPLAY_PARAMETER)
		return REPLAY_NOT_KNOWN;
	return (struct replay_value){ REPLAY_PARAMETER + (uint32_t)position, 0 };
}

static struct replay_value value_of(struct replay *replay, struct part part)
{
	const struct node *node = routine_node(replay->routine, part.node);

	if (!replay->work_left || part.depth == DEPTH_LIMIT ||
	    part.offset + part.width > node->size)
		return REPLAY_NOT_KNOWN;
	replay->work_left--;
	switch (node->code) {
	case IR_CONSTANT:
		return bytes_of(replay_number(node->number), part.offset, part.width);
	case IR_SLICE:
		return operand_of(replay, part, node->a, node->number + part.offset, part.width);
	case IR_JOIN:
		return value_of_join(replay, part, node);
	case IR_LOAD:
		return value_of_load(replay, part, node);
	case NODE_PHI:
		return value_of_phi(replay, part, node);
	case IR_EXTEND:
		if (part.offset + part.width <= routine_node(replay->routine, node->a)->size)
			return operand_of(replay, part, node->a, part.offset, part.width);
		if (!node->detail && part.offset >= routine_node(replay->routine, node->a)->size)
			return replay_number(0);
		__attribute__((fallthrough));
	case IR_ADD ... IR_MATH:
		return bytes_of(value_of_operation(replay, part, node), part.offset, part.width);
	case IR_CALL:
	case NODE_FRAME:
	case NODE_ENTRY:
	case NODE_PARAMETER:
		return bytes_of(value_of_symbol(replay, part, node), part.offset, part.width);
	default:
		return REPLAY_NOT_KNOWN;
	}
}

struct replay_value replay_value_of(struct replay *replay, ir_ref node, uint64_t offset,
                                    unsigned width)
{
	return value_of(replay, (struct part){ node, offset, width, 0 });
}

struct replay_value replay_read_at_call(struct replay *replay, const struct replay_call *call,
                                        struct replay_value address, unsigned width)
{
	if (address.base != REPLAY_STACK)
		return replay_read(replay, call->store_count, address, width);
	return replay_value_of(replay,
	                       analysis_frame_at_call(replay->analysis, call->source,
	                                              (int64_t)address.offset, width),
	                       0, width);
}

struct replay_value replay_argument(struct replay *replay, const struct replay_call *call,
                                    struct abi_cursor *cursor, unsigned width, bool is_real)
{
	ir_ref argument = analysis_next_argument(replay->analysis, call->source, cursor,
	                                         is_real ? abi_real(width) : abi_integer(width));

	return replay_value_of(replay, argument, 0, width);
}

struct replay_value replay_pointer_argument(struct replay *replay, const struct replay_call *call,
                                            unsigned position)
{
	struct abi_cursor cursor = { 0 };
	struct replay_value value;

	do
		value = replay_argument(replay, call, &cursor, replay->game->binary->pointer_size,
		                        false);
	while (position--);
	return value;
}

static const struct replay_node *node_of(const struct replay *replay, struct replay_value value)
{
	return value.base >= REPLAY_NODE && !value.offset
	               ? &replay->nodes.items[value.base - REPLAY_NODE]
	               : NULL;
}

const struct replay_call *replay_result_of(const struct replay *replay, struct replay_value value)
{
	const struct replay_node *node = node_of(replay, value);

	return node && node->call != NONE ? &replay->calls.items[node->call] : NULL;
}

const struct replay_value *replay_loaded_from(const struct replay *replay,
                                              struct replay_value value)
{
	const struct replay_node *node = node_of(replay, value);

	return node && node->call == NONE ? &node->address : NULL;
}
