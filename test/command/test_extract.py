"""--extract"""

import os
import resource
import signal
import subprocess

import pytest

from harness import PROGRAM, TIMEOUT, cat_bytes, ls, run
from serving import PLAYER, error_line, in_own_mount_table, large_game, read_tree


@pytest.mark.threads
def test_the_root_comes_without_its_links(sample, tmp_path):
    done = run("--extract", tmp_path / "new", sample)
    assert done.stdout == done.stderr == ""
    assert sorted(os.listdir(tmp_path / "new")) == ["images", "info", "literals"]
    for directory in ("literals", PLAYER):
        assert sorted(os.listdir(tmp_path / "new" / directory)) == sorted(ls(directory, sample))
    assert (tmp_path / "new" / PLAYER / "type").read_bytes() == cat_bytes(f"{PLAYER}/type", sample)


@pytest.mark.parametrize("only", ["index", "/index/", ".index"])
def test_a_view_is_written_under_the_name_of_its_link(only, sample, tmp_path):
    run("--extract", tmp_path, "--only", only, sample)
    assert set(read_tree(tmp_path)) == {"index", *(f"index/{name}" for name in ls("index", sample))}


@pytest.mark.parametrize("path", ["info", "index/types.tsv", f"{PLAYER}/health.field"])
def test_one_file_keeps_its_path(path, sample, tmp_path):
    run("--extract", tmp_path, "--only", path, sample)
    files = {name: data for name, data in read_tree(tmp_path).items() if data is not None}
    assert files == {path: cat_bytes(path, sample)}


def test_only_can_be_repeated(sample, tmp_path):
    run("--extract", tmp_path, "--only", "info", "--only", PLAYER, "--only=export/dump.cs", sample)
    files = {name: data for name, data in read_tree(tmp_path).items() if data is not None}
    paths = ["info", "export/dump.cs", *(f"{PLAYER}/{name}" for name in ls(PLAYER, sample))]
    assert files == {path: cat_bytes(path, sample) for path in paths}


def test_dots_in_the_path_stay_inside(sample, tmp_path):
    run("--extract", tmp_path / "out", "--only", "../../info", sample)
    assert set(read_tree(tmp_path)) == {"out", "out/info"}


def test_nothing_is_made_for_a_bad_path_or_game(sample, tmp_path):
    error_line("--extract", tmp_path / "out", "--only", "nothing", sample, status=1)
    error_line("--extract", tmp_path / "out", tmp_path / "no-game", status=11)
    assert not os.listdir(tmp_path)


def test_missing_parents_of_the_folder_are_made(sample, tmp_path):
    run("--extract", f"{tmp_path}/a//b/c/", "--only", "info", sample)
    assert set(read_tree(tmp_path)) == {"a", "a/b", "a/b/c", "a/b/c/info"}


def test_a_folder_that_cannot_be_made(sample, tmp_path):
    (tmp_path / "file").touch()
    for folder in (tmp_path / "file", tmp_path / "file" / "out"):
        assert str(folder) in error_line("--extract", folder, sample, status=1)


def test_a_file_is_replaced_only_when_asked(sample, tmp_path):
    (tmp_path / "info").write_text("mine")
    os.link(tmp_path / "info", tmp_path / "notes")
    line = error_line("--extract", tmp_path, sample, status=1)
    assert f"{tmp_path}/info: already exists" in line and "--force" in line
    assert (tmp_path / "info").read_text() == "mine"
    run("--extract", tmp_path, "--force", sample)
    assert (tmp_path / "info").read_bytes() == cat_bytes("info", sample)
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize("force", [[], ["--force"]], ids=str)
@pytest.mark.parametrize("link, target", [("images", "."), (PLAYER, "."), ("info", "kept"),
                                          ("info", "missing")])
def test_no_symlink_is_followed(link, target, force, sample, tmp_path):
    outside, folder = tmp_path / "outside", tmp_path / "out"
    outside.mkdir()
    (outside / "kept").write_text("mine")
    (folder / link).parent.mkdir(parents=True)
    (folder / link).symlink_to(outside / target)
    replaced = force and link == "info"
    done = run("--extract", folder, "--only", link, *force, sample, status=0 if replaced else 1)
    assert replaced or f"{folder}/{link}: " in done.stderr
    assert read_tree(outside) == {"kept": b"mine"}


def test_the_folder_itself_may_be_a_symlink(sample, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    run("--extract", tmp_path / "link", "--only", "info", sample)
    assert os.listdir(tmp_path / "real") == ["info"]


@pytest.mark.zydis
def test_a_full_disk(sample, tmp_path):
    done = in_own_mount_table('mount -t tmpfs -o size=64k none "$1"; "$0" --extract "$1" "$2"',
                              tmp_path, sample)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert str(tmp_path) in done.stderr and "No space left on device" in done.stderr


def test_half_a_file_is_not_left(sample, tmp_path):
    line = error_line("--extract", tmp_path, "--only", "index/methods.tsv", sample, status=1,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert "index/methods.tsv: File too large" in line
    assert read_tree(tmp_path) == {"index": None}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
@pytest.mark.parametrize("only, watched", [("index", "index"), ("images", PLAYER)])
def test_a_signal_leaves_no_cut_file(only, watched, ending, tmp_path):
    run("--extract", tmp_path / "whole", "--only", only, large_game())
    whole, ended = read_tree(tmp_path / "whole"), 0
    for folder in (tmp_path / str(number) for number in range(3)):
        with subprocess.Popen([PROGRAM, "--extract", folder, "--only", only, large_game()],
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
                              ) as process:
            while process.poll() is None and not any((folder / watched).glob("*")):
                pass
            process.send_signal(ending)
            assert process.wait(TIMEOUT) in (0, -ending)
        ended += process.returncode != 0
        for path, data in read_tree(folder).items():
            if not (ending == signal.SIGKILL and path.endswith(".partial")):
                assert data == whole[path], path
    if not ended:
        pytest.skip("the extraction always ended before the signal")
