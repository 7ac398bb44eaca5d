#include "text/body/body.h"

#include "binary/unwind/unwind.h"
#include "text/body/printer.h"
#include "text/csharp/declaration.h"

/* The code for a value type lacks what only applies to others, such as a test for null. */
static void comment_on_instance(struct printer *p, const struct managed_list *parameters)
{
	for (uint32_t i = 0; parameters && i < parameters->count; i++) {
		const struct managed_type *parameter = parameters->items[i];

		if (!managed_is_parameter(parameter) || !parameter->element ||
		    parameter->form == HELD_OBJECT || parameter->form == HELD_VARIABLE)
			continue;
		source_comment(p->source, "compiled for ");
		print_type(p, parameter);
		print_text(p, " = ");
		print_type(p, parameter->element);
	}
}

void body_print(struct source_writer *source, uint32_t method, const struct decompiled *body,
                spell_notes notes)
{
	struct printer p = printer_new(source, &body->shop);
	struct syntax comment;

	if (body->status == BODY_MADE)
		print_chained_call(&p, body, &comment);
	if (body->status == BODY_ABSENT)
		print_text(&p, " { }");
	source_comment_on_code(source, method);
	if (body->status == BODY_MADE) {
		comment_on_instance(&p, body->shop.method->owner->arguments);
		comment_on_instance(&p, body->shop.method->arguments);
		if (body->block->first && !unwind_is_readable(source->view->game->binary))
			source_comment(source, "handlers not read");
	}
	source_end(source, notes);
	if (body->status == BODY_MADE) {
		print_block(&p, body->block);
	} else if (body->status == BODY_PAST_BUDGET) {
		source_open(source);
		source_begin(source, "throw __raw_body(); // too large or too tangled to be shown: "
		                     "see its .asm file in code/\n");
		source_close(source);
	}
	printer_deinit(&p);
}

void body_write(struct source_writer *source, uint32_t method, spell_notes notes)
{
	struct decompiled body;

	decompile_method(source->view->game, method, &body);
	body_print(source, method, &body, notes);
	decompiled_deinit(&body);
}

void body_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	struct source_writer source = { .out = out, .view = view };
	size_t start = out->size;

	spell_notes notes = declaration_write(out, view, MEMBER_METHOD, row, AS_SOURCE);

	if (member_has_body(view->metadata, row))
		body_write(&source, row, notes);
	else
		source_end_without_body(&source, row, notes);
	source_escape_comment_marks(out, start);
}
