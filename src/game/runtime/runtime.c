#include "game/runtime/runtime.h"

/* Unity releases in their order: R(2018, 3, 8). */
#define R(year, minor, patch) ((year)*10000U + (minor)*100U + (patch))
#define R_TYPES_INLINE R(2018, 1, 0)
#define R_UNCHECKED R(6000, 4, 0)
/* Events, properties and nested types move behind the hierarchy. */
#define R_RARE_LAST R(6000, 5, 0)
/* The interfaces and their offsets become one array. */
#define R_INTERFACES_JOINED R(6000, 6, 0)

/* Members of one type that follow each other, in the releases from `since` and before `until`. */
struct runtime_members {
	const char *type; /* NULL ends a table */
	const char *names;
	unsigned since;
	unsigned until; /* 0 for no end */
};

#define ALWAYS(type, names)       \
	{                         \
		type, names, 0, 0 \
	}
#define SINCE(release, type, names)     \
	{                               \
		type, names, release, 0 \
	}
#define BEFORE(release, type, names)    \
	{                               \
		type, names, 0, release \
	}
#define END                      \
	{                        \
		NULL, NULL, 0, 0 \
	}

static const struct runtime_members class_start[] = {
	ALWAYS("void*", "image gc_desc"),
	ALWAYS("const char*", "name namespaze"),
	BEFORE(R_TYPES_INLINE, "Il2CppType*", "byval_arg this_arg"),
	SINCE(R_TYPES_INLINE, "Il2CppType", "byval_arg this_arg"),
	ALWAYS("Il2CppClass*", "element_class castClass declaringType parent"),
	ALWAYS("void*", "generic_class"),
	BEFORE(R(2020, 2, 0), "void*", "typeDefinition"),
	SINCE(R(2020, 2, 0), "void*", "typeMetadataHandle"),
	SINCE(R(5, 6, 0), "void*", "interopData"),
	SINCE(R(2018, 1, 0), "Il2CppClass*", "klass"),
	ALWAYS("void*", "fields"),
	BEFORE(R_RARE_LAST, "void*", "events properties"),
	ALWAYS("void*", "methods"),
	BEFORE(R_RARE_LAST, "Il2CppClass**", "nestedTypes"),
	BEFORE(R_INTERFACES_JOINED, "Il2CppClass**", "implementedInterfaces"),
	BEFORE(R(5, 3, 6), "const MethodInfo**", "vtable"),
	{ "VirtualInvokeData*", "vtable", R(5, 3, 6), R(5, 5, 0) },
	BEFORE(R_INTERFACES_JOINED, "Il2CppRuntimeInterfaceOffsetPair*", "interfaceOffsets"),
	SINCE(R_INTERFACES_JOINED, "void*", "interfaces"),
	END,
};

static const struct runtime_members class_middle[] = {
	ALWAYS("Il2CppClass**", "typeHierarchy"),
	SINCE(R_RARE_LAST, "void*", "events properties"),
	SINCE(R_RARE_LAST, "Il2CppClass**", "nestedTypes"),
	SINCE(R(2019, 1, 0), "void*", "unity_user_data"),
	{ "uint32_t", "initializationExceptionGCHandle", R(2018, 2, 0), R(2023, 1, 0) },
	SINCE(R(2023, 1, 0), "void*", "initializationExceptionGCHandle"),
	ALWAYS("uint32_t", "cctor_started cctor_finished"),
	END,
};

