/*
 * A `goto` that skips forward. What it skips moves into the arms that do run it, if it is short.
 * Otherwise a flag says that it is to be skipped: compilers turn just such flags into jumps.
 */
#include "code/decompile/rules/rules.h"

enum {
	/* For one label: the nodes that may be copied, without and with a flag, and its tests. */
	COPY_LIMIT = 36,
	FLAGGED_COPY_LIMIT = 6,
	TEST_LIMIT = 3,
	RANGE_SIZE_LIMIT = 1 << 14,
	/* Steps that are kept for the rest of the body. */
	SPARE_STEPS = 1 << 19,
};

struct lowering {
	struct workshop *shop;
	uint64_t label;
	struct variable *flag; /* NULL if none may be used */
	unsigned copies_left;
	unsigned tests;
	bool has_failed;
};

/* How a jump gets out of the statements that are being changed. */
struct way {
	bool breaks; /* else it runs to their end */
	bool sets_flag;
};

static unsigned count_jumps(struct workshop *shop, const struct syntax *node, uint64_t label)
{
	unsigned count = node->kind == SYNTAX_GOTO && node->number == label;

	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		if (child->kind >= SYNTAX_BLOCK)
			count += count_jumps(shop, child, label);
	workshop_leave(shop);
	return count;
}

static struct syntax *set_flag(struct lowering *l, bool value)
{
	return syntax_assign(l->shop, syntax_variable(l->shop, l->flag),
	                     syntax_truth(l->shop, value));
}

static struct syntax *test_flag(struct lowering *l, bool is_set, struct syntax *block)
{
	struct syntax *flag = syntax_variable(l->shop, l->flag);

	l->tests++;
	return syntax_new(l->shop, SYNTAX_IF, NULL, is_set ? flag : syntax_not(l->shop, flag),
	                  block);
}

static struct syntax *arm_of(struct syntax *child)
{
	return child->kind == SYNTAX_SECTION ? syntax_last(child) : child;
}

/* Gives an `if` its `else`, and a `switch` its default. False if it has other ways to its end. */
static bool complete_arms(struct workshop *shop, struct syntax *statement,
                          const struct syntax *rest)
{
	bool has_default = false;

	if (statement->kind == SYNTAX_IF && !syntax_child(statement, 2))
		syntax_append(statement, syntax_block(shop, NULL));
	if (statement->kind != SYNTAX_SWITCH)
		return statement->kind == SYNTAX_IF;
	for (const struct syntax *section = statement->first->next; section;
	     section = section->next) {
		has_default |= section->flags & FLAG_DEFAULT;
		if (syntax_has_jump(shop, section, SYNTAX_BREAK))
			return false;
	}
	if (!has_default) {
		syntax_append(statement, syntax_new(shop, SYNTAX_SECTION, NULL,
		                                    syntax_block(shop, NULL), NULL));
		syntax_last(statement)->flags = FLAG_DEFAULT;
	}
	return !syntax_has_jump(shop, rest, SYNTAX_BREAK);
}

/* Moves what follows a statement to the end of each of its arms that goes on. */
static bool take_in_rest(struct lowering *l, struct syntax *statement)
{
	struct syntax rest = { .kind = SYNTAX_BLOCK, .first = statement->next };
	unsigned count = 0;

	if (!complete_arms(l->shop, statement, &rest))
		return false;
	for (struct syntax *child = statement->first->next; child; child = child->next)
		count += !syntax_leaves(arm_of(child));
	unsigned cost = count > 1 ? (count - 1) * (syntax_size(&rest, COPY_LIMIT + 2) - 1) : 0;

	if (cost > l->copies_left || (cost && syntax_contains(l->shop, &rest, SYNTAX_LABEL)))
		return false;
	l->copies_left -= cost;
	statement->next = NULL;
	for (struct syntax *child = statement->first->next; child; child = child->next) {
		struct syntax *last = syntax_last(arm_of(child));

		if (!syntax_leaves(last))
			*(last ? &last->next : &arm_of(child)->first) =
				--count ? syntax_copy(l->shop, &rest)->first : rest.first;
	}
	return true;
}

static void lower_block(struct lowering *l, struct syntax *block, struct way way);

static void lower_inside(struct lowering *l, struct syntax *statement, struct way way)
{
	workshop_enter(l->shop);
	SYNTAX_EACH (child, statement)
		if (child->kind == SYNTAX_BLOCK)
			lower_block(l, child, way);
		else if (child->kind > SYNTAX_BLOCK)
			lower_inside(l, child, way);
	workshop_leave(l->shop);
}

