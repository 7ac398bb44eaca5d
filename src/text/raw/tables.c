/* The folder, and its tables that describe the others. */
#include "text/raw/tables.h"

#include "game/registration/structure.h"
#include "game/runtime/usage_slots.h"

#include <stdio.h>

bool raw_tables_offer(uint32_t *position, const char *name, const struct document *document,
                      struct document *ret)
{
	if ((*position)--)
		return false;
	*ret = *document;
	snprintf(ret->name, sizeof(ret->name), "%s.tsv", name);
	return true;
}

static uint32_t one_chunk(const struct view *view, uint32_t argument)
{
	(void)view, (void)argument;
	return 1;
}

static void render_header(struct buffer *out, const struct view *view, uint32_t argument,
                          uint32_t chunk)
{
	(void)argument, (void)chunk;
	buffer_text(out, "section\toffset\tsize\trows\trowSize\n");
	for (enum section section = 0; section < SECTION_COUNT; section++) {
		const struct table *table = &view->metadata->tables[section];
		bool has_rows = section_layouts[section].columns;
		if (!table->present)
			continue;
		cell_word(out, section_layouts[section].name);
		cell_address(out, view,
		             table->bytes.size ? table->bytes.data - view->metadata->file.data : 0);
		raw_cell_int(out, (int64_t)table->bytes.size);
		cell_uint(out, has_rows ? table->count : NONE);
		cell_uint(out, has_rows ? table->stride : NONE);
		cells_end_row(out);
	}
}

static void write_members(struct buffer *out, const struct view *view, const char *structure,
                          const struct structure_layout *layout)
{
	for (const struct member_layout *member = layout->members;
	     member < layout->members + layout->count; member++) {
		const struct array *array = game_array(view->game, member->array);
		if (!structure_has(member, view->game->version))
			continue;
		cell_word(out, structure);
		cell_word(out, member->name);
		cell_address(out, view, array->va);
		cell_uint(out, array->count);
		cell_uint(out, array->stride ? array->stride : NONE);
		cells_end_row(out);
	}
}

static void render_registrations(struct buffer *out, const struct view *view, uint32_t argument,
                                 uint32_t chunk)
{
	(void)argument, (void)chunk;
	buffer_text(out, "registration\tarray\tva\trows\trowSize\n");
	write_members(out, view, "code", &code_registration_layout);
	write_members(out, view, "metadata", &metadata_registration_layout);
}

static uint32_t count_slot_chunks(const struct view *view, uint32_t argument)
{
	(void)argument;
	return document_chunks((uint32_t)usage_slots_count(view->game), RAW_ROWS_PER_CHUNK);
}

static void render_slots(struct buffer *out, const struct view *view, uint32_t argument,
                         uint32_t chunk)
{
	struct range rows =
		document_rows((uint32_t)usage_slots_count(view->game), RAW_ROWS_PER_CHUNK, chunk);

	(void)argument;
	if (!chunk)
		buffer_text(out, "va\tkind\tindex\n");
	for (uint32_t i = 0; i < rows.count; i++) {
		struct usage_slot slot = usage_slots_at(view->game, rows.first + i);
		raw_cell_hex(out, slot.va);
		raw_derived_columns_write_reference(out, slot.reference);
		cells_end_row(out);
	}
}

bool raw_tables_document(const struct view *view, uint32_t position, struct document *ret)
{
	static const struct document header = { .chunk_count = one_chunk, .render = render_header };
	static const struct document registrations = { .chunk_count = one_chunk,
		                                       .render = render_registrations };
	static const struct document slots = { .chunk_count = count_slot_chunks,
		                               .render = render_slots };

	if (raw_tables_offer(&position, "header", &header, ret) ||
	    raw_sections_find(view, &position, ret))
		return true;
	return view->game->binary &&
	       (raw_tables_offer(&position, "registrations", &registrations, ret) ||
	        raw_arrays_find(view, &position, ret) ||
	        raw_tables_offer(&position, "usageSlots", &slots, ret));
}
