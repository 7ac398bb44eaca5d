/* sbom.cdx.json, in CycloneDX 1.5. It has no time, serial number or path, so every run gives the
 * same bytes. */
#include "base/arena.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/sort.h"
#include "base/vector.h"
#include "code/interop_names.h"
#include "config.h"
#include "export/export.h"
#include "game/functions/function.h"
#include "metadata/flags.h"
#include "text/files.h"

/* Components are numbered: first the assemblies by row, then the native libraries. */
struct component {
	struct span name;
	uint32_t ordinal; /* among those of its kind and name, from 1 */
	uint32_t image;   /* or NONE */
};

struct sbom {
	struct buffer *out;
	const struct game *game;
	uint32_t assembly_count;
	VECTOR(struct component) components;
	VECTOR(uint64_t) edges; /* component << 32 | what it depends on */
	struct arena library_names;
};

static void add_edge(struct sbom *sbom, uint32_t from, uint32_t to)
{
	if (from != to)
		(void)vector_push(&sbom->edges, (uint64_t)from << 32 | to);
}

static void add_assemblies(struct sbom *sbom)
{
	const struct metadata *metadata = sbom->game->metadata;
	uint32_t references_left = metadata_count(metadata, SECTION_REFERENCED_ASSEMBLIES);
	struct map counts = { 0 };

	for (uint32_t row = 0; row < metadata_count(metadata, SECTION_ASSEMBLIES); row++) {
		struct span name = metadata_text(metadata, COL_ASSEMBLY_NAME, row);
		/* Compare the escaped names, because all bytes that are not UTF-8 are written
		 * alike. */
		BUFFER_LOCAL(written, 128);
		escape_json(&written, name);
		uint32_t *count = map_slot(&counts, hash_bytes(buffer_since(&written, 0)));
		if (!count)
			break;
		*count = *count == MAP_ABSENT ? 1 : *count + 1;
		if (!vector_push(&sbom->components, (struct component){ name, *count, NONE }))
			break;
	}
	map_deinit(&counts);
	sbom->assembly_count = (uint32_t)sbom->components.count;

	for (uint32_t row = 0; row < sbom->assembly_count; row++) {
		struct range rows;
		metadata_range(metadata, COL_ASSEMBLY_REFERENCE_START, COL_ASSEMBLY_REFERENCE_COUNT,
		               row, SECTION_REFERENCED_ASSEMBLIES, &rows);
		for (uint32_t i = 0; i < rows.count && references_left; i++, references_left--) {
			uint32_t other =
				metadata_cell(metadata, COL_REFERENCED_ASSEMBLY, rows.first + i);
			if (other < sbom->assembly_count)
				add_edge(sbom, row, other);
		}
	}
}

static uint32_t assembly_of(const struct sbom *sbom, uint32_t image)
{
	uint32_t assembly = metadata_cell(sbom->game->metadata, COL_IMAGE_ASSEMBLY, image);

	return assembly < sbom->assembly_count ? assembly : NONE;
}

/* To Windows, "kernel32" and "Kernel32.DLL" are one library. */
static struct span without_extension(struct span name)
{
	struct span extension = span_of(".dll");
	struct span stem = span_first(name, name.size - MINIMUM(name.size, extension.size));

	return span_equal_ignoring_case(span_from(name, stem.size), extension) ? stem : name;
}

static void add_library(struct sbom *sbom, struct map *known, struct span name, uint32_t user)
{
	BUFFER_LOCAL(written, 128);

	escape_json(&written, without_extension(name));
	uint32_t *row = map_slot(known, hash_bytes_ignoring_case(buffer_since(&written, 0)));
	if (row && *row == MAP_ABSENT) {
		name.data = (const uint8_t *)arena_copy(&sbom->library_names, name);
		if (!name.data ||
		    !vector_push(&sbom->components, (struct component){ name, 1, NONE }))
			return;
		*row = (uint32_t)sbom->components.count - 1;
	}
	if (row && user != NONE)
		add_edge(sbom, user, *row);
}

