#include "input/choose/refusal.h"

#include "input/container/parts.h"
#include "input/container/region.h"
#include "input/find/search.h"
#include "input/path.h"

/* False, with the error set, if the content is wrong for any part of a game. */
static bool check_content(struct sniffed content, struct error *err)
{
	switch (content.kind) {
	case CONTENT_EMPTY:
		return error_set(err, ERROR_DAMAGED, "the file is empty");
	case CONTENT_STUB:
		return error_set(err, ERROR_DAMAGED, "cut short: the file has under 8 bytes");
	case CONTENT_LFS_POINTER:
		return error_set(
			err, ERROR_NO_GAME,
			"a Git LFS pointer, not the file itself; fetch it with git lfs pull");
	case CONTENT_WEB_PAGE:
		return error_set(err, ERROR_NO_GAME, "a web page, not a file of the game");
	case CONTENT_FOREIGN:
		return error_set(err, content.format->error, "%s", content.format->text);
	default:
		return true;
	}
}

static bool refuse_blank(struct error *err)
{
	return error_set(err, ERROR_DAMAGED,
	                 "it starts with zeros, as an unfinished download or a wiped header does");
}

static bool check_entry(const struct entry *entry, struct error *err)
{
	if (entry->flaw)
		*err = *entry->flaw;
	return !entry->flaw && check_content(entry->content, err);
}

bool refuse_metadata_bytes(struct sniffed content, struct error *err)
{
	if (!check_content(content, err))
		return false;
	if (content.kind != CONTENT_UNKNOWN)
		return error_set(err, ERROR_NO_GAME, "%s, not IL2CPP metadata",
		                 content.kind >= CONTENT_MANAGED ? "an executable"
		                                                 : "another kind of file");
	if (content.is_blank)
		return refuse_blank(err);
	if (content.is_text)
		return error_set(err, ERROR_NO_GAME, "a text file, not IL2CPP metadata");
	return error_set(
		err, ERROR_PROTECTED, "%s; use a copy taken from the running game's memory",
		content.is_scrambled
			? "encrypted: it has scrambled bytes in place of the magic number "
			  "and header that all IL2CPP metadata has"
			: "it lacks the magic number that all IL2CPP metadata has, so it is "
			  "in a studio's own format or is another file");
}

/* For a file whose first bytes match no format: sets the error and returns true if it is a numbered
 * part, or holds a game's file further in. */
static bool explain_unknown(const struct catalog *catalog, const struct entry *entry,
                            enum region_target first, struct error *err)
{
	enum region_target second = first == REGION_BINARY ? REGION_METADATA : REGION_BINARY;

	if (entry->content.kind != CONTENT_UNKNOWN || entry->flaw)
		return false;
	if (parts_include(catalog, entry))
		return !parts_refuse(err);
	return region_explain(entry, first, err) || region_explain(entry, second, err);
}

static void explain_metadata(const struct catalog *catalog, const struct entry *entry,
                             struct error *err)
{
	if (check_entry(entry, err) && !explain_unknown(catalog, entry, REGION_METADATA, err))
		refuse_metadata_bytes(entry->content, err);
	if (err->kind == ERROR_DAMAGED && parts_include(catalog, entry))
		parts_refuse(err);
}

bool refuse_metadata(const struct catalog *catalog, const struct entry *entry, struct error *err)
{
	explain_metadata(catalog, entry, err);
	return error_prefix(err, "%s", entry->name);
}

bool refuse_with_nobinary(struct error *err)
{
	return error_suggest(err, "-o nobinary uses the metadata alone");
}

/* What a file is, when it is easily taken for the game's binary; else NULL. */
static const char *decoy_description(const struct entry *entry)
{
	if (entry->content.kind == CONTENT_MANAGED)
		return "a managed .NET assembly";
	if (!content_is_executable(entry->content))
		return NULL;
	if (entry->match == MATCH_LAUNCHER)
		return "the game's launcher";
	if (entry->role == ROLE_ENGINE || entry->role == ROLE_MONO)
		return "a library of the Unity engine";
	return NULL;
}

