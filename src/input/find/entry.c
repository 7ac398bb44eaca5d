#include "input/find/entry.h"

#include "base/limits.h"
#include "input/identify/wasm_sections.h"
#include "input/path.h"

#include <unistd.h>

enum {
	/* Enough Brotli data to hold its code tables and the first bytes of the content. */
	WRAPPED_HEAD_SIZE = 64 << 10,
	/* Unpacking even a few bytes of Brotli can allocate 16 MiB, so only this many files are
	 * tried. */
	BROTLI_TRY_LIMIT = 128,
	/* No launcher or Burst library is this large, so a larger executable that the user named is
	 * taken for the game without being read. */
	DECOY_SIZE_LIMIT = 16 << 20,
	/* Unity can name each file of a web build by its MD5 sum. */
	HASH_NAME_SIZE = 32,
};

bool entry_keep_flaw(struct catalog *catalog, struct entry *entry, struct error *err)
{
	if (err->kind == ERROR_LIMIT && entry->rank != RANK_COMPANION)
		return error_prefix(err, "%s", entry->name);
	struct error *flaw = arena_alloc(&catalog->arena, sizeof(*flaw));
	if (!flaw)
		return error_no_memory(err);
	*flaw = *err;
	entry->flaw = flaw;
	return true;
}

bool entry_locate(struct catalog *catalog, struct entry *entry, struct error *err)
{
	struct source *source = &entry->source;
	const struct entry *container = entry->container;

	if (entry->located || entry->flaw)
		return true;
	entry->located = true;
	if (container) {
		source->mapping = container->unpacked.pages ? NULL : container->source.mapping;
		return archive_locate(container->archive, entry->index, source, err) ||
		       entry_keep_flaw(catalog, entry, err);
	}
	if (!mapping_create(entry->name, &source->mapping, err))
		return entry_keep_flaw(catalog, entry, err);
	source->packed = mapping_bytes(source->mapping);
	source->size = source->packed.size;
	catalog->mapped_size += source->size;
	return true;
}

/* Most files on disk are only glanced at, which is cheaper than mapping them. */
static bool read_head(const struct entry *entry, uint8_t *out, size_t size, struct span *ret,
                      uint64_t *ret_file_size, struct error *err)
{
	struct stat status;
	int fd;

	if (entry->located) {
		*ret = stream_peek(entry->source.method, entry->source.packed, out, size);
		*ret_file_size = entry->source.size;
		return ret->size == MINIMUM(size, entry->source.size) || ret->size >= SNIFF_SIZE ||
		       error_set(err, ERROR_DAMAGED,
		                 "damaged: it does not unpack to its stated size");
	}
	if (!mapping_open_file(entry->name, &fd, &status, err))
		return false;
	ssize_t got = pread(fd, out, size, 0);
	close(fd);
	*ret = (struct span){ out, got < 0 ? 0 : (size_t)got };
	*ret_file_size = (uint64_t)status.st_size;
	return got >= 0 || error_set(err, ERROR_UNREADABLE, "cannot be read");
}

struct span entry_head(const struct entry *entry, uint8_t *out, size_t size)
{
	struct span head;
	struct error ignored;
	uint64_t file_size;

	if (!entry->identified || entry->flaw ||
	    !read_head(entry, out, size, &head, &file_size, &ignored))
		return SPAN_EMPTY;
	return head;
}

/* A web server may compress a file that is already compressed. */
static const struct format second_brotli = { "it has one more layer of Brotli; decompress it first",
	                                     ERROR_NO_GAME, false };

static bool has_brotli_mark(struct span head)
{
	return span_find(span_first(head, 64), span_of("Compressed Content (brotli)")) != SIZE_MAX;
}

/* Whether the file has Unity's Brotli comment, or is named *.br. The name alone is believed only if
 * the content is neither text nor a known format. */
static bool claims_brotli(const struct entry *entry, struct span head)
{
	return has_brotli_mark(head) ||
	       (path_matches(entry->path, "*.br") && entry->content.kind == CONTENT_UNKNOWN &&
	        !entry->content.is_text);
}

