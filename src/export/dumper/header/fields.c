#include "export/dumper/header/header.h"
#include "game/types/definition.h"

static void write_padding(struct buffer *out, const char *indent, size_t number, uint32_t size)
{
	buffer_text(out, indent);
	buffer_text(out, "uint8_t " C_NAMES_PADDING);
	buffer_uint(out, number);
	buffer_char(out, '[');
	buffer_uint(out, size);
	buffer_text(out, "];\n");
}

static void write_member(struct header *header, const char *indent,
                         const struct struct_member *member)
{
	const struct metadata *metadata = header->resolver.view->metadata;
	struct buffer *out = header->out;

	buffer_text(out, indent);
	c_type_write(out, header->resolver.table, member->type, true);
	buffer_char(out, ' ');
	c_names_write_unique(out, &header->names, member_name(metadata, MEMBER_FIELD, member->row),
	                     member_position(metadata, MEMBER_FIELD, member->row));
	buffer_text(out, ";\n");
}

static void write_in_sequence(struct header *header, uint32_t end, bool fills)
{
	const struct struct_fields *fields = &header->fields;

	for (size_t i = 0; i < fields->members.count; i++) {
		const struct struct_member *member = &fields->members.items[i];
		if (struct_fields_natural(fields, member, end) < member->offset)
			write_padding(header->out, "\t", i, member->offset - end);
		write_member(header, "\t", member);
		end = member->offset + member->extent.size;
	}
	if (fills && end < fields->size)
		write_padding(header->out, "\t", fields->members.count, fields->size - end);
}

static void write_as_union(struct header *header, uint32_t start, bool fills)
{
	const struct struct_fields *fields = &header->fields;
	struct buffer *out = header->out;

	buffer_text(out, "\tunion {\n");
	for (size_t i = 0; i < fields->members.count; i++) {
		const struct struct_member *member = &fields->members.items[i];
		if (member->offset == start) {
			write_member(header, "\t\t", member);
			continue;
		}
		buffer_text(out, "\t\tstruct {\n");
		write_padding(out, "\t\t\t", i, member->offset - start);
		write_member(header, "\t\t\t", member);
		buffer_text(out, "\t\t};\n");
	}
	if (fills)
		write_padding(out, "\t\t", fields->members.count, fields->size - start);
	buffer_text(out, "\t};\n");
}

void header_write_fields(struct header *header, uint32_t node, bool statics)
{
	const struct game *game = header->resolver.view->game;
	const struct struct_table *table = header->resolver.table;
	const struct struct_node *self = &table->nodes.items[node];
	const struct struct_fields *fields = &header->fields;
	uint32_t parent = statics ? NONE : self->parent;
	bool is_class = !statics && !definition_is_value(game, self->definition);
	struct buffer *out = header->out;

	struct_fields_collect(&header->fields, &header->resolver, node, statics);
	struct_fields_place(&header->fields, &header->resolver, node, statics);
	c_names_restart(&header->names);
	if (fields->pack) {
		buffer_text(out, "#pragma pack(push, ");
		buffer_uint(out, fields->pack);
		buffer_text(out, ")\n");
	}
	buffer_text(out, "struct ");
	if (game->binary->format == BINARY_PE && is_class && parent == NONE && !self->exact)
		buffer_text(out, header->runtime.is_64_bit ? "__declspec(align(8)) "
		                                           : "__declspec(align(4)) ");
	buffer_span(out, struct_name(table, node));
	buffer_text(out, statics ? "_StaticFields" : "_Fields");
	if (parent != NONE) {
		buffer_text(out, " : ");
		buffer_span(out, struct_name(table, parent));
		buffer_text(out, "_Fields");
	}
	buffer_text(out, " {\n");
	uint32_t start = parent == NONE ? 0 : table->nodes.items[parent].size;
	bool fills = !is_class && align_up(fields->end, fields->alignment) < fields->size;
	(fields->overlap ? write_as_union : write_in_sequence)(header, start, fills);
	buffer_text(out, fields->pack ? "};\n#pragma pack(pop)\n" : "};\n");
}
