/* Parallel loops and lazy indexes. This program also runs under ThreadSanitizer. */
#include "base/memory.h"
#include "base/threads/attempt.h"
#include "base/threads/lazy.h"
#include "base/threads/parallel.h"
#include "unit.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	ITEM_COUNT = 10000
};

static _Atomic unsigned created;
static _Atomic unsigned destroyed;

static void *create_index(const void *owner)
{
	int *index = memory_new(int, 1);

	created++;
	if (index)
		*index = *(const int *)owner;
	return index;
}

static void *create_incomplete_index(const void *owner)
{
	memory_note_failure();
	return create_index(owner);
}

static void destroy_index(void *index)
{
	destroyed++;
	free(index);
}

static struct lazy_kind whole_kind = { .create = create_index, .destroy = destroy_index };
static struct lazy_kind incomplete_kind = { .create = create_incomplete_index,
	                                    .destroy = destroy_index };

static void count_visit(void *visits, size_t i)
{
	((uint8_t *)visits)[i]++;
}

TEST(each_item_is_worked_on_once)
{
	static uint8_t visits[ITEM_COUNT + 1];

	parallel_for(0, count_visit, NULL);
	parallel_for(ITEM_COUNT, count_visit, visits);
	for (size_t i = 0; i <= ITEM_COUNT; i++)
		assert_int_equal(visits[i], i < ITEM_COUNT);
	assert_in_range(parallel_core_count(), 1, 16);
}

struct readers {
	struct lazy_set *set;
	int owner;
	_Atomic int sum;
};

static void read_index(void *context, __attribute__((unused)) size_t i)
{
	struct readers *readers = context;
	const int *index = lazy_get(readers->set, &whole_kind, &readers->owner);

	readers->sum += index ? *index : 0;
}

TEST(an_index_is_built_once_for_each_set)
{
	created = destroyed = 0;
	for (int round = 1; round <= 50; round++) {
		struct readers readers = { .set = lazy_set_create(), .owner = round };
		parallel_for(ITEM_COUNT, read_index, &readers);
		lazy_set_destroy(readers.set);
		assert_int_equal(readers.sum, round * ITEM_COUNT);
		assert_int_equal(created, round);
		assert_int_equal(destroyed, round);
	}
}

TEST(an_index_built_without_enough_memory_is_dropped)
{
	struct lazy_set *set = lazy_set_create();
	int owner = 0;

	created = destroyed = 0;
	assert_null(lazy_get(set, &incomplete_kind, &owner));
	uint64_t failures = memory_failures();
	assert_null(lazy_get(set, &incomplete_kind, &owner));
	assert_true(memory_failures() > failures);
	lazy_set_destroy(set);
	assert_true(created > 0);
	assert_int_equal(destroyed, created);
}

static bool memory_is_short;

static void *create_if_memory_allows(const void *owner)
{
	return memory_is_short ? create_incomplete_index(owner) : create_index(owner);
}

TEST(a_later_attempt_builds_a_failed_index_again)
{
	static struct lazy_kind kind = { .create = create_if_memory_allows, .destroy = free };
	struct lazy_set *set = lazy_set_create();
	int owner = 0;

	created = 0;
	memory_is_short = true;
	assert_null(lazy_get(set, &kind, &owner));
	memory_is_short = false;
	assert_null(lazy_get(set, &kind, &owner));
	assert_int_equal(created, 1);
	attempt_begin();
	assert_non_null(lazy_get(set, &kind, &owner));
	lazy_set_destroy(set);
}

static void fail_alone(__attribute__((unused)) void *context)
{
	memory_note_failure();
}

static void fail_as_helper(__attribute__((unused)) void *context, __attribute__((unused)) size_t i)
{
	memory_note_failure();
}

TEST(a_failure_counts_for_helpers_and_for_no_other_thread)
{
	struct parallel_tasks others = PARALLEL_TASKS(fail_alone, NULL);
	uint64_t failures = memory_failures();

	assert_false(parallel_start(&others, 0));
	assert_true(parallel_start(&others, 1));
	parallel_wait(&others);
	assert_int_equal(memory_failures(), failures);
	parallel_for(ITEM_COUNT, fail_as_helper, NULL);
	assert_int_equal(memory_failures(), failures + ITEM_COUNT);
}

static struct lazy_kind hen_kind;

static void *create_egg(const void *set)
{
	return lazy_get((struct lazy_set *)set, &hen_kind, set);
}

static void *create_hen(const void *set)
{
	static struct lazy_kind egg_kind = { .create = create_egg, .destroy = free };

	return lazy_get((struct lazy_set *)set, &egg_kind, set);
}

TEST(a_circle_of_indexes_fails_an_assertion_instead_of_hanging)
{
	int status = 0;
	pid_t child = fork();

	if (child == 0) {
		struct lazy_set *set = lazy_set_create();

		close(STDERR_FILENO);
		signal(SIGABRT, SIG_DFL);
		alarm(60);
		hen_kind.create = create_hen;
		lazy_get(set, &hen_kind, set);
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

enum {
	KIND_COUNT = 3 * LAZY_SLOT_COUNT
};

static void read_one_of_many(void *context, size_t i)
{
	static struct lazy_kind kinds[KIND_COUNT] = {
		[0 ... KIND_COUNT - 1] = { .create = create_index, .destroy = destroy_index },
	};
	struct readers *readers = context;
	int number = (int)(i % KIND_COUNT);
	const int *index = lazy_get(readers->set, &kinds[number], &number);

	readers->sum += index && *index == number;
}

TEST(there_can_be_any_number_of_kinds)
{
	struct readers readers = { .set = lazy_set_create() };

	created = destroyed = 0;
	parallel_for(ITEM_COUNT, read_one_of_many, &readers);
	lazy_set_destroy(readers.set);
	assert_int_equal(readers.sum, ITEM_COUNT);
	assert_int_equal(created, KIND_COUNT);
	assert_int_equal(destroyed, KIND_COUNT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_item_is_worked_on_once),
		cmocka_unit_test(an_index_is_built_once_for_each_set),
		cmocka_unit_test(an_index_built_without_enough_memory_is_dropped),
		cmocka_unit_test(a_later_attempt_builds_a_failed_index_again),
		cmocka_unit_test(a_failure_counts_for_helpers_and_for_no_other_thread),
		cmocka_unit_test(a_circle_of_indexes_fails_an_assertion_instead_of_hanging),
		cmocka_unit_test(there_can_be_any_number_of_kinds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
