#include "metadata/schema.h"

static const struct column_layout literals[] = {
	{ COL_LITERAL_LENGTH, "length", CELL_NUMBER, V_OLDEST, V(31.1) },
	{ COL_LITERAL_DATA, "dataOffset", CELL_NUMBER, V_OLDEST, V_NEWEST },
};

static const struct column_layout events[] = {
	{ COL_EVENT_NAME, "name", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_EVENT_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_EVENT_ADD, "add", CELL_METHOD, V_OLDEST, V_NEWEST },
	{ COL_EVENT_REMOVE, "remove", CELL_METHOD, V_OLDEST, V_NEWEST },
	{ COL_EVENT_RAISE, "raise", CELL_METHOD, V_OLDEST, V_NEWEST },
	{ COL_EVENT_ATTRIBUTE_INDEX, "attributeIndex", CELL_INDEX, V_OLDEST, V(24.0) },
	{ COL_EVENT_TOKEN, "token", CELL_HEX, V(19), V(108) },
};

static const struct column_layout properties[] = {
	{ COL_PROPERTY_NAME, "name", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_PROPERTY_GET, "get", CELL_METHOD, V_OLDEST, V_NEWEST },
	{ COL_PROPERTY_SET, "set", CELL_METHOD, V_OLDEST, V_NEWEST },
	{ COL_PROPERTY_FLAGS, "flags", CELL_HEX, V_OLDEST, V_NEWEST },
	{ COL_PROPERTY_ATTRIBUTE_INDEX, "attributeIndex", CELL_INDEX, V_OLDEST, V(24.0) },
	{ COL_PROPERTY_TOKEN, "token", CELL_HEX, V(19), V(108) },
};

static const struct column_layout methods[] = {
	{ COL_METHOD_NAME, "name", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_METHOD_DECLARING_TYPE, "declaringType", CELL_DEFINITION, V(16), V_NEWEST },
	{ COL_METHOD_RETURN_TYPE, "returnType", CELL_TYPE, V_OLDEST, V(110) },
	{ COL_METHOD_RETURN_TOKEN, "returnToken", CELL_HEX, V(31), V(110) },
	{ COL_METHOD_PARAMETER_START, "parameterStart", CELL_PARAMETER, V_OLDEST, V_NEWEST },
	{ COL_METHOD_ATTRIBUTE_INDEX, "attributeIndex", CELL_INDEX, V_OLDEST, V(24.0) },
	{ COL_METHOD_CONTAINER, "genericContainer", CELL_CONTAINER, V_OLDEST, V_NEWEST },
	{ COL_METHOD_POINTER, "pointerIndex", CELL_INDEX, V_OLDEST, V(24.15) },
	{ COL_METHOD_INVOKER, "invokerIndex", CELL_INDEX, V_OLDEST, V(24.15) },
	{ COL_METHOD_CALLBACK, "reversePInvokeIndex", CELL_INDEX, V_OLDEST, V(24.15) },
	{ COL_METHOD_RGCTX_START, "rgctxStart", CELL_INDEX, V_OLDEST, V(24.15) },
	{ COL_METHOD_RGCTX_COUNT, "rgctxCount", CELL_NUMBER, V_OLDEST, V(24.15) },
	{ COL_METHOD_TOKEN, "token", CELL_HEX, V_OLDEST, V(108) },
	{ COL_METHOD_FLAGS, "flags", CELL_HEX16, V_OLDEST, V_NEWEST },
	{ COL_METHOD_IMPL_FLAGS, "implFlags", CELL_HEX16, V_OLDEST, V_NEWEST },
	{ COL_METHOD_SLOT, "slot", CELL_INDEX16, V_OLDEST, V_NEWEST },
	{ COL_METHOD_PARAMETER_COUNT, "parameterCount", CELL_NUMBER16, V_OLDEST, V(110) },
	{ COL_METHOD_SIGNATURE, "signatureOffset", CELL_INDEX, V(111), V_NEWEST },
};

static const struct column_layout parameter_defaults[] = {
	{ COL_PARAMETER_DEFAULT_PARAMETER, "parameter", CELL_PARAMETER, V_OLDEST, V_NEWEST },
	{ COL_PARAMETER_DEFAULT_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_PARAMETER_DEFAULT_DATA, "data", CELL_VALUE, V_OLDEST, V_NEWEST },
};

