/* Generic parameters and their constraints. */
#include "export/dll/stub.h"

enum {
	KEPT_FLAGS = 0x3f,
	/* More count as spare work, because any number of owners may claim the same rows. */
	ORDINARY_COUNT = 16,
};

static void add_constraints(struct stub *stub, uint32_t token, uint32_t parameter)
{
	struct range rows;

	metadata_range(stub->metadata, COL_GENERIC_PARAMETER_CONSTRAINT_START,
	               COL_GENERIC_PARAMETER_CONSTRAINT_COUNT, parameter, SECTION_CONSTRAINTS,
	               &rows);
	for (uint32_t i = 0; i < rows.count && stub_spend(stub, 1); i++) {
		uint32_t type = stub_type_token(
			stub, type_in_cell(stub->game, COL_CONSTRAINT_TYPE, rows.first + i), NULL);

		if (type)
			stub_row(stub, TABLE_GENERIC_PARAM_CONSTRAINT, token, type);
	}
}

static void add_parameters(struct stub *stub, uint32_t owner, enum member_kind kind, uint32_t row)
{
	struct range rows;

	generic_parameters_of(stub->game, kind, row, &rows);
	for (uint32_t i = 0; i < rows.count && (i < ORDINARY_COUNT || stub_spend(stub, 1)); i++) {
		uint32_t parameter = rows.first + i;
		uint32_t flags =
			metadata_cell(stub->metadata, COL_GENERIC_PARAMETER_FLAGS, parameter);
		uint32_t token = stub_row(stub, TABLE_GENERIC_PARAM, i, flags & KEPT_FLAGS, owner,
		                          stub_name(stub, COL_GENERIC_PARAMETER_NAME, parameter));

		add_constraints(stub, token, parameter);
	}
}

/* Adds those of the types that have not had their turn, up to and including row `last`. */
static void add_for_types(struct stub *stub, uint32_t *done, size_t last)
{
	while (*done < MINIMUM(last, stub->types.count)) {
		uint32_t definition = stub->types.items[(*done)++];

		add_parameters(stub, token_of(TABLE_TYPE_DEF, *done), MEMBER_TYPE, definition);
	}
}

/* Constraints name these rows, so they must be added in their final order, which is that of their
 * owners' row numbers: type 1, method 1, type 2, method 2, and so on. */
void stub_add_generic_parameters(struct stub *stub)
{
	uint32_t types_done = 0;
	uint32_t methods_done = 0;

	for (size_t i = 0; i < stub->types.count; i++) {
		uint32_t type = stub->types.items[i];

		for (uint32_t k = 0; k < member_count(stub->metadata, MEMBER_METHOD, type); k++) {
			add_for_types(stub, &types_done, ++methods_done);
			add_parameters(stub, token_of(TABLE_METHOD_DEF, methods_done),
			               MEMBER_METHOD,
			               member_at(stub->metadata, MEMBER_METHOD, type, k));
		}
	}
	add_for_types(stub, &types_done, stub->types.count);
}
