/*
 * Paths with and without an exception meet, and a test parts them again: at the end of a `finally`,
 * or after a call that was copied in. Each kind of path gets its own copy of the code in between,
 * in which that test is a constant. No value then mixes the two, and the copy that throws is dead
 * code for the other.
 */
#include "code/analysis/builder.h"
#include "code/ir/evaluate.h"

enum {
	CONDITION_DEPTH_LIMIT = 6,
	SOME_OBJECT = 0x1000, /* stands for an address that is not null */
};

struct parter {
	struct analysis *an;
	uint32_t *copies;   /* by block, as blocks_clone() takes them */
	bool *is_touched;   /* by block: this round has copied it, so its edges are out of date */
	uint32_t meeting;   /* the block where the paths meet */
	uint32_t last;      /* the highest block in `copies` */
	uint32_t leader;    /* the first entry of the kind that is being parted from the rest */
	bool parts_flights; /* this round parts only the paths to a handler from all others */
	bool asks_for_call; /* the meeting starts by asking whether the last call threw */
};

static struct edge *entry_of(const struct analysis *an, uint32_t block, uint32_t position)
{
	const struct routine *routine = &an->routine;

	return &routine->edges
	                .items[routine->entries.items[routine->blocks.items[block].entries.first +
	                                              position]];
}

static bool is_same_kind(const struct parter *p, uint32_t position, uint32_t other_position)
{
	struct unwinding one = unwinding_along(p->an, entry_of(p->an, p->meeting, position));
	struct unwinding other =
		unwinding_along(p->an, entry_of(p->an, p->meeting, other_position));

	/* The clauses of a catch meet at its end, and then ask which of them it was. */
	if (p->asks_for_call || (one.is_catching && one.is_tested && !one.flight) ||
	    (p->parts_flights && one.flight))
		return position == other_position;
	return one.flight == other.flight && one.is_catching == other.is_catching &&
	       one.caught == other.caught;
}

static bool is_parted(const struct parter *p, uint32_t position)
{
	return entry_of(p->an, p->meeting, position)->is_live &&
	       is_same_kind(p, position, p->leader);
}

/* What a node is on the path through the leader. False if that does not decide it. */
static bool evaluate(const struct parter *p, ir_ref ref, unsigned depth, struct ir_number *ret)
{
	const struct node *node = routine_node(&p->an->routine, ref);
	struct ir_number a, b = { 0 };

	*ret = (struct ir_number){ node->number, node->size };
	if (node->size > sizeof(uint64_t) || depth == CONDITION_DEPTH_LIMIT)
		return false;
	if (node->code == IR_CONSTANT)
		return true;
	if (node->code == IR_CALL) {
		ret->bits = SOME_OBJECT;
		return unwinding_is_caught(p->an, ref);
	}
	if (node->code == NODE_PHI && node->block == p->meeting) {
		struct ir_list values = routine_list(&p->an->routine, node->b);

		for (uint32_t i = p->leader; i < values.count; i++)
			if (is_parted(p, i) &&
			    !analysis_is_same(p->an, values.items[i], values.items[p->leader]))
				return false;
		return evaluate(p, values.items[p->leader], depth + 1, ret);
	}
	if (node->code < IR_ADD || (node->code > IR_COMPARE && node->code != IR_EXTEND))
		return false;
	return evaluate(p, node->a, depth + 1, &a) &&
	       (node->b == IR_NONE || evaluate(p, node->b, depth + 1, &b)) &&
	       ir_evaluate(node->code, node->detail, node->size, a, b, &ret->bits);
}

/* The position of the edge that the leader's path takes, or NONE. */
static uint32_t decided_edge(const struct parter *p, const struct block *block)
{
	struct ir_number value;

	if ((block->exit != EXIT_BRANCH && block->exit != EXIT_SWITCH) ||
	    !evaluate(p, block->value, 0, &value))
		return NONE;
	if (block->exit == EXIT_BRANCH)
		return !value.bits;
	return block->first_case ? NONE : (uint32_t)MINIMUM(value.bits, block->edges.count - 1);
}

static bool has_call(const struct analysis *an, const struct block *block)
{
	for (uint32_t i = 0; i < block->ops.count; i++)
		if (an->lifted.ops.items[block->ops.first + i].code == IR_CALL)
			return true;
	return false;
}