/* After cctor_thread */
static const struct runtime_members class_end[] = {
	BEFORE(R(2020, 2, 0), "int32_t", "genericContainerIndex"),
	SINCE(R(2020, 2, 0), "void*", "genericContainerHandle"),
	BEFORE(R(2018, 3, 0), "int32_t", "customAttributeIndex"),
	ALWAYS("uint32_t", "instance_size"),
	SINCE(R(2022, 2, 0), "uint32_t", "stack_slot_size"),
	ALWAYS("uint32_t", "actualSize element_size"),
	ALWAYS("int32_t", "native_size"),
	ALWAYS("uint32_t", "static_fields_size thread_static_fields_size"),
	ALWAYS("int32_t", "thread_static_fields_offset"),
	ALWAYS("uint32_t", "flags"),
	SINCE(R(5, 3, 2), "uint32_t", "token"),
	ALWAYS("uint16_t", "method_count property_count field_count event_count nested_type_count "
	                   "vtable_count interfaces_count interface_offsets_count"),
	ALWAYS("uint8_t", "typeHierarchyDepth"),
	{ "uint8_t", "genericRecursionDepth", R(5, 4, 4), R(5, 5, 0) },
	SINCE(R(5, 5, 1), "uint8_t", "genericRecursionDepth"),
	ALWAYS("uint8_t", "rank minimumAlignment"),
	{ "uint8_t", "naturalAligment", R(2018, 3, 8), R(2022, 2, 0) },
	ALWAYS("uint8_t", "packingSize bitflags1 bitflags2"),
	END,
};

static const struct runtime_members method_start[] = {
	ALWAYS("Il2CppMethodPointer", "methodPointer"),
	SINCE(R(2021, 2, 0), "Il2CppMethodPointer", "virtualMethodPointer"),
	BEFORE(R(2021, 2, 0), "void*", "invoker_method"),
	SINCE(R(2021, 2, 0), "InvokerMethod", "invoker_method"),
	ALWAYS("const char*", "name"),
	END,
};

static const struct runtime_members method_types[] = {
	ALWAYS("const Il2CppType", "*return_type"),
	BEFORE(R(2021, 2, 0), "const void*", "parameters"),
	SINCE(R(2021, 2, 0), "const Il2CppType**", "parameters"),
	END,
};

static const struct runtime_members method_context[] = {
	ALWAYS("const Il2CppRGCTXData*", "rgctx_data"),
	BEFORE(R(2020, 2, 0), "const void*", "methodDefinition"),
	SINCE(R(2020, 2, 0), "const void*", "methodMetadataHandle"),
	END,
};

static const struct runtime_members method_generics[] = {
	ALWAYS("const void*", "genericMethod"),
	BEFORE(R(2020, 2, 0), "const void*", "genericContainer"),
	SINCE(R(2020, 2, 0), "const void*", "genericContainerHandle"),
	END,
};

static const struct runtime_members method_end[] = {
	BEFORE(R(2018, 3, 0), "int32_t", "customAttributeIndex"),
	ALWAYS("uint32_t", "token"),
	ALWAYS("uint16_t", "flags iflags slot"),
	ALWAYS("uint8_t", "parameters_count bitflags"),
	END,
};

/* The same in every release, each before its users. */
static const struct {
	const char *name;
	struct runtime_members members[5];
} common[] = {
	{ "struct VirtualInvokeData",
	  { ALWAYS("Il2CppMethodPointer", "methodPtr"), ALWAYS("const MethodInfo*", "method") } },
	{ "struct Il2CppType", { ALWAYS("void*", "data"), ALWAYS("unsigned int", "bits") } },
	{ "struct Il2CppObject", { ALWAYS("Il2CppClass*", "klass"), ALWAYS("void*", "monitor") } },
	{ "union Il2CppRGCTXData",
	  { ALWAYS("void*", "rgctxDataDummy"), ALWAYS("const MethodInfo*", "method"),
	    ALWAYS("const Il2CppType*", "type"), ALWAYS("Il2CppClass*", "klass") } },
	{ "struct Il2CppRuntimeInterfaceOffsetPair",
	  { ALWAYS("Il2CppClass*", "interfaceType"), ALWAYS("int32_t", "offset") } },
	{ "struct Il2CppArrayBounds",
	  { ALWAYS("il2cpp_array_size_t", "length"),
	    ALWAYS("il2cpp_array_lower_bound_t", "lower_bound") } },
};

