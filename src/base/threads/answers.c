#include "base/threads/answers.h"

#include "base/hash.h"
#include "base/vector.h"

#include <pthread.h>

struct answers {
	pthread_mutex_t lock;
	struct map offsets; /* in `bytes`, by key */
	VECTOR(uint8_t) bytes;
};

void *answers_create(const void *owner)
{
	struct answers *answers = memory_new(struct answers, 1);

	(void)owner;
	if (answers)
		pthread_mutex_init(&answers->lock, NULL);
	return answers;
}

void answers_destroy(void *pointer)
{
	struct answers *answers = pointer;

	pthread_mutex_destroy(&answers->lock);
	map_deinit(&answers->offsets);
	vector_deinit(&answers->bytes);
	free(answers);
}

bool answers_get(struct answers *answers, uint64_t key, void *ret, size_t size)
{
	if (!answers)
		return false;
	pthread_mutex_lock(&answers->lock);
	uint32_t offset = map_get(&answers->offsets, key);

	if (offset != MAP_ABSENT)
		memcpy(ret, answers->bytes.items + offset, size);
	pthread_mutex_unlock(&answers->lock);
	return offset != MAP_ABSENT;
}

void answers_put(struct answers *answers, uint64_t key, const void *answer, size_t size)
{
	if (!answers || memory_failures())
		return;
	pthread_mutex_lock(&answers->lock);
	size_t end = answers->bytes.count;
	uint32_t *offset = end + size < MAP_ABSENT && vector_reserve(&answers->bytes, end + size)
	                           ? map_slot(&answers->offsets, key)
	                           : NULL;

	if (offset) {
		memcpy(answers->bytes.items + end, answer, size);
		answers->bytes.count += size;
		*offset = (uint32_t)end;
	}
	pthread_mutex_unlock(&answers->lock);
}
