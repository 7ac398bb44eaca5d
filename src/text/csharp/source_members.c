/* The members of a type in C#: fields, events, properties, then the methods that are left. */
#include "base/escape.h"
#include "code/interop_names.h"
#include "game/members/field.h"
#include "game/members/property.h"
#include "game/types/definition.h"
#include "text/body/body.h"
#include "text/csharp/declaration.h"
#include "text/csharp/source_writer.h"

struct source_members {
	struct source_writer *source;
	uint32_t definition;
	size_t start;
	uint8_t is_accessor[(UINT16_MAX + 1) / 8]; /* a bit for each method, by position */
};

static bool has_body(const struct metadata *metadata, uint32_t method)
{
	return !(metadata_cell(metadata, COL_METHOD_FLAGS, method) &
	         (METHOD_ABSTRACT | METHOD_PINVOKE)) &&
	       !(metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method) &
	         METHOD_IMPL_INTERNAL_CALL);
}

static void end_method(struct source_writer *source, uint32_t method, spell_notes notes)
{
	if (has_body(source->view->metadata, method)) {
		body_write(source, method, notes);
		return;
	}
	buffer_char(source->out, ';');
	source_comment_on_code(source, method);
	source_end(source, notes);
}

static void write_field(struct source_members *members, uint32_t row)
{
	struct source_writer *source = members->source;
	const struct view *view = source->view;
	struct field field = field_at(view->game, row);
	bool in_enum =
		metadata_cell(view->metadata, COL_TYPE_BITS, members->definition) & TYPE_BIT_ENUM;
	uint32_t flags = metadata_cell(view->metadata, COL_TYPE_FLAGS, members->definition);

	if (in_enum && span_is(member_name(view->metadata, MEMBER_FIELD, row), "value__"))
		return;
	if ((flags & TYPE_FLAG_EXPLICIT) && field.storage == STORAGE_INSTANCE &&
	    field.offset != NONE && definition_is_value(view->game, members->definition)) {
		source_begin(source, "[FieldOffset(");
		buffer_uint(source->out, field.offset);
		buffer_text(source->out, ")]\n");
	}
	source_member_attributes(source, MEMBER_FIELD, row);
	source_begin(source, "");
	spell_notes notes = declaration_write(source->out, view, MEMBER_FIELD, row, AS_SOURCE);
	buffer_char(source->out, in_enum ? ',' : ';');
	if (field.storage == STORAGE_THREAD)
		source_comment(source, "thread static");
	if (field.offset != NONE) {
		source_comment(source, "offset ");
		buffer_hex(source->out, field.offset);
	}
	source_end(source, notes);
}

static void write_import(struct source_writer *source, uint32_t method)
{
	struct buffer *out = source->out;
	BUFFER_LOCAL(library, 128);
	BUFFER_LOCAL(entry, 128);

	source_begin(source, "[DllImport(");
	if (interop_names_read_import(source->view->game, method, &library, &entry))
		escape_json(out, buffer_since(&library, 0));
	else
		buffer_char(out, '?');
	if (library.size && !entry.size)
		buffer_text(out, ", EntryPoint = ?");
	if (entry.size && !span_equal(buffer_since(&entry, 0),
	                              member_name(source->view->metadata, MEMBER_METHOD, method))) {
		buffer_text(out, ", EntryPoint = ");
		escape_json(out, buffer_since(&entry, 0));
	}
	buffer_text(out, ")]\n");
	out->failed |= library.failed || entry.failed;
}

static void write_method_attributes(struct source_writer *source, uint32_t method)
{
	const struct metadata *metadata = source->view->metadata;

	if (metadata_cell(metadata, COL_METHOD_FLAGS, method) & METHOD_PINVOKE)
		write_import(source, method);
	if (metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method) & METHOD_IMPL_INTERNAL_CALL)
		source_begin(source, "[MethodImpl(MethodImplOptions.InternalCall)]\n");
	source_member_attributes(source, MEMBER_METHOD, method);
}

