#include "input/container/region.h"

enum {
	PAGE = 4096,
	OLDEST_VERSION = 16,
	ABSURD_VERSION = 1000,
	SMALLEST_HEADER = 128,
	ZIP_END_SIZE = 22,
};

/* The offset of embedded metadata, or 0. The code that checks the magic number contains it too, so
 * a plausible version and header size must follow it. */
static size_t find_metadata(struct span bytes)
{
	for (size_t at = 1;; at++) {
		size_t found = span_find(span_from(bytes, at), span_of("\xaf\x1b\xb1\xfa"));

		if (found == SIZE_MAX)
			return 0;
		at += found;
		uint64_t version = span_uint(bytes, at + 4, 4),
			 header = span_uint(bytes, at + 8, 4);

		if (version >= OLDEST_VERSION && version < ABSURD_VERSION &&
		    header >= SMALLEST_HEADER && header < PAGE)
			return at;
	}
}

/* The offset of an embedded executable, or 0. In a memory dump it starts on a page boundary, and a
 * wrapper's header is assumed to be shorter than a page. */
static size_t find_binary(struct span bytes)
{
	for (size_t at = 1; at < bytes.size; at += at < PAGE ? 1 : PAGE) {
		struct sniffed content =
			sniff_content(span_first(span_from(bytes, at), SNIFF_SIZE));

		if (content.arches & ~arch_bit(INPUT_ARCH_UNKNOWN))
			return at;
	}
	return 0;
}

static const char *installer_name(struct span bytes)
{
	static const struct {
		const char *mark, *name;
	} installers[] = {
		{ "\xef\xbe\xad\xdeNullsoftInst", "an NSIS installer" },
		{ "Inno Setup Setup Data", "an Inno Setup installer" },
		{ "7z\xbc\xaf\x27\x1c", "a self-extracting 7z archive" },
		{ "Rar!\x1a\x07", "a self-extracting RAR archive" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(installers); i++)
		if (span_find(bytes, span_of(installers[i].mark)) != SIZE_MAX)
			return installers[i].name;
	return NULL;
}

static bool explain_bytes(const struct entry *entry, struct span bytes, enum region_target target,
                          struct error *err)
{
	bool wants_metadata = target == REGION_METADATA;
	size_t start = wants_metadata ? find_metadata(bytes) : find_binary(bytes);

	if (entry->role == ROLE_NONE && bytes.size > ZIP_END_SIZE &&
	    span_starts_with(span_from(bytes, bytes.size - ZIP_END_SIZE), "PK\5\6")) {
		error_format(
			err, ERROR_NO_GAME,
			"a ZIP archive behind other bytes, as in an installer; unzip it first");
		return true;
	}
	if (start) {
		error_format(
			err, ERROR_NO_GAME,
			"%s starts at offset 0x%zx, not at the start of the file; cut it out with "
			"tail -c +%zu and name the result",
			wants_metadata ? "IL2CPP metadata" : "a binary", start, start + 1);
		return true;
	}
	bool is_program = entry->content.kind == CONTENT_NATIVE && entry->role == ROLE_NONE &&
	                  entry->match != MATCH_LAUNCHER;
	/* A game may link a library that reads such archives and so contain their signatures. A
	 * program that mentions il2cpp is therefore not taken for an installer. */
	bool may_install = is_program && span_find(bytes, span_of("il2cpp")) == SIZE_MAX;
	const char *installer = may_install ? installer_name(bytes) : NULL;

	if (installer)
		error_format(err, ERROR_NO_GAME, "%s; unpack or install it first", installer);
	return installer;
}

bool region_explain(const struct entry *entry, enum region_target target, struct error *err)
{
	struct source source = entry->source;
	struct mapping *mapping = NULL;
	struct blob blob = { 0 };
	struct error ignored;

	if (entry->flaw || (!entry->located && entry->container))
		return false;
	if (!entry->located) {
		if (!mapping_create(entry->name, &mapping, &ignored))
			return false;
		source.mapping = mapping;
		source.packed = mapping_bytes(mapping);
		source.size = source.packed.size;
	}
	bool found = source_load(&source, &blob, &ignored) &&
	             explain_bytes(entry, blob.bytes, target, err);

	blob_deinit(&blob);
	mapping_release(mapping);
	return found;
}
