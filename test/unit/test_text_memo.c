/* The texts that are kept for reuse. */
#include "base/threads/parallel.h"
#include "text/spelling/memo.h"
#include "unit.h"

static _Atomic unsigned writes;

static void write_short(struct buffer *out, const struct view *view, uint64_t key)
{
	(void)view;
	writes++;
	buffer_uint(out, key);
}

static void write_long(struct buffer *out, const struct view *view, uint64_t key)
{
	(void)view;
	for (unsigned i = 0; i < 10; i++)
		buffer_hex_lower(out, key, 16);
}

TEST(a_text_is_written_once)
{
	BUFFER_LOCAL(out, 16);
	struct view view = { .lazy = lazy_set_create() };

	writes = 0;
	memo_write(&out, &view, write_short, 12);
	memo_write(&out, &view, write_short, 34);
	memo_write(&out, &view, write_short, 12);
	assert_written(&out, "123412");
	assert_int_equal(writes, 2);
	view_deinit(&view);
}

struct flood {
	struct view view;
	_Atomic unsigned wrong;
};

static void write_many(void *context, size_t thread)
{
	static memo_writer *const writers[] = { write_short, write_long };
	BUFFER_LOCAL(kept, 256);
	BUFFER_LOCAL(fresh, 256);
	struct flood *flood = context;

	(void)thread;
	for (uint64_t i = 0; i < 300000; i++) {
		kept.size = fresh.size = 0;
		memo_write(&kept, &flood->view, writers[i % 2], i / 2);
		writers[i % 2](&fresh, &flood->view, i / 2);
		flood->wrong += !span_equal(buffer_since(&kept, 0), buffer_since(&fresh, 0));
	}
}

TEST(texts_stay_right_when_there_are_too_many_to_keep)
{
	struct flood flood = { .view.lazy = lazy_set_create() };

	parallel_for(3, write_many, &flood);
	assert_int_equal(flood.wrong, 0);
	view_deinit(&flood.view);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_text_is_written_once),
		cmocka_unit_test(texts_stay_right_when_there_are_too_many_to_keep),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
