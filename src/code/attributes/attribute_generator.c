/*
 * A generator takes each new object from its argument and calls a constructor on it. Named
 * arguments follow, as calls of setters or, for fields and inlined setters, as stores.
 */
#include "code/attributes/attribute_generator.h"

#include "base/limits.h"
#include "base/sort.h"
#include "code/attributes/attribute_inlined.h"
#include "code/attributes/generator_values.h"
#include "game/members/property.h"

/* An effect on an object is its attribute, its time, and its position in `calls` or `stores`. */
enum {
	EFFECT_TIME_SHIFT = 24,
	EFFECT_ATTRIBUTE_SHIFT = 48,
	EFFECT_FIELD_MASK = 0xffffff,
	EFFECT_LIMIT = 64, /* on one object */
	SHORT_RUN = 8192,  /* bytes: enough for nearly every generator */
};

struct attribute_builder {
	struct generator *generator;
	struct attribute_class class;
	uint32_t attribute;
	uint32_t constructor; /* NONE until it is found */
	const uint64_t *effects;
	size_t effect_count;
	size_t store_count;   /* up to the last store to the object */
	const bool *is_named; /* see struct inlined_call; NULL if the constructor is called */
	bool is_read[INLINED_OBJECT_SIZE]; /* by the offset of a field */
	bool has_unknown; /* something was done to the object that no value stands for */
};

/* The argument is { count, objects }. */
static uint32_t attribute_of(const struct replay *replay, struct replay_value object)
{
	unsigned width = replay->game->binary->pointer_size;
	const struct replay_value *element = replay_loaded_from(replay, object);
	const struct replay_value *member =
		element ? replay_loaded_from(replay, (struct replay_value){ element->base, 0 })
			: NULL;

	if (!member || member->base != REPLAY_PARAMETER || member->offset != width ||
	    element->offset % width || element->offset / width >= LIMIT_ATTRIBUTES)
		return NONE;
	return (uint32_t)(element->offset / width);
}

static struct attribute_value value_for(const struct attribute_builder *builder,
                                        enum attribute_role role, uint32_t member)
{
	return (struct attribute_value){ .attribute = builder->attribute,
		                         .role = role,
		                         .member = member };
}

/* Each is NULL for an effect of the other kind. */
static const struct replay_store *store_at(const struct attribute_builder *builder, size_t position)
{
	uint64_t effect = builder->effects[position];

	return effect >> EFFECT_TIME_SHIFT & 1
	               ? &builder->generator->replay.stores.items[effect & EFFECT_FIELD_MASK]
	               : NULL;
}

static const struct replay_call *call_at(const struct attribute_builder *builder, size_t position)
{
	uint64_t effect = builder->effects[position];

	return effect >> EFFECT_TIME_SHIFT & 1
	               ? NULL
	               : &builder->generator->replay.calls.items[effect & EFFECT_FIELD_MASK];
}

/* They are those of `inlined`, or if that is NULL, of `call`. */
static void append_arguments(struct attribute_builder *builder, uint32_t method,
                             struct attribute_value value, const struct replay_call *call,
                             const struct inlined_call *inlined)
{
	struct generator *generator = builder->generator;
	const struct game *game = generator->game;
	struct parameters parameters = parameters_of(game->metadata, method);
	struct abi_cursor cursor =
		inlined ? (struct abi_cursor){ 0 } : generator_skip_this(&generator->replay, call);

	for (uint32_t i = 0; i < parameters.count; i++) {
		struct type type =
			type_at_index(game, parameters_type(game->metadata, &parameters, i));

		if (!inlined)
			generator_append(generator, value, type,
			                 generator_take(&generator->replay, call, &cursor, type),
			                 call->store_count);
		else
			generator_append(generator, value, type, inlined->arguments[i],
			                 builder->store_count);
	}
}

