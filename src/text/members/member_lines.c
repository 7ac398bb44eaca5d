#include "text/members/member_lines.h"

#include "text/csharp/declaration.h"
#include "text/members/attribute_lines.h"

spell_notes member_lines_write(struct buffer *out, const struct view *view, enum member_kind kind,
                               uint32_t row)
{
	line_begin(out, "signature");
	spell_notes notes = declaration_write(out, view, kind, row, AS_SIGNATURE);
	line_end(out);
	/* No other file names a property or an event, so those need no `name` line. */
	if (kind == MEMBER_TYPE) {
		line_begin(out, "name");
		notes |= spell_definition(out, view, row, NULL, SPELL_FULL);
		line_end(out);
	} else if (kind == MEMBER_METHOD || kind == MEMBER_FIELD) {
		notes |= line_member(out, view, "name", kind, row, NULL);
	}
	notes |= attribute_lines_of_member(out, view, kind, row);
	line_token(out, view, "token", member_token(view->metadata, kind, row));
	return notes;
}
