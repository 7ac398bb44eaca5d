#include "text/csharp/constant.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "game/members/enum_names.h"
#include "game/types/definition.h"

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

/* A negative number gets parentheses, because C# reads (Kind)-1 as a subtraction. */
static spell_notes write_cast(struct buffer *out, const struct view *view, struct type type,
                              const struct value *value)
{
	bool negative = value_is_signed(value) && (int64_t)value->bits < 0;

	buffer_char(out, '(');
	spell_notes notes = spell_type(out, view, type, NULL, SPELL_SHORT);
	buffer_text(out, negative ? ")(" : ")");
	constant_write_json(out, value);
	buffer_text(out, negative ? ")" : "");
	return notes;
}

static spell_notes write_enum(struct buffer *out, const struct view *view, struct type type,
                              const struct value *value)
{
	struct enum_parts parts;
	spell_notes notes = 0;

	enum_names_find(view->game, type_definition(view->game, type), value->bits, &parts);
	/* A negative value such as ~Flags.A is written as a cast, because its many names would hide
	 * its meaning. */
	if (!parts.count || (value_is_signed(value) && (int64_t)parts.rest < 0))
		return write_cast(out, view, type, value);
	for (unsigned i = parts.count; i--;) {
		notes |= spell_type(out, view, type, NULL, SPELL_SHORT);
		buffer_char(out, '.');
		notes |= spell_name(out, view, COL_FIELD_NAME, parts.fields[i]);
		buffer_text(out, i || parts.rest ? " | " : "");
	}
	if (parts.rest)
		notes |= write_cast(out, view, type,
		                    &(struct value){ .code = value->code, .bits = parts.rest });
	return notes;
}

/* A number that is passed as an object needs a suffix or a cast to show its type. */
static void write_boxed_number(struct buffer *out, const struct view *view,
                               const struct value *value)
{
	static const char *const suffixes[TYPE_DOUBLE + 1] = {
		[TYPE_INT] = "",     [TYPE_UINT] = "U",  [TYPE_LONG] = "L",
		[TYPE_ULONG] = "UL", [TYPE_FLOAT] = "f", [TYPE_DOUBLE] = "d",
	};

	if (!suffixes[value->code]) {
		write_cast(out, view, (struct type){ .code = (uint8_t)value->code }, value);
		return;
	}
	constant_write_json(out, value);
	buffer_text(out, suffixes[value->code]);
}

spell_notes constant_write(struct buffer *out, const struct view *view, struct type type,
                           const struct value *value)
{
	const struct game *game = view->game;
	bool nullable = type.code == TYPE_GENERIC &&
	                definition_is(game, type_definition(game, type), "System", "Nullable`1");

	if (nullable)
		type = arguments_type(game, type_arguments(game, type), 0);
	type.byref = false;
	if (value_is_integer(value) &&
	    definition_underlying(game, type_definition(game, type)).code != TYPE_UNKNOWN)
		return write_enum(out, view, type, value);
	if (value_is_null(value) && !nullable &&
	    (type.code == TYPE_UNKNOWN || type_is_parameter(type) || type_is_value(game, type)))
		buffer_text(out, "default");
	else if (value->code == TYPE_CHAR)
		write_character(out, (uint32_t)value->bits);
	else if (type.code == TYPE_OBJECT &&
	         (value_is_integer(value) || (is_real(value) && isfinite(value->real))))
		write_boxed_number(out, view, value);
	else if (is_real(value))
		write_real(out, value);
	else
		constant_write_json(out, value);
	return 0;
}

spell_notes constant_write_initializer(struct buffer *out, const struct view *view,
                                       struct type type, enum constant_status status,
                                       const struct value *value)
{
	if (status != CONSTANT_FOUND)
		return status == CONSTANT_DAMAGED ? NOTE_BAD_VALUE : 0;
	buffer_text(out, " = ");
	return constant_write(out, view, type, value);
}
