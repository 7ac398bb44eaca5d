/* The members of a type in C#: fields, events, properties, then the methods that are left. */
#include "base/escape.h"
#include "code/interop_names.h"
#include "game/members/field.h"
#include "game/members/property.h"
#include "game/types/definition.h"
#include "text/body/body.h"
#include "text/body/initialisers.h"
#include "text/csharp/declaration.h"
#include "text/csharp/source_writer.h"

struct source_members {
	struct source_writer *source;
	uint32_t definition;
	size_t start;
	struct initialisers initialisers;
	uint8_t is_accessor[(UINT16_MAX + 1) / 8]; /* a bit for each method, by position */
};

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
	initialisers_write(&members->initialisers,
	                   member_position(view->metadata, MEMBER_FIELD, row));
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

struct accessor {
	uint32_t method; /* or NONE */
	const char *word;
	struct decompiled body;
	bool is_implied; /* the compiler writes it by itself */
};

static void read_accessor(struct source_members *members, enum member_kind kind, uint32_t row,
                          enum column column, struct accessor *accessor)
{
	const struct view *view = members->source->view;
	uint32_t method = accessor->method = member_accessor(view->metadata, kind, row, column);
	uint16_t position = (uint16_t)member_position(view->metadata, MEMBER_METHOD, method);
	struct span name = member_name(view->metadata, kind, row);

	if (method == NONE)
		return;
	members->is_accessor[position / 8] |= (uint8_t)(1U << position % 8);
	if (!member_has_body(view->metadata, method))
		return;
	decompile_method(view->game, method, &accessor->body);
	if (accessor->body.status != BODY_MADE)
		return;
	if (kind == MEMBER_PROPERTY)
		accessor->is_implied = accessor_is_automatic(&accessor->body, name);
	else
		accessor->is_implied =
			accessor_is_field_like(&accessor->body, name, column == COL_EVENT_ADD);
}

static void write_accessor(struct source_writer *source, const struct accessor *accessor,
                           uint32_t main_accessor, bool is_automatic)
{
	const struct metadata *metadata = source->view->metadata;
	uint32_t method = accessor->method;

	if (method == NONE)
		return;
	write_method_attributes(source, method);
	struct parameters parameters = parameters_of(metadata, method);
	if (strcmp(accessor->word, "get") != 0 && parameters.count) /* the attributes of `value` */
		source_attributes(source,
		                  attributes_of_parameter(source->view->game, method, &parameters,
		                                          parameters.count - 1),
		                  "param: ");
	source_begin(source, declaration_accessor_access(metadata, method, main_accessor));
	buffer_text(source->out, accessor->word);
	if (is_automatic || !member_has_body(metadata, method))
		source_end_without_body(source, method, 0);
	else
		body_print(source, method, &accessor->body, 0);
}

/* C# does not declare those of a field-like event, but they have addresses. */
static void comment_on_accessor(struct source_writer *source, const struct accessor *accessor)
{
	source_begin(source, "// ");
	buffer_text(source->out, accessor->word);
	source_comment_on_code(source, accessor->method);
	source_end(source, 0);
}

/* Whether nothing is lost if it is not shown. */
static bool is_unremarkable(const struct game *game, const struct accessor *accessor)
{
	struct attributes attributes = attributes_of_member(game, MEMBER_METHOD, accessor->method);

	return accessor->is_implied &&
	       attributes.count ==
	               (attributes_find(game, &attributes, "System.Runtime.CompilerServices",
	                                "CompilerGeneratedAttribute") != NONE);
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
	const struct view *view = source->view;
	bool is_event = kind == MEMBER_EVENT;
	struct accessor pair[] = { { .word = is_event ? "add" : "get" },
		                   { .word = is_event ? "remove" : "set" } };

	read_accessor(members, kind, row, is_event ? COL_EVENT_ADD : COL_PROPERTY_GET, &pair[0]);
	read_accessor(members, kind, row, is_event ? COL_EVENT_REMOVE : COL_PROPERTY_SET, &pair[1]);
	if (!is_event)
		write_indexer_name(source, row);
	source_member_attributes(source, kind, row);
	source_begin(source, "");
	spell_notes notes = declaration_write(source->out, view, kind, row, AS_SOURCE);

	if (is_event && is_unremarkable(view->game, &pair[0]) &&
	    is_unremarkable(view->game, &pair[1])) {
		buffer_char(source->out, ';');
		source_end(source, notes);
		comment_on_accessor(source, &pair[0]);
		comment_on_accessor(source, &pair[1]);
	} else {
		source_end(source, notes);
		source_open(source);
		for (size_t i = 0; i < ARRAY_SIZE(pair); i++)
			write_accessor(source, &pair[i],
			               declaration_main_accessor(view->metadata, kind, row),
			               !is_event && pair[i].is_implied);
		source_close(source);
	}
	decompiled_deinit(&pair[0].body);
	decompiled_deinit(&pair[1].body);
}

static void write_method(struct source_members *members, uint32_t method)
{
	struct source_writer *source = members->source;
	const struct decompiled *constructor = initialisers_body(&members->initialisers, method);

	write_method_attributes(source, method);
	source_begin(source, "");
	spell_notes notes =
		declaration_write(source->out, source->view, MEMBER_METHOD, method, AS_SOURCE);

	if (!member_has_body(source->view->metadata, method))
		source_end_without_body(source, method, notes);
	else if (constructor)
		body_print(source, method, constructor, notes);
	else
		body_write(source, method, notes);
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
			write_method(members, row);
		else
			write_with_accessors(members, kind, row);
	}
}

void source_members_write(struct source_writer *source, uint32_t definition)
{
	struct source_members members = { source, definition, .start = source->out->size };

	initialisers_init(&members.initialisers, source, definition);
	write_kind(&members, MEMBER_FIELD);
	write_kind(&members, MEMBER_EVENT);
	write_kind(&members, MEMBER_PROPERTY);
	write_kind(&members, MEMBER_METHOD);
	initialisers_deinit(&members.initialisers);
}
