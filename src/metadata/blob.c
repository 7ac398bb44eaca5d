#include "metadata/blob.h"

#include "base/utf8.h"

uint32_t blob_unsigned(struct reader *reader)
{
	uint32_t first = reader_u8(reader);

	if (first < 0x80)
		return first;
	if (first < 0xc0)
		return (first & 0x3f) << 8 | reader_u8(reader);
	if (first < 0xe0)
		return (first & 0x1f) << 24 | (uint32_t)reader_uint_big_endian(reader, 3);
	if (first == 0xf0)
		return reader_u32(reader);
	if (first >= 0xfe)
		return 0xffffff00 | first;
	reader->failed = true;
	return 0;
}

int32_t blob_signed(struct reader *reader)
{
	uint32_t folded = blob_unsigned(reader);
	int32_t half = (int32_t)(folded >> 1);

	return folded & 1 ? -half - 1 : half;
}

unsigned blob_primitive_size(enum type_code code)
{
	static const unsigned char sizes[] = {
		[TYPE_BOOL] = 1,  [TYPE_CHAR] = 2,   [TYPE_SBYTE] = 1, [TYPE_BYTE] = 1,
		[TYPE_SHORT] = 2, [TYPE_USHORT] = 2, [TYPE_INT] = 4,   [TYPE_UINT] = 4,
		[TYPE_LONG] = 8,  [TYPE_ULONG] = 8,  [TYPE_FLOAT] = 4, [TYPE_DOUBLE] = 8,
	};

	return code < ARRAY_SIZE(sizes) ? sizes[code] : 0;
}

/* Before version 29 a string's length counts UTF-16 units, although its bytes are UTF-8. */
static size_t size_of_units(struct span text, uint32_t units)
{
	struct span rest = text;

	while (units && rest.size) {
		uint32_t character = utf8_take(&rest);
		units -= character != UTF8_INVALID && character > 0xffff && units > 1 ? 2 : 1;
	}
	return units ? SIZE_MAX : text.size - rest.size;
}

uint32_t blob_string_length(const struct metadata *metadata, struct reader *reader)
{
	return metadata->version >= V(29) ? (uint32_t)blob_signed(reader) : reader_u32(reader);
}

static void read_string(const struct metadata *metadata, struct reader *reader, struct value *ret)
{
	uint32_t length = blob_string_length(metadata, reader);

	if (length == NONE)
		ret->code = TYPE_CLASS;
	else if (metadata->version >= V(29) || length > reader_left(reader))
		ret->text = reader_bytes(reader, length);
	else
		ret->text = reader_bytes(
			reader, size_of_units(span_from(reader->span, reader->pos), length));
}

static void read_real(struct reader *reader, struct value *ret)
{
	if (ret->code == TYPE_DOUBLE) {
		ret->bits = reader_uint(reader, 8);
		return;
	}
	uint32_t bits = reader_u32(reader);
	float single;
	memcpy(&single, &bits, sizeof(single));
	ret->real = single;
}

bool blob_value(const struct metadata *metadata, struct reader *reader, enum type_code code,
                struct value *ret)
{
	bool compressed = metadata->version >= V(29);
	unsigned size = blob_primitive_size(code);

	*ret = (struct value){ .code = code };
	if (code == TYPE_CLASS || code == TYPE_GENERIC || code == TYPE_OBJECT)
		ret->code = TYPE_CLASS;
	else if (code == TYPE_STRING)
		read_string(metadata, reader, ret);
	else if (code == TYPE_FLOAT || code == TYPE_DOUBLE)
		read_real(reader, ret);
	else if (compressed && code == TYPE_INT)
		ret->bits = (uint64_t)(int64_t)blob_signed(reader);
	else if (compressed && code == TYPE_UINT)
		ret->bits = blob_unsigned(reader);
	else if (value_is_signed(ret))
		ret->bits = (uint64_t)sign_extend(reader_uint(reader, size), size * 8);
	else if (size)
		ret->bits = reader_uint(reader, size);
	else
		return false;
	return !reader->failed;
}
