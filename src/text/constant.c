#include "text/constant.h"

#include "base/escape.h"
#include "base/utf8.h"

#include <math.h>

static bool is_real(const struct value *value)
{
	return value->code == TYPE_FLOAT || value->code == TYPE_DOUBLE;
}

void constant_write_json(struct buffer *out, const struct value *value)
{
	if (value_is_null(value))
		buffer_text(out, "null");
	else if (value->code == TYPE_STRING)
		escape_json(out, value->text);
	else if (value->code == TYPE_BOOL)
		buffer_text(out, value->bits ? "true" : "false");
	else if (value_is_signed(value))
		buffer_int(out, (int64_t)value->bits);
	else if (!is_real(value))
		buffer_uint(out, value->bits);
	else if (isnan(value->real))
		buffer_text(out, "\"NaN\"");
	else if (isinf(value->real))
		buffer_text(out, value->real > 0 ? "\"Infinity\"" : "\"-Infinity\"");
	else
		buffer_real(out, value->real, value->code == TYPE_FLOAT);
}

static void write_character(struct buffer *out, uint32_t character)
{
	static const char escaped[] = "'\\\n\r\t";
	static const char letters[] = "'\\nrt";
	const char *special =
		character && character < 0x80 ? strchr(escaped, (int)character) : NULL;

	buffer_char(out, '\'');
	if (special) {
		buffer_char(out, '\\');
		buffer_char(out, letters[special - escaped]);
	} else if (character != ' ' && (utf8_is_control(character) || utf8_is_blank(character) ||
	                                utf8_is_surrogate(character) || character >= 0xfffe)) {
		buffer_text(out, "\\u");
		buffer_hex_lower(out, character, 4);
	} else {
		utf8_write(out, character);
	}
	buffer_char(out, '\'');
}

static void write_real(struct buffer *out, const struct value *value)
{
	if (isfinite(value->real)) {
		constant_write_json(out, value);
		if (value->code == TYPE_FLOAT)
			buffer_char(out, 'f');
		return;
	}
	buffer_text(out, spell_keyword(value->code));
	if (isnan(value->real))
		buffer_text(out, ".NaN");
	else
		buffer_text(out, value->real > 0 ? ".PositiveInfinity" : ".NegativeInfinity");
}

spell_notes constant_write(struct buffer *out, const struct view *view, struct type type,
                           const struct value *value)
{
	type.byref = false;
	if (value_is_null(value) && (type.code == TYPE_UNKNOWN || type_is_parameter(type) ||
	                             type_is_value(view->game, type)))
		buffer_text(out, "default");
	else if (value->code == TYPE_CHAR)
		write_character(out, (uint32_t)value->bits);
	else if (is_real(value))
		write_real(out, value);
	else
		constant_write_json(out, value);
	return 0;
}
