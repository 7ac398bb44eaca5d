#include "mount/prefetch/lookahead.h"

#include "base/memory.h"
#include "base/threads/attempt.h"
#include "tree/render_status.h"

enum {
	/* With less trust, a thread would cost more than it saves. */
	TRUST_OF_A_WALK = 32,
	HELD_LIMIT = 4 << 20,
	/* A walk shows itself within so many directories of its start. */
	SEARCHED_POSITIONS = 256,
	/* Directories and gaps that planning passes before it gives up. */
	IDLE_STEP_LIMIT = 4096,
};

static struct planned_file *file_at(struct lookahead *lookahead, uint64_t number)
{
	return &lookahead->files[number % LOOKAHEAD_FILE_LIMIT];
}

static void drop_before(struct lookahead *lookahead, uint64_t number)
{
	for (; lookahead->first < number; lookahead->first++) {
		struct planned_file *file = file_at(lookahead, lookahead->first);

		lookahead->held -= file->size;
		free(file->text);
	}
	lookahead->begun = MAXIMUM(lookahead->begun, number);
}

/* Goes on behind the outermost directory, if its position can be found. */
static bool plan_in_parent(struct lookahead *lookahead)
{
	struct tree_node directory = lookahead->levels[0].directory, child;
	struct plan_level parent = { node_parent(lookahead->view, directory), 0 };
	uint32_t end = directory.level ? node_count(lookahead->view, parent.directory) : 0;

	while (node_next(lookahead->view, parent.directory, &parent.position,
	                 MINIMUM(end, SEARCHED_POSITIONS), &child))
		if (node_equal(child, directory)) {
			lookahead->levels[0] = parent;
			return true;
		}
	return false;
}

static bool plan_next(struct lookahead *lookahead, struct tree_node *ret)
{
	for (unsigned steps = 0; lookahead->depth && steps < IDLE_STEP_LIMIT; steps++) {
		struct plan_level *level = &lookahead->levels[lookahead->depth - 1];

		if (!node_next(lookahead->view, level->directory, &level->position,
		               node_count(lookahead->view, level->directory), ret)) {
			if (lookahead->depth > 1 || !plan_in_parent(lookahead))
				lookahead->depth--;
		} else if (node_ops(*ret)->format == NODE_TEXT) {
			return true;
		} else if (node_ops(*ret)->format == NODE_DIRECTORY &&
		           lookahead->depth < NODE_LEVEL_LIMIT) {
			lookahead->levels[lookahead->depth++] = (struct plan_level){ *ret, 0 };
		}
	}
	return false;
}

static bool has_work(const struct lookahead *lookahead)
{
	return lookahead->begun < lookahead->end && lookahead->held < HELD_LIMIT;
}

/* Plans in batches, because a renderer ends when it runs out of work. */
static void plan(struct lookahead *lookahead)
{
	struct tree_node node;

	if (lookahead->end - lookahead->first > lookahead->trust / 2 + 1)
		return;
	while (lookahead->end - lookahead->first <= lookahead->trust && plan_next(lookahead, &node))
		*file_at(lookahead, lookahead->end++) = (struct planned_file){ .node = node };
}

/* Lets go of the lock meanwhile. */
static void render_next(struct lookahead *lookahead)
{
	BUFFER_LOCAL(text, 8192);
	uint64_t number = lookahead->begun++;
	struct planned_file done = { file_at(lookahead, number)->node, .is_finished = true };

	pthread_mutex_unlock(&lookahead->lock);
	node_ops(done.node)->render(&text, lookahead->view, done.node);
	if (!render_status_of(&text) && text.size && (done.text = malloc(text.size))) {
		memcpy(done.text, text.data, text.size);
		done.size = text.size;
	}
	pthread_mutex_lock(&lookahead->lock);
	if (number >= lookahead->first) {
		*file_at(lookahead, number) = done;
		lookahead->held += done.size;
	} else {
		free(done.text);
	}
	pthread_cond_broadcast(&lookahead->rendered);
}

static void render_planned(void *context)
{
	struct lookahead *lookahead = context;

	pthread_mutex_lock(&lookahead->lock);
	while (has_work(lookahead)) {
		attempt_begin();
		render_next(lookahead);
	}
	lookahead->running--;
	pthread_mutex_unlock(&lookahead->lock);
}

static void start_renderers(struct lookahead *lookahead)
{
	if (lookahead->trust < TRUST_OF_A_WALK || lookahead->held > HELD_LIMIT / 2 ||
	    !has_work(lookahead))
		return;
	while (lookahead->running < lookahead->spare_cores &&
	       parallel_start(&lookahead->renderers, UINT32_MAX))
		lookahead->running++;
}

void lookahead_init(struct lookahead *lookahead, const struct view *view)
{
	*lookahead = (struct lookahead){ .renderers = PARALLEL_TASKS(render_planned, lookahead),
		                         .view = view,
		                         .spare_cores = parallel_core_count() - 1,
		                         .lock = PTHREAD_MUTEX_INITIALIZER,
		                         .rendered = PTHREAD_COND_INITIALIZER };
}

void lookahead_deinit(struct lookahead *lookahead)
{
	pthread_mutex_lock(&lookahead->lock);
	drop_before(lookahead, lookahead->end);
	pthread_mutex_unlock(&lookahead->lock);
	parallel_wait(&lookahead->renderers);
}

static void note_surprise(struct lookahead *lookahead, struct tree_node file, uint32_t next)
{
	if (lookahead->trust && --lookahead->trust)
		return;
	drop_before(lookahead, lookahead->end);
	lookahead->levels[0] = (struct plan_level){ node_parent(lookahead->view, file), next };
	lookahead->depth = 1;
	plan(lookahead);
}

/* The file stays the first, as the next reply starts with it if it does not fit into this one. */
static bool take_planned(struct lookahead *lookahead, uint64_t number, struct buffer *out)
{
	struct planned_file *file = file_at(lookahead, number);

	drop_before(lookahead, number);
	if (lookahead->begun == number) {
		lookahead->begun++;
		file->is_finished = true;
	}
	lookahead->trust = MINIMUM(lookahead->trust + 1, LOOKAHEAD_FILE_LIMIT - 1);
	plan(lookahead);
	start_renderers(lookahead);
	while (lookahead->first == number && !file->is_finished) {
		if (has_work(lookahead))
			render_next(lookahead);
		else
			pthread_cond_wait(&lookahead->rendered, &lookahead->lock);
	}
	if (lookahead->first != number || !file->text)
		return false;
	buffer_bytes(out, file->text, file->size);
	return true;
}

bool lookahead_take(struct lookahead *lookahead, struct tree_node file, uint32_t next,
                    struct buffer *out)
{
	bool is_taken = false;

	if (!lookahead->spare_cores)
		return false;
	pthread_mutex_lock(&lookahead->lock);
	uint64_t number = lookahead->first;

	while (number < lookahead->end && !node_equal(file_at(lookahead, number)->node, file))
		number++;
	if (number < lookahead->end)
		is_taken = take_planned(lookahead, number, out);
	else
		note_surprise(lookahead, file, next);
	pthread_mutex_unlock(&lookahead->lock);
	return is_taken;
}
