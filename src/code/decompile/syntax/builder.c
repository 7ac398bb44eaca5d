#include "code/decompile/syntax/builder.h"

#include "base/limits.h"

void workshop_give_up(struct workshop *shop)
{
	longjmp(shop->give_up, 1);
}

static bool runs_to_end(struct workshop *shop, void (*work)(struct workshop *, void *),
                        void *context)
{
	if (setjmp(shop->give_up))
		return false;
	work(shop, context);
	return true;
}

bool workshop_attempt(struct workshop *shop, void (*work)(struct workshop *, void *), void *context)
{
	int64_t steps_left = shop->steps_left;
	unsigned depth = shop->depth;
	jmp_buf outer;

	memcpy(outer, shop->give_up, sizeof(outer));
	bool is_done = runs_to_end(shop, work, context);

	memcpy(shop->give_up, outer, sizeof(outer));
	shop->depth = depth;
	shop->steps_left = is_done ? MAXIMUM(steps_left, shop->steps_left) : steps_left;
	return is_done;
}

void workshop_enter(struct workshop *shop)
{
	if (++shop->depth > LIMIT_BODY_DEPTH)
		workshop_give_up(shop);
	workshop_spend(shop, 1);
}

void *workshop_alloc(struct workshop *shop, size_t count, size_t size)
{
	workshop_spend(shop, (int64_t)(1 + count * size / 16));
	void *memory = arena_alloc(&shop->arena, MAXIMUM(count * size, 1));

	if (!memory)
		workshop_give_up(shop);
	return memory;
}

struct variable *variable_new(struct workshop *shop, const struct managed_type *type)
{
	struct variable *variable = workshop_new(shop, struct variable, 1);

	variable->type = type;
	variable->number = (uint32_t)shop->variables.count;
	if (!vector_push(&shop->variables, variable))
		workshop_give_up(shop);
	return variable;
}

struct syntax *syntax_new(struct workshop *shop, enum syntax_kind kind,
                          const struct managed_type *type, struct syntax *a, struct syntax *b)
{
	struct syntax *node = workshop_new(shop, struct syntax, 1);

	node->kind = (uint8_t)kind;
	node->op = OPERATOR_NONE;
	node->type = type;
	node->first = a;
	if (a)
		a->next = b;
	if (a && b)
		b->next = NULL;
	return node;
}

void syntax_append(struct syntax *parent, struct syntax *child)
{
	struct syntax *last = syntax_last(parent);

	child->next = NULL;
	*(last ? &last->next : &parent->first) = child;
}

struct syntax *syntax_take(struct workshop *shop, const struct syntax *node)
{
	struct syntax *taken = workshop_new(shop, struct syntax, 1);

	syntax_replace(taken, node);
	return taken;
}

struct syntax *syntax_copy(struct workshop *shop, const struct syntax *node)
{
	struct syntax *copy = syntax_take(shop, node);
	struct syntax **link = &copy->first;

	workshop_enter(shop);
	SYNTAX_EACH (child, node) {
		*link = syntax_copy(shop, child);
		link = &(*link)->next;
	}
	workshop_leave(shop);
	return copy;
}

struct syntax *syntax_insert_before(struct workshop *shop, struct syntax *node,
                                    const struct syntax *statement)
{
	struct syntax *moved = syntax_take(shop, node);

	moved->next = node->next;
	*node = *statement;
	node->next = moved;
	return moved;
}

struct syntax *syntax_take_last(struct syntax *parent)
{
	struct syntax **link = &parent->first;

	while ((*link)->next)
		link = &(*link)->next;
	struct syntax *last = *link;

	*link = NULL;
	return last;
}

void syntax_splice(struct syntax **link, const struct syntax *block)
{
	struct syntax *last = syntax_last(block);

	if (last)
		last->next = (*link)->next;
	*link = last ? block->first : (*link)->next;
}

struct syntax *syntax_constant(struct workshop *shop, const struct managed_type *type,
                               uint64_t bits)
{
	struct syntax *constant = syntax_new(shop, SYNTAX_CONSTANT, type, NULL, NULL);
	uint32_t size = type->form == HELD_INTEGER ? managed_size(shop->game, type) : 8;

	constant->number = size < 8 ? bits & (((uint64_t)1 << 8 * size) - 1) : bits;
	return constant;
}

