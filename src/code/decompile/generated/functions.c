/*
 * A local function is a method that gets its closures as `this` or as further `ref` arguments. It
 * goes back to the end of the block that has the innermost of them.
 */
#include "code/decompile/generated/support.h"

enum {
	FUNCTION_LIMIT = 64,
	CLOSURE_LIMIT = 8,
};

struct function_seen {
	uint32_t row;
	const struct managed_method *local; /* as calls see it; NULL if it stays a method */
};

struct finder {
	struct function_seen seen[FUNCTION_LIMIT];
	unsigned count;
	struct syntax *use; /* the first of a function that was not seen yet */
};

struct span local_function_name(struct span method)
{
	struct span tail = name_tail(method);

	if (!span_starts_with(tail, "g__"))
		return SPAN_EMPTY;
	tail = span_from(tail, strlen("g__"));
	return span_first(tail, span_find_byte(tail, '|'));
}

static bool names_method(const struct syntax *node)
{
	return (node->kind == SYNTAX_CALL || node->kind == SYNTAX_METHOD_GROUP) &&
	       !(node->flags & FLAG_LOCAL);
}

static const struct function_seen *seen_as(const struct finder *finder, const struct syntax *node)
{
	for (unsigned i = 0; i < finder->count; i++)
		if (finder->seen[i].row == node->method->row)
			return &finder->seen[i];
	return NULL;
}

/* That of another method can be here if that method was copied in. */
static bool is_own_function(const struct workshop *shop, const struct managed_method *method)
{
	struct span name = name_of_method(shop, method);
	struct span own = name_of_method(shop, shop->method);

	return local_function_name(name).size && !span_starts_with(own, "<") &&
	       span_equal(span_first(span_from(name, 1), name.size - name_tail(name).size - 2),
	                  own) &&
	       (method->arguments ? method->arguments->count : 0) <=
	               (shop->method->arguments ? shop->method->arguments->count : 0);
}

static bool find_use(struct workshop *shop, struct syntax *node, void *context)
{
	struct finder *finder = context;

	if (!finder->use && names_method(node) && is_own_function(shop, node->method) &&
	    !seen_as(finder, node))
		finder->use = node;
	return !finder->use;
}

static uint32_t own_parameter_count(const struct workshop *shop,
                                    const struct managed_method *method)
{
	uint32_t count = method->parameter_count;

	while (count && method->parameters[count - 1]->code == TYPE_BYREF &&
	       type_is_closure(shop, method->parameters[count - 1]->element))
		count--;
	return count;
}

struct home {
	const struct variable *closures[CLOSURE_LIMIT + 1];
	unsigned count;
	struct syntax *block;
};

static bool find_home(struct workshop *shop, struct syntax *node, void *context)
{
	struct home *home = context;

	(void)shop;
	SYNTAX_EACH (statement, node)
		for (unsigned i = 0; statement->kind == SYNTAX_DECLARE && i < home->count; i++)
			if (statement->variable == home->closures[i])
				home->block = node;
	return true;
}

struct copies {
	const struct variable *closure;
	bool is_found;
};

/* Another variable of a struct closure's type would be a copy that the calls do not share. */
static bool find_copy(struct workshop *shop, struct syntax *node, void *context)
{
	struct copies *copies = context;

	(void)shop;
	copies->is_found |= node->kind == SYNTAX_VARIABLE && node->variable != copies->closure &&
	                    managed_definition(node->type) == copies->closure->type->row;
	return true;
}

static bool drop_indirection(struct workshop *shop, struct syntax *node, void *context)
{
	(void)context;
	if (node->kind == SYNTAX_REFERENT && node->first->kind == SYNTAX_REFERENCE &&
	    type_is_closure(shop, node->type))
		syntax_replace(node, node->first->first);
	return true;
}

static bool gather_closures(struct workshop *shop, struct syntax *body, const struct syntax *use,
                            struct home *home)
{
	const struct managed_method *method = use->method;
	uint32_t count = own_parameter_count(shop, method);
	const struct syntax *argument = syntax_child(use, count + !method->is_static);

