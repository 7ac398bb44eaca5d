/* Types and constants, as C# code writes them. */
#include "text/body/printer.h"

#include "code/ir/evaluate.h"
#include "game/members/enum_names.h"
#include "game/types/definition.h"
#include "text/csharp/constant.h"

void print_type_arguments(struct printer *p, const struct managed_list *arguments, uint32_t first,
                          uint32_t end)
{
	end = arguments ? MINIMUM(end, arguments->count) : 0;
	for (uint32_t i = first; i < end; i++) {
		print_text(p, i == first ? "<" : ", ");
		print_type(p, arguments->items[i]);
	}
	print_text(p, first < end ? ">" : "");
}

/* A nested type has its owners' arguments first. Inside an owner, that need not be named. */
static void print_defined(struct printer *p, const struct managed_type *type)
{
	const struct managed_type *here = p->shop->method->owner;
	struct nesting nesting, own;
	uint32_t written = 0;
	unsigned first = 0;

	definition_nesting(p->game, type->row, &nesting);
	definition_nesting(p->game, here->row, &own);
	while (first + 1 < nesting.depth && first < own.depth &&
	       nesting.chain[first] == own.chain[first] &&
	       (!definition_is_generic(p->game, own.chain[first]) ||
	        type->arguments == here->arguments))
		first++;
	for (unsigned i = 0; i < nesting.depth; i++) {
		struct range parameters;

		generic_parameters_of(p->game, MEMBER_TYPE, nesting.chain[i], &parameters);
		if (i >= first) {
			print_text(p, i > first ? "." : "");
			print_type_name(p, nesting.chain[i]);
			print_type_arguments(p, type->arguments, written, parameters.count);
		}
		written = parameters.count;
	}
}

/* C# writes the ranks from the outside in: an array of `int[,]` is `int[][,]`. */
static void print_array(struct printer *p, const struct managed_type *type)
{
	const struct managed_type *element = type;

	while (element->rank)
		element = element->element;
	print_type(p, element);
	for (; type->rank; type = type->element) {
		print_text(p, "[");
		for (unsigned i = 1; i < type->rank; i++)
			print_text(p, ",");
		print_text(p, "]");
	}
}

void print_type(struct printer *p, const struct managed_type *type)
{
	if (!type || (!type->element && type->row == NONE && !spell_keyword(type->code))) {
		print_text(p, "__raw_type");
	} else if (spell_keyword(type->code)) {
		print_text(p, spell_keyword(type->code));
	} else if (managed_is_parameter(type)) {
		print_name(p,
		           metadata_text(p->view->metadata, COL_GENERIC_PARAMETER_NAME, type->row));
	} else if (type->rank) {
		print_array(p, type);
	} else if (type->element) {
		print_text(p, type->code == TYPE_BYREF ? "ref " : "");
		print_type(p, type->element);
		print_text(p, type->code == TYPE_BYREF ? "" : "*");
	} else if (type->arguments && definition_is(p->game, type->row, "System", "Nullable`1")) {
		print_type(p, type->arguments->items[0]);
		print_text(p, "?");
	} else {
		print_defined(p, type);
	}
}

/* C# lets a field have the name of its own type. */
static bool is_hidden_by(const struct printer *p, enum member_kind kind,
                         const struct managed_type *type)
{
	const struct metadata *metadata = p->view->metadata;
	uint32_t here = p->shop->method->owner->row;
	struct span name = member_name(metadata, MEMBER_TYPE, type->row);

	for (uint32_t i = 0; i < member_count(metadata, kind, here); i++) {
		uint32_t row = member_at(metadata, kind, here, i);

		if (span_equal(member_name(metadata, kind, row), name))
			return kind != MEMBER_FIELD ||
			       managed_type_at(p->game,
			                       metadata_cell(metadata, COL_FIELD_TYPE, row),
			                       MANAGED_NO_SCOPE) != type;
	}
	return false;
}

static void print_namespace(struct printer *p, struct span rest)
{
	print_text(p, rest.size ? "" : "global::");
	while (rest.size) {
		size_t size = MINIMUM(span_find_byte(rest, '.'), rest.size);

		print_name(p, span_first(rest, size));
		print_text(p, ".");
		rest = span_from(rest, size + 1);
	}
}

