/* script.json and stringliteral.json */
#include "export/dumper/script/script.h"

#include "base/threads/parallel.h"
#include "export/dumper/labels.h"
#include "export/dumper/pointers.h"
#include "export/dumper/quoting.h"
#include "export/export.h"
#include "game/members/field.h"
#include "game/runtime/usage_slots.h"

enum {
	SLOTS_PER_CHUNK = 1024
};

static void write_literal(struct buffer *out, const struct metadata *metadata, uint32_t literal)
{
	struct span text = span_of("?");

	metadata_literal(metadata, literal, &text);
	buffer_char(out, '"');
	quoting_write_json(out, text);
	buffer_char(out, '"');
}

static struct reference open_slot(struct buffer *out, const struct game *game, uint32_t position)
{
	struct usage_slot slot = usage_slots_at(game, position);

	buffer_text(out, "{\n      \"Address\": ");
	buffer_uint(out, slot.va - game->binary->base);
	buffer_text(out, ",\n      ");
	return slot.reference;
}

static void write_name(struct buffer *out, const struct buffer *label)
{
	buffer_text(out, "\"Name\": \"");
	quoting_write_json(out, buffer_since(label, 0));
	buffer_text(out, "\",\n      ");
}

static void write_string(struct buffer *out, const struct c_type_resolver *resolver,
                         uint32_t position)
{
	struct reference reference = open_slot(out, resolver->view->game, position);

	buffer_text(out, "\"Value\": ");
	write_literal(out, resolver->view->metadata, reference.index);
	buffer_text(out, "\n    }");
}

static void write_class_signature(struct buffer *out, const struct c_type_resolver *resolver,
                                  uint32_t index)
{
	struct c_type named = struct_known_type(resolver->table, index).type;

	if (named.node == NONE || named.stars || named.code == TYPE_ARRAY) {
		buffer_text(out, "\"Il2CppClass*\"");
		return;
	}
	buffer_char(out, '"');
	buffer_span(out, struct_name(resolver->table, named.node));
	buffer_text(out, "_c*\"");
}

static void write_metadata(struct buffer *out, const struct c_type_resolver *resolver,
                           uint32_t position)
{
	const struct view *view = resolver->view;
	struct reference reference = open_slot(out, view->game, position);
	struct type type;
	BUFFER_LOCAL(label, 512);

	if (reference.kind == REFERENCE_FIELD) {
		uint32_t field = field_of_reference(view->game, reference.index, &type);
		buffer_text(&label, "Field$");
		labels_write_type(&label, view, type);
		buffer_char(&label, '.');
		spell_name(&label, view, COL_FIELD_NAME, field);
	} else {
		type = type_required(view->game, reference.index);
		labels_write_type(&label, view, type);
		buffer_text(&label, reference.kind == REFERENCE_CLASS ? "_TypeInfo" : "_var");
	}
	write_name(out, &label);
	buffer_text(out, "\"Signature\": ");
	if (reference.kind == REFERENCE_CLASS)
		write_class_signature(out, resolver, reference.index);
	else
		buffer_text(out, reference.kind == REFERENCE_TYPE ? "\"Il2CppType*\"" : "null");
	buffer_text(out, "\n    }");
}

static void write_method_slot(struct buffer *out, const struct c_type_resolver *resolver,
                              uint32_t position)
{
	const struct game *game = resolver->view->game;
	struct reference reference = open_slot(out, game, position);
	uint64_t pointer = reference.kind == REFERENCE_SPEC
	                           ? instance_pointer(game, instance_of_spec(game, reference.index))
	                           : method_pointer(game, reference.index);
	BUFFER_LOCAL(label, 512);

	buffer_text(&label, "Method$");
	labels_write_method(&label, resolver->view, reference);
	buffer_text(&label, "()");
	write_name(out, &label);
	buffer_text(out, "\"MethodAddress\": ");
	buffer_uint(out, rva_of_pointer(game, pointer));
	buffer_text(out, "\n    }");
}

static void write_address(struct buffer *out, const struct c_type_resolver *resolver, uint32_t rva)
{
	(void)resolver;
	buffer_uint(out, rva);
}

static const struct {
	const char *key;
	void (*write)(struct buffer *out, const struct c_type_resolver *resolver, uint32_t item);
	uint32_t items_per_chunk;
} lists[LIST_COUNT] = {
	[LIST_STRINGS] = { "ScriptString", write_string, SLOTS_PER_CHUNK },
	[LIST_METADATA] = { "ScriptMetadata", write_metadata, SLOTS_PER_CHUNK },
	[LIST_METHOD_SLOTS] = { "ScriptMetadataMethod", write_method_slot, SLOTS_PER_CHUNK },
	[LIST_ADDRESSES] = { "Addresses", write_address, 16 * SLOTS_PER_CHUNK },
};

