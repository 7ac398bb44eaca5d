"""Runs commands and mounts, and takes their time and memory."""

import contextlib
import os
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

PATIENCE = 5  # seconds that one figure may take before its remaining rounds are dropped


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def run(command, output=os.devnull, statuses=(0,), **options):
    with open(output, "wb") as file:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, **options)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, usage.ru_maxrss * 1024)


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def medians(rounds, sample, fewest):
    """Of each of the figures that sample() returns."""
    samples, end = [], time.monotonic() + PATIENCE
    while len(samples) < rounds and (len(samples) < fewest or time.monotonic() < end):
        samples.append(sample())
    return [statistics.median(column) for column in zip(*samples)]


def _daemon_status(point):
    """The /proc file of the process that was started with this mount point, or None."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cmdline").read_bytes().endswith(b"\0" + bytes(point) + b"\0"):
                return process / "status"
    return None


def private_bytes(point):
    """The daemon's resident memory that no file backs."""
    sizes = re.findall(r"^Rss(?:Anon|Shmem):\s*(\d+) kB", _daemon_status(point).read_text(), re.M)
    return 1024 * sum(map(int, sizes))


@contextlib.contextmanager
def mounted(program, inputs, point):
    """Mounts as a user does. Afterwards waits until the daemon has gone and left both cores."""
    run([program, *inputs, point])
    try:
        yield point
    finally:
        run(["fusermount3", "-u", point])
        while _daemon_status(point):
            time.sleep(0.01)