#define BINARY_NAMES "GameAssembly.dll, libil2cpp.so, UnityFramework or a .wasm file"
#define HEADERS "ELF, PE, Mach-O, NSO or WebAssembly header"

/* The first part of a cut binary has an executable header, but may lack the strings that mark it as
 * a game's, so its name has to tell. */
static bool is_named_as_part_of_binary(const struct entry *entry)
{
	return content_is_executable(entry->content) &&
	       role_of_file(parts_whole_name(path_base(entry->path))) == ROLE_BINARY;
}

static void explain_binary(const struct catalog *catalog, const struct entry *entry,
                           struct error *err)
{
	if (entry->role == ROLE_ASM_JS)
		error_format(err, ERROR_NO_GAME,
		             "an asm.js build, whose code is JavaScript, not a binary");
	else if (is_named_as_part_of_binary(entry) && parts_include(catalog, entry))
		parts_refuse(err);
	else if (!check_entry(entry, err) || explain_unknown(catalog, entry, REGION_BINARY, err))
		return;
	else if (decoy_description(entry))
		error_format(err, ERROR_MISMATCH,
		             "%s, not the game's binary, which is " BINARY_NAMES,
		             decoy_description(entry));
	else if (entry->role == ROLE_BINARY && entry->content.is_blank)
		refuse_blank(err);
	else if (entry->role == ROLE_BINARY && entry->content.is_text)
		error_format(err, ERROR_NO_GAME, "a text file, not the game's binary");
	else if (entry->role == ROLE_BINARY && entry->content.is_scrambled)
		error_format(err, ERROR_PROTECTED,
		             "encrypted or packed: it has scrambled bytes in place of an " HEADERS);
	else if (entry->role == ROLE_BINARY && entry->content.kind == CONTENT_UNKNOWN)
		error_format(err, ERROR_NO_GAME, "in no known format: it has no " HEADERS);
	else
		error_format(err, ERROR_NO_GAME, "not the game's binary, which is " BINARY_NAMES);
}

bool refuse_binary(const struct catalog *catalog, const struct entry *entry, struct error *err)
{
	explain_binary(catalog, entry, err);
	if (err->kind == ERROR_DAMAGED && parts_include(catalog, entry))
		parts_refuse(err);
	error_format_prefix(err, "%s", entry->name);
	return refuse_with_nobinary(err);
}

static bool is_unusable(const struct entry *entry)
{
	struct error ignored;

	return !check_entry(entry, &ignored);
}

/* Whether the user named this file although it is no part of a game. */
static bool is_stray(const struct entry *entry)
{
	return entry->rank <= RANK_ARGUMENT && !search_is_metadata(entry) &&
	       !search_is_binary(entry) && !entry->archive &&
	       entry->content.kind != CONTENT_BURST_MANIFEST && !role_is_extra(entry->role);
}

static bool is_broken_package(const struct entry *entry)
{
	return (entry->role == ROLE_PACKAGE || entry->role == ROLE_ZIP ||
	        entry->content.kind == CONTENT_ZIP) &&
	       entry->identified && is_unusable(entry);
}

const struct entry *refusal_find_false_binary(const struct catalog *catalog,
                                              const struct entry *metadata, bool found_nearby)
{
	const struct entry *entry, *part = NULL;

	CATALOG_EACH (entry, catalog) {
		/* A stray file is not blamed if the metadata was found beside it: the user may have
		 * named the launcher to show where the game is. */
		if (is_stray(entry) &&
		    (metadata->rank != RANK_COMPANION || entry->rank == RANK_OPTION))
			return entry;
		if (!found_nearby && (entry->role == ROLE_ASM_JS ||
		                      (is_broken_package(entry) && entry->role == ROLE_PACKAGE)))
			return entry;
		if (!found_nearby && !part && is_named_as_part_of_binary(entry))
			part = entry;
	}
	/* Only the first such file is tested, because each test reads the whole catalog. */
	return part && parts_include(catalog, part) ? part : NULL;
}

