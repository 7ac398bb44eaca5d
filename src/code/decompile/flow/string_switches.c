/*
 * A `switch` on a string. C# narrows the cases down by a hash, or by the length and a character,
 * and then compares with a literal. Each literal is run through those tests to find its section.
 */
#include "code/decompile/flow/decisions.h"

#include "base/utf8.h"

enum {
	FNV_PRIME = 16777619,
	LEAST_LITERALS = 3,
	TEXT_SIZE_LIMIT = 4096,
};

#define FNV_BASIS 2166136261U

struct trial {
	struct variable *string;
	const struct syntax *literal;
	uint16_t *units; /* of the literal, in UTF-16 */
	uint32_t length;
};

static bool is_hash(const struct workshop *shop, const struct syntax *node)
{
	return syntax_calls(shop, node, "<PrivateImplementationDetails>", "ComputeStringHash");
}

static bool is_length(const struct workshop *shop, const struct syntax *node)
{
	return syntax_calls(shop, node, "String", "get_Length") ||
	       (node->kind == SYNTAX_FIELD && node->type->code == TYPE_INT && node->first &&
	        node->first->type->code == TYPE_STRING);
}

static bool is_equality(const struct workshop *shop, const struct syntax *node)
{
	return syntax_calls(shop, node, "String", "op_Equality") &&
	       syntax_is(node->first->next, SYNTAX_LITERAL);
}

static bool is_character(const struct workshop *shop, const struct syntax *node)
{
	return (node->kind == SYNTAX_ELEMENT || syntax_calls(shop, node, "String", "get_Chars")) &&
	       syntax_is(node->first->next, SYNTAX_CONSTANT);
}

static bool asks_about(const struct workshop *shop, const struct syntax *node,
                       const struct variable *string)
{
	return node->first && syntax_is_variable(node->first, string) &&
	       (is_hash(shop, node) || is_length(shop, node) || is_equality(shop, node) ||
	        is_character(shop, node));
}

static bool knows(const struct probe *probe, const struct syntax *node, uint64_t *ret)
{
	const struct trial *trial = probe->context;
	uint32_t hash = FNV_BASIS;

	if (!asks_about(probe->shop, node, trial->string))
		return false;
	if (is_hash(probe->shop, node)) {
		for (uint32_t i = 0; i < trial->length; i++)
			hash = (hash ^ trial->units[i]) * FNV_PRIME;
		*ret = hash;
	} else if (is_length(probe->shop, node)) {
		*ret = trial->length;
	} else if (is_equality(probe->shop, node)) {
		*ret = trial->literal && node->first->next->number == trial->literal->number;
	} else {
		uint64_t index = node->first->next->number;

		*ret = index < trial->length ? trial->units[index] : 0;
	}
	return true;
}

static bool try_literal(struct workshop *shop, struct trial *trial, const struct syntax *literal)
{
	struct span text;

	if (!metadata_literal(shop->game->metadata, (uint32_t)literal->number, &text) ||
	    text.size > TEXT_SIZE_LIMIT)
		return false;
	trial->literal = literal;
	trial->units = workshop_new(shop, uint16_t, 2 * text.size);
	trial->length = 0;
	while (text.size) {
		uint32_t character = utf8_take(&text);

		if (character > UINT16_MAX) {
			trial->units[trial->length++] = (uint16_t)(0xd7c0 + (character >> 10));
			character = 0xdc00 | (character & 0x3ff);
		}
		trial->units[trial->length++] = (uint16_t)character;
	}
	return true;
}

/* The comparison with a literal that a block makes; or NULL. */
static const struct syntax *equality_in(const struct workshop *shop,
                                        const struct graph_block *block)
{
	SYNTAX_EACH (statement, block->statements) {
		const struct syntax *value =
			syntax_assigned(statement) ? statement->first->next : statement;

		if (is_equality(shop, value))
			return value;
	}
	return NULL;
}