/* The release to assume for this metadata version and later ones, if the build names none. */
static const struct {
	unsigned version;
	unsigned release;
} usual_releases[] = {
	{ V_OLDEST, R(5, 3, 1) },    { V(19), R(5, 3, 4) },      { V(21), R(5, 4, 6) },
	{ V(22), R(5, 5, 6) },       { V(23), R(5, 6, 7) },      { V(24.0), R(2017, 4, 0) },
	{ V(24.1), R(2018, 4, 0) },  { V(24.2), R(2019, 4, 0) }, { V(27.0), R(2020, 3, 0) },
	{ V(29.0), R(2021, 3, 0) },  { V(29.1), R(2022, 3, 0) }, { V(31.0), R(2021, 3, 40) },
	{ V(31.1), R(2022, 3, 33) }, { V(35), R(6000, 3, 0) },   { V(104), R(6000, 5, 0) },
	{ V(106.1), R(6000, 6, 0) },
};

/* Of text such as "2021.3.4f1"; 0 if it is not that. */
static unsigned parse_release(const char *text)
{
	unsigned parts[3] = { 0 };

	for (unsigned i = 0; text && i < 3; i++) {
		if (i && *text++ != '.')
			return 0;
		for (; ascii_is_digit((uint8_t)*text) && parts[i] < 10000; text++)
			parts[i] = parts[i] * 10 + (unsigned)(*text - '0');
	}
	return R(parts[0], MINIMUM(parts[1], 99), MINIMUM(parts[2], 99));
}

struct runtime runtime_of(const struct game *game)
{
	struct runtime runtime = {
		parse_release(game->inputs ? inputs_unity_release(game->inputs) : NULL),
		!game->binary || game->binary->pointer_size == 8,
	};

	for (size_t i = ARRAY_SIZE(usual_releases); runtime.release < R(5, 0, 0) && i--;)
		if (game->version >= usual_releases[i].version)
			runtime.release = usual_releases[i].release;
	return runtime;
}

/* Returns how many it wrote. */
static unsigned write_members(struct buffer *out, struct runtime runtime, const char *indent,
                              const struct runtime_members *rows)
{
	unsigned count = 0;

	for (; rows->type; rows++) {
		if (runtime.release < rows->since ||
		    (rows->until && runtime.release >= rows->until))
			continue;
		for (struct span rest = span_of(rows->names); rest.size; count++) {
			struct span name = span_first(rest, span_find_byte(rest, ' '));
			buffer_text(out, indent);
			buffer_text(out, rows->type);
			buffer_char(out, ' ');
			buffer_span(out, name);
			buffer_text(out, ";\n");
			rest = span_from(rest, name.size + 1);
		}
	}
	return count;
}

/* The converter for Binary Ninja takes a line that starts with a tab for a managed field. */
#define INDENT "    "

static void write_union(struct buffer *out, struct runtime runtime, bool tabs,
                        const struct runtime_members *rows)
{
	const char *indent = tabs ? "\t" : INDENT;

	buffer_printf(out, "%sunion\n%s{\n", indent, indent);
	write_members(out, runtime, tabs ? "\t\t" : INDENT INDENT, rows);
	buffer_printf(out, "%s};\n", indent);
}

bool runtime_has_inline_vtable(struct runtime runtime)
{
	return runtime.release >= R(5, 5, 0);
}

const char *runtime_vtable_entry(struct runtime runtime)
{
	return runtime.release < R(5, 3, 6) ? "const MethodInfo* " : "VirtualInvokeData ";
}

