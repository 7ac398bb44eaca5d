/*
 * Loads and stores. The frame is followed like a register. A callee that gets the address of a part
 * of it is lent that part's value, and hands back a new one.
 */
#include "code/analysis/builder.h"

#include "game/runtime/usage_slots.h"

enum {
	/* How far past a frame address a callee that is not known is feared to write. */
	DOUBTED_SIZE = 256,
	COPY_SIZE_LIMIT = 4096,
	NO_PLACE_IN_FRAME = 1 << 30,
};

static ir_ref access_add(struct analysis *an, enum ir_code code, uint32_t size, ir_ref address,
                         ir_ref value, const struct memory_place *place)
{
	ir_ref access = node_new(an, code, size, address, value, 0);

	if (access == UNDEFINED || !push_or_stop(an, &an->routine.places, *place))
		return UNDEFINED;
	node_at(an, access)->c = (uint32_t)an->routine.places.count - 1;
	effect_add(an, access);
	return access;
}

static bool frame_offset(const struct analysis *an, const struct memory_place *place, int64_t *ret)
{
	if (place->kind != PLACE_UNKNOWN || node_at(an, place->base)->code != NODE_FRAME)
		return false;
	*ret = (int64_t)(node_at(an, place->base)->number + (uint64_t)place->offset);
	return *ret == (int32_t)*ret;
}

/* The GOT and constants. In WebAssembly nothing tells those from variables. */
static ir_ref load_fixed(struct analysis *an, uint64_t address, uint32_t size)
{
	const struct binary *binary = an->game->binary;
	const struct segment *segment = binary_segment(binary, address);

	if (!segment || binary->cpu == CPU_WASM || size > 2 * sizeof(uint64_t) ||
	    !binary_is_mapped(binary, address, size))
		return IR_NONE;
	uint64_t bits = binary_uint(binary, address, MINIMUM(size, 8));

	if (segment->writable && (size != an->word || !bits || !binary_is_mapped(binary, bits, 1)))
		return IR_NONE;
	/* A word that the loader fills with the address of an import */
	if (size == an->word && callee_import_at(an->game, address))
		return IR_NONE;
	if (size <= 8)
		return make_constant(an, size, bits);
	return make_join(an, make_constant(an, 8, bits),
	                 make_constant(an, size - 8, binary_uint(binary, address + 8, size - 8)));
}

static ir_ref load_plainly(struct analysis *an, ir_ref address, int64_t offset, uint32_t size,
                           const struct memory_place *place)
{
	uint64_t va = (uint64_t)place->offset;
	struct reference slot;
	ir_ref load = IR_NONE;

	if (place->kind == PLACE_GLOBAL) {
		plain_mark(an, MARK_LOAD, va, size);
		if (an->abi.family != ABI_WASM && !usage_slots_find(an->game, va, &slot))
			load = load_fixed(an, va, size);
	}
	if (load == IR_NONE && (load = access_add(an, IR_LOAD, size, address, IR_NONE, place)))
		node_at(an, load)->number = (uint64_t)offset;
	return load;
}

/* For `c ? a : b` of two fields, a compiler chooses between their offsets. Else IR_NONE. */
static ir_ref load_chosen_field(struct analysis *an, const struct memory_place *place,
                                uint32_t size)
{
	if (place->kind < PLACE_OBJECT || place->kind > PLACE_THREAD || place->index == IR_NONE ||
	    fact_here(an, place->base).kind == FACT_BOXED || place->type->code == TYPE_STRING)
		return IR_NONE;
	const struct node *index = node_at(an, place->index);
	const struct node *first = routine_node(&an->routine, index->a);
	const struct node *second = routine_node(&an->routine, index->b);
	int64_t offsets[2] = { place->offset, place->offset };
	ir_ref condition = index->a;

	if (second->code != IR_CONSTANT)
		return IR_NONE;
	if (index->code == IR_SELECT && first->code == IR_CONSTANT) {
		condition = index->c;
		offsets[0] += (int32_t)first->number;
		offsets[1] += (int32_t)second->number;
	} else if (index->code == IR_SHIFT_LEFT && analysis_is_truth(an, condition)) {
		offsets[0] += 1 << second->number % 16;
	} else if (index->code == IR_MULTIPLY && analysis_is_truth(an, condition)) {
		offsets[0] += (int32_t)second->number;
	} else {
		return IR_NONE;
	}
	ir_ref then = memory_load(an, place->base, offsets[0], size);

	return make_select(an, condition, then, memory_load(an, place->base, offsets[1], size));
}

