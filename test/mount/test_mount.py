"""The mounted tree as a filesystem."""

import ctypes
import errno
import mmap
import os
import re
import stat
import struct
import subprocess
import time
from pathlib import Path

import pytest

import harness
from harness import cat_bytes, ls, run
from serving import (PLAYER, assert_walk_agrees_with_index, daemon, large_game, read_tree, views,
                     wait_until)


def entries(top):
    for entry in os.scandir(top):
        yield entry
        if entry.is_dir(follow_symlinks=False):
            yield from entries(entry.path)


def all_entries(mountpoint):
    for top in ["", *views(mountpoint)]:
        yield from entries(mountpoint / top)


def test_a_walk_agrees_with_the_index(sample_mount):
    assert_walk_agrees_with_index(sample_mount)


def test_a_listing_gives_each_type(sample_mount):
    """os.scandir would hide an unknown d_type behind a stat."""
    fd, rows = os.open(sample_mount, os.O_RDONLY), ctypes.create_string_buffer(4096)
    size, at, types = ctypes.CDLL(None).getdents64(fd, rows, len(rows)), 0, {}
    os.close(fd)
    while at < size:
        length, kind = struct.unpack_from("<16xHB", rows, at)
        types[rows[at + 19:].partition(b"\0")[0].decode()] = kind << 12
        at += length
    assert [types[name] for name in ("info", "images", "index")] == [
        stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK]