/* Its variables are given their definitions on the way. */
static bool only_asks(struct region *region, const struct graph_block *block)
{
	struct workshop *shop = region->graph->shop;
	struct course course;

	SYNTAX_EACH (statement, block->statements) {
		const struct variable *variable = syntax_assigned(statement);

		if (variable && variable->number >= region->probe.definitions.count)
			return false;
		if (!syntax_evaluate(&region->probe, variable ? statement->first->next : statement,
		                     &course) ||
		    (variable && (variable->is_phi || !variable_is_steady(variable))))
			return false;
		if (variable)
			region->probe.definitions.values[variable->number] = statement->first->next;
	}
	return block->value ? syntax_evaluate(&region->probe, block->value, &course)
	                    : block->exit == GRAPH_JUMP && equality_in(shop, block);
}

/* The one place for the strings that equal no literal; NULL if there are several. */
static struct graph_block *find_default(struct region *region)
{
	struct graph_block *usual = NULL;

	for (uint32_t i = 0; i < region->count; i++) {
		const struct graph_block *block = region->blocks[i];
		struct course course = { .value = true };
		bool compares = i && equality_in(region->graph->shop, block);

		if (compares && block->exit == GRAPH_SWITCH)
			return NULL;
		if (compares && block->value)
			syntax_evaluate(&region->probe, block->value, &course);
		for (uint32_t n = 0; n < block->successor_count; n++) {
			struct graph_block *next = block->successors[n];

			if (region_holds(region, next) || (compares && n != !course.value))
				continue;
			if (usual && !graph_are_alike(region->graph, usual, next))
				return NULL;
			usual = usual ? usual : next;
		}
	}
	return usual;
}

static bool keeps_its_variables(struct region *region)
{
	struct workshop *shop = region->graph->shop;
	bool is_kept = true;

	for (int change = -1; change <= 1; change += 2) {
		for (uint32_t i = 1; i < region->count; i++) {
			syntax_count(shop, region->blocks[i]->statements, change);
			if (region->blocks[i]->value)
				syntax_count(shop, region->blocks[i]->value, change);
		}
		for (uint32_t i = 1; change < 0 && i < region->count; i++)
			SYNTAX_EACH (statement, region->blocks[i]->statements)
				is_kept &= !syntax_assigned(statement) ||
				           !syntax_assigned(statement)->reads;
	}
	return is_kept;
}

static int compare_literals(struct workshop *shop, const struct syntax *one,
                            const struct syntax *other)
{
	struct span texts[2] = { 0 };

	workshop_spend(shop, 2);
	metadata_literal(shop->game->metadata, (uint32_t)one->number, &texts[0]);
	metadata_literal(shop->game->metadata, (uint32_t)other->number, &texts[1]);
	return span_compare(texts[0], texts[1]);
}

static bool make_switch(struct region *region, struct trial *trial)
{
	struct workshop *shop = region->graph->shop;
	struct graph_block *usual = find_default(region);
	struct graph_block **targets = workshop_new(shop, struct graph_block *, region->count);
	struct syntax **cases = workshop_new(shop, struct syntax *, region->count);
	uint32_t count = 0;
	uint64_t run;

	if (!usual || !keeps_its_variables(region))
		return false;
	for (uint32_t i = 1; i < region->count; i++) {
		const struct syntax *equality = equality_in(shop, region->blocks[i]);

		if (!equality)
			continue;
		if (!try_literal(shop, trial, equality->first->next))
			return false;
		struct graph_block *target = region_follow(region, &run);

		if (!target)
			return false;
		/* The source's order is lost, and that of the tests shifts with each new case. */
		uint32_t at = count++;

		for (; at && compare_literals(shop, cases[at - 1], trial->literal) >= 0; at--) {
			if (cases[at - 1]->number == trial->literal->number)
				return false;
			cases[at] = cases[at - 1];
			targets[at] = targets[at - 1];
		}
		cases[at] = syntax_take(shop, trial->literal);
		targets[at] = target;
	}
	if (count < LEAST_LITERALS)
		return false;
	struct graph_block *head = region->blocks[0];

	targets[count] = usual;
	head->exit = GRAPH_SWITCH;
	head->value = syntax_variable(shop, trial->string);
	head->cases = cases;
	head->successors = targets;
	head->successor_count = count + 1;
	region_drop_rest(region);
	return true;
}

