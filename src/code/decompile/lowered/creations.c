/* An object that is made, filled and then used once had an initialiser. */
#include "code/decompile/generated/generated.h"
#include "code/decompile/lowered/lowered.h"

#include "code/decompile/inlined/access.h"
#include "game/types/definition.h"

enum {
	PASSED_LIMIT = 64 /* other statements among the items */
};

bool gathering_lets_pass(struct gathering *gathering, const struct syntax *statement)
{
	struct workshop *shop = gathering->shop;

	return syntax_assigned(statement) && ++gathering->passed <= PASSED_LIMIT &&
	       !syntax_mentions(shop, statement, gathering->variable) &&
	       effects_commute(gathering->effects, effects_of(shop, statement));
}

static void add_effects(struct gathering *gathering, struct effects more)
{
	gathering->effects.reads |= more.reads;
	gathering->effects.writes |= more.writes;
	gathering->effects.variables_read |= more.variables_read;
	gathering->effects.variables_written |= more.variables_written;
	gathering->effects.acts |= more.acts;
}

bool gathering_add(struct gathering *gathering, struct syntax *statement, const struct syntax *item)
{
	if (syntax_mentions(gathering->shop, statement, gathering->variable) != 1)
		return false;
	add_effects(gathering, effects_of(gathering->shop, item));
	gathering->last = statement;
	gathering->count++;
	return true;
}

/* A large value is not folded into its use like others, except into a plain store. */
static bool stores_next(const struct syntax *next, const struct variable *variable)
{
	const struct syntax *place = syntax_is(next, SYNTAX_ASSIGN) ? next->first : NULL;

	return variable->reads == 1 && variable->writes == 1 && syntax_is(place, SYNTAX_FIELD) &&
	       next->op == OPERATOR_NONE && (!place->first || syntax_is_this(place->first)) &&
	       syntax_is_variable(syntax_bare(place->next), variable);
}

void gathering_finish(struct gathering *gathering, struct syntax *value)
{
	struct workshop *shop = gathering->shop;
	struct syntax *statement =
		syntax_assign(shop, syntax_variable(shop, gathering->variable), value);

	gathering->variable->reads -= gathering->count;
	syntax_replace(gathering->creation, syntax_block(shop, NULL));
	syntax_replace(gathering->last, statement);
}

static bool is_collection(const struct workshop *shop, const struct managed_type *type)
{
	struct range rows;

	definition_interfaces(shop->game, type->row, &rows);
	for (uint32_t i = 0; i < MINIMUM(rows.count, PASSED_LIMIT); i++) {
		struct type interface = type_at_index(
			shop->game,
			metadata_cell(shop->game->metadata, COL_INTERFACE_TYPE, rows.first + i));

		if (definition_is(shop->game, type_definition(shop->game, interface),
		                  "System.Collections", "IEnumerable"))
			return true;
	}
	return false;
}

enum filling {
	FILLING_NONE,
	FILLING_MEMBER,
	FILLING_ITEM,
};

static enum filling filling_of(const struct workshop *shop, const struct syntax *statement,
                               const struct variable *object)
{
	if (statement->kind == SYNTAX_ASSIGN)
		return statement->op == OPERATOR_NONE && statement->first->kind == SYNTAX_FIELD &&
		                       syntax_is_variable(statement->first->first, object) &&
		                       access_to_field(shop, statement->first->field)
		               ? FILLING_MEMBER
		               : FILLING_NONE;
	if (statement->kind != SYNTAX_CALL || statement->method->is_static ||
	    !syntax_is_variable(statement->first, object) || !statement->first->next ||
	    statement->flags & FLAG_SHARED)
		return FILLING_NONE;
	if (statement->method->parameter_count == 1 &&
	    method_is_accessor(shop, statement->method, "set_"))
		return FILLING_MEMBER;
	return managed_method_is(shop->game, statement->method, "Add") &&
	                       is_collection(shop, object->type)
	               ? FILLING_ITEM
	               : FILLING_NONE;
}

/* C# lets an initialiser name each member once. */
static bool is_repeated(struct workshop *shop, const struct syntax *filled,
                        const struct syntax *item)
{
	for (const struct syntax *known = filled->first->next; known; known = known->next) {
		workshop_spend(shop, 1);
		if (known->number == item->number)
			return true;
	}
	return false;
}

static bool gather_members(struct workshop *shop, struct syntax *creation)
{
	struct variable *variable = syntax_assigned(creation);
	struct syntax *made = creation->first->next;
	struct gathering gathering = { shop, variable, creation,
		                       .effects = effects_of(shop, made) };
	struct syntax *filled =
		syntax_new(shop, SYNTAX_FILLED, made->type, syntax_take(shop, made), NULL);
	struct syntax *last = filled->first;
	enum filling first = FILLING_NONE;

	if (made->type->form != HELD_OBJECT || variable->reads < 2 ||
	    span_starts_with(member_name(shop->game->metadata, MEMBER_TYPE, made->type->row), "<"))
		return false;
	for (struct syntax *next = creation->next; next && gathering.count + 1 < variable->reads;
	     next = next->next) {
		enum filling filling = filling_of(shop, next, variable);

		if (!filling || (first && filling != first))
			return false;
		bool is_call = next->kind == SYNTAX_CALL;
		struct syntax *item = syntax_take(shop, is_call ? next : next->first);

		item->kind = is_call ? SYNTAX_ITEM : SYNTAX_MEMBER;
		item->first = next->first->next;
		if ((filling == FILLING_MEMBER && is_repeated(shop, filled, item)) ||
		    !gathering_add(&gathering, next, item))
			return false;
		first = filling;
		last = last->next = item;
	}
	/* Where the last use fills it too, nothing is left that the value could go into. */
	if (gathering.count + 1 != variable->reads || !gathering.last->next ||
	    filling_of(shop, gathering.last->next, variable))
		return false;
	creation->next = gathering.last;
	gathering_finish(&gathering, filled);
	return true;
}

bool rule_make_initialisers(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;

	SYNTAX_EACH (statement, block) {
		struct variable *variable = syntax_assigned(statement);
		struct syntax *value = variable ? statement->first->next : NULL;
		bool is_made = false;

		if (!variable || variable->role != VARIABLE_LOCAL || variable->writes != 1)
			continue;
		if (value->kind == SYNTAX_NEW_ARRAY)
			is_made = array_gather_items(shop, statement);
		else if (value->kind == SYNTAX_NEW && !type_is_closure(shop, value->type))
			is_made = gather_members(shop, statement);
		has_changed |= is_made;
		if ((value->kind == SYNTAX_NEW_ARRAY || value->kind == SYNTAX_FILLED) && !is_made &&
		    stores_next(statement->next, variable)) {
			syntax_replace(syntax_bare(statement->next->first->next), value);
			syntax_replace(statement, syntax_block(shop, NULL));
			has_changed = true;
		}
	}
	for (struct syntax **link = &block->first; has_changed && *link;)
		if ((*link)->kind == SYNTAX_BLOCK && !(*link)->first)
			*link = (*link)->next;
		else
			link = &(*link)->next;
	return has_changed;
}