static uint32_t list_chunks(const struct view *view, enum script_list list)
{
	return document_chunks(script_list(view, list).count, lists[list].items_per_chunk);
}

static void write_list(struct buffer *out, const struct c_type_resolver *resolver,
                       enum script_list list, uint32_t chunk)
{
	struct row_list items = script_list(resolver->view, list);
	struct range rows = document_rows(items.count, lists[list].items_per_chunk, chunk);

	if (!chunk) {
		buffer_text(out, ",\n  \"");
		buffer_text(out, lists[list].key);
		buffer_text(out, "\": [");
	}
	for (uint32_t i = rows.first; i < rows.first + rows.count && !out->failed; i++) {
		buffer_text(out, i ? ",\n    " : "\n    ");
		lists[list].write(out, resolver, items.rows[i]);
	}
	if (chunk + 1 < list_chunks(resolver->view, list))
		return;
	buffer_text(out, items.count ? "\n  ]" : "]");
	if (list + 1 == LIST_COUNT)
		buffer_text(out, "\n}");
}

static void write_method_list(struct buffer *out, const struct c_type_resolver *resolver,
                              uint32_t chunk)
{
	if (!chunk)
		buffer_text(out, "{\n  \"ScriptMethod\": [");
	script_write_methods(out, resolver, chunk);
	if (chunk + 1 == walk_chunk_count(resolver->view))
		buffer_text(out, resolver->table->first_with_code.method == NONE ? "]" : "\n  ]");
}

/* Building the table of structures uses only one core, so the other indexes are built beside it. */
static void build_index(void *context, size_t job)
{
	const struct view *view = *(const struct view **)context;

	if (!job)
		struct_table_of(view);
	else if (job <= LIST_COUNT)
		script_list(view, job - 1);
	else
		instance_of_spec(view->game, 0);
}

static uint32_t count_script_chunks(const struct view *view, uint32_t argument)
{
	uint32_t count = walk_chunk_count(view);

	(void)argument;
	parallel_for(LIST_COUNT + 2, build_index, (void *)&view);
	for (enum script_list list = 0; list < LIST_COUNT; list++)
		count += list_chunks(view, list);
	return count;
}

static void render_script(struct buffer *out, const struct view *view, uint32_t argument,
                          uint32_t chunk)
{
	struct c_type_resolver resolver;

	(void)argument;
	if (!resolver_init(&resolver, view, out))
		return;
	if (chunk < walk_chunk_count(view)) {
		write_method_list(out, &resolver, chunk);
		return;
	}
	enum script_list list = 0;
	for (chunk -= walk_chunk_count(view);
	     list + 1 < LIST_COUNT && chunk >= list_chunks(view, list); list++)
		chunk -= list_chunks(view, list);
	write_list(out, &resolver, list, chunk);
}

const struct document script_json_document = { "script.json", 0, count_script_chunks,
	                                       render_script };

/* Where no slots can be known, the literals are still listed. */
static bool has_slots(const struct game *game)
{
	return game->binary && game->version >= V(18);
}

static uint32_t literal_count(const struct view *view)
{
	return has_slots(view->game) ? script_list(view, LIST_STRINGS).count
	                             : metadata_literal_count(view->metadata);
}

static uint32_t count_literal_chunks(const struct view *view, uint32_t argument)
{
	(void)argument;
	return document_chunks(literal_count(view), SLOTS_PER_CHUNK);
}

static void render_literals(struct buffer *out, const struct view *view, uint32_t argument,
                            uint32_t chunk)
{
	const struct game *game = view->game;
	uint32_t count = literal_count(view);
	struct range rows = document_rows(count, SLOTS_PER_CHUNK, chunk);

	if (!chunk)
		buffer_char(out, '[');
	for (uint32_t i = rows.first; i < rows.first + rows.count && !out->failed; i++) {
		buffer_text(out, i ? ",\n  {\n    \"value\": " : "\n  {\n    \"value\": ");
		if (!has_slots(game)) {
			write_literal(out, view->metadata, i);
			buffer_text(out, ",\n    \"address\": null\n  }");
			continue;
		}
		struct usage_slot slot =
			usage_slots_at(game, script_list(view, LIST_STRINGS).rows[i]);
		write_literal(out, view->metadata, slot.reference.index);
		buffer_text(out, ",\n    \"address\": \"0x");
		buffer_hex_upper(out, slot.va - game->binary->base, 1);
		buffer_text(out, "\"\n  }");
	}
	if (chunk + 1 == count_literal_chunks(view, argument))
		buffer_text(out, count ? "\n]" : "]");
}

const struct document string_literal_document = { "stringliteral.json", 0, count_literal_chunks,
	                                          render_literals };
