/* fs/ is the program. main() parses the command line, opens the game with the library in src/, and
 * hands a view of it to the mount (mount/) or to one of the other forms (command/). Both serve the
 * nodes of tree/. */
#include "base/threads/attempt.h"
#include "code/cpu/lift.h"
#include "command/check.h"
#include "command/extract.h"
#include "command/options.h"
#include "command/output.h"
#include "command/print.h"
#include "command/symbolicate.h"
#include "config.h"
#include "mount/mount.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool run_action(const struct options *options, struct mount *mount, const struct view *view,
                       struct error *err)
{
	struct extract_options extract = { options->path, options->only.items, options->only.count,
		                           options->force, options->quiet };

	switch (options->action) {
	case ACTION_CAT:
		return print_file(view, options->path, STDOUT_FILENO, options->quiet, err);
	case ACTION_LS:
		return print_directory(view, options->path, STDOUT_FILENO, err);
	case ACTION_EXTRACT:
		return extract_tree(view, &extract, err);
	case ACTION_CHECK:
		return check_tree(view, STDOUT_FILENO, options->quiet, err);
	case ACTION_SYMBOLICATE:
		return symbolicate_log(view, options->force, options->quiet, err);
	default:
		return mount_serve(mount, view, err);
	}
}

static void warn_of_no_binary(const struct game *game)
{
	struct error warning;

	error_format(&warning, ERROR_NO_GAME,
	             "%s: no binary found, so showing the metadata alone; give the binary too for "
	             "addresses, offsets, all types and dll/",
	             game->metadata_name);
	fprintf(stderr, "il2cppfs: warning: %s\n", warning.text);
}

/* Warns on stderr, because refs.tsv has no place to say why it is empty. */
static void warn_of_unread_code(const struct binary *binary)
{
	if (lift_unsupported_reason(binary))
		fprintf(stderr,
		        "il2cppfs: warning: index/refs.tsv is empty and no calls are shown: %s\n",
		        lift_unsupported_reason(binary));
}

static bool run_on_game(const struct options *options, struct mount *mount, struct error *err)
{
	struct game *game;
	struct view view;

	if (!game_open(&options->game, &game, err))
		return false;
	if (!game->binary && !options->game.input.no_binary && !options->quiet)
		warn_of_no_binary(game);
	if (game->binary && !options->quiet)
		warn_of_unread_code(game->binary);
	bool done = view_init(&view, game, options->stable) || error_no_memory(err);
	if (done) {
		/* A failed allocation that opening survived must not spoil the files. */
		attempt_begin();
		done = run_action(options, mount, &view, err);
		view_deinit(&view);
	}
	game_close(game);
	return done;
}

static bool finish_printing(struct error *err)
{
	return output_finish(&(struct output){ .code = fflush(stdout) == 0 ? 0 : errno }, err);
}

static const char *first_input(const struct input_options *input)
{
	if (input->path_count)
		return input->paths[0];
	return input->metadata ? input->metadata : input->binary;
}

static bool run(const struct options *options, struct error *err)
{
	struct mount mount = { 0 };

	if (options->action == ACTION_HELP) {
		fputs(options_help, stdout);
		adapter_print_help();
		return finish_printing(err);
	}
	if (options->action == ACTION_VERSION) {
		puts("il2cppfs " IL2CPPFS_VERSION);
		adapter_print_version();
		return finish_printing(err);
	}
	bool done =
		(options->action != ACTION_MOUNT ||
	         mount_prepare(&mount, &options->mount, first_input(&options->game.input), err)) &&
		run_on_game(options, &mount, err);
	mount_deinit(&mount);
	return done;
}

/* Opens /dev/null for each closed standard stream. Otherwise the first files to be opened would get
 * their descriptors. */
static void occupy_closed_streams(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDONLY)) >= 0 && fd <= STDERR_FILENO)
		continue;
	if (fd >= 0)
		close(fd);
}

int main(int argc, char **argv)
{
	struct options options;
	struct error err;

	occupy_closed_streams();
	/* A closed pipe and a limit on file size become errors of write(). */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	bool done = options_parse(argc, argv, &options, &err) && run(&options, &err);
	if (!done)
		fprintf(stderr, "il2cppfs: %s\n", err.text);
	options_deinit(&options);
	return done ? 0 : (int)err.kind;
}
