#include "export/dll/constants.h"

#include "base/utf8.h"

enum {
	REPLACEMENT_CHARACTER = 0xfffd
};

void stub_write_primitive(struct buffer *out, const struct value *value)
{
	uint64_t bits = value->bits;

	if (value->code == TYPE_FLOAT) {
		float single = (float)value->real;
		uint32_t word;

		memcpy(&word, &single, sizeof(word));
		bits = word;
	}
	ecma_uint(out, bits, blob_primitive_size(value->code));
}

static void write_utf16(struct buffer *out, struct span text)
{
	while (text.size) {
		uint32_t character = utf8_take(&text);

		if (character == UTF8_INVALID)
			character = REPLACEMENT_CHARACTER;
		if (character > 0xffff) {
			ecma_uint(out, 0xd800 + ((character - 0x10000) >> 10), 2);
			character = 0xdc00 + (character & 0x3ff);
		}
		ecma_uint(out, character, 2);
	}
}

bool stub_add_constant(struct stub *stub, uint32_t parent, enum constant_status status,
                       const struct value *value)
{
	BUFFER_LOCAL(blob, 256);

	if (status != CONSTANT_FOUND)
		return false;
	if (value_is_null(value))
		ecma_uint(&blob, 0, 4);
	else if (value->code == TYPE_STRING)
		write_utf16(&blob, value->text);
	else
		stub_write_primitive(&blob, value);
	stub_row(stub, TABLE_CONSTANT, value->code, parent, stub_blob(stub, &blob));
	return true;
}
