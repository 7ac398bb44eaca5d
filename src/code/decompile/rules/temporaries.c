/*
 * Folding a variable into its use. Its value moves forward, in the order in which C# evaluates,
 * past everything that it commutes with; so no effect changes its place among the others.
 */
#include "code/decompile/rules/rules.h"

enum {
	/* Statements that a value moves past. */
	DISTANCE_LIMIT = 48,
	/* Nodes in a value that is folded, and in one that is repeated at each use. */
	FOLDED_SIZE_LIMIT = 120,
	REPEATED_SIZE_LIMIT = 4,
	USE_LIMIT = 16,
};

struct mover {
	struct workshop *shop;
	const struct variable *variable;
	const struct syntax *value;
	struct effects effects;
	struct syntax *uses[USE_LIMIT];
	uint32_t use_count;
	bool is_receiver;
	unsigned distance;
};

static bool is_place(const struct syntax *node)
{
	return node->kind >= SYNTAX_VARIABLE && node->kind <= SYNTAX_REFERENT;
}

/* A struct's method gets a copy that is thrown away, or is of a kind that changes nothing. */
static bool may_be_receiver(const struct mover *mover, const struct syntax *call)
{
	return !is_place(mover->value) || method_keeps_receiver(mover->shop, call->method);
}

static bool move_through(struct mover *mover, struct syntax *node);

static bool move_through_list(struct mover *mover, struct syntax *first)
{
	for (struct syntax *node = first; node; node = node->next)
		if (!move_through(mover, node))
			return false;
	return true;
}

/* For code that may not run, or may run again. Only a value without effects goes into the former.
 */
static bool move_past(struct mover *mover, struct syntax *node, bool may_enter)
{
	if (may_enter && !effects_are_visible(mover->effects))
		return move_through(mover, node) ||
		       (mover->use_count < mover->variable->reads && node->kind == SYNTAX_BLOCK &&
		        syntax_is(syntax_last(node), SYNTAX_RETURN));
	return effects_commute(mover->effects, effects_of(mover->shop, node)) &&
	       !(node->kind >= SYNTAX_BLOCK && effects_are_visible(mover->effects));
}

/* A place is not read where it is written; only what leads to it is evaluated. */
static bool move_through_place(struct mover *mover, struct syntax *place)
{
	while (place->kind == SYNTAX_FIELD && place->first &&
	       place->first->type->form != HELD_OBJECT)
		place = place->first;
	return place->kind == SYNTAX_VARIABLE ||
	       (is_place(place) ? move_through_list(mover, place->first)
	                        : move_through(mover, place));
}

static bool move_through_children(struct mover *mover, struct syntax *node)
{
	bool is_open = true;

	switch (node->kind) {
	case SYNTAX_BINARY:
		if (node->op < OPERATOR_AND_ALSO)
			break;
		/* fall through */
	case SYNTAX_CONDITIONAL:
	case SYNTAX_IF:
	case SYNTAX_SWITCH:
		if (!move_through(mover, node->first))
			return false;
		for (struct syntax *arm = node->first->next; arm; arm = arm->next)
			is_open &= move_past(mover, arm, true);
		return is_open;
	case SYNTAX_FOREACH:
	case SYNTAX_USING:
	case SYNTAX_LOCK:
	case SYNTAX_FOR:
		return move_through(mover, node->first) && move_past(mover, node, false);
	case SYNTAX_WHILE:
	case SYNTAX_DO:
	case SYNTAX_TRY:
		return move_past(mover, node, false);
	case SYNTAX_LABEL:
		return false;
	default:
		break;
	}
	if (!syntax_changed_place(node))
		return move_through_list(mover, node->first);
	if (node->kind == SYNTAX_CALL && syntax_is_variable(node->first, mover->variable) &&
	    may_be_receiver(mover, node)) {
		mover->is_receiver = true;
		return move_through_list(mover, node->first);
	}
	return move_through_place(mover, node->first) &&
	       move_through_list(mover, node->first->next);
}

/* False where the value can go no further, or need not. */
static bool move_through(struct mover *mover, struct syntax *node)
{
	if (syntax_is_variable(node, mover->variable)) {
		mover->uses[mover->use_count++] = node;
		return mover->use_count < mover->variable->reads;
	}
	if (mover->use_count == mover->variable->reads ||
	    (node->kind >= SYNTAX_ASSIGN && ++mover->distance > DISTANCE_LIMIT))
		return false;
	workshop_enter(mover->shop);
	bool is_open = move_through_children(mover, node);

	workshop_leave(mover->shop);
	return is_open && effects_commute(mover->effects, effects_of_node(node));
}

bool temporaries_is_repeatable(const struct syntax *value)
{
	if (syntax_size(value, REPEATED_SIZE_LIMIT + 1) > REPEATED_SIZE_LIMIT)
		return false;
	while (value && (value->kind == SYNTAX_FIELD || value->kind == SYNTAX_LENGTH ||
	                 value->kind == SYNTAX_REFERENT))
		value = value->first;
	return !value || value->kind == SYNTAX_VARIABLE;
}

