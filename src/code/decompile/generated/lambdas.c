/* A delegate of a method that the compiler made is the lambda that it was made from. */
#include "code/decompile/generated/support.h"

#include "code/decompile/locals/locals.h"
#include "game/types/definition.h"

enum {
	NESTING_LIMIT = 12
};

struct lambda {
	const struct managed_method *method;
	const struct syntax
		*receiver; /* what its `this` stands for; NULL if it has no use for one */
	struct syntax *made;
};

static bool is_lambda(const struct workshop *shop, const struct managed_method *method)
{
	struct span tail = name_tail(name_of_method(shop, method));

	return span_starts_with(tail, "b__") ||
	       (span_starts_with(tail, "m__") && !span_starts_with(tail, "m__Finally"));
}

/* Its code is read with its own generic parameters, which are named like those around it. */
static bool has_only_parameters(const struct managed_list *arguments)
{
	for (uint32_t i = 0; arguments && i < arguments->count; i++)
		if (!managed_is_parameter(arguments->items[i]))
			return false;
	return true;
}

/* The one object of the class `<>c`, which holds the lambdas that capture nothing. */
static bool is_singleton(const struct workshop *shop, const struct syntax *node)
{
	return node->kind == SYNTAX_FIELD && !node->first &&
	       span_is(name_of_field(shop, node->field), "<>9");
}

bool receiver_is_fixed(const struct workshop *shop, const struct syntax *node)
{
	while (node->kind == SYNTAX_FIELD && node->first &&
	       type_is_closure(shop, node->field->owner) &&
	       (type_is_closure(shop, node->type) || field_holds_this(shop, node->field)))
		node = node->first;
	if (node->kind != SYNTAX_VARIABLE || node->type->form != HELD_OBJECT)
		return false;
	return node->variable->role == VARIABLE_THIS ||
	       (node->variable->role == VARIABLE_LOCAL && node->variable->writes == 1);
}

static void make_lambda(struct workshop *shop, void *context)
{
	struct lambda *lambda = context;
	struct syntax *body = method_body(shop, lambda->method->row);

	if (!body || syntax_is(body->first, SYNTAX_COMMENT) ||
	    shop->method->parameter_count != lambda->method->parameter_count)
		workshop_give_up(shop);
	variables_name_parameters(shop);
	if (shop->self && lambda->receiver)
		replace_variable(shop, body, shop->self, lambda->receiver);
	else if (shop->self && syntax_mentions(shop, body, shop->self))
		workshop_give_up(shop);
	lambda->made = syntax_new(shop, SYNTAX_LAMBDA, NULL, body, NULL);
	lambda->made->method = lambda->method;
	lambda->made->flags = body->flags & FLAG_ASYNC;
	for (uint32_t i = shop->method->parameter_count; i--;) {
		struct syntax *parameter = syntax_new(shop, SYNTAX_DECLARE, NULL, NULL, NULL);

		parameter->variable = shop->parameters[i];
		parameter->variable->given_name = parameter->variable->name;
		parameter->next = lambda->made->first;
		lambda->made->first = parameter;
	}
}

struct syntax *lambda_of(struct workshop *shop, const struct managed_method *method,
                         const struct syntax *receiver)
{
	struct lambda lambda = { method,
		                 receiver && !is_singleton(shop, receiver) ? receiver : NULL,
		                 NULL };
	struct method_frame frame = frame_of(shop);

	if (method->is_static == (receiver != NULL) || method->row == shop->method->row ||
	    shop->lambda_depth == NESTING_LIMIT || !has_only_parameters(method->arguments) ||
	    !has_only_parameters(method->owner->arguments))
		return NULL;
	unsigned depth = shop->lambda_depth++;
	bool is_made = workshop_attempt(shop, make_lambda, &lambda);

	shop->lambda_depth = depth;
	frame_restore(shop, frame);
	return is_made ? lambda.made : NULL;
}

/* There C# knows the type of the delegate, so that `new` need not name it. */
static bool gives_type(const struct syntax *parent, const struct syntax *child)
{
	if (parent->kind == SYNTAX_CALL)
		return parent->method->is_static || child != parent->first;
	return parent->kind == SYNTAX_NEW || parent->kind == SYNTAX_MEMBER ||
	       parent->kind == SYNTAX_ITEM || parent->kind == SYNTAX_DECLARE ||
	       parent->kind == SYNTAX_RETURN ||
	       (parent->kind == SYNTAX_ASSIGN &&
	        !(syntax_assigned(parent) && !syntax_assigned(parent)->reads));
}

struct site {
	struct syntax *delegate;
	bool has_type;
	bool is_fixed; /* its receiver */
	struct site *next;
};

static bool find_sites(struct workshop *shop, struct syntax *node, void *context)
{
	struct site **sites = context;

	SYNTAX_EACH (child, node) {
		const struct syntax *group = child->kind == SYNTAX_NEW ? child->first : NULL;

		if (!syntax_is(group, SYNTAX_METHOD_GROUP))
			continue;
		struct site *site = workshop_new(shop, struct site, 1);

		*site = (struct site){ child, gives_type(node, child),
			               !group->first || is_singleton(shop, group->first) ||
			                       receiver_is_fixed(shop, group->first),
			               *sites };
		*sites = site;
	}
	return true;
}

void lambdas_inline(struct workshop *shop, struct syntax *body)
{
	struct site *sites = NULL;

	/* The counts of variables hold only until another method is taken through the steps. */
	syntax_forget_counts(shop);
	syntax_count(shop, body, 1);
	visit_tree(shop, body, find_sites, (void *)&sites);
	for (const struct site *site = sites; site; site = site->next) {
		struct syntax *group = site->delegate->first;
		struct syntax *lambda = site->is_fixed && is_lambda(shop, group->method)
		                                ? lambda_of(shop, group->method, group->first)
		                                : NULL;

		if (!lambda && site->has_type)
			syntax_replace(site->delegate, group);
		if (!lambda)
			continue;
		lambda->type = site->delegate->type;
		syntax_replace(site->has_type ? site->delegate : group, lambda);
	}
}
