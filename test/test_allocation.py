"""A failed allocation is an error: never a crash, and never wrong bytes.

$IL2CPPFS_EVERY_ALLOCATION fails each in turn, in place of a sample.
"""

import errno
import itertools
import os
import subprocess

import pytest

import harness
from packages import files_for, split_apks, write, zipped
from serving import PLAYER, daemon, read_tree, wait_until

pytestmark = pytest.mark.skipif("IL2CPPFS_SANITIZER" in os.environ,
                                reason="a sanitizer has an allocator of its own")


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    library = tmp_path_factory.mktemp("preload") / "fail_allocation.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library,
                    harness.ROOT / "test" / "fail_allocation.c"], check=True)
    return lambda **settings: {**os.environ, "LD_PRELOAD": str(library),
                               **{f"FAIL_{key.upper()}": str(value)
                                  for key, value in settings.items()}}


def assert_each_failure_is_an_error(arguments, failing, note):
    expected, refused, at = harness.run(*arguments).stdout, 0, 1
    while True:
        done = harness.run(*arguments, status=None, env=failing(at=at, note=note))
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
                                  ["--cat", "index/methods.tsv"], ["--ls", PLAYER], ["--check"]],
                         ids=lambda form: form[-1].split("/")[-1])
def test_each_form(form, failing, sample, tmp_path):
    assert_each_failure_is_an_error([*form, sample.binary_path, sample.metadata_path], failing,
                                    tmp_path / "note")


@pytest.mark.parametrize("files", [lambda: {"game.xapk": zipped(split_apks())},
                                   lambda: files_for("webgl", ".br"), lambda: files_for("switch")],
                         ids=["xapk", "brotli", "switch"])
def test_finding_a_game(files, failing, tmp_path):
    assert_each_failure_is_an_error(["--cat", "info", write(tmp_path / "game", files())], failing,
                                    tmp_path / "note")


@pytest.mark.parametrize("every", [2, 7, 50])
def test_a_mount(every, failing, sample, sample_mount, tmp_path):
    expected = read_tree(sample_mount)
    expected |= {f"index/{path}": data for path, data in read_tree(sample_mount / "index").items()}
    mountpoint, trigger, refused = tmp_path / "mnt", tmp_path / "trigger", 0
    environment = failing(at=1, every=every, **{"while": trigger})
    with daemon(mountpoint, sample, env=environment, stderr=subprocess.DEVNULL) as process:
        os.listdir(mountpoint)
        # The first thread answers before the second starts, and without that one the mount ends.
        wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) >= 3)
        trigger.touch()
        for path, data in itertools.chain(expected.items(), expected.items()):
            try:
                if data is None:
                    assert os.listdir(mountpoint / path) == os.listdir(sample_mount / path)
                else:
                    assert (mountpoint / path).read_bytes() == data
            except OSError as error:
                assert error.errno in (errno.ENOMEM, errno.EIO), path  # a failed read is EIO
                refused += 1
        trigger.unlink()
        assert refused and process.poll() is None
    assert process.returncode == 0
