#include "command/check.h"
#include "command/extract.h"
#include "command/options.h"
#include "command/print.h"
#include "config.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool run_action(struct options *options, const struct view *view, struct error *err)
{
	struct extract_options extract = { options->path, options->only, options->force,
		                           options->quiet };

	switch (options->action) {
	case ACTION_CAT:
		return print_file(view, options->path, STDOUT_FILENO, options->quiet, err);
	case ACTION_LS:
		return print_directory(view, options->path, STDOUT_FILENO, err);
	case ACTION_EXTRACT:
		return extract_tree(view, &extract, err);
	case ACTION_CHECK:
		return check_tree(view, STDOUT_FILENO, options->quiet, err);
	default:
		return error_set(err, ERROR_MOUNT, "cannot mount; try --extract");
	}
}

static void warn_of_no_binary(const struct game *game)
{
	struct error warning;

	error_format(&warning, ERROR_NO_GAME,
	             "%s: no binary found, so showing the metadata alone; give the binary too for "
	             "addresses, offsets and all types",
	             game->metadata_name);
	fprintf(stderr, "il2cppfs: warning: %s\n", warning.text);
}

static bool run_on_game(struct options *options, struct error *err)
{
	struct game *game;
	struct view view;

	if (!game_open(&options->game, &game, err))
		return false;
	if (!game->binary && !options->game.input.no_binary && !options->quiet)
		warn_of_no_binary(game);
	bool done = view_init(&view, game, options->stable) || error_no_memory(err);
	if (done) {
		done = run_action(options, &view, err);
		view_deinit(&view);
	}
	game_close(game);
	return done;
}

static bool run(struct options *options, struct error *err)
{
	switch (options->action) {
	case ACTION_HELP:
		fputs(options_help, stdout);
		return true;
	case ACTION_VERSION:
		puts("il2cppfs " IL2CPPFS_VERSION);
		return true;
	default:
		return run_on_game(options, err);
	}
}

int main(int argc, char **argv)
{
	struct options options;
	struct error err;

	/* A closed pipe and a limit on file size become errors of write(). */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	bool done = options_parse(argc, argv, &options, &err) && run(&options, &err);
	if (!done)
		fprintf(stderr, "il2cppfs: %s\n", err.text);
	options_deinit(&options);
	return done ? 0 : (int)err.kind;
}
