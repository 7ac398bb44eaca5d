#include "mutate.h"

#include "metadata/metadata.h"

enum {
	TRIES = 32,
	WINDOW = 16,
};

size_t mutate_choose(unsigned *seed, size_t limit)
{
	return limit ? (size_t)rand_r(seed) % limit : 0;
}

static void mutate_window(uint8_t *data, size_t size, size_t at)
{
	if (at < size)
		LLVMFuzzerMutate(data + at, MINIMUM(size - at, WINDOW), MINIMUM(size - at, WINDOW));
}

/* `peer` is a value of the same sort, which makes cycles and overlaps. */
static void mutate_number(uint8_t *at, unsigned width, uint64_t peer, unsigned *seed)
{
	uint64_t old = span_uint((struct span){ at, width }, 0, width);
	uint64_t top = (uint64_t)1 << (8 * width - 1);
	const uint64_t values[] = {
		peer,
		peer,
		peer,
		old + 1,
		old - 1,
		old + 4 * mutate_choose(seed, 17) - 32,
		old ^ (uint64_t)1 << mutate_choose(seed, (size_t)8 * width),
		mutate_choose(seed, 64),
		0,
		UINT64_MAX - mutate_choose(seed, 2),
		top - mutate_choose(seed, 2),
	};
	uint64_t value = values[mutate_choose(seed, ARRAY_SIZE(values))];

	for (unsigned i = 0; i < width; i++, value >>= 8)
		at[i] = (uint8_t)value;
}

static bool mutate_cell(uint8_t *data, const struct metadata *metadata, unsigned *seed)
{
	enum column column = mutate_choose(seed, COLUMN_COUNT);
	const struct column_place *place = &metadata->columns[column];

	if (!place->width || !place->bytes.size)
		return false;
	size_t rows = (place->bytes.size + place->stride - 1) / place->stride;
	struct span cell = metadata_cell_bytes(metadata, column, mutate_choose(seed, rows));
	struct span peer = metadata_cell_bytes(metadata, column, mutate_choose(seed, rows));
	if (cell.size)
		mutate_number(data + (cell.data - data), place->width,
		              span_uint(peer, 0, place->width), seed);
	return true;
}

static bool mutate_heap(uint8_t *data, const struct metadata *metadata, unsigned *seed)
{
	enum section section = mutate_choose(seed, SECTION_COUNT);
	struct span heap = metadata->tables[section].bytes;

	if (section_layouts[section].columns || !heap.size)
		return false;
	mutate_window(data + (heap.data - data), heap.size, mutate_choose(seed, heap.size));
	return true;
}

void mutate_metadata(uint8_t *data, size_t size, unsigned *seed)
{
	struct span file = { data, size };
	struct metadata *metadata;
	struct error err;
	size_t choice = mutate_choose(seed, 16);

	if (choice && metadata_open(file, NULL, &metadata, &err)) {
		for (int i = 0; i < TRIES; i++)
			if ((choice < 5 ? mutate_heap : mutate_cell)(data, metadata, seed))
				break;
		metadata_close(metadata);
	} else if (size >= 12) {
		/* The first section follows the header. */
		size_t words = MINIMUM(span_uint(file, 8, 4), size) / 4;
		mutate_number(data + 4 * mutate_choose(seed, words), 4,
		              span_uint(file, 4 * mutate_choose(seed, words), 4), seed);
	}
}

void mutate_binary(uint8_t *data, size_t size, unsigned *seed)
{
	struct span file = { data, size };
	size_t at = 0;
	uint64_t peer = 0;

	for (int i = 0; i < TRIES && (!at || !span_uint(file, at, 8)); i++)
		at = mutate_choose(seed, size);
	if (mutate_choose(seed, 3) == 0 || size - at < 4) {
		mutate_window(data, size, at);
		return;
	}
	/* A WebAssembly module's data lies at any offset. */
	size_t alignment = span_uint(file, 0, 1) ? 4 : 1;
	at -= at % alignment;
	uint64_t old = span_uint(file, at, 4);
	for (int i = 0; i < TRIES && (peer == old || (peer ^ old) > old / 8); i++)
		peer = span_uint(file, at + 4 * mutate_choose(seed, 256) - 512, 4);
	mutate_number(data + at, 4, peer, seed);
}