void print_type_in_expression(struct printer *p, const struct managed_type *type)
{
	struct nesting nesting;

	definition_nesting(p->game, managed_definition(type), &nesting);
	if (nesting.depth == 1 && !spell_keyword(type->code) &&
	    (is_hidden_by(p, MEMBER_FIELD, type) || is_hidden_by(p, MEMBER_METHOD, type)))
		print_namespace(p, metadata_text(p->view->metadata, COL_TYPE_NAMESPACE, type->row));
	print_type(p, type);
}

static struct value value_of(const struct printer *p, const struct syntax *node)
{
	uint32_t size = managed_size(p->game, node->type);
	struct value value = { .code = node->type->scalar > TYPE_DOUBLE ? TYPE_LONG
		                                                        : node->type->scalar,
		               .bits = node->number };

	if (node->type->form == HELD_REAL)
		value.real = ir_real_of((struct ir_number){ node->number, size });
	else if (!type_is_unsigned(node->type))
		value.bits = (uint64_t)sign_extend(node->number, 8 * size);
	return value;
}

static bool is_number(const struct managed_type *type)
{
	return (type->form == HELD_INTEGER || type->form == HELD_REAL) &&
	       !managed_is_parameter(type);
}

enum precedence precedence_of_constant(const struct printer *p, const struct syntax *node)
{
	struct enum_parts parts;

	if (!is_number(node->type))
		return managed_is_parameter(node->type) && node->number ? PRECEDENCE_UNARY
		                                                        : PRECEDENCE_PRIMARY;
	if (!type_is_enum(node->type))
		return node->number >> (8 * managed_size(p->game, node->type) - 1) ||
		                       node->type->scalar > TYPE_DOUBLE
		               ? PRECEDENCE_UNARY
		               : PRECEDENCE_PRIMARY;
	enum_names_find(p->game, node->type->row, value_of(p, node).bits, &parts);
	if (!parts.count)
		return PRECEDENCE_UNARY;
	return parts.count > 1 || parts.rest ? PRECEDENCE_OR : PRECEDENCE_PRIMARY;
}

static void print_integer(struct printer *p, const struct managed_type *type, struct value value)
{
	static const char *const suffixes[TYPE_ULONG + 1] = {
		[TYPE_UINT] = "u", [TYPE_LONG] = "L", [TYPE_ULONG] = "UL"
	};
	uint64_t highest = ir_mask(managed_size(p->game, type)) >> !type_is_unsigned(type);

	if (type->code >= TYPE_INT &&
	    (value.bits == highest || (!type_is_unsigned(type) && value.bits == ~highest))) {
		print_type(p, type);
		print_text(p, value.bits == highest ? ".MaxValue" : ".MinValue");
		return;
	}
	constant_write_json(p->out, &value);
	print_text(p, suffixes[type->code] ? suffixes[type->code] : "");
}

void print_constant(struct printer *p, const struct syntax *node)
{
	const struct managed_type *type = node->type;
	struct value value =
		type->scalar && type->form != HELD_OBJECT ? value_of(p, node) : (struct value){ 0 };
	size_t start = p->out->size;

	p->has_ignored_argument |= node->flags & FLAG_DEFAULT;
	if (node->flags & FLAG_DEFAULT || (!is_number(type) && !node->number)) {
		bool is_null = !managed_is_parameter(type) && !(node->flags & FLAG_DEFAULT) &&
		               (type->form == HELD_OBJECT || type->code == TYPE_POINTER);

		print_text(p, is_null ? "null" : "default(");
		if (!is_null)
			print_type(p, type->code == TYPE_BYREF ? type->element : type);
		print_text(p, is_null ? "" : ")");
	} else if (type->code == TYPE_INTPTR && !node->number) {
		print_text(p, "IntPtr.Zero");
	} else if (!is_number(type) || type->code == TYPE_INTPTR || type->code == TYPE_UINTPTR) {
		print_text(p, "(");
		print_type(p, type);
		print_text(p, is_number(type) ? ")(" : ")(object)(");
		constant_write(p->out, p->view, (struct type){ .code = (uint8_t)value.code },
		               &value);
		print_text(p, ")");
	} else if (type->code >= TYPE_SBYTE && type->code <= TYPE_ULONG) {
		print_integer(p, type, value);
	} else {
		constant_write(p->out, p->view, type_of_definition(p->game, type->row), &value);
		if (type->code == TYPE_DOUBLE &&
		    span_find_byte(buffer_since(p->out, start), '.') == SIZE_MAX &&
		    span_find_byte(buffer_since(p->out, start), 'e') == SIZE_MAX)
			print_text(p, ".0");
	}
}
