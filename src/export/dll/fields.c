#include "export/dll/attributes/attributes.h"
#include "export/dll/attributes/markers.h"
#include "export/dll/constants.h"
#include "game/members/static_data.h"

enum {
	/* The others are not defined, or promise a row: those are set again with the row. */
	KEPT_FLAGS = 0x6f7
};

static bool add_data(struct stub *stub, uint32_t token, uint32_t row)
{
	struct span bytes;

	if (static_data_of(stub->game, row, &bytes) != STATIC_DATA_EXACT)
		return false;
	stub_row(stub, TABLE_FIELD_RVA, module_add_data(&stub->module, bytes), token);
	return true;
}

/* The standard counts from the first field, also in a class. */
static void add_explicit_offset(struct stub *stub, uint32_t token, uint32_t row,
                                const struct field *field)
{
	uint32_t owner = member_owner(stub->metadata, MEMBER_FIELD, row);

	if (field->storage != STORAGE_INSTANCE || field->offset == NONE ||
	    !(metadata_cell(stub->metadata, COL_TYPE_FLAGS, owner) & TYPE_FLAG_EXPLICIT))
		return;
	uint32_t header =
		definition_is_value(stub->game, owner) ? 0 : 2 * stub->game->binary->pointer_size;
	stub_row(stub, TABLE_FIELD_LAYOUT, field->offset - header, token);
}

void stub_add_field(struct stub *stub, uint32_t row)
{
	struct field field = field_at(stub->game, row);
	uint32_t token = stub_next(stub, TABLE_FIELD);
	uint32_t flags = field.type.flags & KEPT_FLAGS;
	struct value value;

	if (stub_add_constant(stub, token, field_constant(stub->game, row, &value), &value))
		flags |= FIELD_HAS_DEFAULT;
	else if (flags & FIELD_CONST) /* readers would fail on a constant without a value */
		flags = (flags & ~FIELD_CONST) | FIELD_STATIC | FIELD_READONLY;
	if ((field.type.flags & FIELD_HAS_DATA) && add_data(stub, token, row))
		flags |= FIELD_HAS_DATA;
	stub_row(stub, TABLE_FIELD, flags, stub_name(stub, COL_FIELD_NAME, row),
	         stub_field_signature(stub, field.type));
	add_explicit_offset(stub, token, row, &field);
	stub_add_member_attributes(stub, token, MEMBER_FIELD, row);
	markers_add_offset(stub, token, &field);
}