static void read_named_call(struct attribute_builder *builder, const struct replay_call *call)
{
	struct owners owners = generator_owners(&builder->generator->replay, call);
	uint32_t property = attribute_class_setter(&builder->class, owners);

	if (builder->is_named && attribute_class_is_plain_base(&builder->class, owners))
		return;
	if (property == NONE)
		builder->has_unknown = true;
	else
		append_arguments(builder, property_at(builder->generator->game, property).setter,
		                 value_for(builder, ATTRIBUTE_PROPERTY, property), call, NULL);
}

/* One store may fill several fields, and several stores one. */
static void read_named_store(struct attribute_builder *builder, const struct replay_store *store)
{
	struct generator *generator = builder->generator;

	for (uint64_t at = store->address.offset; at - store->address.offset < store->width; at++) {
		if (at < INLINED_OBJECT_SIZE && builder->is_named && !builder->is_named[at])
			continue;
		struct attribute_field field = attribute_class_field(&builder->class, at);
		struct replay_value place = { store->address.base, field.offset };
		unsigned width = generator_width(generator->game, field.type);

		if (field.member == NONE || field.offset >= INLINED_OBJECT_SIZE) {
			builder->has_unknown = true;
			return;
		}
		if (!builder->is_read[field.offset])
			generator_append(
				generator, value_for(builder, field.role, field.member), field.type,
				replay_read(&generator->replay, builder->store_count, place, width),
				builder->store_count);
		builder->is_read[field.offset] = true;
		at = field.end - 1;
	}
}

static void read_named(struct attribute_builder *builder, size_t first)
{
	for (size_t i = first; i < builder->effect_count; i++) {
		const struct replay_store *store = store_at(builder, i);

		if (store)
			read_named_store(builder, store);
		else
			read_named_call(builder, call_at(builder, i));
	}
}

static bool read_called(struct attribute_builder *builder)
{
	const struct replay_call *call = builder->effect_count ? call_at(builder, 0) : NULL;
	struct owners owners =
		call ? generator_owners(&builder->generator->replay, call) : (struct owners){ 0 };
	uint32_t constructor = attribute_class_constructor(&builder->class, owners);

	/* A linker may fold a setter and a constructor into one body. */
	if (!call || constructor == NONE ||
	    (builder->class.constructor_count > 1 &&
	     attribute_class_setter(&builder->class, owners) != NONE))
		return false;
	builder->constructor = constructor;
	append_arguments(builder, constructor, value_for(builder, ATTRIBUTE_POSITIONAL, NONE), call,
	                 NULL);
	read_named(builder, 1);
	return true;
}

static bool read_inlined(struct attribute_builder *builder)
{
	struct generator *generator = builder->generator;
	struct inlined_object object = { .replay = &generator->replay,
		                         .store_count = builder->store_count,
		                         .has_loose_values = generator->has_loose_values };
	struct inlined_call call;

	for (size_t i = 0; i < builder->effect_count; i++) {
		const struct replay_store *store = store_at(builder, i);

		if (store)
			object.address.base = store->address.base;
		if (store ? !inlined_count_store(object.writes, store)
		          : !i && !attribute_class_is_plain_base(
					  &builder->class,
					  generator_owners(object.replay, call_at(builder, i))))
			return false;
	}
	if (!inlined_find_call(&builder->class, &object, &call))
		return false;
	builder->constructor = call.constructor;
	append_arguments(builder, call.constructor, value_for(builder, ATTRIBUTE_POSITIONAL, NONE),
	                 NULL, &call);
	builder->is_named = call.is_named;
	read_named(builder, 0);
	builder->is_named = NULL;
	return true;
}

