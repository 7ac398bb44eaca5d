/*
 * Where paths meet, a read looks at the same bytes along each edge, and makes a phi if they differ.
 * So a phi has the width that its users ask for, be that a float in a vector register or a whole
 * struct in the frame.
 *
 * At the head of a loop the edges that close it are not walked yet. An address or a constant of the
 * runtime is then taken to be kept, and anything else gets a phi with the type that it enters with.
 * Both guesses are checked after the walk.
 */
#include "code/analysis/state.h"

enum {
	/* From this walk on nothing more is guessed, so that it is the last. */
	CAUTIOUS_WALK = 6,
	LOWEST_ADDRESS = 1024,
	FEW_EDGES = 8,
	SAMENESS_DEPTH = 4,
};

static uint64_t bytes_key(uint32_t state, int64_t offset, uint32_t size)
{
	return hash_spread(hash_spread((uint64_t)offset) + size) ^ state;
}

static struct loop_hint hint_of(const struct analysis *an, uint64_t key)
{
	uint32_t row = an->hints.count ? map_get(&an->hint_rows, key) : MAP_ABSENT;

	if (an->walk_count >= CAUTIOUS_WALK)
		return (struct loop_hint){ .behaviour = LOOP_CHANGES, .has_fact = true };
	return row == MAP_ABSENT ? (struct loop_hint){ 0 } : an->hints.items[row];
}

static void hint_set(struct analysis *an, uint64_t key, struct loop_hint hint)
{
	uint32_t *row = map_slot(&an->hint_rows, key);

	an->must_walk_again = true;
	if (row && *row != MAP_ABSENT)
		an->hints.items[*row] = hint;
	else if (row && push_or_stop(an, &an->hints, hint))
		*row = (uint32_t)an->hints.count - 1;
	else
		an->steps_left = -1;
}

void merges_expect_kept(struct analysis *an, const struct node *phi)
{
	uint64_t key = bytes_key(phi->c, (int64_t)phi->number, phi->size);

	if (an->routine.blocks.items[phi->block].closes_loop && phi->c != IR_NONE &&
	    hint_of(an, key).behaviour == LOOP_UNTRIED)
		hint_set(an, key, (struct loop_hint){ .behaviour = LOOP_KEEPS });
}

static bool is_same(const struct analysis *an, ir_ref one, ir_ref other, unsigned depth)
{
	const struct node *a = node_at(an, one);
	const struct node *b = node_at(an, other);

	if (one == other)
		return true;
	if (a->code != b->code || a->size != b->size || a->number != b->number || !depth)
		return false;
	switch (a->code) {
	case IR_CONSTANT:
	case NODE_FRAME:
	case NODE_LITERAL:
		return true;
	case NODE_METADATA:
		return fact_equal(a->fact, b->fact);
	case IR_SLICE:
	case IR_EXTEND:
		return a->detail == b->detail && is_same(an, a->a, b->a, depth - 1);
	case IR_JOIN:
	case IR_ADD:
		return is_same(an, a->a, b->a, depth - 1) && is_same(an, a->b, b->b, depth - 1);
	default:
		return false;
	}
}

bool analysis_is_same(const struct analysis *an, ir_ref one, ir_ref other)
{
	return is_same(an, one, other, SAMENESS_DEPTH);
}

/* The one value that the edges bring, UNDEFINED if they bring none, or IR_NONE if several. */
static ir_ref only_value(const struct analysis *an, const ir_ref *values, uint32_t count)
{
	ir_ref only = UNDEFINED;

	for (uint32_t i = 0; i < count; i++) {
		if (values[i] == IR_NONE || node_at(an, values[i])->code == NODE_UNDEFINED)
			continue;
		if (only != UNDEFINED && !analysis_is_same(an, only, values[i]))
			return IR_NONE;
		only = only == UNDEFINED ? values[i] : only;
	}
	return only;
}

/* False if every value is null or undefined. */
static bool phi_fact(struct analysis *an, const struct block *block, const ir_ref *values,
                     struct fact *ret)
{
	bool has_fact = false;

	*ret = NO_FACT;
	for (uint32_t i = 0; i < block->entries.count && (!has_fact || ret->kind); i++) {
		struct fact fact;

		if (values[i] == IR_NONE ||
		    !fact_for_merge(an, values[i], entry_edge(an, block, i)->knowledge, &fact))
			continue;
		*ret = has_fact ? fact_common(an, *ret, fact) : fact;
		has_fact = true;
	}
	return has_fact;
}

