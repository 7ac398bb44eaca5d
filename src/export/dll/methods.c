#include "code/interop_names.h"
#include "export/dll/attributes/attributes.h"
#include "export/dll/attributes/markers.h"
#include "export/dll/attributes/read_only.h"
#include "export/dll/constants.h"

enum {
	METHOD_HAS_SECURITY = 0x4000, /* promises rows that IL2CPP does not keep */
	KEPT_IMPL_FLAGS = 0x33ff,     /* IL2CPP has its own uses for the others */
	KEPT_PARAMETER_FLAGS = 0x1f,
	IMPORT_DEFAULT_CONVENTION = 0x100,
};

static uint32_t import_name(struct stub *stub, const struct buffer *text)
{
	struct span name = buffer_since(text, 0);

	stub->failed |= text->failed;
	name = span_first(name, span_find_byte(name, 0));
	return heap_name(&stub->module.names, name.size ? name : span_of("?"));
}

static void add_import(struct stub *stub, uint32_t token, uint32_t method)
{
	BUFFER_LOCAL(library, 128);
	BUFFER_LOCAL(entry, 128);

	interop_names_read_import(stub->game, method, &library, &entry);
	uint32_t name = import_name(stub, &library);
	uint32_t module = stub_find(stub, TABLE_MODULE_REF, name);
	if (!module)
		module = stub_keep(stub, name, stub_row(stub, TABLE_MODULE_REF, name));
	stub_row(stub, TABLE_IMPL_MAP, IMPORT_DEFAULT_CONVENTION, token, import_name(stub, &entry),
	         module);
}

/* The result has a row only to carry attributes. */
static void add_result(struct stub *stub, uint32_t method, const struct parameters *parameters)
{
	struct attributes attributes = attributes_of_result(stub->game, method);

	if (attributes.count) {
		stub_add_attributes(stub, stub_row(stub, TABLE_PARAM, 0, 0, 0), attributes);
	} else if (type_at_index(stub->game, parameters->return_type).byref) {
		attributes = read_only_result(stub->game, method);
		if (attributes.count)
			stub_add_one_attribute(stub, stub_row(stub, TABLE_PARAM, 0, 0, 0),
			                       attributes,
			                       read_only_position(stub->game, &attributes));
	}
}

static void add_parameter(struct stub *stub, uint32_t method, const struct parameters *parameters,
                          uint32_t position)
{
	const struct game *game = stub->game;
	struct type type =
		type_at_index(game, parameters_type(stub->metadata, parameters, position));
	uint32_t token = stub_next(stub, TABLE_PARAM);
	uint32_t flags = type.flags & KEPT_PARAMETER_FLAGS;
	uint32_t row = parameters_row(parameters, position);
	struct value value;
	struct span name;

	if (!parameters_name(stub->metadata, parameters, position, &name))
		name = span_of("?");
	if ((type.flags & PARAMETER_HAS_DEFAULT) &&
	    stub_add_constant(stub, token, parameter_default(game, row, &value), &value))
		flags |= PARAMETER_HAS_DEFAULT;
	stub_row(stub, TABLE_PARAM, flags, position + 1, heap_name(&stub->module.names, name));
	stub_add_attributes(stub, token,
	                    attributes_of_parameter(game, method, parameters, position));
}

void stub_add_method(struct stub *stub, uint32_t method)
{
	const struct metadata *metadata = stub->metadata;
	uint32_t flags = metadata_cell(metadata, COL_METHOD_FLAGS, method) & ~METHOD_HAS_SECURITY;
	uint32_t impl_flags =
		metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method) & KEPT_IMPL_FLAGS;
	bool has_body = member_has_body(metadata, method);
	struct parameters parameters = parameters_of(metadata, method);
	uint32_t name = stub_name(stub, COL_METHOD_NAME, method);
	uint32_t token = stub_row(stub, TABLE_METHOD_DEF, has_body ? MODULE_THROWING_BODY : 0,
	                          impl_flags, flags, name, stub_method_signature(stub, method),
	                          stub_next(stub, TABLE_PARAM));

	add_result(stub, method, &parameters);
	for (uint32_t i = 0; i < parameters.count; i++)
		add_parameter(stub, method, &parameters, i);
	if (flags & METHOD_PINVOKE)
		add_import(stub, token, method);
	stub_add_member_attributes(stub, token, MEMBER_METHOD, method);
	markers_add_address(stub, token, method);
}
