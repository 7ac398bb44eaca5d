#include "code/attributes/attribute_inlined.h"

#include "base/memory.h"
#include "code/attributes/generator_values.h"

enum {
	CONSTRUCTOR_WORK_LIMIT = 4096,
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

bool inlined_count_store(uint8_t writes[INLINED_OBJECT_SIZE], const struct trace_store *store)
{
	uint64_t first = store->address.offset;

	if (first > INLINED_OBJECT_SIZE || store->width > INLINED_OBJECT_SIZE - first)
		return false;
	for (uint64_t at = first; at < first + store->width; at++)
		writes[at] += writes[at] < UINT8_MAX;
	return true;
}

static struct trace_value read_made(const struct inlined_object *object, uint64_t at,
                                    unsigned width)
{
	return trace_read(object->trace, object->store_count, trace_offset(object->address, at),
	                  width);
}

/* False unless it is straight code that gives the object to nothing but an empty base. */
static bool run_constructor(const struct attribute_class *class, uint32_t constructor,
                            struct trace *trace, struct recipe *recipe)
{
	if (!trace_first(trace, class->game, function_of_method(class->game, constructor), 0) ||
	    !trace->has_returned)
		return false;
	for (size_t i = 0; i < trace->calls.count; i++) {
		const struct trace_call *call = &trace->calls.items[i];
		struct trace_value first = trace_pointer_argument(trace, call, 0);

		if (first.base == TRACE_PARAMETER && !first.offset &&
		    !attribute_class_is_plain_base(class, generator_owners(trace, call)))
			return false;
	}
	for (size_t i = 0; i < trace->stores.count; i++)
		if (trace->stores.items[i].address.base == TRACE_PARAMETER &&
		    !inlined_count_store(recipe->writes, &trace->stores.items[i]))
			return false;
	return true;
}

static struct binding bind(struct recipe *recipe, const struct trace *trace,
                           struct trace_value parameter, struct type type)
{
	struct binding binding = { .is_value = type_is_value(trace->game, type) };
	unsigned width = generator_width(trace->game, type);

	for (size_t i = trace->stores.count; parameter.base != TRACE_UNKNOWN && i--;) {
		const struct trace_store *store = &trace->stores.items[i];

		if (store->address.base != TRACE_PARAMETER || store->value.base != parameter.base ||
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
                        struct trace *trace, struct recipe *recipe)
{
	const struct game *game = class->game;
	struct parameters parameters = parameters_of(game->metadata, constructor);

	if (parameters.count > INLINED_PARAMETER_LIMIT ||
	    !run_constructor(class, constructor, trace, recipe))
		return false;
	struct trace_cursor cursor = generator_skip_this(trace, &trace->entry);

	recipe->parameter_count = parameters.count;
	for (uint32_t i = 0; i < parameters.count; i++) {
		struct type type =
			type_at_index(game, parameters_type(game->metadata, &parameters, i));

		recipe->bindings[i] = bind(
			recipe, trace, generator_take(trace, &trace->entry, &cursor, type), type);
	}
	for (uint64_t at = 0; at < INLINED_OBJECT_SIZE; at++) {
		if (!recipe->writes[at] || recipe->is_bound[at])
			continue;
		struct trace_value own = trace_read(trace, trace->stores.count,
		                                    (struct trace_value){ TRACE_PARAMETER, at }, 1);

		recipe->is_number[at] = own.base == TRACE_NUMBER;
		recipe->numbers[at] = (uint8_t)own.offset;
	}
	return true;
}

static void *create_recipes(const void *owner)
{
	const struct game *game = owner;

	return lazy_array_create(metadata_count(game->metadata, SECTION_METHODS));
}

/* Kept, as every declaration can have the attribute many times. NULL when memory runs out. */
static const struct recipe *recipe_of(const struct attribute_class *class, uint32_t constructor)
{
	static struct lazy_kind kind = { .create = create_recipes, .destroy = lazy_array_destroy };
	struct lazy_array *recipes = game_index(class->game, &kind);
	struct recipe *recipe = lazy_array_peek(recipes, constructor);

	if (recipe || !recipes || !(recipe = memory_new(struct recipe, 1)))
		return recipe;
	struct trace trace = { .work_limit = CONSTRUCTOR_WORK_LIMIT };
	uint64_t failures = memory_failures();

	recipe->is_plain = read_recipe(class, constructor, &trace, recipe);
	trace_deinit(&trace);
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
				      : TRACE_NOT_KNOWN;
		if (candidate->call.arguments[i].base == TRACE_UNKNOWN)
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
	struct trace_value made = read_made(object, at, 1);

	if (recipe->is_number[at])
		return made.base == TRACE_NUMBER && made.offset == recipe->numbers[at];
	/* Such as a literal: not a number, and not an object that the generator made. */
	return made.base != TRACE_NUMBER && !trace_result_of(object->trace, made);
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