/* Microsoft's compiler keeps the image's base in a register, for its jump tables. */
bool value_is_fixed_address(const struct analysis *an, const struct node *value)
{
	return value->code == NODE_FRAME || value->code == NODE_METADATA ||
	       value->code == NODE_LITERAL ||
	       (value->code == IR_CONSTANT && value->size == an->word &&
	        value->number >= LOWEST_ADDRESS &&
	        (binary_is_mapped(an->game->binary, value->number, 1) ||
	         value->number == an->game->binary->base));
}

/* Interfaces are taken to be none, so a search that tests only at its head changes nothing. */
static bool is_idle_search(const struct analysis *an, const struct block *loop)
{
	return entry_edge(an, loop, 0)->from == an->search_block;
}

static const struct edge *only_entry(const struct analysis *an, const struct block *block)
{
	const struct edge *only = NULL;

	for (uint32_t i = 0; i < block->entries.count && block->entries.count <= FEW_EDGES; i++) {
		if (!entry_edge(an, block, i)->is_live)
			continue;
		if (only)
			return NULL;
		only = entry_edge(an, block, i);
	}
	return only;
}

/* The edge out of a branch from which this one is reached, with nothing done on the way; or NULL.
 */
static const struct edge *edge_from_branch(const struct analysis *an, const struct edge *edge)
{
	for (unsigned hops = 0; hops < FEW_EDGES; hops++) {
		const struct block *from = &an->routine.blocks.items[edge->from];

		if (from->exit == EXIT_BRANCH)
			return edge;
		if (from->exit != EXIT_JUMP || from->effects.count || from->closes_loop ||
		    !(edge = only_entry(an, from)))
			break;
	}
	return NULL;
}

/* Code that is not optimised branches to turn a condition into 1 or 0. IR_NONE for any other merge.
 */
static ir_ref merge_as_truth(struct analysis *an, const struct block *block, const ir_ref *values)
{
	const struct edge *sides[2] = { NULL, NULL };

	for (uint32_t i = 0; i < block->entries.count; i++) {
		const struct node *value = routine_node(&an->routine, values[i]);

		if (values[i] == IR_NONE)
			continue;
		if (value->code != IR_CONSTANT || value->number > 1 || sides[value->number])
			return IR_NONE;
		sides[value->number] = edge_from_branch(an, entry_edge(an, block, i));
		if (!sides[value->number])
			return IR_NONE;
	}
	if (!sides[0] || !sides[1] || sides[0]->from != sides[1]->from)
		return IR_NONE;
	ir_ref condition = an->routine.blocks.items[sides[0]->from].value;

	return sides[1] < sides[0] ? condition : make_not(an, condition);
}

static ir_ref merge_values(struct analysis *an, struct loop_guess bytes, const ir_ref *values)
{
	uint32_t number = bytes.state / state_width(an);
	const struct block *block = &an->routine.blocks.items[number];
	ir_ref only = only_value(an, values, block->entries.count);
	struct loop_hint hint = { 0 };
	struct fact fact;

	ir_ref truth =
		only == IR_NONE && !block->closes_loop && bytes.size <= 8 && !an->subject.is_plain
			? merge_as_truth(an, block, values)
			: IR_NONE;

	if (truth != IR_NONE)
		return make_extend(an, truth, bytes.size, false);
	if (block->closes_loop)
		hint = hint_of(an, bytes_key(bytes.state, bytes.offset, bytes.size));
	bytes.is_phi =
		only == IR_NONE || hint.behaviour == LOOP_CHANGES ||
		(block->closes_loop && hint.behaviour == LOOP_UNTRIED &&
	         !value_is_fixed_address(an, node_at(an, only)) && !is_idle_search(an, block));
	bytes.value = only == UNDEFINED ? make_undefined(an, bytes.size) : only;
	if (bytes.is_phi) {
		phi_fact(an, block, values, &fact);
		bytes.value = node_new(an, NODE_PHI, bytes.size, IR_NONE,
		                       list_new(an, values, block->entries.count),
		                       (uint64_t)bytes.offset);
		if (an->steps_left < 0)
			return UNDEFINED;
		node_at(an, bytes.value)->block = number;
		node_at(an, bytes.value)->c = bytes.state;
		node_at(an, bytes.value)->fact = hint.has_fact ? hint.fact : fact;
	}
	if (block->closes_loop)
		push_or_stop(an, &an->guesses, bytes);
	return bytes.value;
}

