#include "code/attributes/attribute_inlined.h"

#include "base/memory.h"
#include "code/attributes/generator_values.h"

enum {
	CONSTRUCTOR_SIZE_LIMIT = 4096, /* bytes */
	CONSTRUCTOR_LIMIT = 16,
};

/* What a constructor's code does to any object. */
struct recipe {
	bool is_plain; /* see run_constructor(); nothing else is set without it */
	unsigned parameter_count;
	struct binding {
		uint8_t offset; /* where the parameter goes */
		uint8_t width;  /* 0 if it is not stored */
		bool is_value;
	} bindings[INLINED_PARAMETER_LIMIT];
	uint8_t writes[INLINED_OBJECT_SIZE];
	bool is_bound[INLINED_OBJECT_SIZE]; /* the byte comes from a parameter */
	bool is_number[INLINED_OBJECT_SIZE];
	uint8_t numbers[INLINED_OBJECT_SIZE];
};

struct candidate {
	struct inlined_call call;
	const struct recipe *recipe;
	unsigned named_count;
	bool drops_number; /* it ignores a parameter, so no trace of the argument is left */
	bool drops_object;
};

bool inlined_count_store(uint8_t writes[INLINED_OBJECT_SIZE], const struct replay_store *store)
{
	uint64_t first = store->address.offset;

	if (first > INLINED_OBJECT_SIZE || store->width > INLINED_OBJECT_SIZE - first)
		return false;
	for (uint64_t at = first; at < first + store->width; at++)
		writes[at] += writes[at] < UINT8_MAX;
	return true;
}

static struct replay_value read_made(const struct inlined_object *object, uint64_t at,
                                     unsigned width)
{
	return replay_read(object->replay, object->store_count, replay_offset(object->address, at),
	                   width);
}

/* False unless it is straight code that gives the object to nothing but an empty base. */
static bool run_constructor(const struct attribute_class *class, uint32_t constructor,
                            struct replay *replay, struct recipe *recipe)
{
	if (!generator_run_method(replay, class->game, constructor))
		return false;
	for (size_t i = 0; i < replay->calls.count; i++) {
		const struct replay_call *call = &replay->calls.items[i];
		struct replay_value first = replay_pointer_argument(replay, call, 0);

		if (first.base == REPLAY_PARAMETER && !first.offset &&
		    !attribute_class_is_plain_base(class, generator_owners(replay, call)))
			return false;
	}
	for (size_t i = 0; i < replay->stores.count; i++)
		if (replay->stores.items[i].address.base == REPLAY_PARAMETER &&
		    !inlined_count_store(recipe->writes, &replay->stores.items[i]))
			return false;
	return true;
}

static struct binding bind(struct recipe *recipe, const struct replay *replay, uint32_t parameter,
                           struct type type)
{
	struct binding binding = { .is_value = type_is_value(replay->game, type) };
	unsigned width = generator_width(replay->game, type);

	for (size_t i = replay->stores.count; i--;) {
		const struct replay_store *store = &replay->stores.items[i];

		if (store->address.base != REPLAY_PARAMETER || store->value.base != parameter ||
		    store->value.offset || store->width < width)
			continue;
		memset(recipe->is_bound + store->address.offset, true, store->width);
		binding.offset = (uint8_t)store->address.offset;
		binding.width = (uint8_t)width;
		break;
	}
	return binding;
}

static bool read_recipe(const struct attribute_class *class, uint32_t constructor,
                        struct replay *replay, struct recipe *recipe)
{
	const struct game *game = class->game;
	struct parameters parameters = parameters_of(game->metadata, constructor);

	if (parameters.count > INLINED_PARAMETER_LIMIT ||
	    !run_constructor(class, constructor, replay, recipe))
		return false;
	recipe->parameter_count = parameters.count;
	for (uint32_t i = 0; i < parameters.count; i++) {
		struct type type =
			type_at_index(game, parameters_type(game->metadata, &parameters, i));

		recipe->bindings[i] = bind(recipe, replay, generator_parameter(i), type);
	}
	for (uint64_t at = 0; at < INLINED_OBJECT_SIZE; at++) {
		if (!recipe->writes[at] || recipe->is_bound[at])
			continue;
		struct replay_value own =
			replay_read(replay, replay->stores.count,
		                    (struct replay_value){ REPLAY_PARAMETER, at }, 1);

		recipe->is_number[at] = own.base == REPLAY_NUMBER;
		recipe->numbers[at] = (uint8_t)own.offset;
	}
	return true;
}

