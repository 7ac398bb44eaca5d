/* il2cpp.h: the runtime's structures, the managed types, their arrays, then the method records. */
#include "export/dumper/header/header.h"

#include "export/dumper/quoting.h"
#include "export/export.h"
#include "game/types/definition.h"
#include "game/types/vtable.h"

enum {
	TYPES_PER_CHUNK = 128,
	NODES_PER_ARRAY_CHUNK = 4096,
	/* 65,535 larger items would not fit in a 32-bit address space. */
	LARGEST_REPEATED_ITEM = 1 << 14,
};

/* Writes `before`, the name of the structure's type, and `after`. */
static inline void write_named(struct buffer *out, const char *before, struct span name,
                               const char *after)
{
	buffer_text(out, before);
	buffer_span(out, name);
	buffer_text(out, after);
}

/* A slot of an abstract method is empty, so the class that declares the method names it. */
static uint32_t method_in_slot(const struct c_type_resolver *resolver, uint32_t node, uint32_t row,
                               uint32_t slot)
{
	const struct game *game = resolver->view->game;
	const struct struct_node *nodes = resolver->table->nodes.items;
	struct spec spec;

	vtable_method(game, row, &spec);
	for (unsigned depth = 0; spec.method == NONE && node != NONE && depth < LIMIT_TYPE_DEPTH;
	     depth++, node = nodes[node].parent)
		spec.method = vtable_declared(game, nodes[node].definition, slot);
	return spec.method;
}

static void write_slots(struct header *header, uint32_t node, struct range rows)
{
	const struct metadata *metadata = header->resolver.view->metadata;
	struct span entry = span_of(runtime_vtable_entry(header->runtime));
	struct buffer *out = header->out;

	for (uint32_t slot = 0; slot < rows.count; slot++) {
		uint32_t method = method_in_slot(&header->resolver, node, rows.first + slot, slot);
		write_named(out, "\t", entry, "_");
		buffer_uint(out, slot);
		buffer_char(out, '_');
		quoting_write_identifier(
			out, method == NONE ? span_of("unknown")
					    : member_name(metadata, MEMBER_METHOD, method));
		buffer_text(out, ";\n");
	}
}

static bool write_vtable(struct header *header, uint32_t node, struct span name)
{
	uint32_t definition = header->resolver.table->nodes.items[node].definition;
	struct written_slots *last = &header->vtables[definition % ARRAY_SIZE(header->vtables)];
	struct buffer *out = header->out;
	struct range rows;

	vtable_rows(header->resolver.view->game, definition, &rows);
	if (!rows.count)
		return false;
	write_named(out, "struct ", name, "_VTable {\n");
	size_t start = out->size;
	if (last->definition != definition || !last->text.count)
		write_slots(header, definition, rows);
	else if (buffer_grow(out, last->text.count))
		buffer_span(out, span_first(buffer_since(out, last->text.first), last->text.count));
	*last = (struct written_slots){ definition,
		                        { (uint32_t)start, (uint32_t)(out->size - start) } };
	buffer_text(out, "};\n");
	return true;
}

static bool write_type_rgctx(struct header *header, uint32_t node, struct span name)
{
	struct buffer *out = header->out;
	size_t start = out->size;

	if (node != header->resolver.table->nodes.items[node].definition)
		return false;
	write_named(out, "struct ", name, "_RGCTXs {\n");
	size_t opened = out->size;
	header_write_rgctx(header, out, MEMBER_TYPE, node);
	if (out->size == opened) {
		out->size = start;
		return false;
	}
	buffer_text(out, "};\n");
	return true;
}

