/* A node as an expression of the type that its user wants. */
#include "code/decompile/translate/translator.h"

enum {
	TYPE_DEPTH_LIMIT = 4,
	PHI_VALUES_TRIED = 4,
};

const struct managed_type *integer_type(const struct translator *t, uint32_t size, bool is_signed)
{
	static const uint8_t codes[] = {
		[1] = TYPE_SBYTE, [2] = TYPE_SHORT, [4] = TYPE_INT, [8] = TYPE_LONG
	};

	/* Each signed type's code is followed by that of the unsigned one. */
	return size <= 8 && codes[size] ? primitive(t, codes[size] + !is_signed) : NULL;
}

struct syntax *raw_value(struct translator *t, const char *name, const struct managed_type *type,
                         struct syntax *a, struct syntax *b)
{
	return syntax_named(t->shop, SYNTAX_RAW, name, type ? type : primitive(t, TYPE_VOID), a, b);
}

struct syntax *raw_number(struct translator *t, uint64_t number)
{
	return syntax_constant(t->shop,
	                       integer_type(t, number == (uint64_t)(int32_t)number ? 4 : 8, true),
	                       number);
}

static struct syntax *pure_raw(struct translator *t, const char *name,
                               const struct managed_type *type, struct syntax *a, struct syntax *b)
{
	struct syntax *raw = raw_value(t, name, type, a, b);

	raw->flags = FLAG_PURE;
	return raw;
}

static const struct managed_type *real_type(const struct translator *t, uint32_t size)
{
	return primitive(t, size == 4 ? TYPE_FLOAT : TYPE_DOUBLE);
}

static const struct managed_type *type_at_depth(struct translator *t, ir_ref ref, unsigned depth);

static const struct managed_type *type_of_choices(struct translator *t, const struct node *node,
                                                  unsigned depth)
{
	ir_ref pair[] = { node->a, node->b };
	struct ir_list values = node->code == NODE_PHI ? routine_list(t->routine, node->b)
	                                               : (struct ir_list){ pair, 2 };
	const struct managed_type *found = NULL;
	bool may_be_truth = true;
	bool has_number = false;

	for (uint32_t i = 0; i < values.count; i++) {
		const struct node *value = node_of(t, values.items[i]);

		may_be_truth &= value->code == NODE_UNDEFINED || value == node ||
		                (value->code == IR_CONSTANT && value->number <= 1) ||
		                analysis_is_truth(t->analysis, values.items[i]);
		has_number |= (value->code == IR_CONSTANT && value->number) ||
		              (value->code > IR_CONSTANT && value->code <= IR_MATH) ||
		              (node_type(value) && node_type(value)->form != HELD_OBJECT);
		if (!found && i < PHI_VALUES_TRIED && values.items[i] != IR_NONE)
			found = type_at_depth(t, values.items[i], depth + 1);
	}
	if (type_has_code(found, TYPE_BOOL) && !may_be_truth)
		return integer_type(t, node->size, node->size >= 4);
	/* Objects and `ref`s that agree have a fact. */
	if (managed_has_form(found, HELD_OBJECT))
		return node->size == t->word && !has_number ? primitive(t, TYPE_OBJECT) : NULL;
	return type_has_code(found, TYPE_BYREF) ? NULL : found;
}

static const struct managed_type *type_of_sum(struct translator *t, const struct node *node,
                                              unsigned depth)
{
	const struct managed_type *first = type_at_depth(t, node->a, depth + 1);
	bool is_bitwise = node->code >= IR_AND && node->code <= IR_XOR;

	if (node->code >= IR_DIVIDE)
		return integer_type(t, node->size, node->detail);
	if (!first && node->code != IR_SHIFT_LEFT)
		first = type_at_depth(t, node->b, depth + 1);
	if (type_has_code(first, TYPE_POINTER) && node->code == IR_ADD)
		return first;
	if (is_bitwise && first &&
	    (type_is_enum(first) ||
	     (first->form == HELD_REAL && node_of(t, node->b)->code == IR_CONSTANT)))
		return first;
	return integer_type(t, node->size,
	                    !first || (first->code != TYPE_UINT && first->code != TYPE_ULONG));
}

