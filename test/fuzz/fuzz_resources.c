/* A resource pack, and the names that its contents get. */
#include "fuzz.h"
#include "game/resource_pack.h"
#include "text/name_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct resource_pack pack = resource_pack_open((struct span){ data, size });
	struct name_builder builder = { 0 };
	struct resource resource;
	uint32_t count = 0;
	size_t total = 0;

	for (; resource_pack_next(&pack, &resource); count++) {
		fuzz_touch(resource.bytes);
		total += resource.bytes.size + resource.name.size;
		name_builder_add(&builder, resource.name, "");
	}
	fuzz_require(total <= size && (pack.damage || !pack.left));
	struct name_list *names = name_builder_finish(&builder);
	for (uint32_t i = 0; names && i < count; i++) {
		struct span name = name_list_at(names, i);
		fuzz_require(name.size && name.size < 256 && !span_starts_with(name, "."));
		fuzz_require(span_find_byte(name, '/') == SIZE_MAX);
		fuzz_require(name_list_find(names, name) == i);
	}
	free(names);
	return 0;
}
