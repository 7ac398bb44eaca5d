/* Structs as whole values: their parts, and putting one together. */
#include "code/decompile/translate/translator.h"

#include "base/limits.h"

struct syntax *struct_member(struct translator *t, struct syntax *whole, uint64_t offset,
                             uint32_t size, const struct managed_type *type)
{
	struct syntax *fitting = NULL;

	for (unsigned depth = 0; depth < LIMIT_TYPE_DEPTH; depth++) {
		if (!offset && managed_size(t->game, whole->type) == size) {
			if (!type || whole->type == type || whole->type->form != HELD_STRUCT)
				return type && type->form == HELD_STRUCT && whole->type != type &&
				                       fitting
				               ? fitting
				               : whole;
			fitting = fitting ? fitting : whole;
		}
		const struct managed_field *field =
			whole->type->form == HELD_STRUCT
				? managed_field_at(t->game, whole->type, STORAGE_INSTANCE, offset,
		                                   size)
				: NULL;

		if (!field)
			break;
		if (managed_is_parameter(whole->type))
			whole = value_reinterpret(t, whole, whole->type->element);
		offset -= field->offset;
		whole = syntax_field(t->shop, whole, field);
	}
	return fitting;
}

static struct syntax *bytes_of_number(struct translator *t, struct syntax *number, uint64_t offset,
                                      uint32_t size)
{
	uint32_t whole_size = managed_size(t->game, number->type);
	bool is_signed = number->type->form == HELD_INTEGER && !type_is_unsigned(number->type);
	const struct managed_type *own = integer_type(t, whole_size, is_signed);
	const struct managed_type *type = integer_type(t, size, false);

	if (!own || !type || offset + size > whole_size || number->type->form == HELD_OBJECT ||
	    managed_is_parameter(number->type))
		return NULL;
	number = value_reinterpret(t, number, own);
	if (offset)
		number = syntax_operation(
			t->shop, OPERATOR_SHIFT_RIGHT,
			syntax_convert(t->shop, number,
		                       integer_type(t, MAXIMUM(whole_size, 4), is_signed)),
			raw_number(t, 8 * offset));
	return syntax_convert(t->shop, number, type);
}

/* Padding counts as zeros. */
static struct syntax *bytes_of_fields(struct translator *t, struct syntax *whole, uint64_t offset,
                                      uint32_t size)
{
	const struct managed_type *wide = integer_type(t, MAXIMUM(size, 4), false);
	const struct managed_field *field;
	struct syntax *number = NULL;

	for (uint64_t at = offset;
	     at < offset + size &&
	     (field = managed_field_from(t->game, whole->type, STORAGE_INSTANCE, at, 1)) &&
	     field->offset < offset + size;
	     at = (uint64_t)field->offset + field->size) {
		uint64_t first = MAXIMUM(at, field->offset);
		uint64_t end = MINIMUM((uint64_t)field->offset + field->size, offset + size);
		struct syntax *part = bytes_as_number(
			t, syntax_field(t->shop, syntax_copy(t->shop, whole), field),
			first - field->offset, (uint32_t)(end - first));

		if (!part || end - first == size)
			return part;
		part = syntax_convert(t->shop, part, wide);
		if (first > offset)
			part = syntax_operation(t->shop, OPERATOR_SHIFT_LEFT, part,
			                        raw_number(t, 8 * (first - offset)));
		number = number ? syntax_operation(t->shop, OPERATOR_OR, number, part) : part;
	}
	return number ? syntax_convert(t->shop, number, integer_type(t, size, false)) : NULL;
}

struct syntax *bytes_as_number(struct translator *t, struct syntax *whole, uint64_t offset,
                               uint32_t size)
{
	if (!integer_type(t, size, false) || offset + size > managed_size(t->game, whole->type))
		return NULL;
	if (whole->type->form != HELD_STRUCT)
		return bytes_of_number(t, whole, offset, size);
	const struct managed_layout *layout =
		managed_layout_of(t->game, whole->type, STORAGE_INSTANCE);

	/* A fixed buffer declares only its first element. */
	if (managed_is_parameter(whole->type) ||
	    layout->size >= (uint64_t)layout->end + MAXIMUM(layout->alignment, 1))
		return NULL;
	workshop_enter(t->shop);
	whole = bytes_of_fields(t, whole, offset, size);
	workshop_leave(t->shop);
	return whole;
}

bool value_is_zero(struct translator *t, ir_ref ref)
{
	const struct node *node = node_of(t, ref);
	bool blank = node->code == NODE_UNDEFINED || node_is_number(node, 0);

	workshop_enter(t->shop);
	if (node->code == IR_JOIN)
		blank = value_is_zero(t, node->a) && value_is_zero(t, node->b);
	workshop_leave(t->shop);
	return blank;
}

/* The struct of this type that all the fields were taken from, padding aside; else NULL. */
static struct syntax *common_source(struct translator *t, const struct syntax *composed)
{
	struct syntax *source = NULL;

	SYNTAX_EACH (member, composed) {
		const struct syntax *value = member->first;

		if (value->kind != SYNTAX_FIELD || value->field != member->field || !value->first ||
		    (source && !syntax_equal(t->shop, source, value->first)))
			return NULL;
		source = value->first;
	}
	return source;
}

/* `typeof(T).TypeHandle`, or NULL. */
static struct syntax *type_handle(struct translator *t, struct fact fact)
{
	const struct managed_type *type = managed_system_type(t->game, "Type");

	if (fact.kind != FACT_TYPE_HANDLE || !type)
		return NULL;
	struct syntax *named = syntax_new(t->shop, SYNTAX_TYPEOF, type, NULL, NULL);

	named->named = fact.type;
	return pure_call(t, type, "get_TypeHandle", named, NULL);
}

struct syntax *struct_compose(struct translator *t, ir_ref node, const struct managed_type *type)
{
	const struct managed_type *stored = managed_stored_as(type);
	struct syntax *composed = syntax_new(t->shop, SYNTAX_COMPOSE, stored, NULL, NULL);
	struct syntax **link = &composed->first;
	const struct managed_field *field;
	uint64_t at = 0;

	if (!stored || value_is_zero(t, node))
		return syntax_constant(t->shop, type, 0);
	if (node_of(t, node)->code == NODE_METADATA) {
		const struct managed_type *handle = primitive(t, TYPE_INTPTR);
		struct syntax *named = type_handle(t, node_of(t, node)->fact);

		return value_reinterpret(t, named ? named : value_as(t, node, handle), type);
	}
	/* Where fields overlap, the smallest are taken. */
	for (; (field = managed_field_from(t->game, stored, STORAGE_INSTANCE, at, 1));
	     at = (uint64_t)field->offset + field->size) {
		ir_ref part = phi_resolve(t, slice_of(t, node, field->offset, field->size));
		struct syntax *value = node_of(t, part)->code == NODE_UNDEFINED
		                               ? syntax_unused(t->shop, field->type)
		                               : value_as(t, part, field->type);

		*link = syntax_new(t->shop, SYNTAX_MEMBER, field->type, value, NULL);
		(*link)->field = field;
		link = &(*link)->next;
	}
	/* A fixed buffer declares only its first element. */
	if (at &&
	    managed_size(t->game, stored) >= at + MAXIMUM(managed_alignment(t->game, stored), 1))
		return raw_value(t, "buffer", type, composed, NULL);
	struct syntax *source = common_source(t, composed);

	return source ? syntax_take(t->shop, source) : composed;
}