@pytest.mark.zydis
@pytest.mark.threads
@pytest.mark.parametrize("options", [[], ["-ostable"], ["-onobinary"]], ids=str)
def test_all_five_forms_serve_the_same_bytes(options, sample, tmp_path):
    game = [sample, *options]
    with harness.mount(*game) as mountpoint:
        mounted = read_tree(mountpoint)
        for view in views(mountpoint):
            mounted[view] = None
            mounted |= {f"{view}/{path}": data
                        for path, data in read_tree(mountpoint / view).items()}
        for only in ["/", *views(mountpoint)]:
            if only == "dll" and "-onobinary" in options:  # empty, and --extract says why
                (tmp_path / only).mkdir()
            else:
                run("--extract", tmp_path, "--only", only, *game)
        for directory in ("", "literals", "index", PLAYER):
            assert ls(directory, *game) == os.listdir(mountpoint / directory)
    assert read_tree(tmp_path) == mounted
    files = [path for path, data in mounted.items() if data is not None]
    for path in files[::len(files) // 8]:
        assert cat_bytes(path, *game) == mounted[path]
    assert run("--check", *game).stdout == f"{len(files)} files, no damage\n"


@pytest.mark.zydis
def test_attributes(sample):
    with harness.mount(sample) as mountpoint:
        inodes = {mountpoint.stat().st_ino}
        for entry in all_entries(mountpoint):
            status = os.lstat(entry)
            assert entry.inode() == status.st_ino and status.st_ino not in inodes
            inodes.add(status.st_ino)
            assert (status.st_uid, status.st_gid) == (os.getuid(), os.getgid())
            assert status.st_blocks == -(-status.st_size // 512)
            if entry.is_symlink():
                assert (status.st_mode, status.st_size) == (0o120777, len(os.readlink(entry)))
            elif entry.is_dir():
                below = sum(each.is_dir(follow_symlinks=False) for each in os.scandir(entry))
                assert (status.st_mode, status.st_nlink) == (0o40555, 2 + below)
            else:
                with open(entry, "rb") as file:
                    assert (status.st_mode, status.st_nlink, status.st_size) == (
                        0o100444, 1, len(file.read()))


@pytest.mark.zydis
def test_inodes_are_the_same_in_every_mount(sample, sample_mount):
    """Also finds every listed name by lookup alone."""
    with harness.mount(sample) as other:
        for entry in all_entries(sample_mount):
            assert os.lstat(other / os.path.relpath(entry, sample_mount)).st_ino == entry.inode()


def test_dot_and_dot_dot(sample_mount):
    for directory in (sample_mount / PLAYER, sample_mount / ".index"):
        listing = subprocess.check_output(["ls", "-fi1", directory], text=True).split()
        assert listing[:4] == [str(directory.stat().st_ino), ".",
                               str(directory.parent.stat().st_ino), ".."]


def test_a_search_from_the_root_enters_no_view(sample_mount):
    assert os.readlink(sample_mount / "index") == ".index"
    assert (sample_mount / ".index").is_dir() and ".index" not in os.listdir(sample_mount)
    found = subprocess.check_output(["grep", "-rl", "private int health", "."], cwd=sample_mount)
    assert found == f"./{PLAYER}/health.field\n".encode()


def test_a_method_has_its_overload_name_too(sample_mount):
    assert (sample_mount / PLAYER / "TakeDamage@int,DamageKind.method").samefile(
        sample_mount / PLAYER / "TakeDamage.method")


@pytest.mark.parametrize("path, code", [("nothing", errno.ENOENT), (".images", errno.ENOENT),
                                        ("info/x", errno.ENOTDIR), ("images", errno.EISDIR),
                                        ("x" * 256, errno.ENAMETOOLONG)], ids=lambda x: str(x)[:9])
def test_errors_of_reading(path, code, sample_mount):
    with pytest.raises(OSError) as raised:
        (sample_mount / path).read_bytes()
    assert raised.value.errno == code


def test_nothing_can_be_written(sample):
    with harness.mount(sample, "-orw") as mountpoint:
        info = mountpoint / "info"
        for change in (lambda: info.open("r+"), info.unlink, lambda: info.chmod(0o644),
                       (mountpoint / "new").mkdir, (mountpoint / "new").touch):
            with pytest.raises(OSError) as raised:
                change()
            assert raised.value.errno == errno.EROFS


def test_statfs(sample, sample_mount):
    totals = os.statvfs(sample_mount)
    assert totals.f_files == 1 + len(list(entries(sample_mount)))
    assert totals.f_blocks == -(-len(sample.metadata) // totals.f_frsize)
    assert (totals.f_bavail, totals.f_namemax) == (0, 255) and totals.f_flag & os.ST_RDONLY


def test_owner_and_permissions(sample):
    with harness.mount(sample, "-ouid=1234,gid=5678,umask=027") as mountpoint:
        status = (mountpoint / "info").stat()
        assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (1234, 5678, 0o440)
        assert stat.S_IMODE((mountpoint / "images").stat().st_mode) == 0o550


@pytest.mark.parametrize("options", [[], ["-s"], ["-omax_threads=2,max_read=4096"]], ids=str)
@pytest.mark.parametrize("path", ["index/fields.tsv", "layout/Assembly-CSharp.dll/Game.Crowd0"])
def test_reads_at_any_offset(path, options):
    expected = cat_bytes(path, large_game())
    size = len(expected)
    assert size > 1 << 18
    with harness.mount(large_game(), *options) as mountpoint, open(mountpoint / path, "rb") as file:
        for offset, count in [(size - 1, 10), (size // 2, 100_000), (4095, 2), (size, 1),
                              (1 << 62, 1), (0, size + 1)]:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            assert os.pread(file.fileno(), count, offset) == expected[offset:offset + count]
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        with mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped:
            assert mapped[-5:] == expected[-5:] and mapped[:] == expected


def requests_during(tmp_path, *commands):
    """How many requests of each kind the last command makes of a new mount."""
    mountpoint, log = tmp_path / "mnt", tmp_path / "log"
    with log.open("wb") as output, daemon(mountpoint, "-d", large_game(), stderr=output):
        for command in commands:
            start = log.stat().st_size
            subprocess.run(command.split(), cwd=mountpoint, stdout=subprocess.DEVNULL, check=True)
    return re.findall(r"opcode: (\w+)", log.read_text(errors="replace")[start:])


@pytest.mark.parametrize("commands", [["find"], ["du"], ["grep -r Crowd"],
                                      ["find", "grep -r Crowd"]], ids=str)
def test_a_walk_does_not_ask_for_each_file(commands, tmp_path):
    requests = requests_during(tmp_path, *commands)
    files = len(large_game().model.fields) + len(large_game().model.methods)
    assert requests.count("READDIRPLUS") > 0
    assert len(requests) - requests.count("READDIRPLUS") < files // 4


def test_a_second_walk_asks_for_nearly_nothing(tmp_path):
    requests = requests_during(tmp_path, "grep -r Crowd", "grep -r Crowd")
    assert len(requests) < len(large_game().model.fields) // 50, requests


def test_an_idle_mount_sleeps(sample, tmp_path):
    with daemon(tmp_path / "mnt", sample) as process:
        read_tree(tmp_path / "mnt")

        def is_still():
            before = activity(process.pid)
            time.sleep(0.1)
            return before == activity(process.pid)

        wait_until(is_still)


def activity(pid):
    """The processor time and the wake-ups of each thread."""
    return [((task / "stat").read_text().split()[13:15],
             re.findall("ctxt_switches.*", (task / "status").read_text()))
            for task in Path(f"/proc/{pid}/task").iterdir()]
