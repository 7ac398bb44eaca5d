/*
 * A generator takes each new object from its argument and calls a constructor on it. Named
 * arguments follow, as calls of setters or, for fields and inlined setters, as stores.
 */
#include "code/generator.h"

#include "base/limits.h"
#include "base/sort.h"
#include "code/attribute_class.h"
#include "code/generator_values.h"
#include "game/field.h"
#include "game/property.h"

/* An effect on an object is its attribute, its time, and its position in `calls` or `stores`. */
enum {
	EFFECT_TIME_SHIFT = 24,
	EFFECT_ATTRIBUTE_SHIFT = 48,
	EFFECT_FIELD_MASK = 0xffffff,
};

struct builder {
	struct generator *generator;
	struct attribute_class class;
	uint32_t attribute;
	size_t first_value;
	bool is_constructed;
	bool has_unknown; /* something was done to the object that no value stands for */
};

/* The argument is { count, objects }. */
static uint32_t attribute_of(const struct trace *trace, struct trace_value object)
{
	unsigned width = trace->game->binary->pointer_size;
	const struct trace_value *element = trace_loaded_from(trace, object);
	const struct trace_value *member =
		element ? trace_loaded_from(trace, (struct trace_value){ element->base, 0 }) : NULL;

	if (!member || member->base != TRACE_PARAMETER || member->offset != width ||
	    element->offset % width || element->offset / width >= LIMIT_ATTRIBUTES)
		return NONE;
	return (uint32_t)(element->offset / width);
}

static struct attribute_value value_for(const struct builder *builder, enum attribute_role role,
                                        uint32_t member)
{
	return (struct attribute_value){ .attribute = builder->attribute,
		                         .role = role,
		                         .member = member };
}

static void append_arguments(struct builder *builder, const struct trace_call *call,
                             uint32_t method, struct attribute_value value)
{
	struct generator *generator = builder->generator;
	const struct game *game = generator->game;
	struct parameters parameters = parameters_of(game->metadata, method);
	struct trace_cursor cursor = { 0 };

	trace_argument(&generator->trace, call, &cursor, game->binary->pointer_size, false);
	for (uint32_t i = 0; i < parameters.count; i++) {
		struct type type =
			type_at_index(game, parameters_type(game->metadata, &parameters, i));
		struct trace_value held = trace_argument(
			&generator->trace, call, &cursor, generator_width(game, type),
			type.code == TYPE_FLOAT || type.code == TYPE_DOUBLE);

		generator_append(generator, value, type, held, call->store_count);
	}
}

static void read_call(struct builder *builder, const struct trace_call *call)
{
	const struct game *game = builder->generator->game;
	struct owners owners = { 0 };

	if (call->callee.base == TRACE_NUMBER)
		owners_of_call(game, call->callee.offset, 0, &owners);
	uint32_t method = builder->is_constructed
	                          ? NONE
	                          : attribute_class_constructor(&builder->class, owners);
	uint32_t property = attribute_class_setter(&builder->class, owners);

	if (method != NONE && (property == NONE || builder->class.constructor_count == 1)) {
		builder->is_constructed = true;
		append_arguments(builder, call, method,
		                 value_for(builder, ATTRIBUTE_POSITIONAL, NONE));
	} else if (property != NONE && builder->is_constructed) {
		append_arguments(builder, call, property_at(game, property).setter,
		                 value_for(builder, ATTRIBUTE_PROPERTY, property));
	} else {
		builder->has_unknown = true;
	}
}

static bool has_value(const struct builder *builder, struct attribute_value value)
{
	const struct attribute_values *values = builder->generator->values;

	for (size_t i = builder->first_value; i < values->list.count; i++)
		if (values->list.items[i].role == value.role &&
		    values->list.items[i].member == value.member)
			return true;
	return false;
}