/* Kept, as every declaration can have the attribute many times. NULL when memory runs out. */
static const struct recipe *recipe_of(const struct attribute_class *class, uint32_t constructor)
{
	static struct lazy_kind kind = { .create = attribute_class_create_method_array,
		                         .destroy = lazy_array_destroy };
	struct lazy_array *recipes = game_index(class->game, &kind);
	struct recipe *recipe = lazy_array_peek(recipes, constructor);

	if (recipe || !recipes || !(recipe = memory_new(struct recipe, 1)))
		return recipe;
	struct replay replay = { .size_limit = CONSTRUCTOR_SIZE_LIMIT };
	uint64_t failures = memory_failures();

	recipe->is_plain = read_recipe(class, constructor, &replay, recipe);
	replay_deinit(&replay);
	if (memory_failures() == failures)
		return lazy_array_store(recipes, constructor, recipe);
	free(recipe);
	return NULL;
}

/* What the object holds where the constructor puts each parameter. */
static void read_arguments(struct candidate *candidate, const struct inlined_object *object)
{
	for (unsigned i = 0; i < candidate->recipe->parameter_count; i++) {
		struct binding binding = candidate->recipe->bindings[i];

		candidate->call.arguments[i] =
			binding.width ? read_made(object, binding.offset, binding.width)
				      : REPLAY_NOT_KNOWN;
		if (candidate->call.arguments[i].base == REPLAY_UNKNOWN)
			*(binding.is_value ? &candidate->drops_number : &candidate->drops_object) =
				true;
	}
}

/* Whether the constructor alone leaves this byte as the generator does. */
static bool explains(const struct recipe *recipe, const struct inlined_object *object, uint64_t at)
{
	if (recipe->writes[at] < object->writes[at])
		return false;
	if (!object->writes[at] || recipe->is_bound[at])
		return true;
	struct replay_value made = read_made(object, at, 1);

	if (recipe->is_number[at])
		return made.base == REPLAY_NUMBER && made.offset == recipe->numbers[at];
	/* Such as a literal: not a number, and not an object that the generator made. */
	return made.base != REPLAY_NUMBER && !replay_result_of(object->replay, made);
}

/* False if the constructor makes a store that is not there, or leaves one that no name can make. */
static bool find_named(const struct attribute_class *class, struct candidate *candidate,
                       const struct inlined_object *object)
{
	for (uint64_t at = 0, end = 0; at < INLINED_OBJECT_SIZE; at++) {
		if (candidate->recipe->writes[at] && !object->writes[at])
			return false;
		candidate->call.is_named[at] = !explains(candidate->recipe, object, at);
		if (!candidate->call.is_named[at] || at < end)
			continue;
		struct attribute_field field = attribute_class_field(class, at);

		if (field.member == NONE && class->constructor_count > 1)
			return false;
		candidate->named_count++;
		end = field.end;
	}
	return true;
}

bool inlined_find_call(const struct attribute_class *class, const struct inlined_object *object,
                       struct inlined_call *ret)
{
	unsigned best = UINT32_MAX;
	unsigned fitting = 0;
	bool may_hide = false;

	for (unsigned i = 0; i < MINIMUM(class->constructor_count, CONSTRUCTOR_LIMIT); i++) {
		const struct recipe *recipe = recipe_of(class, class->constructors[i]);

		if (!recipe || !recipe->is_plain)
			continue;
		struct candidate candidate = { .call.constructor = class->constructors[i],
			                       .recipe = recipe };

		read_arguments(&candidate, object);
		if (!find_named(class, &candidate, object) ||
		    (candidate.drops_object && !object->has_loose_values &&
		     class->constructor_count > 1))
			continue;
		unsigned cost = (recipe->parameter_count + candidate.named_count) << 8 |
		                candidate.named_count;

		fitting++;
		may_hide |= candidate.drops_number || candidate.drops_object;
		if (cost < best) {
			best = cost;
			*ret = candidate.call;
		}
	}
	return fitting == 1 || (fitting && !may_hide);
}
