#include "export/dumper/dump/dump.h"
#include "export/dumper/quoting.h"
#include "game/functions/function.h"
#include "text/csharp/constant.h"

#include <math.h>

void dump_type(struct dump *dump, struct type type)
{
	size_t start = dump->out->size;

	type.byref = false;
	dump->notes |= spell_type(dump->out, dump->view, type, NULL, SPELL_SHORT);
	quoting_guard_names(dump->out, start);
}

void dump_name(struct dump *dump, enum column column, uint32_t row)
{
	size_t start = dump->out->size;

	dump->notes |= spell_name(dump->out, dump->view, column, row);
	quoting_guard_names(dump->out, start);
}

void dump_address(struct dump *dump, uint32_t rva)
{
	const struct game *game = dump->view->game;
	struct buffer *out = dump->out;
	uint64_t pointer = game->binary->base + rva;
	uint64_t offset = pointer;

	if (!rva) {
		buffer_text(out, "RVA: -1 Offset: -1");
		return;
	}
	buffer_text(out, "RVA: 0x");
	buffer_hex_upper(out, rva, 1);
	if (game_is_wasm(game) || binary_offset_of(game->binary, pointer, &offset)) {
		buffer_text(out, " Offset: 0x");
		buffer_hex_upper(out, offset, 1);
	} else {
		buffer_text(out, " Offset: -1");
	}
	buffer_text(out, " VA: 0x");
	buffer_hex_upper(out, pointer, 1);
}

static int count_significant_digits(struct span number)
{
	int digits = 0;
	int zeros = 0;

	for (size_t i = 0; i < number.size && number.data[i] != 'e'; i++) {
		if (number.data[i] == '0') {
			zeros += digits != 0;
		} else if (ascii_is_digit(number.data[i])) {
			digits += zeros + 1;
			zeros = 0;
		}
	}
	return MAXIMUM(digits, 1);
}

/* As .NET does: the fewest digits, with an exponent only for very large and small numbers. */
static void write_real(struct buffer *out, double value, bool single_precision)
{
	BUFFER_LOCAL(shortest, 64);

	if (isnan(value)) {
		buffer_text(out, "NaN");
		return;
	}
	if (isinf(value)) {
		buffer_text(out, value > 0 ? "Infinity" : "-Infinity");
		return;
	}
	buffer_real(&shortest, value, single_precision);
	int digits = count_significant_digits(buffer_since(&shortest, 0));
	value = strtod(buffer_cstring(&shortest), NULL);
	double magnitude = value < 0 ? -value : value;
	if (magnitude >= (single_precision ? 1e9 : 1e17) || (magnitude && magnitude < 1e-4))
		buffer_printf(out, "%.*E", digits - 1, value);
	else if (strchr(buffer_cstring(&shortest), 'e'))
		buffer_printf(out, "%.0f", value);
	else
		buffer_span(out, buffer_since(&shortest, 0));
}

void dump_value(struct dump *dump, struct type type, const struct value *value)
{
	struct buffer *out = dump->out;
	size_t start = out->size;

	switch (value->code) {
	case TYPE_BOOL:
		buffer_text(out, value->bits ? "True" : "False");
		break;
	case TYPE_CHAR:
		buffer_text(out, "'\\x");
		buffer_hex_lower(out, value->bits, 1);
		buffer_char(out, '\'');
		break;
	case TYPE_FLOAT:
	case TYPE_DOUBLE:
		write_real(out, value->real, value->code == TYPE_FLOAT);
		break;
	case TYPE_STRING:
		quoting_write_csharp(out, value->text);
		break;
	default:
		if (type.code == TYPE_OBJECT &&
		    !value_is_null(value)) /* or the number would get a type suffix */
			type.code = TYPE_UNKNOWN;
		dump->notes |= constant_write(out, dump->view, type, value);
		quoting_guard_names(out, start);
	}
}

void dump_end_line(struct dump *dump)
{
	if (dump->notes & NOTE_INFERRED)
		buffer_text(dump->out, " // inferred: type");
	if (dump->notes & NOTES_BAD)
		buffer_text(dump->out, " // error: damaged");
	buffer_char(dump->out, '\n');
	dump->notes = 0;
}
