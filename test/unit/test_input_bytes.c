#include "config.h"
#include "input/container/archive.h"
#include "input/container/webpack.h"
#include "unit.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	FILE_SIZE = 1 << 20
};

static const struct timespec long_ago[2];

/* A file without a name, which starts with "old" and ends with "end". */
static struct mapping *map_new_file(int *ret_fd)
{
	struct mapping *mapping = NULL;
	struct error err;
	char path[64];
	int fd = memfd_create("input", 0);

	assert_int_equal(pwrite(fd, "old", 3, 0) + pwrite(fd, "end", 3, FILE_SIZE - 3), 6);
	assert_int_equal(futimens(fd, long_ago), 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	assert_true(mapping_create(path, &mapping, &err));
	assert_true(span_ends_with(mapping_bytes(mapping), "end"));
	assert_false(mapping_changed(mapping));
	*ret_fd = fd;
	return mapping;
}

TEST(a_write_in_place_is_noticed_for_good)
{
	int fd;
	struct mapping *mapping = map_new_file(&fd);

	assert_int_equal(pwrite(fd, "new", 3, 0), 3);
	assert_true(mapping_changed(mapping));
	assert_int_equal(futimens(fd, long_ago), 0);
	assert_true(mapping_changed(mapping));
	mapping_release(mapping);
	close(fd);
}

/* This runs before cmocka, whose own SIGBUS handler would replace ours. */
static bool lost_pages_read_as_zeros(void)
{
	int fd;
	struct mapping *mapping = map_new_file(&fd);
	const volatile uint8_t *bytes = mapping_bytes(mapping).data;
	bool zeros = ftruncate(fd, 0) == 0 && bytes[FILE_SIZE - 1] == 0 && bytes[0] == 0;
	/* With its size and time put back, only the fault can tell. */
	bool noticed = ftruncate(fd, FILE_SIZE) == 0 && futimens(fd, long_ago) == 0 &&
	               mapping_changed(mapping);

	mapping_release(mapping);
	close(fd);
	return zeros && noticed;
}

static bool other_bus_errors_still_end_the_process(void)
{
	int status = 0;
	pid_t child = fork();

	if (child == 0) {
		const volatile uint8_t *page =
			mmap(NULL, 1, PROT_READ, MAP_PRIVATE, memfd_create("other", 0), 0);

		close(STDERR_FILENO); /* a sanitizer's report is expected */
		alarm(60);
		_exit(page[0]);
	}
	return waitpid(child, &status, 0) == child && status != 0 && WTERMSIG(status) != SIGALRM;
}

static bool survived, forwarded;

TEST(a_file_cut_short_reads_as_zeros)
{
	assert_true(survived);
	assert_true(forwarded);
}

TEST(a_blob_keeps_its_bytes_as_it_grows_and_narrows)
{
	struct blob blob = { 0 };
	struct error err;

	assert_true(blob_reserve(&blob, 200000, &err));
	memcpy(blob.pages + 150000, "kept", 4);
	assert_true(blob_reserve(&blob, 8 << 20, &err));
	blob_narrow(&blob, (struct span){ blob.pages + 150000, 4 });
	assert_true(span_is(blob.bytes, "kept"));
	assert_int_equal(blob.capacity, sysconf(_SC_PAGESIZE));
	assert_false(blob_reserve(&blob, UINT64_MAX, &err));
	assert_true(span_is(blob.bytes, "kept"));
	blob_deinit(&blob);
}

/* Either the text, or a refusal that names the library that the build lacks. */
static void check_codec(enum codec codec, struct span packed, const char *library)
{
	struct source source = { .packed = packed, .wrapper = codec };
	struct blob blob = { 0 };
	struct error err;

	if (source_load(&source, &blob, &err)) {
		assert_true(span_is(blob.bytes, "abc"));
		blob_deinit(&blob);
		source.packed.size--;
		assert_false(source_load(&source, &blob, &err));
		assert_non_null(strstr(err.text, "cut short"));
	} else {
		assert_false(codec_require(codec, &err));
		assert_int_equal(err.kind, ERROR_UNREADABLE);
		assert_non_null(strstr(err.text, library));
	}
	blob_deinit(&blob);
}

TEST(each_library_works_or_is_named)
{
	struct archive *archive = NULL;
	struct error err;
	bool opened =
		archive_open(BYTES("PK\5\6\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"), &archive, &err);

#ifdef HAVE_LIBZIP
	assert_true(opened && archive_count(archive) == 0);
#else
	assert_true(!opened && strstr(err.text, "without libzip"));
#endif
	archive_close(archive);
	check_codec(CODEC_GZIP, BYTES("\x1f\x8b\x08\0\0\0\0\0\0\3KLJ\6\0\xc2\x41\x24\x35\3\0\0\0"),
	            "without libisal");
	check_codec(CODEC_BROTLI,
	            BYTES("\x0f\1\x80"
	                  "abc\3"),
	            "without libbrotli");
}

#define PACK(second_offset)                                                  \
	BYTES("UnityWebData1.0\0\x4e\0\0\0"                                  \
	      "\x50\0\0\0\4\0\0\0\x13\0\0\0"                                 \
	      "global-metadata.dat" second_offset "\0\0\0\2\0\0\0\x0f\0\0\0" \
	      "a-resources.dat"                                              \
	      "RRMMMM")

TEST(a_pack_is_read_in_the_order_of_its_offsets)
{
	struct source source = { .packed = PACK("\x4e") };
	struct webpack pack = { 0 };
	struct error err;

	assert_true(webpack_load(&source, &pack, &err));
	assert_true(span_is(pack.members.items[0].content.bytes, "RR"));
	assert_true(span_is(pack.metadata->content.bytes, "MMMM"));
	webpack_deinit(&pack);

	source.packed = PACK("\x4f");
	assert_false(webpack_load(&source, &pack, &err));
	assert_non_null(strstr(err.text, "overlap"));
	webpack_deinit(&pack);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_write_in_place_is_noticed_for_good),
		cmocka_unit_test(a_file_cut_short_reads_as_zeros),
		cmocka_unit_test(a_blob_keeps_its_bytes_as_it_grows_and_narrows),
		cmocka_unit_test(each_library_works_or_is_named),
		cmocka_unit_test(a_pack_is_read_in_the_order_of_its_offsets),
	};

	survived = lost_pages_read_as_zeros();
	forwarded = other_bus_errors_still_end_the_process();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