static void write_accessor(struct source_members *members, enum member_kind kind, uint32_t row,
                           enum column column, const char *word)
{
	struct source_writer *source = members->source;
	const struct metadata *metadata = source->view->metadata;
	uint32_t method = member_accessor(metadata, kind, row, column);
	uint16_t position = (uint16_t)member_position(metadata, MEMBER_METHOD, method);

	if (method == NONE)
		return;
	members->is_accessor[position / 8] |= (uint8_t)(1U << position % 8);
	write_method_attributes(source, method);
	struct parameters parameters = parameters_of(metadata, method);
	if (column != COL_PROPERTY_GET && parameters.count) /* the attributes of `value` */
		source_attributes(source,
		                  attributes_of_parameter(source->view->game, method, &parameters,
		                                          parameters.count - 1),
		                  "param: ");
	source_begin(source,
	             declaration_accessor_access(metadata, method,
	                                         declaration_main_accessor(metadata, kind, row)));
	buffer_text(source->out, word);
	end_method(source, method, 0);
}

/* `this` hides the name of an indexer, which is Item unless this attribute gives another. */
static void write_indexer_name(struct source_writer *source, uint32_t row)
{
	struct span name = member_name(source->view->metadata, MEMBER_PROPERTY, row);

	if (!property_at(source->view->game, row).indices.count || span_is(name, "Item") ||
	    span_find_byte(name, '.') != SIZE_MAX)
		return;
	source_begin(source, "[IndexerName(");
	escape_json(source->out, name);
	buffer_text(source->out, ")]\n");
}

static void write_with_accessors(struct source_members *members, enum member_kind kind,
                                 uint32_t row)
{
	struct source_writer *source = members->source;

	if (kind == MEMBER_PROPERTY)
		write_indexer_name(source, row);
	source_member_attributes(source, kind, row);
	source_begin(source, "");
	source_end(source, declaration_write(source->out, source->view, kind, row, AS_SOURCE));
	source_open(source);
	if (kind == MEMBER_PROPERTY) {
		write_accessor(members, kind, row, COL_PROPERTY_GET, "get");
		write_accessor(members, kind, row, COL_PROPERTY_SET, "set");
	} else {
		write_accessor(members, kind, row, COL_EVENT_ADD, "add");
		write_accessor(members, kind, row, COL_EVENT_REMOVE, "remove");
	}
	source_close(source);
}

static void write_method(struct source_writer *source, uint32_t method)
{
	const struct view *view = source->view;

	write_method_attributes(source, method);
	source_begin(source, "");
	end_method(source, method,
	           declaration_write(source->out, view, MEMBER_METHOD, method, AS_SOURCE));
}

static void write_kind(struct source_members *members, enum member_kind kind)
{
	struct source_writer *source = members->source;
	const struct metadata *metadata = source->view->metadata;
	uint32_t count = member_count(metadata, kind, members->definition);

	source->notes |= members_are_cut(metadata, kind, members->definition) ? NOTE_BAD_RANGE : 0;
	for (uint32_t i = 0; i < count && !source->out->failed; i++) {
		uint32_t row = member_at(metadata, kind, members->definition, i);
		if (kind == MEMBER_FIELD) {
			write_field(members, row);
			continue;
		}
		if (kind == MEMBER_METHOD && members->is_accessor[(uint16_t)i / 8] >> i % 8 & 1)
			continue;
		if (source->out->size != members->start)
			buffer_char(source->out, '\n');
		if (kind == MEMBER_METHOD)
			write_method(source, row);
		else
			write_with_accessors(members, kind, row);
	}
}

void source_members_write(struct source_writer *source, uint32_t definition)
{
	struct source_members members = { source, definition, source->out->size, { 0 } };

	write_kind(&members, MEMBER_FIELD);
	write_kind(&members, MEMBER_EVENT);
	write_kind(&members, MEMBER_PROPERTY);
	write_kind(&members, MEMBER_METHOD);
}
