/*
 * Straight runs of code are walked lowest address first. A branch saves the known registers for
 * its target, and the first branch to a target decides them: a register that the code there relies
 * on has a right value on every path. Falling through is trusted less, because the call before a
 * label often never returns. What no branch reaches (switch cases, exception handlers) comes last.
 */
#include "code/scan/flow.h"

enum flow_mark {
	MARK_UNSEEN,
	MARK_LABEL,
	MARK_DONE,
};

enum {
	/* A linker helps no branch that is shorter, unless it changes the instruction set. */
	FLOW_VENEER_DISTANCE = 1 << 20,
};

struct flow_label {
	uint32_t offset;
	uint32_t saved;
	uint32_t saved_count;
};

static struct flow_label flow_save(struct flow *flow, size_t offset)
{
	struct scan *scan = flow->scan;
	struct flow_label label = { (uint32_t)offset, (uint32_t)scan->saved.count, 0 };

	if (!flow->known || scan->saved.count > FLOW_SAVED_LIMIT ||
	    !vector_reserve(&scan->saved, scan->saved.count + FLOW_REGISTER_COUNT))
		return label;
	for (uint32_t left = flow->known; left; left &= left - 1) {
		unsigned reg = (unsigned)__builtin_ctz(left);

		scan->saved.items[label.saved + label.saved_count++] =
			(struct flow_saved){ flow->value[reg], flow->origin[reg], (uint8_t)reg,
			                     flow->pointers >> reg & 1 };
	}
	scan->saved.count += label.saved_count;
	return label;
}

static void flow_restore(struct flow *flow, struct flow_label label)
{
	flow_forget(flow, UINT32_MAX);
	for (uint32_t i = 0; i < label.saved_count; i++) {
		const struct flow_saved *saved = &flow->scan->saved.items[label.saved + i];

		flow->known |= FLOW_BIT(saved->reg);
		flow->pointers |= (uint32_t)saved->is_pointer << saved->reg;
		flow->value[saved->reg] = saved->value;
		flow->origin[saved->reg] = saved->origin;
	}
}

/* The labels are a binary heap, lowest offset on top. */
static void flow_push_label(struct scan *scan, struct flow_label label)
{
	if (!vector_push(&scan->labels, label))
		return;
	struct flow_label *heap = scan->labels.items;
	size_t at = scan->labels.count - 1;

	for (; at && heap[(at - 1) / 2].offset > label.offset; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = label;
}

static struct flow_label flow_pop_label(struct scan *scan)
{
	struct flow_label *heap = scan->labels.items;
	size_t count = --scan->labels.count;
	struct flow_label top = heap[0];
	size_t at = 0;

	for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && heap[child + 1].offset < heap[child].offset;
		if (heap[count].offset <= heap[child].offset)
			break;
		heap[at] = heap[child];
	}
	heap[at] = heap[count];
	return top;
}

static void flow_emit_call(struct flow *flow, enum scan_kind kind, uint64_t pointer)
{
	for (unsigned i = 0; i < flow->cpu->argument_count; i++) {
		unsigned reg = flow->cpu->arguments[i];

		if (!((flow->known | flow->loaded) & FLOW_BIT(reg)))
			continue;
		struct scan_event *argument = flow_emit(flow, SCAN_ARGUMENT, flow->value[reg]);

		argument->position = (uint8_t)i;
		argument->loaded = !flow_knows(flow, reg);
	}
	flow_emit(flow, kind, pointer & flow->address_mask);
}

void flow_branch(struct flow *flow, uint64_t pointer)
{
	uint64_t address = pointer & flow->address_mask & ~(uint64_t)(flow->cpu->alignment - 1);
	uint64_t offset = address - flow->body.start;

	if (offset >= flow->body.bytes.size) {
		flow_emit_call(flow, SCAN_TAIL_CALL, pointer);
		return;
	}
	bool is_in_this_run = offset >= flow->run_start && address <= flow->site;

	if (is_in_this_run || flow->scan->marks.items[offset] != MARK_UNSEEN)
		return;
	flow->scan->marks.items[offset] = MARK_LABEL;
	flow_push_label(flow->scan, flow_save(flow, offset));
}

void flow_branch_register(struct flow *flow, unsigned reg)
{
	if (flow_knows(flow, reg) && binary_is_code_pointer(flow->binary, flow->value[reg])) {
		flow_branch(flow, flow->value[reg]);
		return;
	}
	struct flow_label label = flow_save(flow, 0);

	flow->has_hidden_code = flow->has_indirect_jump = true;
	flow->switch_saved = label.saved;
	flow->switch_saved_count = label.saved_count;
}

void flow_call(struct flow *flow, uint64_t pointer)
{
	flow_emit_call(flow, SCAN_CALL, pointer);
	flow_call_register(flow, FLOW_NO_REGISTER);
}

