/* The dotted names of all definitions, escaped once and then only copied. */
#include "text/spelling/spell.h"

#include "base/memory.h"
#include "game/types/definition.h"
#include "text/spelling/identifier.h"

/* Longer names are spelled each time, so that the cache stays in proportion to the input. */
enum {
	LONGEST_CACHED = 255
};

struct type_names {
	struct buffer text;
	struct cached_name {
		uint32_t start;
		uint8_t size; /* 0 if it is not cached */
		uint8_t namespace_size;
	} names[];
};

static spell_notes write_namespace(struct buffer *out, const struct view *view, uint32_t outermost)
{
	size_t start = out->size;
	spell_notes notes = spell_name(out, view, COL_TYPE_NAMESPACE, outermost);

	if (out->size != start)
		buffer_char(out, '.');
	return notes;
}

/* Stops early once it has written more than `limit` bytes. */
static spell_notes write_uncached(struct buffer *out, const struct view *view, uint32_t definition,
                                  enum spell_style style, size_t limit, size_t *ret_namespace_size)
{
	struct nesting nesting;
	size_t start = out->size;
	spell_notes notes = definition_nesting(view->game, definition, &nesting)
	                            ? 0
	                            : spell_failure(nesting.is_too_deep);

	if (notes)
		buffer_text(out, "?.");
	else if (style == SPELL_FULL)
		notes |= write_namespace(out, view, nesting.chain[0]);
	*ret_namespace_size = out->size - start;
	for (unsigned i = 0; i < nesting.depth; i++) {
		struct span name;
		if (i)
			buffer_char(out, '.');
		if (out->size - start > limit ||
		    !metadata_string(view->metadata, COL_TYPE_NAME, nesting.chain[i], &name)) {
			name = span_of("?");
			notes |= out->size - start > limit ? NOTE_PAST_LIMIT : NOTE_BAD_NAME;
		}
		identifier_write(out, view, identifier_without_arity(name, NULL));
	}
	return notes;
}

static void *create_names(const void *owner)
{
	const struct view *view = owner;
	uint32_t count = metadata_count(view->metadata, SECTION_TYPES);
	struct type_names *cache =
		memory_zeroed(1, sizeof(*cache) + count * sizeof(cache->names[0]));

	for (uint32_t definition = 0; cache && definition < count; definition++) {
		size_t start = cache->text.size;
		size_t namespace_size;
		spell_notes notes = write_uncached(&cache->text, view, definition, SPELL_FULL,
		                                   LONGEST_CACHED, &namespace_size);
		size_t size = cache->text.size - start;
		if (notes || size > LONGEST_CACHED || cache->text.failed)
			cache->text.size = start;
		else
			cache->names[definition] =
				(struct cached_name){ (uint32_t)start, (uint8_t)size,
				                      (uint8_t)namespace_size };
	}
	return cache;
}

static void destroy_names(void *cache)
{
	buffer_deinit(&((struct type_names *)cache)->text);
	free(cache);
}

static struct lazy_kind names_kind = { .create = create_names, .destroy = destroy_names };

spell_notes spell_definition_name(struct buffer *out, const struct view *view, uint32_t definition,
                                  enum spell_style style)
{
	const struct type_names *cache = view_index(view, &names_kind);
	size_t namespace_size;

	if (definition >= metadata_count(view->metadata, SECTION_TYPES)) {
		buffer_char(out, '?');
		return NOTE_BAD_TYPE;
	}
	if (!cache || !cache->names[definition].size)
		return write_uncached(out, view, definition, style, LIMIT_SPELLING_SIZE,
		                      &namespace_size);
	struct cached_name name = cache->names[definition];
	size_t skipped = style == SPELL_SHORT ? name.namespace_size : 0;
	buffer_bytes(out, cache->text.data + name.start + skipped, name.size - skipped);
	return 0;
}
