"""Readers that wait for slow work. The work is held up on purpose, so nothing is timed."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import pytest

import harness
from harness import TIMEOUT, cat_bytes
from serving import PLAYER, daemon, wait_until

pytestmark = pytest.mark.skipif("IL2CPPFS_SANITIZER" in os.environ,
                                reason="a sanitizer has an allocator of its own")

LARGE = "export/dump.cs"
SMALL = f"{PLAYER}/TakeDamage.method"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("preload") / "stall_allocation.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", path,
                    harness.ROOT / "test/support" / "stall_allocation.c"], check=True)
    return path


@pytest.fixture
def stalled(library, sample, tmp_path):
    """Yields the mount point, a reader that waits, and a function that lets the work go on."""
    mountpoint, trigger, note = (tmp_path / name for name in ("mnt", "trigger", "note"))
    environment = {**os.environ, "LD_PRELOAD": str(library), "STALL_WHILE": str(trigger),
                   "STALL_NOTE": str(note)}

    @contextlib.contextmanager
    def start(command, *options):
        with daemon(mountpoint, sample, *options, env=environment):
            trigger.touch()
            with subprocess.Popen(command, cwd=mountpoint, stdout=subprocess.PIPE,
                                  preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
                                  ) as reader:
                try:
                    wait_until(lambda: note.exists() or reader.poll() is not None)
                    assert note.exists()
                    yield mountpoint, reader, trigger.unlink
                finally:
                    trigger.unlink(missing_ok=True)

    return start


def read(path):
    return subprocess.check_output(["cat", path], timeout=TIMEOUT)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=str)
@pytest.mark.parametrize("path, options", [(LARGE, []), (LARGE, ["-s"]), (SMALL, [])],
                         ids=str)
def test_a_reader_can_leave(path, options, ending, stalled, sample):
    """A small file waits too when it is the first to need an index."""
    with stalled(["cat", path], *options) as (mountpoint, reader, resume):
        reader.send_signal(ending)
        assert reader.wait(TIMEOUT) == -ending
        resume()
        assert read(mountpoint / path) == cat_bytes(path, sample)


def test_a_resized_window_does_not_end_the_wait(stalled, sample):
    script = ("import ctypes, os, signal; signal.signal(signal.SIGWINCH, lambda *_: None);"
              f"os._exit(ctypes.CDLL(None).open(b'{LARGE}', 0) < 0)")
    with stalled([sys.executable, "-c", script]) as (_, reader, resume):
        reader.send_signal(signal.SIGWINCH)
        time.sleep(0.2)
        resume()
        assert reader.wait(TIMEOUT) == 0


@pytest.mark.parametrize("options", [[], ["-s"]], ids=str)
def test_other_files_do_not_wait_for_a_large_one(options, stalled, sample):
    with stalled(["cat", LARGE], *options) as (mountpoint, reader, resume):
        for path in ("index/types.tsv", SMALL):
            assert read(mountpoint / path) == cat_bytes(path, sample)
        assert os.listdir(mountpoint / "export") == harness.ls("export", sample)
        assert reader.poll() is None
        resume()
        assert reader.stdout.read() == cat_bytes(LARGE, sample)
