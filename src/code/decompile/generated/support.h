/* Private to this folder: the names that Roslyn and mcs give, and walks over trees and graphs. */
#pragma once

#include "code/decompile/generated/generated.h"

static inline struct span name_of_field(const struct workshop *shop,
                                        const struct managed_field *field)
{
	return member_name(shop->game->metadata, MEMBER_FIELD, field->row);
}

static inline struct span name_of_method(const struct workshop *shop,
                                         const struct managed_method *method)
{
	return member_name(shop->game->metadata, MEMBER_METHOD, method->row);
}

/* Empty for a type without a definition. */
struct span name_of_type(const struct workshop *shop, const struct managed_type *type);
/* "5__2" of `<count>5__2`; empty for a name of the programmer's. */
struct span name_tail(struct span name);
/* "count" of `<count>5__2` and of `count`; empty for what only the compiler had. */
struct span name_given(struct span name);

/* One that may be changed. */
struct managed_method *method_copy(struct workshop *shop, const struct managed_method *method);

bool type_is_builder(const struct workshop *shop, const struct managed_type *type);
bool field_holds_this(const struct workshop *shop, const struct managed_field *field);

/* Where a block goes on to if it has no test and nothing throws; else NULL. */
static inline struct graph_block *block_sequel(const struct graph_block *block)
{
	if (block->exit == GRAPH_GUARD)
		return block->successors[1];
	return block->exit == GRAPH_JUMP ? block->successors[0] : NULL;
}

/* Each node is shown before its children, which are skipped if the visitor returns false. */
typedef bool visitor(struct workshop *shop, struct syntax *node, void *context);
void visit_tree(struct workshop *shop, struct syntax *node, visitor *visit, void *context);
void visit_graph(struct graph *graph, visitor *visit, void *context);
/* Puts a copy of `value` in the place of each mention of the variable. */
void replace_variable(struct workshop *shop, struct syntax *tree, const struct variable *variable,
                      const struct syntax *value);

/* lambdas.c */
/* Whether it is the same object when a lambda runs as when it is made. Needs variables counted. */
bool receiver_is_fixed(const struct workshop *shop, const struct syntax *node);
/* A SYNTAX_LAMBDA without a type; NULL if the method cannot stand in the body. */
struct syntax *lambda_of(struct workshop *shop, const struct managed_method *method,
                         const struct syntax *receiver);

/* Whose parameters and `this` the workshop has. */
struct method_frame {
	const struct managed_method *method;
	struct variable *self;
	struct variable **parameters;
};

static inline struct method_frame frame_of(const struct workshop *shop)
{
	return (struct method_frame){ shop->method, shop->self, shop->parameters };
}

static inline void frame_restore(struct workshop *shop, struct method_frame frame)
{
	shop->method = frame.method;
	shop->self = frame.self;
	shop->parameters = frame.parameters;
}
