"""A failed allocation is an error: never a crash, and never wrong bytes.

$IL2CPPFS_EVERY_ALLOCATION fails each in turn, in place of a sample.
"""

import errno
import itertools
import mmap
import os
import resource
import subprocess
from pathlib import Path

import pytest

import harness
from fixture import build
from fixture.games.arena import arena_game
from packages import files_for, split_apks, write, zipped
from serving import PLAYER, daemon, large_game, read_tree

pytestmark = pytest.mark.skipif("IL2CPPFS_SANITIZER" in os.environ,
                                reason="a sanitizer has an allocator of its own")
MATCH = "images/Assembly-CSharp.dll/Arena.Match"


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    library = tmp_path_factory.mktemp("preload") / "fail_allocation.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library,
                    harness.ROOT / "test/support" / "fail_allocation.c"], check=True)
    return lambda **settings: {**os.environ, "LD_PRELOAD": str(library),
                               **{f"FAIL_{key.upper()}": str(value)
                                  for key, value in settings.items()}}


def assert_each_failure_is_an_error(arguments, failing, note, **options):
    expected, refused, at = harness.run(*arguments, **options).stdout, 0, 1
    while True:
        done = harness.run(*arguments, status=None, env=failing(at=at, note=note), **options)
        if done.returncode:
            assert (done.returncode, done.stderr.count("\n")) == (17, 1), (at, done.stderr)
            assert "out of memory" in done.stderr and expected.startswith(done.stdout), at
            refused += 1
        else:
            assert done.stdout == expected, at
        if not note.exists():
            break
        note.unlink()
        at += 1 if "IL2CPPFS_EVERY_ALLOCATION" in os.environ else 1 + at // 16
    assert refused > 10


@pytest.mark.parametrize("form", [["--cat", f"{PLAYER}/TakeDamage.method"],
                                  ["--cat", "index/methods.tsv"], ["--ls", PLAYER], ["--check"],
                                  ["--cat", "lines/Assembly-CSharp.dll.txt"],
                                  ["--cat", f"xrefs/{PLAYER}/Respawn.method"]],
                         ids=lambda form: form[-1].split("/")[-1])
def test_each_form(form, failing, sample, tmp_path):
    assert_each_failure_is_an_error([*form, sample.binary_path, sample.metadata_path], failing,
                                    tmp_path / "note")


def test_naming_frames(failing, tmp_path):
    built = build(target="elf-arm64")
    log = f"libil2cpp.so+{built.address('Health::Clear').va + 4:#x}\nGame.Player:Hit(Int32)\n"
    assert_each_failure_is_an_error(["--symbolicate", built.binary_path, built.metadata_path],
                                    failing, tmp_path / "note", input=log.encode())


@pytest.mark.parametrize("target", ["elf-arm64", "elf-thumb", "wasm"])
@pytest.mark.parametrize("path", ["index/refs.tsv", f"{MATCH}/Finally.method"],
                         ids=["table", "method"])
def test_analysing_code(path, target, failing, tmp_path):
    built = build(arena_game(), target=target)
    assert_each_failure_is_an_error(["--cat", path, built.binary_path, built.metadata_path],
                                    failing, tmp_path / "note")


@pytest.mark.parametrize("version", ["27.1", "31.1"])
def test_writing_a_stub_assembly(version, failing, tmp_path):
    built = build(version=version, target="elf-arm64")
    assert_each_failure_is_an_error(["--cat", "dll/Assembly-CSharp.dll", built], failing,
                                    tmp_path / "note")


@pytest.mark.parametrize("files", [lambda: {"game.xapk": zipped(split_apks())},
                                   lambda: files_for("webgl", ".br"), lambda: files_for("switch")],
                         ids=["xapk", "brotli", "switch"])
def test_finding_a_game(files, failing, tmp_path):
    assert_each_failure_is_an_error(["--cat", "info", write(tmp_path / "game", files())], failing,
                                    tmp_path / "note")


def read_all(mountpoint):
    return read_tree(mountpoint) | {f"{view}/{path}": data for view in ("index", "resources")
                                    if (mountpoint / view).exists()
                                    for path, data in read_tree(mountpoint / view).items()}


@pytest.mark.parametrize("every, options", [(1, []), (2, []), (7, []), (50, []), (7, ["-ostable"])],
                         ids=str)
def test_a_mount_refuses_and_then_recovers(every, options, failing, sample, tmp_path):
    game = [write(tmp_path / "game", {"game.zip": zipped(sample.files())}), *options]
    assert_refuses_and_then_recovers(game, every, failing, tmp_path)


@pytest.mark.parametrize("every", [13, 101])
@pytest.mark.parametrize("target", ["elf-arm64", "wasm"])
def test_what_a_failed_analysis_learnt_is_not_kept(target, every, failing, tmp_path):
    assert_refuses_and_then_recovers([build(arena_game(), target=target)], every, failing, tmp_path)


def assert_refuses_and_then_recovers(game, every, failing, tmp_path):
    with harness.mount(*game) as healthy:
        expected = read_all(healthy)
        listings = {path: os.listdir(healthy / path) for path in expected if expected[path] is None}
    mountpoint, trigger, refused = tmp_path / "mnt", tmp_path / "trigger", 0
    environment = failing(at=1, every=every, **{"while": trigger})
    with daemon(mountpoint, *game, env=environment, stderr=subprocess.DEVNULL) as process:
        os.listdir(mountpoint)
        trigger.touch()
        for path, data in itertools.chain(expected.items(), expected.items()):
            try:
                if data is None:
                    assert os.listdir(mountpoint / path) in (listings[path], ["LISTING-FAILED"])
                else:
                    assert (mountpoint / path).read_bytes() == data
            except OSError as error:
                assert error.errno in (errno.ENOMEM, errno.EIO), path  # a failed read is EIO
                refused += 1
        trigger.unlink()
        assert refused and process.poll() is None
        for path, data in expected.items():
            assert data is None or (mountpoint / path).read_bytes() == data
    assert process.returncode == 0


@pytest.mark.parametrize("spare_mib", [0, 4, 9, 18])
def test_a_mount_without_address_space_answers_and_recovers(spare_mib, tmp_path):
    """Too little for a thread's stack, or for one or two and nothing else."""
    path, unlimited = "export/script.json", resource.RLIM_INFINITY
    expected = harness.cat_bytes(path, large_game())
    with daemon(tmp_path / "mnt", large_game()) as process:
        os.statvfs(tmp_path / "mnt")
        used = int(Path(f"/proc/{process.pid}/statm").read_text().split()[0]) * mmap.PAGESIZE
        resource.prlimit(process.pid, resource.RLIMIT_AS, (used + (spare_mib << 20), unlimited))
        done = subprocess.run(["cat", tmp_path / "mnt" / path], capture_output=True,
                              timeout=harness.TIMEOUT, env={**os.environ, "LC_ALL": "C"})
        assert done.stdout == expected or b"Cannot allocate memory" in done.stderr
        resource.prlimit(process.pid, resource.RLIMIT_AS, (unlimited, unlimited))
        assert (tmp_path / "mnt" / path).read_bytes() == expected