ir_ref memory_load(struct analysis *an, ir_ref address, int64_t offset, uint32_t size)
{
	struct memory_place place = place_along(an, address, offset, an->knowledge);
	struct fact fact = NO_FACT;
	ir_ref known = IR_NONE;
	int64_t in_frame;

	if (frame_offset(an, &place, &in_frame) && place.index == IR_NONE)
		return node_new(an, NODE_LATER, size, an->registers[an->frame], IR_NONE,
		                (uint64_t)in_frame);
	if (an->subject.is_plain)
		return load_plainly(an, address, offset, size, &place);
	if (an->routine.has_handlers && frame_offset(an, &place, &in_frame) &&
	    (known = stacks_top(an, in_frame, size)) != IR_NONE)
		return known;
	known = place.kind == PLACE_UNKNOWN
	                ? merges_read_frames(an, node_at(an, place.base), place.offset, size)
	                : load_chosen_field(an, &place, size);
	if (known != IR_NONE)
		return known;
	if (an->caught && place.kind == PLACE_UNKNOWN && !place.offset && size == an->word &&
	    place.base == node_at(an, an->caught)->a && fact_here(an, an->caught).kind)
		return an->caught;
	if (size == an->word && (place.kind == PLACE_GLOBAL || place.kind == PLACE_UNKNOWN))
		known = metadata_of_slot(an, address, offset, false);
	if (known == IR_NONE && place.kind == PLACE_GLOBAL)
		known = load_fixed(an, (uint64_t)place.offset, size);
	if (known == IR_NONE && (place.kind == PLACE_RUNTIME || place.kind == PLACE_GLOBAL))
		known = metadata_load(an, &place, size, &fact);
	else
		fact = place_content(an->game, &place, size);
	if (known != IR_NONE)
		return known;
	ir_ref load =
		node_with_fact(an, access_add(an, IR_LOAD, size, address, IR_NONE, &place), fact);

	if (load != UNDEFINED)
		node_at(an, load)->number = (uint64_t)offset;
	return load;
}

void memory_store(struct analysis *an, ir_ref address, int64_t offset, ir_ref value)
{
	struct memory_place place = place_along(an, address, offset, an->knowledge);
	int64_t in_frame;
	bool is_in_frame = frame_offset(an, &place, &in_frame);

	an->last_store = make_offset(an, address, offset);
	if (is_in_frame && an->routine.has_handlers &&
	    stacks_push(an, in_frame, place.index, value))
		return;
	if (is_in_frame && place.index == IR_NONE) {
		state_write(an, an->frame, in_frame, value);
		return;
	}
	/* A method notes that it has filled its slots. */
	if (wants_body(an) && place.kind == PLACE_GLOBAL && node_at(an, value)->size == 1)
		return;
	/* References need to know only where a store goes. */
	ir_ref stored = an->depth != ANALYSE_REFERENCES ? state_force(an, value) : UNDEFINED;
	ir_ref store = access_add(an, IR_STORE, node_at(an, value)->size, address, stored, &place);

	if (store != UNDEFINED)
		node_at(an, store)->number = (uint64_t)offset;
	if (is_in_frame)
		memory_expose(an, store, make_frame(an, in_frame), NULL);
}

ir_ref memory_lend(struct analysis *an, ir_ref address, const struct managed_type *type)
{
	const struct node *node = node_at(an, address);
	uint32_t size = managed_size(an->game, type);

	if (!wants_body(an) || !size)
		return address;
	ir_ref value = node->code == NODE_FRAME ? state_force(an, memory_load(an, address, 0, size))
	                                        : merges_read_frames(an, node, 0, size);

	if (value == IR_NONE)
		return address;
	/* The value is that of the edge that was taken, and has no one place to go back to. */
	ir_ref lent = node_new(
		an, NODE_LENT, an->word, value, node->code == NODE_FRAME ? IR_NONE : address,
		node->code == NODE_FRAME ? node->number : NO_PLACE_IN_FRAME + address);

	return node_with_fact(an, lent, fact_of_type(FACT_VALUE, managed_byref(an->game, type)));
}

static void forget_choices(struct analysis *an, const struct node *phi, uint32_t size)
{
	for (uint32_t i = 0; i < routine_list(&an->routine, phi->b).count; i++) {
		ir_ref address = routine_list(&an->routine, phi->b).items[i];

		if (address != IR_NONE)
			state_write(an, an->frame, (int64_t)node_at(an, address)->number,
			            node_new(an, IR_UNKNOWN, size, IR_NONE, IR_NONE, 0));
	}
}

void memory_expose(struct analysis *an, ir_ref call, ir_ref address,
                   const struct managed_type *type)
{
	const struct node *node = node_at(an, address);
	int64_t offset = (int64_t)node->number;
	uint32_t size = managed_size(an->game, type);

	if ((node->code != NODE_FRAME && node->code != NODE_LENT) || offset != (int32_t)offset)
		return;
	if (node->code == NODE_LENT && node->b != IR_NONE)
		forget_choices(an, node_at(an, node->b), size);
	if (size)
		state_write(
			an, an->frame, offset,
			node_with_fact(an,
		                       node_new(an, NODE_RESULT, size, call, IR_NONE, node->number),
		                       fact_inside(an->game, type, 0, size)));
	else
		an->registers[an->frame] = node_new(an, NODE_DOUBT, DOUBTED_SIZE,
		                                    an->registers[an->frame], call, node->number);
}

static bool is_fixed_size(const struct node *size)
{
	return size->code == IR_CONSTANT && size->number && size->number <= COPY_SIZE_LIMIT;
}

bool memory_copy(struct analysis *an, ir_ref to, ir_ref from, ir_ref size)
{
	if (!is_fixed_size(node_at(an, size)))
		return false;
	memory_store(an, to, 0, memory_load(an, from, 0, (uint32_t)node_at(an, size)->number));
	return true;
}

bool memory_fill(struct analysis *an, ir_ref to, ir_ref byte, ir_ref size)
{
	if (!is_fixed_size(node_at(an, size)) || !node_is_number(node_at(an, byte), 0))
		return false;
	/* Zero is the one constant that may be longer than 8 bytes. */
	memory_store(an, to, 0, make_constant(an, (uint32_t)node_at(an, size)->number, 0));
	return true;
}