void flow_call_register(struct flow *flow, unsigned reg)
{
	if (flow_knows(flow, reg) && binary_is_code_pointer(flow->binary, flow->value[reg]))
		flow_emit_call(flow, SCAN_CALL, flow->value[reg]);
	flow->has_hidden_code = true; /* it may throw */
	flow_forget(flow, flow->cpu->caller_saved);
}

void flow_data(struct flow *flow, uint64_t address, unsigned size)
{
	uint64_t offset = address - flow->body.start;
	uint8_t *marks = flow->scan->marks.items;

	if (offset >= flow->body.bytes.size || marks[offset] != MARK_UNSEEN)
		return;
	size_t inside = MINIMUM(size, flow->body.bytes.size - offset);

	memset(marks + offset, MARK_DONE, inside);
	scan_add_event(flow->scan, address, SCAN_DATA, inside);
}

/*
 * ARM linkers put veneers and branch islands between functions, and no table marks where they
 * start. A tail call needs an epilogue, so only a case of a switch can look the same.
 */
static bool flow_meets_veneer(const struct flow *flow, bool follows_call)
{
	uint64_t target;

	if (!flow->may_have_ended || flow->cpu->alignment == 1 ||
	    (flow->has_indirect_jump && !follows_call) ||
	    !stubs_follow(flow->binary, flow->site + flow->body.thumb, 0, &target) ||
	    target - flow->body.start < flow->body.bytes.size)
		return false;
	return flow->binary->cpu == CPU_ARM ||
	       target - flow->site + FLOW_VENEER_DISTANCE > 2 * FLOW_VENEER_DISTANCE;
}

static enum flow_result flow_step_warily(struct flow *flow, size_t offset)
{
	flow->may_have_ended = !flow->scan->labels.count && offset >= flow->reached;
	enum flow_result result = flow_meets_veneer(flow, offset != flow->run_start)
	                                  ? FLOW_INVALID
	                                  : flow->cpu->step(flow);

	flow->may_have_ended = false;
	return result;
}

/* Walks from `offset` to a jump, a label, or bytes that were seen. */
static void flow_walk(struct flow *flow, size_t offset, bool is_reached)
{
	uint8_t *marks = flow->scan->marks.items;
	size_t size = flow->body.bytes.size;
	enum flow_result result;

	flow->run_start = offset;
	flow->predicated = 0;
	flow->may_be_data = !is_reached;
	do {
		flow->site = flow->body.start + offset;
		flow->code = (struct span){ flow->body.bytes.data + offset, size - offset };
		flow->length = flow->cpu->alignment;
		result = flow->code.size < flow->length ? FLOW_INVALID
		         : flow->may_be_data            ? flow_step_warily(flow, offset)
		                                        : flow->cpu->step(flow);
		if (result == FLOW_INVALID)
			flow->invalid_at = MINIMUM(flow->invalid_at, offset);
		flow->may_be_data = result == FLOW_CALLED;
		offset += flow->length;
	} while (result <= FLOW_CALLED && offset < size && marks[offset] == MARK_UNSEEN);
	offset = MINIMUM(offset, size);
	memset(marks + flow->run_start, MARK_DONE, offset - flow->run_start);
	flow->reached = MAXIMUM(flow->reached,
	                        result == FLOW_INVALID ? flow->site - flow->body.start : offset);
}

static void flow_walk_labels(struct flow *flow)
{
	while (flow->scan->labels.count) {
		struct flow_label label = flow_pop_label(flow->scan);

		if (flow->scan->marks.items[label.offset] == MARK_DONE)
			continue;
		flow_restore(flow, label);
		flow_walk(flow, label.offset, true);
	}
}

void flow_run(struct scan *scan, const struct binary *binary, struct lift_body body,
              const struct flow_cpu *cpu, const void *decoder)
{
	struct flow flow = {
		.scan = scan,
		.binary = binary,
		.cpu = cpu,
		.decoder = decoder,
		.body = body,
		.address_mask = binary->pointer_size == 4 ? UINT32_MAX : UINT64_MAX,
		.invalid_at = body.bytes.size,
	};

	if (!body.bytes.size || !vector_reserve(&scan->marks, body.bytes.size))
		return;
	memset(scan->marks.items, MARK_UNSEEN, body.bytes.size);
	scan->labels.count = scan->saved.count = 0;
	if (scan->spills.count)
		map_clear(&scan->spills);
	flow_walk(&flow, 0, true);
	flow_walk_labels(&flow);

	for (size_t offset = 0; flow.has_hidden_code && offset < flow.invalid_at;) {
		const uint8_t *gap =
			memchr(scan->marks.items + offset, MARK_UNSEEN, flow.invalid_at - offset);

		if (!gap)
			break;
		offset = (size_t)(gap - scan->marks.items);
		if (offset % cpu->alignment) {
			offset++;
			continue;
		}
		flow_restore(&flow,
		             (struct flow_label){ 0, flow.switch_saved, flow.switch_saved_count });
		flow_walk(&flow, offset, false);
		flow_walk_labels(&flow);
	}
	scan->reached = flow.reached;
}
