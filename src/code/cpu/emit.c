#include "code/cpu/emit.h"

#include "base/limits.h"

bool emit_grow(struct emitter *e)
{
	struct lifted *out = e->out;

	out->is_cut |= out->ops.count >= LIMIT_OPERATIONS ||
	               !vector_reserve(&out->ops, out->ops.count + 1);
	return !out->is_cut;
}

uint32_t emit_new_label(struct emitter *e)
{
	struct lifted *out = e->out;

	out->is_cut |= out->labels.count >= LIMIT_OPERATIONS || !vector_push(&out->labels, IR_NONE);
	return out->is_cut ? 0 : (uint32_t)out->labels.count - 1;
}

void emit_place(struct emitter *e, uint32_t label)
{
	if (label < e->out->labels.count)
		e->out->labels.items[label] = (uint32_t)e->out->ops.count;
}

static bool lists_push(struct lifted *out, uint32_t item)
{
	out->is_cut |= out->lists.count >= LIMIT_OPERATIONS || !vector_push(&out->lists, item);
	return !out->is_cut;
}

uint32_t emit_new_list(struct emitter *e)
{
	return lists_push(e->out, 0) ? (uint32_t)e->out->lists.count - 1 : 0;
}

void emit_list_add(struct emitter *e, uint32_t list, uint32_t item)
{
	if (lists_push(e->out, item))
		e->out->lists.items[list]++;
}
