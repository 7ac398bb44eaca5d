#include "export/dll/attributes/attributes.h"

#include "code/attributes/attribute_generator.h"
#include "export/dll/attributes/arguments.h"
#include "export/dll/attributes/markers.h"

enum {
	/* No more methods of an attribute class are searched for its constructor. */
	MOST_METHODS = 128
};

/* The class's only constructor, or NONE. */
static uint32_t sole_constructor(const struct metadata *metadata, uint32_t definition)
{
	uint32_t count = member_count(metadata, MEMBER_METHOD, definition);
	uint32_t found = NONE;

	for (uint32_t i = 0; i < count && count <= MOST_METHODS; i++) {
		uint32_t method = member_at(metadata, MEMBER_METHOD, definition, i);

		if (!span_is(member_name(metadata, MEMBER_METHOD, method), ".ctor"))
			continue;
		if (found != NONE)
			return NONE;
		found = method;
	}
	return found;
}

/* Its method is NONE if it is not known. */
static struct spec constructor_of(const struct stub *stub, const struct attributes *attributes,
                                  const struct attribute_values *values, uint32_t position)
{
	if (attributes->constructors.size)
		return attributes_constructor(stub->game, attributes, position);
	if (position < values->constructors.count && values->constructors.items[position] != NONE)
		return (struct spec){ .method = values->constructors.items[position] };
	struct type type = attributes_type(stub->game, attributes, position);
	return (struct spec){ .method = sole_constructor(stub->metadata,
		                                         type_definition(stub->game, type)) };
}

/* False if the constructor or one of its arguments is not known. */
static bool add_call(struct stub *stub, uint32_t parent, const struct spec *constructor,
                     struct argument_list arguments)
{
	BUFFER_LOCAL(blob, 256);
	uint32_t definition = member_owner(stub->metadata, MEMBER_METHOD, constructor->method);

	if (definition == NONE || !arguments_write(&blob, stub, constructor, arguments))
		return false;
	uint32_t owner = stub_type_token(stub, type_of_definition(stub->game, definition),
	                                 &constructor->context);
	uint32_t method = stub_method_token(stub, owner, constructor->method);
	if (method)
		stub_row(stub, TABLE_CUSTOM_ATTRIBUTE, parent, method, stub_blob(stub, &blob));
	return method;
}

/* The values of one attribute. `*next` is where the search starts, and moves past them. */
static struct argument_list take_arguments(const struct attribute_values *values, uint32_t position,
                                           size_t *next)
{
	const struct attribute_value *items = values->list.items;

	while (*next < values->list.count && items[*next].attribute < position)
		++*next;
	size_t first = *next;
	while (*next < values->list.count && items[*next].attribute == position)
		++*next;
	return (struct argument_list){ *next > first ? items + first : NULL, *next - first };
}

static void add_range(struct stub *stub, uint32_t parent, const struct attributes *attributes,
                      struct range positions)
{
	struct attribute_values values = { 0 };
	size_t next = 0;

	attribute_values_read(stub->game, attributes, &values);
	attribute_generator_arguments(stub->game, attributes, &values);
	for (uint32_t i = positions.first; i < positions.first + positions.count; i++) {
		struct spec constructor = constructor_of(stub, attributes, &values, i);

		if (i >= values.decoded ||
		    !add_call(stub, parent, &constructor, take_arguments(&values, i, &next)))
			markers_add_attribute(stub, parent, attributes, i);
	}
	attribute_values_deinit(&values);
}

void stub_add_attributes(struct stub *stub, uint32_t parent, struct attributes attributes)
{
	if (attributes.count)
		add_range(stub, parent, &attributes, (struct range){ 0, attributes.count });
}

void stub_add_one_attribute(struct stub *stub, uint32_t parent, struct attributes attributes,
                            uint32_t position)
{
	add_range(stub, parent, &attributes, (struct range){ position, 1 });
}

void stub_add_member_attributes(struct stub *stub, uint32_t parent, enum member_kind kind,
                                uint32_t row)
{
	stub_add_attributes(stub, parent, attributes_of_member(stub->game, kind, row));
	markers_add_token(stub, parent, member_token(stub->metadata, kind, row));
}