static struct syntax *instead_of_jump(struct lowering *l, struct way way)
{
	struct syntax *leave =
		way.breaks ? syntax_new(l->shop, SYNTAX_BREAK, NULL, NULL, NULL) : NULL;
	struct syntax *first = way.sets_flag ? set_flag(l, true) : leave;

	if (way.sets_flag)
		first->next = leave;
	return first;
}

static void lower_block(struct lowering *l, struct syntax *block, struct way way)
{
	for (struct syntax **link = &block->first; *link && !l->has_failed; link = &(*link)->next) {
		struct syntax *statement = *link;
		bool takes_break = syntax_is_loop(statement) || statement->kind == SYNTAX_SWITCH;

		if (statement->kind < SYNTAX_BLOCK || !count_jumps(l->shop, statement, l->label))
			continue;
		/* Other jumps may lead to what follows, which must then stay where it is. */
		for (const struct syntax *later = statement->next; later; later = later->next)
			l->has_failed |= later->kind == SYNTAX_LABEL &&
			                 (!way.breaks || statement->kind == SYNTAX_GOTO);
		if (statement->kind == SYNTAX_GOTO) {
			*link = instead_of_jump(l, way);
			return;
		}
		bool needs_test =
			way.breaks ? takes_break : statement->next && !take_in_rest(l, statement);

		l->has_failed |= needs_test && !l->flag;
		if (l->has_failed)
			return;
		lower_inside(
			l, statement,
			(struct way){ way.breaks || takes_break, way.sets_flag || needs_test });
		if (!needs_test)
			continue;
		struct syntax *guarded = syntax_block(l->shop, NULL);
		struct syntax *test = test_flag(l, way.breaks, guarded);

		if (way.breaks) {
			guarded->first = instead_of_jump(l, (struct way){ .breaks = true });
			test->next = statement->next;
		} else {
			guarded->first = statement->next;
		}
		statement->next = test;
	}
}

/* Tries it on a copy of the statements from `*link` up to the label. */
static bool lower_range(struct workshop *shop, struct syntax **link, struct syntax *label,
                        bool uses_flag)
{
	struct lowering l = { shop, label->number,
		              uses_flag ? variable_new(shop, shop->primitives[TYPE_BOOL]) : NULL,
		              .copies_left = uses_flag ? FLAGGED_COPY_LIMIT : COPY_LIMIT };
	struct syntax *copy = syntax_block(shop, NULL);
	struct syntax **end = &copy->first;
	unsigned size = 0;

	for (const struct syntax *statement = *link; statement != label;
	     statement = statement->next) {
		size += syntax_size(statement, RANGE_SIZE_LIMIT);
		if (size >= RANGE_SIZE_LIMIT)
			return false;
		*end = syntax_copy(shop, statement);
		end = &(*end)->next;
	}
	lower_block(&l, copy, (struct way){ 0 });
	if (l.has_failed || l.tests > TEST_LIMIT)
		return false;
	if (l.tests) {
		struct syntax *start = set_flag(&l, false);

		l.flag->is_reassigned = true;
		start->next = copy->first;
		copy->first = start;
	}
	(*link)->next = label->next;
	syntax_splice(link, copy);
	return true;
}

static bool lower_label(struct workshop *shop, struct syntax *block, struct syntax *label,
                        bool uses_flags)
{
	struct syntax **link = &block->first;

	if (shop->steps_left < SPARE_STEPS)
		return false;
	while (*link != label && !count_jumps(shop, *link, label->number))
		link = &(*link)->next;
	for (const struct syntax *later = label->next; later; later = later->next)
		if (count_jumps(shop, later, label->number))
			return false;
	return *link != label && (lower_range(shop, link, label, false) ||
	                          (uses_flags && lower_range(shop, link, label, true)));
}

bool gotos_lower(struct workshop *shop, struct syntax *node, bool uses_flags)
{
	bool has_changed = false;

	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		if (child->kind == SYNTAX_LABEL)
			has_changed |= lower_label(shop, node, child, uses_flags);
		else if (child->kind >= SYNTAX_BLOCK)
			has_changed |= gotos_lower(shop, child, uses_flags);
	workshop_leave(shop);
	return has_changed;
}