static void write_class(struct buffer *out, struct runtime runtime)
{
	buffer_text(out, "struct Il2CppClass_1\n{\n");
	unsigned members = write_members(out, runtime, INDENT, class_start);
	buffer_text(out, "};\n\nstruct Il2CppClass_2\n{\n");
	members += write_members(out, runtime, INDENT, class_middle);
	/* cctor_thread is aligned to 8 bytes within the whole class. With 32-bit pointers, an odd
	 * number of members before it needs a word of padding. */
	if (!runtime.is_64_bit && members % 2)
		buffer_text(out, INDENT "uint32_t cctor_padding;\n");
	if (runtime.release >= R(2019, 1, 0))
		buffer_text(out, INDENT "size_t cctor_thread;\n");
	else
		buffer_text(out, runtime.is_64_bit ? INDENT "uint64_t cctor_thread;\n"
		                                   : INDENT "uint32_t cctor_thread[2];\n");
	write_members(out, runtime, INDENT, class_end);
	buffer_text(out, "};\n\nstruct Il2CppClass\n{\n" INDENT "Il2CppClass_1 _1;\n" INDENT
	                 "void* static_fields;\n" INDENT "Il2CppRGCTXData* rgctx_data;\n" INDENT
	                 "Il2CppClass_2 _2;\n");
	if (runtime_has_inline_vtable(runtime))
		buffer_text(out, INDENT "VirtualInvokeData vtable[255];\n");
	buffer_text(out, "};\n\n");
}

static const char *class_member(struct runtime runtime)
{
	return runtime.release < R(2018, 1, 0) ? "*declaring_type;\n" : "*klass;\n";
}

static void write_method(struct buffer *out, struct runtime runtime)
{
	if (runtime.release >= R(2021, 2, 0))
		buffer_text(out, "typedef void (*InvokerMethod)(Il2CppMethodPointer, "
		                 "const MethodInfo*, void*, void**, void*);\n");
	buffer_text(out, "struct MethodInfo\n{\n");
	write_members(out, runtime, INDENT, method_start);
	buffer_printf(out, INDENT "Il2CppClass %s", class_member(runtime));
	write_members(out, runtime, INDENT, method_types);
	write_union(out, runtime, false, method_context);
	write_union(out, runtime, false, method_generics);
	write_members(out, runtime, INDENT, method_end);
	buffer_text(out, "};\n\n");
}

static bool has_wide_lengths(struct runtime runtime)
{
	return runtime.release >= R(2017, 2, 0);
}

void runtime_write(struct buffer *out, struct runtime runtime)
{
	if (runtime.release >= R_UNCHECKED)
		buffer_text(out,
		            "// Il2CppClass and MethodInfo were not checked against the headers "
		            "of this Unity release.\n");
	buffer_printf(out,
	              "typedef void(*Il2CppMethodPointer)();\n"
	              "typedef %s il2cpp_array_size_t;\n"
	              "typedef int32_t il2cpp_array_lower_bound_t;\n\n"
	              "struct MethodInfo;\nstruct Il2CppClass;\n\n",
	              has_wide_lengths(runtime) ? "uintptr_t" : "int32_t");
	for (size_t i = 0; i < ARRAY_SIZE(common); i++) {
		buffer_printf(out, "%s\n{\n", common[i].name);
		write_members(out, runtime, INDENT, common[i].members);
		buffer_text(out, "};\n\n");
	}
	write_class(out, runtime);
	write_method(out, runtime);
}

void runtime_write_array_start(struct buffer *out, struct runtime runtime)
{
	buffer_text(out, "\tIl2CppObject obj;\n\tIl2CppArrayBounds *bounds;\n"
	                 "\til2cpp_array_size_t max_length;\n");
	if (runtime.is_64_bit && !has_wide_lengths(runtime))
		buffer_text(out, "\tuint32_t length_padding;\n");
}

void runtime_write_method_part(struct buffer *out, struct runtime runtime, enum method_part part)
{
	switch (part) {
	case METHOD_PART_START:
		write_members(out, runtime, "\t", method_start);
		break;
	case METHOD_PART_MIDDLE:
		buffer_text(out, class_member(runtime));
		write_members(out, runtime, "\t", method_types);
		break;
	case METHOD_PART_END:
		write_union(out, runtime, true, method_generics);
		write_members(out, runtime, "\t", method_end);
	}
}