/* Reads the bytes along each live edge that closes a loop, or along each that does not. */
static ir_ref read_edge(struct analysis *an, struct loop_guess bytes, uint32_t position,
                        bool closing, unsigned depth)
{
	uint32_t number = bytes.state / state_width(an);
	const struct edge *edge = entry_edge(an, &an->routine.blocks.items[number], position);

	if (!edge->is_live || (edge->from >= number) != closing)
		return IR_NONE;
	return state_read_at_depth(an, states_of(an, edge->from)[bytes.state % state_width(an)],
	                           bytes.offset, bytes.size, depth + 1);
}

ir_ref merges_read(struct analysis *an, struct loop_guess bytes, unsigned depth)
{
	uint32_t number = bytes.state / state_width(an);
	uint32_t count = an->routine.blocks.items[number].entries.count;
	uint32_t *chain = &an->merge_chains.items[(size_t)number * MERGE_CHAINS +
	                                          (bytes.state + (uint64_t)bytes.offset / 4 +
	                                           (uint64_t)bytes.offset / 64) %
	                                                  MERGE_CHAINS];
	ir_ref few[FEW_EDGES] = { 0 };

	for (uint32_t link = *chain; link && spend(an, 1);) {
		const struct merge *known = &an->merges.items[link - 1];

		if (known->state == bytes.state && known->offset == bytes.offset &&
		    known->size == bytes.size)
			return known->value;
		link = known->next;
	}
	ir_ref *values = count <= FEW_EDGES ? few : memory_new(ir_ref, count);

	if (!values || !spend(an, count)) {
		an->steps_left = -1;
		count = 0;
	}
	for (uint32_t i = 0; i < count; i++)
		values[i] = read_edge(an, bytes, i, false, depth);
	ir_ref value = count ? merge_values(an, bytes, values) : UNDEFINED;
	if (values != few)
		free(values);
	if (push_or_stop(an, &an->merges,
	                 (struct merge){ bytes.offset, bytes.state, bytes.size, value, *chain }))
		*chain = (uint32_t)an->merges.count;
	return value;
}

static void complete_phi(struct analysis *an, struct loop_guess guess)
{
	const struct node *phi = node_at(an, guess.value);
	uint32_t count = an->routine.blocks.items[phi->block].entries.count;

	for (uint32_t i = 0; i < count && an->steps_left >= 0; i++) {
		ir_ref value = read_edge(an, guess, i, true, 0);

		if (value != IR_NONE)
			an->routine.lists.items[phi->b + 1 + i] = value;
	}
}

/* A value that comes round a loop within this one is a phi of nothing but itself. */
static bool is_kept(struct analysis *an, ir_ref value, ir_ref kept, ir_ref path[FEW_EDGES],
                    unsigned depth)
{
	const struct node *node = node_at(an, value);

	if (node->code == NODE_UNDEFINED || analysis_is_same(an, value, kept))
		return true;
	for (unsigned i = 0; i < depth; i++)
		if (path[i] == value)
			return true;
	if (node->code != NODE_PHI || depth == FEW_EDGES)
		return false;
	struct ir_list values = routine_list(&an->routine, node->b);

	path[depth] = value;
	for (uint32_t i = 0; i < values.count; i++)
		if (!spend(an, 1) || (values.items[i] != IR_NONE &&
		                      !is_kept(an, values.items[i], kept, path, depth + 1)))
			return false;
	return true;
}

/* Only addresses lead to anything; a number's type may be lost without harm. */
static bool fact_matters(struct fact fact)
{
	return fact.kind > FACT_VALUE ||
	       (fact.kind == FACT_VALUE && fact.type->form != HELD_INTEGER &&
	        fact.type->form != HELD_REAL);
}

static void check_phi(struct analysis *an, struct loop_guess guess, uint64_t key)
{
	struct node *phi = node_at(an, guess.value);
	const struct block *block = &an->routine.blocks.items[phi->block];
	struct ir_list values = routine_list(&an->routine, phi->b);
	struct loop_hint hint = hint_of(an, key);
	ir_ref path[FEW_EDGES];
	struct fact fact;

	if (wants_body(an) && hint.behaviour == LOOP_UNTRIED && values.items[0] != IR_NONE &&
	    is_kept(an, guess.value, values.items[0], path, 0)) {
		hint_set(an, key, (struct loop_hint){ .behaviour = LOOP_KEEPS });
		return;
	}
	/* A phi without a fact may come round the loop, and must not hide what the others have. */
	ir_ref own = phi->fact.kind || hint.has_fact ? IR_NONE : guess.value;
	bool has_fact;

	if (own != IR_NONE)
		phi->code = NODE_UNDEFINED;
	has_fact = phi_fact(an, block, values.items, &fact);
	phi->code = NODE_PHI;
	if (has_fact && hint.has_fact)
		fact = fact_common(an, fact, hint.fact);
	if (!has_fact || fact_equal(fact, phi->fact))
		return;
	hint.has_fact = true;
	hint.fact = fact;
	if (fact_matters(fact) || fact_matters(phi->fact))
		hint_set(an, key, hint);
	phi->fact = fact;
}

