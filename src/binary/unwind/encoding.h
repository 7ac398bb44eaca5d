/* The encoded pointers of .eh_frame and .gcc_except_table. */
#pragma once

#include "base/reader.h"

/* An encoding has its form in the low bits, and what it is relative to in the high. */
enum {
	FORM_WORD = 0x00,
	FORM_ULEB = 0x01,
	FORM_U16 = 0x02,
	FORM_U32 = 0x03,
	FORM_U64 = 0x04,
	FORM_SIGNED = 0x08,
	FORM_MASK = 0x0f,
	RELATIVE_TO_PLACE = 0x10,
	RELATIVE_TO_HEADER = 0x30,
	RELATIVE_MASK = 0x70,
	ENCODING_OMITTED = 0xff,
};

static inline uint64_t read_encoded(struct reader *reader, unsigned encoding, unsigned pointer_size)
{
	unsigned form = encoding & FORM_MASK & ~FORM_SIGNED;

	if (form == FORM_ULEB)
		return encoding & FORM_SIGNED ? (uint64_t)reader_sleb(reader) : reader_uleb(reader);
	if (form > FORM_U64) {
		reader->failed = true;
		return 0;
	}
	unsigned width = form == FORM_WORD ? pointer_size : 2u << (form - FORM_U16);
	uint64_t value = reader_uint(reader, width);
	return encoding & FORM_SIGNED ? (uint64_t)sign_extend(value, 8 * width) : value;
}

/* `origin` is the address of the reader's first byte. A stored 0 is no address, and stays 0. */
static inline uint64_t read_encoded_address(struct reader *reader, uint64_t origin,
                                            unsigned encoding, unsigned pointer_size)
{
	uint64_t place = origin + reader->pos;
	uint64_t value = read_encoded(reader, encoding, pointer_size);

	if (value && (encoding & RELATIVE_MASK) == RELATIVE_TO_PLACE)
		value += place;
	return pointer_size == 4 ? (uint32_t)value : value;
}
