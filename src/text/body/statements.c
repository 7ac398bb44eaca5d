#include "text/body/printer.h"

static void print_statement(struct printer *p, const struct syntax *node);

static void print_line_end(struct printer *p)
{
	print_text(p, p->calls_shared_body ? " // or another method with the same code" : "");
	print_text(p,
	           p->has_ignored_argument ? " // default stands for an unused argument\n" : "\n");
	p->calls_shared_body = p->has_ignored_argument = false;
}

static void print_statements(struct printer *p, const struct syntax *block)
{
	SYNTAX_EACH (statement, block)
		print_statement(p, statement);
}

void print_block(struct printer *p, const struct syntax *block)
{
	source_open(p->source);
	print_statements(p, block);
	source_close(p->source);
}

static bool is_one_line(const struct syntax *statement)
{
	return statement && (statement->kind < SYNTAX_BLOCK ||
	                     (statement->kind >= SYNTAX_RETURN && statement->kind <= SYNTAX_GOTO));
}

/* Ends the line that leads to it. */
static void print_nested(struct printer *p, const struct syntax *block)
{
	print_line_end(p);
	if (!is_one_line(syntax_only(block))) {
		print_block(p, block);
		return;
	}
	p->source->depth++;
	print_statements(p, block);
	p->source->depth--;
}

static void print_enclosed(struct printer *p, const char *keyword, const struct syntax *value)
{
	print_text(p, keyword);
	print_text(p, " (");
	print_expression(p, value, PRECEDENCE_ASSIGNMENT);
	print_text(p, ")");
}

static void print_if(struct printer *p, const struct syntax *node)
{
	for (;;) {
		const struct syntax *otherwise = syntax_child(node, 2);

		print_enclosed(p, "if", node->first);
		print_nested(p, node->first->next);
		if (!otherwise)
			return;
		source_begin(p->source, "else");
		node = syntax_only(otherwise);
		if (!syntax_is(node, SYNTAX_IF)) {
			print_nested(p, otherwise);
			return;
		}
		print_text(p, " ");
	}
}

static void print_declared(struct printer *p, const struct variable *variable)
{
	print_type(p, variable->type);
	print_text(p, " ");
	print_variable(p, variable);
}

/* Without its semicolon. */
static void print_simple(struct printer *p, const struct syntax *node)
{
	if (node->kind != SYNTAX_DECLARE) {
		print_expression(p, node, PRECEDENCE_ASSIGNMENT);
		return;
	}
	print_declared(p, node->variable);
	if (!node->first)
		return;
	print_text(p,
	           node->variable->type->code == TYPE_BYREF && node->first->kind != SYNTAX_REFERENCE
	                   ? " = ref "
	                   : " = ");
	print_expression(p, node->first, PRECEDENCE_CONDITIONAL);
}

static void print_for(struct printer *p, const struct syntax *node)
{
	print_text(p, "for (");
	if (node->first->first)
		print_simple(p, node->first->first);
	print_text(p, "; ");
	print_expression(p, syntax_child(node, 1), PRECEDENCE_ASSIGNMENT);
	print_text(p, ";");
	SYNTAX_EACH (step, syntax_child(node, 3)) {
		print_text(p, step == syntax_child(node, 3)->first ? " " : ", ");
		print_simple(p, step);
	}
	print_text(p, ")");
	print_nested(p, syntax_child(node, 2));
}

/* The head of a `foreach` or a `using`. */
static void print_binding(struct printer *p, const struct syntax *node, const char *keyword,
                          const char *link)
{
	print_text(p, keyword);
	if (node->variable) {
		print_declared(p, node->variable);
		print_text(p, link);
	}
	print_expression(p, node->first, PRECEDENCE_CONDITIONAL);
	print_text(p, ")");
	print_nested(p, node->first->next);
}

static void print_section(struct printer *p, const struct syntax *section)
{
	const struct syntax *block = syntax_last(section);

	for (const struct syntax *label = section->first; label != block; label = label->next) {
		source_begin(p->source, "case ");
		print_expression(p, label, PRECEDENCE_OR);
		print_text(p, ":\n");
	}
	if (section->flags & FLAG_DEFAULT)
		source_begin(p->source, "default:\n");
	p->source->depth++;
	print_statements(p, block);
	if (!syntax_leaves(block))
		source_begin(p->source, "break;\n");
	p->source->depth--;
}

