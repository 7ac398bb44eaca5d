#include "text/csharp/source_writer.h"

#include "code/functions/owners.h"
#include "text/csharp/attribute_text.h"

static const char *indentation(const struct source_writer *source)
{
	static const char spaces[] = "                                        ";

	return spaces + strlen(spaces) - MINIMUM(4 * (size_t)source->depth, strlen(spaces));
}

void source_begin(struct source_writer *source, const char *text)
{
	buffer_text(source->out, indentation(source));
	buffer_text(source->out, text);
}

void source_comment(struct source_writer *source, const char *text)
{
	buffer_text(source->out, source->in_comment ? ", " : " // ");
	buffer_text(source->out, text);
	source->in_comment = true;
}

void source_end(struct source_writer *source, spell_notes notes)
{
	if (notes & NOTE_INFERRED)
		source_comment(source, "inferred type");
	buffer_char(source->out, '\n');
	source->in_comment = false;
	source->notes |= notes;
}

void source_open(struct source_writer *source)
{
	source_begin(source, "{\n");
	source->depth++;
}

void source_close(struct source_writer *source)
{
	source->depth--;
	source_begin(source, "}\n");
}

void source_attributes(struct source_writer *source, struct attributes attributes,
                       const char *target)
{
	const struct view *view = source->view;
	struct attribute_format format = { indentation(source), target, "\n", true };
	size_t start = source->out->size;
	spell_notes notes = attribute_text_write_all(source->out, view, &attributes, &format);
	uint64_t generator = view->stable ? 0 : attributes_generator(view->game, &attributes).va;

	source->notes |= notes;
	if (source->out->size != start) {
		source->out->size--; /* the comment goes on the last line */
		if (generator)
			source_comment(source, "generator ");
	} else if (generator && !attributes.count) {
		source_begin(source, "// attributes of unknown types, generator ");
	} else {
		return;
	}
	if (generator)
		buffer_hex(source->out, generator);
	source_end(source, notes);
}

void source_member_attributes(struct source_writer *source, enum member_kind kind, uint32_t row)
{
	const struct game *game = source->view->game;
	const char *flag = attribute_text_of_flags(game, kind, row);

	if (flag) {
		source_begin(source, "[");
		buffer_text(source->out, flag);
		buffer_text(source->out, "]\n");
	}
	source_attributes(source, attributes_of_member(game, kind, row), "");
	if (kind == MEMBER_METHOD)
		source_attributes(source, attributes_of_result(game, row), "return: ");
}

static void comment_on_function(struct source_writer *source, struct function function)
{
	const struct game *game = source->view->game;

	source_comment(source, "va ");
	buffer_hex(source->out, function.va);
	if (!game_is_wasm(game)) {
		source_comment(source, "rva ");
		buffer_hex(source->out, function.va - game->binary->base);
	} else if (function.key != NONE) {
		source_comment(source, "function ");
		buffer_uint(source->out, function.key);
	}
	uint32_t sharing = owners_find(game, function.key).count;

	if (sharing > 1) {
		source_comment(source, "shared ");
		buffer_uint(source->out, sharing);
	}
}

void source_comment_on_code(struct source_writer *source, uint32_t method)
{
	const struct view *view = source->view;
	struct function function = function_of_method(view->game, method);
	uint32_t slot = metadata_cell(view->metadata, COL_METHOD_SLOT, method);
	uint32_t instances = function.va ? 0 : instances_of_method(view->game, method).count;

	if (function.va && !view->stable)
		comment_on_function(source, function);
	if (instances && !view->stable) {
		source_comment(source, "instances ");
		buffer_uint(source->out, instances);
	}
	if (slot != NONE) {
		source_comment(source, "slot ");
		buffer_uint(source->out, slot);
	}
}

static bool has_comment_mark(struct span text)
{
	for (size_t star; (star = span_find_byte(text, '*')) != SIZE_MAX;
	     text = span_from(text, star + 1))
		if (span_uint(text, star - 1, 1) == '/' || span_uint(text, star + 1, 1) == '/')
			return true;
	return false;
}

void source_escape_comment_marks(struct buffer *out, size_t start)
{
	struct span text = buffer_since(out, start);

	if (!has_comment_mark(text))
		return;
	BUFFER_LOCAL(copy, 1024);
	buffer_span(&copy, text);
	out->size = start;
	out->failed |= copy.failed;
	text = buffer_since(&copy, 0);
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] == '/' &&
		    (span_uint(text, i + 1, 1) == '*' || span_uint(text, i - 1, 1) == '*'))
			buffer_text(out, "\\u002f");
		else
			buffer_char(out, (char)text.data[i]);
	}
}

void source_end_without_body(struct source_writer *source, uint32_t method, spell_notes notes)
{
	buffer_char(source->out, ';');
	source_comment_on_code(source, method);
	source_end(source, notes);
}
