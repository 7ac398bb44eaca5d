#include "game/types/type_cache.h"

#include "base/hash.h"
#include "base/vector.h"

enum {
	MOST_ANSWERS = 1 << 21
};

struct answers {
	struct map positions;
	VECTOR(uint64_t) values;
	pthread_mutex_t lock;
};

static void *create_answers(const void *game)
{
	struct answers *answers = memory_new(struct answers, 1);

	(void)game;
	if (answers)
		pthread_mutex_init(&answers->lock, NULL);
	return answers;
}

static void destroy_answers(void *index)
{
	struct answers *answers = index;

	map_deinit(&answers->positions);
	vector_deinit(&answers->values);
	pthread_mutex_destroy(&answers->lock);
	free(answers);
}

static struct lazy_kind answers_kind = { .create = create_answers, .destroy = destroy_answers };

static uint64_t hash_arguments(uint64_t hash, struct arguments arguments)
{
	return hash_combine(hash_combine(hash, arguments.va), arguments.count);
}

uint64_t type_cache_key(unsigned question, struct type type, const struct type_context *context)
{
	uint64_t key = hash_combine(
		question << 10 | type.code << 2 | type.is_made << 1 | type.byref, type.data);

	for (; context; context = context->outer)
		key = hash_arguments(hash_arguments(key, context->class_arguments),
		                     context->method_arguments);
	return key;
}

bool type_cache_find(const struct game *game, uint64_t key, uint64_t *ret)
{
	struct answers *answers = game_index(game, &answers_kind);

	if (!answers)
		return false;
	pthread_mutex_lock(&answers->lock);
	uint32_t position = map_get(&answers->positions, key);
	if (position != MAP_ABSENT)
		*ret = answers->values.items[position];
	pthread_mutex_unlock(&answers->lock);
	return position != MAP_ABSENT;
}

void type_cache_keep(const struct game *game, uint64_t key, uint64_t answer)
{
	struct answers *answers = game_index(game, &answers_kind);

	if (!answers)
		return;
	pthread_mutex_lock(&answers->lock);
	if (answers->values.count == MOST_ANSWERS) {
		map_clear(&answers->positions);
		answers->values.count = 0;
	}
	uint32_t *position = map_slot(&answers->positions, key);
	if (position && *position != MAP_ABSENT)
		answers->values.items[*position] = answer;
	else if (position && vector_push(&answers->values, answer))
		*position = (uint32_t)answers->values.count - 1;
	pthread_mutex_unlock(&answers->lock);
}
