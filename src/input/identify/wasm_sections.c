#include "input/identify/wasm_sections.h"

#include "base/reader.h"

enum {
	HEADER_SIZE = 8,
	SECTION_ELEMENTS = 9,
	SECTION_DATA = 11,
};

bool wasm_sections_split(struct span file, struct wasm_sections *ret)
{
	struct reader reader = reader_at(file, HEADER_SIZE);

	*ret = (struct wasm_sections){ 0 };
	while (reader_left(&reader)) {
		uint8_t id = reader_u8(&reader);
		struct span content = reader_bytes(&reader, reader_uleb(&reader));

		/* Every section starts with a count or a name, so none is empty. A size of 0 comes
		 * from the zeros of an unfinished download. */
		if (!content.size)
			return false;
		if (id == SECTION_ELEMENTS)
			ret->has_table = span_uint(content, 0, 1);
		if (id == SECTION_DATA && span_uint(content, 0, 1))
			ret->data = content;
	}
	return !reader.failed;
}
