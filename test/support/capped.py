"""Runs the program under a cap on memory and processor time, so that no test needs a clock."""

import functools
import os
import resource

from harness import PROGRAM, run

MIB = 1 << 20


@functools.cache
def is_sanitized():
    """Whether the program has a sanitizer, which reserves terabytes of address space and is
    several times slower."""
    return b"san_init" in PROGRAM.read_bytes()


def capped(*arguments, seconds=2, address_space=512 * MIB, **options):
    def cap():
        # Each thread reserves a stack and a heap, so the caps hold for a number of cores.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        resource.setrlimit(resource.RLIMIT_CPU, (seconds * (10 if is_sanitized() else 1),) * 2)
        if not is_sanitized():
            resource.setrlimit(resource.RLIMIT_AS, (address_space,) * 2)
    return run(*arguments, preexec_fn=cap, **options)
