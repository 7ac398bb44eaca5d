/*
 * `new Action(target.Method)`. A delegate's constructor takes the target and the method. Where it
 * was copied in, what is left is a store of each into the new object, and of what follows from
 * them.
 */
#include "code/decompile/translate/translator.h"

#include "game/types/definition.h"

struct syntax *delegate_method_group(struct translator *t, const struct managed_type *type,
                                     ir_ref target, ir_ref bound)
{
	struct fact fact = node_of(t, bound)->fact;

	if (fact.kind != FACT_METHOD || definition_kind(t->game, type->row) != DEFINITION_DELEGATE)
		return NULL;
	struct syntax *group = syntax_new(t->shop, SYNTAX_METHOD_GROUP, type, NULL, NULL);
	bool has_receiver = !fact.method->is_static && fact.method->owner->form == HELD_OBJECT;

	group->method = fact.method;
	if (!fact.method->is_static || !node_is_number(node_of(t, target), 0))
		group->first =
			syntax_bare(value_as(t, target, has_receiver ? fact.method->owner : NULL));
	return group;
}

static bool stores_to(const struct translator *t, ir_ref effect, ir_ref object)
{
	const struct node *node = node_of(t, effect);

	return node->code == IR_STORE && t->routine->places.items[node->c].base == object;
}

static bool is_at(const struct translator *t, ir_ref store, uint32_t at, const char *field)
{
	const struct memory_place *place = &t->routine->places.items[node_of(t, store)->c];
	const struct managed_field *named = managed_field_named(t->game, place->type, field);

	return named && named->offset == place->offset + at;
}

bool delegate_translate_stores(struct translator *t, const struct block *block, uint32_t position)
{
	const ir_ref *effects = t->routine->effects.items + block->effects.first;
	const struct memory_place *place =
		&t->routine->places.items[node_of(t, effects[position])->c];
	ir_ref object = place->kind == PLACE_OBJECT ? place->base : 0;
	ir_ref target = IR_NONE, bound = IR_NONE;
	uint32_t end = position;

	if (node_of(t, object)->code != IR_CALL || rendition_find(t, object, 0, NULL) ||
	    t->routine->calls.items[node_of(t, object)->c].helper != HELPER_NEW_OBJECT ||
	    definition_kind(t->game, managed_definition(place->type)) != DEFINITION_DELEGATE)
		return false;
	for (uint32_t i = position;
	     i < block->effects.count &&
	     (stores_to(t, effects[i], object) || node_of(t, effects[i])->code == IR_LOAD);
	     i++) {
		if (!stores_to(t, effects[i], object))
			continue;
		end = i;
		/* The two lie side by side, and may be written at once. */
		for (uint32_t at = 0; at + t->word <= node_of(t, effects[i])->size; at += t->word) {
			ir_ref word = slice_of(t, node_of(t, effects[i])->b, at, t->word);

			if (is_at(t, effects[i], at, "m_target"))
				target = word;
			else if (is_at(t, effects[i], at, "method"))
				bound = word;
		}
	}
	struct syntax *group = target == IR_NONE || bound == IR_NONE
	                               ? NULL
	                               : delegate_method_group(t, place->type, target, bound);

	if (!group)
		return false;
	for (uint32_t i = position; i <= end; i++)
		state_of(t, effects[i])->is_done = true;
	struct syntax *made = syntax_new(t->shop, SYNTAX_NEW, place->type, group, NULL);

	made->method = managed_method_of(t->game,
	                                 definition_find_method(t->game, place->type->row, ".ctor"),
	                                 managed_scope_of(place->type));
	statement_add(
		t, effects[end],
		syntax_assign(t->shop,
	                      syntax_variable(t->shop, rendition_add(t, object, 0, place->type)),
	                      made));
	return true;
}