struct syntax *syntax_truth(struct workshop *shop, bool truth)
{
	return syntax_constant(shop, shop->primitives[TYPE_BOOL], truth);
}

struct syntax *syntax_variable(struct workshop *shop, struct variable *variable)
{
	struct syntax *node = syntax_new(shop, SYNTAX_VARIABLE, variable->type, NULL, NULL);

	node->variable = variable;
	return node;
}

struct syntax *syntax_field(struct workshop *shop, struct syntax *object,
                            const struct managed_field *field)
{
	struct syntax *node = syntax_new(shop, SYNTAX_FIELD, field->type, object, NULL);

	node->field = field;
	return node;
}

struct syntax *syntax_call(struct workshop *shop, const struct managed_method *method,
                           struct syntax *a, struct syntax *b)
{
	struct syntax *node = syntax_new(shop, SYNTAX_CALL, method->result, a, b);

	node->method = method;
	return node;
}

struct syntax *syntax_member(struct workshop *shop, const struct managed_field *field,
                             struct syntax *value)
{
	struct syntax *node = syntax_new(shop, SYNTAX_MEMBER, field->type, value, NULL);

	node->field = field;
	return node;
}

struct syntax *syntax_assign(struct workshop *shop, struct syntax *place, struct syntax *value)
{
	return syntax_new(shop, SYNTAX_ASSIGN, place->type, place, value);
}

struct syntax *syntax_operation(struct workshop *shop, enum syntax_operator op, struct syntax *a,
                                struct syntax *b)
{
	struct syntax *node =
		syntax_new(shop, b ? SYNTAX_BINARY : SYNTAX_UNARY,
	                   op <= OPERATOR_LESS_EQUAL ? shop->primitives[TYPE_BOOL] : a->type, a, b);

	node->op = (uint8_t)op;
	return node;
}

struct syntax *syntax_conditional(struct workshop *shop, struct syntax *condition,
                                  struct syntax *then, struct syntax *otherwise)
{
	struct syntax *node = syntax_new(shop, SYNTAX_CONDITIONAL, then->type, condition, then);

	syntax_append(node, otherwise);
	return node;
}

struct syntax *syntax_named(struct workshop *shop, enum syntax_kind kind, const char *text,
                            const struct managed_type *type, struct syntax *a, struct syntax *b)
{
	struct syntax *node = syntax_new(shop, kind, type, a, b);

	node->text = text;
	return node;
}

struct syntax *syntax_block(struct workshop *shop, struct syntax *statement)
{
	return syntax_new(shop, SYNTAX_BLOCK, NULL, statement, NULL);
}

struct syntax *syntax_not(struct workshop *shop, struct syntax *condition)
{
	struct syntax *a = condition->first;

	if (condition->kind == SYNTAX_CONSTANT)
		return syntax_truth(shop, !condition->number);
	if (syntax_is_operator(condition, OPERATOR_NOT))
		return a;
	/* With a NaN, `a < b` and `a >= b` are both false. */
	if (syntax_is_comparison(condition) &&
	    (condition->op <= OPERATOR_NOT_EQUAL || a->type->form != HELD_REAL))
		return syntax_operation(shop, condition->op ^ 1, a, a->next);
	if (!syntax_is_operator(condition, OPERATOR_AND_ALSO) &&
	    !syntax_is_operator(condition, OPERATOR_OR_ELSE))
		return syntax_operation(shop, OPERATOR_NOT, syntax_take(shop, condition), NULL);
	workshop_enter(shop);
	struct syntax *right = syntax_not(shop, a->next);
	struct syntax *left = syntax_not(shop, a);

	workshop_leave(shop);
	return syntax_operation(
		shop, condition->op == OPERATOR_OR_ELSE ? OPERATOR_AND_ALSO : OPERATOR_OR_ELSE,
		left, right);
}

struct syntax *syntax_unused(struct workshop *shop, const struct managed_type *type)
{
	struct syntax *value = syntax_constant(shop, type, 0);

	value->flags = FLAG_DEFAULT;
	return value;
}
