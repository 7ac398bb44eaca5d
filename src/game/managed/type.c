#include "base/limits.h"
#include "game/managed/store.h"
#include "game/types/definition.h"
#include "game/types/type_inference.h"

enum {
	/* More generic arguments than this make a type unknown to the analysis. */
	ARGUMENT_LIMIT = 32,
};

/* One stored type being turned into a managed one. */
struct resolver {
	const struct game *game;
	struct managed_store *store;
	struct managed_scope scope;
	unsigned parts_left;
	bool has_parameter;
};

union list_room {
	struct managed_list list;
	const void *words[1 + ARGUMENT_LIMIT];
};

static enum managed_form form_of_scalar(enum type_code code)
{
	if (code == TYPE_VOID)
		return HELD_VOID;
	if (code == TYPE_FLOAT || code == TYPE_DOUBLE)
		return HELD_REAL;
	return code == TYPE_STRING || code == TYPE_OBJECT ? HELD_OBJECT : HELD_INTEGER;
}

static bool is_fully_shared(const struct game *game, uint32_t definition)
{
	return span_starts_with(member_name(game->metadata, MEMBER_TYPE, definition),
	                        "__Il2CppFullySharedGeneric");
}

/* Fills in what follows from the code, the row and the element. */
static void classify(const struct game *game, struct managed_type *type)
{
	if (managed_is_parameter(type)) {
		type->form = type->element ? type->element->form : HELD_VARIABLE;
		type->scalar =
			type->form == HELD_OBJECT || !type->element ? 0 : type->element->scalar;
	} else if (type->rank || type->element || type->code == TYPE_FUNCTION_POINTER) {
		type->form = type->rank ? HELD_OBJECT : HELD_ADDRESS;
	} else if (type->code == TYPE_TYPED_REFERENCE) {
		type->form = HELD_STRUCT;
	} else if (type->code != TYPE_CLASS && type->code != TYPE_VALUE) {
		type->form = form_of_scalar(type->code);
		type->scalar = type->code;
	} else if (is_fully_shared(game, type->row)) {
		type->form = HELD_VARIABLE;
	} else if (type->code == TYPE_CLASS) {
		type->form = HELD_OBJECT;
	} else {
		enum type_code code = definition_underlying(game, type->row).code;
		bool is_enum = (code >= TYPE_BOOL && code <= TYPE_ULONG) || code == TYPE_INTPTR ||
		               code == TYPE_UINTPTR;

		type->scalar = is_enum ? code : 0;
		type->form = is_enum ? HELD_INTEGER : HELD_STRUCT;
	}
}

static const struct managed_type *intern(const struct game *game, enum type_code code, uint32_t row,
                                         const struct managed_list *arguments,
                                         const struct managed_type *element, unsigned rank)
{
	struct managed_store *store = managed_store_of(game);
	uint64_t key = managed_key(MANAGED_KEY_TYPE, (uint64_t)row << 32 | rank << 8 | code,
	                           arguments, element);
	const struct managed_type *known = store ? managed_store_find(store, key) : NULL;
	struct managed_type type = { .code = (uint8_t)code,
		                     .rank = (uint8_t)rank,
		                     .row = row,
		                     .arguments = arguments,
		                     .element = element };
	unsigned parts = 1 + (element ? element->parts : 0);

	if (known || !store)
		return known;
	for (uint32_t i = 0; arguments && i < arguments->count; i++)
		parts += arguments->items[i]->parts;
	if (parts > LIMIT_MANAGED_PARTS)
		return NULL;
	type.parts = (uint16_t)parts;
	classify(game, &type);
	return managed_store_add(store, key, &type, sizeof(type));
}

static const struct managed_list *intern_list(const struct game *game, const union list_room *room)
{
	struct managed_store *store = managed_store_of(game);
	uint64_t key = MANAGED_KEY_LIST;

	for (uint32_t i = 0; i < room->list.count; i++) {
		if (!room->list.items[i])
			return NULL;
		key = hash_combine(key, (uintptr_t)room->list.items[i]);
	}
	if (!store || !room->list.count)
		return NULL;
	return managed_store_add(store, key, room, (1 + room->list.count) * sizeof(room->words[0]));
}

static const struct managed_type *resolve(struct resolver *resolver, struct type type);

static const struct managed_list *resolve_list(struct resolver *resolver,
                                               struct arguments arguments)
{
	union list_room room;

	if (arguments.count > ARGUMENT_LIMIT)
		return NULL;
	room.list.count = arguments.count;
	for (uint32_t i = 0; i < arguments.count; i++)
		room.list.items[i] =
			resolve(resolver, arguments_type(resolver->game, arguments, i));
	return intern_list(resolver->game, &room);
}

