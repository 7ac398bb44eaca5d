#include "command/options.h"

#include "command/keys.h"

#include <getopt.h>
#include <unistd.h>

const char options_help[] =
	"usage: il2cppfs [OPTIONS] INPUT... MOUNTPOINT\n"
	"       il2cppfs [OPTIONS] --cat PATH INPUT...\n"
	"       il2cppfs [OPTIONS] --ls PATH INPUT...\n"
	"       il2cppfs [OPTIONS] --extract DIR [--only PATH]... [--force] INPUT...\n"
	"       il2cppfs [OPTIONS] --check INPUT...\n"
	"       il2cppfs [OPTIONS] --symbolicate [--force] INPUT... < LOG\n"
	"\n"
	"Shows a Unity IL2CPP game as a read-only tree of text files. An INPUT is a game\n"
	"folder, a package, a binary or a metadata file. Unmount with fusermount3 -u.\n"
	"\n"
	"Examples:\n"
	"    il2cppfs game.apk mnt && grep -ri score mnt/images/Assembly-CSharp.dll\n"
	"    il2cppfs --cat export/dump.cs game.apk > dump.cs\n"
	"\n"
	"The tree:\n"
	"    info                   the inputs, versions and counts\n"
	"    images/IMAGE/TYPE/     a small file for each method, field and other member\n"
	"    literals/              a file for each string literal\n"
	"Its views, which grep -r and find enter only when you name them:\n"
	"    index/                 tables of types, members and references, for awk\n"
	"    source/                each type as C#, with the bodies of its methods\n"
	"    layout/                each type's field offsets and vtable\n"
	"    code/                  each method as C#, and its callers and disassembly\n"
	"    address/               what lies at an address, as in address/rva/1a2b4c\n"
	"    export/                Il2CppDumper's files, debug symbols and a C header\n"
	"    resources/             the assemblies' embedded resources\n"
	"    data/                  the bytes of static arrays\n"
	"    tables/                the raw tables of the metadata and the binary\n"
	"    xrefs/                 who calls, reads, writes or uses each member\n"
	"    lines/                 each image as one file, for grep, rg and fzf\n"
	"    dll/                   stub assemblies, for ILSpy, asset tools and compilers\n"
	"\n"
	"Options:\n"
	"    --cat PATH             print one file of the tree\n"
	"    --ls PATH              list one directory\n"
	"    --extract DIR          copy the tree, without its views, into DIR\n"
	"    --only PATH            copy only PATH, which may be a view; can be repeated\n"
	"    --force                replace files that are in DIR already\n"
	"    --check                render everything and report each damaged row\n"
	"    --symbolicate          name the frames of a crash log on standard input;\n"
	"                           with --force, even if it is of another build\n"
	"    -f                     stay in the foreground\n"
	"    -d   -o debug          print each FUSE request (implies -f)\n"
	"    -s                     answer requests on one thread\n"
	"    -q   -o quiet          no warnings and no progress\n"
	"    -h   --help            print this help\n"
	"    -V   --version         print the version\n"
	"    -o binary=FILE         name the binary outright\n"
	"    -o metadata=FILE       name the metadata outright\n"
	"    -o arch=NAME           choose among binaries (default: arm64, then x86_64)\n"
	"    -o nobinary            use the metadata alone\n"
	"    -o base=HEX            load address of a memory dump\n"
	"    -o version=N.N         metadata version, in place of the detected one\n"
	"    -o coderegistration=HEX\n"
	"    -o metadataregistration=HEX\n"
	"                           addresses, in place of the detected ones\n"
	"    -o stable              leave out all that shifts between builds, for diff -r\n"
	"    -o uid=N,gid=N,umask=OCTAL\n"
	"                           owner and permissions of the mounted files\n"
	"    -o max_threads=N       most threads that answer requests\n";

/* Values above every short option. A long option that picks an action is OPTION_ACTION plus the
 * action. */
enum {
	OPTION_ONLY = 256,
	OPTION_FORCE,
	OPTION_ACTION,
};

