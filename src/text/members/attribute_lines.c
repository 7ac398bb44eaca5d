#include "text/members/attribute_lines.h"

#include "text/csharp/attribute_text.h"
#include "text/lines.h"
#include "text/spelling/identifier.h"

/* `ending` closes each line. */
static spell_notes write_lines(struct buffer *out, const struct view *view,
                               struct attributes attributes, const char *target, const char *ending)
{
	if (attributes.row == NONE && !attributes.damaged)
		return 0;
	struct attribute_format format = { "attribute: ", target, ending, false };
	spell_notes notes = attribute_text_write_all(out, view, &attributes, &format);
	uint64_t generator = view->stable ? 0 : attributes_generator(view->game, &attributes).va;

	if (generator) {
		line_begin(out, "attribute-generator");
		buffer_hex(out, generator);
		buffer_text(out, ending);
	}
	return notes;
}

static spell_notes write_parameter(struct buffer *out, const struct view *view, uint32_t method,
                                   const struct parameters *parameters, uint32_t position)
{
	struct attributes attributes =
		attributes_of_parameter(view->game, method, parameters, position);

	if (attributes.row == NONE)
		return 0;
	BUFFER_LOCAL(ending, 128);
	struct span name;
	buffer_char(&ending, ' ');
	if (parameters_name(view->metadata, parameters, position, &name) && name.size) {
		identifier_write(&ending, view, name);
	} else {
		buffer_char(&ending, '#');
		buffer_uint(&ending, position);
	}
	line_end(&ending);
	return write_lines(out, view, attributes, "param: ", buffer_cstring(&ending));
}

spell_notes attribute_lines_of_member(struct buffer *out, const struct view *view,
                                      enum member_kind kind, uint32_t row)
{
	const char *flag = attribute_text_of_flags(view->game, kind, row);

	if (flag) {
		buffer_text(out, "attribute: [");
		buffer_text(out, flag);
		buffer_text(out, "]\n");
	}
	spell_notes notes =
		write_lines(out, view, attributes_of_member(view->game, kind, row), "", "\n");
	if (kind != MEMBER_METHOD)
		return notes;
	struct parameters parameters = parameters_of(view->metadata, row);
	notes |= write_lines(out, view, attributes_of_result(view->game, row), "return: ", "\n");
	for (uint32_t i = 0; i < parameters.count && !out->failed; i++)
		notes |= write_parameter(out, view, row, &parameters, i);
	return notes;
}

spell_notes attribute_lines_of_image(struct buffer *out, const struct view *view, uint32_t image)
{
	spell_notes notes = write_lines(out, view, attributes_of_assembly(view->game, image),
	                                "assembly: ", "\n");

	return notes |
	       write_lines(out, view, attributes_of_module(view->game, image), "module: ", "\n");
}