static void add_libraries(struct sbom *sbom)
{
	const struct metadata *metadata = sbom->game->metadata;
	struct map known = { 0 };
	BUFFER_LOCAL(library, 128);
	BUFFER_LOCAL(entry, 128);

	for (uint32_t method = 0; method < metadata_count(metadata, SECTION_METHODS); method++) {
		library.size = entry.size = 0;
		/* "__Internal" is the game's own binary. */
		if ((metadata_cell(metadata, COL_METHOD_FLAGS, method) & METHOD_PINVOKE) &&
		    interop_names_read_import(sbom->game, method, &library, &entry) &&
		    library.size && !span_is(buffer_since(&library, 0), "__Internal"))
			add_library(
				sbom, &known, buffer_since(&library, 0),
				assembly_of(sbom, member_image(metadata, MEMBER_METHOD, method)));
	}
	map_deinit(&known);
}

/* "assembly:mscorlib", "assembly-2:mscorlib" for a second of that name, "native:libc" */
static void write_reference(const struct sbom *sbom, uint32_t row)
{
	const struct component *component = &sbom->components.items[row];
	BUFFER_LOCAL(text, 128);

	buffer_text(&text, row < sbom->assembly_count ? "assembly" : "native");
	if (component->ordinal > 1) {
		buffer_char(&text, '-');
		buffer_uint(&text, component->ordinal);
	}
	buffer_char(&text, ':');
	buffer_span(&text, component->name);
	escape_json(sbom->out, buffer_since(&text, 0));
}

static void write_property(struct buffer *out, const char *name, struct span value, bool is_first)
{
	if (!value.size)
		return;
	buffer_text(out, is_first ? "\n" : ",\n");
	buffer_text(out, "        { \"name\": \"il2cppfs:");
	buffer_text(out, name);
	buffer_text(out, "\", \"value\": ");
	escape_json(out, value);
	buffer_text(out, " }");
}

static void write_assembly_properties(const struct sbom *sbom, uint32_t row)
{
	const struct metadata *metadata = sbom->game->metadata;
	struct span text;
	BUFFER_LOCAL(token, 16);

	if (metadata_string(metadata, COL_IMAGE_NAME, sbom->components.items[row].image, &text))
		write_property(sbom->out, "image", text, false);
	if (metadata_string(metadata, COL_ASSEMBLY_CULTURE, row, &text))
		write_property(sbom->out, "culture", text, false);
	assembly_write_key_token(&token, metadata, row);
	write_property(sbom->out, "public-key-token", buffer_since(&token, 0), false);
}

/* A P/Invoke does not prove that the game uses a library: .NET's class library names those of every
 * system. */
static void write_library_standing(const struct sbom *sbom)
{
	if (game_is_wasm(sbom->game))
		buffer_text(sbom->out,
		            ",\n      \"description\": \"Only named by a P/Invoke. "
		            "A web build cannot load it.\",\n      \"scope\": \"excluded\"");
	else
		buffer_text(sbom->out, ",\n      \"description\": \"Only named by a P/Invoke. "
		                       "The game may not ship or load it.\"");
}

static void write_engine(const struct sbom *sbom)
{
	const char *release = sbom->game->inputs ? inputs_unity_release(sbom->game->inputs) : NULL;
	struct buffer *out = sbom->out;

	if (!release)
		return;
	buffer_text(out, sbom->components.count ? ",\n" : "\n");
	buffer_text(out, "    {\n      \"type\": \"framework\",\n"
	                 "      \"bom-ref\": \"engine:Unity\",\n"
	                 "      \"name\": \"Unity\",\n      \"version\": ");
	escape_json(out, span_of(release));
	buffer_text(out, ",\n      \"properties\": [");
	write_property(out, "kind", span_of("engine"), true);
	buffer_text(out, "\n      ]\n    }");
}

