#include "code/cpu/native.h"

#include "code/cpu/handlers.h"
#include "config.h"

/* What `marks` says of a byte of code. Below MARK_LABEL is 1 + the instruction's first operation.
 */
#define MARK_UNSEEN 0
#define MARK_LABEL 0x80000000U /* plus the label that leads here */
#define MARK_DATA UINT32_MAX

static uint32_t *mark_at(const struct native *n, uint64_t offset)
{
	return &n->e.out->marks.items[n->walk->marks + offset];
}

/* False for a pointer that leaves the body, or changes the instruction set. */
static bool offset_within(const struct native *n, uint64_t target, uint64_t *ret)
{
	bool thumb = n->e.binary->cpu == CPU_ARM && target & 1;

	if (!n->walk)
		return false;
	*ret = target - thumb - n->walk->body.start;
	return thumb == n->walk->body.thumb && *ret < n->walk->body.bytes.size &&
	       *mark_at(n, *ret) != MARK_DATA;
}

static uint32_t label_at(struct native *n, uint64_t offset)
{
	struct lifted *out = n->e.out;
	uint32_t mark = *mark_at(n, offset);

	if (mark >= MARK_LABEL)
		return mark - MARK_LABEL;
	uint32_t label = emit_new_label(&n->e);

	if (out->is_cut)
		return label;
	if (mark == MARK_UNSEEN)
		out->is_cut |= !vector_push(&out->work, offset);
	else
		out->labels.items[label] = mark - 1;
	*mark_at(n, offset) = MARK_LABEL + label;
	return label;
}

uint32_t walk_label(struct native *n, uint64_t address)
{
	uint64_t offset;

	if (!offset_within(n, address + n->walk->body.thumb, &offset))
		return IR_NONE;
	return label_at(n, offset);
}

static bool is_copy_that_returns(const struct native *n)
{
	return n->walk && n->walk->return_label != IR_NONE;
}

void native_return(struct native *n, ir_ref address, unsigned popped)
{
	if (is_copy_that_returns(n))
		emit_jump(&n->e, n->walk->return_label);
	else
		emit(&n->e, IR_RETURN, 0, 0, address, IR_NONE, popped);
}

/* A tail call of a copy is a plain call of the function. */
static void call_and_return(struct native *n, ir_ref target)
{
	emit(&n->e, IR_CALL, 0, is_copy_that_returns(n) ? 0 : IR_CALL_TAIL, target, IR_NONE, 0);
	if (is_copy_that_returns(n))
		handlers_follow_call(n, HANDLERS_NO_RETURN_ADDRESS);
	native_return(n, IR_NONE, 0);
}

/* False if the call is still to be made. */
static bool call_as_advised(struct native *n, uint64_t target, uint64_t next, bool is_tail)
{
	struct native_walk copy = { .kind = WALK_COPY, .frame = IR_NONE };
	enum lift_treatment treatment =
		n->walk ? emit_treatment(&n->e, target, &copy.body) : LIFT_CALL;

	if (treatment == LIFT_CALL_FOR_GOOD) {
		native_call_to(n, emit_constant(&n->e, n->e.binary->pointer_size, target), next);
		emit_trap(&n->e, IR_TRAP_INSTRUCTION);
		return true;
	}
	if (treatment == LIFT_CALL || n->walk->depth == LIFT_COPY_DEPTH)
		return false;
	copy.function = n->walk->function;
	copy.depth = n->walk->depth + 1;
	copy.funclet_depth = n->walk->funclet_depth;
	if (is_tail) {
		copy.return_label = n->walk->return_label;
		copy.escape = n->walk->escape;
		walk_body(&n->e, &copy);
		return true;
	}
	copy.return_label = emit_new_label(&n->e);
	handlers_walk_copy(n, &copy, next);
	emit_place(&n->e, copy.return_label);
	return true;
}

void native_jump(struct native *n, uint64_t target)
{
	uint64_t offset;

	if (offset_within(n, target, &offset))
		emit_jump(&n->e, label_at(n, offset));
	else if (!call_as_advised(n, target, HANDLERS_NO_RETURN_ADDRESS, true))
		call_and_return(n, emit_constant(&n->e, n->e.binary->pointer_size, target));
}

void native_branch(struct native *n, ir_ref condition, uint64_t target)
{
	uint64_t offset;

	if (offset_within(n, target, &offset)) {
		emit_branch(&n->e, condition, label_at(n, offset));
		return;
	}
	uint32_t not_taken = emit_new_label(&n->e);
	ir_ref zero = emit_constant(&n->e, emit_size_of(&n->e, condition), 0);

	emit_branch(&n->e, emit_compare(&n->e, IR_EQUAL, condition, zero), not_taken);
	native_jump(n, target);
	emit_place(&n->e, not_taken);
}

void native_jump_to(struct native *n, ir_ref target)
{
	struct lifted *out = n->e.out;
	uint64_t offset;

	if (n->walk && (n->walk->depth || n->walk->kind == WALK_CLEAN_UP)) {
		call_and_return(n, target);
		return;
	}
	for (size_t i = 0; n->walk && i < out->cases.count; i++) {
		struct lift_case *item = &out->cases.items[i];

		if (item->site == n->e.site &&
		    offset_within(n, item->address + n->walk->body.thumb, &offset))
			item->label = label_at(n, offset);
	}
	emit(&n->e, IR_JUMP_TO, 0, 0, target, IR_NONE, 0);
}

void native_call_to(struct native *n, ir_ref target, uint64_t next)
{
	emit(&n->e, IR_CALL, 0, 0, target, IR_NONE, 0);
	if (n->walk)
		handlers_follow_call(n, next);
}

