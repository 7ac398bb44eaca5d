/* This folder is the command line and the forms that need no FUSE. options.c and keys.c parse the
 * arguments, and print.h, extract.h, check.h and symbolicate.h carry out the forms.
 * They write through output.h, within the limits of output_budget.h. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "game/game.h"
#include "mount/options.h"

enum action {
	ACTION_MOUNT,
	ACTION_CAT,
	ACTION_LS,
	ACTION_EXTRACT,
	ACTION_CHECK,
	ACTION_SYMBOLICATE,
	ACTION_HELP,
	ACTION_VERSION,
};

struct options {
	enum action action;
	const char *path; /* of --cat, --ls or --extract */
	VECTOR(const char *) only;
	bool force;
	bool quiet;
	bool stable;
	struct game_options game;
	struct mount_options mount;
	struct arena strings;
};

/* Borrows `argv`, and reorders it. Call options_deinit even after a failure. */
bool options_parse(int argc, char **argv, struct options *ret, struct error *err);
void options_deinit(struct options *options);

extern const char options_help[];