/* A `ref` can neither be null nor move on. */
static bool steps_through(struct translator *t, const struct node *phi)
{
	struct ir_list values = routine_list(t->routine, phi->b);

	for (uint32_t i = 0; i < values.count; i++)
		if (node_is_number(node_of(t, values.items[i]), 0))
			return true;
	return t->routine->blocks.items[phi->block].closes_loop &&
	       phi->fact.type->element->form <= HELD_REAL;
}

static const struct managed_type *type_at_depth(struct translator *t, ir_ref ref, unsigned depth)
{
	const struct node *node = node_of(t, ref);
	const struct managed_type *inner;

	if (node->code == NODE_PHI && type_has_code(node_type(node), TYPE_BYREF) &&
	    steps_through(t, node))
		return managed_pointer_to(t->game, node->fact.type->element);
	if (node->fact.kind == FACT_VALUE)
		return node->fact.type;
	if ((node->code == IR_ADD || node->fact.kind == FACT_AMONG_ELEMENTS) &&
	    (inner = address_type(t, ref)))
		return inner;
	if (node->fact.kind == FACT_BOXED)
		return primitive(t, TYPE_OBJECT);
	if (node->code != IR_CONSTANT && analysis_is_truth(t->analysis, ref))
		return primitive(t, TYPE_BOOL);
	switch (depth < TYPE_DEPTH_LIMIT ? node->code : IR_CONSTANT) {
	case IR_ADD ... IR_SHIFT_RIGHT:
		return type_of_sum(t, node, depth);
	case IR_REAL_ADD ... IR_REAL_DIVIDE:
		return real_type(t, node->size);
	case IR_CONVERT:
		if (node->detail == IR_REAL_TO_SIGNED || node->detail == IR_REAL_TO_UNSIGNED)
			return integer_type(t, node->size, node->detail == IR_REAL_TO_SIGNED);
		return real_type(t, node->size);
	case IR_MATH:
		return node->detail >= IR_LEADING_ZEROS && node->detail < IR_SINE
		               ? integer_type(t, node->size, true)
		               : real_type(t, node->size);
	case IR_EXTEND:
		inner = type_at_depth(t, node->a, depth + 1);
		return integer_type(t, node->size,
		                    !type_has_code(inner, TYPE_UINT) || node->detail);
	case IR_SELECT:
	case NODE_PHI:
		return type_of_choices(t, node, depth);
	default:
		return NULL;
	}
}

const struct managed_type *value_type(struct translator *t, ir_ref node)
{
	node = phi_resolve(t, node);
	const struct variable *known =
		node_of(t, node)->code == NODE_PHI ? rendition_find(t, node, 0, NULL) : NULL;

	return known ? known->type : type_at_depth(t, node, 0);
}

static const char *bit_converter(const struct managed_type *from, const struct managed_type *to)
{
	if (from->form == HELD_REAL)
		return from->scalar == TYPE_FLOAT ? "BitConverter.SingleToInt32Bits"
		                                  : "BitConverter.DoubleToInt64Bits";
	return to->scalar == TYPE_FLOAT ? "BitConverter.Int32BitsToSingle"
	                                : "BitConverter.Int64BitsToDouble";
}

static bool is_number_or_pointer(const struct managed_type *type)
{
	return (type->form == HELD_INTEGER && !managed_is_parameter(type)) ||
	       type->code == TYPE_POINTER;
}

