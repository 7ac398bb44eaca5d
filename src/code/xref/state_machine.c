/*
 * The compiler moves the body of an iterator or an async method into the MoveNext of a nested type,
 * named after the method. Overloads have such a type each, so the code must name it too.
 */
#include "code/xref/references.h"

#include "game/types/definition.h"

static uint8_t without_dots(uint8_t c)
{
	return c == '.' || c == '-' ? '_' : c;
}

bool state_machine_is_named_after(struct span type, struct span method)
{
	struct span rest = span_from(type, 1 + method.size);

	if (!span_starts_with(type, "<") ||
	    !(span_starts_with(rest, ">d") || span_starts_with(rest, ">c__Iterator") ||
	      span_starts_with(rest, ">c__async")))
		return false;
	for (size_t i = 0; i < method.size; i++)
		if (without_dots(type.data[1 + i]) != without_dots(method.data[i]))
			return false;
	return true;
}

static uint32_t move_next_of(const struct routine *routine, uint32_t definition)
{
	const struct game *game = routine->game;

	if (definition_outer(game, definition) != routine->method->owner->row ||
	    !state_machine_is_named_after(
		    member_name(game->metadata, MEMBER_TYPE, definition),
		    member_name(game->metadata, MEMBER_METHOD, routine->method->row)))
		return NONE;
	return definition_find_method(game, definition, "MoveNext");
}

/* The class that `new` takes, or the argument of the builder's Start<T>. */
static uint32_t definition_in_slot(const struct game *game, struct reference target)
{
	if (target.kind == REFERENCE_CLASS)
		return type_definition(game, type_at_index(game, target.index));
	if (target.kind != REFERENCE_SPEC)
		return NONE;
	struct arguments arguments = spec_at(game, target.index).context.method_arguments;

	return arguments.count == 1 ? type_definition(game, arguments_type(game, arguments, 0))
	                            : NONE;
}

uint32_t state_machine_find(const struct routine *routine, uint32_t *ret_site)
{
	const struct game *game = routine->game;
	uint32_t found = NONE;

	if (!routine->method || routine->method->is_constructor ||
	    !metadata_cell(game->metadata, COL_TYPE_NESTED_COUNT, routine->method->owner->row))
		return NONE;
	for (size_t i = routine->uses.count; i-- && found == NONE;) {
		*ret_site = routine->uses.items[i].site;
		found = move_next_of(routine,
		                     definition_in_slot(game, routine->uses.items[i].target));
	}
	for (size_t i = 0; i < routine->calls.count && found == NONE; i++) {
		*ret_site = routine->calls.items[i].site;
		found = move_next_of(routine, member_owner(game->metadata, MEMBER_METHOD,
		                                           routine->calls.items[i].row));
	}
	return found;
}
