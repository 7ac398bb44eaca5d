/* What an awaiter stands for, also where its methods were copied in. */
#include "code/decompile/machines/awaiters.h"

#include "game/types/definition.h"

enum {
	CHAIN_LIMIT = 16
};

/* The value of a variable's only assignment, which is followed through copies; else the node. */
static struct syntax *assigned_value(struct values *values, struct syntax *node)
{
	for (unsigned steps = 0; steps < CHAIN_LIMIT; steps++) {
		struct syntax *value = NULL;

		node = syntax_bare(node);
		if (node->kind != SYNTAX_VARIABLE || node->variable->role != VARIABLE_LOCAL)
			break;
		for (const struct setting *setting =
		             definition_of(values, node->variable)->settings;
		     setting; setting = setting->next) {
			workshop_spend(values->shop, 1);
			if (syntax_assigned(setting->spot.statement) != node->variable)
				continue;
			if (value)
				return node;
			value = spot_value(setting->spot);
		}
		if (!value)
			break;
		node = value;
	}
	return node;
}

/* UniTask's and Task's awaitables that are only made to be awaited. */
static const char *factory_of(const struct game *game, uint32_t awaitable)
{
	static const char unitask[] = "Cysharp.Threading.Tasks";
	static const struct {
		const char *namespace;
		const char *name;
		const char *factory;
	} factories[] = {
		{ unitask, "YieldAwaitable", "UniTask.Yield" },
		{ unitask, "SwitchToMainThreadAwaitable", "UniTask.SwitchToMainThread" },
		{ unitask, "SwitchToThreadPoolAwaitable", "UniTask.SwitchToThreadPool" },
		{ "System.Runtime.CompilerServices", "YieldAwaitable", "Task.Yield" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(factories); i++)
		if (definition_is(game, awaitable, factories[i].namespace, factories[i].name))
			return factories[i].factory;
	return NULL;
}

static struct syntax *part_value(struct syntax *part)
{
	if (part->kind == SYNTAX_MEMBER || part->kind == SYNTAX_REFERENCE)
		return part->first;
	return part;
}

/* The struct whose fields are the parts, in their order; else NULL. */
static struct syntax *source_of_parts(struct values *values, const struct syntax *made,
                                      uint32_t awaitable)
{
	struct syntax *source = NULL;

	SYNTAX_EACH (part, made) {
		struct syntax *field = assigned_value(values, part_value(part));

		if (field->kind != SYNTAX_FIELD || field->field->owner->row != awaitable ||
		    !syntax_is(field->first, SYNTAX_VARIABLE) ||
		    (source && source->variable != field->first->variable))
			return NULL;
		source = field->first;
	}
	return source;
}

static struct syntax *made_by_factory(struct workshop *shop, const struct syntax *made,
                                      uint32_t awaitable)
{
	const char *factory = factory_of(shop->game, awaitable);
	const struct managed_type *type = managed_instance(shop->game, awaitable, NULL);
	const struct managed_layout *layout =
		managed_layout_of(shop->game, made->type, STORAGE_INSTANCE);

	if (!factory || !type || !layout)
		return NULL;
	struct syntax *call = syntax_named(shop, SYNTAX_FUNCTION, factory, type, NULL, NULL);
	struct syntax *part = made->first;

	for (uint32_t i = 0; i < layout->count; i++) {
		syntax_append(call, part ? syntax_copy(shop, part_value(part))
		                         : syntax_constant(shop, layout->fields[i].type, 0));
		part = part ? part->next : NULL;
	}
	return call;
}

/* It holds a task or an operation, and whatever else it has is empty. */
static struct syntax *held_by(const struct syntax *made, uint32_t awaitable)
{
	struct syntax *held = made->first ? part_value(made->first) : NULL;

	if (!held || (held->type->form != HELD_OBJECT && held->type->row != awaitable))
		return NULL;
	for (struct syntax *part = made->first->next; part; part = part->next)
		if (!syntax_is_number(part_value(part), 0))
			return NULL;
	return held;
}

struct syntax *awaiter_subject(struct values *values, struct syntax *awaiter)
{
	struct workshop *shop = values->shop;
	const struct managed_type *type = awaiter->type;
	uint32_t awaitable = definition_outer(shop->game, type->row);

	for (unsigned steps = 0; steps < CHAIN_LIMIT; steps++) {
		struct syntax *made = assigned_value(values, awaiter);
		struct syntax *subject = NULL;

		if (syntax_calls(shop, made, NULL, "GetAwaiter") && made->first) {
			made->flags |= FLAG_PURE;
			return part_value(made->first);
		}
		if (syntax_is_raw(made, "cast") || (made->kind == SYNTAX_FIELD && made->first &&
		                                    made->field->owner->row == awaitable))
			return made->first;
		if (made->kind != SYNTAX_COMPOSE && made->kind != SYNTAX_NEW &&
		    !syntax_is_number(made, 0))
			return NULL;
		made->flags |= made->kind == SYNTAX_NEW ? FLAG_PURE : 0;
		if (!(subject = held_by(made, awaitable)) &&
		    !(subject = source_of_parts(values, made, awaitable)))
			return made_by_factory(shop, made, awaitable);
		/* It may have been put together again from an earlier copy of itself. */
		made = assigned_value(values, subject);
		if (made->kind != SYNTAX_FIELD || !made->first || made->first->type != type)
			return subject;
		awaiter = made->first;
	}
	return NULL;
}

static bool is_source(const struct workshop *shop, const struct syntax *node)
{
	return span_starts_with(name_of_type(shop, node->type), "IUniTaskSource");
}

static bool is_about_awaited(const struct completion *completion, struct syntax *receiver)
{
	struct values *values = completion->values;
	const struct syntax *value = assigned_value(values, receiver);

	if (value->kind == SYNTAX_FIELD && value->first &&
	    value->first->type == completion->awaiter)
		return true;
	return receiver->type == completion->awaiter ||
	       value == assigned_value(values, completion->awaited) ||
	       values_same(values, syntax_bare(receiver), syntax_bare(completion->awaited));
}

bool completion_take_test(struct completion *completion, struct syntax *test)
{
	struct workshop *shop = completion->values->shop;

	test = assigned_value(completion->values, test);
	if (syntax_is_operator(test, OPERATOR_NOT) ||
	    (syntax_is_comparison(test) && syntax_is_number(test->first->next, 0)))
		test = test->first;
	while (test->kind == SYNTAX_CAST && test->type->form == HELD_INTEGER)
		test = test->first;
	/* A UniTask without a source is complete. */
	if (completion->was_asked)
		return is_source(shop, test);
	test = assigned_value(completion->values, test);
	if (test->kind != SYNTAX_CALL || test->method->is_static)
		return false;
	if (syntax_calls(shop, test, NULL, "GetStatus"))
		completion->was_asked = is_source(shop, test->first);
	else if (syntax_calls(shop, test, NULL, "get_IsCompleted") ||
	         syntax_calls(shop, test, "AsyncOperation", "get_isDone"))
		completion->was_asked = is_about_awaited(completion, test->first);
	test->flags |= completion->was_asked ? FLAG_PURE : 0;
	return completion->was_asked;
}

bool awaiter_call_ends_wait(const struct workshop *shop, const struct syntax *call)
{
	return syntax_calls(shop, call, NULL, "GetResult") ||
	       syntax_calls(shop, call, "TaskAwaiter", "ValidateEnd") ||
	       syntax_calls(shop, call, "CancellationToken", "ThrowIfCancellationRequested");
}
