/* A span's indexer and constructor, which are always inlined. Its `_pointer` is read as a pointer.
 */
#include "code/decompile/rules/rules.h"

static bool is_named(const struct workshop *shop, const struct managed_type *type, const char *name)
{
	return type->arguments &&
	       span_is(member_name(shop->game->metadata, MEMBER_TYPE, type->row), name);
}

static bool is_span(const struct workshop *shop, const struct managed_type *type)
{
	return is_named(shop, type, "Span`1") || is_named(shop, type, "ReadOnlySpan`1");
}

/* The span of `span._pointer._value`; else NULL. */
static struct syntax *span_behind(const struct workshop *shop, const struct syntax *pointer)
{
	if (pointer->kind != SYNTAX_FIELD || pointer->type->code != TYPE_POINTER ||
	    !syntax_is(pointer->first, SYNTAX_FIELD) || !pointer->first->first ||
	    !is_span(shop, pointer->first->first->type))
		return NULL;
	return pointer->first->first;
}

bool rule_index_span(struct workshop *shop, struct syntax *node)
{
	struct syntax *span = span_behind(shop, node->first);

	if (!span)
		return false;
	span->next = node->kind == SYNTAX_ELEMENT
	                     ? node->first->next
	                     : syntax_constant(shop, shop->primitives[TYPE_INT], 0);
	node->kind = SYNTAX_ELEMENT;
	node->first = span;
	return true;
}

bool rule_make_span(struct workshop *shop, struct syntax *node)
{
	struct syntax *wrapper = node->first->first;
	struct syntax *length = node->first->next;

	if (!is_span(shop, node->type) || !length || length->next)
		return false;
	struct syntax *pointer = wrapper->kind == SYNTAX_COMPOSE ? syntax_only(wrapper) : NULL;

	if (!pointer || pointer->type->code != TYPE_POINTER)
		return false;
	syntax_replace(node,
	               syntax_new(shop, SYNTAX_NEW, node->type, pointer->first, length->first));
	return true;
}