static const struct column_layout field_defaults[] = {
	{ COL_FIELD_DEFAULT_FIELD, "field", CELL_FIELD, V_OLDEST, V_NEWEST },
	{ COL_FIELD_DEFAULT_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_FIELD_DEFAULT_DATA, "data", CELL_VALUE, V_OLDEST, V_NEWEST },
};

static const struct column_layout marshaled_sizes[] = {
	{ COL_MARSHALED_FIELD, "field", CELL_FIELD, V_OLDEST, V_NEWEST },
	{ COL_MARSHALED_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_MARSHALED_SIZE, "size", CELL_INDEX, V_OLDEST, V_NEWEST },
};

static const struct column_layout parameters[] = {
	{ COL_PARAMETER_NAME, "name", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_PARAMETER_TOKEN, "token", CELL_HEX, V_OLDEST, V(110) },
	{ COL_PARAMETER_ATTRIBUTE_INDEX, "attributeIndex", CELL_INDEX, V_OLDEST, V(24.0) },
	{ COL_PARAMETER_TYPE, "type", CELL_TYPE, V_OLDEST, V(110) },
};

static const struct column_layout fields[] = {
	{ COL_FIELD_NAME, "name", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_FIELD_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_FIELD_ATTRIBUTE_INDEX, "attributeIndex", CELL_INDEX, V_OLDEST, V(24.0) },
	{ COL_FIELD_TOKEN, "token", CELL_HEX, V(19), V(108) },
};

static const struct column_layout generic_parameters[] = {
	{ COL_GENERIC_PARAMETER_CONTAINER, "container", CELL_CONTAINER, V_OLDEST, V_NEWEST },
	{ COL_GENERIC_PARAMETER_NAME, "name", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_GENERIC_PARAMETER_CONSTRAINT_START, "constraintStart", CELL_INDEX16, V_OLDEST,
	  V_NEWEST },
	{ COL_GENERIC_PARAMETER_CONSTRAINT_COUNT, "constraintCount", CELL_NUMBER16, V_OLDEST,
	  V_NEWEST },
	{ COL_GENERIC_PARAMETER_POSITION, "position", CELL_NUMBER16, V_OLDEST, V_NEWEST },
	{ COL_GENERIC_PARAMETER_FLAGS, "flags", CELL_HEX16, V_OLDEST, V_NEWEST },
};