	if (method->parameter_count - count > CLOSURE_LIMIT)
		return false;
	for (uint32_t i = count; i < method->parameter_count; i++, argument = argument->next) {
		if (!syntax_is(argument, SYNTAX_REFERENCE) ||
		    argument->first->kind != SYNTAX_VARIABLE)
			return false;
		struct copies copies = { argument->first->variable, false };

		visit_tree(shop, body, find_copy, &copies);
		if (copies.is_found)
			return false;
		home->closures[home->count++] = copies.closure;
	}
	if (method->is_static)
		return true;
	if (!syntax_is(use->first, SYNTAX_VARIABLE) || !receiver_is_fixed(shop, use->first))
		return false;
	home->closures[home->count++] = use->first->variable;
	return true;
}

/* Its type as a call sees it: without a receiver and the closures. */
static const struct managed_method *as_local(struct workshop *shop,
                                             const struct managed_method *method)
{
	struct managed_method *local = method_copy(shop, method);

	local->is_static = true;
	local->arguments = NULL;
	local->parameter_count = own_parameter_count(shop, method);
	return local;
}

static const struct managed_method *declare_function(struct workshop *shop, struct syntax *body,
                                                     const struct syntax *use)
{
	struct home home = { .block = body };
	uint32_t count = own_parameter_count(shop, use->method);

	syntax_forget_counts(shop);
	syntax_count(shop, body, 1);
	if (!gather_closures(shop, body, use, &home))
		return NULL;
	visit_tree(shop, body, find_home, &home);
	struct syntax *function =
		lambda_of(shop, use->method, use->method->is_static ? NULL : use->first);

	if (!function)
		return NULL;
	struct syntax *block = syntax_last(function);
	struct syntax **link = count ? &syntax_child(function, count - 1)->next : &function->first;
	const struct syntax *argument = syntax_child(use, count + !use->method->is_static);

	for (; *link != block; *link = (*link)->next, argument = argument->next)
		replace_variable(shop, block, (*link)->variable, argument);
	visit_tree(shop, block, drop_indirection, NULL);
	function->type = shop->primitives[TYPE_VOID];
	function->method = as_local(shop, function->method);
	syntax_append(home.block, function);
	/* The function hides a member of its name, as a variable does. */
	variable_new(shop, function->type)->name =
		local_function_name(name_of_method(shop, use->method));
	return as_local(shop, use->method);
}

static bool make_local(struct workshop *shop, struct syntax *node, void *context)
{
	const struct function_seen *seen = names_method(node) ? seen_as(context, node) : NULL;

	(void)shop;
	if (!seen || !seen->local)
		return true;
	if (!node->method->is_static && node->first)
		node->first = node->first->next;
	struct syntax **link = &node->first;

	for (uint32_t i = 0; *link && i < seen->local->parameter_count; i++)
		link = &(*link)->next;
	*link = NULL;
	node->method = seen->local;
	node->flags |= FLAG_LOCAL;
	return true;
}

static bool is_name_taken(const struct workshop *shop, const struct finder *finder)
{
	struct span name = local_function_name(name_of_method(shop, finder->use->method));

	for (unsigned i = 0; i < finder->count; i++)
		if (finder->seen[i].local &&
		    span_equal(local_function_name(name_of_method(shop, finder->seen[i].local)),
		               name))
			return true;
	return false;
}

void local_functions_inline(struct workshop *shop, struct syntax *body)
{
	struct finder finder = { .count = 0 };

	if (shop->lambda_depth)
		return;
	for (; finder.count < FUNCTION_LIMIT; finder.count++) {
		finder.use = NULL;
		visit_tree(shop, body, find_use, &finder);
		if (!finder.use)
			break;
		finder.seen[finder.count] = (struct function_seen){
			finder.use->method->row, is_name_taken(shop, &finder)
							 ? NULL
							 : declare_function(shop, body, finder.use)
		};
	}
	if (finder.count)
		visit_tree(shop, body, make_local, &finder);
}
