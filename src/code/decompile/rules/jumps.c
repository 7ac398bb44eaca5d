/* A `goto` to what comes next anyway, past its loop, to its loop's end, or to a short ending. */
#include "code/decompile/rules/rules.h"

/* Where control goes from the end of a statement. */
struct sequel {
	const struct syntax *next; /* in the same block */
	const struct sequel
		*outer; /* from that block's end; NULL at the end of a loop or the body */
};

struct surroundings {
	const struct sequel *after_break;
	const struct syntax *loop_body;
};

struct jumps {
	struct workshop *shop;
	struct sequel end_of_method;
	uint32_t *counts; /* of the jumps to each label */
	const struct syntax **labels;
	unsigned ending_size_limit;
	bool has_changed;
};

static bool is_plain_return(const struct syntax *statement)
{
	return syntax_is(statement, SYNTAX_RETURN) && !statement->first;
}

/* Whether control comes to the same place without the jump. */
static bool falls_to(struct jumps *j, const struct sequel *sequel, const struct syntax *jump)
{
	for (; sequel; sequel = sequel->outer) {
		const struct syntax *next = sequel->next;

		if (sequel == &j->end_of_method)
			return is_plain_return(jump);
		workshop_spend(j->shop, 1);
		for (; syntax_is(next, SYNTAX_LABEL); next = next->next)
			if (jump->kind == SYNTAX_GOTO && next->number == jump->number)
				return true;
		if (next)
			return next->kind == jump->kind && next->number == jump->number &&
			       !next->first;
	}
	return false;
}

static bool ends_loop_body(const struct syntax *body, const struct syntax *jump)
{
	bool is_there = false;

	for (const struct syntax *statement = body ? body->first : NULL; statement;
	     statement = statement->next)
		is_there = statement->kind == SYNTAX_LABEL &&
		           (is_there || statement->number == jump->number);
	return is_there;
}

/* A copy of the few statements from a label to a `return` or a `throw`; else NULL. */
static struct syntax *ending_at(struct jumps *j, const struct syntax *label)
{
	struct syntax *copy = syntax_block(j->shop, NULL);
	unsigned size = 0;

	for (const struct syntax *next = label->next; next; next = next->next) {
		if (next->kind == SYNTAX_LABEL)
			continue;
		size += syntax_size(next, j->ending_size_limit);
		if (size >= j->ending_size_limit ||
		    (next->kind >= SYNTAX_BLOCK && next->kind != SYNTAX_RETURN &&
		     next->kind != SYNTAX_THROW))
			return NULL;
		syntax_append(copy, syntax_copy(j->shop, next));
		if (syntax_leaves(next))
			return copy;
	}
	if (!label->mark)
		return NULL;
	syntax_append(copy, syntax_new(j->shop, SYNTAX_RETURN, NULL, NULL, NULL));
	return copy;
}

static void rewrite_goto(struct jumps *j, struct syntax **link, struct surroundings around)
{
	struct syntax *jump = *link;
	struct syntax *ending = NULL;

	if (falls_to(j, around.after_break, jump))
		jump->kind = SYNTAX_BREAK;
	else if (ends_loop_body(around.loop_body, jump))
		jump->kind = SYNTAX_CONTINUE;
	else if (!j->ending_size_limit || !j->labels[jump->number] ||
	         !(ending = ending_at(j, j->labels[jump->number])))
		return;
	j->counts[jump->number]--;
	j->has_changed = true;
	jump->number = 0;
	if (ending)
		syntax_splice(link, ending);
}

static void rewrite_block(struct jumps *j, struct syntax *block, const struct sequel *sequel,
                          struct surroundings around);

static void rewrite_statement(struct jumps *j, struct syntax *statement,
                              const struct sequel *sequel, struct surroundings around)
{
	static const struct syntax repeat = { .kind = SYNTAX_CONTINUE };
	struct sequel again = { &repeat, NULL };

	workshop_enter(j->shop);
	if (syntax_is_loop(statement) || statement->kind == SYNTAX_SWITCH)
		around.after_break = sequel;
	SYNTAX_EACH (child, statement) {
		if (syntax_is_loop(statement))
			around.loop_body = child;
		if (child->kind == SYNTAX_BLOCK)
			rewrite_block(j, child, syntax_is_loop(statement) ? &again : sequel,
			              around);
		else if (child->kind > SYNTAX_BLOCK)
			rewrite_statement(j, child, child->kind == SYNTAX_FINALLY ? NULL : sequel,
			                  around);
	}
	workshop_leave(j->shop);
}

static void rewrite_block(struct jumps *j, struct syntax *block, const struct sequel *sequel,
                          struct surroundings around)
{
	for (struct syntax **link = &block->first; *link;) {
		struct syntax *statement = *link;
		struct sequel after = { statement->next, sequel };
		bool is_jump = statement->kind == SYNTAX_GOTO ||
		               statement->kind == SYNTAX_CONTINUE || is_plain_return(statement);

		if (is_jump && falls_to(j, &after, statement)) {
			if (statement->kind == SYNTAX_GOTO)
				j->counts[statement->number]--;
			j->has_changed = true;
			*link = statement->next;
			continue;
		}
		if (statement->kind == SYNTAX_GOTO)
			rewrite_goto(j, link, around);
		else if (statement->kind >= SYNTAX_IF)
			rewrite_statement(j, statement, &after, around);
		link = &(*link)->next;
	}
}

/* A label's `mark` says that the method ends with its block. */
static void survey(struct jumps *j, struct syntax *node, bool is_body)
{
	workshop_enter(j->shop);
	SYNTAX_EACH (child, node) {
		if (child->kind == SYNTAX_GOTO)
			j->counts[child->number]++;
		if (child->kind == SYNTAX_LABEL) {
			j->labels[child->number] = child;
			child->mark = is_body && j->shop->method->result->form == HELD_VOID;
		}
		if (child->kind >= SYNTAX_BLOCK)
			survey(j, child, false);
	}
	workshop_leave(j->shop);
}

/* Drops the labels that nothing jumps to, and what then cannot be reached. */
static void sweep(struct jumps *j, struct syntax *node)
{
	bool is_reached = true;

	workshop_enter(j->shop);
	for (struct syntax **link = &node->first; *link;) {
		struct syntax *child = *link;

		is_reached |= child->kind == SYNTAX_LABEL && j->counts[child->number];
		if (child->kind == SYNTAX_LABEL
		            ? !j->counts[child->number]
		            : !is_reached && !syntax_contains(j->shop, child, SYNTAX_LABEL)) {
			*link = child->next;
			j->has_changed = true;
			continue;
		}
		if (child->kind >= SYNTAX_BLOCK)
			sweep(j, child);
		is_reached = node->kind != SYNTAX_BLOCK || !syntax_leaves(child);
		link = &child->next;
	}
	workshop_leave(j->shop);
}

bool jumps_remove(struct workshop *shop, struct syntax *body, unsigned ending_size_limit)
{
	struct jumps j = {
		.shop = shop,
		.counts = workshop_new(shop, uint32_t, shop->label_count),
		.labels = workshop_new(shop, const struct syntax *, shop->label_count),
		.ending_size_limit = ending_size_limit,
	};

	survey(&j, body, true);
	rewrite_block(&j, body, &j.end_of_method, (struct surroundings){ 0 });
	sweep(&j, body);
	return j.has_changed;
}
