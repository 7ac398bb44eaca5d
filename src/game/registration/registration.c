#include "game/registration/registration.h"

#include "metadata/version.h"

/* Each gives the count's source, the words and bytes of a row, and whether it holds code. */
#define FUNCTIONS COUNT_STORED, 1, 0, true
#define POINTERS COUNT_STORED, 1, 0, false
#define ROWS(words, bytes) COUNT_STORED, words, bytes, false
#define UNCOUNTED_FUNCTIONS COUNT_ELSEWHERE, 1, 0, true
#define UNCOUNTED_ROWS(bytes) COUNT_ELSEWHERE, 0, bytes, false

static const struct member_layout code_members[] = {
	{ ARRAY_METHOD_POINTERS, "methodPointers", FUNCTIONS, V_OLDEST, V(24.15) },
	/* At first these lead to variables that hold the functions: see callback_function. */
	{ ARRAY_CALLBACK_WRAPPERS, "reversePInvokeWrappers", POINTERS, V_OLDEST, V(21) },
	{ ARRAY_CALLBACK_WRAPPERS, "reversePInvokeWrappers", FUNCTIONS, V(22), V_NEWEST },
	{ ARRAY_DELEGATE_WRAPPERS, "delegateWrappers", FUNCTIONS, V_OLDEST, V(22) },
	{ ARRAY_MARSHALING_FUNCTIONS, "marshalingFunctions", COUNT_STORED, 3, 0, true, V_OLDEST,
	  V(22) },
	{ ARRAY_CCW_FUNCTIONS, "ccwFunctions", FUNCTIONS, V(21), V(22) },
	{ ARRAY_GENERIC_POINTERS, "genericMethodPointers", FUNCTIONS, V_OLDEST, V_NEWEST },
	{ ARRAY_GENERIC_THUNKS, "genericAdjustorThunks", UNCOUNTED_FUNCTIONS, V(24.5), V(24.5) },
	{ ARRAY_GENERIC_THUNKS, "genericAdjustorThunks", UNCOUNTED_FUNCTIONS, V(27.1), V_NEWEST },
	{ ARRAY_INVOKERS, "invokers", FUNCTIONS, V_OLDEST, V_NEWEST },
	{ ARRAY_ATTRIBUTE_GENERATORS, "attributeGenerators", FUNCTIONS, V_OLDEST, V(24.5) },
	{ ARRAY_GUIDS, "guids", POINTERS, V(21), V(22) },
	{ ARRAY_UNRESOLVED_VIRTUAL_CALLS, "unresolvedVirtualCalls", FUNCTIONS, V(22), V_NEWEST },
	{ ARRAY_UNRESOLVED_INSTANCE_CALLS, "unresolvedInstanceCalls", UNCOUNTED_FUNCTIONS, V(29.1),
	  V(29.1) },
	{ ARRAY_UNRESOLVED_INSTANCE_CALLS, "unresolvedInstanceCalls", UNCOUNTED_FUNCTIONS, V(31.1),
	  V_NEWEST },
	{ ARRAY_UNRESOLVED_STATIC_CALLS, "unresolvedStaticCalls", UNCOUNTED_FUNCTIONS, V(29.1),
	  V(29.1) },
	{ ARRAY_UNRESOLVED_STATIC_CALLS, "unresolvedStaticCalls", UNCOUNTED_FUNCTIONS, V(31.1),
	  V_NEWEST },
	{ ARRAY_INTEROP, "interopData", ROWS(7, 0), V(23), V_NEWEST },
	{ ARRAY_WINRT_FACTORIES, "winrtFactories", ROWS(2, 0), V(24.3), V_NEWEST },
	{ ARRAY_MODULES, "codeGenModules", POINTERS, V(24.2), V_NEWEST },
};

