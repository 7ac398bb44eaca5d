/* types.h: the names of all structures, then the definitions, then the static blocks. */
#include "export/export.h"
#include "export/types/block.h"
#include "text/faults.h"

enum {
	RECORDS_PER_CHUNK = 128
};

enum pass {
	PASS_NAMES,
	PASS_DEFINITIONS,
	PASS_STATICS, /* last, as a struct's statics often hold the struct itself */
	PASS_COUNT
};

static void write_preamble(const struct header_writer *writer)
{
	const struct binary *binary = writer->view->game->binary;
	struct buffer *out = writer->out;

	buffer_text(out, "/* The types of a Unity IL2CPP game");
	if (binary)
		buffer_printf(out, ", as laid out for %s (%s). */\n", binary_cpu_name(binary),
		              binary_format_name(binary));
	else
		buffer_text(out, ". Only its binary tells their layouts. */\n");
	if (writer->catalog->is_cut) {
		buffer_text(out, "/* ");
		size_t start = out->size;
		buffer_text(out, "error: too many fields; some types are only declared */\n");
		faults_add(out, start);
	}
	/* No name from a game starts like the guard. */
	buffer_text(out, "#ifndef _IL2CPPFS_TYPES_H\n#define _IL2CPPFS_TYPES_H\n\n");
	if (binary)
		buffer_printf(
			out,
			"_Static_assert(sizeof(void *) == %u, \"the game has %u-bit pointers\");\n\n",
			binary->pointer_size, 8 * binary->pointer_size);
}

static void write_names(struct buffer *out, const struct record *record)
{
	if (record->kind == RECORD_ENUM)
		return;
	writer_typedef(out, "struct ", record->name, record->name);
	for (int storage = STORAGE_STATIC; record->more_names && storage < STORAGE_CONST; storage++)
		if (record->more_names[storage])
			writer_typedef(out, "struct ", record->more_names[storage],
			               record->more_names[storage]);
}

static void write_blocks(struct header_writer *writer, const struct record *record, enum pass pass)
{
	struct layout layout;

	layout_init(&layout, writer->view->game, record->type, record->context);
	if (pass == PASS_DEFINITIONS)
		block_write(writer, record, &layout, STORAGE_INSTANCE);
	for (int storage = STORAGE_STATIC; storage < STORAGE_CONST; storage++)
		if (pass == PASS_STATICS && record->more_names[storage])
			block_write(writer, record, &layout, storage);
	layout_deinit(&layout);
}

static void write_position(struct header_writer *writer, enum pass pass, uint32_t position)
{
	const struct type_catalog *catalog = writer->catalog;

	if (pass == PASS_NAMES)
		write_names(writer->out, &catalog->records.items[position]);
	if (pass == PASS_NAMES || position >= catalog->order.count)
		return;
	const struct record *record = &catalog->records.items[catalog->order.items[position]];
	bool has_fields = record->kind == RECORD_CLASS || record->kind == RECORD_STRUCT;

	writer->defined_before = pass == PASS_STATICS ? NONE : position;
	if (has_fields && (pass == PASS_DEFINITIONS || record->more_names))
		write_blocks(writer, record, pass);
	else if (pass == PASS_DEFINITIONS && record->kind == RECORD_ENUM)
		writer_enum(writer, record);
	else if (pass == PASS_DEFINITIONS)
		writer_array(writer, record);
}

static uint32_t chunk_count(const struct view *view, uint32_t argument)
{
	const struct type_catalog *catalog = type_catalog_of(view);

	(void)argument;
	return PASS_COUNT *
	       document_chunks(catalog ? (uint32_t)catalog->records.count : 0, RECORDS_PER_CHUNK);
}

static void render(struct buffer *out, const struct view *view, uint32_t argument, uint32_t chunk)
{
	struct header_writer writer = { .out = out,
		                        .view = view,
		                        .catalog = type_catalog_of(view) };
	uint32_t chunks = chunk_count(view, argument);
	uint32_t each = chunks / PASS_COUNT;

	if (!writer.catalog)
		return;
	struct range rows = document_rows((uint32_t)writer.catalog->records.count,
	                                  RECORDS_PER_CHUNK, chunk % each);
	if (!chunk)
		write_preamble(&writer);
	c_names_init(&writer.names, view);
	for (uint32_t i = 0; i < rows.count && !out->failed; i++)
		write_position(&writer, chunk / each, rows.first + i);
	c_names_deinit(&writer.names);
	if (chunk + 1 == chunks)
		buffer_text(out, "\n#endif\n");
}

const struct document types_header_document = { "types.h", 0, chunk_count, render };