/* One store may fill several fields, and several stores one. */
static void read_store(struct builder *builder, const struct trace_store *store)
{
	struct generator *generator = builder->generator;
	const struct game *game = generator->game;
	size_t end = generator->trace.stores.count;

	for (uint64_t at = store->address.offset; at - store->address.offset < store->width;) {
		struct attribute_field found = attribute_class_field(&builder->class, at);
		struct attribute_value value =
			found.property != NONE
				? value_for(builder, ATTRIBUTE_PROPERTY, found.property)
				: value_for(builder, ATTRIBUTE_FIELD,
		                            found.is_public ? found.row : NONE);

		if (value.member == NONE || !builder->is_constructed) {
			builder->has_unknown = true;
			return;
		}
		struct field field = field_at(game, found.row);
		struct trace_value place = { store->address.base, field.offset };
		unsigned width = generator_width(game, field.type);

		if (!has_value(builder, value))
			generator_append(generator, value,
			                 found.property == NONE
			                         ? field.type
			                         : property_at(game, found.property).type,
			                 trace_read(&generator->trace, end, place, width), end);
		at = (uint64_t)field.offset + width;
	}
}

static void read_attribute(struct generator *generator, uint32_t definition, uint32_t attribute,
                           const uint64_t *effects, size_t count)
{
	struct builder builder = { .generator = generator,
		                   .attribute = attribute,
		                   .first_value = generator->values->list.count };

	attribute_class_init(&builder.class, generator->game, definition);
	for (size_t i = 0; i < count && generator->values_left; i++) {
		size_t position = effects[i] & EFFECT_FIELD_MASK;

		if (effects[i] >> EFFECT_TIME_SHIFT & 1)
			read_store(&builder, &generator->trace.stores.items[position]);
		else
			read_call(&builder, &generator->trace.calls.items[position]);
		if (!builder.is_constructed)
			break;
	}
	if (builder.is_constructed ? builder.has_unknown : builder.class.takes_arguments)
		generator_append(generator, value_for(&builder, ATTRIBUTE_POSITIONAL, NONE),
		                 (struct type){ 0 }, TRACE_NOT_KNOWN, 0);
}

static uint64_t effect_of(uint32_t attribute, uint64_t time, size_t position)
{
	return (uint64_t)attribute << EFFECT_ATTRIBUTE_SHIFT | time << EFFECT_TIME_SHIFT | position;
}

static void read_attributes(struct generator *generator, const struct attributes *attributes)
{
	struct trace *trace = &generator->trace;
	VECTOR(uint64_t) effects = { 0 };

	for (size_t i = 0; trace->has_returned && i < trace->calls.count; i++) {
		const struct trace_call *call = &trace->calls.items[i];
		uint32_t attribute = attribute_of(trace, trace_pointer_argument(trace, call, 0));

		if (attribute != NONE)
			(void)vector_push(&effects,
			                  effect_of(attribute, 2 * (uint64_t)call->store_count, i));
	}
	for (size_t i = 0; trace->has_returned && i < trace->stores.count; i++) {
		struct trace_value object = { trace->stores.items[i].address.base, 0 };
		uint32_t attribute = attribute_of(trace, object);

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
		read_attribute(generator, type_definition(generator->game, type), attribute,
		               first < end ? effects.items + first : NULL, end - first);
	}
	vector_deinit(&effects);
}

void generator_arguments(const struct game *game, const struct attributes *attributes,
                         struct attribute_values *ret)
{
	if (!game->binary || game->version >= V(29) || !attributes->count)
		return;
	struct generator generator = { .game = game, .values = ret };

	if (trace_first(&generator.trace, game, attributes_generator(game, attributes),
	                TRACE_BRANCH_LIMIT)) {
		/* The other paths throw: an array's bounds are checked for each item. */
		while (!generator.trace.has_returned && trace_next(&generator.trace))
			;
		generator.values_left = attributes->count + generator.trace.body.bytes.size;
		read_attributes(&generator, attributes);
	}
	trace_deinit(&generator.trace);
}
