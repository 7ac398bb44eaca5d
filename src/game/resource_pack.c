#include "game/resource_pack.h"

#include "input/inputs.h"

struct resource_pack resource_pack_open(struct span file)
{
	struct resource_pack pack = { .contents = reader_at(file, 0) };
	uint32_t directory_size = reader_u32(&pack.contents);

	pack.directory = reader_at(reader_bytes(&pack.contents, directory_size), 0);
	pack.left = reader_u32(&pack.directory);
	if (pack.directory.failed)
		pack.damage = "not a resource pack, or cut short before its directory ends";
	return pack;
}

bool resource_pack_next(struct resource_pack *pack, struct resource *ret)
{
	if (!pack->left || pack->damage)
		return false;
	pack->left--;
	uint32_t size = reader_u32(&pack->directory);
	uint32_t name_size = reader_u32(&pack->directory);
	ret->name = reader_bytes(&pack->directory, name_size);
	ret->bytes = reader_bytes(&pack->contents, size);
	if (pack->directory.failed)
		pack->damage = "its directory has fewer entries than it claims";
	else if (pack->contents.failed)
		pack->damage = "a resource ends past the file";
	return !pack->damage;
}

struct span resource_pack_image(const char *path)
{
	struct span name = inputs_base_name(path);

	/* The suffix is "-resources.dat" in any case, perhaps with that of a compressor. */
	return span_first(name, span_find_last_byte(name, '-'));
}
