/*
 * A method's body as a tree of C# statements and expressions. Both are one kind of node, with a
 * list of children in the order in which C# evaluates them, so one walk serves every question.
 */
#pragma once

#include "game/managed/fields.h"
#include "game/managed/method.h"

/* The comments name the children. */
enum syntax_kind {
	/* Expressions */
	SYNTAX_CONSTANT, /* the bits `number` as a `type`; 0 is also null and `default` */
	SYNTAX_LITERAL,  /* the string literal `number` */
	SYNTAX_VARIABLE,
	SYNTAX_FIELD,     /* its object or struct, unless it is static */
	SYNTAX_ELEMENT,   /* an array, a string or a pointer; then the indices */
	SYNTAX_LENGTH,    /* an array */
	SYNTAX_REFERENT,  /* a pointer or a `ref`: what it leads to */
	SYNTAX_REFERENCE, /* a place: `ref place`, or `&place` if `type` is a pointer */
	/* The receiver unless `method` is static; the arguments. Accessors and operators are calls.
	 */
	SYNTAX_CALL,
	SYNTAX_NEW,       /* the arguments of `method`, which may be NULL */
	SYNTAX_NEW_ARRAY, /* the length of each dimension; then the items, if they are listed */
	SYNTAX_COMPOSE,   /* a struct, from a SYNTAX_MEMBER for each field; in the end as below */
	SYNTAX_MEMBER,    /* the value of `field` */
	SYNTAX_FILLED, /* a SYNTAX_NEW, then its initialiser: each a SYNTAX_MEMBER or a SYNTAX_ITEM
	                */
	SYNTAX_ITEM,   /* the arguments of `method`, which is a setter or Add */
	SYNTAX_UNARY,
	SYNTAX_BINARY,
	SYNTAX_CONDITIONAL, /* condition, then, else */
	SYNTAX_CAST,        /* to `type` */
	SYNTAX_AS,
	SYNTAX_IS,           /* an object, tested for `named` */
	SYNTAX_TYPEOF,       /* of `named` */
	SYNTAX_METHOD_GROUP, /* the receiver unless `method` is static */
	SYNTAX_FUNCTION,     /* the arguments of `text`, a library function without effects */
	/* What was not recovered: `__raw_` and `text`, with `type` as its type argument. */
	SYNTAX_RAW,
	/* An object and `?`: if it is null, so is the chain of members that it starts. It is put in
	 * last. */
	SYNTAX_UNLESS_NULL,
	SYNTAX_AWAIT, /* a task */
	SYNTAX_YIELD, /* the value of `yield return`; without one it is `yield break` */
	/*
	 * A SYNTAX_DECLARE for each parameter of `method`, then a block. As a statement it is
	 * a local function. They are put in when the rules are done.
	 */
	SYNTAX_LAMBDA,
	SYNTAX_ASSIGN, /* place, value; `op` is OPERATOR_NONE, or as in `+=` */

	/* Statements. An expression with an effect is one too. */
	SYNTAX_BLOCK,
	SYNTAX_IF,      /* condition, block, perhaps another */
	SYNTAX_WHILE,   /* condition, block */
	SYNTAX_DO,      /* block, condition */
	SYNTAX_FOR,     /* a block that starts it, condition, block, a block that steps */
	SYNTAX_FOREACH, /* collection, block; declares `variable` */
	SYNTAX_SWITCH,  /* value, sections */
	SYNTAX_SECTION, /* its constants, then a block; with FLAG_DEFAULT also the default */
	SYNTAX_TRY,     /* block, catches, perhaps a finally */
	SYNTAX_CATCH,   /* block, perhaps a filter; catches a `type`, and declares `variable` unless
	                   that is NULL */
	SYNTAX_FINALLY, /* block */
	SYNTAX_USING,   /* resource, block; declares `variable` unless that is NULL */
	SYNTAX_LOCK,    /* object, block */
	SYNTAX_RETURN,  /* perhaps a value */
	SYNTAX_THROW,   /* the exception, unless it is thrown again */
	SYNTAX_BREAK,
	SYNTAX_CONTINUE,
	SYNTAX_GOTO, /* to the label `number` */
	SYNTAX_LABEL,
	SYNTAX_DECLARE, /* `variable`, perhaps with its first value */
	SYNTAX_COMMENT, /* `text`, perhaps followed by a method group */
};

/* Each comparison is followed by its opposite. */
enum syntax_operator {
	OPERATOR_EQUAL,
	OPERATOR_NOT_EQUAL,
	OPERATOR_LESS,
	OPERATOR_GREATER_EQUAL,
	OPERATOR_GREATER,
	OPERATOR_LESS_EQUAL,
	OPERATOR_ADD,
	OPERATOR_SUBTRACT,
	OPERATOR_MULTIPLY,
	OPERATOR_DIVIDE,
	OPERATOR_REMAINDER,
	OPERATOR_AND,
	OPERATOR_OR,
	OPERATOR_XOR,
	OPERATOR_SHIFT_LEFT,
	OPERATOR_SHIFT_RIGHT,
	OPERATOR_AND_ALSO,
	OPERATOR_OR_ELSE,
	OPERATOR_COALESCE,
	OPERATOR_NOT,
	OPERATOR_NEGATE,
	OPERATOR_COMPLEMENT,
	OPERATOR_NONE,
};

