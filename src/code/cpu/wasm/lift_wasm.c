/* The walk over a body, with the instructions that make up most of it. */
#include "code/cpu/wasm/lift_wasm.h"

#include "base/limits.h"
#include "code/cpu/wasm/lifter.h"

ir_ref wasm_missing(struct wasm_lifter *w, unsigned size)
{
	w->failed = true;
	return emit_unknown(&w->e, size);
}

uint32_t wasm_new_registers(struct wasm_lifter *w, uint32_t count)
{
	struct lifted *out = w->e.out;
	uint32_t first = out->register_count;

	if (first > LIMIT_OPERATIONS || !vector_reserve(&out->work, (size_t)first + count)) {
		w->failed = out->is_cut = true;
		return 0;
	}
	out->register_count += count;
	return first;
}

static inline uint64_t read_offset(struct reader *code)
{
	reader_uleb(code); /* the alignment */
	return (uint32_t)reader_uleb(code);
}

static inline bool is_flag(const struct wasm_lifter *w, ir_ref base, uint64_t offset)
{
	return wasm_is_constant(w, base, w->facts->threw_address - offset);
}

static inline void load_word(struct wasm_lifter *w)
{
	uint64_t offset = read_offset(&w->walk.code);
	ir_ref base = wasm_pop(w, 4);

	if (w->walk.code.failed)
		return;
	if (is_flag(w, base, offset)) {
		wasm_forget(w, base);
		wasm_put(w, wasm_read_flag(w));
	} else {
		wasm_put(w, emit_load(&w->e, base, offset, 4));
	}
}

/* The size of the operand that a load gives or a store takes. */
static inline unsigned accessed_size(uint8_t opcode)
{
	static const uint8_t sizes[WASM_LAST_STORE - WASM_I32_LOAD + 1] = {
		4, 8, 4, 8, 4, 4, 4, 4, 8, 8, 8, 8, 8, 8, 4, 8, 4, 8, 4, 4, 8, 8, 8,
	};

	return sizes[opcode - WASM_I32_LOAD];
}

static inline void load(struct wasm_lifter *w, uint8_t opcode)
{
	uint64_t offset = read_offset(&w->walk.code);
	int width = wasm_access_width(opcode);

	if (w->walk.code.failed)
		return;
	ir_ref value = emit_load(&w->e, wasm_pop(w, 4), offset, (unsigned)abs(width));

	wasm_put(w, emit_resize(&w->e, value, accessed_size(opcode), width < 0));
}

static inline void store(struct wasm_lifter *w, uint8_t opcode)
{
	uint64_t offset = read_offset(&w->walk.code);
	ir_ref value = wasm_pop(w, accessed_size(opcode));
	ir_ref base = wasm_pop(w, 4);

	if (is_flag(w, base, offset) && wasm_is_constant(w, value, 0)) {
		wasm_forget(w, value);
		w->flag = WASM_FLAG_CLEARED;
		return;
	}
	value = emit_slice(&w->e, value, 0, (unsigned)wasm_access_width(opcode));
	emit_store(&w->e, base, offset, value);
}

/* For a local that is none, fails and gives a register that exists. */
static inline uint32_t read_local(struct wasm_lifter *w)
{
	uint64_t local = reader_uleb(&w->walk.code);

	if (local < w->walk.local_count)
		return w->walk.first_local + (uint32_t)local;
	w->failed = true;
	return WASM_STACK;
}

__attribute__((always_inline)) static inline ir_ref set_local(struct wasm_lifter *w)
{
	uint32_t reg = read_local(w);
	unsigned size = wasm_register_size(w, reg);
	ir_ref value = wasm_pop(w, size);

	wasm_set(w, reg, value, size);
	return value;
}

static inline void add(struct wasm_lifter *w)
{
	ir_ref b = wasm_pop(w, 4);

	wasm_put(w, emit(&w->e, IR_ADD, 4, 0, wasm_pop(w, 4), b, 0));
}

static inline void is_zero(struct wasm_lifter *w)
{
	struct reader *code = &w->walk.code;

	if (span_uint(code->span, code->pos, 1) == WASM_IF) {
		code->pos++;
		wasm_if(w, true);
	} else {
		wasm_put(w, wasm_negate(w, wasm_pop(w, 4)));
	}
}

/* A common instruction reads its own immediates, so that it costs one unpredictable branch. */
static inline void step(struct wasm_lifter *w, uint8_t opcode)
{
	struct reader *code = &w->walk.code;

	switch (opcode) {
	case WASM_BLOCK:
	case WASM_LOOP:
		wasm_block(w, opcode);
		break;
	case WASM_IF:
		wasm_if(w, false);
		break;
	case WASM_END:
		wasm_end(w);
		break;
	case WASM_BR:
		wasm_branch(w, reader_uleb(code));
		break;
	case WASM_BR_IF:
		wasm_branch_if(w, reader_uleb(code));
		break;
	case WASM_CALL:
		wasm_call_direct(w, reader_uleb(code));
		break;
	case WASM_DROP:
		wasm_pop_any(w);
		break;
	case WASM_LOCAL_GET:
		wasm_put(w, wasm_get(w, read_local(w)));
		break;
	case WASM_LOCAL_SET:
		set_local(w);
		break;
	case WASM_LOCAL_TEE:
		wasm_put(w, set_local(w));
		break;
	case WASM_OP_GET_GLOBAL:
		wasm_get_global(w, reader_uleb(code));
		break;
	case WASM_OP_SET_GLOBAL:
		wasm_set_global(w, reader_uleb(code));
		break;
	case WASM_I32_LOAD:
		load_word(w);
		break;
	case WASM_I32_LOAD + 1 ... WASM_LAST_LOAD:
		load(w, opcode);
		break;
	case WASM_I32_STORE ... WASM_LAST_STORE:
		store(w, opcode);
		break;
	case WASM_I32_CONST:
		wasm_put(w, emit_constant(&w->e, 4, (uint64_t)reader_sleb(code)));
		break;
	case WASM_OP_I32_IS_ZERO:
		is_zero(w);
		break;
	case WASM_I32_ADD:
		add(w);
		break;
	case WASM_OP_I32_IS_ZERO + 1 ... WASM_I32_ADD - 1:
	case WASM_I32_ADD + 1 ... WASM_LAST_NUMERIC:
		wasm_numeric(w, opcode);
		break;
	default:
		code->pos--;
		wasm_rare(w);
	}
}

