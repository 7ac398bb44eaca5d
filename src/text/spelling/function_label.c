#include "text/spelling/function_label.h"

#include "game/interop/callback.h"
#include "game/interop/marshalling.h"
#include "text/members/marshalling_lines.h"

enum {
	MARSHALING_ROW_WORDS = MARSHALLING_CLEANUP - MARSHALLING_TO_NATIVE + 1,
};

static const char *purpose_of(struct function_entry entry)
{
	static const char *const purposes[ROLE_COUNT] = {
		[ROLE_INSTANCE] = "instance",
		[ROLE_INVOKER] = "invoker",
		[ROLE_CALLBACK] = "callback-wrapper",
		[ROLE_ATTRIBUTES] = "attribute-generator",
		[ROLE_UNRESOLVED_VIRTUAL] = "unresolved-virtual-call",
		[ROLE_UNRESOLVED_INSTANCE] = "unresolved-instance-call",
		[ROLE_UNRESOLVED_STATIC] = "unresolved-static-call",
		[ROLE_INITIALIZER] = "module-initializer",
	};

	switch (entry.role) {
	case ROLE_INTEROP:
		return marshalling_lines_key(entry.row % INTEROP_ROW_WORDS);
	case ROLE_DELEGATE_WRAPPER:
		return marshalling_lines_key(MARSHALLING_DELEGATE_WRAPPER);
	case ROLE_MARSHALING:
		return marshalling_lines_key(MARSHALLING_TO_NATIVE +
		                             entry.row % MARSHALING_ROW_WORDS);
	case ROLE_CCW:
		return marshalling_lines_key(MARSHALLING_COM_WRAPPER);
	default:
		return purposes[entry.role];
	}
}

struct subject function_label_subject(const struct view *view, struct function_entry entry,
                                      bool is_behind_thunk)
{
	const struct game *game = view->game;
	struct subject subject = { .purpose = purpose_of(entry),
		                   .kind = MEMBER_METHOD,
		                   .row = function_entry_method(game, entry) };

	if (!is_behind_thunk && function_lookup_is_thunk(game, entry))
		subject.purpose = "thunk";
	if (entry.role == ROLE_INSTANCE || entry.role == ROLE_INSTANCE_THUNK)
		subject.context = spec_at(game, instance_at(game, entry.row).spec).context;
	if (entry.role == ROLE_CALLBACK)
		subject.row = callback_method(game, entry.row);
	if (entry.role == ROLE_INTEROP) {
		subject.kind = MEMBER_TYPE;
		subject.row = marshalling_word_definition(game, entry.row);
	}
	if (member_image(view->metadata, subject.kind, subject.row) == NONE)
		subject.row = NONE;
	return subject;
}

void function_label_write_name(struct buffer *out, const struct view *view,
                               const struct subject *subject)
{
	spell_member(out, view, subject->kind, subject->row, &subject->context);
}

void function_label_write(struct buffer *out, const struct view *view,
                          const struct found_function *place)
{
	struct function_entry entry = function_entry_at(place->entries, 0);
	struct subject subject = function_label_subject(view, entry, place->is_behind_thunk);
	bool is_body = entry.role <= ROLE_INSTANCE &&
	               (place->is_behind_thunk || !function_lookup_is_thunk(view->game, entry));

	if (!is_body) {
		buffer_text(out, subject.purpose);
		buffer_text(out, subject.row == NONE ? " " : " of ");
	}
	if (subject.row != NONE)
		function_label_write_name(out, view, &subject);
	else if (is_body)
		buffer_char(out, '?');
	else
		buffer_uint(out, entry.row);
	if (place->entries.count > 1)
		buffer_text(out, " (shared)");
}
