#include "text/members/interop.h"

#include "base/escape.h"
#include "code/interop_names.h"
#include "game/interop/callback.h"
#include "text/csharp/attribute_text.h"
#include "text/lines.h"
#include "text/spelling/icall_name.h"

enum {
	METHODS_PER_CHUNK = 8192 /* few of them give a row */
};

static bool is_pinvoke(const struct view *view, uint32_t method)
{
	return metadata_cell(view->metadata, COL_METHOD_FLAGS, method) & METHOD_PINVOKE;
}

static bool is_icall(const struct view *view, uint32_t method)
{
	return metadata_cell(view->metadata, COL_METHOD_IMPL_FLAGS, method) &
	       METHOD_IMPL_INTERNAL_CALL;
}

static void write_or(struct buffer *out, const struct buffer *name, char unknown)
{
	if (name->size)
		escape_name(out, buffer_since(name, 0));
	else
		buffer_char(out, unknown);
	out->failed |= name->failed;
}

/* The library and the entry, which only the method's code holds. */
static void write_import(struct buffer *out, const struct view *view, uint32_t method,
                         char separator, char unknown)
{
	BUFFER_LOCAL(library, 128);
	BUFFER_LOCAL(entry, 128);

	interop_names_read_import(view->game, method, &library, &entry);
	write_or(out, &library, unknown);
	buffer_char(out, separator);
	write_or(out, &entry, unknown);
}

static void write_icall_name(struct buffer *out, const struct view *view, uint32_t method)
{
	struct span name;

	if (interop_names_read_icall(view->game, method, &name))
		escape_name(out, name);
	else
		icall_name_write(out, view, method);
}

static spell_notes write_callback_lines(struct buffer *out, const struct view *view,
                                        uint32_t method)
{
	const struct game *game = view->game;
	uint32_t count = callback_count(game, method);
	spell_notes notes = 0;

	if (callback_is_marked(game, method))
		line_address_or_true(out, view, "callback", 0);
	for (uint32_t i = 0; i < count; i++) {
		uint64_t va = callback_function(game, callback_at(game, method, i).wrapper).va;
		if (game->registration.code_va && !va)
			notes |= NOTE_BAD_POINTER;
		line_address_or_true(out, view, "callback", va);
	}
	return notes;
}

spell_notes interop_write_lines(struct buffer *out, const struct view *view, uint32_t method)
{
	if (is_pinvoke(view, method)) {
		line_begin(out, "import");
		write_import(out, view, method, ' ', '?');
		line_end(out);
	}
	if (is_icall(view, method)) {
		line_begin(out, "icall");
		write_icall_name(out, view, method);
		line_end(out);
	}
	return write_callback_lines(out, view, method);
}

/* image, token, method. False, having written nothing, for a method that is not in the tree. */
static bool begin_row(struct buffer *out, const struct view *view, uint32_t method,
                      const struct type_context *context)
{
	if (member_image(view->metadata, MEMBER_METHOD, method) == NONE)
		return false;
	cells_identity(out, view, MEMBER_METHOD, method);
	cell_member(out, view, MEMBER_METHOD, method, context);
	return true;
}

static void end_row(struct buffer *out, const struct view *view, uint32_t method, uint64_t va)
{
	cell_address(out, view, va);
	cell_path(out, view, MEMBER_METHOD, method);
	cells_end_row(out);
}

static void write_pinvoke(struct buffer *out, const struct view *view, uint32_t method)
{
	if (!is_pinvoke(view, method) || !begin_row(out, view, method, NULL))
		return;
	write_import(out, view, method, '\t', '-');
	buffer_char(out, '\t');
	end_row(out, view, method, function_of_method(view->game, method).va);
}

const struct index_table pinvokes_table = {
	"pinvokes.tsv",     "image\ttoken\tmethod\tlibrary\tentry\tva\tpath",
	index_method_count, write_pinvoke,
	METHODS_PER_CHUNK,
};

static void write_icall(struct buffer *out, const struct view *view, uint32_t method)
{
	if (!is_icall(view, method) || !begin_row(out, view, method, NULL))
		return;
	write_icall_name(out, view, method);
	buffer_char(out, '\t');
	end_row(out, view, method, function_of_method(view->game, method).va);
}

const struct index_table icalls_table = {
	"icalls.tsv",      "image\ttoken\tmethod\tname\tva\tpath", index_method_count, write_icall,
	METHODS_PER_CHUNK,
};

static void write_callback(struct buffer *out, const struct view *view, uint32_t method,
                           struct callback callback)
{
	const struct game *game = view->game;
	struct spec spec =
		callback.spec == NONE ? (struct spec){ 0 } : spec_at(game, callback.spec);

	if (!begin_row(out, view, method, &spec.context))
		return;
	struct attributes attributes = attributes_of_member(game, MEMBER_METHOD, method);
	uint32_t position = callback_attribute(game, &attributes);
	size_t start = out->size;
	if (position != NONE)
		attribute_text_write(out, view, &attributes, position);
	cell_end(out, start);
	end_row(out, view, method, callback_function(game, callback.wrapper).va);
}

static void write_callbacks(struct buffer *out, const struct view *view, uint32_t method)
{
	uint32_t count = callback_count(view->game, method);

	if (callback_is_marked(view->game, method))
		write_callback(out, view, method, (struct callback){ NONE, NONE });
	for (uint32_t i = 0; i < count; i++)
		write_callback(out, view, method, callback_at(view->game, method, i));
}

const struct index_table callbacks_table = {
	"callbacks.tsv",    "image\ttoken\tmethod\tattribute\twrapper\tpath",
	index_method_count, write_callbacks,
	METHODS_PER_CHUNK,
};
