#include "game/game.h"

#include "base/memory.h"
#include "game/members/generics.h"
#include "game/registration/search.h"
#include "game/registration/structure.h"

struct symbols {
	uint64_t code;
	uint64_t metadata;
};

static bool note_symbol(void *context, struct span name, uint64_t va)
{
	struct symbols *symbols = context;

	if (span_is(name, "g_CodeRegistration"))
		symbols->code = va;
	else if (span_is(name, "g_MetadataRegistration"))
		symbols->metadata = va;
	return !symbols->code || !symbols->metadata;
}

/* Every build names its core library or its metadata file somewhere. */
static bool mentions_il2cpp(const struct binary *binary)
{
	for (size_t i = 0; i < binary->segment_count; i++)
		if (span_find(binary->segments[i].bytes, span_of("global-metadata.dat")) !=
		            SIZE_MAX ||
		    span_find(binary->segments[i].bytes, span_of("mscorlib.dll")) != SIZE_MAX)
			return true;
	return false;
}

/* Explains why no registration was found. The search gives no reason, so the message names a likely
 * cause together with the evidence for it. */
static bool refuse_binary(const struct game *game, bool has_types, struct error *err)
{
	const char *missing = has_types ? "code" : "metadata";
	const char *packing = has_types ? NULL : binary_packing_sign(game->binary);
	size_t zeros = binary_zero_tail(game->binary);

	if (!has_types && binary_explain_unsupported(game->binary, err))
		return false;
	if (zeros)
		return error_set(
			err, ERROR_DAMAGED,
			"no %s registration was found, and its last %zu bytes are zeros, as "
			"after an unfinished download; copy it again",
			missing, zeros);
	if (packing)
		return error_set(err, ERROR_PROTECTED, "the binary looks packed or encrypted (%s)",
		                 packing);
	if (has_types || mentions_il2cpp(game->binary))
		return error_set(err, ERROR_MISMATCH,
		                 "%sno %s registration that fits %s was found: the two files may "
		                 "come from different builds; -o %sregistration= takes its address",
		                 has_types ? "its types fit, but " : "", missing,
		                 game->metadata_name, missing);
	return error_set(
		err, ERROR_MISMATCH,
		"no IL2CPP tables for %s were found in it: it may not be the game's binary "
		"(GameAssembly, libil2cpp.so, UnityFramework)",
		game->metadata_name);
}

static bool refuse_address(const char *key, uint64_t va, struct error *err)
{
	return error_set(err, ERROR_MISMATCH,
	                 "-o %s=0x%llx: no registration that fits the metadata is there", key,
	                 (unsigned long long)va);
}

/* Works out the length of an array that has no stored count: raises `*count` to cover `index`, if
 * that row is mapped in the binary. */
static void raise_count(const struct game *game, const struct array *array, uint32_t index,
                        uint32_t limit, uint64_t *count)
{
	if (index < limit && index >= *count &&
	    binary_is_mapped(game->binary, array->va, ((uint64_t)index + 1) * array->stride))
		*count = (uint64_t)index + 1;
}

static void count_remaining_arrays(struct game *game)
{
	struct array *arrays = game->registration.arrays;
	uint32_t pairs = metadata_count(game->metadata, SECTION_USAGE_PAIRS);
	uint32_t instances = arrays[ARRAY_GENERIC_THUNKS].va ? instance_count(game) : 0;
	uint64_t thunks = 0;
	uint64_t usages = 0;

	for (enum array_name name = ARRAY_UNRESOLVED_INSTANCE_CALLS;
	     name <= ARRAY_UNRESOLVED_STATIC_CALLS; name++)
		structure_recount(game->binary, &arrays[name],
		                  arrays[ARRAY_UNRESOLVED_VIRTUAL_CALLS].count);
	for (uint32_t row = 0; row < instances; row++)
		raise_count(game, &arrays[ARRAY_GENERIC_THUNKS], instance_thunk_index(game, row),
		            instances + 1, &thunks);
	structure_recount(game->binary, &arrays[ARRAY_GENERIC_THUNKS], thunks);
	/* The count stored beside the usages is that of the usage lists. */
	for (uint32_t row = 0; row < pairs; row++)
		raise_count(game, &arrays[ARRAY_USAGES],
		            metadata_cell(game->metadata, COL_USAGE_PAIR_SLOT, row), NONE, &usages);
	if (game->version < V(27))
		structure_recount(game->binary, &arrays[ARRAY_USAGES], usages);
}

