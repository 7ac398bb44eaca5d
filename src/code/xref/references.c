#include "code/xref/references.h"

#include "base/sort.h"
#include "code/functions/owners.h"

enum {
	/* Methods times bytes: each method that shares a body reads it again. */
	SHARED_WORK_LIMIT = 1 << 26,
	CHOICE_DEPTH_LIMIT = 3,
	CHOICE_LIMIT = 64,
};

void references_deinit(struct references *references)
{
	vector_deinit(&references->found);
	vector_deinit(&references->bodies);
	map_deinit(&references->seen);
	analysis_release(references->analysis);
	references->analysis = NULL;
}

/* Equal for two references that read the same, such as a class and its typeof. */
static uint64_t reference_identity(const struct code_reference *reference)
{
	struct reference target = reference->target;

	if (target.kind == REFERENCE_TYPE)
		target.kind = REFERENCE_CLASS;
	if (target.kind == REFERENCE_FIELD_DATA)
		target.kind = REFERENCE_FIELD;
	return (uint64_t)reference->shared << 40 | (uint64_t)reference->how << 36 |
	       (uint64_t)target.kind << 32 |
	       (target.index == NONE ? reference->callee : target.index);
}

/* False if the identity was seen before. */
static bool references_note(struct references *references, const struct code_reference *reference)
{
	uint32_t *value = map_slot(&references->seen, reference_identity(reference));

	if (value && *value != MAP_ABSENT)
		return false;
	if (value)
		*value = 0;
	return true;
}

static struct code_reference reference_at(const struct references *references, uint32_t site,
                                          enum reference_way how, struct reference target)
{
	/* A handler that lies apart may come before its function. */
	return (struct code_reference){
		references->routine->start + (uint64_t)(int32_t)site, how, target, NONE, 0, false
	};
}

void references_add(struct references *references, uint32_t site, enum reference_way how,
                    struct reference target)
{
	(void)vector_push(&references->found, reference_at(references, site, how, target));
}

static void add_method(struct references *references, uint32_t site, enum call_kind kind,
                       uint32_t row)
{
	references_add(references, site, kind == CALL_VIRTUAL ? REFERS_BY_VTABLE : REFERS_BY_CALL,
	               (struct reference){ REFERENCE_METHOD, row });
}

static void add_shared(struct references *references, const struct call *call)
{
	struct ir_list rows = routine_list(references->routine, call->candidates);
	struct code_reference reference =
		reference_at(references, call->site, REFERS_BY_CALL,
	                     (struct reference){ REFERENCE_METHOD, NONE });

	reference.callee = call->key;
	reference.shared = call->sharers;
	for (uint32_t i = 0; i < MAXIMUM(rows.count, 1); i++) {
		reference.target.index = rows.count ? rows.items[i] : NONE;
		(void)vector_push(&references->found, reference);
	}
}

/* A compiler merges calls that differ only in their target. */
static void add_targets(struct references *references, uint32_t site, ir_ref target, unsigned depth)
{
	const struct node *node = routine_node(references->routine, target);

	if (node->fact.kind == FACT_CODE) {
		add_method(references, site, node->fact.number, node->fact.method->row);
	} else if (node->code == IR_SELECT && depth < CHOICE_DEPTH_LIMIT) {
		add_targets(references, site, node->a, depth + 1);
		add_targets(references, site, node->b, depth + 1);
	} else if (node->code == NODE_PHI && depth < CHOICE_DEPTH_LIMIT) {
		struct ir_list values = routine_list(references->routine, node->b);

		for (uint32_t i = 0; i < MINIMUM(values.count, (unsigned)CHOICE_LIMIT >> 2 * depth);
		     i++)
			add_targets(references, site, values.items[i], depth + 1);
	}
}

/* The runtime's barrier implements that method, but IL2CPP also calls it for `volatile` fields. */
static bool is_volatile_access(const struct routine *routine, const struct call *call)
{
	return call->kind == CALL_DIRECT && call->key != NONE && !call->sharers &&
	       managed_method_is(routine->game, call->method, "MemoryBarrier");
}

static void add_call(struct references *references, const struct call *call)
{
	const struct routine *routine = references->routine;
	/* A delegate's constructor takes its method second, after `this` and the target. */
	struct fact bound = call_argument(routine, call, 2)->fact;

	if (call->kind == CALL_SHARED)
		add_shared(references, call);
	else if (call->kind == CALL_UNKNOWN)
		add_targets(references, call->site, routine_node(routine, call->node)->a, 0);
	else if (call->row != NONE && !is_volatile_access(routine, call))
		add_method(references, call->site, call->kind, call->row);
	if (bound.kind == FACT_METHOD && bound.number == CALL_VIRTUAL && call->method &&
	    call->method->is_constructor)
		add_method(references, call->site, CALL_VIRTUAL, bound.method->row);
}

