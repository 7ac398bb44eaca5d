#include "export/dll/stub.h"

uint32_t stub_definition_token(struct stub *stub, uint32_t definition)
{
	uint32_t image = member_owner(stub->metadata, MEMBER_TYPE, definition);

	if (image == stub->image)
		return stub_own_type(stub, definition);
	uint32_t token = stub_find(stub, TABLE_TYPE_REF, definition);
	if (token || image == NONE)
		return token;
	uint32_t outer = stub_outer(stub, definition);
	uint32_t scope =
		outer == NONE ? stub_image_token(stub, image) : stub_definition_token(stub, outer);
	if (!scope)
		return 0;
	uint32_t name = stub_name(stub, COL_TYPE_NAME, definition);
	uint32_t namespace = stub_optional_name(stub, COL_TYPE_NAMESPACE, definition);
	return stub_keep(stub, definition, stub_row(stub, TABLE_TYPE_REF, scope, name, namespace));
}

static uint32_t specification_token(struct stub *stub, struct type type,
                                    const struct type_context *context)
{
	BUFFER_LOCAL(signature, 128);

	if (!stub_write_type(&signature, stub, type, context))
		return 0;
	uint32_t blob = stub_blob(stub, &signature);
	uint32_t token = stub_find(stub, TABLE_TYPE_SPEC, blob);
	return token ? token : stub_keep(stub, blob, stub_row(stub, TABLE_TYPE_SPEC, blob));
}

uint32_t stub_type_token(struct stub *stub, struct type type, const struct type_context *context)
{
	uint32_t definition = type_definition(stub->game, type);

	if (definition == NONE || type.code == TYPE_GENERIC ||
	    definition_is_generic(stub->game, definition))
		return specification_token(stub, type, context);
	return stub_definition_token(stub, definition);
}

uint32_t stub_method_token(struct stub *stub, uint32_t owner, uint32_t method)
{
	if (!owner)
		return 0;
	if (owner >> 24 == TABLE_TYPE_DEF)
		return stub_own_method(stub, method);
	uint64_t key = (uint64_t)owner << 32 | method;
	uint32_t token = stub_find(stub, TABLE_MEMBER_REF, key);
	if (token)
		return token;
	uint32_t name = stub_name(stub, COL_METHOD_NAME, method);
	uint32_t signature = stub_method_signature(stub, method);
	return stub_keep(stub, key, stub_row(stub, TABLE_MEMBER_REF, owner, name, signature));
}
