"""Many readers at once, and mounts that end under them.

$IL2CPPFS_LOAD_SECONDS sets how long the readers run.
"""

import contextlib
import ctypes
import mmap
import os
import random
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import harness
from serving import daemon, large_game, read_tree, wait_until

pytestmark = pytest.mark.threads

READERS = 32
SECONDS = float(os.environ.get("IL2CPPFS_LOAD_SECONDS", 2))


class Truth:
    """The small files by --extract, and the large ones by --cat."""

    def __init__(self, folder):
        for only in ("/", "layout"):
            harness.run("--extract", folder, "--only", only, large_game())
        self.files = {path: data for path, data in read_tree(folder).items() if data is not None}
        self.listings = {os.path.relpath(top, folder): sorted(directories + files)
                         for top, directories, files in os.walk(folder) if top != str(folder)}
        self.large = [f"index/{name}" for name in harness.ls("index", large_game())]
        self.large += ["layout/Assembly-CSharp.dll/Game.Crowd0", "export/il2cpp.h",
                       "export/script.json"]
        self.files |= {path: harness.cat_bytes(path, large_game()) for path in self.large}


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    return Truth(tmp_path_factory.mktemp("truth"))


@contextlib.contextmanager
def uncached(path):
    """Afterwards the kernel drops the pages, so that the next reader reaches the daemon too."""
    fd = os.open(path, os.O_RDONLY)
    try:
        yield fd
        os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
    finally:
        os.close(fd)


def seek_about(mountpoint, truth, chance):
    path = chance.choice(truth.large)
    expected = truth.files[path]
    with uncached(mountpoint / path) as fd:
        assert os.fstat(fd).st_size == len(expected)
        for _ in range(4):
            offset, size = chance.randrange(len(expected) + 9), 1 << chance.randrange(20)
            assert os.pread(fd, size, offset) == expected[offset:offset + size], (path, offset)


def read_directory(mountpoint, truth, chance):
    """As a walk does, so its files are pushed while other readers ask for the same ones."""
    directory = chance.choice(list(truth.listings)[:chance.choice([8, None])])
    with uncached(mountpoint / directory) as fd:
        names = os.listdir(fd)
    assert sorted(names) == truth.listings[directory]
    for path in (f"{directory}/{name}" for name in chance.sample(names, min(len(names), 20))):
        if path in truth.files:
            with uncached(mountpoint / path) as fd:
                assert os.read(fd, len(truth.files[path]) + 1) == truth.files[path], path


def advise(fd):
    os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_WILLNEED)


def read_ahead(fd):
    ctypes.CDLL(None).readahead(fd, ctypes.c_int64(0), ctypes.c_size_t(1 << 20))


def advise_mapping(fd):
    if os.fstat(fd).st_size:
        with mmap.mmap(fd, 0, prot=mmap.PROT_READ) as mapped:
            mapped.madvise(mmap.MADV_WILLNEED)


PREFETCHERS = [advise, read_ahead, advise_mapping]


def prefetch_directory(mountpoint, truth, chance, directory, prefetch, count):
    """One thread leaves many reads pending, and lists the directory again behind them."""
    with uncached(mountpoint / directory) as fd:
        paths = [f"{directory}/{name}" for name in os.listdir(fd)]
    paths = [path for path in chance.sample(paths, min(len(paths), count)) if path in truth.files]
    for path in paths:
        fd = os.open(mountpoint / path, os.O_RDONLY)
        prefetch(fd)
        os.close(fd)
    assert sorted(os.listdir(mountpoint / directory)) == truth.listings[directory]
    for path in paths:
        with uncached(mountpoint / path) as fd:
            assert os.read(fd, len(truth.files[path]) + 1) == truth.files[path], path


@pytest.mark.parametrize("options", [[], ["-omax_threads=2,max_background=12"]], ids=str)
@pytest.mark.parametrize("prefetch", PREFETCHERS)
def test_a_reader_with_many_reads_pending(prefetch, options, truth):
    with harness.mount(large_game(), *options) as mountpoint:
        for directory in ("literals", "images/Assembly-CSharp.dll/Game.Crowd0"):
            prefetch_directory(mountpoint, truth, random.Random(1), directory, prefetch, 1000)


def test_parallel_readers_get_the_bytes_of_cat(truth):
    def read(seed):
        chance = random.Random(seed)
        while True:
            seek_about(mountpoint, truth, chance)
            for _ in range(4):
                read_directory(mountpoint, truth, chance)
            prefetch_directory(mountpoint, truth, chance, chance.choice(list(truth.listings)[:8]),
                               chance.choice(PREFETCHERS), 20)
            if time.monotonic() > deadline:
                return

    with harness.mount(large_game()) as mountpoint, ThreadPoolExecutor(READERS) as pool:
        deadline = time.monotonic() + SECONDS
        list(pool.map(read, range(READERS)))


ROUTES = {"in order": lambda names: names, "backwards": lambda names: names[::-1],
          "with gaps": lambda names: [name for at, name in enumerate(names) if at % 7 < 5]}


@pytest.mark.parametrize("route", ROUTES)
def test_files_that_are_rendered_ahead_of_a_walk_have_their_own_bytes(route, truth):
    def walk(directory):
        entries = list(os.scandir(mountpoint / directory))
        for path in (f"{directory}/{each.name}" for each in entries if each.is_file()):
            assert (mountpoint / path).read_bytes() == truth.files[path], path
        for name in ROUTES[route]([each.name for each in entries if each.is_dir()]):
            walk(f"{directory}/{name}")

    with harness.mount(large_game()) as mountpoint:
        walk("images")


def test_walkers_on_the_same_path_agree(truth):
    """Each reads what the other is being pushed."""
    lines = sum(data.count(b"\n") for path, data in truth.files.items()
                if path.startswith("images/"))
    with harness.mount(large_game(), "-omax_threads=2") as mountpoint:
        walkers = [subprocess.Popen("grep -rh '' images | wc -l", shell=True, cwd=mountpoint,
                                    stdout=subprocess.PIPE) for _ in range(6)]
        counts = [int(walker.communicate(timeout=harness.TIMEOUT)[0]) for walker in walkers]
    assert counts == [lines] * 6


@pytest.mark.parametrize("ending", ["unmount", "SIGTERM", "SIGKILL"])
def test_ending_a_mount_during_a_walk_hangs_nothing(ending, tmp_path):
    mountpoint, found = tmp_path / "mnt", tmp_path / "found"
    with daemon(mountpoint, large_game()) as process, found.open("wb") as output:
        walkers = [subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
                   for command in (["ls", "-l", f"{mountpoint}/index/"],
                                   ["grep", "-r", "Crowd", mountpoint],
                                   ["du", "-a", f"{mountpoint}/layout/"])]
        wait_until(lambda: found.stat().st_size > 40_000)
        if ending == "unmount":
            harness.unmount(mountpoint)
        else:
            process.send_signal(signal.Signals[ending])
        for walker in walkers:
            walker.wait(harness.TIMEOUT)
        assert process.wait(harness.TIMEOUT) == (-signal.SIGKILL if ending == "SIGKILL" else 0)
    assert mountpoint.exists() == (ending == "SIGKILL")