struct syntax *value_reinterpret(struct translator *t, struct syntax *value,
                                 const struct managed_type *type)
{
	struct workshop *shop = t->shop;
	const struct managed_type *from = value->type;
	uint32_t size = managed_size(t->game, type);
	struct syntax *part;

	if (from == type)
		return value;
	if ((from->form == HELD_OBJECT && type->form == HELD_OBJECT) ||
	    (is_number_or_pointer(from) && is_number_or_pointer(type)))
		return syntax_convert(shop, value, type);
	/* Code compiled for one argument treats a generic parameter as that type. */
	if ((managed_stored_as(from) == managed_stored_as(type) && managed_stored_as(type)) ||
	    (from->form == HELD_VARIABLE && type->form == HELD_VARIABLE))
		return syntax_convert(shop, syntax_convert(shop, value, primitive(t, TYPE_OBJECT)),
		                      type);
	if (from->form == HELD_STRUCT && (part = struct_member(t, value, 0, size, type)) &&
	    part != value)
		return value_reinterpret(t, part, type);
	if (from->form == HELD_STRUCT && type->form == HELD_INTEGER &&
	    (part = bytes_as_number(t, value, 0, size)))
		return value_reinterpret(t, part, type);
	if (from->form == HELD_REAL && type->form == HELD_INTEGER)
		return syntax_convert(
			shop,
			syntax_named(shop, SYNTAX_FUNCTION, bit_converter(from, type),
		                     integer_type(t, managed_size(t->game, from), true), value,
		                     NULL),
			type);
	if (from->form == HELD_INTEGER && type->form == HELD_REAL)
		return syntax_named(shop, SYNTAX_FUNCTION, bit_converter(from, type), type,
		                    syntax_convert(shop, value, integer_type(t, size, true)), NULL);
	if ((from->form == HELD_ADDRESS || type->form == HELD_ADDRESS) &&
	    (part = address_convert(t, value, type)))
		return part;
	return pure_raw(t, "cast", type, value, NULL);
}

static struct syntax *constant_as(struct translator *t, const struct node *node,
                                  const struct managed_type *type)
{
	if (!node->number || type->form == HELD_INTEGER || type->form == HELD_REAL)
		return syntax_constant(t->shop, type, node->number);
	return pure_raw(t, "address", type, raw_number(t, node->number), NULL);
}

static struct syntax *metadata_as(struct translator *t, const struct node *node,
                                  const struct managed_type *type)
{
	struct syntax *named = syntax_new(t->shop, SYNTAX_TYPEOF,
	                                  managed_system_type(t->game, "Type"), NULL, NULL);

	named->named = node->fact.type;
	if (!named->type || node->fact.kind < FACT_CLASS || node->fact.kind >= FACT_METHOD)
		return pure_raw(t, "runtime", type, NULL, NULL);
	return pure_raw(t, node->fact.kind == FACT_TYPE_HANDLE ? "handle" : "class", type, named,
	                NULL);
}

static struct syntax *parameter_of(struct translator *t, const struct node *node)
{
	struct workshop *shop = t->shop;

	if (node->number != NODE_THIS)
		return syntax_variable(shop, shop->parameters[node->number]);
	struct syntax *self = syntax_variable(shop, shop->self);

	if (node->fact.kind == FACT_BOXED)
		return syntax_convert(shop, self, primitive(t, TYPE_OBJECT));
	return self->type->form == HELD_OBJECT
	               ? self
	               : syntax_new(shop, SYNTAX_REFERENCE, node_type(node), self, NULL);
}

static struct syntax *phi_as(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct managed_type *own = value_type(t, ref);

	/* Its values have the types of their sources. A struct and an enum are told by their use.
	 */
	if (!own || (own->form == HELD_STRUCT) != (type->form == HELD_STRUCT) ||
	    (type_is_enum(type) && own->code == type->scalar))
		own = type;
	return phi_part(t, ref, PHI_WHOLE, own);
}

