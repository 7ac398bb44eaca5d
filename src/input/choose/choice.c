#include "input/choose/choice.h"

#include "base/buffer.h"
#include "input/choose/candidates.h"
#include "input/choose/refusal.h"
#include "input/container/webpack.h"
#include "input/find/entry.h"
#include "input/find/search.h"
#include "input/path.h"

enum {
	MOST_METADATA_COPIES = 16
};

static int64_t score_rank(const struct entry *entry, const void *unused)
{
	(void)unused;
	return RANK_COMPANION - entry->rank;
}

static int64_t score_same_stem(const struct entry *entry, const void *other)
{
	return span_equal(path_stem(entry->path), path_stem(((const struct entry *)other)->path));
}

static int64_t score_depth(const struct entry *entry, const void *other)
{
	return (int64_t)path_shared_depth(entry->path, ((const struct entry *)other)->path);
}

static int64_t score_size(const struct entry *entry, const void *unused)
{
	(void)unused;
	return (int64_t)MINIMUM(entry->source.size, INT64_MAX);
}

static bool is_usable_metadata(const struct entry *entry)
{
	return !entry->flaw &&
	       (entry->content.kind == CONTENT_METADATA || entry->content.kind == CONTENT_WEB_PACK);
}

/* Prefers readable metadata, so that a decrypted copy wins over the encrypted file beside it. */
static int64_t score_usable_metadata(const struct entry *entry, const void *unused)
{
	(void)unused;
	return is_usable_metadata(entry);
}

/* Prefers the file that needs the least unpacking: outside any archive first, then uncompressed. */
static int64_t score_ease(const struct entry *entry, const void *unused)
{
	(void)unused;
	return !entry->container * 2 + (entry->source.wrapper == CODEC_NONE);
}

struct metadata_copy {
	struct blob file;
	struct webpack pack;
	struct span bytes;
};

static bool copy_load(struct catalog *catalog, struct entry *entry, struct metadata_copy *ret)
{
	struct error ignored;

	if (!entry_locate(catalog, entry, &ignored) || !is_usable_metadata(entry))
		return false;
	bool is_pack = entry->content.kind == CONTENT_WEB_PACK;

	if (is_pack ? !webpack_load(&entry->source, &ret->pack, &ignored)
	            : !source_load(&entry->source, &ret->file, &ignored))
		return false;
	ret->bytes = is_pack ? ret->pack.metadata->content.bytes : ret->file.bytes;
	return true;
}

static void copy_deinit(struct metadata_copy *copy)
{
	blob_deinit(&copy->file);
	webpack_deinit(&copy->pack);
}

/* Whether an earlier candidate lies in a different folder of the same disk or archive. */
static bool has_earlier_folder(const struct candidates *candidates, size_t index)
{
	const struct entry *entry = candidates->items[index];

	for (size_t i = 0; i < index; i++)
		if (candidates->items[i]->container == entry->container &&
		    !span_equal(path_parent(candidates->items[i]->path), path_parent(entry->path)))
			return true;
	return false;
}

/* Whether all candidates are copies of one file. A game can hold its metadata twice: in a package
 * for each architecture, zipped and unzipped, or compressed and not. Copies in different folders of
 * one disk or archive count as different games. */
static bool is_one_game(struct catalog *catalog, const struct candidates *candidates)
{
	struct entry *first = candidates->items[0];
	struct metadata_copy model = { 0 };
	bool same = candidates->count <= MOST_METADATA_COPIES;

	for (size_t i = 1; same && i < candidates->count; i++) {
		struct entry *other = candidates->items[i];
		struct metadata_copy copy = { 0 };

		same = !has_earlier_folder(candidates, i) &&
		       (i > 1 || copy_load(catalog, first, &model)) &&
		       copy_load(catalog, other, &copy) && span_equal(model.bytes, copy.bytes);
		copy_deinit(&copy);
	}
	copy_deinit(&model);
	return same;
}

static const char *first_input(const struct input_options *options)
{
	if (options->path_count)
		return options->paths[0];
	if (options->metadata)
		return options->metadata;
	return options->binary ?: "";
}