static void print_switch(struct printer *p, const struct syntax *node)
{
	print_enclosed(p, "switch", node->first);
	print_line_end(p);
	source_open(p->source);
	for (const struct syntax *section = node->first->next; section; section = section->next)
		if (!(section->flags & FLAG_DEFAULT) || syntax_last(section)->first)
			print_section(p, section);
	source_close(p->source);
}

static void print_try(struct printer *p, const struct syntax *node)
{
	print_text(p, "try\n");
	print_block(p, node->first);
	for (const struct syntax *clause = node->first->next; clause; clause = clause->next) {
		source_begin(p->source, clause->kind == SYNTAX_CATCH ? "catch" : "finally");
		if (clause->kind == SYNTAX_CATCH &&
		    (clause->variable || clause->type->code != TYPE_OBJECT)) {
			print_text(p, " (");
			if (clause->variable)
				print_declared(p, clause->variable);
			else
				print_type(p, clause->type);
			print_text(p, ")");
		}
		if (clause->first->next)
			print_enclosed(p, " when", clause->first->next);
		print_line_end(p);
		print_block(p, clause->first);
	}
}

static void print_label(struct printer *p, uint64_t label)
{
	size_t position = 0;

	while (position < p->labels.count && p->labels.items[position] != label)
		position++;
	if (position == p->labels.count)
		p->out->failed |= !vector_push(&p->labels, label);
	print_text(p, "label");
	buffer_uint(p->out, position + 1);
}

static void print_jump(struct printer *p, const struct syntax *node)
{
	static const char *const keywords[] = { "return", "throw", "break", "continue", "goto " };

	print_text(p, keywords[node->kind - SYNTAX_RETURN]);
	if (node->kind == SYNTAX_GOTO)
		print_label(p, node->number);
	if (!node->first)
		return;
	print_text(p, node->first->type->code == TYPE_BYREF && node->first->kind != SYNTAX_REFERENCE
	                      ? " ref "
	                      : " ");
	print_expression(p, node->first, PRECEDENCE_CONDITIONAL);
}

static void print_statement(struct printer *p, const struct syntax *node)
{
	if (node->kind == SYNTAX_BLOCK) {
		print_block(p, node);
		return;
	}
	print_text(p, node->kind == SYNTAX_LAMBDA ? "\n" : "");
	source_begin(p->source, "");
	switch (node->kind) {
	case SYNTAX_IF:
		print_if(p, node);
		break;
	case SYNTAX_WHILE:
	case SYNTAX_LOCK:
		print_enclosed(p, node->kind == SYNTAX_WHILE ? "while" : "lock", node->first);
		print_nested(p, node->first->next);
		break;
	case SYNTAX_DO:
		print_text(p, "do\n");
		print_block(p, node->first);
		source_begin(p->source, "");
		print_enclosed(p, "while", node->first->next);
		print_text(p, ";");
		print_line_end(p);
		break;
	case SYNTAX_FOR:
		print_for(p, node);
		break;
	case SYNTAX_FOREACH:
		print_binding(p, node, "foreach (", " in ");
		break;
	case SYNTAX_USING:
		print_binding(p, node, "using (", " = ");
		break;
	case SYNTAX_SWITCH:
		print_switch(p, node);
		break;
	case SYNTAX_TRY:
		print_try(p, node);
		break;
	case SYNTAX_RETURN ... SYNTAX_GOTO:
		print_jump(p, node);
		print_text(p, ";");
		print_line_end(p);
		break;
	case SYNTAX_LAMBDA:
		print_local_function(p, node);
		break;
	case SYNTAX_LABEL:
		print_label(p, node->number);
		print_text(p, node->next && node->next->kind != SYNTAX_DECLARE ? ":\n" : ": ;\n");
		break;
	case SYNTAX_COMMENT:
		print_text(p, "// ");
		print_text(p, node->text);
		if (node->first)
			print_method_group(p, node->first);
		print_line_end(p);
		break;
	default:
		print_simple(p, node);
		print_text(p, ";");
		print_line_end(p);
	}
}
