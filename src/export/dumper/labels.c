#include "export/dumper/labels.h"

#include "base/memory.h"
#include "game/types/definition.h"

/* Longer lists are spelled each time, so that the cache stays in proportion to the input. */
enum {
	LONGEST_CACHED = 255
};

void labels_write_arguments(struct buffer *out, const struct view *view, struct arguments arguments,
                            const struct type_context *context)
{
	size_t start = out->size;

	if (!arguments.count && !arguments.damaged)
		return;
	for (uint32_t i = 0; i < arguments.count && out->size - start <= LIMIT_SPELLING_SIZE; i++) {
		buffer_text(out, i ? ", " : "<");
		spell_type(out, view, arguments_type(view->game, arguments, i), context,
		           SPELL_SHORT);
	}
	if (arguments.damaged || out->size - start > LIMIT_SPELLING_SIZE) {
		out->size = start;
		buffer_text(out, "<?");
	}
	buffer_char(out, '>');
}

static void *create_cache(const void *view)
{
	return lazy_array_create(
		game_array(((const struct view *)view)->game, ARRAY_GENERIC_INSTS)->count);
}

static struct lazy_kind cache_kind = { .create = create_cache, .destroy = lazy_array_destroy };

struct span labels_of_inst(const struct view *view, uint32_t inst, struct buffer *scratch)
{
	if (inst == NONE)
		return SPAN_EMPTY;
	struct lazy_array *cache = view_index(view, &cache_kind);
	const uint8_t *cached = lazy_array_peek(cache, inst); /* the size, then the text */
	if (cached)
		return (struct span){ cached + 1, cached[0] };

	scratch->size = 0;
	labels_write_arguments(scratch, view, arguments_at_index(view->game, inst), NULL);
	uint8_t *copy = scratch->size <= LONGEST_CACHED && !scratch->failed
	                        ? memory_resize(NULL, scratch->size + 1, 1)
	                        : NULL;
	if (copy) {
		copy[0] = (uint8_t)scratch->size;
		memcpy(copy + 1, scratch->data, scratch->size);
		lazy_array_store(cache, inst, copy);
	}
	return buffer_since(scratch, 0);
}

void labels_write_definition(struct buffer *out, const struct view *view, uint32_t definition)
{
	spell_definition(out, view, definition, NULL, SPELL_FULL);
}

static void write_namespace(struct buffer *out, const struct view *view, uint32_t definition)
{
	spell_definition_name(out, view, definition, SPELL_FULL);
	size_t end = out->size;
	spell_definition_name(out, view, definition, SPELL_SHORT);
	if (!out->failed)
		out->size = end - MINIMUM(out->size - end, end);
}

void labels_write_type(struct buffer *out, const struct view *view, struct type type)
{
	struct type element = type;

	for (unsigned depth = 0; type_has_element(element) && depth < LIMIT_TYPE_DEPTH; depth++)
		element = type_element(view->game, element);
	if (element.code == TYPE_CLASS || element.code == TYPE_VALUE ||
	    element.code == TYPE_GENERIC)
		write_namespace(out, view, type_definition(view->game, element));
	type.byref = false;
	spell_type(out, view, type, NULL, SPELL_SHORT);
}

void labels_write_method(struct buffer *out, const struct view *view, struct reference method)
{
	BUFFER_LOCAL(scratch, 256);
	struct spec_row spec = { method.index, NONE, NONE };

	if (method.kind == REFERENCE_SPEC)
		spec = spec_row_at(view->game, method.index);
	uint32_t owner = member_owner(view->metadata, MEMBER_METHOD, spec.method);
	if (method.kind == REFERENCE_SPEC)
		spell_definition_name(out, view, owner, SPELL_FULL);
	else
		labels_write_definition(out, view, owner);
	buffer_span(out, labels_of_inst(view, spec.class_inst, &scratch));
	buffer_char(out, '.');
	spell_name(out, view, COL_METHOD_NAME, spec.method);
	buffer_span(out, labels_of_inst(view, spec.method_inst, &scratch));
}