/* Leaves the copies of the game's metadata in `candidates`. */
static bool choose_metadata(struct catalog *catalog, const struct input_options *options,
                            struct candidates *candidates, struct error *err)
{
	if (!candidates_gather(candidates, catalog, search_is_metadata, err))
		return false;
	if (!candidates->count)
		return refuse_catalog(catalog, first_input(options), err);
	candidates_narrow(candidates, score_rank, NULL);
	if (candidates->items[0]->rank == RANK_COMPANION) {
		const struct entry *named = catalog->entries.items[0];

		candidates_narrow(candidates, score_depth, named);
		candidates_narrow(candidates, score_same_stem, named);
	}
	if (candidates->count == 2 && span_equal(path_parent(candidates->items[0]->path),
	                                         path_parent(candidates->items[1]->path)))
		candidates_narrow(candidates, score_usable_metadata, NULL);
	return is_one_game(catalog, candidates) ||
	       candidates_refuse(candidates, "games", "name one", err);
}

static bool is_in_apk(const struct entry *entry)
{
	return entry->container && path_matches(entry->container->path, "*.apk");
}

/* Rules out binaries of another platform: a web data pack needs WebAssembly, and an APK does not go
 * with a loose desktop or iOS binary. A binary that the user named always suits. */
static bool suits_platform(const struct entry *binary, const struct entry *metadata)
{
	if (binary->rank <= RANK_ARGUMENT || !content_is_executable(binary->content))
		return true;
	if (metadata->content.kind == CONTENT_WEB_PACK)
		return binary->content.kind == CONTENT_WASM;
	if (!is_in_apk(metadata) || binary->container)
		return true;
	return binary->content.kind == CONTENT_NATIVE &&
	       !path_matches(path_base(binary->path), "gameassembly.*", "unityframework");
}

static int64_t score_binary(const struct entry *entry, const void *metadata)
{
	if (!suits_platform(entry, metadata))
		return -1;
	return score_rank(entry, NULL) * (MATCH_GAME + 1) + entry->match;
}

/* How many folders the two files share. A split APK beside the metadata's APK counts as just as
 * near as that APK itself, because they are parts of one game. */
static int64_t nearness(const struct entry *binary, const struct entry *metadata)
{
	int64_t depth = score_depth(binary, metadata);

	if (!is_in_apk(metadata))
		return depth;
	int64_t beside = score_depth(metadata->container, metadata);
	bool is_split = is_in_apk(binary) && role_is_split(path_base(binary->container->path));

	return MINIMUM(depth + (is_split && depth == beside), beside + 1);
}

static int64_t score_nearness(const struct entry *entry, const void *copies)
{
	const struct candidates *candidates = copies;
	int64_t best = 0;

	for (size_t i = 0; i < candidates->count; i++)
		best = MAXIMUM(best, nearness(entry, candidates->items[i]));
	return best;
}

static int64_t score_has_arch(const struct entry *entry, const void *arch)
{
	return entry_arches(entry) & arch_bit(*(const enum input_arch *)arch) ? 0 : -1;
}

static bool refuse_arch(const struct candidates *candidates, unsigned arches, const char *wanted,
                        struct error *err)
{
	BUFFER_LOCAL(names, 64);

	for (; arches; arches &= arches - 1)
		buffer_printf(&names, " %s", arch_label(arch_preferred(arches)));
	return error_set(err, ERROR_USAGE, "%s: no binary for -o arch=%s; the game has:%s",
	                 candidates->items[0]->name, wanted, buffer_cstring(&names));
}

static bool choose_arch(const struct catalog *catalog, struct candidates *candidates,
                        const char *wanted, struct choice *ret, struct error *err)
{
	unsigned arches = 0;

	for (size_t i = 0; i < candidates->count; i++)
		arches |= entry_arches(candidates->items[i]);
	ret->arch = wanted ? arch_parse(span_of(wanted)) : arch_preferred(arches);
	if (!(arches & arch_bit(ret->arch))) {
		/* If the binary cannot be read at all, that is more useful to report than a missing
		 * architecture. */
		if (!content_is_executable(candidates->items[0]->content))
			return refuse_binary(catalog, candidates->items[0], err);
		return refuse_arch(candidates, arches, wanted, err);
	}
	ret->other_arches = arches & ~arch_bit(ret->arch) & ~arch_bit(INPUT_ARCH_UNKNOWN);
	candidates_narrow(candidates, score_has_arch, &ret->arch);
	return true;
}

