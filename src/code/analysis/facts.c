/*
 * What is known of a value. A cast makes no new value: the code tests the object's class and goes
 * on with the same pointer. So each edge carries what its branch has shown, and the type of a value
 * is asked for along a path.
 */
#include "code/analysis/builder.h"

enum {
	/* Older links are forgotten, which can only make a type less exact. */
	LINKS_SEARCHED = 48,
	CONDITION_DEPTH_LIMIT = 4,
};

static const struct knowledge_link *link_about(const struct analysis *an, ir_ref value,
                                               uint32_t knowledge)
{
	for (unsigned i = 0; knowledge && i < LINKS_SEARCHED; i++) {
		const struct knowledge_link *link = &an->links.items[knowledge];

		if (link->value == value)
			return link;
		knowledge = link->next;
	}
	return NULL;
}

static struct fact fact_of_object(const struct managed_type *type)
{
	return fact_of_type(type->form == HELD_OBJECT ? FACT_VALUE : FACT_BOXED, type);
}

struct fact fact_refined(const struct analysis *an, ir_ref value, uint32_t knowledge)
{
	const struct knowledge_link *link = link_about(an, value, knowledge);

	return link && link->type ? fact_of_object(link->type) : node_at(an, value)->fact;
}

bool analysis_is_null(const struct analysis *an, ir_ref value, uint32_t knowledge)
{
	const struct knowledge_link *link =
		node_at(an, value)->is_refined ? link_about(an, value, knowledge) : NULL;

	return link && !link->type;
}

bool fact_equal(struct fact one, struct fact other)
{
	return one.kind == other.kind && one.type == other.type && one.number == other.number;
}

static bool is_object(struct fact fact)
{
	return fact.kind == FACT_BOXED ||
	       (fact.kind == FACT_VALUE && fact.type->form == HELD_OBJECT);
}

struct fact fact_common(const struct analysis *an, struct fact one, struct fact other)
{
	if (fact_equal(one, other))
		return one;
	if (is_object(one) && is_object(other))
		return fact_of_type(FACT_VALUE,
		                    managed_common_base(an->game, one.type, other.type));
	/* Code loads the class of one object again after a call. */
	if (one.kind == other.kind && one.kind >= FACT_CLASS_OF && one.kind <= FACT_BOUNDS_OF &&
	    one.number && one.number == other.number) {
		one.type = managed_common_base(an->game, one.type, other.type);
		return one.type ? one : NO_FACT;
	}
	if (one.kind == FACT_CLASS_OF && other.kind == FACT_CLASS_OF)
		return fact_of_type(FACT_CLASS_OF,
		                    managed_common_base(an->game, one.type, other.type));
	if (one.kind == FACT_CLASS && other.kind == FACT_CLASS_OF)
		return fact_common(an, other, one);
	if (one.kind == FACT_CLASS_OF &&
	    other.kind == FACT_CLASS) /* the code has compared the two */
		return fact_of_type(FACT_CLASS_OF,
		                    managed_common_base(an->game, one.type, other.type));
	if (one.kind >= FACT_CLASS && other.kind >= FACT_CLASS)
		return (struct fact){ .kind = FACT_RUNTIME };
	/* An element of an array, and a `ref` to the same type */
	if (one.kind == FACT_AMONG_ELEMENTS && !one.number && other.kind == FACT_VALUE)
		return other.type == managed_byref(an->game, one.type) ? other : NO_FACT;
	if (other.kind == FACT_AMONG_ELEMENTS && one.kind == FACT_VALUE)
		return fact_common(an, other, one);
	return NO_FACT;
}

static struct fact fact_of_address(struct analysis *an, ir_ref value, uint32_t knowledge)
{
	struct memory_place place = place_along(an, value, 0, knowledge);
	int64_t size = place.kind == PLACE_ELEMENT ? managed_size(an->game, place.type) : 0;