enum syntax_flag {
	FLAG_IMPLICIT = 1, /* a cast, a conversion or a new delegate that C# makes by itself */
	FLAG_CHECKED = 2,  /* a cast that the code checks here, so it has an effect: it may throw */
	/* A call that does not go through the vtable; a `new` that runs no constructor. */
	FLAG_EXACT = 4,
	FLAG_OUT = 8,         /* a reference whose place is only written */
	FLAG_DEFAULT = 16,    /* a section; or a constant in the place of an unused argument */
	FLAG_ASYNC = 16,      /* a lambda or a body that was a state machine with awaits */
	FLAG_LOCAL = 16,      /* a call or a method group of a local function that the body has */
	FLAG_PURE = 32,       /* a call or a raw expression that at most reads */
	FLAG_ARITHMETIC = 64, /* with FLAG_PURE: it reads nothing but its arguments */
	FLAG_SHARED = 128,    /* a call that may be of another method with the same code */
};

enum variable_role {
	VARIABLE_LOCAL,
	VARIABLE_PARAMETER,
	VARIABLE_THIS, /* in a struct's method it is the struct, and no `ref` to it */
};

struct variable {
	const struct managed_type *type;
	enum variable_role role;
	uint32_t number;   /* its place among the body's variables */
	uint32_t position; /* of a parameter */
	/* As syntax_count() left them. Passing it by `ref` counts as both. */
	uint32_t reads;
	uint32_t writes;
	/* It may be set more than once, or on some paths only. Any other is set before each read.
	 */
	bool is_reassigned;
	/* Until variables are coalesced: it is set on the ways into one block, and nowhere else. */
	bool is_phi;
	bool is_watched;        /* it is set in a `try`, and what comes after a throw reads it */
	struct span name;       /* of a local, once the body is finished */
	struct span given_name; /* the programmer's, of a local that was a generated type's field */

	/* For the pass that is running */
	struct syntax *note;
	uint32_t mark;
};

struct syntax {
	uint8_t kind;                    /* an enum syntax_kind */
	uint8_t op;                      /* an enum syntax_operator */
	uint8_t flags;                   /* of enum syntax_flag */
	uint32_t mark;                   /* for the pass that is running */
	const struct managed_type *type; /* of an expression's value; NULL for a statement */
	struct syntax *first;
	struct syntax *next;
	union {
		uint64_t number;
		struct variable *variable;
		const struct managed_field *field;
		const struct managed_method *method;
		const struct managed_type *named;
		const char *text;
		struct syntax *content; /* of a SYNTAX_TRY in a graph, which only stands for it */
	};
};

#define SYNTAX_EACH(child, parent) \
	for (struct syntax * (child) = (parent)->first; (child); (child) = (child)->next)

/* NULL past the last, and for NULL. */
static inline struct syntax *syntax_child(const struct syntax *node, unsigned position)
{
	struct syntax *child = node ? node->first : NULL;

	while (child && position--)
		child = child->next;
	return child;
}

static inline struct syntax *syntax_last(const struct syntax *node)
{
	struct syntax *child = node ? node->first : NULL;

	while (child && child->next)
		child = child->next;
	return child;
}

static inline bool syntax_is(const struct syntax *node, enum syntax_kind kind)
{
	return node && node->kind == kind;
}

static inline bool syntax_is_operator(const struct syntax *node, enum syntax_operator op)
{
	return (syntax_is(node, SYNTAX_BINARY) || syntax_is(node, SYNTAX_UNARY)) && node->op == op;
}

static inline bool syntax_is_comparison(const struct syntax *node)
{
	return syntax_is(node, SYNTAX_BINARY) && node->op <= OPERATOR_LESS_EQUAL;
}

static inline bool syntax_is_number(const struct syntax *node, uint64_t number)
{
	return syntax_is(node, SYNTAX_CONSTANT) && node->number == number;
}

static inline bool syntax_is_variable(const struct syntax *node, const struct variable *variable)
{
	return syntax_is(node, SYNTAX_VARIABLE) && node->variable == variable;
}

static inline bool syntax_is_this(const struct syntax *node)
{
	return syntax_is(node, SYNTAX_VARIABLE) && node->variable->role == VARIABLE_THIS;
}

static inline bool syntax_is_loop(const struct syntax *node)
{
	return node && node->kind >= SYNTAX_WHILE && node->kind <= SYNTAX_FOREACH;
}

/* The variable of `variable = value`; else NULL. */
static inline struct variable *syntax_assigned(const struct syntax *node)
{
	return syntax_is(node, SYNTAX_ASSIGN) && node->op == OPERATOR_NONE &&
	                       node->first->kind == SYNTAX_VARIABLE
	               ? node->first->variable
	               : NULL;
}

static inline struct variable *syntax_declared(const struct syntax *node)
{
	return node->kind == SYNTAX_DECLARE || node->kind == SYNTAX_FOREACH ||
	                       node->kind == SYNTAX_CATCH || node->kind == SYNTAX_USING
	               ? node->variable
	               : NULL;
}

/* The only statement of a block; else NULL. */
static inline struct syntax *syntax_only(const struct syntax *block)
{
	return block && block->first && !block->first->next ? block->first : NULL;
}

/* Gives a node another content, and keeps its place among its siblings. */
static inline void syntax_replace(struct syntax *node, const struct syntax *content)
{
	struct syntax *next = node->next;

	*node = *content;
	node->next = next;
}