static bool choose_among_equals(struct candidates *candidates, struct choice *ret,
                                struct error *err)
{
	candidates_narrow(candidates, score_same_stem, ret->metadata);
	candidates_narrow(candidates, score_depth, ret->metadata);
	candidates_narrow(candidates, score_ease, NULL);

	/* Native binaries of different sizes may be different games, so the user must choose.
	 * Otherwise the largest wins: the plug-ins of a Switch build look like the game but are
	 * smaller, and so are the side modules of a web build that keeps its data elsewhere. */
	const struct entry *first = candidates->items[0];
	bool may_be_games = first->content.kind == CONTENT_NATIVE ||
	                    (first->content.kind == CONTENT_WASM && first->match == MATCH_GAME);

	for (size_t i = 1; may_be_games && i < candidates->count; i++)
		if (candidates->items[i]->source.wrapper == first->source.wrapper &&
		    candidates->items[i]->source.size != first->source.size)
			return candidates_refuse(candidates, "binaries",
			                         "name one with -o binary=", err);
	candidates_narrow(candidates, score_size, NULL);
	ret->binary = candidates->items[0];
	return true;
}

static bool choose_binary(struct catalog *catalog, const char *arch,
                          const struct candidates *copies, struct candidates *candidates,
                          struct choice *ret, struct error *err)
{
	if (!candidates_gather(candidates, catalog, search_is_binary, err))
		return false;
	candidates_narrow(candidates, score_binary, ret->metadata);

	enum rank rank = candidates->count ? candidates->items[0]->rank : RANK_COMPANION;
	const struct entry *decoy =
		refusal_find_false_binary(catalog, ret->metadata, candidates->count);

	if (decoy &&
	    (rank == RANK_COMPANION || (decoy->rank == RANK_OPTION && rank != RANK_OPTION)))
		return refuse_binary(catalog, decoy, err);
	if (!candidates->count)
		return true;
	if (rank > RANK_ARGUMENT)
		candidates_narrow(candidates, score_nearness, copies);
	if (!choose_arch(catalog, candidates, arch, ret, err) ||
	    !choose_among_equals(candidates, ret, err) || !entry_locate(catalog, ret->binary, err))
		return false;
	return (!ret->binary->flaw && content_is_executable(ret->binary->content)) ||
	       refuse_binary(catalog, ret->binary, err);
}

static bool settle_metadata(struct catalog *catalog, const struct candidates *copies,
                            struct choice *ret, struct error *err)
{
	ret->metadata = copies->items[0];
	for (size_t i = 1; i < copies->count; i++)
		if (score_ease(copies->items[i], NULL) > score_ease(ret->metadata, NULL))
			ret->metadata = copies->items[i];
	return entry_locate(catalog, ret->metadata, err) &&
	       (is_usable_metadata(ret->metadata) || refuse_metadata(catalog, ret->metadata, err));
}

/* The path from which the game's other files are looked for. If the user named the metadata, such
 * as a decrypted copy, this is the path of the metadata that was shipped with the binary. */
static struct span find_home(const struct catalog *catalog, const struct choice *choice)
{
	const struct entry *entry, *shipped = NULL;

	if (choice->metadata->rank > RANK_ARGUMENT || !choice->binary ||
	    choice->binary->rank != RANK_INSIDE)
		return choice->metadata->path;
	CATALOG_EACH (entry, catalog)
		if (entry->rank == RANK_INSIDE && entry->role == ROLE_METADATA &&
		    (!shipped ||
		     score_depth(entry, choice->binary) > score_depth(shipped, choice->binary)))
			shipped = entry;
	return shipped ? shipped->path : choice->metadata->path;
}

bool choice_make(struct catalog *catalog, const struct input_options *options, struct choice *ret,
                 struct error *err)
{
	struct candidates copies = { 0 }, binaries = { 0 };

	*ret = (struct choice){ .arch = INPUT_ARCH_UNKNOWN };
	bool ok = choose_metadata(catalog, options, &copies, err) &&
	          settle_metadata(catalog, &copies, ret, err) &&
	          (options->no_binary ||
	           choose_binary(catalog, options->arch, &copies, &binaries, ret, err));

	if (ok)
		ret->home = find_home(catalog, ret);
	vector_deinit(&copies);
	vector_deinit(&binaries);
	return ok;
}
