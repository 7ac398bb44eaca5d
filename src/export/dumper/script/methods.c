/* The ScriptMethod array. The text that a method's instances share is spelled once, as a `pattern`,
 * and then copied for each. */
#include "binary/wasm/wasm.h"
#include "export/dumper/labels.h"
#include "export/dumper/pointers.h"
#include "export/dumper/quoting.h"
#include "export/dumper/script/script.h"
#include "game/functions/wasm_signature.h"
#include "game/types/definition.h"

/* A place in the pattern's text where a type goes that depends on the instance. */
struct gap {
	uint32_t at;
	struct type type;
};

struct pattern {
	const struct c_type_resolver *resolver;
	struct c_names names;
	uint32_t method;
	uint32_t owner;
	struct c_type this_type; /* void if it takes none */
	struct buffer text;
	/* Where each part of `text` ends */
	size_t json_owner, json_method, c_owner, c_method, result;
	VECTOR(struct gap) gaps;
	bool has_result_gap;
	char letters[WASM_SIGNATURE_SIZE]; /* of the last row; without gaps, of them all */
	struct buffer scratch[2];
};

/* One element of the array: a method or one of its instances. */
struct element {
	uint32_t rva;
	uint32_t this_node;
	struct span class_arguments;
	struct span method_arguments;
	const struct type_context *context; /* NULL for the method itself */
};

static struct span part(const struct pattern *pattern, size_t start, size_t end)
{
	return span_first(buffer_since(&pattern->text, start), end - start);
}

static void add_type(struct pattern *pattern, uint32_t index, bool is_generic)
{
	const struct c_type_resolver *resolver = pattern->resolver;
	struct known_type known = struct_known_type(resolver->table, index);

	if (is_generic && known.depends)
		(void)vector_push(&pattern->gaps,
		                  (struct gap){ (uint32_t)pattern->text.size,
		                                type_required(resolver->view->game, index) });
	else
		c_type_write(&pattern->text, resolver->table, known.type, false);
}

static void add_names(struct pattern *pattern)
{
	const struct view *view = pattern->resolver->view;
	struct buffer *text = &pattern->text;
	struct buffer *label = &pattern->scratch[0];

	label->size = text->size = 0;
	spell_definition_name(label, view, pattern->owner, SPELL_FULL);
	size_t owner_size = label->size;
	buffer_text(label, "$$");
	spell_name(label, view, COL_METHOD_NAME, pattern->method);
	struct span owner = span_first(buffer_since(label, 0), owner_size);
	quoting_write_json(text, owner);
	pattern->json_owner = text->size;
	quoting_write_json(text, buffer_since(label, owner_size));
	pattern->json_method = text->size;
	buffer_text(text, owner.size && ascii_is_digit(owner.data[0]) ? " _" : " ");
	quoting_write_identifier(text, owner);
	pattern->c_owner = text->size;
	quoting_write_identifier(text, buffer_since(label, owner_size));
	pattern->c_method = text->size;
}

static struct c_type find_this_type(const struct c_type_resolver *resolver, const struct step *step)
{
	const struct game *game = resolver->view->game;

	if (metadata_cell(game->metadata, COL_METHOD_FLAGS, step->method) & METHOD_STATIC)
		return (struct c_type){ NONE, game->version <= V(24.0) ? TYPE_OBJECT : TYPE_VOID,
			                0 };
	/* An adjustor thunk takes the boxed value. */
	if (method_pointer_is_thunk(game, step->method))
		return (struct c_type){ NONE, TYPE_OBJECT, 0 };
	struct c_type type = c_type_of(resolver, type_of_definition(game, step->definition), NULL);
	type.stars += definition_is_value(game, step->definition);
	return type;
}

static void prepare(struct pattern *pattern, const struct step *step)
{
	const struct metadata *metadata = pattern->resolver->view->metadata;
	struct parameters parameters = parameters_of(metadata, step->method);
	struct buffer *text = &pattern->text;

	pattern->method = step->method;
	pattern->owner = step->definition;
	pattern->this_type = find_this_type(pattern->resolver, step);
	pattern->gaps.count = 0;
	pattern->letters[0] = '\0';
	add_names(pattern);
	add_type(pattern, parameters.return_type, step->instances.count);
	pattern->has_result_gap = pattern->gaps.count;
	pattern->result = text->size;
	if (!parameters.count)
		return;
	c_names_restart(&pattern->names);
	c_names_take(&pattern->names, "__this");
	c_names_take(&pattern->names, "method");
	for (uint32_t i = 0; i < parameters.count; i++) {
		struct span name;
		parameters_name(metadata, &parameters, i, &name);
		add_type(pattern, parameters_type(metadata, &parameters, i), step->instances.count);
		buffer_char(text, ' ');
		c_names_write_unique(text, &pattern->names, name, i);
		buffer_text(text, ", ");
	}
}

static void write_gap(struct buffer *out, const struct pattern *pattern, size_t gap,
                      const struct element *element)
{
	c_type_write(out, pattern->resolver->table,
	             c_type_of(pattern->resolver, pattern->gaps.items[gap].type, element->context),
	             false);
}