/* A `finally` is copied up to its throw. Anything else only until the paths have parted. */
static void choose_blocks(struct parter *p)
{
	struct analysis *an = p->an;
	const struct routine *routine = &an->routine;
	struct unwinding state = unwinding_along(an, entry_of(an, p->meeting, p->leader));
	bool is_finally = state.caught && !state.is_tested;

	p->copies[p->last = p->meeting] = 1;
	for (uint32_t number = p->meeting; number <= p->last && spend(an, 1); number++) {
		const struct block *block = &routine->blocks.items[number];

		if (!p->copies[number] || p->asks_for_call)
			continue;
		uint32_t decided = decided_edge(p, block);

		if (!is_finally && !state.flight && !an->unwindings.items[number].is_catching)
			continue;
		if (!is_finally && decided != NONE)
			continue;
		for (uint32_t i = 0; i < block->edges.count; i++) {
			const struct edge *edge = &routine->edges.items[block->edges.first + i];

			if (!edge->is_live || edge->is_exceptional || edge->to <= number ||
			    (decided != NONE && i != decided) ||
			    (state.flight && has_call(an, &routine->blocks.items[edge->to])))
				continue;
			p->copies[edge->to] = 1;
			p->last = MAXIMUM(p->last, edge->to);
		}
	}
}

static bool part_from_the_rest(struct parter *p)
{
	struct analysis *an = p->an;
	uint32_t entries = an->routine.blocks.items[p->meeting].entries.count;

	choose_blocks(p);
	bool is_parted_now = blocks_clone(an, p->copies, p->meeting, &p->last);

	for (uint32_t i = p->leader; is_parted_now && i < entries; i++)
		if (is_parted(p, i))
			entry_of(an, p->meeting, i)->to = p->copies[p->meeting];
	for (uint32_t number = p->meeting; number <= p->last; number++) {
		p->is_touched[number] |= p->copies[number] != 0;
		p->copies[number] = 0;
	}
	return is_parted_now;
}

static bool asks_for_call(const struct analysis *an, const struct block *block)
{
	for (uint32_t i = 0; i < block->ops.count; i++) {
		enum ir_code code = an->lifted.ops.items[block->ops.first + i].code;

		if (code == IR_THREW || code == IR_CALL)
			return code == IR_THREW;
	}
	return false;
}

static unsigned rank_of(struct unwinding state)
{
	return 4 * (state.flight != FLIGHT_NONE) + state.is_catching + (state.caught != UNDEFINED);
}

/* The calmest kind of path keeps the blocks. */
static bool part_at_meeting(struct parter *p)
{
	struct analysis *an = p->an;
	const struct block *block = &an->routine.blocks.items[p->meeting];
	uint32_t keeper = NONE;
	unsigned lowest = UINT32_MAX;
	bool has_flight = false;
	bool has_parted = false;

	if (block->exit == EXIT_NONE || block->entries.count < 2 || p->is_touched[p->meeting])
		return false;
	for (uint32_t i = 0; i < block->entries.count; i++) {
		const struct edge *edge = entry_of(an, p->meeting, i);

		if (!edge->is_live)
			continue;
		if (p->is_touched[edge->from] || edge->from >= p->meeting)
			return false;
		has_flight |= unwinding_along(an, edge).flight;
		if (rank_of(unwinding_along(an, edge)) < lowest) {
			lowest = rank_of(unwinding_along(an, edge));
			keeper = i;
		}
	}
	p->asks_for_call = asks_for_call(an, block);
	if (keeper == NONE ||
	    p->parts_flights !=
	            (p->asks_for_call ||
	             (has_flight && !unwinding_along(an, entry_of(an, p->meeting, keeper)).flight)))
		return false;
	for (p->leader = 0; p->leader < block->entries.count && spend(an, 1); p->leader++) {
		const struct edge *edge = entry_of(an, p->meeting, p->leader);

		if (edge->is_live && edge->to == p->meeting && !is_same_kind(p, p->leader, keeper))
			has_parted |= part_from_the_rest(p);
	}
	return has_parted;
}

bool paths_part(struct analysis *an)
{
	struct routine *routine = &an->routine;
	struct parter p = { .an = an,
		            .copies = memory_new(uint32_t, routine->blocks.count),
		            .is_touched = memory_new(bool, routine->blocks.count) };
	bool has_parted = false;

	an->unordered.count = 0;
	for (size_t i = 0; i < routine->blocks.count; i++)
		push_or_stop(an, &an->unordered,
		             (struct block){ .ops = routine->blocks.items[i].ops,
		                             .edges = routine->blocks.items[i].edges });
	if (!p.copies || !p.is_touched)
		an->steps_left = -1;
	/* Until those are parted, the way from a `finally` to another handler looks like any jump.
	 */
	for (unsigned pass = 0; pass <= 1 && !has_parted; pass++) {
		p.parts_flights = !pass;
		for (p.meeting = 0; p.meeting < routine->blocks.count && an->steps_left >= 0;
		     p.meeting++)
			has_parted |= part_at_meeting(&p);
	}
	free(p.copies);
	free(p.is_touched);
	if (has_parted)
		blocks_order(an);
	return has_parted;
}
