"""Runs the program under test, $IL2CPPFS, and parses what it prints.

An input is a path, a fixture Build (its game folder) or an option such as "-onobinary".
"""

import contextlib
import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("IL2CPPFS", ROOT / "build" / "il2cppfs")).resolve()
TIMEOUT = 120  # seconds: only to end a hang
NO_ZYDIS = "reading x86 code needs Zydis 4, which this il2cppfs was built without"


@functools.cache
def lacks_zydis():
    """Whether the program was built without Zydis: only then does it contain this message."""
    return NO_ZYDIS.encode() in PROGRAM.read_bytes()


def _without_zydis_notes(data, start):
    """Drops the notes of a build without Zydis. Most test games are x86 and so get them, but few
    tests are about code."""
    return re.sub(f"(?m)^{start}: .*{NO_ZYDIS}\n".encode(), b"", data) if lacks_zydis() else data


def run(*arguments, status=0, text=True, **options):
    """The finished process, whose exit status must be `status` unless that is None."""
    done = subprocess.run([PROGRAM, *map(os.fspath, arguments)], capture_output=True,
                          timeout=TIMEOUT, **options)
    done.stderr = _decode(_without_zydis_notes(done.stderr, "il2cppfs: warning"))
    done.stdout = _without_zydis_notes(done.stdout, "code: skipped")
    if text:
        done.stdout = _decode(done.stdout)
    assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
    return done


def _decode(data):
    return data.decode("utf-8", "surrogateescape")


def lines(text):
    """Unlike str.splitlines, breaks at nothing but a newline."""
    return text.removesuffix("\n").split("\n") if text else []


def cat(path, *inputs):
    return run("--cat", path, *inputs).stdout


def cat_bytes(path, *inputs):
    return run("--cat", path, *inputs, text=False).stdout


def ls(path, *inputs):
    return lines(run("--ls", path, *inputs).stdout)


def refusal(status, *inputs):
    """The one line with which the inputs are refused."""
    done = run("--cat", "info", *inputs, status=status)
    assert done.stdout == "" and len(lines(done.stderr)) == 1, done.stderr
    return done.stderr


class Keys(dict):
    """A file of `key: value` lines: keys["va"] is a key's only value, keys.all("calls") a list."""

    def __init__(self, text):
        self.pairs = [tuple(line.split(": ", 1)) for line in lines(text)]
        super().__init__(self.pairs)

    def __getitem__(self, key):
        assert len(self.all(key)) == 1, f"not one {key!r} in {self.pairs}"
        return super().__getitem__(key)

    def all(self, key):
        return [value for found, value in self.pairs if found == key]


def keys(path, *inputs):
    return Keys(cat(path, *inputs))


def parse_table(text):
    """A dict for each row of a TSV file; an empty cell stays "-"."""
    header, *rows = (line.split("\t") for line in lines(text))
    return [dict(zip(header, row, strict=True)) for row in rows]


def table(name, *inputs):
    """The rows of index/NAME.tsv."""
    return parse_table(cat(f"index/{name}.tsv", *inputs))


def fnv1a(text):
    """The hash that file names carry."""
    value = 0x811C9DC5
    for byte in text.encode():
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return f"{value:08x}"


def skip_outside_ci(reason):
    """Skips the test, but fails in CI, where every tool should be installed."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_fuse():
    if not (os.access("/dev/fuse", os.R_OK | os.W_OK) and shutil.which("fusermount3")):
        skip_outside_ci("FUSE is not available: this test needs /dev/fuse and fusermount3")


def unmount(mountpoint):
    """Unmounts lazily, so that a file left open by a failed test leaves no mount behind."""
    subprocess.run(["fusermount3", "-uz", mountpoint], check=True, timeout=TIMEOUT)


def _wait_for_mount(mountpoint, daemon):
    for _ in range(TIMEOUT * 100):
        if os.path.ismount(mountpoint):
            return
        with contextlib.suppress(subprocess.TimeoutExpired):
            pytest.fail(f"exit {daemon.wait(0.01)} before mounting")
    pytest.fail("the mount never appeared")


@contextlib.contextmanager
def mount(*inputs):
    """Yields the mount point. The daemon is not detached, so a sanitizer's report counts."""
    need_fuse()
    with tempfile.TemporaryDirectory(prefix="il2cppfs-") as folder:
        mountpoint = Path(folder, "mnt")
        mountpoint.mkdir()
        with subprocess.Popen([PROGRAM, "-f", *map(os.fspath, inputs), mountpoint]) as daemon:
            try:
                _wait_for_mount(mountpoint, daemon)
                try:
                    yield mountpoint
                finally:
                    unmount(mountpoint)
                assert daemon.wait(TIMEOUT) == 0
            finally:
                daemon.kill()