/* Cases with one section may share the call that compares, each with its literal in a variable. */
static bool copy_comparison(struct graph *graph, struct graph_block *block)
{
	struct workshop *shop = graph->shop;
	const struct syntax *statement = syntax_only(block->statements);
	const struct variable *answer = syntax_assigned(statement);
	const struct syntax *call = answer ? statement->first->next : NULL;
	bool has_changed = false;

	if (!call || !syntax_calls(shop, call, "String", "op_Equality") ||
	    block->exit != GRAPH_BRANCH || !syntax_is(call->first->next, SYNTAX_VARIABLE) ||
	    block->is_loop_head || call->first->next->variable->reads != 1 || answer->reads != 1)
		return false;
	bool is_turned = syntax_is_operator(block->value, OPERATOR_NOT);

	for (uint32_t i = 0;
	     syntax_is_variable(is_turned ? block->value->first : block->value, answer) &&
	     i < block->entry_count;
	     i++) {
		struct graph_block *source = block->sources[i];
		struct syntax *last = syntax_last(source->statements);

		if (source->exit != GRAPH_JUMP ||
		    syntax_assigned(last) != call->first->next->variable ||
		    last->first->next->kind != SYNTAX_LITERAL)
			continue;
		struct variable *own = variable_new(shop, answer->type);
		struct syntax *copy = syntax_copy(shop, call);

		copy->first->next = last->first->next;
		syntax_replace(last, syntax_assign(shop, syntax_variable(shop, own), copy));
		graph_set_exit(graph, source, GRAPH_BRANCH, 2);
		source->value = syntax_variable(shop, own);
		source->successors[0] = block->successors[is_turned];
		source->successors[1] = block->successors[!is_turned];
		has_changed = true;
	}
	return has_changed;
}

void string_switch_prepare(struct graph *graph)
{
	bool has_sources = false;
	bool has_changed = false;

	for (uint32_t i = 0; i < graph->count; i++) {
		const struct syntax *first = graph->blocks[i]->statements->first;

		if (graph->blocks[i]->entry_count < 2 || !syntax_assigned(first) ||
		    !syntax_calls(graph->shop, first->first->next, "String", "op_Equality"))
			continue;
		if (!has_sources) {
			graph_list_sources(graph);
			graph_count(graph);
		}
		has_sources = true;
		has_changed |= copy_comparison(graph, graph->blocks[i]);
	}
	if (has_changed)
		graph_order(graph);
}

bool string_switch_find(struct region *region, struct graph_block *head)
{
	struct workshop *shop = region->graph->shop;
	struct syntax *question = NULL;
	struct course course;

	SYNTAX_EACH (statement, head->statements)
		if (syntax_assigned(statement) && (is_hash(shop, statement->first->next) ||
		                                   is_length(shop, statement->first->next)))
			question = statement->first->next;
	if (!question || !syntax_is(question->first, SYNTAX_VARIABLE) ||
	    !variable_is_steady(question->first->variable))
		return false;
	struct probe before = region->probe;
	struct trial trial = { .string = question->first->variable };
	bool is_made = false;

	if (!region->with_strings.values) {
		region->with_strings = before.definitions;
		region->with_strings.values =
			workshop_new(shop, const struct syntax *, before.definitions.count);
		memcpy((void *)region->with_strings.values, (const void *)before.definitions.values,
		       before.definitions.count * sizeof(*before.definitions.values));
	}
	SYNTAX_EACH (statement, head->statements)
		if (syntax_assigned(statement) && statement->first->next == question &&
		    variable_is_steady(syntax_assigned(statement)) &&
		    !syntax_assigned(statement)->is_phi)
			region->with_strings.values[syntax_assigned(statement)->number] = question;
	region->probe =
		(struct probe){ shop, region->with_strings, .knows = knows, .context = &trial };
	region->is_strict = false;
	if (syntax_evaluate(&region->probe, head->value, &course)) {
		region_gather(region, head, only_asks);
		is_made = region->count > LEAST_LITERALS && make_switch(region, &trial);
	}
	if (is_made && question->kind == SYNTAX_CALL)
		question->flags |= FLAG_PURE;
	region->probe = before;
	return is_made;
}