/* Possible reasons for finding no metadata, the most telling last. */
enum clue {
	CLUE_NONE,
	CLUE_STRAY,
	CLUE_UNOPENED, /* a folder, or a file of another format that may hold a game */
	CLUE_ASM_JS,
	CLUE_BINARY_ALONE,
	CLUE_UNUSABLE_BINARY, /* weak, because any .wasm file has a binary's name */
	CLUE_MONO,
	CLUE_GAME_BINARY_ALONE,
	CLUE_UNUSABLE,
	CLUE_FALSE_METADATA,
};

static enum clue clue_of(const struct entry *entry)
{
	bool was_named = entry->rank <= RANK_ARGUMENT;

	if (was_named && entry->content.kind == CONTENT_UNKNOWN &&
	    path_matches(path_stem(entry->path), "*metadata", "global-metadata*"))
		return CLUE_FALSE_METADATA;
	if (entry->role == ROLE_FOLDER)
		return role_is_layout_folder(path_base(entry->path)) ? CLUE_UNUSABLE
		                                                     : CLUE_UNOPENED;
	if (entry->content.kind == CONTENT_FOREIGN && role_is_extra(entry->role))
		return CLUE_NONE;
	if (!was_named && entry->content.kind == CONTENT_FOREIGN &&
	    entry->content.format->may_hold_game)
		return CLUE_UNOPENED;
	if (is_broken_package(entry) ||
	    ((was_named || entry->role == ROLE_WEB_PACK) && is_unusable(entry)))
		return CLUE_UNUSABLE;
	if (entry->role == ROLE_BINARY && is_unusable(entry))
		return CLUE_UNUSABLE_BINARY;
	if (search_is_binary(entry))
		return entry->match == MATCH_GAME && entry->role == ROLE_BINARY
		               ? CLUE_GAME_BINARY_ALONE
		               : CLUE_BINARY_ALONE;
	if (entry->role == ROLE_MONO || (was_named && entry->content.kind == CONTENT_MANAGED))
		return CLUE_MONO;
	if (entry->role == ROLE_ASM_JS)
		return CLUE_ASM_JS;
	return is_stray(entry) ? CLUE_STRAY : CLUE_NONE;
}

static void explain_clue(const struct catalog *catalog, enum clue clue, const struct entry *entry,
                         struct error *err)
{
	switch (clue) {
	case CLUE_FALSE_METADATA:
	case CLUE_UNUSABLE:
	case CLUE_UNUSABLE_BINARY:
	case CLUE_UNOPENED:
		explain_metadata(catalog, entry, err);
		break;
	case CLUE_MONO:
		error_format(
			err, ERROR_NO_GAME,
			"part of a Mono build, not IL2CPP; any .NET tool, such as ILSpy, opens "
			"the DLLs in its Managed folder");
		break;
	case CLUE_GAME_BINARY_ALONE:
	case CLUE_BINARY_ALONE:
		if (region_explain(entry, REGION_METADATA, err))
			break;
		error_format(
			err, ERROR_NO_GAME,
			"a binary with no %s near it; name that file too, or take it from memory "
			"if the game embeds or hides it",
			entry->content.kind == CONTENT_WASM ? ".data pack or global-metadata.dat"
							    : "global-metadata.dat");
		break;
	case CLUE_ASM_JS:
		explain_binary(catalog, entry, err);
		break;
	default:
		if (explain_unknown(catalog, entry, REGION_METADATA, err))
			break;
		error_format(err, ERROR_NO_GAME, "%s; name the game's folder or package",
		             decoy_description(entry)
		                     ?: "not IL2CPP metadata, a binary or a package");
	}
}

bool refuse_catalog(const struct catalog *catalog, const char *input, struct error *err)
{
	const struct entry *entry, *culprit = NULL;
	enum clue best = CLUE_NONE;

	CATALOG_EACH (entry, catalog) {
		enum clue clue = clue_of(entry);

		if (clue > best) {
			best = clue;
			culprit = entry;
		}
	}
	if (!culprit)
		return error_set(err, ERROR_NO_GAME,
		                 "%s: no IL2CPP game here: it holds no global-metadata.dat", input);
	explain_clue(catalog, best, culprit, err);
	return error_prefix(err, "%s", culprit->name);
}
