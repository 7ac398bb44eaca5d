"""The command line, --cat, --ls and --check."""

import contextlib
import fcntl
import os
import pty
import re
import select
import shlex
import subprocess

import pytest

import fixture
import harness
from harness import cat, keys, lines, ls, run
from serving import PLAYER, error_line, large_game


@pytest.mark.parametrize("option", ["-h", "--help"])
def test_help(option):
    done = run(option)
    assert done.stdout.startswith("usage: il2cppfs ") and done.stderr == ""
    assert "-o allow_other" in done.stdout


def help_between(start, end):
    return lines(run("--help").stdout.partition(start)[2].partition(end)[0] + "\n")


def test_the_help_outlines_the_whole_root(sample):
    entries = [line for line in help_between("The tree:\n", "\n\n") if line.startswith(" ")]
    assert [line.split()[0].split("/")[0] for line in entries] == ls("/", sample)


def run_as_typed(line, folder):
    """Returns what it printed, and unmounts what it mounted on mnt."""
    harness.need_fuse()
    environment = {**os.environ, "PATH": f"{harness.PROGRAM.parent}:{os.environ['PATH']}"}
    try:
        return subprocess.run(["sh", "-c", line], cwd=folder, env=environment, check=True,
                              stdout=subprocess.PIPE, text=True, timeout=harness.TIMEOUT).stdout
    finally:
        if os.path.ismount(folder / "mnt"):
            harness.unmount(folder / "mnt")


def test_the_examples_of_the_help_work(tmp_path):
    game = fixture.sample_game()
    game.find("Game.Health").members.append(fixture.method("public void AddScore()"))
    (tmp_path / "game.apk").symlink_to(fixture.build(game, target="elf-arm64").folder)
    search, dump = help_between("Examples:\n", "\n\n")
    assert "AddScore.method:signature: public void AddScore()\n" in run_as_typed(search, tmp_path)
    run_as_typed(dump, tmp_path)
    assert "public void AddScore() { }" in (tmp_path / "dump.cs").read_text()


@pytest.mark.parametrize("name", ["game.apk", "My Game", "Tom's $5 game; v2"])
def test_a_game_alone_gets_commands_that_work(name, sample, tmp_path):
    (tmp_path / name).symlink_to(sample.folder)
    line = error_line(name, status=2, cwd=tmp_path)
    mounting, listing = re.search("type: (.*); to look without mounting: (.*); see", line).groups()
    assert shlex.split(mounting) == ["il2cppfs", name, "mnt"]
    assert lines(run_as_typed(f"{mounting} && ls mnt/images", tmp_path)) != []
    assert lines(run_as_typed(listing, tmp_path)) == ls("/", sample)


@pytest.mark.parametrize("option", ["-V", "--version"])
def test_version(option):
    assert re.fullmatch(r"il2cppfs [\d.]+\nFUSE library version 3\.\S+\n", run(option).stdout)


def test_the_man_page_has_every_option_and_exit_code():
    page = (harness.ROOT / "docs" / "il2cppfs.1").read_text().replace("\\-", "-")
    usage = run("--help").stdout
    options = re.findall(r"(?<= )--?[a-zA-Z]+", usage.partition("\nOptions:\n")[2])
    assert "--cat" in options
    assert {*options, *re.findall(r"(?:-o |,)([a-z_]+)", usage)} <= set(re.findall(r"[\w-]+", page))
    codes = re.findall(r"ERROR_\w+ = (\d+)", (harness.ROOT / "src/base/error.h").read_text())
    assert re.findall(r"^\.B (\d+)$", page, re.MULTILINE) == ["0", *codes]


