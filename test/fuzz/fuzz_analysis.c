/*
 * Any bytes, in the place of a method of a sound game, are lifted and analysed at every depth, and
 * printed as C#. The analysis verifies its results itself in a build for fuzzing.
 *
 * The input is a `struct patch`, the 64-bit size of the metadata, the metadata, and from the next
 * multiple of 8 the binary. Only the patch is mutated, so that each game is opened once.
 */
#include "code/xref/references.h"
#include "mutate.h"
#include "text/body/body.h"

enum {
	CODE_ROOM = 2040,
	GAME_LIMIT = 32,
};

struct patch {
	uint16_t method;    /* whose code is overwritten */
	uint16_t signature; /* the method that the code is taken for */
	uint32_t size;
	uint8_t code[CODE_ROOM];
};

struct opened {
	struct span original;
	uint8_t *files; /* a copy, which the game reads */
	uint8_t *binary;
	struct input_file inputs[2];
	struct game *game;
};

static struct opened games[GAME_LIMIT];

static uint8_t *copy_of(struct span bytes)
{
	uint8_t *copy = malloc(bytes.size);

	fuzz_require(copy);
	return memcpy(copy, bytes.data, bytes.size);
}

static void open_game(struct opened *opened, struct span files)
{
	struct references references = { 0 };
	struct error err;

	opened->original = (struct span){ copy_of(files), files.size };
	opened->files = copy_of(files);
	struct span copy = { opened->files, files.size };
	struct span metadata = span_first(span_from(copy, 8), span_uint(copy, 0, 8));
	struct span binary = span_from(copy, (8 + metadata.size + 7) / 8 * 8);

	opened->binary = opened->files + files.size - binary.size;
	opened->inputs[0] = (struct input_file){ .name = "metadata", .bytes = metadata };
	opened->inputs[1] = (struct input_file){ .name = "binary", .bytes = binary };
	if (!game_open_files(&opened->inputs[0], &opened->inputs[1], &(struct game_options){ 0 },
	                     &opened->game, &err)) {
		opened->game = NULL;
		return;
	}
	/* What the game keeps of its code is learnt before any of that is overwritten. */
	for (uint32_t i = 0; i < metadata_count(opened->game->metadata, SECTION_METHODS); i++)
		references_of_method(&references, opened->game, i);
	references_deinit(&references);
}

static const struct opened *game_of(struct span input)
{
	struct span files = span_from(input, sizeof(struct patch));

	for (struct opened *opened = games; files.size && opened < games + GAME_LIMIT; opened++) {
		if (!opened->files)
			open_game(opened, files);
		if (span_equal(opened->original, files))
			return opened->game && opened->game->binary ? opened : NULL;
	}
	return NULL;
}

static struct analysis_subject subject_of(const struct game *game, uint32_t number)
{
	uint32_t method = number % MAXIMUM(metadata_count(game->metadata, SECTION_METHODS), 1);
	struct row_list instances = instances_of_method(game, method);

	return instances.count ? analysis_subject_of_instance(game, instances.rows[0])
	                       : analysis_subject_of_method(game, method);
}

/* Empty for a method without code. */
static struct body body_of(const struct game *game, uint32_t number)
{
	struct body body;

	if (!function_body(game, subject_of(game, number).function.key, &body))
		return (struct body){ 0 };
	body.bytes = span_first(body.bytes, CODE_ROOM);
	return body;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	const struct opened *opened = game_of((struct span){ data, size });
	struct patch patch;

	if (!opened)
		return MINIMUM(size, max_size);
	memcpy(&patch, data, sizeof(patch));
	size_t choice = patch.size ? mutate_choose(&seed, 32) : 0;

	if (choice == 0)
		patch.method = patch.signature = (uint16_t)mutate_choose(&seed, UINT16_MAX);
	struct span own = body_of(opened->game, patch.method).bytes;

	if (choice == 1) {
		patch.signature = (uint16_t)mutate_choose(&seed, UINT16_MAX);
	} else if (choice == 0 && own.size) {
		patch.size = (uint32_t)own.size;
		memcpy(patch.code, own.data, own.size);
	} else if (own.size) {
		patch.size = (uint32_t)LLVMFuzzerMutate(patch.code, MINIMUM(patch.size, own.size),
		                                        own.size);
	}
	memcpy(data, &patch, sizeof(patch));
	return size;
}

static void analyse(const struct game *game, struct analysis_subject subject)
{
	struct references references = { 0 };
	struct analysis *analysis = analysis_acquire(game);

	fuzz_require(analysis);
	for (enum analysis_depth depth = ANALYSE_BODY; depth <= ANALYSE_ALONE; depth++)
		analysis_run(analysis, subject, depth);
	analysis_release(analysis);
	references_of_body(&references, game, subject);
	references_deinit(&references);
}

static void print_body(const struct game *game, uint32_t number)
{
	struct view view;
	BUFFER_LOCAL(text, 4096);

	fuzz_require(view_init(&view, game, false));
	body_file_render(&text, &view,
	                 number % MAXIMUM(metadata_count(game->metadata, SECTION_METHODS), 1));
	view_deinit(&view);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct opened *opened = game_of((struct span){ data, size });
	uint8_t saved[CODE_ROOM];
	struct patch patch;

	if (!opened)
		return -1;
	memcpy(&patch, data, sizeof(patch));
	struct body body = body_of(opened->game, patch.method);
	struct analysis_subject subject = subject_of(opened->game, patch.method);
	size_t count = MINIMUM(patch.size, body.bytes.size);
	uint8_t *code = opened->binary + body.offset;

	subject.method = subject_of(opened->game, patch.signature).method;
	memcpy(saved, code, count);
	memcpy(code, patch.code, count);
	fuzz_require(!count || body.bytes.data == code);
	analyse(opened->game, subject);
	print_body(opened->game, patch.method);
	memcpy(code, saved, count);
	return 0;
}