static const struct managed_type *resolve_parameter(struct resolver *resolver, struct type type)
{
	const struct managed_list *arguments = type.code == TYPE_CLASS_PARAMETER
	                                               ? resolver->scope.class_arguments
	                                               : resolver->scope.method_arguments;
	uint32_t position = metadata_cell(resolver->game->metadata, COL_GENERIC_PARAMETER_POSITION,
	                                  (uint32_t)type.data);

	resolver->has_parameter = true;
	if (arguments && position < arguments->count)
		return arguments->items[position];
	return intern(resolver->game, type.code, (uint32_t)type.data, NULL, NULL, 0);
}

static const struct managed_type *resolve_value(struct resolver *resolver, struct type type)
{
	const struct game *game = resolver->game;
	const struct managed_list *arguments;
	const struct managed_type *element;
	uint32_t definition = type_definition(game, type);

	switch (type.code) {
	case TYPE_UNKNOWN:
		return NULL;
	case TYPE_CLASS_PARAMETER:
	case TYPE_METHOD_PARAMETER:
		return resolve_parameter(resolver, type);
	case TYPE_POINTER:
	case TYPE_ARRAY:
	case TYPE_MULTI_ARRAY:
		element = resolve(resolver, type_element(game, type));
		return element ? intern(game, type.code, NONE, NULL, element, type_rank(game, type))
		               : NULL;
	case TYPE_FUNCTION_POINTER:
		return intern(game, type.code, NONE, NULL, NULL, 0);
	case TYPE_GENERIC:
		arguments = resolve_list(resolver, type_arguments(game, type));
		return arguments ? managed_instance(game, definition, arguments) : NULL;
	case TYPE_CLASS:
	case TYPE_VALUE:
		return managed_instance(game, definition, NULL);
	default:
		return managed_primitive(game, type.code);
	}
}

static const struct managed_type *resolve(struct resolver *resolver, struct type type)
{
	if (!resolver->parts_left)
		return NULL;
	resolver->parts_left--;
	const struct managed_type *value = resolve_value(resolver, type);

	return type.byref ? managed_byref(resolver->game, value) : value;
}

const struct managed_type *managed_type_at(const struct game *game, uint32_t index,
                                           struct managed_scope scope)
{
	struct resolver resolver = { game, managed_store_of(game), scope, LIMIT_MANAGED_PARTS,
		                     false };

	if (!resolver.store || index >= game_array(game, ARRAY_TYPES)->count)
		return NULL;
	managed_cell *cell = &resolver.store->by_type_index[index];
	const struct managed_type *type = managed_cell_get(cell);

	if (type)
		return type;
	type = resolve(&resolver, type_at_index(game, index));
	return resolver.has_parameter ? type : managed_cell_set(cell, type);
}

const struct managed_list *managed_arguments(const struct game *game, struct arguments arguments,
                                             struct managed_scope scope)
{
	struct resolver resolver = { game, managed_store_of(game), scope, LIMIT_MANAGED_PARTS,
		                     false };

	return resolve_list(&resolver, arguments);
}

const struct managed_list *managed_parameters(const struct game *game, struct range parameters,
                                              const struct managed_list *stand_ins)
{
	const struct metadata *metadata = game->metadata;
	uint32_t container =
		metadata_cell(metadata, COL_GENERIC_PARAMETER_CONTAINER, parameters.first);
	enum type_code code = metadata_cell(metadata, COL_CONTAINER_IS_METHOD, container)
	                              ? TYPE_METHOD_PARAMETER
	                              : TYPE_CLASS_PARAMETER;
	union list_room room;

	if (parameters.count > ARGUMENT_LIMIT)
		return NULL;
	room.list.count = parameters.count;
	for (uint32_t i = 0; i < parameters.count; i++) {
		const struct managed_type *stand_in =
			stand_ins && i < stand_ins->count ? stand_ins->items[i] : NULL;

		room.list.items[i] = intern(game, code, parameters.first + i, NULL,
		                            managed_is_parameter(stand_in) ? NULL : stand_in, 0);
	}
	return intern_list(game, &room);
}

const struct managed_type *managed_instance(const struct game *game, uint32_t definition,
                                            const struct managed_list *arguments)
{
	struct managed_store *store = managed_store_of(game);
	enum type_code code = definition_is_value(game, definition) ? TYPE_VALUE : TYPE_CLASS;
	struct range parameters;

	if (!store || definition >= metadata_count(game->metadata, SECTION_TYPES))
		return NULL;
	if (arguments)
		return intern(game, code, definition, arguments, NULL, 0);
	const struct managed_type *type = managed_cell_get(&store->by_definition[definition]);

	if (type)
		return type;
	for (enum type_code primitive = 0; primitive <= TYPE_OBJECT; primitive++)
		if (store->primitives[primitive] == definition)
			code = primitive;
	generic_parameters_of(game, MEMBER_TYPE, definition, &parameters);
	arguments = managed_parameters(game, parameters, NULL);
	if (parameters.count && !arguments)
		return NULL;
	return managed_cell_set(&store->by_definition[definition],
	                        intern(game, code, definition, arguments, NULL, 0));
}

