/* The call of another constructor, which C# writes before the body, or not at all. */
#include "text/body/printer.h"

#include "code/decompile/generated/members.h"
#include "code/decompile/typing/typing.h"

static bool is_constant(const struct syntax *node)
{
	SYNTAX_EACH (child, node)
		if (!is_constant(child))
			return false;
	return node->kind != SYNTAX_VARIABLE || node->variable->role == VARIABLE_PARAMETER;
}

static bool can_move_first(const struct syntax *block, const struct syntax *call)
{
	for (const struct syntax *argument = call->first->next; argument; argument = argument->next)
		if (call != block->first && !is_constant(argument))
			return false;
	return true;
}

/* Whether a tree uses a member that `base` has, and that the class `called` does not. */
static bool uses_base(const struct printer *p, const struct syntax *node,
                      const struct managed_type *base, const struct managed_type *called)
{
	uint32_t owner = NONE;

	if (node->kind == SYNTAX_FIELD)
		owner = node->field->owner->row;
	else if (node->kind == SYNTAX_CALL)
		owner = node->method->owner->row;
	if (managed_ancestor(p->game, base, owner) && !managed_ancestor(p->game, called, owner))
		return true;
	SYNTAX_EACH (child, node)
		if (uses_base(p, child, base, called))
			return true;
	return false;
}

/* A reader would otherwise take the base's constructor to run, and then those lines again. */
static void note_copied_base(struct printer *p, struct syntax *block,
                             const struct managed_type *called, struct syntax *comment)
{
	const struct managed_type *base = managed_base(p->game, p->shop->method->owner);

	if (!base || called == base || called == p->shop->method->owner ||
	    p->shop->method->owner->form != HELD_OBJECT ||
	    !(constructor_takes_arguments(p->game, base) || uses_base(p, block, base, called)))
		return;
	*comment = (struct syntax){
		.kind = SYNTAX_COMMENT,
		.next = block->first,
		.text = "The base constructor is copied in here, and is not called.",
	};
	block->first = comment;
}

void print_chained_call(struct printer *p, const struct decompiled *body, struct syntax *comment)
{
	const struct managed_type *own = p->shop->method->owner;
	struct syntax *block = body->block;
	struct syntax **link = constructor_chained_call(body);
	struct syntax *call = link ? *link : NULL;
	const struct managed_type *called =
		call ? call->method->owner : p->shop->primitives[TYPE_OBJECT];
	bool has_arguments = call && call->first->next;
	bool is_next = called == own || called == managed_base(p->game, own);

	if (call && can_move_first(block, call) && (is_next || !has_arguments)) {
		if (called == own || has_arguments) {
			print_text(p, called == own ? " : this(" : " : base(");
			print_list(p, call->first->next);
			print_text(p, ")");
		}
		/* What the code does ahead of the call were the fields' initialisers. */
		if (call == block->first || called->code == TYPE_OBJECT)
			*link = call->next;
		else
			*call = (struct syntax){
				.kind = SYNTAX_COMMENT,
				.next = call->next,
				.text = "The base constructor runs here, after the lines above.",
			};
	}
	if (managed_method_is(p->game, p->shop->method, ".ctor"))
		note_copied_base(p, block, called, comment);
}