ir_ref analysis_slice(struct analysis *an, ir_ref node, uint32_t offset, uint32_t size)
{
	size_t first = an->guesses.count;

	an->walk_count = CAUTIOUS_WALK; /* no walk follows that could mend a guess */
	ir_ref slice = make_slice(an, node, offset, size);

	for (size_t i = first; i < an->guesses.count && an->steps_left >= 0; i++)
		complete_phi(an, an->guesses.items[i]);
	return slice;
}

ir_ref analysis_join(struct analysis *an, ir_ref low, ir_ref high)
{
	return make_join(an, low, high);
}

bool analysis_is_within_budget(const struct analysis *an)
{
	return an->steps_left >= 0;
}

void state_close_loops(struct analysis *an)
{
	for (size_t i = 0; i < an->guesses.count && an->steps_left >= 0; i++) {
		struct loop_guess guess = an->guesses.items[i];
		uint32_t count =
			an->routine.blocks.items[guess.state / state_width(an)].entries.count;

		if (guess.is_phi) {
			complete_phi(an, guess);
			continue;
		}
		for (uint32_t n = 0; n < count; n++) {
			ir_ref value = read_edge(an, guess, n, true, 0);

			if (value != IR_NONE && node_at(an, value)->code != NODE_UNDEFINED &&
			    !analysis_is_same(an, value, guess.value))
				hint_set(an, bytes_key(guess.state, guess.offset, guess.size),
				         (struct loop_hint){ .behaviour = LOOP_CHANGES });
		}
	}
	for (size_t i = 0; i < an->guesses.count && an->steps_left >= 0; i++) {
		struct loop_guess guess = an->guesses.items[i];

		if (guess.is_phi && an->walk_count < CAUTIOUS_WALK)
			check_phi(an, guess, bytes_key(guess.state, guess.offset, guess.size));
	}
}

/* The content of the frame, less this block's last writes to other bytes. */
static ir_ref last_write(struct analysis *an, int64_t offset, uint32_t size)
{
	ir_ref content = an->registers[an->frame];

	while (!(content & STATE_MERGED) && spend(an, 1)) {
		const struct node *write = node_at(an, content);
		int64_t at = (int64_t)write->number;

		if (write->code != NODE_OVERWRITE || write->block != an->block ||
		    (offset < at + write->size && at < offset + size))
			break;
		content = write->a;
	}
	return content;
}

ir_ref merges_read_frames(struct analysis *an, const struct node *phi, int64_t offset,
                          uint32_t size)
{
	const struct block *block = &an->routine.blocks.items[phi->block];
	ir_ref values[FEW_EDGES] = { 0 };

	if (phi->code != NODE_PHI || block->closes_loop || block->entries.count > FEW_EDGES)
		return IR_NONE;
	for (uint32_t i = 0; i < block->entries.count; i++) {
		ir_ref address = routine_list(&an->routine, phi->b).items[i];
		ir_ref left = states_of(an, entry_edge(an, block, i)->from)[an->frame];

		values[i] = address;
		if (address == IR_NONE)
			continue;
		if (node_at(an, address)->code != NODE_FRAME)
			return IR_NONE;
		int64_t at = (int64_t)node_at(an, address)->number + offset;
		ir_ref frame = last_write(an, at, size);

		/* Those bytes must not have been written since the paths met. */
		if (frame != left &&
		    frame != (STATE_MERGED | (phi->block * state_width(an) + an->frame)))
			return IR_NONE;
		values[i] = state_read(an, left, at, size);
	}
	return make_phi_like(an, phi, values, size);
}

ir_ref make_phi_like(struct analysis *an, const struct node *model, const ir_ref *values,
                     uint32_t size)
{
	const struct block *block = &an->routine.blocks.items[model->block];
	ir_ref only = only_value(an, values, block->entries.count);
	struct fact fact;

	if (only != IR_NONE)
		return only == UNDEFINED ? make_undefined(an, size) : only;
	phi_fact(an, block, values, &fact);
	ir_ref phi = node_new(an, NODE_PHI, size, IR_NONE,
	                      list_new(an, values, block->entries.count), 0);

	if (an->steps_left < 0)
		return UNDEFINED;
	node_at(an, phi)->block = model->block;
	return node_with_fact(an, phi, fact);
}
