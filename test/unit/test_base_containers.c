/* Allocation, arenas, vectors, maps, sorting and grouping. */
#include "base/arena.h"
#include "base/groups.h"
#include "base/hash.h"
#include "base/sort.h"
#include "base/vector.h"
#include "unit.h"

TEST(failed_allocations_are_counted)
{
	uint64_t before = memory_failures();
	struct arena arena = { 0 };
	struct map map = { 0 };

	assert_null(memory_zeroed(SIZE_MAX / 2, 4));
	assert_null(memory_resize(NULL, SIZE_MAX / 4 + 2, 4));
	assert_null(arena_alloc(&arena, SIZE_MAX - 3));
	assert_false(map_reserve(&map, SIZE_MAX));
	assert_int_equal(memory_failures() - before, 4);
}

TEST(arena_blocks_are_zeroed_aligned_and_apart)
{
	static const uint8_t zeros[5000];
	struct arena arena = { 0 };
	const char *first = arena_copy(&arena, span_first(BYTES("kept!"), 4));

	for (size_t size = 1; size < sizeof(zeros); size += 37) {
		void *block = arena_alloc(&arena, size);
		assert_int_equal((uintptr_t)block % 8, 0);
		assert_memory_equal(block, zeros, size);
		memset(block, 0xff, size);
	}
	assert_non_null(arena_alloc(&arena, 1 << 20));
	assert_string_equal(first, "kept");
	assert_string_equal(arena_copy(&arena, SPAN_EMPTY), "");
	arena_deinit(&arena);
}

TEST(a_vector_keeps_its_items_when_growing_fails)
{
	VECTOR(uint32_t) numbers = { 0 };

	for (uint32_t i = 0; i < 1000; i++)
		assert_true(vector_push(&numbers, i * 3));
	assert_false(vector_reserve(&numbers, SIZE_MAX / 2));
	assert_int_equal(numbers.count, 1000);
	for (size_t i = 0; i < numbers.count; i++)
		assert_int_equal(numbers.items[i], i * 3);
	vector_deinit(&numbers);
}

TEST(a_map_finds_each_key_after_growing)
{
	struct map map = { 0 };

	assert_int_equal(map_get(&map, 0), MAP_ABSENT);
	for (uint64_t i = 0; i < 5000; i++) {
		uint32_t *slot = map_slot(&map, i << 40);
		assert_int_equal(*slot, MAP_ABSENT);
		*slot = (uint32_t)i;
	}
	for (uint64_t i = 0; i < 5000; i++) {
		assert_int_equal(map_get(&map, i << 40), i);
		assert_int_equal(map_get(&map, i << 40 | 1), MAP_ABSENT);
	}
	assert_int_equal(*map_slot(&map, (uint64_t)7 << 40), 7);
	assert_int_equal(map.count, 5000);
	map_deinit(&map);
}

TEST(fnv1a_matches_its_published_values)
{
	assert_int_equal(hash_fnv1a(SPAN_EMPTY), 0x811c9dc5);
	assert_int_equal(hash_fnv1a(BYTES("a")), 0xe40c292c);
	assert_int_equal(hash_fnv1a(BYTES("foobar")), 0xbf9cf968);
}

TEST(hashes_ignore_the_case_of_ascii_letters_alone)
{
	for (unsigned c = 0; c < 256; c++) {
		uint8_t one[] = { 'x', (uint8_t)c };
		uint8_t other[] = { 'X', (uint8_t)(c ^ 0x20) };
		bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
		assert_int_equal(hash_bytes_ignoring_case((struct span){ one, 2 }) ==
		                         hash_bytes_ignoring_case((struct span){ other, 2 }),
		                 is_letter);
	}
	assert_int_not_equal(hash_bytes(BYTES("a")), hash_bytes(BYTES("A")));
	assert_int_not_equal(hash_bytes(BYTES("a")), hash_bytes(BYTES("a\0")));
}

/* Each item is a key above a falling serial number, which shows whether order was kept. */
static void check_sort(size_t count, uint64_t key_mask)
{
	static uint64_t items[5000];
	uint64_t random = 1;
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++) {
		random = random * 6364136223846793005 + 1442695040888963407;
		items[i] = (random >> 16 & key_mask) << 16 | (0xffff - i);
		sum += items[i];
	}
	assert_true(sort_numbers(items, count, 16));
	for (size_t i = 0; i < count; i++) {
		assert_true(i == 0 || (items[i - 1] ^ 0xffff) < (items[i] ^ 0xffff));
		sum -= items[i];
	}
	assert_int_equal(sum, 0);
}

TEST(sorting_is_stable)
{
	static const size_t counts[] = { 0, 1, 48, 49, 5000 };
	static const uint64_t key_masks[] = { 0, 7, 0x800000000801, 0xffffffffffff };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		for (size_t j = 0; j < ARRAY_SIZE(key_masks); j++)
			check_sort(counts[i], key_masks[j]);
}

TEST(sorted_items_are_searched_and_made_unique)
{
	uint64_t items[] = { 1, 3, 3, 3, 5 };
	static const size_t positions[] = { 0, 0, 1, 1, 4, 4, 5 };
	static const uint64_t unique[] = { 1, 3, 5 };

	for (uint64_t value = 0; value < ARRAY_SIZE(positions); value++)
		assert_int_equal(sort_lower_bound(items, 5, value), positions[value]);
	assert_int_equal(sort_lower_bound(NULL, 0, 1), 0);
	assert_int_equal(sort_unique(items, 5), 3);
	assert_memory_equal(items, unique, sizeof(unique));
}

TEST(groups_keep_the_order_within_a_key)
{
	static const uint32_t keys[] = { 3, 0, 3, 1, 0, 3 };
	static const uint32_t rows[] = { 1, 4, 3, 0, 2, 5 };
	static const uint32_t starts[] = { 0, 2, 3, 3, 6 };
	struct groups *groups = groups_create(4, ARRAY_SIZE(keys));

	for (uint32_t row = 0; row < ARRAY_SIZE(keys); row++)
		groups_count(groups, keys[row]);
	groups_arrange(groups);
	for (uint32_t row = 0; row < ARRAY_SIZE(keys); row++)
		groups_add(groups, keys[row], row);
	for (uint32_t key = 0; key < 4; key++) {
		struct row_list found = groups_rows(groups, key);
		assert_int_equal(groups_start(groups, key), starts[key]);
		assert_int_equal(found.count, starts[key + 1] - starts[key]);
		assert_memory_equal(found.rows, rows + starts[key], found.count * sizeof(rows[0]));
	}
	assert_int_equal(groups_start(groups, 4), 6);
	assert_int_equal(groups_rows(groups, 4).count, 0);
	assert_int_equal(groups_rows(NULL, 0).count, 0);
	assert_null(groups_create(1, UINT32_MAX));
	free(groups);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(failed_allocations_are_counted),
		cmocka_unit_test(arena_blocks_are_zeroed_aligned_and_apart),
		cmocka_unit_test(a_vector_keeps_its_items_when_growing_fails),
		cmocka_unit_test(a_map_finds_each_key_after_growing),
		cmocka_unit_test(fnv1a_matches_its_published_values),
		cmocka_unit_test(hashes_ignore_the_case_of_ascii_letters_alone),
		cmocka_unit_test(sorting_is_stable),
		cmocka_unit_test(sorted_items_are_searched_and_made_unique),
		cmocka_unit_test(groups_keep_the_order_within_a_key),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
