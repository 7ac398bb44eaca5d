/* The tables of index/ that list declarations. */
#include "base/escape.h"
#include "game/members/field.h"
#include "game/runtime/usage_slots.h"
#include "game/types/definition.h"
#include "text/csharp/constant.h"
#include "text/index/index.h"

static uint32_t count_types(const struct view *view)
{
	return metadata_count(view->metadata, SECTION_TYPES);
}

static void write_type(struct buffer *out, const struct view *view, uint32_t row)
{
	struct type_sizes sizes;
	struct type base;

	if (member_image(view->metadata, MEMBER_TYPE, row) == NONE)
		return;
	cells_identity(out, view, MEMBER_TYPE, row);
	cell_name(out, view, COL_TYPE_NAMESPACE, row);
	cell_name(out, view, COL_TYPE_NAME, row);
	cell_member(out, view, MEMBER_TYPE, row, NULL);
	cell_word(out, definition_kind_name(definition_kind(view->game, row)));
	if (definition_parent(view->game, row, &base))
		cell_type(out, view, base);
	else
		cell_none(out);
	cell_uint(out, definition_sizes(view->game, row, &sizes) && sizes.instance ? sizes.instance
	                                                                           : NONE);
	cell_path(out, view, MEMBER_TYPE, row);
	cells_end_row(out);
}

const struct index_table types_table = {
	"types.tsv", "image\ttoken\tnamespace\tname\ttype\tkind\tbase\tsize\tpath",
	count_types, write_type,
	1024,
};

/* image, token, type, name. False, having written nothing, for a row that is not in the tree. */
static bool begin_member(struct buffer *out, const struct view *view, enum member_kind kind,
                         uint32_t row)
{
	if (member_image(view->metadata, kind, row) == NONE)
		return false;
	cells_identity(out, view, kind, row);
	cell_member(out, view, MEMBER_TYPE, member_owner(view->metadata, kind, row), NULL);
	cell_name(out, view, member_name_column(kind), row);
	return true;
}

static void write_inferred(struct buffer *out, spell_notes notes)
{
	cell_word(out, notes & NOTE_INFERRED ? "type" : NULL);
}

static void write_method(struct buffer *out, const struct view *view, uint32_t row)
{
	struct parameters parameters = parameters_of(view->metadata, row);

	if (!begin_member(out, view, MEMBER_METHOD, row))
		return;
	cells_function(out, view, function_of_method(view->game, row));
	spell_notes notes = cell_type(out, view, type_at_index(view->game, parameters.return_type));
	size_t start = out->size;
	notes |= spell_parameter_types(out, view, &parameters, NULL, SPELL_FULL);
	cell_end(out, start);
	cell_uint(out, parameters.damaged ? NONE : parameters.count);
	cell_path(out, view, MEMBER_METHOD, row);
	write_inferred(out, notes);
	cells_end_row(out);
}

const struct index_table methods_table = {
	"methods.tsv",
	"image\ttoken\ttype\tname\tva\trva\toffset\tsize\tfunction\treturns\tparams\tparamcount\tpath\tinferred",
	index_method_count,
	write_method,
	1024,
};

static uint32_t count_fields(const struct view *view)
{
	return metadata_count(view->metadata, SECTION_FIELDS);
}

static void write_field(struct buffer *out, const struct view *view, uint32_t row)
{
	struct field field = field_at(view->game, row);
	struct value value;

	if (!begin_member(out, view, MEMBER_FIELD, row))
		return;
	cell_word(out, storage_name(field.storage));
	size_t start = out->size;
	if (field.offset != NONE)
		buffer_hex(out, field.offset);
	cell_end(out, start);
	spell_notes notes = cell_type(out, view, field.type);
	start = out->size;
	if (field_constant(view->game, row, &value) == CONSTANT_FOUND)
		constant_write_json(out, &value);
	cell_end(out, start);
	write_inferred(out, notes);
	cell_path(out, view, MEMBER_FIELD, row);
	cells_end_row(out);
}

const struct index_table fields_table = {
	"fields.tsv", "image\ttoken\ttype\tname\tstorage\toffset\tfieldtype\tvalue\tinferred\tpath",
	count_fields, write_field,
	1024,
};

static uint32_t count_literals(const struct view *view)
{
	return metadata_literal_count(view->metadata);
}

static void write_literal(struct buffer *out, const struct view *view, uint32_t row)
{
	struct span value;

	cell_uint(out, view->stable ? NONE : row);
	cell_address(out, view, usage_slots_of_literal(view->game, row));
	size_t start = out->size;
	if (metadata_literal(view->metadata, row, &value))
		escape_json(out, value);
	cell_end(out, start);
	cells_end_row(out);
}

const struct index_table literals_table = {
	"literals.tsv", "index\tva\tvalue", count_literals, write_literal, 2048,
};

static uint32_t count_instances(const struct view *view)
{
	return view->game->binary ? instance_count(view->game) : 0;
}

static void write_instance(struct buffer *out, const struct view *view, uint32_t row)
{
	if (!instance_pointer(view->game, row))
		return;
	struct spec spec = spec_at(view->game, instance_at(view->game, row).spec);
	if (member_image(view->metadata, MEMBER_METHOD, spec.method) == NONE)
		return;
	cells_identity(out, view, MEMBER_METHOD, spec.method);
	cell_member(out, view, MEMBER_TYPE,
	            member_owner(view->metadata, MEMBER_METHOD, spec.method), &spec.context);
	size_t start = out->size;
	spell_method_name(out, view, spec.method, &spec.context, SPELL_FULL);
	cell_end(out, start);
	cells_function(out, view, function_of_instance(view->game, row));
	cell_path(out, view, MEMBER_METHOD, spec.method);
	cells_end_row(out);
}

const struct index_table generics_table = {
	"generics.tsv",
	"image\ttoken\ttype\tname\tva\trva\toffset\tsize\tfunction\tpath",
	count_instances,
	write_instance,
	1024,
};
