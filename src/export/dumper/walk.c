#include "export/dumper/walk.h"

/* In members and instances: about 60 KiB of dump.cs and 200 KiB of script.json. */
enum {
	CHUNK_WEIGHT = 640
};

/* Unlike instances_of_method, with the rows that have no code. */
static bool sort_instances(const struct game *game, struct walk *walk)
{
	uint32_t methods = metadata_count(game->metadata, SECTION_METHODS);
	uint32_t rows = game->binary ? instance_count(game) : 0;
	uint32_t *owners = memory_resize(NULL, rows, sizeof(*owners));

	walk->starts = memory_new(uint32_t, (size_t)methods + 2);
	walk->instances = memory_resize(NULL, rows, sizeof(*walk->instances));
	bool allocated = owners && walk->starts && walk->instances;
	for (uint32_t row = 0; allocated && row < rows; row++) {
		uint32_t method = spec_method(game, instance_at(game, row).spec);
		owners[row] = MINIMUM(method, methods); /* damaged rows go last, and stay unseen */
		walk->starts[owners[row]]++;
	}
	for (uint32_t method = 0; allocated && method < methods; method++)
		walk->starts[method + 1] += walk->starts[method];
	for (uint32_t row = rows; allocated && row--;)
		walk->instances[--walk->starts[owners[row]]] = row;
	free(owners);
	return allocated;
}

static struct walker walker_between(const struct view *view, const struct walk *walk,
                                    struct walk_place at, struct walk_place end)
{
	return (struct walker){ view->metadata, walk, at, end };
}

static struct walker whole_walker(const struct view *view, const struct walk *walk)
{
	return walker_between(
		view, walk, (struct walk_place){ 0 },
		(struct walk_place){ walk ? metadata_count(view->metadata, SECTION_TYPES) : 0, 0,
	                             0 });
}

static bool cut_chunks(const struct view *view, struct walk *walk)
{
	struct walker walker = whole_walker(view, walk);
	uint32_t weight = 0;
	bool fits = vector_push(&walk->cuts, walker.at);

	for (struct walk_place at = walker.at; fits; at = walker.at) {
		struct step step;
		if (!walker_next(&walker, &step))
			break;
		if (weight >= CHUNK_WEIGHT) {
			fits = vector_push(&walk->cuts, at);
			weight = 0;
		}
		weight++;
		if (step.kind == STEP_OPEN)
			weight += member_count(view->metadata, MEMBER_FIELD, step.definition);
		for (; fits && step.instances.count - at.instance > CHUNK_WEIGHT; weight = 0) {
			at.instance += CHUNK_WEIGHT;
			fits = vector_push(&walk->cuts, at);
		}
		weight += step.instances.count - at.instance;
	}
	return fits && vector_push(&walk->cuts, walker.end);
}

static void destroy_walk(void *index)
{
	struct walk *walk = index;

	free(walk->starts);
	free(walk->instances);
	vector_deinit(&walk->cuts);
	free(walk);
}

static void *create_walk(const void *owner)
{
	const struct view *view = owner;
	struct walk *walk = memory_new(struct walk, 1);

	if (!walk || (sort_instances(view->game, walk) && cut_chunks(view, walk)))
		return walk;
	destroy_walk(walk);
	return NULL;
}

static struct lazy_kind walk_kind = { .create = create_walk, .destroy = destroy_walk };

const struct walk *walk_of(const struct view *view)
{
	return view_index(view, &walk_kind);
}

uint32_t walk_chunk_count(const struct view *view)
{
	const struct walk *walk = walk_of(view);

	return walk ? (uint32_t)walk->cuts.count - 1 : 1;
}

struct walker walker_of_chunk(const struct view *view, uint32_t chunk)
{
	const struct walk *walk = walk_of(view);

	if (!walk)
		return whole_walker(view, NULL);
	return walker_between(view, walk, walk->cuts.items[chunk], walk->cuts.items[chunk + 1]);
}

struct walker walker_of_all(const struct view *view)
{
	return whole_walker(view, walk_of(view));
}

bool walker_next(struct walker *walker, struct step *ret)
{
	struct walk_place *at = &walker->at;
	bool is_last = at->definition == walker->end.definition && at->step == walker->end.step;

	if (is_last && at->instance == walker->end.instance)
		return false;
	*ret = (struct step){ .kind = STEP_OPEN, .definition = at->definition };
	if (at->step) {
		ret->method =
			member_at(walker->metadata, MEMBER_METHOD, at->definition, at->step - 1);
		ret->kind = ret->method == NONE ? STEP_CLOSE : STEP_METHOD;
	}
	if (ret->kind == STEP_METHOD) {
		struct range all = walk_instances(walker->walk, ret->method);
		ret->starts = !at->instance;
		ret->ends = !is_last;
		ret->instances.first = all.first + at->instance;
		ret->instances.count = (is_last ? walker->end.instance : all.count) - at->instance;
	}
	if (is_last)
		*at = walker->end;
	else if (ret->kind == STEP_CLOSE)
		*at = (struct walk_place){ at->definition + 1, 0, 0 };
	else
		*at = (struct walk_place){ at->definition, at->step + 1, 0 };
	return true;
}