static void read_attribute(struct attribute_builder *builder, uint32_t definition)
{
	struct generator *generator = builder->generator;
	bool is_read = false;

	attribute_class_init(&builder->class, generator->game, definition);
	if (builder->effect_count <= EFFECT_LIMIT && generator->replay.has_returned) {
		for (size_t i = 0; i < builder->effect_count; i++)
			if (store_at(builder, i))
				builder->store_count =
					(builder->effects[i] & EFFECT_FIELD_MASK) + 1;
		is_read = read_called(builder) || read_inlined(builder);
	}
	(void)vector_push(&generator->values->constructors, builder->constructor);
	if (is_read ? builder->has_unknown : builder->class.takes_arguments)
		generator_append(generator, value_for(builder, ATTRIBUTE_POSITIONAL, NONE),
		                 (struct type){ 0 }, REPLAY_NOT_KNOWN, 0);
}

/* Whether the runtime returns something that goes nowhere: an argument that is ignored. */
static bool has_loose_values(struct replay *replay)
{
	size_t made = 0, used = 0;

	for (size_t i = 0; i < replay->stores.count; i++)
		used += replay->stores.items[i].address.base >= REPLAY_NODE &&
		        replay_result_of(replay, replay->stores.items[i].value);
	for (size_t i = 0; i < replay->calls.count; i++) {
		const struct replay_call *call = &replay->calls.items[i];

		if (!generator_owners(replay, call).count)
			made++;
		else if (replay_result_of(replay, replay_pointer_argument(replay, call, 1)))
			used++;
	}
	return made > used;
}

static uint64_t effect_of(uint32_t attribute, uint64_t time, size_t position)
{
	return (uint64_t)attribute << EFFECT_ATTRIBUTE_SHIFT | time << EFFECT_TIME_SHIFT | position;
}

static void read_attributes(struct generator *generator, const struct attributes *attributes)
{
	struct replay *replay = &generator->replay;
	VECTOR(uint64_t) effects = { 0 };

	for (size_t i = 0; replay->has_returned && i < replay->calls.count; i++) {
		const struct replay_call *call = &replay->calls.items[i];
		uint32_t attribute = attribute_of(replay, replay_pointer_argument(replay, call, 0));

		if (attribute != NONE)
			(void)vector_push(&effects,
			                  effect_of(attribute, 2 * (uint64_t)call->store_count, i));
	}
	for (size_t i = 0; replay->has_returned && i < replay->stores.count; i++) {
		struct replay_value object = { replay->stores.items[i].address.base, 0 };
		uint32_t attribute = attribute_of(replay, object);

		if (attribute != NONE)
			(void)vector_push(&effects, effect_of(attribute, 2 * i + 1, i));
	}
	sort_numbers(effects.items, effects.count, 0);
	for (uint32_t attribute = 0, first = 0, end = 0; attribute < attributes->count;
	     attribute++, first = end) {
		struct type type = attributes_type(generator->game, attributes, attribute);

		while (end < effects.count &&
		       effects.items[end] >> EFFECT_ATTRIBUTE_SHIFT == attribute)
			end++;
		struct attribute_builder builder = { .generator = generator,
			                             .attribute = attribute,
			                             .constructor = NONE,
			                             .effects = first < end ? effects.items + first
			                                                    : NULL,
			                             .effect_count = end - first };

		read_attribute(&builder, type_definition(generator->game, type));
	}
	vector_deinit(&effects);
}

void attribute_generator_arguments(const struct game *game, const struct attributes *attributes,
                                   struct attribute_values *ret)
{
	if (!game->binary || game->version >= V(29) || !attributes->count)
		return;
	struct generator generator = { .game = game,
		                       .values = ret,
		                       .replay.size_limit = SHORT_RUN };
	struct function function = attributes_generator(game, attributes);

	if (replay_run(&generator.replay, game, function, NULL, REPLAY_TO_RETURN)) {
		generator.replay.size_limit = 0;
		/* Else every declaration of a damaged game could ask for one long run. */
		if (!generator.replay.has_returned && !attributes_are_shared(game, attributes))
			replay_run(&generator.replay, game, function, NULL, REPLAY_TO_RETURN);
		generator.values_left = attributes->count + generator.replay.size;
		generator.has_loose_values = has_loose_values(&generator.replay);
		read_attributes(&generator, attributes);
	}
	replay_deinit(&generator.replay);
}
