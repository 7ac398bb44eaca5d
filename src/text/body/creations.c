/* New arrays and objects with what they hold. A long list takes several lines, for diff's sake. */
#include "text/body/printer.h"

enum {
	ONE_LINE_SIZE = 24, /* nodes */
	NUMBERS_PER_LINE = 16,
};

struct list {
	struct printer *p;
	unsigned per_line; /* 0 for all on one */
	unsigned count;
};

static bool is_long_list(const struct syntax *node, const struct syntax *first)
{
	return first->next && syntax_size(node, ONE_LINE_SIZE) == ONE_LINE_SIZE;
}

static struct list open_list(struct printer *p, unsigned per_line)
{
	print_text(p, per_line ? "\n" : "{");
	if (per_line)
		source_open(p->source);
	return (struct list){ p, per_line, 0 };
}

static void next_item(struct list *list)
{
	bool starts_line = list->per_line && list->count % list->per_line == 0;

	if (list->count++)
		print_text(list->p, starts_line ? ",\n" : ",");
	if (starts_line)
		source_begin(list->p->source, "");
	else
		print_text(list->p, " ");
}

static void close_list(const struct list *list)
{
	if (!list->per_line) {
		print_text(list->p, " }");
		return;
	}
	print_text(list->p, ",\n");
	list->p->source->depth--;
	source_begin(list->p->source, "}");
}

/* Returns the item after those of this dimension. */
static const struct syntax *print_items(struct printer *p, const struct syntax *length,
                                        unsigned rank, const struct syntax *item, bool is_long)
{
	bool are_numbers = rank == 1 && item->kind == SYNTAX_CONSTANT &&
	                   !type_is_enum(item->type) && item->type->form != HELD_OBJECT;
	unsigned per_line = are_numbers ? NUMBERS_PER_LINE : 1;
	struct list list = open_list(p, is_long ? per_line : 0);

	for (uint64_t i = 0; item && i < length->number; i++) {
		next_item(&list);
		if (rank > 1) {
			item = print_items(p, length->next, rank - 1, item, false);
		} else {
			print_expression(p, item, PRECEDENCE_CONDITIONAL);
			item = item->next;
		}
	}
	close_list(&list);
	return item;
}

static void print_rank(struct printer *p, unsigned rank)
{
	print_text(p, "[");
	while (--rank)
		print_text(p, ",");
	print_text(p, "]");
}

void print_new_array(struct printer *p, const struct syntax *node)
{
	const struct managed_type *element = node->type->element;
	const struct syntax *items = syntax_child(node, node->type->rank);

	while (element->rank)
		element = element->element;
	print_text(p, "new ");
	print_type(p, element);
	if (items) {
		print_rank(p, node->type->rank);
	} else {
		print_text(p, "[");
		print_list(p, node->first);
		print_text(p, "]");
	}
	for (element = node->type->element; element->rank; element = element->element)
		print_rank(p, element->rank);
	if (!items)
		return;
	print_text(p, is_long_list(node, items) ? "" : " ");
	print_items(p, node->first, node->type->rank, items, is_long_list(node, items));
}

static void print_item(struct printer *p, const struct syntax *item)
{
	struct span name = item->kind == SYNTAX_ITEM ? member_name(p->view->metadata, MEMBER_METHOD,
	                                                           item->method->row)
	                                             : shown_field_name(p, item->field);
	bool is_added = item->kind == SYNTAX_ITEM && !span_starts_with(name, "set_");

	if (!is_added) {
		print_name(p, span_from(name, item->kind == SYNTAX_ITEM ? strlen("set_") : 0));
		print_text(p, " = ");
		print_expression(p, item->first, PRECEDENCE_CONDITIONAL);
		return;
	}
	print_text(p, item->first->next ? "{ " : "");
	print_list(p, item->first);
	print_text(p, item->first->next ? " }" : "");
}

void print_initialised(struct printer *p, const struct syntax *node)
{
	const struct syntax *made = node->kind == SYNTAX_FILLED ? node->first : NULL;
	const struct syntax *first = made ? made->next : node->first;

	if (made && (made->first || made->kind == SYNTAX_RAW)) {
		print_expression(p, made, PRECEDENCE_PRIMARY);
	} else {
		print_text(p, "new ");
		print_type(p, node->type);
	}
	if (!first) {
		print_text(p, "()");
		return;
	}
	bool is_long = made && is_long_list(node, first);

	print_text(p, is_long ? "" : " ");
	struct list list = open_list(p, is_long);

	for (const struct syntax *item = first; item; item = item->next) {
		next_item(&list);
		print_item(p, item);
	}
	close_list(&list);
}
