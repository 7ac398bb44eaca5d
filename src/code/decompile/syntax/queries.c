/* Questions about trees: equality, the uses of variables, and effects. */
#include "code/decompile/syntax/builder.h"

#include "base/hash.h"

#define ALL_MEMORY UINT64_MAX

enum {
	ELEMENTS_BIT = 1 /* stands for the elements of all arrays */
};

bool syntax_equal(struct workshop *shop, const struct syntax *a, const struct syntax *b)
{
	if (!a || !b)
		return a == b;
	if (a->kind != b->kind || a->op != b->op || a->type != b->type || a->flags != b->flags)
		return false;
	if (a->kind == SYNTAX_RAW || a->kind == SYNTAX_FUNCTION ? strcmp(a->text, b->text) != 0
	                                                        : a->number != b->number)
		return false;
	workshop_enter(shop);
	for (a = a->first, b = b->first; a && b && syntax_equal(shop, a, b); a = a->next)
		b = b->next;
	workshop_leave(shop);
	return !a && !b;
}

unsigned syntax_size(const struct syntax *node, unsigned limit)
{
	unsigned size = 1;

	for (node = node->first; node && size < limit; node = node->next)
		size += syntax_size(node, limit - size);
	return size;
}

unsigned syntax_mentions(struct workshop *shop, const struct syntax *node,
                         const struct variable *variable)
{
	unsigned count = (node->kind == SYNTAX_VARIABLE || syntax_declared(node)) &&
	                 node->variable == variable;

	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		count += syntax_mentions(shop, child, variable);
	workshop_leave(shop);
	return count;
}

struct variable *syntax_root(const struct syntax *place)
{
	while (place->kind == SYNTAX_FIELD && place->first &&
	       place->first->type->form != HELD_OBJECT)
		place = place->first;
	return place->kind == SYNTAX_VARIABLE ? place->variable : NULL;
}

struct syntax **syntax_children(struct workshop *shop, const struct syntax *node,
                                uint32_t *ret_count)
{
	uint32_t count = 0;

	SYNTAX_EACH (child, node)
		count++;
	struct syntax **children = workshop_new(shop, struct syntax *, count);

	*ret_count = 0;
	SYNTAX_EACH (child, node)
		children[(*ret_count)++] = child;
	return children;
}

bool syntax_can_stand_alone(const struct workshop *shop, const struct syntax *node)
{
	if (node->kind != SYNTAX_CALL)
		return node->kind == SYNTAX_NEW || node->kind == SYNTAX_FILLED ||
		       node->kind == SYNTAX_RAW || node->kind == SYNTAX_ASSIGN ||
		       node->kind == SYNTAX_AWAIT;
	return !(metadata_cell(shop->game->metadata, COL_METHOD_FLAGS, node->method->row) &
	         METHOD_SPECIAL_NAME);
}

const struct syntax *syntax_changed_place(const struct syntax *node)
{
	if (node->kind == SYNTAX_ASSIGN || node->kind == SYNTAX_REFERENCE)
		return node->first;
	if (node->kind == SYNTAX_CALL && !node->method->is_static && !(node->flags & FLAG_PURE) &&
	    node->first->type->form == HELD_STRUCT)
		return node->first;
	return NULL;
}

void syntax_count(struct workshop *shop, const struct syntax *node, int change)
{
	const struct syntax *changed = syntax_changed_place(node);
	struct variable *written = changed ? syntax_root(changed) : NULL;

	if (node->kind == SYNTAX_VARIABLE && node->variable)
		node->variable->reads += (uint32_t)change;
	else if (syntax_declared(node))
		written = node->variable;
	if (written)
		written->writes += (uint32_t)change;
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		if (child != node->first || !syntax_assigned(node))
			syntax_count(shop, child, change);
	workshop_leave(shop);
}

void syntax_forget_counts(struct workshop *shop)
{
	workshop_spend(shop, (int64_t)shop->variables.count / 4);
	for (size_t i = 0; i < shop->variables.count; i++)
		shop->variables.items[i]->reads = shop->variables.items[i]->writes = 0;
}

bool syntax_leaves(const struct syntax *statement)
{
	if (!statement)
		return false;
	if (statement->kind == SYNTAX_BLOCK)
		return syntax_leaves(syntax_last(statement));
	if (statement->kind == SYNTAX_YIELD)
		return !statement->first;
	if (statement->kind == SYNTAX_USING || statement->kind == SYNTAX_LOCK)
		return syntax_leaves(statement->first->next);
	if (statement->kind == SYNTAX_TRY && syntax_is(statement->first, SYNTAX_BLOCK)) {
		SYNTAX_EACH (clause, statement)
			if (clause->kind == SYNTAX_CATCH && !syntax_leaves(clause->first))
				return false;
		return syntax_leaves(statement->first);
	}
	if (statement->kind == SYNTAX_IF)
		return syntax_leaves(syntax_child(statement, 2)) &&
		       syntax_leaves(syntax_child(statement, 1));
	return statement->kind >= SYNTAX_RETURN && statement->kind <= SYNTAX_GOTO;
}

bool syntax_has_jump(struct workshop *shop, const struct syntax *node, enum syntax_kind kind)
{
	bool found = node->kind == kind;

	if (node->kind < SYNTAX_BLOCK || syntax_is_loop(node) ||
	    (node->kind == SYNTAX_SWITCH && kind == SYNTAX_BREAK))
		return false;
	workshop_enter(shop);
	for (node = node->first; node && !found; node = node->next)
		found = syntax_has_jump(shop, node, kind);
	workshop_leave(shop);
	return found;
}

