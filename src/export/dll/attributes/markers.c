#include "export/dll/attributes/markers.h"

#include "export/dll/attributes/arguments.h"
#include "export/dumper/pointers.h"

/* Il2CppInterop makes no wrappers for the types of this namespace. */
#define MARKER_NAMESPACE "Cpp2ILInjected"

enum marker {
	MARKER_UNKNOWN_TYPE,
	MARKER_ADDRESS,
	MARKER_FIELD_OFFSET,
	MARKER_TOKEN,
	MARKER_ATTRIBUTE,
	MARKER_COUNT
};

/* Each has a constructor without parameters, and public fields of type string. */
static const struct {
	const char *name;
	const char *fields[5];
} markers[MARKER_COUNT] = {
	[MARKER_UNKNOWN_TYPE] = { "UnknownType", { NULL } },
	[MARKER_ADDRESS] = { "AddressAttribute", { "RVA", "Offset", "VA", "Slot" } },
	[MARKER_FIELD_OFFSET] = { "FieldOffsetAttribute", { "Offset" } },
	[MARKER_TOKEN] = { "TokenAttribute", { "Token" } },
	[MARKER_ATTRIBUTE] = { "AttributeAttribute", { "Name", "RVA", "Offset" } },
};

enum {
	/* Public, hidden by signature, and with a name that is special to tools and the runtime. */
	CONSTRUCTOR_FLAGS = 0x1886
};

static void define(struct stub *stub, enum marker marker)
{
	static const uint8_t takes_nothing[] = { 0x20, 0, TYPE_VOID };
	bool is_attribute = marker != MARKER_UNKNOWN_TYPE && stub->core.attribute != NONE;
	uint32_t base = stub_definition_token(stub, is_attribute ? stub->core.attribute
	                                                         : stub->core.object);
	uint32_t name = stub_text(stub, markers[marker].name);
	uint32_t of_string = stub_field_signature(stub, (struct type){ .code = TYPE_STRING });

	stub_row(stub, TABLE_TYPE_DEF, 0, name, stub_text(stub, MARKER_NAMESPACE), base,
	         stub_next(stub, TABLE_FIELD), stub_next(stub, TABLE_METHOD_DEF));
	for (const char *const *field = markers[marker].fields; *field; field++)
		stub_row(stub, TABLE_FIELD, ACCESS_PUBLIC, stub_text(stub, *field), of_string);
	stub_row(stub, TABLE_METHOD_DEF, MODULE_THROWING_BODY, 0, CONSTRUCTOR_FLAGS,
	         stub_text(stub, ".ctor"),
	         heap_blob(&stub->module.blobs,
	                   (struct span){ takes_nothing, sizeof(takes_nothing) }),
	         stub_next(stub, TABLE_PARAM));
}

void markers_define(struct stub *stub)
{
	for (enum marker marker = 0; marker < MARKER_COUNT; marker++)
		define(stub, marker);
	/* An empty list at the end of a table names the row past the last, and with 65,535 rows its
	 * two bytes cannot. So the last type has fields, and the last method a row for its result.
	 */
	stub_row(stub, TABLE_PARAM, 0, 0, 0);
}

uint32_t markers_unknown_type(const struct stub *stub)
{
	return stub->markers.type + MARKER_UNKNOWN_TYPE;
}

/* A blob of named arguments alone. */
enum {
	COUNT_OFFSET = 2
};

static void begin_blob(struct buffer *blob)
{
	ecma_uint(blob, ARGUMENTS_PROLOG, 2);
	ecma_uint(blob, 0, 2);
}

static void begin_field(struct buffer *blob, const char *name)
{
	blob->data[COUNT_OFFSET]++;
	ecma_uint(blob, ARGUMENT_FIELD, 1);
	ecma_uint(blob, TYPE_STRING, 1);
	ecma_uint(blob, strlen(name), 1);
	buffer_text(blob, name);
}

static void set_number(struct buffer *blob, const char *name, uint64_t value, bool is_hex)
{
	begin_field(blob, name);
	size_t length = blob->size;
	buffer_char(blob, 0);
	if (is_hex) {
		buffer_text(blob, "0x");
		buffer_hex_upper(blob, value, 1);
	} else {
		buffer_uint(blob, value);
	}
	if (!blob->failed)
		blob->data[length] = (char)(blob->size - length - 1);
}

/* As in dump.cs, a WebAssembly function's offset is its pointer too. */
static void set_place(struct buffer *blob, const struct game *game, uint32_t rva)
{
	uint64_t offset = game->binary->base + rva;

	set_number(blob, "RVA", rva, true);
	if (game_is_wasm(game) || binary_offset_of(game->binary, offset, &offset))
		set_number(blob, "Offset", offset, true);
}

static void add_marker(struct stub *stub, uint32_t parent, enum marker marker, uint32_t blob)
{
	stub_row(stub, TABLE_CUSTOM_ATTRIBUTE, parent, stub->markers.first_method + marker, blob);
}

void markers_add_token(struct stub *stub, uint32_t parent, uint32_t token)
{
	BUFFER_LOCAL(blob, 64);

	if (!token)
		return;
	begin_blob(&blob);
	set_number(&blob, "Token", token, true);
	add_marker(stub, parent, MARKER_TOKEN,
	           heap_unique_blob(&stub->module.blobs, buffer_since(&blob, 0)));
}

void markers_add_address(struct stub *stub, uint32_t parent, uint32_t method)
{
	BUFFER_LOCAL(blob, 128);
	uint32_t rva = rva_of_method(stub->game, method);
	uint32_t slot = metadata_cell(stub->metadata, COL_METHOD_SLOT, method);

	if (!rva)
		return;
	begin_blob(&blob);
	set_place(&blob, stub->game, rva);
	set_number(&blob, "VA", stub->game->binary->base + rva, true);
	if (slot != NONE)
		set_number(&blob, "Slot", slot, false);
	add_marker(stub, parent, MARKER_ADDRESS,
	           heap_unique_blob(&stub->module.blobs, buffer_since(&blob, 0)));
}

void markers_add_offset(struct stub *stub, uint32_t parent, const struct field *field)
{
	BUFFER_LOCAL(blob, 64);

	/* Tools would look for a thread-static field among the static ones. */
	if (field->offset == NONE || field->storage == STORAGE_THREAD)
		return;
	begin_blob(&blob);
	set_number(&blob, "Offset", field->offset, true);
	add_marker(stub, parent, MARKER_FIELD_OFFSET, stub_blob(stub, &blob));
}

void markers_add_attribute(struct stub *stub, uint32_t parent, const struct attributes *attributes,
                           uint32_t position)
{
	BUFFER_LOCAL(blob, 256);
	const struct game *game = stub->game;
	uint32_t definition = type_definition(game, attributes_type(game, attributes, position));
	uint32_t rva = rva_of_function(game, attributes_generator(game, attributes));

	begin_blob(&blob);
	begin_field(&blob, "Name");
	ecma_counted_text(&blob, metadata_text(stub->metadata, COL_TYPE_NAME, definition));
	if (rva)
		set_place(&blob, game, rva);
	add_marker(stub, parent, MARKER_ATTRIBUTE, stub_blob(stub, &blob));
}