static const struct column_layout constraints[] = {
	{ COL_CONSTRAINT_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
};

static const struct column_layout containers[] = {
	{ COL_CONTAINER_OWNER, "owner", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_CONTAINER_PARAMETER_COUNT, "parameterCount", CELL_NUMBER, V_OLDEST, V(105) },
	{ COL_CONTAINER_PARAMETER_COUNT, "parameterCount", CELL_NUMBER16, V(106), V_NEWEST },
	{ COL_CONTAINER_IS_METHOD, "isMethod", CELL_NUMBER, V_OLDEST, V(105) },
	{ COL_CONTAINER_IS_METHOD, "isMethod", CELL_NUMBER8, V(106), V_NEWEST },
	{ COL_CONTAINER_PARAMETER_START, "parameterStart", CELL_GENERIC_PARAMETER, V_OLDEST,
	  V_NEWEST },
};

static const struct column_layout nested_types[] = {
	{ COL_NESTED_DEFINITION, "definition", CELL_INDEX, V_OLDEST, V_NEWEST },
};

static const struct column_layout interfaces[] = {
	{ COL_INTERFACE_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
};

static const struct column_layout vtables[] = {
	{ COL_VTABLE_REFERENCE, "reference", CELL_HEX, V_OLDEST, V_NEWEST },
};

static const struct column_layout interface_offsets[] = {
	{ COL_INTERFACE_OFFSET_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_INTERFACE_OFFSET_SLOT, "firstSlot", CELL_INDEX, V_OLDEST, V_NEWEST },
};

static const struct column_layout types[] = {
	{ COL_TYPE_NAME, "name", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_TYPE_NAMESPACE, "namespace", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_TYPE_ATTRIBUTE_INDEX, "attributeIndex", CELL_INDEX, V_OLDEST, V(24.0) },
	{ COL_TYPE_BYVAL, "byvalType", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_TYPE_BYREF, "byrefType", CELL_INDEX, V_OLDEST, V(24.5) },
	{ COL_TYPE_DECLARING, "declaringType", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_TYPE_PARENT, "parent", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_TYPE_ELEMENT, "elementType", CELL_INDEX, V_OLDEST, V(31.1) },
	{ COL_TYPE_RGCTX_START, "rgctxStart", CELL_INDEX, V_OLDEST, V(24.15) },
	{ COL_TYPE_RGCTX_COUNT, "rgctxCount", CELL_NUMBER, V_OLDEST, V(24.15) },
	{ COL_TYPE_CONTAINER, "genericContainer", CELL_CONTAINER, V_OLDEST, V_NEWEST },
	{ COL_TYPE_DELEGATE_WRAPPER, "delegateWrapper", CELL_INDEX, V_OLDEST, V(22) },
	{ COL_TYPE_MARSHALING, "marshalingFunctions", CELL_INDEX, V_OLDEST, V(22) },
	{ COL_TYPE_CCW, "ccwFunction", CELL_INDEX, V(21), V(22) },
	{ COL_TYPE_GUID, "guid", CELL_INDEX, V(21), V(22) },
	{ COL_TYPE_FLAGS, "flags", CELL_HEX, V_OLDEST, V_NEWEST },
	{ COL_TYPE_FIELD_START, "fieldStart", CELL_FIELD, V_OLDEST, V_NEWEST },
	{ COL_TYPE_METHOD_START, "methodStart", CELL_METHOD, V_OLDEST, V_NEWEST },
	{ COL_TYPE_EVENT_START, "eventStart", CELL_EVENT, V_OLDEST, V_NEWEST },
	{ COL_TYPE_PROPERTY_START, "propertyStart", CELL_PROPERTY, V_OLDEST, V_NEWEST },
	{ COL_TYPE_NESTED_START, "nestedStart", CELL_NESTED, V_OLDEST, V_NEWEST },
	{ COL_TYPE_INTERFACE_START, "interfaceStart", CELL_INTERFACE, V_OLDEST, V_NEWEST },
	{ COL_TYPE_VTABLE_START, "vtableStart", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_TYPE_INTERFACE_OFFSET_START, "interfaceOffsetStart", CELL_INTERFACE, V_OLDEST,
	  V_NEWEST },
	{ COL_TYPE_METHOD_COUNT, "methodCount", CELL_NUMBER16, V_OLDEST, V_NEWEST },
	{ COL_TYPE_PROPERTY_COUNT, "propertyCount", CELL_NUMBER16, V_OLDEST, V_NEWEST },
	{ COL_TYPE_FIELD_COUNT, "fieldCount", CELL_NUMBER16, V_OLDEST, V_NEWEST },
	{ COL_TYPE_EVENT_COUNT, "eventCount", CELL_NUMBER16, V_OLDEST, V_NEWEST },
	{ COL_TYPE_NESTED_COUNT, "nestedCount", CELL_NUMBER16, V_OLDEST, V_NEWEST },
	{ COL_TYPE_VTABLE_COUNT, "vtableCount", CELL_NUMBER16, V_OLDEST, V_NEWEST },
	{ COL_TYPE_INTERFACE_COUNT, "interfaceCount", CELL_NUMBER16, V_OLDEST, V_NEWEST },
	{ COL_TYPE_INTERFACE_OFFSET_COUNT, "interfaceOffsetCount", CELL_NUMBER16, V_OLDEST,
	  V_NEWEST },
	{ COL_TYPE_BITS, "bitfield", CELL_HEX, V_OLDEST, V_NEWEST },
	{ COL_TYPE_TOKEN, "token", CELL_HEX, V(19), V(108) },
};

static const struct column_layout rgctx_entries[] = {
	{ COL_RGCTX_ENTRY_KIND, "kind", CELL_NUMBER, V_OLDEST, V_NEWEST },
	{ COL_RGCTX_ENTRY_INDEX, "index", CELL_INDEX, V_OLDEST, V_NEWEST },
};

static const struct column_layout inline_arrays[] = {
	{ COL_INLINE_ARRAY_DEFINITION, "definition", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_INLINE_ARRAY_LENGTH, "length", CELL_NUMBER, V_OLDEST, V_NEWEST },
};

static const struct column_layout explicit_sizes[] = {
	{ COL_EXPLICIT_SIZE_DEFINITION, "definition", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_EXPLICIT_SIZE_SIZE, "size", CELL_NUMBER, V_OLDEST, V_NEWEST },
};

static const struct column_layout images[] = {
	{ COL_IMAGE_NAME, "name", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_IMAGE_ASSEMBLY, "assembly", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_IMAGE_TYPE_START, "typeStart", CELL_DEFINITION, V_OLDEST, V_NEWEST },
	{ COL_IMAGE_TYPE_COUNT, "typeCount", CELL_NUMBER, V_OLDEST, V_NEWEST },
	{ COL_IMAGE_EXPORTED_START, "exportedStart", CELL_DEFINITION, V(24), V_NEWEST },
	{ COL_IMAGE_EXPORTED_COUNT, "exportedCount", CELL_NUMBER, V(24), V_NEWEST },
	{ COL_IMAGE_ENTRY_POINT, "entryPoint", CELL_METHOD, V_OLDEST, V_NEWEST },
	{ COL_IMAGE_TOKEN, "token", CELL_HEX, V(19), V_NEWEST },
	{ COL_IMAGE_ATTRIBUTE_START, "attributeStart", CELL_INDEX, V(24.1), V_NEWEST },
	{ COL_IMAGE_ATTRIBUTE_COUNT, "attributeCount", CELL_NUMBER, V(24.1), V_NEWEST },
	{ COL_IMAGE_INVOKER_START, "invokerStart", CELL_INDEX, V(108), V_NEWEST },
	{ COL_IMAGE_RGCTX_RANGE_START, "rgctxRangeStart", CELL_INDEX, V(108), V_NEWEST },
	{ COL_IMAGE_RGCTX_RANGE_COUNT, "rgctxRangeCount", CELL_NUMBER, V(108), V_NEWEST },
	{ COL_IMAGE_EAGER_START, "staticConstructorStart", CELL_DEFINITION, V(108), V_NEWEST },
	{ COL_IMAGE_EAGER_COUNT, "staticConstructorCount", CELL_NUMBER, V(108), V_NEWEST },
	{ COL_IMAGE_FIELD_START, "fieldStart", CELL_INDEX, V(110), V_NEWEST },
	{ COL_IMAGE_PROPERTY_START, "propertyStart", CELL_INDEX, V(110), V_NEWEST },
	{ COL_IMAGE_EVENT_START, "eventStart", CELL_INDEX, V(110), V_NEWEST },
	{ COL_IMAGE_METHOD_START, "methodStart", CELL_METHOD, V(110), V_NEWEST },
};

static const struct column_layout assemblies[] = {
	{ COL_ASSEMBLY_IMAGE, "image", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_TOKEN, "token", CELL_HEX, V(24.1), V_NEWEST },
	{ COL_ASSEMBLY_MODULE_TOKEN, "moduleToken", CELL_HEX, V(38), V_NEWEST },
	{ COL_ASSEMBLY_ATTRIBUTE_INDEX, "attributeIndex", CELL_INDEX, V_OLDEST, V(24.0) },
	{ COL_ASSEMBLY_REFERENCE_START, "referenceStart", CELL_INDEX, V(20), V_NEWEST },
	{ COL_ASSEMBLY_REFERENCE_COUNT, "referenceCount", CELL_NUMBER, V(20), V_NEWEST },
	{ COL_ASSEMBLY_NAME, "name", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_CULTURE, "culture", CELL_STRING, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_HASH_VALUE, "hashValue", CELL_INDEX, V_OLDEST, V(24.1) },
	{ COL_ASSEMBLY_HASH_VALUE, "hashValue", CELL_INDEX, V(24.2), V(24.3) },
	{ COL_ASSEMBLY_PUBLIC_KEY, "publicKey", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_HASH_ALGORITHM, "hashAlgorithm", CELL_HEX, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_HASH_LENGTH, "hashLength", CELL_NUMBER, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_FLAGS, "flags", CELL_HEX, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_MAJOR, "major", CELL_NUMBER, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_MINOR, "minor", CELL_NUMBER, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_BUILD, "build", CELL_NUMBER, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_REVISION, "revision", CELL_NUMBER, V_OLDEST, V_NEWEST },
	{ COL_ASSEMBLY_KEY_TOKEN, "publicKeyToken", CELL_BYTES8, V_OLDEST, V_NEWEST },
};

static const struct column_layout usage_lists[] = {
	{ COL_USAGE_LIST_START, "start", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_USAGE_LIST_COUNT, "count", CELL_NUMBER, V_OLDEST, V_NEWEST },
};

static const struct column_layout usage_pairs[] = {
	{ COL_USAGE_PAIR_SLOT, "slot", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_USAGE_PAIR_REFERENCE, "reference", CELL_HEX, V_OLDEST, V_NEWEST },
};

static const struct column_layout field_refs[] = {
	{ COL_FIELD_REF_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
	{ COL_FIELD_REF_FIELD, "fieldInType", CELL_FIELD, V_OLDEST, V_NEWEST },
};

static const struct column_layout referenced_assemblies[] = {
	{ COL_REFERENCED_ASSEMBLY, "assembly", CELL_INDEX, V_OLDEST, V_NEWEST },
};

static const struct column_layout attribute_lists[] = {
	{ COL_ATTRIBUTE_LIST_TOKEN, "token", CELL_HEX, V(24.1), V_NEWEST },
	{ COL_ATTRIBUTE_LIST_START, "start", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_ATTRIBUTE_LIST_COUNT, "count", CELL_NUMBER, V_OLDEST, V_NEWEST },
};

static const struct column_layout attribute_types[] = {
	{ COL_ATTRIBUTE_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
};

static const struct column_layout attribute_ranges[] = {
	{ COL_ATTRIBUTE_RANGE_TOKEN, "token", CELL_HEX, V_OLDEST, V_NEWEST },
	{ COL_ATTRIBUTE_RANGE_DATA, "dataOffset", CELL_NUMBER, V_OLDEST, V_NEWEST },
};

static const struct column_layout unresolved_types[] = {
	{ COL_UNRESOLVED_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
};

static const struct column_layout unresolved_calls[] = {
	{ COL_UNRESOLVED_START, "start", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_UNRESOLVED_COUNT, "count", CELL_NUMBER, V_OLDEST, V_NEWEST },
};

static const struct column_layout winrt_names[] = {
	{ COL_WINRT_NAME, "name", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_WINRT_TYPE, "type", CELL_TYPE, V_OLDEST, V_NEWEST },
};

static const struct column_layout exported_types[] = {
	{ COL_EXPORTED_DEFINITION, "definition", CELL_INDEX, V_OLDEST, V_NEWEST },
};

static const struct column_layout type_specs[] = {
	{ COL_TYPE_SPEC_METHOD, "method", CELL_METHOD, V_OLDEST, V_NEWEST },
	{ COL_TYPE_SPEC_CLASS_INST, "classInst", CELL_INST, V_OLDEST, V_NEWEST },
};

static const struct column_layout method_specs[] = {
	{ COL_METHOD_SPEC_METHOD, "method", CELL_METHOD, V_OLDEST, V_NEWEST },
	{ COL_METHOD_SPEC_METHOD_INST, "methodInst", CELL_INST, V_OLDEST, V_NEWEST },
};

static const struct column_layout full_specs[] = {
	{ COL_FULL_SPEC_METHOD, "method", CELL_METHOD, V_OLDEST, V_NEWEST },
	{ COL_FULL_SPEC_CLASS_INST, "classInst", CELL_INST, V_OLDEST, V_NEWEST },
	{ COL_FULL_SPEC_METHOD_INST, "methodInst", CELL_INST, V_OLDEST, V_NEWEST },
};

static const struct column_layout instances[] = {
	{ COL_INSTANCE_SPEC, "spec", CELL_SPEC, V_OLDEST, V_NEWEST },
	{ COL_INSTANCE_POINTER, "pointer", CELL_GENERIC_POINTER, V_OLDEST, V_NEWEST },
	{ COL_INSTANCE_INVOKER, "invoker", CELL_INVOKER, V_OLDEST, V_NEWEST },
};

static const struct column_layout adjusted_instances[] = {
	{ COL_ADJUSTED_SPEC, "spec", CELL_SPEC, V_OLDEST, V_NEWEST },
	{ COL_ADJUSTED_POINTER, "pointer", CELL_GENERIC_POINTER, V_OLDEST, V_NEWEST },
	{ COL_ADJUSTED_INVOKER, "invoker", CELL_INVOKER, V_OLDEST, V_NEWEST },
	{ COL_ADJUSTED_THUNK, "adjustor", CELL_THUNK, V_OLDEST, V_NEWEST },
};

static const struct column_layout invoker_indices[] = {
	{ COL_INVOKER_INDEX, "invoker", CELL_INVOKER, V_OLDEST, V_NEWEST },
};

static const struct column_layout rgctx_ranges[] = {
	{ COL_RGCTX_RANGE_TOKEN, "token", CELL_HEX, V_OLDEST, V_NEWEST },
	{ COL_RGCTX_RANGE_START, "start", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_RGCTX_RANGE_COUNT, "count", CELL_NUMBER, V_OLDEST, V_NEWEST },
};

static const struct column_layout rgctx_values[] = {
	{ COL_RGCTX_VALUE_KIND, "kind", CELL_NUMBER8, V_OLDEST, V_NEWEST },
	{ COL_RGCTX_VALUE_INDEX, "value", CELL_INDEX, V_OLDEST, V_NEWEST },
};

static const struct column_layout eager_types[] = {
	{ COL_EAGER_DEFINITION, "definition", CELL_EAGER, V_OLDEST, V_NEWEST },
};

static const struct column_layout generated_runs[] = {
	{ COL_GENERATED_DEFINITION, "definition", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_GENERATED_START, "methodStart", CELL_INDEX, V_OLDEST, V_NEWEST },
	{ COL_GENERATED_COUNT, "methodCount", CELL_NUMBER, V_OLDEST, V_NEWEST },
};

static const struct column_layout generated_tokens[] = {
	{ COL_GENERATED_TOKEN, "token", CELL_HEX, V_OLDEST, V_NEWEST },
};

#define COLUMNS(array) array, ARRAY_SIZE(array)

const struct section_layout section_layouts[SECTION_COUNT] = {
	[SECTION_LITERALS] = { "stringLiterals", V_OLDEST, V_NEWEST, COLUMNS(literals) },
	[SECTION_LITERAL_DATA] = { "stringLiteralData", V_OLDEST, V_NEWEST, NULL, 0 },
	[SECTION_STRINGS] = { "strings", V_OLDEST, V_NEWEST, NULL, 0 },
	[SECTION_EVENTS] = { "events", V_OLDEST, V_NEWEST, COLUMNS(events) },
	[SECTION_PROPERTIES] = { "properties", V_OLDEST, V_NEWEST, COLUMNS(properties) },
	[SECTION_SIGNATURES] = { "methodSignatures", V(111), V_NEWEST, NULL, 0 },
	[SECTION_METHODS] = { "methods", V_OLDEST, V_NEWEST, COLUMNS(methods) },
	[SECTION_PARAMETER_DEFAULTS] = { "parameterDefaultValues", V_OLDEST, V_NEWEST,
	                                 COLUMNS(parameter_defaults) },
	[SECTION_FIELD_DEFAULTS] = { "fieldDefaultValues", V_OLDEST, V_NEWEST,
	                             COLUMNS(field_defaults) },
	[SECTION_DEFAULT_DATA] = { "defaultValueData", V_OLDEST, V_NEWEST, NULL, 0 },
	[SECTION_MARSHALED_SIZES] = { "fieldMarshaledSizes", V_OLDEST, V_NEWEST,
	                              COLUMNS(marshaled_sizes) },
	[SECTION_PARAMETERS] = { "parameters", V_OLDEST, V_NEWEST, COLUMNS(parameters) },
	[SECTION_FIELDS] = { "fields", V_OLDEST, V_NEWEST, COLUMNS(fields) },
	[SECTION_GENERIC_PARAMETERS] = { "genericParameters", V_OLDEST, V_NEWEST,
	                                 COLUMNS(generic_parameters) },
	[SECTION_CONSTRAINTS] = { "genericParameterConstraints", V_OLDEST, V_NEWEST,
	                          COLUMNS(constraints) },
	[SECTION_CONTAINERS] = { "genericContainers", V_OLDEST, V_NEWEST, COLUMNS(containers) },
	[SECTION_NESTED_TYPES] = { "nestedTypes", V_OLDEST, V_NEWEST, COLUMNS(nested_types) },
	[SECTION_INTERFACES] = { "interfaces", V_OLDEST, V_NEWEST, COLUMNS(interfaces) },
	[SECTION_VTABLES] = { "vtableMethods", V_OLDEST, V_NEWEST, COLUMNS(vtables) },
	[SECTION_INTERFACE_OFFSETS] = { "interfaceOffsets", V_OLDEST, V_NEWEST,
	                                COLUMNS(interface_offsets) },
	[SECTION_TYPES] = { "typeDefinitions", V_OLDEST, V_NEWEST, COLUMNS(types) },
	[SECTION_RGCTX_ENTRIES] = { "rgctxEntries", V_OLDEST, V(24.15), COLUMNS(rgctx_entries) },
	[SECTION_INLINE_ARRAYS] = { "typeInlineArrays", V(104), V_NEWEST, COLUMNS(inline_arrays) },
	[SECTION_EXPLICIT_SIZES] = { "typeExplicitSizes", V(112), V_NEWEST,
	                             COLUMNS(explicit_sizes) },
	[SECTION_IMAGES] = { "images", V_OLDEST, V_NEWEST, COLUMNS(images) },
	[SECTION_ASSEMBLIES] = { "assemblies", V_OLDEST, V_NEWEST, COLUMNS(assemblies) },
	[SECTION_USAGE_LISTS] = { "usageLists", V(18), V(24.5), COLUMNS(usage_lists) },
	[SECTION_USAGE_PAIRS] = { "usagePairs", V(18), V(24.5), COLUMNS(usage_pairs) },
	[SECTION_FIELD_REFS] = { "fieldRefs", V(18), V_NEWEST, COLUMNS(field_refs) },
	[SECTION_REFERENCED_ASSEMBLIES] = { "referencedAssemblies", V(20), V_NEWEST,
	                                    COLUMNS(referenced_assemblies) },
	[SECTION_ATTRIBUTE_LISTS] = { "attributesInfo", V(21), V(27.2), COLUMNS(attribute_lists) },
	[SECTION_ATTRIBUTE_TYPES] = { "attributeTypes", V(21), V(27.2), COLUMNS(attribute_types) },
	[SECTION_ATTRIBUTE_DATA] = { "attributeData", V(29), V_NEWEST, NULL, 0 },
	[SECTION_ATTRIBUTE_RANGES] = { "attributeDataRanges", V(29), V_NEWEST,
	                               COLUMNS(attribute_ranges) },
	[SECTION_UNRESOLVED_TYPES] = { "unresolvedCallTypes", V(22), V_NEWEST,
	                               COLUMNS(unresolved_types) },
	[SECTION_UNRESOLVED_CALLS] = { "unresolvedCallRanges", V(22), V_NEWEST,
	                               COLUMNS(unresolved_calls) },
	[SECTION_WINRT_NAMES] = { "winrtTypeNames", V(23), V_NEWEST, COLUMNS(winrt_names) },
	[SECTION_WINRT_STRINGS] = { "winrtStrings", V(27), V_NEWEST, NULL, 0 },
	[SECTION_EXPORTED_TYPES] = { "exportedTypes", V(24), V_NEWEST, COLUMNS(exported_types) },
	[SECTION_TYPE_SPECS] = { "specsOnGenericType", V(108), V_NEWEST, COLUMNS(type_specs) },
	[SECTION_METHOD_SPECS] = { "genericSpecsOnType", V(108), V_NEWEST, COLUMNS(method_specs) },
	[SECTION_FULL_SPECS] = { "methodSpecs", V(108), V_NEWEST, COLUMNS(full_specs) },
	[SECTION_INSTANCES] = { "genericMethods", V(108), V_NEWEST, COLUMNS(instances) },
	[SECTION_ADJUSTED_INSTANCES] = { "genericMethodsWithAdjustor", V(108), V_NEWEST,
	                                 COLUMNS(adjusted_instances) },
	[SECTION_INVOKER_INDICES] = { "invokerIndices", V(108), V_NEWEST,
	                              COLUMNS(invoker_indices) },
	[SECTION_RGCTX_RANGES] = { "rgctxRanges", V(108), V_NEWEST, COLUMNS(rgctx_ranges) },
	[SECTION_RGCTX_VALUES] = { "rgctxValues", V(108), V_NEWEST, COLUMNS(rgctx_values) },
	[SECTION_EAGER_TYPES] = { "staticConstructorTypes", V(108), V_NEWEST,
	                          COLUMNS(eager_types) },
	[SECTION_GENERATED_RUNS] = { "generatedMethodTypeInfos", V(110), V_NEWEST,
	                             COLUMNS(generated_runs) },
	[SECTION_GENERATED_TOKENS] = { "generatedMethodTokens", V(110), V_NEWEST,
	                               COLUMNS(generated_tokens) },
};
