#include "game/members/generics.h"
#include "game/project/origin.h"
#include "text/files.h"
#include "text/lines.h"
#include "text/paths/names.h"

/* Without the binary, some sub-versions cannot be told apart. */
static void write_version(struct buffer *out, const struct game *game)
{
	struct version_range versions = game->versions;

	line_begin(out, "metadata-version");
	for (unsigned version = versions.first; version <= versions.last;
	     version = version_next(version)) {
		if (version != versions.first)
			buffer_text(out, " or ");
		version_write(out, version);
	}
	line_end(out);
	line_uint(out, "stored-version", game->metadata->stored_version);
}

static void write_binary(struct buffer *out, const struct view *view)
{
	const struct game *game = view->game;
	const struct binary *binary = game->binary;

	line_text(out, "format", binary_format_name(binary));
	line_text(out, "arch", binary_cpu_name(binary));
	for (size_t i = 0; game->inputs && inputs_other_arch(game->inputs, i); i++)
		line_text(out, "other-arch", inputs_other_arch(game->inputs, i));
	line_uint(out, "pointer-size", binary->pointer_size);
	if (binary->is_dump)
		line_text(out, "memory-dump", "true");
	if (view->stable)
		return;
	if (binary->format != BINARY_WASM)
		line_hex(out, "base", binary->base);
	if (binary->slice_offset)
		line_hex(out, "slice-offset", binary->slice_offset);
	if (binary->build_id.size) {
		line_begin(out, "build-id");
		for (size_t i = 0; i < binary->build_id.size; i++)
			buffer_hex_lower(out, span_uint(binary->build_id, i, 1), 2);
		line_end(out);
	}
	line_address(out, view, "code-registration", game->registration.code_va);
	line_address(out, view, "metadata-registration", game->registration.metadata_va);
}

static void write_counts(struct buffer *out, const struct game *game)
{
	static const struct {
		const char *key;
		enum section section;
	} counted[] = {
		{ "images", SECTION_IMAGES },         { "types", SECTION_TYPES },
		{ "methods", SECTION_METHODS },       { "fields", SECTION_FIELDS },
		{ "properties", SECTION_PROPERTIES }, { "events", SECTION_EVENTS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(counted); i++)
		line_uint(out, counted[i].key, metadata_count(game->metadata, counted[i].section));
	line_uint(out, "literals", metadata_literal_count(game->metadata));
	if (game->binary)
		line_uint(out, "generic-instances", instance_count(game));
}

static void write_game_images(struct buffer *out, const struct view *view)
{
	size_t start = out->size;

	for (uint32_t image = 0; image < metadata_count(view->metadata, SECTION_IMAGES); image++) {
		if (origin_of_image(view->game, image) != ORIGIN_GAME)
			continue;
		line_begin(out, "game-image");
		buffer_span(out, names_image(view, image));
		line_end(out);
	}
	lines_sort(out, start);
}

static void write_input_names(struct buffer *out, const struct view *view)
{
	if (view->stable)
		return;
	line_text(out, "metadata", view->game->metadata_name);
	line_text(out, "binary", view->game->binary_name);
}

void info_file_render_changed(struct buffer *out, const struct view *view)
{
	write_input_names(out, view);
	line_error(out, "an input was changed or touched after mounting; unmount and mount again");
}

void info_file_render(struct buffer *out, const struct view *view, uint32_t row)
{
	const struct game *game = view->game;

	(void)row;
	write_input_names(out, view);
	write_version(out, game);
	line_text(out, "unity-version", game->inputs ? inputs_unity_release(game->inputs) : NULL);
	if (game->binary)
		write_binary(out, view);
	if (!view->stable)
		write_counts(out, game);
	write_game_images(out, view);
}
