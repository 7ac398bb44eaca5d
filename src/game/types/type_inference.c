#include "game/types/type_inference.h"

#include "base/memory.h"
#include "base/sort.h"

struct byval_index {
	size_t count;
	uint64_t entries[]; /* type index << 32 | definition << 1 | by reference */
};

static void *create_index(const void *owner)
{
	const struct metadata *metadata = ((const struct game *)owner)->metadata;
	uint32_t definitions = metadata_count(metadata, SECTION_TYPES);
	struct byval_index *index =
		memory_zeroed(1, sizeof(*index) + 2 * sizeof(uint64_t) * definitions);

	if (!index)
		return NULL;
	for (uint32_t definition = 0; definition < definitions; definition++) {
		for (unsigned byref = 0; byref <= 1; byref++) {
			uint64_t type = metadata_cell(
				metadata, byref ? COL_TYPE_BYREF : COL_TYPE_BYVAL, definition);
			if (type != NONE)
				index->entries[index->count++] =
					type << 32 | definition << 1 | byref;
		}
	}
	sort_numbers(index->entries, index->count, 32);
	return index;
}

static struct lazy_kind byval_kind = { .create = create_index, .destroy = free };

/*
 * From version 27 the converter sorts its types so that each definition's entry is followed by its
 * variants with other flags. Entries of any other shape lie outside that block.
 */
struct type type_inference_of(const struct game *game, uint32_t index)
{
	const struct byval_index *known = game_index(game, &byval_kind);

	if (!known)
		return (struct type){ 0 };
	size_t at = sort_lower_bound(known->entries, known->count, (uint64_t)index << 32);
	if (at == known->count)
		return (struct type){ 0 };
	bool exact = known->entries[at] >> 32 == index;
	if (!exact && (game->version < V(27) || at == 0))
		return (struct type){ 0 };
	uint32_t entry = (uint32_t)known->entries[exact ? at : at - 1];
	struct type type = type_of_definition(game, entry >> 1);
	type.byref = entry & 1;
	type.inferred = !exact;
	return type;
}

static const char *const primitive_names[] = {
	[TYPE_VOID] = "Void",
	[TYPE_BOOL] = "Boolean",
	[TYPE_CHAR] = "Char",
	[TYPE_SBYTE] = "SByte",
	[TYPE_BYTE] = "Byte",
	[TYPE_SHORT] = "Int16",
	[TYPE_USHORT] = "UInt16",
	[TYPE_INT] = "Int32",
	[TYPE_UINT] = "UInt32",
	[TYPE_LONG] = "Int64",
	[TYPE_ULONG] = "UInt64",
	[TYPE_FLOAT] = "Single",
	[TYPE_DOUBLE] = "Double",
	[TYPE_STRING] = "String",
	[TYPE_TYPED_REFERENCE] = "TypedReference",
	[TYPE_INTPTR] = "IntPtr",
	[TYPE_UINTPTR] = "UIntPtr",
	[TYPE_OBJECT] = "Object",
};

const char *type_inference_primitive_name(enum type_code code)
{
	return code < ARRAY_SIZE(primitive_names) ? primitive_names[code] : NULL;
}

static void *create_codes(const void *owner)
{
	const struct metadata *metadata = ((const struct game *)owner)->metadata;
	uint32_t definitions = metadata_count(metadata, SECTION_TYPES);
	uint8_t *codes = memory_new(uint8_t, definitions);
	uint32_t taken = 0;

	for (uint32_t row = 0; codes && row < definitions; row++) {
		bool is_value = metadata_cell(metadata, COL_TYPE_BITS, row) & TYPE_BIT_VALUE_TYPE;
		codes[row] = is_value ? TYPE_VALUE : TYPE_CLASS;
		if (!span_is(metadata_text(metadata, COL_TYPE_NAMESPACE, row), "System"))
			continue;
		struct span name = metadata_text(metadata, COL_TYPE_NAME, row);
		for (unsigned code = 0; code < ARRAY_SIZE(primitive_names); code++) {
			if (primitive_names[code] && !(taken >> code & 1) &&
			    span_is(name, primitive_names[code])) {
				codes[row] = code;
				taken |= 1U << code;
			}
		}
	}
	return codes;
}

static struct lazy_kind codes_kind = { .create = create_codes, .destroy = free };

enum type_code type_inference_code(const struct game *game, uint32_t definition)
{
	if (game->binary) {
		struct type own = type_in_cell(game, COL_TYPE_BYVAL, definition);
		if (own.data == definition && own.code != TYPE_UNKNOWN &&
		    type_definition(game, own) == definition && own.code != TYPE_GENERIC)
			return own.code;
	}
	const uint8_t *codes = game_index(game, &codes_kind);
	return codes ? codes[definition] : TYPE_CLASS;
}
