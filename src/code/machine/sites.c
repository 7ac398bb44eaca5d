#include "code/machine/sites.h"

#include "code/cpu/lift.h"

enum {
	TABLE_ALIGNMENT = 16,
};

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

/* Drops repeats and what lies within data, and joins the entries of a table that are smaller than a
 * word. */
static void sites_order(struct sites *sites)
{
	struct site *found = sites->found.items;
	size_t kept = 0;

	if (sites->found.count < 2)
		return;
	qsort(found, sites->found.count, sizeof(*found), site_compare);
	for (size_t i = 0; i < sites->found.count; i++) {
		struct site *last = kept ? &found[kept - 1] : NULL;

		if (last && last->kind == SITE_DATA &&
		    found[i].address < last->address + last->size)
			continue;
		if (last && last->kind == SITE_DATA && found[i].kind == SITE_DATA &&
		    found[i].size < sizeof(uint32_t) &&
		    last->address + last->size == found[i].address)
			last->size += found[i].size;
		else if (!last || site_compare(last, &found[i]))
			found[kept++] = found[i];
	}
	sites->found.count = kept;
}

/* NULL if the function could not be read. */
static const struct routine *add_reading(struct sites *sites, const struct game *game,
                                         struct function function, size_t size_limit,
                                         enum analysis_depth depth)
{
	struct analysis_subject subject = { function, .size_limit = size_limit, .is_plain = true };

	if (!game->binary || (!sites->analysis && !(sites->analysis = analysis_acquire(game))))
		return NULL;
	const struct routine *routine = analysis_run(sites->analysis, subject, depth);
	const struct lifted *lifted = routine->lifted;

	if (!routine->blocks.count)
		return NULL;
	for (size_t i = 0; i < lifted->data.count; i++)
		add_data(sites, routine->start + (lifted->data.items[i] >> 32),
		         (uint32_t)lifted->data.items[i]);
	for (size_t i = 0; i < routine->marks.count; i++)
		add_mark(sites, routine, &routine->marks.items[i]);
	for (size_t i = 0; i < routine->calls.count; i++)
		add_call(sites, routine, &routine->calls.items[i]);
	return routine;
}

void sites_find(struct sites *sites, const struct game *game, struct function function,
                size_t size_limit, enum analysis_depth depth)
{
	sites->found.count = 0;
	const struct routine *routine = add_reading(sites, game, function, size_limit, depth);

	sites->pic_base = routine ? routine->pic_base : 0;
	sites->reached = routine ? routine->lifted->reached : SIZE_MAX;
	sites_order(sites);
	/* Microsoft's compiler puts jump tables right after the function. */
	for (size_t i = 0; routine && i < sites->found.count; i++) {
		const struct site *site = &sites->found.items[i];
		uint64_t offset = site->address - routine->start;

		if (site->kind == SITE_DATA && offset < sites->reached + TABLE_ALIGNMENT)
			sites->reached = MAXIMUM(sites->reached, offset + site->size);
	}
}

static int address_compare(const void *left, const void *right)
{
	const struct site *a = left;
	const struct site *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

void sites_add_unreachable(struct sites *sites, const struct game *game, struct function function)
{
	size_t known = sites->found.count;
	size_t kept = known;

	add_reading(sites, game, function, 0, ANALYSE_ALONE);
	for (size_t i = known; i < sites->found.count; i++) {
		struct site *found = sites->found.items;

		if (!bsearch(&found[i], found, known, sizeof(*found), address_compare))
			found[kept++] = found[i];
	}
	sites->found.count = kept;
	sites_order(sites);
}
