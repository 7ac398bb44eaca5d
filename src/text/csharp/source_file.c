/* source/<image>/<type>.cs: one type as C#. It uses only // comments. */
#include "game/types/definition.h"
#include "game/types/type_size.h"
#include "text/csharp/declaration.h"
#include "text/csharp/source_writer.h"
#include "text/files.h"
#include "text/lines.h"
#include "text/paths/names.h"

static void write_heading(struct source_writer *source, uint32_t outermost)
{
	const struct view *view = source->view;
	struct span namespace = metadata_text(view->metadata, COL_TYPE_NAMESPACE, outermost);

	source_begin(source, "// ");
	spell_name(source->out, view, COL_IMAGE_NAME,
	           member_image(view->metadata, MEMBER_TYPE, outermost));
	source_end(source, 0);
	if (!view->game->binary)
		source_begin(source, "// Without the binary, fields have no modifiers and ? is a "
		                     "type that cannot be named.\n");
	if (namespace.size) {
		source_begin(source, "namespace ");
		source->notes |= spell_name(source->out, view, COL_TYPE_NAMESPACE, outermost);
		buffer_text(source->out, ";\n");
	}
	source_end(source, 0);
}

static void open_owner(struct source_writer *source, uint32_t owner)
{
	source_begin(source, "partial ");
	buffer_text(source->out, definition_kind_name(definition_kind(source->view->game, owner)));
	buffer_char(source->out, ' ');
	declaration_write_own_name(source->out, source->view, owner);
	source_end(source, 0);
	source_open(source);
}

/* C# cannot declare the methods of a delegate, but they have addresses. */
static void write_delegate_methods(struct source_writer *source, uint32_t definition)
{
	const struct view *view = source->view;

	for (uint32_t i = 0; i < member_count(view->metadata, MEMBER_METHOD, definition); i++) {
		uint32_t method = member_at(view->metadata, MEMBER_METHOD, definition, i);
		source_begin(source, "// ");
		source->in_comment = true;
		spell_notes notes = spell_name(source->out, view, COL_METHOD_NAME, method);
		source_comment_on_code(source, method);
		source_end(source, notes);
	}
}

static void list_nested_types(struct source_writer *source, uint32_t definition, bool after_members)
{
	const struct view *view = source->view;
	struct range rows;

	metadata_range(view->metadata, COL_TYPE_NESTED_START, COL_TYPE_NESTED_COUNT, definition,
	               SECTION_NESTED_TYPES, &rows);
	if (rows.count && after_members)
		source_end(source, 0);
	size_t start = source->out->size;
	for (uint32_t i = 0; i < rows.count; i++) {
		uint32_t nested =
			metadata_cell(view->metadata, COL_NESTED_DEFINITION, rows.first + i);
		if (definition_outer(view->game, nested) != definition)
			break;
		source_begin(source, "// nested type in ");
		buffer_span(source->out, names_member(view, MEMBER_TYPE, nested));
		buffer_text(source->out, ".cs\n");
	}
	if (view->stable)
		lines_sort(source->out, start);
}

static void write_layout(struct source_writer *source, uint32_t definition)
{
	uint32_t flags = metadata_cell(source->view->metadata, COL_TYPE_FLAGS, definition);
	uint32_t packing = definition_packing(source->view->game, definition);

	if (flags & TYPE_FLAG_EXPLICIT) {
		source_begin(source, "[StructLayout(LayoutKind.Explicit)]\n");
	} else if ((flags & TYPE_FLAG_SEQUENTIAL) && packing) {
		source_begin(source, "[StructLayout(LayoutKind.Sequential, Pack = ");
		buffer_uint(source->out, packing);
		buffer_text(source->out, ")]\n");
	}
}

static void comment_on_size(struct source_writer *source, uint32_t definition)
{
	const uint32_t is_static = TYPE_FLAG_ABSTRACT | TYPE_FLAG_SEALED;
	uint32_t flags = metadata_cell(source->view->metadata, COL_TYPE_FLAGS, definition);
	struct type_sizes sizes;

	if ((flags & is_static) == is_static ||
	    !definition_sizes(source->view->game, definition, &sizes) || !sizes.instance)
		return;
	source_comment(source, "size ");
	buffer_uint(source->out, sizes.instance);
}

static void write_type(struct source_writer *source, uint32_t definition)
{
	const struct view *view = source->view;
	uint32_t invoke = definition_kind(view->game, definition) == DEFINITION_DELEGATE
	                          ? definition_find_method(view->game, definition, "Invoke")
	                          : NONE;

	write_layout(source, definition);
	source_member_attributes(source, MEMBER_TYPE, definition);
	if (invoke != NONE)
		source_attributes(source, attributes_of_result(view->game, invoke), "return: ");
	source_begin(source, "");
	spell_notes notes = declaration_write_type(source->out, view, definition, AS_SOURCE);
	if (invoke != NONE) {
		buffer_char(source->out, ';');
		source_end(source, notes);
		write_delegate_methods(source, definition);
		return;
	}
	comment_on_size(source, definition);
	source_end(source, notes);
	source_open(source);
	size_t start = source->out->size;
	source_members_write(source, definition);
	list_nested_types(source, definition, source->out->size != start);
	source_close(source);
}

static void write_errors(struct source_writer *source)
{
	BUFFER_LOCAL(errors, 512);

	errors.faults = source->out->faults;
	lines_notes(&errors, source->notes & (spell_notes)NOTES_BAD);
	for (struct span rest = buffer_since(&errors, 0); rest.size;) {
		source_begin(source, "// ");
		buffer_span(source->out, lines_take(&rest));
	}
}

void source_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	struct source_writer source = { .out = out, .view = view };
	size_t start = out->size;
	struct nesting nesting;

	if (!definition_nesting(view->game, row, &nesting))
		source.notes = spell_failure(nesting.is_too_deep);
	write_heading(&source, nesting.chain[0]);
	for (unsigned i = 0; i + 1 < nesting.depth; i++)
		open_owner(&source, nesting.chain[i]);
	write_type(&source, row);
	while (source.depth)
		source_close(&source);
	write_errors(&source);
	source_escape_comment_marks(out, start);
}