static const struct member_layout metadata_members[] = {
	{ ARRAY_GENERIC_CLASSES, "genericClasses", POINTERS, V_OLDEST, V_NEWEST },
	{ ARRAY_GENERIC_INSTS, "genericInsts", POINTERS, V_OLDEST, V_NEWEST },
	{ ARRAY_INSTANCES, "genericMethodTable", ROWS(0, 12), V_OLDEST, V(24.4) },
	{ ARRAY_INSTANCES, "genericMethodTable", ROWS(0, 16), V(24.5), V(24.5) },
	{ ARRAY_INSTANCES, "genericMethodTable", ROWS(0, 12), V(27.0), V(27.0) },
	{ ARRAY_INSTANCES, "genericMethodTable", ROWS(0, 16), V(27.1), V(106.1) },
	{ ARRAY_TYPES, "types", POINTERS, V_OLDEST, V_NEWEST },
	{ ARRAY_SPECS, "methodSpecs", ROWS(0, 12), V_OLDEST, V(106.1) },
	{ ARRAY_METHOD_REFERENCES, "methodReferences", ROWS(0, 4), V_OLDEST, V(16) },
	{ ARRAY_FIELD_OFFSETS, "fieldOffsets", POINTERS, V_OLDEST, V_NEWEST },
	{ ARRAY_TYPE_SIZES, "typeDefinitionsSizes", POINTERS, V_OLDEST, V_NEWEST },
	{ ARRAY_USAGES, "metadataUsages", COUNT_OF_OTHER, 1, 0, false, V(18), V(24.5) },
	{ ARRAY_USAGES, "metadataUsages", POINTERS, V(27), V_NEWEST },
	{ ARRAY_EAGER_USAGES, "alwaysInitUsages", POINTERS, V(106.1), V_NEWEST },
};

/* Two pointers to registrations follow from version 27; they are NULL in a player. */
static const struct member_layout module_members[] = {
	{ MODULE_NAME, "name", UNCOUNTED_ROWS(1), V_OLDEST, V_NEWEST },
	{ MODULE_METHOD_POINTERS, "methodPointers", FUNCTIONS, V_OLDEST, V_NEWEST },
	{ MODULE_THUNKS, "adjustorThunks", ROWS(2, 0), V(24.5), V(24.5) },
	{ MODULE_THUNKS, "adjustorThunks", ROWS(2, 0), V(27.1), V_NEWEST },
	{ MODULE_INVOKER_INDICES, "invokerIndices", UNCOUNTED_ROWS(4), V_OLDEST, V(106.1) },
	/* 24.2 has rows of both lengths: modules.c tells them apart. */
	{ MODULE_CALLBACK_INDICES, "reversePInvokeIndices", ROWS(0, 8), V_OLDEST, V(24.2) },
	{ MODULE_CALLBACK_INDICES, "reversePInvokeIndices", ROWS(2, 8), V(24.3), V_NEWEST },
	{ MODULE_RGCTX_RANGES, "rgctxRanges", ROWS(0, 12), V_OLDEST, V(106.1) },
	{ MODULE_RGCTXS, "rgctxs", ROWS(0, 8), V_OLDEST, V(27.1) },
	{ MODULE_RGCTXS, "rgctxs", ROWS(2, 0), V(27.2), V(106.1) },
	{ MODULE_DEBUGGER_METADATA, "debuggerMetadata", UNCOUNTED_ROWS(1), V_OLDEST, V_NEWEST },
	{ MODULE_ATTRIBUTE_GENERATORS, "attributeGenerators", UNCOUNTED_FUNCTIONS, V(27), V(27.2) },
	{ MODULE_INITIALIZER, "moduleInitializer", UNCOUNTED_ROWS(1), V(27), V_NEWEST },
	{ MODULE_EAGER_TYPES, "staticConstructorTypes", UNCOUNTED_ROWS(4), V(27), V(106.1) },
};

const struct structure_layout code_registration_layout = { code_members, ARRAY_SIZE(code_members) };
const struct structure_layout metadata_registration_layout = { metadata_members,
	                                                       ARRAY_SIZE(metadata_members) };
const struct structure_layout module_layout = { module_members, ARRAY_SIZE(module_members) };
