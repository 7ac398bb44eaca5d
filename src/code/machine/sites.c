#include "code/machine/sites.h"

#include "code/cpu/lift.h"

void sites_deinit(struct sites *sites)
{
	vector_deinit(&sites->found);
	analysis_release(sites->analysis);
	sites->analysis = NULL;
}

/* A handler that lies apart may come before its function. */
static uint64_t address_of(const struct routine *routine, uint32_t site)
{
	return routine->start + (uint64_t)(int32_t)site;
}

static void add_data(struct sites *sites, uint64_t address, uint32_t size)
{
	(void)vector_push(&sites->found, (struct site){ address, SITE_DATA, .size = size });
}

static void add_mark(struct sites *sites, const struct routine *routine, const struct mark *mark)
{
	struct site site = { address_of(routine, mark->site), SITE_LOAD, mark->size,
		             .value = mark->number };
	unsigned origin = routine_node(routine, mark->node)->detail;

	if (mark->kind == MARK_TABLE) {
		/* A table that lies among the instructions comes before the last of its cases. */
		if (mark->number - routine->start < sites->reached)
			add_data(sites, mark->number, mark->size);
		return;
	}
	if (mark->kind == MARK_CONSTANT && origin == CONSTANT_BASE)
		return;
	if (mark->kind == MARK_CONSTANT)
		site.kind = origin ? SITE_ADDRESS : SITE_CONSTANT;
	(void)vector_push(&sites->found, site);
}

static void add_call(struct sites *sites, const struct routine *routine, const struct call *call)
{
	const struct node *target = routine_node(routine, routine_node(routine, call->node)->a);
	const struct node *first = call_argument(routine, call, 0);
	struct site site = { address_of(routine, call->site), SITE_CALL, .value = target->number };

	if (target->code != IR_CONSTANT || call->is_by_pointer)
		return;
	if (first->code == IR_EXTEND)
		first = routine_node(routine, first->a);
	if (first->code == IR_CONSTANT) {
		site.argument_kind = ARGUMENT_NUMBER;
		site.argument = first->number;
	} else if (first->code == IR_LOAD && routine->places.items[first->c].kind == PLACE_GLOBAL) {
		site.argument_kind = ARGUMENT_LOADED;
		site.argument = (uint64_t)routine->places.items[first->c].offset;
	}
	(void)vector_push(&sites->found, site);
}

static int site_compare(const void *left, const void *right)
{
	const struct site *a = left;
	const struct site *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return (a->value > b->value) - (a->value < b->value);
}

/* Drops repeats, and joins the entries of a table that are smaller than a word. */
static void sites_order(struct sites *sites)
{
	struct site *found = sites->found.items;
	size_t kept = 0;

	if (sites->found.count < 2)
		return;
	qsort(found, sites->found.count, sizeof(*found), site_compare);
	for (size_t i = 0; i < sites->found.count; i++) {
		struct site *last = kept ? &found[kept - 1] : NULL;

		if (last && last->kind == SITE_DATA && found[i].kind == SITE_DATA &&
		    found[i].size < sizeof(uint32_t) &&
		    last->address + last->size == found[i].address)
			last->size += found[i].size;
		else if (!last || site_compare(last, &found[i]))
			found[kept++] = found[i];
	}
	sites->found.count = kept;
}

void sites_find(struct sites *sites, const struct game *game, struct function function,
                size_t size_limit, enum analysis_depth depth)
{
	struct analysis_subject subject = { function, .size_limit = size_limit, .is_plain = true };

	sites->found.count = sites->pic_base = 0;
	sites->reached = SIZE_MAX;
	if (!game->binary || (!sites->analysis && !(sites->analysis = analysis_acquire(game))))
		return;
	const struct routine *routine = analysis_run(sites->analysis, subject, depth);
	const struct lifted *lifted = routine->lifted;

	if (!routine->blocks.count)
		return;
	sites->pic_base = routine->pic_base;
	sites->reached = lifted->reached;
	for (size_t i = 0; i < lifted->data.count; i++)
		add_data(sites, routine->start + (lifted->data.items[i] >> 32),
		         (uint32_t)lifted->data.items[i]);
	for (size_t i = 0; i < routine->marks.count; i++)
		add_mark(sites, routine, &routine->marks.items[i]);
	for (size_t i = 0; i < routine->calls.count; i++)
		add_call(sites, routine, &routine->calls.items[i]);
	sites_order(sites);
}
