/*
 * Any bytes, read as attributes or as a constant, give whole lines of text. The input is a 32-bit
 * size, a metadata file of that size, and the blob. Only the blob is mutated.
 */
#include "game/attributes/attribute_values.h"
#include "mutate.h"
#include "text/csharp/attribute_text.h"
#include "text/csharp/constant.h"

enum {
	LARGEST_BLOB = 400
};

static size_t blob_offset(struct span input)
{
	return MINIMUM(4 + span_uint(input, 0, 4), input.size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	size_t offset = blob_offset((struct span){ data, size });

	(void)seed;
	if (offset >= max_size)
		return max_size;
	size_t room = MINIMUM(max_size - offset, LARGEST_BLOB);
	return offset + LLVMFuzzerMutate(data + offset, MINIMUM(size - offset, room), room);
}

static void require_no_controls(const struct buffer *text)
{
	for (size_t i = 0; i < text->size; i++)
		fuzz_require((uint8_t)text->data[i] >= ' ');
}

static void read_as_attributes(const struct view *view, struct span blob)
{
	static const struct attribute_format format = { "", "", " ", false };
	struct attributes attributes = attributes_in_blob(blob);
	struct attribute_values values = { 0 };
	BUFFER_LOCAL(text, 256);

	attribute_values_read(view->game, &attributes, &values);
	fuzz_require(values.decoded <= attributes.count);
	for (size_t i = 0; i < values.list.count; i++) {
		const struct attribute_value *value = &values.list.items[i];
		fuzz_require(value->attribute < values.decoded);
		if (value->value.code == TYPE_STRING)
			fuzz_touch(value->value.text);
		if (value->value.code == TYPE_ARRAY)
			fuzz_require(value->value.bits < values.list.count - i);
	}
	attributes.row = 0;
	spell_notes notes = attribute_text_write_all(&text, view, &attributes, &format);
	fuzz_require(!values.damaged || (notes & NOTE_BAD_ATTRIBUTE));
	require_no_controls(&text);
	attribute_values_deinit(&values);
}

static void read_as_constants(const struct view *view, struct span blob)
{
	/* The last byte picks the declared type, which may be an enum. */
	struct type type =
		type_of_definition(view->game, (uint32_t)span_uint(blob, blob.size - 1, 1));
	BUFFER_LOCAL(text, 256);

	for (enum type_code code = TYPE_VOID; code <= TYPE_OBJECT; code++) {
		struct reader reader = reader_at(blob, 0);
		struct value value;
		if (blob_value(view->metadata, &reader, code, &value)) {
			constant_write(&text, view, type, &value);
			constant_write_json(&text, &value);
		}
	}
	require_no_controls(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { data, size };
	size_t offset = blob_offset(input);
	struct input_file file = { .name = "metadata",
		                   .bytes = span_from(span_first(input, offset), 4) };
	struct game *game;
	struct error err;
	struct view view;

	if (!game_open_files(&file, NULL, &(struct game_options){ 0 }, &game, &err))
		return 0;
	if (view_init(&view, game, false)) {
		read_as_attributes(&view, span_from(input, offset));
		read_as_constants(&view, span_from(input, offset));
		view_deinit(&view);
	}
	game_close(game);
	return 0;
}
