/* The Pack and Size of [StructLayout]. IL2CPP keeps the size that results, not the declared one. */
#include "export/dll/stub.h"
#include "game/members/field.h"
#include "game/types/type_size.h"

enum {
	LARGEST_PACKING = 128
};

/* From Unity 2019 a type's bits tell whether it declares a size or a packing. System.Object
 * declares neither. */
static bool tells_defaults(const struct stub *stub)
{
	return metadata_cell(stub->metadata, COL_TYPE_BITS, stub->core.object) &
	       TYPE_BIT_DEFAULT_SIZE;
}

static bool has_instance_fields(const struct stub *stub, uint32_t definition)
{
	for (uint32_t i = 0; i < member_count(stub->metadata, MEMBER_FIELD, definition); i++) {
		uint32_t row = member_at(stub->metadata, MEMBER_FIELD, definition, i);

		if (!(type_in_cell(stub->game, COL_FIELD_TYPE, row).flags & FIELD_STATIC))
			return true;
	}
	return false;
}

/* Whether a struct is larger than its fields make it, as that of a fixed buffer is. */
static bool exceeds_fields(const struct stub *stub, uint32_t definition, uint32_t size)
{
	struct placer placer = { .packing = definition_packing(stub->game, definition) };

	for (uint32_t i = 0; i < member_count(stub->metadata, MEMBER_FIELD, definition); i++) {
		struct field field = field_at(
			stub->game, member_at(stub->metadata, MEMBER_FIELD, definition, i));

		if (field.storage == STORAGE_INSTANCE)
			placer_add_stored(&placer, field.offset,
			                  type_size_of(stub->game, field.type, NULL));
	}
	return !placer.lost && size > placer_size(&placer);
}

/* 0 if it declares none, or if that is not known. */
static uint32_t declared_size(const struct stub *stub, uint32_t definition)
{
	const struct game *game = stub->game;
	uint32_t bits = metadata_cell(stub->metadata, COL_TYPE_BITS, definition);
	uint32_t stored = definition_declared_size(game, definition);
	struct type_sizes sizes;

	if (stored || (tells_defaults(stub) && (bits & TYPE_BIT_DEFAULT_SIZE)) ||
	    !(bits & TYPE_BIT_VALUE_TYPE))
		return stored;
	/* Compilers give an empty struct one byte. */
	if (!definition_sizes(game, definition, &sizes))
		return has_instance_fields(stub, definition) ? 0 : 1;
	if (tells_defaults(stub) && !definition_packing(game, definition))
		return sizes.instance;
	return exceeds_fields(stub, definition, sizes.instance) ? sizes.instance : 0;
}

void stub_add_class_layout(struct stub *stub, uint32_t definition)
{
	uint32_t flags = metadata_cell(stub->metadata, COL_TYPE_FLAGS, definition);

	if (!(flags & (TYPE_FLAG_SEQUENTIAL | TYPE_FLAG_EXPLICIT)))
		return;
	uint32_t packing = definition_packing(stub->game, definition);
	uint32_t size = declared_size(stub, definition);

	if ((packing || size) && packing <= LARGEST_PACKING && size <= INT32_MAX)
		stub_row(stub, TABLE_CLASS_LAYOUT, packing, size, stub_own_type(stub, definition));
}
