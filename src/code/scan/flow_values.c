/* What moves, sums and loads do to the registers of code/scan/flow.h. */
#include "code/scan/flow.h"

#define SPILL_OVERWRITTEN (MAP_ABSENT - 1)

void flow_set_constant(struct flow *flow, unsigned reg, uint64_t number)
{
	flow_set(flow, reg, number);
	flow_emit(flow, SCAN_CONSTANT, flow->value[reg]);
}

void flow_set_address(struct flow *flow, unsigned reg, uint64_t address)
{
	size_t before = flow->scan->events.count;

	flow_set_base(flow, reg, address);
	flow_emit(flow, SCAN_ADDRESS, flow->value[reg]);
	if (flow->scan->events.count > before)
		flow->origin[reg] = (uint32_t)before + 1;
}

void flow_copy(struct flow *flow, unsigned reg, unsigned source)
{
	uint32_t bit = FLOW_BIT(reg) & ~FLOW_BIT(FLOW_NO_REGISTER);

	flow->known = (flow->known & ~bit) | (flow->known & FLOW_BIT(source) ? bit : 0);
	flow->pointers = (flow->pointers & ~bit) | (flow->pointers & FLOW_BIT(source) ? bit : 0);
	flow->loaded = (flow->loaded & ~bit) | (flow->loaded & FLOW_BIT(source) ? bit : 0);
	flow->value[reg] = flow->value[source];
	flow->origin[reg] = flow->origin[source];
}

/*
 * Compilers reach neighbouring globals from one register. Its own value then says nothing about
 * the global that happens to come first.
 */
static uint64_t flow_offset(struct flow *flow, unsigned base, uint64_t offset)
{
	if (offset && flow->pointers & FLOW_BIT(base) && flow->origin[base])
		flow->scan->events.items[flow->origin[base] - 1].kind = SCAN_CONSTANT;
	return (flow->value[base] + offset) & flow->address_mask;
}

void flow_add(struct flow *flow, unsigned reg, unsigned source, uint64_t addend)
{
	if (!flow_knows(flow, source))
		flow_forget(flow, FLOW_BIT(reg));
	else if (flow->pointers & FLOW_BIT(source))
		flow_set_address(flow, reg, flow_offset(flow, source, addend));
	else
		flow_set(flow, reg, flow->value[source] + addend);
}

void flow_add_register(struct flow *flow, unsigned reg, unsigned source, unsigned other)
{
	if (!flow_knows(flow, source) || !flow_knows(flow, other))
		flow_forget(flow, FLOW_BIT(reg));
	else if (flow->pointers & FLOW_BIT(source))
		flow_add(flow, reg, source, flow->value[other]);
	else
		flow_add(flow, reg, other, flow->value[source]);
}

void flow_load(struct flow *flow, unsigned reg, uint64_t address, unsigned width)
{
	const struct binary *binary = flow->binary;

	address &= flow->address_mask;
	flow_emit(flow, SCAN_LOAD, address)->width = (uint8_t)width;
	uint64_t stored = width == binary->pointer_size ? binary_word(binary, address) : 0;

	if (stored && binary_is_mapped(binary, stored, 1)) {
		flow_set_address(flow, reg, stored);
		return;
	}
	flow_forget(flow, FLOW_BIT(reg));
	flow->loaded |= FLOW_BIT(reg) & ~FLOW_BIT(FLOW_NO_REGISTER);
	flow->value[reg] = address;
}

static bool flow_is_frame(const struct flow *flow, unsigned base)
{
	return flow->cpu->frame_registers & FLOW_BIT(base) && !flow_knows(flow, base);
}

static uint64_t flow_frame_place(unsigned base, uint64_t offset)
{
	return (uint64_t)base << 32 | (uint32_t)offset;
}

void flow_store(struct flow *flow, unsigned reg, unsigned base, uint64_t offset)
{
	struct scan *scan = flow->scan;
	uint64_t place = flow_frame_place(base, offset);
	bool is_kept = flow->pointers & FLOW_BIT(reg) && scan->saved.count < FLOW_SAVED_LIMIT;

	if (!flow_is_frame(flow, base) ||
	    (!is_kept && (!scan->spills.count || map_get(&scan->spills, place) == MAP_ABSENT)))
		return;
	uint32_t *row = map_slot(&scan->spills, place);

	is_kept = is_kept &&
	          vector_push(&scan->saved, (struct flow_saved){ .value = flow->value[reg],
	                                                         .origin = flow->origin[reg] });
	if (row)
		*row = is_kept ? (uint32_t)scan->saved.count - 1 : SPILL_OVERWRITTEN;
}

static void flow_reload(struct flow *flow, unsigned reg, unsigned base, uint64_t offset)
{
	const struct scan *scan = flow->scan;
	uint32_t row = map_get(&scan->spills, flow_frame_place(base, offset));

	flow_forget(flow, FLOW_BIT(reg));
	if (row >= SPILL_OVERWRITTEN)
		return;
	flow_set_base(flow, reg, scan->saved.items[row].value);
	flow->origin[reg] = scan->saved.items[row].origin;
}

void flow_load_offset(struct flow *flow, unsigned reg, unsigned base, uint64_t offset,
                      unsigned width)
{
	if (flow_knows(flow, base))
		flow_load(flow, reg, flow_offset(flow, base, offset), width);
	else if (flow->scan->spills.count && flow_is_frame(flow, base) &&
	         width == flow->binary->pointer_size)
		flow_reload(flow, reg, base, offset);
	else
		flow_forget(flow, FLOW_BIT(reg));
}

void flow_load_indexed(struct flow *flow, unsigned reg, unsigned base, unsigned index,
                       unsigned width)
{
	if (!flow_knows(flow, base) || !flow_knows(flow, index))
		flow_forget(flow, FLOW_BIT(reg));
	else if (flow->pointers & FLOW_BIT(base))
		flow_load_offset(flow, reg, base, flow->value[index], width);
	else
		flow_load_offset(flow, reg, index, flow->value[base], width);
}

void flow_load_literal(struct flow *flow, unsigned reg, uint64_t address, unsigned width)
{
	address &= flow->address_mask;
	flow_data(flow, address, width);
	if (reg != FLOW_NO_REGISTER && binary_is_mapped(flow->binary, address, width))
		flow_set_constant(flow, reg, binary_uint(flow->binary, address, width));
	else
		flow_forget(flow, FLOW_BIT(reg));
}

void flow_insert(struct flow *flow, unsigned reg, uint64_t bits, unsigned shift)
{
	if (flow_knows(flow, reg))
		flow_set_constant(flow, reg,
		                  (flow->value[reg] & ~((uint64_t)0xffff << shift)) |
		                          bits << shift);
	else
		flow_forget(flow, FLOW_BIT(reg));
}
