/* Lambdas, local functions, `await` and `yield`. */
#include "text/body/printer.h"

#include "code/decompile/generated/generated.h"

static bool has_reference(const struct managed_method *method)
{
	for (uint32_t i = 0; i < method->parameter_count; i++)
		if (method->parameters[i]->code == TYPE_BYREF)
			return true;
	return false;
}

/* With the `out` or `in` that only the metadata knows. */
static void print_parameter_type(struct printer *p, const struct managed_method *method,
                                 const struct variable *variable)
{
	struct parameters parameters = parameters_of(p->view->metadata, method->row);
	struct type type = type_at_index(
		p->game, parameters_type(p->view->metadata, &parameters, variable->position));
	unsigned direction = type.flags & (PARAMETER_IN | PARAMETER_OUT);
	bool is_one_way = variable->type->code == TYPE_BYREF &&
	                  (direction == PARAMETER_IN || direction == PARAMETER_OUT);

	if (is_one_way)
		print_text(p, direction == PARAMETER_IN ? "in " : "out ");
	print_type(p, is_one_way ? variable->type->element : variable->type);
	print_text(p, " ");
}

static void print_parameters(struct printer *p, const struct syntax *lambda, bool has_types)
{
	bool is_enclosed = has_types || lambda->method->parameter_count != 1;

	print_text(p, is_enclosed ? "(" : "");
	for (const struct syntax *each = lambda->first; each->next; each = each->next) {
		print_text(p, each == lambda->first ? "" : ", ");
		if (has_types)
			print_parameter_type(p, lambda->method, each->variable);
		print_variable(p, each->variable);
	}
	print_text(p, is_enclosed ? ")" : "");
}

static void print_async(struct printer *p, const struct syntax *lambda)
{
	if (lambda->flags & FLAG_ASYNC)
		print_text(p, "async ");
}

void print_lambda(struct printer *p, const struct syntax *lambda)
{
	const struct syntax *block = syntax_last(lambda);
	const struct syntax *only = syntax_only(block);

	print_async(p, lambda);
	print_parameters(p, lambda, has_reference(lambda->method));
	print_text(p, " =>");
	if (syntax_is(only, SYNTAX_RETURN))
		only = only->first;
	if (only && only->kind < SYNTAX_BLOCK) {
		print_text(p, " ");
		print_expression(p, only, PRECEDENCE_ASSIGNMENT);
	} else if (!block->first) {
		print_text(p, " { }");
	} else {
		print_text(p, "\n");
		print_block(p, block);
		p->out->size -= !p->out->failed; /* the line of the last brace goes on */
	}
}

void print_local_function(struct printer *p, const struct syntax *function)
{
	print_async(p, function);
	print_type(p, function->method->result);
	print_text(p, " ");
	print_local_name(p, function);
	print_parameters(p, function, true);
	print_text(p, "\n");
	print_block(p, syntax_last(function));
}

void print_local_name(struct printer *p, const struct syntax *node)
{
	print_name(p, local_function_name(
			      member_name(p->view->metadata, MEMBER_METHOD, node->method->row)));
}

void print_suspension(struct printer *p, const struct syntax *node)
{
	if (node->kind == SYNTAX_AWAIT)
		print_text(p, "await ");
	else
		print_text(p, node->first ? "yield return " : "yield break");
	if (node->first)
		print_expression(p, node->first,
		                 node->kind == SYNTAX_AWAIT ? PRECEDENCE_UNARY
		                                            : PRECEDENCE_CONDITIONAL);
}
