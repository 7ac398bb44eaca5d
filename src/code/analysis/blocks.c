/* Cuts the lifted operations into blocks, and numbers those in reverse postorder. */
#include "code/analysis/builder.h"

#define NOT_VISITED IR_NONE

/* `values` is not in use yet, and holds the block that starts at each operation. */
static uint32_t block_of_label(const struct analysis *an, uint32_t label)
{
	const struct lifted *lifted = &an->lifted;
	uint32_t op = label < lifted->labels.count ? lifted->labels.items[label] : IR_NONE;

	return an->values.items[MINIMUM(op, lifted->ops.count)];
}

/* The last block has no operations. Whatever leads nowhere leads there. */
static void cut(struct analysis *an)
{
	const struct lifted *lifted = &an->lifted;
	uint32_t count = (uint32_t)lifted->ops.count;
	uint32_t *starts = an->values.items;

	memset(starts, 0, (count + 1) * sizeof(*starts));
	for (size_t i = 0; i < lifted->labels.count; i++)
		starts[MINIMUM(lifted->labels.items[i], count)] = 1;
	starts[count] = 1;
	size_t blocks = 2;

	starts[0] = 1;
	for (uint32_t i = 0; i < count; i++) {
		starts[i + 1] |= lifted->ops.items[i].code >= IR_JUMP;
		blocks += starts[i];
	}
	if (!vector_reserve(&an->unordered, blocks) || !vector_reserve(&an->scratch, blocks + 1)) {
		an->steps_left = -1;
		return;
	}
	/* The first block is empty too, so that no loop leads back to the entry. */
	uint32_t *firsts = an->scratch.items;

	firsts[0] = 0;
	/* A branch here could not be predicted. */
	for (uint32_t i = 0, next = 1; i <= count; i++) {
		uint32_t is_start = starts[i];

		firsts[next] = i;
		starts[i] = next;
		next += is_start;
	}
	firsts[blocks] = count;
	for (size_t i = 0; i < blocks; i++)
		an->unordered.items[i] =
			(struct block){ .ops = { firsts[i], firsts[i + 1] - firsts[i] } };
	an->unordered.count = blocks;
}

static void add_edge(struct analysis *an, uint32_t from, uint32_t to)
{
	if (spend(an, 1) &&
	    push_or_stop(an, &an->routine.edges, (struct edge){ .from = from, .to = to }))
		an->unordered.items[from].edges.count++;
}

static void add_edges(struct analysis *an, uint32_t from)
{
	const struct lifted *lifted = &an->lifted;
	struct range ops = an->unordered.items[from].ops;
	const struct ir_op *last = ops.count ? &lifted->ops.items[ops.first + ops.count - 1] : NULL;
	enum ir_code code = last ? last->code : IR_UNKNOWN;

	an->unordered.items[from].edges.first = (uint32_t)an->routine.edges.count;
	if (code == IR_JUMP || code == IR_BRANCH)
		add_edge(an, from, block_of_label(an, (uint32_t)last->number));
	if ((code < IR_JUMP || code == IR_BRANCH) && from + 1 < an->unordered.count)
		add_edge(an, from, from + 1);
	for (uint32_t i = 0; code == IR_SWITCH && i < lifted->lists.items[last->b]; i++)
		add_edge(an, from, block_of_label(an, lifted->lists.items[last->b + 1 + i]));
	for (size_t i = 0; code == IR_JUMP_TO && i < lifted->cases.count && spend(an, 1); i++)
		if (lifted->cases.items[i].site == last->site)
			add_edge(an, from, block_of_label(an, lifted->cases.items[i].label));
}

/*
 * Gives each block that can be reached its place in postorder, as its `value`, and returns how many
 * there are. The first edge of a branch is searched first, which leaves the code's own order alone.
 */
static uint32_t search(struct analysis *an, uint32_t *stack)
{
	struct block *blocks = an->unordered.items;
	uint32_t depth = 0;
	uint32_t done = 0;

	for (size_t i = 0; i < an->unordered.count; i++)
		blocks[i].value = NOT_VISITED;
	stack[depth++] = 0;
	blocks[0].value = 0;
	while (depth) {
		struct block *block = &blocks[stack[depth - 1]];

		if (block->effects.count == block->edges.count) { /* counts the edges searched */
			block->value = done++;
			depth--;
			continue;
		}
		uint32_t next =
			an->routine.edges.items[block->edges.first + block->effects.count++].to;

		if (blocks[next].value == NOT_VISITED) {
			blocks[next].value = 0;
			stack[depth++] = next;
		}
	}
	return done;
}

static void list_entries(struct analysis *an)
{
	struct routine *routine = &an->routine;
	struct block *blocks = routine->blocks.items;
	uint32_t next = 0;

	for (size_t i = 0; i < routine->blocks.count; i++) {
		blocks[i].entries.first = next;
		next += blocks[i].entries.count;
		blocks[i].entries.count = 0;
	}
	routine->entries.count = next;
	for (size_t i = 0; i < routine->blocks.count; i++)
		for (uint32_t n = 0; n < blocks[i].edges.count; n++) {
			struct block *to =
				&blocks[routine->edges.items[blocks[i].edges.first + n].to];

			routine->entries.items[to->entries.first + to->entries.count++] =
				blocks[i].edges.first + n;
		}
}

static void renumber(struct analysis *an, uint32_t count)
{
	struct routine *routine = &an->routine;
	const struct block *old = an->unordered.items;
	struct block *blocks = routine->blocks.items;

	routine->blocks.count = count;
	for (size_t i = 0; i < an->unordered.count; i++)
		if (old[i].value != NOT_VISITED)
			blocks[count - 1 - old[i].value] =
				(struct block){ .ops = old[i].ops, .edges = old[i].edges };
	for (uint32_t from = 0; from < count; from++)
		for (uint32_t n = 0; n < blocks[from].edges.count; n++) {
			struct edge *edge = &routine->edges.items[blocks[from].edges.first + n];

			edge->from = from;
			edge->to = count - 1 - old[edge->to].value;
			blocks[edge->to].entries.count++;
			blocks[edge->to].closes_loop |= edge->to <= from;
		}
	list_entries(an);
}

void blocks_build(struct analysis *an)
{
	struct routine *routine = &an->routine;

	routine->blocks.count = routine->edges.count = an->unordered.count = 0;
	if (vector_reserve(&an->values, an->lifted.ops.count + 1))
		cut(an);
	else
		an->steps_left = -1;
	for (uint32_t i = 0; i < an->unordered.count && an->steps_left >= 0; i++)
		add_edges(an, i);
	blocks_order(an);
}

void blocks_order(struct analysis *an)
{
	struct routine *routine = &an->routine;

	if (an->steps_left < 0 || !vector_reserve(&an->values, an->lifted.ops.count + 1) ||
	    !vector_reserve(&an->scratch, an->unordered.count) ||
	    !vector_reserve(&routine->blocks, an->unordered.count) ||
	    !vector_reserve(&routine->entries, routine->edges.count)) {
		an->steps_left = -1;
		return;
	}
	renumber(an, search(an, an->scratch.items));
}
