/* Private to this folder. */
#pragma once

#include "code/decompile/decompile.h"
#include "text/csharp/source_writer.h"

struct printer {
	struct source_writer *source;
	struct buffer *out;
	const struct view *view;
	const struct game *game;
	const struct workshop *shop;
	VECTOR(uint64_t) labels;   /* numbered in the order in which they are met */
	bool calls_shared_body;    /* on this line */
	bool has_ignored_argument; /* on this line */
	bool is_in_raw;            /* in the arithmetic of an argument of `__raw` */
};

/* How tightly an expression binds. */
enum precedence {
	PRECEDENCE_ASSIGNMENT,
	PRECEDENCE_CONDITIONAL,
	PRECEDENCE_COALESCE,
	PRECEDENCE_OR_ELSE,
	PRECEDENCE_AND_ALSO,
	PRECEDENCE_OR,
	PRECEDENCE_XOR,
	PRECEDENCE_AND,
	PRECEDENCE_EQUALITY,
	PRECEDENCE_RELATION,
	PRECEDENCE_SHIFT,
	PRECEDENCE_SUM,
	PRECEDENCE_PRODUCT,
	PRECEDENCE_UNARY,
	PRECEDENCE_PRIMARY,
};

static inline struct printer printer_new(struct source_writer *source, const struct workshop *shop)
{
	return (struct printer){ source, source->out, source->view, source->view->game,
		                 .shop = shop };
}

static inline void printer_deinit(struct printer *p)
{
	vector_deinit(&p->labels);
}

static inline void print_text(struct printer *p, const char *text)
{
	buffer_text(p->out, text);
}

/* statements.c: with its braces. */
void print_block(struct printer *p, const struct syntax *block);

/* expressions.c: in parentheses if it binds less tightly than `least`. */
void print_expression(struct printer *p, const struct syntax *node, enum precedence least);
/* `first` and the nodes after it, between commas. */
void print_list(struct printer *p, const struct syntax *first);
void print_operation(struct printer *p, enum syntax_operator op, const struct syntax *a,
                     const struct syntax *b);
enum precedence precedence_of_operator(enum syntax_operator op);
void print_variable(struct printer *p, const struct variable *variable);

/* constructors.c: takes the call out of the body, which may gain `comment` as a statement. */
void print_chained_call(struct printer *p, const struct decompiled *body, struct syntax *comment);

/* members.c */
void print_field(struct printer *p, const struct syntax *node);
enum precedence precedence_of_call(const struct printer *p, const struct syntax *call);
void print_call(struct printer *p, const struct syntax *call);
void print_method_group(struct printer *p, const struct syntax *node);
struct span shown_field_name(const struct printer *p, const struct managed_field *field);

/* creations.c */
void print_new_array(struct printer *p, const struct syntax *node);
/* A SYNTAX_COMPOSE or a SYNTAX_FILLED. */
void print_initialised(struct printer *p, const struct syntax *node);

/* extensions.c */
/* Whether the first argument may be written as the receiver. */
bool call_is_extension(const struct printer *p, const struct syntax *call);
/* For such a call: whether C# finds the same generic arguments by itself. */
bool call_implies_type_arguments(const struct printer *p, const struct syntax *call);

/* lambdas.c */
void print_lambda(struct printer *p, const struct syntax *lambda);
void print_local_function(struct printer *p, const struct syntax *function);
/* Of a local function, or of a call or a method group with FLAG_LOCAL. */
void print_local_name(struct printer *p, const struct syntax *node);
/* `await` and `yield` */
void print_suspension(struct printer *p, const struct syntax *node);

/* names.c: `<>1__state` is written `__1__state`, and `a+b` is written `a\u002bb`. */
void print_name(struct printer *p, struct span name);
void print_type_name(struct printer *p, uint32_t definition);

/* raw.c */
void print_raw(struct printer *p, const struct syntax *node);
/* Whether a stable view leaves a number out, because it may be an address. */
bool print_hides_constant(const struct printer *p, const struct syntax *node);

/* types.c */
void print_type(struct printer *p, const struct managed_type *type);
/* Where a member of the same name would be found first, it has its namespace. */
void print_type_in_expression(struct printer *p, const struct managed_type *type);
void print_type_arguments(struct printer *p, const struct managed_list *arguments, uint32_t first,
                          uint32_t end);
void print_constant(struct printer *p, const struct syntax *node);
enum precedence precedence_of_constant(const struct printer *p, const struct syntax *node);
