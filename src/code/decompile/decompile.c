#include "code/decompile/decompile.h"

#include "code/cpu/lift.h"
#include "code/decompile/generated/generated.h"
#include "code/decompile/handlers/handlers.h"
#include "code/decompile/inlined/inlined.h"
#include "code/decompile/locals/locals.h"
#include "code/decompile/machines/machines.h"
#include "code/decompile/rules/rules.h"
#include "code/decompile/translate/translator.h"
#include "code/decompile/typing/typing.h"
#include "code/xref/references.h"

enum {
	STEPS_PER_NODE = 2000,
	SPARE_STEPS = 1 << 20,
	INSTANCES_TRIED = 64,
	/* A body takes in its lambdas until they have this many nodes, each counting a few more. */
	NODE_LIMIT = 1 << 18,
	NODES_PER_METHOD = 512,
};

/* Code that all classes share assumes least about a generic argument; fully shared code hides most.
 */
static int rank_of_list(const struct managed_list *arguments)
{
	int rank = 0;

	for (uint32_t i = 0; arguments && i < arguments->count; i++) {
		enum managed_form form = arguments->items[i]->form;

		rank += form == HELD_OBJECT     ? 0
		        : form == HELD_VARIABLE ? -16
		        : form == HELD_STRUCT   ? -2
		                                : -1;
	}
	return rank;
}

static uint32_t plainest_instance(const struct game *game, uint32_t method)
{
	struct row_list instances = instances_of_method(game, method);
	uint32_t best = NONE;
	int best_rank = INT32_MIN;

	for (uint32_t i = 0; i < MINIMUM(instances.count, INSTANCES_TRIED) && best_rank < 0; i++) {
		const struct managed_method *instance =
			managed_method_of_instance(game, instances.rows[i]);
		int rank = instance ? rank_of_list(instance->owner->arguments) +
		                              rank_of_list(instance->arguments)
		                    : INT32_MIN;

		if (rank > best_rank && function_of_instance(game, instances.rows[i]).key != NONE) {
			best = instances.rows[i];
			best_rank = rank;
		}
	}
	return best;
}

static void set_up(struct workshop *shop)
{
	const struct managed_method *method = shop->method;

	for (enum type_code code = 0; code <= TYPE_OBJECT; code++)
		shop->primitives[code] = managed_primitive(shop->game, code);
	for (enum type_code code = TYPE_VOID; code <= TYPE_STRING; code++)
		if (!shop->primitives[code] || !shop->primitives[TYPE_OBJECT] ||
		    !shop->primitives[TYPE_INTPTR])
			workshop_give_up(shop);
	shop->self = NULL;
	if (!method->is_static) {
		shop->self = variable_new(shop, method->owner);
		shop->self->role = VARIABLE_THIS;
	}
	shop->parameters = workshop_new(shop, struct variable *, method->parameter_count);
	for (uint32_t i = 0; i < method->parameter_count; i++) {
		shop->parameters[i] = variable_new(shop, method->parameters[i]);
		shop->parameters[i]->role = VARIABLE_PARAMETER;
		shop->parameters[i]->position = i;
	}
}

struct translation {
	struct analysis *analysis;
	const struct routine *routine;
	struct graph *graph;
};

static void translate(struct workshop *shop, void *context)
{
	const struct translation *translation = context;

	shop->steps_left =
		STEPS_PER_NODE * (int64_t)translation->routine->nodes.count + SPARE_STEPS;
	set_up(shop);
	translate_routine(translation->graph, translation->analysis, translation->routine);
	caches_remove(translation->graph);
}

static bool is_surely_large(const struct game *game, struct function function, size_t limit)
{
	struct body body;

	/* Functions that no table lists may lie before the next one. */
	return limit && function_body(game, function.key, &body) && body.has_size &&
	       body.bytes.size > 2 * limit;
}