/* Brotli has no magic number: a file is Brotli if it unpacks to something known. */
static bool identify_wrapped(struct catalog *catalog, struct entry *entry, struct span head,
                             struct error *err)
{
	uint8_t packed[WRAPPED_HEAD_SIZE], unpacked[SNIFF_SIZE];
	bool is_gzip = span_starts_with(head, "\x1f\x8b");
	bool is_certain = is_gzip || claims_brotli(entry, head);
	enum codec codec = is_gzip ? CODEC_GZIP : CODEC_BROTLI;

	if (!codec_require(codec, err))
		return !is_certain;
	if (!is_gzip && entry->rank > RANK_ARGUMENT &&
	    ++catalog->brotli_tries[is_certain] > BROTLI_TRY_LIMIT)
		return true;
	struct stream stream = stream_of(codec, head);
	bool whole = stream_read(&stream, unpacked, sizeof(unpacked), err);

	if (!whole && stream.consumed == SNIFF_SIZE) {
		stream_deinit(&stream);
		stream = stream_of(codec, entry_head(entry, packed, sizeof(packed)));
		whole = stream_read(&stream, unpacked, sizeof(unpacked), err);
	}
	stream_deinit(&stream);
	struct sniffed content = sniff_content((struct span){ unpacked, stream.produced });

	if (content.kind == CONTENT_UNKNOWN &&
	    has_brotli_mark((struct span){ unpacked, stream.produced }))
		content = (struct sniffed){ CONTENT_FOREIGN, .format = &second_brotli };
	if (content.kind > CONTENT_STUB || (is_certain && whole)) {
		entry->content = content;
		entry->source.wrapper = codec;
		return true;
	}
	return !is_certain;
}

/* Whether to try unpacking the file. formats.c lists gzip as a foreign format, and Brotli data can
 * match a short signature by chance. */
static bool may_be_wrapped(struct sniffed content)
{
	return content.kind == CONTENT_UNKNOWN ||
	       (content.kind == CONTENT_FOREIGN && !content.format->may_hold_game);
}

bool entry_identify(struct catalog *catalog, struct entry *entry, struct error *err)
{
	uint8_t storage[SNIFF_SIZE];
	struct span head;

	if (entry->identified)
		return true;
	entry->identified = true;
	if (entry->container && !entry_locate(catalog, entry, err))
		return false;
	if (entry->flaw)
		return true;
	if (!read_head(entry, storage, sizeof(storage), &head, &entry->source.size, err))
		return entry_keep_flaw(catalog, entry, err);
	entry->content = sniff_content(head);
	if (may_be_wrapped(entry->content) && !identify_wrapped(catalog, entry, head, err))
		return entry_keep_flaw(catalog, entry, err);
	if (entry->content.kind == CONTENT_UNKNOWN && format_of_name(entry->path))
		entry->content =
			(struct sniffed){ CONTENT_FOREIGN, .format = format_of_name(entry->path) };
	if ((entry->role == ROLE_METADATA && content_is_executable(entry->content)) ||
	    (entry->role == ROLE_BINARY && entry->content.kind == CONTENT_METADATA))
		entry->role = ROLE_NONE; /* content outranks the name */
	return true;
}

unsigned entry_arches(const struct entry *entry)
{
	if (entry->content.arches)
		return entry->content.arches;
	return arch_bit(arch_parse(path_base(path_parent(entry->path))));
}

bool entry_spend(struct catalog *catalog, struct entry *entry, uint64_t size, struct error *err)
{
	catalog->spent_size += MINIMUM(size, LIMIT_INPUT_SIZE + 1);
	return codec_allow_size(catalog->mapped_size, catalog->spent_size, err) ||
	       entry_keep_flaw(catalog, entry, err);
}

static bool has_text(struct span bytes, const char *text)
{
	return span_find(bytes, span_of(text)) != SIZE_MAX;
}

static bool looks_like_game(struct span bytes)
{
	/* The runtime opens global-metadata.dat by name, and from Unity 2019 on the binary names
	 * the module mscorlib.dll. */
	if (!has_text(bytes, "global-metadata.dat") && !has_text(bytes, "mscorlib.dll"))
		return false;
	/* A program that names the binaries of two platforms is a tool like this one, not a
	 * game. */
	return !has_text(bytes, "libil2cpp.so") || !has_text(bytes, "GameAssembly.dll");
}