@pytest.mark.parametrize("arguments, cause", [
    ("", "give a game and a mount point"),
    ("game", "give a game and a mount point"),
    ("--check", "give a game to read"),
    ("--cat", "--cat: needs an argument"),
    ("game mnt -o", "-o: needs an argument"),
    ("--frobnicate game mnt", "--frobnicate: unknown option"),
    ("-fZ game mnt", "-Z: unknown option"),
    ("--cat info --ls / game", "only one of"),
    ("--only index game mnt", "--only: needs --extract"),
    ("--force --check game", "--force: needs --extract"),
    ("--check -o stabel game", "-o stabel: unknown"),
    ("-o stabel game mnt", "stabel"),
    ("--check -o stable=1 game", "-o stable: takes no value"),
    ("--check -o binary game", "-o binary: needs a value"),
    ("--check -o base=0xg game", "-o base: needs a hexadecimal number"),
    ("-o uid=root game mnt", "-o uid: needs a decimal number"),
    ("-o umask=089 game mnt", "-o umask: needs an octal number"),
])
def test_usage_errors(arguments, cause, tmp_path):
    line = error_line(*arguments.split(), status=2, cwd=tmp_path)
    assert cause in line and "--help" in line
    assert not os.listdir(tmp_path)


def test_options_may_follow_the_inputs(sample):
    environment = {**os.environ, "POSIXLY_CORRECT": "1"}
    done = run(sample, "--cat", "info", "-o", "stable", env=environment)
    assert done.stdout == cat("info", "-ostable", sample)


def test_an_input_may_look_like_an_option(sample, tmp_path):
    (tmp_path / "-f").symlink_to(sample.folder)
    assert lines(run("--ls", "images", "--", "-f", cwd=tmp_path).stdout) == ls("images", sample)


def test_keys_name_both_files_and_escape_commas(sample, tmp_path):
    (tmp_path / "a,b").write_bytes(sample.binary)
    (tmp_path / "c\\d").write_bytes(sample.metadata)
    named = f"-obinary={tmp_path}/a\\,b,metadata={tmp_path}/c\\\\d"
    assert cat("index/methods.tsv", named) == cat("index/methods.tsv", sample)


def test_metadata_alone_warns_unless_that_was_asked_for(sample):
    warning = run("--ls", "images", sample.metadata_path).stderr
    assert len(lines(warning)) == 1 and "warning: " in warning and "no binary" in warning
    for option in ("-q", "--quiet", "-oquiet", "-onobinary"):
        assert run("--ls", "images", sample.metadata_path, option).stderr == ""
    assert run("--ls", "images", sample).stderr == ""
    assert "va" not in keys(f"{PLAYER}/TakeDamage.method", sample, "-onobinary")


def test_the_root(sample):
    assert ls("/", sample) == ls("", sample) == ls(".", sample) == [
        "info", "images", "literals", "index", "source", "layout", "code", "address", "export",
        "resources", "data", "tables", "xrefs", "lines", "dll"]


def test_the_stable_root(sample):
    assert ls("/", sample, "-ostable") == "info images literals index source layout".split()
    for path in ("export", ".export"):
        error_line("--ls", path, sample, "-ostable", status=1)


@pytest.mark.parametrize("path", ["/index/types.tsv", "index//types.tsv/", "./.index/types.tsv",
                                  f"{PLAYER}/../../../index/types.tsv", "../index/types.tsv",
                                  "index/../index/types.tsv"])
def test_spellings_of_a_path(path, sample):
    assert cat(path, sample) == cat("index/types.tsv", sample)


@pytest.mark.parametrize("path, parent", [
    ("nothing", "/"), (".images", "/"), (".info", "/"),
    ("images/None.dll/type", "images"), (f"{PLAYER}/health.method", PLAYER),
    (f"{PLAYER}/{'x' * 300}", PLAYER), ("literals/999999", "literals")])
def test_a_path_that_is_not_there(path, parent, sample):
    line = error_line("--cat", path, sample, status=1)
    assert line == f"il2cppfs: {path}: not in the tree; try --ls '{parent}'\n"


@pytest.mark.parametrize("path, options, advice", [
    ("info/x", [], "info is a file"),
    ("code/x", ["-ostable"], "-o stable leaves this view out"),
    ("address/rva/1", [], "nothing that is known lies there"),
    ("address/rva/1", ["-onobinary"], "addresses need the binary")])
def test_a_listing_is_not_suggested_where_it_cannot_help(path, options, advice, sample):
    line = error_line("--cat", path, sample, *options, status=1)
    assert line == f"il2cppfs: {path}: not in the tree; {advice}\n"


