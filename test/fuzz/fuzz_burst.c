/* A Burst manifest and a library, each after its 16-bit size, and then the game's metadata. */
#include "base/reader.h"
#include "fuzz.h"
#include "game/burst/burst.h"
#include "text/spelling/burst_names.h"

static struct input_file take_file(struct reader *reader, const char *name)
{
	size_t size = reader_u16(reader);

	return (struct input_file){
		.name = name, .bytes = reader_bytes(reader, MINIMUM(size, reader_left(reader)))
	};
}

static void spell_manifest(struct span bytes)
{
	BUFFER_LOCAL(storage, 1);
	BUFFER_LOCAL(text, 256);
	struct burst_manifest manifest = burst_manifest_open(bytes, &storage);
	struct burst_line line;

	while (burst_manifest_next(&manifest, &line)) {
		fuzz_touch(line.text);
		burst_names_write_job(&text, line.text);
		burst_names_write_method(&text, line.text);
	}
	/* Nothing may break the row that these go into. */
	fuzz_require(span_find_byte(buffer_since(&text, 0), '\t') == SIZE_MAX);
	fuzz_require(span_find_byte(buffer_since(&text, 0), '\n') == SIZE_MAX);
}

static void join(const struct game *game, const struct input_file *manifest,
                 const struct input_file *library)
{
	struct burst *burst = burst_create(game, (struct input_list){ manifest, 1 },
	                                   &(struct input_list){ library, 1 });

	if (!burst)
		return;
	for (size_t i = 0; i < burst->entries.count; i++) {
		const struct burst_entry *entry = &burst->entries.items[i];
		fuzz_require(burst_is_hash(span_of(entry->hash)));
		fuzz_require(i == 0 || strcmp(entry[-1].hash, entry->hash) < 0);
		fuzz_require(entry->method == NONE ||
		             entry->method < metadata_count(game->metadata, SECTION_METHODS));
	}
	burst_destroy(burst);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct reader reader = reader_at((struct span){ data, size }, 0);
	struct input_file manifest = take_file(&reader, "manifest");
	struct input_file library = take_file(&reader, "library");
	struct input_file metadata = { .name = "metadata",
		                       .bytes = reader_bytes(&reader, reader_left(&reader)) };
	struct game *game;
	struct error err;

	spell_manifest(manifest.bytes);
	if (game_open_files(&metadata, NULL, &(struct game_options){ 0 }, &game, &err)) {
		join(game, &manifest, &library);
		game_close(game);
	}
	return 0;
}
