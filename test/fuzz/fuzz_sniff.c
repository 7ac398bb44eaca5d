/* Any bytes as the head of a file, as a fat Mach-O file and as a file's name. */
#include "fuzz.h"
#include "input/path.h"
#include "input/role.h"
#include "input/sniff.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span bytes = { data, size }, slice;
	struct content content = sniff_content(span_first(bytes, SNIFF_SIZE));
	char release[SNIFF_RELEASE_SIZE];
	struct error err;

	fuzz_require(content_is_executable(content) == (content.arches != 0));
	if (sniff_slice(bytes, arch_preferred(content.arches), size % 2, &slice, &err))
		fuzz_touch(slice);
	if (sniff_release(bytes, release))
		fuzz_require(release[strspn(release, "0123456789.abcfptx")] == '\0');
	fuzz_touch(path_stem(path_parent(bytes)));
	role_of_file(path_base(bytes));
	role_is_layout_folder(bytes);
	return 0;
}
