#include "input/find/role.h"
#include "input/identify/sniff.h"
#include "input/path.h"
#include "unit.h"

TEST(patterns_ignore_case_and_hold_one_star)
{
	assert_true(path_matches(span_of("Game_DATA"), "x", "*_data"));
	assert_true(path_matches(span_of("config..apk"), "config.*.apk"));
	assert_false(path_matches(span_of("config.apk"), "config.*.apk"));
	assert_false(path_matches(span_of("mai"), "main"));
	assert_false(path_matches(span_of("mains"), "main"));
	assert_false(path_matches(SPAN_EMPTY, "main", "*.so"));
}

TEST(paths_come_apart)
{
	assert_true(span_is(path_base(span_of("/a/b.data.gz")), "b.data.gz"));
	assert_true(span_is(path_stem(span_of("/a.b/c.data.gz")), "c"));
	assert_true(span_is(path_parent(span_of("/a/b")), "/a"));
	assert_true(span_is(path_parent(span_of("a")), ""));
	assert_int_equal(path_shared_depth(span_of("/a/bc/x"), span_of("/a/bd/x")), 2);
}

TEST(names_have_roles)
{
	static const struct {
		const char *name;
		enum role role;
	} cases[] = {
		{ "Global-Metadata.DAT", ROLE_METADATA },
		{ "Build.wasm.code.unityweb", ROLE_BINARY },
		{ "Build.wasm.framework.unityweb", ROLE_NONE },
		{ "Build.wasm.symbols.unityweb", ROLE_SYMBOLS },
		{ "Build.data.br", ROLE_WEB_PACK },
		{ "libil2cpp.sym.so", ROLE_NONE },
		{ "game.msix", ROLE_PACKAGE },
		{ "lib_burst_generated.bundle", ROLE_BURST_LIBRARY },
		{ "lib_burst_generated.txt", ROLE_BURST_MANIFEST },
		{ "mscorlib.dll-resources.dat", ROLE_RESOURCES },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(role_of_file(span_of(cases[i].name)), cases[i].role);
}

/* x86-64 at 88, arm64e at 89 and arm64 at 90, one byte each. */
#define FAT_ROW(cpu, subtype, offset) \
	"\1\0\0" cpu "\x80\0\0" subtype "\0\0\0" offset "\0\0\0\1\0\0\0\0"
static const char fat[] = "\xca\xfe\xba\xbe\0\0\0\3" FAT_ROW("\7", "\3", "\x58")
	FAT_ROW("\x0c", "\2", "\x59") FAT_ROW("\x0c", "\0", "\x5a") "....................xea";

TEST(a_fat_file_gives_the_slice_that_was_asked_for)
{
	struct span slice;
	struct error err;

	assert_int_equal(sniff_content(BYTES(fat)).arches,
	                 arch_bit(INPUT_ARCH_ARM64) | arch_bit(INPUT_ARCH_X86_64));
	assert_true(sniff_slice(BYTES(fat), INPUT_ARCH_X86_64, false, &slice, &err) &&
	            span_is(slice, "x"));
	assert_true(sniff_slice(BYTES(fat), INPUT_ARCH_ARM64, false, &slice, &err) &&
	            span_is(slice, "a"));
	assert_true(sniff_slice(BYTES(fat), INPUT_ARCH_ARM64, true, &slice, &err) &&
	            span_is(slice, "e"));
	assert_false(
		sniff_slice(span_first(BYTES(fat), 90), INPUT_ARCH_ARM64, false, &slice, &err));
	assert_int_equal(err.kind, ERROR_DAMAGED);
}

TEST(a_java_class_is_no_fat_file)
{
	assert_int_equal(sniff_content(BYTES("\xca\xfe\xba\xbe\0\0\0\x34....")).kind,
	                 CONTENT_UNKNOWN);
}

TEST(only_a_whole_release_counts)
{
	char release[SNIFF_RELEASE_SIZE];

	assert_true(sniff_release(BYTES("\0\0005.6.7p1\0"), release));
	assert_string_equal(release, "5.6.7p1");
	assert_false(sniff_release(BYTES("\0002021.3.4f1"), release));
	assert_false(sniff_release(BYTES("\0002021.3.4\0"), release));
	assert_false(sniff_release(BYTES("\0002021.3.4f1\x1b[0m\0"), release));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(patterns_ignore_case_and_hold_one_star),
		cmocka_unit_test(paths_come_apart),
		cmocka_unit_test(names_have_roles),
		cmocka_unit_test(a_fat_file_gives_the_slice_that_was_asked_for),
		cmocka_unit_test(a_java_class_is_no_fat_file),
		cmocka_unit_test(only_a_whole_release_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