static void write_prototype(struct buffer *out, const struct pattern *pattern,
                            const struct element *element)
{
	size_t at = pattern->result;

	if (pattern->has_result_gap)
		write_gap(out, pattern, 0, element);
	buffer_span(out, part(pattern, pattern->c_method, pattern->result));
	buffer_span(out, part(pattern, pattern->json_method, pattern->c_owner));
	quoting_write_identifier(out, element->class_arguments);
	buffer_span(out, part(pattern, pattern->c_owner, pattern->c_method));
	quoting_write_identifier(out, element->method_arguments);
	buffer_text(out, " (");
	if (pattern->this_type.code != TYPE_VOID || pattern->this_type.stars) {
		struct c_type type = pattern->this_type;
		type.node = element->this_node;
		c_type_write(out, pattern->resolver->table, type, false);
		buffer_text(out, " __this, ");
	}
	for (size_t gap = pattern->has_result_gap; gap < pattern->gaps.count; gap++) {
		buffer_span(out, part(pattern, at, pattern->gaps.items[gap].at));
		at = pattern->gaps.items[gap].at;
		write_gap(out, pattern, gap, element);
	}
	buffer_span(out, buffer_since(&pattern->text, at));
	buffer_text(out, "const MethodInfo");
	if (element->context) {
		buffer_char(out, '_');
		buffer_hex_upper(out, element->rva, 1);
	}
	buffer_text(out, "* method);");
}

static void write_value_letters(struct buffer *out, struct span types)
{
	enum {
		WASM_F64 = 0x7c
	};

	for (size_t i = 0; i < types.size; i++)
		buffer_char(out, "dfji"[(types.data[i] - WASM_F64) & 3]);
}

/* False unless the pointer alone leads to a function of the module. */
static bool write_module_letters(struct buffer *out, const struct game *game, uint64_t pointer)
{
	struct wasm_signature signature;

	if (!game_is_wasm(game) || wasm_numbers_by_signature(game->binary) ||
	    !wasm_function_signature(game->binary, function_of_pointer(game, pointer, NULL).key,
	                             &signature) ||
	    signature.results.size > 1 || signature.params.size > LIMIT_PARAMETERS)
		return false;
	if (!signature.results.size)
		buffer_char(out, 'v');
	write_value_letters(out, signature.results);
	write_value_letters(out, signature.params);
	return true;
}

static void write_letters(struct buffer *out, struct pattern *pattern,
                          const struct element *element)
{
	const struct game *game = pattern->resolver->view->game;

	if (write_module_letters(out, game, game->binary->base + element->rva))
		return;
	if ((pattern->gaps.count || !pattern->letters[0]) &&
	    !wasm_signature_of(game, pattern->method, element->context, pattern->letters))
		pattern->letters[0] = '\0';
	buffer_text(out, pattern->letters);
}

static void write_element(struct buffer *out, struct pattern *pattern, uint32_t instance,
                          const struct element *element)
{
	struct code_row first = pattern->resolver->table->first_with_code;

	if (first.method != pattern->method || first.instance != instance)
		buffer_char(out, ',');
	buffer_text(out, "\n    {\n      \"Address\": ");
	buffer_uint(out, element->rva);
	buffer_text(out, ",\n      \"Name\": \"");
	buffer_span(out, part(pattern, 0, pattern->json_owner));
	quoting_write_json(out, element->class_arguments);
	buffer_span(out, part(pattern, pattern->json_owner, pattern->json_method));
	quoting_write_json(out, element->method_arguments);
	buffer_text(out, "\",\n      \"Signature\": \"");
	write_prototype(out, pattern, element);
	buffer_text(out, "\",\n      \"TypeSignature\": \"");
	write_letters(out, pattern, element);
	buffer_text(out, "\"\n    }");
}

static void write_method(struct buffer *out, struct pattern *pattern, uint32_t rva)
{
	const struct view *view = pattern->resolver->view;
	struct element element = { .rva = rva, .this_node = pattern->owner };
	struct buffer *label = &pattern->scratch[0];

	if (definition_is_generic(view->game, pattern->owner)) {
		label->size = 0;
		spell_definition_name(label, view, pattern->owner, SPELL_FULL);
		size_t name_size = label->size;
		labels_write_definition(label, view, pattern->owner);
		element.class_arguments = buffer_since(label, 2 * name_size);
	}
	write_element(out, pattern, NONE, &element);
}

static void write_instance(struct buffer *out, struct pattern *pattern,
                           const struct dumper_walk *walk, uint32_t at)
{
	const struct view *view = pattern->resolver->view;
	const struct walk_instance *instance = &walk->instances[at];
	struct type_context context = { 0 };

	if (!instance->rva)
		return;
	if (pattern->gaps.count)
		context = walk_context(view->game, instance);
	struct element element = {
		instance->rva,
		pattern->resolver->table->owners[at],
		labels_of_inst(view, instance->class_inst, &pattern->scratch[0]),
		labels_of_inst(view, instance->method_inst, &pattern->scratch[1]),
		&context,
	};
	write_element(out, pattern, at, &element);
}

void script_write_methods(struct buffer *out, const struct c_type_resolver *resolver,
                          uint32_t chunk)
{
	struct walker walker = walker_of_chunk(resolver->view, chunk);
	struct pattern pattern = { .resolver = resolver };

	c_names_init(&pattern.names, resolver->view);
	for (struct step step; !out->failed && walker_next(&walker, &step);) {
		uint32_t rva = step.starts ? rva_of_method(resolver->view->game, step.method) : 0;
		if (!rva && !step.instances.count)
			continue;
		prepare(&pattern, &step);
		if (rva)
			write_method(out, &pattern, rva);
		for (uint32_t i = 0; i < step.instances.count; i++)
			write_instance(out, &pattern, walker.walk, step.instances.first + i);
	}
	c_names_deinit(&pattern.names);
	buffer_deinit(&pattern.text);
	buffer_deinit(&pattern.scratch[0]);
	buffer_deinit(&pattern.scratch[1]);
	vector_deinit(&pattern.gaps);
}