def test_a_path_of_the_wrong_kind(sample):
    assert "is a directory; try --ls" in error_line("--cat", "index", sample, status=1)
    assert "is a file; try --cat" in error_line("--ls", "info", sample, status=1)


def run_into(stdout, *arguments):
    done = subprocess.run([harness.PROGRAM, *arguments], stdout=stdout, stderr=subprocess.PIPE,
                          text=True, timeout=harness.TIMEOUT)
    return done.returncode, done.stderr


PRINTERS = [["--cat", "index/fields.tsv"], ["--ls", "images"], ["--check"], ["--help"]]


@pytest.mark.zydis
@pytest.mark.parametrize("form", PRINTERS, ids=lambda form: form[0])
def test_output_that_cannot_be_written(form, sample):
    with open("/dev/full", "wb") as full:
        assert run_into(full, *form, sample) == (
            1, "il2cppfs: standard output: No space left on device\n")
    closed, pipe = os.pipe()
    os.close(closed)
    with open(pipe, "wb") as pipe:
        assert run_into(pipe, *form, sample) == (0, "")


@pytest.mark.threads
def test_a_table_of_many_chunks_comes_in_order():
    built = large_game()
    rows = harness.table("fields", built)
    assert [row["name"] for row in rows] == [each.name for each in built.model.fields]
    one_core = {min(os.sched_getaffinity(0))}
    alone = run("--cat", "index/fields.tsv", built,
                preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert harness.parse_table(alone.stdout) == rows


@contextlib.contextmanager
def stalled_cat(*arguments):
    """A --cat that waits for its full pipe, with a terminal for stderr."""
    screen, terminal = pty.openpty()
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    os.set_blocking(writer, False)  # as some callers leave it
    process = subprocess.Popen([harness.PROGRAM, "--cat", "index/methods.tsv", *arguments],
                               stdout=writer, stderr=terminal)
    os.close(writer)
    with process, open(reader, "rb") as output, open(screen, "rb", 0) as screen, open(terminal):
        yield process, output, screen


@pytest.mark.zydis
def test_a_long_run_shows_progress_on_a_terminal(sample):
    with stalled_cat("-q", sample) as (_, _, quiet), stalled_cat(sample) as loud:
        process, output, screen = loud
        assert select.select([screen], [], [], harness.TIMEOUT)[0]
        assert output.read() == harness.cat_bytes("index/methods.tsv", sample)
        assert process.wait() == 0
        shown = b""
        while not shown.endswith(b"\r\033[K"):
            shown += screen.read(4096)
        assert re.fullmatch(rb"(\ril2cppfs: rendering: \d+%\033\[K)+\r\033\[K", shown)
        assert not select.select([quiet], [], [], 0)[0]


@pytest.mark.threads
@pytest.mark.parametrize("options", [[], ["-ostable"], ["-onobinary"]], ids=str)
def test_check_passes_a_sound_game(options, sample):
    assert re.fullmatch(r"\d+ files, no damage\n", run("--check", sample, *options).stdout)


def test_check_lists_a_damaged_row(sample):
    damaged = sample.patch("fields", sample.field("Player::health").index, "type", 0x7fffff00)
    done = run("--check", damaged, status=15)
    error = keys(f"{PLAYER}/health.field", damaged)["error"]
    assert f"{PLAYER}/health.field: error: {error}" in lines(done.stdout)
    assert all("Game.Player" in line or "Game.Boss" in line for line in lines(done.stdout))
    assert len(lines(done.stderr)) == 1 and "global-metadata.dat: damaged" in done.stderr


def test_check_lists_rows_that_nothing_owns(sample):
    first = sample.field("Player::health").index
    damaged = sample.patch("typeDefinitions", sample.type("Player").index, "fieldCount", 1)
    done = run("--check", damaged, "-onobinary", status=15)
    assert f"field {first + 1} to {first + 5}: error: belongs to no type" in lines(done.stdout)


def test_check_is_not_misled_by_a_literal():
    game = fixture.small_game(fixture.declare("public class Game.Log", fixture.method(
        "public void Fail()", fixture.string("error: one\nerror: two"))))
    assert "no damage" in run("--check", fixture.build(game)).stdout