static struct syntax *slice_as(struct translator *t, const struct node *node,
                               const struct managed_type *type)
{
	const struct managed_type *whole = value_type(t, node->a);
	uint32_t whole_size = node_of(t, node->a)->size;
	struct syntax *part;

	if (managed_has_form(whole, HELD_STRUCT) &&
	    (part = struct_member(t, value_as(t, node->a, whole), node->number, node->size, type)))
		return part;
	if (type->form == HELD_STRUCT)
		return NULL;
	if (managed_has_form(whole, HELD_STRUCT) &&
	    (part = bytes_as_number(t, value_as(t, node->a, whole), node->number, node->size)))
		return part;
	/* The runtime asks whether a T is null as it would of a Nullable, whose first byte tells.
	 */
	if (managed_has_form(whole, HELD_VARIABLE) && !node->number && node->size == 1)
		return is_not_null(t, value_as(t, node->a, whole));
	if (!node->number && analysis_is_truth(t->analysis, node->a))
		return value_as(t, node->a, primitive(t, TYPE_BOOL));
	if (node_of(t, node->a)->code == IR_CALL && !whole && !node->number)
		return value_as(t, node->a, type);
	if (!integer_type(t, whole_size, true) || !integer_type(t, node->size, true))
		return pure_raw(t, "bytes", type, value_as(t, node->a, NULL),
		                raw_number(t, node->number));
	part = value_as(t, node->a,
	                managed_has_form(whole, HELD_INTEGER) && !type_is_enum(whole) &&
	                                whole->code != TYPE_BOOL
	                        ? whole
	                        : integer_type(t, whole_size, true));
	if (node->number)
		part = syntax_operation(
			t->shop, OPERATOR_SHIFT_RIGHT,
			syntax_convert(t->shop, part,
		                       integer_type(t, MAXIMUM(whole_size, 4), true)),
			raw_number(t, 8 * node->number));
	return syntax_convert(t->shop, part,
	                      type->form == HELD_INTEGER && type->code != TYPE_BOOL
	                              ? type
	                              : integer_type(t, node->size, false));
}

/* NULL for a struct that is to be put together from its fields. */
static struct syntax *pure_as(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct node *node = node_of(t, ref);

	if (node->code == IR_SELECT) {
		struct syntax *condition = condition_of(t, node->c);
		struct syntax *then = value_as(t, node->a, type);

		return syntax_conditional(t->shop, condition, then, value_as(t, node->b, type));
	}
	if (node->code == IR_SLICE)
		return slice_as(t, node, type);
	if (type->form == HELD_STRUCT)
		return NULL;
	if (type->form == HELD_ADDRESS && (node->code == IR_ADD || node->code == NODE_METADATA))
		return address_as(t, ref, type);
	if (node->code == IR_ADD && type_has_code(value_type(t, ref), TYPE_POINTER))
		return address_as(t, ref, value_type(t, ref));
	if (node->code == NODE_METADATA)
		return metadata_as(t, node, type);
	if (node->code == IR_COMPARE || node->code == IR_REAL_COMPARE || node->code == NODE_IS ||
	    node->code == IR_THREW ||
	    (node->code >= IR_AND && node->code <= IR_XOR && analysis_is_truth(t->analysis, ref)))
		return condition_of(t, ref);
	if (node->code >= IR_ADD && node->code <= IR_JOIN)
		return arithmetic_of(t, ref, type);
	if (node->code == NODE_FRAME)
		return pure_raw(t, "frame", type, raw_number(t, node->number), NULL);
	return pure_raw(t, node->code == NODE_UNDEFINED ? "undefined" : "unknown", type, NULL,
	                NULL);
}

/* It is used again under the same variable; shared.c decides whether that stays. */
static struct syntax *shared_as(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct managed_type *own = value_type(t, ref);
	bool is_number = type->form == HELD_INTEGER || type->form == HELD_REAL;
	const struct managed_type *made = own && is_number && own->form == type->form &&
	                                                  node_of(t, ref)->code != IR_SELECT &&
	                                                  !type_is_enum(type)
	                                          ? own
	                                          : type;
	struct variable *variable = rendition_find(t, ref, 0, made);

	if (variable)
		return syntax_variable(t->shop, variable);
	struct syntax *value = pure_as(t, ref, made);

	value = value_reinterpret(t, value ? value : struct_compose(t, ref, made), made);
	/* A place and a plain cast cost nothing to repeat, and later passes look for them. */
	if (value->kind == SYNTAX_REFERENCE || value->kind == SYNTAX_CAST ||
	    value->kind == SYNTAX_FIELD || !value->first)
		if (syntax_size(value, TYPE_DEPTH_LIMIT + 1) <= TYPE_DEPTH_LIMIT ||
		    value->kind == SYNTAX_REFERENCE)
			return value;
	variable = rendition_add(t, ref, 0, made);
	variable->note = value;
	return syntax_variable(t->shop, variable);
}