const struct managed_type *managed_primitive(const struct game *game, enum type_code code)
{
	struct managed_store *store = managed_store_of(game);

	if (!store || code > TYPE_OBJECT || !type_inference_primitive_name(code))
		return NULL;
	if (store->primitives[code] == NONE)
		return intern(game, code, NONE, NULL, NULL, 0);
	return managed_instance(game, store->primitives[code], NULL);
}

const struct managed_type *managed_system_type(const struct game *game, const char *name)
{
	struct managed_store *store = managed_store_of(game);

	if (!store)
		return NULL;
	return managed_instance(game, map_get(&store->system_types, hash_bytes(span_of(name))),
	                        NULL);
}

const struct managed_type *managed_array_of(const struct game *game,
                                            const struct managed_type *element)
{
	return element ? intern(game, TYPE_ARRAY, NONE, NULL, element, 1) : NULL;
}

const struct managed_type *managed_pointer_to(const struct game *game,
                                              const struct managed_type *element)
{
	return element ? intern(game, TYPE_POINTER, NONE, NULL, element, 0) : NULL;
}

/* A type is constant but for the answers that it keeps, which every thread works out alike. */
static const struct managed_type *remember(_Atomic(const struct managed_type *) const *place,
                                           const struct managed_type *answer)
{
	return managed_cell_set((managed_cell *)place, answer);
}

const struct managed_type *managed_byref(const struct game *game, const struct managed_type *type)
{
	const struct managed_type *known = type ? type->byref : NULL;

	if (known || !type)
		return known;
	return remember(&type->byref, intern(game, TYPE_BYREF, NONE, NULL, type, 0));
}

/* A constraint that names the parameter itself, or another, gives no class. */
static const struct managed_type *constraint_class(const struct game *game, uint32_t parameter)
{
	struct range rows;

	metadata_range(game->metadata, COL_GENERIC_PARAMETER_CONSTRAINT_START,
	               COL_GENERIC_PARAMETER_CONSTRAINT_COUNT, parameter, SECTION_CONSTRAINTS,
	               &rows);
	for (uint32_t i = 0; i < MINIMUM(rows.count, ARGUMENT_LIMIT); i++) {
		const struct managed_type *constraint = managed_type_at(
			game, metadata_cell(game->metadata, COL_CONSTRAINT_TYPE, rows.first + i),
			MANAGED_NO_SCOPE);

		if (constraint && constraint->code == TYPE_CLASS &&
		    !managed_is_interface(game, constraint))
			return constraint;
	}
	return managed_primitive(game, TYPE_OBJECT);
}

static const struct managed_type *find_base(const struct game *game,
                                            const struct managed_type *type)
{
	struct resolver resolver = { game, managed_store_of(game), managed_scope_of(type),
		                     LIMIT_MANAGED_PARTS, false };
	struct type parent;

	if (managed_is_parameter(type))
		return constraint_class(game, type->row);
	if (type->rank)
		return managed_system_type(game, "Array");
	if (managed_is_interface(game, type))
		return managed_primitive(game, TYPE_OBJECT);
	return definition_parent(game, type->row, &parent) ? resolve(&resolver, parent) : NULL;
}

const struct managed_type *managed_base(const struct game *game, const struct managed_type *type)
{
	const struct managed_type *known = type ? type->base : NULL;

	if (known || !type || type->code == TYPE_OBJECT || type->form == HELD_ADDRESS)
		return known;
	return remember(&type->base, find_base(game, type));
}

const struct managed_type *managed_ancestor(const struct game *game,
                                            const struct managed_type *type, uint32_t definition)
{
	for (unsigned depth = 0; type && definition != NONE && depth <= LIMIT_BASE_DEPTH; depth++) {
		if (managed_definition(type) == definition)
			return type;
		type = managed_base(game, type);
	}
	return NULL;
}

const struct managed_type *managed_common_base(const struct game *game,
                                               const struct managed_type *one,
                                               const struct managed_type *other)
{
	for (unsigned depth = 0; one && depth <= LIMIT_BASE_DEPTH; depth++) {
		if (one == other || managed_ancestor(game, other, managed_definition(one)) == one)
			return one;
		one = managed_base(game, one);
	}
	return NULL;
}

bool managed_is_interface(const struct game *game, const struct managed_type *type)
{
	return metadata_cell(game->metadata, COL_TYPE_FLAGS, managed_definition(type)) &
	       TYPE_FLAG_INTERFACE;
}