	if (size)
		return (struct fact){ .kind = FACT_AMONG_ELEMENTS,
			              .type = place.type,
			              .number = (uint32_t)((place.offset % size + size) % size) };
	if (place.kind == PLACE_RUNTIME)
		return (struct fact){ .kind = FACT_RUNTIME };
	/* A pointer that steps through an array of its type */
	if (place.kind == PLACE_REFERENT && node_at(an, place.base)->fact.kind == FACT_VALUE &&
	    (size = managed_size(an->game, place.type)) && place.offset % size == 0)
		return node_at(an, place.base)->fact;
	return fact_of_type(FACT_VALUE, managed_byref(an->game, place_type(an->game, &place)));
}

bool fact_for_merge(struct analysis *an, ir_ref value, uint32_t knowledge, struct fact *ret)
{
	const struct node *node = node_at(an, value);
	const struct knowledge_link *link =
		node->is_refined ? link_about(an, value, knowledge) : NULL;

	if (node->code == NODE_UNDEFINED || node_is_number(node, 0) || (link && !link->type))
		return false;
	*ret = link ? fact_of_object(link->type) : node->fact;
	if ((node->code == IR_ADD && node->size == an->word) ||
	    (ret->kind == FACT_STATICS && wants_body(an)))
		*ret = fact_of_address(an, value, knowledge);
	return true;
}

uint32_t knowledge_add(struct analysis *an, uint32_t knowledge, ir_ref value,
                       const struct managed_type *type)
{
	struct fact known = fact_along(an, value, knowledge);

	if (value == UNDEFINED || (known.kind && !is_object(known)))
		return knowledge;
	/* An interface has no fields, and a base class says nothing new. */
	if (type && known.kind &&
	    (known.type == type || managed_is_interface(an->game, type) ||
	     managed_ancestor(an->game, known.type, managed_definition(type))))
		return knowledge;
	if (!push_or_stop(an, &an->links, (struct knowledge_link){ value, knowledge, type }))
		return knowledge;
	node_at(an, value)->is_refined = true;
	return (uint32_t)an->links.count - 1;
}

/* The value that a condition compares with null, or IR_NONE. */
static ir_ref tested_for_null(const struct analysis *an, const struct node *test)
{
	return test->code == IR_COMPARE && test->detail <= IR_NOT_EQUAL &&
	                       node_is_number(node_at(an, test->b), 0)
	               ? test->a
	               : IR_NONE;
}

/*
 * ARM code joins null checks: it loads the second object only if the first is there, and branches
 * once. Past that branch, the register does not hold what it did on the path without the first.
 */
static uint32_t assume_both_checked(struct analysis *an, uint32_t knowledge,
                                    const struct node *select, bool holds)
{
	const struct routine *routine = &an->routine;
	ir_ref first = tested_for_null(an, node_at(an, select->c));
	ir_ref second = tested_for_null(an, node_at(an, select->a));
	struct fact common = NO_FACT, fact;
	bool has_fact = false;

	if (first == IR_NONE || second == IR_NONE ||
	    node_at(an, select->c)->detail != IR_NOT_EQUAL ||
	    tested_for_null(an, node_at(an, select->b)) != first ||
	    holds != (node_at(an, select->b)->detail == IR_NOT_EQUAL))
		return knowledge;
	const struct node *phi = node_at(an, second);
	const struct block *block = &routine->blocks.items[phi->block];

	if (phi->code != NODE_PHI || block->closes_loop)
		return knowledge;
	for (uint32_t i = 0; i < block->entries.count && spend(an, 1); i++) {
		ir_ref value = routine_list(routine, phi->b).items[i];
		uint32_t along =
			routine->edges.items[routine->entries.items[block->entries.first + i]]
				.knowledge;
		const struct knowledge_link *link = link_about(an, first, along);

		if (value == IR_NONE || (link && !link->type) ||
		    !fact_for_merge(an, value, along, &fact))
			continue;
		common = has_fact ? fact_common(an, common, fact) : fact;
		has_fact = true;
	}
	return is_object(common) ? knowledge_add(an, knowledge, second, common.type) : knowledge;
}

