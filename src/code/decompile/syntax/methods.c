/* What the name of a method says about it. */
#include "code/decompile/syntax/builder.h"

bool method_is_accessor(const struct workshop *shop, const struct managed_method *method,
                        const char *prefix)
{
	const struct metadata *metadata = shop->game->metadata;

	return metadata_cell(metadata, COL_METHOD_FLAGS, method->row) & METHOD_SPECIAL_NAME &&
	       span_starts_with(member_name(metadata, MEMBER_METHOD, method->row), prefix);
}

bool methods_share_property(const struct workshop *shop, const struct managed_method *getter,
                            const struct managed_method *setter)
{
	const struct metadata *metadata = shop->game->metadata;

	return getter->owner == setter->owner && method_is_accessor(shop, getter, "get_") &&
	       method_is_accessor(shop, setter, "set_") &&
	       span_equal(span_from(member_name(metadata, MEMBER_METHOD, getter->row), 1),
	                  span_from(member_name(metadata, MEMBER_METHOD, setter->row), 1));
}

enum syntax_operator method_operator(const struct workshop *shop,
                                     const struct managed_method *method)
{
	static const char *const names[OPERATOR_NONE] = {
		"op_Equality",
		"op_Inequality",
		"op_LessThan",
		"op_GreaterThanOrEqual",
		"op_GreaterThan",
		"op_LessThanOrEqual",
		"op_Addition",
		"op_Subtraction",
		"op_Multiply",
		"op_Division",
		"op_Modulus",
		"op_BitwiseAnd",
		"op_BitwiseOr",
		"op_ExclusiveOr",
		"op_LeftShift",
		"op_RightShift",
		"",
		"",
		"",
		"op_LogicalNot",
		"op_UnaryNegation",
		"op_OnesComplement",
	};
	struct span name = member_name(shop->game->metadata, MEMBER_METHOD, method->row);
	enum syntax_operator op =
		method->is_static && method_is_accessor(shop, method, "op_") ? 0 : OPERATOR_NONE;

	while (op < OPERATOR_NONE && !span_is(name, names[op]))
		op++;
	return method->parameter_count == (op < OPERATOR_NOT ? 2 : 1) ? op : OPERATOR_NONE;
}

bool method_keeps_receiver(const struct workshop *shop, const struct managed_method *method)
{
	struct span name = member_name(shop->game->metadata, MEMBER_METHOD, method->row);

	return span_starts_with(name, "get_") || span_is(name, "ToString") ||
	       span_is(name, "Equals") || span_is(name, "GetHashCode");
}
