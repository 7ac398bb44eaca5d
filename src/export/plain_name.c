#include "export/plain_name.h"

#include "base/limits.h"
#include "base/utf8.h"

struct flattener {
	struct buffer *out;
	size_t room;    /* counted in ASCII, so that every style is cut at the same character */
	char separator; /* to be written before the next word, or 0 */
	bool is_started;
};

static void begin_word(struct flattener *flat, bool is_number)
{
	if (flat->is_started && flat->separator)
		buffer_char(flat->out, flat->separator);
	if (is_number && (!flat->is_started || flat->separator == '.'))
		buffer_char(flat->out, '_');
	flat->room -= MINIMUM(flat->room, flat->separator ? 1U + is_number : 0);
	flat->separator = 0;
	flat->is_started = true;
}

static void write_word(struct flattener *flat, struct span word)
{
	begin_word(flat, ascii_is_digit(word.data[0]));
	word = span_first(word, MAXIMUM(flat->room, 1));
	buffer_span(flat->out, word);
	flat->room -= MINIMUM(flat->room, word.size);
}

static void write_foreign(struct flattener *flat, uint32_t character, enum plain_style style)
{
	begin_word(flat, false);
	if (style == PLAIN_SYMBOL) {
		utf8_write(flat->out, character);
	} else {
		buffer_char(flat->out, 'u');
		buffer_hex_lower(flat->out, character, 4);
	}
	flat->room -= MINIMUM(flat->room, sizeof("u10ffff"));
}

static bool is_foreign_letter(uint32_t character)
{
	return character >= 0x80 && character != UTF8_INVALID && !utf8_is_control(character) &&
	       !utf8_is_blank(character) && !utf8_is_surrogate(character);
}

static size_t word_size(struct span text)
{
	static const bool is_word[256] = {
		['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true, ['_'] = true
	};
	size_t size = 0;

	while (size < text.size && is_word[text.data[size]])
		size++;
	return size;
}

void plain_name_write(struct buffer *out, struct span spelled, enum plain_style style)
{
	enum {
		OVERSHOOT = 10 /* of the last word's start */
	};
	struct flattener flat = { out, LIMIT_PLAIN_NAME_SIZE - OVERSHOOT, 0, false };

	while (spelled.size && flat.room) {
		size_t size = word_size(spelled);
		if (size) {
			write_word(&flat, span_first(spelled, size));
			spelled = span_from(spelled, size);
			continue;
		}
		uint32_t character = utf8_take(&spelled);
		if (character == '[' || character == '*') {
			flat.separator = 0;
			write_word(&flat, span_of(character == '[' ? "Array" : "Ptr"));
		} else if (is_foreign_letter(character)) {
			write_foreign(&flat, character, style);
		} else if ((character == '.' || character == ':') && style != PLAIN_C) {
			flat.separator = '.';
		} else if (!flat.separator) {
			flat.separator = '_';
		}
	}
	if (!flat.is_started)
		buffer_char(out, '_');
}
