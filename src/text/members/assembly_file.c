#include "game/functions/function.h"
#include "text/files.h"
#include "text/lines.h"
#include "text/members/attribute_lines.h"

void assembly_write_version(struct buffer *out, const struct metadata *metadata, uint32_t assembly)
{
	for (enum column part = COL_ASSEMBLY_MAJOR; part <= COL_ASSEMBLY_REVISION; part++) {
		if (part != COL_ASSEMBLY_MAJOR)
			buffer_char(out, '.');
		buffer_uint(out, metadata_cell(metadata, part, assembly));
	}
}

void assembly_write_key_token(struct buffer *out, const struct metadata *metadata,
                              uint32_t assembly)
{
	uint64_t bytes =
		span_uint(metadata_cell_bytes(metadata, COL_ASSEMBLY_KEY_TOKEN, assembly), 0, 8);

	if (bytes)
		buffer_hex_lower(out, __builtin_bswap64(bytes), 16);
}

static spell_notes write_identity(struct buffer *out, const struct view *view, uint32_t assembly)
{
	const struct metadata *metadata = view->metadata;
	struct span key_token = metadata_cell_bytes(metadata, COL_ASSEMBLY_KEY_TOKEN, assembly);
	struct span culture;

	if (assembly >= metadata_count(metadata, SECTION_ASSEMBLIES))
		return NOTE_BAD_RANGE;
	spell_notes notes = line_name(out, view, "name", COL_ASSEMBLY_NAME, assembly);
	line_begin(out, "version");
	assembly_write_version(out, metadata, assembly);
	line_end(out);
	if (metadata_string(metadata, COL_ASSEMBLY_CULTURE, assembly, &culture) && culture.size)
		line_name(out, view, "culture", COL_ASSEMBLY_CULTURE, assembly);
	if (!span_is_zero(key_token)) {
		line_begin(out, "public-key-token");
		assembly_write_key_token(out, metadata, assembly);
		line_end(out);
	}
	return notes;
}

static spell_notes write_references(struct buffer *out, const struct view *view, uint32_t assembly)
{
	const struct metadata *metadata = view->metadata;
	struct range rows;
	spell_notes notes = 0;

	if (!metadata_range(metadata, COL_ASSEMBLY_REFERENCE_START, COL_ASSEMBLY_REFERENCE_COUNT,
	                    assembly, SECTION_REFERENCED_ASSEMBLIES, &rows))
		return NOTE_BAD_RANGE;
	for (uint32_t i = 0; i < rows.count; i++) {
		uint32_t other = metadata_cell(metadata, COL_REFERENCED_ASSEMBLY, rows.first + i);
		notes |= line_name(out, view, "reference", COL_ASSEMBLY_NAME, other);
	}
	return notes;
}

static spell_notes write_definition(struct buffer *out, const struct view *view, const char *key,
                                    uint32_t definition)
{
	if (definition >= metadata_count(view->metadata, SECTION_TYPES))
		return NOTE_BAD_RANGE;
	return line_member(out, view, key, MEMBER_TYPE, definition, NULL);
}

static spell_notes write_forwarders(struct buffer *out, const struct view *view, uint32_t image)
{
	struct range rows;
	spell_notes notes =
		metadata_range(view->metadata, COL_IMAGE_EXPORTED_START, COL_IMAGE_EXPORTED_COUNT,
	                       image, SECTION_EXPORTED_TYPES, &rows)
			? 0
			: NOTE_BAD_RANGE;

	for (uint32_t i = 0; i < rows.count; i++) {
		uint32_t definition =
			metadata_cell(view->metadata, COL_EXPORTED_DEFINITION, rows.first + i);
		/* NONE means that the type was stripped from the assembly that it is forwarded
		 * to. */
		if (definition != NONE)
			notes |= write_definition(out, view, "forwards", definition);
	}
	return notes;
}

static spell_notes write_start_up(struct buffer *out, const struct view *view, uint32_t image)
{
	const struct game *game = view->game;
	const struct array *eager = game_module_array(game, image, MODULE_EAGER_TYPES);
	uint32_t entry = metadata_cell(view->metadata, COL_IMAGE_ENTRY_POINT, image);
	struct range rows;
	spell_notes notes = metadata_range(view->metadata, COL_IMAGE_EAGER_START,
	                                   COL_IMAGE_EAGER_COUNT, image, SECTION_EAGER_TYPES, &rows)
	                            ? 0
	                            : NOTE_BAD_RANGE;

	if (entry < metadata_count(view->metadata, SECTION_METHODS))
		notes |= line_member(out, view, "entry-point", MEMBER_METHOD, entry, NULL);
	else if (entry != NONE)
		notes |= NOTE_BAD_RANGE;
	line_address(out, view, "module-initializer",
	             function_of_pointer(
			     game, game_module_array(game, image, MODULE_INITIALIZER)->va, NULL)
	                     .va);
	for (uint32_t i = 0; i < eager->count; i++)
		notes |= write_definition(out, view, "eager-static-constructor",
		                          (uint32_t)array_at(eager, i));
	for (uint32_t i = 0; i < rows.count; i++)
		notes |= write_definition(
			out, view, "eager-static-constructor",
			metadata_cell(view->metadata, COL_EAGER_DEFINITION, rows.first + i));
	return notes;
}

void assembly_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	uint32_t assembly = metadata_cell(view->metadata, COL_IMAGE_ASSEMBLY, row);
	size_t start = out->size;
	spell_notes notes = write_identity(out, view, assembly);

	notes |= line_name(out, view, "image", COL_IMAGE_NAME, row);
	line_token(out, view, "token", metadata_cell(view->metadata, COL_ASSEMBLY_TOKEN, assembly));
	notes |= write_references(out, view, assembly);
	notes |= attribute_lines_of_image(out, view, row);
	notes |= write_start_up(out, view, row);
	notes |= write_forwarders(out, view, row);
	notes |= members_are_cut(view->metadata, MEMBER_TYPE, row) ? NOTE_BAD_RANGE : 0;
	if (view->game->registration.modules && !view->game->registration.modules[row].va)
		line_error(out, "the binary has no module of this name");
	lines_finish(out, view, start, notes);
}
