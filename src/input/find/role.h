/* The role that a file's name suggests, by the conventions of Unity and the app stores. A name only
 * says where to look first, and the content decides. */
#pragma once

#include "base/span.h"

enum role {
	ROLE_NONE,
	ROLE_METADATA,
	ROLE_WEB_PACK,
	ROLE_BINARY,
	ROLE_MAYBE_BINARY, /* a name that other files have too */
	ROLE_ASM_JS,
	ROLE_ENGINE,
	ROLE_MONO,
	ROLE_PACKAGE,
	ROLE_ZIP,
	ROLE_RELEASE,
	ROLE_RESOURCES,
	ROLE_SYMBOLS,
	ROLE_BURST_MANIFEST,
	ROLE_BURST_LIBRARY,
	ROLE_FOLDER, /* one that could not be listed */
};

enum role role_of_file(struct span name);

/* A file that adds to a game, which also works without it. */
static inline bool role_is_extra(enum role role)
{
	return role >= ROLE_RELEASE && role <= ROLE_BURST_LIBRARY;
}

/* A file or folder to skip: one that archivers leave behind, or that cannot hold the game's
 * code. */
bool role_is_litter(struct span name);
/* A folder that some platform has between a game's top and its files. */
bool role_is_layout_folder(struct span name);
/* The folder or APK that a file's layout starts in. */
struct span role_game_folder(struct span path);
/* Whether the name is that of a WebAssembly module. Many such files are not games. */
bool role_is_module(struct span name);
/* Whether the name is that of a split APK, and of one that probably holds the metadata or the
 * binary. */
bool role_is_split(struct span name);
bool role_is_main_split(struct span name);