bool syntax_contains(struct workshop *shop, const struct syntax *node, enum syntax_kind kind)
{
	bool found = node->kind == kind;

	workshop_enter(shop);
	for (node = node->first; node && !found; node = node->next)
		found = syntax_contains(shop, node, kind);
	workshop_leave(shop);
	return found;
}

bool syntax_calls(const struct workshop *shop, const struct syntax *node, const char *type,
                  const char *method)
{
	return syntax_is(node, SYNTAX_CALL) &&
	       managed_method_is(shop->game, node->method, method) &&
	       (!type ||
	        span_is(member_name(shop->game->metadata, MEMBER_TYPE, node->method->owner->row),
	                type));
}

static uint64_t bit_of(uint64_t number)
{
	return (uint64_t)2 << number % 63;
}

/* A part of a struct counts as the outermost field or the element that holds it. */
static uint64_t memory_of(const struct syntax *place)
{
	while (place->kind == SYNTAX_FIELD && place->first &&
	       place->first->type->form != HELD_OBJECT)
		place = place->first;
	switch (place->kind) {
	case SYNTAX_FIELD:
		return bit_of(place->field->row);
	case SYNTAX_ELEMENT:
		return place->first->type->form == HELD_OBJECT ? ELEMENTS_BIT : ALL_MEMORY;
	case SYNTAX_REFERENT:
		return ALL_MEMORY;
	case SYNTAX_VARIABLE: /* a struct's `this` may lie anywhere */
		return place->variable->role == VARIABLE_THIS && place->type->form != HELD_OBJECT
		               ? ALL_MEMORY
		               : 0;
	default:
		return 0;
	}
}

struct effects effects_of_node(const struct syntax *node)
{
	const struct syntax *changed = syntax_changed_place(node);
	const struct variable *written = changed ? syntax_root(changed) : NULL;
	struct effects effects = { .writes = changed ? memory_of(changed) : 0 };

	if (syntax_declared(node))
		effects.variables_written = bit_of(node->variable->number);
	else if (written)
		effects.variables_written = bit_of(written->number);
	effects.is_watched = written && written->is_watched;
	switch (node->kind) {
	case SYNTAX_VARIABLE:
		effects.variables_read = bit_of(node->variable->number);
		/* fall through */
	case SYNTAX_FIELD:
	case SYNTAX_ELEMENT:
	case SYNTAX_REFERENT:
		effects.reads = memory_of(node);
		break;
	case SYNTAX_CAST:
		effects.acts = node->flags & FLAG_CHECKED;
		break;
	case SYNTAX_CALL:
	case SYNTAX_NEW:
	case SYNTAX_ITEM:
	case SYNTAX_RAW:
	case SYNTAX_AWAIT:
	case SYNTAX_YIELD:
		effects.reads = node->flags & FLAG_ARITHMETIC ? 0 : ALL_MEMORY;
		effects.acts = !(node->flags & FLAG_PURE);
		effects.writes = effects.acts ? ALL_MEMORY : 0;
		break;
	default:
		effects.acts = node->kind >= SYNTAX_WHILE && node->kind != SYNTAX_DECLARE;
	}
	return effects;
}

struct effects effects_of(struct workshop *shop, const struct syntax *node)
{
	struct effects all = effects_of_node(node);

	workshop_enter(shop);
	SYNTAX_EACH (child, node) {
		struct effects effects = effects_of(shop, child);

		all.reads |= effects.reads;
		all.writes |= effects.writes;
		all.variables_read |= effects.variables_read;
		all.variables_written |= effects.variables_written;
		all.acts |= effects.acts;
		all.is_watched |= effects.is_watched;
	}
	workshop_leave(shop);
	return all;
}

static bool disturbs(struct effects one, struct effects other)
{
	return one.writes & (other.reads | other.writes) ||
	       one.variables_written & (other.variables_read | other.variables_written) ||
	       (one.acts && (other.acts || other.writes || other.is_watched));
}

bool effects_commute(struct effects one, struct effects other)
{
	return !disturbs(one, other) && !disturbs(other, one);
}

bool syntax_is_harmless(struct workshop *shop, const struct syntax *node)
{
	bool is_harmless = true;

	switch (node->kind) {
	case SYNTAX_CALL:
	case SYNTAX_NEW:
		is_harmless = node->flags & FLAG_ARITHMETIC && node->type->form != HELD_INTEGER;
		break;
	case SYNTAX_FIELD:
		is_harmless = !node->first || node->first->type->form == HELD_STRUCT ||
		              syntax_is_this(node->first);
		break;
	case SYNTAX_BINARY:
		is_harmless =
			(node->op != OPERATOR_DIVIDE && node->op != OPERATOR_REMAINDER) ||
			node->type->form == HELD_REAL ||
			(node->first->next->kind == SYNTAX_CONSTANT && node->first->next->number);
		break;
	case SYNTAX_CAST:
		is_harmless =
			!(node->flags & FLAG_CHECKED) &&
			(node->first->type->form != HELD_OBJECT || node->flags & FLAG_IMPLICIT);
		break;
	case SYNTAX_CONSTANT:
	case SYNTAX_LITERAL:
	case SYNTAX_VARIABLE:
	case SYNTAX_COMPOSE:
	case SYNTAX_MEMBER:
	case SYNTAX_UNARY:
	case SYNTAX_CONDITIONAL:
	case SYNTAX_AS:
	case SYNTAX_IS:
	case SYNTAX_TYPEOF:
	case SYNTAX_FUNCTION:
		break;
	default:
		return false;
	}
	workshop_enter(shop);
	for (node = node->first; node && is_harmless; node = node->next)
		is_harmless = syntax_is_harmless(shop, node);
	workshop_leave(shop);
	return is_harmless;
}