static bool fold(struct workshop *shop, struct syntax *statement, struct syntax *tail)
{
	struct variable *variable = syntax_assigned(statement);
	struct syntax *value = statement->first->next;
	struct mover mover = { shop, variable, value, effects_of(shop, value), .use_count = 0 };

	if (variable->reads > (temporaries_is_repeatable(value) ? USE_LIMIT : 1) ||
	    syntax_size(value, FOLDED_SIZE_LIMIT) == FOLDED_SIZE_LIMIT ||
	    (variable->writes > 1 && variable->reads > 1) || variable->writes > 2)
		return false;
	if (move_through_list(&mover, statement->next) && tail)
		move_through(&mover, tail);
	if (mover.use_count < variable->reads || variable->writes != 1U + mover.is_receiver)
		return false;
	for (uint32_t i = 0; i < mover.use_count; i++) {
		syntax_replace(mover.uses[i], i ? syntax_copy(shop, value) : value);
		if (i)
			syntax_count(shop, mover.uses[i], 1);
	}
	variable->reads = variable->writes = 0;
	return true;
}

/* What is left of a value that nobody reads; NULL if nothing. */
static struct syntax *effect_of(struct workshop *shop, struct syntax *statement)
{
	struct syntax *value = syntax_bare(statement->first->next);

	if (!effects_are_visible(effects_of(shop, value))) {
		syntax_count(shop, statement, -1);
		return NULL;
	}
	if (!syntax_can_stand_alone(shop, value))
		return statement;
	syntax_assigned(statement)->writes--;
	return syntax_take(shop, value);
}

bool temporaries_fold(struct workshop *shop, struct syntax *block, struct syntax *tail)
{
	uint32_t count;
	struct syntax **statements = syntax_children(shop, block, &count);
	struct syntax *rest = NULL;
	bool has_changed = false;

	/* From the end, so that each argument finds those after it in their places. */
	while (count--) {
		struct syntax *statement = statements[count];
		const struct variable *variable = syntax_assigned(statement);

		statement->next = rest;
		if (variable && variable->role != VARIABLE_THIS && !variable->reads)
			statement = effect_of(shop, statement);
		else if (variable && variable->role == VARIABLE_LOCAL &&
		         fold(shop, statement, tail))
			statement = NULL;
		has_changed |= statement != statements[count];
		if (statement) {
			statement->next = rest;
			rest = statement;
		}
	}
	block->first = rest;
	return has_changed;
}

bool rule_fold_temporaries(struct workshop *shop, struct syntax *block)
{
	return temporaries_fold(shop, block, NULL);
}

static bool never_changes(const struct syntax *value)
{
	value = syntax_bare(value);
	if (value->kind == SYNTAX_LENGTH || (value->kind == SYNTAX_FIELD && value->first &&
	                                     value->first->type->form == HELD_STRUCT))
		return never_changes(value->first);
	if (value->kind != SYNTAX_VARIABLE)
		return value->kind == SYNTAX_CONSTANT || value->kind == SYNTAX_LITERAL ||
		       value->kind == SYNTAX_TYPEOF;
	const struct variable *source = value->variable;

	if (source->role == VARIABLE_THIS)
		return source->type->form == HELD_OBJECT;
	return !source->is_reassigned && source->writes == (source->role == VARIABLE_LOCAL);
}

bool copies_take(struct workshop *shop, struct syntax *block)
{
	bool has_changed = false;

	for (struct syntax **link = &block->first; *link;) {
		struct variable *variable = syntax_assigned(*link);
		const struct syntax *value = variable ? (*link)->first->next : NULL;

		workshop_spend(shop, 1);
		/* A cast that boxes makes a new object each time. */
		if (variable && variable->role == VARIABLE_LOCAL && variable->writes == 1 &&
		    never_changes(value) &&
		    (value->type->form == HELD_OBJECT) ==
		            (syntax_bare(value)->type->form == HELD_OBJECT) &&
		    !syntax_mentions(shop, value, variable)) {
			variable->note = (*link)->first->next;
			*link = (*link)->next;
			has_changed = true;
		} else {
			link = &(*link)->next;
		}
	}
	return has_changed;
}

void copies_put(struct workshop *shop, struct syntax *node)
{
	workshop_enter(shop);
	while (node->kind == SYNTAX_VARIABLE && node->variable->note) {
		struct span given_name = node->variable->given_name;

		syntax_replace(node, syntax_copy(shop, node->variable->note));
		if (node->kind == SYNTAX_VARIABLE && node->variable->role == VARIABLE_LOCAL &&
		    !node->variable->given_name.size)
			node->variable->given_name = given_name;
	}
	SYNTAX_EACH (child, node)
		copies_put(shop, child);
	workshop_leave(shop);
}
