/*
 * After one byte that says how it is compressed: a web build's data pack, or a resource pack and
 * the names that its contents get.
 */
#include "fuzz.h"
#include "game/resource_pack.h"
#include "input/container/webpack.h"
#include "text/paths/name_list.h"

static void read_web_pack(struct span bytes, enum codec codec)
{
	struct source source = { .packed = bytes, .wrapper = codec };
	struct webpack pack = { 0 };
	struct error err;

	if (webpack_load(&source, &pack, &err)) {
		fuzz_require(pack.metadata->role == ROLE_METADATA);
		for (size_t i = 0; i < pack.members.count; i++) {
			const struct webpack_member *member = &pack.members.items[i];

			fuzz_require(member->content.bytes.size == member->size);
			fuzz_touch(member->content.bytes);
			fuzz_touch(member->name);
		}
	}
	webpack_deinit(&pack);
}

static void read_resources(struct span bytes)
{
	struct resource_pack pack = resource_pack_open(bytes);
	struct name_builder builder = { 0 };
	struct resource resource;
	uint32_t count = 0;
	size_t total = 0;

	for (; resource_pack_next(&pack, &resource); count++) {
		fuzz_touch(resource.bytes);
		total += resource.bytes.size + resource.name.size;
		name_builder_add(&builder, resource.name, "");
	}
	fuzz_require(total <= bytes.size && (pack.damage || !pack.left));
	struct name_list *names = name_builder_finish(&builder);
	for (uint32_t i = 0; names && i < count; i++) {
		struct span name = name_list_at(names, i);
		fuzz_require(name.size && name.size < 256 && !span_starts_with(name, "."));
		fuzz_require(span_find_byte(name, '/') == SIZE_MAX);
		fuzz_require(name_list_find(names, name) == i);
	}
	free(names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { data, size };

	read_web_pack(span_from(input, 1), span_uint(input, 0, 1) % (CODEC_BROTLI + 1));
	read_resources(span_from(input, 1));
	return 0;
}