static uint32_t assume_at_depth(struct analysis *an, uint32_t knowledge, ir_ref condition,
                                bool holds, unsigned depth)
{
	const struct node *node = node_at(an, condition);

	switch (depth < CONDITION_DEPTH_LIMIT ? node->code : IR_UNKNOWN) {
	case NODE_IS:
		return holds ? knowledge_add(an, knowledge, node->a, node->fact.type) : knowledge;
	case IR_COMPARE:
		if (node->detail > IR_NOT_EQUAL || !node_is_number(node_at(an, node->b), 0))
			return knowledge;
		return assume_at_depth(an, knowledge, node->a,
		                       holds == (node->detail == IR_NOT_EQUAL), depth + 1);
	case IR_AND:
	case IR_OR:
		if (holds != (node->code == IR_AND))
			return knowledge;
		knowledge = assume_at_depth(an, knowledge, node->a, holds, depth + 1);
		return assume_at_depth(an, knowledge, node->b, holds, depth + 1);
	case IR_SELECT: /* `x is T ? x : null` is not null */
		if (holds && node_is_number(node_at(an, node->b), 0))
			return assume_at_depth(an, knowledge, node->c, true, depth + 1);
		if (holds && node_is_number(node_at(an, node->a), 0))
			return assume_at_depth(an, knowledge, node->c, false, depth + 1);
		return assume_both_checked(an, knowledge, node, holds);
	default:
		break;
	}
	if (holds && node->code == IR_CALL &&
	    an->routine.calls.items[node->c].helper == HELPER_AS && node->fact.kind)
		return knowledge_add(
			an, knowledge,
			routine_list(&an->routine, an->routine.calls.items[node->c].arguments)
				.items[0],
			node->fact.type);
	return !holds && is_object(node->fact) ? knowledge_add(an, knowledge, condition, NULL)
	                                       : knowledge;
}

uint32_t knowledge_assume(struct analysis *an, uint32_t knowledge, ir_ref condition, bool holds)
{
	return assume_at_depth(an, knowledge, condition, holds, 0);
}

/* What holds of a value on both paths. Null is of every type. */
static uint32_t keep_shared(struct analysis *an, uint32_t kept, uint32_t from, uint32_t end,
                            uint32_t other)
{
	for (unsigned i = 0; from > end && i < LINKS_SEARCHED; i++) {
		struct knowledge_link link = an->links.items[from];
		const struct knowledge_link *twin =
			link.type ? link_about(an, link.value, other) : NULL;

		if (twin && (!twin->type || twin->type == link.type))
			kept = knowledge_add(an, kept, link.value, link.type);
		from = link.next;
	}
	return kept;
}

static uint32_t merge_two(struct analysis *an, uint32_t one, uint32_t other)
{
	uint32_t a = one, b = other;

	/* A link is newer than the one it follows. */
	while (a != b && spend(an, 1)) {
		if (a > b)
			a = an->links.items[a].next;
		else
			b = an->links.items[b].next;
	}
	if (a != b)
		return 0;
	return keep_shared(an, keep_shared(an, a, one, a, other), other, a, one);
}

uint32_t knowledge_merge(struct analysis *an, const struct block *block)
{
	const struct routine *routine = &an->routine;
	uint32_t merged = 0;
	bool is_first = true;

	for (uint32_t i = 0; i < block->entries.count && (is_first || merged); i++) {
		const struct edge *edge =
			&routine->edges.items[routine->entries.items[block->entries.first + i]];

		if (!edge->is_live)
			continue;
		merged = is_first ? edge->knowledge : merge_two(an, merged, edge->knowledge);
		is_first = false;
	}
	return merged;
}

struct fact fact_inside(const struct game *game, const struct managed_type *type, uint64_t offset,
                        uint32_t size)
{
	const struct managed_type *whole = NULL;

	for (unsigned depth = 0; type && depth < LIMIT_TYPE_DEPTH; depth++) {
		if (!offset && managed_size(game, type) == size) {
			if (type->form != HELD_STRUCT)
				return fact_of_type(FACT_VALUE, type);
			whole = whole ? whole : type;
		}
		const struct managed_field *field =
			type->form == HELD_STRUCT
				? managed_field_at(game, type, STORAGE_INSTANCE, offset, size)
				: NULL;

		if (!field)
			break;
		/* Code uses a struct that holds only a reference as that reference. */
		if (whole && field->type->form != HELD_STRUCT && field->type->form != HELD_OBJECT &&
		    field->type->form != HELD_ADDRESS)
			break;
		offset -= field->offset;
		type = field->type;
	}
	return fact_of_type(FACT_VALUE, whole);
}
