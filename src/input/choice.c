#include "input/choice.h"

#include "base/buffer.h"
#include "input/entry.h"
#include "input/path.h"
#include "input/refusal.h"
#include "input/search.h"
#include "input/webpack.h"

enum {
	LISTED_NAME_LIMIT = 4
};

/* Candidates that are still in the running, in the order of the catalog. */
struct field {
	VECTOR(struct entry *) list;
};

typedef int64_t (*score_function)(const struct entry *entry, const void *context);

static bool field_gather(struct field *field, const struct catalog *catalog,
                         bool (*qualifies)(const struct entry *), struct error *err)
{
	struct entry *entry;

	CATALOG_EACH (entry, catalog)
		if (qualifies(entry) && !vector_push(&field->list, entry))
			return error_no_memory(err);
	return true;
}

/* Keeps those with the highest score. A negative score never stays. */
static void field_narrow(struct field *field, score_function score, const void *context)
{
	size_t kept = 0;
	int64_t best = 0;

	for (size_t i = 0; i < field->list.count; i++) {
		int64_t value = score(field->list.items[i], context);

		if (value > best) {
			best = value;
			kept = 0;
		}
		if (value == best)
			field->list.items[kept++] = field->list.items[i];
	}
	field->list.count = kept;
}

static bool field_refuse(const struct field *field, const char *what, const char *advice,
                         struct error *err)
{
	BUFFER_LOCAL(names, 512);

	for (size_t i = 0; i < MINIMUM(field->list.count, LISTED_NAME_LIMIT); i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", field->list.items[i]->name);
	if (field->list.count > LISTED_NAME_LIMIT)
		buffer_printf(&names, " and %zu more", field->list.count - LISTED_NAME_LIMIT);
	return error_set(err, ERROR_USAGE, "several %s, so %s: %s", what, advice,
	                 buffer_cstring(&names));
}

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

/* A decrypted copy beats the encrypted file that it lies beside. */
static int64_t score_usable_metadata(const struct entry *entry, const void *unused)
{
	(void)unused;
	return is_usable_metadata(entry);
}

/* A loose file beats the same file in an archive, and a plain one a compressed one. */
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

/*
 * One game can show its metadata twice: in a package for each architecture, zipped and unzipped,
 * or compressed and not. Two folders side by side are two games.
 */
static bool is_one_game(struct catalog *catalog, const struct field *field)
{
	struct entry *first = field->list.items[0];
	struct metadata_copy model = { 0 };
	bool same = field->list.count <= 16;

	for (size_t i = 1; same && i < field->list.count; i++) {
		struct entry *other = field->list.items[i];
		struct metadata_copy copy = { 0 };

		same = (first->container != other->container ||
		        span_equal(path_parent(first->path), path_parent(other->path))) &&
		       (i > 1 || copy_load(catalog, first, &model)) &&
		       copy_load(catalog, other, &copy) && span_equal(model.bytes, copy.bytes);
		copy_deinit(&copy);
	}
	copy_deinit(&model);
	return same;
}

/* Leaves the copies of the game's metadata in `field`. */
static bool choose_metadata(struct catalog *catalog, const struct input_options *options,
                            struct field *field, struct error *err)
{
	if (!field_gather(field, catalog, search_is_metadata, err))
		return false;
	if (!field->list.count)
		return refuse_catalog(catalog,
		                      options->path_count ? options->paths[0]
		                                          : options->metadata ?: options->binary ?: "", err);
	field_narrow(field, score_rank, NULL);
	if (field->list.items[0]->rank == RANK_COMPANION) {
		const struct entry *named = catalog->entries.items[0];

		field_narrow(field, score_depth, named);
		field_narrow(field, score_same_stem, named);
	}
	if (field->list.count == 2 && span_equal(path_parent(field->list.items[0]->path),
	                                         path_parent(field->list.items[1]->path)))
		field_narrow(field, score_usable_metadata, NULL);
	return is_one_game(catalog, field) || field_refuse(field, "games", "name one", err);
}

/* Only WebAssembly goes with a data pack, unless the user says otherwise. */
static int64_t score_binary(const struct entry *entry, const void *metadata)
{
	if (((const struct entry *)metadata)->content.kind == CONTENT_WEB_PACK &&
	    entry->rank > RANK_ARGUMENT && content_is_executable(entry->content) &&
	    entry->content.kind != CONTENT_WASM)
		return -1;
	return score_rank(entry, NULL) * (VERDICT_GAME + 1) + entry->verdict;
}

static int64_t score_nearness(const struct entry *entry, const void *copies)
{
	const struct field *field = copies;
	int64_t best = 0;

	/* An archive is as near as the folder that it is in: splits hold one game between them. */
	for (size_t i = 0; i < field->list.count; i++) {
		const struct entry *metadata = field->list.items[i];
		bool is_apk =
			metadata->container && path_matches(metadata->container->path, "*.apk");

		best = MAXIMUM(best, MINIMUM(score_depth(entry, metadata),
		                             is_apk ? score_depth(metadata->container, metadata)
		                                    : INT64_MAX));
	}
	return best;
}

static int64_t score_has_arch(const struct entry *entry, const void *arch)
{
	return entry_arches(entry) & arch_bit(*(const enum input_arch *)arch) ? 0 : -1;
}

static bool refuse_arch(const struct field *field, unsigned arches, const char *wanted,
                        struct error *err)
{
	BUFFER_LOCAL(names, 64);

