/* Lifts a function and walks it until every guess holds. Working memory is kept for the next. */
#include "code/analysis/builder.h"

#include "code/functions/thunks.h"

enum {
	/* The budget of one walk, for each lifted operation and besides. */
	NODES_PER_OPERATION = 6,
	SPARE_NODES = 1 << 16,
	STEPS_PER_OPERATION = 200,
	SPARE_STEPS = 1 << 19,
	WALK_LIMIT = 12,
	PARTING_LIMIT = 12, /* rounds */
	/* Blocks times registers. */
	STATE_LIMIT = 1 << 25,
	/* Working memory that has grown for a function of more operations is given back. */
	KEPT_OPERATIONS = 1 << 15,
};

struct idle_list {
	pthread_mutex_t lock;
	struct analysis *first;
};

static void analysis_destroy(struct analysis *an)
{
	routine_deinit(&an->routine);
	lifted_deinit(&an->lifted);
	map_deinit(&an->hint_rows);
	vector_deinit(&an->merges);
	vector_deinit(&an->merge_chains);
	vector_deinit(&an->hints);
	vector_deinit(&an->states);
	vector_deinit(&an->values);
	vector_deinit(&an->guesses);
	vector_deinit(&an->links);
	vector_deinit(&an->scratch);
	vector_deinit(&an->unordered);
	vector_deinit(&an->unwindings);
	free(an);
}

static void *idle_create(const void *game)
{
	struct idle_list *idle = memory_new(struct idle_list, 1);

	(void)game;
	if (idle)
		pthread_mutex_init(&idle->lock, NULL);
	return idle;
}

static void idle_destroy(void *pointer)
{
	struct idle_list *idle = pointer;

	for (struct analysis *an = idle->first, *next; an; an = next) {
		next = an->next_idle;
		analysis_destroy(an);
	}
	pthread_mutex_destroy(&idle->lock);
	free(idle);
}

static struct idle_list *idle_of(const struct game *game)
{
	static struct lazy_kind kind = { .create = idle_create, .destroy = idle_destroy };

	return game_index(game, &kind);
}

struct analysis *analysis_acquire(const struct game *game)
{
	struct idle_list *idle = idle_of(game);

	if (!idle)
		return NULL;
	pthread_mutex_lock(&idle->lock);
	struct analysis *an = idle->first;

	idle->first = an ? an->next_idle : NULL;
	pthread_mutex_unlock(&idle->lock);
	if (an || !(an = memory_new(struct analysis, 1)))
		return an;
	an->game = an->routine.game = game;
	an->abi = abi_of(game->binary);
	an->word = game->binary->pointer_size;
	return an;
}

void analysis_release(struct analysis *an)
{
	struct idle_list *idle = an ? idle_of(an->game) : NULL;

	if (!idle || an->lifted.ops.capacity > KEPT_OPERATIONS) {
		if (an)
			analysis_destroy(an);
		return;
	}
	pthread_mutex_lock(&idle->lock);
	an->next_idle = idle->first;
	idle->first = an;
	pthread_mutex_unlock(&idle->lock);
}

static void forget_walk(struct analysis *an)
{
	struct routine *routine = &an->routine;

	routine->nodes.count = routine->effects.count = routine->lists.count = 0;
	routine->places.count = routine->calls.count = 0;
	routine->uses.count = routine->addresses.count = routine->member_reads.count = 0;
	routine->marks.count = an->table_marks;
	routine->pic_base = 0;
	an->guesses.count = an->links.count = 0;
	an->merges.count = 0;
	an->search_block = NONE;
	an->block = an->site = an->slicing_depth = an->popped = 0;
	an->last_call = an->caught = UNDEFINED;
	an->must_walk_again = an->must_lift_again = an->runs_into_next_function = false;
}

static bool walk(struct analysis *an)
{
	struct routine *routine = &an->routine;
	size_t states = routine->blocks.count * (size_t)state_width(an);

	forget_walk(an);
	an->node_limit = NODES_PER_OPERATION * an->lifted.ops.count + SPARE_NODES;
	an->steps_left = STEPS_PER_OPERATION * (int64_t)an->lifted.ops.count + SPARE_STEPS;
	if (states > STATE_LIMIT || !vector_reserve(&an->states, states) ||
	    !vector_reserve(&an->merge_chains, routine->blocks.count * MERGE_CHAINS) ||
	    !vector_reserve(&routine->nodes, an->node_limit) || !vector_push(&routine->lists, 0) ||
	    !vector_push(&an->links, (struct knowledge_link){ 0 }) ||
	    (routine->has_handlers && !vector_reserve(&an->unwindings, routine->blocks.count)))
		return false;
	routine->nodes.items[routine->nodes.count++] =
		(struct node){ .code = NODE_UNDEFINED, .a = IR_NONE, .b = IR_NONE, .c = IR_NONE };
	walk_blocks(an);
	return an->steps_left >= 0;
}