static void write_component(const struct sbom *sbom, uint32_t row)
{
	bool is_assembly = row < sbom->assembly_count;
	struct buffer *out = sbom->out;

	buffer_text(out, row ? ",\n" : "\n");
	buffer_text(out, "    {\n      \"type\": \"library\",\n      \"bom-ref\": ");
	write_reference(sbom, row);
	buffer_text(out, ",\n      \"name\": ");
	escape_json(out, sbom->components.items[row].name);
	if (is_assembly) {
		buffer_text(out, ",\n      \"version\": \"");
		assembly_write_version(out, sbom->game->metadata, row);
		buffer_char(out, '"');
	} else {
		write_library_standing(sbom);
	}
	buffer_text(out, ",\n      \"properties\": [");
	write_property(out, "kind", span_of(is_assembly ? "assembly" : "native"), true);
	if (is_assembly)
		write_assembly_properties(sbom, row);
	buffer_text(out, "\n      ]\n    }");
}

/* A native library has no entry, which in CycloneDX says that its dependencies are unknown. */
static void write_dependencies(const struct sbom *sbom)
{
	struct buffer *out = sbom->out;
	size_t at = 0;

	for (uint32_t row = 0; row < sbom->assembly_count; row++) {
		size_t first = at;

		buffer_text(out, row ? ",\n" : "\n");
		buffer_text(out, "    {\n      \"ref\": ");
		write_reference(sbom, row);
		buffer_text(out, ",\n      \"dependsOn\": [");
		for (; at < sbom->edges.count && sbom->edges.items[at] >> 32 == row; at++) {
			buffer_text(out, at == first ? "\n        " : ",\n        ");
			write_reference(sbom, (uint32_t)sbom->edges.items[at]);
		}
		buffer_text(out, at == first ? "]\n    }" : "\n      ]\n    }");
	}
}

static void write_sbom(const struct sbom *sbom)
{
	buffer_text(sbom->out, "{\n"
	                       "  \"bomFormat\": \"CycloneDX\",\n"
	                       "  \"specVersion\": \"1.5\",\n"
	                       "  \"version\": 1,\n"
	                       "  \"metadata\": {\n"
	                       "    \"tools\": {\n"
	                       "      \"components\": [\n"
	                       "        { \"type\": \"application\", \"name\": \"il2cppfs\", "
	                       "\"version\": \"" IL2CPPFS_VERSION "\" }\n"
	                       "      ]\n"
	                       "    }\n"
	                       "  },\n"
	                       "  \"components\": [");
	for (uint32_t row = 0; row < sbom->components.count; row++)
		write_component(sbom, row);
	write_engine(sbom);
	buffer_text(sbom->out, "\n  ],\n  \"dependencies\": [");
	/* The oldest metadata lists no references, and an empty list would say there are none. */
	if (metadata_has(sbom->game->metadata, COL_ASSEMBLY_REFERENCE_START))
		write_dependencies(sbom);
	buffer_text(sbom->out, "\n  ]\n}\n");
}

static void render(struct buffer *out, const struct view *view, uint32_t argument, uint32_t chunk)
{
	struct sbom sbom = { .out = out, .game = view->game };

	(void)argument;
	(void)chunk;
	add_assemblies(&sbom);
	for (uint32_t image = metadata_count(view->metadata, SECTION_IMAGES); image--;)
		if (assembly_of(&sbom, image) != NONE)
			sbom.components.items[assembly_of(&sbom, image)].image = image;
	if (view->game->binary)
		add_libraries(&sbom);
	if (sort_numbers(sbom.edges.items, sbom.edges.count, 0)) {
		sbom.edges.count = sort_unique(sbom.edges.items, sbom.edges.count);
		write_sbom(&sbom);
	}
	vector_deinit(&sbom.components);
	vector_deinit(&sbom.edges);
	arena_deinit(&sbom.library_names);
}

static uint32_t one_chunk(const struct view *view, uint32_t argument)
{
	(void)view;
	(void)argument;
	return 1;
}

const struct document sbom_document = { "sbom.cdx.json", 0, one_chunk, render };
