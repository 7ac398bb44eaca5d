/*
 * A whole game, rendered whole. The input is a 32-bit word whose low bit is -o stable, the 32-bit
 * size of the metadata, the metadata, and from the next multiple of 8 the binary.
 */
#include "mutate.h"
#include "render.h"

enum {
	HEADER_SIZE = 8
};

static struct span metadata_of(struct span input)
{
	return span_first(span_from(input, HEADER_SIZE), span_uint(input, 4, 4));
}

static struct span binary_of(struct span input)
{
	return span_from(input, (HEADER_SIZE + metadata_of(input).size + 7) / 8 * 8);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	struct span input = { data, MINIMUM(size, max_size) };
	size_t binary_size = binary_of(input).size;

	if (!binary_size)
		return LLVMFuzzerMutate(data, input.size, max_size);
	data[0] ^= mutate_choose(&seed, 32) == 0;
	/* An execution is slow, and most damage is independent of other damage. */
	for (size_t count = 1 + mutate_choose(&seed, 6); count; count--) {
		if (mutate_choose(&seed, 5) < 2)
			mutate_metadata(data + HEADER_SIZE, metadata_of(input).size, &seed);
		else
			mutate_binary(data + input.size - binary_size, binary_size, &seed);
	}
	return input.size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { data, size };
	struct span metadata = metadata_of(input);
	/* A copy, so that a read past its end does not land in the binary. */
	uint8_t *copy = malloc(MAXIMUM(metadata.size, 1));

	fuzz_require(copy);
	if (metadata.size)
		memcpy(copy, metadata.data, metadata.size);
	render_game(&(struct input_file){ .name = "metadata", .bytes = { copy, metadata.size } },
	            &(struct input_file){ .name = "binary", .bytes = binary_of(input) },
	            span_uint(input, 0, 1) & 1);
	free(copy);
	return 0;
}
