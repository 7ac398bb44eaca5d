"""A game that changes while it is mounted gives the old content or EIO, and the daemon lives."""

import errno
import functools
import os
import shutil
import threading

import pytest

from fixture import Instance, build, declare, small_game
from harness import cat, mount, run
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
