#include "code/functions/exceptions.h"

#include "binary/strings.h"
#include "code/functions/owners.h"
#include "code/machine/replay.h"

enum {
	/* Those looked at, from the one that methods call to the one with the exception's name. */
	FUNCTION_LIMIT = 12,
	CALL_LIMIT = 2,   /* the first may fetch the image, or an empty message */
	SIZE_LIMIT = 512, /* bytes */
};

struct answers {
	pthread_mutex_t lock;
	struct map positions; /* in `names`, by key */
	VECTOR(struct span) names;
};

static struct span string_argument(struct replay *replay, const struct replay_call *call,
                                   unsigned position)
{
	struct replay_value value = replay_pointer_argument(replay, call, position);
	struct span text;

	if (value.base != REPLAY_NUMBER || !strings_read(replay->game->binary, value.offset, &text))
		return SPAN_EMPTY;
	return text;
}

/*
 * The runtime creates an exception from an image, "System" and a class name. This follows the calls
 * before the first branch: what comes after one may happen only when something fails.
 */
static struct span search(struct replay *replay, const struct game *game, struct function function)
{
	struct function queue[FUNCTION_LIMIT] = { function };
	struct owners owners;

	for (unsigned next = 0, count = 1; next < count; next++) {
		replay_run(replay, game, queue[next], NULL, REPLAY_TO_BRANCH);
		for (size_t i = 0; i < MINIMUM(replay->calls.count, CALL_LIMIT); i++) {
			const struct replay_call *call = &replay->calls.items[i];
			struct span name = string_argument(replay, call, 2);

			if (span_is(string_argument(replay, call, 1), "System") &&
			    span_ends_with(name, "Exception"))
				return name;
			if (call->callee.base == REPLAY_NUMBER && count < FUNCTION_LIMIT)
				queue[count++] = owners_of_call(game, call->callee.offset,
				                                replay->pic_base, &owners);
		}
	}
	return SPAN_EMPTY;
}

static void *answers_create(const void *game)
{
	struct answers *answers = memory_new(struct answers, 1);

	(void)game;
	if (answers)
		pthread_mutex_init(&answers->lock, NULL);
	return answers;
}

static void answers_destroy(void *pointer)
{
	struct answers *answers = pointer;

	pthread_mutex_destroy(&answers->lock);
	map_deinit(&answers->positions);
	vector_deinit(&answers->names);
	free(answers);
}

static bool answers_get(struct answers *answers, uint32_t key, struct span *ret)
{
	pthread_mutex_lock(&answers->lock);
	uint32_t position = map_get(&answers->positions, key);

	if (position != MAP_ABSENT)
		*ret = answers->names.items[position];
	pthread_mutex_unlock(&answers->lock);
	return position != MAP_ABSENT;
}

static void answers_put(struct answers *answers, uint32_t key, struct span name)
{
	pthread_mutex_lock(&answers->lock);
	uint32_t *position = map_slot(&answers->positions, key);

	if (position && vector_push(&answers->names, name))
		*position = (uint32_t)answers->names.count - 1;
	pthread_mutex_unlock(&answers->lock);
}

struct span exception_created_by(const struct game *game, struct function function)
{
	static struct lazy_kind kind = { .create = answers_create, .destroy = answers_destroy };
	struct answers *answers = game_index(game, &kind);
	struct replay replay = { .size_limit = SIZE_LIMIT };
	uint64_t failures = memory_failures();
	struct span name = SPAN_EMPTY;

	if (!answers || function.key == NONE || answers_get(answers, function.key, &name))
		return name;
	name = search(&replay, game, function);
	replay_deinit(&replay);
	if (failures == memory_failures())
		answers_put(answers, function.key, name);
	return name;
}
