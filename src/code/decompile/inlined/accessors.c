#include "code/decompile/inlined/accessors.h"

#include "base/memory.h"
#include "code/decompile/inlined/access.h"
#include "code/decompile/inlined/inlined.h"
#include "code/decompile/inlined/patterns.h"

enum {
	METHOD_LIMIT = 1024, /* of one type */
	ACCESSOR_LIMIT = 3,
};

/* Method rows, with the properties first. */
struct accessors {
	uint32_t counts[2]; /* of getters and of setters */
	uint32_t rows[2][ACCESSOR_LIMIT];
};

static void *fields_create(const void *game)
{
	return lazy_array_create(
		metadata_count(((const struct game *)game)->metadata, SECTION_FIELDS));
}

static bool is_property(const struct game *game, uint32_t method)
{
	struct span name = member_name(game->metadata, MEMBER_METHOD, method);

	return metadata_cell(game->metadata, COL_METHOD_FLAGS, method) & METHOD_SPECIAL_NAME &&
	       (span_starts_with(name, "get_") || span_starts_with(name, "set_"));
}

static void try_accessor(const struct game *game, struct accessors *found, uint32_t field,
                         const struct managed_type *type, uint32_t row)
{
	const struct managed_method *method =
		metadata_cell(game->metadata, COL_METHOD_PARAMETER_COUNT, row) <= 1
			? managed_method_of(game, row, MANAGED_NO_SCOPE)
			: NULL;
	bool sets = method && method->result->form == HELD_VOID;

	if (!method || found->counts[sets] == ACCESSOR_LIMIT || (sets && !method->parameter_count))
		return;
	/* A getter may give an object as one of its bases. */
	if (sets ? method->parameters[0] != type
	         : method->result != type &&
	                    (type->form != HELD_OBJECT || method->result->form != HELD_OBJECT ||
	                     !is_property(game, row)))
		return;
	const struct pattern *pattern = pattern_of(game, row);
	const struct managed_field *accessed = pattern ? pattern_accessed_field(pattern) : NULL;

	if (accessed && accessed->row == field)
		found->rows[sets][found->counts[sets]++] = row;
}

static struct accessors *find_accessors(const struct game *game, const struct managed_field *field)
{
	const struct metadata *metadata = game->metadata;
	uint32_t owner = field->owner->row;
	uint32_t count = MINIMUM(member_count(metadata, MEMBER_METHOD, owner), METHOD_LIMIT);
	const struct managed_type *type = managed_type_at(
		game, metadata_cell(metadata, COL_FIELD_TYPE, field->row), MANAGED_NO_SCOPE);
	struct accessors *found = memory_new(struct accessors, 1);

	for (unsigned round = 0; found && type && round < 2; round++)
		for (uint32_t i = 0; i < count; i++) {
			uint32_t row = member_at(metadata, MEMBER_METHOD, owner, i);

			if (is_property(game, row) == !round)
				try_accessor(game, found, field->row, type, row);
		}
	if (!memory_failures())
		return found;
	free(found);
	return NULL;
}

static const struct managed_method *accessor_of(const struct workshop *shop,
                                                const struct managed_field *field, bool sets)
{
	static struct lazy_kind kind = { .create = fields_create, .destroy = lazy_array_destroy };
	const struct game *game = shop->game;
	struct lazy_array *all = game_index(game, &kind);
	struct accessors *found = lazy_array_peek(all, field->row);

	if (!found && all && field->row < all->count && (found = find_accessors(game, field)))
		found = lazy_array_store(all, field->row, found);
	for (uint32_t i = 0; found && i < found->counts[sets]; i++) {
		const struct managed_method *method = managed_method_of(
			game, found->rows[sets][i], managed_scope_of(field->owner));

		if (method && access_to_method(shop, method))
			return method;
	}
	return NULL;
}

const struct managed_method *getter_of(const struct workshop *shop,
                                       const struct managed_field *field)
{
	return accessor_of(shop, field, false);
}

const struct managed_method *setter_of(const struct workshop *shop,
                                       const struct managed_field *field)
{
	return accessor_of(shop, field, true);
}

static bool is_hidden(const struct workshop *shop, const struct syntax *node)
{
	return node->kind == SYNTAX_FIELD && !access_to_field(shop, node->field);
}

/* The code read or wrote the field, whatever an override would do. */
static struct syntax *accessor_call(struct workshop *shop, const struct managed_method *accessor,
                                    struct syntax *a, struct syntax *b)
{
	struct syntax *call = syntax_call(shop, accessor, a, b);

	if (metadata_cell(shop->game->metadata, COL_METHOD_FLAGS, accessor->row) & METHOD_VIRTUAL)
		call->flags = FLAG_EXACT;
	return call;
}

static void restore_getter(struct workshop *shop, struct syntax *node)
{
	const struct managed_method *getter = getter_of(shop, node->field);

	if (!getter)
		return;
	struct syntax *call = accessor_call(shop, getter, node->first, NULL);

	call->flags |= FLAG_PURE;
	syntax_replace(node, syntax_convert(shop, call, node->type));
}

static void restore_setter(struct workshop *shop, struct syntax *node)
{
	struct syntax *place = node->first;
	const struct managed_method *setter = setter_of(shop, place->field);
	const struct managed_method *getter = getter_of(shop, place->field);

	if (!setter)
		return;
	if (node->op == OPERATOR_NONE) {
		syntax_replace(node,
		               place->first ? accessor_call(shop, setter, place->first, place->next)
		                            : syntax_call(shop, setter, place->next, NULL));
	} else if (getter && methods_share_property(shop, getter, setter)) {
		restore_getter(shop, place);
	}
}

/* A new struct starts blank, and a field that cannot be named is set through its property. */
static void restore_members(struct workshop *shop, struct syntax *composed)
{
	bool keeps_zeros = struct_is_vector(shop, composed->type);

	for (struct syntax **link = &composed->first; *link;) {
		struct syntax *member = *link;
		bool is_named = access_to_field(shop, member->field);
		const struct managed_method *setter =
			is_named ? NULL : setter_of(shop, member->field);

		if (syntax_is_number(member->first, 0) && !(is_named && keeps_zeros)) {
			*link = member->next;
			continue;
		}
		if (setter && method_is_accessor(shop, setter, "set_")) {
			member->kind = SYNTAX_ITEM;
			member->method = setter;
		}
		link = &member->next;
	}
}

/* What a property gives is a copy, so a struct that is changed has to stay a field. */
static void restore_below(struct workshop *shop, struct syntax *node, bool is_changed)
{
	const struct syntax *changed = syntax_changed_place(node);

	if (node->kind == SYNTAX_CALL && changed && method_keeps_receiver(shop, node->method))
		changed = NULL;
	if (is_changed && node->kind == SYNTAX_FIELD && node->first &&
	    node->first->type->form != HELD_OBJECT)
		changed = node->first;
	workshop_enter(shop);
	SYNTAX_EACH (child, node)
		restore_below(shop, child, child == changed);
	workshop_leave(shop);
	if (!is_changed && is_hidden(shop, node))
		restore_getter(shop, node);
	else if (node->kind == SYNTAX_ASSIGN && is_hidden(shop, node->first))
		restore_setter(shop, node);
	else if (node->kind == SYNTAX_COMPOSE)
		restore_members(shop, node);
}

void inlined_restore_accessors(struct workshop *shop, struct syntax *body)
{
	restore_below(shop, body, false);
}
