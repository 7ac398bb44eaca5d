/* What was not recovered. Its numbers may be addresses, which shift between builds. */
#include "text/body/printer.h"

#include "game/functions/function.h"

enum {
	LOWEST_ADDRESS = 1024 /* WebAssembly's data starts here */
};

static bool is_raw(const struct syntax *node, const char *name)
{
	return !strcmp(node->text, name);
}

static bool is_integer(const struct syntax *node)
{
	return syntax_is(node, SYNTAX_CONSTANT) && node->type->form == HELD_INTEGER &&
	       !type_is_enum(node->type) && node->type->code >= TYPE_INT;
}

static void print_address(struct printer *p, uint64_t address)
{
	if (p->view->stable)
		print_text(p, "_");
	else
		buffer_hex(p->out, address);
}

bool print_hides_constant(const struct printer *p, const struct syntax *node)
{
	const struct binary *binary = p->game->binary;

	return p->view->stable && p->is_in_raw && is_integer(node) &&
	       managed_size(p->game, node->type) >= binary->pointer_size &&
	       node->number >= LOWEST_ADDRESS && binary_segment(binary, node->number);
}

/* The first two arguments of a load or a store. Gives the next. */
static const struct syntax *print_base_and_offset(struct printer *p, const struct syntax *base)
{
	const struct syntax *offset = base->next;
	bool is_large = offset->number >= LOWEST_ADDRESS;

	if (is_integer(base)) {
		print_address(p, base->number + offset->number);
		print_text(p, ", 0x0");
		return offset->next;
	}
	print_expression(p, base, PRECEDENCE_CONDITIONAL);
	print_text(p, ", ");
	if (offset->number > INT32_MAX)
		print_expression(p, offset, PRECEDENCE_CONDITIONAL);
	else if (is_large && binary_segment(p->game->binary, offset->number))
		print_address(p, offset->number);
	else
		buffer_hex(p->out, offset->number);
	return offset->next;
}

static void print_raw_arguments(struct printer *p, const struct syntax *node)
{
	const struct syntax *argument = node->first;

	if ((is_raw(node, "load") || is_raw(node, "store")) && is_integer(syntax_child(node, 1))) {
		argument = print_base_and_offset(p, argument);
	} else if ((is_raw(node, "address") || is_raw(node, "call")) && is_integer(argument)) {
		print_address(p, argument->number);
		argument = argument->next;
	}
	for (; argument; argument = argument->next) {
		print_text(p, argument == node->first ? "" : ", ");
		print_expression(p, argument, PRECEDENCE_CONDITIONAL);
	}
}

void print_raw(struct printer *p, const struct syntax *node)
{
	bool was_in_raw = p->is_in_raw;

	if (is_raw(node, "function")) {
		if (game_is_wasm(p->game) && !p->view->stable)
			buffer_uint(p->out, node->first->number);
		else
			print_address(p, node->first->number);
		return;
	}
	print_text(p, "__raw_");
	print_text(p, node->text);
	if (node->type->form != HELD_VOID) {
		print_text(p, "<");
		print_type(p, node->type);
		print_text(p, ">");
	}
	print_text(p, "(");
	p->is_in_raw = true;
	print_raw_arguments(p, node);
	p->is_in_raw = was_in_raw;
	print_text(p, ")");
}