/* A slot's initialisation is listed only if it is the first sign of one that is never loaded. */
static void add_slots(struct references *references)
{
	const struct routine *routine = references->routine;

	map_clear(&references->seen);
	for (unsigned filled = 0; filled <= 1; filled++)
		for (size_t i = 0; i < routine->uses.count; i++) {
			const struct slot_use *use = &routine->uses.items[i];
			struct code_reference reference =
				reference_at(references, use->site, REFERS_BY_SLOT, use->target);

			reference.is_indirect = filled;
			if (use->is_filled_only == filled &&
			    (references_note(references, &reference) || !filled))
				(void)vector_push(&references->found, reference);
		}
}

/* Sorts by site, and drops what one instruction names twice, as a copied callee can. */
static void order_from(struct references *references, size_t first)
{
	size_t count = references->found.count - first;
	size_t end = references->found.count;
	size_t order_first = references->bodies.count;

	if (count < 2 || !vector_reserve(&references->found, end + count) ||
	    !vector_reserve(&references->bodies, order_first + count))
		return;
	struct code_reference *found = references->found.items;
	uint64_t *order = references->bodies.items + order_first;

	memcpy(found + end, found + first, count * sizeof(*found));
	for (size_t i = 0; i < count; i++)
		order[i] = (found[end + i].site - references->routine->start + INT32_MAX) << 32 | i;
	sort_numbers(order, count, 32);
	references->found.count = first;
	for (size_t i = 0, run = first; i < count; i++) {
		const struct code_reference *next = &found[end + (uint32_t)order[i]];
		size_t twin = references->found.count;

		if (twin > first && found[twin - 1].site != next->site)
			run = twin;
		run = MAXIMUM(run, twin > CHOICE_LIMIT ? twin - CHOICE_LIMIT : 0);
		while (twin > run &&
		       reference_identity(&found[twin - 1]) != reference_identity(next))
			twin--;
		if (twin == run)
			found[references->found.count++] = *next;
	}
}

static void add_body(struct references *references, const struct game *game,
                     struct analysis_subject subject)
{
	size_t first = references->found.count;
	struct body body;
	uint32_t site;

	if (!function_body(game, subject.function.key, &body))
		return;
	if ((uint64_t)owners_find(game, subject.function.key).count * body.bytes.size >
	    SHARED_WORK_LIMIT) {
		references->is_past_budget = true;
		return;
	}
	if (!references->analysis && !(references->analysis = analysis_acquire(game)))
		return;
	const struct routine *routine =
		analysis_run(references->analysis, subject, ANALYSE_REFERENCES);
	uint32_t move_next = state_machine_find(routine, &site);

	references->routine = routine;
	references->is_past_budget |= routine->is_past_budget;
	add_slots(references);
	for (size_t i = 0; i < routine->calls.count; i++)
		add_call(references, &routine->calls.items[i]);
	if (move_next != NONE)
		references_add(references, site, REFERS_BY_RUNNING,
		               (struct reference){ REFERENCE_METHOD, move_next });
	field_uses_collect(references);
	order_from(references, first);
}

static void forget(struct references *references)
{
	references->found.count = references->bodies.count = references->unresolved = 0;
	references->is_past_budget = false;
}

void references_of_body(struct references *references, const struct game *game,
                        struct analysis_subject subject)
{
	forget(references);
	add_body(references, game, subject);
}

void references_of_method(struct references *references, const struct game *game, uint32_t method)
{
	forget(references);
	if (!game->binary)
		return;
	uint32_t own = function_of_method(game, method).key;
	struct row_list instances = instances_of_method(game, method);

	add_body(references, game, analysis_subject_of_method(game, method));
	if (!instances.count || !vector_reserve(&references->bodies, instances.count))
		return;
	for (uint32_t i = 0; i < instances.count; i++)
		references->bodies.items[i] =
			(uint64_t)function_of_instance(game, instances.rows[i]).key << 32 |
			instances.rows[i];
	references->bodies.count = instances.count;
	sort_numbers(references->bodies.items, instances.count, 32);
	for (size_t i = 0, last = own; i < instances.count; i++) {
		uint64_t body = references->bodies.items[i];

		if (body >> 32 != last && body >> 32 != own)
			add_body(references, game,
			         analysis_subject_of_instance(game, (uint32_t)body));
		last = body >> 32;
	}
}

void references_drop_repeats(struct references *references)
{
	size_t kept = 0;

	map_clear(&references->seen);
	for (size_t i = 0; i < references->found.count; i++)
		if (references_note(references, &references->found.items[i]))
			references->found.items[kept++] = references->found.items[i];
	references->found.count = kept;
}
