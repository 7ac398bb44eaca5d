#include "export/dll/attributes/attributes.h"
#include "game/resource_pack.h"

enum {
	EXPORTED_FORWARDER = 0x200000,
	RESOURCE_PUBLIC = 1,
};

/* Signatures add any others that they need. */
static void add_references(struct stub *stub, uint32_t assembly)
{
	const struct metadata *metadata = stub->metadata;
	struct range rows;

	metadata_range(metadata, COL_ASSEMBLY_REFERENCE_START, COL_ASSEMBLY_REFERENCE_COUNT,
	               assembly, SECTION_REFERENCED_ASSEMBLIES, &rows);
	for (uint32_t i = 0; i < rows.count; i++) {
		uint32_t other = metadata_cell(metadata, COL_REFERENCED_ASSEMBLY, rows.first + i);
		uint32_t image = metadata_cell(metadata, COL_ASSEMBLY_IMAGE, other);

		if (image < metadata_count(metadata, SECTION_IMAGES) && image != stub->image)
			stub_image_token(stub, image);
	}
}

/* A nested type is forwarded through the row of its owner. 0 if there can be no row. */
static uint32_t forward(struct stub *stub, uint32_t definition)
{
	uint32_t image = member_owner(stub->metadata, MEMBER_TYPE, definition);
	uint32_t token = stub_find(stub, TABLE_EXPORTED_TYPE, definition);

	if (token || image == NONE || image == stub->image)
		return token;
	uint32_t outer = stub_outer(stub, definition);
	uint32_t target = outer == NONE ? stub_image_token(stub, image) : forward(stub, outer);
	if (!target)
		return 0;
	uint32_t name = stub_name(stub, COL_TYPE_NAME, definition);
	uint32_t namespace = stub_optional_name(stub, COL_TYPE_NAMESPACE, definition);
	token = stub_row(stub, TABLE_EXPORTED_TYPE, outer == NONE ? EXPORTED_FORWARDER : 0, 0, name,
	                 namespace, target);
	return stub_keep(stub, definition, token);
}

static void add_forwarders(struct stub *stub)
{
	struct range rows;

	metadata_range(stub->metadata, COL_IMAGE_EXPORTED_START, COL_IMAGE_EXPORTED_COUNT,
	               stub->image, SECTION_EXPORTED_TYPES, &rows);
	for (uint32_t i = 0; i < rows.count; i++)
		forward(stub,
		        metadata_cell(stub->metadata, COL_EXPORTED_DEFINITION, rows.first + i));
}

/* The pack's damage is reported by its folder of resources/. */
static void add_pack(struct stub *stub, struct span file)
{
	struct resource_pack pack = resource_pack_open(file);
	struct resource resource;

	while (resource_pack_next(&pack, &resource)) {
		struct span name = span_first(resource.name, span_find_byte(resource.name, 0));

		stub_row(stub, TABLE_MANIFEST_RESOURCE,
		         module_add_resource(&stub->module, resource.bytes), RESOURCE_PUBLIC,
		         heap_name(&stub->module.names, name.size ? name : span_of("?")), 0);
	}
}

static void add_resources(struct stub *stub)
{
	struct span image = metadata_text(stub->metadata, COL_IMAGE_NAME, stub->image);
	struct input_list packs = { 0 };

	if (stub->game->inputs)
		packs = inputs_resource_packs(stub->game->inputs);
	for (size_t i = 0; i < packs.count; i++) {
		if (span_equal_ignoring_case(resource_pack_image(packs.files[i].name), image)) {
			add_pack(stub, packs.files[i].bytes);
			return;
		}
	}
}

void stub_add_assembly(struct stub *stub)
{
	uint32_t assembly = metadata_cell(stub->metadata, COL_IMAGE_ASSEMBLY, stub->image);
	uint32_t module = stub_row(stub, TABLE_MODULE, 0,
	                           stub_name(stub, COL_IMAGE_NAME, stub->image), MODULE_GUID, 0, 0);

	stub_add_identity(stub, assembly);
	add_references(stub, assembly);
	stub_add_attributes(stub, token_of(TABLE_ASSEMBLY, 1),
	                    attributes_of_assembly(stub->game, stub->image));
	stub_add_attributes(stub, module, attributes_of_module(stub->game, stub->image));
	add_forwarders(stub);
	add_resources(stub);
}

const char *stub_runtime_version(const struct stub *stub)
{
	uint32_t core = metadata_cell(stub->metadata, COL_IMAGE_ASSEMBLY, stub->core.image);

	return metadata_cell(stub->metadata, COL_ASSEMBLY_MAJOR, core) == 2 ? "v2.0.50727"
	                                                                    : "v4.0.30319";
}
