#include "code/attribute_inlined.h"

#include "code/generator_values.h"

enum {
	CONSTRUCTOR_WORK_LIMIT = 4096,
	CONSTRUCTOR_LIMIT = 16,
};

struct candidate {
	struct inlined_call call;
	struct trace trace;
	uint8_t writes[INLINED_OBJECT_SIZE];
	bool is_bound[INLINED_OBJECT_SIZE]; /* the byte comes from a parameter */
	unsigned parameter_count;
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
static bool run_constructor(const struct attribute_class *class, struct candidate *candidate)
{
	struct function function = function_of_method(class->game, candidate->call.constructor);
	struct trace *trace = &candidate->trace;

	if (!trace_first(trace, class->game, function, 0) || !trace->has_returned)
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
		    !inlined_count_store(candidate->writes, &trace->stores.items[i]))
			return false;
	return true;
}

/* What the object holds where the constructor puts this parameter. */
static struct trace_value bind(struct candidate *candidate, const struct inlined_object *object,
                               struct trace_value parameter, unsigned width)
{
	const struct trace *trace = &candidate->trace;

	for (size_t i = trace->stores.count; parameter.base != TRACE_UNKNOWN && i--;) {
		const struct trace_store *store = &trace->stores.items[i];

		if (store->address.base != TRACE_PARAMETER || store->value.base != parameter.base ||
		    store->value.offset || store->width < width)
			continue;
		memset(candidate->is_bound + store->address.offset, true, store->width);
		return read_made(object, store->address.offset, width);
	}
	return TRACE_NOT_KNOWN;
}

static bool bind_parameters(const struct game *game, struct candidate *candidate,
                            const struct inlined_object *object)
{
	struct parameters parameters = parameters_of(game->metadata, candidate->call.constructor);
	struct trace_cursor cursor =
		generator_skip_this(&candidate->trace, &candidate->trace.entry);

	candidate->parameter_count = parameters.count;
	for (uint32_t i = 0; i < MINIMUM(parameters.count, INLINED_PARAMETER_LIMIT); i++) {
		struct type type =
			type_at_index(game, parameters_type(game->metadata, &parameters, i));
		struct trace_value parameter =
			generator_take(&candidate->trace, &candidate->trace.entry, &cursor, type);

		candidate->call.arguments[i] =
			bind(candidate, object, parameter, generator_width(game, type));
		if (candidate->call.arguments[i].base == TRACE_UNKNOWN)
			*(type_is_value(game, type) ? &candidate->drops_number
			                            : &candidate->drops_object) = true;
	}
	return parameters.count <= INLINED_PARAMETER_LIMIT;
}

/* Whether the constructor alone leaves this byte as the generator does. */
static bool explains(struct candidate *candidate, const struct inlined_object *object, uint64_t at)
{
	if (candidate->writes[at] < object->writes[at])
		return false;
	if (!object->writes[at] || candidate->is_bound[at])
		return true;
	struct trace_value own = trace_read(&candidate->trace, candidate->trace.stores.count,
	                                    (struct trace_value){ TRACE_PARAMETER, at }, 1);
	struct trace_value made = read_made(object, at, 1);

	if (own.base == TRACE_NUMBER)
		return made.base == TRACE_NUMBER && made.offset == own.offset;
	/* Such as a literal: not a number, and not an object that the generator made. */
	return made.base != TRACE_NUMBER && !trace_result_of(object->trace, made);
}

/* False if the constructor makes a store that is not there, or leaves one that no name can make. */
static bool find_named(const struct attribute_class *class, struct candidate *candidate,
                       const struct inlined_object *object)
{
	for (uint64_t at = 0, end = 0; at < INLINED_OBJECT_SIZE; at++) {
		if (candidate->writes[at] && !object->writes[at])
			return false;
		candidate->call.is_named[at] = !explains(candidate, object, at);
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
		struct candidate candidate = { .call.constructor = class->constructors[i],
			                       .trace.work_limit = CONSTRUCTOR_WORK_LIMIT };
		bool fits = run_constructor(class, &candidate) &&
		            bind_parameters(class->game, &candidate, object) &&
		            find_named(class, &candidate, object);
		unsigned cost = (candidate.parameter_count + candidate.named_count) << 8 |
		                candidate.named_count;

		trace_deinit(&candidate.trace);
		if (!fits || (candidate.drops_object && !object->has_loose_values &&
		              class->constructor_count > 1))
			continue;
		fitting++;
		may_hide |= candidate.drops_number || candidate.drops_object;
		if (cost < best) {
			best = cost;
			*ret = candidate.call;
		}
	}
	return fitting == 1 || (fitting && !may_hide);
}
