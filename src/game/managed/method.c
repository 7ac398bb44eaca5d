#include "game/managed/method.h"

#include "base/limits.h"
#include "game/managed/store.h"
#include "game/types/definition.h"
#include "game/types/vtable.h"
#include "metadata/parameters.h"

static const struct managed_list *own_parameters(const struct game *game, enum member_kind kind,
                                                 uint32_t row, const struct managed_list *stand_ins)
{
	struct range parameters;

	generic_parameters_of(game, kind, row, &parameters);
	return managed_parameters(game, parameters, stand_ins);
}

static const struct managed_method *create(const struct game *game, uint32_t row,
                                           struct managed_scope scope, uint64_t key)
{
	const struct metadata *metadata = game->metadata;
	struct parameters parameters = parameters_of(metadata, row);
	union {
		struct managed_method method;
		const void *words[LIMIT_MANAGED_PARAMETERS + 8];
	} room;
	struct managed_method *method = &room.method;

	if (parameters.damaged || parameters.count > LIMIT_MANAGED_PARAMETERS)
		return NULL;
	*method = (struct managed_method){
		.row = row,
		.is_static = metadata_cell(metadata, COL_METHOD_FLAGS, row) & METHOD_STATIC,
		.is_constructor = span_is(member_name(metadata, MEMBER_METHOD, row), ".ctor"),
		.owner = managed_instance(game, member_owner(metadata, MEMBER_METHOD, row),
		                          scope.class_arguments),
		.arguments = scope.method_arguments,
		.result = managed_type_at(game, parameters.return_type, scope),
		.parameter_count = parameters.count,
	};
	if (!method->owner || !method->result)
		return NULL;
	if (!method->arguments)
		method->arguments = own_parameters(game, MEMBER_METHOD, row, NULL);
	for (uint32_t i = 0; i < parameters.count; i++) {
		method->parameters[i] =
			managed_type_at(game, parameters_type(metadata, &parameters, i), scope);
		if (!method->parameters[i])
			return NULL;
	}
	return managed_store_add(managed_store_of(game), key, method,
	                         sizeof(*method) + parameters.count * sizeof(room.words[0]));
}

const struct managed_method *managed_method_of(const struct game *game, uint32_t row,
                                               struct managed_scope scope)
{
	struct managed_store *store = managed_store_of(game);
	bool is_plain = !scope.class_arguments && !scope.method_arguments;

	if (!store || row >= metadata_count(game->metadata, SECTION_METHODS))
		return NULL;
	const struct managed_method *method =
		is_plain ? managed_cell_get(&store->by_method[row]) : NULL;

	if (method)
		return method;
	uint64_t key =
		managed_key(MANAGED_KEY_METHOD, row, scope.class_arguments, scope.method_arguments);

	method = is_plain ? NULL : managed_store_find(store, key);
	if (!method)
		method = create(game, row, scope, key);
	return is_plain ? managed_cell_set(&store->by_method[row], method) : method;
}

static const struct managed_method *method_of_spec(const struct game *game, uint32_t index,
                                                   struct managed_scope outer)
{
	struct spec spec = spec_at(game, index);
	struct managed_scope scope = {
		managed_arguments(game, spec.context.class_arguments, outer),
		managed_arguments(game, spec.context.method_arguments, outer),
	};

	if (!scope.class_arguments != !spec.context.class_arguments.count ||
	    !scope.method_arguments != !spec.context.method_arguments.count)
		return NULL;
	return managed_method_of(game, spec.method, scope);
}

const struct managed_method *managed_method_named(const struct game *game,
                                                  struct reference reference,
                                                  struct managed_scope scope)
{
	struct managed_store *store = managed_store_of(game);

	if (reference.kind == REFERENCE_METHOD)
		return managed_method_of(game, reference.index, MANAGED_NO_SCOPE);
	if (reference.kind != REFERENCE_SPEC || !store || reference.index >= spec_count(game))
		return NULL;
	if (scope.class_arguments || scope.method_arguments)
		return method_of_spec(game, reference.index, scope);
	managed_cell *cell = &store->by_spec[reference.index];
	const struct managed_method *known = managed_cell_get(cell);

	return known ? known : managed_cell_set(cell, method_of_spec(game, reference.index, scope));
}

const struct managed_method *managed_method_of_instance(const struct game *game, uint32_t instance)
{
	struct spec spec = spec_at(game, instance_at(game, instance).spec);
	struct managed_scope scope = {
		own_parameters(
			game, MEMBER_TYPE, member_owner(game->metadata, MEMBER_METHOD, spec.method),
			managed_arguments(game, spec.context.class_arguments, MANAGED_NO_SCOPE)),
		own_parameters(
			game, MEMBER_METHOD, spec.method,
			managed_arguments(game, spec.context.method_arguments, MANAGED_NO_SCOPE)),
	};

	return managed_method_of(game, spec.method, scope);
}

const struct managed_method *managed_method_in_slot(const struct game *game,
                                                    const struct managed_type *type, uint32_t slot)
{
	const struct managed_type *declarer = NULL;
	uint32_t first = NONE;

	for (unsigned depth = 0; type && depth <= LIMIT_BASE_DEPTH; depth++) {
		uint32_t method = vtable_declared(game, managed_definition(type), slot);

		if (method != NONE) {
			first = method;
			declarer = type;
		}
		if (managed_is_interface(game, type) ||
		    (metadata_cell(game->metadata, COL_METHOD_FLAGS, method) & METHOD_NEW_SLOT))
			break;
		type = managed_base(game, type);
	}
	return managed_method_of(game, first, managed_scope_of(declarer));
}

bool managed_method_is(const struct game *game, const struct managed_method *method,
                       const char *name)
{
	return method && span_is(member_name(game->metadata, MEMBER_METHOD, method->row), name);
}