static void write_type(struct header *header, uint32_t node)
{
	const struct struct_node *self = &header->resolver.table->nodes.items[node];
	struct span name = struct_name(header->resolver.table, node);
	struct buffer *out = header->out;

	header_write_fields(header, node, false);
	bool has_rgctx = write_type_rgctx(header, node, name);
	bool has_vtable = write_vtable(header, node, name);

	write_named(out, "struct ", name, "_c {\n\tIl2CppClass_1 _1;\n");
	if (self->has_statics)
		write_named(out, "\tstruct ", name, "_StaticFields* static_fields;\n");
	else
		buffer_text(out, "\tvoid* static_fields;\n");
	if (has_rgctx)
		write_named(out, "\t", name, "_RGCTXs* rgctx_data;\n");
	else
		buffer_text(out, "\tIl2CppRGCTXData* rgctx_data;\n");
	buffer_text(out, "\tIl2CppClass_2 _2;\n");
	if (runtime_has_inline_vtable(header->runtime) && has_vtable)
		write_named(out, "\t", name, "_VTable vtable;\n");
	else if (runtime_has_inline_vtable(header->runtime))
		buffer_text(out, "\tVirtualInvokeData vtable[32];\n");

	write_named(out, "};\nstruct ", name, "_o {\n");
	if (!definition_is_value(header->resolver.view->game, self->definition))
		write_named(out, "\t", name, "_c *klass;\n\tvoid *monitor;\n");
	write_named(out, "\t", name, "_Fields fields;\n};\n");
}

static void write_types(struct header *header, uint32_t chunk)
{
	const struct struct_table *table = header->resolver.table;
	struct range rows = document_rows((uint32_t)table->order.count, TYPES_PER_CHUNK, chunk);

	if (!chunk)
		runtime_write(header->out, header->runtime);
	if (!header->resolver.view->game->binary)
		buffer_text(header->out, "// The game's own types need its binary.\n");
	for (uint32_t i = 0; i < rows.count && !header->out->failed; i++) {
		uint32_t entry = table->order.items[rows.first + i];
		if (entry & 1)
			header_write_fields(header, entry >> 1, true);
		else
			write_type(header, entry >> 1);
	}
}

static void write_arrays(struct header *header, uint32_t chunk)
{
	const struct struct_table *table = header->resolver.table;
	struct range rows =
		document_rows((uint32_t)table->nodes.count, NODES_PER_ARRAY_CHUNK, chunk);
	struct buffer *out = header->out;

	for (uint32_t node = rows.first; node < rows.first + rows.count; node++) {
		struct c_type element = table->nodes.items[node].element;
		if (table->nodes.items[node].definition != NONE)
			continue;
		write_named(out, "struct ", struct_name(table, node), " {\n");
		runtime_write_array_start(out, header->runtime);
		buffer_char(out, '\t');
		c_type_write(out, table, element, false);
		bool is_large = struct_fields_extent(&header->resolver, element).size >
		                LARGEST_REPEATED_ITEM;
		buffer_text(out, is_large ? " m_Items[1];\n};\n" : " m_Items[65535];\n};\n");
	}
}

static uint32_t type_chunks(const struct struct_table *table)
{
	return document_chunks((uint32_t)table->order.count, TYPES_PER_CHUNK);
}

static uint32_t array_chunks(const struct struct_table *table)
{
	return document_chunks((uint32_t)table->nodes.count, NODES_PER_ARRAY_CHUNK);
}

static uint32_t count_chunks(const struct view *view, uint32_t argument)
{
	const struct struct_table *table = struct_table_of(view);

	(void)argument;
	return table ? type_chunks(table) + array_chunks(table) + walk_chunk_count(view) : 1;
}

static void render_chunk(struct buffer *out, const struct view *view, uint32_t argument,
                         uint32_t chunk)
{
	struct header header = { .out = out, .runtime = runtime_of(view->game) };

	(void)argument;
	if (!resolver_init(&header.resolver, view, out))
		return;
	uint32_t first_array = type_chunks(header.resolver.table);
	uint32_t first_method = first_array + array_chunks(header.resolver.table);
	c_names_init(&header.names, view);
	if (chunk < first_array)
		write_types(&header, chunk);
	else if (chunk < first_method)
		write_arrays(&header, chunk - first_array);
	else
		header_write_methods(&header, chunk - first_method);
	c_names_deinit(&header.names);
	vector_deinit(&header.fields.members);
}

const struct document header_document = { "il2cpp.h", 0, count_chunks, render_chunk };