static const struct option long_options[] = {
	{ "cat", required_argument, NULL, OPTION_ACTION + ACTION_CAT },
	{ "ls", required_argument, NULL, OPTION_ACTION + ACTION_LS },
	{ "extract", required_argument, NULL, OPTION_ACTION + ACTION_EXTRACT },
	{ "check", no_argument, NULL, OPTION_ACTION + ACTION_CHECK },
	{ "symbolicate", no_argument, NULL, OPTION_ACTION + ACTION_SYMBOLICATE },
	{ "only", required_argument, NULL, OPTION_ONLY },
	{ "force", no_argument, NULL, OPTION_FORCE },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

/* `argument` is the one that getopt passed last. It is the bad option only if that is a long one,
 * so a short one is taken from optopt. */
static bool refuse_option(int option, const char *argument, struct error *err)
{
	const char *cause = option == ':' ? "needs an argument" : "unknown option";

	if (optopt > 0 && optopt < OPTION_ONLY && strncmp(argument, "--", 2) != 0)
		return error_set(err, ERROR_USAGE, "-%c: %s", optopt, cause);
	return error_set(err, ERROR_USAGE, "%s: %s", argument, cause);
}

static bool take_option(struct options *options, int option, struct error *err)
{
	switch (option) {
	case 'o':
		return keys_parse(options, optarg, err);
	case 'f':
		options->mount.foreground = true;
		return true;
	case 'd':
		options->mount.debug = true;
		return true;
	case 's':
		options->mount.max_threads = 1;
		return true;
	case 'q':
		options->quiet = true;
		return true;
	case OPTION_ONLY:
		return vector_push(&options->only, optarg) || error_no_memory(err);
	case OPTION_FORCE:
		options->force = true;
		return true;
	default:
		if (options->action != ACTION_MOUNT)
			return error_set(
				err, ERROR_USAGE,
				"give only one of --cat, --ls, --extract, --check and --symbolicate");
		options->action = option - OPTION_ACTION;
		options->path = optarg;
		return true;
	}
}

/* One word of a shell command, in quotes where it needs them. */
static void put_shell_word(struct buffer *out, const char *word)
{
	static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
				    "0123456789_./+,:@-";
	const char *quote = word[0] && word[strspn(word, plain)] == '\0' ? "" : "'";

	buffer_text(out, quote);
	for (const char *at = word; *at; at++) {
		if (*at == '\'')
			buffer_text(out, "'\\''");
		else
			buffer_char(out, *at);
	}
	buffer_text(out, quote);
}

/* A game alone is what a new user types first, so the answer is two commands to copy. */
static bool suggest_commands(const char *game, struct error *err)
{
	BUFFER_LOCAL(word, sizeof(err->text));

	put_shell_word(&word, game);
	const char *typed = buffer_cstring(&word);
	return error_set(err, ERROR_USAGE,
	                 "give a game and a mount point; to mount it, type: il2cppfs %s mnt; "
	                 "to look without mounting: il2cppfs --ls / %s",
	                 typed, typed);
}

static bool take_operands(struct options *options, char **operands, size_t count, struct error *err)
{
	struct input_options *input = &options->game.input;
	struct span others = buffer_since(&options->mount.others, 0);
	bool is_named = input->binary || input->metadata;

	if (options->only.count && options->action != ACTION_EXTRACT)
		return error_set(err, ERROR_USAGE, "--only: needs --extract");
	if (options->force && options->action != ACTION_EXTRACT &&
	    options->action != ACTION_SYMBOLICATE)
		return error_set(err, ERROR_USAGE, "--force: needs --extract or --symbolicate");
	if (options->action == ACTION_MOUNT) {
		if (count == 1 && !is_named)
			return suggest_commands(operands[0], err);
		if (count == 0)
			return error_set(err, ERROR_USAGE, "give a game and a mount point");
		options->mount.point = operands[--count];
		options->mount.quiet = options->quiet;
	} else if (others.size) {
		return error_set(err, ERROR_USAGE, "-o %.*s: unknown, or only for mounting",
		                 (int)others.size - 1, (const char *)others.data);
	} else if (count == 0 && !is_named) {
		return error_set(err, ERROR_USAGE, "give a game to read");
	}
	input->paths = (const char *const *)operands;
	input->path_count = count;
	return true;
}

static bool parse_arguments(int argc, char **argv, struct options *options, struct error *err)
{
	size_t operand_count = 0;

	/* With "-", getopt returns operands in order. Mount helpers put -o after them, which
	 * POSIXLY_CORRECT would otherwise break. */
	for (int option;
	     (option = getopt_long(argc, argv, "-:o:fdsqhV", long_options, NULL)) >= 0;) {
		if (option == 'h' || option == 'V') {
			options->action = option == 'h' ? ACTION_HELP : ACTION_VERSION;
			return true;
		}
		if (option == '?' || option == ':')
			return refuse_option(option, argv[optind - 1], err);
		if (option == 1)
			argv[1 + operand_count++] = optarg;
		else if (!take_option(options, option, err))
			return false;
	}
	while (optind < argc)
		argv[1 + operand_count++] = argv[optind++];
	return take_operands(options, argv + 1, operand_count, err);
}

bool options_parse(int argc, char **argv, struct options *ret, struct error *err)
{
	*ret = (struct options){ .mount = { .uid = getuid(), .gid = getgid() } };
	if (parse_arguments(argc, argv, ret, err))
		return true;
	return err->kind == ERROR_USAGE && error_suggest(err, "see il2cppfs --help");
}

void options_deinit(struct options *options)
{
	buffer_deinit(&options->mount.others);
	vector_deinit(&options->only);
	arena_deinit(&options->strings);
}
