"""A game that changes while it is mounted gives the old content or EIO, and the daemon lives."""

import ctypes
import errno
import functools
import os
import shutil
import subprocess
import threading

import pytest

from fixture import Instance, build, declare, small_game
from harness import TIMEOUT, cat, mount, run
from packages import STORED, metadata_name, write, write_one, zipped
from serving import PLAYER

TABLE = "index/methods.tsv"


def overwrite(path):
    with open(path, "r+b") as file:
        file.write(b"\xff" * path.stat().st_size)


def truncate(path):
    os.truncate(path, 0)


def replace(path):
    os.replace(write_one(path.parent, "update", b"another version"), path)


def aged(path):
    """The clock of file times ticks too slowly to tell a write from the test's own set-up."""
    os.utime(path, (0, 0))
    return path


def mapped_file(sample, part, folder):
    """Writes the game, and returns one of the files that a mount of `folder` maps."""
    files = sample.files()
    if part == "package":
        return aged(write_one(folder, "game.zip", zipped(files, STORED)))
    name = metadata_name(files) if part == "metadata" else "GameAssembly.so"
    return aged(write(folder, files) / name)


@functools.cache
def many_instances():
    names = [f"I{number}" for number in range(1500)]
    return build(small_game(
        *(declare(f"public interface {name}") for name in names),
        instances=[Instance(f"List<{name}>::Add", "List<object>::Add") for name in names]))


each_part = pytest.mark.parametrize("part", ["metadata", "binary", "package"])


@each_part
@pytest.mark.parametrize("change", [overwrite, truncate])
def test_file_changed_in_place_gives_eio(sample, part, change, tmp_path):
    path = mapped_file(sample, part, tmp_path)
    with mount(tmp_path) as mountpoint, open(mountpoint / PLAYER / "type") as opened:
        change(path)
        for use in (opened.read, (mountpoint / TABLE).read_text,
                    lambda: os.listdir(mountpoint / "literals")):
            with pytest.raises(OSError) as caught:
                use()
            assert caught.value.errno == errno.EIO


def test_info_says_that_an_input_has_changed(sample, tmp_path):
    path = mapped_file(sample, "metadata", tmp_path)
    with mount(tmp_path) as mountpoint:
        assert (mountpoint / "info").read_text() == cat("info", tmp_path)
        path.touch()
        assert "info" in os.listdir(mountpoint)
        assert (mountpoint / "info").read_text().splitlines()[2:] == [
            "error: an input was changed or touched after mounting; unmount and mount again"]


def test_a_walker_that_retries_a_failed_listing_comes_to_an_end(sample, tmp_path):
    path = mapped_file(sample, "metadata", tmp_path)
    libc, rows = ctypes.CDLL(None, use_errno=True), ctypes.create_string_buffer(4096)
    with mount(tmp_path) as mountpoint:
        fd = os.open(mountpoint / PLAYER, os.O_RDONLY)
        path.touch()
        for _ in range(2):
            os.lseek(fd, 0, os.SEEK_SET)
            assert (libc.getdents64(fd, rows, len(rows)), ctypes.get_errno()) == (-1, errno.EIO)
            assert libc.getdents64(fd, rows, len(rows)) > 0 and b"LISTING-FAILED\0" in rows.raw
            assert (libc.getdents64(fd, rows, len(rows)), ctypes.get_errno()) == (-1, errno.ENOENT)
        os.close(fd)
        walker = ["rg"] if shutil.which("rg") else ["grep", "-r"]
        done = subprocess.run([*walker, "Health", mountpoint], capture_output=True, timeout=TIMEOUT)
        assert done.returncode == 2 and done.stderr


@pytest.mark.parametrize("name", ["dump.cs", "script.json", "il2cpp.h"])
def test_an_export_that_was_counted_before_the_change_gives_eio(name, tmp_path):
    """Its indexes are dropped by the next count, and without instances there are fewer chunks."""
    path = mapped_file(many_instances(), "package", tmp_path)
    with mount(tmp_path) as mountpoint, open(mountpoint / "export" / name, "rb") as opened:
        size = opened.seek(0, os.SEEK_END)
        os.stat(mountpoint / "export/sbom.cdx.json")
        truncate(path)
        for offset in range(size - 1, 0, -size // 32):
            with pytest.raises(OSError) as caught:
                os.pread(opened.fileno(), 1, offset)
            assert caught.value.errno == errno.EIO


@each_part
@pytest.mark.parametrize("change", [replace, os.unlink])
def test_file_replaced_or_deleted_gives_the_old_content(sample, part, change, tmp_path):
    path = mapped_file(sample, part, tmp_path)
    with mount(tmp_path) as mountpoint:
        change(path)
        assert (mountpoint / TABLE).read_text() == cat(TABLE, sample)


def test_folder_moved_gives_the_old_content(sample, tmp_path):
    with mount(sample.write(tmp_path / "game")) as mountpoint:
        shutil.move(tmp_path / "game", tmp_path / "elsewhere")
        assert (mountpoint / TABLE).read_text() == cat(TABLE, sample)


def test_unpacked_game_outlives_its_package(sample, tmp_path):
    package = write_one(tmp_path, "game.zip", zipped(sample.files()))
    with mount(package) as mountpoint:
        truncate(package)
        assert (mountpoint / TABLE).read_text() == cat(TABLE, sample)


def read_tree(root, after_first=lambda: None):
    """{path: bytes} of the files that can be read."""
    contents = {}
    for folder, _, names in os.walk(root):
        for name in names:
            try:
                with open(os.path.join(folder, name), "rb") as file:
                    contents[os.path.relpath(file.name, root)] = file.read()
            except OSError as error:
                assert error.errno == errno.EIO
            if len(contents) == 1:
                after_first()
    return contents


@pytest.mark.parametrize("change", [overwrite, truncate])
def test_change_during_a_walk_gives_no_wrong_byte(sample, sample_mount, change, tmp_path):
    writer = threading.Thread(target=change, args=[mapped_file(sample, "package", tmp_path)])
    with mount(tmp_path) as mountpoint:
        seen = read_tree(mountpoint / "images", lambda: writer.ident or writer.start())
        writer.join()
    assert seen and seen.items() <= read_tree(sample_mount / "images").items()


@pytest.mark.parametrize("is_packed", [False, True])
def test_nothing_is_written_to_an_input_or_beside_it(sample, is_packed, tmp_path):
    write(tmp_path, {"game.zip": zipped(sample.files())} if is_packed else sample.files())
    before = read_tree(tmp_path)
    run("--check", tmp_path, cwd=tmp_path, env={**os.environ, "HOME": tmp_path, "TMPDIR": tmp_path})
    with mount(tmp_path) as root:
        assert read_tree(root)
    assert read_tree(tmp_path) == before