	for (; arches; arches &= arches - 1)
		buffer_printf(&names, " %s", arch_label(arch_preferred(arches)));
	return error_set(err, ERROR_USAGE, "%s: no binary for -o arch=%s; the game has:%s",
	                 field->list.items[0]->name, wanted, buffer_cstring(&names));
}

static bool choose_arch(struct field *field, const char *wanted, struct choice *ret,
                        struct error *err)
{
	unsigned arches = 0;

	for (size_t i = 0; i < field->list.count; i++)
		arches |= entry_arches(field->list.items[i]);
	ret->arch = wanted ? arch_parse(span_of(wanted)) : arch_preferred(arches);
	if (!(arches & arch_bit(ret->arch))) {
		/* The reason that a binary cannot be read says more than its missing architecture.
		 */
		if (!content_is_executable(field->list.items[0]->content))
			return refuse_binary(field->list.items[0], err);
		return refuse_arch(field, arches, wanted, err);
	}
	ret->other_arches = arches & ~arch_bit(ret->arch) & ~arch_bit(INPUT_ARCH_UNKNOWN);
	field_narrow(field, score_has_arch, &ret->arch);
	return true;
}

static bool choose_among_equals(struct field *field, struct choice *ret, struct error *err)
{
	field_narrow(field, score_same_stem, ret->metadata);
	field_narrow(field, score_depth, ret->metadata);
	field_narrow(field, score_ease, NULL);

	/* Plug-ins of web and Switch builds look like the game, but are smaller. */
	const struct entry *first = field->list.items[0];
	for (size_t i = 1; first->content.kind == CONTENT_NATIVE && i < field->list.count; i++)
		if (field->list.items[i]->source.size != first->source.size)
			return field_refuse(field, "binaries", "name one with -o binary=", err);
	field_narrow(field, score_size, NULL);
	ret->binary = field->list.items[0];
	return true;
}

static bool choose_binary(struct catalog *catalog, const char *arch, const struct field *copies,
                          struct field *field, struct choice *ret, struct error *err)
{
	if (!field_gather(field, catalog, search_is_binary, err))
		return false;
	field_narrow(field, score_binary, ret->metadata);

	enum rank rank = field->list.count ? field->list.items[0]->rank : RANK_COMPANION;
	const struct entry *decoy =
		refusal_find_false_binary(catalog, ret->metadata, field->list.count);

	if (decoy &&
	    (rank == RANK_COMPANION || (decoy->rank == RANK_OPTION && rank != RANK_OPTION)))
		return refuse_binary(decoy, err);
	if (!field->list.count)
		return true;
	if (rank > RANK_ARGUMENT)
		field_narrow(field, score_nearness, copies);
	if (!choose_arch(field, arch, ret, err) || !choose_among_equals(field, ret, err) ||
	    !entry_locate(catalog, ret->binary, err))
		return false;
	return (!ret->binary->flaw && content_is_executable(ret->binary->content)) ||
	       refuse_binary(ret->binary, err);
}

static bool settle_metadata(struct catalog *catalog, const struct field *copies, struct choice *ret,
                            struct error *err)
{
	ret->metadata = copies->list.items[0];
	for (size_t i = 1; i < copies->list.count; i++)
		if (score_ease(copies->list.items[i], NULL) > score_ease(ret->metadata, NULL))
			ret->metadata = copies->list.items[i];
	return entry_locate(catalog, ret->metadata, err) &&
	       (is_usable_metadata(ret->metadata) || refuse_metadata(ret->metadata, err));
}

bool choice_make(struct catalog *catalog, const struct input_options *options, struct choice *ret,
                 struct error *err)
{
	struct field copies = { 0 }, binaries = { 0 };

	*ret = (struct choice){ .arch = INPUT_ARCH_UNKNOWN };
	bool ok = choose_metadata(catalog, options, &copies, err) &&
	          settle_metadata(catalog, &copies, ret, err) &&
	          (options->no_binary ||
	           choose_binary(catalog, options->arch, &copies, &binaries, ret, err));

	vector_deinit(&copies.list);
	vector_deinit(&binaries.list);
	return ok;
}