/* An array in zero-filled memory takes no room in the file, so a damaged count could be huge. Such
 * a count is cut to the rows that are stored. */
static void bound_by_input(struct game *game, struct array *array, size_t input_size)
{
	if (array->count > input_size)
		structure_recount(game->binary, array, array->bytes.size / array->stride);
}

static void bound_arrays(struct game *game, size_t input_size)
{
	struct registration *registration = &game->registration;
	uint32_t modules =
		registration->modules ? metadata_count(game->metadata, SECTION_IMAGES) : 0;

	for (enum array_name name = 0; name < ARRAY_NAME_COUNT; name++)
		bound_by_input(game, &registration->arrays[name], input_size);
	for (uint32_t image = 0; image < modules; image++)
		for (enum module_array_name name = 0; name < MODULE_ARRAY_NAME_COUNT; name++)
			bound_by_input(game, &registration->modules[image].arrays[name],
			               input_size);
}

static bool find_registrations(struct game *game, const struct game_options *options,
                               struct error *err)
{
	struct symbols symbols = { 0 };
	uint64_t failures = memory_failures();

	binary_each_symbol(game->binary, note_symbol, &symbols);
	if (options->metadata_registration) {
		if (!search_metadata_registration(game, options->metadata_registration))
			return refuse_address("metadataregistration",
			                      options->metadata_registration, err);
	} else if (!(symbols.metadata && search_metadata_registration(game, symbols.metadata)) &&
	           !search_metadata_registration(game, 0)) {
		return refuse_binary(game, false, err);
	}
	uint64_t code = options->code_registration;
	if (code ? search_code_registration(game, code)
	         : (symbols.code && search_code_registration(game, symbols.code)) ||
	                    search_code_registration(game, 0))
		return true;
	if (memory_failures() != failures)
		return error_no_memory(err);
	return code ? refuse_address("coderegistration", code, err)
	            : refuse_binary(game, true, err);
}

static bool join_binary(struct game *game, const struct input_file *file,
                        const struct game_options *options, struct error *err)
{
	game->binary_name = file->name;
	if (!binary_open(file->bytes, &options->binary, &game->binary, err) ||
	    !find_registrations(game, options, err)) {
		inputs_blame(file, err);
		return error_suggest(err, "-o nobinary uses the metadata alone");
	}
	bound_arrays(game, game->input_size / 4);
	count_remaining_arrays(game);
	return true;
}

static bool load(struct game *game, const struct input_file *metadata,
                 const struct input_file *binary, const struct game_options *options,
                 struct error *err)
{
	game->metadata_name = metadata->name;
	game->input_size = metadata->bytes.size + (binary ? (uint64_t)binary->bytes.size : 0);
	game->lazy = lazy_set_create();
	if (!game->lazy)
		return error_no_memory(err);
	if (!metadata_open(metadata->bytes, options->version, &game->metadata, err))
		return inputs_blame(metadata, err);
	game->versions = game->metadata->versions;
	game->version = game->metadata->version;
	return !binary || join_binary(game, binary, options, err);
}

bool game_open_files(const struct input_file *metadata, const struct input_file *binary,
                     const struct game_options *options, struct game **ret, struct error *err)
{
	struct game *game = memory_new(struct game, 1);

	if (!game)
		return error_no_memory(err);
	if (!load(game, metadata, binary, options, err)) {
		game_close(game);
		return false;
	}
	*ret = game;
	return true;
}

bool game_open(const struct game_options *options, struct game **ret, struct error *err)
{
	struct inputs *inputs;

	if (!inputs_open(&options->input, &inputs, err))
		return false;
	if (!game_open_files(inputs_metadata(inputs), inputs_binary(inputs), options, ret, err)) {
		inputs_close(inputs);
		return false;
	}
	(*ret)->inputs = inputs;
	if ((*ret)->binary)
		(*ret)->binary->slice_offset = inputs_slice_offset(inputs);
	return true;
}

void game_close(struct game *game)
{
	if (!game)
		return;
	lazy_set_destroy(game->lazy);
	free(game->registration.modules);
	if (game->binary)
		binary_close(game->binary);
	metadata_close(game->metadata);
	if (game->inputs)
		inputs_close(game->inputs);
	free(game);
}

const struct array *game_module_array(const struct game *game, uint32_t image,
                                      enum module_array_name name)
{
	static const struct array none;

	if (!game->registration.modules || image >= metadata_count(game->metadata, SECTION_IMAGES))
		return &none;
	return &game->registration.modules[image].arrays[name];
}