void native_call(struct native *n, uint64_t target, uint64_t next)
{
	if (!call_as_advised(n, target, next, false))
		native_call_to(n, emit_constant(&n->e, n->e.binary->pointer_size, target), next);
}

static void note_data(struct native *n, uint64_t offset, unsigned size)
{
	struct lifted *out = n->e.out;

	if (offset >= n->walk->body.bytes.size || *mark_at(n, offset) != MARK_UNSEEN)
		return;
	size = (unsigned)MINIMUM(size, n->walk->body.bytes.size - offset);
	for (unsigned i = 0; i < size; i++)
		if (*mark_at(n, offset + i) == MARK_UNSEEN)
			*mark_at(n, offset + i) = MARK_DATA;
	if (n->walk->kind != WALK_FUNCTION)
		return;
	out->is_cut |= !vector_push(&out->data, offset << 32 | size);
	out->reached = MAXIMUM(out->reached, offset + size);
}

ir_ref native_literal(struct native *n, uint64_t address, unsigned size)
{
	const struct binary *binary = n->e.binary;
	const struct segment *segment = binary_segment(binary, address);

	if (n->walk)
		note_data(n, address - n->walk->body.start, size);
	if (size <= 8 && segment && segment->executable && binary_is_mapped(binary, address, size))
		return emit_constant(&n->e, size, binary_uint(binary, address, size));
	return emit_load(&n->e, emit_constant(&n->e, binary->pointer_size, address), 0, size);
}

static native_step *step_for(const struct binary *binary, bool thumb)
{
	if (binary->cpu == CPU_ARM64)
		return arm64_step;
	if (binary->cpu == CPU_ARM)
		return thumb ? thumb_step : arm_step;
#ifdef HAVE_ZYDIS
	if (binary->cpu == CPU_X86 || binary->cpu == CPU_X86_64)
		return x86_step;
#endif
	return NULL;
}

/* Whether the instruction that was just lifted can go on to the next. */
static bool goes_on(const struct lifted *out, size_t first_op, size_t first_label)
{
	if (out->ops.count == first_op)
		return true;
	enum ir_code last = out->ops.items[out->ops.count - 1].code;

	if (last < IR_JUMP || last == IR_BRANCH)
		return true;
	for (size_t label = first_label; label < out->labels.count; label++)
		if (out->labels.items[label] == out->ops.count)
			return true;
	return false;
}

static bool is_lifted(const struct native *n, uint64_t offset)
{
	uint32_t mark = *mark_at(n, offset);

	return mark < MARK_LABEL ? mark != MARK_UNSEEN
	                         : n->e.out->labels.items[mark - MARK_LABEL] != IR_NONE;
}

/* Lifts from `offset` on, up to an instruction that leaves or one that is lifted already. */
static void walk_run(struct native *n, native_step *step, uint64_t offset)
{
	struct lifted *out = n->e.out;
	struct lift_body body = n->walk->body;

	n->carried = 0;
	while (!out->is_cut) {
		size_t first_op = out->ops.count;
		size_t first_label = out->labels.count;

		if (offset >= body.bytes.size || *mark_at(n, offset) == MARK_DATA)
			break;
		if (is_lifted(n, offset)) {
			emit_jump(&n->e, label_at(n, offset));
			return;
		}
		if (*mark_at(n, offset) == MARK_UNSEEN)
			*mark_at(n, offset) = (uint32_t)first_op + 1;
		else
			emit_place(&n->e, *mark_at(n, offset) - MARK_LABEL);
		n->address = body.start + offset;
		walk_set_site(n, n->address);
		n->code = span_from(body.bytes, offset);
		n->e.met_unknown = false;
		unsigned length = step(n);

		if (!length)
			break;
		offset += length;
		if (!n->walk->depth) {
			out->instruction_count++;
			out->unknown_count += n->e.met_unknown;
		}
		if (n->walk->kind == WALK_FUNCTION)
			out->reached = MAXIMUM(out->reached, offset);
		if (!goes_on(out, first_op, first_label))
			return;
	}
	emit_trap(&n->e, IR_TRAP_LOST);
}

void walk_body(struct emitter *e, struct native_walk *walk)
{
	struct lifted *out = e->out;
	struct native n = { .e = *e, .walk = walk };
	native_step *step = step_for(e->binary, walk->body.thumb);
	size_t size = walk->body.bytes.size;

	walk->marks = out->marks.count;
	walk->work = out->work.count;
	out->is_cut |= !step || !vector_reserve(&out->marks, walk->marks + size + 1);
	if (out->is_cut)
		return;
	memset(out->marks.items + walk->marks, 0, size * sizeof(out->marks.items[0]));
	out->marks.count += size;
	walk_run(&n, step, 0);
	while (!out->is_cut) {
		if (out->work.count == walk->work) {
			if (!handlers_lift_next(&n))
				break;
			continue;
		}
		uint64_t offset = out->work.items[--out->work.count];

		if (!is_lifted(&n, offset))
			walk_run(&n, step, offset);
	}
	out->marks.count = walk->marks;
	handlers_deinit(&walk->handlers);
}

void native_lift(struct emitter *e, struct lift_body body)
{
	struct walk_function function = { .start = body.start };
	struct native_walk walk = { .kind = WALK_FUNCTION,
		                    .function = &function,
		                    .body = body,
		                    .return_label = IR_NONE,
		                    .frame = IR_NONE };

	for (size_t i = 0; i < e->out->cases.count; i++)
		e->out->cases.items[i].label = IR_NONE;
	walk_body(e, &walk);
}
