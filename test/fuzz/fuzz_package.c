/*
 * Any bytes as the one input: archives within archives, fat Mach-O files, the search, the choice
 * and the refusals.
 */
#include "fuzz.h"
#include "input/identify/sniff.h"
#include "input/inputs.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void touch_list(struct input_list list)
{
	for (size_t i = 0; i < list.count; i++)
		fuzz_touch(list.files[i].bytes);
}

/* The input has a folder to itself, because its neighbours are searched too. */
static char folder[] = "/tmp/il2cppfs-fuzz-XXXXXX";
static char path[64];

static void remove_input(void)
{
	unlink(path);
	rmdir(folder);
}

static void write_input(struct span bytes)
{
	static int fd = -1;

	if (fd < 0) {
		fuzz_require(mkdtemp(folder) && atexit(remove_input) == 0);
		snprintf(path, sizeof(path), "%s/input", folder);
		fd = open(path, O_WRONLY | O_CREAT, 0600);
	}
	fuzz_require(pwrite(fd, bytes.data, bytes.size, 0) == (ssize_t)bytes.size &&
	             ftruncate(fd, (off_t)bytes.size) == 0);
}

/* A mapped file ends in the middle of a page, where AddressSanitizer sees nothing. */
static void sniff(struct span bytes)
{
	struct sniffed content = sniff_content(span_first(bytes, SNIFF_SIZE));
	char release[SNIFF_RELEASE_SIZE];
	struct span slice;
	struct error err;

	fuzz_require(content_is_executable(content) == (content.arches != 0));
	if (sniff_slice(bytes, arch_preferred(content.arches), bytes.size % 2, &slice, &err))
		fuzz_touch(slice);
	if (sniff_release(bytes, release))
		fuzz_require(release[strspn(release, "0123456789.abcfptx")] == '\0');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *paths[] = { path };
	struct input_options options = { .paths = paths, .path_count = 1 };
	struct inputs *inputs;
	struct error err = { 0 };

	sniff((struct span){ data, size });
	write_input((struct span){ data, size });
	if (inputs_open(&options, &inputs, &err)) {
		fuzz_touch(inputs_metadata(inputs)->bytes);
		if (inputs_binary(inputs))
			fuzz_touch(inputs_binary(inputs)->bytes);
		touch_list(inputs_resource_packs(inputs));
		touch_list(inputs_burst_manifests(inputs));
		touch_list(inputs_burst_libraries(inputs));
		fuzz_require(!inputs_changed(inputs));
		inputs_close(inputs);
	} else {
		fuzz_require(err.kind >= ERROR_USAGE && err.text[0] && !strchr(err.text, '\n'));
	}
	return 0;
}
