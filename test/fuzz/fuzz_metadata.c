/* A metadata file alone, rendered whole. It follows one byte, whose low bit is -o stable. */
#include "mutate.h"
#include "render.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	if (!size || size > max_size || mutate_choose(&seed, 16) == 0)
		return LLVMFuzzerMutate(data, MINIMUM(size, max_size), max_size);
	data[0] ^= mutate_choose(&seed, 16) == 0;
	for (size_t count = 1 + mutate_choose(&seed, 4); count; count--)
		mutate_metadata(data + 1, size - 1, &seed);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { data, size };

	render_game(&(struct input_file){ .name = "metadata", .bytes = span_from(input, 1) }, NULL,
	            span_uint(input, 0, 1) & 1);
	return 0;
}
