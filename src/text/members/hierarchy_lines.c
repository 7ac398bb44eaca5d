#include "text/members/hierarchy_lines.h"

#include "game/types/vtable.h"

static spell_notes write_ancestor(struct buffer *out, const struct view *view, const char *key,
                                  const struct ancestor *ancestor)
{
	line_begin(out, key);
	spell_notes notes =
		spell_type(out, view, ancestor->type, ancestor->context.outer, SPELL_FULL);
	line_end(out);
	/* Damage is not reported here. The type's signature reports a damaged base, and an
	 * ancestor's own file reports the rest. */
	return notes & NOTE_INFERRED;
}

spell_notes hierarchy_lines_of_type(struct buffer *out, const struct view *view,
                                    uint32_t definition)
{
	struct ancestry ancestry;
	struct interface_list list;
	spell_notes notes = 0;

	ancestry_init(&ancestry, view->game, type_of_definition(view->game, definition), NULL);
	for (unsigned i = 1; i < ancestry.count; i++)
		notes |= write_ancestor(out, view, "inherits", &ancestry.items[i]);
	interface_list_init(&list, view->game, &ancestry);
	for (size_t i = 0; i < list.interfaces.count; i++)
		notes |= write_ancestor(out, view, "implements", list.interfaces.items[i]);
	notes |= ancestry.damaged || list.damaged ? spell_failure(ancestry.is_too_deep) : 0;
	interface_list_deinit(&list);
	return notes;
}

spell_notes hierarchy_lines_of_method(struct buffer *out, const struct view *view, uint32_t method)
{
	struct row_list overridden = vtable_overridden(view->game, method);
	spell_notes notes = 0;

	for (uint32_t i = 0; i < overridden.count; i++)
		notes |= line_member(out, view, "overrides", MEMBER_METHOD, overridden.rows[i],
		                     NULL);
	return notes;
}