/* The game's module is known by the strings in its data. A module without data may still be the
 * game's: a split build keeps all data in one module, and older builds keep it in a .mem file. */
static void judge_module(struct entry *entry, struct span bytes)
{
	struct wasm_sections parts;

	if (!wasm_sections_split(bytes, &parts))
		return;
	if (looks_like_game(parts.data))
		entry->match = MATCH_GAME;
	else if (entry->rank <= RANK_ARGUMENT || (parts.has_table && !parts.data.size))
		entry->match = MATCH_POSSIBLE;
	else
		entry->match = MATCH_UNRELATED;
}

static void judge_bytes(struct entry *entry, struct span bytes)
{
	if (entry->content.kind == CONTENT_WASM)
		judge_module(entry, bytes);
	else if (looks_like_game(bytes))
		entry->match = MATCH_GAME;
	else if (has_text(bytes, "burst.initialize"))
		entry->match = MATCH_UNRELATED, entry->role = ROLE_BURST_LIBRARY;
	else if (has_text(bytes, "UnityPlayer.") || has_text(bytes, "UnityFramework.framework"))
		entry->match = MATCH_LAUNCHER;
}

static bool judge_by_reading(struct catalog *catalog, struct entry *entry, struct error *err)
{
	struct blob blob = { 0 };
	bool was_located = entry->located;

	if (!entry_locate(catalog, entry, err) || !entry_spend(catalog, entry, 0, err))
		return false;
	if (entry->flaw)
		return true;
	bool ok = source_load(&entry->source, &blob, err);

	if (ok)
		judge_bytes(entry, blob.bytes);
	ok = ok ? entry_spend(catalog, entry, blob.capacity, err)
	        : entry_keep_flaw(catalog, entry, err);
	blob_deinit(&blob);
	if (!was_located) { /* a folder can hold more libraries than a process can keep open */
		mapping_release(entry->source.mapping);
		entry->source.mapping = NULL;
		entry->located = false;
	}
	return ok;
}

/* Whether names alone show that this module is the game's: it is the only one, and it was named by
 * the user or matches a data pack. Reading it would cost as much as opening the game. */
static bool is_vouched_for(const struct catalog *catalog, const struct entry *module)
{
	struct span stem = path_stem(module->path);
	const struct entry *entry;

	if (catalog->module_count > 1 || !role_is_module(path_base(module->path)))
		return false;
	if (module->rank <= RANK_ARGUMENT)
		return true;
	CATALOG_EACH (entry, catalog) {
		struct span other = path_stem(entry->path);
		bool are_hashes = stem.size == HASH_NAME_SIZE && other.size == HASH_NAME_SIZE;

		if (entry->role == ROLE_WEB_PACK && (are_hashes || span_equal(stem, other)))
			return true;
	}
	return false;
}

bool entry_judge(struct catalog *catalog, struct entry *entry, struct error *err)
{
	bool was_named = entry->rank <= RANK_ARGUMENT;

	if (entry->judged || !entry->identified)
		return true;
	entry->judged = true;
	if (entry->role == ROLE_BINARY) {
		entry->match = MATCH_GAME;
		return entry->content.kind != CONTENT_WASM || is_vouched_for(catalog, entry) ||
		       judge_by_reading(catalog, entry, err);
	}
	if (entry->flaw || !content_is_executable(entry->content) || entry->role == ROLE_ENGINE ||
	    entry->role == ROLE_MONO || entry->role == ROLE_BURST_LIBRARY)
		return true;
	if (entry->content.kind == CONTENT_WASM) {
		entry->match = MATCH_POSSIBLE;
		return judge_by_reading(catalog, entry, err);
	}
	if (entry->content.kind == CONTENT_NSO) { /* compressed: there is no text to find */
		entry->match = entry->role == ROLE_MAYBE_BINARY ? MATCH_GAME : MATCH_POSSIBLE;
		return true;
	}
	if (was_named)
		entry->match = entry->source.size > DECOY_SIZE_LIMIT ? MATCH_GAME : MATCH_POSSIBLE;
	return entry->match == MATCH_GAME || judge_by_reading(catalog, entry, err);
}
