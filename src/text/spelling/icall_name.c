#include "text/spelling/icall_name.h"

#include "base/escape.h"
#include "game/types/definition.h"
#include "game/types/type_inference.h"
#include "metadata/parameters.h"

struct namer {
	struct buffer *out;
	const struct game *game;
	size_t start;
};

static bool has_room(const struct namer *namer)
{
	return !namer->out->failed && namer->out->size - namer->start <= LIMIT_SPELLING_SIZE;
}

static void write_cell(const struct namer *namer, enum column column, uint32_t row)
{
	escape_name(namer->out, metadata_text(namer->game->metadata, column, row));
}

static bool write_definition(const struct namer *namer, uint32_t definition)
{
	struct nesting nesting;
	bool is_sound = definition_nesting(namer->game, definition, &nesting) && definition != NONE;
	size_t start = namer->out->size;

	write_cell(namer, COL_TYPE_NAMESPACE, nesting.chain[0]);
	for (unsigned i = 0; i < nesting.depth && has_room(namer); i++) {
		if (namer->out->size != start)
			buffer_char(namer->out, i ? '/' : '.');
		write_cell(namer, COL_TYPE_NAME, nesting.chain[i]);
	}
	return is_sound;
}

static bool write_type(const struct namer *namer, struct type type, unsigned depth);

static bool write_arguments(const struct namer *namer, struct arguments arguments, unsigned depth)
{
	for (uint32_t i = 0; i < arguments.count; i++) {
		buffer_char(namer->out, i ? ',' : '<');
		if (!write_type(namer, arguments_type(namer->game, arguments, i), depth + 1))
			return false;
	}
	if (arguments.count)
		buffer_char(namer->out, '>');
	return !arguments.damaged;
}

/* C# compilers give each dimension of a rectangular array a lower bound of 0. */
static void write_suffix(const struct namer *namer, struct type type)
{
	if (type.code != TYPE_MULTI_ARRAY) {
		buffer_text(namer->out, type.code == TYPE_POINTER ? "*" : "[]");
		return;
	}
	buffer_text(namer->out, "[0...");
	for (unsigned i = 1; i < type_rank(namer->game, type); i++)
		buffer_text(namer->out, ",0...");
	buffer_char(namer->out, ']');
}

static bool write_type(const struct namer *namer, struct type type, unsigned depth)
{
	const struct game *game = namer->game;

	if (type.inferred || depth == LIMIT_TYPE_DEPTH || !has_room(namer))
		return false;
	if (type_inference_primitive_name(type.code)) {
		buffer_text(namer->out, "System.");
		buffer_text(namer->out, type_inference_primitive_name(type.code));
	} else if (type_is_parameter(type)) {
		write_cell(namer, COL_GENERIC_PARAMETER_NAME, (uint32_t)type.data);
	} else if (type_has_element(type)) {
		if (!write_type(namer, type_element(game, type), depth + 1))
			return false;
		write_suffix(namer, type);
	} else if (!write_definition(namer, type_definition(game, type)) ||
	           !write_arguments(namer, type_arguments(game, type), depth)) {
		return false;
	}
	if (type.byref)
		buffer_char(namer->out, '&');
	return true;
}

static bool write_parameters(const struct namer *namer, uint32_t method)
{
	const struct metadata *metadata = namer->game->metadata;
	struct parameters parameters = parameters_of(metadata, method);

	buffer_char(namer->out, '(');
	for (uint32_t i = 0; i < parameters.count; i++) {
		uint32_t index = parameters_type(metadata, &parameters, i);
		if (i)
			buffer_char(namer->out, ',');
		if (!write_type(namer, type_at_index(namer->game, index), 0))
			return false;
	}
	buffer_char(namer->out, ')');
	return !parameters.damaged;
}

void icall_name_write(struct buffer *out, const struct view *view, uint32_t method)
{
	struct namer namer = { out, view->game, out->size };

	write_definition(&namer, member_owner(view->metadata, MEMBER_METHOD, method));
	buffer_text(out, "::");
	write_cell(&namer, COL_METHOD_NAME, method);
	size_t end_of_name = out->size;
	if (!write_parameters(&namer, method))
		out->size = end_of_name;
}
