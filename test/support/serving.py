"""What the tests of the command, the mount and --extract share."""

import contextlib
import functools
import os
import subprocess
import time
from pathlib import Path

import pytest

import fixture
import harness

PLAYER = "images/Assembly-CSharp.dll/Game.Player"


@functools.cache
def large_game():
    """A game with long directories, and with tables of many chunks."""
    game = fixture.sample_game()
    game.assemblies[-1].types += [
        fixture.declare(f"public class Game.Crowd{number}", *(
            fixture.field(f"public int {'long' * 20}{at}") for at in range(width)))
        for number, width in enumerate([3000, 3000] + [10] * 200)]
    game.literals += [f"literal {number}" for number in range(2000)]
    return fixture.build(game)


def read_tree(top):
    """{relative path: bytes, or None for a directory}, without links."""
    found = {}
    for folder, directories, files in os.walk(top):
        for name in directories + files:
            path = Path(folder, name)
            if not path.is_symlink():
                found[str(path.relative_to(top))] = None if path.is_dir() else path.read_bytes()
    return found


def assert_walk_agrees_with_index(mountpoint):
    def column(name, table):
        rows = harness.parse_table(os.fsdecode((mountpoint / f"index/{table}.tsv").read_bytes()))
        return sorted(row[name] for row in rows)

    found = subprocess.check_output(["find", "images", "literals", "-type", "f"], cwd=mountpoint)
    walked = sorted(harness.lines(os.fsdecode(found)))
    for table, suffix in {"methods": ".method", "fields": ".field"}.items():
        assert [path for path in walked if path.endswith(suffix)] == column("path", table)
    assert sorted(path.removesuffix("/type") for path in walked
                  if path.endswith("/type")) == column("path", "types")
    assert [path for path in walked if path.startswith("literals/")] == sorted(
        f"literals/{int(index):06}" for index in column("index", "literals"))


def views(mountpoint):
    return sorted(path.name for path in mountpoint.iterdir() if path.is_symlink())


def error_line(*arguments, status, **options):
    done = harness.run(*arguments, status=status, **options)
    assert done.stdout == "" and len(harness.lines(done.stderr)) == 1, done.stderr
    assert done.stderr.startswith("il2cppfs: ")
    return done.stderr


def wait_until(condition):
    deadline = time.monotonic() + harness.TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def mount_entry(mountpoint):
    """The mount table's source, type and options for this path, or None."""
    for line in Path("/proc/self/mounts").read_text().splitlines():
        source, path, kind, options = (
            word.encode().decode("unicode_escape") for word in line.split()[:4])
        if path == str(mountpoint):
            return source, kind, options.split(",")
    return None


@contextlib.contextmanager
def daemon(mountpoint, *arguments, **options):
    """A mount in the foreground that the test may end in any way."""
    harness.need_fuse()
    command = [harness.PROGRAM, "-f", *map(os.fspath, arguments), mountpoint]
    with subprocess.Popen(command, **options) as process:
        try:
            wait_until(lambda: process.poll() is not None or mount_entry(mountpoint))
            assert process.poll() is None
            yield process
        finally:
            if mount_entry(mountpoint):
                harness.unmount(mountpoint)
            try:
                process.wait(harness.TIMEOUT)
            finally:
                process.kill()


def in_own_mount_table(script, *arguments):
    """Runs a shell script whose mounts nobody else sees. The program is "$0"."""
    unshare = ["unshare", "--mount"] + (["--map-root-user"] if os.geteuid() else [])
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("cannot make a mount namespace")
    return subprocess.run([*unshare, "sh", "-ec", script, harness.PROGRAM, *arguments],
                          capture_output=True, text=True, timeout=harness.TIMEOUT)