bool method_translate_as_compiled(struct workshop *shop, uint32_t row, size_t size_limit,
                                  struct method_graph *ret)
{
	const struct game *game = shop->game;
	uint32_t instance = plainest_instance(game, row);
	struct analysis_subject subject = instance == NONE
	                                          ? analysis_subject_of_method(game, row)
	                                          : analysis_subject_of_instance(game, instance);
	uint32_t site;

	*ret = (struct method_graph){ .graph.shop = shop };
	if (subject.function.key == NONE || is_surely_large(game, subject.function, size_limit))
		return false;
	subject.size_limit = size_limit;
	if (shop->node_count > NODE_LIMIT)
		workshop_give_up(shop);
	struct analysis *analysis = subject.method ? analysis_acquire(game) : NULL;
	const struct routine *routine =
		analysis ? analysis_run(analysis, subject, ANALYSE_BODY) : NULL;
	bool is_empty = routine && !routine->is_past_budget && !routine->blocks.count;
	bool is_made = false;

	shop->method = subject.method;
	shop->node_count += routine && routine->blocks.count
	                            ? routine->nodes.count + NODES_PER_METHOD
	                            : NODE_LIMIT / 4;
	if (routine && routine->blocks.count) {
		ret->move_next = state_machine_find(routine, &site);
		shop->steps_left = 0;
		is_made = workshop_attempt(shop, translate,
		                           &(struct translation){ analysis, routine, &ret->graph });
	}
	analysis_release(analysis);
	if (!is_made && !is_empty)
		workshop_give_up(shop);
	return is_made;
}

static void restore_inlined(struct workshop *shop, void *graph)
{
	(void)shop;
	inlined_restore(graph);
}

/* Where the search for inlined methods takes too long, their code is shown as it stands. */
static bool translate_with_calls(struct workshop *shop, uint32_t row, struct method_graph *ret)
{
	return method_translate_as_compiled(shop, row, 0, ret) &&
	       (workshop_attempt(shop, restore_inlined, &ret->graph) ||
	        method_translate_as_compiled(shop, row, 0, ret));
}

bool method_translate(struct workshop *shop, uint32_t row, struct method_graph *ret)
{
	return translate_with_calls(shop, row, ret) &&
	       (launches_restore(ret) || translate_with_calls(shop, row, ret));
}

static struct syntax *finish_graph(struct graph *graph)
{
	graph_simplify(graph);
	return graph_structure(graph);
}

struct syntax *method_body(struct workshop *shop, uint32_t row)
{
	struct method_graph method;
	struct graph *graph = &method.graph;

	if (!method_translate(shop, row, &method))
		return NULL;
	enum body_kind kind = machine_restore(&method);

	graph_simplify(graph);
	if (handlers_drop_idle(graph))
		graph_simplify(graph);
	graph_coalesce(graph);
	struct syntax *body = handlers_structure(graph, finish_graph);

	rules_apply(shop, body);
	variables_declare(shop, body);
	machine_finish(&method, kind, body);
	lambdas_inline(shop, body);
	local_functions_inline(shop, body);
	closures_dissolve(shop, body);
	return body;
}

void decompile_method(const struct game *game, uint32_t method, struct decompiled *ret)
{
	*ret = (struct decompiled){ .status = BODY_ABSENT, .shop.game = game };
	if (!game->binary || lift_unsupported_reason(game->binary))
		return;
	if (setjmp(ret->shop.give_up)) {
		ret->status = BODY_PAST_BUDGET;
		return;
	}
	ret->block = method_body(&ret->shop, method);
	if (!ret->block)
		return;
	variables_declare_in_calls(&ret->shop, ret->block);
	variables_name(&ret->shop, ret->block);
	typing_complete(&ret->shop, ret->block);
	ret->status = BODY_MADE;
}

void decompiled_deinit(struct decompiled *decompiled)
{
	arena_deinit(&decompiled->shop.arena);
	vector_deinit(&decompiled->shop.variables);
}
