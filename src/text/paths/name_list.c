#include "text/paths/name_list.h"

#include "base/utf8.h"

enum {
	LONGEST_STEM = 200,
	/* Fewer names than this are searched one by one. */
	SMALLEST_TABLE = 24,
};

/* `words` holds count + 1 starts in the text, then the hash table, then the text. */
struct name_list {
	uint32_t count;
	uint32_t table_size;
	uint32_t words[];
};

static inline bool is_kept_ascii(uint8_t c)
{
	static const bool kept[256] = {
		['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true, ['_'] = true,
		['.'] = true,         [','] = true,         ['+'] = true,         ['='] = true,
		['@'] = true,         ['-'] = true,
	};

	return kept[c];
}

static bool is_kept(uint32_t character)
{
	if (character < 0x80)
		return is_kept_ascii((uint8_t)character);
	return character != UTF8_INVALID && !utf8_is_surrogate(character) &&
	       !utf8_is_control(character) && !utf8_is_blank(character);
}

void name_write_legal(struct buffer *out, struct span true_name)
{
	struct span rest = span_starts_with(true_name, ".") ? span_from(true_name, 1) : true_name;
	size_t start = out->size;
	size_t plain = 0;

	if (!rest.size || (rest.data[0] && strchr(".-+=@", rest.data[0])))
		buffer_char(out, '_');
	while (plain < MINIMUM(rest.size, LONGEST_STEM - 1) && is_kept_ascii(rest.data[plain]))
		plain++;
	buffer_span(out, span_first(rest, plain));
	for (rest = span_from(rest, plain); rest.size;) {
		size_t boundary = out->size;
		uint32_t character = utf8_take(&rest);
		utf8_write(out, is_kept(character) ? character : '_');
		if (out->size - start > LONGEST_STEM) {
			out->size = boundary;
			buffer_char(out, '~');
			buffer_hex_lower(out, hash_fnv1a(true_name), 8);
			return;
		}
	}
}

/* How often this name was asked for, this time included. */
static uint32_t count_use(struct name_builder *builder, struct span name)
{
	uint32_t *uses = map_slot(&builder->seen, hash_bytes_ignoring_case(name));

	if (!uses) {
		builder->failed = true;
		return 1;
	}
	*uses = *uses == MAP_ABSENT ? 1 : *uses + 1;
	return *uses;
}

void name_builder_reserve(struct name_builder *builder, const char *name)
{
	count_use(builder, span_of(name));
}

void name_builder_add(struct name_builder *builder, struct span true_name, const char *suffix)
{
	struct buffer *text = &builder->text;
	size_t start = text->size;

	builder->failed |= !vector_push(&builder->starts, (uint32_t)start);
	name_write_legal(text, true_name);
	size_t stem_end = text->size;
	buffer_text(text, suffix);
	/* A legal name never ends in `~` and a small number, so the numbered name cannot be
	 * taken. */
	uint32_t uses = count_use(builder, buffer_since(text, start));
	if (uses > 1) {
		text->size = stem_end;
		buffer_char(text, '~');
		buffer_uint(text, uses);
		buffer_text(text, suffix);
	}
	buffer_char(text, '\0');
}

static void fill_table(struct name_list *list)
{
	uint32_t *table = list->words + list->count + 1;

	for (uint32_t position = 0; list->table_size && position < list->count; position++) {
		uint64_t at = hash_bytes(name_list_at(list, position));
		while (table[at % list->table_size])
			at = at % list->table_size + 1;
		table[at % list->table_size] = position + 1;
	}
}

struct name_list *name_builder_finish(struct name_builder *builder)
{
	size_t count = builder->starts.count;
	size_t table_size = count < SMALLEST_TABLE ? 0 : count + count / 2;
	size_t words = count + 1 + table_size;
	struct name_list *list = NULL;

	if (!builder->failed && !builder->text.failed)
		list = memory_zeroed(1,
		                     sizeof(*list) + words * sizeof(uint32_t) + builder->text.size);
	else
		memory_note_failure();
	if (list) {
		*list = (struct name_list){ (uint32_t)count, (uint32_t)table_size };
		if (count) {
			memcpy(list->words, builder->starts.items, count * sizeof(uint32_t));
			memcpy(list->words + words, builder->text.data, builder->text.size);
		}
		list->words[count] = (uint32_t)builder->text.size;
		fill_table(list);
	}
	buffer_deinit(&builder->text);
	vector_deinit(&builder->starts);
	map_deinit(&builder->seen);
	return list;
}

struct span name_list_at(const struct name_list *list, uint32_t position)
{
	if (!list || position >= list->count)
		return span_of("");
	const uint8_t *text = (const uint8_t *)(list->words + list->count + 1 + list->table_size);
	return (struct span){ text + list->words[position],
		              list->words[position + 1] - list->words[position] - 1 };
}

uint32_t name_list_find(const struct name_list *list, struct span name)
{
	if (!list)
		return UINT32_MAX;
	if (!list->table_size) {
		for (uint32_t position = 0; position < list->count; position++)
			if (span_equal(name_list_at(list, position), name))
				return position;
		return UINT32_MAX;
	}
	const uint32_t *table = list->words + list->count + 1;
	for (uint64_t at = hash_bytes(name) % list->table_size; table[at];
	     at = (at + 1) % list->table_size)
		if (span_equal(name_list_at(list, table[at] - 1), name))
			return table[at] - 1;
	return UINT32_MAX;
}
