#include "export/dll/ecma/heaps.h"

#include "base/utf8.h"

void ecma_compressed(struct buffer *out, uint32_t value)
{
	if (value < 0x80)
		ecma_uint(out, value, 1);
	else if (value < 0x4000)
		ecma_uint(out, __builtin_bswap16((uint16_t)(value | 0x8000)), 2);
	else
		ecma_uint(out, __builtin_bswap32(value | 0xc0000000), 4);
}

static bool is_ascii(struct span text)
{
	uint8_t bits = 0;

	for (size_t i = 0; i < text.size; i++)
		bits |= text.data[i];
	return bits < 0x80;
}

void ecma_text(struct buffer *out, struct span text)
{
	if (is_ascii(text)) {
		buffer_span(out, text);
		return;
	}
	while (text.size) {
		struct span before = text;
		uint32_t character = utf8_take(&text);

		if (character != UTF8_INVALID && !utf8_is_surrogate(character)) {
			utf8_write(out, character);
			continue;
		}
		for (size_t i = 0; i < before.size - text.size; i++) {
			buffer_text(out, "\\x");
			buffer_hex_lower(out, before.data[i], 2);
		}
	}
}

void ecma_counted_text(struct buffer *out, struct span text)
{
	BUFFER_LOCAL(valid, 256);

	ecma_text(&valid, text);
	ecma_compressed(out, (uint32_t)valid.size);
	buffer_span(out, buffer_since(&valid, 0));
	out->failed |= valid.failed;
}

void ecma_align(struct buffer *out, size_t start, size_t alignment)
{
	while ((out->size - start) % alignment && !out->failed)
		buffer_char(out, 0);
}

static uint32_t next_offset(struct heap *heap)
{
	if (!heap->bytes.size)
		buffer_char(&heap->bytes, 0);
	return (uint32_t)heap->bytes.size;
}

/* True if the entry is new, and is to be appended at `*ret`. */
static bool claim(struct heap *heap, struct span entry, uint32_t *ret)
{
	*ret = 0;
	if (!entry.size)
		return false;
	uint32_t *offset = map_slot(&heap->offsets, hash_bytes(entry));
	if (!offset) {
		heap->bytes.failed = true;
		return false;
	}
	bool is_new = *offset == MAP_ABSENT;
	if (is_new)
		*offset = next_offset(heap);
	*ret = *offset;
	return is_new;
}

uint32_t heap_name(struct heap *heap, struct span name)
{
	uint32_t offset;

	if (claim(heap, name, &offset)) {
		ecma_text(&heap->bytes, name);
		buffer_char(&heap->bytes, 0);
	}
	return offset;
}

uint32_t heap_unique_blob(struct heap *heap, struct span blob)
{
	uint32_t offset = next_offset(heap);

	ecma_compressed(&heap->bytes, (uint32_t)blob.size);
	buffer_span(&heap->bytes, blob);
	return offset;
}

uint32_t heap_blob(struct heap *heap, struct span blob)
{
	uint32_t offset;

	return claim(heap, blob, &offset) ? heap_unique_blob(heap, blob) : offset;
}

void heap_deinit(struct heap *heap)
{
	buffer_deinit(&heap->bytes);
	map_deinit(&heap->offsets);
}