static void run(struct wasm_lifter *w)
{
	struct reader *code = &w->walk.code;
	bool is_copy = w->walk.level;
	uint32_t count = 0;

	for (; !(w->walk.is_done | w->failed) && reader_left(code); count++) {
		if (!is_copy)
			w->e.site = (uint32_t)code->pos;
		step(w, code->span.data[code->pos++]);
	}
	if (!is_copy)
		w->e.out->instruction_count = count;
	if (!w->walk.is_done)
		wasm_give_up(w);
}

/* Copies of one level take turns, and so share their registers. */
static bool declare_locals(struct wasm_lifter *w, struct span parameters)
{
	struct wasm_walk *walk = &w->walk;
	struct reader counting = walk->code;
	uint64_t count = parameters.size;

	for (uint64_t left = reader_uleb(&counting); left && !counting.failed; left--) {
		uint64_t run = reader_uleb(&counting);

		count += MINIMUM(run, WASM_LOCAL_LIMIT + 1);
		reader_u8(&counting);
	}
	if (counting.failed || count > WASM_LOCAL_LIMIT)
		return false;
	walk->local_count = (uint32_t)count;
	if (count > w->locals[walk->level].count) {
		uint32_t first = wasm_new_registers(w, walk->local_count);

		if (!first)
			return false;
		w->locals[walk->level].first = first;
		w->locals[walk->level].count = walk->local_count;
	}
	walk->first_local = w->locals[walk->level].first;
	uint64_t *state = w->e.out->work.items + walk->first_local;

	for (size_t i = 0; i < parameters.size; i++)
		*state++ = wasm_register_state(0, 0, wasm_size_of_type(parameters.data[i]));
	for (uint64_t left = reader_uleb(&walk->code); left; left--) {
		uint64_t run = reader_uleb(&walk->code);
		unsigned size = wasm_size_of_type(reader_u8(&walk->code));

		while (run--)
			*state++ = wasm_register_state(0, 0, size);
	}
	return true;
}

static bool begin_walk(struct wasm_lifter *w, struct lift_body body, size_t *parameter_count)
{
	struct wasm_signature signature;

	w->walk.code = reader_at(body.bytes, 0);
	w->walk.first_frame = w->frame_count;
	if (!wasm_function_signature(w->e.binary, body.index, &signature) ||
	    signature.results.size > 1 || !declare_locals(w, signature.params))
		return false;
	*parameter_count = signature.params.size;
	wasm_open(w, WASM_BLOCK, wasm_sizes_of(w, signature.results));
	return !w->failed;
}

bool wasm_copy(struct wasm_lifter *w, struct lift_body body, const ir_ref *arguments, size_t count,
               bool is_adapter)
{
	struct wasm_walk caller = w->walk;
	size_t parameter_count;

	if (caller.level + 1 == ARRAY_SIZE(w->locals) || w->failed || w->e.out->is_cut ||
	    w->copied_size + body.bytes.size > LIMIT_BODY_SIZE)
		return false;
	w->copied_size += body.bytes.size + 1;
	w->walk = (struct wasm_walk){ .depth = caller.depth + !is_adapter,
		                      .level = caller.level + 1,
		                      .is_adapter = is_adapter };
	bool has_begun = begin_walk(w, body, &parameter_count);

	for (uint32_t i = 0; has_begun && i < w->walk.local_count; i++) {
		uint32_t reg = w->walk.first_local + i;
		unsigned size = wasm_register_size(w, reg);
		ir_ref value = i < count ? arguments[i] : wasm_zero(w, size);

		if (count != parameter_count || emit_size_of(&w->e, value) != size)
			value = wasm_missing(w, size);
		wasm_set(w, reg, value, size);
	}
	if (has_begun)
		run(w);
	w->walk = caller;
	return has_begun;
}

void wasm_lift(struct emitter *e, struct lift_body body)
{
	struct wasm_lifter w = {
		.e = *e,
		.facts = wasm_facts_get(e->binary),
		.catcher = IR_NONE,
		.epoch = 1,
		.high_half = IR_NONE,
	};
	size_t parameter_count;

	e->out->is_cut |= !w.facts || !vector_reserve(&e->out->work, WASM_LOCALS);
	if (e->out->is_cut)
		return;
	e->out->work.items[WASM_STACK] = wasm_register_state(0, 0, 4);
	if (begin_walk(&w, body, &parameter_count))
		run(&w);
	else
		emit_trap(&w.e, IR_TRAP_LOST);
}