/* The object as a check has cast it, if that has surely run. */
static struct syntax *checked_as(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct managed_type *own = value_type(t, ref);

	if (own && syntax_converts_implicitly(t->shop, own, type))
		return NULL;
	for (const struct rendition *known = state_of(t, ref)->renditions; known;
	     known = known->next)
		if (known->from && graph_dominates(known->from, t->block) &&
		    syntax_converts_implicitly(t->shop, known->type, type))
			return syntax_variable(t->shop, known->variable);
	return NULL;
}

static struct syntax *natural_as(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct node *node = node_of(t, ref);
	struct syntax *value = NULL;

	if (node->code == IR_CONSTANT && (type->form != HELD_STRUCT || !node->number))
		return constant_as(t, node, type);
	if (node->code == NODE_LITERAL) {
		value = syntax_new(t->shop, SYNTAX_LITERAL, primitive(t, TYPE_STRING), NULL, NULL);
		value->number = node->number;
		return value;
	}
	if (type->form == HELD_OBJECT && (value = checked_as(t, ref, type)))
		return value;
	if (node->code == NODE_PARAMETER)
		return parameter_of(t, node);
	if (node->code == NODE_PHI && type->form == HELD_ADDRESS && cursor_is(t, ref))
		return address_as(t, ref, type);
	if (node->code == NODE_PHI)
		return phi_as(t, ref, type);
	if ((value = load_as(t, ref, type)) || (value = call_result(t, ref, type)))
		return value;
	return shared_as(t, ref, type);
}

static const struct managed_type *suggested_type(struct translator *t, ir_ref ref)
{
	const struct managed_type *type = value_type(t, ref);

	if (!type)
		type = integer_type(t, node_of(t, ref)->size, node_of(t, ref)->size >= 4);
	return type ? type : primitive(t, TYPE_OBJECT);
}

static bool holds_type(struct translator *t, struct syntax *value, const struct managed_type *type)
{
	if (value->type->form != HELD_STRUCT)
		return false;
	/* Generic code is compiled for one argument, and stands for all. */
	if (value->type->row == type->row || managed_is_parameter(value->type) ||
	    managed_is_parameter(type))
		return true;
	const struct syntax *part = struct_member(t, value, 0, managed_size(t->game, type), type);

	return part && part->type == type;
}

/* Code takes the number 0 from any register that is known to hold null. */
static bool is_null_as_number(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct node *node = node_of(t, ref);

	return type->form != HELD_OBJECT &&
	       analysis_is_null(t->analysis, node->code == IR_SLICE ? node->a : ref, t->knowledge);
}

struct syntax *value_as(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	ref = phi_resolve(t, ref);
	if (!type)
		type = suggested_type(t, ref);
	if (is_null_as_number(t, ref, type))
		return syntax_constant(t->shop, type, 0);
	workshop_enter(t->shop);
	struct syntax *value = natural_as(t, ref, type);

	/* A struct that wraps one value is often that value's node. */
	if (type->form == HELD_STRUCT && !holds_type(t, value, type))
		value = struct_compose(t, ref, type);

	else if (type->code == TYPE_BYREF && value->type->form == HELD_ADDRESS &&
	         value->type != type)
		value = address_as(t, ref, type);
	workshop_leave(t->shop);
	return value_reinterpret(t, value, type);
}
