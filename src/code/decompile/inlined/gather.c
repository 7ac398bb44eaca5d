/* Whether the statements that a match has taken can become one call, with the same effects. */
#include "code/decompile/inlined/match.h"

bool stores_other_fields(const struct syntax *one, const struct syntax *other)
{
	return one->kind == SYNTAX_ASSIGN && other->kind == SYNTAX_ASSIGN &&
	       one->first->kind == SYNTAX_FIELD && other->first->kind == SYNTAX_FIELD &&
	       one->first->field->row != other->first->field->row;
}

static const struct taken *taken_at(const struct match *m, const struct syntax *statement)
{
	const struct taken *found = NULL;

	for (uint32_t i = 0; i < m->taken_count; i++)
		if (m->taken[i].spot.statement == statement) {
			if (found && found->epoch != m->taken[i].epoch)
				return NULL;
			found = &m->taken[i];
		}
	return found;
}

static bool makes_object(const struct match *m)
{
	return m->pattern->is_constructor && m->pattern->effects &&
	       !syntax_is_this(m->slots[0].whole);
}

/* A store of an object initialiser, which the compiler has sorted among the constructor's. */
static bool can_wait(const struct match *m, const struct syntax *statement)
{
	if (!m->pattern->is_constructor || !m->pattern->effects ||
	    statement->kind != SYNTAX_ASSIGN || statement->first->kind != SYNTAX_FIELD ||
	    !syntax_is_variable(statement->first->first, m->slots[0].whole->variable))
		return false;
	for (uint32_t i = 0; i < m->taken_count; i++) {
		const struct syntax *taken = m->taken[i].spot.statement;

		if (taken == statement ||
		    (taken->mark > statement->mark && !stores_other_fields(taken, statement)))
			return false;
	}
	return true;
}

/* Whether all that is taken can happen at the last one's spot, in the pattern's order. */
bool match_can_gather(struct match *m)
{
	struct workshop *shop = m->values->shop;
	struct spot first = m->taken[0].spot;
	struct effects moved = { 0 }, waiting = { 0 };
	uint64_t stored = 0;
	uint8_t epoch = 1;
	unsigned count = 0;

	m->last = first;
	for (uint32_t i = 0; i < m->taken_count; i++) {
		struct spot spot = m->taken[i].spot;

		if (spot.block != first.block)
			return false;
		first = spot_precedes(spot, first) ? spot : first;
		m->last = spot_precedes(m->last, spot) ? spot : m->last;
	}
	if (makes_object(m) && spot_precedes(m->start, first))
		first = spot_after(m->start);
	for (struct syntax *statement = first.statement; statement != m->last.statement->next;
	     statement = statement->next) {
		const struct taken *taken = taken_at(m, statement);
		struct effects effects = effects_of(shop, statement);

		/* The variables hold still, except those that the effects set: see is_private(). */
		effects.variables_read = effects.variables_written = 0;
		if (++count <= MATCH_WINDOW && m->waiting_count < PATTERN_EFFECT_LIMIT &&
		    can_wait(m, statement) &&
		    (makes_object(m) || !effects_commute(moved, effects))) {
			m->waiting[m->waiting_count++] = statement;
			waiting.writes |= effects.writes;
			continue;
		}
		if (!taken && !effects_commute(waiting, effects))
			return false;
		if (count > 2 * MATCH_WINDOW || (!taken && !effects_commute(moved, effects)))
			return false;
		if (!taken)
			continue;
		if (taken->epoch != epoch || (!taken->is_effect && effects.reads & stored))
			return false;
		epoch += effects.acts;
		stored = effects.acts ? 0 : stored | effects.writes;
		moved.reads |= effects.reads;
		moved.writes |= effects.writes;
		moved.acts |= effects.acts;
	}
	return true;
}

static bool binding_mentions(struct workshop *shop, const struct binding *binding,
                             const struct variable *variable)
{
	bool mentions = binding->whole && syntax_mentions(shop, binding->whole, variable);

	for (unsigned i = 0; i < LANE_LIMIT; i++)
		mentions |= binding->lanes[i] && syntax_mentions(shop, binding->lanes[i], variable);
	return mentions;
}

/* Whether no other code uses what the callee kept in a local; or its result, before that is made.
 */
static bool is_private(struct match *m, unsigned slot, bool is_result)
{
	struct workshop *shop = m->values->shop;
	const struct syntax *local = m->slots[slot].whole;
	unsigned inside = 0;

	if (!syntax_is(local, SYNTAX_VARIABLE) || local->variable->role != VARIABLE_LOCAL)
		return false;
	struct variable *variable = local->variable;

	for (unsigned i = 0; i < m->pattern->argument_count; i++)
		if (i != slot && binding_mentions(shop, &m->slots[i], variable))
			return false;
	for (const struct syntax *statement = m->start.statement;
	     statement != m->last.statement->next; statement = statement->next) {
		const struct taken *taken = taken_at(m, statement);
		unsigned mentions = syntax_mentions(shop, statement, variable);
		bool allocates = statement == m->start.statement && makes_object(m);

		for (uint32_t i = 0; i < m->waiting_count; i++)
			mentions = m->waiting[i] == statement && !slot ? 0 : mentions;
		if (mentions && !allocates &&
		    !(taken && (taken->is_effect || statement->first->variable->reads == 1)))
			return false;
		inside += mentions - (syntax_assigned(statement) == variable);
	}
	return is_result || inside == variable->reads;
}

bool match_hides_its_locals(struct match *m)
{
	const struct pattern *pattern = m->pattern;

	if (makes_object(m) && !is_private(m, 0, true))
		return false;
	for (unsigned slot = pattern->argument_count; slot < pattern->slot_count; slot++)
		if (!is_private(m, slot, pattern->result && pattern->result->slot == slot))
			return false;
	return true;
}
