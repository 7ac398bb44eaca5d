/* dump.cs: the list of images, then each type's declaration. */
#include "export/dumper/dump/dump.h"

#include "export/dumper/quoting.h"
#include "export/export.h"
#include "game/types/definition.h"

static void write_images(struct dump *dump)
{
	const struct metadata *metadata = dump->view->metadata;

	for (uint32_t image = 0; image < metadata_count(metadata, SECTION_IMAGES); image++) {
		buffer_text(dump->out, "// Image ");
		buffer_uint(dump->out, image);
		buffer_text(dump->out, ": ");
		dump_name(dump, COL_IMAGE_NAME, image);
		buffer_text(dump->out, " - ");
		buffer_int(dump->out,
		           (int32_t)metadata_cell(metadata, COL_IMAGE_TYPE_START, image));
		dump_end_line(dump);
	}
}

static void write_bases(struct dump *dump, uint32_t definition)
{
	const struct game *game = dump->view->game;
	const char *separator = " : ";
	struct type parent;
	struct range interfaces;

	if (!definition_is_value(game, definition) &&
	    definition_parent(game, definition, &parent) && parent.code != TYPE_OBJECT) {
		buffer_text(dump->out, separator);
		dump_type(dump, parent);
		separator = ", ";
	}
	if (!definition_interfaces(game, definition, &interfaces))
		dump->notes |= NOTE_BAD_RANGE;
	for (uint32_t i = 0; i < interfaces.count; i++, separator = ", ") {
		buffer_text(dump->out, separator);
		dump_type(dump,
		          type_required(game, metadata_cell(game->metadata, COL_INTERFACE_TYPE,
		                                            interfaces.first + i)));
	}
}

/* The format knows neither `delegate` nor `private protected`. */
static void write_keywords(struct buffer *out, uint32_t flags, enum definition_kind kind)
{
	static const char *const access[] = {
		"internal ",  "public ",   "public ",   "private ",
		"protected ", "internal ", "internal ", "protected internal ",
	};

	kind = kind == DEFINITION_DELEGATE ? DEFINITION_CLASS : kind;
	buffer_text(out, access[flags & ACCESS_MASK]);
	if ((flags & TYPE_FLAG_ABSTRACT) && kind != DEFINITION_INTERFACE)
		buffer_text(out, flags & TYPE_FLAG_SEALED ? "static " : "abstract ");
	else if ((flags & TYPE_FLAG_SEALED) && kind == DEFINITION_CLASS)
		buffer_text(out, "sealed ");
	buffer_text(out, definition_kind_name(kind));
	buffer_char(out, ' ');
}

static void write_declaration(struct dump *dump, uint32_t definition)
{
	const struct view *view = dump->view;
	uint32_t flags = metadata_cell(view->metadata, COL_TYPE_FLAGS, definition);
	struct buffer *out = dump->out;

	buffer_text(out, "\n// Namespace: ");
	dump_name(dump, COL_TYPE_NAMESPACE, definition);
	dump_end_line(dump);
	dump_attributes(dump, MEMBER_TYPE, definition);
	if (flags & TYPE_FLAG_SERIALIZABLE)
		buffer_text(out, "[Serializable]\n");
	write_keywords(out, flags, definition_kind(view->game, definition));
	size_t start = out->size;
	dump->notes |= spell_definition(out, view, definition, NULL, SPELL_SHORT);
	quoting_guard_names(out, start);
	write_bases(dump, definition);
	buffer_text(out, " // TypeDefIndex: ");
	buffer_uint(out, definition);
	for (enum member_kind member = 0; member < MEMBER_TYPE; member++)
		if (members_are_cut(view->metadata, member, definition))
			dump->notes |= NOTE_BAD_RANGE;
	dump_end_line(dump);
}

static void write_section(struct dump *dump, uint32_t definition, enum member_kind kind,
                          const char *heading, void (*write)(struct dump *, uint32_t row))
{
	const struct metadata *metadata = dump->view->metadata;
	uint32_t count = member_count(metadata, kind, definition);

	if (count)
		buffer_text(dump->out, heading);
	for (uint32_t i = 0; i < count && !dump->out->failed; i++)
		write(dump, member_at(metadata, kind, definition, i));
}

static void open_type(struct dump *dump, uint32_t definition)
{
	write_declaration(dump, definition);
	buffer_char(dump->out, '{');
	write_section(dump, definition, MEMBER_FIELD, "\n\t// Fields\n", dump_field);
	write_section(dump, definition, MEMBER_PROPERTY, "\n\t// Properties\n", dump_property);
	if (member_count(dump->view->metadata, MEMBER_METHOD, definition))
		buffer_text(dump->out, "\n\t// Methods\n");
}

static uint32_t count_chunks(const struct view *view, uint32_t argument)
{
	(void)argument;
	return walk_chunk_count(view);
}

static void render_chunk(struct buffer *out, const struct view *view, uint32_t argument,
                         uint32_t chunk)
{
	struct dump dump = { .out = out, .view = view };
	struct walker walker = walker_of_chunk(view, chunk);

	(void)argument;
	if (!chunk)
		write_images(&dump);
	for (struct step step; !out->failed && walker_next(&walker, &step);) {
		if (step.kind == STEP_OPEN)
			open_type(&dump, step.definition);
		else if (step.kind == STEP_CLOSE)
			buffer_text(out, "}\n");
		else if (step.starts)
			dump_method(&dump, step.method);
		if (step.instances.count)
			dump_instances(&dump, walker.walk, &step);
	}
}

const struct document dump_cs_document = { "dump.cs", 0, count_chunks, render_chunk };