static bool stands_alone(const struct analysis *an)
{
	return an->subject.is_plain && an->depth == ANALYSE_ALONE;
}

static bool walk_until_settled(struct analysis *an)
{
	an->hints.count = 0;
	map_clear(&an->hint_rows);
	for (an->walk_count = 0; an->walk_count < WALK_LIMIT; an->walk_count++) {
		if (an->steps_left < 0 || !walk(an))
			return false;
		if (an->must_lift_again || !an->must_walk_again)
			return true;
	}
	return false;
}

static bool lift_and_walk(struct analysis *an, struct lift_body body)
{
	struct lift_advice advice = { callee_treat, an };

	lift_function(&an->lifted, an->game->binary, body, stands_alone(an) ? NULL : &advice);
	if (an->lifted.is_cut)
		return false;
	verify_lifting(an);
	an->frame = an->lifted.register_count;
	an->lifted_count = an->lifted.ops.count;
	an->follows_every_branch = false;
	unwinding_start(an);
	an->steps_left = STEPS_PER_OPERATION * (int64_t)an->lifted.ops.count + SPARE_STEPS;
	blocks_build(an);
	for (unsigned round = 0; walk_until_settled(an); round++)
		if (an->must_lift_again || !an->routine.has_handlers || round == PARTING_LIMIT ||
		    !paths_part(an))
			return an->steps_left >= 0;
	return false;
}

const struct routine *analysis_run(struct analysis *an, struct analysis_subject subject,
                                   enum analysis_depth depth)
{
	struct routine *routine = &an->routine;
	bool is_whole = true;

	an->subject = subject;
	an->depth = depth;
	struct lift_body body = stands_alone(an) ? body_locate(an->game, subject.function, NONE)
	                                         : callee_body(an->game, subject.function);

	an->runtime = depth >= ANALYSE_SAMPLE ? NULL : runtime_knowledge_of(an->game);
	if (!an->runtime)
		an->runtime = &an->no_knowledge;
	an->no_knowledge.offsets = runtime_offsets_of_version(an->game);
	body.bytes =
		span_first(body.bytes, subject.size_limit ? subject.size_limit : LIMIT_BODY_SIZE);
	an->body_size = body.bytes.size;
	routine->method = subject.method;
	routine->start = body.start;
	routine->lifted = &an->lifted;
	routine->blocks.count = an->lifted.cases.count = an->table_marks = an->copied_count = 0;
	forget_walk(an);
	an->must_lift_again = body.bytes.size && !lift_unsupported_reason(an->game->binary);
	for (an->lift_count = 0; is_whole && an->must_lift_again; an->lift_count++)
		is_whole = lift_and_walk(an, body);
	routine->is_past_budget = !is_whole;
	if (!is_whole) {
		forget_walk(an);
		routine->blocks.count = 0;
	}
	verify_result(an);
	return routine;
}

static struct analysis_subject subject_behind(const struct game *game, struct function function,
                                              const struct managed_method *method)
{
	bool is_thunk = method && method_pointer_is_thunk(game, method->row);
	struct function body = thunks_body(game, function.key);

	if (body.key != NONE)
		return (struct analysis_subject){ .function = body, .method = method };
	return (struct analysis_subject){ .function = function,
		                          .method = method,
		                          .has_boxed_this = is_thunk };
}

struct analysis_subject analysis_subject_of_method(const struct game *game, uint32_t method)
{
	struct function function = function_of_method(game, method);

	if (function.key == NONE)
		return (struct analysis_subject){ .function = function };
	return subject_behind(game, function, managed_method_of(game, method, MANAGED_NO_SCOPE));
}

struct analysis_subject analysis_subject_of_instance(const struct game *game, uint32_t instance)
{
	return subject_behind(game, function_of_instance(game, instance),
	                      managed_method_of_instance(game, instance));
}
