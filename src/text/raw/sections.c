/* The sections of the metadata in tables/. */
#include "base/escape.h"
#include "text/raw/tables.h"

enum {
	HEAP_BYTES_PER_CHUNK = 1 << 16,
	HEAP_BYTES_PER_ROW = 32,
};

static void write_bytes(struct buffer *out, struct span bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		buffer_hex_lower(out, span_uint(bytes, i, 1), 2);
	buffer_char(out, '\t');
}

static void write_stored(struct buffer *out, const struct metadata *metadata,
                         const struct column_layout *column, uint32_t row)
{
	uint32_t value = metadata_cell(metadata, column->column, row);

	if (column->kind == CELL_BYTES8)
		write_bytes(out, metadata_cell_bytes(metadata, column->column, row));
	else if (column->kind == CELL_HEX || column->kind == CELL_HEX16)
		raw_cell_hex(out, value);
	else
		raw_cell_int(out, value == NONE ? -1 : (int64_t)value);
}

static void write_string(struct buffer *out, const struct metadata *metadata, enum column column,
                         uint32_t row)
{
	size_t start = out->size;
	struct span text;

	if (metadata_string(metadata, column, row, &text))
		escape_name(out, text);
	cell_end(out, start);
}

/* The columns that this version has. */
struct columns {
	const struct column_layout *items[COLUMN_COUNT];
	size_t count;
};

static void select_columns(const struct metadata *metadata, enum section section,
                           struct columns *ret)
{
	const struct section_layout *layout = &section_layouts[section];

	ret->count = 0;
	for (const struct column_layout *column = layout->columns;
	     column < layout->columns + layout->column_count; column++)
		if (version_within(metadata->version, column->first_version, column->last_version))
			ret->items[ret->count++] = column;
}

static void write_header(struct buffer *out, const struct columns *columns,
                         const struct raw_derived_columns *derived)
{
	cell_word(out, "row");
	for (size_t i = 0; i < columns->count; i++)
		cell_word(out, columns->items[i]->name);
	for (size_t i = 0; i < columns->count; i++) {
		if (columns->items[i]->kind != CELL_STRING)
			continue;
		buffer_text(out, columns->items[i]->name);
		cell_word(out, "Text");
	}
	if (derived)
		cell_word(out, derived->header);
	cells_end_row(out);
}

static uint32_t count_row_chunks(const struct view *view, uint32_t section)
{
	return document_chunks(metadata_count(view->metadata, section), RAW_ROWS_PER_CHUNK);
}

static void render_rows(struct buffer *out, const struct view *view, uint32_t section,
                        uint32_t chunk)
{
	const struct metadata *metadata = view->metadata;
	const struct raw_derived_columns *derived = raw_derived_columns_of_section(section);
	struct range rows =
		document_rows(metadata_count(metadata, section), RAW_ROWS_PER_CHUNK, chunk);
	struct columns columns;

	select_columns(metadata, section, &columns);
	if (!chunk)
		write_header(out, &columns, derived);
	for (uint32_t row = rows.first; row - rows.first < rows.count; row++) {
		cell_uint(out, row);
		for (size_t i = 0; i < columns.count; i++)
			write_stored(out, metadata, columns.items[i], row);
		for (size_t i = 0; i < columns.count; i++)
			if (columns.items[i]->kind == CELL_STRING)
				write_string(out, metadata, columns.items[i]->column, row);
		if (derived)
			derived->write(out, view, row);
		cells_end_row(out);
	}
}

static uint32_t count_heap_chunks(const struct view *view, uint32_t section)
{
	return document_chunks((uint32_t)view->metadata->tables[section].bytes.size,
	                       HEAP_BYTES_PER_CHUNK);
}

static void write_byte_rows(struct buffer *out, struct span heap, struct range part)
{
	for (uint32_t at = 0; at < part.count; at += HEAP_BYTES_PER_ROW) {
		raw_cell_int(out, part.first + at);
		write_bytes(out, span_first(span_from(heap, part.first + at), HEAP_BYTES_PER_ROW));
		cells_end_row(out);
	}
}

/* Those that start in this part of the heap. */
static void write_string_rows(struct buffer *out, struct span heap, struct range part)
{
	for (size_t at = part.first; at - part.first < part.count; at++) {
		if (at && span_uint(heap, at - 1, 1))
			continue;
		struct span text = span_first(span_from(heap, at), HEAP_BYTES_PER_CHUNK);
		text = span_first(text, span_find_byte(text, 0));
		raw_cell_int(out, (int64_t)at);
		escape_json(out, text);
		buffer_char(out, '\n');
		at += text.size;
	}
}

static void render_heap(struct buffer *out, const struct view *view, uint32_t section,
                        uint32_t chunk)
{
	struct span heap = view->metadata->tables[section].bytes;
	struct range part = document_rows((uint32_t)heap.size, HEAP_BYTES_PER_CHUNK, chunk);
	bool holds_strings = section == SECTION_STRINGS || section == SECTION_WINRT_STRINGS;

	if (!chunk)
		buffer_text(out, holds_strings ? "offset\ttext\n" : "offset\tbytes\n");
	if (holds_strings)
		write_string_rows(out, heap, part);
	else
		write_byte_rows(out, heap, part);
}

static struct document document_of(enum section section)
{
	if (section_layouts[section].columns)
		return (struct document){ "", section, count_row_chunks, render_rows };
	return (struct document){ "", section, count_heap_chunks, render_heap };
}

bool raw_sections_find(const struct view *view, uint32_t *position, struct document *ret)
{
	for (enum section section = 0; section < SECTION_COUNT; section++) {
		struct document document = document_of(section);
		if (view->metadata->tables[section].present &&
		    raw_tables_offer(position, section_layouts[section].name, &document, ret))
			return true;
	}
	return false;
}
