#include "code/runtime/knowledge.h"

enum {
	/* From the count of interfaces to the vtable: the count, six bytes and the flags. */
	CLASS_TAIL_SIZE = 10,
	ELEMENT_SIZE_DISTANCE = 42, /* back from that count */
};

/* The likeliest layout of each version, for 32-bit and for 64-bit pointers. */
static const struct {
	unsigned first_version;
	uint16_t statics[2];
	uint16_t interface_count[2];
} layouts[] = {
	{ V(22), { 0x4c, 0x98 }, { 0xa2, 0xfa } },    { V(23), { 0x50, 0xa0 }, { 0xaa, 0x102 } },
	{ V(24.1), { 0x5c, 0xb8 }, { 0xb6, 0x11e } }, { V(24.2), { 0x5c, 0xb8 }, { 0xb2, 0x126 } },
	{ V(27), { 0x5c, 0xb8 }, { 0xb2, 0x12a } },   { V(29.1), { 0x5c, 0xb8 }, { 0xb6, 0x12e } },
};

struct runtime_offsets runtime_offsets_of_version(const struct game *game)
{
	uint32_t word = game->binary->pointer_size;
	bool has_virtual_code = game->version >= V(29);

	return (struct runtime_offsets){
		.element_class = NONE,
		.fields = NONE,
		.statics = NONE,
		.class_context = NONE,
		.ancestors = NONE,
		.boxed_size = NONE,
		.value_size = NONE,
		.element_size = NONE,
		.interface_count = NONE,
		.depth = NONE,
		.vtable = NONE,
		.virtual_code = has_virtual_code ? word : NONE,
		.invoker = (1 + has_virtual_code) * word,
		.method_class = (3 + has_virtual_code) * word,
		.method_context = (6 + has_virtual_code) * word,
	};
}

/* Unity 2022.2 put the size of a value between that of a box and that of an element. */
static void settle_sizes(struct runtime_offsets *offsets, uint32_t interface_count, uint32_t newest)
{
	bool has_value_size = interface_count >= newest;

	offsets->element_size = interface_count - ELEMENT_SIZE_DISTANCE;
	offsets->boxed_size = offsets->element_size - (has_value_size ? 12 : 8);
	if (has_value_size)
		offsets->value_size = offsets->boxed_size + 4;
}

void runtime_offsets_settle(const struct game *game, struct runtime_offsets *offsets,
                            uint32_t statics, uint32_t interface_count)
{
	uint32_t word = game->binary->pointer_size;
	size_t row = ARRAY_SIZE(layouts);

	while (row && layouts[row - 1].first_version > game->version)
		row--;
	/* A table that the code contradicts in one offset says nothing of the other. */
	if (row && (statics == NONE || statics == layouts[row - 1].statics[word == 8])) {
		statics = layouts[row - 1].statics[word == 8];
		if (interface_count == NONE)
			interface_count = layouts[row - 1].interface_count[word == 8];
	}
	if (statics != NONE) {
		offsets->statics = statics;
		offsets->class_context = statics + word;
		offsets->ancestors = statics + 2 * word;
		/* Unity 2018.1 put the two types that a class holds in place, and a third pointer.
		 */
		offsets->element_class =
			(game->version <= V(24.0) && statics < 23 * word ? 6 : 8) * word;
		offsets->fields = statics - 7 * word;
	}
	if (interface_count != NONE && game->version >= V(29))
		settle_sizes(offsets, interface_count,
		             layouts[ARRAY_SIZE(layouts) - 1].interface_count[word == 8]);
	/* Before version 22 the vtable lies apart from its class. */
	if (interface_count != NONE && game->version >= V(22)) {
		offsets->interface_count = interface_count;
		offsets->depth = interface_count + 2;
		offsets->vtable = (interface_count + CLASS_TAIL_SIZE + word - 1) / word * word;
	}
}
